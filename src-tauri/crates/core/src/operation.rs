//! How events change an operation.
//!
//! Invariant: an operation is its journal events folded through [`apply`], and changes in no other way.

use reeve_contracts::{
    Answer, ApiError, Approval, Change, CheckRun, CheckStatus, Child, ErrorCode, Event, Instance, InstanceId,
    InstanceStatus, Millis, Operation, Permissions, Purpose, Result, Sender, Status, StepOutcome, Subject, Tool, Usage,
};

use crate::steps::steps;
use crate::{budget, contest, flow, upstream};

const MAX_HANDOFFS: usize = 20;
const MAX_HANDOFFS_IN_FACTORY: usize = 200;

pub fn wrong_state(operation: &Operation, action: &str) -> ApiError {
    let state = match operation.status {
        Status::Review => "is in review".into(),
        Status::Proposed => "is in a pull request".into(),
        Status::Landed | Status::Failed | Status::Completed => format!("has {}", operation.status),
        status => format!("is {status}"),
    };
    ApiError::new(ErrorCode::WrongState, format!("Run {} {state}, so it cannot {action}", operation.id))
        .hint(format!("`reeve show {}` says what it can do next.", operation.id))
}

pub fn can_become(from: Status, to: Status) -> bool {
    use Status::*;
    match from {
        Queued => matches!(to, Running | Paused | Failed | Cancelled | Interrupted),
        Running | Blocked => {
            matches!(to, Queued | Paused | Verifying | Review | Completed | Failed | Cancelled | Interrupted)
        }
        Paused => matches!(to, Queued | Running | Verifying | Failed | Cancelled | Interrupted),
        Verifying => matches!(to, Queued | Paused | Review | Landing | Completed | Cancelled | Interrupted),
        Review => matches!(to, Queued | Verifying | Landing | Cancelled),
        Landing => matches!(to, Queued | Review | Proposed | Completed | Cancelled | Interrupted),
        Proposed => matches!(to, Queued | Verifying | Review | Landing | Cancelled),
        Interrupted | Failed => matches!(to, Queued | Verifying | Cancelled),
        Completed | Cancelled => matches!(to, Queued | Verifying),
        Landed => false,
    }
}

/// What "allow for this run" covers. Nothing but the use of a tool is ever granted ahead.
pub fn grant(subject: &Subject) -> Option<String> {
    match subject {
        Subject::Command { command, .. } => Some(format!("command:{command}")),
        Subject::Edit { .. } => Some("edit".into()),
        Subject::Tool { name, .. } => Some(format!("tool:{name}")),
        _ => None,
    }
}

/// What allowing this request for the run remembers.
pub fn grants_of(approval: &Approval) -> Vec<String> {
    if approval.patterns.is_empty() {
        grant(&approval.subject).into_iter().filter(|_| !approval.sensitive).collect()
    } else {
        approval.patterns.clone()
    }
}

/// Whether these grants allow a request with these patterns: each of them, or, if it has none, the request as a whole.
pub fn is_granted(grants: &[String], subject: &Subject, patterns: &[String]) -> bool {
    match patterns {
        [] => grant(subject).is_some_and(|whole| grants.contains(&whole)),
        _ => patterns.iter().all(|pattern| grants.contains(pattern)),
    }
}

/// Whether its agent must have a plan approved before it goes on. A step that cannot edit needs none.
pub fn is_planning(operation: &Operation) -> bool {
    operation.permissions == Permissions::Plan && operation.visit().is_none_or(|it| it.tools.contains(&Tool::Edit))
}

/// The open request to raise a limit, which keeps its agent from starting.
pub fn budget_request(operation: &Operation) -> Option<&Approval> {
    operation.approvals.iter().find(|approval| matches!(approval.subject, Subject::Budget { .. }))
}

pub fn apply(operation: &mut Operation, event: &Event, at: Millis) -> Result<()> {
    let before = operation.status;
    // Nobody knows for how long a lost instance went on.
    if !matches!(event, Event::InstanceEnded { status: InstanceStatus::Lost, .. })
        && let Some(instance) = operation.instances.last_mut().filter(|instance| instance.status.is_live())
    {
        instance.worked_ms += budget::uncounted(instance, at);
        instance.counted_at = instance.counted_at.max(Some(at));
    }
    flow::apply(operation, event, at)?;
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
            if operation.archived.is_some() || operation.instances.iter().any(|other| other.status.is_live()) {
                return Err(wrong_state(operation, "start a second agent in its worktree"));
            }
            operation.instances.push(Instance { counted_at: Some(at), ..instance.clone() });
            operation.waiting = None;
        }
        Event::InstanceReady { instance, version, account, model, subscription } => {
            let instance = live_instance(operation, instance)?;
            instance.status = InstanceStatus::Running;
            (instance.runtime_version, instance.account) = (version.clone(), account.clone());
            (instance.model, instance.subscription) = (model.clone(), *subscription);
        }
        Event::InstanceProgressed { instance, usage, session } => {
            let instance = live_instance(operation, instance)?;
            (instance.usage, instance.session) = (*usage, session.clone());
        }
        Event::InstanceEnded { instance: id, status } => {
            let instance = live_instance(operation, id)?;
            (instance.status, instance.ended_at) = (*status, Some(at));
            operation.approvals.retain(|approval| approval.instance.as_ref() != Some(id));
            operation.nearing.retain(|gauge| gauge.cap.scope != reeve_contracts::Scope::Instance);
            operation.silent_since = None;
        }
        Event::InstanceParked { instance } => live_instance(operation, instance)?.parked = true,
        Event::ConversationDropped => operation.instances.iter_mut().for_each(|instance| instance.session = None),
        Event::SilenceChanged { since } => operation.silent_since = *since,
        Event::BudgetNeared { gauge } => {
            operation
                .nearing
                .retain(|other| (other.cap.scope, other.cap.measure) != (gauge.cap.scope, gauge.cap.measure));
            operation.nearing.push(*gauge);
        }
        Event::BudgetRaised { cap } => {
            operation.nearing.retain(|other| (other.cap.scope, other.cap.measure) != (cap.scope, cap.measure));
            if !budget::is_shared(cap.scope) {
                budget::replace(&mut operation.raised, *cap);
            }
        }
        Event::Scheduled { priority, after } => (operation.priority, operation.after) = (*priority, after.clone()),
        Event::WaitChanged { waiting } => operation.waiting = waiting.clone(),
        Event::ChoreWanted { chore } => (operation.chore, operation.chore_failure) = (Some(*chore), None),
        Event::ChoreEnded { failure } => (operation.chore, operation.chore_failure) = (None, failure.clone()),
        Event::Archived { .. } if operation.live_instance().is_some() => {
            return Err(wrong_state(operation, "be archived while its agent works"));
        }
        Event::Archived { archive } => {
            (operation.archived, operation.recovered) = (Some(archive.clone()), None);
            operation.approvals.clear();
        }
        Event::Restored => operation.archived = None,
        Event::SlotChanged { slot } => (operation.slot, operation.ports) = (*slot, slot.map(crate::slot::ports)),
        Event::PermissionsChanged { permissions } => operation.permissions = *permissions,
        Event::GrantsRevoked { grants } => operation.grants.retain(|grant| !grants.contains(grant)),
        Event::HandoffResolved { handoff } if operation.handoffs.iter().any(|known| known.id == handoff.id) => {
            return Err(wrong_state(operation, "resolve a handoff twice"));
        }
        Event::HandoffResolved { handoff } => {
            let kept = if operation.flow.is_some() { MAX_HANDOFFS_IN_FACTORY } else { MAX_HANDOFFS };
            operation.handoffs.push(handoff.clone());
            operation.handoffs.drain(..operation.handoffs.len().saturating_sub(kept));
        }
        Event::HandedOver { profile, permissions } => {
            // The model was chosen for another agent.
            (operation.profile, operation.permissions, operation.model) = (profile.clone(), *permissions, None);
            operation.command.take_if(|_| operation.flow.is_none());
        }
        Event::ChildChanged { child } => match operation.children.iter_mut().find(|it| it.operation == child.operation)
        {
            Some(known) => *known = child.clone(),
            None => operation.children.push(child.clone()),
        },
        Event::ClashesForecast { clashes } => operation.clashes = clashes.clone(),
        Event::EntrantChosen { entrant } => operation.chosen = Some(entrant.clone()),
        Event::EntrantsRanked { entrants } => operation.entrants = entrants.clone(),
        Event::WinnerChosen { .. } if !operation.is_undecided() => return Err(wrong_state(operation, "choose again")),
        Event::WinnerChosen { winner, profile, changes, instances, handoffs } => {
            (operation.winner, operation.profile, operation.outbox) =
                (Some(winner.clone()), profile.clone(), Vec::new());
            (operation.changes, operation.instances, operation.handoffs) =
                (changes.clone(), instances.clone(), handoffs.clone());
        }
        Event::CompetitionEnded { won } => {
            operation.competing = false;
            if *won {
                // Its worktree is the other run's now, and nothing of this one may touch it.
                (operation.changes, operation.verdict, operation.approvals, operation.clashes) = Default::default();
                (operation.status, operation.worktree) = (Status::Completed, String::new());
            }
        }
        Event::RecoveryNoted { recovered } => operation.recovered = Some(recovered.clone()),
        Event::ApprovalOpened { approval } => operation.approvals.push(approval.clone()),
        Event::ApprovalClosed { approval, answer, .. } => {
            let closed: Vec<_> = operation.approvals.extract_if(.., |open| open.id == *approval).collect();
            if answer == &Some(Answer::AllowForRun) {
                for grant in closed.iter().flat_map(grants_of) {
                    operation.grants.extend((!operation.grants.contains(&grant)).then_some(grant));
                }
            }
        }
        Event::Landed { .. } if before != Status::Landing => return Err(wrong_state(operation, "have landed")),
        Event::Landed { .. } => {
            (operation.status, operation.halting, operation.recovered) = (Status::Landed, None, None)
        }
        _ => {}
    }
    if let Some(change) = operation.changes.first_mut() {
        apply_to_change(change, event);
    }
    upstream::apply(operation, event);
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
    operation.paused_in = (to == Status::Paused).then_some(from);
    (operation.waiting, operation.silent_since, operation.recovered) = (None, None, None);
    // Only a change of status that no request has overtaken gets here, or the one that ends the halt.
    operation.halting.take_if(|_| !to.is_active());
    operation.approvals.retain(|approval| approval.instance.is_some());
    // A person who asks for checks wants them run, not the last result repeated.
    let asked = to == Status::Verifying && !from.is_moving() && from != Status::Paused;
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
        Event::CheckpointsExpired { before } => change.checkpoints.retain(|checkpoint| checkpoint.number >= *before),
        Event::BaseMoved { base } => change.base = base.clone(),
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
    // A best-of-N run waits for a person when that is all that its unfinished entrants do.
    let unfinished =
        || operation.entrants.iter().filter(|entrant| operation.is_undecided() && !contest::has_finished(entrant));
    let waits = waits || (unfinished().next().is_some() && unfinished().all(|entrant| !entrant.status.is_moving()));
    let is_stuck =
        |child: &Child| child.purpose == Purpose::Subtask && matches!(child.status, Status::Blocked | Status::Paused);
    let waits = waits
        || operation.approvals.iter().any(flow::is_asked_by_step)
        || flow::is_held_up(operation)
        || (operation.live_instance().is_some() && operation.children.iter().any(is_stuck));
    operation.status = match operation.status {
        Status::Queued | Status::Running | Status::Blocked if budget_request(operation).is_some() => Status::Blocked,
        Status::Running | Status::Blocked if waits => Status::Blocked,
        Status::Blocked => Status::Running,
        status => status,
    };
    if let Some(instance) = operation.instances.last_mut().filter(|instance| instance.status.is_live()) {
        instance.status = match instance.status {
            _ if operation.status == Status::Paused => InstanceStatus::Paused,
            InstanceStatus::Starting => InstanceStatus::Starting,
            _ if waits => InstanceStatus::Blocked,
            _ => InstanceStatus::Running,
        };
    }
    if let Some(change) = operation.changes.first() {
        let working = matches!(operation.status, Status::Queued | Status::Running | Status::Blocked | Status::Paused);
        operation.verdict = change.verdict.clone().filter(|_| !working);
        (operation.branch, operation.worktree) = (change.branch.clone(), change.worktree.clone());
    }
    let spending = |usage: Usage| Instance { usage, ..Instance::default() };
    let usages: Vec<_> = match operation.is_undecided() {
        true => operation.entrants.iter().map(|entrant| entrant.usage).collect(),
        false => {
            operation.instances.iter().map(|it| it.usage).chain(operation.children.iter().map(|it| it.usage)).collect()
        }
    };
    operation.usage = budget::total(&usages.into_iter().map(spending).collect::<Vec<_>>());
    operation.steps = steps(operation);
}

/// Whether all that is left is the gate: its agent or its factory has finished, and no message waits.
pub fn agent_is_done(operation: &Operation) -> bool {
    match &operation.flow {
        Some(flow) => flow.outcome == Some(StepOutcome::Success) && operation.outbox.is_empty(),
        None => turn_is_done(operation),
    }
}

/// Whether its last turn finished, at the step that it is at, and no message waits for it.
pub fn turn_is_done(operation: &Operation) -> bool {
    let last =
        operation.instances.last().filter(|last| operation.visit().is_none_or(|it| it.instances.contains(&last.id)));
    last.is_some_and(|instance| instance.status == InstanceStatus::Completed)
        && operation.outbox.is_empty()
        && !is_planning(operation)
}
