use crate::{
    Answer, Attachment, Budget, Handoff, HandoffId, InstanceId, Member, Millis, OperationId, Status, StepKind, Tool,
    Usage,
};

words! {
    pub enum StepOutcome {
        Success,
        Failure,
        /// A person sent the run elsewhere before it had ended.
        Abandoned,
    }

    /// How a run came to a step.
    #[derive(Default)]
    pub enum Edge {
        #[default]
        Start,
        Success,
        Failure,
        Loop,
        /// A retry, or a message after the factory had ended. Loops count afresh from here.
        Reopened,
    }

    /// Why a run exists whose change never lands by itself.
    pub enum Purpose {
        /// A branch of its parent's parallel step.
        Branch,
        /// Its parent's agent asked for it.
        Subtask,
        /// Reeve reads what it wrote, such as a proposed factory. It is not checked.
        Errand,
        /// It is checked only to compare two ways of working.
        Rehearsal,
    }
}

wire! {
    /// An operation's way through its factory.
    #[derive(Default)]
    pub struct Flow {
        pub factory: String,
        /// Names the factory as it was when the run started, which `operation.factory` gives.
        pub digest: String,
        /// Who plays each role.
        pub cast: Vec<Member>,
        /// Oldest first. A step that is taken again has another visit.
        pub visits: Vec<Visit>,
        /// Set while no step is under way.
        pub outcome: Option<StepOutcome>,
        /// Acceptance criteria that an agent has set, beyond the operation's.
        pub criteria: Vec<String>,
        /// Of the objective.
        pub attachments: Vec<Attachment>,
        /// Of a branch: the part of the work that is its own.
        pub task: Option<String>,
    }

    /// One time that a step is taken.
    #[derive(Default)]
    pub struct Visit {
        pub step: String,
        pub kind: StepKind,
        pub edge: Edge,
        /// Of an agent step.
        pub role: Option<String>,
        pub profile: Option<String>,
        pub tools: Vec<Tool>,
        pub budget: Budget,
        pub instances: Vec<InstanceId>,
        /// A handoff that is still to be validated, or approved.
        pub submitted: Option<Handoff>,
        /// The one that it ended with.
        pub handoff: Option<HandoffId>,
        /// How often an invalid or missing handoff was sent back.
        pub returned: u32,
        /// A person's answer that has not been acted on.
        pub answer: Option<Answer>,
        /// Of a parallel step: the runs that are its branches.
        pub branches: Vec<OperationId>,
        /// How many of them must succeed. Null for all.
        pub needed: Option<u32>,
        /// Null while it is under way.
        pub outcome: Option<StepOutcome>,
        /// How it ended, in Markdown. The next agent is told.
        pub detail: String,
        /// The number of the worktree's last checkpoint when it began; 0 is the start.
        pub checkpoint: u32,
        pub started_at: Millis,
        pub ended_at: Option<Millis>,
    }

    /// A run that works for another: a branch or a sub-task.
    pub struct Child {
        pub operation: OperationId,
        pub purpose: Purpose,
        pub title: String,
        pub profile: String,
        pub status: Status,
        /// The step that it is at, or ended at.
        pub step: Option<String>,
        pub usage: Usage,
        pub worked_ms: u64,
        pub status_at: Millis,
    }
}

impl Flow {
    /// The visit that is under way.
    pub fn current(&self) -> Option<&Visit> {
        self.visits.last().filter(|visit| visit.outcome.is_none())
    }
}
