//! Factories: steps, loops and handoffs, with a shell command in every role.

use std::process::Stdio;

use crate::harness::*;

/// A command that plays each role as given, and any other by handing off as done. `say JSON` hands off.
pub fn roles(plays: &[(&str, &str)]) -> String {
    let cases: String = plays.iter().map(|(role, play)| format!("{role}) {play};;\n")).collect();
    format!(
        "say() {{ printf '%s' \"$1\" > \"$REEVE_HANDOFF\"; }}\n\
         done_() {{ say \"{{\\\"outcome\\\": \\\"done\\\", \\\"summary\\\": \\\"${{1:-Done as $REEVE_ROLE}}\\\"}}\"; }}\n\
         case $REEVE_ROLE in\n{cases}*) done_;;\nesac"
    )
}

pub fn say(report: Value) -> String {
    format!("say '{report}'")
}

pub fn object(reason: &str) -> String {
    say(json!({"outcome": "changes_requested", "summary": "Not yet", "blockers": [reason]}))
}

pub fn steps(run: &Value) -> Vec<&str> {
    column(&run["flow"]["visits"], "step")
}

/// Commits it as the repository's factory `own`.
pub fn with_factory<'a>(repo: Repo<'a>, toml: &str) -> Repo<'a> {
    repo.commit(&[(".reeve/factories/own.toml", toml)]);
    repo
}

pub fn checked<'a>(world: &'a World, check: &str) -> Repo<'a> {
    world.repo("app").policy(&format!("[[check]]\nname = 'test'\nrun = '{check}'\n"))
}

pub const OWN: &[&str] = &["--factory", "own"];
const STANDARD: &[&str] = &["--factory", "standard"];

#[test]
fn standard_passes_handoffs_on_loops_back_and_ends_in_a_receipt() {
    let world = World::new();
    let repo = checked(&world, "test -e b.txt");
    let plan = say(json!({"outcome": "done", "summary": "Use the heron", "criteria": ["The file is there"]}));
    let ties = say(
        json!({"outcome": "done", "summary": "Shown", "ties": [{"criterion": "the file is there.", "evidence": "test"}]}),
    );
    let agent = roles(&[
        ("scout", &format!("echo private-thought; {plan}")),
        (
            "mason",
            "cat > /tmp/told; grep -q 'Say it twice' /tmp/told && echo 2 >> b.txt; cp /tmp/told told.txt; echo 1 >> b.txt; done_",
        ),
        (
            "sentinel",
            &format!("touch planted && exit 9; if grep -q 2 b.txt; then done_; else {}; fi", object("Say it twice")),
        ),
        ("verity", &ties),
    ]);
    let run = repo.run(&agent, &[STANDARD, &["--land"]].concat()).json(0);

    assert_eq!(steps(&run), ["plan", "build", "review", "build", "review", "verify", "gate"]);
    assert_eq!(column(&run["handoffs"], "status"), ["accepted"; 6]);
    assert_eq!(column(&run["instances"], "role"), ["scout", "mason", "sentinel", "mason", "sentinel", "verity"]);
    assert_eq!((text(&run["status"]), repo.read("b.txt").as_str()), ("landed", "1\n2\n1\n"));
    assert_eq!(run["verdict"]["criteria"][0]["evidence"], json!(["Check test passes"]));
    let told = repo.read("told.txt");
    ["Do the work", "Use the heron", "The file is there", "added \"b.txt\""]
        .iter()
        .for_each(|it| assert_contains(&told, it));
    assert!(!told.contains("private-thought") && !repo.has("planted"));

    let receipt = world.write("receipt.json", world.reeve(&["receipt", "show", id(&run)]).json(0).to_string());
    let attested = &world.reeve(&["receipt", "verify", &receipt]).json(0)["attested"];
    assert_eq!((steps(attested), &attested["handoffs"]), (steps(&run), &run["handoffs"]));
    assert_contains(
        &world.reeve(&["receipt", "show", id(&run)]).exits(0).stdout(),
        "| review | sentinel (command) | failure | Not yet |",
    );
    assert_contains(&world.reeve(&["handoffs", id(&run)]).exits(0).stdout(), "blocker: Say it twice");
}

#[test]
fn a_citation_closes_no_criterion_of_a_persons_and_none_without_evidence() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let plan = say(json!({"outcome": "done", "summary": "Plan", "criteria": ["Fares are rounded"]}));
    let ties = [("Fares are rounded", "test_that_never_ran"), ("Refunds are logged", "test")];
    let ties = ties.map(|(criterion, evidence)| json!({"criterion": criterion, "evidence": evidence}));
    let verity = say(json!({"outcome": "done", "summary": "Trust me", "ties": ties}));
    let agent = roles(&[("scout", &plan), ("mason", "touch b; done_"), ("verity", &verity)]);
    let run = repo.run(&agent, &[STANDARD, &["--accept", "Refunds are logged", "--land"]].concat()).json(3);
    assert_eq!(column(&run["verdict"]["reasons"], "key"), ["criterion_open:1", "criterion_open:2"]);
}

#[test]
fn a_loop_is_bounded_and_then_a_person_decides() {
    let world = World::new();
    let repo = checked(&world, "true");
    let mason = "grep -q 'Mind the gap' && touch minded; echo more >> b.txt; done_";
    let run = repo.run(&roles(&[("mason", mason), ("sentinel", &object("Never"))]), STANDARD).json(3);
    assert_eq!(steps(&run), ["plan", "build", "review", "build", "review", "build", "review", "arbitrate"]);
    assert_eq!((text(&run["status"]), text(&run["approvals"][0]["subject"]["kind"])), ("blocked", "step"));

    world.reeve(&["reject", id(&run), "--reason", "Mind the gap"]).json(0);
    assert_eq!(steps(&world.wait(&run, 3))[8..], ["build", "review", "arbitrate"]);
    assert!(world.worktree(&run).has("minded"));
    world.reeve(&["approve", id(&run)]).json(0);
    assert_eq!(steps(&world.wait(&run, 0))[11..], ["verify", "gate"]);
}

#[test]
fn a_missing_or_untrue_handoff_goes_back_twice_with_the_reason_and_then_fails_its_step() {
    let world = World::new();
    let repo = checked(&world, "true");
    let cites = say(json!({"outcome": "done", "summary": "See", "artifacts": ["notes.md", "../a.txt"]}));
    let boasts =
        say(json!({"outcome": "done", "summary": "Ran", "verifications": [{"command": "fuzzer", "passed": true}]}));
    let sound = say(json!({"outcome": "done", "summary": "See", "artifacts": ["told"], "verifications": ["test"]}));
    let mason = format!(
        "cat >> told; echo >> tries; case $(wc -l < tries) in 1) ;; 2) {cites};; 3) {boasts};; 4) echo '{{' > \"$REEVE_HANDOFF\";; *) {sound};; esac"
    );
    let run = repo.run(&roles(&[("mason", &mason)]), &["--factory", "quick"]).json(1);
    assert_eq!((text(&run["status"]), column(&run["handoffs"], "status")), ("failed", vec!["rejected"; 3]));
    assert_contains(text(&run["failure"]["message"]), "may cite only what Reeve runs (test), and not \"fuzzer\"");
    let told = world.worktree(&run).read("told");
    assert_contains(&told, "not accepted: there was none");
    assert_contains(&told, "no files of the worktree: notes.md, ../a.txt");

    world.reeve(&["retry", id(&run)]).json(0);
    let run = world.wait(&run, 0);
    assert_eq!(column(&run["handoffs"], "status")[3..], ["rejected", "accepted"]);
    let kept = world.socket().call("artifact.get", json!({"artifact": run["handoffs"][4]["files"][0]["artifact"]}));
    assert_eq!(unbase64(&kept["data"]), world.worktree(&run).read("told").as_bytes());
}

#[test]
fn the_gate_sends_failures_back_until_nothing_changes_and_a_message_reopens_the_factory() {
    let world = World::new();
    let repo = checked(&world, "test ! -e bad || ! echo cause-$((40 + 2))");
    let mason = "cat > /tmp/told; touch bad; grep -q 'Remove it' /tmp/told && mv bad good; grep -q cause-42 /tmp/told && touch heard; done_";
    let run = repo.run(&roles(&[("mason", mason)]), &["--factory", "quick", "--land"]).json(1);
    assert_eq!(steps(&run), ["build", "gate", "build", "gate", "build", "gate"]);
    assert_eq!((text(&run["status"]), text(&run["verdict"]["decision"])), ("review", "reject"));

    world.reeve(&["say", id(&run), "Remove it"]).json(0);
    assert_eq!(world.wait(&run, 0)["status"], "landed");
    assert!(repo.has("good") && repo.has("heard"));
}

#[test]
fn bugfix_goes_on_only_once_reeve_has_seen_a_test_fail() {
    let world = World::new();
    let repo = checked(&world, "test ! -e expects || test -e fixed");
    let mason = "case $REEVE_STEP in fix) touch fixed;; *) test -e tried && touch expects; touch tried;; esac; done_";
    let run = repo.run(&roles(&[("mason", mason)]), &["--factory", "bugfix"]).json(0);
    assert_eq!(steps(&run), ["reproduce", "see-it-fail", "reproduce", "see-it-fail", "fix", "review", "gate"]);
}

#[test]
fn a_blocked_agent_asks_and_a_failed_one_takes_its_edge() {
    let world = World::new();
    let toml = "[role.first]\n[role.second]\n[[step]]\nid = 'a'\nrole = 'first'\non_failure = 'b'\n[[step]]\nid = 'b'\nrole = 'second'\n";
    let repo = with_factory(checked(&world, "true"), toml);
    let blocked = say(json!({"outcome": "blocked", "summary": "Stuck", "blockers": ["Which port?"]}));
    let second = format!("cat > told; if grep -q 8080 told; then done_; else {blocked}; fi");
    let run = repo.run(&roles(&[("first", "echo broke >&2; exit 4"), ("second", &second)]), OWN).json(3);
    assert_contains(text(&run["approvals"][0]["subject"]["questions"][0]["text"]), "Which port?");
    world.reeve(&["answer", id(&run), "8080"]).json(0);
    let run = world.wait(&run, 0);
    assert_eq!((steps(&run), column(&run["handoffs"], "status")), (vec!["a", "b"], vec!["blocked", "accepted"]));
    assert_contains(&world.worktree(&run).read("told"), "exited with code 4: broke");
}

/// One step of each kind. Those that run something wait at a gate of their name.
fn every_kind(world: &World) -> (Repo<'_>, String) {
    let toml = format!(
        "[role.maker]\n\
         [[step]]\nid = 'agent'\nrole = 'maker'\non_success = 'command'\n\
         [[step]]\nid = 'command'\nrun = '''echo >> commanded; {} '''\non_success = 'parallel'\n\
         [[step]]\nid = 'parallel'\nbranches = ['left', 'right']\non_success = 'human'\n\
         [[step]]\nid = 'left'\nrole = 'maker'\n\
         [[step]]\nid = 'right'\nrun = 'touch right'\n\
         [[step]]\nid = 'human'\nkind = 'human'\nprompt = 'Go?'\non_success = 'gate'\n\
         [[step]]\nid = 'gate'\nkind = 'gate'\n",
        world.gate("command")
    );
    let check = format!("[[check]]\nname = 'test'\nrun = '''{} '''\n", world.gate("gate"));
    let maker = format!(
        "touch $REEVE_STEP; if [ $REEVE_STEP = left ]; then {}; else {}; fi; done_",
        world.gate("parallel"),
        world.gate("agent")
    );
    (with_factory(world.repo("app").policy(&check), &toml), roles(&[("maker", &maker)]))
}

#[test]
fn every_kind_of_step_can_be_paused_cancelled_killed_and_retried() {
    let world = World::new();
    let (repo, agent) = every_kind(&world);
    let run = repo.start(&agent, OWN);
    for step in ["agent", "command", "parallel", "human", "gate"] {
        let at_work = || {
            let gate = world.path(step).display().to_string();
            let is_there = |run: &Value| match step {
                "human" => run["approvals"][0]["subject"]["step"] == step,
                // The agent's command line names two gates.
                "agent" | "parallel" => {
                    world.processes().iter().any(|it| it.starts_with("sleep")) && run["status"] == "running"
                }
                _ => world.processes().iter().any(|it| it.contains(&gate)),
            };
            world.until(&run, step, |run| steps(run).last() == Some(&step) && is_there(run))
        };
        let visits = steps(&at_work()).len();
        for (stop, status) in [("pause", "paused"), ("cancel", "cancelled"), ("kill", "cancelled")] {
            let stopped = world.reeve(&[stop, id(&run)]).json(0);
            assert_eq!(stopped["status"], status, "{stop} at {step}");
            assert!(
                items(&stopped["children"])
                    .iter()
                    .all(|child| !["running", "queued"].contains(&text(&child["status"])))
            );
            if stop != "pause" {
                eventually("its processes to go", || world.processes().is_empty().then_some(()));
            }
            world.reeve(&["resume", id(&run)]).json(0);
            assert_eq!(steps(&at_work()).len(), visits, "{stop} at {step}");
        }
        world.reeve(&["retry", id(&run), "--step", step]).json(0);
        assert_eq!(steps(&at_work())[visits - 1..], [step, step]);
        match step {
            "human" => drop(world.reeve(&["approve", id(&run)]).json(0)),
            _ => world.open(step),
        }
    }
    let run = world.wait(&run, 0);
    assert!(["agent", "commanded", "left", "right"].iter().all(|file| world.worktree(&run).has(file)));
    world.reeve(&["retry", id(&run), "--step", "nowhere"]).refused("not_found");
}

/// Kills the supervisor just before and just after each step ends, and resumes the run each time.
pub fn through_crashes(world: &World, start: impl FnOnce() -> Value) -> Value {
    let (mut start, mut run) = (Some(start), Value::Null);
    for point in ["step.done", "step.recorded"].into_iter().cycle().take(40) {
        let mut serve = world.reeve(&["serve"]).env("REEVE_CRASH_AT", point).command;
        let mut supervisor = Helper(serve.stderr(Stdio::null()).spawn().unwrap());
        eventually("the supervisor", || Socket::connect(&world.data).ok());
        let mut socket = world.socket();
        if let Some(start) = start.take() {
            run = start();
        }
        let mut call = |command: &str, key: String| {
            let request = json!({"v": 1, "id": 1, "command": command, "params": {"operation": id(&run)}, "key": key});
            socket.attempt(&request).map(|mut reply| reply["result"].take())
        };
        let ended = eventually("a crash, or the end", || {
            let Some(now) = call("operation.get", "get".into()) else { return Some(None) };
            match text(&now["status"]) {
                "interrupted" if now["chore"].is_null() => drop(call("operation.resume", now["revision"].to_string())),
                "blocked" if !now["approvals"][0].is_null() => {
                    let params = json!({"approval": id(&run), "answer": {"kind": "allow"}});
                    let request = json!({"v": 1, "id": 1, "command": "approval.answer", "params": params, "key": now["revision"].to_string()});
                    world.socket().attempt(&request);
                }
                "review" | "failed" | "completed" => return Some(Some(now)),
                _ => {}
            }
            None
        });
        if let Some(ended) = ended {
            assert_eq!(world.reeve(&["journal", "verify"]).json(0)["intact"], true);
            world.reeve(&["stop"]).exits(0);
            return ended;
        }
        eventually("every process to end", || {
            (!supervisor.is_alive() && world.all_processes().is_empty()).then_some(())
        });
    }
    panic!("the run gets no further")
}

#[test]
fn no_finished_step_of_any_kind_is_repeated_after_a_crash_at_its_end() {
    let world = World::new();
    let (repo, agent) = every_kind(&world);
    ["agent", "command", "parallel", "gate"].iter().for_each(|gate| world.open(gate));
    let run = through_crashes(&world, || repo.start(&agent, OWN));
    assert_eq!((text(&run["status"]), steps(&run)), ("review", vec!["agent", "command", "parallel", "human", "gate"]));
    assert_eq!((items(&run["instances"]).len(), items(&run["children"]).len()), (1, 2));
    assert_eq!(world.worktree(&run).read("commanded"), "\n");
    assert!(["left", "right"].iter().all(|file| world.worktree(&run).has(file)));
}

#[test]
fn checking_a_factory_part_way_lands_nothing_by_itself() {
    let world = World::new();
    let repo = checked(&world, "true");
    let run =
        repo.run(&roles(&[("mason", "touch b; done_"), ("sentinel", "exit 1")]), &[STANDARD, &["--land"]].concat());
    let run = run.json(3);
    world.reeve(&["reject", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 1)["status"], "failed");
    assert_eq!(world.reeve(&["verify", id(&run)]).json(0)["status"], "review");
    assert!(!repo.has("b"));
}

#[test]
fn no_message_carries_a_run_past_a_step_that_a_person_refused() {
    let world = World::new();
    let toml = "[role.reader]\nread_only = true\n[role.maker]\n[[step]]\nid = 'plan'\nrole = 'reader'\non_success = 'ask'\n\
                [[step]]\nid = 'ask'\nkind = 'human'\nprompt = 'Go?'\non_success = 'build'\n[[step]]\nid = 'build'\nrole = 'maker'\n";
    let repo = with_factory(checked(&world, "true"), toml);
    let run = repo.run(&roles(&[("maker", "touch b; done_")]), &[OWN, &["--land"]].concat()).json(3);
    world.reeve(&["say", id(&run), "This plan is wrong"]).json(0);
    world.reeve(&["reject", id(&run)]).json(0);
    assert_eq!(steps(&world.wait(&run, 3)), ["plan", "ask", "plan", "ask"]);
}

#[test]
fn a_bugfix_whose_test_never_fails_has_failed() {
    let world = World::new();
    let repo = checked(&world, "true");
    for mason in ["done_", "touch harmless; done_"] {
        let run = repo.run(&roles(&[("mason", mason)]), &["--factory", "bugfix"]).json(1);
        assert_eq!((text(&run["status"]), steps(&run).contains(&"fix")), ("failed", false));
    }
}

#[test]
fn a_run_that_cannot_be_cast_is_refused_before_it_starts() {
    let world = World::new();
    let repo = with_factory(world.repo("app"), "[role.boss]\ntools = ['subtask']\n[[step]]\nid = 'a'\nrole = 'boss'\n");
    world.reeve(&["profile", "create", "plain", "--command", "true"]).json(0);
    let refused = |options: &[&str], code| repo.reeve(&[&["run", "Do it"], options].concat()).refused(code);
    refused(&["--factory", "nothing"], "not_found");
    refused(&["--factory", "quick", "--role", "mason=nobody"], "unknown_profile");
    refused(&["--factory", "quick", "--role", "plumber=plain"], "invalid_request");
    refused(&["--factory", "quick", "--agent", "claude-terminal"], "invalid_request");
    refused(&["--factory", "quick", "--agent", "plain", "--agent", "plain"], "invalid_request");
    assert_contains(text(&refused(&["--factory", "own", "--agent", "plain"], "invalid_config")["message"]), "subtask");
    assert_eq!(repo.reeve(&["list"]).json(0), json!([]));
}

#[test]
fn only_a_trusted_repository_replaces_a_shipped_factory_or_names_a_profile_with_grants() {
    let world = World::new();
    let toml = "[role.maker]\nprofile = 'deploy'\n[[step]]\nid = 'a'\nrole = 'maker'\n";
    let repo = with_factory(world.repo("app"), toml);
    repo.commit(&[(".reeve/factories/quick.toml", "[[step]]\nid = 'a'\nrun = 'true'\n")]);
    world.reeve(&["profile", "create", "deploy", "--command", &roles(&[]), "--read", "~/.ssh"]).json(0);
    let runs = || ["own", "quick"].map(|name| repo.reeve(&["run", "Do it", "--factory", name]));
    runs().into_iter().for_each(|run| drop(run.refused("forbidden")));
    repo.reeve(&["workspace", "trust"]).json(0);
    runs().into_iter().for_each(|run| assert_eq!(run.json(0)["status"], "completed"));
}
