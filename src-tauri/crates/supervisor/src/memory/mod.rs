//! Project memory's place in the supervisor: a shelf for each scope, and what keeps it current.
//!
//! Nothing that lands or cancels a run knows of memory. It follows the store, and whatever reads it first settles
//! what has happened to runs since, so a crash between the two databases loses nothing.

pub mod agent;
mod code;
mod freshness;
pub mod jobs;
mod runs;
mod search;
mod shelf;
pub mod watch;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub(crate) use code::ask_code_map;
pub(crate) use freshness::{assess, cite_committed};
use reeve_contracts::{Result, WorkspaceId};
pub(crate) use runs::{family, note_comments};
pub(crate) use search::{pack, search};
pub use shelf::Shelf;
use tokio_util::sync::CancellationToken;

use crate::basics::lock;
use crate::queues::Queues;
use crate::secrets::mask;
use crate::supervisor::Supervisor;

const GLOBAL: &str = "global";

/// A workspace, or none for the global scope.
pub type Scope = Option<WorkspaceId>;

#[derive(Default)]
pub struct Memory {
    open: Mutex<HashMap<Scope, Arc<shelf::Open>>>,
    /// By scope and purpose.
    turns: Queues,
    jobs: Mutex<HashMap<String, jobs::Running>>,
    watchers: Mutex<HashMap<(Scope, String), CancellationToken>>,
    /// Where cited lines are in a commit, by the digest of both.
    found: Mutex<HashMap<String, Option<u32>>>,
}

/// Takes up what the last supervisor left, and starts what runs in the background.
pub fn start(supervisor: &Arc<Supervisor>) -> Result<()> {
    let (_, updates) = supervisor.store.read_and_follow(|_| Ok(()))?;
    tokio::spawn(Box::pin(runs::follow(supervisor.clone(), updates)));
    for scope in scopes(supervisor) {
        let supervisor = supervisor.clone();
        tokio::spawn(async move {
            let taken_up = async {
                let shelf = Shelf::reading(&supervisor, &scope)?;
                jobs::take_up(&shelf).await?;
                watch::attend(&shelf).await?;
                runs::settle_drafts(&shelf).await
            };
            warn("take up its work", Box::pin(taken_up).await);
        });
    }
    Ok(())
}

/// Leaves all that each scope knows in its `knowledge.db`, since that is the file that people back up.
pub(crate) async fn stop(supervisor: &Arc<Supervisor>) {
    let open: Vec<_> = lock(&supervisor.memory.open).keys().cloned().collect();
    for scope in open {
        let flushed = async { Shelf::reading(supervisor, &scope)?.knowing(|knowledge, _| knowledge.flush()).await };
        warn("empty its log", flushed.await);
    }
}

/// Those that have a folder.
fn scopes(supervisor: &Supervisor) -> Vec<Scope> {
    let entries = std::fs::read_dir(supervisor.folders.memory()).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    names.map(|name| (name != GLOBAL).then_some(WorkspaceId(name))).collect()
}

/// For work that nobody waits for.
fn warn<T>(what: &str, outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!("memory could not {what}: {error}")).ok()
}

/// Finds a credential of a known format, or one of the user's own secrets.
pub fn scan(text: &str) -> Option<String> {
    match reeve_verifiers::first_credential(text) {
        Some((what, line)) => Some(format!("what looks like {what}, on line {line}")),
        None => matches!(mask::text(text), std::borrow::Cow::Owned(_)).then(|| "one of your secrets".into()),
    }
}
