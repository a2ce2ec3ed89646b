//! How events change an operation.
//!
//! Invariant: an operation is its journal events folded through [`apply`], and changes in no other way.

use reeve_contracts::{
    Answer, ApiError, Change, CheckRun, CheckStatus, Decision, ErrorCode, Event, Instance, InstanceId, InstanceStatus,
    Millis, Operation, Result, Sender, Status, Step, StepKind, StepStatus, Subject, Usage,
};

pub fn wrong_state(operation: &Operation, action: &str) -> ApiError {
    let state = match operation.status {
        Status::Review => "is in review".into(),
        Status::Landed | Status::Failed | Status::Completed => format!("has {}", operation.status),
        status => format!("is {status}"),
    };
    ApiError::new(ErrorCode::WrongState, format!("Run {} {state}, so it cannot {action}", operation.id))
        .hint(format!("`reeve show {}` says what it can do next.", operation.id))
}

pub fn can_become(from: Status, to: Status) -> bool {
    use Status::*;
    match from {
        Queued => matches!(to, Running | Failed | Cancelled | Interrupted),
        Running | Blocked => matches!(to, Verifying | Review | Completed | Failed | Cancelled | Interrupted),
        Verifying => matches!(to, Queued | Review | Landing | Completed | Cancelled | Interrupted),
        Review => matches!(to, Queued | Verifying | Landing | Cancelled),
        Landing => matches!(to, Queued | Review | Completed | Cancelled | Interrupted),
        Interrupted | Failed => matches!(to, Queued | Verifying | Cancelled),
        Completed | Cancelled => matches!(to, Queued | Verifying),
        Landed => false,
    }
}

/// What "allow for this run" covers. Questions and landings are never granted ahead.
pub fn grant(subject: &Subject) -> Option<String> {
    match subject {
        Subject::Command { command, .. } => Some(format!("command:{command}")),
        Subject::Edit { .. } => Some("edit".into()),
        Subject::Tool { name, .. } => Some(format!("tool:{name}")),
        Subject::Question { .. } | Subject::Landing { .. } => None,
    }
}

pub fn apply(operation: &mut Operation, event: &Event, at: Millis) -> Result<()> {
    let before = operation.status;
    match event {
        Event::OperationStarted { record } => *operation = (**record).clone(),
        Event::StatusChanged { status, failure } => change_status(operation, *status, failure.clone())?,
        Event::HaltRequested { halt } => operation.halting = operation.halting.max(Some(*halt)),
        Event::LandingWanted { land } => operation.land = *land,
        Event::MessageQueued { message } => {
            operation.round = if message.from == Sender::Reeve { operation.round + 1 } else { 0 };
            operation.outbox.push(message.clone());
        }
        Event::MessageDelivered { message } => operation.outbox.retain(|queued| queued.id != *message),
        Event::InstanceStarted { instance } => {
            if operation.instances.iter().any(|other| other.status.is_live()) {
                return Err(wrong_state(operation, "start a second agent in its worktree"));
            }
            operation.instances.push(instance.clone());
        }
        Event::InstanceReady { instance, version, account } => {
            let instance = live_instance(operation, instance)?;
            instance.status = InstanceStatus::Running;
            (instance.runtime_version, instance.account) = (version.clone(), account.clone());
        }
        Event::InstanceProgressed { instance, usage, session } => {
            let instance = live_instance(operation, instance)?;
            (instance.usage, instance.session) = (*usage, session.clone());
        }
        Event::InstanceEnded { instance: id, status } => {
            let instance = live_instance(operation, id)?;
            (instance.status, instance.ended_at) = (*status, Some(at));
            operation.approvals.retain(|approval| approval.instance.as_ref() != Some(id));
        }
        Event::ApprovalOpened { approval } => operation.approvals.push(approval.clone()),
        Event::ApprovalClosed { approval, answer, .. } => {
            let closed: Vec<_> = operation.approvals.extract_if(.., |open| open.id == *approval).collect();
            if answer == &Some(Answer::AllowForRun) {
                operation.grants.extend(closed.iter().filter_map(|approval| grant(&approval.subject)));
            }
        }
        Event::Landed { .. } if before != Status::Landing => return Err(wrong_state(operation, "have landed")),
        Event::Landed { .. } => (operation.status, operation.halting) = (Status::Landed, None),
        _ => {}
    }
    if let Some(change) = operation.changes.first_mut() {
        apply_to_change(change, event);
    }
    derive(operation);
    if operation.status != before {
        operation.status_at = at;
    }
    Ok(())
}

fn change_status(operation: &mut Operation, to: Status, failure: Option<ApiError>) -> Result<()> {
    let from = operation.status;
    if !can_become(from, to) {
        return Err(wrong_state(operation, &format!("become {to}")));
    }
    (operation.status, operation.failure) = (to, failure);
    // Only a change of status that no request has overtaken gets here, or the one that ends the halt.
    operation.halting.take_if(|_| !to.is_moving());
    operation.approvals.retain(|approval| approval.instance.is_some());
    // A person who asks for checks wants them run, not the last result repeated.
    let asked = to == Status::Verifying && !from.is_moving();
    if let Some(change) = operation.changes.first_mut() {
        change.verdict.take_if(|_| asked);
        let unfinished = |check: &&mut CheckRun| matches!(check.status, CheckStatus::Pending | CheckStatus::Running);
        change.checks.iter_mut().filter(unfinished).for_each(|check| check.status = CheckStatus::NotRun);
    }
    Ok(())
}

fn apply_to_change(change: &mut Change, event: &Event) {
    match event {
        Event::WorktreePrepared { tree, copied } => {
            (change.prepared, change.copied) = (Some(tree.clone()), copied.clone())
        }
        Event::CheckpointTaken { checkpoint, stat } => {
            change.checkpoints.push(checkpoint.clone());
            (change.stat, change.verdict, change.consent, change.checks) = (*stat, None, None, Vec::new());
        }
        Event::ChecksProgressed { checks } => change.checks = checks.clone(),
        Event::VerdictReached { verdict } => {
            change.consent.take_if(|consent| !crate::landing::covers(consent, verdict));
            (change.checks, change.verdict) = (verdict.checks.clone(), Some(verdict.clone()));
        }
        Event::ConsentGiven { consent } => change.consent = Some(consent.clone()),
        Event::CommitMessageSet { message } => change.message = message.clone(),
        Event::Landed { commit } => change.landed = Some(commit.clone()),
        _ => {}
    }
}

fn live_instance<'a>(operation: &'a mut Operation, id: &InstanceId) -> Result<&'a mut Instance> {
    let found = operation.instances.iter_mut().find(|instance| instance.id == *id && instance.status.is_live());
    found.ok_or_else(|| ApiError::new(ErrorCode::WrongState, format!("Instance {id} has ended")))
}

/// Brings the fields that only restate others up to date.
fn derive(operation: &mut Operation) {
    let waits = operation.approvals.iter().any(|approval| approval.instance.is_some());
    if matches!(operation.status, Status::Running | Status::Blocked) {
        operation.status = if waits { Status::Blocked } else { Status::Running };
    }
    for instance in &mut operation.instances {
        if matches!(instance.status, InstanceStatus::Running | InstanceStatus::Blocked) {
            instance.status = if waits { InstanceStatus::Blocked } else { InstanceStatus::Running };
        }
    }
    if let Some(change) = operation.changes.first() {
        let working = matches!(operation.status, Status::Queued | Status::Running | Status::Blocked);
        operation.verdict = change.verdict.clone().filter(|_| !working);
        (operation.branch, operation.worktree) = (change.branch.clone(), change.worktree.clone());
    }
    operation.usage = total(&operation.instances);
    operation.steps = steps(operation);
}

/// One instance that spent an unknown amount makes the whole cost unknown.
fn total(instances: &[Instance]) -> Usage {
    let usages = || instances.iter().map(|instance| instance.usage);
    let sum = |count: fn(Usage) -> u64| usages().map(count).fold(0, u64::saturating_add);
    let costs: Vec<_> = usages().filter(|usage| *usage != Usage::default()).map(|usage| usage.cost_usd).collect();
    Usage {
        input_tokens: sum(|usage| usage.input_tokens),
        cached_tokens: sum(|usage| usage.cached_tokens),
        output_tokens: sum(|usage| usage.output_tokens),
        cost_usd: if costs.is_empty() { None } else { costs.into_iter().sum() },
    }
}

/// Whether the agent has nothing left to do: its last turn finished, and no message waits for it.
pub fn agent_is_done(operation: &Operation) -> bool {
    let finished = operation.instances.last().is_some_and(|instance| instance.status == InstanceStatus::Completed);
    finished && operation.outbox.is_empty()
}

fn steps(operation: &Operation) -> Vec<Step> {
    use StepStatus::*;
    let cleared = operation.change().is_some_and(|change| crate::landing::clearance(change).is_ok());
    let rejected = operation.verdict.as_ref().is_some_and(|verdict| verdict.decision == Decision::Reject);
    let stopped = if operation.status == Status::Interrupted { Waiting } else { Failed };
    let [agent, gate, land] = match operation.status {
        Status::Queued | Status::Running => [Active, Pending, Pending],
        Status::Blocked => [Waiting, Pending, Pending],
        Status::Verifying => [Done, Active, Pending],
        Status::Review if cleared => [Done, Done, if operation.failure.is_some() { Failed } else { Waiting }],
        Status::Review => [Done, if rejected { Failed } else { Waiting }, Pending],
        Status::Landing => [Done, Done, Active],
        Status::Landed => [Done, Done, Done],
        Status::Completed => [Done, Pending, Pending],
        _ if agent_is_done(operation) => [Done, stopped, Pending],
        _ => [stopped, Pending, Pending],
    };
    let instances = operation.instances.iter().map(|instance| instance.id.clone()).collect();
    vec![
        Step { kind: StepKind::Agent, status: agent, instances },
        Step { kind: StepKind::Gate, status: gate, instances: Vec::new() },
        Step { kind: StepKind::Land, status: land, instances: Vec::new() },
    ]
}
