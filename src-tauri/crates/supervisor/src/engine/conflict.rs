//! Giving a conflict to an agent, which can edit files but cannot merge.

use std::path::Path;

use reeve_contracts::{Effect, Result, Verdict};
use reeve_core::gate::MERGE_CONFLICT;

use super::{Run, checkpoint};

/// Markers that were left in a larger file would not be found.
const MAX_FILE_BYTES: u64 = reeve_verifiers::MAX_TEXT_BYTES as u64;

impl Run<'_> {
    /// Merges the target into the worktree, markers and all. False, with nothing changed, if some conflict has no
    /// markers: leaving such a file as it is would drop one side without a word.
    pub(super) async fn bring_conflict(&self, verdict: &Verdict) -> Result<bool> {
        let (repo, operation) = (&self.repo, self.latest()?);
        for path in verdict.findings.iter().filter(|it| it.rule == MERGE_CONFLICT).filter_map(|it| it.path.as_ref()) {
            let text = repo.file(&verdict.tree, path, MAX_FILE_BYTES).await.ok().flatten().unwrap_or_default();
            if !text.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<< ")) {
                return Ok(false);
            }
        }
        let Ok(source) = checkpoint::source(self.supervisor, repo, &operation).await else { return Ok(false) };
        let work = async {
            // The files first: with HEAD ahead of them, the next checkpoint would undo what the target did.
            source.move_files(&verdict.checkpoint, &verdict.tree).await?;
            repo.move_head(Path::new(&operation.worktree), &verdict.onto).await
        };
        self.supervisor.store.effect(self.id(), Effect::Merge, work, |()| Vec::new()).await.map(|()| true)
    }
}
