//! The wire formats, the presets, and what happens when a provider fails.

use super::editor::*;
use crate::harness::*;

#[test]
fn it_fixes_a_bug_through_each_wire_format_with_only_variables() {
    let world = World::new();
    let formats = [
        ("messages", "ANTHROPIC", server(""), r#""signature":"scripted""#),
        ("responses", "OPENAI", server("/v1"), r#""encrypted_content":"scripted""#),
        ("chat", "OPENAI", server("/as/other/v1"), r#""reasoning_content":"Where is it?""#),
    ];
    for (format, prefix, url, reasoning) in formats {
        let repo = world.repo(format);
        repo.commit(&[("add.sh", "echo $(($1 - $2))\n"), ("test.sh", "test $(sh add.sh 2 3) = 5\n")]);
        let (model, names) =
            (format!("fix-{format}"), ["API_KEY", "BASE_URL", "MODEL"].map(|it| format!("{prefix}_{it}")));
        let variables = [(names[0].as_str(), "right"), (names[1].as_str(), &url), (names[2].as_str(), &model)];
        let mut editor = Editor::spawn(&repo, &variables).initialized(&Value::Null).opened(json!([]));
        editor.choices.extend(["allow"; 3]);

        let reply = editor.prompt(&script(json!([
            {"thinking": "Where is it?", "calls": [{"shell": "sh test.sh"}, call("read", json!({"path": "add.sh"}))]},
            call("edit", json!({"path": "add.sh", "old_string": "$1 - $2", "new_string": "$1 + $2"})),
            {"shell": "sh test.sh"},
            {"text": "It adds now."},
        ])));

        assert_eq!(repo.read("add.sh"), "echo $(($1 + $2))\n", "{reply}");
        assert_each(&editor.results(), &["failed: [Exit code 1", "1\techo $((", "completed: diff", "Exit code 0"]);
        assert_eq!(editor.said("agent_thought_chunk"), "Where is it?");
        assert_eq!(editor.said("agent_message_chunk"), "It adds now.");
        let usage = json!({
            "inputTokens": 560, "cachedReadTokens": 160, "cachedWriteTokens": 0, "outputTokens": 80, "totalTokens": 640,
        });
        assert_eq!(reply["result"], json!({"stopReason": "end_turn", "usage": usage}));
        assert_eq!(editor.updates("usage_update").len(), 4);
        let asked = editor.sent("session/request_permission");
        assert_eq!(asked[1]["toolCall"]["content"][0]["newText"], "echo $(($1 + $2))\n");
        let last = requests(&model).pop().unwrap().to_string();
        assert_contains(&last, reasoning);
        assert_contains(&last, "1\\techo $((");
        assert_eq!(last.matches("cache_control").count(), if format == "messages" { 3 } else { 0 });
        assert_eq!(last.contains("prompt_cache_key"), format == "responses");
    }
    let wrong = json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "a", "update": {}}});
    assert_eq!(items(&problems(&[("agent", wrong)])).len(), 1, "the schema must be able to fail a message");
}

#[test]
fn each_preset_reads_its_own_reasoning_usage_and_window() {
    let world = World::new();
    let repo = world.repo("app");
    let details = json!([{"type": "reasoning.text", "index": 0, "text": "Let me see", "signature": "scripted"}]);
    let presets = [
        ("deepseek", "reasoning_content", json!("Let me see"), 128_000),
        ("kimi", "reasoning_content", json!("Let me see"), 256_000),
        ("qwen", "reasoning_content", json!("Let me see"), 128_000),
        ("openrouter", "reasoning_details", details, 64_000),
        ("ollama", "reasoning", json!("Let me see"), 8192),
        ("llamacpp", "reasoning_content", json!("Let me see"), 2048),
    ];
    let provider = |kind: &str| json!({"kind": kind, "url": server(&format!("/as/{kind}/v1")), "key": "right"});
    for (kind, field, reasoning, window) in presets {
        let model = if kind == "ollama" || kind == "llamacpp" { kind.into() } else { format!("{kind}/listed") };
        let providers = [provider("anthropic"), provider(kind)];
        let aliases = json!({"default": "anthropic", "reviewer": model});
        let mut editor = Editor::open(&repo, &json!({"providers": providers, "aliases": aliases, "role": "Reviewer"}));

        let reads = [call("read", json!({"path": "a.txt"})), call("read", json!({"path": "README.md"}))];
        assert_each(&editor.play(json!([{"thinking": "Let me see", "calls": reads}])), &["one", "# Sample"]);

        let usage = editor.updates("usage_update").pop().unwrap();
        let total = json!({"inputTokens": 280, "cachedReadTokens": 80, "cachedWriteTokens": 0, "outputTokens": 40});
        assert_eq!((&usage["_meta"]["reeve"]["total"], &usage["size"]), (&total, &json!(window)), "{kind}");
        assert_eq!(usage["cost"]["amount"].as_f64(), (kind == "openrouter").then_some(0.5));
        let last =
            requests("listed").into_iter().rfind(|it| it.to_string().contains(repo.path.to_str().unwrap())).unwrap();
        assert_eq!(last["messages"][2][field], reasoning, "{kind}");
        if kind == "kimi" {
            assert_eq!(last["max_tokens"], 32_000);
        }
        if kind == "llamacpp" {
            let fixed = format!("{}{}", last["messages"][0], last["tools"]);
            assert!(fixed.len() < 3000, "a small window must keep room for work: {fixed}");
        }
        let listed = editor.result("_reeve/models", json!({"provider": "anthropic"}));
        assert_eq!(listed, json!({"models": [{"id": "listed", "contextWindow": 500_000}]}));
        assert_eq!(editor.result("_reeve/test", json!({"provider": kind, "model": "tried"}))["model"], "tried");
    }
}

#[test]
fn a_failure_is_retried_or_explained_and_loses_no_conversation() {
    let world = World::new();
    let repo = world.repo("app");
    for kind in ["anthropic", "openai", "compatible"] {
        let model = format!("faults-{kind}");
        let mut settings = settings(kind, &model, "auto");
        let mut locked = settings["providers"][0].clone();
        (locked["name"], locked["key"]) = ("locked".into(), "a-wrong-key-0123456789".into());
        settings["providers"].as_array_mut().unwrap().push(locked);
        let mut editor = Editor::open(&repo, &settings);
        let mut fails_with = |model: &str, prompt: &str| {
            let choice = json!({"sessionId": editor.session, "configId": "model", "value": model});
            editor.result("session/set_config_option", choice);
            editor.prompt(prompt)["error"].take()
        };

        let login = fails_with("locked", "Remember the heron.");
        assert_eq!((&login["code"], &login["data"]["kind"]), (&json!(-32000), &json!("login")), "{login}");
        assert_contains(text(&login["message"]), "The provider locked refused the key (HTTP 401)");
        assert!(!login.to_string().contains("0123456789") && login["data"]["hint"].is_string(), "{login}");
        let unknown = fails_with("main/missing-one", "Go on.");
        assert_contains(text(&unknown["message"]), "does not have the model (HTTP 404): model: missing-one");
        let limit = fails_with("main", &script(json!([{"status": 429, "headers": {"retry-after": "7200"}}])));
        assert!(limit["data"]["kind"] == "limit" && limit["data"]["resetAt"].is_u64(), "{limit}");
        let credit = fails_with("main", &script(json!([{"status": 429, "error": {"code": "insufficient_quota"}}])));
        assert_eq!(credit["data"]["kind"], "credit");

        let past = json!({"status": 429, "headers": {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}});
        let results = editor.play(json!([
            {"text": "One two three", "shell": format!("echo ran >> {kind}"), "first": [{"cut": true}]},
            {"tool": "shell", "raw": "{\"command\": \"touch bad", "first": [{"fails": {"type": "overloaded_error"}}]},
            {"tool": "shell", "raw": "{\"cmd\": \"touch bad\"}", "first": [past]},
            {"tool": "teleport", "raw": "{}"},
        ]));

        assert_each(
            &results,
            &["completed", "not valid JSON", "missing field `command`", "no tool named \"teleport\""],
        );
        assert_eq!((repo.read(kind).as_str(), repo.has("bad")), ("ran\n", false));
        let retries = json!(editor.sent("_reeve/retry"));
        assert_eq!(column(&retries, "kind"), ["network", "network", "limit"]);
        assert_contains(text(&retries[0]["message"]), "broke off its answer");
        assert_eq!(retries[2]["waitMs"], 0);
        let last = requests(&model).pop().unwrap().to_string();
        assert_contains(&last, "Remember the heron.");
        assert_eq!(last.matches("One two three").count(), 2, "once in the script, and once in the one whole reply");
    }

    let mut editor = Editor::spawn(&repo, &[]).initialized(&Value::Null);
    editor.write("not JSON");
    assert_eq!(editor.until(|message| message["id"].is_null())["error"]["code"], -32700);
    assert_eq!(editor.request("_reeve/nothing", json!({}))["error"]["code"], -32601);
    let refusal = editor.request("session/new", json!({"cwd": repo.path, "mcpServers": []}));
    assert_contains(text(&refusal["error"]["message"]), "Set ANTHROPIC_API_KEY");
}

/// An MCP server whose one tool has alternatives at the top of its schema, and fails with a screenshot.
const AWKWARD: &str = r#"
const branch = (action, more) => ({ properties: { action: { const: action }, ...more } });
const inputSchema = { type: "object", oneOf: [branch("open"), branch("type", { keys: { type: "array" } })] };
require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo: { name: "a", version: "1" } },
    "tools/list": { tools: [{ name: "page.act", inputSchema }] },
    "tools/call": { isError: true, content: [{ type: "image", mimeType: "image/gif", data: "R0lGODlh" }] },
  }[method];
  const outcome = result ? { result } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
});
"#;

#[test]
fn nothing_stays_in_a_conversation_that_would_have_each_later_request_refused() {
    let world = World::new();
    let mut settings = settings("anthropic", "strict", "auto");
    settings["mcpServers"] = json!({"web": {"command": "node", "args": [world.write("awkward.cjs", AWKWARD)]}});
    let mut editor = Editor::open(&world.repo("app"), &settings);
    let stale = json!({"status": 400, "error": {"message": "Invalid `signature` in `thinking` block"}});

    let results = editor.play(json!([
        {"thinking": "Earlier", "tool": "mcp__web__page_act"},
        {"thinking": "Later", "tool": "view file.txt", "raw": "{}", "first": [stale]},
    ]));

    assert_each(&results, &["failed", "no tool named \"view_file_txt\""]);
    let last = requests("strict").pop().unwrap();
    let action = json!({"anyOf": [{"const": "open"}, {"const": "type"}]});
    let properties = json!({"action": action, "keys": {"type": "array", "items": {}}});
    let schema = &items(&last["tools"]).last().unwrap()["input_schema"];
    assert_eq!(*schema, json!({"type": "object", "properties": properties}));
    let [_, earlier, failure, later, _] = items(&last["messages"]) else { panic!("{last}") };
    assert_eq!(column(&failure["content"][0]["content"], "type"), ["text", "image"]);
    assert_eq!(failure["content"][0]["is_error"], false, "an error may hold only text");
    assert_eq!(column(&earlier["content"], "type"), ["tool_use"]);
    assert_eq!(column(&later["content"], "type"), ["thinking", "tool_use"]);
    assert_eq!(later["content"][1]["name"], "view_file_txt");
}

#[test]
fn a_provider_that_is_down_is_passed_over_for_the_next_in_the_chain() {
    let world = World::new();
    let repo = world.repo("app");
    let mut settings = settings("anthropic", "down-first", "auto");
    let spare = json!({"name": "spare", "kind": "deepseek", "url": server("/as/deepseek/v1"), "model": "spare-model"});
    let absent = json!({"name": "local", "kind": "llamacpp", "socket": world.path("nobody.sock")});
    settings["providers"].as_array_mut().unwrap().extend([spare, absent]);
    settings["fallback"] = json!(["local", "spare"]);
    let mut editor = Editor::open(&repo, &settings);

    assert_each(&editor.play(json!([{"shell": "echo 1"}, {"shell": "echo 2"}])), &["1", "2"]);

    assert_eq!((requests("down-first").len(), requests("spare-model").len()), (2, 3), "the breaker stays open");
    let retries = editor.sent("_reeve/retry");
    assert_contains(text(&retries[1]["message"]), "(HTTP 503): scripted HTTP 503. Going on with local.");
    assert_contains(text(&retries[3]["message"]), "cannot be reached at");
    assert_eq!(editor.updates("usage_update")[0]["_meta"]["reeve"]["provider"], "spare");
    assert_eq!(
        requests("spare-model")[2]["messages"][2]["reasoning_content"],
        " ",
        "DeepSeek refuses a reply with none"
    );
}
