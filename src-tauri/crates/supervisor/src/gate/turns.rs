//! What a check waits for before it runs: its lock, and then a place among those that may run at once.

use std::pin::pin;

use futures_util::FutureExt;
use reeve_contracts::Limits;
use tokio::sync::{Mutex, OwnedMutexGuard, watch};

use crate::queues::Queues;

#[derive(Default)]
pub struct Turns {
    /// By name, for all workspaces, since they can share a service too.
    locks: Queues,
    /// Whoever holds it gets the next place.
    line: Mutex<()>,
    running: watch::Sender<u32>,
}

pub struct Turn<'a> {
    turns: &'a Turns,
    _lock: Option<OwnedMutexGuard<()>>,
}

impl Turns {
    /// Nothing that has a place waits for a lock, so the two cannot deadlock. `tell` hears what is waited for.
    pub async fn take(
        &self,
        lock: Option<&str>,
        limits: &watch::Sender<Limits>,
        mut tell: impl FnMut(String),
    ) -> Turn<'_> {
        let lock = match lock {
            Some(name) => Some(telling(self.locks.turn(name), || tell(format!("waits for the lock {name}"))).await),
            None => None,
        };
        let (mut running, mut changes) = (self.running.subscribe(), limits.subscribe());
        let limit = || limits.borrow().scheduler.max_checks;
        let place = async {
            let _first = self.line.lock().await;
            while *running.borrow_and_update() >= limit() {
                tokio::select! {
                    _ = running.changed() => {}
                    _ = changes.changed() => {}
                }
            }
            self.running.send_modify(|count| *count += 1);
        };
        telling(place, || tell(format!("waits its turn: at most {} at once", limit()))).await;
        Turn { turns: self, _lock: lock }
    }
}

async fn telling<T>(work: impl Future<Output = T>, waits: impl FnOnce()) -> T {
    let mut work = pin!(work);
    if let Some(value) = work.as_mut().now_or_never() {
        return value;
    }
    waits();
    work.await
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.running.send_modify(|count| *count -= 1);
    }
}
