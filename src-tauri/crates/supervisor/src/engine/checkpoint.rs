//! Saving and measuring what is in an operation's worktree.

use std::convert::Infallible;
use std::path::Path;
use std::time::{Duration, Instant};

use reeve_contracts::{
    Change, Checkpoint, DiffStat, Effect, EntryBody, Event, Oid, Operation, OperationId, Result, Status,
};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::basics::now;
use crate::git::capture::{Captured, Source};
use crate::git::{Repo, diff};
use crate::supervisor::Supervisor;

const MEASURE_SOON: Duration = Duration::from_secs(2);
const MEASURE_AT_LATEST: Duration = Duration::from_secs(30);

pub async fn source<'a>(supervisor: &Supervisor, repo: &'a Repo, operation: &Operation) -> Result<Source<'a>> {
    let (sandbox, git_dir) =
        (supervisor.worktree_sandbox(repo, operation).await?, repo.admin_dir(Path::new(&operation.worktree))?);
    // An agent may drop a file from its change by ignoring it. Between turns, no file leaves unnoticed.
    let keep_known = !matches!(operation.status, Status::Queued | Status::Running | Status::Blocked);
    Ok(Source { repo, sandbox, git_dir, temp: supervisor.folders.temp(), untracked: true, keep_known })
}

/// The worktree as it is now, without what `setup` and `copy` put there.
pub async fn snapshot(
    supervisor: &Supervisor,
    repo: &Repo,
    operation: &Operation,
    change: &Change,
) -> Result<Captured> {
    let known = change.checkpoints.last().map_or(&change.base, |last| &last.tree);
    let Captured { tree, skipped } = source(supervisor, repo, operation).await?.capture(known).await?;
    let preparation = (&change.base, change.prepared.as_ref().unwrap_or(&change.base));
    let tree = repo.without_preparation(tree, preparation, &change.copied, &supervisor.folders.temp()).await?;
    Ok(Captured { tree, skipped })
}

pub async fn fork_point(repo: &Repo, operation: &Operation, change: &Change, commit: &Oid) -> Result<Oid> {
    let Some(tip) = repo.branch_tip(&operation.target).await? else { return Ok(change.base.clone()) };
    repo.fork_point(&tip, commit, &change.base).await
}

/// Saves the worktree to a private ref if it differs from the last checkpoint. Returns what git could not
/// take in, in its words.
pub async fn take(supervisor: &Supervisor, repo: &Repo, id: &OperationId) -> Result<Option<String>> {
    let operation = supervisor.store.operation(id)?;
    let Some(change) = operation.change() else { return Ok(None) };
    let mut left_out = None;
    let work = async {
        let Captured { tree, skipped } = snapshot(supervisor, repo, &operation, change).await?;
        left_out = skipped;
        save(repo, &operation, change, tree).await
    };
    let taken = |saved: &Option<(Checkpoint, DiffStat)>| {
        saved.iter().cloned().map(|(checkpoint, stat)| Event::CheckpointTaken { checkpoint, stat }).collect()
    };
    if let Some((Checkpoint { number, commit, .. }, stat)) =
        supervisor.store.effect(id, Effect::Checkpoint, work, taken).await?
    {
        supervisor.transcripts.append(id, EntryBody::Checkpoint { number, commit });
        supervisor.activities.set_stat(id, stat);
    }
    Ok(left_out)
}

async fn save(
    repo: &Repo,
    operation: &Operation,
    change: &Change,
    tree: Oid,
) -> Result<Option<(Checkpoint, DiffStat)>> {
    // A person may have committed or merged in the worktree, and the merge with the target must know.
    let head = repo.worktree_head(Path::new(&operation.worktree)).await?;
    let fork = fork_point(repo, operation, change, &head).await?;
    let unchanged = match change.checkpoints.last() {
        Some(last) => last.tree == tree && fork_point(repo, operation, change, &last.commit).await? == fork,
        None => repo.tree_of(&fork).await? == tree,
    };

    if unchanged {
        return Ok(None);
    }
    let number = change.checkpoints.len() as u32 + 1;
    let commit = repo.private_commit(&tree, &[&head], &format!("Checkpoint {number} of run {}", operation.id)).await?;
    repo.pin(&operation.id, &format!("checkpoints/{number}"), &commit).await?;
    let stat = diff::stat(&repo.changes(&fork, &tree, true).await?);
    Ok(Some((Checkpoint { number, commit, tree, at: now() }, stat)))
}

/// Keeps the count of changed lines current while an agent works. `edited` says that it is worth a look.
pub async fn keep_measuring(
    supervisor: &Supervisor,
    repo: &Repo,
    operation: &Operation,
    edited: &Notify,
) -> Infallible {
    let (mut pause, mut last) = (MEASURE_SOON, None);
    loop {
        let _ = timeout(pause, edited.notified()).await;
        let _permit = supervisor.measuring.acquire().await;
        let started = Instant::now();
        let stat =
            timeout(MEASURE_AT_LATEST, measure(supervisor, repo, operation)).await.ok().and_then(Result::ok).flatten();
        stat.inspect(|stat| supervisor.activities.set_stat(&operation.id, *stat));
        pause =
            if std::mem::replace(&mut last, stat) == stat { (pause * 2).min(MEASURE_AT_LATEST) } else { MEASURE_SOON };
        // However many agents work, measuring takes about a tenth of one core.
        sleep((started.elapsed() * 9).min(MEASURE_AT_LATEST)).await;
    }
}

async fn measure(supervisor: &Supervisor, repo: &Repo, operation: &Operation) -> Result<Option<DiffStat>> {
    let Some(Change { prepared: Some(prepared), copied, .. }) = operation.change() else { return Ok(None) };
    source(supervisor, repo, operation).await?.measure(prepared, copied).await.map(Some)
}
