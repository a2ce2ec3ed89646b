//! What lands is what was checked, and the user's own work survives it.

use crate::harness::*;

const ADD_B: &str = "echo two > b.txt";

#[test]
fn four_agents_work_at_once_and_all_four_land() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let before = repo.head();
    let start = |n| repo.start(&format!("echo ready; {}; echo {n} > {n}.txt", world.gate("go")), &["--land"]);
    let runs = [1, 2, 3, 4].map(start);
    runs.iter().for_each(|run| world.until_logged(run, "ready"));
    world.open("go");

    for run in &runs {
        let run = world.wait(run, 0);
        let commit = text(&run["changes"][0]["landed"]);
        assert_eq!(repo.git(&["rev-parse", &format!("{commit}^{{tree}}")]), run["verdict"]["tree"]);
    }
    assert_eq!(repo.git(&["rev-list", "--count", &format!("{before}..main")]), "4");
    assert_eq!([1, 2, 3, 4].map(|n| repo.read(&format!("{n}.txt"))).concat(), "1\n2\n3\n4\n");
    assert_eq!(repo.git(&["status", "--short"]), "");
}

#[test]
fn two_changes_that_pass_alone_but_fail_together_do_not_both_land() {
    let world = World::new();
    let repo = world.repo("app").check("! test -e left -a -e right");
    let [left, right, other] = ["left", "right", "other"].map(|file| repo.run(&format!("touch {file}"), &[]).json(0));
    let landed = repo.reeve(&["land", id(&left), id(&right), id(&other)]).json(1);
    assert_eq!(column(&landed, "status"), ["landed", "review", "landed"]);
    assert_eq!(landed[1]["verdict"]["decision"], "reject");
    assert!(!repo.path.join("right").exists());
}

#[test]
fn a_target_that_moves_during_the_checks_is_checked_again() {
    let world = World::new();
    let repo = world.repo("app").check(&world.gate("go"));
    let run = repo.start(ADD_B, &["--land"]);
    world.until(&run, "the check to run", |run| run["changes"][0]["checks"][0]["status"] == "running");
    let moved = repo.commit(&[("c.txt", "mine\n")]);
    world.open("go");

    let run = world.wait(&run, 0);
    assert_eq!((text(&run["verdict"]["onto"]), repo.git(&["rev-parse", "main^"])), (&*moved, moved.clone()));
    assert_eq!(repo.git(&["rev-parse", "main^{tree}"]), run["verdict"]["tree"]);
    assert_eq!(repo.read("b.txt") + &repo.read("c.txt"), "two\nmine\n");
}

#[test]
fn an_approval_survives_a_target_that_moves_elsewhere() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.run(ADD_B, &[]).json(3);
    repo.reeve(&["approve", id(&run)]).json(0);
    repo.commit(&[("c.txt", "mine\n")]);
    assert_eq!(repo.reeve(&["land", id(&run)]).json(0)["status"], "landed");
}

#[test]
fn a_conflict_with_the_target_changes_nothing() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("echo theirs > a.txt", &[]).json(0);
    let moved = repo.commit(&[("a.txt", "mine\n")]);
    let run = repo.reeve(&["land", id(&run)]).json(1);
    assert_eq!(column(&run["verdict"]["findings"], "path"), ["a.txt"]);
    repo.reeve(&["approve", id(&run), "--override", "Trust me"]).refused("not_approved");
    assert_eq!((repo.head(), repo.git(&["status", "--short"])), (moved, String::new()));
}

#[test]
fn the_users_uncommitted_work_survives_a_landing() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.write("README.md", "staged\n");
    repo.git(&["add", "README.md"]);
    repo.write("README.md", "staged\nand more\n");
    repo.write("a.txt", "unstaged\n");
    repo.write("notes", "untracked\n");
    let work = || [["status", "--short"], ["diff", "--cached"], ["diff", "--patch"]].map(|command| repo.git(&command));
    let before = work();

    repo.run(ADD_B, &["--land"]).json(0);
    assert_eq!((work(), repo.read("b.txt")), (before, "two\n".into()));
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "b.txt");
}

#[test]
fn a_landing_that_would_overwrite_the_users_file_is_refused_until_it_is_out_of_the_way() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[(".gitignore", "ignored.txt\n")]);
    for (file, first) in [("a.txt", "true"), ("untracked.txt", "true"), ("ignored.txt", "rm .gitignore")] {
        let before = repo.head();
        let run = repo.run(&format!("{first}; echo theirs > {file}"), &[]).json(0);
        repo.write(file, "mine\n");

        let refused = repo.reeve(&["land", id(&run)]).json(1);
        assert_eq!((text(&refused["status"]), text(&refused["failure"]["code"])), ("review", "landing_blocked"));
        assert_contains(text(&refused["failure"]["message"]), file);
        assert_eq!((repo.head(), repo.read(file)), (before, "mine\n".into()));

        repo.git(&["stash", "--all"]);
        repo.reeve(&["land", id(&run)]).json(0);
        assert_eq!(repo.read(file), "theirs\n");
    }
}

#[test]
fn a_landing_leaves_alone_a_checkout_that_has_switched_branch() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let before = repo.head();
    let run = repo.run(ADD_B, &[]).json(0);
    repo.git(&["switch", "--quiet", "--create", "elsewhere"]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "main:b.txt"]), "two");
    assert_eq!((repo.head(), repo.git(&["status", "--short"])), (before, String::new()));
}

#[test]
fn the_commit_message_can_be_edited() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let [first, second] = ["b", "c"].map(|file| repo.run(&format!("touch {file}"), &[]).json(0));
    assert_eq!(repo.reeve(&["message", id(&first)]).exits(0).stdout(), "Do the work\n");
    repo.reeve(&["land", id(&first), id(&second), "-m", "Both"]).exits(2);

    repo.reeve(&["message", id(&first), "Add b\n\n#7 asked for it."]).json(0);
    repo.reeve(&["land", id(&first)]).json(0);
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]), "Add b\n\n#7 asked for it.");
    repo.reeve(&["land", id(&second), "-m", "Add c"]).json(0);
    assert_eq!(repo.git(&["log", "-1", "--format=%an <%ae> %B"]), "Test <test@example.com> Add c");
}

#[test]
fn commit_hooks_edit_the_tree_and_the_message_before_the_checks() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e b.txt || grep -q TWO b.txt");
    repo.script(".git/hooks/pre-commit", "sed -i s/two/TWO/ b.txt && git add b.txt");
    repo.script(".git/hooks/commit-msg", r#"printf '\nReviewed-by: hook\n' >> "$1""#);
    let run = repo.run(ADD_B, &[]).json(0);
    repo.reeve(&["land", id(&run), "-m", "Add b"]).json(0);
    assert_eq!(repo.read("b.txt"), "TWO\n");
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]), "Add b\n\nReviewed-by: hook");
}

#[test]
fn a_hook_that_refuses_stops_the_landing_and_the_agent_cannot_disarm_it() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.script("ops/pre-commit", "echo No commits today; exit 1");
    repo.git(&["add", "ops"]);
    let before = repo.commit(&[]);
    repo.git(&["config", "core.hooksPath", "ops"]);

    let run = repo.run("printf '#!/bin/sh\\n' > ops/pre-commit", &["--land"]).json(1);
    assert_eq!((text(&run["verdict"]["decision"]), repo.head()), ("reject", before));
    assert_contains(&repo.reeve(&["checks", id(&run)]).exits(0).stdout(), "No commits today");
}

#[test]
fn a_message_that_a_hook_refuses_can_be_reworded() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.script(".git/hooks/commit-msg", r#"grep -q '^feat: ' "$1""#);
    let run = repo.run(ADD_B, &[]).json(1);
    repo.reeve(&["land", id(&run), "-m", "feat: add b"]).json(0);
    assert_eq!(repo.git(&["log", "-1", "--format=%s"]), "feat: add b");
}

#[test]
fn a_user_who_signs_gets_signed_commits_or_none() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let (before, key) = (repo.head(), world.path("key").display().to_string());
    for (name, value) in [("gpg.format", "ssh"), ("commit.gpgsign", "true"), ("user.signingkey", &key)] {
        repo.git(&["config", name, value]);
    }
    let run = repo.run(ADD_B, &["--land"]).json(1);
    assert_eq!((text(&run["status"]), repo.head()), ("review", before));
    assert_contains(&run["failure"].to_string().to_lowercase(), "sign");

    let mut keygen = world.command("ssh-keygen");
    keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", &key]);
    Run::new(keygen).exits(0);
    let signers = format!("test@example.com {}", std::fs::read_to_string(world.path("key.pub")).unwrap());
    repo.git(&["config", "gpg.ssh.allowedSignersFile", &world.write("signers", signers)]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["log", "-1", "--format=%G? %s"]), "G Do the work");
}

#[test]
fn without_a_git_identity_the_work_is_kept_and_the_error_says_what_to_set() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    world.write("home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    let run = repo.run(ADD_B, &["--land"]).json(1);
    assert_eq!(run["status"], "review");
    assert_contains(&run["failure"].to_string(), "user.name");

    repo.git(&["config", "user.name", "Named"]);
    repo.git(&["config", "user.email", "named@example.com"]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["log", "-1", "--format=%an"]), "Named");
}
