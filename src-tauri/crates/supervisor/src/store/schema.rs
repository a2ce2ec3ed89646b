//! Opening the database, and its numbered migrations.

use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Result};
use rusqlite::Connection;

/// `user_version` counts how many have been applied. Add to the end; never edit one that was released.
const MIGRATIONS: &[&str] = &[include_str!("migrations/001_records.sql")];

pub fn open(path: &Path) -> Result<Connection> {
    let failed = |cause: &dyn std::fmt::Display| {
        ApiError::new(ErrorCode::MigrationFailed, format!("Could not open the database {}: {cause}", path.display()))
    };
    let broken = |error: rusqlite::Error| {
        failed(&error).hint("Nothing was changed. Check the free disk space, or restore the file from a backup.")
    };
    let mut connection = Connection::open(path).map_err(broken)?;
    let applied: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(broken)?;
    let Some(pending) = MIGRATIONS.get(applied as usize..) else {
        return Err(failed(&format!("a later Reeve wrote it (format {applied}; this one reads {})", MIGRATIONS.len()))
            .hint("Nothing was changed. Update Reeve."));
    };
    // FULL, because a reply promises that the change survives a power cut.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;").map_err(broken)?;
    let transaction = connection.transaction().map_err(broken)?;
    for (migration, number) in pending.iter().zip(applied + 1..) {
        transaction.execute_batch(migration).map_err(broken)?;
        transaction.pragma_update(None, "user_version", number).map_err(broken)?;
    }
    transaction.commit().map_err(broken)?;
    Ok(connection)
}
