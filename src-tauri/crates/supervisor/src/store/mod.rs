//! The database: records and the journal, behind one connection.
//!
//! Invariant: a record changes only in the transaction that journals the event which changed it, and
//! followers hear of transactions in the order of their commits.

mod changes;
mod effects;
mod equipment;
mod improvements;
mod installation;
mod journal;
mod ledger;
mod library;
mod memory;
mod models;
mod records;
mod requests;
mod schedules;
mod schema;
mod slots;
mod teams;
mod timings;
mod verify;
mod webhooks;

use std::fs::File;
use std::sync::{Arc, Mutex};

pub use records::Named;
use reeve_contracts::{ApiError, ErrorCode, Event, JournalReport, Operation, OperationId, Record, Result, Update};
pub use requests::Mutation;
use rusqlite::{Connection, Params, Row};
pub use schema::{format_of, replace};
use serde::de::DeserializeOwned;
use tokio::sync::broadcast;
pub use webhooks::Letter;

use crate::basics::{blocking, lock};
use crate::folders::Folders;

/// A follower that is more transactions behind than this starts again from a snapshot.
const MAX_LAG: usize = 512;
/// Given up when the disk is full, so that there is room to record the stop and to archive.
const RESERVE_BYTES: usize = 2 << 20;

pub const WAIT_FOR_DISK: std::time::Duration = std::time::Duration::from_millis(500);

pub struct Store {
    /// With the journal's head as it was last saved.
    connection: Mutex<(Connection, Option<journal::Head>)>,
    folders: Folders,
    head: File,
    updates: broadcast::Sender<Arc<Update>>,
}

/// Reads see one consistent state. Writes commit together or not at all.
pub struct Tx<'a> {
    connection: &'a Connection,
    changed: Vec<Record>,
    outside: &'a Option<journal::Head>,
    head: Option<journal::Head>,
}

impl Store {
    pub fn open(folders: &Folders) -> Result<Self> {
        let connection = Mutex::new((schema::open(folders)?, journal::Head::load(&folders.journal_head())));
        let head = File::options().create(true).write(true).truncate(false).open(folders.journal_head())?;
        let store = Self { connection, folders: folders.clone(), head, updates: broadcast::Sender::new(MAX_LAG) };
        if store.read(|tx| Ok(tx.outside.is_none() && tx.seq()? == 0))? {
            lock(&store.connection).1.insert(journal::Head::default()).save(&store.head);
            store.head.sync_all()?;
        }
        store.keep_reserve();
        Ok(store)
    }

    /// Only while there is plenty of room.
    pub fn keep_reserve(&self) {
        let reserve = self.folders.reserve();
        if !reserve.exists() && self.folders.free_bytes() > 2 * RESERVE_BYTES as u64 {
            let _ = std::fs::write(reserve, vec![0; RESERVE_BYTES]);
        }
    }

    pub async fn verify(&self) -> Result<JournalReport> {
        let (database, head) =
            (self.folders.database(), self.read(|_| Ok(journal::Head::load(&self.folders.journal_head())))?);
        blocking(move || verify::verify(&schema::reader(&database)?, head)).await
    }

    pub async fn back_up(&self, to: std::path::PathBuf) -> Result<()> {
        let database = self.folders.database();
        blocking(move || schema::back_up(&database, &to)).await
    }

    pub fn read<T>(&self, query: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let (connection, outside) = &*lock(&self.connection);
        query(&Tx { connection, changed: Vec::new(), outside, head: None })
    }

    /// Reads, and follows from exactly there.
    pub fn read_and_follow<T>(
        &self,
        query: impl FnOnce(&Tx) -> Result<T>,
    ) -> Result<(T, broadcast::Receiver<Arc<Update>>)> {
        self.read(|tx| Ok((query(tx)?, self.updates.subscribe())))
    }

    pub fn write<T>(&self, change: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let written = self.transact(change);
        if written.as_ref().is_err_and(|error| error.code == ErrorCode::Storage) && self.is_full() {
            let _ = std::fs::remove_file(self.folders.reserve());
        }
        written
    }

    fn is_full(&self) -> bool {
        self.folders.free_bytes() <= 2 * RESERVE_BYTES as u64
    }

    fn transact<T>(&self, change: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let (connection, outside) = &mut *lock(&self.connection);
        let transaction = connection.transaction().map_err(storage)?;
        let mut tx = Tx { connection: &transaction, changed: Vec::new(), outside, head: None };
        let value = change(&mut tx)?;
        let Tx { changed: records, head, .. } = tx;
        transaction.commit().map_err(storage)?;
        if let Some(head) = head {
            head.save(&self.head);
            let _ = self.updates.send(Arc::new(Update::Changed { seq: head.seq, records }));
            *outside = Some(head);
        }
        Ok(value)
    }

    pub fn operation(&self, id: &OperationId) -> Result<Operation> {
        self.read(|tx| tx.operation(id))
    }

    /// Commits the events that `decide` chooses from the operation as it is at that moment.
    pub fn update(&self, id: &OperationId, decide: impl FnOnce(&Operation) -> Vec<Event>) -> Result<Operation> {
        self.write(|tx| {
            let operation = tx.operation(id)?;
            let events = decide(&operation);
            tx.apply(operation, events)
        })
    }
}

impl Tx<'_> {
    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(params)).map_err(storage)
    }

    fn rows<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql).map_err(storage)?;
        statement.query_map(params, read).and_then(Iterator::collect).map_err(storage)
    }

    /// Decodes the JSON in each row's first column.
    fn bodies<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let texts: Vec<String> = self.rows(sql, params, |row| row.get(0))?;
        texts.iter().map(|text| Ok(serde_json::from_str(text)?)).collect()
    }
}

fn storage(error: rusqlite::Error) -> ApiError {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    let hint = match error.sqlite_error_code() {
        Some(DatabaseCorrupt | NotADatabase) => {
            "Worktrees and checkpoints are safe. Run `reeve stop`, keep the file, and put a copy from the data \
             folder's `backups` in its place."
        }
        _ => "What was committed before is safe. Check the free disk space; `reeve disk` shows what Reeve holds.",
    };
    ApiError::new(ErrorCode::Storage, format!("The database failed: {error}")).hint(hint)
}
