//! The derived index: passages, their words in FTS5, their vectors, and documents' links.

use std::ops::Range;
use std::path::Path;

use reeve_contracts::Result;
use sha2::{Digest, Sha256};

use super::catalog::{Catalog, quantise};
use super::terms;
use crate::db::Db;
use crate::knowledge::{Document, Knowledge, PAGE};
use crate::{links, text};

/// Raise it with any change to the schema, or to how text becomes passages and terms.
const FORMAT: u32 = 1;
const TOKENIZER: &str = "tokenize = 'porter unicode61 remove_diacritics 2'";
/// A vector belongs to a text's digest, so an edit costs only the passages that it changes.
const SCHEMA: &str = "
    CREATE TABLE progress (document INTEGER, passage INTEGER, removals INTEGER, model TEXT);
    INSERT INTO progress VALUES (0, 0, 0, '');
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY, document INTEGER, offset INTEGER, length INTEGER, start INTEGER, end INTEGER, digest INTEGER
    );
    CREATE TABLE vectors (digest INTEGER PRIMARY KEY, vector BLOB);
    CREATE TABLE links (document INTEGER, target TEXT, PRIMARY KEY (document, target)) WITHOUT ROWID";

pub struct Index {
    pub(super) db: Db,
    /// Loaded by a search, and dropped by a write.
    catalog: Option<Catalog>,
}

/// A passage that waits for its vector.
pub struct Unembedded {
    pub id: i64,
    digest: i64,
    pub text: String,
}

pub(super) struct Place {
    pub document: i64,
    pub bytes: Range<u32>,
    pub start: u32,
    pub end: u32,
}

/// What a model reads: a page's passage comes under its title.
pub(super) fn in_context(label: &str, passage: &str) -> String {
    if label.is_empty() { passage.into() } else { format!("{label}\n{passage}") }
}

impl Index {
    pub fn open(path: Option<&Path>, knowledge: &Knowledge) -> Result<Self> {
        let schema = format!(
            "{SCHEMA};
             CREATE VIRTUAL TABLE words USING fts5(text, content = '', contentless_delete = 1, {TOKENIZER});
             INSERT INTO words (words, rank) VALUES ('hashsize', 8000000);
             CREATE VIRTUAL TABLE postings USING fts5vocab(words, instance)"
        );
        let open = || Db::derived(path, "index", &schema, &format!("{FORMAT} {}", knowledge.identity()?));
        let mut db = open()?;
        // The knowledge has been put back from a backup.
        if db.number("SELECT document FROM progress", ())? > knowledge.last_document()? {
            drop(db);
            path.map_or(Ok(()), crate::db::delete)?;
            db = open()?;
        }
        db.batch(&format!(
            "CREATE VIRTUAL TABLE temp.question USING fts5(text, {TOKENIZER});
             CREATE VIRTUAL TABLE temp.stems USING fts5vocab(temp, question, row)"
        ))?;
        Ok(Self { db, catalog: None })
    }

    pub fn catch_up(&mut self, knowledge: &Knowledge) -> Result<()> {
        loop {
            let documents = knowledge.documents_after(self.db.number("SELECT document FROM progress", ())?)?;
            let Some(last) = documents.last() else { break };
            self.catalog = None;
            self.db.together(|| self.add(&documents, last.id))?;
        }
        let removals = knowledge.removals()?;
        if removals != self.db.number("SELECT removals FROM progress", ())? {
            self.catalog = None;
            self.db.together(|| self.remove(knowledge, removals))?;
        }
        Ok(())
    }

    fn add(&self, documents: &[Document], last: i64) -> Result<()> {
        let mut id = self.db.number("SELECT passage FROM progress", ())?;
        for Document { id: document, key, label, text } in documents {
            let (heading, from) = heading(key, label, text);
            for text::Passage { bytes, start, end } in text::passages(text, from) {
                let passage = &text[bytes.clone()];
                let [a, b, c, d, e, f, g, h, ..]: [u8; 32] =
                    Sha256::new().chain_update(label).chain_update(passage).finalize().into();
                let digest = i64::from_le_bytes([a, b, c, d, e, f, g, h]);
                id += 1;
                let row = (id, document, bytes.start as i64, bytes.len() as i64, start, end, digest);
                self.db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
                let words = format!("{} {}", terms::spelt_out(&heading), terms::spelt_out(passage));
                self.db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (id, words))?;
            }
            for target in links::of(text) {
                self.db.execute("INSERT INTO links VALUES (?, ?)", (document, target))?;
            }
        }
        self.db.execute("UPDATE progress SET document = ?, passage = ?", (last, id)).map(drop)
    }

    fn remove(&self, knowledge: &Knowledge, removals: i64) -> Result<()> {
        let current = knowledge.document_ids()?;
        let passages: Vec<(i64, i64, i64)> =
            self.db.rows("SELECT id, document, digest FROM passages", (), |row| row.try_into())?;
        let (kept, gone): (Vec<_>, Vec<_>) = passages.into_iter().partition(|it| current.contains(&it.1));
        let needed: std::collections::HashSet<_> = kept.iter().map(|it| it.2).collect();
        for (id, document, digest) in gone {
            self.db.execute("DELETE FROM passages WHERE id = ?", [id])?;
            self.db.execute("DELETE FROM words WHERE rowid = ?", [id])?;
            self.db.execute("DELETE FROM links WHERE document = ?", [document])?;
            if !needed.contains(&digest) {
                self.db.execute("DELETE FROM vectors WHERE digest = ?", [digest])?;
            }
        }
        self.db.execute("UPDATE progress SET removals = ?", [removals]).map(drop)
    }

    /// Vectors of two models cannot be compared, so another's go.
    fn use_model(&mut self, model: &str) -> Result<()> {
        if self.db.value::<String>("SELECT model FROM progress", ())?.as_deref() == Some(model) {
            return Ok(());
        }
        self.catalog = None;
        self.db.together(|| {
            self.db.execute("DELETE FROM vectors", ())?;
            self.db.execute("UPDATE progress SET model = ?", [model]).map(drop)
        })
    }

    pub(super) fn catalog(&mut self) -> Result<(&Db, &mut Catalog)> {
        let catalog = self.catalog.take().map_or_else(|| Catalog::load(&self.db), Ok)?;
        Ok((&self.db, self.catalog.insert(catalog)))
    }

    pub fn count(&mut self, model: Option<&str>) -> Result<(u64, u64)> {
        model.map_or(Ok(()), |model| self.use_model(model))?;
        if let Some(catalog) = &self.catalog {
            return Ok((catalog.ids.len() as u64, catalog.embedded));
        }
        let embedded = self.db.number("SELECT count(*) FROM passages JOIN vectors USING (digest)", ())?;
        Ok((self.db.number("SELECT count(*) FROM passages", ())? as u64, embedded as u64))
    }

    pub(super) fn place(&self, id: i64) -> Result<Option<Place>> {
        let sql = "SELECT document, offset, offset + length, start, end FROM passages WHERE id = ?";
        let read = |row: &rusqlite::Row| {
            let (document, from, to, start, end) = row.try_into()?;
            Ok(Place { document, bytes: from..to, start, end })
        };
        Ok(self.db.rows(sql, [id], read)?.pop())
    }

    pub fn unembedded(
        &mut self,
        knowledge: &Knowledge,
        model: &str,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Unembedded>> {
        self.use_model(model)?;
        let sql = "SELECT id, digest FROM passages
                   WHERE id > ? AND NOT EXISTS (SELECT 1 FROM vectors WHERE digest = passages.digest) ORDER BY id LIMIT ?";
        let mut all = Vec::new();
        for (id, digest) in self.db.rows(sql, (after, limit), |row| <(i64, i64)>::try_from(row))? {
            let Some(Place { document, bytes, .. }) = self.place(id)? else { continue };
            let (_, label) = knowledge.key_and_label(document)?.unwrap_or_default();
            all.push(Unembedded { id, digest, text: in_context(&label, &knowledge.excerpt(document, bytes)?) });
        }
        Ok(all)
    }

    pub fn add_vectors(&mut self, passages: &[Unembedded], vectors: &[Vec<f32>]) -> Result<()> {
        self.catalog = None;
        self.db.together(|| {
            for (passage, vector) in passages.iter().zip(vectors) {
                let bytes: Vec<u8> = quantise(vector).into_iter().map(i8::cast_unsigned).collect();
                self.db.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?)", (passage.digest, bytes))?;
            }
            Ok(())
        })
    }

    /// The query's words as the tokenizer stems them.
    pub(super) fn stems(&self, query: &str) -> Result<Vec<String>> {
        self.db.execute("DELETE FROM question", ())?;
        self.db.execute("INSERT INTO question VALUES (?)", [terms::of_query(query)])?;
        self.db.values("SELECT term FROM stems", ())
    }

    /// Compares it with one that is built now.
    pub fn verify(&self, knowledge: &Knowledge) -> Result<()> {
        self.db.check()?;
        let mut fresh = Self::open(None, knowledge)?;
        fresh.catch_up(knowledge)?;
        let tables = [
            "SELECT json_array(document, offset, length, start, end, digest) FROM passages ORDER BY id",
            "SELECT json_array(document, target) FROM links ORDER BY document, target",
            "SELECT json_array(term, doc, cnt) FROM temp.counts",
        ];
        for index in [self, &fresh] {
            index.db.batch("CREATE VIRTUAL TABLE IF NOT EXISTS temp.counts USING fts5vocab(main, words, row)")?;
        }
        for sql in tables {
            if self.db.values::<String>(sql, ())? != fresh.db.values::<String>(sql, ())? {
                return Err(self.db.failed("it differs from the knowledge"));
            }
        }
        Ok(())
    }
}

/// The words by which each passage of a document is found besides its own, and the byte at which those begin.
fn heading(key: &str, label: &str, whole: &str) -> (String, usize) {
    if key.starts_with(PAGE) {
        return (label.into(), 0);
    }
    let (front, rest) = text::front_matter(whole);
    let words = [vec![text::stem(key).into()], Vec::from_iter(front.title), front.tags, front.aliases].concat();
    (text::brief(&words.join(" "), 500), whole.len() - rest.len())
}
