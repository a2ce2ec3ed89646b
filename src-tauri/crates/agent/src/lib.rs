//! Reeve's built-in coding agent. It speaks ACP on stdin and stdout, to the supervisor or to an editor.
//!
//! `acp` takes requests and starts a `turn`, which calls a `provider` and runs `tools` within a `session`.
//! It all runs on one thread, and a turn is interrupted by dropping it: whatever must then be ended or
//! reported does so in its `Drop`.

mod acp;
mod client;
mod config;
mod conversation;
mod error;
mod http;
mod keys;
mod provider;
mod session;
mod text;
mod tools;
mod turn;

use std::path::PathBuf;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// For a client that brings no settings of its own.
#[derive(Default)]
pub struct Defaults {
    /// Where conversations are kept.
    pub state: Option<PathBuf>,
    /// As `_meta.reeve` of `initialize`, or null.
    pub settings: serde_json::Value,
}

/// Serves until stdin ends. Nothing else may run in the process meanwhile: it erases keys from the environment.
pub async fn serve(defaults: impl AsyncFn() -> Result<Defaults, String>) {
    tokio::task::LocalSet::new().run_until(acp::serve(defaults)).await;
}

fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
