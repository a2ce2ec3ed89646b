//! What memory knows, in a SQLite file of its own.

mod changesets;
mod checkpoints;
mod measured;
mod pages;
mod sources;
mod work;

use std::path::Path;

pub(crate) use measured::is_measured;
pub use measured::is_summary;
pub use pages::{MAX_CITATIONS, TERM, validate};
use reeve_contracts::{ApiError, ErrorCode, MemoryScope, Result};
pub use sources::Snapshot;
pub(crate) use sources::{Document, PAGE};

use crate::db::Db;

/// `user_version` counts how many have been applied. Add to the end; never edit one that was released.
const MIGRATIONS: &[&str] = &[include_str!("migrations/001_knowledge.sql")];
const HINT: &str = "Check the free disk space. If `knowledge.db` is damaged, run `reeve stop`, move it and its \
    `-wal` file aside, and put a backup in its place.";

pub struct Knowledge {
    db: Db,
    pub(crate) scope: MemoryScope,
}

impl Knowledge {
    pub(crate) fn open(path: Option<&Path>, scope: MemoryScope) -> Result<Self> {
        let db = Db::open(path, "knowledge", HINT)?;
        let applied = db.number("PRAGMA user_version", ())? as usize;
        let Some(pending) = MIGRATIONS.get(applied..) else {
            let message = format!("A later Reeve wrote this memory, in format {applied}");
            return Err(ApiError::new(ErrorCode::MigrationFailed, message).hint("Nothing was changed. Update Reeve."));
        };
        // FULL, because a reply promises that the change survives a power cut.
        db.batch("PRAGMA synchronous = FULL")?;
        for (migration, number) in pending.iter().zip(applied + 1..) {
            db.together(|| db.batch(&format!("{migration}; PRAGMA user_version = {number}")))?;
        }
        Ok(Self { db, scope })
    }

    /// Empties the log into the file, which is then a whole backup by itself.
    pub fn flush(&self) -> Result<()> {
        self.db.batch("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    pub(crate) fn identity(&self) -> Result<String> {
        Ok(self.db.value("SELECT identity FROM state", ())?.unwrap_or_default())
    }

    pub(crate) fn verify(&self) -> Result<Vec<ApiError>> {
        let mut problems: Vec<_> = self.db.check().err().into_iter().collect();
        let sql = "SELECT coalesce(key, digest), digest, text FROM snapshots
                   LEFT JOIN documents ON snapshot = snapshots.id";
        let altered = self.db.rows(sql, (), |row| {
            let (key, digest, text): (String, String, String) = row.try_into()?;
            Ok((crate::digest(&text) != digest).then_some(key))
        })?;
        let sql = "SELECT key FROM documents WHERE snapshot NOT IN (SELECT id FROM snapshots)";
        for key in altered.into_iter().flatten().chain(self.db.values(sql, ())?).take(100) {
            let message = format!("The snapshot of {key} is missing, or does not match its digest");
            let hint = "For a file, run `reeve memory forget` on it and add it again.";
            problems.push(ApiError::new(ErrorCode::CorruptArtifact, message).hint(hint));
        }
        problems.extend(self.pages(0).err());
        Ok(problems)
    }
}

pub fn not_found(what: &str, name: &str, lister: &str) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("Memory has no {what} {name:?}"))
        .hint(format!("`reeve memory {lister}` shows them."))
}
