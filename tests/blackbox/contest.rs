//! Best-of-N: one objective to several agents.

use crate::harness::*;

/// Starts a run of these profiles, each a name and a command.
fn contest(repo: &Repo, profiles: &[(&str, &str)]) -> Value {
    let mut arguments = vec!["run", "Do the work", "--detach"];
    for (name, command) in profiles {
        repo.reeve(&["profile", "create", name, "--command", command]).json(0);
        arguments.extend(["--agent", name]);
    }
    repo.reeve(&arguments).json(0)
}

fn entrant(run: &Value, profile: &str) -> Value {
    json!({"id": items(&run["entrants"]).iter().find(|it| it["profile"] == profile).unwrap()["operation"]})
}

#[test]
fn the_best_change_is_taken_by_verdict_then_size_and_the_others_are_archived() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e bad");
    let profiles = [
        ("wrong", "touch bad"),
        ("risky", "echo x > AGENTS.md"),
        ("long", "seq 9 > long.py"),
        ("short", "echo turn >> short.py"),
    ];
    let run = world.wait(&contest(&repo, &profiles), 0);
    assert_eq!(column(&run["entrants"], "profile"), ["short", "long", "risky", "wrong"]);
    assert_eq!(run["winner"], entrant(&run, "short")["id"]);
    for loser in ["long", "risky", "wrong"] {
        let loser = world.until(&entrant(&run, loser), "its archive", |it| !it["archived"].is_null());
        assert!(!world.worktree(&loser).path.exists());
    }

    repo.reeve(&["say", id(&run), "Once more"]).json(0);
    world.wait(&run, 0);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "short.py");
    assert_eq!(repo.read("short.py"), "turn\nturn\n");

    repo.reeve(&["land", id(&entrant(&run, "long"))]).json(0);
    assert!(repo.has("long.py"));
}

#[test]
fn a_person_can_choose_without_waiting_for_the_rest() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = contest(&repo, &[("slow", "touch slow.py; sleep 600"), ("quick", "touch quick.py")]);
    let quick = world.reaches(&entrant(&run, "quick"), "review");
    assert_eq!(repo.reeve(&["choose", id(&run), id(&quick)]).json(0)["winner"], quick["id"]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "quick.py");
    assert!(world.processes().iter().all(|line| !line.contains("sleep 600")));
}

#[test]
fn cancelling_ends_every_entrant() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = contest(&repo, &[("one", "sleep 600"), ("two", "sleep 600")]);
    let entrants = ["one", "two"].map(|name| world.reaches(&entrant(&run, name), "running"));
    repo.reeve(&["cancel", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 1)["status"], "cancelled");
    assert_eq!(entrants.map(|it| world.show(&it)["status"].take()), ["cancelled"; 2]);
    assert!(world.processes().iter().all(|line| !line.contains("sleep 600")));
}

#[test]
fn a_contest_goes_on_after_a_crash() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let slow = format!("echo waiting; {}; echo 1 > short.py", world.gate("go"));
    let run = contest(&repo, &[("quick", "seq 9 > long.py"), ("slow", &slow)]);
    world.reaches(&entrant(&run, "quick"), "review");
    world.until_logged(&entrant(&run, "slow"), "waiting");
    world.crash();
    world.reaches(&run, "interrupted");
    world.open("go");
    repo.reeve(&["resume", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 0)["winner"], entrant(&run, "slow")["id"]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "short.py");
}
