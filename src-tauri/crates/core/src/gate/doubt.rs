//! Residual doubt: what the evidence leaves open, as a small sum of named parts.

use reeve_contracts::{
    CheckKind, CheckStatus, Claim, Criterion, Doubt, DoubtPart, DoubtSource, HandoffOutcome, Risk, Support,
};

use super::follow_up::FollowUp;
use super::{Evidence, some_of};

pub fn doubt(evidence: &Evidence, claims: &[Claim], criteria: &[Criterion]) -> Doubt {
    use DoubtSource::*;
    let mut parts = Vec::new();
    let mut add = |source, weight, detail: String| parts.push(DoubtPart { source, weight, detail });

    let mut checks = evidence.checks.iter().filter(|check| check.kind == CheckKind::Check).peekable();
    if checks.peek().is_some()
        && checks.clone().all(|check| check.status == CheckStatus::Skipped)
        && evidence.files.iter().any(|file| evidence.rules.classify(file, false).risk > Risk::L0)
    {
        add(UnmatchedPolicy, 0.3, "It changes more than prose, and no check has those paths".into());
    }
    for check in checks {
        let (name, tries) = (&check.name, evidence.tries.iter().find(|tries| tries.name == check.name));
        let excused = tries.is_some_and(|tries| tries.assess(&evidence.rules.quarantine).excused);
        match check.status {
            CheckStatus::Passed if tries.is_some_and(|tries| tries.lacks_report()) => {
                add(MissingResult, 0.2, format!("Check {name} left no report"))
            }
            CheckStatus::Passed | CheckStatus::FailingOnTarget | CheckStatus::Skipped | CheckStatus::Deferred => {}
            CheckStatus::Failed => {
                let untried = tries
                    .filter(|tries| !tries.required)
                    .map_or(0, |it| usize::from(it.merged.len() < 2) + usize::from(it.target.is_empty()));
                if untried > 0 {
                    add(MissingResult, 0.2 * untried as f64, format!("The failure of {name} may be old or flaky"));
                }
            }
            CheckStatus::Flaky if excused => add(FlakyTool, 0.1, format!("Check {name} is known to be flaky")),
            CheckStatus::Flaky => add(
                FlakyTool,
                0.5,
                format!("Check {name} failed and then passed, which the target has not been seen to do"),
            ),
            _ => add(MissingResult, 0.6, format!("Check {name} has no result")),
        }
    }
    for pending in evidence.pending_cross_checks() {
        let what = if pending == FollowUp::TargetTests {
            "The target's tests have not run on the new source"
        } else {
            "The new tests have not run on the old source"
        };
        add(MissingResult, 0.15, what.into());
    }
    if evidence.cross.new_tests_fail == Some(false) {
        add(MissingResult, 0.15, "The new tests pass without the change too".into());
    }
    if criteria.iter().any(|criterion| criterion.evidence.is_empty()) {
        add(MissingResult, 0.3, "An acceptance criterion is open".into());
    }
    if !evidence.reading.unsupported.is_empty() {
        add(
            UnmatchedPolicy,
            0.1,
            format!("No rule could read {}", some_of(evidence.reading.unsupported.iter().map(String::as_str))),
        );
    }
    if !evidence.reading.unmatched.is_empty() {
        add(
            UnmatchedPolicy,
            0.05,
            format!("The policy's {} matches no file", some_of(evidence.reading.unmatched.iter().map(String::as_str))),
        );
    }

    let with =
        |support| claims.iter().filter(move |claim| claim.support == support).map(|claim| claim.claimed.as_str());
    if with(Support::Contradicted).next().is_some() {
        add(Contradiction, 0.5, format!("Contradicted: {}", some_of(with(Support::Contradicted))));
    }
    // Capped, so that an agent which says much of what it did is not held against one that says nothing.
    if let unsupported @ 1.. = with(Support::Unsupported).count() {
        add(
            UnsupportedClaim,
            0.05 * unsupported.min(3) as f64,
            format!("Not measured: {}", some_of(with(Support::Unsupported))),
        );
    }
    let testimony = evidence.testimony;
    if testimony.report.as_ref().is_some_and(|report| report.outcome != HandoffOutcome::Done) {
        add(Contradiction, 0.5, "The agent says that the work is not done".into());
    }
    if let Some(problem) = &testimony.unreadable {
        add(UnsupportedClaim, 0.1, format!("The agent's report could not be read: {problem}"));
    }
    if testimony.stale && testimony.report.is_some() {
        add(StaleSource, 0.1, "The change has been edited since the agent's report".into());
    }
    // As independent chances that something is wrong.
    let score = 1.0 - parts.iter().map(|part| 1.0 - part.weight).product::<f64>();
    Doubt { score: (score * 100.0).round() / 100.0, threshold: evidence.policy.evidence.max_doubt, parts }
}
