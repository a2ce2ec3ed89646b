//! One shell for each data folder: a second would restore every window and send every notification again.

use reeve_client::{Client, Home, Lock};
use reeve_contracts::Result;
use tauri::AppHandle;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::{supervisor, windows};

pub struct Instance {
    _lock: Lock,
    listener: UnixListener,
}

/// Takes the shell's folder as the supervisor takes its own. `None` if another shell has it, which then comes forward.
pub async fn claim(folder: &Home) -> Result<Option<Instance>> {
    let mut claimed = folder.listen()?;
    if claimed.is_none() {
        // The knock is the whole message: the other side hangs up. It may also have been about to exit.
        let _ = Client::connect(folder, supervisor::observer()).await;
        claimed = folder.listen()?;
    }
    Ok(claimed.map(|(lock, listener)| Instance { _lock: lock, listener }))
}

impl Instance {
    /// Answers later launches, and makes a logout or Ctrl-C an orderly exit.
    pub async fn serve(self, app: AppHandle) -> std::io::Result<()> {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        loop {
            tokio::select! {
                Ok(_) = self.listener.accept() => windows::raise(&app, None),
                _ = terminate.recv() => app.exit(0),
                _ = interrupt.recv() => app.exit(0),
            }
        }
    }
}
