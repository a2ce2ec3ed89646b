//! The command table: every request that the supervisor serves, with its authority class and its reply.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::export::Visitor;
use crate::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Writes nothing to the database, so it needs no idempotency key.
    Query,
    /// Needs an idempotency key, and may name the revision that it expects.
    Mutation,
    /// Its reply comes as any number of items.
    Stream,
}

pub trait Command: Serialize + DeserializeOwned {
    const NAME: &'static str;
    const KIND: Kind;
    const AUTHORITY: Authority;
    /// For a stream, one item.
    type Reply: Serialize + DeserializeOwned;
}

/// Declares a table. One that begins with `[Area in module]` takes in those modules' tables.
macro_rules! commands {
    (
        $([$area:ident in $module:ident])*
        $($(#[$meta:meta])* $name:literal, $authority:ident $kind:ident, $params:ident $fields:tt -> $reply:ty;)*
    ) => {
        $(
            wire! {
                $(#[$meta])*
                #[serde(deny_unknown_fields)]
                #[ts(optional_fields = nullable)]
                pub struct $params $fields
            }

            impl Command for $params {
                const NAME: &'static str = $name;
                const KIND: Kind = Kind::$kind;
                const AUTHORITY: Authority = Authority::$authority;
                type Reply = $reply;
            }
        )*

        /// A request that has been parsed.
        #[derive(Debug)]
        #[allow(clippy::large_enum_variant)]
        pub enum Call { $($params($params),)* $($area($module::Call),)* }

        impl Call {
            /// `None` if no command has this name.
            pub fn parse(name: &str, params: serde_json::Value) -> Option<serde_json::Result<Self>> {
                match name {
                    $($name => Some(serde_json::from_value(params).map(Self::$params)),)*
                    $(_ if $module::describe(name).is_some() => {
                        Some($module::Call::parse(name, params)?.map(Self::$area))
                    })*
                    _ => None,
                }
            }
        }

        pub fn describe(name: &str) -> Option<(Authority, Kind)> {
            match name {
                $($name => Some((Authority::$authority, Kind::$kind)),)*
                $(_ if $module::describe(name).is_some() => $module::describe(name),)*
                _ => None,
            }
        }

        pub(crate) fn visit(visitor: &mut impl Visitor) {
            $(visitor.command::<$params>();)*
            $($module::visit(visitor);)*
        }
    };
}

pub mod equipment;
pub mod installation;
pub mod memory;
pub mod models;
pub mod upstream;

wire! {
    /// How to start an operation.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[ts(optional_fields = nullable)]
    pub struct RunSpec {
        pub workspace: WorkspaceId,
        pub objective: String,
        /// `claude` unless given.
        pub profile: Option<String>,
        /// In place of the profile's.
        pub model: Option<String>,
        /// The branch to start from and land on; the checked-out one unless given.
        pub base: Option<String>,
        /// The branch to land on, when `base` is no local branch.
        pub target: Option<String>,
        /// The profile's unless given.
        pub permissions: Option<Permissions>,
        /// Land on a `commit` verdict. Needs `decide`.
        pub land: Option<bool>,
        pub attachments: Option<Vec<Attachment>>,
        /// Money, tokens and time for the whole run.
        pub budget: Option<Budget>,
        /// Higher starts sooner; 0 unless given.
        pub priority: Option<i32>,
        /// Start once this run has landed or completed, from the target as it is then.
        pub after: Option<OperationId>,
        /// Acceptance criteria, each of which needs evidence.
        pub criteria: Option<Vec<String>>,
        /// Paths that the change should stay within.
        pub scope: Option<Vec<String>>,
        /// Further profiles that get the same objective. The best change is kept, and they share the budget equally.
        pub rivals: Option<Vec<String>>,
        /// A factory's name. `profile`, or the command, then fills every role that `cast` does not.
        pub factory: Option<String>,
        /// Fills the factory's roles, and shares its limits. The factory is `standard` unless given.
        pub team: Option<String>,
        /// Who plays these roles, whatever the team or the factory says.
        pub cast: Option<Vec<Member>>,
        /// An issue's number or address. The agent gets its text, marked as untrusted, and `objective` may be empty.
        pub issue: Option<String>,
        /// Continue this branch. Where runs land by pull request, its commits are pushed as they are.
        pub branch: Option<String>,
        /// Continue the pull request with this number or address.
        pub pull: Option<String>,
        /// Take in the uncommitted edits of the checkout that has `branch`, or else `base`.
        pub include_dirty: Option<bool>,
        /// Build on this run's change, and land after it.
        pub on: Option<OperationId>,
        /// Open its pull request as a draft. As the policy says unless given.
        pub draft: Option<bool>,
    }

    /// A file's content, in base64.
    pub struct Content {
        pub data: String,
    }

    pub struct Demo {
        pub workspace: Workspace,
        pub operations: Vec<Operation>,
    }
}

commands! {
    [Equipment in equipment]
    [Installation in installation]
    [Memory in memory]
    [Models in models]
    [Upstream in upstream]

    "status", Read Query, GetStatus {} -> StatusReport;
    /// Interrupts what is running and exits. The connection closes when the supervisor has gone.
    "stop", Admin Query, Stop {} -> ();
    /// Looks afresh at git, the sandbox and each runtime.
    "doctor", Read Query, Doctor {} -> Diagnosis;
    /// Ends one of this connection's streams, by its request's id. Any connection may.
    "stream.cancel", Read Query, CancelStream { pub stream: u64 } -> ();
    "state.follow", Read Stream, FollowState {} -> Update;
    /// Oldest first; at most 1,000.
    "journal.list", Read Query, ListJournal {
        pub after: Option<u64>,
        pub operation: Option<OperationId>,
    } -> Vec<JournalEntry>;
    /// Recomputes every hash, and compares the end with the head that is kept outside the database.
    "journal.verify", Read Query, VerifyJournal {} -> JournalReport;
    "recovery.get", Read Query, GetRecovery {} -> RecoveryReport;
    "limits.get", Read Query, GetLimits {} -> Limits;
    "limits.set", Admin Query, SetLimits { pub limits: Limits } -> Limits;
    /// The last 30 days unless given; at most 366.
    "spend.get", Read Query, GetSpend { pub days: Option<u32> } -> SpendReport;
    "disk.get", Read Query, GetDisk {} -> DiskReport;
    /// Archives every landed or completed run now, and drops what has expired.
    "disk.clean", Control Query, CleanDisk {} -> Cleanup;
    "secret.list", Admin Query, ListSecrets {} -> Vec<Secret>;
    /// Saves it in the system's keyring. With no key, so that not even a digest of the value is stored.
    "secret.set", Admin Query, SetSecret { pub name: String, pub value: String } -> Secret;
    "secret.remove", Admin Query, RemoveSecret { pub name: String } -> ();
    "settings.set", Admin Query, SetSettings { pub settings: Settings } -> Settings;
    /// Makes a fresh sample repository, and starts scripted agents in it.
    "demo.start", Admin Mutation, StartDemo {} -> Demo;

    /// Any folder inside the repository will do. Adding a known repository returns it.
    "workspace.add", Admin Mutation, AddWorkspace { pub path: String } -> Workspace;
    /// The workspace that a folder belongs to; null if its repository has not been added.
    "workspace.find", Admin Query, FindWorkspace { pub path: String } -> Option<Workspace>;
    "workspace.list", Read Query, ListWorkspaces {} -> Vec<Workspace>;
    /// Takes it off the list and deletes nothing. Adding it again brings its runs back.
    "workspace.remove", Admin Mutation, RemoveWorkspace { pub workspace: WorkspaceId } -> ();
    "workspace.trust", Admin Mutation, TrustWorkspace { pub workspace: WorkspaceId, pub trusted: bool } -> Workspace;
    "workspace.inspect", Read Query, InspectWorkspace { pub workspace: WorkspaceId } -> WorkspaceDetails;
    /// Up to 50 tracked paths that match, best first: from the operation's change, or else the checked-out branch.
    "workspace.files", Read Query, FindFiles {
        pub workspace: WorkspaceId,
        pub operation: Option<OperationId>,
        pub query: String,
    } -> Vec<String>;
    "workspace.propose", Read Query, ProposeSettings { pub workspace: WorkspaceId } -> Proposal;
    /// Runs the set-up and checks of this TOML on the checked-out branch, as the gate would. Saves nothing.
    "workspace.try", Admin Stream, TrySettings { pub workspace: WorkspaceId, pub text: String } -> Trial;
    /// Replaces the user's private settings for the workspace with this TOML.
    "workspace.configure", Admin Mutation, ConfigureWorkspace {
        pub workspace: WorkspaceId,
        pub text: String,
    } -> WorkspaceDetails;

    /// By name, and shadowed ones too. With a workspace, also those on its checked-out branch.
    "factory.list", Read Query, ListFactories { pub workspace: Option<WorkspaceId> } -> Vec<FactorySummary>;
    /// The one that a run would use, unless a source or a version of the library's is given.
    #[derive(Default)]
    "factory.get", Read Query, GetFactory {
        pub name: String,
        pub workspace: Option<WorkspaceId>,
        pub source: Option<FactorySource>,
        pub version: Option<u64>,
    } -> FactoryFile;
    /// Takes a factory or its TOML. Quick enough for every keystroke.
    #[derive(Default)]
    "factory.validate", Read Query, ValidateFactory {
        pub factory: Option<Factory>,
        pub text: Option<String>,
        /// For a text that names none.
        pub name: Option<String>,
        /// Every tool unless given.
        pub allowed: Option<Vec<Tool>>,
    } -> Validation;
    /// A factory as TOML, valid or not, keeping the comments of `base`.
    "factory.render", Read Query, RenderFactory { pub factory: Factory, pub base: Option<String> } -> String;
    /// Saves a valid factory, or its TOML, as the library's next version. An expected revision of 0 only creates.
    #[derive(Default)]
    "factory.save", Admin Mutation, SaveFactory {
        /// Replaces any name inside. The one inside unless given.
        pub name: Option<String>,
        pub factory: Option<Factory>,
        pub text: Option<String>,
        pub note: Option<String>,
        /// The draft that it comes from, which is then dropped. With no factory and no text, it is saved as it is.
        pub draft: Option<OperationId>,
    } -> FactoryFile;
    /// Deletes the library's file. Its versions stay, and a rollback brings it back.
    "factory.remove", Admin Mutation, RemoveFactory { pub name: String } -> ();
    /// Newest first; at most 1,000.
    "factory.history", Read Query, GetFactoryHistory { pub name: String } -> Vec<FactoryVersion>;
    /// Compares the texts of two versions: by default the newest and its parent.
    "factory.diff", Read Query, DiffFactory { pub name: String, pub from: Option<u64>, pub to: Option<u64> } -> FileDiff;
    /// Saves an earlier version's text as the next version.
    "factory.rollback", Admin Mutation, RollBackFactory { pub name: String, pub version: u64 } -> FactoryFile;
    "factory.export", Admin Query, ExportFactory {
        pub name: String,
        pub workspace: Option<WorkspaceId>,
        pub version: Option<u64>,
    } -> ExportedFactory;
    /// `data` is an exported file's text. Refuses one that was altered, and saves nothing.
    "factory.inspect_import", Read Query, InspectImport { pub data: String, pub name: Option<String> } -> ImportPreview;
    /// `digest` is that of the preview which the person confirmed.
    "factory.import", Admin Mutation, ImportFactory {
        pub data: String,
        pub name: Option<String>,
        pub digest: String,
    } -> FactoryFile;
    /// Starts an agent that proposes a factory, and replies at once.
    "factory.describe", Admin Mutation, DescribeFactory {
        pub workspace: WorkspaceId,
        pub description: String,
        pub profile: Option<String>,
        /// A program to use as the agent.
        pub command: Option<String>,
        /// `edit`, `network` and `ask` unless given.
        pub allowed: Option<Vec<Tool>>,
    } -> FactoryDraft;
    /// Newest first; at most 50 are kept.
    "factory.drafts", Read Query, ListDrafts {} -> Vec<FactoryDraft>;
    /// The draft now and after each attempt. Ends when it is no longer `writing`.
    "factory.follow_draft", Read Stream, FollowDraft { pub draft: OperationId } -> FactoryDraft;
    /// Drops a draft, and stops its agent.
    "factory.discard", Admin Mutation, DiscardDraft { pub draft: OperationId } -> ();

    "profile.list", Read Query, ListProfiles {} -> Vec<Profile>;
    /// Creates or replaces a profile. With an expected revision of 0, it only creates.
    "profile.save", Admin Mutation, SaveProfile {
        pub name: String,
        pub runtime: String,
        pub role: Option<String>,
        pub model: Option<String>,
        pub instructions: Option<String>,
        pub permissions: Option<Permissions>,
        pub command: Option<String>,
        /// These stay as they are unless given.
        pub budget: Option<Budget>,
        pub access: Option<Access>,
        pub subtasks: Option<bool>,
        pub memory: Option<MemoryPolicy>,
        pub mcp_servers: Option<Vec<String>>,
        pub skills: Option<Vec<String>>,
    } -> Profile;
    "profile.remove", Admin Mutation, RemoveProfile { pub name: String } -> ();

    "team.list", Read Query, ListTeams {} -> Vec<Team>;
    /// Creates or replaces a team. With an expected revision of 0, it only creates.
    "team.save", Admin Mutation, SaveTeam {
        pub name: String,
        pub members: Vec<Member>,
        pub budget: Option<Budget>,
        pub max_parallel: Option<u32>,
    } -> Team;
    "team.remove", Admin Mutation, RemoveTeam { pub name: String } -> ();

    /// Reads the manifests afresh, and looks for each runtime's program.
    "runtime.list", Read Query, ListRuntimes {} -> Runtimes;
    /// Saves a manifest in the data folder. `file` is its name in errors.
    "runtime.add", Admin Query, AddRuntime { pub file: String, pub text: String, pub replace: Option<bool> } -> Runtime;
    /// Deletes its manifest, and the profile that came with it. Gives the manifest's text.
    "runtime.remove", Admin Query, RemoveRuntime { pub name: String } -> String;
    /// Tries a manifest on a throwaway repository, with real model calls. Each item has all the results so far.
    "runtime.check", Admin Stream, CheckRuntime {
        /// With no `text`, the name of a runtime that has a manifest.
        pub file: String,
        pub text: Option<String>,
        pub model: Option<String>,
    } -> Conformance;

    "operation.start", Control Mutation, StartOperation { pub run: RunSpec } -> Operation;
    /// As `operation.start`, with a program of the caller's as the agent, or further checks.
    "operation.start_custom", Admin Mutation, StartCustomOperation {
        pub run: RunSpec,
        pub command: Option<String>,
        pub checks: Option<Vec<String>>,
    } -> Operation;
    /// The `warnings` that such a run would start with. Starts nothing.
    "operation.warnings", Read Query, GetWarnings {
        pub workspace: WorkspaceId,
        pub profile: Option<String>,
        pub budget: Option<Budget>,
    } -> Vec<String>;
    "operation.get", Read Query, GetOperation { pub operation: OperationId } -> Operation;
    /// Newest first.
    #[derive(Default)]
    "operation.list", Read Query, ListOperations {
        pub workspace: Option<WorkspaceId>,
        pub profile: Option<String>,
        pub statuses: Option<Vec<Status>>,
        /// Found in the objective, the branch or the id, in any letter case.
        pub search: Option<String>,
        /// Only those started before this one: the next page.
        pub before: Option<OperationId>,
        /// 100 unless given; at most 1,000.
        pub limit: Option<u32>,
        /// Only those that are archived, or only those that are not.
        pub archived: Option<bool>,
        /// The entrants of best-of-N runs too, and branches and sub-tasks.
        pub entrants: Option<bool>,
    } -> Vec<Operation>;
    /// Steers a working agent, or puts it back to work.
    "operation.say", Control Mutation, Say {
        pub operation: OperationId,
        pub text: String,
        pub attachments: Option<Vec<Attachment>>,
        /// End the running turn first.
        pub interrupt: Option<bool>,
    } -> Operation;
    /// Replies when its processes have gone and its work is saved.
    "operation.halt", Control Mutation, HaltOperation { pub operation: OperationId, pub halt: Halt } -> Operation;
    /// Replies when its agent's processes are frozen. Set-up or checks that are under way start over on resume.
    "operation.pause", Control Mutation, Pause { pub operation: OperationId } -> Operation;
    /// Continues a paused, interrupted, failed or cancelled operation in its worktree.
    "operation.resume", Control Mutation, Resume {
        pub operation: OperationId,
        /// Give the objective to a new conversation.
        pub fresh: Option<bool>,
    } -> Operation;
    /// Stops what its factory is doing, and takes this step anew with a new conversation. The worktree stays as it is.
    "operation.retry_step", Decide Mutation, RetryStep { pub operation: OperationId, pub step: String } -> Operation;
    /// Stops its agent, and has another profile go on from a handoff and the worktree. In a factory, for the role.
    "operation.hand_over", Control Mutation, HandOver {
        pub operation: OperationId,
        pub profile: String,
        pub note: Option<String>,
    } -> Operation;
    /// The factory that it runs, as that was when it started.
    "operation.factory", Read Query, GetRunFactory { pub operation: OperationId } -> Factory;
    "operation.schedule", Control Mutation, Schedule {
        pub operation: OperationId,
        pub priority: Option<i32>,
        /// Stop waiting for the run that it follows, or for its account's limit to reset.
        pub now: Option<bool>,
    } -> Operation;
    /// Every limit that applies to it now.
    "operation.budget", Read Query, GetBudget { pub operation: OperationId } -> Vec<Gauge>;
    /// Sets one limit anew, before or after it is reached. That of a workspace or the day holds until midnight.
    "operation.raise", Decide Mutation, RaiseBudget { pub operation: OperationId, pub cap: Cap } -> Operation;
    /// Stops its agent, takes a checkpoint, and makes the worktree that of an earlier one; 0 is the start.
    "operation.rewind", Control Mutation, Rewind { pub operation: OperationId, pub checkpoint: u32 } -> Operation;
    /// Stops its processes, saves what exists only in its worktree, and removes that. Replies when it is done.
    "operation.archive", Control Mutation, ArchiveOperation { pub operation: OperationId } -> Operation;
    "operation.restore", Control Mutation, RestoreOperation { pub operation: OperationId } -> Operation;
    /// Judges the worktree as it is now. A terminal agent is ended first.
    "operation.verify", Control Mutation, VerifyOperation { pub operation: OperationId } -> Operation;
    /// Ends a best-of-N run's wait, and takes this entrant's change.
    "operation.choose", Decide Mutation, Choose { pub operation: OperationId, pub entrant: OperationId } -> Operation;
    /// Of a run that has a verdict.
    "receipt.get", Read Query, GetReceipt { pub operation: OperationId } -> Receipt;
    /// Judges `head` merged with `base`, by the policy of `base`. It makes no run and changes nothing.
    "gate.judge", Admin Stream, JudgeBranch {
        pub workspace: WorkspaceId,
        pub base: String,
        pub head: String,
        pub checks: Option<Vec<String>>,
        pub criteria: Option<Vec<String>>,
        /// Only the static rules: nothing is run.
        pub rules_only: Option<bool>,
    } -> Judging;
    "operation.set_message", Decide Mutation, SetCommitMessage {
        pub operation: OperationId,
        pub message: String,
    } -> Operation;
    /// Consents to the landing of a change in review.
    "operation.approve", Decide Mutation, ApproveOperation {
        pub operation: OperationId,
        /// The checkpoint that the person saw. Refused if the verdict is about another.
        pub checkpoint: Option<Oid>,
        /// Needed for a `reject` verdict.
        pub override_reason: Option<String>,
        /// Needed for a change of risk L4.
        pub promote: Option<bool>,
        /// Land it too.
        pub land: Option<bool>,
        /// Whether a pull request that this opens is a draft.
        pub draft: Option<bool>,
    } -> Operation;
    /// Asks for the landing and replies at once. An operation that is still moving lands when its verdict allows.
    "operation.land", Decide Mutation, Land {
        pub operation: OperationId,
        /// The checkpoint that the person saw. Refused if the verdict is about another.
        pub checkpoint: Option<Oid>,
        /// Whether a pull request that this opens is a draft.
        pub draft: Option<bool>,
    } -> Operation;
    /// Takes an approval's id, or an operation's if it has just one open. The first answer stands.
    "approval.answer", Decide Mutation, AnswerApproval { pub approval: ApprovalId, pub answer: Answer } -> Operation;

    "schedule.list", Read Query, ListSchedules {} -> Vec<RunSchedule>;
    /// Checks an expression and says when it would fire. The machine's time zone unless given.
    "schedule.preview", Read Query, PreviewSchedule { pub cron: String, pub time_zone: Option<String> } -> SchedulePreview;
    /// Creates or replaces a schedule, keeping its firings. With an expected revision of 0, it only creates.
    "schedule.save", Admin Mutation, SaveSchedule {
        pub name: String,
        pub cron: String,
        pub time_zone: Option<String>,
        /// With no `after` and no `attachments`. `base` is fixed now, as the checked-out branch unless given.
        pub run: RunSpec,
        pub command: Option<String>,
        pub checks: Option<Vec<String>>,
        pub missed: Option<Missed>,
        pub overlap: Option<Overlap>,
    } -> RunSchedule;
    /// Times that pass while it is paused are not made up for.
    "schedule.pause", Decide Mutation, PauseSchedule { pub name: String, pub paused: bool } -> RunSchedule;
    /// Starts its run now, even if it is paused or another is under way.
    "schedule.run", Decide Mutation, FireSchedule { pub name: String } -> Operation;
    "schedule.remove", Admin Mutation, RemoveSchedule { pub name: String } -> ();

    "webhook.list", Read Query, ListWebhooks {} -> Vec<Webhook>;
    /// With no key, so that not even a digest of the URL is in the database.
    "webhook.add", Admin Query, AddWebhook {
        pub name: String,
        pub url: String,
        /// Told from the URL's host unless given.
        pub format: Option<WebhookFormat>,
        /// All unless given.
        pub on: Option<Vec<Occasion>>,
        pub workspace: Option<WorkspaceId>,
    } -> Webhook;
    /// Sends a test message, once, and replies with how that went.
    "webhook.test", Admin Query, TestWebhook { pub name: String } -> Delivery;
    "webhook.remove", Admin Mutation, RemoveWebhook { pub name: String } -> ();

    /// Those that a person has labelled, and the latest recorded runs. Newest first.
    "case.list", Read Query, ListCases { pub workspace: WorkspaceId } -> Vec<ReplayCase>;
    /// Labels a run's change, or else what `head` changes from `base`, and keeps its commits.
    "case.add", Decide Mutation, AddCase {
        pub workspace: WorkspaceId,
        pub operation: Option<OperationId>,
        pub base: Option<String>,
        pub head: Option<String>,
        pub label: Label,
        pub note: Option<String>,
    } -> ReplayCase;
    /// Takes a person's label off.
    "case.remove", Decide Mutation, RemoveCase { pub case: CaseId } -> ();

    /// The latest 200, newest first. Those with a `promoted_at` are the lineage.
    #[derive(Default)]
    "improvement.list", Read Query, ListImprovements {
        pub workspace: Option<WorkspaceId>,
        pub factory: Option<String>,
    } -> Vec<Improvement>;
    "improvement.get", Read Query, GetImprovement { pub improvement: ImprovementId } -> Improvement;
    /// Has an agent propose a new text from what went wrong in `operation`, or takes `text`. Replies at once.
    "improvement.propose", Admin Mutation, ProposeImprovement {
        pub workspace: WorkspaceId,
        pub operation: Option<OperationId>,
        /// Unless given: the factory, if one is named or the run has one, and otherwise policy.
        pub of: Option<Improved>,
        /// The run's unless given.
        pub factory: Option<String>,
        /// The whole new TOML, or a unified diff against the present one.
        pub text: Option<String>,
        /// What went wrong, for the agent; or the reason for `text`.
        pub note: Option<String>,
        pub profile: Option<String>,
        pub command: Option<String>,
        /// Of the agent that proposes.
        pub budget: Option<Budget>,
    } -> Improvement;
    /// One for the policy and for each factory that a change in review edits; none for most changes. Starts those
    /// that are missing or stale, and replies at once. `operation.approve` needs them all `ready`, and waits for policy.
    "improvement.of_change", Decide Query, ReplayChange { pub operation: OperationId } -> Vec<Improvement>;
    /// Agrees to the `estimate`, and starts the reruns.
    "improvement.rerun", Decide Mutation, RerunImprovement {
        pub improvement: ImprovementId,
        /// Of each rerun. That of its recorded run unless given.
        pub budget: Option<Budget>,
    } -> Improvement;
    /// Replays the same new text afresh, against what is in force now and the cases as they are now.
    "improvement.replay", Decide Mutation, ReplayImprovement { pub improvement: ImprovementId } -> Improvement;
    "improvement.promote", Admin Mutation, PromoteImprovement { pub improvement: ImprovementId } -> Improvement;
    /// Puts `old` back, if `new` is still what is in force.
    "improvement.rollback", Admin Mutation, RollBackImprovement { pub improvement: ImprovementId } -> Improvement;
    /// Stops its agent and its reruns too.
    "improvement.discard", Decide Mutation, DiscardImprovement { pub improvement: ImprovementId } -> Improvement;

    /// The entries before an offset, or else the last ones: about 256 KiB of them.
    "transcript.read", Read Query, ReadTranscript {
        pub operation: OperationId,
        pub before: Option<u64>,
    } -> TranscriptPage;
    /// Everything from an offset on, in batches, as it is written. The first batch comes at once, even if empty.
    "transcript.follow", Read Stream, FollowTranscript { pub operation: OperationId, pub from: u64 } -> TranscriptPage;
    /// Stores up to 10 MiB, in base64, to attach to an objective or a message.
    "artifact.put", Control Query, PutArtifact { pub data: String } -> ArtifactId;
    "artifact.get", Read Query, GetArtifact { pub artifact: ArtifactId } -> Content;

    /// What would land; or, before there is a verdict, what the worktree has changed.
    "diff.list", Read Query, ListDiff {
        pub operation: OperationId,
        /// Only what differs from this earlier checkpoint, leaving out what the target did meanwhile.
        pub since: Option<Oid>,
    } -> Diff;
    /// Compares two blobs of a `ChangedFile`, of up to 4 MiB each.
    "diff.file", Read Query, DiffFile {
        pub operation: OperationId,
        pub old: Option<Oid>,
        pub new: Option<Oid>,
        /// Unchanged lines around each hunk; 3 unless given.
        pub context: Option<u32>,
        /// Only this many lines from the start, to show while a long diff is read in full.
        pub limit: Option<u32>,
    } -> FileDiff;
    /// A blob of up to 10 MiB, such as an image.
    "diff.blob", Read Query, GetBlob { pub operation: OperationId, pub blob: Oid } -> Content;
    /// The whole change as a patch for `git apply`, of up to 32 MiB.
    "diff.patch", Read Query, GetPatch { pub operation: OperationId } -> Content;

    "review.get", Read Query, GetReview { pub operation: OperationId } -> Review;
    /// With no fingerprint, takes the mark off.
    "review.mark", Control Mutation, MarkViewed {
        pub operation: OperationId,
        pub path: String,
        pub fingerprint: Option<String>,
    } -> Review;
    /// Records that the person has looked at this checkpoint.
    "review.look", Control Mutation, RecordLook { pub operation: OperationId, pub checkpoint: Oid } -> Review;
    "review.comment", Control Mutation, SaveComment { pub operation: OperationId, pub comment: Comment } -> Review;
    "review.uncomment", Control Mutation, RemoveComment {
        pub operation: OperationId,
        pub comment: CommentId,
    } -> Review;
    /// Sends the note and all pending comments to the agent as one message.
    "review.send", Control Mutation, SendBack { pub operation: OperationId, pub note: Option<String> } -> Operation;

    /// The user's own shell, in an operation's worktree or else in the workspace's checkout.
    "terminal.open", Terminal Query, OpenTerminal {
        pub workspace: WorkspaceId,
        pub operation: Option<OperationId>,
        pub cols: u16,
        pub rows: u16,
    } -> Terminal;
    /// Starts the workspace's `preview` command in the operation's worktree, or returns the one that runs.
    "terminal.preview", Control Query, StartPreview { pub operation: OperationId } -> Terminal;
    /// Ends the operation's preview, if it has one.
    "terminal.stop_preview", Control Query, StopPreview { pub operation: OperationId } -> ();
    /// Only its own, on a connection that is confined to one.
    "terminal.list", Terminal Query, ListTerminals {} -> Vec<Terminal>;
    "terminal.attach", Terminal Stream, AttachTerminal { pub terminal: TerminalId } -> TerminalOutput;
    /// Says that this many more items of an attachment have been drawn. Output waits while too many have not.
    "terminal.ack", Terminal Query, AckTerminal {
        pub terminal: TerminalId,
        pub attachment: u64,
        pub items: u32,
    } -> ();
    /// `data` is base64. Inputs on one connection keep their order.
    "terminal.input", Terminal Query, WriteTerminal { pub terminal: TerminalId, pub data: String } -> ();
    "terminal.resize", Terminal Query, ResizeTerminal { pub terminal: TerminalId, pub cols: u16, pub rows: u16 } -> ();
    /// Ends its program and forgets it.
    "terminal.close", Terminal Query, CloseTerminal { pub terminal: TerminalId } -> ();
}
