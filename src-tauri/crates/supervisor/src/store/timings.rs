//! How long the gate's commands have taken, for its estimates.

use reeve_contracts::Result;

use super::Tx;

const MAX_KEPT: u32 = 10_000;

impl Tx<'_> {
    /// The median of its last five runs.
    pub fn usual_ms(&self, command: &str) -> Result<Option<u64>> {
        let sql =
            "SELECT ms FROM (SELECT ms FROM timings WHERE command = ? ORDER BY position DESC LIMIT 5) ORDER BY ms";
        let times: Vec<u32> = self.rows(sql, [command], |row| row.get(0))?;
        Ok(times.get(times.len() / 2).map(|ms| u64::from(*ms)))
    }

    pub fn add_timing(&mut self, command: &str, ms: u64) -> Result<()> {
        self.execute("INSERT INTO timings VALUES (NULL, ?, ?)", (command, u32::try_from(ms).unwrap_or(u32::MAX)))?;
        self.execute("DELETE FROM timings WHERE position <= last_insert_rowid() - ?", [MAX_KEPT]).map(drop)
    }
}
