//! Finds the supervisor, or the program that is one.

use std::path::PathBuf;
use std::sync::Arc;

use reeve_client::{Client, Home};
use reeve_contracts::{ApiError, Authority, ErrorCode, Hello, PROTOCOL, Result};
use tokio::sync::{Mutex, Notify};

#[derive(Clone)]
pub struct Supervisor {
    home: Home,
    private_variables: Vec<&'static str>,
    /// Held while starting it, so that many windows start one process.
    starting: Arc<Mutex<()>>,
    reached: Arc<Notify>,
}

impl Supervisor {
    pub fn new(home: Home, private_variables: Vec<&'static str>) -> Self {
        Self { home, private_variables, starting: Arc::default(), reached: Arc::default() }
    }

    /// Starts the supervisor if none runs.
    pub async fn connect(&self, hello: Hello) -> Result<Client> {
        let client = match Client::connect(&self.home, hello.clone()).await {
            Err(error) if error.code == ErrorCode::Unavailable => {
                let _starting = self.starting.lock().await;
                Client::connect_or_start_without(&self.home, program()?, &self.private_variables, hello).await?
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

    /// A read-only connection, once somebody else has reached the supervisor. Never starts it.
    pub async fn observe(&self) -> Result<Client> {
        self.reached.notified().await;
        Client::connect(&self.home, observer()).await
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
