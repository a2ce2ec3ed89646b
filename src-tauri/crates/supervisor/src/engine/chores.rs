//! Work on a worktree while no agent is in it: saving, rewinding, archiving and restoring.

use std::path::{Path, PathBuf};

use reeve_contracts::{
    ApiError, Archive, Change, Chore, Effect, ErrorCode, Event, Level, Oid, Operation, Result, Status,
};
use reeve_core::amounts::show;

use super::{Run, checkpoint, status, verify};
use crate::basics::{blocking, now};
use crate::crash;
use crate::folders::remove;
use crate::git::archive::saved;

impl Run<'_> {
    pub(super) async fn chore(&self, chore: Chore) -> Result<()> {
        let Some(change) = self.operation.change() else { return Ok(()) };
        let work = async {
            match chore {
                Chore::Save => checkpoint::take(self.supervisor, &self.repo, self.id(), None).await.map(drop),
                Chore::Rewind { checkpoint } => self.rewind(checkpoint).await,
                Chore::Archive => self.archive(change).await,
                Chore::Restore => self.restore().await,
                Chore::Sync => Box::pin(self.sync()).await,
            }
        };
        let failure = work.await.err();
        failure.iter().for_each(|error| self.supervisor.transcripts.notice(self.id(), Level::Error, &error.message));
        let end = |latest: &Operation| {
            // Any other chore takes the place of a save, since it begins with one.
            if latest.chore != Some(chore) {
                return Vec::new();
            }
            let rewound = matches!(chore, Chore::Rewind { .. }) && failure.is_none();
            let unjudged = matches!(latest.status, Status::Review | Status::Completed) && latest.verdict.is_none();
            let asks = latest.status == Status::Review && latest.archived.is_none() && latest.approvals.is_empty();
            let next = match rewound && unjudged {
                true => Some(status(Status::Verifying)),
                false => verify::ask_for_consent(latest, latest.verdict.as_ref()).filter(|_| asks),
            };
            [Event::ChoreEnded { failure }].into_iter().chain(next).collect()
        };
        self.supervisor.store.update(self.id(), end).map(drop)
    }

    async fn rewind(&self, number: u32) -> Result<()> {
        self.restore().await?;
        let operation = self.latest()?;
        let Some(change) = operation.change() else { return Ok(()) };
        let to = self.tree_at(change, number).await?;
        // What is there now becomes a checkpoint first, so that this can be undone.
        if let Some(unsaved) = checkpoint::take(self.supervisor, &self.repo, self.id(), None).await? {
            return Err(ApiError::new(
                ErrorCode::GitFailed,
                format!("Git cannot save part of the worktree:\n{unsaved}"),
            )
            .hint("Nothing was rewound. Mend what git names first."));
        }
        let before = self.latest()?.change().and_then(|change| change.checkpoints.last().cloned());
        let from = before.as_ref().map_or(&change.base, |last| &last.tree);
        let source = checkpoint::source(self.supervisor, &self.repo, &operation).await?;
        let unwanted = |(): &()| vec![Event::LandingWanted { land: false }];
        self.supervisor.store.effect(self.id(), Effect::Rewind, source.move_files(from, &to), unwanted).await?;
        checkpoint::take(self.supervisor, &self.repo, self.id(), Some(number)).await?;
        let undo = before.map(|last| format!(" Checkpoint {} has what was there before.", last.number));
        let place = if number == 0 { "the start".into() } else { format!("checkpoint {number}") };
        self.supervisor.transcripts.notice(
            self.id(),
            Level::Info,
            format!("Rewound to {place}.{}", undo.unwrap_or_default()),
        );
        Ok(())
    }

    /// If a person has merged the target into the worktree since, that stays.
    async fn tree_at(&self, change: &Change, number: u32) -> Result<Oid> {
        let head = self.repo.worktree_head(Path::new(&change.worktree)).await?;
        if self.operation.upstream.is_some() || change.fork.is_some() {
            return self.tree_above(change, number, &head).await;
        }
        let fork = checkpoint::fork_point(&self.repo, &self.operation, change, &head).await?;
        let Some(wanted) = change.checkpoints.iter().find(|checkpoint| checkpoint.number == number) else {
            return match number {
                0 => self.repo.tree_of(&fork).await,
                _ => Err(checkpoint::not_found(change, number)),
            };
        };
        let merge = self.repo.merge(&fork, &wanted.commit, &change.base).await?;
        if merge.conflicts.is_empty() {
            return Ok(merge.tree);
        }
        Err(ApiError::new(
            ErrorCode::WrongState,
            format!("Checkpoint {number} conflicts with what was merged into the worktree since"),
        )
        .hint("Nothing was changed. Choose a later one."))
    }

    fn archive_folder(&self) -> PathBuf {
        self.supervisor.folders.run(self.id()).join("archive")
    }

    async fn archive(&self, change: &Change) -> Result<()> {
        let Self { supervisor, repo, operation, .. } = self;
        if operation.archived.is_some() {
            return Ok(());
        }
        super::children::put_away(supervisor, operation.children.iter().map(|child| child.operation.clone()))?;
        let terminals = supervisor.terminals.watch().borrow().clone();
        for terminal in terminals.iter().filter(|terminal| terminal.operation.as_ref() == Some(self.id())) {
            let _ = supervisor.terminals.close(&terminal.id).await;
        }
        let (folder, exists) = (self.archive_folder(), Path::new(&change.worktree).symlink_metadata().is_ok());
        if exists && change.prepared.is_some() && operation.status != Status::Landed {
            checkpoint::take(supervisor, repo, self.id(), None).await?;
        }
        let work = async {
            if exists {
                checkpoint::source(supervisor, repo, operation).await?.save(self.id(), &folder).await?;
                crash::point("removal", "saved");
            }
            // Only now: it may delete files, and a worktree that cannot be saved stays and needs its database.
            let is_torn_down = Box::pin(self.leave_slot()).await;
            // Of a worktree that somebody else removed, git's own folder may still hold commits, and stays.
            let archive = saved(&folder);
            if exists || archive.is_some() {
                repo.remove_worktree(change, &supervisor.folders.temp()).await?;
            }
            let caches = ["scratch", "readers", "preview"].map(|name| supervisor.folders.run(self.id()).join(name));
            blocking(move || Ok(caches.iter().filter(|cache| cache.exists()).try_for_each(|cache| remove(cache))?))
                .await?;
            if let Some(slot) = operation.slot.filter(|_| !is_torn_down) {
                supervisor.store.write(|tx| {
                    tx.owe_teardown(slot, &operation.workspace)?;
                    tx.apply(tx.operation(self.id())?, vec![Event::SlotChanged { slot: None }])
                })?;
            }
            Ok(archive.unwrap_or(Archive { at: now(), ..Archive::default() }))
        };
        let archived =
            |archive: &Archive| vec![Event::Archived { archive: archive.clone() }, Event::SlotChanged { slot: None }];
        let archive = supervisor.store.effect(self.id(), Effect::Removal, work, archived).await?;
        let size = show(reeve_contracts::Measure::Memory, archive.saved_bytes as f64);
        supervisor.transcripts.notice(
            self.id(),
            Level::Info,
            format!("Archived. What existed only in the worktree is saved ({size})."),
        );
        Ok(())
    }

    /// Whether its slot, if it has one, can go to another. A teardown that fails keeps no run from being archived.
    async fn leave_slot(&self) -> bool {
        let Self { supervisor, repo, operation, .. } = self;
        let Some(slot) = operation.slot else { return true };
        let Ok(policy) = supervisor.target_policy(repo, &operation.target).await else { return false };
        let passed = self.tear_down(&policy).await;
        if !passed {
            let text = format!("Its teardown failed. Slot {slot} is set aside, and tried once more at the next check.");
            supervisor.transcripts.notice(self.id(), Level::Warning, text);
        }
        passed
    }

    /// Does nothing unless it is archived.
    pub(super) async fn restore(&self) -> Result<()> {
        let Self { supervisor, repo, operation, .. } = self;
        let Some((archive, change)) = operation.archived.as_ref().zip(operation.change()) else { return Ok(()) };
        let (folder, worktree) = (self.archive_folder(), Path::new(&change.worktree));
        supervisor.activities.set(self.id(), "Restoring the worktree", "");
        let work = async {
            if saved(&folder).is_none() {
                return self.remake(change).await;
            }
            if repo.admin_dir(worktree).is_err() {
                // An editor may have made the folder again, to save something of its own.
                if worktree.exists() {
                    let aside = supervisor.folders.run(self.id()).join(format!("stray-{}", now()));
                    std::fs::rename(worktree, &aside)?;
                    supervisor.transcripts.notice(
                        self.id(),
                        Level::Warning,
                        format!("What was in its place is now in {}.", aside.display()),
                    );
                }
                repo.restore_worktree(self.id(), worktree, &folder, &supervisor.folders.temp()).await?;
            }
            repo.refresh_index(supervisor.worktree_sandbox(repo, operation).await?).await
        };
        supervisor.store.effect(self.id(), Effect::Restore, work, |()| vec![Event::Restored]).await?;
        let from_scratch = remove(&folder).is_err();
        supervisor.transcripts.notice(self.id(), Level::Info, "The worktree is restored.");
        if change.prepared.is_some() {
            // The work is back either way, and the transcript shows what failed.
            let set_up = async {
                let policy = supervisor.target_policy(repo, &operation.target).await?;
                // Its old slot has been torn down, and may be another's.
                let is_due = from_scratch || !archive.dropped.is_empty() || reeve_core::slot::is_used_by(&policy);
                if is_due { self.run_setup(&policy).await } else { Ok(()) }
            };
            let _ = set_up
                .await
                .inspect_err(|error| supervisor.transcripts.notice(self.id(), Level::Warning, &error.message));
        }
        Ok(())
    }

    /// For a worktree that was gone before it was archived: its last checkpoint is all there is.
    async fn remake(&self, change: &Change) -> Result<()> {
        let (worktree, Some(_)) = (Path::new(&change.worktree), &change.prepared) else { return Ok(()) };
        self.repo.add_worktree(worktree, &change.branch, &change.base, &self.supervisor.folders).await?;
        self.repo.copy_untracked(&change.copied, worktree).await?;
        let Some(last) = change.checkpoints.last() else { return Ok(()) };
        let source = checkpoint::source(self.supervisor, &self.repo, &self.operation).await?;
        source.move_files(&source.capture(&change.base).await?.tree, &last.tree).await
    }
}
