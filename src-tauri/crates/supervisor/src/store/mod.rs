//! The database: records and the journal, behind one connection.
//!
//! Invariant: a record changes only in the transaction that journals the event which changed it, and
//! followers hear of transactions in the order of their commits.

mod effects;
mod journal;
mod records;
mod requests;
mod schema;

use std::fs::File;
use std::sync::{Arc, Mutex};

pub use records::Named;
use reeve_contracts::{ApiError, ErrorCode, Event, Operation, OperationId, Record, Result, Update};
pub use requests::Mutation;
use rusqlite::{Connection, Params, Row};
use serde::de::DeserializeOwned;
use tokio::sync::broadcast;

use crate::basics::lock;
use crate::folders::Folders;

/// A follower that is more transactions behind than this starts again from a snapshot.
const MAX_LAG: usize = 512;

pub struct Store {
    connection: Mutex<Connection>,
    head: File,
    updates: broadcast::Sender<Arc<Update>>,
}

/// Reads see one consistent state. Writes commit together or not at all.
pub struct Tx<'a> {
    connection: &'a Connection,
    changed: Vec<Record>,
    head: Option<journal::Head>,
}

impl Store {
    pub fn open(folders: &Folders) -> Result<Self> {
        let connection = Mutex::new(schema::open(&folders.database())?);
        let head = File::options().create(true).write(true).truncate(false).open(folders.journal_head())?;
        Ok(Self { connection, head, updates: broadcast::Sender::new(MAX_LAG) })
    }

    pub fn read<T>(&self, query: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        query(&Tx { connection: &lock(&self.connection), changed: Vec::new(), head: None })
    }

    /// Reads, and follows from exactly there.
    pub fn read_and_follow<T>(
        &self,
        query: impl FnOnce(&Tx) -> Result<T>,
    ) -> Result<(T, broadcast::Receiver<Arc<Update>>)> {
        self.read(|tx| Ok((query(tx)?, self.updates.subscribe())))
    }

    pub fn write<T>(&self, change: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction().map_err(storage)?;
        let mut tx = Tx { connection: &transaction, changed: Vec::new(), head: None };
        let value = change(&mut tx)?;
        let Tx { changed: records, head, .. } = tx;
        transaction.commit().map_err(storage)?;
        if let Some(head) = head {
            head.save(&self.head);
            let _ = self.updates.send(Arc::new(Update::Changed { seq: head.seq, records }));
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
    ApiError::new(ErrorCode::Storage, format!("The database failed: {error}"))
        .hint("What was committed before is safe. Check the free disk space.")
}
