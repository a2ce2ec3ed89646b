//! Commands, events and their description.

use super::{profile, runs, token};
use crate::harness::*;

#[test]
fn commands_have_their_tokens_authority_and_keys() {
    let world = World::new();
    let workspace = world.repo("repo").workspace();
    profile(&world, "scribe", "echo two > a.txt");
    let [reader, bot, other] =
        [("reader", "read"), ("bot", "control"), ("other", "control")].map(|(name, can)| token(&world, name, &[can]));
    let start =
        |land| json!({"run": {"workspace": id(&workspace), "objective": "Go", "profile": "scribe", "land": land}});

    assert_eq!(reader.post("/v1/commands/workspace.list", &[], "").json(200)[0]["id"], workspace["id"]);
    assert_contains(&reader.command("operation.start", &[], &start(false)).refused(403, "forbidden"), "control");
    assert_contains(&bot.command("operation.start", &[], &start(true)).refused(403, "forbidden"), "decide");
    bot.command("gateway.issue", &[], &json!({"name": "more", "authority": ["admin"]})).refused(403, "forbidden");
    bot.command("terminal.attach", &[], &json!({"terminal": "any"})).refused(403, "forbidden");
    bot.command("operation.begin", &[], &json!({})).refused(404, "unknown_command");
    bot.command("operation.get", &[], &json!({"operation": "zzz"})).refused(404, "not_found");
    bot.command("status", &[], &json!({"extra": 1})).refused(400, "invalid_request");
    bot.command("status", &[], &json!([])).refused(400, "invalid_request");
    bot.get("/v1/commands/status", &[]).refused(405, "invalid_request");

    let key = [("Idempotency-Key", "first")];
    let run = bot.command("operation.start", &key, &start(false)).json(200);
    assert_eq!(bot.command("operation.start", &key, &start(false)).json(200), run);
    assert_eq!(runs(&world).len(), 1);
    let schedule = json!({"operation": id(&run), "priority": 1});
    bot.command("operation.schedule", &key, &schedule).refused(422, "key_reused");

    let reviewed = world.reaches(&run, "review");
    let cancel = json!({"operation": id(&run), "halt": "cancel"});
    // Another token's key of the same name is its own.
    other.command("operation.halt", &[key[0], ("Reeve-Revision", "1")], &cancel).refused(409, "revision_conflict");
    let approve = json!({"operation": id(&run), "checkpoint": reviewed["verdict"]["checkpoint"], "land": true});
    bot.command("operation.approve", &[], &approve).refused(403, "forbidden");
    token(&world, "judge", &["decide"]).command("operation.approve", &[], &approve).json(200);
    assert_eq!(world.reaches(&run, "landed")["changes"][0]["consent"]["by"], "gateway:judge");
}

#[test]
fn events_catch_up_and_end_with_their_token() {
    let world = World::new();
    let (bot, other) = (token(&world, "bot", &["read"]), token(&world, "other", &["read"]));
    let mut events = bot.get("/v1/events", &[]);
    assert_eq!(events.event().unwrap().name, "snapshot");
    profile(&world, "seen", "true");
    let seen = events.until(|event| event.name == "changed" && event.data["records"][0]["record"]["name"] == "seen");
    drop(events);

    profile(&world, "missed", "true");
    let mut events = bot.get("/v1/events", &[("Last-Event-ID", &seen.id.unwrap().to_string())]);
    let mut missed = Vec::new();
    let snapshot = events.until(|event| {
        missed.extend((event.name == "journal").then(|| event.data.clone()));
        event.name == "snapshot"
    });
    assert_eq!(missed, world.journal()[seen.id.unwrap() as usize..snapshot.id.unwrap() as usize]);
    assert!(missed.iter().any(|entry| entry["event"]["profile"]["name"] == "missed"));

    let (mut kept, stream) = (other.get("/v1/events", &[]), bot.command("state.follow", &[], &json!({})));
    world.reeve(&["gateway", "token", "remove", "bot"]).json(0);
    for revoked in [events, stream] {
        let last = revoked.rest().pop().unwrap();
        assert_eq!((&*last.name, text(&last.data["error"]["message"])), ("error", "The token has been revoked"));
    }
    bot.get("/v1/events", &[]).refused(401, "forbidden");
    profile(&world, "later", "true");
    kept.until(|event| event.data["records"][0]["record"]["name"] == "later");
}

#[test]
fn a_terminal_is_streamed_with_no_acknowledgements() {
    let world = World::new();
    let (workspace, bot) = (world.repo("repo").workspace(), token(&world, "bot", &["terminal"]));
    let terminal = bot.command("terminal.open", &[], &json!({"workspace": id(&workspace), "cols": 80, "rows": 24}));
    let terminal = terminal.json(200);
    let mut output = bot.command("terminal.attach", &[], &json!({"terminal": id(&terminal)}));
    assert_eq!(output.event().unwrap().data["kind"], "screen");
    let typed = |line: &str| json!({"terminal": id(&terminal), "data": base64(line)});
    // More items than the supervisor sends unacknowledged.
    for _ in 0..70 {
        bot.command("terminal.input", &[], &typed("#\n")).json(200);
        assert_eq!(output.event().unwrap().name, "item");
    }
    bot.command("terminal.input", &[], &typed("exit 7\n")).json(200);
    assert_eq!(output.until(|event| event.data["kind"] == "exit").data["code"], 7);
    bot.command("terminal.close", &[], &json!({"terminal": id(&terminal)})).json(200);
    assert_eq!(output.rest().pop().unwrap().name, "end");
}

#[test]
fn the_openapi_document_has_every_command_and_no_loose_reference() {
    fn references(value: &Value) -> Vec<&str> {
        match value {
            Value::Array(items) => items.iter().flat_map(references).collect(),
            Value::Object(fields) => fields.values().flat_map(references).chain(value["$ref"].as_str()).collect(),
            _ => Vec::new(),
        }
    }
    let world = World::new();
    let document = token(&world, "bot", &["read"]).get("/openapi.json", &[("Authorization", "")]).json(200);
    let contracts: Value = serde_json::from_str(include_str!("../../../contracts/generated/schema.json")).unwrap();

    assert_eq!(document["openapi"], "3.1.0");
    for (name, command) in contracts["x-commands"].as_object().unwrap() {
        let operation = &document["paths"][format!("/v1/commands/{name}")]["post"];
        assert_eq!(operation["security"][0]["token"][0], command["authority"], "{name}");
        let media = if command["kind"] == "stream" { "text/event-stream" } else { "application/json" };
        assert!(operation["responses"]["200"]["content"][media].is_object(), "{name}");
    }
    for path in ["/openapi.json", "/v1/events", "/v1/models", "/v1/models/{id}", "/v1/chat/completions"] {
        assert!(document["paths"][path].is_object(), "{path}");
    }
    for reference in references(&document) {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference}");
    }
}
