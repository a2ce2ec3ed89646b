//! Factories that come from elsewhere: signed files, and agents' proposals.

use std::path::Path;

use crate::harness::*;
use crate::library::{REVIEW, factory, lineage, save};

/// Exports the TOML from one world to a file in another.
fn send(from: &World, to: &World, name: &str, toml: &str) -> String {
    save(from, name, toml);
    to.write(&format!("{name}.json"), factory(from, &["export", name]).exits(0).bytes)
}

#[test]
fn an_import_shows_the_signer_commands_and_tools_and_saves_only_what_was_confirmed() {
    let (sender, world) = (World::new(), World::new());
    let file = send(&sender, &world, "review", REVIEW);
    assert_eq!(factory(&sender, &["import", &file]).json(3)["signer"], "own");

    let preview = factory(&world, &["import", &file]).json(3);
    assert_eq!((&preview["signer"], &preview["replaces"]), (&json!("unknown"), &Value::Null));
    assert_eq!(preview["commands"], json!([{"step": "docs", "run": "make docs"}]));
    let shown = factory(&world, &["import", &file]).exits(3).stdout();
    for fact in ["make docs", "edit, network, ask", "read-only, network, ask", "unknown", text(&preview["keyid"])] {
        assert_contains(&shown, fact);
    }
    factory(&world, &["show", "review"]).refused("not_found");

    let confirm = |file: &str| factory(&world, &["import", file, "--confirm", text(&preview["digest"])]);
    assert_eq!(confirm(&file).json(0)["text"], REVIEW);
    assert_eq!(lineage(&world, "review"), ["1<null imported"]);

    let other = send(&sender, &world, "review", &REVIEW.replace("make docs", "make mischief"));
    confirm(&other).refused("change_differs");
    let preview = factory(&world, &["import", &other]).json(3);
    assert_eq!((&preview["signer"], &preview["replaces"]["version"]), (&json!("known"), &json!(1)));
    assert_eq!(factory(&world, &["import", &other, "--name", "second", "--yes"]).json(0)["factory"]["name"], "second");
    assert_eq!(factory(&world, &["show", "review"]).json(0)["text"], REVIEW);
}

#[test]
fn an_import_refuses_what_was_altered() {
    let world = World::new();
    save(&world, "review", REVIEW);
    let signed = factory(&world, &["export", "review"]).json(0);
    let payload = String::from_utf8(unbase64(&signed["payload"])).unwrap();
    for (pointer, altered) in [
        ("/payload", json!(base64(payload.replace("make docs", "make harm")))),
        ("/payload", json!(base64(payload.replace("\"name\":\"review\"", "\"name\":\"standard\"")))),
        ("/payloadType", json!("application/json")),
        ("/signatures/0/keyid", json!("3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c")),
        ("/signatures", json!([])),
    ] {
        let mut file = signed.clone();
        assert_ne!(std::mem::replace(file.pointer_mut(pointer).unwrap(), altered.clone()), altered);
        let error = factory(&world, &["import", "-", "--yes"]).stdin(file.to_string()).refused("invalid_request");
        assert_contains(text(&error["message"]), "it was altered");
    }
    factory(&world, &["import", "-", "--yes"]).stdin(REVIEW).refused("invalid_request");
    assert_eq!(lineage(&world, "review"), ["1<null edited"]);
}

#[test]
fn an_import_asks_at_a_terminal_where_its_text_stays_text() {
    let world = World::new();
    let hostile =
        REVIEW.replace("make docs", r"rm -r x\r\u001b[2Kmake docs").replace("Build, then", r"\u001b]0;owned\u0007");
    let file = send(&world, &world, "review", &hostile);
    for (answer, code) in [("\n", 1), ("y\n", 0)] {
        let mut console = factory(&world, &["import", &file, "--name", "theirs", "--full"]).console();
        console.expect(r"rm -r x\r\u{1b}[2Kmake docs");
        console.expect("[y/N]");
        console.send(answer);
        assert_eq!(console.exit_code(), code);
        assert_eq!(world.data.join("factories/theirs.toml").exists(), code == 0);
    }
    let shown = factory(&world, &["import", &file, "--full"]).env("CLICOLOR_FORCE", "1").exits(3).stdout();
    assert!(!shown.contains("\u{1b}]") && !shown.contains("\u{1b}[2K"), "{shown:?}");
}

fn proposing(world: &World, name: &str, toml: &str) -> String {
    format!("cp '{}' proposed-factory.toml", world.write(name, format!("name = \"proposed\"\n{toml}")))
}

fn run_of(draft: &Value) -> Value {
    json!({"id": draft["operation"]})
}

fn is_put_away(world: &World, draft: &Value) {
    let run = world.until(&run_of(draft), "its worktree to be archived", |it| !it["archived"].is_null());
    assert!(!Path::new(text(&run["worktree"])).exists());
}

#[test]
fn a_described_factory_goes_back_until_it_keeps_to_the_allowed_tools_and_runs_only_once_saved() {
    let world = World::new();
    let repo = world.repo("app");
    let tame = REVIEW.replace("run = \"make docs\"", "kind = \"gate\"");
    let (greedy, mended) = (proposing(&world, "greedy", REVIEW), proposing(&world, "mended", &tame));
    let agent = format!("if grep -q 'Line 29: .* ungranted tool `command`'; then {mended}; else {greedy}; fi");

    let draft = repo.reeve(&["factory", "describe", "Build, then review", "--command", &agent]).json(0);
    assert_eq!((&draft["status"], &draft["attempts"]), (&json!("ready"), &json!(2)));
    is_put_away(&world, &draft);
    repo.run("true", &["--factory", "proposed"]).refused("not_found");

    let saved = factory(&world, &["save", "--draft", text(&draft["operation"])]).json(0);
    assert_eq!(saved["factory"], draft["factory"]);
    assert_eq!(lineage(&world, "proposed"), ["1<null described"]);
    assert_eq!(factory(&world, &["drafts"]).json(0), json!([]));
    assert!(!repo.has("proposed-factory.toml"));
}

#[test]
fn a_person_follows_a_description_through_its_corrections_and_is_asked_to_save_it() {
    let world = World::new();
    let agent = format!("if grep -q 'There is no file'; then {}; fi", proposing(&world, "toml", REVIEW));
    let options = ["factory", "describe", "Review", "--command", &agent, "--allow", "edit,network,ask,command"];
    let mut console = world.repo("app").reeve(&options).console();
    console.expect("run = \"make docs\"");
    console.expect("[y/N]");
    console.send("y\n");
    assert_eq!(console.exit_code(), 0);
    assert_eq!(lineage(&world, "proposed"), ["1<null described"]);
}

#[test]
fn the_example_that_an_agent_is_taught_keeps_to_the_allowed_tools() {
    let world = World::new();
    let agent = "sed -n '/^```toml/,/^```$/p' | grep -v '^```' > proposed-factory.toml";
    let draft =
        world.repo("app").reeve(&["factory", "describe", "Anything", "--command", agent, "--allow", "edit"]).json(0);
    assert_eq!((&draft["attempts"], &draft["factory"]["roles"][0]["tools"]), (&json!(1), &json!(["edit"])));
}

#[test]
fn a_draft_that_stays_invalid_or_whose_agent_fails_cannot_be_saved() {
    let world = World::new();
    let repo = world.repo("app");
    let greedy = proposing(&world, "greedy", REVIEW);
    for (agent, status, attempts) in [(greedy.as_str(), "invalid", 3), ("exit 7", "failed", 0)] {
        let draft = repo.reeve(&["factory", "describe", "Build, then review", "--command", agent]).json(1);
        assert_eq!((&draft["status"], &draft["attempts"]), (&json!(status), &json!(attempts)));
        factory(&world, &["save", "--draft", text(&draft["operation"])]).refused("wrong_state");
        is_put_away(&world, &draft);
    }
}

#[test]
fn a_draft_survives_a_crash_and_one_that_is_discarded_leaves_nothing_running() {
    let world = World::new();
    let repo = world.repo("app");
    let start = |gate: &str| {
        let agent = format!("echo ready; {}; {}", world.gate(gate), proposing(&world, "toml", REVIEW));
        let options =
            ["factory", "describe", "Review", "--command", &agent, "--allow", "edit,network,ask,command", "--detach"];
        let draft = repo.reeve(&options).json(0);
        world.until_logged(&run_of(&draft), "ready");
        draft
    };
    let unwanted = start("never");
    factory(&world, &["discard", text(&unwanted["operation"])]).json(0);
    is_put_away(&world, &unwanted);
    assert_eq!(world.show(&run_of(&unwanted))["status"], "cancelled");

    let id = start("go")["operation"].take();
    world.crash();
    assert_eq!(factory(&world, &["draft", text(&id)]).json(3)["status"], "writing");
    world.open("go");
    world.socket().call("operation.resume", json!({"operation": id}));
    let draft = factory(&world, &["draft", text(&id)]).json(0);
    is_put_away(&world, &draft);
    assert_eq!(factory(&world, &["drafts"]).json(0), json!([draft]));
}
