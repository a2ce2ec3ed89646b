//! Budgets, provider limits, secrets and the network, with the real Claude Code and Codex.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::agents::{entries, for_each_agent, installed, last_request, scripted, write};
use crate::harness::*;

for_each_agent!(
    a_money_limit_stops_the_agent_within_one_call_and_raising_it_finishes_the_work,
    a_usage_limit_parks_the_account_until_it_resets,
    secrets_reach_the_agent_but_not_its_commands_and_an_offline_one_reaches_only_its_model,
);

fn settings(world: &World, text: &str) {
    std::fs::create_dir_all(&world.data).unwrap();
    std::fs::write(world.data.join("config.toml"), text).unwrap();
}

fn calls(marker: &str) -> usize {
    let log = std::fs::read(std::env::var("MODEL_LOG").unwrap()).unwrap_or_default();
    String::from_utf8_lossy(&log).lines().filter(|line| line.contains(marker) && line.contains("\"tools\":[{")).count()
}

fn in_an_hour() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + 3600
}

fn subscription_headers(status: &str, reset: u64) -> Value {
    let used = if status == "rejected" { 100 } else { 42 };
    json!({
        "anthropic-ratelimit-unified-status": status,
        "anthropic-ratelimit-unified-reset": reset.to_string(),
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
        "anthropic-ratelimit-unified-5h-utilization": (f64::from(used) / 100.0).to_string(),
        "anthropic-ratelimit-unified-5h-reset": reset.to_string(),
        "x-codex-primary-used-percent": used.to_string(),
        "x-codex-primary-window-minutes": "300",
        "x-codex-primary-reset-at": reset.to_string(),
    })
}

fn on_subscription(run: Run) -> Run {
    let mut run = run.env("CLAUDE_CODE_OAUTH_TOKEN", "dummy");
    run.command.env_remove("ANTHROPIC_API_KEY");
    run
}

fn a_money_limit_stops_the_agent_within_one_call_and_raising_it_finishes_the_work(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("test -e b.txt");
    // At these prices, and at Claude Code's own, each call costs about a dollar.
    settings(&world, "[prices.\"gpt-6.3-astra\"]\ninput = 0\noutput = 20\n");
    let step = |name: &str| json!({"shell": format!("echo > {name}"), "usage": {"output": 50_000}, "delay": 0.3});
    let steps: Vec<_> = (0..8).map(|number| step(&format!("part{number}"))).collect();
    let run = repo.reeve(&["run", &scripted("Spend", steps.into()), "--agent", agent, "--max-usd", "2.3"]).json(3);

    let (approval, field) = (&run["approvals"][0], if agent == "claude" { "cost_usd" } else { "estimated_usd" });
    assert_eq!((text(&run["status"]), text(&approval["subject"]["kind"])), ("blocked", "budget"), "{run}");
    assert!((2.3..4.1).contains(&run["usage"][field].as_f64().unwrap()), "{run}");
    assert_eq!(run["usage"]["cost_usd"].is_null(), agent == "codex");
    assert_eq!((items(&run["nearing"]).len(), items(&run["warnings"]).len()), (1, 0), "{run}");
    assert_contains(&repo.reeve(&["diff", id(&run)]).exits(0).stdout(), "part1");
    assert_eq!(world.processes(), [""; 0]);

    repo.reeve(&["say", id(&run), &scripted("Finish", json!([write("b.txt", "two\n")]))]).json(0);
    assert_eq!(world.show(&run)["status"], "blocked");
    world.socket().call("approval.answer", json!({"approval": id(approval), "answer": {"kind": "raise", "limit": 50}}));
    let done = world.wait(&run, 0);
    let spend = &world.socket().call("spend.get", json!({}))["spend"][0];
    let entered = spend[if agent == "claude" { "usd" } else { "estimated_usd" }].as_f64().unwrap();
    assert!((entered - done["usage"][field].as_f64().unwrap()).abs() < 1e-6, "{spend} {done}");
}

fn a_usage_limit_parks_the_account_until_it_resets(agent: &str) {
    let world = World::new();
    let repo = world.repo("app");
    let (reset, marker) = (in_an_hour(), format!("Parked {agent}"));
    let refusal = json!({
        "status": 429,
        "error": {"type": "usage_limit_reached", "resets_at": reset},
        "headers": subscription_headers("rejected", reset),
    });
    let start =
        |objective: String| on_subscription(repo.reeve(&["run", &objective, "--agent", agent, "--detach"])).json(0);
    let parked = |run: &Value| world.until(run, "the account to be parked", |it| it["waiting"]["kind"] == "account");
    let first = parked(&start(scripted(&marker, json!([refusal]))));
    let others = ["Second", "Third"].map(|name| parked(&start(scripted(name, json!([{"text": "Done"}])))));

    assert_eq!((&first["waiting"]["until"], &first["round"]), (&json!(reset * 1000), &json!(0)), "{first}");
    assert!(others.iter().all(|run| run["status"] == "queued" && items(&run["instances"]).is_empty()));
    assert!(calls(&marker) <= 1);
    let account = &world.socket().call("spend.get", json!({}))["accounts"][0];
    assert_eq!((&account["parked_until"], &account["quota"][0]["window"]), (&json!(reset * 1000), &json!("5 hours")));
    // Another account is not held up.
    repo.run("true", &[]).json(0);

    repo.reeve(&["cancel", id(&first)]).output();
    repo.reeve(&["schedule", id(&others[0]), "--now"]).json(0);
    assert!(others.iter().all(|run| world.wait(run, 0)["status"] == "completed"));
}

fn secrets_reach_the_agent_but_not_its_commands_and_an_offline_one_reaches_only_its_model(agent: &str) {
    const KEY: &str = "sk-test-0123456789abcdef";
    let world = World::new();
    let repo = world.repo("app");
    let service = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!(
        "python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", {}))'",
        service.local_addr().unwrap().port()
    );
    let leaked = world.write("leaked", KEY);
    let steps = json!([
        {"shell": "echo \"[$ANTHROPIC_API_KEY|$OPENAI_API_KEY|$DEPLOY_TOKEN|$GRANTED_TOKEN|$PLAIN]\""},
        {"shell": connect},
        {"shell": format!("cat {leaked}")},
    ]);
    repo.reeve(&["profile", "create", "closed", "--runtime", agent, "--network", "off", "--secret", "GRANTED_TOKEN"])
        .json(0);
    let run = repo
        .reeve(&["run", &scripted("Look", steps), "--agent", "closed"])
        .env("ANTHROPIC_API_KEY", KEY)
        .env("OPENAI_API_KEY", KEY);
    let run = run
        .env("DEPLOY_TOKEN", "deploy-0123456789")
        .env("GRANTED_TOKEN", "granted-0123456789")
        .env("PLAIN", "plain")
        .json(0);

    assert_contains(&last_request(&run), "[|||granted-0123456789|plain]");
    let logs = world.logs(&run);
    for part in
        ["[|||[secret GRANTED_TOKEN]|plain]", "ConnectionRefusedError", "network = true", "[secret ANTHROPIC_API_KEY]"]
    {
        let outputs: String = entries(&world, &run, "tool").iter().map(Value::to_string).collect();
        assert_contains(&(outputs + &logs), part);
    }
    assert!(
        !std::fs::read_to_string(world.data.join("runs").join(id(&run)).join("transcript.jsonl"))
            .unwrap()
            .contains(KEY)
    );
}

#[test]
fn the_settings_money_limits_leave_a_subscription_alone_and_it_shows_its_quota() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = world.repo("app");
    let dear = json!({"shell": "true", "usage": {"output": 100_000}, "headers": subscription_headers("allowed", in_an_hour())});
    settings(&world, "[budget.run]\nmax_usd = 1\n[budget.day]\nmax_usd = 1\n");
    let run = on_subscription(repo.reeve(&["run", &scripted("Spend", json!([dear, dear, dear]))])).json(0);

    assert!(run["usage"]["cost_usd"].as_f64().unwrap() > 3.0, "{run}");
    let report = world.socket().call("spend.get", json!({}));
    assert_eq!((&report["spend"][0]["usd"], &report["gauges"][0]["used"]), (&json!(0.0), &json!(0.0)), "{report}");
    assert_eq!(report["accounts"][0]["quota"][0]["used_percent"], 42.0);
}

#[test]
fn a_money_limit_on_a_model_with_no_price_says_so_before_the_run() {
    if !installed() {
        return;
    }
    let world = World::new();
    let workspace = world.repo("app").workspace();
    let warnings = || {
        let mut socket = world.socket();
        socket
            .call("operation.warnings", json!({"workspace": id(&workspace), "profile": "codex", "budget": {"usd": 3}}))
    };
    assert_contains(text(&warnings()[0]), "$3.00 cannot be measured");
    assert_contains(text(&warnings()[0]), "gpt-6.3-astra");
    settings(&world, "[prices]\n\"GPT-6.3-Astra\" = { input = 8, output = 40 }\n");
    assert_eq!(warnings(), json!([]));
}
