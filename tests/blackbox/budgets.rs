//! At a limit the agent stops, its work is kept, and a person decides. Money and tokens need a real agent.

use crate::harness::*;

/// An agent's time runs while its sandbox starts, and must last until it has written its file, on a busy machine too.
const TIME: &str = "4 sec";

/// Its first turn does this and never ends; its second finishes.
fn agent(first: &str) -> String {
    format!("if [ -e b.txt ]; then exit; fi; echo work > b.txt; {first}\nsleep 600")
}

#[track_caller]
fn assert_stopped_at(repo: &Repo, run: &Value, scope: &str, measure: &str) {
    let gauge = &run["approvals"][0]["subject"]["gauge"];
    assert_eq!([&run["status"], &gauge["scope"], &gauge["measure"]], ["blocked", scope, measure], "{run}");
    assert!(gauge["used"].as_f64() >= gauge["limit"].as_f64());
    assert_eq!(repo.world.processes().iter().find(|line| line.contains("sleep")), None);
    assert_contains(&repo.reeve(&["diff", id(run)]).exits(0).stdout(), "+work");
}

#[test]
fn a_run_is_stopped_at_its_time_limit_and_goes_on_once_that_is_raised() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run(&agent(""), &["--max-time", TIME, "--land"]).json(3);
    assert_stopped_at(&repo, &run, "run", "time");
    assert_contains(&repo.reeve(&["inbox"]).exits(0).stdout(), "the run's time limit");
    assert_contains(&repo.reeve(&["list"]).exits(0).stdout(), "at its limit");

    world.crash();
    assert_stopped_at(&repo, &world.show(&run), "run", "time");
    let gauges = repo.reeve(&["budget", id(&run), "--max-time", "1h"]).json(0);
    let time = items(&gauges).iter().find(|it| it["measure"] == "time").unwrap();
    assert!(time["limit"] == 3_600_000.0 && time["used"].as_f64() >= Some(4000.0), "{time}");
    assert_eq!(world.wait(&run, 0)["status"], "landed");

    let spend = world.reeve(&["spend", "--days", "2"]).json(0);
    let spent: u64 = items(&spend["spend"]).iter().map(|it| it["time_ms"].as_u64().unwrap()).sum();
    assert!(spent >= 4000 && items(&spend["days"]).len() == 2, "{spend}");
    let chart = world.reeve(&["spend"]).exits(0).stdout();
    ["By day", "By agent", "app  █", "cost unknown"].iter().for_each(|part| assert_contains(&chart, part));
}

#[test]
fn a_run_that_nears_a_limit_is_warned_of_once_and_goes_on() {
    let world = World::new();
    let repo = world.repo("app");
    let agent = agent("for n in $(seq 40); do sleep 600 & done");
    repo.reeve(&["profile", "create", "forks", "--command", &agent, "--max-processes", "50"]).json(0);
    let run = repo.reeve(&["run", "Work", "--agent", "forks", "--detach"]).json(0);
    let near = world.until(&run, "a warning", |run| run["nearing"] != json!([]));
    assert_eq!((text(&near["status"]), &near["nearing"][0]["limit"]), ("running", &json!(50.0)));
    assert_contains(&repo.reeve(&["list"]).exits(0).stdout(), "near the instance's process limit");
    assert_contains(&repo.reeve(&["budget", id(&run)]).exits(0).stdout(), "of the instance's 50 processes");
    repo.reeve(&["kill", id(&run)]).json(0);
    assert_eq!(world.logs(&run).matches("Near a limit").count(), 1);
}

#[test]
fn a_person_at_the_terminal_types_the_new_limit() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let mut console = repo.run(&agent(""), &["--max-time", TIME, "--land"]).console();
    console.expect("[c]ancel the run");
    console.send("soon\r");
    console.expect("expected a duration");
    console.send("10 min\r");
    assert_eq!((console.exit_code(), repo.read("b.txt")), (0, "work\n".into()));
    assert_eq!(repo.reeve(&["list"]).json(0)[0]["raised"][0]["limit"], 600_000.0);
}

#[test]
fn too_many_processes_or_too_much_memory_stop_an_instance() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = |name: &str, first: &str, limit: [&str; 2]| {
        repo.reeve(&[&["profile", "create", name, "--command", &agent(first)], &limit[..]].concat()).json(0);
        repo.reeve(&["run", "Work", "--agent", name]).json(3)
    };
    let forks = run("forks", "for n in $(seq 30); do setsid sleep 600 & done", ["--max-processes", "20"]);
    assert_stopped_at(&repo, &forks, "instance", "processes");
    assert_eq!(repo.reeve(&["reject", id(&forks)]).json(0)["id"], forks["id"]);
    assert_eq!(world.wait(&forks, 1)["status"], "cancelled");

    let hog = "python3 -c 'import time; held = b\"x\" * (80 << 20); time.sleep(600)'";
    let hog = run("hog", hog, ["--max-memory", "64MiB"]);
    assert_stopped_at(&repo, &hog, "instance", "memory");
    assert_eq!(repo.reeve(&["verify", id(&hog)]).json(0)["verdict"]["decision"], "commit");
}

#[test]
fn a_limit_for_the_day_or_the_workspace_holds_across_runs() {
    for scope in ["day", "workspace"] {
        let world = World::new();
        let limit =
            |table: &str, of: &str| format!("[{table}]\nmax_time = '{}'\n", if of == scope { TIME } else { "1h" });
        world.configure(limit("budget.day", "day"));
        let repo = world.repo("app").policy(&limit("budget", "workspace"));
        let first = repo.run(&agent(""), &[]).json(3);
        assert_stopped_at(&repo, &first, scope, "time");

        world.reeve(&["stop"]).json(0);
        let second = repo.run("touch c.txt", &[]).json(3);
        assert_eq!((text(&second["status"]), &second["instances"]), ("blocked", &json!([])));
        let elsewhere = world.repo("other").run("true", &[]).output();
        assert_eq!(elsewhere.code, if scope == "day" { 3 } else { 0 });
        repo.reeve(&["budget", id(&second), "--max-time", "10m"]).json(0);
        assert_eq!(world.wait(&second, 3)["status"], "review");
    }
}

#[test]
fn approving_raises_the_limit_to_what_was_proposed() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("touch b.txt; sleep 600", &["--max-time", "1s"]).json(3);
    let proposed = &run["approvals"][0]["subject"]["proposed"];
    repo.reeve(&["approve", id(&run), "--land"]).refused("wrong_state");
    repo.reeve(&["approve", id(&run)]).json(0);
    assert_eq!(&world.wait(&run, 3)["approvals"][0]["subject"]["gauge"]["limit"], proposed);
}

#[test]
fn a_limit_that_cannot_be_measured_says_so_first_and_a_malformed_one_starts_nothing() {
    let world = World::new();
    let repo = world.repo("app");
    for bad in ["--max-usd=0", "--max-usd=-1", "--max-usd=1,5", "--max-usd=none", "--max-tokens=many", "--max-time=10"]
    {
        assert_contains(&repo.run("true", &[bad]).exits(2).stderr, "expected");
    }
    assert_eq!(repo.reeve(&["list"]).json(0), json!([]));

    let printed = repo.run("true", &["--max-usd", "$5", "--max-tokens", "200k"]).exits(0).stderr;
    assert!(printed.starts_with("warning: "), "{printed}");
    let run = repo.reeve(&["list"]).json(0)[0].take();
    assert_eq!((&run["budget"]["usd"], &run["budget"]["tokens"]), (&json!(5.0), &json!(200_000)));
    assert!(!items(&run["warnings"]).is_empty() && run["usage"]["cost_usd"].is_null());
}

#[test]
fn a_new_daily_limit_in_the_settings_takes_the_place_of_todays_raise() {
    let world = World::new();
    world.configure("[budget.day]\nmax_time = '1h'\n");
    let repo = world.repo("app");
    let run = world.reaches(&repo.start(&world.gate("go"), &[]), "running");
    let limit = || {
        let gauges = world.reeve(&["spend"]).json(0)["gauges"].take();
        items(&gauges).iter().find(|it| it["measure"] == "time").unwrap()["limit"].clone()
    };
    repo.reeve(&["budget", id(&run), "--max-time", "5h", "--scope", "day"]).json(0);
    assert_eq!(limit(), 18_000_000.0);
    world.configure("[budget.day]\nmax_time = '2h'\n");
    assert_eq!(limit(), 7_200_000.0);
}
