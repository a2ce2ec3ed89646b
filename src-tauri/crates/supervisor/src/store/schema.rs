//! Opening the database, its numbered migrations and its backups.

use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Result};
use rusqlite::{Connection, OpenFlags};

use super::{Tx, storage};
use crate::folders::Folders;

/// `user_version` counts how many have been applied. Add to the end; never edit one that was released.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001_records.sql"),
    include_str!("migrations/002_ledger.sql"),
    include_str!("migrations/003_factories.sql"),
    include_str!("migrations/004_slots.sql"),
];

pub fn open(folders: &Folders) -> Result<Connection> {
    let path = folders.database();
    let failed = |cause: &dyn std::fmt::Display| {
        ApiError::new(ErrorCode::MigrationFailed, format!("Could not open the database {}: {cause}", path.display()))
    };
    let backups = folders.backups();
    let restore = format!("put a copy from {} in its place", backups.display());
    let broken = |error: rusqlite::Error| {
        failed(&error)
            .hint(format!("Nothing was changed. Check the free disk space; if the file is damaged, {restore}."))
    };
    let mut connection = Connection::open(&path).map_err(broken)?;
    let applied: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(broken)?;
    let Some(pending) = MIGRATIONS.get(applied as usize..) else {
        return Err(failed(&format!("a later Reeve wrote it (format {applied}; this one reads {})", MIGRATIONS.len()))
            .hint(format!("Nothing was changed. Update Reeve; or, to stay with this one, run `reeve downgrade` with the later one, or {restore}.")));
    };
    if applied > 0 && !pending.is_empty() {
        back_up(&path, &backups.join(format!("reeve-format-{applied}.db"))).map_err(|error| {
            failed(&format!("it could not be backed up before its migration. {error}"))
                .hint("Nothing was changed. Check the free disk space.")
        })?;
    }
    // FULL, because a reply promises that the change survives a power cut.
    // The kernel has the pages cached too, so 512 KiB of them is enough here.
    connection
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -512;")
        .map_err(broken)?;
    let transaction = connection.transaction().map_err(broken)?;
    for (migration, number) in pending.iter().zip(applied + 1..) {
        transaction.execute_batch(migration).map_err(broken)?;
        transaction.pragma_update(None, "user_version", number).map_err(broken)?;
    }
    transaction.commit().map_err(broken)?;
    Ok(connection)
}

/// For long reads, which must not hold the writer up.
pub fn reader(path: &Path) -> Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(storage)
}

pub fn format_of(database: &Path) -> Result<u32> {
    reader(database)?.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(storage)
}

/// Puts a backup in the database's place, once the database is safe at `kept`. No supervisor may be running.
pub fn replace(folders: &Folders, backup: &Path, kept: &Path) -> Result<()> {
    let database = folders.database();
    let tx = Tx { connection: &reader(backup)?, changed: Vec::new(), outside: &None, head: None };
    let head = tx.entry_up_to(u64::MAX)?;
    back_up(&database, kept)?;
    // Its write-ahead log must not be applied to the other file. Leaving that mode folds it in and removes it.
    Connection::open(&database).and_then(|it| it.pragma_update(None, "journal_mode", "DELETE")).map_err(storage)?;
    back_up(backup, &database)?;
    // The journal is shorter now on purpose, which is no cut tail.
    let file = std::fs::File::create(folders.journal_head())?;
    head.save(&file);
    Ok(file.sync_all()?)
}

/// An earlier copy stays until the new one is whole.
pub fn back_up(database: &Path, to: &Path) -> Result<()> {
    let partial = PathBuf::from(format!("{}.partial", to.display()));
    std::fs::create_dir_all(to.parent().unwrap_or(to))?;
    let _ = std::fs::remove_file(&partial);
    let copied = reader(database)?.execute("VACUUM INTO ?", [partial.to_string_lossy()]);
    copied.map_err(storage).inspect_err(|_| drop(std::fs::remove_file(&partial)))?;
    std::fs::File::open(&partial)?.sync_all()?;
    Ok(std::fs::rename(partial, to)?)
}
