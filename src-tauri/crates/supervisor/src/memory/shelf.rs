//! One scope's memory, opened once and used away from the threads that serve requests.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, MemoryPage, MemoryScope, Millis, Result};
use reeve_memory::{Knowledge, Memory, tree};
use tokio::sync::OwnedMutexGuard;

use super::{GLOBAL, Scope, assess, runs};
use crate::basics::{blocking, lock, now};
use crate::supervisor::Supervisor;

const REST_AFTER: Duration = Duration::from_secs(10 * 60);

pub struct Open {
    memory: Mutex<Memory>,
    awake: AtomicBool,
}

#[derive(Clone)]
pub struct Shelf {
    pub supervisor: Arc<Supervisor>,
    pub scope: Scope,
    pub folder: PathBuf,
    /// False for the empty stand-in of a scope that nothing was ever written to.
    pub exists: bool,
    open: Arc<Open>,
}

fn folder(supervisor: &Supervisor, scope: &Scope) -> PathBuf {
    supervisor.folders.memory().join(scope.as_ref().map_or(GLOBAL, |workspace| workspace.as_str()))
}

fn opened(memory: Memory) -> Arc<Open> {
    Arc::new(Open { memory: Mutex::new(memory), awake: AtomicBool::new(false) })
}

impl Shelf {
    /// Makes it if need be.
    pub fn open(supervisor: &Arc<Supervisor>, scope: &Scope) -> Result<Self> {
        // An id becomes a folder's name, so it must be one of ours.
        scope.iter().try_for_each(|workspace| supervisor.store.read(|tx| tx.workspace(workspace)).map(drop))?;
        let (folder, mut all) = (folder(supervisor, scope), lock(&supervisor.memory.open));
        let open = match all.get(scope).filter(|_| Memory::exists(&folder)) {
            Some(open) => open.clone(),
            None => {
                let kind = if scope.is_some() { MemoryScope::Workspace } else { MemoryScope::Global };
                let open = opened(Memory::open(&folder, kind)?);
                all.insert(scope.clone(), open.clone());
                open
            }
        };
        Ok(Self { supervisor: supervisor.clone(), scope: scope.clone(), folder, exists: true, open })
    }

    pub fn existing(supervisor: &Arc<Supervisor>, scope: &Scope) -> Result<Option<Self>> {
        Memory::exists(&folder(supervisor, scope)).then(|| Self::open(supervisor, scope)).transpose()
    }

    /// Makes nothing on the disk.
    pub fn reading(supervisor: &Arc<Supervisor>, scope: &Scope) -> Result<Self> {
        match Self::existing(supervisor, scope)? {
            Some(shelf) => Ok(shelf),
            None => {
                let (folder, open) = (folder(supervisor, scope), opened(Memory::draft(&[])?));
                Ok(Self { supervisor: supervisor.clone(), scope: scope.clone(), folder, exists: false, open })
            }
        }
    }

    /// As [`Self::reading`], with all that has happened to runs taken up.
    pub async fn current(supervisor: &Arc<Supervisor>, scope: &Scope) -> Result<Self> {
        Box::pin(runs::settle(supervisor, scope)).await?;
        Self::reading(supervisor, scope)
    }

    /// What a workspace sees: its own memory, then the global one, as far as they exist.
    pub fn seen_from(supervisor: &Arc<Supervisor>, scope: &Scope) -> Result<Vec<Self>> {
        let scopes = scope.iter().cloned().map(Some).chain([None]);
        scopes.filter_map(|scope| Self::existing(supervisor, &scope).transpose()).collect()
    }

    /// For a thread that may block.
    pub(super) fn lock(&self) -> std::sync::MutexGuard<'_, Memory> {
        lock(&self.open.memory)
    }

    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Memory) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.keep_awake();
        let open = self.open.clone();
        blocking(move || work(&mut lock(&open.memory))).await
    }

    /// The work is told the time.
    pub async fn knowing<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Knowledge, Millis) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let open = self.open.clone();
        blocking(move || work(&lock(&open.memory).knowledge, now())).await
    }

    /// The vectors that a search loads do not stay for good.
    pub(super) fn keep_awake(&self) {
        if self.exists && !self.open.awake.swap(true, Ordering::Relaxed) {
            let open = self.open.clone();
            tokio::spawn(async move {
                tokio::time::sleep(REST_AFTER).await;
                open.awake.store(false, Ordering::Relaxed);
                tokio::task::spawn_blocking(move || lock(&open.memory).rest());
            });
        }
    }

    pub async fn turn(&self, purpose: &str) -> OwnedMutexGuard<()> {
        self.supervisor.memory.turns.turn(&format!("{purpose} {:?}", self.scope)).await
    }

    pub fn announce(&self) -> Result<()> {
        self.supervisor.store.write(|tx| tx.note_memory(self.scope.clone()))
    }

    /// A command line for this scope.
    pub fn command(&self, words: &str) -> String {
        format!("`reeve memory {words}{}`", if self.scope.is_some() { "" } else { " --global" })
    }

    /// Every page with its staleness marked, and whether the Markdown tree could be made to show them.
    pub async fn publish(&self) -> Result<(Vec<MemoryPage>, Result<()>)> {
        let _turn = self.turn("tree").await;
        let mut pages = self.knowing(|knowledge, now| knowledge.pages(now)).await?;
        Box::pin(assess(self, pages.iter_mut().map(|page| (&mut page.citations, &mut page.stale)).collect(), None))
            .await?;
        let shelf = self.clone();
        blocking(move || {
            // The lock outlasts a caller that has given up its turn.
            let _held = shelf.lock();
            let written = if shelf.exists { tree::publish(&shelf.folder, &pages) } else { Ok(()) };
            let failed = |error| {
                ApiError::new(ErrorCode::Storage, format!("Memory's Markdown tree could not be written: {error}"))
                    .hint(format!("{} builds it again.", shelf.command("reindex")))
            };
            Ok((pages, written.map_err(failed)))
        })
        .await
    }

    pub async fn pages(&self) -> Result<Vec<MemoryPage>> {
        Ok(self.publish().await?.0)
    }

    /// Brings what is derived up to a commit, which stands whatever happens here.
    pub async fn derive(&self) -> Option<ApiError> {
        let indexed = self.with(Memory::catch_up).await;
        let published = self.publish().await.and_then(|(_, written)| written);
        indexed.and(published).err().map(|error| self.after_commit(error))
    }

    pub(super) fn after_commit(&self, error: ApiError) -> ApiError {
        ApiError::new(error.code, format!("The change is committed, and a derived step then failed. {error}"))
            .hint(format!("Nothing is lost. {} repairs it.", self.command("reindex")))
    }
}
