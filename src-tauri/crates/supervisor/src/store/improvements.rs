//! Reading and writing improvements and labelled cases.

use reeve_contracts::commands::ListImprovements;
use reeve_contracts::{
    CaseId, Event, Improvement, ImprovementId, OperationId, Record, ReplayCase, Result, WorkspaceId,
};
use serde_json::to_string;

use super::Tx;
use super::records::only;
use crate::basics::digest;

/// Older ones are forgotten, unless they were promoted or are under way.
const MAX_KEPT: u32 = 200;
const UNDER_WAY: &str = "body ->> 'status' IN ('proposing', 'replaying')";

impl Tx<'_> {
    pub fn labelled_cases(&self, workspace: &WorkspaceId) -> Result<Vec<ReplayCase>> {
        self.bodies("SELECT body FROM cases WHERE workspace = ? ORDER BY id", [workspace.as_str()])
    }

    /// By its id, or a unique prefix of it.
    pub fn labelled_case(&self, id: &CaseId) -> Result<ReplayCase> {
        let sql = "SELECT body FROM cases WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT 2";
        only(self.bodies(sql, [id.as_str().to_ascii_lowercase()])?, "labelled case", id.as_str(), "case list")
    }

    pub fn save_case(&mut self, case: ReplayCase) -> Result<ReplayCase> {
        let row = (case.id.as_str(), case.workspace.as_str(), to_string(&case)?);
        self.execute("INSERT OR REPLACE INTO cases VALUES (?, ?, ?)", row)?;
        self.journal(None, &Event::CaseLabelled { case: case.id.clone(), label: case.label }).map(|_| case)
    }

    pub fn remove_case(&mut self, id: &CaseId) -> Result<()> {
        self.execute("DELETE FROM cases WHERE id = ?", [id.as_str()])?;
        self.journal(None, &Event::CaseLabelled { case: id.clone(), label: None }).map(drop)
    }

    pub fn improvements(&self, filter: &ListImprovements) -> Result<Vec<Improvement>> {
        let sql = "SELECT body FROM improvements WHERE (?1 IS NULL OR body ->> 'workspace' = ?1)
                   AND (?2 IS NULL OR body ->> 'factory' = ?2) ORDER BY position DESC LIMIT ?3";
        self.bodies(sql, (filter.workspace.as_ref().map(WorkspaceId::as_str), &filter.factory, MAX_KEPT))
    }

    /// Those that stand for a run's own edits to the policy or a factory, newest first.
    pub fn improvements_of_change(&self, run: &OperationId) -> Result<Vec<Improvement>> {
        let sql = "SELECT body FROM improvements WHERE body ->> 'proposer' = 'change' AND body ->> 'operation' = ?
                   ORDER BY position DESC";
        self.bodies(sql, [run.as_str()])
    }

    pub fn improvements_under_way(&self) -> Result<Vec<Improvement>> {
        self.bodies(&format!("SELECT body FROM improvements WHERE {UNDER_WAY}"), ())
    }

    /// By its id, or a unique prefix of it.
    pub fn improvement(&self, id: &ImprovementId) -> Result<Improvement> {
        let sql = "SELECT body FROM improvements WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT 2";
        only(self.bodies(sql, [id.as_str().to_ascii_lowercase()])?, "improvement", id.as_str(), "improvement list")
    }

    /// Gives it the next revision.
    pub fn save_improvement(&mut self, mut improvement: Improvement) -> Result<Improvement> {
        let Improvement { id, status, .. } = improvement.clone();
        improvement.revision = self.improvement(&id).map_or(0, |earlier| earlier.revision) + 1;
        self.execute(
            "INSERT INTO improvements VALUES (NULL, ?1, 0, ?2) ON CONFLICT (id) DO UPDATE SET body = ?2",
            (id.as_str(), to_string(&improvement)?),
        )?;
        let forget = format!(
            "DELETE FROM improvements WHERE position <= (SELECT max(position) FROM improvements) - {MAX_KEPT}
             AND id != ? AND body ->> 'promoted_at' IS NULL AND NOT {UNDER_WAY}"
        );
        self.execute(&forget, [id.as_str()])?;
        self.journal(None, &Event::ImprovementChanged { improvement: id, status, digest: digest(&improvement.new) })?;
        self.changed.push(Record::Improvement(Box::new(improvement.clone())));
        Ok(improvement)
    }

    /// Whether the private settings still lack what its promotion or rollback calls for.
    pub fn mark_unwritten(&mut self, id: &ImprovementId, unwritten: bool) -> Result<()> {
        self.execute("UPDATE improvements SET unwritten = ? WHERE id = ?", (unwritten, id.as_str())).map(drop)
    }

    pub fn unwritten_improvements(&self) -> Result<Vec<Improvement>> {
        self.bodies("SELECT body FROM improvements WHERE unwritten", ())
    }
}
