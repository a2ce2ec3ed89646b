//! A SQLite file, whose errors say whether it can be rebuilt.

use std::io::ErrorKind;
use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Result};
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row};
use serde::de::DeserializeOwned;

pub const REBUILD: &str = "No knowledge is lost. `reeve memory reindex` builds what is derived from it again.";

pub struct Db {
    connection: Connection,
    name: &'static str,
    hint: &'static str,
}

impl Db {
    /// In memory, with no path.
    pub fn open(path: Option<&Path>, name: &'static str, hint: &'static str) -> Result<Self> {
        let connection = path.map_or_else(Connection::open_in_memory, Connection::open);
        let db = Self { connection: connection.map_err(|error| failure(name, hint, error))?, name, hint };
        db.connection.set_prepared_statement_cache_capacity(48);
        db.batch("PRAGMA journal_mode = WAL; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 4000000")?;
        Ok(db)
    }

    /// A derived file has no migrations: one of another `format` is thrown away.
    pub fn derived(path: Option<&Path>, name: &'static str, schema: &str, format: &str) -> Result<Self> {
        let open = || Self::open(path, name, REBUILD);
        if path.is_some_and(Path::exists) {
            let db = open()?;
            if db.value::<String>("SELECT format FROM format", ()).ok().flatten().as_deref() == Some(format) {
                return db.batch("PRAGMA synchronous = NORMAL").map(|()| db);
            }
        }
        path.map_or(Ok(()), delete)?;
        let db = open()?;
        db.batch("PRAGMA synchronous = NORMAL")?;
        db.together(|| {
            db.batch(&format!("{schema}; CREATE TABLE format (format TEXT)"))?;
            db.execute("INSERT INTO format VALUES (?)", [format])
        })?;
        Ok(db)
    }

    pub fn failed(&self, cause: impl std::fmt::Display) -> ApiError {
        failure(self.name, self.hint, cause)
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(|error| self.failed(error))
    }

    pub fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        let done = self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(params));
        done.map_err(|error| self.failed(error))
    }

    /// Gives the new row's id.
    pub fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.execute(sql, params).map(|_| self.connection.last_insert_rowid())
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.rows_while(sql, params, |row| read(row).map(Some))
    }

    /// Up to the first that `read` does not want.
    pub fn rows_while<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<Option<T>>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql).map_err(|error| self.failed(error))?;
        let rows = statement.query_map(params, read).and_then(|rows| rows.map_while(Result::transpose).collect());
        rows.map_err(|error| self.failed(error))
    }

    pub fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.rows(sql, params, |row| row.get(0))
    }

    pub fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.values(sql, params)?.pop())
    }

    pub fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.value::<Option<i64>>(sql, params)?.flatten().unwrap_or(0))
    }

    /// Decodes the JSON in each row's first column.
    pub fn records<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        let decode = |json: &String| serde_json::from_str(json).map_err(|error| self.failed(error));
        self.values(sql, params)?.iter().map(decode).collect()
    }

    /// In one transaction, or as part of the one that is open.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = self.connection.unchecked_transaction().map_err(|error| self.failed(error))?;
        let value = work()?;
        transaction.commit().map_err(|error| self.failed(error))?;
        Ok(value)
    }

    pub fn check(&self) -> Result<()> {
        match self.value::<String>("PRAGMA integrity_check(1)", ())? {
            Some(problem) if problem != "ok" => Err(self.failed(problem)),
            _ => Ok(()),
        }
    }
}

fn failure(name: &str, hint: &str, cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::Storage, format!("Memory's {name} failed: {cause}")).hint(hint)
}

/// With its log, which SQLite would otherwise play into the next file of that name.
pub fn delete(path: &Path) -> Result<()> {
    for extension in ["db-wal", "db-shm", "db"] {
        match std::fs::remove_file(path.with_extension(extension)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    Ok(())
}
