//! The supervisor's state as `state.follow` tells it, and the order in which runs are listed.

use std::cmp::Reverse;
use std::collections::HashMap;

use reeve_contracts::{Activity, Operation, OperationId, Profile, Record, Status, Update, Workspace};

/// As many as a snapshot has.
const MAX_FINISHED: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    NeedsYou,
    Working,
    Finished,
}

impl Group {
    pub fn of(run: &Operation) -> Self {
        match run.status {
            _ if run.is_settled() => Self::Finished,
            Status::Blocked => Self::NeedsYou,
            // How a branch or an entrant comes to rest is the business of the run that started it.
            Status::Review | Status::Interrupted if run.purpose.is_some() || run.competing => Self::Finished,
            Status::Review | Status::Interrupted => Self::NeedsYou,
            Status::Proposed if run.has_feedback() => Self::NeedsYou,
            _ => Self::Working,
        }
    }
}

#[derive(Default)]
pub struct Fleet {
    /// False until the first snapshot.
    pub known: bool,
    /// In the order of the list.
    pub runs: Vec<Operation>,
    pub workspaces: Vec<Workspace>,
    pub profiles: Vec<Profile>,
    pub activity: HashMap<OperationId, Activity>,
}

impl Fleet {
    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Snapshot(it) => {
                let (runs, workspaces, profiles) = (it.operations, it.workspaces, it.profiles);
                *self = Self { known: true, runs, workspaces, profiles, activity: HashMap::new() };
                self.apply(Update::Activity { activity: it.activity });
                self.arrange();
            }
            Update::Changed { records, .. } => records.into_iter().for_each(|record| self.write(record)),
            Update::Activity { activity } => {
                self.activity.extend(activity.into_iter().map(|it| (it.operation.clone(), it)));
            }
            _ => {}
        }
    }

    fn write(&mut self, record: Record) {
        match record {
            Record::Operation(run) => self.offer(*run),
            Record::Workspace(workspace) => {
                self.workspaces.retain(|it| it.id != workspace.id);
                self.workspaces.push(workspace);
            }
            Record::WorkspaceRemoved(id) => {
                self.workspaces.retain(|it| it.id != id);
                self.runs.retain(|it| it.workspace != id);
            }
            Record::Profile(profile) => match self.profiles.iter_mut().find(|it| it.name == profile.name) {
                Some(known) => *known = *profile,
                None => self.profiles.push(*profile),
            },
            Record::ProfileRemoved(name) => self.profiles.retain(|it| it.name != name),
            _ => {}
        }
    }

    /// A reply may overtake the stream, so a revision never goes back.
    pub fn offer(&mut self, run: Operation) {
        match self.runs.iter_mut().find(|it| it.id == run.id) {
            Some(known) if known.revision < run.revision => *known = run,
            Some(_) => return,
            None => self.runs.push(run),
        }
        self.arrange();
    }

    /// An agent that stands idle comes first, and of those that wait, the one that has waited longest.
    fn arrange(&mut self) {
        self.runs.sort_by_key(|run| match Group::of(run) {
            Group::NeedsYou => (Group::NeedsYou, run.status != Status::Blocked, run.status_at, Reverse(0)),
            Group::Working => (Group::Working, false, 0, Reverse(run.created_at)),
            Group::Finished => (Group::Finished, run.is_settled(), 0, Reverse(run.status_at)),
        });
        self.runs.truncate(self.runs.iter().filter(|run| !run.is_settled()).count() + MAX_FINISHED);
        self.activity.retain(|id, _| self.runs.iter().any(|run| run.id == *id));
    }

    pub fn get(&self, id: &OperationId) -> Option<&Operation> {
        self.runs.iter().find(|run| run.id == *id)
    }

    pub fn count(&self, group: Group) -> usize {
        self.runs.iter().filter(|run| Group::of(run) == group).count()
    }
}
