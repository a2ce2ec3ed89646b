//! Factories as files: how they are read, validated, found and versioned.

use std::fs;

use crate::harness::*;

pub const REVIEW: &str = r#"# How we like it done.
description = "Build, then review"

[role.builder]

[role.reviewer] # never writes
read_only = true

# The real work.
[[step]]
id = "build"
role = "builder"
budget = { max_usd = 2, max_time = "10m" }
on_success = "review" # always
prompt = """
Build it.
Test it."""

[[step]]
id = "review"
role = "reviewer"
loop = { to = "build", max = 2 }
on_success = "docs"

# Last of all.
[[step]]
id = "docs"
run = "make docs"
"#;

pub fn factory(world: &World, arguments: &[&str]) -> Run {
    world.reeve(&[&["factory"], arguments].concat())
}

pub fn save(world: &World, name: &str, toml: &str) -> Value {
    factory(world, &["save", "-", "--name", name]).stdin(toml).json(0)
}

/// Each version, newest first, as `VERSION<PARENT ORIGIN`.
pub fn lineage(world: &World, name: &str) -> Vec<String> {
    let versions = factory(world, &["history", name]).json(0);
    items(&versions).iter().map(|it| format!("{}<{} {}", it["version"], it["parent"], text(&it["origin"]))).collect()
}

#[test]
fn validation_names_each_fault_with_its_step_and_line() {
    let world = World::new();
    let mut socket = world.socket();
    let fan = |branches: &str| format!("id = \"docs\"\nbranches = {branches}\n[[step]]\nid = \"make\"");
    let faults = [
        ("on_success = \"docs\"", "", "unreachable_step", 27, r#"Step "docs" is unreachable"#),
        (
            "loop = { to = \"build\", max = 2 }",
            "on_failure = \"build\"",
            "unbounded_cycle",
            22,
            r#""build" → "review" → "build""#,
        ),
        ("[role.builder]", "[role.builder]\nprofile = \"nobody\"", "unknown_profile", 5, r#"unknown profile "nobody""#),
        ("role = \"builder\"", "role = \"bilder\"", "unknown_role", 12, r#"unknown role "bilder""#),
        (
            "role = \"reviewer\"",
            "role = \"reviewer\"\ntools = [\"edit\"]",
            "ungranted_tool",
            22,
            "ungranted tool `edit`",
        ),
        ("to = \"build\"", "to = \"built\"", "unknown_step", 22, r#"unknown step "built""#),
        ("max = 2", "max = 21", "limit", 22, "from 1 to 20"),
        ("id = \"docs\"", "id = \"build\"", "duplicate", 27, "id of an earlier step"),
        ("run = \"make docs\"", "run = \" \"", "field", 28, "needs a command line"),
        ("run = \"make docs\"", "kind = \"gate\"\napprove = true", "field", 29, "takes no `approve`"),
        ("id = \"docs\"", &fan(r#"["make", "make"]"#), "branch", 28, "another branch has too"),
        (
            "id = \"docs\"",
            &(fan(r#"["make"]"#) + "\nloop = { to = \"build\", max = 1 }"),
            "branch",
            28,
            "on the main path",
        ),
        ("id = \"docs\"", &fan("[\"make\"]\nquorum = 2"), "field", 29, "`quorum` from 1 to 1"),
        ("prompt =", "promt =", "syntax", 15, "unknown field `promt`"),
        ("\"10m\"", "10", "syntax", 13, "a duration, such as 10m"),
        (
            "read_only = true",
            "read_only = true\ntools = [\"edit\"]",
            "syntax",
            6,
            "`read_only`, and has the tool `edit`",
        ),
        ("\"make docs\"", "“make docs”", "syntax", 28, "“make docs”"),
    ];
    for (right, wrong, kind, line, message) in faults {
        let found = socket.call("factory.validate", json!({"text": REVIEW.replace(right, wrong)}))["problems"].take();
        assert_eq!((column(&found, "kind"), &found[0]["line"]), (vec![kind], &json!(line)), "{wrong}: {found}");
        assert_contains(text(&found[0]["message"]), message);
    }

    let file = world.write("review.toml", REVIEW);
    assert_eq!(factory(&world, &["validate", &file]).json(0)["factory"]["name"], "review");
    let printed = factory(&world, &["validate", &file, "--allow", "edit,network,ask"]).exits(1).stdout();
    assert_contains(&printed, "review.toml:28: Step \"docs\" runs a command line");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let world = World::new();
    let mut socket = world.socket();
    let mut read = |toml: &str| socket.call("factory.validate", json!({"text": toml}));
    let plain = read(REVIEW);
    assert_eq!(plain["problems"], json!([]));
    assert_eq!(plain["factory"]["roles"][1]["tools"], json!(["network", "ask"]));
    assert_eq!(plain["factory"]["steps"][0]["budget"]["time_ms"], 600_000);

    for variant in [
        format!("\u{feff}{}", REVIEW.replace('\n', "\r\n")),
        REVIEW.replace("\"10m\"", "\"10 Min\"").replace("max_usd = 2", "max_usd = \"$2.00\""),
        REVIEW.replace("role.builder", "role.Builder").replace("to = \"build\"", "to = \"BUILD \""),
        REVIEW
            .replace("read_only = true", "tools = [\"Network\", \"ASK\"]")
            .replace("run =", "kind = \"Command\"\nrun ="),
    ] {
        assert_eq!(read(&variant), plain, "{variant}");
    }
}

#[test]
fn a_factory_may_have_256_steps_and_no_more() {
    let world = World::new();
    let chain = |length: usize| {
        let step = |at| format!("[[step]]\nid = \"s{at}\"\nkind = \"gate\"\non_success = \"s{}\"\n", at + 1);
        (1..length).map(step).collect::<String>() + &format!("[[step]]\nid = \"s{length}\"\nkind = \"gate\"\n")
    };
    assert_eq!(save(&world, "long", &chain(256))["summary"]["steps"], 256);
    for (toml, cause) in
        [(chain(257), "the limit is 256"), (format!("#{}\n{REVIEW}", "x".repeat(256 << 10)), "256 KiB")]
    {
        let error = factory(&world, &["save", "-", "--name", "long"]).stdin(toml).refused("invalid_config");
        assert_contains(text(&error["message"]), cause);
    }
    factory(&world, &["save", "-", "--name", "../out"]).stdin(REVIEW).refused("invalid_config");
    assert_eq!(lineage(&world, "long"), ["1<null edited"]);
}

#[test]
fn saving_from_the_editor_keeps_comments_and_spellings() {
    let world = World::new();
    let mut edited = save(&world, "review", REVIEW)["factory"].take();
    let mut socket = world.socket();
    assert_eq!(socket.call("factory.render", json!({"factory": edited, "base": REVIEW})), REVIEW);

    for other in ["role.builder.profile = \"codex\"\nstep = [{ id = \"docs\", run = \"true\" }]", "no TOML"] {
        let toml = socket.call("factory.render", json!({"factory": edited, "base": other}));
        assert_eq!(socket.call("factory.validate", json!({"text": toml, "name": "review"}))["factory"], edited);
    }

    edited["steps"].as_array_mut().unwrap().swap(1, 2);
    edited["steps"][0]["on_success"] = json!("docs");
    edited["steps"][1]["on_success"] = json!("review");
    edited["steps"][2]["on_success"] = Value::Null;
    edited["steps"][2]["prompt"] = json!("Quotes \"\"\" and ''' and \\ and\r\n\u{1b}[2J\n");
    edited["roles"][1]["tools"] = json!(["edit"]);
    let saved = socket.exchange("factory.save", json!({"factory": edited}), json!({"revision": 1}))["result"].take();

    assert_eq!(saved["factory"], edited);
    let toml = fs::read_to_string(world.data.join("factories/review.toml")).unwrap();
    for kept in
        ["# How we like it done.", "# never writes", "\"docs\" # always", "# Last of all.\n[[step]]\nid = \"docs\""]
    {
        assert_contains(&toml, kept);
    }
    let stale = socket.exchange("factory.save", json!({"text": REVIEW, "name": "review"}), json!({"revision": 1}));
    assert_eq!(stale["error"]["code"], "revision_conflict");
}

#[test]
fn every_shipped_factory_is_valid_and_can_be_written_afresh() {
    let world = World::new();
    let mut socket = world.socket();
    let listed = socket.call("factory.list", json!({}));
    assert_eq!(column(&listed, "name"), ["bugfix", "quick", "split", "standard"]);
    for name in column(&listed, "name") {
        let shipped = socket.call("factory.get", json!({"name": name}))["factory"].take();
        let toml = socket.call("factory.render", json!({"factory": shipped}));
        assert_eq!(socket.call("factory.validate", json!({"text": toml})), json!({"factory": shipped, "problems": []}));
    }
}

#[test]
fn every_content_becomes_a_version_that_can_be_rolled_back_to() {
    let world = World::new();
    let path = world.data.join("factories/review.toml");
    save(&world, "review", REVIEW);
    save(&world, "review", REVIEW);
    let by_hand = REVIEW.replace("make docs", "make manual");
    fs::write(&path, &by_hand).unwrap();
    // Nothing has looked at the file since, and yet that edit is not lost.
    save(&world, "review", &REVIEW.replace("make docs", "make book"));
    assert_contains(
        &factory(&world, &["diff", "review"]).exits(0).stdout(),
        "-run = \"make manual\"\n+run = \"make book\"",
    );

    factory(&world, &["rollback", "review"]).json(0);
    assert_eq!(fs::read_to_string(&path).unwrap(), by_hand);
    factory(&world, &["remove", "review"]).json(0);
    factory(&world, &["show", "review"]).refused("not_found");
    world.crash();
    factory(&world, &["rollback", "review", "9"]).refused("not_found");
    assert_eq!(factory(&world, &["rollback", "review", "1"]).json(0)["text"], REVIEW);

    let expected = ["5<1 rolled_back", "4<2 rolled_back", "3<2 edited", "2<1 edited", "1<null edited"];
    assert_eq!(lineage(&world, "review"), expected);
    assert_eq!(factory(&world, &["show", "review", "--version", "2"]).json(0)["text"], by_hand);
    assert_eq!(world.journal().iter().filter(|it| it["event"]["type"] == "factory_saved").count(), 5);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_left_alone() {
    let world = World::new();
    save(&world, "review", REVIEW);
    let (path, latin) = (world.data.join("factories/Old.TOML"), b"\n# caf\xe9\n");
    fs::write(&path, latin).unwrap();

    let listed = factory(&world, &["list"]).json(0);
    let old = items(&listed).iter().find(|it| it["name"] == "old").unwrap();
    assert_eq!(old["problems"][0]["line"], 2);
    assert_contains(text(&old["problems"][0]["message"]), "not UTF-8");
    factory(&world, &["save", "-", "--name", "old"]).stdin(REVIEW).refused("invalid_config");
    assert_eq!(fs::read(&path).unwrap(), latin);
}

#[test]
fn editing_a_shipped_factory_saves_a_copy_that_shadows_it() {
    let world = World::new();
    let edit = |editor: &str| factory(&world, &["edit", "quick"]).env("VISUAL", editor).env("TMPDIR", world.path(""));
    assert_eq!(edit("true").json(0)["summary"]["source"], "shipped");

    let error = edit("echo 'nonsense = 1' >>").refused("invalid_config");
    let kept = text(&error["hint"]).split(' ').find(|word| word.ends_with(".toml")).unwrap();
    assert_contains(&fs::read_to_string(kept).unwrap(), "nonsense = 1");

    edit("echo '# mine' >>").json(0);
    let listed = factory(&world, &["list"]).json(0);
    let quick: Vec<_> = items(&listed).iter().filter(|it| it["name"] == "quick").collect();
    assert_eq!(
        json!(quick.iter().map(|it| [&it["source"], &it["shadowed"]]).collect::<Vec<_>>()),
        json!([["library", false], ["shipped", true]])
    );
    assert_eq!(lineage(&world, "quick"), ["2<1 edited", "1<null shipped"]);

    factory(&world, &["remove", "quick"]).json(0);
    assert_eq!(factory(&world, &["show", "quick"]).json(0)["summary"]["source"], "shipped");
    factory(&world, &["remove", "quick"]).refused("not_found");
    factory(&world, &["create", "quick"]).refused("already_exists");
    assert_eq!(factory(&world, &["create", "Mine", "--from", "standard"]).json(0)["factory"]["name"], "mine");
}

#[test]
fn a_run_takes_a_repositorys_factory_from_the_target_branch_alone() {
    let world = World::new();
    let repo = world.repo("app");
    let writes = |word: &str| format!("[[step]]\nid = \"write\"\nrun = \"echo {word} > out.txt\"\n");
    let written = || world.worktree(&repo.run("true", &["--factory", "ours"]).json(3)).read("out.txt");
    repo.write(".reeve/factories/ours.toml", writes("uncommitted"));
    repo.run("true", &["--factory", "ours"]).refused("not_found");

    repo.commit(&[
        (".reeve/factories/ours.toml", &writes("committed")),
        (".reeve/factories/bad.toml", "\n[[step]]\nid = \"a\""),
    ]);
    repo.write(".reeve/factories/ours.toml", writes("uncommitted"));
    assert_eq!(repo.reeve(&["factory", "show", "ours"]).json(0)["summary"]["source"], "repository");
    assert_eq!(written(), "committed\n");
    let error = repo.run("true", &["--factory", "bad"]).refused("invalid_config");
    assert_contains(
        text(&error["message"]),
        ".reeve/factories/bad.toml is not valid:\nLine 2: Step \"a\" needs a `role`",
    );

    save(&world, "ours", &writes("library"));
    assert_eq!(written(), "library\n");
}
