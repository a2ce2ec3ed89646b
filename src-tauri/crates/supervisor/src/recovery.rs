//! Making the records true again at start, before any client is served.
//!
//! What the last supervisor left running is ended first, so whatever was working is interrupted, and nothing
//! spends until a person says so. A landing and a chore were asked for and spend nothing, so they go on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use reeve_contracts::{
    Chore, Effect, Event, Halt, InstanceStatus, Level, Oid, Operation, OperationId, Outcome, Purpose, Recovered,
    Result, Status,
};
use reeve_core::flow;
use reeve_core::gate::some_of;

use crate::basics::{lock, now};
use crate::engine::{self, supervisor_ended};
use crate::process::{Env, roster};
use crate::supervisor::Supervisor;

pub(crate) async fn reconcile(supervisor: &Arc<Supervisor>) -> Result<()> {
    let store = &supervisor.store;
    let left_running = roster::take_over(&supervisor.folders.processes()).await;
    let mut notes = Vec::new();
    notes.extend(
        (left_running > 0).then(|| {
            format!("Processes that the last supervisor left running, and that have now ended: {left_running}.")
        }),
    );
    if store.read(|tx| tx.lost_tail())?.is_some() {
        notes.push("The journal does not end where it did. `reeve journal verify` says more.".into());
    }
    notes.extend(ownerless(supervisor)?);
    *lock(&supervisor.recovery_notes) = notes;

    let mut found: HashMap<OperationId, Vec<String>> = HashMap::new();
    for (id, operation, effect) in store.read(|tx| tx.open_effects())? {
        let (record, facts) = (store.operation(&operation)?, found.entry(operation.clone()).or_default());
        let landed = settle(supervisor, &record, &effect, facts).await?;
        store.write(|tx| {
            tx.end_effect(&operation, id, if landed.is_some() { Outcome::Done } else { Outcome::Abandoned })?;
            tx.apply(record, landed.clone().into_iter().map(|commit| Event::Landed { commit }).collect())
        })?;
        if let Some(commit) = landed {
            let text =
                format!("Run {operation} was landing when the supervisor ended. It has landed, as {}.", commit.short());
            supervisor.transcripts.notice(&operation, Level::Info, &text);
            lock(&supervisor.recovery_notes).push(text);
        }
    }
    for operation in store.read(|tx| tx.unended_operations())? {
        let events = interrupt(&operation, found.remove(&operation.id).unwrap_or_default());
        if !events.is_empty() {
            tracing::info!(operation = %operation.id, "was {} when the supervisor ended", operation.status);
            supervisor.transcripts.notice(&operation.id, Level::Warning, supervisor_ended().message + ".");
        }
        if engine::has_work(&store.update(&operation.id, |_| events)?) {
            engine::wake(supervisor, &operation.id);
        }
    }
    Ok(())
}

fn interrupt(operation: &Operation, mut found: Vec<String>) -> Vec<Event> {
    let mut events = lose_instances(operation);
    let awaits_branches = operation.status == Status::Blocked && flow::is_held_up(operation);
    let status = match operation.halting {
        Some(Halt::Cancel | Halt::Kill) => Status::Cancelled,
        None if operation.status == Status::Landing => return events,
        // Paused, or blocked at a limit, with no process: it waits on as it did.
        None if events.is_empty() && !operation.status.is_moving() && !awaits_branches => return events,
        // The agent that waited for it has gone.
        _ if operation.purpose == Some(Purpose::Subtask) => Status::Cancelled,
        _ => Status::Interrupted,
    };
    events.push(Event::StatusChanged { status, failure: (status == Status::Interrupted).then(supervisor_ended) });
    let has_worktree =
        operation.archived.is_none() && operation.change().is_some_and(|change| change.prepared.is_some());
    if has_worktree && operation.chore.is_none() && !operation.instances.is_empty() {
        events.push(Event::ChoreWanted { chore: Chore::Save });
    }
    if let Some(lost) = operation.live_instance() {
        found.push(match lost.session {
            Some(_) => "Its conversation and its spend are kept.".into(),
            None => "It has no conversation to continue, so resuming gives it the objective again.".into(),
        });
    }
    // Resuming a run resumes its entrants and its branches.
    if status == Status::Interrupted && !operation.competing && operation.parent.is_none() {
        events.push(Event::RecoveryNoted { recovered: Recovered { at: now(), was: operation.status, found } });
    }
    events
}

/// Looks at what an effect left behind, and mends what would keep it from being repeated. Gives the commit, if
/// it was a landing and the target has it.
async fn settle(
    supervisor: &Supervisor,
    operation: &Operation,
    effect: &Effect,
    facts: &mut Vec<String>,
) -> Result<Option<Oid>> {
    let repo = supervisor.repo(&supervisor.store.read(|tx| tx.workspace(&operation.workspace))?, Env::of_supervisor());
    let branch =
        matches!(effect, Effect::Worktree | Effect::Removal | Effect::Restore).then_some(operation.branch.as_str());
    let mut locks = repo.unlock_own(&operation.id, branch);
    let fact = match effect {
        Effect::Worktree => "Its worktree was being made, which resuming finishes.",
        Effect::Setup => "Its set-up was running, and starts over on resume.",
        Effect::Spawn { .. } => "Its agent was working. What it had written is in the worktree.",
        Effect::Checkpoint => "A checkpoint was being taken, and is taken again.",
        Effect::Gate => "Its checks were running, and start over on resume.",
        Effect::Rewind | Effect::Removal | Effect::Restore => {
            "Its worktree was being changed as asked, which is finished now."
        }
        Effect::Merge => "The target was being merged into its worktree, for the agent to resolve a conflict.",
        Effect::Command => "A step's command was running, and starts over on resume.",
        Effect::Join => "The work of its branches was being merged into its worktree, which resuming finishes.",
        // The landing goes on, and asks the remote and GitHub before it does either again.
        Effect::Push { .. } => "It was pushing.",
        Effect::PullRequest => "It was opening its pull request.",
        Effect::Landing { .. } => "It was landing, and the target does not have it.",
    };
    facts.push(fact.into());
    let landed = match effect {
        Effect::Landing { onto, commit, head } if operation.status == Status::Landing => {
            let finished =
                finish_landing(supervisor, operation, (onto, head.as_ref().unwrap_or(commit)), &mut locks).await;
            // The engine tries once more, and tells the person what is in the way.
            finished
                .inspect_err(|error| tracing::warn!("could not finish a landing: {error}"))
                .ok()
                .map(|()| commit.clone())
        }
        _ => None,
    };
    if !locks.is_empty() {
        let paths: Vec<_> = locks.iter().map(|lock| lock.to_string_lossy()).collect();
        let note =
            format!("Removed git's locks for run {}: {}.", operation.id, some_of(paths.iter().map(AsRef::as_ref)));
        lock(&supervisor.recovery_notes).push(note);
    }
    Ok(landed)
}

/// The user's files may have moved already, and then the branch must follow.
async fn finish_landing(
    supervisor: &Supervisor,
    operation: &Operation,
    (onto, commit): (&Oid, &Oid),
    locks: &mut Vec<PathBuf>,
) -> Result<()> {
    let (repo, target) = (supervisor.repo_of(operation).await?, &operation.target);
    locks.extend(repo.mend_landing(target, (onto, commit), operation.status_at, &supervisor.folders.temp()).await?);
    if repo.contains(&repo.target_tip(target).await?, commit).await? {
        return Ok(());
    }
    repo.advance(target, onto, commit).await
}

/// Only a database that was replaced leaves any. They may hold work, so they stay.
fn ownerless(supervisor: &Supervisor) -> Result<Option<String>> {
    let folder = supervisor.folders.worktrees();
    let mut names = Vec::new();
    for name in std::fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
    {
        names.extend((!supervisor.store.read(|tx| tx.has_operation(&name))?).then_some(name));
    }
    let listed = some_of(names.iter().map(String::as_str));
    Ok((!names.is_empty()).then(|| {
        format!("No run owns these worktrees in {}, and they are left as they are: {listed}.", folder.display())
    }))
}

pub fn lose_instances(operation: &Operation) -> Vec<Event> {
    let live = operation.instances.iter().filter(|instance| instance.status.is_live());
    live.map(|instance| Event::InstanceEnded { instance: instance.id.clone(), status: InstanceStatus::Lost }).collect()
}
