use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use crate::harness::*;

#[test]
fn a_restart_waits_until_no_run_works_and_one_that_does_not_wait_resumes_them() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let agent = |name: &str| format!("echo {name} started; {}; touch {name}", world.gate(name));
    let first = repo.start(&agent("first"), &[]);
    world.until_logged(&first, "first started");
    // It waits for a landing, and so for a person.
    let follower = repo.start("true", &["--after", id(&first)]);
    eventually("the follower's wait", || world.show(&follower)["waiting"].is_object().then_some(()));
    let before = world.supervisor();
    let mut restart = world.reeve(&["restart"]).console();
    restart.expect("Waiting for 1 run");
    assert_eq!(world.supervisor(), before);
    world.open("first");
    assert_eq!(restart.exit_code(), 0);
    assert_ne!(world.supervisor(), before);
    let first = world.show(&first);
    assert_eq!((text(&first["status"]), items(&first["instances"]).len()), ("review", 1));
    assert_eq!(world.show(&follower)["status"], "queued");
    world.reeve(&["cancel", id(&follower)]).json(0);

    let [working, paused, halted] = ["working", "paused", "halted"].map(|name| {
        let run = repo.start(&agent(name), &[]);
        world.until_logged(&run, &format!("{name} started"));
        run
    });
    world.reeve(&["pause", id(&paused)]).json(0);
    world.reeve(&["interrupt", id(&halted)]).json(0);
    assert_eq!(world.reeve(&["restart", "--now"]).json(0)["resumed"], json!([id(&working)]));
    world.open("working");
    assert_eq!(column(&world.wait(&working, 0)["instances"], "status").len(), 2);
    for left in [paused, halted] {
        assert_eq!(items(&world.wait(&left, 3)["instances"]).len(), 1);
    }
}

#[test]
fn a_newer_client_offers_to_replace_an_idle_supervisor_whatever_its_protocol() {
    let world = World::new();
    fs::create_dir(&world.data).unwrap();
    let listener = UnixListener::bind(world.data.join("supervisor.sock")).unwrap();
    let older = std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
            lines.next();
            writeln!(stream, "{}", json!({"welcome": {"protocol": 0, "version": "0.0.1", "pid": 7}})).unwrap();
            for request in lines.map(|line| line.parse::<Value>().unwrap()) {
                if request["command"] == "stop" {
                    return;
                }
                let status = json!({"pid": 7, "version": "0.0.1", "protocol": 0, "home": "/", "started_at": 0, "active": 0, "seq": 0});
                writeln!(stream, "{}", json!({"id": request["id"], "result": status})).unwrap();
            }
        }
    });
    assert_contains(&world.reeve(&["profile", "list"]).exits(1).stderr, "`reeve restart` replaces it");
    for (answer, shown, code) in [("n\r", "protocol 0", 1), ("\r", "in place of 0.0.1", 0)] {
        let mut console = world.reeve(&["profile", "list"]).console();
        console.expect("Restart it");
        console.send(answer);
        console.expect(shown);
        assert_eq!(console.exit_code(), code);
    }
    older.join().unwrap();
    assert_eq!(world.reeve(&["status"]).json(0)["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_supervisor_whose_binary_was_replaced_still_starts_agents() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let (built, installed) = (world.reeve(&[]).command.get_program().to_owned(), world.path("reeve"));
    // By another process: a child that another test forks meanwhile would hold the file open for writing.
    let install = || assert!(world.command("install").arg(&built).arg(&installed).status().unwrap().success());
    install();
    assert!(world.command(&installed).args(["workspace", "list"]).output().unwrap().status.success());
    install();
    assert!(fs::read_link(format!("/proc/{}/exe", world.supervisor())).unwrap().ends_with("reeve (deleted)"));
    assert_eq!(repo.run("touch b.txt", &["--land"]).json(0)["status"], "landed");
}

#[test]
fn going_back_restores_the_database_from_before_its_migration_and_keeps_the_later_one() {
    let world = World::new();
    world.configure("[storage]\narchive_after = 'none'\n");
    world.reeve(&["downgrade", "--yes"]).refused("not_found");
    let count = |database: &rusqlite::Connection, sql| database.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap();
    let state = |database: rusqlite::Connection| {
        ["PRAGMA user_version", "SELECT count(*) FROM operations", "SELECT count(*) FROM journal"]
            .map(|sql| count(&database, sql))
    };
    world.database().execute_batch(include_str!("../../fixtures/format-1.sql")).unwrap();
    let released = state(world.database());
    let later = world.repo("later").check("true").run("touch b.txt", &[]).json(0);

    world.reeve(&["downgrade"]).refused("not_approved");
    world.reeve(&["status"]).json(0);
    let done = world.reeve(&["downgrade", "--yes"]).json(0);
    world.reeve(&["status"]).refused("unavailable");
    assert_eq!((state(world.database()), released[0]), (released, 1));
    assert_eq!(state(rusqlite::Connection::open(text(&done["kept"])).unwrap())[1], released[1] + 1);
    assert!(world.worktree(&later).has("b.txt"));

    assert_eq!(world.reeve(&["journal", "verify"]).json(0)["intact"], true);
    assert_contains(&world.reeve(&["recover"]).json(0)["notes"].to_string(), id(&later));
}
