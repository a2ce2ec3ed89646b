//! Steering, stopping and resuming an operation.

use std::time::Duration;

use reeve_contracts::commands::{HaltOperation, Say};
use reeve_contracts::{
    ApiError, Attachment, ErrorCode, Event, Halt, MAX_TEXT_BYTES, Message, Operation, OperationId, Result, Sender,
    Status,
};
use reeve_core::operation::{agent_is_done, can_become, wrong_state};

use super::{Caller, invalid};
use crate::basics::new_id;
use crate::engine::{self, prompt, status};
use crate::runtime;
use crate::store::{Mutation, Tx};

const MAX_WAITING_MESSAGES: usize = 50;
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
        had_stopped = matches!(operation.status, Status::Failed | Status::Cancelled | Status::Interrupted);
        said.extend(events.iter().filter_map(|event| match event {
            Event::MessageQueued { message } => Some(message.clone()),
            _ => None,
        }));
        tx.add_workspace(tx.workspace(&operation.workspace)?)?;
        tx.apply(operation, events)
    })?;
    said.iter().for_each(|message| prompt::record_message(supervisor, &operation.id, message));
    if let Some(env) = &caller.env {
        // What made it stop, such as a wrong key, may have been mended in this shell.
        if had_stopped {
            supervisor.forget_env(&operation.id);
        }
        supervisor.hold_env(&operation.id, env.clone());
    }
    engine::wake(supervisor, &operation.id);
    Ok(operation)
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
    let queued = Event::MessageQueued { message };
    match operation.status {
        Status::Queued | Status::Running | Status::Blocked => Ok(vec![queued]),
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

pub async fn halt(caller: &Caller, mutation: &Mutation, params: HaltOperation) -> Result<Operation> {
    let halt = params.halt;
    let (goal, verb) = if halt == Halt::Interrupt {
        (Status::Interrupted, "be interrupted")
    } else {
        (Status::Cancelled, "be cancelled")
    };
    let asked = change(caller, mutation, &params.operation, |_, operation| match operation.status {
        now if now == goal => Ok(Vec::new()),
        now if !can_become(now, goal) => Err(wrong_state(operation, verb)),
        now if now.is_active() => Ok(vec![Event::HaltRequested { halt }]),
        _ => Ok(vec![status(goal)]),
    })?;
    let _ = tokio::time::timeout(HALT_WAIT, engine::settled(&caller.supervisor, &asked.id)).await;
    caller.supervisor.store.operation(&asked.id)
}

pub fn resume(caller: &Caller, mutation: &Mutation, id: &OperationId) -> Result<Operation> {
    change(caller, mutation, id, |_, operation| match operation.status {
        Status::Interrupted | Status::Failed | Status::Cancelled => {
            Ok(vec![status(if agent_is_done(operation) { Status::Verifying } else { Status::Queued })])
        }
        _ => Err(wrong_state(operation, "be resumed")),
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
            Status::Running | Status::Blocked if !in_terminal => {
                Err(wrong_state(operation, "be checked until its turn ends"))
            }
            now if prepared && can_become(now, Status::Verifying) => Ok(vec![status(Status::Verifying)]),
            _ => Err(wrong_state(operation, "be checked")),
        }
    })
}
