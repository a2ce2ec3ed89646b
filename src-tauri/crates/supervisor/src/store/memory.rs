//! What project memory, which has files of its own, needs of the records.

use reeve_contracts::{Event, MemoryEvent, Millis, OperationId, Record, Result, WorkspaceId};

use super::Tx;

impl Tx<'_> {
    pub fn note_memory(&mut self, workspace: Option<WorkspaceId>) -> Result<()> {
        let change = MemoryEvent::Changed { workspace };
        self.changed.push(Record::Memory(change.clone()));
        self.journal(None, &Event::Memory { change }).map(drop)
    }

    /// Runs that a person started and that landed, completed or failed then or later, oldest first.
    pub fn concluded_since(&self, workspace: &WorkspaceId, time: Millis) -> Result<Vec<(OperationId, Millis)>> {
        let sql = "SELECT id, status_at FROM operations INDEXED BY operations_by_ended
                   WHERE ended IN (0, 1) AND status_at >= ? AND workspace = ? AND status IN ('landed', 'completed', 'failed')
                     AND coalesce(body ->> 'purpose', body ->> 'entrant_of') IS NULL ORDER BY status_at LIMIT 200";
        self.rows(sql, (time as i64, workspace.as_str()), |row| {
            Ok((OperationId(row.get(0)?), row.get::<_, i64>(1)? as Millis))
        })
    }
}
