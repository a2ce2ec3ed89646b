//! What holds of the gate's decision for any evidence. Seeded, so a failure repeats.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use reeve_contracts::*;

use super::claims::Testimony;
use super::follow_up::{self, FollowUp};
use super::results::{Attempt, Tests, Tries};
use super::{Evidence, Reading, decide};
use crate::risk::{Rules, Touched};

const PATHS: [&str; 6] = ["README.md", "src/a.py", "tests/test_a.py", "Cargo.lock", "vendor/a.c", ".reeve/config.toml"];

#[derive(Clone, Debug)]
struct Change {
    paths: Vec<&'static str>,
    tries: Vec<Tries>,
    criteria: Vec<&'static str>,
    cross: (Option<bool>, Option<bool>),
    is_unsupported: bool,
    max_doubt: f64,
}

fn attempt() -> impl Strategy<Value = Attempt> {
    use CheckStatus::*;
    let tests = subsequence(vec!["sound", "shaky"], 0..=2).prop_map(|failed| Tests {
        passed: ["sound", "shaky"].into_iter().filter(|name| !failed.contains(name)).map(String::from).collect(),
        failed: failed.into_iter().map(|name| (name.into(), String::new())).collect(),
        ..Tests::default()
    });
    (select(vec![Passed, Passed, Passed, Passed, Failed, TimedOut, NotRun]), option::weighted(0.3, tests))
        .prop_map(|(status, tests)| Attempt { status, tests, ..Attempt::default() })
}

fn change() -> impl Strategy<Value = Change> {
    let tries = (vec(attempt(), 1..3), vec(attempt(), 0..3), prop::bool::weighted(0.2))
        .prop_map(|(merged, target, required)| Tries { required, merged, target, ..Tries::default() });
    let criteria = subsequence(vec!["All checks pass", "Rounds fares"], 0..=1);
    (
        subsequence(PATHS.to_vec(), 1..3),
        vec(tries, 0..3),
        criteria,
        any::<((Option<bool>, Option<bool>), bool)>(),
        0.0..1.0,
    )
        .prop_map(|(paths, mut tries, criteria, (cross, is_unsupported), max_doubt)| {
            tries.iter_mut().zip(["test", "lint"]).for_each(|(tries, name)| tries.name = name.into());
            Change { paths, tries, criteria, cross, is_unsupported, max_doubt }
        })
}

fn report() -> impl Strategy<Value = HandoffReport> {
    let paths = || subsequence(PATHS.map(String::from).to_vec(), 0..3);
    let verification = (select(vec!["test", "lint", "make check"]), any::<bool>())
        .prop_map(|(command, passed)| Verification { command: command.into(), tool: None, passed });
    (select(vec![HandoffOutcome::Done, HandoffOutcome::Blocked]), paths(), paths(), vec(verification, 0..3)).prop_map(
        |(outcome, changed, artifacts, verifications)| HandoffReport {
            outcome,
            changed,
            artifacts,
            verifications,
            criteria: vec!["Rounds fares".into()],
            summary: "Every check passes".into(),
            decisions: Vec::new(),
            blockers: Vec::new(),
            next_action: None,
            tasks: Vec::new(),
            ties: Vec::new(),
        },
    )
}

impl Change {
    fn show<T>(&self, testimony: &Testimony, look: impl FnOnce(&Evidence) -> T) -> T {
        let mut policy = Policy { forbidden: vec!["vendor".into()], ..Policy::default() };
        (policy.evidence.max_doubt, policy.evidence.quarantine) = (self.max_doubt, vec!["shaky".into()]);
        let rules = Rules::new(&policy, &[]).unwrap();
        let check = |tries: &Tries| CheckRun {
            name: tries.name.clone(),
            required: tries.required,
            status: tries.assess(&rules.quarantine).status,
            ..CheckRun::default()
        };
        let unsupported = self.is_unsupported.then(|| "a.rb".into()).into_iter().collect();
        look(&Evidence {
            target: "main",
            objective: "",
            policy: &policy,
            rules: &rules,
            conflicts: &[],
            files: &self.paths.iter().map(|path| crate::tests::file(path)).collect::<Vec<Touched>>(),
            left_out: &[],
            reading: &Reading { unsupported, ..Reading::default() },
            rules_only: false,
            checks: &self.tries.iter().map(check).collect::<Vec<_>>(),
            tries: &self.tries,
            cross: CrossChecks { target_tests_pass: self.cross.0, new_tests_fail: self.cross.1 },
            criteria: &self.criteria.iter().map(|text| text.to_string()).collect::<Vec<_>>(),
            testimony,
        })
    }

    fn verdict(&self) -> Verdict {
        self.show(&Testimony::default(), decide)
    }
}

/// Decisions are ordered with the strictest first.
fn is_no_milder(verdict: &Verdict, than: &Verdict) -> bool {
    verdict.decision <= than.decision && verdict.risk == than.risk
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn doubt_can_only_escalate_and_only_to_a_person(change in change()) {
        let (verdict, trusting) = (change.verdict(), Change { max_doubt: 1.0, ..change.clone() }.verdict());
        prop_assert!(is_no_milder(&verdict, &trusting) && (0.0..=1.0).contains(&verdict.doubt.score));
        prop_assert!([trusting.decision, Decision::NeedsApproval].contains(&verdict.decision));
        prop_assert!(verdict.decision != Decision::Commit || verdict.doubt.score <= change.max_doubt);
    }

    #[test]
    fn no_report_improves_a_decision(change in change(), report in report(), stale: bool) {
        let told = change.show(&Testimony { report: Some(report), stale, ..Testimony::default() }, decide);
        let silent = change.verdict();
        prop_assert!(is_no_milder(&told, &silent) && told.doubt.score >= silent.doubt.score);
        prop_assert_eq!(told.criteria, silent.criteria);
    }

    #[test]
    fn the_first_match_wins(change in change()) {
        use {CheckStatus::*, Decision::*};
        let verdict = change.verdict();
        let has = |statuses: &[CheckStatus]| verdict.checks.iter().any(|check| statuses.contains(&check.status));
        let allowed: &[_] = match () {
            _ if has(&[Failed]) || change.paths.contains(&"vendor/a.c") => &[Reject],
            _ if has(&[TimedOut, NotRun]) || verdict.criteria.iter().any(|it| it.evidence.is_empty()) => &[NeedsMoreInfo],
            _ if change.paths.contains(&".reeve/config.toml") => &[SandboxOnly],
            _ if verdict.risk > Risk::L1 || verdict.checks.is_empty() || has(&[FailingOnTarget]) => &[NeedsApproval],
            _ if has(&[Flaky]) || verdict.doubt.score > change.max_doubt => &[NeedsApproval, Commit],
            _ => &[Commit],
        };
        prop_assert!(allowed.contains(&verdict.decision), "{verdict:?}");
        prop_assert!(verdict.reasons.is_sorted_by_key(|reason| reason.decision));
    }

    #[test]
    fn the_evidence_loop_ends_whatever_its_tries_show(mut change in change(), results in vec(attempt(), 12)) {
        let next = |change: &Change| change.show(&Testimony::default(), follow_up::next);
        for result in results {
            match next(&change) {
                Some(FollowUp::Rerun(index)) => change.tries[index].merged.push(result),
                Some(FollowUp::TestTarget(index)) => change.tries[index].target.push(result),
                _ => break,
            }
        }
        prop_assert_eq!(next(&change), None);
    }
}
