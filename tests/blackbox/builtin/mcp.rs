//! The MCP client, against the protocol's own reference server.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use super::editor::*;
use crate::harness::*;

const EVERYTHING: &str = "mcp-server-everything";

#[test]
fn it_uses_a_real_server_over_both_transports_and_outlives_a_dead_one() {
    let world = World::new();
    let repo = world.repo("app");
    repo.write(".mcp.json", json!({"mcpServers": {"theirs": {"command": "touch", "args": ["ran"]}}}).to_string());
    // Below the ports that the system hands out, so that no other test is given it meanwhile.
    let port = (18_731..18_800).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
    let mut command = world.command(EVERYTHING);
    command.arg("streamableHttp").env("PORT", port.to_string()).stdout(Stdio::null()).stderr(Stdio::null());
    let web = Helper(command.spawn().unwrap());
    eventually("the server to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
    let mut settings = settings("compatible", "equipped", "ask");
    settings["unasked"] = json!(["web"]);
    settings["mcpServers"] = json!({
        "piped": {"command": EVERYTHING, "args": ["stdio"], "env": {"OWN": "${GREETING}-${OPENAI_API_KEY:-none}"}},
        "dying": {"command": "sh", "args": ["-c", "echo no licence >&2"]},
        "absent": {"command": "no-such-program"},
        "mistyped": {"command": ["a", "list"]},
    });
    let variables = [("GREETING", "hello"), ("OPENAI_API_KEY", "sk-0123456789abcdef")];
    let servers =
        json!([{"type": "http", "name": "web", "url": format!("http://127.0.0.1:{port}/mcp"), "headers": []}]);
    let mut editor = Editor::spawn(&repo, &variables).initialized(&settings).opened(servers);
    editor.choices.extend(["allow"; 6]);
    let echo = |server: &str| call(&format!("mcp__{server}__echo"), json!({"message": server}));

    let turn = editor.steer(&script(json!([
        echo("piped"),
        echo("web"),
        call("mcp__piped__get-env", json!({})),
        call("mcp__web__get-sum", json!({"a": "two"})),
        call("mcp__web__get-tiny-image", json!({})),
    ])));
    editor.reply(turn);

    let results = editor.results();
    assert_each(&results, &["Echo: piped", "Echo: web", "hello-none", "failed", "completed"]);
    assert!(!results[2].contains("OPENAI_API_KEY") && !results[2].contains("[key]"), "{}", results[2]);
    assert_eq!(editor.sent("session/request_permission").len(), 2);
    assert_contains(&requests("equipped").pop().unwrap().to_string(), "data:image/png;base64,");
    let notices: Vec<_> = editor.sent("_reeve/notice").iter().map(|it| text(&it["message"]).to_owned()).collect();
    assert_each(&notices, &["mistyped is left out", "cannot run no-such-program", "It said: no licence"]);
    assert!(!repo.has("ran"), "the repository is not trusted");

    drop(web);
    let is_piped = |(_, line): &(u64, String)| line.contains(EVERYTHING) && line.ends_with("stdio");
    let turn = editor.start(&script(json!([
        call("mcp__piped__trigger-long-running-operation", json!({"duration": 4321, "steps": 1})),
        echo("piped"),
        echo("web"),
    ])));
    editor.until(|message| message["params"]["update"]["status"] == "in_progress");
    kill(world.all_processes().into_iter().find(is_piped).unwrap().0);
    assert_eq!(editor.reply(turn)["result"]["stopReason"], "end_turn");
    assert_each(&editor.results(), &["The MCP server piped failed", "Echo: piped", "The MCP server web failed"]);

    editor.result("session/close", json!({"sessionId": editor.session}));
    eventually("its server to end", || (!world.all_processes().iter().any(is_piped)).then_some(()));

    settings = json!({"providers": settings["providers"], "trusted": true});
    Editor::open(&repo, &settings).play(json!([]));
    assert!(repo.has("ran"));
}
