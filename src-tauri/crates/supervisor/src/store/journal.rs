//! The journal: every state change, in one gap-free sequence in which each entry's hash covers the one before.

use std::fs::File;
use std::os::unix::fs::FileExt;

use reeve_contracts::{Event, JournalEntry, Millis, OperationId, Result};
use serde_json::json;

use super::Tx;
use crate::basics::{digest, digest_json, now};

const PAGE: u32 = 1000;

#[derive(Default)]
pub(super) struct Head {
    pub seq: u64,
    hash: String,
}

impl Head {
    /// A copy outside the database shows if the journal's tail is ever cut off.
    pub fn save(&self, file: &File) {
        if let Err(error) = file.write_all_at(format!("{:020} {}\n", self.seq, self.hash).as_bytes(), 0) {
            tracing::warn!("could not save the journal's head: {error}");
        }
    }
}

impl Tx<'_> {
    fn last_entry(&self) -> Result<Head> {
        let sql = "SELECT seq, hash FROM journal ORDER BY seq DESC LIMIT 1";
        let mut rows = self.rows(sql, (), |row| Ok(Head { seq: row.get::<_, i64>(0)? as u64, hash: row.get(1)? }))?;
        Ok(rows.pop().unwrap_or_default())
    }

    pub fn seq(&self) -> Result<u64> {
        Ok(self.last_entry()?.seq)
    }

    /// Returns the time that the entry carries.
    pub fn journal(&mut self, operation: Option<&OperationId>, event: &Event) -> Result<Millis> {
        let previous = self.last_entry()?;
        let (seq, at, privacy) = (previous.seq + 1, now(), event.privacy());
        let text = serde_json_canonicalizer::to_string(event)?;
        let digest = digest(&text);
        let hash = digest_json(&json!([previous.hash, seq, at, operation, privacy, digest]))?;
        let operation = operation.map(OperationId::as_str);
        let row = (seq as i64, at as i64, operation, privacy.to_string(), digest, &hash, text);
        self.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
        self.head = Some(Head { seq, hash });
        Ok(at)
    }

    pub fn journal_entries(&self, after: u64, operation: Option<&OperationId>) -> Result<Vec<JournalEntry>> {
        let filter = if operation.is_some() { "operation = ?2" } else { "?2 IS NULL" };
        let sql = format!(
            "SELECT json_object('seq', seq, 'at', at, 'operation', operation, 'privacy', privacy,
                                'digest', digest, 'hash', hash, 'event', json(event))
             FROM journal WHERE seq > ?1 AND {filter} ORDER BY seq LIMIT {PAGE}"
        );
        self.bodies(&sql, (i64::try_from(after).unwrap_or(i64::MAX), operation.map(OperationId::as_str)))
    }
}
