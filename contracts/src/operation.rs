use crate::{
    ApiError, Approval, ArtifactId, ChangeId, CheckRun, HandoffId, InstanceId, MessageId, Millis, Oid, OperationId,
    Permissions, Verdict, WorkspaceId,
};

words! {
    #[derive(Default)]
    pub enum Status {
        /// Its worktree is being prepared, or its agent is about to start.
        #[default]
        Queued,
        Running,
        /// A permission or a question waits for a person.
        Blocked,
        Verifying,
        Review,
        Landing,
        Landed,
        /// The agent finished and changed nothing.
        Completed,
        Failed,
        Cancelled,
        /// Stopped part-way, by a person or because the supervisor ended. It can be resumed.
        Interrupted,
    }

    pub enum InstanceStatus { Starting, Running, Blocked, Completed, Failed, Cancelled, Lost }

    pub enum HandoffStatus { Accepted, Rejected, Blocked }

    pub enum StepKind { Agent, Gate, Land }

    pub enum StepStatus { Pending, Active, Waiting, Done, Failed }

    /// Ways to stop an operation, the mildest first.
    pub enum Halt {
        /// End the turn; the operation can be resumed.
        Interrupt,
        /// End the operation, giving its processes a moment to exit.
        Cancel,
        /// End the operation and its processes at once.
        Kill,
    }

    pub enum Sender { Person, Agent, Reeve }
}

impl Status {
    /// Whether the operation goes on without a person.
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::Verifying | Self::Landing)
    }

    /// Whether it has processes, or is about to: it moves, or its agent waits for an answer.
    pub fn is_active(self) -> bool {
        self.is_moving() || self == Self::Blocked
    }

    /// Whether it neither moves nor waits for anything.
    pub fn is_ended(self) -> bool {
        matches!(self, Self::Landed | Self::Completed | Self::Failed | Self::Cancelled)
    }
}

impl InstanceStatus {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Starting | Self::Running | Self::Blocked)
    }
}

wire! {
    /// One objective run in a workspace. The screens call it a run.
    #[derive(Default)]
    pub struct Operation {
        pub id: OperationId,
        pub revision: u64,
        pub workspace: WorkspaceId,
        pub status: Status,
        /// The objective's first line, shortened.
        pub title: String,
        pub objective: String,
        /// The branch that it lands on.
        pub target: String,
        /// Of the selected change.
        pub branch: String,
        /// Of the selected change.
        pub worktree: String,
        /// Of the selected change. Null until it is judged, and again once the agent goes back to work.
        pub verdict: Option<Verdict>,
        /// The sum over its instances.
        pub usage: Usage,
        pub profile: String,
        /// The program that stands in for a profile's agent, if one was given.
        pub command: Option<String>,
        pub permissions: Permissions,
        /// Shell commands that must pass, beyond the workspace's checks.
        pub extra_checks: Vec<String>,
        /// Land as soon as the verdict or an approval allows it.
        pub land: bool,
        pub steps: Vec<Step>,
        /// Oldest first.
        pub instances: Vec<Instance>,
        /// What its instances handed on to others. A run of one agent has none.
        pub handoffs: Vec<Handoff>,
        /// The first is the selected one.
        pub changes: Vec<Change>,
        /// The open ones, oldest first.
        pub approvals: Vec<Approval>,
        /// What a person has allowed for the rest of the operation.
        pub grants: Vec<String>,
        /// Messages that the agent has not received yet.
        pub outbox: Vec<Message>,
        /// How often the gate has sent failures back since a person last spoke.
        pub round: u32,
        /// A stop that was asked for and is under way.
        pub halting: Option<Halt>,
        /// Why it failed, was interrupted, or could not be checked or landed.
        pub failure: Option<ApiError>,
        pub created_at: Millis,
        /// When `status` last changed.
        pub status_at: Millis,
    }

    pub struct Handoff {
        pub id: HandoffId,
        pub status: HandoffStatus,
    }

    pub struct Step {
        pub kind: StepKind,
        pub status: StepStatus,
        pub instances: Vec<InstanceId>,
    }

    /// One process of a profile.
    pub struct Instance {
        pub id: InstanceId,
        pub profile: String,
        pub profile_revision: u64,
        pub runtime: String,
        pub runtime_version: Option<String>,
        /// Which account pays, in words.
        pub account: Option<String>,
        pub status: InstanceStatus,
        /// What this process spent, apart from the earlier ones of its conversation.
        pub usage: Usage,
        /// What its runtime needs to continue the conversation. Opaque to clients.
        pub session: Option<String>,
        pub started_at: Millis,
        pub ended_at: Option<Millis>,
    }

    #[derive(Default, Copy)]
    pub struct Usage {
        /// Cached ones included.
        pub input_tokens: u64,
        pub cached_tokens: u64,
        pub output_tokens: u64,
        /// Null when unknown, which is not zero.
        pub cost_usd: Option<f64>,
    }

    /// A worktree with its branch, checkpoints and verdict.
    #[derive(Default)]
    pub struct Change {
        pub id: ChangeId,
        pub branch: String,
        pub worktree: String,
        /// The commit that the worktree started from.
        pub base: Oid,
        /// The worktree's tree once `setup` had finished; null before that.
        pub prepared: Option<Oid>,
        /// Ignored files brought from the user's checkout. No checkpoint includes them.
        pub copied: Vec<String>,
        /// Oldest first.
        pub checkpoints: Vec<Checkpoint>,
        /// As of the last checkpoint.
        pub stat: DiffStat,
        /// The gate's latest set-up commands, hooks and checks, as they progress.
        pub checks: Vec<CheckRun>,
        pub verdict: Option<Verdict>,
        /// A person's consent to land, while it holds.
        pub consent: Option<Consent>,
        /// The message of the commit that lands.
        pub message: String,
        /// The commit on the target.
        pub landed: Option<Oid>,
    }

    pub struct Checkpoint {
        /// Counts from 1.
        pub number: u32,
        pub commit: Oid,
        pub tree: Oid,
        pub at: Millis,
    }

    #[derive(Default, Copy)]
    pub struct DiffStat {
        pub files: u32,
        pub added: u32,
        pub removed: u32,
    }

    /// It lapses when the change differs, or when a later verdict has an objection that this one had not.
    pub struct Consent {
        /// The checkpoint that the person saw.
        pub checkpoint: Oid,
        /// The `key` of each reason that they accepted.
        pub reasons: Vec<String>,
        /// Their reason for overriding a rejection.
        pub override_reason: Option<String>,
        /// The client that they used.
        pub by: String,
        pub at: Millis,
    }

    pub struct Message {
        pub id: MessageId,
        pub from: Sender,
        pub text: String,
        pub attachments: Vec<Attachment>,
        /// End the running turn rather than join it.
        pub interrupt: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct Attachment {
        pub artifact: ArtifactId,
        /// A file name, with no folder.
        pub name: String,
    }
}

impl Operation {
    /// The selected change.
    pub fn change(&self) -> Option<&Change> {
        self.changes.first()
    }
}
