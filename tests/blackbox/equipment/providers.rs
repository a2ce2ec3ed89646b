//! The built-in agent under the supervisor, and where it gets its models.

use crate::agents::{assert_calls, entries, last_request, scripted, write};
use crate::builtin::editor::Editor;
use crate::harness::*;
use crate::models::gguf::{Model, Q8_0};
use crate::secrets::{assert_stored_nowhere, keyring};

const KEY: &str = "sk-work-0123456789";

fn model_server() -> String {
    std::env::var("ANTHROPIC_BASE_URL").unwrap()
}

/// From a shell that knows of no provider.
fn bare(run: Run) -> Run {
    ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY"].iter().fold(run, |run, name| run.env(name, ""))
}

#[test]
fn providers_are_kept_in_a_file_that_people_edit_too_and_mistakes_are_named() {
    let world = World::new();
    let provider = |arguments: &[&str]| bare(world.reeve(&[&["provider"], arguments].concat()));
    let repo = world.repo("app");
    let unready = bare(repo.reeve(&["run", "Go", "--agent", "builtin"])).refused("not_logged_in");
    assert_contains(text(&unready["hint"]), "reeve provider add");
    let plain = repo.reeve(&["run", "Go"]).env("PATH", "/usr/bin:/bin").refused("runtime_not_installed");
    assert_contains(text(&plain["hint"]), "--agent builtin");
    let inherited = world.reeve(&["provider", "list"]).json(0);
    assert_eq!(column(&inherited["providers"], "source"), ["environment"; 2]);

    let file = world.data.join("providers.toml");
    let typed = "\u{feff}# Mine\r\n[[provider]]\r\nname = 'deep' # the cheap one\r\nkind = 'deepseek'";
    std::fs::write(&file, typed).unwrap();
    assert_eq!(provider(&["list"]).json(0)["providers"][0]["missing_key"], "DEEPSEEK_API_KEY");
    assert_contains(text(&provider(&["test", "deep"]).refused("not_logged_in")["hint"]), "secret set DEEPSEEK_API_KEY");
    provider(&["add", "ollama", "--model", "qwen3:8b"]).json(0);
    provider(&["add", "deep", "--model", "deepseek-chat"]).json(0);
    provider(&["alias", "reviewer", "deep/deepseek-reasoner"]).json(0);
    provider(&["search", "brave"]).json(0);
    let all = provider(&["fallback", "ollama", "local"]).json(0);
    let specs: Vec<_> = items(&all["providers"]).iter().map(|it| it["spec"].clone()).collect();
    assert_eq!(column(&json!(specs), "model"), ["deepseek-chat", "qwen3:8b"]);
    assert_eq!(all["routing"]["aliases"], json!({"reviewer": "deep/deepseek-reasoner"}));
    let saved = std::fs::read_to_string(&file).unwrap();
    ["# Mine", "# the cheap one"].iter().for_each(|comment| assert_contains(&saved, comment));

    let pasted = provider(&["add", "openai", "--key", KEY]).refused("invalid_config");
    assert!(!pasted.to_string().contains(KEY));
    provider(&["add", "mine"]).refused("invalid_config");
    provider(&["add", "local", "--kind", "ollama"]).refused("invalid_config");
    provider(&["remove", "ollama"]).refused("wrong_state");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), saved);
    provider(&["fallback"]).json(0);
    provider(&["remove", "ollama"]).json(0);
    provider(&["models", "ollama"]).refused("not_found");

    std::fs::write(&file, "[[provider]]\nname = 'x'\nkind = 'opnai'\n").unwrap();
    assert_contains(text(&provider(&["add", "ollama"]).refused("invalid_config")["message"]), "line 3");
    assert_contains(text(&repo.reeve(&["run", "Go", "--agent", "builtin"]).refused("agent_failed")["hint"]), "line 3");
}

#[test]
fn the_built_in_agent_works_offline_on_a_saved_key_that_no_process_can_find_and_resumes_after_a_crash() {
    let world = World::new();
    let _keyring = keyring(&world);
    world.configure("[prices]\nsmall = { input = 1.0, cached = 0.1, output = 5.0 }\n");
    let repo = world.repo("app").check("true");
    repo.commit(&[(".env", "COLOUR=blue\n")]);
    let reeve = |arguments: &[&str]| bare(repo.reeve(arguments));
    reeve(&["secret", "set", "WORK"]).stdin(KEY).json(0);
    reeve(&["provider", "add", "work", "--kind", "anthropic", "--url", &model_server(), "--key", "WORK"]).json(0);
    reeve(&["provider", "alias", "quick", "work/small"]).json(0);
    assert_contains(text(&reeve(&["provider", "test", "work", "--model", "small"]).json(0)["model"]), "small");
    // An editor's agent has the same providers.
    let mut editor = Editor::spawn(&repo, &[]).initialized(&Value::Null);
    assert_contains(
        text(&editor.result("_reeve/test", json!({"provider": "work", "model": "small"}))["model"]),
        "small",
    );
    drop(editor);
    reeve(&["profile", "edit", "builtin", "--network", "off", "--instructions", "Be terse"]).json(0);

    let steps = json!([
        {"shell": "cat /proc/*/environ /proc/*/cmdline 2>/dev/null | grep -ac 'sk-wor[k]' > found.txt; true"},
        write(".env", "COLOUR=red\n"),
        {"tool": "ask_user", "args": {"question": "Which bird?", "options": ["Heron"]}},
        {"shell": "sleep 9872"},
    ]);
    let run = reeve(&["run", &scripted("Go", steps), "--agent", "builtin", "--model", "quick"]).json(3);
    assert_eq!(run["warnings"], json!([]), "the alias has a price");
    assert_eq!(run["approvals"][0]["sensitive"], true, "even in auto mode");
    assert_eq!(world.worktree(&run).read("found.txt"), "0\n");
    assert_eq!(reeve(&["approve", id(&run), "--for-run"]).json(0)["grants"], json!([]), "it is never remembered");
    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["questions"][0]["text"], "Which bird?");
    reeve(&["answer", id(&run), "The bittern"]).json(0);
    eventually("the command", || world.processes().contains(&"sleep 9872".into()).then_some(()));
    let counted = world.until(&run, "its usage", |it| it["usage"]["output_tokens"] == 80);
    assert_eq!(counted["instances"][0]["model"], "work/small");
    assert!((counted["usage"]["estimated_usd"].as_f64().unwrap() - 4.0 * 0.000204).abs() < 1e-9, "{counted}");

    world.crash();
    reeve(&["resume", id(&run)]).json(0);
    assert_calls(&world.wait(&run, 0), 5);
    ["Be terse", "The bittern"].iter().for_each(|part| assert_contains(&last_request(&run), part));
    assert_stored_nowhere(&world, KEY);
}

#[test]
fn the_built_in_agent_is_stopped_within_its_turn_by_a_budget_and_says_why_a_provider_refused() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = |steps: Value, options: &[&str]| {
        repo.reeve(&[&["run", &scripted("Go", steps), "--agent", "builtin"], options].concat())
    };
    let stopped = run(json!([{"shell": "true"}, {"shell": "sleep 9873"}]), &["--max-tokens", "200"]).json(3);
    assert_eq!(stopped["approvals"][0]["subject"]["kind"], "budget");
    assert_calls(&stopped, 2);
    assert_eq!(run(json!([{"status": 401}]), &[]).json(1)["failure"]["code"], "not_logged_in");
    assert_contains(text(&run(json!([]), &["--model", "local"]).json(1)["failure"]["hint"]), "reeve model pull");

    let plan = json!({"tool": "submit_plan", "args": {"plan": "Add b.txt"}});
    let planned = run(json!([plan, write("b.txt", "b\n")]), &["--permissions", "plan", "--land"]).json(3);
    assert_eq!(planned["approvals"][0]["subject"], json!({"kind": "plan", "text": "Add b.txt"}));
    assert_eq!(entries(&world, &planned, "tool").last().unwrap()["status"], "done");
    repo.reeve(&["approve", id(&planned)]).json(0);
    assert_eq!(world.wait(&planned, 0)["status"], "landed");
}

#[test]
fn a_rate_limit_holds_back_only_the_runs_on_its_provider_and_a_hand_over_drops_the_model() {
    let world = World::new();
    let repo = world.repo("app");
    for name in ["one", "two"] {
        let url = model_server();
        repo.reeve(&["provider", "add", name, "--kind", "anthropic", "--url", &url, "--key", "ANTHROPIC_API_KEY"])
            .json(0);
    }
    let parked = |model: &str, seconds: &str| {
        let objective = scripted("Go", json!([{"status": 429, "headers": {"retry-after": seconds}}]));
        let run = repo.reeve(&["run", &objective, "--agent", "builtin", "--model", model, "--detach"]).json(0);
        world.until(&run, "it to be parked", |it| {
            it["waiting"]["kind"] == "account" && it["instances"][0]["parked"] == true
        })
    };
    let run = parked("one", "7200");
    parked("two", "59");
    repo.reeve(&["run", "Go", "--agent", "builtin", "--model", "anthropic"]).json(0);

    repo.reeve(&["profile", "create", "plain", "--command", "true"]).json(0);
    assert_eq!(repo.reeve(&["hand", id(&run), "plain"]).json(0)["model"], Value::Null);
}

#[test]
fn a_local_model_serves_when_there_is_nothing_else_or_a_provider_fails_and_costs_nothing() {
    let world = World::new();
    let repo = world.repo("app");
    // Whatever it is told, it answers `~`.
    let template = "{% if tools %}<tool_call>{% endif %}{{ '}' }}";
    let model =
        Model::scripted(Q8_0, &[]).text("tokenizer.chat_template", template).count("llama.context_length", 16384);
    world.reeve(&["model", "add", &world.write("tiny.gguf", model.bytes())]).json(0);
    world.reeve(&["profile", "edit", "builtin", "--network", "off"]).json(0);
    let run = bare(repo.reeve(&["run", "Go", "--agent", "builtin", "--max-usd", "1"])).json(0);
    assert_eq!((&run["usage"]["cost_usd"], &run["warnings"]), (&json!(0.0), &json!([])), "{run}");
    assert_eq!(run["instances"][0]["model"], "local/tiny");
    assert_eq!(column(&world.reeve(&["provider", "models", "local"]).json(0), "id"), ["tiny"]);

    world.reeve(&["provider", "fallback", "local"]).json(0);
    let run = repo.reeve(&["run", &scripted("Go", json!([{"status": 402}])), "--agent", "builtin"]).json(0);
    assert_eq!(run["usage"]["cost_usd"], 0.0);
    assert_contains(&world.logs(&run), "local/tiny");
}

#[test]
fn the_built_in_agent_conforms() {
    let results = World::new().reeve(&["runtime", "check", "builtin"]).json(0);
    assert_eq!(column(&results["checks"], "status"), ["passed"; 11]);
}
