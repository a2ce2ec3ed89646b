//! Bringing other work into a worktree: what others have pushed, the run that it is stacked on, and the target.
//!
//! Invariant: a commit counts as brought in only once the worktree's files have it, so no later push takes its work out.

use std::path::Path;

use reeve_contracts::{
    ApiError, Change, ErrorCode, Event, Level, Oid, Operation, PullState, Record, Result, Status, UpstreamEvent, Wait,
};
use reeve_core::flow;
use reeve_core::gate::some_of;
use reeve_core::upstream::{Footing, branch, event, footing, new_footing, require_base};

use super::{Run, checkpoint, has_given_up, prompt, status};
use crate::upstream::{GitHub, look};

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Brought {
    Nothing,
    Cleanly,
    /// Its markers are in the worktree, and the agent has been asked to resolve them.
    Conflict,
}

/// Work to bring in.
pub(super) struct Theirs<'a> {
    pub name: String,
    pub commit: &'a Oid,
    /// What the worktree has of it, if history does not say.
    pub had: Option<&'a Oid>,
    /// As [`crate::git::Repo::merge`] takes it, where history does.
    pub since: &'a Oid,
    pub done: Option<UpstreamEvent>,
}

impl Run<'_> {
    pub(super) async fn sync(&self) -> Result<()> {
        self.restore().await?;
        if look(self.supervisor, &self.repo, self.id()).await?.status == Status::Landed {
            return Ok(());
        }
        let (tip, mut brought) = self.bring_in().await?;
        let latest = self.latest()?;
        if brought != Brought::Conflict
            && let Some(change) = latest.change().filter(|_| latest.stack.is_none())
        {
            let target =
                Theirs { name: latest.target.clone(), commit: &tip, had: None, since: change.since(), done: None };
            brought = brought.max(self.absorb(target).await?);
        }
        if brought == Brought::Nothing && self.operation.status != Status::Queued {
            self.supervisor.transcripts.notice(self.id(), Level::Info, "There is nothing new to bring in.");
        }
        let check = |latest: &Operation| {
            let rests = matches!(latest.status, Status::Review | Status::Proposed);
            let is_asked_to_land = latest.land && !self.operation.land;
            (rests && (brought == Brought::Cleanly || is_asked_to_land))
                .then(|| status(Status::Verifying))
                .into_iter()
                .collect()
        };
        self.supervisor.store.update(self.id(), check).map(drop)
    }

    /// All that a landing cannot do without. Also gives the target's tip, which the gate merges by itself.
    pub(super) async fn bring_in(&self) -> Result<(Oid, Brought)> {
        require_base(&self.latest()?)?;
        self.supervisor.activities.set(self.id(), "Fetching", &self.operation.target);
        let tip = self.repo.fresh_tip(&self.operation.target).await?;
        let pushed = self.bring_pushes().await?;
        let brought = if pushed == Brought::Conflict { pushed } else { pushed.max(self.restack().await?) };
        Ok((tip, brought))
    }

    async fn bring_pushes(&self) -> Result<Brought> {
        let mut run = self.latest()?;
        let Some(upstream) = &run.upstream else { return Ok(Brought::Nothing) };
        let Some(theirs) = self.repo.fetch(branch(&run)).await? else { return Ok(Brought::Nothing) };
        // A push may have arrived although nobody heard so.
        if let Some(push) = &upstream.pushing
            && self.repo.contains(&theirs, &push.commit).await?
        {
            run = self.supervisor.store.update(self.id(), |_| vec![event(UpstreamEvent::Pushed)])?;
        }
        let Some(upstream) = run.upstream.as_ref().filter(|it| it.head.as_ref() != Some(&theirs)) else {
            return Ok(Brought::Nothing);
        };
        self.repo.pin(self.id(), "fetched", &theirs).await?;
        let name = format!("{}/{}", upstream.remote.name, branch(&run));
        let (had, done) =
            (upstream.made_from.as_ref().or(upstream.head.as_ref()), UpstreamEvent::CaughtUp { head: theirs.clone() });
        self.absorb(Theirs { name, commit: &theirs, had, since: &theirs, done: Some(done) }).await
    }

    async fn restack(&self) -> Result<Brought> {
        let run = self.latest()?;
        let Some(stack) = &run.stack else { return Ok(Brought::Nothing) };
        let (name, onto, stacked) = match new_footing(&run, |id| self.supervisor.store.operation(id))? {
            None => return Ok(Brought::Nothing),
            Some(Footing::Change(commit)) => (format!("The change of run {}", stack.on), commit, true),
            // Only now is it certain that the target has that run.
            Some(Footing::Target) => (run.target.clone(), self.repo.fresh_tip(&run.target).await?, false),
        };
        // First, so that nobody merges it into a branch that has had its day.
        if let Some(pull) = run.pull().filter(|it| !stacked && it.state == PullState::Open && it.base != run.target) {
            GitHub::of(self.supervisor, &self.repo)?.edit(pull.number, "base", &run.target).await?;
            look(self.supervisor, &self.repo, self.id()).await?;
        }
        let done = Some(UpstreamEvent::Restacked { onto: onto.clone(), stacked });
        self.absorb(Theirs { name, commit: &onto, had: Some(&stack.commit), since: &onto, done }).await
    }

    pub(super) async fn absorb(&self, Theirs { name, commit, had, since, done }: Theirs<'_>) -> Result<Brought> {
        let (Self { supervisor, repo, .. }, done) = (self, Vec::from_iter(done.map(event)));
        let head = repo.worktree_head(Path::new(&self.operation.worktree)).await?;
        // A person has merged it by hand, or a crash came just after the merge. A branch that was rewound is no such case.
        let is_rewound = match had {
            Some(had) => had != commit && repo.contains(had, commit).await?,
            None => false,
        };
        if !is_rewound && repo.contains(&head, commit).await? {
            let brought = if done.is_empty() { Brought::Nothing } else { Brought::Cleanly };
            return supervisor.store.update(self.id(), |_| done).map(|_| brought);
        }
        supervisor.activities.set(self.id(), "Merging with", &name);
        checkpoint::take(supervisor, repo, self.id(), None).await?;
        let run = self.latest()?;
        let files = run.change().and_then(|change| change.checkpoints.last()).map_or(&head, |last| &last.tree);
        let merge = match had {
            Some(had) => repo.merge_from(had, files, commit).await?,
            None => {
                let ours = repo.private_commit(&repo.tree_of(files).await?, &[&head], "A worktree, to merge").await?;
                repo.merge(commit, &ours, since).await?
            }
        };
        let conflicts: Vec<_> = merge.conflicts.iter().map(String::as_str).collect();
        if conflicts.is_empty() {
            self.merge_into_worktree((files, &merge.tree), commit, done).await?;
            checkpoint::take(supervisor, repo, self.id(), None).await?;
            supervisor.transcripts.notice(
                self.id(),
                Level::Info,
                format!("{name} is merged in, at {}.", commit.short()),
            );
            return Ok(Brought::Cleanly);
        }
        let refuse = |hint: String| {
            let message = format!("{name} conflicts with the change, in {}", some_of(conflicts.iter().copied()));
            Err(ApiError::new(ErrorCode::LandingBlocked, message).hint(format!("Nothing was changed. {hint}")))
        };
        if !flow::can_listen(&run) || !self.are_marked(&merge.tree, &merge.conflicts).await {
            return refuse(format!(
                "Commit and merge {commit} by hand in the run's worktree, then `reeve sync {}`.",
                run.id
            ));
        }
        // After a restart, nobody knows which account would pay.
        if !supervisor.holds_env(self.id()) {
            return refuse(format!("`reeve sync {}` gives the conflict to the agent.", run.id));
        }
        let message = prompt::from_reeve(prompt::conflict(&name, &conflicts));
        self.merge_into_worktree((files, &merge.tree), commit, done).await?;
        supervisor.store.update(self.id(), |latest| {
            let back = (latest.status != Status::Queued).then(|| status(Status::Queued));
            [Event::MessageQueued { message: message.clone() }].into_iter().chain(back).collect()
        })?;
        prompt::record_message(supervisor, self.id(), &message);
        Ok(Brought::Conflict)
    }

    /// Moves a stacked run that has not begun to where it is to begin, once there is such a place.
    pub(super) async fn take_footing(&self, run: &Operation, parent: Operation) -> Result<Option<Wait>> {
        let (onto, stacked) = match footing(&parent, |id| self.supervisor.store.operation(id))? {
            Some(Footing::Change(commit)) => (commit, true),
            Some(Footing::Target) => (self.repo.fresh_tip(&run.target).await?, false),
            None if has_given_up(&parent) => return Err(stranded(run, &parent)),
            None => return Ok(Some(Wait::After { operation: parent.id })),
        };
        if !stacked || run.change().is_some_and(|change| change.base != onto) {
            let moved = Event::BaseMoved { base: onto.clone() };
            self.conclude(|_| vec![moved, event(UpstreamEvent::Restacked { onto, stacked })])?;
        }
        Ok(None)
    }

    /// A stacked run lands after the one below, whenever that is. False if it has been overtaken while waiting for that
    /// one's landing to end.
    pub(super) async fn follow_parent(&self) -> Result<bool> {
        let Some(stack) = &self.operation.stack else { return Ok(true) };
        self.conclude(|_| vec![event(UpstreamEvent::Approved)])?;
        let waiting = async {
            loop {
                let (parent, mut changes) = self.supervisor.store.read_and_watch(|tx| tx.operation(&stack.on))?;
                let is_on_its_way = parent.land && (parent.status == Status::Verifying || parent.chore.is_some());
                if parent.status != Status::Landing && !is_on_its_way {
                    return Ok(());
                }
                changes.include(|record| matches!(record, Record::Operation(run) if run.id == stack.on)).await;
            }
        };
        Ok(self.unless_overtaken(waiting).await?.is_some())
    }

    /// Moves a run that is to land on a local branch off the one that it is stacked on.
    pub(super) async fn unstack(&self) -> Result<()> {
        let Some(stack) = &self.operation.stack else { return Ok(()) };
        if !self.follow_parent().await? {
            return Ok(());
        }
        let parent = self.supervisor.store.operation(&stack.on)?;
        if footing(&parent, |id| self.supervisor.store.operation(id))? != Some(Footing::Target) {
            return Err(stranded(&self.operation, &parent));
        }
        self.restack().await.map(drop)
    }

    /// A checkpoint's tree, unless going back to it would take out what has been brought in since.
    pub(super) async fn tree_above(&self, change: &Change, number: u32, head: &Oid) -> Result<Oid> {
        let wanted = match change.checkpoints.iter().find(|checkpoint| checkpoint.number == number) {
            Some(checkpoint) => &checkpoint.commit,
            None if number == 0 => &change.base,
            None => return Err(checkpoint::not_found(change, number)),
        };
        if self.repo.contains(wanted, head).await? {
            return self.repo.tree_of(wanted).await;
        }
        let message = format!("Checkpoint {number} is from before other work was merged into the worktree");
        Err(ApiError::new(ErrorCode::WrongState, message).hint("Nothing was changed. Choose a later one."))
    }
}

/// Why a run cannot go ahead of the one that it is stacked on.
pub(super) fn stranded(run: &Operation, parent: &Operation) -> ApiError {
    if let Some(below) = parent.stack.as_ref().filter(|_| parent.status == Status::Landed) {
        let message = format!("Run {}, which this one is stacked on, was merged into run {}", parent.id, below.on);
        return ApiError::new(ErrorCode::LandingBlocked, message)
            .hint("This one follows by itself once that has landed.");
    }
    let lacks = match run.upstream {
        _ if has_given_up(parent) => "has ended without landing",
        Some(_) => "is not in an open pull request as it is now",
        None => "has not landed",
    };
    let then = if run.instances.is_empty() { "resume this one" } else { "this one follows by itself" };
    ApiError::new(ErrorCode::LandingBlocked, format!("Run {}, which this one is stacked on, {lacks}", parent.id))
        .hint(format!("Take that one on to `reeve land {}`; then {then}.", parent.id))
}
