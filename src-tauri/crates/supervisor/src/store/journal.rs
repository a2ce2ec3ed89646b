//! The journal: every state change, in one gap-free sequence in which each entry's hash covers the one before.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use reeve_contracts::{Event, JournalEntry, Millis, OperationId, Result};
use serde_json::json;

use super::Tx;
use crate::basics::{digest, now};
use crate::secrets::mask;

const PAGE: u32 = 1000;

/// The last entry. A copy outside the database shows if the journal's tail is ever cut off.
#[derive(Default, Clone, PartialEq)]
pub(super) struct Head {
    pub seq: u64,
    pub hash: String,
}

impl Head {
    pub fn load(path: &Path) -> Option<Self> {
        let text = std::fs::read_to_string(path).ok()?;
        let (seq, hash) = text.lines().next()?.split_once(' ')?;
        Some(Self { seq: seq.parse().ok()?, hash: hash.trim().into() })
    }

    pub fn save(&self, file: &File) {
        if let Err(error) = file.write_all_at(format!("{:020} {:64}\n", self.seq, self.hash).as_bytes(), 0) {
            tracing::warn!("could not save the journal's head: {error}");
        }
    }
}

/// What an entry's hash covers, besides the hash before it.
#[derive(Clone)]
pub(super) struct Link {
    pub seq: u64,
    pub at: Millis,
    pub operation: Option<String>,
    pub privacy: String,
    pub digest: String,
}

impl Link {
    /// An array of strings and whole numbers is canonical as it is.
    pub fn hash(&self, previous: &str) -> String {
        digest(json!([previous, self.seq, self.at, self.operation, self.privacy, self.digest]).to_string())
    }
}

impl Tx<'_> {
    /// The last entry that is not after `seq`.
    pub(super) fn entry_up_to(&self, seq: u64) -> Result<Head> {
        let sql = "SELECT seq, hash FROM journal WHERE seq <= ? ORDER BY seq DESC LIMIT 1";
        let read = |row: &rusqlite::Row| Ok(Head { seq: row.get::<_, i64>(0)? as u64, hash: row.get(1)? });
        Ok(self.rows(sql, [i64::try_from(seq).unwrap_or(i64::MAX)], read)?.pop().unwrap_or_default())
    }

    pub fn seq(&self) -> Result<u64> {
        Ok(self.entry_up_to(u64::MAX)?.seq)
    }

    /// The head that the journal no longer reaches. It may go beyond its head, which is saved after each commit.
    pub fn lost_tail(&self) -> Result<Option<Event>> {
        Ok(match self.outside {
            Some(head) if self.entry_up_to(head.seq)? == *head => None,
            head => Some(head.clone().unwrap_or_default()).map(|Head { seq, hash }| Event::TailLost { seq, hash }),
        })
    }

    /// Returns the time that the entry carries.
    pub fn journal(&mut self, operation: Option<&OperationId>, event: &Event) -> Result<Millis> {
        self.journal_masked(operation, &mask::record(event.clone()))
    }

    pub(super) fn journal_masked(&mut self, operation: Option<&OperationId>, event: &Event) -> Result<Millis> {
        // The head is about to be replaced, so what it shows goes into the chain first.
        if self.head.is_none()
            && let Some(lost) = self.lost_tail()?
        {
            self.append(None, &lost)?;
        }
        self.append(operation, event)
    }

    fn append(&mut self, operation: Option<&OperationId>, event: &Event) -> Result<Millis> {
        let previous = self.head.take().map_or_else(|| self.entry_up_to(u64::MAX), Ok)?;
        let text = serde_json_canonicalizer::to_string(event)?;
        let (operation, privacy) = (operation.map(|id| id.0.clone()), event.privacy().to_string());
        let link = Link { seq: previous.seq + 1, at: now(), operation, privacy, digest: digest(&text) };
        let hash = link.hash(&previous.hash);
        let row = (link.seq as i64, link.at as i64, link.operation, link.privacy, link.digest, &hash, text);
        self.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
        self.head = Some(Head { seq: link.seq, hash });
        Ok(link.at)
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
