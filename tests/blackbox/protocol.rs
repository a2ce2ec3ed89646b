//! The socket, spoken to by hand.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use sha2::{Digest, Sha256};

use crate::harness::*;

fn profile(role: &str) -> Value {
    json!({"name": "helper", "runtime": "claude", "role": role})
}

#[test]
fn an_unknown_command_field_or_version_is_refused_and_does_nothing() {
    let world = World::new();
    let mut socket = world.socket();
    let before = socket.call("status", json!({}))["seq"].take();
    socket.refused("operation.teleport", json!({}), "unknown_command");
    socket.refused("profile.save", json!({"name": "x", "runtime": "claude", "colour": "red"}), "invalid_request");
    socket.refused("profile.save", json!({"name": 7, "runtime": "claude"}), "invalid_request");
    socket.refused(
        "operation.start",
        json!({"run": {"workspace": "w", "objective": "x", "command": "id"}}),
        "invalid_request",
    );
    for (fields, code) in [
        (json!({"v": 2}), "unsupported_version"),
        (json!({"key": null}), "invalid_request"),
        (json!({"urgent": true}), "invalid_request"),
    ] {
        assert_eq!(socket.exchange("profile.save", profile("x"), fields)["error"]["code"], code);
    }
    assert_eq!(socket.exchange("status", json!({}), json!({"v": 2}))["result"]["seq"], before);
}

#[test]
fn a_garbled_or_oversized_frame_gets_an_error_and_harms_nobody_else() {
    let world = World::new();
    let mut other = world.socket();
    let garbled: [&[u8]; 5] = [b"{\"v\": 1,", b"\xff\xfe\0", b"[]", b"null", &[b'['; 10_000]];
    let oversized = vec![b'x'; (16 << 20) + 1];
    for (frame, code) in garbled.map(|frame| (frame, "invalid_request")).into_iter().chain([(&*oversized, "too_large")])
    {
        // In place of the handshake, and after it.
        for mut socket in [world.dial(), world.socket()] {
            let _ = socket.write(&[frame, b"\n"].concat());
            let error = socket.receive().expect("an error before any hang-up")["error"].take();
            assert_eq!(error["code"], code, "{error}");
            assert!(error["hint"].is_string(), "{error}");
        }
    }
    assert_eq!(other.call("workspace.list", json!({})), json!([]));
}

#[test]
fn a_supervisor_of_another_version_is_named_and_can_still_be_asked_its_status() {
    let world = World::new();
    std::fs::create_dir(&world.data).unwrap();
    let listener = UnixListener::bind(world.data.join("supervisor.sock")).unwrap();
    let older = std::thread::spawn(move || {
        let mut commands = Vec::new();
        for mut stream in listener.incoming().take(2).map(Result::unwrap) {
            let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
            lines.next();
            writeln!(stream, "{}", json!({"welcome": {"protocol": 0, "version": "0.0.1", "pid": 7}})).unwrap();
            for request in lines.map(|line| serde_json::from_str::<Value>(&line).unwrap()) {
                let status = json!({"pid": 7, "version": "0.0.1", "protocol": 0, "home": "/", "started_at": 0, "active": 0, "seq": 0});
                writeln!(stream, "{}", json!({"id": request["id"], "result": status})).unwrap();
                commands.push(request["command"].clone());
            }
        }
        commands
    });
    let error = world.reeve(&["workspace", "list"]).refused("unsupported_version");
    assert_contains(text(&error["message"]), "0.0.1");
    assert_contains(text(&error["message"]), env!("CARGO_PKG_VERSION"));
    assert_contains(text(&error["hint"]), "reeve stop");
    assert_eq!(world.supervisor(), 7);
    assert_eq!(older.join().unwrap(), ["status"]);
}

#[test]
fn a_connection_has_only_the_authority_that_it_opened_with() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.run("touch b.txt", &[]).json(3);
    world.reeve(&["profile", "create", "idle", "--command", "true"]).json(0);
    let operation = json!({"operation": id(&run)});
    let start =
        |land| json!({"run": {"workspace": run["workspace"], "objective": "x", "profile": "idle", "land": land}});

    let mut reader = world.socket_with(&["read"]);
    reader.refused("operation.start", start(false), "forbidden");
    let mut controller = world.socket_with(&["read", "control"]);
    controller.refused("operation.start", start(true), "forbidden");
    controller.refused("operation.start_custom", start(false), "forbidden");
    controller.refused("operation.approve", operation.clone(), "forbidden");
    controller.refused("operation.land", operation.clone(), "forbidden");
    controller.refused("terminal.open", json!({"workspace": run["workspace"], "cols": 80, "rows": 24}), "forbidden");
    controller.refused("stop", json!({}), "forbidden");
    world.socket_with(&["terminal"]).refused("operation.get", operation, "forbidden");
    assert_eq!(reader.call("operation.list", json!({})), json!([run]));
    controller.call("operation.start", start(false));

    let mut socket = world.dial();
    socket.send(&json!({"protocol": 1, "client": "test", "authority": ["control"], "env": {"PATH": "/"}}));
    assert_eq!(socket.receive().unwrap()["error"]["code"], "forbidden");
}

#[test]
fn a_repeated_key_repeats_the_reply_and_not_the_effect_even_after_a_crash() {
    let world = World::new();
    let workspace = world.repo("app").workspace();
    let start = |objective| json!({"run": {"workspace": id(&workspace), "objective": objective}, "command": "true"});
    let key = json!({"key": "once"});
    let mut sockets = [world.socket(), world.socket()];
    let requests = sockets.each_mut().map(|socket| socket.request("operation.start_custom", start("x"), key.clone()));
    let [first, second] = [0, 1].map(|n| sockets[n].response(requests[n])["result"].take());
    assert_eq!(id(&first), id(&second));

    world.wait(&first, 0);
    world.crash();
    let mut socket = world.socket();
    assert_eq!(socket.exchange("operation.start_custom", start("x"), key.clone())["result"], first);
    assert_eq!(socket.exchange("operation.start_custom", start("y"), key)["error"]["code"], "key_reused");
    assert_eq!(column(&socket.call("operation.list", json!({})), "id"), [id(&first)]);
}

#[test]
fn a_mutation_of_a_record_that_has_changed_since_is_refused() {
    let world = World::new();
    let mut socket = world.socket();
    let revision = json!({"revision": socket.call("profile.save", profile("first"))["revision"]});
    assert_eq!(socket.exchange("profile.save", profile("second"), revision.clone())["result"]["role"], "second");
    assert_eq!(socket.exchange("profile.save", profile("third"), revision)["error"]["code"], "revision_conflict");

    let run = world.repo("app").check("true").run("touch b.txt", &[]).json(0);
    world.reeve(&["message", id(&run), "Reworded"]).json(0);
    let stale = socket.exchange("operation.land", json!({"operation": id(&run)}), json!({"revision": run["revision"]}));
    assert_eq!(stale["error"]["code"], "revision_conflict");
}

#[test]
fn a_snapshot_and_the_changes_after_it_add_up_to_the_present() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.start(&format!("{}; touch b.txt", world.gate("go")), &["--land"]);
    let mut socket = world.socket_with(&["read"]);
    let updates = socket.stream("state.follow", json!({}));
    let snapshot = socket.item(updates);
    let (mut seq, mut mirror) = (snapshot["seq"].as_u64(), snapshot["operations"][0].clone());
    world.open("go");

    while mirror["status"] != "landed" {
        let update = socket.item(updates);
        if update["kind"] == "changed" {
            assert!(update["seq"].as_u64() > seq, "{update}");
            seq = update["seq"].as_u64();
            for written in items(&update["records"]).iter().filter(|written| written["kind"] == "operation") {
                assert!(written["record"]["revision"].as_u64() > mirror["revision"].as_u64());
                mirror = written["record"].clone();
            }
        }
    }
    assert_eq!(mirror, world.show(&run));
    socket.call("stream.cancel", json!({"stream": updates}));
    while socket.response(updates).get("item").is_some() {}
}

#[test]
fn a_client_that_stops_reading_holds_up_no_agent() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.start(&format!("{}; seq 500000; touch b.txt", world.gate("go")), &["--land"]);
    let mut deaf = world.socket_with(&["read"]);
    deaf.stream("state.follow", json!({}));
    let transcript = deaf.stream("transcript.follow", json!({"operation": id(&run), "from": 0}));
    deaf.item(transcript);
    world.open("go");
    assert_eq!(world.wait(&run, 0)["status"], "landed");
}

#[test]
fn the_journal_is_one_hash_chain_with_each_intent_before_its_outcome() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.run("touch b.txt", &["--land"]).json(0);
    world.crash();
    repo.run("touch c.txt", &["--land"]).json(0);
    let journal = world.socket().call("journal.list", json!({}));

    /// RFC 8785 writes 1.0 as 1.
    fn whole(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(whole),
            Value::Object(fields) => fields.values_mut().for_each(whole),
            number if number.is_f64() => *number = number.to_string().trim_end_matches(".0").parse().unwrap(),
            _ => {}
        }
    }
    let sha256 = |mut value: Value| {
        whole(&mut value);
        value.sort_all_objects();
        hex::encode(Sha256::digest(value.to_string()))
    };
    let (mut previous, mut open) = ("", Vec::new());
    for (entry, seq) in items(&journal).iter().zip(1..) {
        let event = &entry["event"];
        assert_eq!((&entry["seq"], text(&entry["digest"])), (&json!(seq), &*sha256(event.clone())));
        assert_eq!(
            entry["hash"],
            sha256(json!([previous, seq, entry["at"], entry["operation"], entry["privacy"], entry["digest"]]))
        );
        previous = text(&entry["hash"]);
        assert!(entry["privacy"] == "local" || !event.to_string().contains("Do the work"), "{entry}");
        match text(&event["type"]) {
            "effect_intended" => open.push(id(event)),
            "effect_ended" => drop(open.remove(open.iter().position(|it| *it == id(event)).expect("an intent"))),
            _ => {}
        }
    }
    assert_eq!(open, [""; 0]);
    assert_eq!(items(&journal).iter().filter(|entry| entry["event"]["type"] == "landed").count(), 2);
    assert_contains(&std::fs::read_to_string(world.data.join("journal.head")).unwrap(), previous);
}
