//! `reeve gate`, on work that no agent did.

use crate::evidence::{calc, finding, reasons};
use crate::harness::*;

const SKIPPED: &str = "from calc import double\n\n@pytest.mark.skip\ndef test_double():\n    assert double(2) == 4\n";

fn branch(repo: &Repo, name: &str, files: &[(&str, &str)]) {
    repo.git(&["switch", "--quiet", "--create", name, "main"]);
    repo.commit(files);
}

#[test]
fn a_branch_is_judged_merged_with_its_base_and_by_the_bases_policy() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e a || test ! -e b");
    branch(&repo, "feature", &[("a", "")]);
    assert_eq!(repo.reeve(&["gate"]).json(0)["decision"], "commit");

    branch(&repo, "lenient", &[("a", ""), (".reeve/config.toml", "[[check]]\nrun = 'true'\n")]);
    repo.git(&["switch", "--quiet", "main"]);
    let main = repo.commit(&[("b", "")]);
    for head in ["feature", "lenient"] {
        assert_eq!(reasons(&repo.reeve(&["gate", "--base", "main", "--head", head]).json(1))[0], "check_failed:test");
    }
    assert_eq!(repo.reeve(&["gate", "--head", "feature", "--rules-only"]).json(0)["checks"], json!([]));
    assert_eq!((repo.head(), repo.git(&["status", "--short"])), (main, String::new()));
    repo.reeve(&["gate", "--base", "nowhere"]).refused("unknown_base");
}

#[test]
fn findings_come_as_sarif_with_their_places() {
    let world = World::new();
    let repo = calc(&world, "true");
    branch(&repo, "feature", &[("tests/test_calc.py", SKIPPED)]);
    let log: Value = serde_json::from_slice(&repo.reeve(&["gate", "--sarif"]).exits(3).bytes).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!([&log["version"], &result["ruleId"], &result["level"]], ["2.1.0", "test_skipped", "error"]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        (text(&place["artifactLocation"]["uri"]), &place["region"]["startLine"]),
        ("tests/test_calc.py", &json!(3))
    );
    assert!(items(&run["results"]).iter().all(|result| items(&result["locations"]).len() == 1));
    assert!(column(&run["tool"]["driver"]["rules"], "id").contains(&"test_skipped"));
}

#[test]
fn a_patch_is_read_however_it_was_saved_and_needs_no_repository() {
    let world = World::new();
    let repo = calc(&world, "true");
    branch(&repo, "feature", &[("tests/test_calc.py", SKIPPED)]);
    let diff = repo.git(&["diff", "main"]) + "\n";
    let forms = [
        diff.replace('\n', "\r\n"),
        format!("\u{feff}{diff}"),
        diff.trim_end().into(),
        diff.replace("\n \n", "\n\n"),
        diff[diff.find("--- ").unwrap()..].into(),
        repo.git(&["diff", "--no-prefix", "main"]) + "\n",
        repo.git(&["format-patch", "--stdout", "main"]) + "\n",
        diff,
    ];
    for patch in forms {
        let verdict = world.reeve(&["gate", "--patch", "-"]).stdin(patch.clone()).json(3);
        let found = finding(&verdict, "test_skipped");
        assert_eq!((text(&found["path"]), &found["line"]), ("tests/test_calc.py", &json!(3)), "{patch:?}");
    }
    assert!(world.all_processes().is_empty());
}

#[test]
fn a_malformed_or_empty_patch_is_an_error_and_no_pass() {
    let world = World::new();
    let cut_short = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,5 +1,5 @@\n-one\n";
    for patch in ["Please see the attachment.\n", cut_short, "", "\u{feff}\r\n"] {
        world.reeve(&["gate", "--patch", "-"]).stdin(patch).refused("invalid_request");
    }
}

#[test]
fn a_language_that_the_rules_cannot_read_gets_the_path_rules_and_the_verdict_says_so() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[("spec/calc_spec.rb", "it 'doubles' do\n  expect(double(2)).to eq 4\nend\n")]);
    branch(&repo, "feature", &[("spec/calc_spec.rb", "it 'doubles' do\nend\n")]);
    let verdict = repo.reeve(&["gate"]).json(3);
    assert_eq!(reasons(&verdict), ["risk:L2"]);
    assert_contains(text(&verdict["notes"][0]), "Unsupported language or syntax in spec/calc_spec.rb");
}
