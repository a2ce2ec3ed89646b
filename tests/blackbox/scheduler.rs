//! Which run starts when, and the watch that is kept on those that work.

use crate::harness::*;

fn holder(repo: &Repo) -> Value {
    let run = repo.start(&repo.world.gate("go"), &[]);
    repo.world.reaches(&run, "running")
}

/// Starts a run, and returns it once it says why it waits.
fn waiter(repo: &Repo, agent: &str, options: &[&str]) -> Value {
    let run = repo.world.until(&repo.start(agent, options), "a reason to wait", |run| run["waiting"].is_object());
    assert_eq!((text(&run["status"]), &run["instances"]), ("queued", &json!([])));
    run
}

#[test]
fn queued_runs_start_by_priority_and_then_in_order_and_a_paused_one_is_passed_over() {
    let world = World::new();
    world.configure("[scheduler]\nmax_agents = 1\n");
    let repo = world.repo("app");
    holder(&repo);
    let [low, first, second, raised, held] =
        ["-1", "0", "0", "0", "9"].map(|priority| waiter(&repo, "true", &["--priority", priority]));
    assert_eq!(low["waiting"], json!({"kind": "slot", "limit": 1, "of": "all"}));
    assert_contains(&repo.reeve(&["list"]).exits(0).stdout(), "queued, waits its turn");
    repo.reeve(&["schedule", id(&raised), "--priority", "5"]).json(0);
    repo.reeve(&["pause", id(&held)]).json(0);

    world.open("go");
    world.wait(&low, 0);
    repo.reeve(&["resume", id(&held)]).json(0);
    let turns = [raised, first, second, low, held].map(|run| world.wait(&run, 0)["instances"][0].take());
    let times = turns.iter().flat_map(|turn| [turn["started_at"].as_u64(), turn["ended_at"].as_u64()]);
    assert!(times.is_sorted(), "{turns:?}");
}

#[test]
fn a_workspace_a_runtime_and_the_free_memory_each_limit_who_starts() {
    let cases = [
        ("max_per_workspace = 1", json!({"kind": "slot", "limit": 1, "of": "workspace"})),
        ("max_per_runtime = { command = 1 }", json!({"kind": "slot", "limit": 1, "of": "runtime"})),
        ("min_free_memory = '900 TB'", json!({"kind": "memory"})),
    ];
    for (limit, reason) in cases {
        let world = World::new();
        world.configure(format!("[scheduler]\n{limit}\n"));
        let repo = world.repo("app");
        holder(&repo);
        let run = waiter(&repo, "true", &[]);
        assert_eq!(run["waiting"], reason);
        if reason["of"] == "workspace" {
            world.repo("other").run("true", &[]).json(0);
        }
        world.open("go");
        assert_eq!(world.wait(&run, 0)["waiting"], Value::Null);
    }
}

#[test]
fn a_run_that_follows_another_starts_from_what_that_landed() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.run("true", &["--after", "zzzz"]).refused("not_found");
    let first = repo.run("echo two > b.txt", &[]).json(0);
    let second = waiter(&repo, "cp b.txt c.txt", &["--after", &id(&first)[..8], "--land"]);
    assert_eq!(second["waiting"], json!({"kind": "after", "operation": id(&first)}));
    assert_contains(
        &repo.reeve(&["show", id(&second)]).exits(0).stdout(),
        &format!("Waiting for {}", &id(&first)[..8]),
    );
    let impatient = waiter(&repo, "test ! -e b.txt", &["--after", id(&first)]);
    repo.reeve(&["schedule", id(&impatient), "--now"]).json(0);
    assert_eq!(world.wait(&impatient, 0)["status"], "completed");

    repo.reeve(&["land", id(&first)]).json(0);
    assert_eq!((text(&world.wait(&second, 0)["status"]), repo.read("c.txt")), ("landed", "two\n".into()));
}

#[test]
fn a_run_fails_with_the_one_that_it_follows_and_a_retry_drops_the_wait() {
    let world = World::new();
    let repo = world.repo("app");
    let first = holder(&repo);
    let second = waiter(&repo, "true", &["--after", id(&first)]);
    repo.reeve(&["cancel", id(&first)]).json(0);
    assert_contains(text(&world.wait(&second, 1)["failure"]["message"]), &id(&first)[..8]);
    repo.reeve(&["retry", id(&second)]).json(0);
    assert_eq!(world.wait(&second, 0)["status"], "completed");
}

#[test]
fn a_silent_agent_is_flagged_and_not_stopped_and_the_flag_goes_when_it_speaks() {
    let world = World::new();
    world.configure("[scheduler]\nsilent_after = '1s'\n");
    let repo = world.repo("app");
    let run = repo.start(&format!("{}; while :; do echo alive; sleep 0.1; done", world.gate("go")), &[]);
    assert_eq!(world.until(&run, "the flag", |run| run["silent_since"].is_u64())["status"], "running");
    assert_contains(&repo.reeve(&["list"]).exits(0).stdout(), "running, silent for");
    world.open("go");
    assert_eq!(world.until(&run, "the flag to go", |run| run["silent_since"].is_null())["status"], "running");
}
