// Generated from the Rust contracts by `scripts/contracts`. Do not edit.

/**
 * What a confined process gets beyond, or short of, the usual.
 */
export type Access = { 
/**
 * Absolute paths, or ones that start with `~/`.
 */
read: Array<string>, write: Array<string>, 
/**
 * No network. An agent still reaches its model.
 */
offline: boolean, 
/**
 * Secrets, of the keyring or the environment, that it gets as variables.
 */
secrets: Array<string>, };

/**
 * A login or key that agents have used.
 */
export type Account = { id: string, runtime: string, label: string, subscription: boolean, 
/**
 * Empty unless its runtime reports one.
 */
quota: Array<Quota>, 
/**
 * Its runs wait until then, because the provider refused them.
 */
parked_until: number | null, seen_at: number, };

/**
 * Says that this many more items of an attachment have been drawn. Output waits while too many have not.
 */
export type AckTerminal = { terminal: TerminalId, attachment: number, items: number, };

/**
 * What the evidence loop can do.
 */
export type Action = "read" | "run_checks" | "rerun" | "test_target" | "target_tests" | "new_tests";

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
stat: DiffStat | null, 
/**
 * Of its agent's processes, to the nearest 16 MiB.
 */
memory_bytes: number | null, processes: number | null, };

/**
 * Any folder inside the repository will do. Adding a known repository returns it.
 */
export type AddWorkspace = { path: string, };

export type Answer = { "kind": "allow" } | { "kind": "allow_for_run" } | { "kind": "deny", reason: string | null, } | { "kind": "reply", answers: Array<string>, } | { "kind": "raise", limit: number, };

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
 * The instance that waits, unless this is about a landing or a budget.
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
 * The worktree is gone, and what existed only there is saved.
 */
export type Archive = { at: number, saved_files: number, saved_bytes: number, 
/**
 * Ignored folders of dependencies and caches, which `setup` and the build make again.
 */
dropped: Array<string>, };

/**
 * Stops its processes, saves what exists only in its worktree, and removes that. Replies when it is done.
 */
export type ArchiveOperation = { operation: OperationId, };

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

/**
 * Changes that the merge queue checked as one tree, and landed in one move of the target.
 */
export type Batch = { tree: Oid, commit: Oid, 
/**
 * In the order of their commits.
 */
operations: Array<OperationId>, };

export type Blob = { id: Oid, 
/**
 * In git's octal: `100644`, `100755`, `120000` (a link) or `160000` (a submodule, which has no content).
 */
mode: string, };

/**
 * Null is no limit. Memory and processes are limits of an instance alone.
 */
export type Budget = { usd?: number | null, tokens?: number | null, time_ms?: number | null, memory_bytes?: number | null, processes?: number | null, };

/**
 * Their money limits leave out what a subscription covers.
 */
export type Budgets = { 
/**
 * Where the profile sets none.
 */
instance: Budget, 
/**
 * Where the run sets none.
 */
run: Budget, day: Budget, };

/**
 * Ends one of this connection's streams, by its request's id. Any connection may.
 */
export type CancelStream = { stream: number, };

/**
 * One limit, in the unit of its measure.
 */
export type Cap = { scope: Scope, measure: Measure, limit: number, };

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
model: boolean, reports_cost: boolean, reports_tokens: boolean, 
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
 * Oldest first. The oldest expire, so the first need not be number 1.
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

export type Check = { name: string, run: string, timeout_ms: number, access: Access, 
/**
 * Its JUnit report: a path or a shell pattern.
 */
junit: string | null, };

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
log: ArtifactId | null, 
/**
 * What to grant, if it looks as if the sandbox made it fail.
 */
hint: string | null, 
/**
 * Null without a report.
 */
tests: TestSummary | null, };

export type CheckStatus = "pending" | "running" | "passed" | "failed" | "failing_on_target" | "timed_out" | "not_run" | "flaky";

export type Checkpoint = { 
/**
 * Counts from 1.
 */
number: number, commit: Oid, tree: Oid, at: number, 
/**
 * New files over the size limit. They are in the worktree alone, and would not land.
 */
left_out: Array<string>, 
/**
 * It came of a rewind to the checkpoint with this number.
 */
rewound_to: number | null, };

/**
 * Ends a best-of-N run's wait, and takes this entrant's change.
 */
export type Choose = { operation: OperationId, entrant: OperationId, };

/**
 * Work on an operation's worktree that was asked for and is not done yet. It outlasts a crash.
 */
export type Chore = { "kind": "save" } | { "kind": "rewind", checkpoint: number, } | { "kind": "archive" } | { "kind": "restore" };

/**
 * Something that the agent said, beside what the supervisor measured.
 */
export type Claim = { claimed: string, measured: string, support: Support, };

/**
 * A conflict that is coming: the two would not merge as they are now.
 */
export type Clash = { operation: OperationId, 
/**
 * The first 20.
 */
paths: Array<string>, };

/**
 * Archives every landed or completed run now, and drops what has expired.
 */
export type CleanDisk = Record<symbol, never>;

export type Cleanup = { archived: Array<OperationId>, 
/**
 * Why others were left as they are.
 */
kept: Array<string>, };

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
 * The target's commit in the verdict that they saw.
 */
onto: Oid | null, 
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

export type Criterion = { text: string, 
/**
 * Checks and tests that the supervisor saw pass. With none, it is open.
 */
evidence: Array<string>, };

/**
 * What the checks showed with tests and source from different sides. Null where that was not tried.
 */
export type CrossChecks = { target_tests_pass: boolean | null, new_tests_fail: boolean | null, };

export type Damage = "edited" | "removed" | "reordered" | "cut_tail" | "no_head" | "corrupt";

/**
 * The strictest first.
 */
export type Decision = "reject" | "needs_more_info" | "sandbox_only" | "needs_approval" | "commit";

export type Demo = { workspace: Workspace, operations: Array<Operation>, };

export type Diagnosis = { home: string, log: string, 
/**
 * Git, the sandbox, the settings file and the keyring.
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
 * In bytes on disk.
 */
export type DiskReport = { total: number, 
/**
 * Left on the data folder's file system.
 */
free: number, database: number, backups: number, artifacts: number, logs: number, 
/**
 * Spare worktrees, and the gate's checkouts.
 */
temporary: number, 
/**
 * All runs together.
 */
runs_total: number, 
/**
 * The largest first; at most 200.
 */
runs: Array<RunDisk>, };

/**
 * Looks afresh at git, the sandbox and each runtime.
 */
export type Doctor = Record<symbol, never>;

/**
 * What the evidence leaves open, from 0 to 1. It can only ever escalate.
 */
export type Doubt = { score: number, 
/**
 * A score above this needs a person.
 */
threshold: number, parts: Array<DoubtPart>, };

export type DoubtPart = { source: DoubtSource, weight: number, detail: string, };

export type DoubtSource = "missing_result" | "unsupported_claim" | "contradiction" | "unmatched_policy" | "stale_source" | "flaky_tool";

/**
 * Something done to the world outside the database.
 */
export type Effect = { "kind": "worktree" } | { "kind": "setup" } | { "kind": "spawn", instance: InstanceId, } | { "kind": "checkpoint" } | { "kind": "gate" } | { "kind": "landing", onto: Oid, commit: Oid, 
/**
 * Where the target moves to, if other changes land after this one in the same move.
 */
head: Oid | null, } | { "kind": "merge" } | { "kind": "rewind" } | { "kind": "removal" } | { "kind": "restore" };

export type EffectId = string;

/**
 * One of the runs that a best-of-N run chooses from.
 */
export type Entrant = { operation: OperationId, profile: string, status: Status, decision: Decision | null, risk: Risk | null, stat: DiffStat, usage: Usage, worked_ms: number, };

export type Entry = { at: number, } & ({ "kind": "message", id: string, from: Sender, text: string, attachments: Array<Attachment>, } | { "kind": "thinking", id: string, text: string, } | { "kind": "output", id: string, text: string, } | { "kind": "tool", id: string, tool: ToolKind, name: string, 
/**
 * The command, the path or a short form of the input.
 */
summary: string, status: ToolStatus, edits: Array<FileEdit>, output: string | null, exit_code: number | null, } | { "kind": "answered", approval: ApprovalId, subject: Subject, answer: Answer, } | { "kind": "checkpoint", number: number, commit: Oid, } | { "kind": "verdict", decision: Decision, risk: Risk, summary: string, } | { "kind": "notice", level: Level, text: string, });

/**
 * A DSSE envelope around an in-toto statement, whose predicate is an [`Attested`].
 */
export type Envelope = { payloadType: string, 
/**
 * In base64.
 */
payload: string, signatures: Array<Signature>, };

export type ErrorCode = "invalid_request" | "unknown_command" | "unsupported_version" | "too_large" | "forbidden" | "not_found" | "ambiguous_id" | "already_exists" | "revision_conflict" | "key_reused" | "wrong_state" | "already_answered" | "change_differs" | "limit_reached" | "not_a_repository" | "no_commits" | "read_only_workspace" | "unknown_base" | "unknown_profile" | "invalid_config" | "runtime_not_installed" | "not_logged_in" | "rate_limited" | "agent_failed" | "setup_failed" | "sandbox_unavailable" | "worktree_missing" | "git_failed" | "not_approved" | "landing_blocked" | "corrupt_artifact" | "keyring_unavailable" | "migration_failed" | "storage" | "unavailable" | "internal" | "unknown";

/**
 * A state change.
 */
export type Event = { "type": "workspace_added", workspace: Workspace, } | { "type": "workspace_removed", workspace: WorkspaceId, } | { "type": "workspace_configured", workspace: WorkspaceId, digest: string, } | { "type": "profile_saved", profile: Profile, } | { "type": "profile_removed", name: string, } | { "type": "review_changed", revision: number, } | { "type": "workspace_trusted", workspace: WorkspaceId, trusted: boolean, } | { "type": "secret_saved", name: string, } | { "type": "secret_removed", name: string, } | { "type": "account_changed", account: Account, } | { "type": "tail_lost", seq: number, hash: string, } | { "type": "effect_intended", id: EffectId, effect: Effect, } | { "type": "effect_ended", id: EffectId, outcome: Outcome, } | { "type": "operation_started", record: Operation, } | { "type": "status_changed", status: Status, failure: ApiError | null, } | { "type": "worktree_prepared", tree: Oid, copied: Array<string>, } | { "type": "message_queued", message: Message, } | { "type": "message_delivered", message: MessageId, } | { "type": "halt_requested", halt: Halt, } | { "type": "instance_started", instance: Instance, } | { "type": "instance_ready", instance: InstanceId, version: string | null, account: string | null, model: string | null, subscription: boolean, } | { "type": "instance_progressed", instance: InstanceId, usage: Usage, session: string | null, } | { "type": "instance_ended", instance: InstanceId, status: InstanceStatus, } | { "type": "approval_opened", approval: Approval, } | { "type": "approval_closed", approval: ApprovalId, answer: Answer | null, by: string | null, } | { "type": "checkpoint_taken", checkpoint: Checkpoint, stat: DiffStat, } | { "type": "checks_progressed", checks: Array<CheckRun>, } | { "type": "verdict_reached", verdict: Verdict, } | { "type": "consent_given", consent: Consent, } | { "type": "commit_message_set", message: string, } | { "type": "landing_wanted", land: boolean, } | { "type": "landed", commit: Oid, } | { "type": "budget_neared", gauge: Gauge, } | { "type": "budget_raised", cap: Cap, } | { "type": "scheduled", priority: number, after: OperationId | null, } | { "type": "wait_changed", waiting: Wait | null, } | { "type": "base_moved", base: Oid, } | { "type": "instance_parked", instance: InstanceId, } | { "type": "silence_changed", since: number | null, } | { "type": "conversation_dropped" } | { "type": "checkpoints_expired", before: number, } | { "type": "chore_wanted", chore: Chore, } | { "type": "chore_ended", failure: ApiError | null, } | { "type": "archived", archive: Archive, } | { "type": "restored" } | { "type": "recovery_noted", recovered: Recovered, } | { "type": "handoff_resolved", handoff: Handoff, } | { "type": "clashes_forecast", clashes: Array<Clash>, } | { "type": "entrants_ranked", entrants: Array<Entrant>, } | { "type": "entrant_chosen", entrant: OperationId, } | { "type": "winner_chosen", winner: OperationId, profile: string, changes: Array<Change>, instances: Array<Instance>, handoffs: Array<Handoff>, } | { "type": "competition_ended", won: boolean, };

export type EvidencePolicy = { 
/**
 * Tests, or whole checks, that are known to be flaky.
 */
quarantine: Array<string>, 
/**
 * Paths, and values, that look like credentials and are none.
 */
allow_secrets: Array<string>, allow_override: boolean, max_doubt: number, 
/**
 * Run a failed check again, and on the target.
 */
follow_up: boolean, 
/**
 * Run the target's tests on the new source, and the new tests on the old.
 */
cross_check: boolean, 
/**
 * Check in a layer over a checkout of the target that has been built.
 */
warm: boolean, };

export type EvidenceStep = { action: Action, 
/**
 * The check that it is about, if it is about one.
 */
check: string | null, 
/**
 * What it showed, in words.
 */
outcome: string, 
/**
 * The score after it.
 */
doubt: number, duration_ms: number, };

export type FailureKind = "new" | "old" | "flaky" | "quarantined";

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

export type Finding = { rule: string, path: string | null, line: number | null, 
/**
 * Which file `line` counts in: `old` for code that has gone. Null without a line.
 */
side: Side | null, message: string, 
/**
 * The code in question, on one line.
 */
evidence: string | null, 
/**
 * What it makes the risk at least.
 */
risk: Risk | null, 
/**
 * It rejects the change.
 */
rejects: boolean, };

export type FollowState = Record<symbol, never>;

/**
 * Everything from an offset on, in batches, as it is written. The first batch comes at once, even if empty.
 */
export type FollowTranscript = { operation: OperationId, from: number, };

/**
 * A limit, and how much of it is used.
 */
export type Gauge = { used: number, scope: Scope, measure: Measure, limit: number, };

export type GetArtifact = { artifact: ArtifactId, };

/**
 * A blob of up to 10 MiB, such as an image.
 */
export type GetBlob = { operation: OperationId, blob: Oid, };

/**
 * Every limit that applies to it now.
 */
export type GetBudget = { operation: OperationId, };

export type GetDisk = Record<symbol, never>;

export type GetLimits = Record<symbol, never>;

export type GetOperation = { operation: OperationId, };

/**
 * The whole change as a patch for `git apply`, of up to 32 MiB.
 */
export type GetPatch = { operation: OperationId, };

/**
 * Of a run that has a verdict.
 */
export type GetReceipt = { operation: OperationId, };

export type GetRecovery = Record<symbol, never>;

export type GetReview = { operation: OperationId, };

/**
 * The last 30 days unless given; at most 366.
 */
export type GetSpend = { days?: number | null, };

export type GetStatus = Record<symbol, never>;

/**
 * The `warnings` that such a run would start with. Starts nothing.
 */
export type GetWarnings = { workspace: WorkspaceId, profile?: string | null, budget?: Budget | null, };

/**
 * Ways to stop an operation, the mildest first.
 */
export type Halt = "interrupt" | "cancel" | "kill";

/**
 * Replies when its processes have gone and its work is saved.
 */
export type HaltOperation = { operation: OperationId, halt: Halt, };

/**
 * What an instance says of its own work. None of it is evidence.
 */
export type Handoff = { id: HandoffId, 
/**
 * `rejected` if it could not be read.
 */
status: HandoffStatus, instance: InstanceId, report: HandoffReport | null, 
/**
 * Why it could not be read.
 */
problem: string | null, at: number, };

export type HandoffId = string;

export type HandoffOutcome = "done" | "changes_requested" | "blocked";

export type HandoffReport = { outcome: HandoffOutcome, summary: string, decisions: Array<string>, blockers: Array<string>, 
/**
 * Those that it says are met.
 */
criteria: Array<string>, 
/**
 * Paths that it cites.
 */
artifacts: Array<string>, 
/**
 * Paths that it says it changed.
 */
changed: Array<string>, verifications: Array<Verification>, next_action: string | null, };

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
session: string | null, started_at: number, ended_at: number | null, model: string | null, 
/**
 * A subscription covers it, so its cost is what it would have been.
 */
subscription: boolean, 
/**
 * Time that it worked, up to `counted_at`. Waiting for a person, or paused, does not count.
 */
worked_ms: number, counted_at: number | null, 
/**
 * The provider's rate or usage limit ended it.
 */
parked: boolean, };

export type InstanceId = string;

export type InstanceStatus = "starting" | "running" | "blocked" | "completed" | "failed" | "cancelled" | "lost" | "paused";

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

export type JournalProblem = { kind: Damage, 
/**
 * The first event that it concerns.
 */
seq: number, message: string, };

export type JournalReport = { intact: boolean, events: number, 
/**
 * The last entry's hash.
 */
head: string, 
/**
 * The first 100.
 */
problems: Array<JournalProblem>, };

/**
 * Judges `head` merged with `base`, by the policy of `base`. It makes no run and changes nothing.
 */
export type JudgeBranch = { workspace: WorkspaceId, base: string, head: string, checks?: Array<string> | null, criteria?: Array<string> | null, 
/**
 * Only the static rules: nothing is run.
 */
rules_only?: boolean | null, };

/**
 * Progress of judging a branch. The last item has the verdict.
 */
export type Judging = { checks: Array<CheckRun>, verdict: Verdict | null, };

/**
 * Asks for the landing and replies at once. An operation that is still moving lands when its verdict allows.
 */
export type Land = { operation: OperationId, 
/**
 * The checkpoint that the person saw. Refused if the verdict is about another.
 */
checkpoint?: Oid | null, };

export type Level = "info" | "warning" | "error";

/**
 * The tables of `config.toml` in the data folder, with defaults filled in.
 */
export type Limits = { budget: Budgets, scheduler: Scheduling, storage: Storage, 
/**
 * By model.
 */
prices: { [key in string]: Price }, };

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
limit?: number | null, 
/**
 * Only those that are archived, or only those that are not.
 */
archived?: boolean | null, 
/**
 * The entrants of best-of-N runs too.
 */
entrants?: boolean | null, };

export type ListProfiles = Record<symbol, never>;

export type ListSecrets = Record<symbol, never>;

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

export type Measure = "usd" | "tokens" | "time" | "memory" | "processes";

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
 * What its instances reported, oldest first; the last 20.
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
status_at: number, 
/**
 * Limits that it was started with. They replace those of the settings.
 */
budget: Budget, 
/**
 * Limits of this run and its instances that a person has raised.
 */
raised: Array<Cap>, 
/**
 * Limits of which it has used 80%, as they stood then.
 */
nearing: Array<Gauge>, 
/**
 * What a person should know before it starts, such as a limit that cannot be measured.
 */
warnings: Array<string>, 
/**
 * It was started with no sandbox.
 */
unconfined: boolean, 
/**
 * Higher starts sooner.
 */
priority: number, 
/**
 * It starts once this one has landed or completed.
 */
after: OperationId | null, 
/**
 * Why it is queued and not starting.
 */
waiting: Wait | null, 
/**
 * The status that it was paused in.
 */
paused_in?: Status | null, 
/**
 * Its agent has shown no sign of work since then.
 */
silent_since: number | null, chore: Chore | null, 
/**
 * Why the last chore could not be done.
 */
chore_failure: ApiError | null, 
/**
 * Whatever puts it back to work restores it first.
 */
archived: Archive | null, 
/**
 * Set by a start after a crash, until it goes on, ends or is archived.
 */
recovered: Recovered | null, 
/**
 * Acceptance criteria.
 */
criteria: Array<string>, 
/**
 * Paths that it should stay within.
 */
scope: Array<string>, 
/**
 * Other runs that its worktree would conflict with.
 */
clashes: Array<Clash>, 
/**
 * Of a best-of-N run, the best first.
 */
entrants: Array<Entrant>, 
/**
 * The entrant that a person has asked for.
 */
chosen: OperationId | null, 
/**
 * The entrant whose change it has taken over.
 */
winner: OperationId | null, 
/**
 * The best-of-N run that it is an entrant of.
 */
entrant_of: OperationId | null, 
/**
 * As an entrant, it waits to be chosen and cannot land by itself.
 */
competing: boolean, };

/**
 * In a request, a unique prefix will do.
 */
export type OperationId = string;

export type Outcome = { "kind": "done" } | { "kind": "failed", error: ApiError, } | { "kind": "abandoned" };

/**
 * Replies when its agent's processes are frozen. Set-up or checks that are under way start over on resume.
 */
export type Pause = { operation: OperationId, };

export type Permissions = "ask" | "auto";

/**
 * A workspace's settings, with defaults filled in.
 */
export type Policy = { setup: Array<string>, copy: Array<string>, preview: string | null, checks: Array<Check>, auto_land: boolean, max_risk: Risk, max_rounds: number, verify: Verify, protected: Array<string>, forbidden: Array<string>, 
/**
 * For all of the workspace's runs in one day.
 */
budget: Budget, 
/**
 * For `setup` and `preview`.
 */
setup_access: Access, evidence: EvidencePolicy, };

export type Pool = "all" | "workspace" | "runtime";

/**
 * US dollars for a million tokens.
 */
export type Price = { input: number, cached: number, output: number, };

export type Privacy = "shareable" | "local";

export type Probe = { 
/**
 * `git`, `sandbox`, `settings` or `keyring`.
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
command: string | null, 
/**
 * For each of its instances.
 */
budget: Budget, access: Access, };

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

export type Quota = { 
/**
 * Such as "5 hours".
 */
window: string, used_percent: number, resets_at: number | null, };

/**
 * Sets one limit anew, before or after it is reached. That of a workspace or the day holds until midnight.
 */
export type RaiseBudget = { operation: OperationId, cap: Cap, };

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

export type Receipt = { envelope: Envelope, 
/**
 * The same, for people.
 */
markdown: string, 
/**
 * As PEM.
 */
public_key: string, };

/**
 * Records that the person has looked at this checkpoint.
 */
export type RecordLook = { operation: OperationId, checkpoint: Oid, };

/**
 * What a start after a crash found of one operation.
 */
export type Recovered = { at: number, 
/**
 * Its status when the supervisor ended.
 */
was: Status, 
/**
 * In words, one fact each.
 */
found: Array<string>, };

export type RecoveryReport = { 
/**
 * Those that were cut off and that nobody has dealt with, newest first.
 */
operations: Array<Operation>, 
/**
 * What this start found and did besides, in words.
 */
notes: Array<string>, };

export type RemoveComment = { operation: OperationId, comment: CommentId, };

export type RemoveProfile = { name: string, };

export type RemoveSecret = { name: string, };

/**
 * Takes it off the list and deletes nothing. Adding it again brings its runs back.
 */
export type RemoveWorkspace = { workspace: WorkspaceId, };

export type ResizeTerminal = { terminal: TerminalId, cols: number, rows: number, };

export type RestoreOperation = { operation: OperationId, };

/**
 * Continues a paused, interrupted, failed or cancelled operation in its worktree.
 */
export type Resume = { operation: OperationId, 
/**
 * Give the objective to a new conversation.
 */
fresh?: boolean | null, };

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

/**
 * Stops its agent, takes a checkpoint, and makes the worktree that of an earlier one; 0 is the start.
 */
export type Rewind = { operation: OperationId, checkpoint: number, };

export type Risk = "L0" | "L1" | "L2" | "L3" | "L4";

export type RunDisk = { operation: OperationId, workspace: WorkspaceId, title: string, status: Status, archived: boolean, worktree: number, 
/**
 * Its transcript, conversation, caches and archive.
 */
other: number, };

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
land?: boolean | null, attachments?: Array<Attachment> | null, 
/**
 * Money, tokens and time for the whole run.
 */
budget?: Budget | null, 
/**
 * Higher starts sooner; 0 unless given.
 */
priority?: number | null, 
/**
 * Start once this run has landed or completed, from the target as it is then.
 */
after?: OperationId | null, 
/**
 * Acceptance criteria, each of which needs evidence.
 */
criteria?: Array<string> | null, 
/**
 * Paths that the change should stay within.
 */
scope?: Array<string> | null, 
/**
 * Further profiles that get the same objective. The best change is kept, and they share the budget equally.
 */
rivals?: Array<string> | null, };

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
fix: string | null, subscription: boolean, 
/**
 * The one that it uses unless a profile chooses, if it says.
 */
model: string | null, };

export type SaveComment = { operation: OperationId, comment: Comment, };

/**
 * Creates or replaces a profile. With an expected revision of 0, it only creates.
 */
export type SaveProfile = { name: string, runtime: string, role?: string | null, model?: string | null, instructions?: string | null, permissions?: Permissions | null, command?: string | null, 
/**
 * These two stay as they are unless given.
 */
budget?: Budget | null, access?: Access | null, };

/**
 * Steers a working agent, or puts it back to work.
 */
export type Say = { operation: OperationId, text: string, attachments?: Array<Attachment> | null, 
/**
 * End the running turn first.
 */
interrupt?: boolean | null, };

export type Schedule = { operation: OperationId, priority?: number | null, 
/**
 * Stop waiting for the run that it follows, or for its account's limit to reset.
 */
now?: boolean | null, };

export type Scheduling = { 
/**
 * Agents that work at once.
 */
max_agents: number, max_per_workspace: number | null, 
/**
 * By runtime.
 */
max_per_runtime: { [key in string]: number }, 
/**
 * While the machine has less, no further agent starts.
 */
min_free_memory_bytes: number, 
/**
 * An agent that shows no sign of work for this long is flagged.
 */
silent_after_ms: number, };

/**
 * What a budget is counted over.
 */
export type Scope = "instance" | "run" | "workspace" | "day";

/**
 * Its value is in the system's keyring, and no command returns it.
 */
export type Secret = { 
/**
 * The variable that it becomes.
 */
name: string, saved_at: number, };

/**
 * Sends the note and all pending comments to the agent as one message.
 */
export type SendBack = { operation: OperationId, note?: string | null, };

export type Sender = "person" | "agent" | "reeve";

export type SetCommitMessage = { operation: OperationId, message: string, };

export type SetLimits = { limits: Limits, };

/**
 * Saves it in the system's keyring. With no key, so that not even a digest of the value is stored.
 */
export type SetSecret = { name: string, value: string, };

export type SetSettings = { settings: Settings, };

/**
 * The top-level keys of `config.toml` in the data folder.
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

export type Signature = { 
/**
 * The Ed25519 public key, in hex.
 */
keyid: string, 
/**
 * In base64.
 */
sig: string, };

export type Snapshot = { seq: number, workspaces: Array<Workspace>, profiles: Array<Profile>, 
/**
 * Every one that has neither ended nor been archived, and the latest 50 others, newest first.
 */
operations: Array<Operation>, activity: Array<Activity>, terminals: Array<Terminal>, settings: Settings, };

/**
 * What the agents of one profile spent in one workspace on one day.
 */
export type Spend = { 
/**
 * In the machine's time zone, as YYYY-MM-DD.
 */
day: string, workspace: WorkspaceId, profile: string, 
/**
 * As runtimes reported it.
 */
usd: number, 
/**
 * From the price table, for runtimes that report only tokens. Not part of `usd`.
 */
estimated_usd: number, 
/**
 * What the use of a subscription would have cost. Part of neither.
 */
subscription_usd: number, tokens: number, time_ms: number, 
/**
 * Instances whose cost is unknown, and so is in none of the sums.
 */
unpriced: number, };

export type SpendReport = { 
/**
 * Every day of the period, oldest first; the last is today.
 */
days: Array<string>, spend: Array<Spend>, 
/**
 * Today's limits over all runs.
 */
gauges: Array<Gauge>, accounts: Array<Account>, };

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

export type Status = "queued" | "running" | "blocked" | "verifying" | "review" | "landing" | "landed" | "completed" | "failed" | "cancelled" | "interrupted" | "paused";

export type StatusReport = { pid: number, version: string, protocol: number, home: string, started_at: number, 
/**
 * Operations that are moving, blocked or paused.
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

export type Storage = { 
/**
 * Keep a checkout of each large repository ready for its next run.
 */
spare_worktrees: boolean, 
/**
 * When landed and completed runs are archived. Null for never.
 */
archive_after_ms: number | null, 
/**
 * A checkpoint leaves out a new file that is larger.
 */
max_file_bytes: number, 
/**
 * Of one run. Older ones expire.
 */
max_checkpoints: number, 
/**
 * The output of checks, and attachments, together. The oldest expire.
 */
max_artifacts_bytes: number, };

export type Subject = { "kind": "command", command: string, cwd: string | null, } | { "kind": "edit", files: Array<FileEdit>, } | { "kind": "tool", name: string, input: string, } | { "kind": "question", questions: Array<Question>, } | { "kind": "landing", checkpoint: Oid, } | { "kind": "budget", gauge: Gauge, proposed: number, };

export type Support = "supported" | "unsupported" | "contradicted";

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

export type TestFailure = { name: string, kind: FailureKind, message: string, };

/**
 * From a check's JUnit report.
 */
export type TestSummary = { passed: number, failed: number, skipped: number, 
/**
 * The first 50, new ones first.
 */
failures: Array<TestFailure>, };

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

export type TrustWorkspace = { workspace: WorkspaceId, trusted: boolean, };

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
cost_usd: number | null, 
/**
 * Where `cost_usd` is unknown: the cost by the price table.
 */
estimated_usd: number | null, };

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
reasons: Array<Reason>, findings: Array<Finding>, checks: Array<CheckRun>, at: number, doubt: Doubt, 
/**
 * What the evidence loop did, in order.
 */
steps: Array<EvidenceStep>, claims: Array<Claim>, criteria: Array<Criterion>, cross: CrossChecks, 
/**
 * What it could not look at, or let pass.
 */
notes: Array<string>, 
/**
 * The policy lets nobody override a rejection.
 */
is_final: boolean, 
/**
 * The checks ran on the tree of this batch, which holds `tree` and the changes after it.
 */
batch: Batch | null, };

export type Verification = { 
/**
 * A check's name or a command line. Empty if it names only a tool.
 */
command: string, tool: string | null, passed: boolean, };

export type Verify = "auto" | "manual";

/**
 * Recomputes every hash, and compares the end with the head that is kept outside the database.
 */
export type VerifyJournal = Record<symbol, never>;

/**
 * Judges the worktree as it is now. A terminal agent is ended first.
 */
export type VerifyOperation = { operation: OperationId, };

export type Wait = { "kind": "after", operation: OperationId, } | { "kind": "slot", limit: number, of: Pool, } | { "kind": "memory" } | { "kind": "account", until: number, };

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
demo: boolean, created_at: number, 
/**
 * Its own agent hooks and MCP servers may run, and its policy may grant access.
 */
trusted: boolean, };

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
problem: ApiError | null, 
/**
 * Files of the repository that would take effect if it were trusted.
 */
needs_trust: Array<string>, };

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
  "journal.verify": { params: VerifyJournal; reply: JournalReport };
  "recovery.get": { params: GetRecovery; reply: RecoveryReport };
  "limits.get": { params: GetLimits; reply: Limits };
  "limits.set": { params: SetLimits; reply: Limits };
  "spend.get": { params: GetSpend; reply: SpendReport };
  "disk.get": { params: GetDisk; reply: DiskReport };
  "disk.clean": { params: CleanDisk; reply: Cleanup };
  "secret.list": { params: ListSecrets; reply: Array<Secret> };
  "secret.set": { params: SetSecret; reply: Secret };
  "secret.remove": { params: RemoveSecret; reply: null };
  "settings.set": { params: SetSettings; reply: Settings };
  "demo.start": { params: StartDemo; reply: Demo };
  "workspace.add": { params: AddWorkspace; reply: Workspace };
  "workspace.find": { params: FindWorkspace; reply: Workspace | null };
  "workspace.list": { params: ListWorkspaces; reply: Array<Workspace> };
  "workspace.remove": { params: RemoveWorkspace; reply: null };
  "workspace.trust": { params: TrustWorkspace; reply: Workspace };
  "workspace.inspect": { params: InspectWorkspace; reply: WorkspaceDetails };
  "workspace.files": { params: FindFiles; reply: Array<string> };
  "workspace.propose": { params: ProposeSettings; reply: Proposal };
  "workspace.configure": { params: ConfigureWorkspace; reply: WorkspaceDetails };
  "profile.list": { params: ListProfiles; reply: Array<Profile> };
  "profile.save": { params: SaveProfile; reply: Profile };
  "profile.remove": { params: RemoveProfile; reply: null };
  "operation.start": { params: StartOperation; reply: Operation };
  "operation.start_custom": { params: StartCustomOperation; reply: Operation };
  "operation.warnings": { params: GetWarnings; reply: Array<string> };
  "operation.get": { params: GetOperation; reply: Operation };
  "operation.list": { params: ListOperations; reply: Array<Operation> };
  "operation.say": { params: Say; reply: Operation };
  "operation.halt": { params: HaltOperation; reply: Operation };
  "operation.pause": { params: Pause; reply: Operation };
  "operation.resume": { params: Resume; reply: Operation };
  "operation.schedule": { params: Schedule; reply: Operation };
  "operation.budget": { params: GetBudget; reply: Array<Gauge> };
  "operation.raise": { params: RaiseBudget; reply: Operation };
  "operation.rewind": { params: Rewind; reply: Operation };
  "operation.archive": { params: ArchiveOperation; reply: Operation };
  "operation.restore": { params: RestoreOperation; reply: Operation };
  "operation.verify": { params: VerifyOperation; reply: Operation };
  "operation.choose": { params: Choose; reply: Operation };
  "receipt.get": { params: GetReceipt; reply: Receipt };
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
  "gate.judge": { params: JudgeBranch; item: Judging };
  "transcript.follow": { params: FollowTranscript; item: TranscriptPage };
  "terminal.attach": { params: AttachTerminal; item: TerminalOutput };
}
