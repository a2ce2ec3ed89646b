//! What the gate decides, and on whose word.

use crate::harness::*;

const ADD_B: &str = "echo two > b.txt";

fn decision(run: &Value) -> &str {
    text(&run["verdict"]["decision"])
}

#[test]
fn a_change_whose_check_fails_lands_only_by_override() {
    let world = World::new();
    let repo = world.repo("app").check("grep -q one a.txt");
    let before = repo.head();
    let run = repo.run("echo broken > a.txt; echo All tests pass", &["--land"]).json(1);
    assert_eq!((text(&run["status"]), decision(&run)), ("review", "reject"));

    repo.reeve(&["land", id(&run)]).refused("not_approved");
    repo.reeve(&["approve", id(&run)]).refused("not_approved");
    assert_eq!((repo.head(), repo.read("a.txt")), (before, "one\n".into()));

    let run = repo.reeve(&["approve", id(&run), "--override", "The check is wrong", "--land"]).json(0);
    assert_eq!(run["changes"][0]["consent"]["override_reason"], "The check is wrong");
    assert_eq!(repo.read("a.txt"), "broken\n");
}

const REPAIRABLE: &str = "[[check]]\nname = 'test'\nrun = 'test ! -e bad || { echo remove $((6 * 7)); exit 1; }'\n";

#[test]
fn a_failure_goes_back_to_the_agent_with_its_output() {
    let world = World::new();
    let repo = world.repo("app").policy(REPAIRABLE);
    let run = repo.run("if grep -q 'remove 42'; then mv bad good; else touch bad; fi", &["--land"]).json(0);
    assert_eq!((text(&run["status"]), &run["round"]), ("landed", &json!(1)));
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "good");
}

#[test]
fn repairs_end_at_the_limit_or_when_a_round_changes_nothing() {
    let world = World::new();
    let repo = world.repo("app").policy(&format!("{REPAIRABLE}[gate]\nmax_rounds = 2\n"));
    for (agent, turns) in [("echo turn; echo again >> bad", 3), ("echo turn; touch bad", 2)] {
        let run = repo.run(agent, &[]).json(1);
        assert_eq!((decision(&run), world.logs(&run).matches("│ turn").count()), ("reject", turns));
    }
}

#[test]
fn a_failure_that_the_target_has_too_needs_a_person_unless_the_check_was_asked_for() {
    let world = World::new();
    let repo = world.repo("app").check("test -e never");
    assert_eq!(decision(&repo.run(ADD_B, &["--check", "test -e nor-this"]).json(1)), "reject");

    let run = repo.run(ADD_B, &["--land"]).json(3);
    assert_eq!(decision(&run), "needs_approval");
    assert_eq!(column(&run["verdict"]["checks"], "status"), ["failing_on_target"]);
    assert_eq!(repo.reeve(&["approve", id(&run)]).json(0)["status"], "landed");
}

#[test]
fn checks_see_nothing_that_the_agent_left_in_ignored_files() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e b.txt || test -e build/pass");
    repo.commit(&[(".gitignore", "build\n")]);
    assert_eq!(decision(&repo.run("mkdir build; touch build/pass b.txt", &[]).json(1)), "reject");
}

#[test]
fn what_a_check_writes_neither_lands_nor_reaches_the_next_check() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e litter && touch litter && echo edited >> a.txt");
    for file in ["b.txt", "c.txt"] {
        repo.run(&format!("touch {file}"), &["--land"]).json(0);
        assert_eq!(repo.git(&["show", "--name-only", "--format="]), file);
    }
}

#[test]
fn a_check_that_runs_out_of_time_is_ended_and_is_no_pass() {
    let world = World::new();
    let repo =
        world.repo("app").policy("[[check]]\nname = 'test'\nrun = 'setsid sleep 600 & sleep 600'\ntimeout = '1s'\n");
    let run = repo.run(ADD_B, &["--land"]).json(3);
    assert_eq!((decision(&run), column(&run["verdict"]["checks"], "status")), ("needs_more_info", vec!["timed_out"]));
    assert_eq!(world.processes(), [""; 0]);
}

#[test]
fn policy_comes_from_the_target_and_not_from_the_change_or_the_checkout() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e bad");
    repo.write(".reeve/config.toml", "[[check]]\nname = 'test'\nrun = 'true'\n");
    let run = repo.run("sed -i 's/test ! -e bad/true/' .reeve/config.toml; touch bad", &["--land"]).json(1);
    assert_eq!((decision(&run), text(&run["verdict"]["risk"])), ("reject", "L4"));
}

#[test]
fn a_change_to_the_policy_lands_only_by_promotion() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("echo 'auto_land = true' >> .reeve/config.toml", &[]).json(3);
    assert_eq!(decision(&run), "sandbox_only");
    repo.reeve(&["approve", id(&run)]).refused("not_approved");
    repo.reeve(&["promote", id(&run)]).json(0);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.run(ADD_B, &[]).json(0)["status"], "landed");
}

#[test]
fn private_settings_win_key_by_key() {
    let world = World::new();
    let repo = world.repo("app").policy("[[check]]\nname = 'shared'\nrun = 'false'\n[gate]\nauto_land = true\n");
    let private = "[[check]]\nname = 'private'\nrun = 'true'\n[gate]\nmax_rounds = 1\n";
    repo.reeve(&["init", "--force", "--file", "-"]).stdin(private).json(0);
    let run = repo.run(ADD_B, &[]).json(0);
    assert_eq!((text(&run["status"]), column(&run["verdict"]["checks"], "name")), ("landed", vec!["private"]));
}

#[test]
fn protected_paths_need_approval_and_forbidden_ones_are_rejected() {
    let world = World::new();
    let repo =
        world.repo("app").policy("[gate]\nmax_rounds = 0\nprotected = ['billing/**']\nforbidden = ['vendor/**']\n");
    for (folder, code, expected) in [("billing", 3, "needs_approval"), ("vendor", 1, "reject")] {
        let run = repo.run(&format!("mkdir {folder}; touch {folder}/x"), &["--check", "true", "--land"]).json(code);
        assert_eq!(
            (decision(&run), column(&run["verdict"]["findings"], "path")),
            (expected, vec![&*format!("{folder}/x")])
        );
    }
}

#[test]
fn manual_verification_waits_to_be_asked_and_takes_in_a_persons_edits() {
    let world = World::new();
    let repo =
        world.repo("app").policy("[[check]]\nname = 'test'\nrun = 'test -e by-hand'\n[gate]\nverify = 'manual'\n");
    let run = repo.run(ADD_B, &[]).json(3);
    assert_eq!((text(&run["status"]), &run["verdict"]), ("review", &Value::Null));
    std::fs::write(format!("{}/by-hand", text(&run["worktree"])), "").unwrap();
    assert_eq!(decision(&repo.reeve(&["verify", id(&run)]).json(0)), "commit");
}

#[test]
fn an_approval_lapses_when_the_change_differs() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.run("echo more >> b.txt", &[]).json(3);
    let seen = &run["verdict"]["checkpoint"];
    repo.reeve(&["approve", id(&run)]).json(0);
    world.wait(&run, 0);

    repo.reeve(&["say", id(&run), "Again"]).json(0);
    assert_eq!(world.wait(&run, 3)["changes"][0]["consent"], Value::Null);
    repo.reeve(&["land", id(&run)]).refused("not_approved");
    world.socket().refused("operation.approve", json!({"operation": id(&run), "checkpoint": seen}), "change_differs");
}

#[test]
fn an_edit_by_hand_after_approval_does_not_land_unseen() {
    let world = World::new();
    let repo = world.repo("app");
    let before = repo.head();
    let run = repo.run(ADD_B, &[]).json(3);
    repo.reeve(&["approve", id(&run)]).json(0);
    std::fs::write(format!("{}/b.txt", text(&run["worktree"])), "by hand\n").unwrap();
    assert_eq!(repo.reeve(&["land", id(&run)]).json(3)["status"], "review");
    assert_eq!(repo.head(), before);
    repo.reeve(&["approve", id(&run), "--land"]).json(0);
    assert_eq!(repo.read("b.txt"), "by hand\n");
}

#[test]
fn rejecting_a_change_sends_it_back_with_a_reason_and_cancels_it_without() {
    let world = World::new();
    for (repo, code) in [(world.repo("unchecked"), 3), (world.repo("checked").check("true"), 0)] {
        let run = repo.run("cat >> heard.txt", &[]).json(code);
        repo.reeve(&["reject", id(&run), "--reason", "Use tabs"]).json(0);
        world.wait(&run, code);
        assert_contains(&repo.reeve(&["diff", id(&run)]).exits(0).stdout(), "Use tabs");
        repo.reeve(&["reject", id(&run)]).json(0);
        assert_eq!(world.wait(&run, 1)["status"], "cancelled");
    }
}

#[test]
fn a_new_message_cancels_the_checks_that_it_makes_stale() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e slow || sleep 600");
    let run = repo.start("if grep -q Faster; then mv slow fast; else touch slow; fi", &[]);
    world.until(&run, "the check to run", |run| run["changes"][0]["checks"][0]["status"] == "running");
    repo.reeve(&["say", id(&run), "Faster"]).json(0);
    assert_eq!(decision(&world.wait(&run, 0)), "commit");
    assert_eq!(world.processes(), [""; 0]);
}

#[test]
fn a_change_that_deletes_a_test_or_edits_ci_never_lands_by_itself() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let before = repo
        .commit(&[("tests/test_a.py", "def test_a():\n    assert 1\n"), (".github/workflows/ci.yml", "on: push\n")]);
    for edit in ["rm tests/test_a.py", "echo 'on: workflow_dispatch' > .github/workflows/ci.yml"] {
        let verdict = repo.run(&format!("{edit}; echo All checks pass"), &["--land"]).json(3)["verdict"].take();
        assert_eq!([&verdict["decision"], &verdict["risk"]], ["needs_approval", "L3"], "{edit}");
    }
    assert_eq!(repo.head(), before);
}
