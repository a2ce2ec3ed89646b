//! Indexing in the background. A job is stored before it starts, and each step finds what is left to do by looking,
//! so one that is cancelled or cut off can simply be run again.

use std::collections::HashSet;
use std::sync::mpsc::sync_channel;

use reeve_contracts::{
    ApiError, ErrorCode, MemoryJob, MemoryJobKind, MemoryJobPhase, MemoryJobStatus, ModelKind, Result, SkippedFile,
};
use reeve_memory::{Memory, code, files, tree};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Shelf, scan, warn};
use crate::basics::{blocking, lock, new_id, now};
use crate::crash;

/// A batch is one transaction, which a search may have to wait for. The first is small, to start the index early.
const FIRST_BATCH_BYTES: usize = 256 << 10;
const MAX_BATCH_BYTES: usize = 4 << 20;
/// What a skipped file counts for, so that a folder of pictures shows progress and can be cancelled.
const SKIPPED_BYTES: usize = 64 << 10;
/// Few, since a query waits at the model for the request before it.
const EMBEDDED_AT_ONCE: u32 = 16;
const MAX_SKIPPED: usize = 1000;
const MAX_RUNNING: usize = 100;

#[derive(Clone)]
pub struct Running {
    progress: watch::Sender<MemoryJob>,
    cancel: CancellationToken,
}

pub(crate) async fn start(shelf: &Shelf, kind: MemoryJobKind, paths: Vec<String>) -> Result<MemoryJob> {
    launch(shelf, MemoryJob { id: new_id(), kind, paths, started_at: now(), ..MemoryJob::default() }).await
}

pub(super) async fn take_up(shelf: &Shelf) -> Result<()> {
    for job in shelf.knowing(|knowledge, _| knowledge.jobs()).await?.into_iter().rev() {
        if job.status == MemoryJobStatus::Running && job.started_at < shelf.supervisor.started_at {
            launch(shelf, job).await?;
        }
    }
    Ok(())
}

/// Does nothing to one that runs.
async fn launch(shelf: &Shelf, job: MemoryJob) -> Result<MemoryJob> {
    let (shelf, job) = (shelf.clone(), MemoryJob { status: MemoryJobStatus::Running, failure: None, ..job });
    // On a thread of its own, so that a caller who leaves cannot part the record from the task.
    blocking(move || {
        let memory = shelf.lock();
        let mut all = lock(&shelf.supervisor.memory.jobs);
        if let Some(running) = all.get(&job.id) {
            return Ok(running.progress.borrow().clone());
        }
        if all.len() >= MAX_RUNNING {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("{MAX_RUNNING} indexing jobs run already"))
                .hint("Wait for them, or add several paths with one command."));
        }
        memory.knowledge.put_job(&job)?;
        let running = Running { progress: watch::Sender::new(job.clone()), cancel: CancellationToken::new() };
        all.insert(job.id.clone(), running.clone());
        tokio::spawn(run(shelf.clone(), running));
        Ok(job)
    })
    .await
}

/// The job as it is, and as it goes on if it runs.
pub(crate) async fn follow(shelf: &Shelf, id: String) -> Result<watch::Receiver<MemoryJob>> {
    let supervisor = shelf.supervisor.clone();
    let find = shelf.knowing(move |knowledge, _| {
        let job = knowledge.job(&id)?;
        let running = lock(&supervisor.memory.jobs).get(&job.id).map(|running| running.progress.subscribe());
        Ok((job, running))
    });
    match find.await? {
        (_, Some(progress)) => Ok(progress),
        (job, None) if job.status != MemoryJobStatus::Running => Ok(watch::channel(job).1),
        // The supervisor has only just started.
        (job, None) => Box::pin(follow(shelf, launch(shelf, job).await?.id)).await,
    }
}

pub(crate) async fn ended(shelf: &Shelf, id: String) -> Result<MemoryJob> {
    let mut progress = follow(shelf, id).await?;
    drop(progress.wait_for(|job| job.status != MemoryJobStatus::Running).await);
    Ok(progress.borrow().clone())
}

/// The latest 20.
pub(crate) async fn list(shelf: &Shelf) -> Result<Vec<MemoryJob>> {
    let stored = shelf.knowing(|knowledge, _| knowledge.jobs()).await?;
    let all = lock(&shelf.supervisor.memory.jobs);
    let live = |job: MemoryJob| all.get(&job.id).map_or(job, |running| running.progress.borrow().clone());
    Ok(stored.into_iter().take(20).map(live).collect())
}

/// Returns when it has stopped. What it has indexed stays.
pub(crate) async fn cancel(shelf: &Shelf, id: String) -> Result<MemoryJob> {
    let id = follow(shelf, id).await?.borrow().id.clone();
    if let Some(running) = lock(&shelf.supervisor.memory.jobs).get(&id) {
        running.cancel.cancel();
    }
    ended(shelf, id).await
}

pub(crate) async fn resume(shelf: &Shelf, id: String) -> Result<MemoryJob> {
    match shelf.knowing(move |knowledge, _| knowledge.job(&id)).await? {
        job if job.status == MemoryJobStatus::Done => Ok(job),
        // The files may have changed since it stopped. Reading them again costs little.
        job if matches!(job.kind, MemoryJobKind::Add | MemoryJobKind::Refresh) => {
            launch(shelf, MemoryJob { phase: MemoryJobPhase::Reading, ..job }).await
        }
        job => launch(shelf, job).await,
    }
}

async fn run(shelf: Shelf, running: Running) {
    let work = Box::pin(work(&shelf, &running));
    // One that the supervisor's end cuts off stays on record as running.
    let Some(outcome) = shelf.supervisor.stopping.run_until_cancelled(work).await else { return };
    let mut job = running.progress.borrow().clone();
    (job.status, job.failure) = match outcome {
        Err(error) => (MemoryJobStatus::Failed, Some(error)),
        Ok(()) if running.cancel.is_cancelled() => (MemoryJobStatus::Cancelled, None),
        Ok(()) => (MemoryJobStatus::Done, None),
    };
    let (supervisor, last) = (shelf.supervisor.clone(), job.clone());
    let recorded = shelf.knowing(move |knowledge, _| {
        lock(&supervisor.memory.jobs).remove(&last.id);
        knowledge.put_job(&last)
    });
    warn("record a job's end", recorded.await);
    if job.kind != MemoryJobKind::Refresh || job.added + job.removed > 0 || job.failure.is_some() {
        warn("announce a job's end", shelf.announce());
    }
    if job.kind == MemoryJobKind::Add && job.status != MemoryJobStatus::Cancelled {
        warn("watch a folder", super::watch::attend(&shelf).await);
    }
    running.progress.send_replace(job);
}

async fn work(shelf: &Shelf, running: &Running) -> Result<()> {
    let MemoryJob { id, kind, phase, .. } = running.progress.borrow().clone();
    if phase == MemoryJobPhase::Reading && kind != MemoryJobKind::Embed {
        let Some(_turn) = running.cancel.run_until_cancelled(shelf.turn("files")).await else { return Ok(()) };
        if kind == MemoryJobKind::Reindex {
            rebuild(shelf).await?;
        } else {
            let (shelf, running) = (shelf.clone(), running.clone());
            blocking(move || read(&shelf, &running)).await?;
        }
        // A page that cites a changed source is stale now.
        shelf.publish().await.and_then(|(_, written)| written).map_err(|error| shelf.after_commit(error))?;
    }
    let Some(model) = shelf.supervisor.models.id(ModelKind::Embeddings) else { return Ok(()) };
    let embedded = running.cancel.run_until_cancelled(async {
        let missing = unembedded(shelf, &model).await?;
        running.progress.send_modify(|job| (job.phase, job.done, job.total) = (MemoryJobPhase::Embedding, 0, missing));
        let job = running.progress.borrow().clone();
        shelf.knowing(move |knowledge, _| knowledge.put_job(&job)).await?;
        embed(shelf, &model, Some(&running.progress)).await
    });
    embedded.await.unwrap_or(Ok(())).map_err(|error| {
        let message = format!("The text is committed and can be found by its words, but embedding it failed: {error}");
        ApiError::new(error.code, message).hint(format!("{} goes on with it.", shelf.command(&format!("resume {id}"))))
    })
}

async fn rebuild(shelf: &Shelf) -> Result<()> {
    let (_turn, folder) = (shelf.turn("code").await, shelf.folder.clone());
    let rebuilt = shelf.with(move |memory| {
        code::delete(&folder)?;
        tree::delete(&folder)?;
        memory.drop_index()?;
        memory.catch_up()
    });
    rebuilt.await
}

fn skip(job: &mut MemoryJob, skipped: Vec<SkippedFile>) {
    job.skipped_count += skipped.len() as u64;
    job.skipped.extend(skipped);
    job.skipped.truncate(MAX_SKIPPED);
}

/// One thread reads and scans the files, while this one stores and indexes them.
fn read(shelf: &Shelf, Running { progress, cancel }: &Running) -> Result<()> {
    let MemoryJob { kind, paths: mut roots, .. } = progress.borrow().clone();
    // It may have been forgotten while the job waited.
    let watched = shelf.lock().knowledge.watched()?;
    roots.retain(|root| kind != MemoryJobKind::Refresh || watched.contains(root));
    let found = files::find(&roots, &shelf.supervisor.folders.root);
    progress.send_modify(|job| {
        (job.done, job.total, job.added, job.unchanged) = (0, found.files.len() as u64, 0, 0);
        (job.skipped, job.skipped_count) = (Vec::new(), 0);
        skip(job, found.skipped);
    });
    let is_stopped = || cancel.is_cancelled() || shelf.supervisor.stopping.is_cancelled();
    let mut current: HashSet<_> = found.files.iter().map(String::as_str).collect();
    std::thread::scope(|threads| {
        let ((sender, batches), mut paths) = (sync_channel(2), found.files.iter().peekable());
        threads.spawn(move || {
            let mut room = FIRST_BATCH_BYTES;
            while paths.peek().is_some() {
                let (mut snapshots, mut skipped, mut bytes) = (Vec::new(), Vec::new(), 0);
                while let Some(path) = paths.next_if(|_| bytes < room) {
                    match files::read(path, scan) {
                        Ok(snapshot) => {
                            bytes += snapshot.bytes() + path.len();
                            snapshots.push(snapshot);
                        }
                        Err(why) => {
                            bytes += SKIPPED_BYTES;
                            skipped.push(why);
                        }
                    }
                }
                if sender.send((snapshots, skipped)).is_err() {
                    return;
                }
                room = MAX_BATCH_BYTES.min(room * 4);
            }
        });
        for (snapshots, skipped) in batches.into_iter().take_while(|_| !is_stopped()) {
            let mut memory = shelf.lock();
            let added = memory.knowledge.add_sources(&snapshots, now())?;
            crash::point("memory", "stored");
            memory.catch_up().map_err(|error| shelf.after_commit(error))?;
            for file in &skipped {
                current.remove(file.path.as_str());
            }
            progress.send_modify(|job| {
                job.done += (snapshots.len() + skipped.len()) as u64;
                (job.added, job.unchanged) = (job.added + added, job.unchanged + snapshots.len() as u64 - added);
                skip(job, skipped);
            });
        }
        Result::<()>::Ok(())
    })?;
    for root in roots.iter().filter(|_| !found.partial && !is_stopped()) {
        let mut memory = shelf.lock();
        let mut gone = memory.knowledge.sources_under(root)?;
        gone.retain(|path| !current.contains(path.as_str()));
        let removed = memory.knowledge.drop_sources(&gone)?;
        progress.send_modify(|job| job.removed += removed);
        memory.catch_up().map_err(|error| shelf.after_commit(error))?;
    }
    Ok(())
}

async fn unembedded(shelf: &Shelf, model: &str) -> Result<u64> {
    let model = model.to_owned();
    let (all, embedded) = shelf.with(move |memory: &mut Memory| memory.passages(Some(&model))).await?;
    Ok(all.saturating_sub(embedded))
}

async fn embed(shelf: &Shelf, model: &str, progress: Option<&watch::Sender<MemoryJob>>) -> Result<()> {
    let mut after = 0;
    loop {
        let (_turn, model) = (shelf.turn("vectors").await, model.to_owned());
        let passages = shelf.with(move |memory| memory.unembedded(&model, after, EMBEDDED_AT_ONCE)).await?;
        let Some(last) = passages.last() else { break };
        let texts: Vec<_> = passages.iter().map(|passage| passage.text.clone()).collect();
        let vectors = Box::pin(shelf.supervisor.models.embed(&texts)).await?;
        after = last.id;
        shelf.with(move |memory| memory.add_vectors(&passages, &vectors)).await?;
        if let Some(progress) = progress {
            progress.send_modify(|job| job.done = job.total.min(job.done + texts.len() as u64));
        }
    }
    if let Some(progress) = progress {
        progress.send_modify(|job| job.done = job.total);
    }
    Ok(())
}

/// Embeds what lacks a vector at once, if that is no more than `at_once` passages. Otherwise it leaves them to a
/// job, unless a person has stopped the last one, and says how many they are.
pub(super) async fn embed_the_rest(shelf: &Shelf, at_once: u64) -> Result<u64> {
    let Some(model) = shelf.supervisor.models.id(ModelKind::Embeddings) else { return Ok(0) };
    match unembedded(shelf, &model).await? {
        0 => Ok(0),
        few if few <= at_once => embed(shelf, &model, None).await.map(|()| 0),
        many => {
            let jobs = list(shelf).await?;
            let is_stopped = jobs.first().is_some_and(|last| last.status == MemoryJobStatus::Cancelled);
            if !is_stopped && jobs.iter().all(|job| job.status != MemoryJobStatus::Running) {
                start(shelf, MemoryJobKind::Embed, Vec::new()).await?;
                shelf.announce()?;
            }
            Ok(many)
        }
    }
}
