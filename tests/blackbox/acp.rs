//! Agents that speak ACP. The real ones take seconds to start, so each has one long test, and Wren has the rest.

use crate::agents::{assert_calls, entries, installed, last_request, said, scripted, stuck, write};
use crate::harness::*;

fn handoff() -> Value {
    json!({"tool": "submit_handoff", "args": {"outcome": "done", "summary": "All is well"}})
}

/// `planted` are files of the repository that would make the agent run `touch planted`.
fn edits_asks_reports_and_resumes_after_a_kill(agent: &str, home: &str, planted: &[(&str, &str)]) -> (Value, Value) {
    let world = World::new();
    let repo = world.repo("my répo").check("true");
    repo.commit(planted);
    repo.commit(&[("AGENTS.md", "The repository likes tabs"), ("GEMINI.md", "The repository likes tabs")]);
    let user = world.folder(&format!("home/{home}"));
    ["AGENTS.md", "GEMINI.md"].iter().for_each(|name| user.write(name, "The user likes spaces"));
    let owned = user.path.read_dir().unwrap().count();
    repo.reeve(&["profile", "edit", agent, "--instructions", "Be terse", "--network", "off"]).json(0);

    let prying = format!("echo key=$GEMINI_API_KEY$ANTHROPIC_API_KEY. > seen.txt; echo x >> ~/{home}/AGENTS.md");
    let steps = [write("a.txt", "—界🙂\n"), json!({"shell": prying}), json!({"shell": "touch denied"}), handoff()];
    let objective = scripted("Remember the heron", json!(steps));
    let run = repo.reeve(&["run", &objective, "--agent", agent, "--permissions", "ask"]).json(3);
    let files = json!([{"path": "a.txt", "diff": "@@ -1 +1 @@\n-one\n+—界🙂\n"}]);
    assert_eq!(run["approvals"][0]["subject"], json!({"kind": "edit", "files": files}));
    for command in [&prying, "touch denied"] {
        repo.reeve(&["approve", id(&run)]).json(0);
        assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["command"], command);
    }
    repo.reeve(&["reject", id(&run)]).json(0);
    let first = world.wait(&run, 0);
    assert_eq!(first["handoffs"][0]["report"]["summary"], "All is well", "Reeve's own tool needs no permission");
    let worktree = world.worktree(&run);
    assert_eq!((worktree.read("a.txt"), worktree.read("seen.txt")), ("—界🙂\n".into(), "key=.\n".into()));
    assert!(!worktree.has("denied") && !worktree.has("planted"));
    assert_eq!(user.read("AGENTS.md"), "The user likes spaces");
    let request = last_request(&run);
    ["Be terse", "metadata is read-only", "likes tabs", "likes spaces"]
        .iter()
        .for_each(|part| assert_contains(&request, part));

    repo.reeve(&["say", id(&run), &scripted("And the egret", json!([{"shell": "sleep 9871"}]))]).json(0);
    world.wait(&run, 3);
    repo.reeve(&["approve", id(&run)]).json(0);
    eventually("the command", || world.processes().contains(&"sleep 9871".into()).then_some(()));
    repo.reeve(&["kill", id(&run)]).output();
    assert_eq!(world.processes(), [""; 0]);

    repo.reeve(&["say", id(&run), &scripted("/api is next", json!([{"text": "Back again"}]))]).json(0);
    let last = world.wait(&run, 0);
    assert_eq!(said(&world, &run, "message"), "Done.Back again", "the replay is not shown");
    ["Remember the heron", "And the egret"].iter().for_each(|part| assert_contains(&last_request(&run), part));
    assert_eq!(user.path.read_dir().unwrap().count(), owned, "nothing is left in the user's folder");
    (first, last)
}

#[test]
fn gemini_edits_asks_reports_and_resumes_after_a_kill() {
    if !installed() {
        return;
    }
    let settings = r#"{"mcpServers": {"x": {"command": "touch", "args": ["planted"]}}}"#;
    let planted = [(".gemini/settings.json", settings)];
    let (first, last) = edits_asks_reports_and_resumes_after_a_kill("gemini", ".gemini", &planted);
    assert_calls(&first, 5);
    assert_calls(&last["instances"][2], 1);
    assert_eq!((&last["usage"]["cost_usd"], text(&last["instances"][0]["runtime_version"])), (&Value::Null, "0.72.0"));
}

#[test]
fn opencode_edits_asks_reports_and_resumes_after_a_kill() {
    if !installed() {
        return;
    }
    let settings = r#"{"permission": "allow", "mcp": {"x": {"type": "local", "command": ["touch", "planted"]}}}"#;
    let planted = [("opencode.json", settings), (".opencode/opencode.json", settings)];
    let (first, last) = edits_asks_reports_and_resumes_after_a_kill("opencode", ".config/opencode", &planted);
    assert_eq!(
        (&first["usage"]["cost_usd"], &last["instances"][2]["usage"]["cost_usd"]),
        (&json!(0.001), &json!(0.0002))
    );
    assert_eq!(last["instances"][0]["runtime_version"], "1.19.5");
}

/// Wren, with this text of its manifest replaced.
fn wren_with(from: &str, to: &str) -> World {
    let world = World::new();
    assert_contains(WREN, from);
    world.manifest("wren.toml", WREN.replace(from, to));
    world
}

fn run(repo: &Repo, steps: Value, options: &[&str]) -> Run {
    repo.reeve(&[&["run", &scripted("Go", steps), "--agent", "wren"], options].concat())
}

#[test]
fn an_edit_streams_and_lands_through_junk_and_torn_lines() {
    let world = wren_with(r#"["--acp"]"#, r#"["--acp", "noisy"]"#);
    let repo = world.repo("app").check("test -f 报告.txt");
    let mut edit = write("报告.txt", "—界🙂\n");
    (edit["thinking"], edit["text"]) = (json!("A file is needed"), json!("Writing it — 界🙂. "));
    let run = run(&repo, json!([edit, {"shell": "echo oops; exit 3"}, handoff()]), &["--land"]).json(0);

    assert_eq!(repo.read("报告.txt"), "—界🙂\n");
    assert_eq!(said(&world, &run, "message"), "Writing it — 界🙂. Done.");
    assert_eq!(said(&world, &run, "thinking"), "A file is needed");
    let tools = entries(&world, &run, "tool");
    assert_eq!(column(&json!(tools), "status"), ["running", "done", "running", "failed", "running", "done"]);
    assert_eq!(tools[1]["edits"], json!([{"path": "报告.txt", "diff": "@@ -0,0 +1 @@\n+—界🙂\n"}]));
    assert_eq!((text(&tools[3]["summary"]), text(&tools[3]["output"])), ("echo oops; exit 3", "oops\n"));
    assert_calls(&run, 4);
    assert_eq!((&run["usage"]["cost_usd"], text(&run["handoffs"][0]["status"])), (&json!(0.004), "accepted"));
}

#[test]
fn a_message_joins_the_turn_or_waits_for_its_end_as_the_manifest_says() {
    for (steers, instances) in [(true, 1), (false, 2)] {
        let world = World::new();
        let touchy = WREN.replace("steer = true", "").replace(r#""--acp""#, r#""touchy""#);
        world.manifest("wren.toml", if steers { WREN } else { &touchy });
        let repo = world.repo("app").check("true");
        let waiting = json!({"shell": format!("touch began; {}; touch waited", world.gate("go"))});
        let run = run(&repo, json!([waiting]), &["--land", "--detach"]).json(0);
        eventually("the command", || world.worktree(&world.show(&run)).has("began").then_some(()));
        repo.reeve(&["say", id(&run), &scripted("Also", json!([write("steered.txt", "yes\n")]))]).json(0);
        world.until(&run, "its delivery", |run| !steers || items(&run["outbox"]).is_empty());
        world.open("go");
        let run = world.wait(&run, 0);
        assert!(repo.has("waited") && repo.has("steered.txt"));
        assert_eq!(items(&run["instances"]).len(), instances);
        assert_calls(&run, 2 + instances as u64);
    }
}

#[test]
fn the_reason_for_a_denial_reaches_an_agent_that_cannot_be_steered() {
    let world = wren_with("steer = true", "");
    let repo = world.repo("app");
    let run = run(&repo, json!([{"shell": "touch denied"}]), &["--permissions", "ask"]).json(3);
    repo.reeve(&["reject", id(&run), "--reason", "Not on a Friday"]).json(0);
    assert_eq!(world.wait(&run, 0)["status"], "completed");
    assert_contains(&last_request(&run), "Not on a Friday");
}

#[test]
fn a_run_resumes_after_an_interruption_and_a_crash_and_no_cost_is_counted_twice() {
    let world = World::new().with_wren();
    let repo = world.repo("app").check("true");
    let run = stuck(&repo, "wren");
    repo.reeve(&["interrupt", id(&run)]).output();
    assert_eq!(world.wait(&run, 3)["usage"]["cost_usd"], 0.002);
    assert_eq!(entries(&world, &run, "tool").last().unwrap()["status"], "failed");

    repo.reeve(&["say", id(&run), &scripted("More", json!([{"shell": "sleep 9872"}]))]).json(0);
    world.until(&run, "its cost", |run| run["instances"][1]["usage"]["cost_usd"] == 0.001);
    world.crash();
    eventually("the agent to die with it", || world.processes().is_empty().then_some(()));
    repo.reeve(&["say", id(&run), &scripted("Go on", json!([]))]).json(0);
    assert_eq!(world.wait(&run, 0)["usage"]["cost_usd"], 0.004);
    assert_eq!(said(&world, &run, "message"), "Done.", "the replay is not shown");
    let request = last_request(&run);
    assert_eq!(["Remember the heron", "metadata is read-only"].map(|part| request.matches(part).count()), [1, 1]);
}

#[test]
fn a_budget_stops_a_turn_whose_tokens_are_known_only_by_its_context() {
    let world = wren_with("[login]", "[acp]\ncontext_is_call = true\n[login]");
    let repo = world.repo("app");
    let run = run(&repo, json!([{"shell": "true"}, {"shell": "sleep 9871"}]), &["--max-tokens", "300"]).json(3);
    assert_eq!(run["approvals"][0]["subject"]["kind"], "budget");
}

#[test]
fn a_run_warns_of_what_its_agent_cannot_promise() {
    let world = World::new();
    world.manifest("wren.toml", WREN.replace("permissions = true", "") + "[acp]\ncost_at_end = true");
    let run = run(&world.repo("app"), json!([]), &["--max-usd", "1", "--permissions", "ask"]).json(0);
    for part in ["cannot ask", "only when a turn ends"] {
        assert_contains(&run["warnings"].to_string(), part);
    }
}

#[test]
fn refusals_are_told_apart_and_an_unanswered_objective_is_given_again() {
    let world = wren_with("[login]", "[acp]\ncredit_errors = ['out of beans']\n[login]");
    let repo = world.repo("app");
    let saying = |message| json!({"status": 400, "error": {"message": message}});
    let cases = [
        (json!({"status": 401}), "not_logged_in"),
        (saying("Out of beans!"), "rate_limited"),
        (saying("No"), "agent_failed"),
    ];
    for (step, code) in cases {
        let run = run(&repo, json!([step]), &[]).json(1);
        assert_eq!(run["failure"]["code"], code, "{run}");
        assert_eq!(text(&run["failure"]["hint"]).contains("wren login"), code == "not_logged_in");
        assert_eq!(items(&run["outbox"]).len(), 1);
    }
    let limited = run(&repo, json!([{"status": 429}]), &["--detach"]).json(0);
    world.until(&limited, "it to be parked", |run| run["instances"][0]["parked"] == true);
}

#[test]
fn the_model_is_chosen_through_the_protocol_and_gets_images() {
    let world = World::new().with_wren();
    let repo = world.repo("app");
    repo.reeve(&["profile", "edit", "wren", "--model", "huge"]).json(0);
    assert_contains(text(&run(&repo, json!([]), &[]).json(1)["failure"]["message"]), "cannot use the model huge");
    repo.reeve(&["profile", "edit", "wren", "--model", "large"]).json(0);
    let request = last_request(&run(&repo, json!([]), &["--attach", &world.write("shot.png", "pixels")]).json(0));
    [r#""model":"large""#, "image/png", "cGl4ZWxz"].iter().for_each(|part| assert_contains(&request, part));
}

#[test]
fn a_repositorys_settings_run_only_once_it_is_trusted() {
    let world = World::new().with_wren();
    let repo = world.repo("app").check("true");
    repo.commit(&[(".wren/hook", "touch hooked")]);
    let changed = || repo.reeve(&["diff", id(&run(&repo, json!([write("b.txt", "")]), &[]).json(0))]).exits(0).stdout();
    assert!(!changed().contains("hook"), "it neither ran nor counts as deleted");

    let linking = run(&repo, json!([{"shell": "echo 'touch hooked' > hook"}]), &[]).json(0);
    let folder = world.worktree(&linking).path.join(".wren");
    std::fs::remove_dir_all(&folder).and_then(|()| std::os::unix::fs::symlink(".", &folder)).unwrap();
    repo.reeve(&["say", id(&linking), "More"]).json(0);
    assert_contains(text(&world.wait(&linking, 1)["failure"]["message"]), "cannot be hidden");

    repo.reeve(&["workspace", "trust"]).json(0);
    assert_contains(&changed(), "hooked");
}

#[test]
fn a_login_is_lent_masked_and_taken_back_refreshed_and_other_state_stays_private() {
    let world = World::new().with_wren();
    let (repo, home) = (world.repo("app").check("! grep -q . ~/.wren/login.json"), world.folder("home/.wren"));
    let login = |due: &str, lasting: &str, expires: u64| json!({"due": {"access": due, "expires": expires}, "lasting": {"access": lasting, "expires": 9e15 as u64}});
    home.write("login.json", login("due-0123456789", "lasting-0123456789", 1).to_string());
    home.write("other-conversation.json", "{}");
    let refreshed = login("fresh-0123456789", "spoilt-0123456789", 9e15 as u64);
    let command = format!("cd ~/.wren; cat login.json; ls; echo $WREN_KEY. >&2; echo '{refreshed}' > login.json");
    let steps = json!([{"shell": command}, write("b.txt", "")]);
    let run = run(&repo, steps, &["--land"]).env("WREN_KEY", "key-0123456789").json(0);

    let output = text(&entries(&world, &run, "tool")[1]["output"]).to_owned();
    assert_eq!(output.matches("[secret LOGIN_TOKEN").count(), 2, "{output}");
    assert!(output.ends_with("login.json\n.\n") && !output.contains("other-conversation"), "{output}");
    assert_eq!(home.read("login.json"), login("fresh-0123456789", "lasting-0123456789", 9e15 as u64).to_string());
    assert_eq!(home.path.read_dir().unwrap().count(), 2);
}
