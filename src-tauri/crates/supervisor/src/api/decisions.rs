//! What only a person decides: answers, consent and landing.

use reeve_contracts::commands::equipment::RevokeGrants;
use reeve_contracts::commands::{AnswerApproval, ApproveOperation, Choose, Land, SetCommitMessage};
use reeve_contracts::{
    Answer, ApiError, Approval, ApprovalId, Cap, Change, Chore, Consent, EntryBody, ErrorCode, Event, Improvement, Oid,
    Operation, Permissions, Result, Status, Subject, UpstreamEvent, Verdict,
};
use reeve_core::budget::is_shared;
use reeve_core::landing::{clearance, may_consent, verdict_seen};
use reeve_core::operation::{grants_of, is_granted, wrong_state};

use super::operations::{change, message, require_not_halting, tell};
use super::{Caller, budgets, invalid};
use crate::basics::now;
use crate::engine::status;
use crate::store::{Mutation, Named, Tx};

const MAX_MESSAGE_BYTES: usize = 64 << 10;

fn in_review<'a>(operation: &'a Operation, action: &str) -> Result<&'a Change> {
    operation.change().filter(|_| operation.status == Status::Review).ok_or_else(|| wrong_state(operation, action))
}

pub fn set_message(caller: &Caller, mutation: &Mutation, params: SetCommitMessage) -> Result<Operation> {
    let message = params.message.replace("\r\n", "\n").trim().to_owned();
    if message.is_empty() || message.len() > MAX_MESSAGE_BYTES || message.contains('\0') {
        return Err(invalid("That cannot be a commit message", "Give some text, of at most 64 KiB."));
    }
    change(caller, mutation, &params.operation, |_, operation| {
        if matches!(operation.status, Status::Landing | Status::Landed) {
            return Err(wrong_state(operation, "get another commit message"));
        }
        let mut reasons = operation.verdict.iter().flat_map(|verdict| &verdict.reasons);
        let was_refused = operation.status == Status::Review && reasons.any(reeve_core::gate::is_about_message);
        Ok([Event::CommitMessageSet { message }]
            .into_iter()
            .chain(was_refused.then(|| status(Status::Verifying)))
            .collect())
    })
}

/// The replays that have cleared a change of risk L4, and the tree that they were about.
pub struct Promotion<'a> {
    pub tree: &'a Oid,
    pub improvements: Vec<Improvement>,
}

pub fn approve(
    caller: &Caller,
    mutation: &Mutation,
    params: ApproveOperation,
    promotion: Option<Promotion>,
) -> Result<Operation> {
    let override_reason = params.override_reason.map(|reason| reason.trim().to_owned());
    if override_reason.as_ref().is_some_and(|reason| reason.is_empty() || reason.len() > MAX_MESSAGE_BYTES) {
        return Err(invalid("An override needs a reason", "Say why the change should land although it was rejected."));
    }
    change(caller, mutation, &params.operation, |tx, operation| {
        let verdict = verdict_seen(in_review(operation, "be approved")?, params.checkpoint.as_ref())?;
        may_consent(verdict, override_reason.is_some(), promotion.is_some())?;
        if let Some(Promotion { tree, improvements }) = promotion {
            if *tree != verdict.tree {
                return Err(ApiError::new(
                    ErrorCode::ChangeDiffers,
                    "The change was checked again while it was replayed",
                )
                .hint("Promote it again."));
            }
            improvements.into_iter().try_for_each(|improvement| tx.save_improvement(improvement).map(drop))?;
        }
        let consent = consent(caller, operation, verdict, override_reason, params.land.unwrap_or(false));
        with_draft(operation, params.draft, consent)
    })
}

fn consent(
    caller: &Caller,
    operation: &Operation,
    verdict: &Verdict,
    override_reason: Option<String>,
    land: bool,
) -> Vec<Event> {
    let reasons = verdict.reasons.iter().map(|reason| reason.key.clone()).collect();
    let consent = Consent {
        checkpoint: verdict.checkpoint.clone(),
        onto: Some(verdict.onto.clone()),
        reasons,
        override_reason,
        by: caller.client.clone(),
        at: now(),
    };
    let mut events: Vec<_> =
        operation.approvals.iter().map(|approval| closed(caller, approval, Answer::Allow)).collect();
    events.push(Event::ConsentGiven { consent });
    events.extend((land || operation.land).then(|| status(Status::Landing)));
    events
}

fn closed(caller: &Caller, approval: &Approval, answer: Answer) -> Event {
    Event::ApprovalClosed { approval: approval.id.clone(), answer: Some(answer), by: Some(caller.client.clone()) }
}

pub fn land(caller: &Caller, mutation: &Mutation, params: Land) -> Result<Operation> {
    change(caller, mutation, &params.operation, |_, operation| {
        require_not_halting(operation)?;
        let events = match operation.status {
            Status::Landing | Status::Landed | Status::Proposed => return Ok(Vec::new()),
            Status::Queued | Status::Running | Status::Blocked | Status::Paused | Status::Verifying
                if params.checkpoint.is_none() =>
            {
                vec![Event::LandingWanted { land: true }]
            }
            Status::Review if operation.chore == Some(Chore::Sync) && params.checkpoint.is_none() => {
                vec![Event::LandingWanted { land: true }]
            }
            _ => {
                let change = in_review(operation, "land")?;
                verdict_seen(change, params.checkpoint.as_ref())?;
                let verdict = clearance(change)?;
                // Naming the checkpoint asks for that one to land, and no later one.
                // So does a request to send it outside.
                let binds = (params.checkpoint.is_some() || operation.upstream.is_some()) && change.consent.is_none();
                if binds { consent(caller, operation, verdict, None, true) } else { vec![status(Status::Landing)] }
            }
        };
        with_draft(operation, params.draft, events)
    })
}

fn with_draft(operation: &Operation, draft: Option<bool>, events: Vec<Event>) -> Result<Vec<Event>> {
    if draft == Some(true) && operation.upstream.is_none() {
        return Err(super::upstream::no_draft());
    }
    let wanted = draft.map(|draft| Event::Upstream { change: UpstreamEvent::DraftWanted { draft } });
    Ok(wanted.into_iter().chain(events).collect())
}

pub fn choose(caller: &Caller, mutation: &Mutation, params: Choose) -> Result<Operation> {
    change(caller, mutation, &params.operation, |tx, operation| {
        let entrant = tx.operation(&params.entrant)?;
        if !operation.is_undecided() || operation.chosen.is_some() || entrant.entrant_of.as_ref() != Some(&operation.id)
        {
            return Err(wrong_state(operation, "choose that run")
                .hint("An entrant that has lost is a run of its own, and can be landed as one."));
        }
        in_review(&entrant, "be chosen")?;
        let goes_on = (!operation.status.is_active()).then(|| status(Status::Queued));
        require_not_halting(operation)
            .map(|()| [Event::EntrantChosen { entrant: entrant.id }].into_iter().chain(goes_on).collect())
    })
}

pub fn answer(caller: &Caller, mutation: &Mutation, params: AnswerApproval) -> Result<Operation> {
    let AnswerApproval { approval: named, answer } = params;
    let (id, operation) = match caller.supervisor.store.read(|tx| tx.approval_or_operation(&named))? {
        Named::Approval(id, operation) => (Some(id), operation),
        Named::Operation(operation) => (None, operation),
    };
    let mut raised = None;
    let answered = change(caller, mutation, &operation, |tx, operation| {
        let approval = open_approval(tx, operation, id)?;
        let events = match (&approval.subject, &answer) {
            // A new day has its own limit, and needs no more.
            (Subject::Budget { gauge, .. }, Answer::Allow | Answer::AllowForRun)
                if is_shared(gauge.cap.scope) && !tx.is_today(approval.opened_at)? =>
            {
                vec![closed(caller, approval, Answer::Allow), status(Status::Queued)]
            }
            (Subject::Budget { gauge, proposed: limit }, Answer::Allow | Answer::AllowForRun)
            | (Subject::Budget { gauge, .. }, Answer::Raise { limit }) => {
                budgets::raising(caller, operation, *raised.insert(Cap { limit: *limit, ..gauge.cap }))?
            }
            (Subject::Budget { .. }, Answer::Deny { .. }) => {
                vec![closed(caller, approval, answer.clone()), status(Status::Cancelled)]
            }
            (Subject::Landing { checkpoint }, Answer::Allow) => {
                let verdict = verdict_seen(in_review(operation, "be approved")?, Some(checkpoint))?;
                may_consent(verdict, false, false)?;
                return Ok(consent(caller, operation, verdict, None, false));
            }
            (Subject::Landing { .. }, Answer::Deny { reason }) => {
                return Ok([vec![closed(caller, approval, answer.clone())], send_back(operation, reason)?].concat());
            }
            (Subject::Plan { .. }, Answer::Deny { reason }) => {
                [vec![closed(caller, approval, answer.clone())], send_back(operation, reason)?].concat()
            }
            (Subject::Plan { .. }, Answer::Allow) => {
                let permissions = mode_after_plan(tx, operation)?;
                [vec![closed(caller, approval, Answer::Allow)], carry_out(operation, permissions)?].concat()
            }
            (Subject::Plan { .. }, Answer::Proceed { permissions }) if *permissions != Permissions::Plan => {
                [vec![closed(caller, approval, answer.clone())], carry_out(operation, *permissions)?].concat()
            }
            (Subject::Question { questions }, Answer::Reply { answers }) if answers.len() == questions.len() => {
                vec![closed(caller, approval, answer.clone())]
            }
            (Subject::Question { questions }, Answer::Allow | Answer::AllowForRun | Answer::Reply { .. }) => {
                return Err(invalid(
                    format!("This needs {} answer(s) in words", questions.len()),
                    "Give them with `reeve answer`.",
                ));
            }
            (_, Answer::Reply { .. } | Answer::Raise { .. } | Answer::Proceed { .. })
            | (Subject::Landing { .. }, _)
            | (Subject::Handoff { .. } | Subject::Step { .. } | Subject::Plan { .. }, Answer::AllowForRun) => {
                return Err(invalid("That answer does not fit the request", "Allow it once, or deny it."));
            }
            // The grant also settles the like requests that are waiting beside this one.
            (_, Answer::AllowForRun) => {
                let grants = grants_of(approval);
                let is_settled = |it: &&Approval| {
                    it.id == approval.id || (!it.sensitive && is_granted(&grants, &it.subject, &it.patterns))
                };
                let alike = operation.approvals.iter().filter(is_settled);
                alike.map(|other| closed(caller, other, answer.clone())).collect()
            }
            (_, Answer::Allow | Answer::Deny { .. }) => vec![closed(caller, approval, answer.clone())],
        };
        let entry = EntryBody::Answered { approval: approval.id.clone(), subject: approval.subject.clone(), answer };
        caller.supervisor.transcripts.append(&operation.id, entry);
        Ok(events)
    })?;
    raised.map_or(Ok(()), |cap| budgets::release_others(caller, &answered, cap)).map(|()| answered)
}

/// With no reason, there is nothing for the agent to act on.
fn send_back(operation: &Operation, reason: &Option<String>) -> Result<Vec<Event>> {
    match reason.clone().filter(|reason| !reason.trim().is_empty()) {
        Some(reason) => tell(operation, message(reason, None, false)?),
        None => Ok(vec![status(Status::Cancelled)]),
    }
}

/// The one that the run would have had with no plan: approving a plan lets no profile that asks work unasked.
fn mode_after_plan(tx: &Tx, operation: &Operation) -> Result<Permissions> {
    let cast = || operation.flow.iter().flat_map(|flow| &flow.cast).map(|member| &member.profile);
    let plays = |name: &String| *name == operation.profile || cast().any(|member| member == name);
    let modes = tx.profiles()?.into_iter().filter(|it| plays(&it.name)).map(|it| it.spec.permissions);
    let modes = modes.filter(|mode| *mode != Permissions::Plan).chain(operation.unconfined.then_some(Permissions::Ask));
    Ok(modes.min().unwrap_or_default())
}

fn carry_out(operation: &Operation, permissions: Permissions) -> Result<Vec<Event>> {
    let approved = message("I approve your plan. You can change files now, so carry it out.".into(), None, false)?;
    Ok([vec![Event::PermissionsChanged { permissions }], tell(operation, approved)?].concat())
}

pub fn revoke(caller: &Caller, mutation: &Mutation, params: RevokeGrants) -> Result<Operation> {
    let RevokeGrants { operation, grants } = params;
    change(caller, mutation, &operation, |_, operation| {
        match grants.iter().find(|grant| !operation.grants.contains(grant)) {
            None => Ok(vec![Event::GrantsRevoked { grants }]),
            Some(unknown) => {
                Err(ApiError::new(ErrorCode::NotFound, format!("Run {} has no grant {unknown:?}", operation.id))
                    .hint(format!("`reeve grants {}` lists them.", operation.id)))
            }
        }
    })
}

fn open_approval<'a>(tx: &Tx, operation: &'a Operation, id: Option<ApprovalId>) -> Result<&'a Approval> {
    let Some(id) = id else {
        return match operation.approvals.as_slice() {
            [only] => Ok(only),
            [] => Err(wrong_state(operation, "be answered: it has asked nothing")),
            several => Err(ApiError::new(
                ErrorCode::AmbiguousId,
                format!("Run {} has {} open requests", operation.id, several.len()),
            )
            .hint("Name one; `reeve inbox` lists them.")),
        };
    };
    if let Some(open) = operation.approvals.iter().find(|approval| approval.id == id) {
        return Ok(open);
    }
    let fate = match tx.answer(&id)? {
        Some(Answer::Allow | Answer::AllowForRun | Answer::Raise { .. } | Answer::Proceed { .. }) => {
            "was allowed already"
        }
        Some(Answer::Deny { .. }) => "was denied already",
        Some(Answer::Reply { .. }) => "was answered already",
        None => "was withdrawn",
    };
    Err(ApiError::new(ErrorCode::AlreadyAnswered, format!("This request {fate}"))
        .hint("`reeve inbox` lists what is open."))
}
