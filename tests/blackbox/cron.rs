//! Runs that start by the clock.

use crate::harness::*;

/// It does not come while a test runs, unless its stored time is set back.
const SELDOM: &str = "17 3 29 2 *";
/// 03:17 UTC on 29 February 2020.
const LONG_AGO: u64 = 1_582_946_220_000;

fn add(repo: &Repo, name: &str, cron: &str, agent: &str, options: &[&str]) -> Run {
    repo.reeve(&[&["cron", "add", name, cron, "Do the work", "--command", agent, "--tz", "UTC"], options].concat())
}

fn until_fired(world: &World, name: &str, holds: impl Fn(&[Value]) -> bool) -> Vec<Value> {
    let mut socket = world.socket();
    eventually("a firing", || {
        let all = socket.call("schedule.list", json!({}));
        let firings = items(&items(&all).iter().find(|it| it["name"] == name).unwrap()["firings"]);
        holds(firings).then(|| firings.to_vec())
    })
}

fn stop_and_miss(world: &World) {
    world.reeve(&["stop"]).json(0);
    world.database().execute("UPDATE schedules SET body = json_set(body, '$.next[0]', ?)", [LONG_AGO as i64]).unwrap();
}

fn run_of(firing: &Value) -> Value {
    json!({"id": firing["operation"]})
}

#[test]
fn a_schedule_starts_its_run_with_no_client_and_skips_while_that_is_under_way() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let agent = format!("touch started; {}; echo two > b.txt", world.gate("go"));
    add(&repo, "often", "* * * * * *", &agent, &["--land", "--max-time", "1h"]).json(0);
    let firings = until_fired(&world, "often", |firings| firings.len() > 1);
    let (skipped, started) = (&firings[0], firings.last().unwrap());
    assert_eq!((text(&started["outcome"]), text(&skipped["outcome"])), ("started", "overlapped"));
    assert_eq!(skipped["operation"], started["operation"]);

    let paused = repo.reeve(&["cron", "pause", "often"]).json(0);
    assert_eq!(paused["next"], json!([]));
    world.open("go");
    assert_eq!(world.reaches(&run_of(started), "landed")["budget"]["time_ms"], 3_600_000);
    assert_eq!(items(&repo.reeve(&["list"]).json(0)).len(), 1);
    assert_contains(&repo.reeve(&["cron", "show", "often"]).exits(0).stdout(), "The run before it was still under way");

    repo.reeve(&["cron", "resume", "often"]).json(0);
    until_fired(&world, "often", |firings| firings.iter().any(|it| it["operation"] != started["operation"]));
    repo.reeve(&["cron", "remove", "often"]).json(0);
    assert_eq!(repo.reeve(&["cron", "list"]).json(0), json!([]));
}

#[test]
fn missed_times_are_made_up_for_once_or_skipped_and_a_refusal_is_recorded() {
    let world = World::new();
    let repo = world.repo("app");
    repo.git(&["branch", "gone"]);
    add(&repo, "once", SELDOM, "true", &[]).json(0);
    add(&repo, "skip", SELDOM, "true", &["--missed", "skip"]).json(0);
    add(&repo, "broken", SELDOM, "true", &["--base", "gone"]).json(0);
    stop_and_miss(&world);
    repo.git(&["branch", "-d", "gone"]);

    let [once, skip, broken] =
        ["once", "skip", "broken"].map(|name| json!(until_fired(&world, name, |it| !it.is_empty())));
    assert_eq!([&once, &skip, &broken].map(|it| column(it, "outcome")), [["started"], ["missed"], ["failed"]]);
    assert_contains(text(&broken[0]["detail"]), "gone");
    assert_eq!(skip[0]["due"], LONG_AGO);
    world.reaches(&run_of(&once[0]), "completed");
    assert_eq!(items(&repo.reeve(&["list"]).json(0)).len(), 1);
}

#[test]
fn a_schedule_pauses_itself_once_ten_of_its_runs_are_unattended() {
    let world = World::new();
    let repo = world.repo("app");
    add(&repo, "failing", SELDOM, "exit 1", &["--overlap", "allow"]).json(0);
    (0..10).for_each(|_| drop(repo.reeve(&["cron", "run", "failing"]).json(0)));
    stop_and_miss(&world);
    assert_contains(text(&until_fired(&world, "failing", |it| it.len() > 10)[0]["detail"]), "last 10 runs");
    assert_eq!(repo.reeve(&["cron", "show", "failing"]).json(0)["paused"], true);
}

#[test]
fn a_crash_neither_loses_a_time_nor_fires_it_twice() {
    for point in ["schedule.due", "schedule.intended"] {
        let world = World::new();
        let repo = world.repo("app");
        add(&repo, "nightly", SELDOM, "true", &[]).json(0);
        stop_and_miss(&world);
        assert_eq!(world.reeve(&["serve"]).env("REEVE_CRASH_AT", point).output().code, -1);

        until_fired(&world, "nightly", |firings| !firings.is_empty());
        // Times are served in order of name, so this one shows that the other has been looked at again.
        add(&repo, "witness", "* * * * * *", &world.gate("never"), &[]).json(0);
        until_fired(&world, "witness", |firings| !firings.is_empty());
        assert_eq!(until_fired(&world, "nightly", |_| true).len(), 1, "{point}");
        assert_eq!(items(&repo.reeve(&["list"]).json(0)).len(), 2, "{point}");
    }
}

#[test]
fn a_schedule_is_checked_when_it_is_added_and_shows_its_times_in_its_zone() {
    let world = World::new();
    let repo = world.repo("app");
    for cron in ["every day", "61 * * * *", "0 0 30 2 *", ""] {
        add(&repo, "bad", cron, "true", &[]).refused("invalid_request");
    }
    let with = |options: &[&str]| repo.reeve(&[&["cron", "add", "tokyo", SELDOM, "Tidy up"], options].concat());
    with(&["--command", "true", "--tz", "Mars/Olympus"]).refused("invalid_request");
    with(&["--agent", "nobody", "--tz", "UTC"]).refused("unknown_profile");
    with(&["--command", "true", "--tz", "UTC", "--factory", "none"]).refused("not_found");

    let options = ["--command", "true", "--tz", "asia/tokyo", "--factory", "quick"];
    let added = with(&options).json(0);
    assert_eq!((text(&added["time_zone"]), text(&added["run"]["base"])), ("Asia/Tokyo", "main"));
    assert!(items(&added["next"]).iter().all(|time| time.as_u64().unwrap() / 60_000 % 1440 == 18 * 60 + 17));
    assert_contains(&repo.reeve(&["cron", "show", "tokyo"]).exits(0).stdout(), "-02-29 03:17 JST");
    with(&options).refused("already_exists");

    assert_eq!(repo.reeve(&["cron", "run", "tokyo"]).json(0)["flow"]["factory"], "quick");
    let replaced = with(&[&options[..4], &["--replace"]].concat()).json(0);
    assert_eq!((&replaced["run"]["factory"], items(&replaced["firings"]).len()), (&Value::Null, 1));
}
