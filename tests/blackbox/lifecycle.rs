//! Runs and supervisors end cleanly, however they end.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

/// Its first turn leaves children everywhere and never ends; its second finishes.
const STUBBORN: &str = "
    if [ -e first.txt ]; then echo second > second.txt; exit; fi
    echo first > first.txt; trap '' TERM
    sleep 600 & setsid sleep 600 & (setsid sleep 600 &)
    echo ready; wait";

pub fn stubborn(repo: &Repo) -> Value {
    let run = repo.start(STUBBORN, &["--land"]);
    repo.world.until_logged(&run, "ready");
    eventually("its children", || {
        (repo.world.processes().iter().filter(|it| *it == "sleep 600").count() == 3).then_some(())
    });
    run
}

pub fn continues(repo: &Repo, run: &Value, command: &str) {
    repo.reeve(&[command, id(run)]).json(0);
    let run = repo.world.wait(run, 0);
    assert_eq!(items(&run["instances"]).len(), 2);
    if run["status"] == "review" {
        repo.reeve(&["land", id(&run)]).json(0);
    }
    assert_eq!(repo.read("first.txt") + &repo.read("second.txt"), "first\nsecond\n");
}

#[test]
fn cancel_kill_and_interrupt_end_the_whole_process_tree_and_keep_the_work() {
    let cases = [
        ("cancel", "cancelled", 1, "retry"),
        ("kill", "cancelled", 1, "retry"),
        ("interrupt", "interrupted", 3, "resume"),
    ];
    for (halt, status, code, again) in cases {
        let world = World::new();
        let repo = world.repo("app").check("true");
        let run = stubborn(&repo);
        assert_eq!(repo.reeve(&[halt, id(&run)]).json(0)["status"], status);
        assert_eq!(world.processes(), [""; 0], "{halt}");
        assert_eq!(items(&world.wait(&run, code)["changes"][0]["checkpoints"]).len(), 1);
        continues(&repo, &run, again);
    }
}

#[test]
fn cancel_lets_the_agent_clean_up_first() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.start("trap 'echo tidy > tidy.txt; exit' TERM; echo ready; sleep 600 & wait", &[]);
    world.until_logged(&run, "ready");
    repo.reeve(&["cancel", id(&run)]).json(0);
    assert_contains(&repo.reeve(&["diff", id(&run)]).exits(0).stdout(), "+tidy");
}

#[test]
fn what_a_finished_agent_left_running_ends_with_it() {
    let world = World::new();
    let repo = world.repo("app");
    assert_eq!(repo.run("sleep 600 & setsid sleep 600 &", &[]).json(0)["status"], "completed");
    assert_eq!(world.processes(), [""; 0]);
}

#[test]
fn a_killed_supervisor_leaves_no_process_and_its_run_resumes() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = stubborn(&repo);
    world.crash();
    eventually("the agents to die too", || world.processes().is_empty().then_some(()));

    let found = world.wait(&run, 3);
    assert_eq!((text(&found["status"]), column(&found["instances"], "status")), ("interrupted", vec!["lost"]));
    continues(&repo, &run, "resume");
}

#[test]
fn a_crash_while_a_sandbox_is_starting_leaves_no_process() {
    let world = World::new();
    let repo = world.repo("app").check("sleep 600");
    for delay in [0, 2, 5, 10, 20] {
        let mut socket = world.socket();
        let pid = world.supervisor();
        let updates = socket.stream("state.follow", json!({}));
        repo.start("touch b.txt", &[]);
        while socket.item(updates)["records"][0]["record"]["changes"][0]["checks"][0]["status"] != "running" {}
        // The window is the few milliseconds that bubblewrap spends on its mounts.
        std::thread::sleep(std::time::Duration::from_millis(delay));
        world.crash_at_once(pid);
        eventually("everything to die", || world.all_processes().is_empty().then_some(()));
    }
}

#[test]
fn a_crash_during_the_checks_lands_nothing_and_does_not_repeat_the_agent() {
    let world = World::new();
    let repo = world.repo("app").check(&world.gate("go"));
    let before = repo.head();
    let run = repo.start("echo once >> b.txt", &["--land"]);
    world.until(&run, "the check to run", |run| run["changes"][0]["checks"][0]["status"] == "running");
    world.crash();
    eventually("the check to die too", || world.processes().is_empty().then_some(()));
    assert_eq!(repo.head(), before);

    world.open("go");
    if repo.reeve(&["wait", id(&run)]).output().code == 3 {
        repo.reeve(&["resume", id(&run)]).json(0);
    }
    assert_eq!(world.wait(&run, 0)["status"], "landed");
    assert_eq!(repo.read("b.txt"), "once\n");
}

#[test]
fn stop_returns_when_everything_has_gone_and_loses_nothing() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let reviewed = repo.run("touch b.txt", &[]).json(0);
    let working = stubborn(&repo);
    let pid = world.supervisor();

    assert_eq!(world.reeve(&["stop"]).json(0), json!({"stopped": true, "pid": pid}));
    assert_eq!(world.all_processes(), []);
    world.reeve(&["status"]).refused("unavailable");
    assert_eq!(world.reeve(&["stop"]).json(0)["stopped"], false);

    assert_eq!(world.show(&reviewed), reviewed);
    assert_eq!(world.show(&working)["status"], "interrupted");
    continues(&repo, &working, "resume");
}

#[test]
fn clients_that_race_share_one_supervisor_also_while_one_stops() {
    let world = World::new();
    for round in 0..3 {
        let stop = (round > 0).then(|| {
            let mut socket = world.socket();
            socket.call("stop", json!({}));
            socket
        });
        let clients: Vec<_> = (0..8).map(|_| world.reeve(&["workspace", "list", "--json"]).spawn()).collect();
        for output in clients.into_iter().map(Output::of) {
            assert_eq!((output.code, output.stderr.as_str()), (0, ""));
        }
        drop(stop);
        eventually("the others to give way", || (world.all_processes().len() == 1).then_some(()));
    }
    let pid = world.supervisor();
    world.reeve(&["serve"]).refused("already_exists");
    assert_eq!(world.supervisor(), pid);
}

#[test]
fn the_supervisor_holds_on_to_nothing_of_the_shell_that_started_it() {
    let world = World::new();
    let mut shell = world.command("sh");
    shell.args(["-c", "\"$0\" workspace list 7>&1 | cat"]).arg(world.reeve(&[]).command.get_program());
    // This returns only once every copy of the pipe is closed.
    Run::new(shell).exits(0);
    let pid = world.supervisor();
    assert_eq!(fs::read_link(format!("/proc/{pid}/cwd")).unwrap().to_str(), Some("/"));
    let pid = rustix::process::Pid::from_raw(pid as i32);
    assert_eq!(rustix::process::getsid(pid).ok(), pid);
}

#[test]
fn any_data_folder_works_however_long_and_is_the_owners_alone() {
    let mut world = World::new();
    world.data = world.path(&format!("{0}/{0}/数据 here", "long".repeat(40)));
    let repo = world.repo("app").check("true");
    assert_eq!(repo.run("touch b.txt", &["--land"]).json(0)["status"], "landed");
    let mode = |name| fs::metadata(world.data.join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("."), mode("supervisor.sock")), (0o700, 0o600));
}

#[test]
fn a_relative_data_folder_is_taken_from_the_callers_directory() {
    let world = World::new();
    world.reeve(&["workspace", "list"]).env("REEVE_HOME", "data").json(0);
    assert_eq!(world.reeve(&["status"]).json(0)["home"], world.data.to_str().unwrap());
}

#[test]
fn pause_freezes_the_whole_tree_and_resume_goes_on_with_the_same_process() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let tick = "while :; do echo >> ticks; sleep 0.02; done";
    let agent = format!("(setsid sh -c '{tick}' &); until [ -s ticks ]; do sleep 0.02; done; echo ready");
    let run = repo.start(&format!("{agent}; {}; touch done", world.gate("go")), &["--land"]);
    world.until_logged(&run, "ready");

    let paused = repo.reeve(&["pause", id(&run)]).json(0);
    assert_eq!((text(&paused["status"]), column(&paused["instances"], "status")), ("paused", vec!["paused"]));
    let worktree = world.worktree(&run);
    let ticks = worktree.read("ticks");
    world.open("go");
    // A whole run takes as long as many ticks.
    repo.run("touch b.txt", &["--land"]).json(0);
    assert_eq!((worktree.read("ticks"), worktree.has("done")), (ticks, false));
    world.wait(&run, 3);
    assert_eq!(column(&repo.reeve(&["inbox"]).json(0), "status"), ["paused"]);

    repo.reeve(&["resume", id(&run)]).json(0);
    assert_eq!(column(&world.wait(&run, 0)["instances"], "status"), ["completed"]);
    assert!(repo.has("done"));
}

#[test]
fn a_frozen_tree_ends_with_its_run_and_with_the_supervisor() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let cancelled = stubborn(&repo);
    repo.reeve(&["pause", id(&cancelled)]).json(0);
    repo.reeve(&["kill", id(&cancelled)]).json(0);
    assert_eq!(world.processes(), [""; 0]);

    let run = stubborn(&repo);
    repo.reeve(&["pause", id(&run)]).json(0);
    world.crash();
    eventually("the frozen agent to die too", || world.processes().is_empty().then_some(()));
    continues(&repo, &run, "resume");
}

#[test]
fn a_pause_during_the_checks_ends_them_and_they_start_over() {
    let world = World::new();
    let repo = world.repo("app").check(&world.gate("go"));
    let run = repo.start("echo once >> b.txt", &["--land"]);
    world.until(&run, "the check to run", |run| run["changes"][0]["checks"][0]["status"] == "running");
    assert_eq!(repo.reeve(&["pause", id(&run)]).json(0)["status"], "paused");
    eventually("the check to end", || world.processes().is_empty().then_some(()));
    world.open("go");
    repo.reeve(&["resume", id(&run)]).json(0);
    assert_eq!((text(&world.wait(&run, 0)["status"]), repo.read("b.txt")), ("landed", "once\n".into()));
}

#[test]
fn resuming_the_paused_checks_of_a_failed_run_starts_no_agent() {
    let world = World::new();
    let repo = world.repo("app").check(&world.gate("go"));
    let run = repo.run("touch b.txt; exit 1", &[]).json(1);
    world.socket().call("operation.verify", json!({"operation": id(&run)}));
    world.until(&run, "the check to run", |run| run["changes"][0]["checks"][0]["status"] == "running");
    repo.reeve(&["pause", id(&run)]).json(0);
    world.open("go");
    repo.reeve(&["resume", id(&run)]).json(0);
    assert_eq!(column(&world.wait(&run, 0)["instances"], "status"), ["failed"]);
}
