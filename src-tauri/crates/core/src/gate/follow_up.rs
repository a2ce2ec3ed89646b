//! The evidence loop's choice: the cheapest thing to run that could still settle the decision.

use reeve_contracts::CheckStatus;

use super::Evidence;
use super::results::Tries;

/// How often the target is tried, to see a flake there too.
const FLAKE_HUNT: usize = 4;
/// The hunt ends when it has taken this long.
const HUNT_MS: u64 = 2 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FollowUp {
    /// Each with the index of a check.
    Rerun(usize),
    TestTarget(usize),
    TargetTests,
    NewTests,
}

/// `None` when only the agent or a person can take it further.
pub fn next(evidence: &Evidence) -> Option<FollowUp> {
    if !evidence.policy.evidence.follow_up || evidence.is_rejected_unrun() {
        return None;
    }
    let assessed: Vec<_> = evidence.tries.iter().map(|tries| tries.assess(&evidence.rules.quarantine)).collect();
    let wanted = |(index, tries): (usize, &Tries)| {
        let (first, assessment) = (tries.merged.first()?, &assessed[index]);
        let hunted: u64 = tries.target.iter().map(|attempt| attempt.took_ms).sum();
        let follow_up = match assessment.status {
            CheckStatus::Passed if tries.has_skips() && tries.target.is_empty() => Some(FollowUp::TestTarget(index)),
            _ if tries.required => None,
            // Even in quarantine: a runner that stops at its first failure has not run the rest.
            CheckStatus::Flaky if tries.merged.len() == 1 => Some(FollowUp::Rerun(index)),
            CheckStatus::Failed | CheckStatus::FailingOnTarget if tries.merged.len() == 1 => {
                Some(FollowUp::Rerun(index))
            }
            CheckStatus::Failed | CheckStatus::TimedOut if tries.target.is_empty() => Some(FollowUp::TestTarget(index)),
            CheckStatus::Passed if tries.lacks_report() && tries.target.is_empty() => Some(FollowUp::TestTarget(index)),
            CheckStatus::Flaky if !assessment.excused && tries.target.len() < FLAKE_HUNT && hunted < HUNT_MS => {
                Some(FollowUp::TestTarget(index))
            }
            _ => None,
        };
        Some((first.took_ms, follow_up?))
    };
    // One failure that is certainly new settles it, whatever the others would show.
    let is_settled = |(tries, assessment): (&Tries, &super::results::Assessment)| {
        assessment.status == CheckStatus::Failed
            && (tries.required || (tries.merged.len() > 1 && !tries.target.is_empty()))
    };
    if evidence.tries.iter().zip(&assessed).any(is_settled) {
        return None;
    }
    if let Some((_, cheapest)) = evidence.tries.iter().enumerate().filter_map(wanted).min_by_key(|(cost, _)| *cost) {
        return Some(cheapest);
    }
    let green =
        !assessed.is_empty() && assessed.iter().all(|it| matches!(it.status, CheckStatus::Passed | CheckStatus::Flaky));
    evidence.pending_cross_checks().next().filter(|_| green)
}
