//! The time, new ids, digests and locks, each spelt one way.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reeve_contracts::{ApiError, ErrorCode, Millis, Result};
use sha2::{Digest, Sha256};

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
}

/// Twelve random hex digits: short enough to type, and a few of them make a unique prefix.
pub fn new_id<T: From<String>>() -> T {
    hex::encode(&uuid::Uuid::new_v4().as_bytes()[..6]).into()
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Equal values give equal digests, whatever the order of their keys.
pub fn digest_json(value: &impl serde::Serialize) -> Result<String> {
    Ok(digest(serde_json_canonicalizer::to_vec(value)?))
}

pub fn to_base64(bytes: impl AsRef<[u8]>) -> String {
    STANDARD.encode(bytes)
}

pub fn from_base64(text: &str) -> Result<Vec<u8>> {
    STANDARD.decode(text).map_err(|error| {
        ApiError::new(ErrorCode::InvalidRequest, format!("`data` is not base64: {error}"))
            .hint("Use the standard alphabet, with padding.")
    })
}

/// Runs long work on files away from the threads that serve requests.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other)?
}

/// A panic in one task must not take every later request down with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// At most the last `limit` bytes of some output, as text.
pub fn tail(bytes: &[u8], limit: usize) -> String {
    String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(limit)..]).trim().to_owned()
}
