//! The modes `smart` and `plan`.

use crate::agents::{scripted, write};
use crate::harness::*;

#[test]
fn smart_mode_remembers_patterns_until_they_are_revoked_and_needs_one_for_every_part() {
    let world = World::new().with_wren();
    let repo = world.repo("app").check("true");
    let shell = |line: &str| json!({"shell": line});
    let steps = [
        shell("touch one && mkdir src"),
        shell("touch two"),
        shell("touch three; rm README.md"),
        shell("touch $(rm README.md)"),
        write("src/a.txt", "a\n"),
        write("src/b.txt", "b\n"),
        write("top.txt", "top\n"),
        write("again.txt", "again\n"),
        shell("touch revoked"),
    ];
    let objective = scripted("Go", json!(steps));
    let run = repo.reeve(&["run", &objective, "--agent", "wren", "--permissions", "smart", "--land"]).json(3);
    let asked = |patterns: &[&str], answer: &[&str]| {
        assert_eq!(world.wait(&run, 3)["approvals"][0]["patterns"], json!(patterns));
        repo.reeve(&[answer, &[id(&run)]].concat()).json(0);
    };
    assert_contains(&repo.reeve(&["show", id(&run)]).exits(0).stdout(), "To be remembered: shell:touch *");
    asked(&["shell:mkdir *", "shell:touch *"], &["approve"]);
    asked(&["command:rm README.md"], &["reject"]);
    asked(&["command:touch $(rm README.md)"], &["reject"]);
    asked(&["edit:src/*"], &["approve"]);
    asked(&["edit:./*"], &["approve", "--once"]);

    repo.reeve(&["grants", id(&run), "--revoke", "shell:rm *"]).refused("not_found");
    let left = repo.reeve(&["grants", id(&run), "--revoke", "shell:touch *"]).json(0);
    assert_eq!(left, json!(["shell:mkdir *", "edit:src/*"]));
    asked(&["edit:./*"], &["reject"]);
    asked(&["shell:touch *"], &["reject"]);
    world.wait(&run, 0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "one\nsrc/a.txt\nsrc/b.txt\ntop.txt\ntwo");
}

#[test]
fn a_plan_is_made_read_only_is_revised_outlasts_the_supervisor_and_is_carried_out_once_approved() {
    let world = World::new().with_wren();
    let repo = world.repo("app").check("test -f b.txt");
    let steps = json!([write("early.txt", "x\n"), {"shell": "cat a.txt; touch sneaked"}, {"text": "1. Add c.txt"}]);
    let run =
        repo.reeve(&["run", &scripted("Go", steps), "--agent", "wren", "--permissions", "plan", "--land"]).json(3);
    assert_eq!(run["approvals"][0]["subject"], json!({"kind": "plan", "text": "1. Add c.txt"}));
    assert_eq!(world.worktree(&run).git(&["status", "--short"]), "");
    assert_contains(&world.logs(&run), "Read-only file system");
    assert_eq!(column(&run["instances"], "status"), ["completed"], "nothing runs while it waits");

    let revised = json!([{"tool": "submit_handoff", "args": {"outcome": "done", "summary": "1. Add b.txt"}}]);
    repo.reeve(&["reject", id(&run), "--reason", &scripted("Call it b.txt", revised)]).json(0);
    let waiting = world.wait(&run, 3);
    assert_eq!(waiting["approvals"][0]["subject"]["text"], "1. Add b.txt\n\nDone.");
    assert_eq!((&waiting["permissions"], &waiting["handoffs"]), (&json!("plan"), &json!([])));

    let again = json!([{"text": "1. Add b.txt, really"}]);
    repo.reeve(&["say", id(&run), &scripted("Are you sure?", again)]).json(0);
    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["text"], "1. Add b.txt, really");
    world.crash();
    repo.reeve(&["approve", id(&run), "--then", "plan"]).refused("invalid_request");
    repo.reeve(&["approve", id(&run), "--then", "ask"]).json(0);
    assert_eq!(world.wait(&run, 0)["permissions"], "ask");
    repo.reeve(&["say", id(&run), &scripted("Do it", json!([write("b.txt", "b\n")]))]).json(0);
    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["kind"], "edit");
    repo.reeve(&["approve", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 0)["status"], "landed");
}

#[test]
fn in_a_factory_the_first_step_that_edits_has_its_plan_approved_and_a_bare_refusal_cancels() {
    let world = World::new();
    let repo = world.repo("app").check("test -f b.txt");
    let agent = r#"if touch b.txt 2>/dev/null || [ $REEVE_ROLE != mason ]; then summary=Done; else summary='Add b.txt'; fi
        echo "{\"outcome\": \"done\", \"summary\": \"$summary\"}" > "$REEVE_HANDOFF""#;
    let start = || repo.run(agent, &["--factory", "standard", "--permissions", "plan"]).json(3);
    let run = start();
    assert_eq!(run["approvals"][0]["subject"], json!({"kind": "plan", "text": "Add b.txt"}));
    assert_eq!(column(&run["instances"], "role"), ["scout", "mason"]);
    assert_contains(text(&run["warnings"][0]), "read-only");
    repo.reeve(&["approve", id(&run)]).json(0);
    let done = world.wait(&run, 0);
    assert_eq!((text(&done["permissions"]), text(&done["verdict"]["decision"])), ("auto", "commit"));
    assert_eq!(repo.reeve(&["reject", id(&start())]).json(0)["status"], "cancelled");
}

#[test]
fn a_best_of_n_run_goes_on_in_the_mode_of_its_winner_whose_approval_keeps_its_profiles() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let command = "echo turn >> b.py || echo 'Add b.py'";
    repo.reeve(&["profile", "create", "bold", "--command", command]).json(0);
    repo.reeve(&["profile", "create", "careful", "--command", command, "--permissions", "ask"]).json(0);
    let options = ["--agent", "bold", "--agent", "careful", "--permissions", "plan", "--detach"];
    let run = repo.reeve(&[&["run", "Go"], &options[..]].concat()).json(0);
    let careful = items(&run["entrants"]).iter().find(|it| it["profile"] == "careful").unwrap();
    let careful = json!({"id": careful["operation"]});
    world.reaches(&careful, "blocked");
    assert_eq!(repo.reeve(&["approve", id(&careful)]).json(0)["permissions"], "ask");
    world.reaches(&careful, "review");
    repo.reeve(&["choose", id(&run), id(&careful)]).json(0);
    assert_eq!(world.reaches(&run, "review")["permissions"], "ask");
}
