//! Finds one machine's supervisor, or the program that is one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reeve_client::{Client, Host, Machine};
use reeve_contracts::{ApiError, Authority, ErrorCode, Hello, PROTOCOL, Result};
use tokio::sync::{Mutex, Notify};

use crate::restart::Restart;

/// The shell's own connection can end while the windows' go on, and then nobody reaches the supervisor anew.
const LOOK_AGAIN: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Supervisor {
    machine: Machine,
    /// Held while starting it, so that many windows start one process.
    starting: Arc<Mutex<()>>,
    reached: Arc<Notify>,
    pub restart: Arc<Restart>,
}

impl Supervisor {
    pub fn new(machine: Machine) -> Self {
        Self { machine, starting: Arc::default(), reached: Arc::default(), restart: Arc::default() }
    }

    /// `None` for this machine.
    pub fn host(&self) -> Option<&Host> {
        self.machine.host.as_ref()
    }

    /// Starts the supervisor if none runs.
    pub async fn connect(&self, hello: Hello) -> Result<Client> {
        let client = match self.machine.connect(hello.clone()).await {
            Err(error) if error.code == ErrorCode::Unavailable => {
                let _starting = self.starting.lock().await;
                // Another machine starts its own program.
                let program = if self.host().is_some() { PathBuf::new() } else { program()? };
                self.machine.connect_or_start(program, hello).await?
            }
            outcome => outcome?,
        };
        self.reached.notify_one();
        Ok(client)
    }

    /// A failure here is met again, and shown, by the first window.
    pub async fn warm_up(self) {
        let _ = self.connect(observer()).await;
    }

    /// A read-only connection, once somebody else has reached the supervisor or some time has passed. Never starts it.
    pub async fn observe(&self) -> Result<Client> {
        let _ = tokio::time::timeout(LOOK_AGAIN, self.reached.notified()).await;
        self.machine.connect(observer()).await
    }
}

/// The shell's own handshake.
pub fn observer() -> Hello {
    Hello { protocol: PROTOCOL, client: "desktop".into(), authority: vec![Authority::Read], terminal: None, env: None }
}

/// `reeve` beside this program, or else on `PATH`.
fn program() -> Result<PathBuf> {
    let beside = std::env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = beside.into_iter().chain(std::env::split_paths(&path)).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join("reeve")).find(|program| program.is_file()).ok_or_else(|| {
        ApiError::new(ErrorCode::Unavailable, "The `reeve` program is neither beside the app nor on PATH.")
            .hint("Install Reeve again, or put `reeve` in the same folder as `reeve-desktop`.")
    })
}
