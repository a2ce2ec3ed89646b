//! Chat completions, through OpenAI's own client (tests/agents/openai.mjs).

use super::http::Http;
use super::{profile, runs, token};
use crate::agents::{installed, last_request, scripted, write};
use crate::harness::*;

const CHAT: &str = "/v1/chat/completions";
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

/// What each of these calls gives.
fn client<const N: usize>(world: &World, http: &Http, calls: [Value; N]) -> [Value; N] {
    let mut node = world.command("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/openai.mjs"));
    node.env("OPENAI_BASE_URL", format!("http://127.0.0.1:{}/v1", http.port)).env("OPENAI_API_KEY", &http.secret);
    let output = Run::new(node).stdin(json!(calls[..]).to_string()).exits(0);
    serde_json::from_slice::<Vec<Value>>(&output.bytes).unwrap().try_into().unwrap()
}

fn chat(model: &str, words: &str) -> Value {
    json!({"model": model, "messages": [{"role": "user", "content": words}]})
}

fn with(mut request: Value, name: &str, value: Value) -> Value {
    request[name] = value;
    request
}

fn content(completion: &Value) -> &str {
    text(&completion["choices"][0]["message"]["content"])
}

#[test]
fn the_official_client_has_claude_code_make_a_change_that_waits_for_review() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = world.repo("repo").check("test -f new.txt");
    repo.workspace();
    let (before, bot) = (repo.head(), token(&world, "bot", &["control", "decide"]));
    let steps = json!([with(write("new.txt", "new\n"), "text", json!("Writing it — 界🙂.")), {"text": "All done"}]);
    let parts = json!([
        {"type": "text", "text": format!("Add a file\n{}", scripted("", steps))},
        {"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{PIXEL}")}},
    ]);
    let conversation = json!({"model": "claude", "temperature": 0.2, "messages": [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": "Is there a file?"},
        {"role": "assistant", "content": "Not yet"},
        {"role": "user", "content": parts},
    ]});
    let question = chat("claude", &scripted("Explain", json!([{"thinking": "Hm", "text": "It is a sample"}])));
    let question = with(question, "stream_options", json!({"include_usage": true}));
    let [models, model, whole, streamed] = client(
        &world,
        &bot,
        [
            json!({"list": true}),
            json!({"retrieve": "claude"}),
            json!({"create": conversation}),
            json!({"stream": question}),
        ],
    );

    assert!(items(&models).contains(&model) && model["id"] == "claude", "{models}");
    let run = world.show(&json!({"id": whole["reeve"]["operation"]}));
    assert_eq!((text(&run["status"]), text(&run["title"]), repo.head()), ("review", "Add a file", before));
    let expected = format!("Writing it — 界🙂.\n\nAll done\n\n---\nRun {} waits for review", id(&run));
    assert!(content(&whole).starts_with(&expected), "{whole}");
    assert_contains(content(&whole), "Verdict: commit");
    let usage = json!({
        "prompt_tokens": 280, "completion_tokens": 40, "total_tokens": 320, "prompt_tokens_details": {"cached_tokens": 80},
    });
    assert_eq!(whole["usage"], usage);
    for part in ["Be brief", "Is there a file?", "Not yet", "image/png"] {
        assert_contains(&last_request(&run), part);
    }

    let expected = format!(
        "It is a sample\n\n---\nRun {} has completed, and changed nothing.",
        text(&streamed["reeve"]["operation"])
    );
    assert_eq!((content(&streamed), text(&streamed["choices"][0]["finish_reason"])), (&*expected, "stop"));
    assert_eq!((&streamed["usage"]["total_tokens"], &streamed["reeve"]["status"]), (&json!(160), &json!("completed")));
}

#[test]
fn the_official_client_gets_clear_errors_and_its_retries_start_no_second_run() {
    if !installed() {
        return;
    }
    let world = World::new();
    world.repo("repo").workspace();
    let (bot, reader) = (token(&world, "bot", &["control"]), token(&world, "reader", &["read"]));
    profile(&world, "slow", &format!("echo early; {}; echo late", world.gate("retried")));
    profile(&world, "broken", "exit 3");
    let asked = || chat("slow", "Work");
    let remote =
        json!([{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "https://example.test/a"}}]}]);
    let [stranger, unallowed, unknown, many, tools, fetch, failed, failed_streaming, retried] = client(
        &world,
        &bot,
        [
            json!({"list": true, "apiKey": "wrong"}),
            json!({"create": asked(), "apiKey": reader.secret}),
            json!({"create": chat("gpt-4o", "Work")}),
            json!({"create": with(asked(), "n", json!(2))}),
            json!({"create": with(asked(), "tools", json!([{"type": "function", "function": {"name": "f"}}]))}),
            json!({"create": with(asked(), "messages", remote)}),
            json!({"create": chat("broken", "Work")}),
            json!({"stream": chat("broken", "Work")}),
            json!({"create": asked(), "dropFirst": world.path("retried")}),
        ],
    );

    for (error, class, field, value) in [
        (&stranger, "AuthenticationError", "code", "invalid_api_key"),
        (&unallowed, "PermissionDeniedError", "code", "forbidden"),
        (&unknown, "NotFoundError", "code", "model_not_found"),
        (&many, "BadRequestError", "param", "n"),
        (&tools, "BadRequestError", "param", "tools"),
        (&fetch, "BadRequestError", "param", "messages"),
        (&failed, "InternalServerError", "code", "agent_failed"),
        (&failed_streaming, "APIError", "code", "agent_failed"),
    ] {
        assert!(error["thrown"] == class && error[field] == value && error["attempts"] == 1, "{error}");
    }
    assert_eq!(failed["reeve"]["status"], "failed");
    assert!(content(&retried).starts_with("early\nlate\n"), "{retried}");
    assert_eq!(retried["usage"], Value::Null);
    assert_eq!(column(&json!(runs(&world)), "profile"), ["slow", "broken", "broken"]);
}

#[test]
fn a_completion_finds_its_workspace_and_returns_when_a_person_is_needed() {
    let world = World::new().with_wren();
    let [first, second] = ["first", "second"].map(|name| world.repo(name).workspace());
    let bot = token(&world, "bot", &["control"]);
    let mut socket = world.socket();
    socket.call("profile.save", json!({"name": "careful", "runtime": "wren", "permissions": "ask"}));
    profile(&world, "idle", "true");
    let idle = chat("idle", "Rest");
    assert_contains(&bot.post(CHAT, &[], &idle.to_string()).refused(400, "ambiguous_id"), id(&second));
    bot.post(CHAT, &[("Reeve-Workspace", "third")], &idle.to_string()).refused(404, "not_found");

    let issued =
        socket.call("gateway.issue", json!({"name": "here", "authority": ["control"], "workspace": id(&first)}));
    let here = Http { secret: text(&issued["secret"]).into(), ..bot.clone() };
    assert_eq!(here.post(CHAT, &[], &idle.to_string()).json(200)["reeve"]["workspace"], first["id"]);
    let elsewhere = with(idle, "metadata", json!({"workspace": id(&second)})).to_string();
    assert_eq!(here.post(CHAT, &[], &elsewhere).json(200)["reeve"]["workspace"], second["id"]);

    let careful = chat("careful", &scripted("Make it", json!([{"shell": "touch made"}, {"text": "Made"}]))).to_string();
    let headers = [("Reeve-Workspace", "second"), ("Idempotency-Key", "make")];
    let blocked = bot.post(CHAT, &headers, &careful).json(200);
    assert_eq!(blocked["reeve"]["status"], "blocked");
    assert_contains(content(&blocked), "Waiting for: permission to run `touch made`");
    socket.call(
        "approval.answer",
        json!({"approval": blocked["reeve"]["approvals"][0]["id"], "answer": {"kind": "allow"}}),
    );
    let done = bot.post(CHAT, &headers, &careful).json(200);
    assert_eq!((&done["id"], text(&done["reeve"]["status"])), (&blocked["id"], "review"));
    assert_contains(content(&done), "Made");

    socket.call("operation.halt", json!({"operation": done["reeve"]["operation"], "halt": "cancel"}));
    assert_eq!(bot.post(CHAT, &headers, &careful).json(502)["error"]["reeve"]["status"], "cancelled");
}
