//! Giving a conflict to an agent, which can edit files but cannot merge.

use std::path::Path;

use reeve_contracts::{Effect, Event, Oid, Result, Verdict};
use reeve_core::gate::MERGE_CONFLICT;

use super::{Run, checkpoint};

/// Markers that were left in a larger file would not be found.
const MAX_FILE_BYTES: u64 = reeve_verifiers::MAX_TEXT_BYTES as u64;

impl Run<'_> {
    /// Merges the target into the worktree, markers and all. False, with nothing changed, if some conflict has no
    /// markers: leaving such a file as it is would drop one side without a word.
    pub(super) async fn bring_conflict(&self, verdict: &Verdict) -> Result<bool> {
        let (repo, operation) = (&self.repo, self.latest()?);
        let paths = verdict.findings.iter().filter(|it| it.rule == MERGE_CONFLICT).filter_map(|it| it.path.clone());
        if !self.are_marked(&verdict.tree, &paths.collect::<Vec<_>>()).await
            || repo.admin_dir(Path::new(&operation.worktree)).is_err()
        {
            return Ok(false);
        }
        self.merge_into_worktree((&verdict.checkpoint, &verdict.tree), &verdict.onto, Vec::new()).await.map(|()| true)
    }

    pub(super) async fn are_marked(&self, tree: &Oid, conflicts: &[String]) -> bool {
        for path in conflicts {
            let text = self.repo.file(tree, path, MAX_FILE_BYTES).await.ok().flatten().unwrap_or_default();
            if !text.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<< ")) {
                return false;
            }
        }
        true
    }

    /// Takes the worktree from its files to what merging `theirs` made of them, and records `done` with that.
    pub(super) async fn merge_into_worktree(
        &self,
        (files, merged): (&Oid, &Oid),
        theirs: &Oid,
        done: Vec<Event>,
    ) -> Result<()> {
        let operation = self.latest()?;
        let source = checkpoint::source(self.supervisor, &self.repo, &operation).await?;
        let work = async {
            // The files first: with HEAD ahead of them, the next checkpoint would undo what the others did.
            source.move_files(files, merged).await?;
            self.repo.move_head(Path::new(&operation.worktree), theirs, merged, &self.supervisor.folders.temp()).await
        };
        self.supervisor.store.effect(self.id(), Effect::Merge, work, |()| done.clone()).await
    }
}
