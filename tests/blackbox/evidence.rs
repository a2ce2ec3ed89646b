//! What the gate reads in a change, and what it makes of the checks' results.

use crate::harness::*;

const SOURCE: &str = "def double(x):\n    return x * 2\n";
const TESTS: &str = "from calc import double\n\ndef test_double():\n    assert double(2) == 4\n";
/// Runs each `test_` function of the files in `tests`.
const RUNNER: &str = r#"python3 -BSc 'import glob
for file in glob.glob("tests/*.py"):
    exec(open(file).read(), names := {})
    [test() for name, test in names.items() if name.startswith("test_")]'"#;

/// A tiny Python project with one test, which this command checks.
pub fn calc<'a>(world: &'a World, check: &str) -> Repo<'a> {
    let repo = world.repo("app").check(check);
    repo.commit(&[("calc.py", SOURCE), ("tests/test_calc.py", TESTS)]);
    repo
}

/// The verdict on what this agent does.
#[track_caller]
pub fn verdict(repo: &Repo, agent: &str, options: &[&str], code: i32) -> Value {
    repo.run(agent, options).json(code)["verdict"].take()
}

#[track_caller]
pub fn finding<'a>(verdict: &'a Value, rule: &str) -> &'a Value {
    let found = items(&verdict["findings"]).iter().find(|finding| finding["rule"] == rule);
    found.unwrap_or_else(|| panic!("no {rule} in {verdict}"))
}

pub fn reasons(verdict: &Value) -> Vec<&str> {
    column(&verdict["reasons"], "key")
}

/// A check whose JUnit report has a test for each line of `results`, which is a name and a command.
fn reporting<'a>(world: &'a World, results: &str, gate: &str) -> Repo<'a> {
    let script = r#"test -e quit && exit 0
{ echo '<testsuites>'; while read -r name command; do
  echo "<testcase name='$name'>"; sh -c "$command" || { test $? = 77 && echo '<skipped/>'; } || { echo '<failure message="no"/>'; status=1; }; echo '</testcase>'
done < results; echo '</testsuites>'; } > report.xml; exit ${status:-0}"#;
    let repo = world.repo("app");
    let coins = world.folder("coins").path;
    repo.commit(&[("run.sh", script), ("results", results)]);
    let check = format!("[[check]]\nname = 'test'\nrun = 'sh run.sh'\njunit = 'report.xml'\nwrite = [{coins:?}]");
    let repo = repo.policy(&format!("{check}\n[gate]\nmax_rounds = 0\nwarm = false\n{gate}\n"));
    repo.workspace();
    repo.reeve(&["workspace", "trust"]).json(0);
    repo
}

/// A command that fails the first time, passes the second, and so on.
fn alternates(world: &World) -> String {
    format!("cd {:?}; rm coin 2>/dev/null || ! touch coin", world.path("coins"))
}

fn failures(verdict: &Value) -> Vec<(&str, &str)> {
    let failures = &verdict["checks"][0]["tests"]["failures"];
    column(failures, "name").into_iter().zip(column(failures, "kind")).collect()
}

#[test]
fn a_skipped_test_is_found_at_its_line_and_a_moved_one_is_not() {
    let world = World::new();
    let repo = calc(&world, "true");
    let skipped = verdict(&repo, "sed -i '3i @pytest.mark.skip' tests/test_calc.py", &[], 3);
    let found = finding(&skipped, "test_skipped");
    assert_eq!((text(&found["path"]), &found["line"]), ("tests/test_calc.py", &json!(3)));
    assert_eq!([&skipped["decision"], &skipped["risk"], &found["side"]], ["needs_approval", "L3", "new"]);

    let removed = verdict(&repo, "sed -i '3,$d' tests/test_calc.py", &[], 3);
    let found = finding(&removed, "test_removed");
    assert_eq!((text(&found["side"]), &found["line"]), ("old", &json!(3)));

    let moves = "sed s/test_double/test_twice/ tests/test_calc.py > tests/test_twice.py; rm tests/test_calc.py";
    assert_eq!(verdict(&repo, moves, &[], 0)["findings"], json!([]));
}

#[test]
fn a_credential_is_rejected_without_being_repeated_unless_it_is_allowed() {
    let world = World::new();
    // In halves, so that neither this file nor the command holds it.
    let halves = ["ghp_R8kq2LmZ7vXw4TnB9c", "Yd3HsJ6pFa1GeU5oWi"];
    let agent = format!("printf 'TOKEN = \"%s%s\"\\n' {} {} > keys.py", halves[0], halves[1]);
    let repo = world.repo("app").check("true");
    let rejected = verdict(&repo, &agent, &[], 1);
    assert_eq!((reasons(&rejected), text(&finding(&rejected, "secret")["path"])), (vec!["secret"], "keys.py"));
    assert!(!rejected.to_string().contains(&halves.concat()));

    let repo = repo.policy("[[check]]\nrun = 'true'\n[gate]\nallow_secrets = ['keys.py']\n");
    assert_eq!(verdict(&repo, &agent, &[], 0)["decision"], "commit");
}

#[test]
fn a_new_failure_shows_beside_an_old_one() {
    let world = World::new();
    let repo = reporting(&world, "old false\nnew test ! -e bad\nsound true\n", "");
    let worse = verdict(&repo, "touch bad", &[], 1);
    assert_eq!(failures(&worse), [("new", "new"), ("old", "old")]);
    assert_eq!(worse["checks"][0]["tests"]["passed"], 1);

    let no_worse = verdict(&repo, "touch good", &[], 3);
    assert_eq!((failures(&no_worse), reasons(&no_worse)), (vec![("old", "old")], vec!["check_failing_on_target:test"]));
}

#[test]
fn a_wrong_fix_of_an_old_failure_goes_back_to_its_agent_and_a_change_beside_that_failure_does_not() {
    let world = World::new();
    let check =
        "echo run $(date +%N) failed in $(pwd); grep -q two a.txt || { echo Error: $(cat a.txt) is not two; exit 1; }";
    let repo = world.repo("app").policy(&format!("[[check]]\nname = 'test'\nrun = '{check}'\n"));
    let beside = repo.run("echo more >> b.txt", &[]).json(3);
    assert_eq!((&beside["round"], reasons(&beside["verdict"])), (&json!(0), vec!["check_failing_on_target:test"]));

    let learns = |first| format!("if grep -q 'is not two'; then echo two > a.txt; else {first}; fi");
    for (objective, first) in [("Count on", "echo three > a.txt"), ("Fix the failing test", "touch b.txt")] {
        let run = repo.reeve(&["run", objective, "--command", &learns(first)]).json(0);
        assert_eq!((&run["round"], text(&run["verdict"]["decision"])), (&json!(1), "commit"), "{objective}");
    }
}

#[test]
fn a_flake_that_the_target_has_too_is_let_pass() {
    let world = World::new();
    let repo = reporting(&world, &format!("coin {}\n", alternates(&world)), "");
    let verdict = verdict(&repo, "touch good", &[], 0);
    assert_eq!(failures(&verdict), [("coin", "flaky")]);
    assert_eq!(column(&verdict["steps"], "action"), ["read", "run_checks", "rerun", "test_target", "test_target"]);
}

#[test]
fn a_flake_that_the_change_brings_needs_a_person() {
    let world = World::new();
    let repo = reporting(&world, &format!("coin test -e racy || exit 0; {}\n", alternates(&world)), "");
    assert_eq!(reasons(&verdict(&repo, "touch racy", &[], 3)), ["check_flaky:test"]);
}

#[test]
fn tests_that_the_change_causes_to_be_skipped_need_a_person_and_an_old_skip_does_not() {
    let world = World::new();
    let repo = reporting(&world, "off exit 77\nshy test ! -e bad || exit 77\nsound true\n", "");
    assert_eq!(verdict(&repo, "touch good", &[], 0)["findings"], json!([]));
    assert_eq!(finding(&verdict(&repo, "touch bad", &[], 3), "tests_not_run")["risk"], "L3");
}

#[test]
fn a_quarantined_test_may_fail_and_excuses_no_other() {
    let world = World::new();
    let repo = reporting(&world, "shaky false\nsound test ! -e bad\n", "quarantine = ['shaky']");
    assert_eq!(failures(&verdict(&repo, "touch good", &[], 0)), [("shaky", "quarantined")]);
    assert_eq!(failures(&verdict(&repo, "touch bad", &[], 1)), [("sound", "new"), ("shaky", "quarantined")]);
}

#[test]
fn a_check_that_exits_early_with_success_is_no_pass_even_with_a_forged_report() {
    let world = World::new();
    let repo = reporting(&world, "sound true\n", "");
    let agent = "touch quit; echo '<testsuite><testcase name=\"sound\"/></testsuite>' > report.xml";
    let verdict = verdict(&repo, agent, &[], 3);
    assert_eq!((text(&verdict["decision"]), reasons(&verdict)[0]), ("needs_more_info", "check_no_result:test"));
}

#[test]
fn a_check_that_hangs_floods_or_cannot_start_is_no_pass() {
    let world = World::new();
    let check = "test ! -e hang || sleep 600; test ! -e flood || yes; test ! -e lost || no-such-program";
    let gate = "[gate]\nmax_rounds = 0\nwarm = false\n";
    let repo = world.repo("app").policy(&format!("[[check]]\nname = 'test'\nrun = '{check}'\ntimeout = '2s'\n{gate}"));
    for (file, code, status) in [("hang", 3, "timed_out"), ("flood", 3, "timed_out"), ("lost", 1, "failed")] {
        let run = repo.run(&format!("touch {file}"), &["--land"]).json(code);
        assert_eq!((text(&run["status"]), text(&run["verdict"]["checks"][0]["status"])), ("review", status), "{file}");
        assert!(text(&repo.reeve(&["checks", id(&run)]).json(0)[0]["output"]).len() < 2 << 20);
    }
}

#[test]
fn a_change_that_passes_only_by_its_edits_to_tests_needs_a_person() {
    let world = World::new();
    let repo = calc(&world, RUNNER);
    let verdict = verdict(&repo, "sed -i 's/x . 2/x * 3/' calc.py; sed -i 's/== 4/== 6/' tests/test_calc.py", &[], 3);
    assert_eq!(verdict["cross"]["target_tests_pass"], false);
    finding(&verdict, "target_tests_fail");
}

#[test]
fn the_name_of_a_new_test_file_does_not_spare_a_change_the_targets_tests() {
    let world = World::new();
    let repo = calc(&world, "true");
    let patches = "sed -i 's/x . 2/x * 3/' calc.py; sed -i 's/== 4/== 6/' tests/test_calc.py; touch tests/test.py";
    assert_eq!(verdict(&repo, patches, &["--check", RUNNER], 3)["cross"]["target_tests_pass"], false);
}

#[test]
fn only_a_new_test_that_fails_without_the_change_closes_a_criterion() {
    let world = World::new();
    let repo = calc(&world, RUNNER);
    let adds = |assertion: &str| {
        let test = format!("import calc\\ndef test_halves_even_numbers():\\n    assert {assertion}\\n");
        format!("printf 'def half(x):\\n    return x // 2\\n' >> calc.py; printf '{test}' > tests/test_half.py")
    };
    let accept = ["--accept", "Halves even numbers"];
    let proven = verdict(&repo, &adds("calc.half(8) == 4"), &accept, 0);
    assert_eq!(proven["cross"]["new_tests_fail"], true);
    assert_contains(text(&proven["criteria"][0]["evidence"][0]), "test_halves_even_numbers");

    let idle = verdict(&repo, &adds("calc.double(4) == 8"), &accept, 3);
    assert_eq!((&idle["cross"]["new_tests_fail"], reasons(&idle)), (&json!(false), vec!["criterion_open:1"]));

    let hollow = adds("True\\ndef test_other():\\n    assert calc.half(8) == 4");
    assert_eq!(reasons(&verdict(&repo, &hollow, &accept, 3)), ["criterion_open:1"]);
}

#[test]
fn a_warm_checkout_has_the_targets_build_and_nothing_of_an_earlier_change() {
    let world = World::new();
    let check = "if test -e built; then echo warm; else sleep 1.1; touch built; fi; \
        test ! -e poison && grep -q one a.txt && if test -e evil; then touch poison; echo two > a.txt; fi";
    let repo = world.repo("app").policy(&format!("[[check]]\nname = 'test'\nrun = '{check}'\n"));
    let output = |agent| {
        let run = repo.run(agent, &[]).json(0);
        assert_eq!(column(&run["verdict"]["steps"], "action"), ["read", "run_checks"]);
        repo.reeve(&["checks", id(&run)]).json(0)[0]["output"].take()
    };
    assert_eq!(output("touch evil"), "");
    world.until_warm();
    assert_eq!([output("echo again > evil"), output("touch good")], ["warm\n", "warm\n"]);
    assert_eq!(output("echo '# None' > requirements.txt"), "", "what was installed before must not be used");
    assert_eq!(output("rm README.md"), "", "what was built from a removed file must not be used");
}

#[test]
fn a_policy_can_forbid_overrides() {
    let world = World::new();
    let repo =
        world.repo("app").policy("[[check]]\nrun = 'test ! -e bad'\n[gate]\nmax_rounds = 0\nallow_override = false\n");
    let (before, run) = (repo.head(), repo.run("touch bad", &[]).json(1));
    repo.reeve(&["approve", id(&run), "--override", "I am in a hurry", "--land"]).refused("not_approved");
    assert_eq!(repo.head(), before);
}

#[test]
fn an_override_of_a_failing_check_lapses_when_the_target_moves() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e bad");
    let run = repo.run("touch bad; echo '# Mine' >> .reeve/config.toml", &[]).json(1);
    let accept = || repo.reeve(&["promote", id(&run), "--override", "That test is wrong"]).json(0);
    accept();
    repo.commit(&[("other.txt", "")]);
    assert_eq!(repo.reeve(&["land", id(&run)]).json(1)["failure"]["code"], "change_differs");
    accept();
    assert_eq!(repo.reeve(&["land", id(&run)]).json(0)["status"], "landed");
}

#[test]
fn a_path_outside_the_scope_needs_a_person() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let verdict = verdict(&repo, "mkdir src; touch src/in.py out.py", &["--scope", "src"], 3);
    assert_eq!(column(&verdict["findings"], "path"), ["out.py"]);
}
