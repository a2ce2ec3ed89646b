//! Named states of the pages and the files, to go back to.

use std::collections::{BTreeMap, HashSet};

use reeve_contracts::{ApiError, Changeset, ErrorCode, MemoryCheckpoint, MemoryPage, Millis, PageAuthor, Result};

use super::{Knowledge, not_found};
use crate::cite::same;

const KEPT: u32 = 20;
const BEFORE_RESTORE: &str = "before-restore";

impl Knowledge {
    /// Newest first.
    pub fn checkpoints(&self) -> Result<Vec<MemoryCheckpoint>> {
        self.db.rows("SELECT name, at FROM checkpoints ORDER BY rowid DESC", (), |row| {
            Ok(MemoryCheckpoint { name: row.get(0)?, at: row.get::<_, i64>(1)? as Millis })
        })
    }

    pub fn checkpoint(&self, name: &str, now: Millis) -> Result<MemoryCheckpoint> {
        if name.trim().is_empty() || name.len() > 100 || name.contains(char::is_control) {
            return Err(ApiError::new(ErrorCode::InvalidRequest, "A checkpoint's name is a line of at most 100 bytes")
                .hint("Name it for what you are about to do."));
        }
        if self.checkpoints()?.iter().any(|other| other.name == name) {
            return Err(ApiError::new(ErrorCode::AlreadyExists, format!("There is a checkpoint {name:?} already"))
                .hint("Choose another name."));
        }
        self.db.together(|| self.take(name, now)?.into_iter().try_for_each(|snapshot| self.release(snapshot)))?;
        Ok(MemoryCheckpoint { name: name.into(), at: now })
    }

    /// What Reeve measured has happened whatever is restored, so it is no part of a checkpoint.
    fn written_pages(&self) -> Result<Vec<MemoryPage>> {
        Ok(self.pages(0)?.into_iter().filter(|page| page.provenance.author != PageAuthor::Reeve).collect())
    }

    /// Gives the snapshots of the checkpoints that it has pushed out.
    fn take(&self, name: &str, now: Millis) -> Result<Vec<i64>> {
        let pages = serde_json::to_string(&self.written_pages()?)?;
        self.db.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)", (name, now as i64, pages))?;
        let sql = "DELETE FROM checkpoints WHERE rowid NOT IN (SELECT rowid FROM checkpoints ORDER BY 1 DESC LIMIT ?)";
        self.db.execute(sql, [KEPT])?;
        let sql = "DELETE FROM checkpointed WHERE checkpoint = ? OR checkpoint NOT IN (SELECT name FROM checkpoints)
                   RETURNING snapshot";
        let freed = self.db.values(sql, [name])?;
        let sql = "INSERT INTO checkpointed SELECT ?, key, snapshot FROM documents WHERE key GLOB '/*' ORDER BY id";
        self.db.execute(sql, [name])?;
        Ok(freed)
    }

    pub fn restore(&self, name: &str, now: Millis) -> Result<Changeset> {
        let then = self.db.records::<Vec<MemoryPage>>("SELECT pages FROM checkpoints WHERE name = ?", [name])?.pop();
        let then = then.ok_or_else(|| not_found("checkpoint", name, "status"))?;
        let sql = "SELECT path, snapshot FROM checkpointed WHERE checkpoint = ? ORDER BY rowid";
        let files: Vec<(String, i64)> = self.db.rows(sql, [name], |row| row.try_into())?;

        let mut pages: BTreeMap<_, _> = self.written_pages()?.into_iter().map(|page| (page.name, None)).collect();
        for page in then {
            match self.page(&page.name, now)? {
                Some(current) if same(Some(&current), Some(&page)) && current.pinned == page.pinned => {
                    pages.remove(&page.name)
                }
                _ => pages.insert(page.name.clone(), Some(page)),
            };
        }
        let kept: HashSet<_> = files.iter().map(|(path, _)| path).collect();
        let added: Vec<_> = self.sources_under("/")?.into_iter().filter(|path| !kept.contains(path)).collect();
        self.db.together(|| {
            let freed = self.take(BEFORE_RESTORE, now)?;
            for (path, snapshot) in &files {
                self.put_document(path, "", *snapshot, now)?;
            }
            self.drop_sources(&added)?;
            freed.into_iter().try_for_each(|snapshot| self.release(snapshot))?;
            self.write(format!("Restore {name}"), pages.into_iter().collect(), now)
        })
    }
}
