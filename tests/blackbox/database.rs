//! The database and its journal, when they are old, too new, damaged or out of room.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::harness::*;

fn backups(world: &World) -> Vec<PathBuf> {
    fs::read_dir(world.data.join("backups")).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn format_of(database: &rusqlite::Connection) -> i64 {
    database.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

#[test]
fn journal_verify_names_an_edited_removed_or_reordered_event_and_a_cut_tail() {
    let world = World::new();
    world.repo("app").check("true").run("touch b.txt", &["--land"]).json(0);
    assert_contains(&world.reeve(&["journal", "verify"]).exits(0).stdout(), "intact");
    world.reeve(&["stop"]).json(0);
    let last: u64 =
        world.database().query_row("SELECT max(seq) FROM journal", [], |row| row.get::<_, u32>(0)).unwrap().into();
    let originals = ["reeve.db", "journal.head"].map(|file| (file, fs::read(world.data.join(file)).unwrap()));

    let swap = "UPDATE journal SET seq = -seq WHERE seq IN (5, 6); UPDATE journal SET seq = 11 + seq WHERE seq < 0";
    let cases = [
        ("UPDATE journal SET event = json_set(event, '$.note', 'added') WHERE seq = 3", "edited", 3),
        ("UPDATE journal SET at = at + 1 WHERE seq = 7", "edited", 7),
        ("DELETE FROM journal WHERE seq = 4", "removed", 4),
        (swap, "reordered", 5),
        (&format!("DELETE FROM journal WHERE seq > {last} - 3"), "cut_tail", last - 2),
    ];
    for (damage, kind, seq) in cases {
        originals.iter().for_each(|(file, content)| fs::write(world.data.join(file), content).unwrap());
        world.database().execute_batch(damage).unwrap();
        let report = world.reeve(&["journal", "verify"]).json(1);
        let problem = &report["problems"][0];
        assert_eq!((text(&problem["kind"]), &problem["seq"]), (kind, &json!(seq)), "{damage}: {report}");

        // Neither further events nor a restart cover it up.
        world.reeve(&["profile", "create", "later"]).json(0);
        world.reeve(&["stop"]).json(0);
        assert_contains(&world.reeve(&["journal", "verify"]).exits(1).stdout(), "✗");
        world.reeve(&["stop"]).json(0);
        drop(world.database().pragma_update(None, "wal_checkpoint", "TRUNCATE"));
    }
}

#[test]
fn a_database_from_a_later_release_is_refused_and_left_alone() {
    let world = World::new();
    world.repo("app").workspace();
    world.reeve(&["stop"]).json(0);
    let database = world.database();
    let version = format_of(&database);

    database.pragma_update(None, "user_version", 9_999).unwrap();
    world.reeve(&["workspace", "list"]).refused("migration_failed");
    assert_eq!(world.all_processes(), []);
    database.pragma_update(None, "user_version", version).unwrap();
    assert_eq!(column(&world.reeve(&["workspace", "list"]).json(0), "name"), ["app"]);
}

/// Whatever the old record says, the new one says too.
#[track_caller]
fn assert_keeps(new: &Value, old: &Value) {
    match old {
        Value::Object(fields) => fields.iter().for_each(|(name, old)| assert_keeps(&new[name], old)),
        Value::Array(old) if items(new).len() == old.len() => {
            items(new).iter().zip(old).for_each(|(new, old)| assert_keeps(new, old));
        }
        _ => assert_eq!(new, old),
    }
}

#[test]
fn the_data_of_the_first_release_is_backed_up_and_opens_whole() {
    let world = World::new();
    world.configure("[storage]\narchive_after = 'none'\n");
    let repo = world.repo("app").check("true");
    let database = world.database();
    database.execute_batch(include_str!("../fixtures/format-1.sql")).unwrap();
    let root = world.path("");
    database.execute("UPDATE operations SET body = replace(body, '/srv/', ?)", [root.to_str()]).unwrap();
    let moved = "UPDATE workspaces SET body = replace(body, '/srv/', ?1), git_dir = replace(git_dir, '/srv/', ?1)";
    database.execute(moved, [root.to_str()]).unwrap();
    let texts = |sql: &str| -> Vec<String> {
        database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    };
    let records = |sql: &str| -> Value { texts(sql).iter().map(|it| it.parse::<Value>().unwrap()).collect() };
    let head = texts("SELECT format('%020d %s', seq, hash) FROM journal ORDER BY seq DESC LIMIT 1").concat();
    fs::write(world.data.join("journal.head"), head + "\n").unwrap();
    let runs = records("SELECT body FROM operations ORDER BY position DESC");
    let profile = records("SELECT body FROM profiles WHERE name = 'writer'");
    let events = records("SELECT event FROM journal ORDER BY seq");
    assert_eq!(column(&runs, "status"), ["failed", "review", "landed"]);
    drop(database);

    assert_keeps(&repo.reeve(&["list"]).json(0), &runs);
    assert_keeps(&world.reeve(&["profile", "show", "writer"]).json(0), &profile[0]);
    let journal = world.journal();
    items(&events).iter().enumerate().for_each(|(at, event)| assert_keeps(&journal[at]["event"], event));
    let formats = backups(&world).into_iter().map(|file| format_of(&rusqlite::Connection::open(file).unwrap()));
    assert_eq!(formats.min(), Some(1));

    assert_eq!(repo.reeve(&["run", "Write", "--agent", "writer", "--land"]).json(0)["workspace"], runs[0]["workspace"]);
    world.reeve(&["journal", "verify"]).json(0);
}

#[test]
fn a_corrupt_database_is_named_and_left_as_it_is() {
    let world = World::new();
    world.repo("app").check("true").run("touch b.txt", &[]).json(0);
    world.reeve(&["stop"]).json(0);
    let database = world.database();
    let sql =
        "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'journal_by_operation'";
    let index: u32 = database.query_row(sql, [], |row| row.get(0)).unwrap();
    drop(database);
    let path = world.data.join("reeve.db");
    let whole = fs::read(&path).unwrap();
    let spoil = |at: u32| fs::File::options().write(true).open(&path).unwrap().write_all_at(&[0xA5; 64], at.into());

    spoil(0).unwrap();
    let spoilt = fs::read(&path).unwrap();
    let error = world.reeve(&["list", "--json"]).exits(1).error();
    assert_contains(text(&error["message"]), "reeve.db");
    assert_contains(text(&error["hint"]), "backup");
    assert!(fs::read(&path).unwrap() == spoilt);

    fs::write(&path, whole).unwrap();
    spoil(index).unwrap();
    assert_eq!(world.reeve(&["journal", "verify"]).json(1)["problems"][0]["kind"], "corrupt");
    assert_eq!(column(&world.reeve(&["list"]).json(0), "status"), ["review"]);
}

/// The data folder on a file system of 16 MiB.
struct SmallDisk<'a>(&'a World);

impl<'a> SmallDisk<'a> {
    fn mount(world: &'a World) -> Self {
        let mut mount = world.command("mount");
        mount.args(["-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs"]).arg(world.folder("data").path);
        Run::new(mount).exits(0);
        Self(world)
    }

    fn fill(&self) {
        let error = fs::write(self.0.data.join("ballast"), vec![1; 16 << 20]).unwrap_err();
        assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
    }
}

impl Drop for SmallDisk<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.0.reeve(&["stop"]).json(0);
            self.0.command("umount").arg("--lazy").arg(&self.0.data).status().unwrap();
        }
    }
}

#[test]
fn a_full_disk_gives_a_message_and_loses_nothing_that_was_committed() {
    let world = World::new();
    let disk = SmallDisk::mount(&world);
    let repo = world.repo("app").check("true");
    let reviewed = repo.run("touch b.txt", &[]).json(0);
    let working = repo.start(&format!("echo work > c.txt; echo ready; {}", world.gate("go")), &["--land"]);
    world.until_logged(&working, "ready");

    disk.fill();
    let (mut socket, mut saved) = (world.socket(), Vec::new());
    let error = loop {
        let name = format!("profile-{}", saved.len());
        let profile = json!({"name": name, "runtime": "claude", "instructions": "x".repeat(30_000)});
        match socket.exchange("profile.save", profile, Value::Null)["error"].take() {
            Value::Null => saved.push(name),
            error => break error,
        }
    };
    assert_eq!(error["code"], "storage", "{error}");
    assert_contains(text(&error["message"]), "full");
    assert_eq!(world.show(&reviewed), reviewed);
    // Its end cannot be recorded.
    world.open("go");
    eventually("the agent to end", || world.processes().is_empty().then_some(()));

    fs::remove_file(world.data.join("ballast")).unwrap();
    if repo.reeve(&["wait", id(&working)]).output().code != 0 {
        repo.reeve(&["resume", id(&working)]).json(0);
    }
    assert_eq!((text(&world.wait(&working, 0)["status"]), repo.read("c.txt")), ("landed", "work\n".into()));
    world.crash();
    let profiles = world.reeve(&["profile", "list"]).json(0);
    assert_eq!(column(&profiles, "name").iter().filter(|name| name.starts_with("profile-")).count(), saved.len());
    world.reeve(&["journal", "verify"]).json(0);
    repo.reeve(&["land", id(&reviewed)]).json(0);
}
