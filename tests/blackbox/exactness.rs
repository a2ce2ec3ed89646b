//! What lands is the agent's work, all of it and nothing else, exactly as it was checked and seen.

use std::path::Path;

use serde_json::json;

use crate::harness::*;

fn reasons(run: &serde_json::Value) -> Vec<&str> {
    column(&run["verdict"]["reasons"], "key")
}

#[test]
fn set_up_cannot_hide_a_broken_file_from_the_checks() {
    let world = World::new();
    let repo = world.repo("app").policy("setup = ['echo good > made']\n[[check]]\nname = 't'\nrun = 'grep good made'");
    repo.commit(&[("made", "good\n")]);
    let run = repo.run("echo broken > made", &["--land"]).json(1);
    assert_eq!(reasons(&run), ["check_failed:t"]);
}

#[test]
fn a_change_that_breaks_set_up_is_rejected() {
    let world = World::new();
    let repo = world.repo("app").policy("setup = ['! test -e bad']\n[[check]]\nrun = 'true'");
    let run = repo.run("touch bad", &["--land"]).json(1);
    assert_eq!((reasons(&run)[0], &run["round"]), ("setup_failed:! test -e bad", &json!(1)));
}

#[test]
fn a_failure_is_not_excused_because_the_target_lacked_an_earlier_checks_output() {
    let world = World::new();
    let checks = "[[check]]\nname = 'build'\nrun = 'cp src out'\n[[check]]\nname = 'test'\nrun = 'grep good out'";
    let repo = world.repo("app").policy(checks);
    repo.commit(&[("src", "good\n")]);
    assert_eq!(reasons(&repo.run("echo bad > src", &[]).json(1)), ["check_failed:test"]);
}

#[test]
fn a_commit_dropped_from_the_target_does_not_come_back() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[("leak.txt", "secret\n")]);
    let run = repo.run("echo two > b.txt", &[]).json(0);
    repo.git(&["reset", "--hard", "HEAD~1"]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format=", "main"]), "b.txt");
}

#[test]
fn landing_a_named_checkpoint_never_lands_a_later_one() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let (run, before) = (repo.run("echo two > b.txt", &[]).json(0), repo.head());
    std::fs::write(Path::new(text(&run["worktree"])).join("unseen.txt"), "x\n").unwrap();
    world.socket().call("operation.land", json!({"operation": run["id"], "checkpoint": run["verdict"]["checkpoint"]}));
    let run = world.until(&run, "the landing to end", |run| run["status"] != "landing");
    assert_eq!((text(&run["status"]), text(&run["failure"]["code"])), ("review", "change_differs"));
    assert_eq!(repo.head(), before);
}

#[test]
fn work_that_git_cannot_take_in_is_never_a_success() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let scaffold = "git init -q web && echo code > web/index.js";
    assert_eq!(repo.run(scaffold, &[]).json(1)["status"], "failed");

    let committed = format!("{scaffold} && git -C web add . && git -C web commit -q --allow-empty -m first");
    assert_eq!(reasons(&repo.run(&committed, &["--land"]).json(1)), ["nested_repository"]);

    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},lib", repo.head())]);
    repo.write(".gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ./lib\n");
    repo.git(&["add", ".gitmodules"]);
    repo.git(&["commit", "-m", "Add a submodule"]);
    let run = repo.run("echo code > lib/new.c", &[]).json(1);
    assert!(text(&run["failure"]["message"]).contains("lib is a submodule"), "{run}");
}

#[test]
fn a_file_in_an_ignored_repository_of_the_users_is_not_overwritten() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[(".gitignore", "vendor/\n")]);
    repo.git(&["init", "vendor/lib"]);
    repo.write("vendor/lib/f", "mine\n");
    let run = repo.run(": > .gitignore; mkdir -p vendor/lib; echo theirs > vendor/lib/f", &["--land"]).json(1);
    assert_eq!((text(&run["failure"]["code"]), &*repo.read("vendor/lib/f")), ("landing_blocked", "mine\n"));
}

#[test]
fn the_folder_that_hooks_run_from_is_risk_l4_whatever_its_name() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.git(&["config", "core.hooksPath", "tools/hooks"]);
    let run = repo.run("mkdir -p tools/hooks; echo id > tools/hooks/post-commit", &["--land"]).json(3);
    assert_eq!(run["verdict"]["decision"], "sandbox_only");
}

#[test]
fn a_retry_keeps_edits_to_the_worktree_and_takes_the_new_environment() {
    let world = World::new();
    let repo = world.repo("app").policy("setup = ['test \"$KEY\" = good']");
    repo.commit(&[("notes", "old\n")]);
    let run = repo.run("echo two > b.txt", &[]).env("KEY", "bad").json(1);
    let notes = Path::new(text(&run["worktree"])).join("notes");
    std::fs::write(&notes, "mended\n").unwrap();
    repo.reeve(&["retry", id(&run)]).env("KEY", "good").json(0);
    assert_eq!(world.wait(&run, 3)["status"], "review");
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "mended\n");
}

#[test]
fn a_checked_change_lands_without_its_worktree() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("echo two > b.txt", &[]).json(0);
    repo.git(&["worktree", "remove", "--force", text(&run["worktree"])]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.read("b.txt"), "two\n");
}

#[test]
fn a_kill_ends_a_checkpoint_that_would_never_finish() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.start("mkdir sub; touch sub/a; mkfifo sub/.gitignore", &[]);
    world.until(&run, "the agent to end", |run| run["instances"][0]["status"] == "completed");
    assert_eq!(repo.reeve(&["kill", id(&run)]).json(0)["status"], "cancelled");
}

#[test]
fn an_agent_is_refused_by_the_supervisor_of_another_data_folder() {
    let (world, other) = (World::new(), World::new());
    other.repo("app").workspace();
    let home = other.reeve(&["status"]).json(0)["home"].clone();
    let hello = r#"{"protocol":1,"client":"agent","authority":["admin"]}"#;
    let program = format!(
        "import socket\ns = socket.socket(socket.AF_UNIX)\ns.connect({home} + '/supervisor.sock')\n\
         try:\n    s.sendall(b'{hello}\\n')\nexcept OSError:\n    pass\n\
         print('turned away' if b'forbidden' in s.recv(999) else 'greeted')"
    );
    let repo = world.repo("app");
    repo.commit(&[("connect.py", &program)]);
    let logs = world.logs(&repo.run("python3 connect.py", &[]).json(0));
    assert!(logs.contains("turned away"), "{logs}");
}

#[test]
fn a_file_that_the_user_ignores_later_stays_in_the_change() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("echo two > b.txt; echo three > c.txt", &[]).json(0);
    repo.write(".git/info/exclude", "b.txt\n");
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format=", "main"]), "b.txt\nc.txt");
}
