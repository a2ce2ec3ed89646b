//! With no sandbox, Reeve says so, has agents ask, and keeps what it can of its promises.

use crate::harness::*;
use crate::lifecycle::{continues, stubborn};

/// A machine with every program but bubblewrap.
fn without_sandbox() -> World {
    let mut world = World::new();
    let bin = world.folder("bin").path;
    let programs = std::env::split_paths(&world.programs).flat_map(|folder| folder.read_dir().into_iter().flatten());
    for program in programs.flatten().filter(|program| program.file_name() != "bwrap") {
        // The first of a name stands.
        let _ = std::os::unix::fs::symlink(program.path(), bin.join(program.file_name()));
    }
    world.programs = bin.display().to_string();
    world.write("home/.profile", format!("PATH={}\n", world.programs));
    world
}

#[test]
fn doctor_says_why_the_sandbox_is_unusable_and_runs_then_ask_and_carry_a_warning() {
    let mut world = World::new();
    let healthy = world.reeve(&["doctor"]).json(0);
    let problems = items(&healthy["probes"]).iter().filter(|probe| probe["problem"].is_object());
    assert_eq!(problems.map(|probe| text(&probe["name"])).collect::<Vec<_>>(), ["keyring"], "{healthy}");
    let confined = world.repo("first").run("true", &[]).json(0);
    assert_eq!((text(&confined["permissions"]), &confined["unconfined"]), ("auto", &json!(false)));
    world.reeve(&["stop"]).json(0);

    world.folder("bin").script("bwrap", "echo 'bwrap: No permissions to create a new namespace' >&2; exit 1");
    world.programs = format!("{}:{}", world.path("bin").display(), world.programs);
    let printed = world.reeve(&["doctor"]).exits(1).stdout();
    ["✗ sandbox", "No permissions", "`ask`"].iter().for_each(|part| assert_contains(&printed, part));
    let repo = world.repo("app").check("true");
    assert_contains(&repo.run("touch b.txt", &["--land"]).exits(0).stderr, "warning: ");
    let run = repo.reeve(&["list"]).json(0)[0].take();
    assert_eq!((text(&run["permissions"]), &run["unconfined"]), ("ask", &json!(true)));
    assert_contains(&run["warnings"].to_string(), "sandbox");
    let unasked = repo.run("true", &["--permissions", "auto"]).json(0);
    assert_eq!(unasked["permissions"], "auto");
    repo.reeve(&["profile", "create", "planner", "--command", "true", "--permissions", "plan"]).json(0);
    repo.reeve(&["run", "Go", "--agent", "planner"]).refused("sandbox_unavailable");
    repo.reeve(&["hand", id(&unasked), "planner"]).refused("sandbox_unavailable");
}

#[test]
fn an_unconfined_tree_still_ends_with_its_run_and_with_a_killed_supervisor() {
    let world = without_sandbox();
    let repo = world.repo("app").check("true");
    assert_eq!(repo.run("sleep 600 & (setsid sleep 600 &)", &[]).json(0)["unconfined"], true);
    assert_eq!(world.processes(), [""; 0]);
    repo.reeve(&["kill", id(&stubborn(&repo))]).json(0);
    assert_eq!(world.processes(), [""; 0]);

    let run = stubborn(&repo);
    world.crash();
    eventually("the agent to die too", || world.processes().is_empty().then_some(()));
    continues(&repo, &run, "resume");
}

#[test]
fn the_socket_refuses_an_unconfined_agent_its_orphans_and_its_checks() {
    let world = without_sandbox();
    let repo = world.repo("app");
    let waiting = repo.run("touch b.txt", &[]).json(3);
    let reeve = world.reeve(&[]).command.get_program().display().to_string();
    let approve = format!("env -i REEVE_HOME={} {reeve} approve {}", world.data.display(), id(&waiting));
    let agent = format!(
        "{approve}; echo $? > direct; (setsid sh -c '{approve}; echo $? > orphan' &)
         until [ -s orphan ]; do sleep 0.05; done"
    );
    let run = repo.run(&agent, &["--check", &format!("! {approve}")]).json(0);
    assert_eq!(["direct", "orphan"].map(|file| world.worktree(&run).read(file)), ["1\n"; 2]);
    assert_contains(&world.logs(&run), "takes no commands from an agent");
    assert_eq!(world.show(&waiting), waiting);

    let mut person = world.command("sh");
    person.args(["-c", &approve]);
    Run::new(person).exits(0);
}
