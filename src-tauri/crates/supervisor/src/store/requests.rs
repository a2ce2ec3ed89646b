//! Idempotency keys and expected revisions.

use reeve_contracts::{ApiError, ErrorCode, Result};
use serde::Serialize;

use super::{Store, Tx};
use crate::basics::now;

const KEY_LIFETIME_MS: u64 = 7 * 24 * 60 * 60 * 1000;

/// What a mutating request carries besides its parameters.
#[derive(Default, Clone)]
pub struct Mutation {
    pub key: String,
    /// Of the command, its parameters and the expected revision.
    pub digest: String,
    pub revision: Option<u64>,
}

impl Mutation {
    pub fn expect_revision(&self, current: u64, what: &str) -> Result<()> {
        match self.revision {
            Some(expected) if expected != current => Err(ApiError::new(
                ErrorCode::RevisionConflict,
                format!("{what} has changed: it is at revision {current}, not {expected}"),
            )
            .hint("Look at it again, then repeat your change.")),
            _ => Ok(()),
        }
    }
}

impl Store {
    /// The reply that this request got before, if it is a repeat.
    pub fn earlier_reply(&self, mutation: &Mutation) -> Result<Option<serde_json::Value>> {
        let sql = "SELECT digest, reply FROM requests WHERE key = ?";
        let read = |row: &rusqlite::Row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?));
        match self.read(|tx| tx.rows(sql, [&mutation.key], read))?.pop() {
            None => Ok(None),
            Some((digest, reply)) if digest == mutation.digest => Ok(Some(serde_json::from_str(&reply)?)),
            Some(_) => Err(ApiError::new(ErrorCode::KeyReused, "This idempotency key belongs to another request")
                .hint("Use a new key for each new request.")),
        }
    }

    /// As [`Store::write`], keeping the reply under the request's key in the same transaction.
    pub fn mutate<T: Serialize>(&self, mutation: &Mutation, change: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.write(|tx| {
            let reply = change(tx)?;
            tx.execute("DELETE FROM requests WHERE at < ?", [now().saturating_sub(KEY_LIFETIME_MS) as i64])?;
            let row = (&mutation.key, now() as i64, &mutation.digest, serde_json::to_string(&reply)?);
            tx.execute("INSERT INTO requests VALUES (?, ?, ?, ?)", row)?;
            Ok(reply)
        })
    }
}
