//! When a change may land.
//!
//! Invariant: only the tree of a verdict lands, and only if that verdict is `commit` or a person has
//! accepted each of its objections to this very checkpoint.

use reeve_contracts::{ApiError, Change, Consent, Decision, ErrorCode, Oid, Reason, Result, Risk, Verdict};

use crate::gate::{MERGE_CONFLICT, is_about_message};

pub fn covers(consent: &Consent, verdict: &Verdict) -> bool {
    // On another commit of the target, the same check may fail for a cause that nobody has seen.
    let has_moved = consent.onto.as_ref().is_some_and(|onto| *onto != verdict.onto);
    let is_accepted = |reason: &Reason| {
        let stands = verdict.is_final || (has_moved && reason.key.contains("_failed:"));
        consent.reasons.contains(&reason.key) && !(reason.decision == Decision::Reject && stands)
    };
    consent.checkpoint == verdict.checkpoint && verdict.reasons.iter().all(is_accepted)
}

/// The change's verdict, provided that it is about the checkpoint that the person saw.
pub fn verdict_seen<'a>(change: &'a Change, seen: Option<&Oid>) -> Result<&'a Verdict> {
    let verdict = change.verdict.as_ref().ok_or_else(|| {
        ApiError::new(ErrorCode::NotApproved, "The change has not been checked").hint("Check it with `reeve verify`.")
    })?;
    if seen.is_some_and(|seen| *seen != verdict.checkpoint) {
        return Err(ApiError::new(ErrorCode::ChangeDiffers, "The change is no longer the one that you saw")
            .hint("Look at what is new, then decide again."));
    }
    Ok(verdict)
}

/// The verdict under which the change may land.
pub fn clearance(change: &Change) -> Result<&Verdict> {
    let verdict = verdict_seen(change, None)?;
    let consented = change.consent.as_ref().is_some_and(|consent| covers(consent, verdict));
    if verdict.decision == Decision::Commit || consented {
        Ok(verdict)
    } else {
        Err(refusal(verdict, verdict.decision))
    }
}

/// Whether a person can consent to this verdict, given what they said along with it.
pub fn may_consent(verdict: &Verdict, overriding: bool, promoting: bool) -> Result<()> {
    let stands = verdict.reasons.iter().find(|reason| match reason.decision {
        Decision::Reject => !overriding || verdict.is_final || reason.key == MERGE_CONFLICT,
        Decision::SandboxOnly => !promoting,
        _ => false,
    });
    stands.map_or(Ok(()), |reason| Err(refusal(verdict, reason.decision)))
}

fn refusal(verdict: &Verdict, decision: Decision) -> ApiError {
    let reasons = verdict.reasons.iter().filter(|reason| reason.decision == decision);
    let titles = reasons.map(|reason| reason.title.as_str()).collect::<Vec<_>>().join("; ");
    let hint = match decision {
        _ if verdict.reasons.iter().any(|reason| reason.key == MERGE_CONFLICT) => {
            "Commit and merge the target by hand in the run's worktree, then check it again with `reeve verify`."
        }
        Decision::Reject if verdict.reasons.iter().any(is_about_message) => "Reword the commit with `reeve message`.",
        Decision::Reject if verdict.is_final => "The policy allows no override. Send it back with `reeve say`.",
        Decision::Reject | Decision::SandboxOnly
            if verdict.decision == Decision::Reject && verdict.risk == Risk::L4 =>
        {
            "Send it back with `reeve say`, or accept it with `reeve promote --override REASON`."
        }
        Decision::Reject => "Send it back with `reeve say`, or accept it with `reeve approve --override REASON`.",
        Decision::SandboxOnly => "Read the diff with care; `reeve promote` lets it land.",
        _ => "Read it with `reeve diff`, then `reeve approve`.",
    };
    ApiError::new(ErrorCode::NotApproved, format!("The change cannot land as it is. {titles}")).hint(hint)
}
