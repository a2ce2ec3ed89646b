use crate::{
    Account, Answer, ApiError, Approval, ApprovalId, Archive, Cap, Change, CheckRun, Checkpoint, Child, Chore, Clash,
    Consent, DiffStat, EffectId, Entrant, Gauge, Halt, Handoff, Instance, InstanceId, InstanceStatus, Message,
    MessageId, Millis, Oid, Operation, OperationId, Permissions, Profile, Recovered, Status, StepOutcome, Team, Usage,
    Verdict, Visit, Wait, Workspace, WorkspaceId,
};

words! {
    pub enum Privacy {
        /// Ids, digests and counts.
        Shareable,
        /// May hold prompts, paths or command lines.
        Local,
    }
}

wire! {
    pub struct JournalEntry {
        /// Counts from 1, with no gap.
        pub seq: u64,
        pub at: Millis,
        pub operation: Option<OperationId>,
        pub privacy: Privacy,
        /// SHA-256 of the event as canonical JSON.
        pub digest: String,
        /// SHA-256 over the previous entry's hash and this entry's other fields, the event apart.
        pub hash: String,
        pub event: Event,
    }

    /// A state change.
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Event {
        WorkspaceAdded { workspace: Workspace },
        WorkspaceRemoved { workspace: WorkspaceId },
        WorkspaceConfigured { workspace: WorkspaceId, digest: String },
        ProfileSaved { profile: Profile },
        ProfileRemoved { name: String },
        FactorySaved { version: crate::FactoryVersion },
        FactoryRemoved { name: String },
        /// With no status, the draft was saved or discarded.
        DraftChanged { draft: OperationId, status: Option<crate::DraftStatus> },
        TeamSaved { team: Team },
        TeamRemoved { name: String },
        ScheduleSaved { name: String, digest: String },
        SchedulePaused { name: String, paused: bool },
        ScheduleFired { name: String, firing: crate::Firing },
        ScheduleRemoved { name: String },
        WebhookAdded { name: String },
        WebhookRemoved { name: String },
        WebhookCalled { name: String, delivery: crate::Delivery },
        CaseLabelled { case: crate::CaseId, label: Option<crate::Label> },
        /// `digest` is of its new text.
        ImprovementChanged { improvement: crate::ImprovementId, status: crate::ImprovementStatus, digest: String },
        Equipment { change: crate::EquipmentEvent },
        Installation { change: crate::InstallationEvent },
        Memory { change: crate::MemoryEvent },
        Models { change: crate::ModelsEvent },
        Upstream { change: crate::UpstreamEvent },
        ReviewChanged { revision: u64 },
        WorkspaceTrusted { workspace: WorkspaceId, trusted: bool },
        SecretSaved { name: String },
        SecretRemoved { name: String },
        AccountChanged { account: Account },
        /// The journal no longer reached this entry, which the head outside the database named.
        TailLost { seq: u64, hash: String },
        EffectIntended { id: EffectId, effect: Effect },
        EffectEnded { id: EffectId, outcome: Outcome },

        OperationStarted { record: Box<Operation> },
        StatusChanged { status: Status, failure: Option<ApiError> },
        WorktreePrepared { tree: Oid, copied: Vec<String> },
        MessageQueued { message: Message },
        MessageDelivered { message: MessageId },
        HaltRequested { halt: Halt },
        InstanceStarted { instance: Instance },
        InstanceReady {
            instance: InstanceId,
            version: Option<String>,
            account: Option<String>,
            #[serde(default)]
            model: Option<String>,
            #[serde(default)]
            subscription: bool,
        },
        /// Totals for the instance so far, so that a repeat counts once.
        InstanceProgressed { instance: InstanceId, usage: Usage, session: Option<String> },
        InstanceEnded { instance: InstanceId, status: InstanceStatus },
        ApprovalOpened { approval: Approval },
        /// With no answer, it was withdrawn.
        ApprovalClosed { approval: ApprovalId, answer: Option<Answer>, by: Option<String> },
        CheckpointTaken { checkpoint: Checkpoint, stat: DiffStat },
        ChecksProgressed { checks: Vec<CheckRun> },
        VerdictReached { verdict: Verdict },
        ConsentGiven { consent: Consent },
        CommitMessageSet { message: String },
        LandingWanted { land: bool },
        Landed { commit: Oid },
        BudgetNeared { gauge: Gauge },
        BudgetRaised { cap: Cap },
        Scheduled { priority: i32, after: Option<OperationId> },
        WaitChanged { waiting: Option<Wait> },
        /// The run that it waited for has landed, so it starts from the target as that left it.
        BaseMoved { base: Oid },
        InstanceParked { instance: InstanceId },
        SilenceChanged { since: Option<Millis> },
        /// The next instance begins a new conversation.
        ConversationDropped,
        /// Those with a lower number.
        CheckpointsExpired { before: u32 },
        ChoreWanted { chore: Chore },
        ChoreEnded { failure: Option<ApiError> },
        Archived { archive: Archive },
        Restored,
        SlotChanged { slot: Option<u32> },
        /// A person has approved the plan, and the run goes on in this mode.
        PermissionsChanged { permissions: Permissions },
        GrantsRevoked { grants: Vec<String> },
        RecoveryNoted { recovered: Recovered },
        HandoffResolved { handoff: Handoff },
        ClashesForecast { clashes: Vec<Clash> },
        EntrantsRanked { entrants: Vec<Entrant> },
        EntrantChosen { entrant: OperationId },
        /// A best-of-N run takes over from its entrants: the winner's change is the first, and its instances the last.
        WinnerChosen {
            winner: OperationId,
            profile: String,
            changes: Vec<Change>,
            instances: Vec<Instance>,
            handoffs: Vec<Handoff>,
        },
        /// An entrant that has won gives its change up.
        CompetitionEnded { won: bool },
        VisitBegan { visit: Box<Visit> },
        /// Unless another begins, the factory ends with this outcome.
        VisitEnded { outcome: StepOutcome, detail: String },
        /// The step's agent has reported, and the report is still to be validated.
        HandoffSubmitted { handoff: Handoff },
        /// The step's agent gets another turn. `invalid` counts against the times that it may.
        StepReturned { message: Message, invalid: bool },
        CriteriaSet { criteria: Vec<String> },
        ChildChanged { child: Child },
        /// Another profile goes on with the run, or in a factory with the role.
        HandedOver { profile: String, permissions: Permissions },
    }

    /// Something done to the world outside the database.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Effect {
        Worktree,
        Setup,
        Spawn { instance: InstanceId },
        Checkpoint,
        Gate,
        Landing {
            onto: Oid,
            commit: Oid,
            /// Where the target moves to, if other changes land after this one in the same move.
            #[serde(default)]
            head: Option<Oid>,
        },
        /// Bringing the target, and its conflicts, into a worktree.
        Merge,
        /// A factory's command step.
        Command,
        /// Bringing the work of branches, or of a sub-task, into a worktree.
        Join,
        Rewind,
        /// Saving a worktree and removing it.
        Removal,
        Restore,
        Push { commit: Oid },
        /// Opening one, or opening it again.
        PullRequest,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Outcome {
        Done,
        Failed { error: ApiError },
        /// Stopped part-way, on request or because the supervisor ended.
        Abandoned,
    }
}

impl Event {
    pub fn privacy(&self) -> Privacy {
        match self {
            Self::WorkspaceRemoved { .. }
            | Self::WorkspaceConfigured { .. }
            | Self::ReviewChanged { .. }
            | Self::EffectIntended { .. }
            | Self::EffectEnded { outcome: Outcome::Done | Outcome::Abandoned, .. }
            | Self::StatusChanged { failure: None, .. }
            | Self::MessageDelivered { .. }
            | Self::HaltRequested { .. }
            | Self::InstanceEnded { .. }
            | Self::WorkspaceTrusted { .. }
            | Self::TailLost { .. }
            | Self::BudgetNeared { .. }
            | Self::BudgetRaised { .. }
            | Self::Scheduled { .. }
            | Self::WaitChanged { .. }
            | Self::BaseMoved { .. }
            | Self::InstanceParked { .. }
            | Self::SilenceChanged { .. }
            | Self::ConversationDropped
            | Self::CheckpointsExpired { .. }
            | Self::ChoreWanted { .. }
            | Self::ChoreEnded { failure: None }
            | Self::Restored
            | Self::LandingWanted { .. }
            | Self::Landed { .. } => Privacy::Shareable,
            Self::CheckpointTaken { checkpoint, .. } if checkpoint.left_out.is_empty() => Privacy::Shareable,
            _ => Privacy::Local,
        }
    }
}
