//! The tools of an instance's MCP server, called as any MCP client would.

use crate::factories::{OWN, checked, roles, say, with_factory};
use crate::harness::*;

/// A shell command that makes one request of the server, and prints the reply.
pub fn request(method: &str, params: Value) -> String {
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let lines = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}),
    ];
    let [first, second, third] = lines;
    // Its input stays open until the reply has been read.
    format!(
        "{{ held=$(mktemp -u); mkfifo $held; {{ printf '%s\\n' '{first}' '{second}' '{third}'; cat $held; }} \
         | eval \"$REEVE_MCP\" | {{ read -r _; head -n 1; : > $held; }}; }}"
    )
}

pub fn call(tool: &str, arguments: Value) -> String {
    request("tools/call", json!({"name": tool, "arguments": arguments}))
}

#[test]
fn an_agent_asks_the_operator_and_reads_what_was_handed_off_as_it_was() {
    let world = World::new();
    let toml = "[role.first]\n[role.second]\n[role.mute]\ntools = ['edit']\n\
                [[step]]\nid = 'a'\nrole = 'first'\non_success = 'b'\n[[step]]\nid = 'b'\nrole = 'second'\non_success = 'c'\n\
                [[step]]\nid = 'c'\nrole = 'mute'\n";
    let repo = with_factory(checked(&world, "true"), toml);
    let ask = call("ask_operator", json!({"question": "Which bird?", "options": ["heron", "stork"]}));
    let first = format!(
        "echo as-it-was > notes.md; {}",
        say(json!({"outcome": "done", "summary": "See the notes", "artifacts": ["notes.md"]}))
    );
    let second = [
        "echo changed > notes.md".into(),
        call("read_handoffs", json!({})) + " > handoffs",
        call("read_artifact", json!({"path": "notes.md"})) + " > artifact",
        format!("{ask} > answer"),
        call("submit_handoff", json!({"outcome": "done", "summary": "No", "artifacts": ["nothing"]})) + " > refusal",
        call("submit_handoff", json!({"outcome": "done", "summary": "Through the tool"})),
    ];
    let mute = format!("{} > offered; {ask} > denied; done_", request("tools/list", json!({})));
    let run = repo.run(&roles(&[("first", &first), ("second", &second.join("; ")), ("mute", &mute)]), OWN).json(3);
    assert_eq!(run["approvals"][0]["subject"]["questions"][0]["options"], json!(["heron", "stork"]));
    world.reeve(&["answer", id(&run), "The grey one"]).json(0);

    let run = world.wait(&run, 0);
    assert_eq!(run["handoffs"][1]["report"]["summary"], "Through the tool");
    let worktree = world.worktree(&run);
    for (file, part) in [
        ("handoffs", "See the notes"),
        ("artifact", "as-it-was"),
        ("answer", "The grey one"),
        ("refusal", "no files of the worktree: nothing"),
        ("denied", "not granted ask_operator"),
    ] {
        assert_contains(&worktree.read(file), part);
    }
    let offered: Value = serde_json::from_str(&worktree.read("offered")).unwrap();
    assert_eq!(column(&offered["result"]["tools"], "name"), ["submit_handoff", "read_handoffs", "read_artifact"]);
}

#[test]
fn a_subtask_needs_the_profiles_leave_takes_its_parents_seat_and_ends_with_it() {
    let world = World::new();
    world.configure("[scheduler]\nmax_agents = 1\n");
    let repo = checked(&world, "true");
    let delegate = |objective: &str| call("start_subtask", json!({"objective": objective}));
    let command = format!(
        "case $(cat) in Part) test -e begun && touch part; {} > nested;; Wait) {};; Stall) {};; Ask) {};; Wonder) {};; *) touch begun; {} > result;; esac",
        delegate("Deeper"),
        world.gate("never"),
        delegate("Wait"),
        call("ask_operator", json!({"question": "Which?"})),
        delegate("Ask"),
        delegate("Part")
    );
    world.reeve(&["profile", "create", "boss", "--command", &command]).json(0);
    let run = repo.reeve(&["run", "Whole", "--agent", "boss"]).json(0);
    assert_contains(&world.worktree(&run).read("result"), "not granted start_subtask");

    world.reeve(&["profile", "edit", "boss", "--subtasks", "on"]).json(0);
    let run = repo.reeve(&["run", "Whole", "--agent", "boss", "--land"]).json(0);
    assert_eq!(
        (column(&run["children"], "purpose"), column(&run["children"], "status")),
        (vec!["subtask"], vec!["completed"])
    );
    assert!(repo.has("part"));
    assert_contains(&repo.read("result"), "are in your worktree");
    assert_contains(&repo.read("nested"), "not granted start_subtask");

    let run = repo.reeve(&["run", "Wonder", "--agent", "boss"]).json(3);
    world.reeve(&["answer", text(&run["children"][0]["operation"]), "That"]).json(0);
    world.wait(&run, 0);

    let run = repo.reeve(&["run", "Stall", "--agent", "boss", "--detach"]).json(0);
    let run = world.until(&run, "its sub-task", |it| it["children"][0]["status"] == "running");
    world.reeve(&["budget", id(&run), "--max-time", "1ms"]).json(0);
    world.until(&run, "both to stop", |it| it["children"][0]["status"] == "cancelled" && !it["approvals"][0].is_null());
    eventually("its processes to go", || world.processes().is_empty().then_some(()));
}
