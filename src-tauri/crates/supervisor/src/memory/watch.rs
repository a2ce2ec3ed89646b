//! Keeping watched folders current.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use reeve_contracts::{MemoryJobKind, Result};
use reeve_memory::files;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::{Shelf, jobs, warn};
use crate::basics::{blocking, lock};

/// An editor saves in several steps.
const SETTLE: Duration = Duration::from_millis(300);
/// For a folder that is missing, or that the system has no watches left for.
const POLL: Duration = Duration::from_secs(60);

/// Starts and stops watchers until they match the record.
///
/// Boxed, since a watcher starts jobs and a job ends here.
pub(crate) fn attend(shelf: &Shelf) -> BoxFuture<'_, Result<()>> {
    Box::pin(async move {
        let _turn = shelf.turn("watchers").await;
        let watched = shelf.knowing(|knowledge, _| knowledge.watched()).await?;
        let mut watchers = lock(&shelf.supervisor.memory.watchers);
        let dropped = watchers.extract_if(|(scope, path), _| *scope == shelf.scope && !watched.contains(path));
        dropped.for_each(|(_, stop)| stop.cancel());
        for path in watched {
            watchers.entry((shelf.scope.clone(), path.clone())).or_insert_with(|| {
                let stop = shelf.supervisor.stopping.child_token();
                tokio::spawn(stop.clone().run_until_cancelled_owned(keep_current(shelf.clone(), path)));
                stop
            });
        }
        Ok(())
    })
}

async fn keep_current(shelf: Shelf, path: String) {
    let changed = Arc::new(Notify::new());
    loop {
        // Watched anew each time, before it is read, so that no change falls between the two.
        let (root, data, wake) = (path.clone(), shelf.supervisor.folders.root.clone(), changed.clone());
        let watcher = blocking(move || Ok(watch(&root, &data, wake))).await.ok().flatten();
        let refreshed = async {
            let job = jobs::start(&shelf, MemoryJobKind::Refresh, vec![path.clone()]).await?;
            jobs::ended(&shelf, job.id).await
        };
        warn("follow a watched folder", refreshed.await);
        match watcher {
            Some(_watcher) => changed.notified().await,
            None => drop(timeout(POLL, changed.notified()).await),
        }
        sleep(SETTLE).await;
    }
}

/// Each folder by itself, so that ignored ones cost nothing.
fn watch(root: &str, data: &Path, changed: Arc<Notify>) -> Option<RecommendedWatcher> {
    let folders = || -> std::collections::BTreeSet<PathBuf> {
        // An editor replaces a file, and a watch on the old one would hear no more.
        let parent = Path::new(root).parent().filter(|_| Path::new(root).is_file()).map(PathBuf::from);
        files::find(&[root.into()], data).folders.into_iter().chain(parent).collect()
    };
    let (wake, watched) = (changed.clone(), folders());
    let hear = move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            wake.notify_one();
        }
    };
    let mut watcher = notify::recommended_watcher(hear).ok()?;
    let is_whole = watched.iter().all(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).is_ok());
    if folders() != watched {
        changed.notify_one();
    }
    (is_whole && !watched.is_empty()).then_some(watcher)
}
