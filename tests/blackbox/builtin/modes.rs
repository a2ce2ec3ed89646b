//! What each mode asks, and what no mode gives away.

use super::editor::*;
use crate::harness::*;

fn titles(editor: &Editor) -> Vec<String> {
    editor.sent("session/request_permission").iter().map(|it| text(&it["toolCall"]["title"]).into()).collect()
}

#[test]
fn smart_remembers_a_pattern_and_wants_every_part_of_a_command_granted() {
    let world = World::new();
    let repo = world.repo("app");
    let mut editor = Editor::open(&repo, &settings("compatible", "smart", "smart"));
    editor.choices.extend([["always"; 2].as_slice(), &["reject"; 5], &["always", "allow", "reject"]].concat());
    let commands = [
        "git status --short",
        "echo one",
        "git status && echo 'a; b' 2>&1",
        "git status; touch x",
        "echo $(touch x)",
        "echo one > x",
        "git clean -n",
        "echo ../outside",
    ];
    let writes =
        ["src/a", "src/b", "other/c", "src/.hidden"].map(|path| json!({"write": {"path": path, "content": ""}}));

    let results = editor.play(commands.iter().map(|command| json!({"shell": command})).chain(writes).collect());

    let asked = ["write src/a", "write other/c", "write src/.hidden"];
    assert_eq!(titles(&editor), [&commands[..2], &commands[3..], &asked].concat());
    assert_contains(&results[3], "failed: The user denied this");
    assert_eq!((repo.has("x"), repo.has("src/b")), (false, true));
}

#[test]
fn plan_mode_only_reads_until_its_plan_is_approved() {
    let world = World::new();
    let repo = world.repo("app");
    let settings = settings("openai", "planning", "plan");
    let mut editor = Editor::open(&repo, &settings);
    let write = json!({"write": {"path": "b.txt", "content": "two\n"}});
    let submit = call("submit_plan", json!({"plan": "1. Write b.txt"}));
    editor.choices.push_back("reject");

    let delete = call("delete", json!({"path": "a.txt"}));
    let results =
        editor.play(json!([write, {"shell": "touch c"}, delete, call("git_status", json!({})), submit, write]));

    assert_each(&results, &["read-only", "read-only", "read-only", "## main", "did not approve", "read-only"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");

    editor.choices.extend(["ask", "allow"]);
    let turn = editor.start(&script(json!([submit, write, call("ask_user", json!({"question": "Which name?"}))])));
    let question = editor.until(|message| message["method"] == "_reeve/ask");
    editor.send(json!({"id": question["id"], "result": {"answers": ["Bertha"]}}));
    editor.reply(turn);
    assert_eq!(question["params"]["questions"][0]["text"], "Which name?");
    assert_each(&editor.results(), &["completed", "diff", "The user answered: Bertha"]);
    assert_eq!(titles(&editor), ["submit_plan", "write b.txt"]);
    assert_eq!(editor.updates("current_mode_update")[0]["currentModeId"], "ask");

    // What is approved is the change that was shown.
    let turn = editor.start(&script(json!([{"write": {"path": "a.txt", "content": "the agent's\n"}}])));
    let request = editor.until(|message| message["method"] == "session/request_permission");
    repo.write("a.txt", "the user's\n");
    editor.send(json!({"id": request["id"], "result": {"outcome": {"outcome": "selected", "optionId": "allow"}}}));
    editor.reply(turn);
    assert_each(&editor.results(), &["changed in the meantime"]);
    assert_eq!(repo.read("a.txt"), "the user's\n");

    let session = editor.session.clone();
    drop(editor);
    let reply = Editor::spawn(&repo, &[]).initialized(&settings).load(&session);
    assert_eq!(reply["result"]["modes"]["currentModeId"], "ask");
}

#[test]
fn even_in_auto_secrets_ask_and_keys_reach_no_command() {
    let world = World::new();
    let repo = world.repo("app");
    repo.commit(&[(".env", "TOKEN=old\n"), (".env.example", "TOKEN=\n")]);
    repo.write(".env", "TOKEN=hunter2\n");
    repo.write("a.txt", "two\n");
    std::os::unix::fs::symlink(".env", repo.path.join("innocent")).unwrap();
    let (key, url) = ("sk-right-0123456789", server(""));
    let file = world.write("agent.json", "\u{feff}{\"mode\": \"auto\",\r\n\"withheld\": [\"DEPLOY\"]}");
    let variables = [
        ("ANTHROPIC_API_KEY", key),
        ("COPY_OF_IT", key),
        ("DEPLOY", "withheld-0123456789"),
        ("ORDINARY", "kept"),
        ("ANTHROPIC_BASE_URL", &url),
        ("REEVE_AGENT_CONFIG", &file),
    ];
    let mut editor = Editor::spawn(&repo, &variables).initialized(&Value::Null).opened(json!([]));
    editor.choices.extend(["reject", "reject", "reject", "reject", "allow"]);
    let read = |path: &str| call("read", json!({"path": path}));

    let results = editor.play(json!([
        read(".env"),
        read("innocent"),
        {"shell": "cat .env"},
        {"write": {"path": ".git/modules/lib/config", "content": ""}},
        call("grep", json!({"pattern": "TOKEN"})),
        call("git_diff", json!({})),
        read(".env.example"),
        {"shell": "env > seen; cat /proc/$PPID/environ >> seen; true"},
        read(".env"),
    ]));

    let parts = ["denied", "denied", "denied", "denied", ".env.example:1:", "+two", "TOKEN=", "completed", "hunter2"];
    assert_each(&results, &parts);
    assert!(!results[..8].concat().contains("hunter2"), "{results:?}");
    assert!(editor.sent("session/request_permission").iter().all(|it| it["_meta"]["reeve"]["sensitive"] == true));
    assert_contains(&repo.read("seen"), "ORDINARY=kept");
    assert!(!repo.read("seen").contains("0123456789"));

    let turn = editor.start(&script(json!([call("ask_user", json!({"question": "Which?", "options": ["A", "B"]}))])));
    let form = editor.until(|message| message["method"] == "elicitation/create");
    editor.send(json!({"id": form["id"], "result": {"action": "accept", "content": {"answer": "B"}}}));
    editor.reply(turn);
    assert_each(&editor.results(), &["The user answered: B"]);
}
