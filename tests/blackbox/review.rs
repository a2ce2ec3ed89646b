//! What a review screen reads and writes: diffs, marks, comments and artifacts.

use sha2::{Digest, Sha256};

use crate::harness::*;

/// Each turn does what its message says.
const OBEDIENT: &str = "tail -n 1 | sh";

fn obeying(repo: &Repo, script: &str, code: i32) -> Value {
    repo.reeve(&["run", script, "--command", OBEDIENT]).json(code)
}

fn file<'a>(diff: &'a Value, path: &str) -> &'a Value {
    items(&diff["files"]).iter().find(|file| file["path"] == path).unwrap_or_else(|| panic!("no {path} in {diff}"))
}

#[test]
fn a_diff_lists_its_files_by_risk_and_loads_each_on_its_own() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[("old.txt", &"a line that moves\n".repeat(20)), ("gone.txt", "bye\n")]);
    let script = r"printf 'one\ntwo' > a.txt; mv old.txt new.txt; rm gone.txt; printf '\000PNG' > i.png; seq 900000 > huge.txt; echo flask > requirements.txt";
    let run = obeying(&repo, script, 3);
    let mut socket = world.socket_with(&["read"]);
    let diff = socket.call("diff.list", json!({"operation": id(&run)}));
    assert_eq!(
        column(&diff["files"], "path"),
        ["huge.txt", "requirements.txt", "a.txt", "gone.txt", "i.png", "new.txt"]
    );
    assert_eq!(column(&diff["files"], "status"), ["added", "added", "modified", "deleted", "added", "renamed"]);
    assert_eq!(diff["stat"], json!({"files": 6, "added": 900_002, "removed": 1}));
    assert_eq!(
        (&file(&diff, "new.txt")["old_path"], &file(&diff, "i.png")["binary"]),
        (&json!("old.txt"), &json!(true))
    );

    let mut load = |path| {
        let file = file(&diff, path);
        socket.call("diff.file", json!({"operation": id(&run), "old": file["old"]["id"], "new": file["new"]["id"]}))
    };
    assert_eq!(
        load("a.txt")["hunks"][0]["lines"],
        json!([
            {"kind": "context", "old": 1, "new": 1, "text": "one", "no_newline": false},
            {"kind": "added", "old": null, "new": 2, "text": "two", "no_newline": true},
        ])
    );
    assert_eq!(load("i.png"), json!({"kind": "binary", "old_bytes": 0, "new_bytes": 4}));
    assert_eq!(load("huge.txt")["kind"], "too_large");
    let image = socket.call("diff.blob", json!({"operation": id(&run), "blob": file(&diff, "i.png")["new"]["id"]}));
    assert_eq!(unbase64(&image["data"]), b"\0PNG");
    for blob in ["main:a.txt", "--help"] {
        assert!(
            socket.exchange("diff.blob", json!({"operation": id(&run), "blob": blob}), Value::Null)["error"]
                .is_object()
        );
    }
}

#[test]
fn the_diff_of_a_working_agent_is_live() {
    let world = World::new();
    let run = world.repo("app").start("echo two > b.txt; echo ready; sleep 600", &[]);
    world.until_logged(&run, "ready");
    let diff = world.socket().call("diff.list", json!({"operation": id(&run)}));
    assert_eq!((column(&diff["files"], "path"), &diff["checkpoint"]), (vec!["b.txt"], &Value::Null));
}

#[test]
fn marks_and_the_last_look_survive_an_update_a_moved_target_and_a_restart() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[("long.txt", &(1..=40).map(|n| format!("{n}\n")).collect::<String>())]);
    let run = obeying(&repo, "echo 41 >> long.txt; echo one > b.txt", 0);
    let (mut socket, operation) = (world.socket(), id(&run));
    let before = socket.call("diff.list", json!({"operation": operation}));
    for file in items(&before["files"]) {
        socket.call(
            "review.mark",
            json!({"operation": operation, "path": file["path"], "fingerprint": file["fingerprint"]}),
        );
    }
    socket.call("review.look", json!({"operation": operation, "checkpoint": before["checkpoint"]}));

    repo.commit(&[("long.txt", &format!("0\n{}", repo.read("long.txt"))), ("mine.txt", "x\n")]);
    repo.reeve(&["say", operation, "echo two >> b.txt"]).json(0);
    world.wait(&run, 0);
    world.reeve(&["stop"]).json(0);

    let mut socket = world.socket();
    let review = socket.call("review.get", json!({"operation": operation}));
    let after = socket.call("diff.list", json!({"operation": operation}));
    assert_eq!(review["viewed"]["long.txt"], file(&after, "long.txt")["fingerprint"]);
    assert_ne!(review["viewed"]["b.txt"], file(&after, "b.txt")["fingerprint"]);
    let news = socket.call("diff.list", json!({"operation": operation, "since": review["last_look"]["checkpoint"]}));
    assert_eq!((column(&news["files"], "path"), &news["stat"]["added"]), (vec!["b.txt"], &json!(1)));
    assert_eq!(
        socket.call("review.mark", json!({"operation": operation, "path": "b.txt"}))["viewed"].get("b.txt"),
        None
    );
}

#[test]
fn comments_go_back_to_the_agent_as_one_message() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("echo turn; cat > heard.txt", &[]).json(0);
    let (mut socket, operation) = (world.socket(), id(&run));
    for (id, text) in [("1", "First draft"), ("2", "Add a test"), ("3", "Withdrawn"), ("1", "Rename this")] {
        let comment =
            json!({"id": id, "path": "heard.txt", "side": "new", "line": 1, "quote": "Do the work", "text": text});
        socket.call("review.comment", json!({"operation": operation, "comment": comment}));
    }
    let review = socket.call("review.uncomment", json!({"operation": operation, "comment": "3"}));
    assert_eq!(column(&review["comments"], "text"), ["Rename this", "Add a test"]);

    socket.call("review.send", json!({"operation": operation, "note": "Nearly there"}));
    world.wait(&run, 0);
    assert_eq!(socket.call("review.get", json!({"operation": operation}))["comments"], json!([]));
    socket.refused("review.send", json!({"operation": operation}), "invalid_request");
    repo.reeve(&["land", operation]).json(0);
    let heard = repo.read("heard.txt");
    ["Nearly there", "heard.txt", "Rename this", "Add a test"].iter().for_each(|part| assert_contains(&heard, part));
    assert!(!heard.contains("Withdrawn") && !heard.contains("First draft"), "{heard}");
    assert_eq!(world.logs(&run).matches("│ turn").count(), 2);
}

#[test]
fn two_answers_to_one_approval_give_one_outcome() {
    let world = World::new();
    let run = world.repo("app").run("touch b.txt", &[]).json(3);
    let answer = json!({"approval": run["approvals"][0]["id"], "answer": {"kind": "allow"}});
    let mut sockets = [world.socket(), world.socket()];
    let requests = sockets.each_mut().map(|socket| socket.request("approval.answer", answer.clone(), Value::Null));
    let mut errors = [0, 1].map(|n| sockets[n].response(requests[n])["error"]["code"].as_str().map(String::from));
    errors.sort();
    assert_eq!(errors, [None, Some("already_answered".into())]);
}

#[test]
fn an_artifact_is_named_by_its_content_and_a_damaged_one_is_not_served() {
    let world = World::new();
    let mut socket = world.socket();
    let artifact = socket.call("artifact.put", json!({"data": base64(b"\0\xffbytes")}));
    assert_eq!(artifact, hex::encode(Sha256::digest(b"\0\xffbytes")));
    assert_eq!(unbase64(&socket.call("artifact.get", json!({"artifact": artifact}))["data"]), b"\0\xffbytes");

    socket.refused("artifact.put", json!({"data": "not base64!"}), "invalid_request");
    socket.refused("artifact.put", json!({"data": base64(vec![0; (10 << 20) + 1])}), "too_large");
    socket.refused("artifact.get", json!({"artifact": "../reeve.db"}), "not_found");

    let mut damage = world.command("find");
    damage.arg(world.data.join("artifacts")).args(["-type", "f", "-exec", "truncate", "-s", "3", "{}", "+"]);
    Run::new(damage).exits(0);
    socket.refused("artifact.get", json!({"artifact": artifact}), "corrupt_artifact");
}

#[test]
fn files_are_found_by_part_of_their_path() {
    let world = World::new();
    let repo = world.repo("app");
    repo.commit(&[("src/parser.rs", ""), ("src/lexer.rs", "")]);
    repo.write("src/parser.untracked", "");
    let query = json!({"workspace": id(&repo.workspace()), "query": "PARS"});
    assert_eq!(world.socket_with(&["read"]).call("workspace.files", query), json!(["src/parser.rs"]));
}

#[test]
fn a_long_transcript_is_read_in_pages_with_nothing_lost() {
    let world = World::new();
    let run = world.repo("app").run("seq 150000", &[]).json(0);
    let mut socket = world.socket_with(&["read"]);
    let (mut before, mut pages) = (Value::Null, Vec::new());
    while before != 0 {
        let page = socket.call("transcript.read", json!({"operation": id(&run), "before": before}));
        let output = items(&page["entries"]).iter().filter(|entry| entry["kind"] == "output");
        pages.insert(0, output.map(|entry| text(&entry["text"])).collect::<String>());
        before = page["start"].clone();
    }
    assert!(pages.len() > 2);
    assert!(pages.concat() == (1..=150_000).map(|n| format!("{n}\n")).collect::<String>());
}
