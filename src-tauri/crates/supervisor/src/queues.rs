//! First-come, first-served turns, one queue for each name.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::OwnedMutexGuard;

use crate::basics::lock;

#[derive(Default, Clone)]
pub struct Queues(Arc<Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>>);

impl Queues {
    /// The turn lasts until the guard is dropped.
    pub async fn turn(&self, name: &str) -> OwnedMutexGuard<()> {
        let queue = {
            let mut queues = lock(&self.0);
            queues.retain(|_, queue| Arc::strong_count(queue) > 1);
            queues.entry(name.into()).or_default().clone()
        };
        queue.lock_owned().await
    }
}
