use crate::{
    ApiError, Approval, Archive, ArtifactId, Budget, Cap, ChangeId, CheckRun, Child, Chore, Clash, Decision, Flow,
    Gauge, Handoff, InstanceId, Issue, MessageId, Millis, Oid, OperationId, Permissions, PullRequest, Purpose,
    Recovered, Risk, Stack, Upstream, Verdict, Visit, WorkspaceId,
};

words! {
    #[derive(Default)]
    pub enum Status {
        /// It waits for its turn, its worktree is being prepared, or its agent is about to start.
        #[default]
        Queued,
        Running,
        /// A permission, a question or a budget waits for a person.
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
        /// Held by a person. If its agent was working, its processes are frozen.
        Paused,
        /// Its change is in a pull request, and lands when GitHub merges that.
        Proposed,
    }

    #[derive(Default)]
    pub enum InstanceStatus {
        #[default]
        Starting,
        Running,
        Blocked,
        Completed,
        Failed,
        Cancelled,
        Lost,
        Paused,
    }



    #[derive(Default)]
    pub enum StepKind {
        #[default]
        Agent,
        Gate,
        Land,
        Command,
        Human,
        Parallel,
    }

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

    pub enum Pool { All, Workspace, Runtime, Team }
}

impl Status {
    /// Whether the operation goes on without a person.
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::Verifying | Self::Landing)
    }

    /// Whether it is under way: it moves, waits for an answer or is paused.
    pub fn is_active(self) -> bool {
        self.is_moving() || matches!(self, Self::Blocked | Self::Paused)
    }

    /// Whether it neither moves nor waits for anything.
    pub fn is_ended(self) -> bool {
        matches!(self, Self::Landed | Self::Completed | Self::Failed | Self::Cancelled)
    }
}

impl InstanceStatus {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Starting | Self::Running | Self::Blocked | Self::Paused)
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
        /// What its instances reported, oldest first: the last 20, or in a factory the last 200.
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
        /// Limits that it was started with. They replace those of the settings.
        #[serde(default)]
        pub budget: Budget,
        /// Limits of this run and its instances that a person has raised.
        #[serde(default)]
        pub raised: Vec<Cap>,
        /// Limits of which it has used 80%, as they stood then.
        #[serde(default)]
        pub nearing: Vec<Gauge>,
        /// What a person should know before it starts, such as a limit that cannot be measured.
        #[serde(default)]
        pub warnings: Vec<String>,
        /// It was started with no sandbox.
        #[serde(default)]
        pub unconfined: bool,
        /// Higher starts sooner.
        #[serde(default)]
        pub priority: i32,
        /// It starts once this one has landed or completed.
        #[serde(default)]
        pub after: Option<OperationId>,
        /// Why it is queued and not starting.
        #[serde(default)]
        pub waiting: Option<Wait>,
        /// The status that it was paused in.
        #[serde(default)]
        #[ts(optional = nullable)]
        pub paused_in: Option<Status>,
        /// Its agent has shown no sign of work since then.
        #[serde(default)]
        pub silent_since: Option<Millis>,
        #[serde(default)]
        pub chore: Option<Chore>,
        /// Why the last chore could not be done.
        #[serde(default)]
        pub chore_failure: Option<ApiError>,
        /// Whatever puts it back to work restores it first.
        #[serde(default)]
        pub archived: Option<Archive>,
        /// Set by a start after a crash, until it goes on, ends or is archived.
        #[serde(default)]
        pub recovered: Option<Recovered>,
/// Acceptance criteria.
#[serde(default)]
pub criteria: Vec<String>,
/// Paths that it should stay within.
#[serde(default)]
pub scope: Vec<String>,
/// Other runs that its worktree would conflict with.
#[serde(default)]
pub clashes: Vec<Clash>,
/// Of a best-of-N run, the best first.
#[serde(default)]
pub entrants: Vec<Entrant>,
/// The entrant that a person has asked for.
#[serde(default)]
pub chosen: Option<OperationId>,
/// The entrant whose change it has taken over.
#[serde(default)]
pub winner: Option<OperationId>,
/// The best-of-N run that it is an entrant of.
#[serde(default)]
pub entrant_of: Option<OperationId>,
/// As an entrant, it waits to be chosen and cannot land by itself.
#[serde(default)]
pub competing: bool,
        /// Null unless it runs a factory.
        #[serde(default)]
        pub flow: Option<Flow>,
        #[serde(default)]
        pub team: Option<String>,
        /// Null for a run whose change can land.
        #[serde(default)]
        #[ts(optional = nullable)]
        pub purpose: Option<Purpose>,
        /// The run that it is a branch or a sub-task of, and whose budget it spends.
        #[serde(default)]
        pub parent: Option<OperationId>,
        /// Its branches and sub-tasks, oldest first. `usage` includes theirs.
        #[serde(default)]
        pub children: Vec<Child>,
        /// In place of its profile's.
        #[serde(default)]
        pub model: Option<String>,
        /// Its `$REEVE_SLOT`, which no other run holds meanwhile.
        #[serde(default)]
        pub slot: Option<u32>,
        /// Those of its slot.
        #[serde(default)]
        pub ports: Option<Ports>,
        /// Null unless it lands by pull request.
        #[serde(default)]
        pub upstream: Option<Box<Upstream>>,
        /// Null again once that run has landed.
        #[serde(default)]
        pub stack: Option<Stack>,
        /// The one that it was started from.
        #[serde(default)]
        pub issue: Option<Issue>,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Wait {
        After { operation: OperationId },
        /// `limit` agents are working already: in all, or in this workspace or on this runtime.
        Slot { limit: u32, of: Pool },
        Memory,
        /// The provider has refused its account until then.
        Account { until: Millis },
    }

    #[derive(Copy)]
    pub struct Ports {
        pub first: u16,
        pub last: u16,
    }

    /// One of the runs that a best-of-N run chooses from.
    pub struct Entrant {
        pub operation: OperationId,
        pub profile: String,
        pub status: Status,
        pub decision: Option<Decision>,
        pub risk: Option<Risk>,
        pub stat: DiffStat,
        pub usage: Usage,
        pub worked_ms: u64,
    }

    pub struct Step {
        pub kind: StepKind,
        /// Its id, in a factory.
        #[serde(default)]
        pub name: Option<String>,
        pub status: StepStatus,
        pub instances: Vec<InstanceId>,
    }

    /// One process of a profile.
    #[derive(Default)]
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
        #[serde(default)]
        pub model: Option<String>,
        /// A subscription covers it, so its cost is what it would have been.
        #[serde(default)]
        pub subscription: bool,
        /// Time that it worked, up to `counted_at`. Waiting for a person, or paused, does not count.
        #[serde(default)]
        pub worked_ms: u64,
        #[serde(default)]
        pub counted_at: Option<Millis>,
        /// The provider's rate or usage limit ended it.
        #[serde(default)]
        pub parked: bool,
        /// The factory's step that it works at, and its role there.
        #[serde(default)]
        pub step: Option<String>,
        #[serde(default)]
        pub role: Option<String>,
    }

    #[derive(Default, Copy)]
    pub struct Usage {
        /// Cached ones included.
        pub input_tokens: u64,
        pub cached_tokens: u64,
        pub output_tokens: u64,
        /// Null when unknown, which is not zero.
        pub cost_usd: Option<f64>,
        /// Where `cost_usd` is unknown: the cost by the price table.
        #[serde(default)]
        pub estimated_usd: Option<f64>,
    }

    /// A worktree with its branch, checkpoints and verdict.
    #[derive(Default)]
    pub struct Change {
        pub id: ChangeId,
        pub branch: String,
        pub worktree: String,
        /// The commit that the worktree started from.
        pub base: Oid,
        /// Where what is to land begins, if not at `base`: it takes in existing work, or has been restacked.
        #[serde(default)]
        pub fork: Option<Oid>,
        /// The worktree's tree once `setup` had finished; null before that.
        pub prepared: Option<Oid>,
        /// Ignored files brought from the user's checkout. No checkpoint includes them.
        pub copied: Vec<String>,
        /// Oldest first. The oldest expire, so the first need not be number 1.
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
        /// New files over the size limit. They are in the worktree alone, and would not land.
        #[serde(default)]
        pub left_out: Vec<String>,
        /// It came of a rewind to the checkpoint with this number.
        #[serde(default)]
        pub rewound_to: Option<u32>,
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
        /// The target's commit in the verdict that they saw.
        #[serde(default)]
        pub onto: Option<Oid>,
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

impl Change {
    /// The commit that what is to land is a change to.
    pub fn since(&self) -> &Oid {
        self.fork.as_ref().unwrap_or(&self.base)
    }
}

impl Operation {
    /// The selected change.
    pub fn change(&self) -> Option<&Change> {
        self.changes.first()
    }

    /// Whether it is a best-of-N run that has not chosen yet, and so has no worktree of its own.
    pub fn is_undecided(&self) -> bool {
        !self.entrants.is_empty() && self.winner.is_none()
    }

    /// The step of its factory that is under way.
    pub fn visit(&self) -> Option<&Visit> {
        self.flow.as_ref()?.current()
    }

    pub fn pull(&self) -> Option<&PullRequest> {
        self.upstream.as_ref()?.pull.as_ref()
    }

    /// Whether its pull request has failures, comments or conflicts that wait for a person.
    pub fn has_feedback(&self) -> bool {
        self.status == Status::Proposed && self.pull().is_some_and(PullRequest::wants_attention)
    }

    pub fn live_instance(&self) -> Option<&Instance> {
        self.instances.last().filter(|instance| instance.status.is_live())
    }

    /// Whether nothing more is expected of it or of a person.
    pub fn is_settled(&self) -> bool {
        let is_put_away = self.archived.is_some() && !self.status.is_active() && self.status != Status::Proposed;
        self.chore.is_none() && (self.status.is_ended() || is_put_away)
    }
}
