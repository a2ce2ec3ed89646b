//! The supervisor: the one process that owns a data folder's agents, worktrees, terminals and database.
//!
//! `api` turns requests into events in `store`, and wakes `engine`, which does what the records call for
//! through `runtime`, `gate` and `git`. They start their children through `process`, inside `sandbox`.

mod activity;
mod api;
mod artifacts;
mod attest;
mod basics;
mod budget;
mod config;
mod crash;
mod cron;
mod demo;
mod engine;
mod equipment;
mod folders;
mod gate;
mod git;
mod handoff;
mod improve;
mod installation;
mod internal;
mod library;
mod load;
mod log;
mod mcp;
mod memory;
mod models;
mod process;
mod queues;
mod receipt;
mod recovery;
mod runtime;
mod sandbox;
mod scheduler;
mod secrets;
mod slots;
mod spares;
mod store;
mod supervisor;
mod terminal;
mod transcript;
mod upkeep;
mod upstream;
mod webhooks;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use cron::local_time;
use futures_util::future::{LocalBoxFuture, join_all};
pub use gate::judge_patch;
pub use installation::diagnostics::without_supervisor as diagnose_without_supervisor;
pub use installation::downgrade::Downgrade;
pub use installation::gateway::Serve as ServeGateway;
pub use internal::internal_job;
pub use mcp::memory_tools;
pub use models::installed_models;
pub use receipt::{PUBLIC_KEY_FILE, verify_receipt};
use reeve_contracts::{ApiError, ErrorCode, Event, Greeting, Halt, Result, Status};
pub use runtime::builtin::editor_settings;
use rustix::process::{Resource, Rlimit, getrlimit, getuid, setrlimit};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};

use crate::basics::lock;
use crate::folders::Folders;
use crate::supervisor::Supervisor;

const VERSION: &str = env!("CARGO_PKG_VERSION");

const STOP_TIMEOUT: Duration = Duration::from_secs(20);
/// Each agent takes several, and the usual soft limit is 1,024.
const OPEN_FILES: u64 = 16_384;

/// Serves until told to stop. The caller holds the data folder's lock, and made the listener under it.
///
/// Boxed, because an `async fn` is compiled into the crate that awaits it, with a second copy of all that it awaits.
#[inline(never)]
pub fn serve(home: PathBuf, listener: UnixListener, gateway: ServeGateway) -> LocalBoxFuture<'static, Result<()>> {
    Box::pin(serve_until_stopped(home, listener, gateway))
}

async fn serve_until_stopped(home: PathBuf, listener: UnixListener, gateway: ServeGateway) -> Result<()> {
    // Before an update can replace the file.
    internal::installed_at();
    let folders = Folders::create(&home)?;
    log::start(&folders)?;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.map(|current| current.max(OPEN_FILES).min(maximum.unwrap_or(u64::MAX)));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    let supervisor = open(folders, gateway).await.inspect_err(|error| tracing::error!("could not start: {error}"))?;
    tracing::info!(pid = std::process::id(), "supervisor {VERSION} is serving");
    let mut accepting = std::pin::pin!(accept(&supervisor, &listener));
    tokio::select! {
        _ = &mut accepting => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        () = supervisor.stopping.cancelled() => {}
    }
    // New clients are left waiting now, and start another supervisor when this one has gone.
    if tokio::time::timeout(STOP_TIMEOUT, stop(&supervisor)).await.is_err() {
        tracing::warn!("some runs did not stop in time; the next start will find them");
    }
    tracing::info!("stopped");
    Ok(())
}

async fn open(folders: Folders, gateway: ServeGateway) -> Result<Arc<Supervisor>> {
    let supervisor = Arc::new(Supervisor::open(folders, gateway)?);
    // A malformed file is for `doctor` to report.
    let _ = supervisor.reload_settings();
    supervisor.reload_runtimes()?;
    equipment::start(&supervisor)?;
    recovery::reconcile(&supervisor).await?;
    api::attend_to_drafts(&supervisor)?;
    api::resume_improvements(&supervisor)?;
    webhooks::give_up_unknown(&supervisor)?;
    memory::start(&supervisor)?;
    models::start(&supervisor)?;
    upstream::start(&supervisor);
    installation::gateway::start(&supervisor).await;
    tokio::spawn(installation::updates::keep_checking(supervisor.clone()));
    tokio::spawn(webhooks::keep_sending(supervisor.clone()));
    tokio::spawn(api::keep_time(supervisor.clone()));
    tokio::spawn(upkeep::keep_sweeping(supervisor.clone()));
    Ok(supervisor)
}

async fn accept(supervisor: &Arc<Supervisor>, listener: &UnixListener) {
    loop {
        match listener.accept().await {
            Ok((socket, _))
                if socket
                    .peer_cred()
                    .is_ok_and(|peer| peer.uid() == getuid().as_raw() && !sandbox::holds(peer.pid())) =>
            {
                if let Err(error) = supervisor.reload_runtimes() {
                    tracing::warn!("could not make the profile of a new runtime: {error}");
                }
                tokio::spawn(api::serve(supervisor.clone(), socket));
            }
            Ok((socket, _)) => turn_away(socket),
            Err(error) => {
                tracing::warn!("could not accept a connection: {error}");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

/// Reads nothing and waits for nothing. A client that was told nothing would take it for a supervisor that is stopping.
fn turn_away(socket: UnixStream) {
    tracing::warn!("refused a connection from another user, or from an agent");
    let error = ApiError::new(ErrorCode::Forbidden, "Reeve takes no commands from an agent, a check or another user")
        .hint("Run it in a terminal of your own.");
    if let (Ok(mut socket), Ok(line)) = (socket.into_std(), serde_json::to_string(&Greeting::Error(error))) {
        let _ = std::io::Write::write_all(&mut socket, (line + "\n").as_bytes());
    }
}

/// Interrupts what is working, so that each run is saved and can be resumed. A landing finishes now, or at the next start.
async fn stop(supervisor: &Arc<Supervisor>) {
    supervisor.stopping.cancel();
    let working: Vec<_> = lock(&supervisor.drivers).keys().cloned().collect();
    for id in &working {
        let halt = Event::HaltRequested { halt: Halt::Interrupt };
        let _ = supervisor.store.update(id, |operation| {
            (operation.status.is_active() && operation.status != Status::Landing).then_some(halt).into_iter().collect()
        });
        engine::wake(supervisor, id);
    }
    let terminals = supervisor.terminals.watch().borrow().clone();
    let settled = join_all(working.iter().map(|id| engine::settled(supervisor, id)));
    tokio::join!(settled, join_all(terminals.iter().map(|terminal| supervisor.terminals.close(&terminal.id))));
    memory::stop(supervisor).await;
    // The reply to `stop`, and the last updates, are still on their way.
    tokio::time::sleep(Duration::from_millis(50)).await;
}
