//! Files as sources: what is taken, how it is found, and that all of the index can be built again.

use std::fs;

use super::*;

const NOTE: &str = "# Herons\n\nThe grey heron waits in the shallows.\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn files_are_found_however_they_were_saved_and_what_is_skipped_is_named() {
    let world = World::new();
    let (repo, notes) = (world.repo("app"), world.folder("notes"));
    notes.write("clean.md", NOTE);
    notes.write("crlf.md", NOTE.replace('\n', "\r\n"));
    notes.write("bom.md", format!("\u{feff}{NOTE}"));
    notes.write("wide.md", utf16(&NOTE.replace('\n', "\r\n")));
    notes.write("bare.md", NOTE.trim_end());
    notes.write("front.md", format!("---\r\ntags: [wader]\r\n---\r\n{NOTE}"));
    notes.write("code.md", "Call parseHTTPHeader first, then retry_with_backoff.");
    notes.write("cjk.md", "数据库迁移必须先备份。");
    notes.write("long.md", format!("{}\nThe bittern booms.\n", "Reeds and rushes line the bank.\n\n".repeat(100)));
    notes.write(".gitignore", "ignored.md\n");
    notes.write("ignored.md", NOTE);
    notes.write("image.png", b"\x89PNG\0\0heron");
    notes.write("latin.txt", b"h\xe9ron");
    notes.write("huge.txt", "heron ".repeat(400_000));
    notes.write("keys.md", format!("heron\ntoken = ghp_{}\n", "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"));

    let job = memory(&repo, &["add", "../notes"]).json(0);
    assert_eq!((job["added"].as_u64(), text(&job["status"])), (Some(9), "done"));
    let reasons = ["larger than 2 MiB", "binary", "a GitHub token, on line 2", "not UTF-8"];
    assert_eq!(items(&job["skipped"]).len(), reasons.len());
    for ((skipped, name), reason) in items(&job["skipped"]).iter().zip(["huge", "image", "keys", "latin"]).zip(reasons)
    {
        assert_contains(text(&skipped["path"]), name);
        assert_contains(text(&skipped["reason"]), reason);
    }
    assert_contains(&memory(&repo, &["add", "../notes"]).exits(0).stdout(), "image.png: it is binary");

    let hits = search(&repo, "Where do herons wait?");
    assert_eq!(column(&hits, "text"), [NOTE.trim_end(); 6]);
    for hit in items(&hits) {
        let start = if text(&hit["path"]).ends_with("front.md") { 4 } else { 1 };
        assert_eq!((&hit["score"], &hit["start"], &hit["end"]), (&json!(1.0), &json!(start), &json!(start + 2)));
        assert_eq!(hit["explanation"]["terms"], json!(["heron", "wait"]));
    }
    for query in ["parse_http_header", "http header", "retryWithBackoff"] {
        assert_eq!(found(&repo, query), ["code.md"], "{query}");
    }
    assert_eq!((found(&repo, "迁移"), found(&repo, "wader")), (vec!["cjk.md".into()], vec!["front.md".into()]));
    assert_eq!(search(&repo, "bittern")[0]["end"], 202);
    assert_eq!(search(&repo, "\"NEAR( * ^ -"), json!([]));
    assert_contains(&memory(&repo, &["search", "heron"]).exits(0).stderr, "The search was lexical");
    memory(&repo, &["add", "../missing"]).refused("not_found");

    // A snapshot stays as it was until the file is added again.
    notes.write("code.md", "Rewritten");
    fs::remove_file(notes.path.join("cjk.md")).unwrap();
    assert_contains(&memory(&repo, &["source", "../notes/code.md"]).exits(0).stdout(), "parseHTTPHeader");
    let job = memory(&repo, &["add", "../notes"]).json(0);
    assert_eq!([&job["added"], &job["unchanged"], &job["removed"]], [1, 7, 1]);
    assert_eq!(search(&repo, "header 迁移"), json!([]));
    assert_eq!(memory(&repo, &["forget", "../notes"]).json(0), 8);
    assert_eq!(search(&repo, "heron"), json!([]));

    // Rules above a repository are not its own, and front matter of any depth is survived.
    world.write(".gitignore", "*.md\n");
    repo.write("docs/deep.md", format!("---\na:\n{}x\n---\nEgrets\n", "- ".repeat(8000)));
    repo.write("none/.hidden", "");
    let job = memory(&repo, &["add", "docs", "none"]).json(0);
    assert_eq!(column(&job["skipped"], "reason"), ["it has no files but hidden or ignored ones"]);
    assert_eq!(found(&repo, "egret"), ["deep.md"]);
}

#[test]
fn a_watched_vault_stays_current_and_a_job_outlives_a_crash() {
    let world = World::new();
    let (repo, vault) = (world.repo("app"), world.folder("vault"));
    vault.write("Stork.md", "Storks nest on roofs.");
    vault.write(".obsidian/app.json", "storks");
    let add = memory(&repo, &["add", "--watch", "../vault"]);
    add.env("REEVE_CRASH_AT", "memory.stored").refused("unavailable");
    let is_added = |job: &Value| job["kind"] == "add" && job["status"] == "done";
    eventually("the job", || items(&memory(&repo, &["status"]).json(0)["jobs"]).iter().any(is_added).then_some(()));
    assert_eq!(found(&repo, "stork"), ["Stork.md"]);

    vault.write("new/deep/Crane.md", "Cranes dance.");
    fs::remove_file(vault.path.join("Stork.md")).unwrap();
    eventually("the changes", || (found(&repo, "stork crane") == ["Crane.md"]).then_some(()));
    world.reeve(&["stop"]).exits(0);
    vault.write("new/deep/Crane.md", "Cranes migrate.");
    eventually("what changed meanwhile", || (found(&repo, "migrate") == ["Crane.md"]).then_some(()));
    memory(&repo, &["forget", "../vault/new"]).refused("invalid_request");
    memory(&repo, &["forget", "../vault"]).json(0);
    assert_eq!(memory(&repo, &["status"]).json(0)["watched"], json!([]));
}

#[test]
fn meaning_finds_what_words_cannot_and_a_rebuilt_index_answers_alike() {
    let world = World::new();
    let (repo, notes) = (world.repo("app"), world.folder("notes"));
    repo.commit(&[("lib.py", "def moor():\n    pass\n")]);
    notes.write("cars.md", "The automobile needs new tyres.");
    notes.write("soup.md", "Simmer lentils with cumin.");
    notes.write("rain.md", "Showers are forecast.");
    memory(&repo, &["add", "../notes"]).env("HF_HOME", concat!(env!("CARGO_MANIFEST_DIR"), "/models/cache")).json(0);
    memory(&repo, &["write", "Dinner", "Cook [[soup]] on Mondays.", "--cite", "../notes/soup.md:1"]).json(0);
    memory(&repo, &["forget", "../notes/rain.md"]).json(0);
    let answers = || {
        let plain = |query| memory(&repo, &["search", query, "--no-rerank"]).json(0);
        let mut code = memory(&repo, &["definitions", "moor"]).json(0);
        [plain("car wheels"), plain("what to cook"), search(&repo, "car wheels"), code["places"].take()]
    };
    let before = answers();
    let (best, reranked) = (&before[0][0], &before[2][0]);
    assert_eq!((text(&best["title"]), &best["explanation"]["terms"]), ("cars", &json!(["car"])));
    assert!(best["explanation"]["rerank"].is_null() && reranked["explanation"]["rerank"].is_number());
    let soup = items(&before[1]).iter().find(|hit| hit["title"] == "soup").unwrap();
    assert_eq!(soup["explanation"]["lexical"], 0.0);
    assert!(soup["explanation"]["links"].as_f64().unwrap() > 0.0);

    let shelf = shelf(&repo);
    let page = shelf.read("tree/dinner.md");
    world.reeve(&["stop"]).exits(0);
    for entry in fs::read_dir(&shelf.path).unwrap().map(Result::unwrap) {
        if !entry.file_name().to_string_lossy().starts_with("knowledge.db") {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path())).unwrap();
        }
    }
    memory(&repo, &["reindex"]).json(0);
    assert_eq!((answers(), shelf.read("tree/dinner.md")), (before, page));
    assert_eq!(memory(&repo, &["verify"]).json(0), json!([]));

    // Embedding these takes minutes, so the job is still at it when it is cancelled.
    let lines: String =
        (0..30_000).map(|number| format!("Entry {number} of the harbour log, in some words.\n")).collect();
    notes.write("log.txt", lines);
    let job = memory(&repo, &["add", "../notes/log.txt", "--detach"]).json(0);
    assert_eq!(memory(&repo, &["cancel", id(&job)]).json(0)["status"], "cancelled");
    notes.write("log.txt", "The harbour is closed.");
    assert_eq!(memory(&repo, &["resume", id(&job)]).json(0)["status"], "done");
    let status = memory(&repo, &["status"]).json(0);
    assert_eq!([&status["passages"], &status["embedded"]], [4, 4]);
}

#[test]
fn the_code_map_follows_the_branch_and_parses_only_what_changed() {
    let world = World::new();
    let repo = world.repo("app");
    repo.commit(&[
        ("src/boat.rs", "struct Boat;\nimpl Boat {\n    fn moor(&self) {}\n}\n"),
        ("dock.py", "class Dock:\r\n    def moor(self):\r\n        pass\r\n"),
        ("use.ts", "const sail = () => {\n  moor();\n};\n"),
        ("a.go", "package a\nfunc moor() {}\n"),
        ("A.java", "class A { void moor() {} }\n"),
    ]);
    let defined = memory(&repo, &["definitions", "moor"]).json(0);
    assert_eq!(column(&defined["places"], "path"), ["A.java", "a.go", "dock.py", "src/boat.rs"]);
    let outline = memory(&repo, &["outline", "src/boat.rs"]).json(0);
    assert_eq!(column(&outline["places"], "kind"), ["struct", "impl", "function"]);
    assert_eq!([&defined["parsed"], &outline["parsed"], &outline["places"][2]["depth"]], [5, 0, 1]);

    repo.commit(&[("use.ts", "\nconst sail = () => {\n  moor();\n};\n")]);
    let used = memory(&repo, &["references", "moor"]).json(0);
    assert_eq!(column(&used["places"], "path"), ["use.ts"]);
    assert_eq!([&used["parsed"], &used["places"][0]["start"]], [1, 3]);
}
