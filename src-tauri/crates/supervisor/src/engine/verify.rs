//! Taking a change through the gate, and where its verdict sends it.

use reeve_contracts::{
    ApiError, Approval, CheckKind, CheckRun, CheckStatus, Decision, Effect, EntryBody, ErrorCode, Event, Level,
    Operation, OperationId, Policy, Purpose, Result, Status, StepKind, Subject, Verdict,
};
use reeve_core::flow;
use reeve_core::gate::{MERGE_CONFLICT, agent_can_repair, some_of};
use reeve_core::landing::{clearance, covers};
use reeve_core::operation::agent_is_done;

use super::{Run, checkpoint, prompt, status};
use crate::basics::{new_id, now};
use crate::gate::Case;
use crate::secrets::mask;
use crate::supervisor::Supervisor;

/// A standing verdict on the worktree as it is.
pub(super) struct Judged {
    pub verdict: Verdict,
    pub policy: Policy,
    pub message: String,
    /// It was reached just now, rather than found to hold still.
    pub fresh: bool,
}

/// Whether it is done without a verdict, since something other than a landing takes its work.
pub(super) fn is_unjudged(operation: &Operation) -> bool {
    operation.purpose.is_some_and(|purpose| purpose != Purpose::Rehearsal)
}

fn is_at_gate(operation: &Operation) -> bool {
    operation.status == Status::Verifying && operation.visit().is_some_and(|visit| visit.kind == StepKind::Gate)
}

impl Run<'_> {
    pub(super) async fn verify(&self) -> Result<()> {
        let at_gate = is_at_gate(&self.operation);
        if is_unjudged(&self.operation) && !at_gate {
            return self.conclude(|_| vec![status(Status::Completed)]).map(drop);
        }
        let Some(judged) = self.unless_overtaken(self.judge()).await? else { return Ok(()) };
        if at_gate {
            return Box::pin(self.pass_gate(judged.as_ref())).await;
        }
        let Some(judged) = judged else { return Ok(()) };
        let latest = self.latest()?;
        let cleared = latest.change().is_some_and(|change| clearance(change).is_ok());
        // A person who rewinds wants to look, not to have the agent repair it or the result land.
        let rewound =
            latest.change().and_then(|change| change.checkpoints.last()).is_some_and(|last| last.rewound_to.is_some());
        let automatic =
            judged.policy.auto_land && judged.verdict.decision == Decision::Commit && !rewound && !latest.competing;
        // Only a person opens a pull request.
        let automatic = automatic && latest.upstream.is_none();
        if !cleared {
            return self.hold_back(&judged, !rewound).await;
        }
        let lands = |latest: &Operation| (latest.land || automatic) && flow::is_through(latest);
        self.conclude(|latest| vec![status(if lands(latest) { Status::Landing } else { Status::Review })]).map(drop)
    }

    /// `None` if there turns out to be nothing to land, which completes the operation unless it is at a factory's gate.
    pub(super) async fn judge(&self) -> Result<Option<Judged>> {
        // A person's own edits in the worktree are part of the change.
        match checkpoint::take(self.supervisor, &self.repo, self.id(), None).await {
            // What was saved can land without the worktree.
            Err(error) if error.code != ErrorCode::WorktreeMissing => return Err(error),
            _ => {}
        }
        let operation = self.latest()?;
        let changed = operation.change().is_some_and(|change| !change.checkpoints.is_empty());
        let case = if changed { Some(Case::gather(self.supervisor, &self.repo, &operation).await?) } else { None };
        let case = match case {
            Some(case) if !case.is_empty().await? => case,
            _ if is_at_gate(&self.operation) => return Ok(None),
            // Its pull request may just have been merged, which the landing finds out.
            _ if operation.status == Status::Verifying && operation.land && operation.pull().is_some() => {
                return self.conclude(|_| vec![status(Status::Landing)]).map(|_| None);
            }
            _ => {
                let text = format!("There is nothing to land: {} would be the same.", operation.target);
                self.supervisor.transcripts.notice(self.id(), Level::Info, text);
                return self.conclude(|_| vec![status(Status::Completed)]).map(|_| None);
            }
        };
        let (verdict, fresh) = match case.standing_verdict() {
            Some(verdict) => (verdict.clone(), false),
            None => {
                let reached = |verdict: &Verdict| vec![Event::VerdictReached { verdict: verdict.clone() }];
                let progress = |checks: &[CheckRun]| record_progress(self.supervisor, self.id(), checks);
                let verdict = self
                    .supervisor
                    .store
                    .effect(self.id(), Effect::Gate, Box::pin(case.judge(&progress)), reached)
                    .await?;
                self.supervisor.transcripts.append(self.id(), entry(&verdict, &operation));
                // As it was stored, so that the two compare equal.
                (mask::record(verdict), true)
            }
        };
        Ok(Some(Judged {
            message: case.commit_message(&verdict).into(),
            policy: case.site.policy.clone(),
            verdict,
            fresh,
        }))
    }

    /// Sends a change that may not land back to its agent, while that can help, and else to a person.
    pub(super) async fn hold_back(&self, judged: &Judged, may_repair: bool) -> Result<()> {
        let Judged { verdict, policy, fresh, .. } = judged;
        let latest = self.latest()?;
        // A verdict that is not fresh follows a round that changed nothing.
        let may_repair = may_repair && *fresh && latest.round < policy.max_rounds && agent_can_repair(verdict);
        let may_repair = may_repair && (latest.flow.is_none() || (agent_is_done(&latest) && flow::can_listen(&latest)));
        let conflicts = verdict.reasons.iter().any(|reason| reason.key == MERGE_CONFLICT);
        let goes_back =
            may_repair && !self.is_overtaken(&latest) && (!conflicts || self.bring_conflict(verdict).await?);
        let mut sent = None;
        self.conclude(|latest| {
            if !goes_back {
                let review = Event::StatusChanged { status: Status::Review, failure: self.lapse(verdict) };
                return [review].into_iter().chain(ask_for_consent(latest, Some(verdict))).collect();
            }
            let message = prompt::from_reeve(prompt::repair(self.supervisor, latest, verdict));
            vec![Event::MessageQueued { message: sent.insert(message).clone() }, status(Status::Queued)]
        })?;
        sent.inspect(|message| prompt::record_message(self.supervisor, self.id(), message));
        Ok(())
    }

    /// Why the consent that this work began with does not cover the verdict that it reached.
    fn lapse(&self, verdict: &Verdict) -> Option<ApiError> {
        let consent = self.operation.change()?.consent.as_ref()?;
        let why = match consent.checkpoint == verdict.checkpoint {
            true => "checking it again raised a new objection",
            false => "the worktree has been edited since",
        };
        Some(
            ApiError::new(ErrorCode::ChangeDiffers, format!("Your approval has lapsed: {why}"))
                .hint("Look at it again."),
        )
    }
}

/// Opens the landing's approval, if a plain yes is what the verdict lacks.
pub(super) fn ask_for_consent(operation: &Operation, verdict: Option<&Verdict>) -> Option<Event> {
    let verdict =
        verdict.filter(|verdict| matches!(verdict.decision, Decision::NeedsApproval | Decision::NeedsMoreInfo))?;
    if operation.competing
        || operation.purpose.is_some()
        || operation.change()?.consent.as_ref().is_some_and(|consent| covers(consent, verdict))
    {
        return None;
    }
    let (subject, operation) = (Subject::Landing { checkpoint: verdict.checkpoint.clone() }, operation.id.clone());
    Some(Event::ApprovalOpened { approval: Approval::new(new_id(), operation, subject, now()) })
}

pub(super) fn record_progress(supervisor: &Supervisor, id: &OperationId, checks: &[CheckRun]) {
    if let Some(run) = checks.iter().find(|run| run.status == CheckStatus::Running) {
        supervisor.activities.set(id, if run.kind == CheckKind::Check { "Checking" } else { "Running" }, &run.name);
    } else if let Some(run) = checks.iter().find(|run| run.status == CheckStatus::Pending && run.note.is_some()) {
        supervisor.activities.set(id, "Waiting to check", &run.name);
    }
    if let Err(error) = supervisor.store.update(id, |_| vec![Event::ChecksProgressed { checks: checks.into() }]) {
        tracing::warn!(operation = %id, "could not record the progress of checks: {error}");
    }
}

fn entry(verdict: &Verdict, operation: &Operation) -> EntryBody {
    let summary = match verdict.reasons.as_slice() {
        [] if verdict.checks.iter().any(|it| it.kind == CheckKind::Check && it.status.is_passed_over()) => {
            let named = |status: CheckStatus, label: &str| {
                let checks = verdict.checks.iter().filter(|it| it.kind == CheckKind::Check && it.status == status);
                let names = some_of(checks.map(|it| it.name.as_str()));
                (!names.is_empty()).then(|| format!("{label}: {names}"))
            };
            let labels = [
                (CheckStatus::Passed, "Passed"),
                (CheckStatus::Skipped, "Skipped"),
                (CheckStatus::Deferred, "At landing"),
            ];
            labels.into_iter().filter_map(|(status, label)| named(status, label)).collect::<Vec<_>>().join(". ")
        }
        [] => format!("Every check passes on {} at {} with this change", operation.target, verdict.onto.short()),
        reasons => reasons.iter().map(|reason| reason.title.as_str()).collect::<Vec<_>>().join("; "),
    };
    EntryBody::Verdict { decision: verdict.decision, risk: verdict.risk, summary }
}
