//! Replaces a supervisor that has outlived an upgrade. It rests on the handshake, since a page may not understand
//! that supervisor's state.

use reeve_contracts::{Authority, Hello, Restarted, Result};
use serde::Serialize;
use tauri::WebviewWindow;
use tokio::sync::{Mutex, Notify};

use crate::relay::Link;
use crate::supervisor::observer;

#[derive(Default)]
pub struct Restart {
    /// Held while one is waited for or under way.
    turn: Mutex<()>,
    called_off: Notify,
}

impl Restart {
    /// Ends a wait for the supervisor to be idle. A restart that has begun goes on.
    pub fn call_off(&self) {
        self.called_off.notify_waiters();
    }
}

#[derive(Serialize)]
pub struct Outdated {
    supervisor: String,
    app: &'static str,
    /// Runs that a restart would interrupt.
    working: usize,
    /// A restart has been asked for.
    pending: bool,
}

/// `None` unless the supervisor is of an earlier release than the app.
#[tauri::command]
pub async fn outdated(window: WebviewWindow) -> Result<Option<Outdated>> {
    let link = Link::of(&window)?;
    let client = link.client().await?;
    if !client.is_outdated() {
        return Ok(None);
    }
    let working = client.working().await?;
    let pending = link.supervisor.restart.turn.try_lock().is_err();
    Ok(Some(Outdated {
        supervisor: client.welcome().version.clone(),
        app: env!("CARGO_PKG_VERSION"),
        working,
        pending,
    }))
}

/// Goes on if its page or window goes. `None` if it was called off, or somebody else has done it.
#[tauri::command]
pub async fn restart(window: WebviewWindow, now: bool) -> Result<Option<Restarted>> {
    let supervisor = Link::of(&window)?.supervisor.clone();
    // This takes the place of one that waits.
    supervisor.restart.call_off();
    let called_off = supervisor.restart.called_off.notified();
    let _turn = supervisor.restart.turn.lock().await;
    let hello = Hello { authority: vec![Authority::Read, Authority::Control, Authority::Admin], ..observer() };
    let client = supervisor.connect(hello.clone()).await?;
    if !client.is_outdated() {
        return Ok(None);
    }
    if !now {
        tokio::select! {
            biased;
            () = called_off => return Ok(None),
            idle = client.idle() => idle?,
        }
    }
    client.restart(supervisor.connect(hello)).await.map(Some)
}

#[tauri::command]
pub fn call_off_restart(window: WebviewWindow) -> Result<()> {
    Link::of(&window).map(|link| link.supervisor.restart.call_off())
}
