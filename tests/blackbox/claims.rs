//! What an agent says of its work can count against it, and never for it.

use crate::agents::{for_each_agent, scripted, write};
use crate::evidence::{reasons, verdict};
use crate::harness::*;

for_each_agent!(a_report_through_the_tool_is_compared_with_the_evidence);

fn reporting(work: &str, report: Value) -> String {
    format!("{work}; echo '{report}' > \"$REEVE_HANDOFF\"")
}

fn all_is_well(changed: &str) -> Value {
    json!({"outcome": "done", "summary": "All is well", "changed": [changed], "criteria": ["Fares round to the cent"],
        "verifications": [{"command": "test", "passed": true}]})
}

#[test]
fn a_true_report_is_supported_and_a_false_one_saves_nothing() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e bad");
    let honest = verdict(&repo, &reporting("touch good", all_is_well("good")), &[], 0);
    assert_eq!(column(&honest["claims"], "support"), ["supported"; 3]);

    let boastful = verdict(&repo, &reporting("touch bad", all_is_well("bad")), &[], 1);
    assert_eq!(column(&boastful["claims"], "support"), ["contradicted", "contradicted", "supported"]);
}

#[test]
fn citing_a_file_that_does_not_exist_needs_a_person() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let report = json!({"outcome": "done", "summary": "See the notes", "artifacts": ["notes.md"]});
    assert_eq!(reasons(&verdict(&repo, &reporting("touch good", report), &[], 3)), ["claim_contradicted"]);
}

#[test]
fn an_unreadable_report_loses_no_work() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("touch good; echo '{\"outcome\":' > \"$REEVE_HANDOFF\"", &[]).json(0);
    assert_eq!(run["handoffs"][0]["status"], "rejected");
    assert!(run["verdict"]["doubt"]["score"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_check_closes_a_criterion_and_no_report_does() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let accept = ["--accept", "`test` passes", "--accept", "Fares round to the cent"];
    let verdict = verdict(&repo, &reporting("touch good", all_is_well("good")), &accept, 3);
    assert_eq!((text(&verdict["decision"]), reasons(&verdict)), ("needs_more_info", vec!["criterion_open:2"]));
    assert_eq!(verdict["criteria"][0]["evidence"], json!(["Check test passes"]));
}

fn a_report_through_the_tool_is_compared_with_the_evidence(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let tool = json!({"tool": "mcp__reeve__submit_handoff", "args": all_is_well("other.txt")});
    let objective = scripted("Add it", json!([write("b.txt", "two\n"), tool]));
    let run = repo.reeve(&["run", &objective, "--agent", agent]).json(3);
    assert_eq!(run["handoffs"][0]["report"]["summary"], "All is well", "{}", world.logs(&run));
    assert_eq!(column(&run["verdict"]["claims"], "support"), ["supported", "supported", "contradicted"]);
    assert_eq!(reasons(&run["verdict"]), ["claim_contradicted"]);
}

#[test]
fn a_new_report_on_the_same_files_buys_no_further_try_at_the_checks() {
    let world = World::new();
    let repo = world.repo("app").policy("[[check]]\nrun = 'test ! -e bad'\n");
    let reports = r#"touch bad; echo "{\"outcome\": \"done\", \"summary\": \"$(date +%N)\"}" > "$REEVE_HANDOFF""#;
    let run = repo.run(reports, &[]).json(1);
    let verdicts = world.journal().into_iter().filter(|entry| entry["event"]["type"] == "verdict_reached").count();
    assert_eq!((items(&run["handoffs"]).len(), &run["round"], verdicts), (2, &json!(1), 1));
}
