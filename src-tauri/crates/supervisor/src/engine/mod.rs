//! Drives operations. Each one that moves has one task, which reads its record and does what the status
//! calls for, over and over.
//!
//! Invariant: a request only ever commits events and wakes that task. So the record says all that remains to
//! be done, and the task that picks it up after a restart needs nothing else.

mod admit;
mod brief;
pub mod checkpoint;
pub mod children;
mod chores;
mod conflict;
mod contest;
mod exchange;
mod flow;
mod forecast;
mod land;
mod launch;
mod outlive;
mod permit;
mod prepare;
pub mod prompt;
mod propose;
mod queue;
mod recall;
mod relay;
mod scribe;
mod sync;
mod tools;
mod turn;
mod verify;
mod watchdog;

use std::sync::Arc;

pub use admit::has_given_up;
pub use flow::transcribe;
pub use forecast::Drafts;
pub use queue::Waiting;
pub use turn::Agent;

use reeve_contracts::{ApiError, ErrorCode, Event, Halt, Level, Operation, OperationId, Result, Status};
use reeve_core::operation::can_become;
use tokio::sync::watch;

use crate::basics::lock;
use crate::git::Repo;
use crate::store::WAIT_FOR_DISK;
use crate::supervisor::Supervisor;

/// One stretch of work on an operation, which began with the record as it is in `operation`.
struct Run<'a> {
    supervisor: &'a Arc<Supervisor>,
    operation: Operation,
    repo: Repo,
    woken: watch::Receiver<()>,
}

pub fn status(status: Status) -> Event {
    Event::StatusChanged { status, failure: None }
}

/// Makes sure that the operation has a task, and that the task looks at the record again.
pub fn wake(supervisor: &Arc<Supervisor>, id: &OperationId) {
    let mut drivers = lock(&supervisor.drivers);
    if let Some(driver) = drivers.get(id) {
        return driver.send_replace(());
    }
    let (driver, woken) = watch::channel(());
    drivers.insert(id.clone(), driver);
    tokio::spawn(drive(supervisor.clone(), id.clone(), woken));
}

/// Returns when the operation's task, if it has one, has ended.
pub(crate) async fn settled(supervisor: &Supervisor, id: &OperationId) {
    let driver = lock(&supervisor.drivers).get(id).map(watch::Sender::subscribe);
    if let Some(mut driver) = driver {
        while driver.changed().await.is_ok() {}
    }
}

/// The operation once its chore has ended, or why that could not be done.
pub(crate) async fn chore_done(supervisor: &Supervisor, id: &OperationId) -> Result<Operation> {
    loop {
        let (operation, mut updates) = supervisor.store.read_and_follow(|tx| tx.operation(id))?;
        if operation.chore.is_none() {
            return operation.chore_failure.clone().map_or(Ok(operation), Err);
        }
        let _ = updates.recv().await;
    }
}

pub fn has_work(operation: &Operation) -> bool {
    operation.halting.is_some()
        || operation.chore.is_some()
        || operation.status.is_moving()
        || (operation.status == Status::Blocked
            && (operation.is_undecided() || reeve_core::flow::is_held_up(operation)))
}

async fn drive(supervisor: Arc<Supervisor>, id: OperationId, woken: watch::Receiver<()>) {
    loop {
        let operation = {
            // Under the lock, so that a request either finds this task or starts the next.
            let mut drivers = lock(&supervisor.drivers);
            match supervisor.store.operation(&id) {
                Ok(operation) if has_work(&operation) => operation,
                idle => {
                    if idle.as_ref().is_ok_and(Operation::is_settled)
                        && let Err(error) = forecast::withdraw(&supervisor, &id)
                    {
                        tracing::warn!(operation = %id, "could not withdraw a forecast: {error}");
                    }
                    if idle.is_ok_and(|operation| matches!(operation.status, Status::Landed | Status::Cancelled)) {
                        supervisor.forget_env(&id);
                        tokio::spawn(close_preview(supervisor.clone(), id.clone()));
                    }
                    supervisor.activities.clear(&id);
                    drivers.remove(&id);
                    // Another run may be waiting for this one.
                    return supervisor.scheduler.changed.send_replace(());
                }
            }
        };
        // A task of its own, so that even a panic ends with the run marked as stopped.
        let (shared, began, woken) = (supervisor.clone(), operation.status, woken.clone());
        let stepped = tokio::spawn(async move { step(&shared, operation, woken).await }).await;
        let panicked =
            |error| ApiError::new(ErrorCode::Internal, format!("Reeve hit a fault: {error}")).hint("The log has more.");
        let Err(error) = stepped.map_err(panicked).flatten() else { continue };
        // On a full disk not even the failure can be recorded. Its processes have gone, and it waits for room.
        while let Err(unrecorded) = fail(&supervisor, &id, began, error.clone()) {
            tracing::error!(operation = %id, "could not record a failure: {unrecorded}");
            if unrecorded.code != ErrorCode::Storage || supervisor.stopping.is_cancelled() {
                return drop(lock(&supervisor.drivers).remove(&id));
            }
            tokio::time::sleep(WAIT_FOR_DISK).await;
        }
    }
}

async fn close_preview(supervisor: Arc<Supervisor>, id: OperationId) {
    if let Some(preview) = supervisor.preview(&id) {
        let _ = supervisor.terminals.close(&preview.id).await;
    }
}

async fn step(supervisor: &Arc<Supervisor>, operation: Operation, woken: watch::Receiver<()>) -> Result<()> {
    if let Some(asked) = operation.halting {
        if operation.is_undecided() {
            Box::pin(contest::stop_entrants(supervisor, &operation, asked)).await?;
        }
        Box::pin(children::stop_all(supervisor, &children::unended(&operation, None), asked, asked > Halt::Interrupt))
            .await?;
        return halt(supervisor, &operation.id);
    }
    let run = Run { supervisor, repo: supervisor.repo_of(&operation).await?, operation, woken };
    match (run.operation.chore, run.operation.status) {
        _ if run.operation.is_undecided() => Box::pin(run.contest()).await,
        (Some(chore), _) => Box::pin(run.chore(chore)).await,
        _ if run.operation.archived.is_some() => Box::pin(run.restore()).await,
        (_, Status::Verifying) => Box::pin(run.verify()).await,
        (_, Status::Landing) => Box::pin(run.land()).await,
        _ if flow::wants_agent(&run.operation) => Box::pin(run.work()).await,
        _ => Box::pin(run.take_step()).await,
    }
}

/// By now nothing of the operation is running.
fn halt(supervisor: &Supervisor, id: &OperationId) -> Result<()> {
    let stopping = supervisor.stopping.is_cancelled();
    let operation = supervisor.store.update(id, |operation| match operation.halting {
        Some(Halt::Interrupt) => {
            vec![Event::StatusChanged { status: Status::Interrupted, failure: stopping.then(supervisor_ended) }]
        }
        _ => vec![status(Status::Cancelled)],
    })?;
    supervisor.transcripts.notice(id, Level::Info, format!("The run was {}. Its work is kept.", operation.status));
    Ok(())
}

pub fn supervisor_ended() -> ApiError {
    ApiError::new(ErrorCode::Unavailable, "The supervisor ended while this run was under way")
        .hint("Its worktree and conversation are kept. Resume it to go on.")
}

fn fail(supervisor: &Supervisor, id: &OperationId, began: Status, error: ApiError) -> Result<()> {
    tracing::warn!(operation = %id, code = %error.code, "stopped while {began}");
    let message = error.message.clone();
    let stop = |operation: &Operation| {
        // A change that could not be checked or landed is still there to review.
        let judging = |status| matches!(status, Status::Verifying | Status::Landing);
        let stopped = if judging(operation.status) { Status::Review } else { Status::Failed };
        let mut events = crate::recovery::lose_instances(operation);
        // Nobody reviews a branch, and its parent must hear that it has stopped.
        if stopped == Status::Review
            && operation.parent.is_some()
            && operation.halting.is_none()
            && operation.chore.is_none()
        {
            return vec![status(Status::Queued), Event::StatusChanged { status: Status::Failed, failure: Some(error) }];
        }
        if operation.chore.is_some() && operation.halting.is_none() {
            events.push(Event::ChoreEnded { failure: Some(error) });
        } else if operation.halting.is_none()
            && can_become(operation.status, stopped)
            && !(judging(began) && operation.status == Status::Queued)
        {
            events.push(Event::StatusChanged { status: stopped, failure: Some(error) });
            events.extend(
                verify::ask_for_consent(operation, operation.verdict.as_ref()).filter(|_| stopped == Status::Review),
            );
        }
        events
    };
    supervisor.store.update(id, stop)?;
    supervisor.transcripts.notice(id, Level::Error, message);
    Ok(())
}

impl Run<'_> {
    fn id(&self) -> &OperationId {
        &self.operation.id
    }

    fn latest(&self) -> Result<Operation> {
        self.supervisor.store.operation(self.id())
    }

    /// Whether a request has since asked for something other than what this stretch of work set out to do.
    fn is_overtaken(&self, latest: &Operation) -> bool {
        let place = |it: &Operation| (it.status, it.profile.clone(), it.flow.as_ref().map(|flow| flow.visits.len()));
        latest.halting.is_some() || latest.chore.is_some() || place(latest) != place(&self.operation)
    }

    /// Commits the events, unless the work that led to them has been overtaken.
    fn conclude(&self, events: impl FnOnce(&Operation) -> Vec<Event>) -> Result<Operation> {
        self.supervisor
            .store
            .update(self.id(), |latest| if self.is_overtaken(latest) { Vec::new() } else { events(latest) })
    }

    /// Drops `work`, and with it its processes, as soon as it is overtaken.
    async fn unless_overtaken<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let mut woken = self.woken.clone();
        let overtaken = async {
            while !self.is_overtaken(&self.latest()?) && woken.changed().await.is_ok() {}
            Ok(None)
        };
        tokio::select! {
            biased;
            nothing = overtaken => nothing,
            value = work => value.map(Some),
        }
    }
}
