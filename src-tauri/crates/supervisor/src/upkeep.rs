//! Keeping the data folder in bounds: finished runs are archived, and what is old expires.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::{Chore, Cleanup, DiskReport, Event, Millis, Operation, OperationId, Result, RunDisk, Status};
use walkdir::WalkDir;

use crate::basics::{blocking, now};
use crate::engine::{self, checkpoint};
use crate::folders::remove;
use crate::supervisor::Supervisor;

const FIRST_SWEEP: Duration = Duration::from_secs(60);
const SWEEP_EVERY: Duration = Duration::from_secs(60 * 60);
const BACK_UP_EVERY: Duration = Duration::from_secs(24 * 60 * 60);
/// A landed run keeps all its checkpoints for this long, and its last one for good.
const KEEP_CHECKPOINTS: Millis = 30 * 24 * 60 * 60 * 1000;
const MAX_LISTED: usize = 200;

/// It asks the database what is due, and runs no git unless something is.
pub(crate) async fn keep_sweeping(supervisor: Arc<Supervisor>) {
    let mut limits = supervisor.limits.subscribe();
    let mut pause = FIRST_SWEEP;
    loop {
        let archive_after = limits.borrow_and_update().storage.archive_after_ms;
        let due = archive_after.map_or(pause, |after| Duration::from_millis(after.max(1000)).min(pause));
        if tokio::time::timeout(due, limits.changed()).await.is_ok() {
            continue;
        }
        pause = SWEEP_EVERY;
        let swept = sweep(&supervisor, archive_after.map(|after| now().saturating_sub(after)), false).await;
        if let Err(error) = swept.map(drop).and(back_up(&supervisor).await) {
            tracing::warn!("could not tidy the data folder: {error}");
        }
    }
}

async fn back_up(supervisor: &Supervisor) -> Result<()> {
    let copy = supervisor.folders.backups().join("reeve-daily.db");
    let age = copy.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
    // A backup must not be what fills the disk.
    let has_room = supervisor.folders.free_bytes() > 4 * size(&supervisor.folders.database());
    if has_room && age.is_none_or(|age| age > BACK_UP_EVERY) { supervisor.store.back_up(copy).await } else { Ok(()) }
}

/// Archives what had finished by then. Unless a person has `asked`, it leaves what failed before or has a terminal open.
pub(crate) async fn sweep(supervisor: &Arc<Supervisor>, finished_by: Option<Millis>, asked: bool) -> Result<Cleanup> {
    let store = &supervisor.store;
    let mut cleanup = Cleanup { archived: Vec::new(), kept: Vec::new() };
    for id in finished_by.map(|time| store.read(|tx| tx.finished_by(time))).transpose()?.unwrap_or_default() {
        if supervisor
            .terminals
            .watch()
            .borrow()
            .iter()
            .any(|it| it.operation.as_ref() == Some(&id) && it.exit_code.is_none())
        {
            cleanup.kept.push(format!("Run {id} has a terminal open."));
            continue;
        }
        // A worktree that was restored since is wanted.
        let changed_at =
            |it: &Operation| Path::new(&it.worktree).metadata().map_or(0, |found| found.ctime() as u64 * 1000);
        let wanted = |it: &Operation| {
            let due = it.is_settled()
                && matches!(it.status, Status::Landed | Status::Completed)
                && (asked || (it.chore_failure.is_none() && Some(changed_at(it)) <= finished_by));
            due.then_some(Event::ChoreWanted { chore: Chore::Archive }).into_iter().collect()
        };
        store.update(&id, wanted)?;
        engine::wake(supervisor, &id);
        match engine::chore_done(supervisor, &id).await {
            Ok(operation) => cleanup.archived.extend(operation.archived.map(|_| id)),
            Err(error) => cleanup.kept.push(format!("Run {id}: {error}")),
        }
    }
    for operation in store.read(|tx| tx.expiring_by(now().saturating_sub(KEEP_CHECKPOINTS)))? {
        // A repository that has gone must not hold the others up.
        let _ = checkpoint::expire(supervisor, &supervisor.repo_of(&operation).await?, &operation, 1).await;
        let _ = remove(&supervisor.folders.run(&operation.id).join("state"));
    }
    supervisor.artifacts.expire(supervisor.limits.borrow().storage.max_artifacts_bytes)?;
    store.keep_reserve();
    Ok(cleanup)
}

fn size(path: &Path) -> u64 {
    WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.metadata().ok())
        .map(|found| found.blocks() * 512)
        .sum()
}

pub(crate) async fn disk(supervisor: &Arc<Supervisor>) -> Result<DiskReport> {
    let supervisor = supervisor.clone();
    blocking(move || {
        let folders = &supervisor.folders;
        let ids = std::fs::read_dir(folders.runs()).into_iter().flatten().flatten();
        let ids = ids.map(|entry| OperationId::from(entry.file_name().to_string_lossy()));
        let mut sizes: Vec<_> = ids.map(|id| (size(&folders.worktree(&id)), size(&folders.run(&id)), id)).collect();
        sizes.sort_by_key(|(worktree, other, _)| std::cmp::Reverse(worktree + other));
        let runs_total = sizes.iter().map(|(worktree, other, _)| worktree + other).sum();
        let described = sizes.into_iter().filter_map(|(worktree, other, id)| {
            let Operation { id, workspace, title, status, archived, .. } = supervisor.store.operation(&id).ok()?;
            Some(RunDisk { operation: id, workspace, title, status, archived: archived.is_some(), worktree, other })
        });
        let database = size(&folders.database()) + size(&folders.database().with_extension("db-wal"));
        let [backups, artifacts, logs, temporary, demos, memory] =
            [folders.backups(), folders.artifacts(), folders.logs(), folders.temp(), folders.demos(), folders.memory()]
                .map(|folder| size(&folder));
        let total = database + backups + artifacts + logs + temporary + demos + memory + runs_total;
        let runs = described.take(MAX_LISTED).collect();
        Ok(DiskReport {
            total,
            free: folders.free_bytes(),
            database,
            backups,
            artifacts,
            logs,
            temporary,
            memory,
            runs_total,
            runs,
        })
    })
    .await
}
