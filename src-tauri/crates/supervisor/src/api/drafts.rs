//! Having an agent propose a factory. A task for each draft judges what the agent wrote whenever its run completes.
//!
//! Invariant: the draft and its run change in one transaction, so the task needs nothing else after a restart.

use std::sync::Arc;

use reeve_contracts::commands::{DescribeFactory, RunSpec};
use reeve_contracts::{
    ApiError, Chore, DraftStatus, ErrorCode, Event, FactoryDraft, Halt, Message, Operation, OperationId, Purpose,
    Result, Sender, Status,
};
use reeve_core::factory::DEFAULT_TOOLS;

use super::connection::Replies;
use super::operations::{message, tell};
use super::start::{Custom, prepare};
use super::{Caller, factories, invalid};
use crate::basics::now;
use crate::engine::{self, prompt, status};
use crate::library::describe;
use crate::store::{Mutation, Tx};
use crate::supervisor::Supervisor;

const MAX_ATTEMPTS: u32 = 3;
const MAX_DRAFTS: usize = 50;
const MAX_DESCRIPTION_BYTES: usize = 32 << 10;

pub(crate) async fn start(caller: &Caller, mutation: &Mutation, params: DescribeFactory) -> Result<FactoryDraft> {
    let DescribeFactory { workspace, description, profile, command, allowed } = params;
    let (supervisor, description) = (&caller.supervisor, description.trim().to_owned());
    if description.is_empty() || description.len() > MAX_DESCRIPTION_BYTES {
        return Err(invalid("The description is empty or too long", "Say in up to 32 KiB how the work should go."));
    }
    let mut allowed = allowed.unwrap_or(DEFAULT_TOOLS.into());
    allowed.sort();
    allowed.dedup();
    let (known, profiles) =
        (factories::list(caller, Some(&workspace)).await?, supervisor.store.read(|tx| tx.profiles())?);
    let objective = describe::objective(&description, &profiles, &allowed, &known);
    let run = RunSpec { workspace: workspace.clone(), objective, profile, ..RunSpec::default() };
    let mut prepared =
        prepare(caller, run, Custom { command, purpose: Some(Purpose::Errand), ..Custom::default() }).await?;
    let draft = supervisor.store.mutate(mutation, |tx| {
        let drafts = tx.factory_drafts()?;
        for old in drafts.iter().skip(MAX_DRAFTS - 1).filter(|old| old.status != DraftStatus::Writing) {
            tx.remove_factory_draft(&old.operation)?;
        }
        let operation = prepared.admit(tx)?.id;
        tx.save_factory_draft(FactoryDraft {
            operation,
            workspace,
            description,
            allowed,
            at: now(),
            ..Default::default()
        })
    })?;
    prepared.launch(caller);
    tokio::spawn(attend(supervisor.clone(), draft.operation.clone()));
    Ok(draft)
}

/// For a supervisor that has just started.
pub fn attend_to_drafts(supervisor: &Arc<Supervisor>) -> Result<()> {
    let drafts = supervisor.store.read(|tx| tx.factory_drafts())?;
    for draft in drafts.into_iter().filter(|draft| draft.status == DraftStatus::Writing) {
        tokio::spawn(attend(supervisor.clone(), draft.operation));
    }
    Ok(())
}

async fn attend(supervisor: Arc<Supervisor>, id: OperationId) {
    let read = |tx: &Tx| Ok((tx.factory_draft(&id)?, tx.operation(&id)?));
    while let Ok(((draft, operation), mut updates)) = supervisor.store.read_and_follow(read)
        && draft.status == DraftStatus::Writing
    {
        let ended = matches!(operation.status, Status::Completed | Status::Failed | Status::Cancelled);
        if ended && !engine::has_work(&operation) {
            match judge(&supervisor, draft, operation).await {
                Ok(()) => continue,
                Err(error) => tracing::warn!(operation = %id, "could not judge a draft: {error}"),
            }
        }
        let _ = updates.recv().await;
    }
}

/// Ends the draft, or sends its problems back to the agent.
async fn judge(supervisor: &Arc<Supervisor>, mut draft: FactoryDraft, operation: Operation) -> Result<()> {
    let proposal = match operation.status {
        Status::Completed => describe::proposal(supervisor, &draft, &operation).await,
        ended => Err(operation.failure.clone().unwrap_or_else(|| {
            ApiError::new(ErrorCode::AgentFailed, format!("The run was {ended}")).hint("Describe the factory again.")
        })),
    };
    match proposal {
        Ok((text, validation)) => {
            (draft.text, draft.factory, draft.problems) = (text, validation.factory, validation.problems);
            draft.attempts += 1;
            if draft.problems.is_empty() {
                draft.status = DraftStatus::Ready;
            } else if draft.attempts >= MAX_ATTEMPTS {
                draft.status = DraftStatus::Invalid;
            }
        }
        Err(error) => (draft.status, draft.failure) = (DraftStatus::Failed, Some(error)),
    }
    let correction = Message { from: Sender::Reeve, ..message(describe::correction(&draft.problems), None, false)? };
    let (id, goes_back) = (&operation.id, draft.status == DraftStatus::Writing);
    let recorded = supervisor.store.write(|tx| {
        // A person may have discarded the draft meanwhile, or spoken to its agent.
        if tx.factory_draft(id).is_err() || tx.operation(id)?.revision != operation.revision {
            return Ok(false);
        }
        let events = if goes_back { tell(&operation, correction.clone())? } else { put_away(&operation) };
        tx.apply(operation.clone(), events)?;
        tx.save_factory_draft(draft).map(|_| true)
    })?;
    if recorded && goes_back {
        prompt::record_message(supervisor, id, &correction);
    }
    engine::wake(supervisor, id);
    Ok(())
}

/// Stops the run, and frees its worktree.
fn put_away(operation: &Operation) -> Vec<Event> {
    let stop = match operation.status {
        now if now.is_active() => Some(Event::HaltRequested { halt: Halt::Cancel }),
        Status::Interrupted => Some(status(Status::Cancelled)),
        _ => None,
    };
    stop.into_iter()
        .chain(operation.archived.is_none().then_some(Event::ChoreWanted { chore: Chore::Archive }))
        .collect()
}

pub(crate) async fn follow(supervisor: &Supervisor, id: &OperationId, replies: &Replies) -> Result<()> {
    let mut sent = None;
    loop {
        let (draft, mut updates) = supervisor.store.read_and_follow(|tx| tx.factory_draft(id))?;
        if sent.as_ref() != Some(&draft) {
            replies.item(&draft).await?;
        }
        if sent.insert(draft).status != DraftStatus::Writing {
            return Ok(());
        }
        let _ = updates.recv().await;
    }
}

pub fn discard(supervisor: &Arc<Supervisor>, mutation: &Mutation, id: &OperationId) -> Result<()> {
    let id = supervisor.store.read(|tx| tx.factory_draft(id))?.operation;
    supervisor.store.mutate(mutation, |tx| {
        let operation = tx.operation(&id)?;
        let events = put_away(&operation);
        tx.apply(operation, events)?;
        tx.remove_factory_draft(&id)
    })?;
    engine::wake(supervisor, &id);
    Ok(())
}
