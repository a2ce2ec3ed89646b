//! Branches and sub-tasks. Each is a run of its own, in a worktree that starts as its parent's stands, and its
//! change is merged into its parent's.

use std::collections::HashSet;
use std::sync::Arc;

use reeve_contracts::{
    ApiError, Change, Chore, Edge, Effect, ErrorCode, Event, Flow, Halt, HandoffStatus, Message, Oid, Operation,
    OperationId, Purpose, Result, Sender, Status,
};
use reeve_core::flow::{self, Joined};
use reeve_core::gate::some_of;
use reeve_core::naming;
use reeve_core::operation::can_become;

use super::exchange::gist;
use super::flow::{At, transcribe};
use super::{Run, checkpoint, prompt, settled, status, wake};
use crate::basics::{new_id, now};
use crate::supervisor::Supervisor;

const MAX_SUBTASKS: usize = 32;

/// Returns when none of them is at work. With `for_good`, nobody is asked about any of them afterwards.
pub(crate) async fn stop_all(
    supervisor: &Arc<Supervisor>,
    ids: &[OperationId],
    halt: Halt,
    for_good: bool,
) -> Result<()> {
    for id in ids {
        let stop = |it: &Operation| match it.status {
            now if now.is_active() => vec![Event::HaltRequested { halt }],
            now if for_good && !now.is_ended() && can_become(now, Status::Cancelled) => vec![status(Status::Cancelled)],
            _ => Vec::new(),
        };
        supervisor.store.update(id, stop)?;
        wake(supervisor, id);
    }
    for id in ids {
        settled(supervisor, id).await;
    }
    Ok(())
}

pub fn unended(operation: &Operation, purpose: Option<Purpose>) -> Vec<OperationId> {
    let open = operation.children.iter().filter(|child| !child.status.is_ended());
    open.filter(|child| purpose.is_none_or(|it| it == child.purpose)).map(|child| child.operation.clone()).collect()
}

/// Saves and frees the worktrees of those that have stopped.
pub fn put_away(supervisor: &Arc<Supervisor>, ids: impl IntoIterator<Item = OperationId>) -> Result<()> {
    for id in ids {
        let is_due = |it: &Operation| !it.status.is_active() && it.archived.is_none() && it.chore.is_none();
        let archive = Event::ChoreWanted { chore: Chore::Archive };
        supervisor.store.update(&id, |child| is_due(child).then_some(archive).into_iter().collect())?;
        wake(supervisor, &id);
    }
    Ok(())
}

/// How it ended, for its parent's agent.
fn account(child: &Operation) -> String {
    let said = child.handoffs.iter().rev().find(|handoff| handoff.status != HandoffStatus::Rejected);
    let said = said.and_then(|handoff| handoff.report.as_ref()).map(gist);
    let why = child.failure.as_ref().map(|failure| failure.message.clone()).or(said).unwrap_or_default();
    let why = &why[..why.floor_char_boundary(2500)];
    format!("{} ({}): {why}", child.title, child.status).trim_end_matches([':', ' ']).into()
}

impl Run<'_> {
    /// The record of a new child, from the worktree as it is now.
    async fn planned_child(&self, purpose: Purpose, title: &str) -> Result<Operation> {
        let (parent, id) = (self.latest()?, new_id::<OperationId>());
        let own = parent.change().cloned().unwrap_or_default();
        let change = Change {
            id: new_id(),
            branch: format!("{}-{}", own.branch, naming::slug("", id.as_str())),
            worktree: self.supervisor.folders.worktree(&id).to_string_lossy().into(),
            base: own.checkpoints.last().map_or(own.base.clone(), |last| last.commit.clone()),
            message: own.message,
            ..Change::default()
        };
        let Operation { workspace, objective, target, profile, command, permissions, extra_checks, .. } = parent;
        let Operation { scope, unconfined, priority, team, model, .. } = parent;
        Ok(Operation {
            id,
            title: naming::title(title),
            purpose: Some(purpose),
            parent: Some(parent.id),
            changes: vec![change],
            created_at: now(),
            status_at: now(),
            workspace,
            objective,
            target,
            profile,
            command,
            permissions,
            extra_checks,
            scope,
            unconfined,
            priority,
            team,
            model,
            ..Operation::default()
        })
    }

    pub(super) async fn fan_out(&self, at: At<'_>) -> Result<()> {
        if at.visit.branches.is_empty() {
            return self.start_branches(at).await;
        }
        let (latest, joined) = loop {
            let (latest, mut updates) = self.supervisor.store.read_and_follow(|tx| tx.operation(self.id()))?;
            if self.is_overtaken(&latest) {
                return Ok(());
            }
            match flow::join(&latest) {
                Joined::Waiting => drop(updates.recv().await),
                joined => break (latest, joined),
            }
        };
        stop_all(self.supervisor, &unended(&latest, None), Halt::Cancel, true).await?;
        let all = at.visit.branches.iter().map(|id| self.supervisor.store.operation(id)).collect::<Result<Vec<_>>>()?;
        let accounts: String = all.iter().map(|branch| format!("\n- {}", account(branch))).collect();
        let (taken, is_met) = match joined {
            Joined::Met(taken) => (taken, true),
            // With nowhere to go it stays at this step, where a retry takes up just the branches that failed.
            _ if flow::next(at.factory, at.flow, false, true).is_none() => {
                return Err(self.step_failed(&at.step.id, &format!("Too few of its branches succeeded.\n{accounts}")));
            }
            _ => (all.iter().filter(|it| it.status == Status::Completed).map(|it| it.id.clone()).collect(), false),
        };
        let conflicts = self.merge_children(&taken).await?;
        let merged = format!("The work of {} of its {} branches is merged into the worktree.", taken.len(), all.len());
        let detail = format!("{merged}{}\n{accounts}", conflicts.as_deref().unwrap_or_default());
        let events = if is_met && conflicts.is_none() { at.succeed(&detail) } else { at.fail(!is_met, &detail) };
        self.proceed(events)?;
        let has_ended = self.latest()?.visit().is_none_or(|visit| visit.branches != at.visit.branches);
        put_away(self.supervisor, at.visit.branches.iter().filter(|_| has_ended).cloned())
    }

    async fn start_branches(&self, at: At<'_>) -> Result<()> {
        checkpoint::take(self.supervisor, &self.repo, self.id(), None).await?;
        // A step's last handoff takes the place of its earlier ones, with tasks or without.
        let mut seen = HashSet::new();
        let accepted = self.operation.handoffs.iter().rev().filter(|it| it.status == HandoffStatus::Accepted);
        let reports = accepted.filter(|it| seen.insert(&it.step)).filter_map(|it| it.report.as_ref());
        let tasks = reports.map(|it| &it.tasks).find(|tasks| !tasks.is_empty());
        let plans: Vec<_> = match tasks.filter(|_| at.step.for_each_task).zip(at.step.branches.first()) {
            Some((tasks, first)) => tasks.iter().map(|task| (first, Some(task.clone()))).collect(),
            None => at.step.branches.iter().map(|first| (first, None)).collect(),
        };
        let mut branches = Vec::new();
        for (first, task) in plans {
            let record = self.planned_child(Purpose::Branch, task.as_ref().unwrap_or(first)).await?;
            let flow = Flow { visits: Vec::new(), criteria: Vec::new(), task, ..at.flow.clone() };
            let begin = flow::begin(at.factory, &flow, flow::step(at.factory, first)?, Edge::Start);
            prompt::store_attachments(self.supervisor, &record.id, &flow.attachments)?;
            branches.push((Operation { flow: Some(flow), ..record }, begin));
        }
        let started = self.supervisor.store.write(|tx| {
            if self.is_overtaken(&tx.operation(self.id())?) {
                return Ok(Vec::new());
            }
            for (record, begin) in &branches {
                let started = tx.start_operation(record.clone())?;
                tx.apply(started, vec![begin.clone()])?;
            }
            Ok(branches)
        })?;
        for (record, begin) in started {
            transcribe(self.supervisor, &record.id, &[begin]);
            wake(self.supervisor, &record.id);
        }
        Ok(())
    }

    /// They all started from one commit. Safe to repeat. Gives what an agent must know of any conflicts.
    async fn merge_children(&self, ids: &[OperationId]) -> Result<Option<String>> {
        let (supervisor, repo) = (self.supervisor, &self.repo);
        let children = ids.iter().map(|id| supervisor.store.operation(id)).collect::<Result<Vec<_>>>()?;
        let changes = children.iter().filter_map(Operation::change);
        let mut sides: Vec<_> = changes.clone().filter_map(|it| Some(it.checkpoints.last()?.commit.clone())).collect();
        let Some(base) = changes.map(|it| &it.base).next().filter(|_| !sides.is_empty()) else { return Ok(None) };
        let (mut tree, mut conflicts) = (repo.tree_of(base).await?, Vec::new());
        let mut add = async |tree: &Oid, side: &Oid| {
            let ours = repo.private_commit(tree, &[base], "The worktree that a change joins").await?;
            let merge = repo.merge(&ours, side, base).await?;
            conflicts.extend(merge.conflicts);
            Result::<Oid>::Ok(merge.tree)
        };
        for side in &sides {
            tree = add(&tree, side).await?;
        }
        // What has been done in the worktree meanwhile stays, unless it is this very merge.
        checkpoint::take(supervisor, repo, self.id(), None).await?;
        let latest = self.latest()?;
        let own = latest.change().and_then(|it| it.checkpoints.last()).map_or(base, |last| &last.commit);
        let from = repo.tree_of(own).await?;
        if from != tree {
            let theirs = repo.private_commit(&tree, &[base], "The work that joins a worktree").await?;
            let tree = add(&from, &theirs).await?;
            let source = checkpoint::source(supervisor, repo, &latest).await?;
            supervisor.store.effect(self.id(), Effect::Join, source.move_files(&from, &tree), |()| Vec::new()).await?;
            checkpoint::take(supervisor, repo, self.id(), None).await?;
        }
        sides.push(own.clone());
        Ok((!conflicts.is_empty()).then(|| {
            format!(
                " There are conflicts in {}. Text files have markers. Of a binary or removed file only one side is there, \
                 and `git show COMMIT:PATH` gives each, with these commits: {}.",
                some_of(conflicts.iter().map(String::as_str)),
                sides.iter().map(Oid::as_str).collect::<Vec<_>>().join(", ")
            )
        }))
    }

    /// Returns when it has ended, with what to tell the agent that asked for it.
    pub(super) async fn run_subtask(&self, objective: String) -> Result<String> {
        let (supervisor, store) = (self.supervisor, &self.supervisor.store);
        let family = store.read(|tx| tx.descendants(&tx.root(&tx.operation(self.id())?)?))?;
        if family.iter().filter(|it| it.purpose == Some(Purpose::Subtask)).count() >= MAX_SUBTASKS {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("A run has at most {MAX_SUBTASKS} sub-tasks")));
        }
        if naming::title(&objective).is_empty() {
            return Err(ApiError::new(ErrorCode::InvalidRequest, "The objective is empty"));
        }
        checkpoint::take(supervisor, &self.repo, self.id(), None).await?;
        let record = self.planned_child(Purpose::Subtask, &objective).await?;
        let message = Message {
            id: new_id(),
            from: Sender::Agent,
            text: objective.clone(),
            attachments: Vec::new(),
            interrupt: false,
        };
        let id = store.write(|tx| tx.start_operation(Operation { objective, ..record }))?.id;
        prompt::record_message(supervisor, &id, &message);
        wake(supervisor, &id);
        supervisor.activities.set(self.id(), "Waiting for a sub-task", "");
        let mut was = Status::Queued;
        while !was.is_ended() && was != Status::Interrupted {
            let (child, mut updates) = store.read_and_follow(|tx| tx.operation(&id))?;
            match std::mem::replace(&mut was, child.status) == child.status {
                true => drop(updates.recv().await),
                // This run waits for a person whenever that one does, and its watchdog must know.
                false => wake(supervisor, self.id()),
            }
        }
        self.drop_subtasks().await?;
        let child = store.operation(&id)?;
        let merged = match child.status {
            Status::Completed => {
                let conflicts = self.merge_children(std::slice::from_ref(&id)).await?.unwrap_or_default();
                let files = child.change().map_or(0, |it| it.stat.files);
                format!("Its changes, to {files} files, are in your worktree.{conflicts}")
            }
            _ => "None of its changes are in your worktree.".into(),
        };
        put_away(supervisor, [id])?;
        Ok(format!("{}\n\n{merged}", account(&child)))
    }
}
