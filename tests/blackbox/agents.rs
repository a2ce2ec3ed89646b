//! The real Claude Code and Codex, through `reeve`, with the model scripted (see tests/model).

use std::io::Write;

use crate::harness::*;

/// Whether the pinned CLIs are there. Without them a test passes with a warning, except in CI.
pub fn installed() -> bool {
    let found = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/agents/node_modules/.installed")).exists();
    let missing = "the agent CLIs are not installed: run tests/agents/install";
    assert!(found || std::env::var_os("CI").is_none(), "{missing}");
    if !found {
        // Not `eprintln!`, which the test runner would swallow.
        let _ = writeln!(std::io::stderr(), "SKIPPED {}: {missing}", std::thread::current().name().unwrap());
    }
    found
}

/// Makes a test for each CLI out of each function.
macro_rules! for_each_agent {
    ($($name:ident),* $(,)?) => {
        mod claude {$( #[test] fn $name() { if crate::agents::installed() { super::$name("claude") } } )*}
        mod codex {$( #[test] fn $name() { if crate::agents::installed() { super::$name("codex") } } )*}
    };
}
pub(crate) use for_each_agent;

for_each_agent!(
    an_edit_streams_lands_and_is_counted_exactly,
    a_permission_shows_what_will_happen_and_is_obeyed,
    what_is_allowed_for_the_run_is_not_asked_again,
    a_question_reaches_a_person_and_the_answer_the_model,
    a_message_joins_the_running_turn,
    a_message_after_review_continues_the_conversation,
    an_interrupted_run_resumes_and_nothing_is_counted_twice,
    cancel_and_kill_end_the_processes_of_a_tool,
    a_run_resumes_after_the_supervisor_is_killed,
    a_refused_key_fails_soon_and_says_what_to_do,
    lack_of_credit_and_a_bad_request_are_told_apart_and_need_a_person,
    the_model_gets_instructions_images_and_a_long_objective,
);

pub fn scripted(words: &str, steps: Value) -> String {
    format!("{words} <steps>{steps}</steps>")
}

pub fn write(path: &str, content: &str) -> Value {
    json!({"write": {"path": path, "content": content}})
}

/// The last request that the model got from this run, as JSON text.
pub fn last_request(run: &Value) -> String {
    let log = std::fs::read(std::env::var("MODEL_LOG").unwrap()).unwrap();
    let is_its_own = |line: &&str| line.contains(text(&run["worktree"])) && line.contains("<steps>");
    String::from_utf8_lossy(&log).lines().rfind(is_its_own).unwrap().into()
}

pub fn entries(world: &World, run: &Value, kind: &str) -> Vec<Value> {
    let page = world.socket().call("transcript.read", json!({"operation": id(run)}));
    items(&page["entries"]).iter().filter(|entry| entry["kind"] == kind).cloned().collect()
}

pub fn said(world: &World, run: &Value, kind: &str) -> String {
    let entries = entries(world, run, kind);
    entries.iter().filter(|entry| entry["from"] != "person").map(|entry| text(&entry["text"])).collect()
}

/// Each scripted call takes 140 tokens in, 40 of them cached, and gives 20 out.
#[track_caller]
pub fn assert_calls(record: &Value, calls: u64) {
    let counted =
        ["input_tokens", "cached_tokens", "output_tokens"].map(|name| record["usage"][name].as_u64().unwrap());
    assert_eq!(counted, [140 * calls, 40 * calls, 20 * calls], "{record}");
}

/// A run that has made one edit, and is now inside a command that never ends.
pub fn stuck(repo: &Repo, agent: &str) -> Value {
    let command = json!({"shell": "setsid sleep 9870 & sleep 9871", "args": shell_waits(agent)});
    let objective = scripted("Remember the heron", json!([write("first.txt", "1\n"), command]));
    let run = repo.reeve(&["run", &objective, "--agent", agent, "--detach"]).json(0);
    eventually("the command", || repo.world.processes().contains(&"sleep 9871".into()).then_some(()));
    // A CLI may start a command before it says so.
    let is_the_command = |tool: &Value| text(&tool["summary"]).contains("sleep 9871");
    eventually("its report", || entries(repo.world, &run, "tool").iter().any(is_the_command).then_some(()));
    run
}

/// Codex otherwise goes back to the model while the command runs.
pub fn shell_waits(agent: &str) -> Value {
    if agent == "codex" { json!({"yield_time_ms": 30_000}) } else { json!({}) }
}

fn an_edit_streams_lands_and_is_counted_exactly(agent: &str) {
    let world = World::new();
    let repo = world.repo("my répo").check("test -f 报告.txt");
    let mut edit = write("报告.txt", "—界🙂\n");
    (edit["thinking"], edit["text"]) = (json!("A file is needed"), json!("Writing it — 界🙂. "));
    let steps = json!([edit, {"shell": "echo oops; exit 3"}, {"text": "All done"}]);
    let run = repo.reeve(&["run", &scripted("Add it", steps), "--agent", agent, "--land"]).json(0);

    assert_eq!(repo.read("报告.txt"), "—界🙂\n");
    assert_eq!(said(&world, &run, "message"), "Writing it — 界🙂. All done");
    assert_eq!(said(&world, &run, "thinking"), "A file is needed");
    let tools = entries(&world, &run, "tool");
    assert_eq!(column(&json!(tools), "status"), ["running", "done", "running", "failed"]);
    assert_eq!(tools[1]["edits"], json!([{"path": "报告.txt", "diff": "@@ -0,0 +1 @@\n+—界🙂\n"}]));
    assert_eq!((text(&tools[3]["summary"]), text(&tools[3]["output"]).trim()), ("echo oops; exit 3", "oops"));
    assert_eq!(tools[3]["exit_code"], 3);
    assert_calls(&run, 3);
    assert_eq!(run["usage"]["cost_usd"], if agent == "claude" { json!(0.002424) } else { Value::Null });
    assert_eq!(run["instances"][0]["runtime_version"], if agent == "claude" { "2.1.358" } else { "0.177.3" });
    assert_eq!(world.processes(), [""; 0]);
}

fn a_permission_shows_what_will_happen_and_is_obeyed(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let change = match agent {
        "claude" => json!({"tool": "Edit", "args": {"file_path": "a.txt", "old_string": "one", "new_string": "two"}}),
        _ => {
            json!({"tool": "apply_patch", "args": "*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+two\n*** End Patch"})
        }
    };
    let objective = scripted("Go", json!([change, {"shell": "touch 'allowed file'"}, {"shell": "touch denied"}]));
    let run = repo.reeve(&["run", &objective, "--agent", agent, "--permissions", "ask", "--land"]).json(3);
    let files = json!([{"path": "a.txt", "diff": "@@ -1 +1 @@\n-one\n+two\n"}]);
    assert_eq!(run["approvals"][0]["subject"], json!({"kind": "edit", "files": files}));
    assert_eq!(std::fs::read_to_string(format!("{}/a.txt", text(&run["worktree"]))).unwrap(), "one\n");
    repo.reeve(&["approve", id(&run)]).json(0);

    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["command"], "touch 'allowed file'");
    repo.reeve(&["approve", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["command"], "touch denied");
    repo.reeve(&["reject", id(&run), "--reason", "Not on a Friday"]).json(0);
    assert_calls(&world.wait(&run, 0), 4);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "a.txt\nallowed file");
    assert_contains(&last_request(&run), "Not on a Friday");
}

fn what_is_allowed_for_the_run_is_not_asked_again(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let again = json!({"shell": "echo x >> log.txt"});
    let objective = scripted("Go", json!([again, again, {"shell": "touch other"}]));
    let run = repo.reeve(&["run", &objective, "--agent", agent, "--permissions", "ask", "--land"]).json(3);
    repo.reeve(&["approve", id(&run), "--for-run"]).json(0);
    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["command"], "touch other");
    repo.reeve(&["reject", id(&run)]).json(0);
    world.wait(&run, 0);
    assert_eq!(repo.read("log.txt"), "x\nx\n");
    assert!(!repo.path.join("other").exists());
}

fn a_question_reaches_a_person_and_the_answer_the_model(agent: &str) {
    let world = World::new();
    let repo = world.repo("app");
    let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": label}));
    let question = match agent {
        "claude" => json!({"tool": "AskUserQuestion", "args": {"questions": [
            {"question": "Which colour?", "header": "Colour", "options": options, "multiSelect": false}
        ]}}),
        _ => json!({"tool": "request_user_input_async", "args": {"questions": [
            {"title": "Which colour?", "options": ["Red", "Blue"]}
        ]}}),
    };
    let run = repo.reeve(&["run", &scripted("Paint it", json!([question])), "--agent", agent]).json(3);
    let asked = json!([{"text": "Which colour?", "options": ["Red", "Blue"], "multiple": false}]);
    assert_eq!(run["approvals"][0]["subject"]["questions"], asked);
    repo.reeve(&["answer", id(&run), "Vermilion"]).json(0);
    assert_eq!(world.wait(&run, 0)["status"], "completed");
    assert_contains(&last_request(&run), "Vermilion");
}

fn a_message_joins_the_running_turn(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let waiting = json!({"shell": format!("sh -c \"{}\" waiting-here", world.gate("go")), "args": shell_waits(agent)});
    let objective = scripted("Wait", json!([waiting, {"hang": true}]));
    let run = repo.reeve(&["run", &objective, "--agent", agent, "--land", "--detach"]).json(0);
    eventually("the command", || world.processes().iter().any(|line| line.ends_with("waiting-here")).then_some(()));
    repo.reeve(&["say", id(&run), &scripted("Change course", json!([write("steered.txt", "yes\n")]))]).json(0);
    world.open("go");
    let run = world.wait(&run, 0);
    assert_eq!(repo.read("steered.txt"), "yes\n");
    assert_eq!((items(&run["instances"]).len(), items(&run["outbox"]).len()), (1, 0));
    assert_calls(&run, 3);
}

fn a_message_after_review_continues_the_conversation(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let objective = scripted("Begin", json!([write("first.txt", "1\n"), {"text": "Remember the heron"}]));
    let run = repo.reeve(&["run", &objective, "--agent", agent]).json(0);
    assert_eq!((text(&run["status"]), world.processes().len()), ("review", 0));
    for name in ["second.txt", "third.txt"] {
        repo.reeve(&["say", id(&run), &scripted("More", json!([write(name, "2\n")]))]).json(0);
        world.wait(&run, 0);
    }
    let run = repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "first.txt\nsecond.txt\nthird.txt");
    assert_eq!(last_request(&run).matches("Remember the heron").count(), 2, "in the script, and in the reply");
    items(&run["instances"]).iter().for_each(|instance| assert_calls(instance, 2));
    assert_calls(&run, 6);
    let cost = run["usage"]["cost_usd"].as_f64().map(|cost| (cost * 1e6).round());
    assert_eq!(cost, (agent == "claude").then_some(4848.0));
}

fn an_interrupted_run_resumes_and_nothing_is_counted_twice(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = stuck(&repo, agent);
    repo.reeve(&["interrupt", id(&run)]).output();
    assert_calls(&world.wait(&run, 3), 2);
    assert_eq!(world.processes(), [""; 0]);
    assert_eq!(entries(&world, &run, "tool").last().unwrap()["status"], "failed");

    repo.reeve(&["resume", id(&run)]).json(0);
    assert_calls(&world.wait(&run, 0), 3);
    assert_eq!(last_request(&run).matches("Remember the heron").count(), 1);
}

fn cancel_and_kill_end_the_processes_of_a_tool(agent: &str) {
    let world = World::new();
    let repo = world.repo("app");
    for halt in ["cancel", "kill"] {
        let run = stuck(&repo, agent);
        repo.reeve(&[halt, id(&run)]).output();
        assert_eq!(world.processes(), [""; 0]);
        assert_eq!(world.wait(&run, 1)["status"], "cancelled");
        assert_contains(&repo.reeve(&["diff", id(&run)]).exits(0).stdout(), "first.txt");
    }
}

fn a_run_resumes_after_the_supervisor_is_killed(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = stuck(&repo, agent);
    // Codex reports a call only when its tool has finished.
    let calls = if agent == "claude" { 2 } else { 1 };
    world.until(&run, "the usage so far", |run| run["usage"]["output_tokens"] == 20 * calls);
    world.crash();
    eventually("the agent to die with it", || world.processes().is_empty().then_some(()));
    assert_eq!(world.wait(&run, 3)["instances"][0]["status"], "lost");

    repo.reeve(&["say", id(&run), &scripted("Go on", json!([write("second.txt", "2\n")]))]).json(0);
    assert_calls(&world.wait(&run, 0), calls + 2);
    let request = last_request(&run);
    assert_eq!(request.matches("Remember the heron").count(), 1);
    assert!(request.matches("first.txt").count() > 1, "its earlier tool call is in the conversation");
}

fn a_refused_key_fails_soon_and_says_what_to_do(agent: &str) {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.reeve(&["run", &scripted("Go", json!([{"status": 401}])), "--agent", agent]).json(1);
    assert_eq!((text(&run["status"]), text(&run["failure"]["code"])), ("failed", "not_logged_in"));
    assert_contains(text(&run["failure"]["hint"]), " login`");
    assert_eq!(entries(&world, &run, "notice").iter().filter(|it| text(&it["text"]).contains("again")).count(), 2);
    assert_calls(&run, 0);

    repo.reeve(&["say", id(&run), &scripted("Now it works", json!([{"text": "Hello"}]))]).json(0);
    assert_calls(&world.wait(&run, 0), 1);
}

fn lack_of_credit_and_a_bad_request_are_told_apart_and_need_a_person(agent: &str) {
    let world = World::new();
    let repo = world.repo("app");
    let exhausted = match agent {
        "claude" => json!({"status": 400, "error": {"message": "Your credit balance is too low"}}),
        _ => json!({"status": 429, "error": {"type": "insufficient_quota", "code": "insufficient_quota"}}),
    };
    let bad = json!({"status": 400, "error": {"message": "no such thing as a rate limit"}});
    for (step, code) in [(exhausted, "rate_limited"), (bad, "agent_failed")] {
        let run = repo.reeve(&["run", &scripted("Go", json!([step])), "--agent", agent]);
        let run = run.env("CLAUDE_CODE_MAX_RETRIES", "1").json(1);
        assert_eq!(run["failure"]["code"], code, "{run}");
    }
}

fn the_model_gets_instructions_images_and_a_long_objective(agent: &str) {
    const PIXEL: &str =
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
    let world = World::new();
    let repo = world.repo("app");
    let (file, model) = if agent == "claude" { ("CLAUDE.md", "claude-sonnet-4-5") } else { ("AGENTS.md", "gpt-5.5") };
    repo.commit(&[(file, "The repository likes tabs")]);
    world.folder(&format!("home/.{agent}")).write(file, "The user likes spaces");
    repo.reeve(&["profile", "create", "mine", "--runtime", agent, "--model", model, "--instructions", "Be terse"])
        .json(0);
    let long = "—界🙂 x".repeat(25_000);
    let objective = world.write("objective", scripted(&long, json!([{"text": "Seen"}])));
    let image = world.write("shot.png", unbase64(&json!(PIXEL)));
    let request =
        last_request(&repo.reeve(&["run", "--file", &objective, "--agent", "mine", "--attach", &image]).json(0));

    let expected = [model, "Be terse", "metadata is read-only", "likes tabs", "likes spaces", "image/png", &long];
    for part in expected {
        assert!(request.contains(part), "the model was not given {part:.40}");
    }
}
