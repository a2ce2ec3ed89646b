//! Bad input gets a clear error with a hint, and leaves no branch, worktree or process behind.

use crate::harness::*;

#[track_caller]
fn assert_nothing_left(repo: &Repo) {
    let refs = repo.git(&["for-each-ref", "--format=%(refname)"]);
    assert!(["", "refs/heads/main"].contains(&&*refs), "{refs}");
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(repo.reeve(&["list", "--all"]).json(0), json!([]));
    assert_eq!(std::fs::read_dir(repo.world.data.join("worktrees")).into_iter().flatten().count(), 0);
    assert_eq!(repo.world.processes(), [""; 0]);
}

#[test]
fn a_folder_that_is_no_repository_or_has_no_commits() {
    let world = World::new();
    let folder = world.folder("empty");
    folder.run("true", &[]).refused("not_a_repository");
    folder.reeve(&["init"]).refused("not_a_repository");
    assert_eq!(world.reeve(&["workspace", "list"]).json(0), json!([]));
    let plain = folder.run("true", &[]).exits(1).stderr;
    assert!(plain.starts_with("error: ") && plain.contains("\nhint: "), "{plain}");

    folder.git(&["init", "--quiet"]);
    folder.run("true", &[]).refused("no_commits");
    assert_nothing_left(&folder);
}

#[test]
fn an_unknown_profile_base_or_target_and_an_empty_objective() {
    let world = World::new();
    let repo = world.repo("app");
    let error = repo.reeve(&["run", "x", "--agent", "nobody"]).refused("unknown_profile");
    assert_contains(text(&error["message"]), "nobody");
    for option in ["--base=nowhere", "--base=--all", "--base=main:a.txt", "--target=nowhere"] {
        repo.run("true", &[option]).refused("unknown_base");
    }
    repo.reeve(&["run", " \n", "--command", "true"]).refused("invalid_request");
    assert_nothing_left(&repo);
}

#[test]
fn a_malformed_config_is_refused_with_its_line() {
    let world = World::new();
    let repo = world.repo("app");
    let mistakes =
        ["max_rounds = = 3", "max_rouds = 3", "max_rounds = 'many'", "max_risk = 'L9'", "protected = ['a[']"];
    for mistake in mistakes {
        repo.commit(&[(".reeve/config.toml", &format!("setup = []\n\n[gate]\n{mistake}\n"))]);
        let error = repo.run("true", &[]).refused("invalid_config");
        assert_contains(text(&error["message"]), ".reeve/config.toml");
        assert_contains(text(&error["message"]), "line 4");
    }
    assert_nothing_left(&repo);
}

#[test]
fn a_file_that_is_missing_endless_or_not_text() {
    let world = World::new();
    let repo = world.repo("app");
    let run = |file: &str| repo.reeve(&["run", "--command", "true", "--file", file]);
    run("missing.md").refused("not_found");
    run(".").refused("not_found");
    run("/dev/zero").refused("too_large");
    run(&world.write("long", "x".repeat((1 << 20) + 1))).refused("too_large");
    assert_contains(text(&run(&world.write("latin", b"caf\xe9")).refused("invalid_request")["message"]), "UTF-8");
    repo.run("true", &["--attach", "/dev/zero"]).refused("too_large");
    assert_nothing_left(&repo);
}

#[test]
fn an_agent_that_is_not_installed() {
    let world = World::new();
    let repo = world.repo("app");
    let inherited = std::env::var("PATH").unwrap();
    let without = std::env::split_paths(&inherited).filter(|folder| !folder.join("codex").exists());
    let path = std::env::join_paths(without).unwrap();
    repo.reeve(&["run", "x", "--agent", "codex"]).env("PATH", path).refused("runtime_not_installed");
    assert_nothing_left(&repo);
}

#[test]
fn an_id_that_names_nothing_and_a_run_in_the_wrong_state() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("touch b.txt", &[]).json(0);
    for command in ["show", "wait", "diff", "logs", "cancel", "resume", "verify", "approve", "reject", "land"] {
        for unknown in ["zzzz", "%", "../x"] {
            repo.reeve(&[command, unknown]).refused("not_found");
        }
    }
    assert_ne!(repo.reeve(&["cancel", ""]).output().code, 0);
    repo.reeve(&["land", id(&run), "zzzz"]).refused("not_found");
    assert_eq!(world.show(&run), run);

    repo.reeve(&["land", id(&run)]).json(0);
    repo.reeve(&["say", id(&run), "More"]).refused("wrong_state");
    repo.reeve(&["resume", id(&run)]).refused("wrong_state");
}

#[test]
fn a_data_folder_that_cannot_be_made() {
    let world = World::new();
    let error = world.reeve(&["list"]).env("REEVE_HOME", world.write("a-file", "")).refused("storage");
    assert_contains(text(&error["hint"]), "REEVE_HOME");
}
