//! Pull requests, issues and existing work, with the real `gh` against a stand-in for GitHub.

mod existing;
mod failures;
mod others;
mod pulls;
mod stacks;

use crate::harness::*;

/// Polls so seldom that only a test's own commands look at a pull request.
const UNHURRIED: &str = "poll = '1h'";

/// A published repository whose runs land by pull request, with these lines under `[pull_request]`.
fn published<'a>(world: &'a World, hub: &GitHub, keys: &str) -> Repo<'a> {
    publish(world.repo("app"), hub, &format!("[pull_request]\n{keys}"))
}

fn publish<'a>(repo: Repo<'a>, hub: &GitHub, settings: &str) -> Repo<'a> {
    let checks = "[[check]]\nname = 'test'\nrun = 'test -z \"$GH_TOKEN\"'\n[gate]\nwarm = false\nauto_land = true";
    let repo = repo.policy(&format!("land = 'pr'\n{settings}\n{checks}\n"));
    hub.publish(&repo);
    repo
}

/// Runs a command on a run, such as `pr show`, which must exit with this code.
#[track_caller]
fn on(world: &World, command: &str, run: &Value, code: i32) -> Value {
    world.reeve(&command.split(' ').chain([id(run)]).collect::<Vec<_>>()).json(code)
}

fn number(run: &Value) -> u64 {
    run["upstream"]["pull"]["number"].as_u64().unwrap_or_else(|| panic!("no pull request: {run}"))
}

fn pushed(run: &Value) -> &str {
    text(&run["upstream"]["head"])
}

/// Has a teammate add a commit to a branch of the remote, and returns it.
fn push_to(mate: &Repo, branch: &str, files: &[(&str, &str)]) -> String {
    mate.git(&["fetch", "--quiet"]);
    mate.git(&["checkout", "--quiet", "--detach", &format!("origin/{branch}")]);
    let commit = mate.commit(files);
    mate.git(&["push", "--quiet", "origin", &format!("HEAD:refs/heads/{branch}")]);
    commit
}

/// Moves the protected branch, as a merge would.
fn advance_main(world: &World, hub: &GitHub, mate: &Repo, files: &[(&str, &str)]) -> String {
    mate.git(&["fetch", "--quiet"]);
    mate.git(&["push", "--quiet", "--force", "origin", "origin/main:refs/heads/next"]);
    let commit = push_to(mate, "next", files);
    hub.remote(world).git(&["update-ref", "refs/heads/main", &commit]);
    commit
}
