//! Forecasting conflicts between runs that will land on the same target.
//!
//! Paths are compared first, since that costs nothing. Only runs that share one are really merged.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use reeve_contracts::{Clash, Event, Oid, Operation, OperationId, Result};

use super::checkpoint;
use super::queue::queue_name;
use crate::basics::{digest, lock};
use crate::git::Repo;
use crate::git::diff::RawChange;
use crate::supervisor::Supervisor;

const MAX_COMPARED: usize = 8;
const MAX_PATHS: usize = 20;

#[derive(Default)]
pub struct Drafts(Mutex<HashMap<OperationId, Draft>>);

/// What a run had changed when it was last looked at.
struct Draft {
    queue: String,
    paths: HashSet<Vec<u8>>,
    content: String,
    /// Made when it is first needed.
    commit: Option<Oid>,
}

pub async fn update(supervisor: &Supervisor, repo: &Repo, operation: &Operation, changes: &[RawChange]) -> Result<()> {
    let content = digest(format!("{:?}", changes.iter().map(|it| (&it.path, &it.new)).collect::<Vec<_>>()));
    let draft = Draft {
        queue: queue_name(operation),
        paths: changes.iter().map(|it| it.path.clone()).collect(),
        content,
        commit: None,
    };
    let others: Vec<_> = {
        let mut drafts = lock(&supervisor.drafts.0);
        if drafts.get(&operation.id).is_some_and(|known| known.content == draft.content) {
            return Ok(());
        }
        let overlaps = |(id, other): &(&OperationId, &Draft)| {
            **id != operation.id && other.queue == draft.queue && !other.paths.is_disjoint(&draft.paths)
        };
        let others = drafts.iter().filter(overlaps).map(|(id, _)| id.clone()).take(MAX_COMPARED).collect();
        drafts.insert(operation.id.clone(), draft);
        others
    };
    let mut clashes = Vec::new();
    for id in others {
        let other = supervisor.store.operation(&id)?;
        // Only one entrant of a best-of-N run will land, and no run that has another purpose.
        if other.is_settled()
            || other.purpose.or(operation.purpose).is_some()
            || (other.entrant_of.is_some() && other.entrant_of == operation.entrant_of)
        {
            continue;
        }
        let Some((ours, theirs)) =
            commit(supervisor, repo, operation).await?.zip(commit(supervisor, repo, &other).await?)
        else {
            continue;
        };
        let mut paths = repo
            .merge(&theirs, &ours, &operation.change().map(|it| it.base.clone()).unwrap_or_default())
            .await?
            .conflicts;
        paths.truncate(MAX_PATHS);
        clashes.extend((!paths.is_empty()).then_some(Clash { operation: id, paths }));
    }
    record(supervisor, &operation.id, clashes)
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
    record(supervisor, id, Vec::new())
}

/// On both sides of each clash.
fn record(supervisor: &Supervisor, id: &OperationId, clashes: Vec<Clash>) -> Result<()> {
    let set = |known: &Operation, clashes: Vec<Clash>| {
        (known.clashes != clashes).then_some(Event::ClashesForecast { clashes }).into_iter().collect()
    };
    supervisor.store.write(|tx| {
        let own = tx.operation(id)?;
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
