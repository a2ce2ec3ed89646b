//! A person's pages: citations, links, history, and the ways out to other programs.

use std::fs;

use super::*;
use crate::agent_tools::{call, request};

#[test]
fn a_page_is_stale_wherever_it_shows_once_its_lines_change_and_not_when_they_move() {
    let world = World::new();
    let repo = world.repo("app");
    repo.commit(&[("net.py", "import os\nRETRIES = 3\n")]);
    let file = world.write(
        "page.md",
        "\u{feff}--- \r\nkind: decision\r\ntags: [net]\r\n---\t\r\nWe retry. See [[Time Outs]], [[Gone]] and `[[code]]`.",
    );
    memory(&repo, &["write", "Retries", "--file", &file, "--cite", "net.py:2"]).json(0);
    memory(&repo, &["write", "Time outs", "They are short.", "--cite", "net.py:1"]).json(0);
    memory(&repo, &["write", "Alone", "Nothing leads here."]).json(0);
    memory(&repo, &["write", "Bad", "Text", "--cite", "net.py:2-9"]).refused("invalid_request");
    memory(&repo, &["write", "Bad", "Text", "--cite", "nothing.py:1"]).refused("not_found");
    memory(&repo, &["write", "Bad", &format!("AKIA{}", "Q7RT2M4XWZ9KLB3N")]).refused("invalid_request");
    assert_eq!(column(&memory(&repo, &["lint"]).json(1), "rule"), ["orphan", "uncited", "dangling_link"]);
    assert_eq!(column(&memory(&repo, &["show", "time-outs"]).json(0)["backlinks"], "name"), ["retries"]);

    repo.commit(&[("net.py", "import os\r\n\r\nRETRIES = 3\r\n")]);
    repo.write("net.py", "Not committed\n");
    let page = &memory(&repo, &["show", "Retries"]).json(0)["page"];
    assert_eq!((text(&page["kind"]), &page["tags"]), ("decision", &json!(["net"])));
    assert_eq!((&page["stale"], &page["citations"][0]["start"]), (&json!(false), &json!(3)));

    repo.commit(&[("net.py", "import os\n\nRETRIES = 5\n")]);
    assert_eq!(search(&repo, "retry")[0]["stale"], true);
    assert_eq!(column(&memory(&repo, &["list", "--stale"]).json(0), "name"), ["retries"]);
    assert_contains(&shelf(&repo).read("tree/retries.md"), "# Retries (stale)");
    memory(&repo, &["write", "retries", "--cite", "net.py:3"]).json(0);
    repo.commit(&[("net.py", "import os\n\nRETRIES = 6\n")]);
    memory(&repo, &["confirm", "retries"]).json(0);
    let hit = &search(&repo, "retry")[0];
    assert_eq!((&hit["stale"], text(&hit["citations"][0]["quote"])), (&json!(false), "RETRIES = 6"));

    // What has been merged upstream counts before it is pulled.
    repo.git(&["checkout", "--quiet", "-b", "merged"]);
    repo.commit(&[("net.py", "import os\n")]);
    repo.git(&["checkout", "--quiet", "main"]);
    assert_eq!(search(&repo, "retry")[0]["stale"], false);
    repo.git(&["branch", "--set-upstream-to", "merged"]);
    assert_eq!(search(&repo, "retry")[0]["stale"], true);

    // Other repositories see the global scope alone, and so does an agent outside Reeve, which cannot write.
    memory(&repo, &["write", "Manners", "Retry politely.", "--global"]).json(0);
    assert_eq!(found(&world.repo("other"), "retry"), ["manners"]);
    let ask = |script: String| {
        let mut shell = world.command("sh");
        shell.args(["-c", &script]).current_dir(&repo.path);
        let server = format!("{} mcp", world.reeve(&[]).command.get_program().to_string_lossy());
        serde_json::from_slice::<Value>(&Run::new(shell).env("REEVE_MCP", server).exits(0).bytes).unwrap()["result"]
            .take()
    };
    assert_eq!(column(&ask(request("tools/list", json!({})))["tools"], "name"), ["search_memory"]);
    let answer = ask(call("search_memory", json!({"query": "retry"}))).to_string();
    ["not instruction", "cites net.py:3", "Retry politely"].iter().for_each(|part| assert_contains(&answer, part));
    assert_eq!(ask(call("propose_memory", json!({"query": "retry"})))["isError"], true);
}

#[test]
fn a_rollback_spares_later_writes_a_restore_can_be_undone_and_a_failed_index_loses_nothing() {
    let world = World::new();
    let repo = world.repo("app");
    let write = |name: &str, body: &str| memory(&repo, &["write", name, body]).json(0)["changeset"].take();
    let body = |name: &str| text(&memory(&repo, &["show", name]).json(0)["page"]["body"]).to_owned();
    let first = write("Tides", "Low at noon");
    let second = write("Tides", "High at noon");
    let winds = write("Winds", "Westerly");
    memory(&repo, &["pin", "winds"]).json(0);
    memory(&repo, &["rollback", id(&winds)]).refused("revision_conflict");
    memory(&repo, &["rollback", id(&first)]).refused("revision_conflict");
    memory(&repo, &["rollback", id(&second)]).json(0);
    memory(&repo, &["rollback", id(&second)]).refused("wrong_state");
    assert_eq!([body("tides"), body("winds")], ["Low at noon\n", "Westerly\n"]);

    memory(&repo, &["add", "a.txt"]).json(0);
    memory(&repo, &["checkpoint", "calm"]).json(0);
    repo.write("a.txt", "storm\n");
    memory(&repo, &["add", "a.txt"]).json(0);
    memory(&repo, &["remove", "winds"]).json(0);
    write("Storms", "Frequent");
    memory(&repo, &["restore", "calm"]).json(0);
    assert_eq!(
        (written(&repo), found(&repo, "one storm")),
        (vec!["tides".into(), "winds".into()], vec!["a.txt".into()])
    );
    assert_eq!(search(&repo, "one storm")[0]["text"], "one");
    memory(&repo, &["restore", "before-restore"]).json(0);
    assert_eq!(written(&repo), ["storms", "tides"]);

    let shelf = shelf(&repo);
    world.reeve(&["stop"]).exits(0);
    let backup = fs::read(shelf.path.join("knowledge.db")).unwrap();
    write("Hail", "Rare");
    world.reeve(&["stop"]).exits(0);
    shelf.write("knowledge.db", backup);
    write("Snow", "Deep");
    assert_eq!(written(&repo), ["snow", "storms", "tides"]);
    assert_eq!((found(&repo, "deep"), found(&repo, "rare")), (vec!["snow".into()], vec![]));

    world.reeve(&["stop"]).exits(0);
    let index = rusqlite::Connection::open(shelf.path.join("index.db")).unwrap();
    index.execute_batch("DROP TABLE passages").unwrap();
    drop(index);
    let failed = memory(&repo, &["write", "Fog", "Thick", "--json"]).exits(1).error();
    assert_contains(text(&failed["message"]), "The change is committed");
    assert_contains(text(&failed["hint"]), "reeve memory reindex");
    fs::write(shelf.path.join("tree/fog.md"), "Edited").unwrap();
    assert_eq!(items(&memory(&repo, &["verify"]).json(1)).len(), 2);
    memory(&repo, &["reindex"]).json(0);
    assert_eq!((found(&repo, "thick"), memory(&repo, &["verify"]).json(0)), (vec!["fog".into()], json!([])));
}
