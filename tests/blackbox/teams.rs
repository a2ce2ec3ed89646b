//! Teams, budgets of steps, and handing a run to another agent.

use crate::factories::{OWN, checked, roles, steps, with_factory};
use crate::harness::*;

fn profile(world: &World, name: &str, play: &str) {
    world.reeve(&["profile", "create", name, "--command", &roles(&[("*", play)])]).json(0);
}

#[test]
fn a_team_fills_roles_and_a_person_approves_the_handoffs_that_it_names() {
    let world = World::new();
    let repo = checked(&world, "true");
    profile(&world, "reader", "if grep -q Shorter; then done_ Short; else done_ Long; fi");
    profile(&world, "writer", "cat > told; done_");
    let members =
        ["scout=reader", "Mason=writer", "sentinel=reader", "verity=reader"].map(|it| ["--role", it]).concat();
    let team = world.reeve(&[&["team", "create", "core", "--approve", "scout"], &members[..]].concat()).json(0);
    assert_eq!(column(&team["members"], "role"), ["scout", "mason", "sentinel", "verity"]);
    world.reeve(&["team", "create", "core"]).refused("already_exists");
    world.reeve(&["team", "edit", "core", "--role", "mason=nobody"]).refused("unknown_profile");
    world.reeve(&["profile", "remove", "writer"]).refused("wrong_state");

    let run = repo.reeve(&["run", "Do it", "--team", "core"]).json(3);
    assert_eq!(
        (&run["handoffs"], text(&run["approvals"][0]["subject"]["handoff"]["report"]["summary"])),
        (&json!([]), "Long")
    );
    world.reeve(&["reject", id(&run), "--reason", "Shorter"]).json(0);
    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["handoff"]["report"]["summary"], "Short");
    world.crash();
    world.reeve(&["approve", id(&run)]).json(0);
    let run = world.wait(&run, 0);
    assert_eq!(column(&run["handoffs"], "status"), ["rejected", "accepted", "accepted", "accepted", "accepted"]);
    assert_eq!((text(&run["handoffs"][1]["to"]), run["handoffs"][1]["decided_by"].is_string()), ("writer", true));
    assert_eq!(column(&run["instances"], "profile"), ["reader", "reader", "writer", "reader", "reader"]);
    let told = world.worktree(&run).read("told");
    assert!(told.contains("Short") && !told.contains("Long"), "{told}");

    world.reeve(&["team", "remove", "core"]).refused("wrong_state");
    world.reeve(&["land", id(&run)]).json(0);
    world.reeve(&["team", "remove", "core"]).json(0);
    assert_eq!(world.reeve(&["team", "list"]).json(0), json!([]));
}

#[test]
fn a_teams_runs_share_its_seats_and_its_budget() {
    let world = World::new();
    let repo = checked(&world, "true");
    profile(&world, "slow", &format!("touch b; {}; done_", world.gate("go")));
    world.reeve(&["team", "create", "pair", "--role", "mason=slow", "--max-parallel", "1"]).json(0);
    let start = || repo.reeve(&["run", "Do it", "--team", "pair", "--factory", "quick", "--detach"]).json(0);
    let first = world.reaches(&start(), "running");
    let second =
        world.until(&start(), "its wait", |it| it["waiting"] == json!({"kind": "slot", "limit": 1, "of": "team"}));
    repo.run("touch c", &[]).json(0);

    // The first uses it all up, so the second stops before it has begun.
    world.reeve(&["team", "edit", "pair", "--max-time", "1ms"]).json(0);
    world.reeve(&["say", id(&first), "Go on"]).json(0);
    for run in [&first, &second] {
        assert_eq!(world.wait(run, 3)["approvals"][0]["subject"]["gauge"]["scope"], "team");
    }
    assert_eq!(world.show(&second)["instances"], json!([]));
    world.open("go");
    world.reeve(&["budget", id(&second), "--max-time", "1h"]).json(0);
    [&first, &second].iter().for_each(|run| drop(world.wait(run, 0)));
}

#[test]
fn a_step_has_its_own_budget_and_branches_spend_their_runs() {
    let world = World::new();
    let toml = "[role.maker]\n[[step]]\nid = 'one'\nrole = 'maker'\nbudget = { max_time = '1ms' }\non_success = 'fan'\n\
                [[step]]\nid = 'fan'\nbranches = ['a', 'b']\n[[step]]\nid = 'a'\nrole = 'maker'\n[[step]]\nid = 'b'\nrole = 'maker'\n";
    let repo = with_factory(checked(&world, "true"), toml);
    let maker = format!(
        "touch $REEVE_STEP; if [ $REEVE_STEP = one ]; then {}; else {}; fi; done_",
        world.gate("one"),
        world.gate("rest")
    );
    let run = repo.run(&roles(&[("maker", &maker)]), OWN).json(3);
    assert_eq!(run["approvals"][0]["subject"]["gauge"]["scope"], "step");
    world.open("one");
    world.reeve(&["budget", id(&run), "--max-time", "1h"]).json(0);

    let run = world.until(&run, "its branches", |it| column(&it["children"], "status") == ["running"; 2]);
    world.reeve(&["budget", id(&run), "--scope", "run", "--max-time", "1ms"]).json(0);
    world.until(&run, "both to stop", |it| {
        column(&it["children"], "status") == ["blocked"; 2] && it["status"] == "blocked"
    });
    world.open("rest");
    world.reeve(&["budget", text(&run["children"][0]["operation"]), "--max-time", "1h"]).json(0);
    assert_eq!(steps(&world.wait(&run, 0)), ["one", "fan"]);
}

#[test]
fn any_run_can_be_handed_to_another_agent_with_its_worktree_and_no_transcript() {
    let world = World::new();
    let repo = checked(&world, "true");
    profile(&world, "relief", "cat > told; done_");
    let stuck = format!("touch begun; echo private-thought; {}", world.gate("never"));
    for options in [&[][..], &["--factory", "quick"]] {
        let run = repo.start(&stuck, options);
        world.until_logged(&run, "private-thought");
        world.reeve(&["hand", id(&run), "nobody"]).refused("unknown_profile");
        world.reeve(&["hand", id(&run), "relief", "--note", "Mind the gap"]).json(0);
        let run = world.wait(&run, 0);
        assert_eq!(column(&run["instances"], "profile"), ["command", "relief"]);
        assert_eq!((text(&run["handoffs"][0]["from"]), text(&run["handoffs"][0]["to"])), ("command", "relief"));
        let told = world.worktree(&run).read("told");
        ["Do the work", "Mind the gap", "added \"begun\"", "hands this over from command"]
            .iter()
            .for_each(|it| assert_contains(&told, it));
        assert!(!told.contains("private-thought"));
        world.reeve(&["hand", id(&run), "relief"]).refused("invalid_request");
    }
}
