// Generated from the Rust contracts by `scripts/contracts`. Do not edit.

/**
 * Says that this many more items of an attachment have been drawn. Output waits while too many have not.
 */
export type AckTerminal = { terminal: TerminalId, attachment: number, items: number, };

/**
 * What an operation is doing this moment. It means something only while the operation moves or is blocked.
 */
export type Activity = { operation: OperationId, 
/**
 * Such as "Editing" or "Running".
 */
verb: string, 
/**
 * A path, a command or a check's name. May be empty.
 */
object: string, 
/**
 * Of the live worktree, once measured.
 */
stat: DiffStat | null, };

/**
 * Any folder inside the repository will do. Adding a known repository returns it.
 */
export type AddWorkspace = { path: string, };

export type Answer = { "kind": "allow" } | { "kind": "allow_for_run" } | { "kind": "deny", reason: string | null, } | { "kind": "reply", answers: Array<string>, };

/**
 * Takes an approval's id, or an operation's if it has just one open. The first answer stands.
 */
export type AnswerApproval = { approval: ApprovalId, answer: Answer, };

/**
 * A code for programs; the fact and a way forward for people.
 */
export type ApiError = { code: ErrorCode, message: string, hint: string | null, };

/**
 * A question for a person.
 */
export type Approval = { id: ApprovalId, operation: OperationId, 
/**
 * The instance that waits, unless this is about a landing.
 */
instance: InstanceId | null, subject: Subject, 
/**
 * The agent's own words on why. Not verified.
 */
reason: string | null, opened_at: number, };

/**
 * In a request, a unique prefix will do.
 */
export type ApprovalId = string;

/**
 * Consents to the landing of a change in review.
 */
export type ApproveOperation = { operation: OperationId, 
/**
 * The checkpoint that the person saw. Refused if the verdict is about another.
 */
checkpoint?: Oid | null, 
/**
 * Needed for a `reject` verdict.
 */
override_reason?: string | null, 
/**
 * Needed for a change of risk L4.
 */
promote?: boolean | null, 
/**
 * Land it too.
 */
land?: boolean | null, };

/**
 * The SHA-256 of an artifact's content, in hex.
 */
export type ArtifactId = string;

export type AttachTerminal = { terminal: TerminalId, };

export type Attachment = { artifact: ArtifactId, 
/**
 * A file name, with no folder.
 */
name: string, };

/**
 * What a connection may do. Only `admin` commands carry file-system paths or command lines.
 */
export type Authority = "read" | "control" | "decide" | "terminal" | "admin";

export type Blob = { id: Oid, 
/**
 * In git's octal: `100644`, `100755`, `120000` (a link) or `160000` (a submodule, which has no content).
 */
mode: string, };

/**
 * Ends one of this connection's streams, by its request's id. Any connection may.
 */
export type CancelStream = { stream: number, };

/**
 * Screens read these rather than a runtime's name.
 */
export type Capabilities = { 
/**
 * A message joins the running turn; otherwise it waits for the turn to end.
 */
steer: boolean, 
/**
 * A later instance continues the conversation.
 */
resume: boolean, 
/**
 * It can ask a person before it acts.
 */
permissions: boolean, 
/**
 * A profile can choose its model.
 */
model: boolean, reports_cost: boolean, 
/**
 * Its profile needs a command line.
 */
needs_command: boolean, 
/**
 * It runs in a terminal, and has no transcript of its own.
 */
terminal: boolean, };

/**
 * A worktree with its branch, checkpoints and verdict.
 */
export type Change = { id: ChangeId, branch: string, worktree: string, 
/**
 * The commit that the worktree started from.
 */
base: Oid, 
/**
 * The worktree's tree once `setup` had finished; null before that.
 */
prepared: Oid | null, 
/**
 * Ignored files brought from the user's checkout. No checkpoint includes them.
 */
copied: Array<string>, 
/**
 * Oldest first.
 */
checkpoints: Array<Checkpoint>, 
/**
 * As of the last checkpoint.
 */
stat: DiffStat, 
/**
 * The gate's latest set-up commands, hooks and checks, as they progress.
 */
checks: Array<CheckRun>, verdict: Verdict | null, 
/**
 * A person's consent to land, while it holds.
 */
consent: Consent | null, 
/**
 * The message of the commit that lands.
 */
message: string, 
/**
 * The commit on the target.
 */
landed: Oid | null, };

export type ChangeId = string;

export type ChangedFile = { path: string, 
/**
 * Before a rename.
 */
old_path: string | null, status: FileStatus, old: Blob | null, new: Blob | null, added: number, removed: number, binary: boolean, risk: Risk, 
/**
 * Stays the same while the change does the same to this file, even if the target moves.
 */
fingerprint: string, };

export type Check = { name: string, run: string, timeout_ms: number, };

export type CheckKind = "setup" | "hook" | "check";

/**
 * A command that the supervisor ran, or will run, in the gate's checkout.
 */
export type CheckRun = { name: string, kind: CheckKind, run: string, 
/**
 * Given with `--check`: it must pass, whatever it does on the target.
 */
required: boolean, status: CheckStatus, exit_code: number | null, duration_ms: number | null, 
/**
 * Its output, once it has ended.
 */
log: ArtifactId | null, };

export type CheckStatus = "pending" | "running" | "passed" | "failed" | "failing_on_target" | "timed_out" | "not_run";

export type Checkpoint = { 
/**
 * Counts from 1.
 */
number: number, commit: Oid, tree: Oid, at: number, };

/**
 * Ends its program and forgets it.
 */
export type CloseTerminal = { terminal: TerminalId, };

export type Comment = { 
/**
 * Chosen by the client. Saving it again edits the comment.
 */
id: CommentId, path: string, side: Side, line: number, 
/**
 * The line as it read then, so that the comment can find it after an update.
 */
quote: string, text: string, };

export type CommentId = string;

/**
 * Replaces the user's private settings for the workspace with this TOML.
 */
export type ConfigureWorkspace = { workspace: WorkspaceId, text: string, };

/**
 * It lapses when the change differs, or when a later verdict has an objection that this one had not.
 */
export type Consent = { 
/**
 * The checkpoint that the person saw.
 */
checkpoint: Oid, 
/**
 * The `key` of each reason that they accepted.
 */
reasons: Array<string>, 
/**
 * Their reason for overriding a rejection.
 */
override_reason: string | null, 
/**
 * The client that they used.
 */
by: string, at: number, };

/**
 * A file's content, in base64.
 */
export type Content = { data: string, };

/**
 * The strictest first.
 */
export type Decision = "reject" | "needs_more_info" | "sandbox_only" | "needs_approval" | "commit";

export type Demo = { workspace: Workspace, operations: Array<Operation>, };

export type Diagnosis = { home: string, log: string, 
/**
 * Git, the sandbox and the settings file.
 */
probes: Array<Probe>, runtimes: Array<RuntimeInfo>, };

/**
 * The files that a change touches. Their contents load one by one.
 */
export type Diff = { from: Oid, to: Oid, 
/**
 * The checkpoint that `to` shows. Null while the agent works and the diff is of the live worktree.
 */
checkpoint: Oid | null, stat: DiffStat, 
/**
 * The riskiest first, then by path. At most 10,000; `stat` counts them all.
 */
files: Array<ChangedFile>, };

/**
 * Compares two blobs of a `ChangedFile`, of up to 4 MiB each.
 */
export type DiffFile = { operation: OperationId, old?: Oid | null, new?: Oid | null, 
/**
 * Unchanged lines around each hunk; 3 unless given.
 */
context?: number | null, 
/**
 * Only this many lines from the start, to show while a long diff is read in full.
 */
limit?: number | null, };

export type DiffLine = { kind: LineKind, old: number | null, new: number | null, 
/**
 * Without its line feed. A carriage return before it stays.
 */
text: string, 
/**
 * The file ends here with no line feed.
 */
no_newline: boolean, };

export type DiffStat = { files: number, added: number, removed: number, };

/**
 * Looks afresh at git, the sandbox and each runtime.
 */
export type Doctor = Record<symbol, never>;

/**
 * Something done to the world outside the database.
 */
export type Effect = { "kind": "worktree" } | { "kind": "setup" } | { "kind": "spawn", instance: InstanceId, } | { "kind": "checkpoint" } | { "kind": "gate" } | { "kind": "landing", onto: Oid, commit: Oid, };

export type EffectId = string;

export type Entry = { at: number, } & ({ "kind": "message", id: string, from: Sender, text: string, attachments: Array<Attachment>, } | { "kind": "thinking", id: string, text: string, } | { "kind": "output", id: string, text: string, } | { "kind": "tool", id: string, tool: ToolKind, name: string, 
/**
 * The command, the path or a short form of the input.
 */
summary: string, status: ToolStatus, edits: Array<FileEdit>, output: string | null, exit_code: number | null, } | { "kind": "answered", approval: ApprovalId, subject: Subject, answer: Answer, } | { "kind": "checkpoint", number: number, commit: Oid, } | { "kind": "verdict", decision: Decision, risk: Risk, summary: string, } | { "kind": "notice", level: Level, text: string, });

export type ErrorCode = "invalid_request" | "unknown_command" | "unsupported_version" | "too_large" | "forbidden" | "not_found" | "ambiguous_id" | "already_exists" | "revision_conflict" | "key_reused" | "wrong_state" | "already_answered" | "change_differs" | "limit_reached" | "not_a_repository" | "no_commits" | "read_only_workspace" | "unknown_base" | "unknown_profile" | "invalid_config" | "runtime_not_installed" | "not_logged_in" | "rate_limited" | "agent_failed" | "setup_failed" | "sandbox_unavailable" | "worktree_missing" | "git_failed" | "not_approved" | "landing_blocked" | "corrupt_artifact" | "migration_failed" | "storage" | "unavailable" | "internal" | "unknown";

/**
 * A state change.
 */
export type Event = { "type": "workspace_added", workspace: Workspace, } | { "type": "workspace_removed", workspace: WorkspaceId, } | { "type": "workspace_configured", workspace: WorkspaceId, digest: string, } | { "type": "profile_saved", profile: Profile, } | { "type": "profile_removed", name: string, } | { "type": "review_changed", revision: number, } | { "type": "effect_intended", id: EffectId, effect: Effect, } | { "type": "effect_ended", id: EffectId, outcome: Outcome, } | { "type": "operation_started", record: Operation, } | { "type": "status_changed", status: Status, failure: ApiError | null, } | { "type": "worktree_prepared", tree: Oid, copied: Array<string>, } | { "type": "message_queued", message: Message, } | { "type": "message_delivered", message: MessageId, } | { "type": "halt_requested", halt: Halt, } | { "type": "instance_started", instance: Instance, } | { "type": "instance_ready", instance: InstanceId, version: string | null, account: string | null, } | { "type": "instance_progressed", instance: InstanceId, usage: Usage, session: string | null, } | { "type": "instance_ended", instance: InstanceId, status: InstanceStatus, } | { "type": "approval_opened", approval: Approval, } | { "type": "approval_closed", approval: ApprovalId, answer: Answer | null, by: string | null, } | { "type": "checkpoint_taken", checkpoint: Checkpoint, stat: DiffStat, } | { "type": "checks_progressed", checks: Array<CheckRun>, } | { "type": "verdict_reached", verdict: Verdict, } | { "type": "consent_given", consent: Consent, } | { "type": "commit_message_set", message: string, } | { "type": "landing_wanted", land: boolean, } | { "type": "landed", commit: Oid, };

export type FileDiff = { "kind": "text", hunks: Array<Hunk>, } | { "kind": "binary", old_bytes: number, new_bytes: number, } | { "kind": "too_large", old_bytes: number, new_bytes: number, limit: number, };

export type FileEdit = { path: string, 
/**
 * Unified diff hunks, from the first `@@` on.
 */
diff: string, };

export type FileStatus = "added" | "modified" | "deleted" | "renamed";

/**
 * Up to 50 tracked paths that match, best first: from the operation's change, or else the checked-out branch.
 */
export type FindFiles = { workspace: WorkspaceId, operation?: OperationId | null, query: string, };

/**
 * The workspace that a folder belongs to; null if its repository has not been added.
 */
export type FindWorkspace = { path: string, };

export type Finding = { rule: string, path: string | null, line: number | null, message: string, };

export type FollowState = Record<symbol, never>;

/**
 * Everything from an offset on, in batches, as it is written. The first batch comes at once, even if empty.
 */
export type FollowTranscript = { operation: OperationId, from: number, };

export type GetArtifact = { artifact: ArtifactId, };

/**
 * A blob of up to 10 MiB, such as an image.
 */
export type GetBlob = { operation: OperationId, blob: Oid, };

export type GetOperation = { operation: OperationId, };

/**
 * The whole change as a patch for `git apply`, of up to 32 MiB.
 */
export type GetPatch = { operation: OperationId, };

export type GetReview = { operation: OperationId, };

export type GetStatus = Record<symbol, never>;

/**
 * Ways to stop an operation, the mildest first.
 */
export type Halt = "interrupt" | "cancel" | "kill";

/**
 * Replies when its processes have gone and its work is saved.
 */
export type HaltOperation = { operation: OperationId, halt: Halt, };

export type Handoff = { id: HandoffId, status: HandoffStatus, };

export type HandoffId = string;

export type HandoffStatus = "accepted" | "rejected" | "blocked";

export type Hunk = { header: string, lines: Array<DiffLine>, };

export type InspectWorkspace = { workspace: WorkspaceId, };

/**
 * One process of a profile.
 */
export type Instance = { id: InstanceId, profile: string, profile_revision: number, runtime: string, runtime_version: string | null, 
/**
 * Which account pays, in words.
 */
account: string | null, status: InstanceStatus, 
/**
 * What this process spent, apart from the earlier ones of its conversation.
 */
usage: Usage, 
/**
 * What its runtime needs to continue the conversation. Opaque to clients.
 */
session: string | null, started_at: number, ended_at: number | null, };

export type InstanceId = string;

export type InstanceStatus = "starting" | "running" | "blocked" | "completed" | "failed" | "cancelled" | "lost";

export type JournalEntry = { 
/**
 * Counts from 1, with no gap.
 */
seq: number, at: number, operation: OperationId | null, privacy: Privacy, 
/**
 * SHA-256 of the event as canonical JSON.
 */
digest: string, 
/**
 * SHA-256 over the previous entry's hash and this entry's other fields, the event apart.
 */
hash: string, event: Event, };

/**
 * Asks for the landing and replies at once. An operation that is still moving lands when its verdict allows.
 */
export type Land = { operation: OperationId, 
/**
 * The checkpoint that the person saw. Refused if the verdict is about another.
 */
checkpoint?: Oid | null, };

export type Level = "info" | "warning" | "error";

export type LineKind = "context" | "added" | "removed";

/**
 * What would land; or, before there is a verdict, what the worktree has changed.
 */
export type ListDiff = { operation: OperationId, 
/**
 * Only what differs from this earlier checkpoint, leaving out what the target did meanwhile.
 */
since?: Oid | null, };

/**
 * Oldest first; at most 1,000.
 */
export type ListJournal = { after?: number | null, operation?: OperationId | null, };

/**
 * Newest first.
 */
export type ListOperations = { workspace?: WorkspaceId | null, profile?: string | null, statuses?: Array<Status> | null, 
/**
 * Found in the objective, the branch or the id, in any letter case.
 */
search?: string | null, 
/**
 * Only those started before this one: the next page.
 */
before?: OperationId | null, 
/**
 * 100 unless given; at most 1,000.
 */
limit?: number | null, };

export type ListProfiles = Record<symbol, never>;

/**
 * Only its own, on a connection that is confined to one.
 */
export type ListTerminals = Record<symbol, never>;

export type ListWorkspaces = Record<symbol, never>;

export type Look = { checkpoint: Oid, at: number, };

/**
 * With no fingerprint, takes the mark off.
 */
export type MarkViewed = { operation: OperationId, path: string, fingerprint?: string | null, };

export type Message = { id: MessageId, from: Sender, text: string, attachments: Array<Attachment>, 
/**
 * End the running turn rather than join it.
 */
interrupt: boolean, };

export type MessageId = string;

/**
 * A git object id, of whatever length the repository uses.
 */
export type Oid = string;

/**
 * The user's own shell, in an operation's worktree or else in the workspace's checkout.
 */
export type OpenTerminal = { workspace: WorkspaceId, operation?: OperationId | null, cols: number, rows: number, };

/**
 * One objective run in a workspace. The screens call it a run.
 */
export type Operation = { id: OperationId, revision: number, workspace: WorkspaceId, status: Status, 
/**
 * The objective's first line, shortened.
 */
title: string, objective: string, 
/**
 * The branch that it lands on.
 */
target: string, 
/**
 * Of the selected change.
 */
branch: string, 
/**
 * Of the selected change.
 */
worktree: string, 
/**
 * Of the selected change. Null until it is judged, and again once the agent goes back to work.
 */
verdict: Verdict | null, 
/**
 * The sum over its instances.
 */
usage: Usage, profile: string, 
/**
 * The program that stands in for a profile's agent, if one was given.
 */
command: string | null, permissions: Permissions, 
/**
 * Shell commands that must pass, beyond the workspace's checks.
 */
extra_checks: Array<string>, 
/**
 * Land as soon as the verdict or an approval allows it.
 */
land: boolean, steps: Array<Step>, 
/**
 * Oldest first.
 */
instances: Array<Instance>, 
/**
 * What its instances handed on to others. A run of one agent has none.
 */
handoffs: Array<Handoff>, 
/**
 * The first is the selected one.
 */
changes: Array<Change>, 
/**
 * The open ones, oldest first.
 */
approvals: Array<Approval>, 
/**
 * What a person has allowed for the rest of the operation.
 */
grants: Array<string>, 
/**
 * Messages that the agent has not received yet.
 */
outbox: Array<Message>, 
/**
 * How often the gate has sent failures back since a person last spoke.
 */
round: number, 
/**
 * A stop that was asked for and is under way.
 */
halting: Halt | null, 
/**
 * Why it failed, was interrupted, or could not be checked or landed.
 */
failure: ApiError | null, created_at: number, 
/**
 * When `status` last changed.
 */
status_at: number, };

/**
 * In a request, a unique prefix will do.
 */
export type OperationId = string;

export type Outcome = { "kind": "done" } | { "kind": "failed", error: ApiError, } | { "kind": "abandoned" };

export type Permissions = "ask" | "auto";

/**
 * A workspace's settings, with defaults filled in.
 */
export type Policy = { setup: Array<string>, copy: Array<string>, preview: string | null, checks: Array<Check>, auto_land: boolean, max_risk: Risk, max_rounds: number, verify: Verify, protected: Array<string>, forbidden: Array<string>, };

export type Privacy = "shareable" | "local";

export type Probe = { 
/**
 * `git`, `sandbox` or `settings`.
 */
name: string, 
/**
 * Such as a version.
 */
detail: string, problem: ApiError | null, };

/**
 * A named, lasting agent. Saving one never alters an instance that has started.
 */
export type Profile = { name: string, revision: number, 
/**
 * Exists from the start; it can be edited but not removed.
 */
shipped: boolean, 
/**
 * The name of a [`RuntimeInfo`].
 */
runtime: string, 
/**
 * What it is for, in a few words.
 */
role: string, model: string | null, 
/**
 * Given to the agent with every objective.
 */
instructions: string, permissions: Permissions, 
/**
 * A shell command line, for runtimes whose capabilities ask for one.
 */
command: string | null, };

/**
 * Settings suggested by what a repository contains.
 */
export type Proposal = { 
/**
 * As TOML, ready to save.
 */
text: string, policy: Policy, };

export type ProposeSettings = { workspace: WorkspaceId, };

/**
 * Stores up to 10 MiB, in base64, to attach to an objective or a message.
 */
export type PutArtifact = { data: string, };

export type Question = { text: string, 
/**
 * Suggested answers. Any other text will do too.
 */
options: Array<string>, multiple: boolean, };

/**
 * The entries before an offset, or else the last ones: about 256 KiB of them.
 */
export type ReadTranscript = { operation: OperationId, before?: number | null, };

export type Readiness = "ready" | "not_installed" | "not_logged_in" | "broken";

export type Reason = { 
/**
 * The same objection has the same key in every verdict, such as `check_failed:test`.
 */
key: string, 
/**
 * What this reason alone would decide.
 */
decision: Decision, title: string, detail: string, };

/**
 * Records that the person has looked at this checkpoint.
 */
export type RecordLook = { operation: OperationId, checkpoint: Oid, };

export type RemoveComment = { operation: OperationId, comment: CommentId, };

export type RemoveProfile = { name: string, };

/**
 * Takes it off the list and deletes nothing. Adding it again brings its runs back.
 */
export type RemoveWorkspace = { workspace: WorkspaceId, };

export type ResizeTerminal = { terminal: TerminalId, cols: number, rows: number, };

/**
 * Continues an interrupted, failed or cancelled operation in its worktree.
 */
export type Resume = { operation: OperationId, };

/**
 * Where a person has got to in reading an operation's change.
 */
export type Review = { operation: OperationId, revision: number, 
/**
 * By path, the fingerprint that was viewed. A mark counts while it matches the file's.
 */
viewed: { [key in string]: string }, last_look: Look | null, 
/**
 * Not yet sent to the agent.
 */
comments: Array<Comment>, };

export type Risk = "L0" | "L1" | "L2" | "L3" | "L4";

/**
 * How to start an operation.
 */
export type RunSpec = { workspace: WorkspaceId, objective: string, 
/**
 * `claude` unless given.
 */
profile?: string | null, 
/**
 * The branch to start from and land on; the checked-out one unless given.
 */
base?: string | null, 
/**
 * The branch to land on, when `base` is no local branch.
 */
target?: string | null, 
/**
 * The profile's unless given.
 */
permissions?: Permissions | null, 
/**
 * Land on a `commit` verdict. Needs `decide`.
 */
land?: boolean | null, attachments?: Array<Attachment> | null, };

/**
 * A way of running agents, and whether it can be used on this machine.
 */
export type RuntimeInfo = { name: string, label: string, capabilities: Capabilities, readiness: Readiness, version: string | null, 
/**
 * Which account pays, in words.
 */
account: string | null, 
/**
 * What to do, unless it is ready.
 */
fix: string | null, };

export type SaveComment = { operation: OperationId, comment: Comment, };

/**
 * Creates or replaces a profile. With an expected revision of 0, it only creates.
 */
export type SaveProfile = { name: string, runtime: string, role?: string | null, model?: string | null, instructions?: string | null, permissions?: Permissions | null, command?: string | null, };

/**
 * Steers a working agent, or puts it back to work.
 */
export type Say = { operation: OperationId, text: string, attachments?: Array<Attachment> | null, 
/**
 * End the running turn first.
 */
interrupt?: boolean | null, };

/**
 * Sends the note and all pending comments to the agent as one message.
 */
export type SendBack = { operation: OperationId, note?: string | null, };

export type Sender = "person" | "agent" | "reeve";

export type SetCommitMessage = { operation: OperationId, message: string, };

export type SetSettings = { settings: Settings, };

/**
 * The contents of `config.toml` in the data folder.
 */
export type Settings = { theme: Theme, 
/**
 * Percent, from 100 to 200.
 */
scale: number, reduced_motion: boolean, notifications: boolean, 
/**
 * A command line, to which the path is appended. Empty for the system's default.
 */
editor: string, };

export type Side = "old" | "new";

export type Snapshot = { seq: number, workspaces: Array<Workspace>, profiles: Array<Profile>, 
/**
 * Every one that has not ended and the latest 50 that have, newest first.
 */
operations: Array<Operation>, activity: Array<Activity>, terminals: Array<Terminal>, settings: Settings, };

/**
 * As `operation.start`, with a program of the caller's as the agent, or further checks.
 */
export type StartCustomOperation = { run: RunSpec, command?: string | null, checks?: Array<string> | null, };

/**
 * Makes a fresh sample repository, and starts scripted agents in it.
 */
export type StartDemo = Record<symbol, never>;

export type StartOperation = { run: RunSpec, };

/**
 * Starts the workspace's `preview` command in the operation's worktree, or returns the one that runs.
 */
export type StartPreview = { operation: OperationId, };

export type Status = "queued" | "running" | "blocked" | "verifying" | "review" | "landing" | "landed" | "completed" | "failed" | "cancelled" | "interrupted";

export type StatusReport = { pid: number, version: string, protocol: number, home: string, started_at: number, 
/**
 * Operations that are moving or blocked.
 */
active: number, 
/**
 * The journal's last event.
 */
seq: number, };

export type Step = { kind: StepKind, status: StepStatus, instances: Array<InstanceId>, };

export type StepKind = "agent" | "gate" | "land";

export type StepStatus = "pending" | "active" | "waiting" | "done" | "failed";

/**
 * Interrupts what is running and exits. The connection closes when the supervisor has gone.
 */
export type Stop = Record<symbol, never>;

/**
 * Ends the operation's preview, if it has one.
 */
export type StopPreview = { operation: OperationId, };

export type Subject = { "kind": "command", command: string, cwd: string | null, } | { "kind": "edit", files: Array<FileEdit>, } | { "kind": "tool", name: string, input: string, } | { "kind": "question", questions: Array<Question>, } | { "kind": "landing", checkpoint: Oid, };

/**
 * A program in a PTY whose screen the supervisor keeps. It lasts until it is closed or the supervisor ends.
 */
export type Terminal = { id: TerminalId, kind: TerminalKind, workspace: WorkspaceId, 
/**
 * Null for a shell in the workspace's own checkout.
 */
operation: OperationId | null, title: string, 
/**
 * Where a preview listens.
 */
url: string | null, 
/**
 * Set once its program has ended.
 */
exit_code: number | null, };

export type TerminalId = string;

export type TerminalKind = "shell" | "agent" | "preview";

/**
 * `data` is base64.
 */
export type TerminalOutput = { "kind": "screen", attachment: number, cols: number, rows: number, data: string, } | { "kind": "data", data: string, } | { "kind": "exit", code: number, };

export type Theme = "system" | "dark" | "light" | "high_contrast";

export type ToolKind = "command" | "edit" | "read" | "other";

export type ToolStatus = "running" | "done" | "failed";

/**
 * A stretch of an operation's transcript file.
 */
export type TranscriptPage = { entries: Array<Entry>, 
/**
 * The offset of the first entry; 0 at the very beginning.
 */
start: number, 
/**
 * The offset to follow from next.
 */
end: number, };

/**
 * Progress of trying settings on the target branch: every command so far, with its state.
 */
export type Trial = { checks: Array<CheckRun>, };

/**
 * Runs the set-up and checks of this TOML on the checked-out branch, as the gate would. Saves nothing.
 */
export type TrySettings = { workspace: WorkspaceId, text: string, };

/**
 * What `state.follow` sends: a snapshot, then every change after it with no gap.
 */
export type Update = { "kind": "snapshot" } & Snapshot | { "kind": "changed", seq: number, records: Array<Written>, } | { "kind": "activity", activity: Array<Activity>, } | { "kind": "terminals", terminals: Array<Terminal>, } | { "kind": "settings", settings: Settings, };

export type Usage = { 
/**
 * Cached ones included.
 */
input_tokens: number, cached_tokens: number, output_tokens: number, 
/**
 * Null when unknown, which is not zero.
 */
cost_usd: number | null, };

/**
 * The gate's decision on one tree.
 */
export type Verdict = { decision: Decision, risk: Risk, 
/**
 * The tree that was checked, and the only one that can land.
 */
tree: Oid, 
/**
 * The target's commit that the change was merged onto.
 */
onto: Oid, 
/**
 * The commit of the checkpoint that was judged.
 */
checkpoint: Oid, 
/**
 * The commit message as the repository's hooks left it.
 */
message: string, 
/**
 * Names the policy and the message that went in, so that a verdict can be told to be stale.
 */
inputs: string, 
/**
 * Everything that stands against `commit`, the strictest first.
 */
reasons: Array<Reason>, findings: Array<Finding>, checks: Array<CheckRun>, at: number, };

export type Verify = "auto" | "manual";

/**
 * Judges the worktree as it is now. A terminal agent is ended first.
 */
export type VerifyOperation = { operation: OperationId, };

/**
 * A repository, identified by its common git directory.
 */
export type Workspace = { id: WorkspaceId, revision: number, name: string, 
/**
 * The main checkout, or the git directory of a bare repository.
 */
path: string, git_dir: string, 
/**
 * The sample repository of `reeve demo`.
 */
demo: boolean, created_at: number, };

/**
 * What a workspace looks like on disk right now.
 */
export type WorkspaceDetails = { 
/**
 * The checked-out branch; null when HEAD is detached.
 */
branch: string | null, 
/**
 * Local branches, the most recently changed first.
 */
branches: Array<string>, 
/**
 * What applies to `branch`: the repository's settings under the user's private ones.
 */
policy: Policy, private_path: string, 
/**
 * The private settings as TOML; empty if there are none.
 */
private_text: string, 
/**
 * Why no run can start here, such as a read-only or missing repository or a malformed config.
 */
problem: ApiError | null, };

export type WorkspaceId = string;

/**
 * `data` is base64. Inputs on one connection keep their order.
 */
export type WriteTerminal = { terminal: TerminalId, data: string, };

export type Written = { "kind": "workspace", "record": Workspace } | { "kind": "workspace_removed", "record": WorkspaceId } | { "kind": "profile", "record": Profile } | { "kind": "profile_removed", "record": string } | { "kind": "operation", "record": Operation } | { "kind": "review", "record": Review };

export interface Commands {
  "status": { params: GetStatus; reply: StatusReport };
  "stop": { params: Stop; reply: null };
  "doctor": { params: Doctor; reply: Diagnosis };
  "stream.cancel": { params: CancelStream; reply: null };
  "journal.list": { params: ListJournal; reply: Array<JournalEntry> };
  "settings.set": { params: SetSettings; reply: Settings };
  "demo.start": { params: StartDemo; reply: Demo };
  "workspace.add": { params: AddWorkspace; reply: Workspace };
  "workspace.find": { params: FindWorkspace; reply: Workspace | null };
  "workspace.list": { params: ListWorkspaces; reply: Array<Workspace> };
  "workspace.remove": { params: RemoveWorkspace; reply: null };
  "workspace.inspect": { params: InspectWorkspace; reply: WorkspaceDetails };
  "workspace.files": { params: FindFiles; reply: Array<string> };
  "workspace.propose": { params: ProposeSettings; reply: Proposal };
  "workspace.configure": { params: ConfigureWorkspace; reply: WorkspaceDetails };
  "profile.list": { params: ListProfiles; reply: Array<Profile> };
  "profile.save": { params: SaveProfile; reply: Profile };
  "profile.remove": { params: RemoveProfile; reply: null };
  "operation.start": { params: StartOperation; reply: Operation };
  "operation.start_custom": { params: StartCustomOperation; reply: Operation };
  "operation.get": { params: GetOperation; reply: Operation };
  "operation.list": { params: ListOperations; reply: Array<Operation> };
  "operation.say": { params: Say; reply: Operation };
  "operation.halt": { params: HaltOperation; reply: Operation };
  "operation.resume": { params: Resume; reply: Operation };
  "operation.verify": { params: VerifyOperation; reply: Operation };
  "operation.set_message": { params: SetCommitMessage; reply: Operation };
  "operation.approve": { params: ApproveOperation; reply: Operation };
  "operation.land": { params: Land; reply: Operation };
  "approval.answer": { params: AnswerApproval; reply: Operation };
  "transcript.read": { params: ReadTranscript; reply: TranscriptPage };
  "artifact.put": { params: PutArtifact; reply: ArtifactId };
  "artifact.get": { params: GetArtifact; reply: Content };
  "diff.list": { params: ListDiff; reply: Diff };
  "diff.file": { params: DiffFile; reply: FileDiff };
  "diff.blob": { params: GetBlob; reply: Content };
  "diff.patch": { params: GetPatch; reply: Content };
  "review.get": { params: GetReview; reply: Review };
  "review.mark": { params: MarkViewed; reply: Review };
  "review.look": { params: RecordLook; reply: Review };
  "review.comment": { params: SaveComment; reply: Review };
  "review.uncomment": { params: RemoveComment; reply: Review };
  "review.send": { params: SendBack; reply: Operation };
  "terminal.open": { params: OpenTerminal; reply: Terminal };
  "terminal.preview": { params: StartPreview; reply: Terminal };
  "terminal.stop_preview": { params: StopPreview; reply: null };
  "terminal.list": { params: ListTerminals; reply: Array<Terminal> };
  "terminal.ack": { params: AckTerminal; reply: null };
  "terminal.input": { params: WriteTerminal; reply: null };
  "terminal.resize": { params: ResizeTerminal; reply: null };
  "terminal.close": { params: CloseTerminal; reply: null };
}

export interface Streams {
  "state.follow": { params: FollowState; item: Update };
  "workspace.try": { params: TrySettings; item: Trial };
  "transcript.follow": { params: FollowTranscript; item: TranscriptPage };
  "terminal.attach": { params: AttachTerminal; item: TerminalOutput };
}
