//! What is left of a run whose pull request was merged while it went on working.

use std::path::Path;

use reeve_contracts::{Event, Oid, PullRequest, Result, UpstreamEvent};
use reeve_core::upstream::event;

use super::sync::{Brought, Theirs};
use super::{Run, checkpoint};
use crate::gate::Case;

pub(super) enum Rest {
    Nothing,
    /// What merging the change with the target gives.
    Plain,
    /// What it has done since `had`, which history would get wrong: as when it has taken out again what it had added.
    Since {
        had: Oid,
        tip: Oid,
    },
}

impl Run<'_> {
    pub(super) async fn rest_after(&self, merged: &PullRequest) -> Result<Rest> {
        let (repo, tip) = (&self.repo, self.repo.fresh_tip(&self.operation.target).await?);
        checkpoint::take(self.supervisor, repo, self.id(), None).await?;
        let run = self.latest()?;
        let upstream = run.upstream.as_ref().filter(|it| it.head.as_ref() == Some(&merged.head));
        if let Some(upstream) = upstream.filter(|_| run.stack.is_none() && merged.base == run.target)
            && let Some((change, last)) = run.change().and_then(|change| Some((change, change.checkpoints.last()?)))
            && let had = upstream.made_from.as_ref().unwrap_or(&merged.head)
            // Otherwise the difference has other people's work in it too.
            && repo.contains(had, &repo.worktree_head(Path::new(&run.worktree)).await?).await?
            && let exact = repo.merge_from(had, &last.tree, &tip).await?
            && exact.conflicts.is_empty()
        {
            if exact.tree == repo.tree_of(&tip).await? {
                return Ok(Rest::Nothing);
            }
            if exact.tree != repo.merge(&tip, &last.commit, change.since()).await?.tree {
                return Ok(Rest::Since { had: had.clone(), tip });
            }
        }
        let is_empty = Case::gather(self.supervisor, repo, &run).await?.is_empty().await?;
        Ok(if is_empty { Rest::Nothing } else { Rest::Plain })
    }

    /// Readies the rest for a pull request of its own. False if the agent has a conflict to resolve first.
    pub(super) async fn outlive(&self, rest: Rest) -> Result<bool> {
        let Rest::Since { had, tip } = rest else {
            return self.conclude(|_| vec![event(UpstreamEvent::Outlived)]).map(|_| true);
        };
        // The person has asked for this work, which is about to get another checkpoint.
        self.conclude(|_| vec![Event::LandingWanted { land: true }])?;
        let (name, done) = (self.operation.target.clone(), Some(UpstreamEvent::Outlived));
        Ok(self.absorb(Theirs { name, commit: &tip, had: Some(&had), since: &tip, done }).await? != Brought::Conflict)
    }
}
