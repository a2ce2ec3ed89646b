//! What concerns the installed program, and no run: the gateway, updates, going back a version and diagnostics.

pub mod diagnostics;
pub mod downgrade;
pub mod gateway;
mod release;
pub mod updates;

use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, InstallationEvent, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::folders::write_atomically;
use crate::supervisor::Supervisor;

/// The default, if there is no such file.
fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let bytes = crate::config::read(path)?;
    if bytes.is_empty() {
        return Ok(T::default());
    }
    serde_json::from_slice(&bytes).map_err(|error| {
        ApiError::new(ErrorCode::InvalidConfig, format!("{} is damaged: {error}", path.display()))
            .hint("Remove it, and set things up again.")
    })
}

/// The event commits only if the file was written.
fn save(supervisor: &Supervisor, path: &Path, kept: &impl Serialize, event: InstallationEvent) -> Result<()> {
    supervisor.store.write(|tx| {
        tx.note_installation(event)?;
        Ok(write_atomically(path, &serde_json::to_vec_pretty(kept)?)?)
    })
}
