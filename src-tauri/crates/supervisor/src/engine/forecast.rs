//! Forecasting conflicts between runs that will land on the same target.
//!
//! Paths are compared first, since that costs nothing. Only runs that share one are really merged.
//!
//! Invariant: it runs in the task of the run that has changed, so no git goes on behind a run that has stopped.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use reeve_contracts::{Clash, Event, Oid, Operation, OperationId, Result};

use super::checkpoint;
use super::queue::queue_name;
use crate::basics::{digest, lock};
use crate::git::Repo;
use crate::git::diff::RawChange;
use crate::supervisor::Supervisor;

const MAX_COMPARED: usize = 8;
const MAX_PATHS: usize = 20;
/// Another agent's worktree may hold something that git never finishes reading.
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Default)]
pub struct Drafts(Mutex<HashMap<OperationId, Draft>>);

/// What a run had changed when it was last looked at.
struct Draft {
    queue: String,
    paths: HashSet<Vec<u8>>,
    content: String,
    /// A checkpoint's, or else made when it is first needed.
    commit: Option<Oid>,
    /// False while its clashes are still to be recorded.
    is_compared: bool,
}

impl Draft {
    fn overlaps(&self, other: &Self) -> bool {
        self.queue == other.queue && !self.paths.is_disjoint(&other.paths)
    }
}

/// A forecast is advice, so nothing fails for want of one. `commit` holds the changes, if one does.
pub(crate) async fn update(
    supervisor: &Supervisor,
    repo: &Repo,
    operation: &Operation,
    changes: &[RawChange],
    commit: Option<Oid>,
) {
    let Some(others) = redraft(supervisor, operation, changes, commit) else { return };
    // A run that is being stopped keeps nobody waiting.
    if operation.halting.is_some() {
        return;
    }
    match tokio::time::timeout(PATIENCE, Box::pin(compare(supervisor, repo, operation, others))).await {
        Ok(Ok(())) => _ = lock(&supervisor.drafts.0).entry(operation.id.clone()).and_modify(|it| it.is_compared = true),
        Ok(Err(error)) => tracing::warn!(operation = %operation.id, "could not forecast conflicts: {error}"),
        Err(_) => tracing::warn!(operation = %operation.id, "a forecast of conflicts ran out of time"),
    }
}

/// The runs that share a path with it. `None` if it has been compared as it is.
fn redraft(
    supervisor: &Supervisor,
    operation: &Operation,
    changes: &[RawChange],
    commit: Option<Oid>,
) -> Option<Vec<OperationId>> {
    let draft = Draft {
        queue: queue_name(operation),
        paths: changes.iter().flat_map(|it| it.old_path.iter().chain([&it.path])).cloned().collect(),
        content: digest(format!("{:?}", changes.iter().map(|it| (&it.path, &it.new)).collect::<Vec<_>>())),
        commit,
        is_compared: false,
    };
    let mut drafts = lock(&supervisor.drafts.0);
    if let Some(known) = drafts.get_mut(&operation.id).filter(|it| it.is_compared && it.content == draft.content) {
        known.commit = draft.commit.or(known.commit.take());
        return None;
    }
    let overlaps = |(id, other): &(&OperationId, &Draft)| **id != operation.id && draft.overlaps(other);
    let others = drafts.iter().filter(overlaps).map(|(id, _)| id.clone()).take(MAX_COMPARED).collect();
    drafts.insert(operation.id.clone(), draft);
    Some(others)
}

async fn compare(supervisor: &Supervisor, repo: &Repo, operation: &Operation, others: Vec<OperationId>) -> Result<()> {
    let (base, mut clashes) = (operation.change().map(|it| it.since().clone()).unwrap_or_default(), Vec::new());
    for id in others.iter().cloned() {
        let other = supervisor.store.operation(&id)?;
        // Only one entrant of a best-of-N run will land, and no run that has another purpose.
        if other.is_settled()
            || other.purpose.or(operation.purpose).is_some()
            || (other.entrant_of.is_some() && other.entrant_of == operation.entrant_of)
            // What is stacked changes the same lines on purpose.
            || other.stack.as_ref().or(operation.stack.as_ref()).is_some()
        {
            continue;
        }
        // Its worktree may be on its way to the archive.
        let Ok(Some(theirs)) = commit(supervisor, repo, &other).await else { continue };
        let Some(ours) = commit(supervisor, repo, operation).await? else { continue };
        let mut paths = repo.merge(&theirs, &ours, &base).await?.conflicts;
        paths.truncate(MAX_PATHS);
        clashes.extend((!paths.is_empty()).then_some(Clash { operation: id, paths }));
    }
    record(supervisor, &operation.id, &others, clashes)
}

async fn commit(supervisor: &Supervisor, repo: &Repo, operation: &Operation) -> Result<Option<Oid>> {
    let known = lock(&supervisor.drafts.0).get(&operation.id).and_then(|draft| draft.commit.clone());
    let Some(change) = operation.change().filter(|_| known.is_none()) else { return Ok(known) };
    let (tree, head) = (
        checkpoint::snapshot(supervisor, repo, operation, change).await?.tree,
        repo.worktree_head(Path::new(&change.worktree)).await?,
    );
    let commit = repo.private_commit(&tree, &[&head], "A worktree, to compare with another").await?;
    lock(&supervisor.drafts.0).entry(operation.id.clone()).and_modify(|draft| draft.commit = Some(commit.clone()));
    Ok(Some(commit))
}

/// A run that has settled is in nobody's way.
pub fn withdraw(supervisor: &Supervisor, id: &OperationId) -> Result<()> {
    lock(&supervisor.drafts.0).remove(id);
    record(supervisor, id, &[], Vec::new())
}

/// On both sides of each clash.
fn record(supervisor: &Supervisor, id: &OperationId, compared: &[OperationId], mut clashes: Vec<Clash>) -> Result<()> {
    let set = |known: &Operation, clashes: Vec<Clash>| {
        (known.clashes != clashes).then_some(Event::ClashesForecast { clashes }).into_iter().collect()
    };
    supervisor.store.write(|tx| {
        let own = tx.operation(id)?;
        // What another run has found meanwhile stands, for as long as the two share a path.
        let stands = |clash: &&Clash| {
            let drafts = lock(&supervisor.drafts.0);
            let both = drafts.get(id).zip(drafts.get(&clash.operation));
            !compared.contains(&clash.operation) && both.is_some_and(|(ours, theirs)| ours.overlaps(theirs))
        };
        clashes.extend(own.clashes.iter().filter(stands).cloned());
        // One that has settled meanwhile would never withdraw it.
        clashes.retain(|clash| tx.operation(&clash.operation).is_ok_and(|other| !other.is_settled()));
        for other in own.clashes.iter().chain(&clashes).map(|clash| &clash.operation).collect::<HashSet<_>>() {
            let known = tx.operation(other)?;
            let ours = clashes
                .iter()
                .filter(|clash| clash.operation == *other)
                .map(|clash| Clash { operation: id.clone(), paths: clash.paths.clone() });
            let events =
                set(&known, known.clashes.iter().filter(|clash| clash.operation != *id).cloned().chain(ours).collect());
            tx.apply(known, events)?;
        }
        let events = set(&own, clashes);
        tx.apply(own, events).map(drop)
    })
}
