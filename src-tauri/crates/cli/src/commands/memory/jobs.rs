//! Following an indexing job.

use reeve_contracts::commands::memory::FollowMemoryJob;
use reeve_contracts::{MemoryJob, MemoryJobKind, MemoryJobPhase, MemoryJobStatus, Result};

use super::Scope;
use crate::exit::Exit;
use crate::progress::Progress;
use crate::session::{Session, ended_early};
use crate::view::text::{count, line};
use crate::view::{self, warning};

pub async fn wait(session: &Session, workspace: Scope, job: String) -> Result<Exit> {
    let (mut progress, id) = (Progress::new(session), line(&job));
    let mut updates = session.client.stream(FollowMemoryJob { workspace, job });
    let job = loop {
        tokio::select! {
            Ok(()) = tokio::signal::ctrl_c() => {
                progress.clear();
                session.note(&format!("Detached. It goes on, unless you run `reeve memory cancel {id}`."));
                return Ok(Exit::Detached);
            }
            job = updates.next() => match job?.ok_or_else(ended_early)? {
                job if job.status == MemoryJobStatus::Running => progress.now(state(&job)),
                job => break job,
            },
        }
    };
    progress.clear();
    session.print(&job, describe)?;
    job.failure.map_or(Ok(if job.status == MemoryJobStatus::Done { Exit::Done } else { Exit::Failed }), Err)
}

pub fn state(job: &MemoryJob) -> String {
    let MemoryJob { added, unchanged, removed, skipped_count, done, total, .. } = job;
    let so_far = match job.phase {
        MemoryJobPhase::Reading => format!("read {done} of {total} files"),
        MemoryJobPhase::Embedding => format!("embedded {done} of {total} passages"),
    };
    match (job.status, job.kind) {
        (MemoryJobStatus::Done, MemoryJobKind::Reindex) => "Rebuilt the index and the Markdown tree".into(),
        (MemoryJobStatus::Done, MemoryJobKind::Add | MemoryJobKind::Refresh) => format!(
            "Indexed {}; {unchanged} unchanged, {removed} removed, {skipped_count} skipped",
            count(*added as usize, "file")
        ),
        (status, _) => format!("Job {} is {status}, having {so_far}", line(&job.id)),
    }
}

pub fn describe(job: &MemoryJob) -> String {
    let skipped = job.skipped.iter().map(|file| warning(&format!("Skipped {}: {}.", line(&file.path), file.reason)));
    let next = match job.status {
        MemoryJobStatus::Running => view::next(&[(format!("memory wait {}", line(&job.id)), "follow it")]),
        MemoryJobStatus::Cancelled => view::next(&[(format!("memory resume {}", line(&job.id)), "go on with it")]),
        _ => String::new(),
    };
    view::sections([skipped.collect::<Vec<_>>().join("\n"), state(job) + ".", next])
}
