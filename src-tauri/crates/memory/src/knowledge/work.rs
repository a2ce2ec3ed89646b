//! What must outlast a restart besides the knowledge: jobs, watched folders, and what runs were given.

use reeve_contracts::{ContextPack, MemoryJob, OperationId, Result};
use serde_json::to_string;

use super::{Knowledge, not_found};

const JOBS_KEPT: u32 = 20;
const PACKS_KEPT: u32 = 2000;

impl Knowledge {
    /// Newest first.
    pub fn jobs(&self) -> Result<Vec<MemoryJob>> {
        self.db.records("SELECT body FROM jobs ORDER BY position DESC", ())
    }

    /// By its id, or the start of it.
    pub fn job(&self, id: &str) -> Result<MemoryJob> {
        let sql = "SELECT body FROM jobs WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' ORDER BY position";
        self.db.records(sql, [id])?.pop().ok_or_else(|| not_found("job", id, "status"))
    }

    pub fn put_job(&self, job: &MemoryJob) -> Result<()> {
        self.db.together(|| {
            let sql = "INSERT INTO jobs VALUES (NULL, ?1, ?2) ON CONFLICT DO UPDATE SET body = ?2";
            self.db.execute(sql, (&job.id, to_string(job)?))?;
            // By kind, so that a busy watched folder does not push out a job that a person may resume.
            let sql = "DELETE FROM jobs WHERE position IN (SELECT position FROM jobs
                       WHERE body ->> 'status' != 'running' AND body ->> 'kind' = ? AND id != ?
                       ORDER BY 1 DESC LIMIT -1 OFFSET ?)";
            self.db.execute(sql, (job.kind.to_string(), &job.id, JOBS_KEPT)).map(drop)
        })
    }

    pub fn watched(&self) -> Result<Vec<String>> {
        self.db.values("SELECT path FROM watched ORDER BY path", ())
    }

    pub fn set_watched(&self, path: &str, watched: bool) -> Result<()> {
        let sql =
            if watched { "INSERT OR IGNORE INTO watched VALUES (?)" } else { "DELETE FROM watched WHERE path = ?" };
        self.db.execute(sql, [path]).map(drop)
    }

    pub fn put_pack(&self, operation: &OperationId, pack: &ContextPack) -> Result<()> {
        self.db.together(|| {
            let row = (operation.as_str(), to_string(pack)?);
            let position = self.db.insert("INSERT INTO packs VALUES (NULL, ?, ?)", row)?;
            self.db.execute("DELETE FROM packs WHERE position <= ? - ?", (position, PACKS_KEPT)).map(drop)
        })
    }

    pub fn packs(&self, operations: &[OperationId]) -> Result<Vec<ContextPack>> {
        let sql = "SELECT body FROM packs WHERE operation IN (SELECT value FROM json_each(?)) ORDER BY position";
        self.db.records(sql, [to_string(operations)?])
    }
}
