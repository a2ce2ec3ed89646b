//! Mirrors some runs as the supervisor changes them.
//!
//! Invariant: a run's revision never goes back, so nobody sees a state older than the reply they started from.

use std::collections::HashMap;

use reeve_contracts::commands::FollowState;
use reeve_contracts::{Activity, Operation, OperationId, Record, Result, Terminal, Update};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::session::{Session, ended_early};

#[derive(Default)]
pub struct State {
    /// In the order in which they were given.
    pub operations: Vec<Operation>,
    pub activity: HashMap<OperationId, Activity>,
    pub terminals: Vec<Terminal>,
}

impl State {
    fn apply(&mut self, update: Update) {
        match update {
            Update::Snapshot(snapshot) => {
                snapshot.operations.into_iter().for_each(|operation| self.offer(operation));
                self.apply(Update::Activity { activity: snapshot.activity });
                self.terminals = snapshot.terminals;
            }
            Update::Changed { records, .. } => {
                for record in records {
                    if let Record::Operation(operation) = record {
                        self.offer(*operation);
                    }
                }
            }
            Update::Activity { activity } => {
                let ours = activity.into_iter().filter(|it| self.operations.iter().any(|run| run.id == it.operation));
                self.activity.extend(ours.map(|it| (it.operation.clone(), it)));
            }
            Update::Terminals { terminals } => self.terminals = terminals,
            Update::Settings { .. } => {}
        }
    }

    fn offer(&mut self, newer: Operation) {
        if let Some(known) = self.operations.iter_mut().find(|it| it.id == newer.id && it.revision < newer.revision) {
            *known = newer;
        }
    }
}

pub struct Live {
    writer: watch::Sender<State>,
    reader: watch::Receiver<State>,
    follower: JoinHandle<Result<()>>,
}

impl Live {
    pub fn follow(session: &Session, operations: Vec<Operation>) -> Self {
        let (writer, reader) = watch::channel(State { operations, ..State::default() });
        let follower = tokio::spawn(mirror(session.clone(), writer.clone()));
        Self { writer, reader, follower }
    }

    pub fn look<T>(&self, at: impl FnOnce(&State) -> T) -> T {
        at(&self.reader.borrow())
    }

    /// The first run that is followed.
    pub fn operation(&self) -> Operation {
        self.look(|state| state.operations.first().cloned().unwrap_or_default())
    }

    /// Takes in a mutation's reply, which may overtake the stream.
    pub fn offer(&self, operation: Operation) {
        self.writer.send_modify(|state| state.offer(operation));
    }

    /// Returns when the state has changed since it last returned. Do not call it again after an error.
    pub async fn changed(&mut self) -> Result<()> {
        tokio::select! {
            biased;
            _ = self.reader.changed() => Ok(()),
            ended = &mut self.follower => Err(ended.ok().and_then(Result::err).unwrap_or_else(ended_early)),
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.follower.abort();
    }
}

async fn mirror(session: Session, state: watch::Sender<State>) -> Result<()> {
    let mut updates = session.stream(FollowState {}).await?;
    while let Some(update) = updates.next().await? {
        let mut left_out = Vec::new();
        if let Update::Snapshot(snapshot) = &update {
            // A snapshot holds only the latest of the runs that have ended.
            left_out.extend(state.borrow().operations.iter().map(|operation| operation.id.clone()));
            left_out.retain(|id| snapshot.operations.iter().all(|operation| operation.id != *id));
        }
        state.send_modify(|state| state.apply(update));
        for id in left_out {
            let operation = session.operation(id.as_str()).await?;
            state.send_modify(|state| state.offer(operation));
        }
    }
    Ok(())
}
