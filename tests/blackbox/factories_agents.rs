//! The factory `standard` with a real CLI of another vendor in each role. Only the model is scripted.

use crate::agents::{installed, shell_waits, write};
use crate::factories::{checked, steps, through_crashes};
use crate::harness::*;

const CAST: [&str; 8] =
    ["--role", "scout=gemini", "--role", "mason=codex", "--role", "sentinel=claude", "--role", "verity=opencode"];

/// Returns the objective that plays it.
fn script(name: &str) -> String {
    let hand_off = |args: Value| json!({"tool": "submit_handoff", "args": args});
    let by_codex =
        |summary: &str| json!({"tool": "mcp__reeve__submit_handoff", "args": {"outcome": "done", "summary": summary}});
    let tie = json!({"criterion": "The heron is grey", "evidence": "test"});
    let cases = [
        (
            vec!["You are Scout"],
            json!([hand_off(
                json!({"outcome": "done", "summary": "Paint the bird", "criteria": ["The heron is grey"]})
            )]),
        ),
        (
            vec!["You are Mason", "It is white"],
            json!([{"shell": "echo grey > heron.txt", "args": shell_waits("codex")}, by_codex("Second coat")]),
        ),
        (vec!["You are Mason", "Paint the bird"], json!([write("heron.txt", "white\n"), by_codex("First coat")])),
        (
            vec!["You are Sentinel", "Second coat"],
            json!([hand_off(json!({"outcome": "done", "summary": "It is right"}))]),
        ),
        (
            vec!["You are Sentinel", "First coat"],
            json!([
                {"shell": "touch planted"},
                hand_off(json!({"outcome": "changes_requested", "summary": "No", "blockers": ["It is white"]})),
            ]),
        ),
        (
            vec!["You are Verity", "It is right"],
            json!([hand_off(json!({"outcome": "done", "summary": "Shown", "ties": [tie]}))]),
        ),
    ];
    let cases = cases.map(|(when, steps)| json!({"when": when, "steps": steps}));
    let file = format!("{}/{name}.json", std::env::var("MODEL_SCRIPTS").unwrap());
    std::fs::write(file, json!({"cases": cases}).to_string()).unwrap();
    format!("Make the heron grey [[{name}]]")
}

fn assert_complete(world: &World, run: &Value) {
    assert_eq!(steps(run), ["plan", "build", "review", "build", "review", "verify", "gate"], "{}", world.logs(run));
    assert_eq!(column(&run["instances"], "runtime"), ["gemini", "codex", "claude", "codex", "claude", "opencode"]);
    assert_eq!(column(&run["handoffs"], "status"), ["accepted"; 6]);
    assert_eq!(
        (text(&run["verdict"]["decision"]), &run["verdict"]["criteria"][0]["evidence"]),
        ("commit", &json!(["Check test passes"]))
    );
    assert!(!world.worktree(run).has("planted"));
}

#[test]
fn standard_completes_with_four_vendors_and_a_loop_back_from_sentinel() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = checked(&world, "grep -q grey heron.txt");
    let run =
        repo.reeve(&[&["run", &script("four-vendors"), "--factory", "standard", "--land"], &CAST[..]].concat()).json(0);
    assert_complete(&world, &run);
    assert_eq!(repo.read("heron.txt"), "grey\n");
}

#[test]
fn standard_completes_again_with_the_supervisor_killed_at_each_step_boundary() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = checked(&world, "grep -q grey heron.txt");
    let objective = script("four-vendors-crashing");
    let start = || repo.reeve(&[&["run", &objective, "--factory", "standard", "--detach"], &CAST[..]].concat()).json(0);
    let run = through_crashes(&world, start);
    assert_complete(&world, &run);
    let recoveries = world.journal().into_iter().filter(|entry| entry["event"]["type"] == "recovery_noted").count();
    assert_eq!(recoveries, 2 * steps(&run).len());
}

#[test]
fn unless_told_otherwise_sentinel_is_of_another_vendor_than_mason() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = checked(&world, "true");
    let before = repo.start(&world.gate("never"), &[]);
    let cast = |options: &[&str]| {
        let run = ["run", "Do it", "--factory", "bugfix", "--detach", "--after", id(&before)];
        column(&repo.reeve(&[&run, options].concat()).json(0)["flow"]["cast"], "profile").join(" ")
    };
    assert_eq!(
        [cast(&[]), cast(&["--role", "mason=codex"]), cast(&["--agent", "codex"])],
        ["claude codex", "codex claude", "codex codex"]
    );
}
