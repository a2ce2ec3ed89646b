//! Steering, interrupting, resuming, loops, compaction and sub-agents.

use std::io::Write;

use super::editor::*;
use crate::harness::*;

fn has_sleeper(world: &World) -> bool {
    world.processes().iter().any(|line| line == "sleep 4321")
}

#[test]
fn a_turn_can_be_steered_interrupted_and_resumed_after_a_kill() {
    let world = World::new();
    let repo = world.repo("app");
    let settings = settings("compatible", "steered", "auto");
    let mut editor = Editor::open(&repo, &settings);

    let first = editor.start(&script(json!([{"shell": world.gate("go")}, {"shell": "touch unwanted"}])));
    editor.until(|message| message["params"]["update"]["status"] == "in_progress");
    let second = editor.steer(&script(json!([{"shell": "touch wanted"}])));
    // Messages are taken in order, so once this is answered the prompt has arrived.
    editor.result("session/set_mode", json!({"sessionId": editor.session, "modeId": "auto"}));
    world.open("go");
    assert_eq!(editor.reply(first)["result"], editor.reply(second)["result"]);
    assert_eq!((repo.has("wanted"), repo.has("unwanted")), (true, false));

    let turn = editor.start(&script(json!([{"shell": "sleep 4321 & wait"}])));
    eventually("the command", || has_sleeper(&world).then_some(()));
    editor.cancel();
    assert_eq!(editor.reply(turn)["result"]["stopReason"], "cancelled");
    assert_each(&editor.results(), &["failed: Interrupted"]);
    eventually("the command to end", || (!has_sleeper(&world)).then_some(()));

    let turn = editor.start(&script(json!([{"text": "Never said", "hang": true}])));
    eventually("the request", || requests("steered").pop().filter(|it| it.to_string().contains("Never said")));
    editor.cancel();
    assert_eq!(editor.reply(turn)["result"]["stopReason"], "cancelled");

    editor.start(&script(json!([{"text": "Waiting.", "shell": "sleep 4321 & wait"}])));
    eventually("the command", || has_sleeper(&world).then_some(()));
    editor.steer("Also mind the otter.");
    editor.result("session/set_mode", json!({"sessionId": editor.session, "modeId": "auto"}));
    let (session, mut next) = (editor.session.clone(), Editor::spawn(&repo, &[]).initialized(&settings));
    assert_contains(text(&next.load(&session)["error"]["message"]), "another process has it open");
    drop(editor);
    eventually("the command to die with the agent", || (!has_sleeper(&world)).then_some(()));
    let file = world.data.join(format!("agent/sessions/{}/conversation.jsonl", text(&session)));
    std::fs::File::options().append(true).open(file).unwrap().write_all(b"{\"returned\":{\"ca").unwrap();

    assert_eq!(next.load(&json!("../elsewhere"))["error"]["code"], -32002);
    assert_eq!(next.load(&session)["result"]["modes"]["currentModeId"], "auto");
    assert_contains(&next.said("agent_message_chunk"), "Waiting.");
    assert_each(&next.results(), &["completed", "completed", "interrupted", "interrupted"]);
    assert_each(&next.play(json!([{"shell": "echo back"}])), &["back"]);
    let last = requests("steered").pop().unwrap();
    let [.., cut, result, said, _, _] = items(&last["messages"]) else { panic!("{last}") };
    assert_eq!(cut["tool_calls"][0]["id"], result["tool_call_id"]);
    assert_contains(text(&result["content"]), "This call was interrupted");
    assert_contains(text(&said["content"]), "Also mind the otter.");

    next.play(json!([{"shell": "sleep 4321", "args": {"background": true}}]));
    eventually("the job", || has_sleeper(&world).then_some(()));
    next.agent.0.stdin.take();
    eventually("the agent and its job to end", || (!next.agent.is_alive() && !has_sleeper(&world)).then_some(()));
}

#[test]
fn a_model_that_goes_in_circles_is_warned_and_then_stopped() {
    let world = World::new();
    let mut editor = Editor::open(&world.repo("app"), &settings("compatible", "circling", "auto"));
    let round = [call("read", json!({"path": "a.txt"})), call("list", json!({}))];

    let reply = editor.prompt(&script(round.iter().cycle().take(20).cloned().collect()));

    assert_eq!(reply["result"]["stopReason"], "max_turn_requests");
    let warned: Vec<_> = requests("circling").iter().map(|it| it.to_string().contains("repeating yourself")).collect();
    assert_eq!(warned, [[false; 6].as_slice(), &[true; 4]].concat());
}

#[test]
fn compaction_keeps_the_objective_the_plan_and_whole_pairs() {
    let world = World::new();
    let repo = world.repo("app");
    let mut settings = settings("compatible", "compacting", "auto");
    settings["providers"][0]["contextWindow"] = 20_000.into();
    settings["aliases"] = json!({"compaction": "main/summarising"});
    let mut editor = Editor::open(&repo, &settings);
    editor.prompt("Count the ibises, and leave the README alone.");
    let long = |from: u32| json!({"shell": format!("seq {from} {}", from + 999)});
    let steps = json!({"steps": [{"content": "Find the marsh", "status": "in_progress"}]});
    editor.play(json!([call("plan", steps), long(10_000), long(20_000), long(30_000), {"text": "So far", "usage": {"input": 17_000}}]));
    assert_eq!(editor.updates("plan")[0]["entries"][0]["content"], "Find the marsh");

    editor.play(json!([{"text": "Counted."}]));

    let last = requests("compacting").pop().unwrap();
    let messages = &last["messages"];
    assert_eq!(column(messages, "role"), ["system", "user", "assistant", "tool", "assistant", "user"]);
    assert_eq!(messages[2]["tool_calls"][0]["id"], messages[3]["tool_call_id"]);
    assert_contains(text(&messages[3]["content"]), "30500");
    for kept in ["Count the ibises, and leave the README alone.", "- Find the marsh (in progress)", "Scripted title"] {
        assert_contains(text(&messages[1]["content"]), kept);
    }
    assert!(!last.to_string().contains("10500"));
    assert_contains(&requests("summarising")[0].to_string(), "10001");

    let session = editor.session.clone();
    drop(editor);
    let mut editor = Editor::spawn(&repo, &[]).initialized(&settings);
    editor.load(&session);
    let refusal = json!({"status": 400, "error": {"message": "prompt is too long: 20001 tokens > 20000 maximum"}});
    editor.play(json!([{"text": "It fits.", "first": [refusal]}]));
    assert_eq!((editor.said("agent_message_chunk").as_str(), requests("summarising").len()), ("It fits.", 2));
    assert_contains(&requests("compacting").pop().unwrap()["messages"][1].to_string(), "Count the ibises");
}

#[test]
fn compaction_gets_past_too_long_a_message_and_keeps_a_plan_that_was_approved_elsewhere() {
    let world = World::new();
    let repo = world.repo("app");
    let mut settings = settings("compatible", "flooded", "plan");
    settings["providers"][0]["contextWindow"] = 8000.into();
    let mut editor = Editor::open(&repo, &settings);
    let refusal = json!({"status": 400, "error": {"message": "prompt is too long"}});

    let reply = editor.prompt(&format!("Explain this log. {}{}", "line ".repeat(6000), script(json!([refusal]))));
    assert_eq!(reply["error"]["data"]["kind"], "context");
    // The plan is in a file, since a script that is in a message would be kept with it.
    let submit = json!([{"tool": "submit_plan", "args": {"plan": "Drain the marsh"}, "first": [refusal]}]);
    std::fs::write(format!("{}/builtin-plan.json", std::env::var("MODEL_SCRIPTS").unwrap()), submit.to_string())
        .unwrap();
    editor.start("[[builtin-plan]]");
    editor.until(|message| message["method"] == "session/request_permission");
    let said = requests("flooded").pop().unwrap()["messages"][1].to_string();
    assert!(said.contains("Explain this log.") && said.len() < 15_000, "{} bytes", said.len());

    // As the supervisor approves a plan.
    let session = editor.session.clone();
    drop(editor);
    settings["mode"] = "auto".into();
    let mut editor = Editor::spawn(&repo, &[]).initialized(&settings);
    editor.load(&session);
    editor.play(json!([{"text": "Drained.", "first": [refusal]}]));
    assert_contains(text(&requests("flooded").pop().unwrap()["messages"][1]["content"]), "Drain the marsh");
}

#[test]
fn calls_and_sub_agents_of_one_reply_run_at_the_same_time() {
    let world = World::new();
    let repo = world.repo("app");
    let mut settings = settings("anthropic", "delegating", "auto");
    settings["aliases"] = json!({"subagent": "main/delegated"});
    let mut editor = Editor::open(&repo, &settings);
    // Each waits for the other, so one after the other they would never end.
    let meet =
        |own: &str, other: &str| json!({"shell": format!("touch {own}; until [ -e {other} ]; do sleep 0.05; done")});
    let task = |own: &str, other: &str| {
        let name = format!("builtin-{own}");
        let steps = json!([meet(own, other), {"text": format!("Report of {own}")}]);
        std::fs::write(format!("{}/{name}.json", std::env::var("MODEL_SCRIPTS").unwrap()), steps.to_string()).unwrap();
        call("agent", json!({"task": format!("[[{name}]]")}))
    };
    let write = json!({"write": {"path": "new/file", "content": "written first"}});

    let steps = json!([{"calls": [write, {"shell": "cat new/file"}, meet("a", "b"), task("b", "c"), task("c", "a")]}]);
    let reply = editor.prompt(&script(steps));

    let results = editor.results();
    assert_each(
        &results,
        &["diff", "written first", "completed", "Report of b", "Report of c", "completed", "completed"],
    );
    assert_eq!(editor.said("agent_message_chunk"), "Done.");
    assert_eq!(reply["result"]["usage"]["outputTokens"], 6 * 20);
    assert!(!column(&requests("delegated")[0]["tools"], "name").contains(&"agent"));
}

#[test]
fn a_reply_that_runs_out_of_tokens_goes_on_twice_and_old_output_makes_room() {
    let world = World::new();
    let repo = world.repo("app");
    let mut editor = Editor::open(&repo, &settings("compatible", "exhausted", "auto"));
    let old = world.data.join(format!("agent/sessions/{}/outputs/old.txt", text(&editor.session)));
    std::fs::File::create(&old).unwrap().set_len(300 << 20).unwrap();

    editor.play(json!([{"shell": "true"}, {"text": "Half", "first": [{"exhausted": true}]}]));
    assert_eq!((editor.said("agent_message_chunk").as_str(), old.exists()), ("HalfHalf", false));
    assert_contains(&requests("exhausted")[2].to_string(), "Go on from where it stopped");

    let endless = editor.prompt(&script(json!([{"text": "More", "exhausted": true}])));
    assert_eq!((text(&endless["result"]["stopReason"]), requests("exhausted").len()), ("max_tokens", 6));
}
