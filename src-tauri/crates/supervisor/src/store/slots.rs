//! The slots that runs hold, and those that still have a teardown coming.

use reeve_contracts::{Operation, Result, WorkspaceId};

use super::Tx;

impl Tx<'_> {
    pub fn taken_slots(&self) -> Result<Vec<u32>> {
        self.rows("SELECT number FROM slots ORDER BY number", (), |row| row.get(0))
    }

    pub(super) fn move_to_slot(&self, operation: &Operation, slot: Option<u32>) -> Result<usize> {
        let (id, workspace) = (operation.id.as_str(), operation.workspace.as_str());
        match slot {
            Some(slot) => self.execute("INSERT OR REPLACE INTO slots VALUES (?, ?, ?)", (slot, workspace, id)),
            None => self.execute("DELETE FROM slots WHERE operation = ?", [id]),
        }
    }

    /// It stays taken, by no run, until [`Self::free_slot`].
    pub fn owe_teardown(&mut self, slot: u32, workspace: &WorkspaceId) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO slots VALUES (?, ?, NULL)", (slot, workspace.as_str())).map(drop)
    }

    pub fn owed_teardowns(&self, workspace: &WorkspaceId) -> Result<Vec<u32>> {
        let sql = "SELECT number FROM slots WHERE workspace = ? AND operation IS NULL";
        self.rows(sql, [workspace.as_str()], |row| row.get(0))
    }

    pub fn free_slot(&mut self, slot: u32) -> Result<()> {
        self.execute("DELETE FROM slots WHERE number = ? AND operation IS NULL", [slot]).map(drop)
    }
}
