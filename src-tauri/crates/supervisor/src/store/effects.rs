//! The one way that anything is done to the world outside the database.
//!
//! Invariant: the intent is committed before the effect begins. After a crash, an intent with no outcome
//! may or may not have happened, so recovery looks at the world before anything is repeated.

use reeve_contracts::{Effect, EffectId, ErrorCode, Event, OperationId, Outcome, Result};

use super::{Store, Tx, WAIT_FOR_DISK};
use crate::basics::new_id;
use crate::crash;

/// Records the effect as abandoned if its future is dropped.
struct Underway<'a> {
    store: &'a Store,
    open: &'a [(OperationId, EffectId)],
}

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        let abandon = |tx: &mut Tx| {
            self.open.iter().try_for_each(|(operation, id)| tx.end_effect(operation, id.clone(), Outcome::Abandoned))
        };
        if !self.open.is_empty()
            && let Err(error) = self.store.write(abandon)
        {
            tracing::error!("could not record an abandoned effect: {error}");
        }
    }
}

impl Store {
    /// Runs `work` between its intent and its outcome. What `consequences` makes of a success is committed
    /// with the outcome.
    pub async fn effect<T>(
        &self,
        operation: &OperationId,
        effect: Effect,
        work: impl Future<Output = Result<T>>,
        consequences: impl Fn(&T) -> Vec<Event>,
    ) -> Result<T> {
        self.effects(vec![(operation.clone(), effect)], work, |_, value| consequences(value)).await
    }

    /// As [`Self::effect`], for one piece of work that several operations share.
    pub async fn effects<T>(
        &self,
        effects: Vec<(OperationId, Effect)>,
        work: impl Future<Output = Result<T>>,
        consequences: impl Fn(&OperationId, &T) -> Vec<Event>,
    ) -> Result<T> {
        let kind = effects.first().map_or("", |(_, effect)| kind(effect));
        let intend = |tx: &mut Tx, (operation, effect): (OperationId, Effect)| {
            let id: EffectId = new_id();
            tx.execute(
                "INSERT INTO open_effects VALUES (?, ?, ?)",
                (id.as_str(), operation.as_str(), serde_json::to_string(&effect)?),
            )?;
            tx.journal(Some(&operation), &Event::EffectIntended { id: id.clone(), effect }).map(|_| (operation, id))
        };
        let open = self.write(|tx| effects.into_iter().map(|effect| intend(tx, effect)).collect::<Result<Vec<_>>>())?;
        crash::point(kind, "intended");
        let mut underway = Underway { store: self, open: &open };
        let result = work.await;
        crash::point(kind, "done");
        // If the outcome is never written, the intent stays open for recovery.
        underway.open = &[];
        let record = |tx: &mut Tx| {
            open.iter().try_for_each(|(operation, id)| match &result {
                Ok(value) => {
                    tx.end_effect(operation, id.clone(), Outcome::Done)?;
                    tx.apply(tx.operation(operation)?, consequences(operation, value)).map(drop)
                }
                Err(error) => tx.end_effect(operation, id.clone(), Outcome::Failed { error: error.clone() }),
            })
        };
        // What has happened must not be forgotten for want of disk space: a landing would pass for one that failed.
        while let Err(error) = self.write(record) {
            if error.code != ErrorCode::Storage || !self.is_full() {
                return Err(error);
            }
            tokio::time::sleep(WAIT_FOR_DISK).await;
        }
        crash::point(kind, "recorded");
        result
    }
}

fn kind(effect: &Effect) -> &'static str {
    match effect {
        Effect::Worktree => "worktree",
        Effect::Setup => "setup",
        Effect::Spawn { .. } => "spawn",
        Effect::Checkpoint => "checkpoint",
        Effect::Gate => "gate",
        Effect::Landing { .. } => "landing",
        Effect::Merge => "merge",
        Effect::Command => "command",
        Effect::Join => "join",
        Effect::Rewind => "rewind",
        Effect::Removal => "removal",
        Effect::Restore => "restore",
        Effect::Push { .. } => "push",
        Effect::PullRequest => "pull_request",
    }
}

impl Tx<'_> {
    pub fn end_effect(&mut self, operation: &OperationId, id: EffectId, outcome: Outcome) -> Result<()> {
        self.execute("DELETE FROM open_effects WHERE id = ?", [id.as_str()])?;
        self.journal(Some(operation), &Event::EffectEnded { id, outcome }).map(drop)
    }

    pub fn open_effects(&self) -> Result<Vec<(EffectId, OperationId, Effect)>> {
        self.bodies("SELECT json_array(id, operation, json(body)) FROM open_effects", ())
    }
}
