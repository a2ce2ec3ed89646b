//! Waiting for a record to be written.

use std::sync::Arc;

use reeve_contracts::{Record, Result, Update};
use tokio::sync::broadcast;

use super::{Store, Tx};

/// The transactions since a read.
pub struct Changes(broadcast::Receiver<Arc<Update>>);

impl Store {
    pub fn read_and_watch<T>(&self, query: impl FnOnce(&Tx) -> Result<T>) -> Result<(T, Changes)> {
        self.read_and_follow(query).map(|(value, updates)| (value, Changes(updates)))
    }
}

impl Changes {
    /// Returns once such a record has been written, or may have been.
    pub async fn include(&mut self, wanted: impl Fn(&Record) -> bool) {
        while let Ok(update) = self.0.recv().await {
            if matches!(&*update, Update::Changed { records, .. } if records.iter().any(&wanted)) {
                return;
            }
        }
    }
}
