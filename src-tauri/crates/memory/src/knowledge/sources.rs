//! Snapshots, and the documents that say which of them are current.

use std::collections::HashSet;
use std::ops::Range;

use reeve_contracts::{MemorySource, Millis, Result, SourceKind};

use super::Knowledge;

/// Begins the key of a page's document.
pub const PAGE: &str = "page:";
const IS_SOURCE: &str = "key NOT GLOB 'page:*'";
/// At or under the path `?1`. `0` is the character after `/`.
const UNDER: &str = "(key = ?1 OR (key > rtrim(?1, '/') || '/' AND key < rtrim(?1, '/') || '0'))";
const WITH_TEXT: &str = "documents JOIN snapshots ON snapshots.id = snapshot";

pub struct Snapshot {
    pub(super) key: String,
    digest: String,
    pub(super) text: String,
}

impl Snapshot {
    pub fn new(key: String, text: String) -> Self {
        Self { key, digest: crate::digest(&text), text }
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

pub struct Document {
    pub id: i64,
    pub key: String,
    /// A page's title and tags.
    pub label: String,
    pub text: String,
}

impl Knowledge {
    /// Says how many were new or had changed.
    pub fn add_sources(&self, snapshots: &[Snapshot], now: Millis) -> Result<u64> {
        self.db.together(|| snapshots.iter().map(|it| self.put_snapshot(it, "", now).map(u64::from)).sum())
    }

    pub(super) fn put_snapshot(&self, snapshot: &Snapshot, label: &str, now: Millis) -> Result<bool> {
        let Snapshot { key, digest, text } = snapshot;
        let id = match self.db.value("SELECT id FROM snapshots WHERE digest = ?", [digest])? {
            Some(id) => id,
            None => self.db.insert("INSERT INTO snapshots VALUES (NULL, ?, ?)", (digest, text))?,
        };
        self.put_document(key, label, id, now)
    }

    pub(super) fn put_document(&self, key: &str, label: &str, snapshot: i64, now: Millis) -> Result<bool> {
        let sql = "SELECT snapshot, label = ? FROM documents WHERE key = ?";
        match self.db.rows(sql, (label, key), |row| <(i64, bool)>::try_from(row))?.pop() {
            Some(current) if current == (snapshot, true) => return Ok(false),
            Some(_) => self.drop_document(key, Some(snapshot))?,
            None => {}
        }
        self.db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)", (key, label, snapshot, now as i64))?;
        Ok(true)
    }

    /// Its snapshot goes too, unless that is `needed` or something else has it.
    pub(super) fn drop_document(&self, key: &str, needed: Option<i64>) -> Result<()> {
        let sql = "DELETE FROM documents WHERE key = ? RETURNING snapshot";
        let Some(snapshot) = self.db.value::<i64>(sql, [key])? else { return Ok(()) };
        self.db.execute("UPDATE state SET removals = removals + 1", ())?;
        if Some(snapshot) == needed { Ok(()) } else { self.release(snapshot) }
    }

    pub(super) fn release(&self, snapshot: i64) -> Result<()> {
        let unused = ["documents", "checkpointed", "cited"]
            .map(|table| format!(" AND NOT EXISTS (SELECT 1 FROM {table} WHERE snapshot = ?1)"));
        self.db.execute(&format!("DELETE FROM snapshots WHERE id = ?1{}", unused.concat()), [snapshot]).map(drop)
    }

    pub fn sources_under(&self, path: &str) -> Result<Vec<String>> {
        self.db.values(&format!("SELECT key FROM documents WHERE {UNDER} AND {IS_SOURCE}"), [path])
    }

    pub fn drop_sources(&self, paths: &[String]) -> Result<u64> {
        self.db.together(|| paths.iter().try_for_each(|path| self.drop_document(path, None)))?;
        Ok(paths.len() as u64)
    }

    pub fn sources(&self, filter: &str) -> Result<Vec<MemorySource>> {
        let sql = format!(
            "SELECT key, digest, at FROM {WITH_TEXT} WHERE {IS_SOURCE} AND instr(lower(key), lower(?))
             ORDER BY key LIMIT 1000"
        );
        self.db.rows(&sql, [filter], |row| {
            let (path, snapshot, at): (String, String, i64) = row.try_into()?;
            let kind = if path.starts_with('/') { SourceKind::File } else { SourceKind::Report };
            Ok(MemorySource { path, kind, snapshot, at: at as Millis })
        })
    }

    pub fn source_paths(&self) -> Result<Vec<String>> {
        self.db.values(&format!("SELECT key FROM documents WHERE {IS_SOURCE} ORDER BY key"), ())
    }

    pub fn has_files(&self) -> Result<bool> {
        Ok(self.db.number("SELECT EXISTS (SELECT 1 FROM documents WHERE key > '/' AND key < '0')", ())? == 1)
    }

    /// The digest and the text of a source as it is now.
    pub fn source(&self, path: &str) -> Result<Option<(String, String)>> {
        let sql = format!("SELECT digest, text FROM {WITH_TEXT} WHERE key = ? AND {IS_SOURCE}");
        Ok(self.db.rows(&sql, [path], |row| row.try_into())?.pop())
    }

    pub fn snapshot(&self, digest: &str) -> Result<Option<String>> {
        self.db.value("SELECT text FROM snapshots WHERE digest = ?", [digest])
    }

    /// Pages and sources.
    pub fn count(&self) -> Result<(u64, u64)> {
        let pages = self.db.number("SELECT count(*) FROM pages", ())?;
        Ok((pages as u64, (self.db.number("SELECT count(*) FROM documents", ())? - pages).max(0) as u64))
    }

    pub(crate) fn removals(&self) -> Result<i64> {
        self.db.number("SELECT removals FROM state", ())
    }

    pub(crate) fn last_document(&self) -> Result<i64> {
        self.db.number("SELECT seq FROM sqlite_sequence WHERE name = 'documents'", ())
    }

    pub(crate) fn document_ids(&self) -> Result<HashSet<i64>> {
        Ok(self.db.values("SELECT id FROM documents", ())?.into_iter().collect())
    }

    /// The next of them, up to about 8 MiB of text.
    pub(crate) fn documents_after(&self, id: i64) -> Result<Vec<Document>> {
        let sql = format!(
            "SELECT documents.id, key, label, text FROM {WITH_TEXT} WHERE documents.id > ? ORDER BY 1 LIMIT 5000"
        );
        let mut bytes = 0;
        self.db.rows_while(&sql, [id], |row| {
            let (id, key, label, text): (i64, String, String, String) = row.try_into()?;
            let has_room = bytes < 8 << 20;
            bytes += text.len();
            Ok(has_room.then_some(Document { id, key, label, text }))
        })
    }

    pub(crate) fn key_and_label(&self, document: i64) -> Result<Option<(String, String)>> {
        Ok(self.db.rows("SELECT key, label FROM documents WHERE id = ?", [document], |row| row.try_into())?.pop())
    }

    pub(crate) fn excerpt(&self, document: i64, bytes: Range<u32>) -> Result<String> {
        let sql =
            format!("SELECT CAST(substr(CAST(text AS BLOB), ?, ?) AS TEXT) FROM {WITH_TEXT} WHERE documents.id = ?");
        Ok(self.db.value(&sql, (bytes.start + 1, bytes.len() as i64, document))?.unwrap_or_default())
    }
}
