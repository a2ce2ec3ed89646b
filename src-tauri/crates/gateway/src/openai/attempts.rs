//! Telling a retry from a new request, so that it joins the run of its first attempt.
//!
//! OpenAI's clients repeat a request after a timeout or a lost connection. They send no idempotency key, only a
//! count of their attempts. So each first attempt gets a key, and a retry that of the last request just like it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use reeve_contracts::ErrorCode;

use crate::failure::{Failure, Result};

/// After an attempt has ended. The clients wait 8 seconds at most, or as long as `Retry-After` says.
const REMEMBERED: Duration = Duration::from_secs(5 * 60);
/// Until then, a retry's first attempt may have reached the gateway's previous life.
const YOUNG: Duration = Duration::from_secs(60);

pub struct Attempts {
    started: Instant,
    /// By the digest of the token and the request.
    latest: Mutex<HashMap<String, Arc<Known>>>,
}

struct Known {
    key: String,
    left: Mutex<Instant>,
}

/// Held for as long as the request is served.
pub struct Attempt(Arc<Known>);

impl Attempts {
    pub fn new() -> Self {
        Self { started: Instant::now(), latest: Mutex::default() }
    }

    pub fn begin(&self, digest: String, is_retry: bool) -> Result<Attempt> {
        let mut latest = lock(&self.latest);
        latest.retain(|_, known| Arc::strong_count(known) > 1 || lock(&known.left).elapsed() < REMEMBERED);
        match latest.get(&digest) {
            Some(known) if is_retry => Ok(Attempt(known.clone())),
            None if is_retry && self.started.elapsed() < YOUNG => Err(Failure::new(
                ErrorCode::WrongState,
                "The gateway has just started, and cannot tell whether this retry's first attempt began a run",
                "Look at `reeve list` before you send it again. With an Idempotency-Key, retries are always safe.",
            )),
            _ => {
                let known = Arc::new(Known { key: uuid::Uuid::new_v4().to_string(), left: Mutex::new(Instant::now()) });
                latest.insert(digest, known.clone());
                Ok(Attempt(known))
            }
        }
    }
}

impl Attempt {
    pub fn key(&self) -> String {
        self.0.key.clone()
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        *lock(&self.0.left) = Instant::now();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
