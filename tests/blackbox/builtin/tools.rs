//! Files, commands, the web, instructions and skills.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::editor::*;
use crate::harness::*;

fn edit(path: &str, old: &str, new: &str) -> Value {
    call("edit", json!({"path": path, "old_string": old, "new_string": new}))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn an_edit_keeps_the_form_of_a_file_and_explains_a_miss() {
    let world = World::new();
    let repo = world.repo("app");
    let forms: [(&str, Vec<u8>, Vec<u8>); 5] = [
        ("crlf", "é\r\none\r\ntwo".into(), "é\r\n1\r\n2\r\n3".into()),
        ("mixed", "a\nb\nc\none\r\ntwo\n".into(), "a\nb\nc\n1\r\n2\r\n3\n".into()),
        ("marked", "\u{feff}one\ntwo\n".into(), "\u{feff}1\n2\n3\n".into()),
        ("wide", utf16("é\r\none\r\ntwo\r\n"), utf16("é\r\n1\r\n2\r\n3\r\n")),
        ("latin", b"caf\xe9\none\ntwo\n".into(), b"caf\xe9\n1\n2\n3\n".into()),
    ];
    forms.iter().for_each(|(name, before, _)| repo.write(name, before));
    repo.write("rewritten", utf16("old\r\n"));
    repo.script("run.sh", "if true; then\n\techo $count\n\techo $count\nfi");
    let mut editor = Editor::open(&repo, &settings("compatible", "editing", "auto"));

    editor.play(forms.iter().map(|(name, ..)| edit(name, "one\ntwo", "1\n2\n3")).collect());
    for (name, _, after) in &forms {
        assert_eq!(&std::fs::read(repo.path.join(name)).unwrap(), after, "{name}");
    }

    let results = editor.play(json!([
        edit("run.sh", "if true; then\n    echo $count", "x"),
        edit("run.sh", "if ture; then", "x"),
        edit("run.sh", "echo $count", "x"),
        edit("run.sh", "zebra", "x"),
        edit("latin", "caf", "thé"),
        call("edit", json!({"path": "run.sh", "old_string": "$count", "new_string": "$1", "replace_all": true})),
        {"write": {"path": "rewritten", "content": "new\n"}},
        call("read", json!({"path": "wide", "offset": 2, "limit": 2})),
    ]));
    let parts = [
        "only in white space:\n2\tif true; then\n3\t\techo $count",
        "The closest lines are:\n2\tif true; then",
        "occurs 2 times, at lines 3, 4",
        "nothing there is like it",
        "not UTF-8",
        "completed",
        "completed",
        "2\t1\n3\t2\n[Lines 2 to 3 of 4. Read on with offset 4.]",
    ];
    assert_each(&results, &parts);
    assert_eq!(repo.read("run.sh").matches("echo $1").count(), 2);
    assert_eq!(repo.path.join("run.sh").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    assert_eq!(std::fs::read(repo.path.join("rewritten")).unwrap(), utf16("new\r\n"));
}

#[test]
fn file_tools_stay_in_the_worktree() {
    let world = World::new();
    let (repo, outside) = (world.repo("app"), world.folder("outside"));
    outside.write("private.txt", "a private needle\n");
    repo.commit(&[(".gitignore", "built/\n"), ("src/deep/b.rs", "a Needle\n")]);
    repo.write("built/c.rs", "needle\n");
    for (link, to) in [("door", ""), ("peep.txt", "private.txt"), ("AGENTS.md", "private.txt"), ("dangling", "new")] {
        symlink(outside.path.join(to), repo.path.join(link)).unwrap();
    }
    let mut editor = Editor::open(&repo, &settings("compatible", "confined", "auto"));
    let write = |path: &str| json!({"write": {"path": path, "content": "x"}});

    let results = editor.play(json!([
        call("read", json!({"path": "../outside/private.txt"})),
        call("read", json!({"path": "peep.txt"})),
        call("list", json!({"path": "door"})),
        call("delete", json!({"path": "door/private.txt"})),
        write("door/new"),
        write("absent/../door/new"),
        write(outside.path.join("new").to_str().unwrap()),
        write("dangling"),
        call("grep", json!({"pattern": "needle", "ignore_case": true})),
        call("glob", json!({"pattern": "*.rs"})),
        call("delete", json!({"path": "peep.txt"})),
        call("list", json!({"path": "src"})),
    ]));

    assert_each(&results[..7], &["leads outside the worktree"; 7]);
    assert_contains(&results[7], "broken link");
    let rest = ["src/deep/b.rs:1:a Needle", "src/deep/b.rs", "Deleted peep.txt.", "deep/"];
    assert_eq!(results[8..], rest.map(|result| format!("completed: {result}")));
    assert_eq!((outside.has("new"), outside.has("private.txt"), repo.has("peep.txt")), (false, true, false));
    assert!(!json!(requests("confined")).to_string().contains("a private needle"));
}

#[test]
fn commands_time_out_run_in_the_background_and_keep_their_long_output() {
    let world = World::new();
    let repo = world.repo("app");
    let mut editor = Editor::open(&repo, &settings("compatible", "commanding", "auto"));
    let job = |args: Value| call("job", args);

    let results = editor.play(json!([
        {"shell": "seq 100000; echo last >&2; exit 3"},
        {"shell": "sleep 4321", "args": {"timeout": 0.2}},
        {"shell": "sleep 4321 & cat; echo left"},
        {"shell": "until [ -e go ]; do sleep 0.05; done; echo served", "args": {"background": true}},
        job(json!({"id": 1})),
        {"shell": "touch go"},
        job(json!({"id": 1, "wait": 300})),
        {"shell": "sleep 4321", "args": {"background": true}},
        job(json!({"id": 2, "stop": true})),
        job(json!({"id": 3})),
    ]));

    let parts =
        ["100000\nlast", "timeout of 0.2 s", "left", "job 1", "Still running", "", "served\n[Exit code 0", "job 2"];
    assert_each(&results, &[parts.as_slice(), &["Stopped", "no job 3"]].concat());
    assert!(results[0].len() < 31_000 && results[0].ends_with("[Exit code 3.]"));
    let file = results[0].split(" are in ").nth(1).and_then(|rest| rest.split(' ').next()).unwrap();
    let rest = editor.play(json!([call("read", json!({"path": file, "offset": 50_000, "limit": 1}))]));
    assert_each(&rest, &["50000\t50000"]);
    eventually("all that they started to end", || {
        world.processes().iter().all(|line| line.ends_with("reeve acp")).then_some(())
    });
}

/// Answers each request with the first page whose path begins the request's.
fn site(pages: &'static [(&str, &str)]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
            let page = pages.iter().find(|(path, _)| head[0].starts_with(&format!("GET {path}")));
            write!(stream, "HTTP/1.0 {}", page.map_or("404 Not Found\r\n\r\n", |page| page.1)).unwrap();
        }
    });
    url
}

#[test]
fn it_reads_instructions_skills_images_and_the_web_as_it_needs_them() {
    let world = World::new();
    let (repo, library) = (world.repo("app"), world.folder("library"));
    repo.write("AGENTS.md", "\u{feff}Indent with tabs.\r\n");
    repo.write("CLAUDE.md", utf16("Never say moist."));
    repo.commit(&[("db/AGENTS.md", "Never edit a migration."), ("db/1.sql", "select 1;")]);
    repo.write(".claude/skills/broken/SKILL.md", "No front matter");
    repo.write(".claude/skills/loose/SKILL.md", "---\nargument-hint: [a] [b]\ndescription: Use when: late\n---\n");
    repo.write(".claude/CLAUDE.md", "Prefer short names.");
    repo.write(
        "dot.png",
        unbase64(&json!(
            "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
        )),
    );
    let skill =
        "---\r\nname: release\r\nmetadata: {a: [b]}\r\ndescription: >\r\n  Cuts a\r\n  release\r\n---\r\nTag it twice.";
    library.write("release/SKILL.md", utf16(skill));
    library.write("release/notes.md", "Sign the tag.");
    let url = site(&[
        ("/old", "302 Found\r\nlocation: /page\r\n\r\n"),
        ("/away", "302 Found\r\nlocation: http://localhost:1/\r\n\r\n"),
        ("/page", "200 OK\r\ncontent-type: text/html\r\n\r\n<script>hidden()</script><p>Fish &amp; chips</p>"),
        (
            "/search?q=a%26b&",
            "200 OK\r\n\r\n{\"results\": [{\"title\": \"Found\", \"url\": \"u\", \"content\": \"c\"}]}",
        ),
    ]);
    let mut settings = settings("anthropic", "curious", "auto");
    (settings["skills"], settings["instructions"]) = (json!([library.path]), "You review.".into());
    settings["search"] = json!({"kind": "searxng", "url": url});
    let mut editor = Editor::open(&repo, &settings);
    assert_contains(text(&editor.sent("_reeve/notice")[0]["message"]), "broken/SKILL.md is left out");
    let fetch = |path: &str| call("web_fetch", json!({"url": format!("{url}{path}")}));

    let results = editor.play(json!([
        call("skill", json!({"name": "release"})),
        call("read", json!({"path": library.path.join("release/notes.md")})),
        call("read", json!({"path": "db/1.sql"})),
        fetch("/old"),
        fetch("/away"),
        fetch("/nothing"),
        call("web_search", json!({"query": "a&b"})),
        call("read", json!({"path": "dot.png"})),
    ]));

    let parts =
        ["Tag it twice.", "Sign the tag.", "Never edit a migration.", "completed: Fish & chips", "another host"];
    assert_each(&results, &[parts.as_slice(), &["HTTP 404", "Found\nu\nc", "The image"]].concat());
    let sent = requests("curious");
    let instructions = ["You review.", "Indent with tabs.", "Never say moist.", "Prefer short names."];
    for part in instructions.into_iter().chain(["- release: Cuts a release\n", "- loose: Use when: late"]) {
        assert_contains(text(&sent[0]["system"][0]["text"]), part);
    }
    assert!(!["Tag it twice", "migration"].iter().any(|part| sent[0].to_string().contains(part)));
    assert_contains(&sent[8].to_string(), r#""media_type":"image/png","data":"iVBOR"#);

    editor.play(json!([{"first": [{"status": 400, "error": {"message": "This model does not support image input"}}]}]));
    assert!(!requests("curious").pop().unwrap().to_string().contains("iVBOR"));
    repo.write("other.gif", "GIF89a");
    editor.play(json!([call("read", json!({"path": "other.gif"}))]));
    let last = requests("curious").pop().unwrap().to_string();
    assert!(last.contains("image/gif") && !last.contains("iVBOR"), "only what was refused is left out");
}
