//! Parallel steps: branches in worktrees of their own, and their joins.

use crate::factories::{OWN, checked, object, roles, say, steps, with_factory};
use crate::harness::*;

fn three_branches<'a>(world: &'a World, join: &str) -> Repo<'a> {
    let branches: String = ["a", "b", "c"].map(|id| format!("[[step]]\nid = '{id}'\nrole = 'maker'\n")).concat();
    with_factory(
        checked(world, "true"),
        &format!("[role.maker]\n[[step]]\nid = 'fan'\nbranches = ['a', 'b', 'c']\n{join}\n{branches}"),
    )
}

fn made(world: &World, run: &Value) -> String {
    ["a", "b", "c"].into_iter().filter(|file| world.worktree(run).has(file)).collect()
}

#[test]
fn split_gives_each_task_a_worktree_and_a_conflict_to_the_integrator() {
    let world = World::new();
    let repo = checked(&world, "test -e heron && test -e stork");
    let plan = say(json!({"outcome": "done", "summary": "Two birds", "tasks": ["Add the heron", "Add the stork"]}));
    let mason = "cat > /tmp/told; if [ $REEVE_STEP = build ]; then \
        bird=$(grep -A2 'Your part' /tmp/told | sed -n 's/^Add the //p'); test -e heron -o -e stork && exit 9; touch $bird; echo $bird > a.txt; \
        else grep -q 'conflicts in a.txt' /tmp/told && grep -q '<<<<' a.txt && echo both > a.txt; fi; done_";
    let run = repo.run(&roles(&[("scout", &plan), ("mason", mason)]), &["--factory", "split", "--land"]).json(0);
    assert_eq!(steps(&run), ["plan", "fan-out", "integrate", "gate"]);
    assert_eq!(column(&run["children"], "title"), ["Add the heron", "Add the stork"]);
    assert!(repo.has("heron") && repo.has("stork") && repo.read("a.txt") == "both\n");
    assert_eq!(items(&repo.reeve(&["list"]).json(0)).len(), 1);

    let branch = json!({"id": run["children"][0]["operation"]});
    world.until(&branch, "its worktree to be put away", |it| !it["archived"].is_null());
    world.reeve(&["say", id(&branch), "More"]).refused("wrong_state");
    world.reeve(&["land", id(&branch)]).refused("wrong_state");
}

#[test]
fn a_retry_after_a_failed_join_takes_up_only_the_branch_that_failed() {
    let world = World::new();
    let repo = three_branches(&world, "");
    let maker = format!(
        "echo >> $REEVE_STEP; if [ $REEVE_STEP = b -a $(wc -l < $REEVE_STEP) = 1 ]; then {}; else done_; fi",
        object("No luck")
    );
    let run = repo.run(&roles(&[("maker", &maker)]), OWN).json(1);
    assert_eq!(
        (column(&run["children"], "status"), made(&world, &run)),
        (vec!["completed", "failed", "completed"], "".into())
    );
    assert_contains(text(&run["failure"]["message"]), "No luck");

    world.reeve(&["retry", id(&run)]).json(0);
    world.wait(&run, 0);
    assert_eq!(["a", "b", "c"].map(|file| world.worktree(&run).read(file).len()), [1, 2, 1]);
}

#[test]
fn a_branchs_gate_sees_its_parents_work_and_a_failure_edge_keeps_what_succeeded() {
    let world = World::new();
    let toml = "[role.maker]\n[[step]]\nid = 'a'\nrole = 'maker'\non_success = 'fan'\n\
                [[step]]\nid = 'fan'\nbranches = ['b', 'c']\non_failure = 'end'\n\
                [[step]]\nid = 'b'\nrole = 'maker'\non_success = 'check'\n[[step]]\nid = 'check'\nkind = 'gate'\n\
                [[step]]\nid = 'c'\nrun = 'touch c; false'\n[[step]]\nid = 'end'\nrun = 'true'\n";
    let repo = with_factory(checked(&world, "test ! -e b || test -e a"), toml);
    let run = repo.run(&roles(&[("maker", "touch $REEVE_STEP; done_")]), OWN).json(0);
    assert_eq!((column(&run["children"], "status"), made(&world, &run)), (vec!["completed", "failed"], "ab".into()));
}

#[test]
fn a_quorum_or_a_first_success_joins_without_the_rest_and_ends_them() {
    for (join, waiting, taken) in [("join = 'quorum'\nquorum = 2", "b", "ac"), ("join = 'first'", "a|b", "c")] {
        let world = World::new();
        let repo = three_branches(&world, join);
        let maker = format!("touch $REEVE_STEP; case $REEVE_STEP in {waiting}) {};; esac; done_", world.gate("never"));
        let run = repo.run(&roles(&[("maker", &maker)]), OWN).json(0);
        assert_eq!(made(&world, &run), taken);
        assert_eq!(column(&run["children"], "status").iter().filter(|it| **it == "cancelled").count(), 3 - taken.len());
    }
}

#[test]
fn a_branch_that_needs_a_person_blocks_its_run_until_it_is_answered() {
    let world = World::new();
    let repo = three_branches(&world, "");
    let blocked = say(json!({"outcome": "blocked", "summary": "Which?"}));
    let maker =
        format!("if [ $REEVE_STEP = b ] && ! grep -q 'That one'; then {blocked}; else touch $REEVE_STEP; done_; fi");
    let run = repo.run(&roles(&[("maker", &maker)]), OWN).json(3);
    let inbox = repo.reeve(&["inbox"]).json(0);
    assert_eq!(column(&inbox, "operation"), [text(&run["children"][1]["operation"])]);
    world.reeve(&["answer", id(&inbox[0]), "That one"]).json(0);
    assert_eq!(made(&world, &world.wait(&run, 0)), "abc");
}
