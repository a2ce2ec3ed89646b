//! Saving and measuring what is in an operation's worktree.

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::Path;
use std::time::{Duration, Instant};

use reeve_contracts::{
    ApiError, Change, Checkpoint, DiffStat, Effect, EntryBody, ErrorCode, Event, Level, Oid, Operation, OperationId,
    Result, Status,
};
use reeve_core::gate::some_of;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::forecast;
use crate::basics::now;
use crate::git::capture::{Captured, Source};
use crate::git::diff::RawChange;
use crate::git::{Repo, diff};
use crate::supervisor::Supervisor;

const MEASURE_SOON: Duration = Duration::from_secs(2);
const MEASURE_AT_LATEST: Duration = Duration::from_secs(30);

pub(crate) async fn source<'a>(supervisor: &Supervisor, repo: &'a Repo, operation: &Operation) -> Result<Source<'a>> {
    let (sandbox, git_dir) =
        (supervisor.worktree_sandbox(repo, operation).await?, repo.admin_dir(Path::new(&operation.worktree))?);
    // An agent may drop a file from its change by ignoring it. Between turns, no file leaves unnoticed.
    let keep_known = !matches!(operation.status, Status::Queued | Status::Running | Status::Blocked | Status::Paused);
    let max_file_bytes = Some(supervisor.limits.borrow().storage.max_file_bytes);
    Ok(Source { repo, sandbox, git_dir, temp: supervisor.folders.temp(), untracked: true, keep_known, max_file_bytes })
}

/// The worktree as it is now, without what `setup` and `copy` put there.
pub(crate) async fn snapshot(
    supervisor: &Supervisor,
    repo: &Repo,
    operation: &Operation,
    change: &Change,
) -> Result<Captured> {
    let known = change.checkpoints.last().map_or(&change.base, |last| &last.tree);
    let source = source(supervisor, repo, operation).await?;
    let (captured, by_setup) =
        tokio::try_join!(source.capture(known), Box::pin(only_by_setup(repo, operation, change)))?;
    let temp = supervisor.folders.temp();
    Ok(Captured {
        tree: repo.without_preparation(captured.tree, (&change.base, &by_setup), &change.copied, &temp).await?,
        ..captured
    })
}

/// What `setup` changed, except where somebody has since committed the very same, such as a lock file made anew.
async fn only_by_setup(repo: &Repo, operation: &Operation, change: &Change) -> Result<Vec<RawChange>> {
    let mut by_setup = repo.changes(&change.base, change.prepared.as_ref().unwrap_or(&change.base), false).await?;
    if !by_setup.is_empty() {
        let head = repo.worktree_head(Path::new(&operation.worktree)).await?;
        let committed = repo.changes(&change.base, &head, false).await?;
        let committed: HashMap<_, _> = committed.iter().map(|it| (&it.path, &it.new)).collect();
        by_setup.retain(|it| committed.get(&it.path) != Some(&&it.new));
    }
    Ok(by_setup)
}

pub(crate) async fn fork_point(repo: &Repo, operation: &Operation, change: &Change, commit: &Oid) -> Result<Oid> {
    let below = match &operation.stack {
        Some(stack) => Some(stack.commit.clone()),
        None => repo.tip(&operation.target).await?,
    };
    let Some(below) = below else { return Ok(change.since().clone()) };
    repo.fork_point(&below, commit, change.since()).await
}

/// Saves the worktree to a private ref if it differs from the last checkpoint. Returns what git could not
/// take in, in its words.
pub(crate) async fn take(
    supervisor: &Supervisor,
    repo: &Repo,
    id: &OperationId,
    rewound_to: Option<u32>,
) -> Result<Option<String>> {
    let operation = supervisor.store.operation(id)?;
    let Some(change) = operation.change() else { return Ok(None) };
    let (mut unread, mut changed) = (None, Vec::new());
    let work = async {
        let (captured, place) =
            tokio::try_join!(snapshot(supervisor, repo, &operation, change), locate(repo, &operation, change))?;
        let Captured { tree, skipped, left_out } = captured;
        unread = skipped;
        let last = change.checkpoints.last();
        // A rewind that a crash cut off finds its files in place, and must still be marked.
        if rewound_to.is_none()
            && place.unchanged.as_ref() == Some(&tree)
            && last.map_or(&[][..], |last| &last.left_out) == left_out
        {
            return Ok(None);
        }
        let number = last.map_or(0, |last| last.number) + 1;
        let keep = async {
            let commit =
                repo.private_commit(&tree, &[&place.head], &format!("Checkpoint {number} of run {id}")).await?;
            repo.pin(id, &format!("checkpoints/{number}"), &commit).await.map(|()| commit)
        };
        let (commit, changes) = tokio::try_join!(keep, repo.changes(&place.fork, &tree, true))?;
        changed = changes;
        Ok(Some((Checkpoint { number, commit, tree, at: now(), left_out, rewound_to }, diff::stat(&changed))))
    };
    let taken = |saved: &Option<(Checkpoint, DiffStat)>| {
        saved.iter().cloned().map(|(checkpoint, stat)| Event::CheckpointTaken { checkpoint, stat }).collect()
    };
    if let Some((Checkpoint { number, commit, left_out, .. }, stat)) =
        supervisor.store.effect(id, Effect::Checkpoint, work, taken).await?
    {
        supervisor.transcripts.append(id, EntryBody::Checkpoint { number, commit: commit.clone() });
        supervisor.activities.set_stat(id, stat);
        if !left_out.is_empty() {
            let files = some_of(left_out.iter().map(String::as_str));
            let text =
                format!("Not in this checkpoint, being over `max_file_size`, and so only in the worktree: {files}.");
            supervisor.transcripts.notice(id, Level::Warning, text);
        }
        let keep = supervisor.limits.borrow().storage.max_checkpoints;
        let latest = supervisor.store.operation(id)?;
        expire(supervisor, repo, &latest, keep).await?;
        forecast::update(supervisor, repo, &latest, &changed, Some(commit)).await;
    }
    Ok(unread)
}

/// Where the worktree stands in history. A person may have committed or merged there, and the merge with the
/// target must know.
struct Place {
    head: Oid,
    fork: Oid,
    /// The tree that would need no new checkpoint.
    unchanged: Option<Oid>,
}

async fn locate(repo: &Repo, operation: &Operation, change: &Change) -> Result<Place> {
    let head = repo.worktree_head(Path::new(&operation.worktree)).await?;
    let fork = if head == *change.since() { head.clone() } else { fork_point(repo, operation, change, &head).await? };
    let unchanged = match change.checkpoints.last() {
        Some(last) => (fork_point(repo, operation, change, &last.commit).await? == fork).then(|| last.tree.clone()),
        None => Some(repo.tree_of(&fork).await?),
    };
    Ok(Place { head, fork, unchanged })
}

/// Lets go of all but the latest few.
pub(crate) async fn expire(supervisor: &Supervisor, repo: &Repo, operation: &Operation, keep: u32) -> Result<()> {
    let checkpoints = operation.change().map_or(&[][..], |change| &change.checkpoints);
    let (old, kept) = checkpoints.split_at(checkpoints.len().saturating_sub(keep as usize));
    let Some(first) = kept.first().filter(|_| !old.is_empty()) else { return Ok(()) };
    supervisor.store.update(&operation.id, |_| vec![Event::CheckpointsExpired { before: first.number }])?;
    repo.unpin(&operation.id, old.iter().map(|checkpoint| format!("checkpoints/{}", checkpoint.number))).await
}

pub fn not_found(change: &Change, number: u32) -> ApiError {
    let known = change.checkpoints.first().zip(change.checkpoints.last());
    let known = known.map(|(first, last)| format!("It has {} to {}, and ", first.number, last.number));
    ApiError::new(ErrorCode::NotFound, format!("The run has no checkpoint {number}"))
        .hint(format!("{}0 is the start.", known.unwrap_or_default()))
}

/// Keeps the count of changed lines current while an agent works. `edited` says that it is worth a look.
pub(crate) async fn keep_measuring(
    supervisor: &Supervisor,
    repo: &Repo,
    operation: &Operation,
    edited: &Notify,
) -> Infallible {
    let (mut pause, mut last) = (MEASURE_SOON, None);
    loop {
        let _ = timeout(pause, edited.notified()).await;
        if !supervisor.store.operation(&operation.id).is_ok_and(|latest| latest.status == Status::Running) {
            continue;
        }
        let _permit = supervisor.measuring.acquire().await;
        let started = Instant::now();
        let stat =
            timeout(MEASURE_AT_LATEST, measure(supervisor, repo, operation)).await.ok().and_then(Result::ok).flatten();

        pause =
            if std::mem::replace(&mut last, stat) == stat { (pause * 2).min(MEASURE_AT_LATEST) } else { MEASURE_SOON };
        // However many agents work, measuring takes about a tenth of one core.
        sleep((started.elapsed() * 9).min(MEASURE_AT_LATEST)).await;
    }
}

async fn measure(supervisor: &Supervisor, repo: &Repo, operation: &Operation) -> Result<Option<DiffStat>> {
    let Some(Change { prepared: Some(prepared), copied, .. }) = operation.change() else { return Ok(None) };
    let changes = source(supervisor, repo, operation).await?.measure(prepared, copied).await?;
    supervisor.activities.set_stat(&operation.id, diff::stat(&changes));
    forecast::update(supervisor, repo, operation, &changes, None).await;
    Ok(Some(diff::stat(&changes)))
}
