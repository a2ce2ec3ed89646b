//! Sources, the jobs that index them, and the state of a scope.

use std::path::Path;
use std::time::Duration;

use reeve_contracts::commands::memory::{AddSources, FollowMemoryJob, ReadSource};
use reeve_contracts::{
    ApiError, ErrorCode, MemoryJob, MemoryJobKind, MemoryJobStatus, MemoryStatus, ModelKind, Result,
};
use reeve_memory::code::CodeMap;
use reeve_memory::{not_found, tree};

use super::answer;
use crate::api::{Caller, Replies, invalid};
use crate::memory::{Shelf, jobs, watch};
use crate::store::Mutation;

const MAX_WATCHED: usize = 50;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// With its links resolved, so that a file is one source however it is named.
fn resolved(path: &str) -> Result<String> {
    let unreadable = |why: String| {
        ApiError::new(ErrorCode::NotFound, format!("Cannot read {path}: {why}"))
            .hint("Check the path. Nothing was added.")
    };
    let whole = Path::new(path).canonicalize().map_err(|error| unreadable(error.to_string()))?;
    let whole = whole.into_os_string().into_string().ok().filter(|_| path.starts_with('/'));
    whole.ok_or_else(|| unreadable("a path must be absolute, and UTF-8".into()))
}

pub(super) async fn add(shelf: &Shelf, mutation: &Mutation, params: AddSources) -> Result<MemoryJob> {
    let paths = params.paths.iter().map(|path| resolved(path)).collect::<Result<Vec<_>>>()?;
    let own = shelf.supervisor.folders.memory();
    if paths.is_empty() || paths.iter().any(|path| Path::new(path).starts_with(&own)) {
        return Err(invalid(
            "There is nothing to add, or it is memory's own folder",
            "Name files or folders of yours.",
        ));
    }
    let watched = if params.watch == Some(true) { paths.clone() } else { Vec::new() };
    let watch = shelf.knowing(move |knowledge, _| {
        if !watched.is_empty() && knowledge.watched()?.len() + watched.len() > MAX_WATCHED {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("A scope watches at most {MAX_WATCHED} paths"))
                .hint("Watch the folder that holds them."));
        }
        watched.iter().try_for_each(|path| knowledge.set_watched(path, true))
    });
    watch.await?;
    answer(shelf, mutation, jobs::start(shelf, MemoryJobKind::Add, paths).await?)
}

pub(super) async fn forget(shelf: &Shelf, mutation: &Mutation, path: String) -> Result<u64> {
    if path.is_empty() {
        return Err(not_found("source", &path, "sources"));
    }
    let path = resolved(&path).unwrap_or(path);
    let under = path.clone();
    let unwatch = shelf.knowing(move |knowledge, _| {
        let mut watched = knowledge.watched()?;
        if let Some(above) = watched.iter().find(|it| **it != under && Path::new(&under).starts_with(it)) {
            let message = format!("It would come back, since {above} is watched");
            return Err(invalid(message, "Name it in an `.ignore` file there, or forget that whole folder."));
        }
        watched.retain(|it| Path::new(it).starts_with(&under));
        watched.iter().try_for_each(|it| knowledge.set_watched(it, false)).map(|()| watched.len())
    });
    let unwatched = unwatch.await?;
    watch::attend(shelf).await?;
    let turn = shelf.turn("files").await;
    let drop_them = shelf.knowing(move |knowledge, _| match knowledge.sources_under(&path)? {
        none if none.is_empty() && unwatched == 0 => Err(not_found("source", &path, "sources")),
        paths => knowledge.drop_sources(&paths),
    });
    let count = answer(shelf, mutation, drop_them.await?)?;
    drop(turn);
    shelf.derive().await.map_or(Ok(count), Err)
}

pub(super) async fn read(shelf: &Shelf, params: ReadSource) -> Result<String> {
    for shelf in Shelf::seen_from(&shelf.supervisor, &shelf.scope)? {
        let ReadSource { path, snapshot, .. } = params.clone();
        let text = shelf.knowing(move |knowledge, _| match snapshot {
            Some(digest) => knowledge.snapshot(&digest),
            None => Ok(knowledge.source(&path)?.map(|(_, text)| text)),
        });
        if let Some(text) = text.await? {
            return Ok(text);
        }
    }
    Err(not_found("source", &params.path, "sources"))
}

pub(super) async fn follow(caller: &Caller, params: FollowMemoryJob, replies: &Replies) -> Result<()> {
    let mut progress = jobs::follow(&Shelf::reading(&caller.supervisor, &params.workspace)?, params.job).await?;
    loop {
        let job = progress.borrow_and_update().clone();
        replies.item(&job).await?;
        if job.status != MemoryJobStatus::Running || progress.changed().await.is_err() {
            return Ok(());
        }
        let ended = async { drop(progress.wait_for(|job| job.status != MemoryJobStatus::Running).await) };
        let _ = tokio::time::timeout(PROGRESS_INTERVAL, ended).await;
    }
}

pub(super) async fn status(shelf: &Shelf) -> Result<MemoryStatus> {
    let models = &shelf.supervisor.models;
    let (model, reranker) = (models.id(ModelKind::Embeddings), models.id(ModelKind::Reranker).is_some());
    let known = MemoryStatus { embeddings: model.is_some(), reranker, ..MemoryStatus::default() };
    if !shelf.exists {
        return Ok(known);
    }
    let tree = shelf.publish().await?.1.ok().map(|()| tree::path(&shelf.folder).to_string_lossy().into());
    let jobs = jobs::list(shelf).await?;
    let status = shelf.with(move |memory| {
        let ((passages, embedded), knowledge) = (memory.passages(model.as_deref())?, &memory.knowledge);
        let ((pages, sources), watched, checkpoints) =
            (knowledge.count()?, knowledge.watched()?, knowledge.checkpoints()?);
        Ok(MemoryStatus { pages, sources, passages, embedded, watched, jobs, checkpoints, tree, ..known })
    });
    status.await
}

pub(super) async fn verify(shelf: &Shelf) -> Result<Vec<ApiError>> {
    if !shelf.exists {
        return Ok(Vec::new());
    }
    let (_turn, folder) = (shelf.turn("code").await, shelf.folder.clone());
    let check =
        shelf.with(move |memory| Ok([memory.verify()?, Vec::from_iter(CodeMap::verify(&folder).err())].concat()));
    let mut problems = check.await?;
    let difference =
        shelf.publish().await.and_then(|(pages, written)| written.map(|()| tree::difference(&shelf.folder, &pages)));
    problems.extend(difference.map_or_else(Some, |file| {
        let message = format!("{} is not as Reeve generated it", file?.display());
        Some(
            ApiError::new(ErrorCode::CorruptArtifact, message)
                .hint(format!("{} writes it again.", shelf.command("reindex"))),
        )
    }));
    Ok(problems)
}
