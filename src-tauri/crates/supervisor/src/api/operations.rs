//! Steering, stopping and resuming an operation.

use std::time::Duration;

use reeve_contracts::commands::{HaltOperation, Resume, Say, Schedule};
use reeve_contracts::{
    ApiError, Attachment, Child, Chore, ErrorCode, Event, Halt, MAX_TEXT_BYTES, Message, Operation, OperationId,
    Purpose, Result, Sender, Status, StepKind, StepOutcome, Wait,
};
use reeve_core::flow::{self, Joined};
use reeve_core::operation::{agent_is_done, budget_request, can_become, wrong_state};

use super::{Caller, invalid};
use crate::basics::{lock, new_id};
use crate::engine::{self, children, prompt, status};
use crate::runtime;
use crate::store::{Mutation, Tx};

const MAX_WAITING_MESSAGES: usize = 50;
const FREEZE_WAIT: Duration = Duration::from_secs(10);
const HALT_WAIT: Duration = Duration::from_secs(120);

/// Commits the events that `decide` chooses, and has the engine act on them.
pub fn change(
    caller: &Caller,
    mutation: &Mutation,
    id: &OperationId,
    decide: impl FnOnce(&mut Tx, &Operation) -> Result<Vec<Event>>,
) -> Result<Operation> {
    let supervisor = &caller.supervisor;
    let (mut said, mut had_stopped) = (Vec::new(), false);
    let operation = supervisor.store.mutate(mutation, |tx| {
        let operation = tx.operation(id)?;
        mutation.expect_revision(operation.revision, &format!("Run {}", operation.id))?;
        let events = decide(tx, &operation)?;
        respect_contest(tx, &operation, &events)?;
        respect_purpose(tx, &operation, &events)?;
        let only_stops = events.iter().all(|event| matches!(event, Event::HaltRequested { .. }));
        // A restack begins by itself, just when a person who has landed the run below asks for this one.
        let follows_sync =
            operation.chore == Some(Chore::Sync) && events.contains(&Event::LandingWanted { land: true });
        if operation.chore.is_some_and(|chore| chore != Chore::Save) && !only_stops && !follows_sync {
            return Err(ApiError::new(
                ErrorCode::WrongState,
                format!("The worktree of run {} is being changed", operation.id),
            )
            .hint("Try again in a moment."));
        }
        had_stopped = matches!(operation.status, Status::Failed | Status::Cancelled | Status::Interrupted);
        had_stopped |= operation.upstream.is_some()
            && operation
                .failure
                .as_ref()
                .is_some_and(|it| matches!(it.code, ErrorCode::NotLoggedIn | ErrorCode::RuntimeNotInstalled));
        said = events.clone();
        tx.add_workspace(tx.workspace(&operation.workspace)?)?;
        // Acting on its children has changed its record of them.
        tx.apply(if operation.children.is_empty() { operation } else { tx.operation(&operation.id)? }, events)
    })?;
    engine::transcribe(supervisor, &operation.id, &said);
    if let Some(env) = &caller.env {
        // What made it stop, such as a wrong key, may have been mended in this shell.
        if had_stopped {
            supervisor.forget_env(&operation.id);
        }
        supervisor.hold_env(&operation.id, env.clone());
    }
    engine::wake(supervisor, &operation.id);
    for entrant in operation.entrants.iter().filter(|_| operation.is_undecided()) {
        caller.env.iter().for_each(|env| supervisor.hold_env(&entrant.operation, env.clone()));
        engine::wake(supervisor, &entrant.operation);
    }
    for relative in supervisor.store.read(|tx| tx.descendants(&operation))?.iter().filter(|it| it.status.is_active()) {
        engine::wake(supervisor, &relative.id);
    }
    Ok(operation)
}

/// Such a run never lands, and goes back to work only while something waits for it.
fn respect_purpose(tx: &Tx, operation: &Operation, events: &[Event]) -> Result<()> {
    let Some(purpose) = operation.purpose else { return Ok(()) };
    let parent = operation.parent.as_ref().map(|id| tx.operation(id)).transpose()?;
    let is_awaited = parent.as_ref().is_none_or(|parent| match purpose {
        Purpose::Branch => parent.visit().is_some_and(|visit| visit.branches.contains(&operation.id)),
        _ => !operation.status.is_ended(),
    });
    let is_refused = |event: &Event| match event {
        Event::ConsentGiven { .. } | Event::LandingWanted { land: true } => true,
        Event::StatusChanged { status: Status::Landing, .. } => true,
        Event::StatusChanged { status: Status::Verifying, .. } => parent.is_some() && !agent_is_done(operation),
        Event::StatusChanged { status: Status::Queued, .. } => !is_awaited,
        _ => false,
    };
    match (events.iter().any(is_refused), &operation.parent) {
        (false, _) => Ok(()),
        (true, Some(parent)) => {
            Err(wrong_state(operation, "do that")
                .hint(format!("It is a {purpose} of run {parent}, which takes its work.")))
        }
        (true, None) => {
            Err(wrong_state(operation, "land").hint(format!("Reeve started it for its own use, as: {purpose}.")))
        }
    }
}

/// Until a best-of-N run has chosen, it has no worktree to act on, and its entrants cannot land or be put away.
fn respect_contest(tx: &Tx, operation: &Operation, events: &[Event]) -> Result<()> {
    let refuse = |action: &str, hint: String| Err(wrong_state(operation, action).hint(hint));
    let needs_worktree = |event: &Event| {
        matches!(
            event,
            Event::MessageQueued { .. }
                | Event::ChoreWanted { .. }
                | Event::BudgetRaised { .. }
                | Event::CommitMessageSet { .. }
                | Event::StatusChanged { status: Status::Paused | Status::Verifying, .. }
        )
    };
    let leaves = |event: &Event| {
        matches!(
            event,
            Event::ConsentGiven { .. }
                | Event::LandingWanted { land: true }
                | Event::ChoreWanted { chore: Chore::Archive }
                | Event::StatusChanged { status: Status::Landing, .. }
        )
    };
    match &operation.entrant_of {
        None if operation.is_undecided() && events.iter().any(needs_worktree) => refuse(
            "do that before it has chosen",
            format!("Name one of its entrants; `reeve show {}` lists them.", operation.id),
        ),
        Some(parent) if operation.changes.is_empty() => {
            refuse("go on by itself", format!("It has won, and run {parent} has its change."))
        }
        Some(parent) if operation.competing && events.iter().any(leaves) && !tx.operation(parent)?.is_settled() => {
            refuse("leave its best-of-N run", format!("Take it with `reeve choose {parent} {}`.", operation.id))
        }
        _ => Ok(()),
    }
}

pub fn message(text: String, attachments: Option<Vec<Attachment>>, interrupt: bool) -> Result<Message> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ApiError::new(
            ErrorCode::TooLarge,
            format!("The text has {} bytes, and the limit is 1 MiB", text.len()),
        )
        .hint("Attach the long part as a file."));
    }
    Ok(Message { id: new_id(), from: Sender::Person, text, attachments: attachments.unwrap_or_default(), interrupt })
}

/// A request must not be accepted only for the stop before it to undo it.
pub fn require_not_halting(operation: &Operation) -> Result<()> {
    match operation.halting {
        Some(_) => Err(ApiError::new(ErrorCode::WrongState, format!("Run {} is being stopped", operation.id))
            .hint("Try again in a moment.")),
        None => Ok(()),
    }
}

/// Queues a message, and puts the agent back to work if it is not working.
pub fn tell(operation: &Operation, message: Message) -> Result<Vec<Event>> {
    require_not_halting(operation)?;
    if message.text.trim().is_empty() && message.attachments.is_empty() {
        return Err(invalid("The message is empty", "Say what the agent should do."));
    }
    if operation.outbox.len() >= MAX_WAITING_MESSAGES {
        return Err(ApiError::new(
            ErrorCode::LimitReached,
            format!("{MAX_WAITING_MESSAGES} messages are waiting already"),
        )
        .hint("Let the agent read them, or interrupt it."));
    }
    if !flow::can_listen(operation) {
        let hint = format!("If it has branches, name one; `reeve show {}` lists them.", operation.id);
        return Err(wrong_state(operation, "take a message: no agent has worked in it yet").hint(hint));
    }
    let queued = Event::MessageQueued { message };
    let at_agent = operation.visit().is_none_or(|visit| visit.kind == StepKind::Agent);
    match operation.status {
        // The message takes the place of an answer about its handoff or its plan.
        Status::Blocked if at_agent && operation.approvals.iter().any(flow::is_asked_by_step) => {
            Ok(vec![queued, status(Status::Queued)])
        }
        Status::Queued | Status::Running | Status::Blocked | Status::Paused => Ok(vec![queued]),
        Status::Landing | Status::Landed => Err(wrong_state(operation, "take a message")),
        _ => Ok(vec![queued, status(Status::Queued)]),
    }
}

pub fn say(caller: &Caller, mutation: &Mutation, params: Say) -> Result<Operation> {
    let message = message(params.text, params.attachments, params.interrupt.unwrap_or(false))?;
    let id = caller.supervisor.store.operation(&params.operation)?.id;
    prompt::store_attachments(&caller.supervisor, &id, &message.attachments)?;
    change(caller, mutation, &id, |_, operation| tell(operation, message))
}

pub(crate) async fn halt(caller: &Caller, mutation: &Mutation, params: HaltOperation) -> Result<Operation> {
    let halt = params.halt;
    let (goal, verb) = if halt == Halt::Interrupt {
        (Status::Interrupted, "be interrupted")
    } else {
        (Status::Cancelled, "be cancelled")
    };
    let asked = change(caller, mutation, &params.operation, |_, operation| match operation.status {
        now if now == goal => Ok(Vec::new()),
        now if !can_become(now, goal) => Err(wrong_state(operation, verb)),
        now if now.is_active() || operation.is_undecided() || !children::unended(operation, None).is_empty() => {
            Ok(vec![Event::HaltRequested { halt }])
        }
        _ => Ok(vec![status(goal)]),
    })?;
    let _ = tokio::time::timeout(HALT_WAIT, engine::settled(&caller.supervisor, &asked.id)).await;
    caller.supervisor.store.operation(&asked.id)
}

pub(crate) async fn pause(caller: &Caller, mutation: &Mutation, id: &OperationId) -> Result<Operation> {
    let supervisor = &caller.supervisor;
    let mut held = Vec::new();
    let asked = change(caller, mutation, id, |tx, operation| match operation.status {
        Status::Paused => Ok(Vec::new()),
        now if can_become(now, Status::Paused) => {
            require_not_halting(operation)?;
            held.push(operation.id.clone());
            for id in tx.descendants(operation)?.into_iter().map(|it| it.id) {
                let child = tx.operation(&id)?;
                if can_become(child.status, Status::Paused) && child.halting.is_none() {
                    held.push(tx.apply(child, vec![status(Status::Paused)])?.id);
                }
            }
            Ok(vec![status(Status::Paused)])
        }
        _ => Err(wrong_state(operation, "be paused")),
    })?;
    let is_still = |id: &OperationId| {
        lock(&supervisor.frozen).contains(id)
            || !lock(&supervisor.drivers).contains_key(id)
            || !supervisor.store.operation(id).is_ok_and(|latest| latest.status == Status::Paused)
    };
    let still = async {
        while !held.iter().all(is_still) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let _ = tokio::time::timeout(FREEZE_WAIT, still).await;
    supervisor.store.operation(&asked.id)
}

/// What takes it on from where it stopped, together with the branches and sub-tasks that it waits for.
fn resumption(tx: &mut Tx, operation: &Operation, fresh: bool) -> Result<Vec<Event>> {
    require_not_halting(operation)?;
    let last = operation.flow.as_ref().and_then(|flow| flow.visits.last()).filter(|last| last.outcome.is_some());
    let past_last_gate = match last.filter(|_| operation.parent.is_none()) {
        Some(last) => tx.factory_of(operation)?.step(&last.step).is_some_and(flow::is_last_gate),
        None => false,
    };
    let next = match operation.status {
        Status::Interrupted if past_last_gate && operation.outbox.is_empty() && !fresh => Status::Verifying,
        // A person has had it checked part-way through its factory.
        Status::Review | Status::Completed if operation.visit().is_some() => Status::Queued,
        Status::Paused if operation.live_instance().is_some() && !fresh => Status::Running,
        Status::Paused if operation.live_instance().is_some() => return Err(wrong_state(operation, "start afresh")),
        Status::Paused if operation.paused_in == Some(Status::Verifying) && operation.outbox.is_empty() && !fresh => {
            Status::Verifying
        }
        Status::Paused | Status::Interrupted | Status::Failed | Status::Cancelled => {
            if agent_is_done(operation) && !fresh { Status::Verifying } else { Status::Queued }
        }
        Status::Blocked if flow::is_held_up(operation) => Status::Queued,
        _ => return Err(wrong_state(operation, "be resumed")),
    };
    let is_branch = |child: &Child| flow::branches(operation).any(|branch| branch.operation == child.operation);
    let stopped = |child: &&Child| match child.status {
        Status::Interrupted | Status::Failed | Status::Cancelled => {
            is_branch(child) && !matches!(flow::join(operation), Joined::Met(_))
        }
        status => status == Status::Paused,
    };
    for child in operation.children.iter().filter(stopped) {
        let events = resumption(tx, &tx.operation(&child.operation)?, fresh && is_branch(child))?;
        tx.apply(tx.operation(&child.operation)?, events)?;
    }
    let mut events = Vec::from_iter(fresh.then_some(Event::ConversationDropped));
    // A factory that has ended takes its last step again if that failed.
    if let Some(ended) = operation.flow.as_ref().filter(|flow| flow.outcome.is_some() && next == Status::Queued) {
        let factory = tx.factory_of(operation)?;
        let failed = ended.visits.last().filter(|last| last.outcome == Some(StepOutcome::Failure));
        let step = failed.and_then(|last| factory.step(&last.step)).or_else(|| flow::listener(&factory, ended));
        events.extend(step.into_iter().flat_map(|step| flow::reopen(&factory, ended, step)));
    }
    events.push(status(next));
    Ok(events)
}

pub fn resume(caller: &Caller, mutation: &Mutation, params: Resume) -> Result<Operation> {
    change(caller, mutation, &params.operation, |tx, operation| {
        let events = resumption(tx, operation, params.fresh.unwrap_or(false))?;
        for entrant in operation.entrants.iter().filter(|_| operation.is_undecided()) {
            let entrant = tx.operation(&entrant.operation)?;
            if matches!(entrant.status, Status::Interrupted | Status::Cancelled) && entrant.halting.is_none() {
                let next = if agent_is_done(&entrant) { Status::Verifying } else { Status::Queued };
                tx.apply(entrant, vec![status(next)])?;
            }
        }
        let before = operation.after.as_ref().map(|id| tx.operation(id)).transpose()?;
        let unchained =
            before.filter(engine::has_given_up).map(|_| Event::Scheduled { priority: operation.priority, after: None });
        Ok(unchained.into_iter().chain(events).collect())
    })
}

pub fn schedule(caller: &Caller, mutation: &Mutation, params: Schedule) -> Result<Operation> {
    let now = params.now.unwrap_or(false);
    change(caller, mutation, &params.operation, |tx, operation| {
        if let Some(Wait::Account { until }) = operation.waiting.clone().filter(|_| now) {
            for account in tx.accounts()?.iter().filter(|account| account.parked_until == Some(until)) {
                tx.edit_account(&account.id, |account| account.parked_until = None)?;
            }
        }
        let priority = params.priority.unwrap_or(operation.priority);
        Ok(vec![Event::Scheduled { priority, after: operation.after.clone().filter(|_| !now) }])
    })
}

pub fn verify(caller: &Caller, mutation: &Mutation, id: &OperationId) -> Result<Operation> {
    change(caller, mutation, id, |_, operation| {
        require_not_halting(operation)?;
        let runtime = operation.instances.last().and_then(|last| runtime::named(&last.runtime).ok());
        // A terminal agent gives no sign that it has finished, so the person does.
        let in_terminal = runtime.is_some_and(|runtime| runtime.capabilities().terminal);
        let prepared = operation.change().is_some_and(|change| change.prepared.is_some());
        match operation.status {
            Status::Verifying => Ok(Vec::new()),
            Status::Paused if operation.live_instance().is_some() && !in_terminal => {
                Err(wrong_state(operation, "be checked until its turn ends"))
            }
            Status::Running | Status::Blocked if !in_terminal && budget_request(operation).is_none() => {
                Err(wrong_state(operation, "be checked until its turn ends"))
            }
            now if prepared && can_become(now, Status::Verifying) => Ok(vec![status(Status::Verifying)]),
            _ => Err(wrong_state(operation, "be checked")),
        }
    })
}
