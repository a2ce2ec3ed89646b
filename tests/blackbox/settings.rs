//! Profiles, a repository's settings and the app's own.

use crate::harness::*;

#[test]
fn a_profile_is_created_used_edited_and_removed() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let profile = |arguments: &[&str]| world.reeve(&[&["profile"], arguments].concat());
    let created = profile(&["create", "writer", "--command", "echo first > b.txt", "--role", "Writes"]).json(0);
    profile(&["create", "writer"]).refused("already_exists");
    profile(&["create", "other", "--runtime", "abacus"]).refused("not_found");
    profile(&["create", "../x"]).refused("invalid_request");

    let run = repo.reeve(&["run", "Write", "--agent", "writer", "--land"]).json(0);
    assert_eq!(repo.read("b.txt"), "first\n");
    let edited = profile(&["edit", "writer", "--command", "echo second > b.txt"]).json(0);
    assert_eq!((text(&edited["role"]), text(&edited["runtime"])), ("Writes", "command"));
    assert_eq!(world.show(&run)["instances"][0]["profile_revision"], created["revision"]);
    world.reeve(&["stop"]).json(0);
    assert_eq!(profile(&["show", "writer"]).json(0), edited);
    repo.reeve(&["run", "Write", "--agent", "writer", "--land"]).json(0);
    assert_eq!(repo.read("b.txt"), "second\n");

    profile(&["remove", "writer"]).json(0);
    profile(&["show", "writer"]).refused("unknown_profile");
    assert_eq!(world.show(&run)["profile"], "writer");
}

#[test]
fn shipped_profiles_can_be_edited_but_not_removed() {
    let world = World::new();
    let profiles = world.reeve(&["profile", "list"]).json(0);
    assert!(["claude", "codex"].iter().all(|name| column(&profiles, "name").contains(name)), "{profiles}");
    assert_eq!(world.reeve(&["profile", "edit", "claude", "--model", "opus"]).json(0)["model"], "opus");
    assert_eq!(world.reeve(&["profile", "edit", "claude", "--model", ""]).json(0)["model"], Value::Null);
    world.reeve(&["profile", "remove", "claude"]).refused("wrong_state");
}

fn with_makefile(world: &World) -> Repo<'_> {
    let repo = world.repo("app");
    repo.commit(&[("Makefile", "test:\n\ttest ! -e bad\n")]);
    repo
}

#[test]
fn init_finds_tries_and_saves_the_checks_without_touching_the_repository() {
    let world = World::new();
    let repo = with_makefile(&world);
    let saved = repo.reeve(&["init"]).json(0);
    assert_eq!(
        (column(&saved["checks"], "run"), column(&saved["checks"], "status")),
        (vec!["make test"], vec!["passed"])
    );
    assert_eq!(repo.git(&["status", "--short", "--ignored"]), "");
    assert_eq!(repo.run("touch bad", &[]).json(1)["verdict"]["decision"], "reject");
}

#[test]
fn init_replaces_settings_only_when_asked() {
    let world = World::new();
    let repo = with_makefile(&world);
    let mine = "# mine\nsetup = ['true']\n";
    let path = repo.reeve(&["init", "--file", "-"]).stdin(mine).json(0)["path"].take();
    let saved = || std::fs::read_to_string(text(&path)).unwrap();
    repo.reeve(&["init"]).refused("already_exists");
    let mut console = repo.reeve(&["init"]).console();
    console.expect("[y/N]");
    console.send("\r");
    assert_eq!((console.exit_code(), saved()), (1, mine.into()));
    repo.reeve(&["init", "--force"]).json(0);
    assert_contains(&saved(), "make test");

    repo.reeve(&["init", "--shared", "--file", "-"]).stdin(mine).json(0);
    repo.reeve(&["init", "--shared"]).refused("already_exists");
    assert_eq!(repo.read(".reeve/config.toml"), mine);
}

#[test]
fn init_saves_nothing_that_is_malformed_or_cannot_set_up() {
    let world = World::new();
    let repo = world.repo("app");
    repo.reeve(&["init", "--shared", "--file", "-"]).stdin("setup = 3").refused("invalid_config");
    let output =
        repo.reeve(&["init", "--shared", "--file", "-"]).stdin("setup = ['echo $((6 * 7)) missing; false']").exits(1);
    assert_contains(&output.stderr, "42 missing");
    assert!(!repo.path.join(".reeve").exists());
}

#[test]
fn the_apps_settings_reach_every_client_and_outlast_the_supervisor() {
    let world = World::new();
    let (mut writer, mut reader) = (world.socket(), world.socket_with(&["read"]));
    let updates = reader.stream("state.follow", json!({}));
    let mut settings = reader.item(updates)["settings"].take();
    settings["scale"] = json!(900);
    writer.refused("settings.set", json!({"settings": settings}), "invalid_config");

    (settings["scale"], settings["theme"]) = (json!(150), json!("high_contrast"));
    writer.call("settings.set", json!({"settings": settings}));
    assert_eq!(reader.item(updates), json!({"kind": "settings", "settings": settings}));

    world.reeve(&["stop"]).json(0);
    let mut later = world.socket();
    let updates = later.stream("state.follow", json!({}));
    assert_eq!(later.item(updates)["settings"], settings);
}
