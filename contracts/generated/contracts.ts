// Generated from the Rust contracts by `scripts/contracts`. Do not edit.

/**
 * Fails with `revision_conflict` if one of its pages has changed since it was drafted.
 */
export type AcceptChangeset = { workspace?: WorkspaceId | null, changeset: string, 
/**
 * Replace such pages all the same.
 */
overwrite?: boolean | null, };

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
 * Labels a run's change, or else what `head` changes from `base`, and keeps its commits.
 */
export type AddCase = { workspace: WorkspaceId, operation?: OperationId | null, base?: string | null, head?: string | null, label: Label, note?: string | null, };

/**
 * Takes the usual JSON, `{"mcpServers": {NAME: {...}}}` or just its inner object, and gives the servers that it held.
 * A key that is written out is refused: it must be `${NAME}`.
 */
export type AddMcpServers = { text: string, replace?: boolean | null, };

/**
 * Checks a GGUF file and serves it from where it is.
 */
export type AddModel = { 
/**
 * Absolute.
 */
path: string, 
/**
 * Made from the file's name unless given.
 */
name?: string | null, 
/**
 * Tokens. What the model was trained for, up to 32,768, unless given.
 */
context?: number | null, };

/**
 * Saves a manifest in the data folder. `file` is its name in errors.
 */
export type AddRuntime = { file: string, text: string, replace?: boolean | null, };

/**
 * Copies a folder that holds a `SKILL.md`, or each such folder within it, into the library.
 */
export type AddSkills = { path: string, replace?: boolean | null, };

/**
 * Starts a job that takes snapshots of these files and folders, given by absolute path.
 */
export type AddSources = { workspace?: WorkspaceId | null, paths: Array<string>, 
/**
 * Keep them current.
 */
watch?: boolean | null, };

/**
 * With no key, so that not even a digest of the URL is in the database.
 */
export type AddWebhook = { name: string, url: string, 
/**
 * Told from the URL's host unless given.
 */
format?: WebhookFormat | null, 
/**
 * All unless given.
 */
on?: Array<Occasion> | null, workspace?: WorkspaceId | null, };

/**
 * Any folder inside the repository will do. Adding a known repository returns it.
 */
export type AddWorkspace = { path: string, };

export type Answer = { "kind": "allow" } | { "kind": "allow_for_run" } | { "kind": "deny", reason: string | null, } | { "kind": "reply", answers: Array<string>, } | { "kind": "raise", limit: number, } | { "kind": "proceed", permissions: Permissions, };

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
 * The instance that waits, if one does.
 */
instance: InstanceId | null, subject: Subject, 
/**
 * The agent's own words on why. Not verified.
 */
reason: string | null, opened_at: number, 
/**
 * In `smart` mode, what `allow_for_run` would add to the run's grants. Empty if it has no pattern.
 */
patterns: Array<string>, 
/**
 * It is about a file that may hold secrets, so no grant and no mode answers for it.
 */
sensitive: boolean, };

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
land?: boolean | null, 
/**
 * Whether a pull request that this opens is a draft.
 */
draft?: boolean | null, };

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

/**
 * Asks the code map of the checked-out branch.
 */
export type AskCodeMap = { workspace: WorkspaceId, question: CodeQuestion, 
/**
 * A name; for an outline, a file's path from the repository's root.
 */
subject: string, };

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

export type CancelMemoryJob = { workspace?: WorkspaceId | null, job: string, };

/**
 * Stops a download, and keeps what has arrived.
 */
export type CancelPull = { name: string, };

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
terminal: boolean, 
/**
 * It can be given MCP servers.
 */
mcp: boolean, };

/**
 * In a request, a unique prefix will do.
 */
export type CaseId = string;

/**
 * A worktree with its branch, checkpoints and verdict.
 */
export type Change = { id: ChangeId, branch: string, worktree: string, 
/**
 * The commit that the worktree started from.
 */
base: Oid, 
/**
 * Where what is to land begins, if not at `base`: it takes in existing work, or has been restacked.
 */
fork: Oid | null, 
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

/**
 * Writes to pages that commit together.
 */
export type Changeset = { 
/**
 * In a request, a unique prefix will do.
 */
id: string, status: ChangesetStatus, 
/**
 * What it does, in a line.
 */
title: string, provenance: Provenance, edits: Array<PageEdit>, 
/**
 * Pages that its run proposed again, with evidence. Committing it renews them.
 */
confirms: Array<string>, 
/**
 * When its status last changed.
 */
at: number, };

export type ChangesetStatus = "draft" | "held" | "committed" | "discarded" | "rolled_back";

export type Check = { name: string, run: string, timeout_ms: number, access: Access, 
/**
 * Its JUnit report: a path or a shell pattern.
 */
junit: string | null, 
/**
 * It is skipped unless the change touches one of these; `!` leaves paths out. Empty for any change.
 */
paths: Array<string>, when: CheckWhen, 
/**
 * Checks with the same lock never overlap.
 */
lock: string | null, };

export type CheckKind = "setup" | "hook" | "check" | "teardown";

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
tests: TestSummary | null, started_at: number | null, 
/**
 * How long it usually takes here. Null until it has passed once.
 */
expected_ms: number | null, 
/**
 * A phrase: why it is skipped, or what it waits for while it is pending.
 */
note: string | null, };

/**
 * Tries a manifest on a throwaway repository, with real model calls. Each item has all the results so far.
 */
export type CheckRuntime = { 
/**
 * With no `text`, the name of a runtime that has a manifest.
 */
file: string, text?: string | null, model?: string | null, };

export type CheckStatus = "pending" | "running" | "passed" | "failed" | "failing_on_target" | "timed_out" | "not_run" | "flaky" | "skipped" | "deferred";

/**
 * Refuses a manifest that the key did not sign, and one older than this Reeve or than one seen before.
 */
export type CheckUpdates = Record<symbol, never>;

export type CheckWhen = "always" | "land";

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

export type CheckpointMemory = { workspace?: WorkspaceId | null, name: string, };

/**
 * A run that works for another: a branch or a sub-task.
 */
export type Child = { operation: OperationId, purpose: Purpose, title: string, profile: string, status: Status, 
/**
 * The step that it is at, or ended at.
 */
step: string | null, usage: Usage, worked_ms: number, status_at: number, };

/**
 * Ends a best-of-N run's wait, and takes this entrant's change.
 */
export type Choose = { operation: OperationId, entrant: OperationId, };

/**
 * Work on an operation's worktree that was asked for and is not done yet. It outlasts a crash.
 */
export type Chore = { "kind": "save" } | { "kind": "rewind", checkpoint: number, } | { "kind": "archive" } | { "kind": "restore" } | { "kind": "sync" };

/**
 * A check run or a commit status.
 */
export type CiCheck = { 
/**
 * Unique among a pull request's checks and comments.
 */
id: string, name: string, status: CiStatus, 
/**
 * Of a failure; at most 500 bytes.
 */
summary: string, url: string | null, 
/**
 * The GitHub Actions job that has its log.
 */
job: number | null, 
/**
 * The agent has been given it, or a person has dismissed it.
 */
sent: boolean, };

export type CiStatus = "pending" | "passed" | "failed" | "skipped";

export type Citation = { kind: CitationKind, 
/**
 * From the repository's root, or a source's path.
 */
path: string, 
/**
 * Lines count from 1 and include the last. They follow the text when it moves.
 */
start: number, end: number, 
/**
 * The lines as they were when cited.
 */
quote: string, 
/**
 * How often the file held those lines then, so that an edit to one of several copies shows.
 */
copies: number, 
/**
 * Of code: the branch that it is compared with.
 */
branch: string | null, 
/**
 * Of a source: the digest of the snapshot that was cited.
 */
snapshot: string | null, 
/**
 * The lines have changed or gone.
 */
stale: boolean, };

export type CitationKind = "code" | "source";

/**
 * Lines to cite: of a file in the repository, or else of a source.
 */
export type CitedSpan = { path: string, start: number, end: number, };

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

export type CodeAnswer = { 
/**
 * The commit that was mapped.
 */
commit: Oid, 
/**
 * The first 200.
 */
places: Array<CodePlace>, more: boolean, 
/**
 * Files that had to be parsed for this answer.
 */
parsed: number, skipped: Array<SkippedFile>, };

export type CodePlace = { path: string, name: string, 
/**
 * Such as `function`, `class` or `reference`.
 */
kind: string, start: number, end: number, 
/**
 * How many definitions enclose it.
 */
depth: number, 
/**
 * A definition's first line.
 */
text: string, };

export type CodeQuestion = "definitions" | "references" | "outline";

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

export type Comparison = { case: ReplayCase, old: Replayed | null, new: Replayed | null, 
/**
 * Null until both sides are there.
 */
shift: Shift | null, };

/**
 * Replaces the user's private settings for the workspace with this TOML.
 */
export type ConfigureWorkspace = { workspace: WorkspaceId, text: string, };

/**
 * Says that the page is still true: it gets a new term, and its stale citations take today's lines.
 */
export type ConfirmPage = { workspace?: WorkspaceId | null, name: string, };

/**
 * How an agent did against what its manifest claims.
 */
export type Conformance = { runtime: string, 
/**
 * Null until every check has its result.
 */
passed: boolean | null, checks: Array<Proof>, 
/**
 * What the checks spent, as the agent reported it.
 */
usage: Usage, };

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

/**
 * What one instance started with.
 */
export type ContextPack = { profile: string, 
/**
 * Exactly as it was given.
 */
text: string, 
/**
 * An estimate.
 */
tokens: number, budget: number, items: Array<MemoryHit>, at: number, };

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

export type Delivery = { 
/**
 * Null for a test.
 */
occasion: Occasion | null, operation: OperationId | null, status: DeliveryStatus, attempts: number, 
/**
 * Such as "HTTP 204".
 */
detail: string, at: number, };

export type DeliveryStatus = "sending" | "delivered" | "failed" | "unknown";

export type Demo = { workspace: Workspace, operations: Array<Operation>, };

/**
 * Starts an agent that proposes a factory, and replies at once.
 */
export type DescribeFactory = { workspace: WorkspaceId, description: string, profile?: string | null, 
/**
 * A program to use as the agent.
 */
command?: string | null, 
/**
 * `edit`, `network` and `ask` unless given.
 */
allowed?: Array<Tool> | null, };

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
 * Compares the texts of two versions: by default the newest and its parent.
 */
export type DiffFactory = { name: string, from?: number | null, to?: number | null, };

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

export type DiscardChangeset = { workspace?: WorkspaceId | null, changeset: string, };

/**
 * Drops a draft, and stops its agent.
 */
export type DiscardDraft = { draft: OperationId, };

/**
 * Stops its agent and its reruns too.
 */
export type DiscardImprovement = { improvement: ImprovementId, };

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
 * Every scope of project memory.
 */
memory: number, 
/**
 * All runs together.
 */
runs_total: number, 
/**
 * The largest first; at most 200.
 */
runs: Array<RunDisk>, };

/**
 * Marks failures and comments as `sent` without telling the agent.
 */
export type DismissFeedback = { operation: OperationId, 
/**
 * As for `pull.send_back`.
 */
items?: Array<string> | null, };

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
 * A release's file, which matches its manifest.
 */
export type Download = { version: string, path: string, 
/**
 * A command line for the person to run.
 */
install: string, };

export type DownloadState = "downloading" | "verifying" | "done" | "cancelled" | "failed";

/**
 * Checks, and fetches the newer release's file for this machine. Installs nothing.
 */
export type DownloadUpdate = { 
/**
 * A `ReleaseFile`'s. The kind that this Reeve was installed from unless given.
 */
kind?: string | null, };

export type DraftStatus = "writing" | "ready" | "invalid" | "failed";

/**
 * How Reeve speaks with an agent's program.
 */
export type Driver = "claude" | "codex" | "acp" | "terminal" | "command";

/**
 * How a run came to a step.
 */
export type Edge = "start" | "success" | "failure" | "loop" | "reopened";

/**
 * Something done to the world outside the database.
 */
export type Effect = { "kind": "worktree" } | { "kind": "setup" } | { "kind": "spawn", instance: InstanceId, } | { "kind": "checkpoint" } | { "kind": "gate" } | { "kind": "landing", onto: Oid, commit: Oid, 
/**
 * Where the target moves to, if other changes land after this one in the same move.
 */
head: Oid | null, } | { "kind": "merge" } | { "kind": "command" } | { "kind": "join" } | { "kind": "rewind" } | { "kind": "removal" } | { "kind": "restore" } | { "kind": "push", commit: Oid, } | { "kind": "pull_request" };

export type EffectId = string;

/**
 * One of the runs that a best-of-N run chooses from.
 */
export type Entrant = { operation: OperationId, profile: string, status: Status, decision: Decision | null, risk: Risk | null, stat: DiffStat, usage: Usage, worked_ms: number, };

export type Entry = { at: number, } & ({ "kind": "message", id: string, from: Sender, text: string, attachments: Array<Attachment>, } | { "kind": "thinking", id: string, text: string, } | { "kind": "output", id: string, text: string, } | { "kind": "tool", id: string, tool: ToolKind, name: string, 
/**
 * The command, the path or a short form of the input.
 */
summary: string, status: ToolStatus, edits: Array<FileEdit>, output: string | null, exit_code: number | null, } | { "kind": "answered", approval: ApprovalId, subject: Subject, answer: Answer, } | { "kind": "checkpoint", number: number, commit: Oid, } | { "kind": "verdict", decision: Decision, risk: Risk, summary: string, } | { "kind": "step", step: string, step_kind: StepKind, edge: Edge, role: string | null, profile: string | null, } | { "kind": "handoff", handoff: Handoff, } | { "kind": "notice", level: Level, text: string, });

/**
 * A DSSE envelope around an in-toto statement, whose predicate is an [`Attested`].
 */
export type Envelope = { payloadType: string, 
/**
 * In base64.
 */
payload: string, signatures: Array<Signature>, };

/**
 * What the journal says of providers, MCP servers and skills.
 */
export type EquipmentEvent = { "kind": "providers_saved" } | { "kind": "mcp_server_saved", name: string, } | { "kind": "mcp_server_removed", name: string, } | { "kind": "skill_saved", name: string, } | { "kind": "skill_removed", name: string, };

export type ErrorCode = "invalid_request" | "unknown_command" | "unsupported_version" | "too_large" | "forbidden" | "not_found" | "ambiguous_id" | "already_exists" | "revision_conflict" | "key_reused" | "wrong_state" | "already_answered" | "change_differs" | "limit_reached" | "not_a_repository" | "no_commits" | "read_only_workspace" | "unknown_base" | "unknown_profile" | "invalid_config" | "runtime_not_installed" | "not_logged_in" | "rate_limited" | "agent_failed" | "setup_failed" | "sandbox_unavailable" | "worktree_missing" | "git_failed" | "not_approved" | "landing_blocked" | "unreachable" | "push_rejected" | "pull_closed" | "upstream_failed" | "corrupt_artifact" | "update_refused" | "keyring_unavailable" | "migration_failed" | "storage" | "unavailable" | "internal" | "unknown";

/**
 * Going by what the recorded runs used.
 */
export type Estimate = { 
/**
 * Two for each case.
 */
runs: number, 
/**
 * Of the runs whose cost is known.
 */
usd: number, 
/**
 * Runs whose cost is unknown, and so is not in `usd`.
 */
unpriced: number, tokens: number, time_ms: number, };

/**
 * A state change.
 */
export type Event = { "type": "workspace_added", workspace: Workspace, } | { "type": "workspace_removed", workspace: WorkspaceId, } | { "type": "workspace_configured", workspace: WorkspaceId, digest: string, } | { "type": "profile_saved", profile: Profile, } | { "type": "profile_removed", name: string, } | { "type": "factory_saved", version: FactoryVersion, } | { "type": "factory_removed", name: string, } | { "type": "draft_changed", draft: OperationId, status: DraftStatus | null, } | { "type": "team_saved", team: Team, } | { "type": "team_removed", name: string, } | { "type": "schedule_saved", name: string, digest: string, } | { "type": "schedule_paused", name: string, paused: boolean, } | { "type": "schedule_fired", name: string, firing: Firing, } | { "type": "schedule_removed", name: string, } | { "type": "webhook_added", name: string, } | { "type": "webhook_removed", name: string, } | { "type": "webhook_called", name: string, delivery: Delivery, } | { "type": "case_labelled", case: CaseId, label: Label | null, } | { "type": "improvement_changed", improvement: ImprovementId, status: ImprovementStatus, digest: string, } | { "type": "equipment", change: EquipmentEvent, } | { "type": "installation", change: InstallationEvent, } | { "type": "memory", change: MemoryEvent, } | { "type": "models", change: ModelsEvent, } | { "type": "upstream", change: UpstreamEvent, } | { "type": "review_changed", revision: number, } | { "type": "workspace_trusted", workspace: WorkspaceId, trusted: boolean, } | { "type": "secret_saved", name: string, } | { "type": "secret_removed", name: string, } | { "type": "account_changed", account: Account, } | { "type": "tail_lost", seq: number, hash: string, } | { "type": "effect_intended", id: EffectId, effect: Effect, } | { "type": "effect_ended", id: EffectId, outcome: Outcome, } | { "type": "operation_started", record: Operation, } | { "type": "status_changed", status: Status, failure: ApiError | null, } | { "type": "worktree_prepared", tree: Oid, copied: Array<string>, } | { "type": "message_queued", message: Message, } | { "type": "message_delivered", message: MessageId, } | { "type": "halt_requested", halt: Halt, } | { "type": "instance_started", instance: Instance, } | { "type": "instance_ready", instance: InstanceId, version: string | null, account: string | null, model: string | null, subscription: boolean, } | { "type": "instance_progressed", instance: InstanceId, usage: Usage, session: string | null, } | { "type": "instance_ended", instance: InstanceId, status: InstanceStatus, } | { "type": "approval_opened", approval: Approval, } | { "type": "approval_closed", approval: ApprovalId, answer: Answer | null, by: string | null, } | { "type": "checkpoint_taken", checkpoint: Checkpoint, stat: DiffStat, } | { "type": "checks_progressed", checks: Array<CheckRun>, } | { "type": "verdict_reached", verdict: Verdict, } | { "type": "consent_given", consent: Consent, } | { "type": "commit_message_set", message: string, } | { "type": "landing_wanted", land: boolean, } | { "type": "landed", commit: Oid, } | { "type": "budget_neared", gauge: Gauge, } | { "type": "budget_raised", cap: Cap, } | { "type": "scheduled", priority: number, after: OperationId | null, } | { "type": "wait_changed", waiting: Wait | null, } | { "type": "base_moved", base: Oid, } | { "type": "instance_parked", instance: InstanceId, } | { "type": "silence_changed", since: number | null, } | { "type": "conversation_dropped" } | { "type": "checkpoints_expired", before: number, } | { "type": "chore_wanted", chore: Chore, } | { "type": "chore_ended", failure: ApiError | null, } | { "type": "archived", archive: Archive, } | { "type": "restored" } | { "type": "slot_changed", slot: number | null, } | { "type": "permissions_changed", permissions: Permissions, } | { "type": "grants_revoked", grants: Array<string>, } | { "type": "recovery_noted", recovered: Recovered, } | { "type": "handoff_resolved", handoff: Handoff, } | { "type": "clashes_forecast", clashes: Array<Clash>, } | { "type": "entrants_ranked", entrants: Array<Entrant>, } | { "type": "entrant_chosen", entrant: OperationId, } | { "type": "winner_chosen", winner: OperationId, profile: string, changes: Array<Change>, instances: Array<Instance>, handoffs: Array<Handoff>, } | { "type": "competition_ended", won: boolean, } | { "type": "visit_began", visit: Visit, } | { "type": "visit_ended", outcome: StepOutcome, detail: string, } | { "type": "handoff_submitted", handoff: Handoff, } | { "type": "step_returned", message: Message, invalid: boolean, } | { "type": "criteria_set", criteria: Array<string>, } | { "type": "child_changed", child: Child, } | { "type": "handed_over", profile: string, permissions: Permissions, };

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

export type ExportFactory = { name: string, workspace?: WorkspaceId | null, version?: number | null, };

export type ExportedFactory = { file_name: string, 
/**
 * The file's content: a DSSE envelope, as JSON.
 */
data: string, keyid: string, };

/**
 * A graph of steps. A run begins at the first.
 */
export type Factory = { name: string, description: string, roles: Array<Role>, steps: Array<FactoryStep>, };

/**
 * A factory that an agent proposes. It cannot be run until a person has saved it.
 */
export type FactoryDraft = { 
/**
 * The run that writes it, which is also its id.
 */
operation: OperationId, workspace: WorkspaceId, description: string, allowed: Array<Tool>, status: DraftStatus, 
/**
 * How many proposals have been validated; at most 3.
 */
attempts: number, 
/**
 * The last proposal.
 */
text: string, factory: Factory | null, problems: Array<Problem>, failure: ApiError | null, at: number, };

export type FactoryFile = { summary: FactorySummary, 
/**
 * Null if the text cannot be read as a factory.
 */
factory: Factory | null, text: string, };

/**
 * Where a factory is kept. Of two with one name, the earlier here is run.
 */
export type FactorySource = "library" | "repository" | "shipped";

export type FactoryStep = { id: string, 
/**
 * Any but `land`.
 */
kind: StepKind, 
/**
 * Of an agent step.
 */
role: string | null, 
/**
 * What an agent is told, or a person is asked.
 */
prompt: string, 
/**
 * Of an agent step: those of its role's that it uses. Null for all of them.
 */
tools: Array<Tool> | null, 
/**
 * Of an agent step: a person approves its handoff.
 */
approve: boolean, 
/**
 * Of an agent step: the `criteria` of its handoff become acceptance criteria of the run.
 */
sets_criteria: boolean, 
/**
 * Of an agent step, each time that it is taken: money, tokens and time. Of a command step: time.
 */
budget: Budget, 
/**
 * Of a command step: a shell command line, run in the worktree. Exit code 0 is success.
 */
run: string | null, 
/**
 * Of a command or gate step: it succeeds if the command fails, or a check newly does.
 */
expect_failure: boolean, 
/**
 * Of a parallel step: the first step of each branch. A branch ends where no edge leads on.
 */
branches: Array<string>, 
/**
 * Of a parallel step: its one branch is taken once for each of the `tasks` in the last handoff.
 */
for_each_task: boolean, join: Join, quorum: number | null, 
/**
 * Null ends the factory, or the branch, with success.
 */
on_success: string | null, 
/**
 * Taken when it fails, for as long as it may be.
 */
on_loop: Loop | null, 
/**
 * Taken when it fails and cannot loop. Null ends the factory, or the branch, with failure.
 */
on_failure: string | null, };

export type FactorySummary = { name: string, description: string, source: FactorySource, 
/**
 * In the library, from 1; 0 for any other source. It is the revision that a change expects.
 */
version: number, 
/**
 * SHA-256 of the text.
 */
digest: string, 
/**
 * Of its file: absolute in the library, relative in a repository.
 */
path: string | null, roles: Array<string>, steps: number, problems: Array<Problem>, 
/**
 * Another of this name is run in its place.
 */
shadowed: boolean, };

/**
 * One content that a factory in the library has had. It never changes.
 */
export type FactoryVersion = { name: string, version: number, 
/**
 * The version that it was made from; for a rollback, the one that it restores.
 */
parent: number | null, at: number, origin: VersionOrigin, note: string | null, digest: string, 
/**
 * The key that signed an imported one.
 */
signer: string | null, };

export type FailureKind = "new" | "old" | "flaky" | "quarantined";

/**
 * What a pull request can send back to the agent.
 */
export type Feedback = "ci" | "comments";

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

/**
 * Starts its run now, even if it is paused or another is under way.
 */
export type FireSchedule = { name: string, };

/**
 * One time that a schedule was due.
 */
export type Firing = { 
/**
 * Null if a person asked for it.
 */
due: number | null, at: number, outcome: FiringOutcome, 
/**
 * The run that started, or the one that was in the way.
 */
operation: OperationId | null, 
/**
 * Why it was late, skipped or refused. May be empty.
 */
detail: string, };

export type FiringOutcome = "started" | "missed" | "overlapped" | "failed";

/**
 * An operation's way through its factory.
 */
export type Flow = { factory: string, 
/**
 * Names the factory as it was when the run started, which `operation.factory` gives.
 */
digest: string, 
/**
 * Who plays each role.
 */
cast: Array<Member>, 
/**
 * Oldest first. A step that is taken again has another visit.
 */
visits: Array<Visit>, 
/**
 * Set while no step is under way.
 */
outcome: StepOutcome | null, 
/**
 * Acceptance criteria that an agent has set, beyond the operation's.
 */
criteria: Array<string>, 
/**
 * Of the objective.
 */
attachments: Array<Attachment>, 
/**
 * Of a branch: the part of the work that is its own.
 */
task: string | null, };

/**
 * The draft now and after each attempt. Ends when it is no longer `writing`.
 */
export type FollowDraft = { draft: OperationId, };

/**
 * The job as it progresses. The last item is no longer `running`.
 */
export type FollowMemoryJob = { workspace?: WorkspaceId | null, job: string, };

/**
 * The list at once, and again whenever it changes or a download advances: at most ten times a second.
 */
export type FollowModels = Record<symbol, never>;

export type FollowState = Record<symbol, never>;

/**
 * Everything from an offset on, in batches, as it is written. The first batch comes at once, even if empty.
 */
export type FollowTranscript = { operation: OperationId, from: number, };

/**
 * Drops the sources at or under a path, and stops watching it. Replies with how many there were.
 */
export type ForgetSources = { workspace?: WorkspaceId | null, path: string, };

/**
 * The HTTP gateway on loopback.
 */
export type Gateway = { enabled: boolean, port: number, 
/**
 * Such as `http://127.0.0.1:7338`. Null unless it listens.
 */
url: string | null, 
/**
 * Why it does not listen, though it is enabled.
 */
problem: ApiError | null, tokens: Array<GatewayToken>, };

/**
 * Only a digest of its secret is kept.
 */
export type GatewayToken = { name: string, authority: Array<Authority>, 
/**
 * Where its chat completions run, unless a request names another. It confines nothing.
 */
workspace: WorkspaceId | null, created_at: number, };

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

export type GetChangeset = { workspace?: WorkspaceId | null, changeset: string, };

/**
 * A JSON text for a bug report, with no secrets, prompts, paths or source.
 */
export type GetDiagnostics = Record<symbol, never>;

export type GetDisk = Record<symbol, never>;

/**
 * The one that a run would use, unless a source or a version of the library's is given.
 */
export type GetFactory = { name: string, workspace?: WorkspaceId | null, source?: FactorySource | null, version?: number | null, };

/**
 * Newest first; at most 1,000.
 */
export type GetFactoryHistory = { name: string, };

export type GetGateway = Record<symbol, never>;

export type GetImprovement = { improvement: ImprovementId, };

export type GetLimits = Record<symbol, never>;

export type GetMemoryGraph = { workspace?: WorkspaceId | null, };

export type GetMemoryStatus = { workspace?: WorkspaceId | null, };

export type GetOperation = { operation: OperationId, };

/**
 * A global page, if the workspace has none of that name.
 */
export type GetPage = { workspace?: WorkspaceId | null, name: string, };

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
 * The factory that it runs, as that was when it started.
 */
export type GetRunFactory = { operation: OperationId, };

/**
 * What a run was given, and what it proposed.
 */
export type GetRunMemory = { operation: OperationId, };

export type GetSkill = { name: string, };

/**
 * The last 30 days unless given; at most 366.
 */
export type GetSpend = { days?: number | null, };

export type GetStatus = Record<symbol, never>;

/**
 * Asks nobody: it gives what the last check found.
 */
export type GetUpdates = Record<symbol, never>;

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
 * Stops its agent, and has another profile go on from a handoff and the worktree. In a factory, for the role.
 */
export type HandOver = { operation: OperationId, profile: string, note?: string | null, };

/**
 * What an instance says of its own work. None of it is evidence. Once it has a status, it never changes.
 */
export type Handoff = { id: HandoffId, 
/**
 * `rejected` if it was missing or invalid, or a person refused it.
 */
status: HandoffStatus, instance: InstanceId, report: HandoffReport | null, 
/**
 * Why it was rejected.
 */
problem: string | null, at: number, 
/**
 * The sender's profile.
 */
from: string, 
/**
 * In a factory: the sender's step and role.
 */
step: string | null, role: string | null, 
/**
 * The receiver's profile, if an agent is next.
 */
to: string | null, 
/**
 * The client with which a person approved or refused it.
 */
decided_by: string | null, 
/**
 * The files among its artifacts as they were then, each named by its path.
 */
files: Array<Attachment>, 
/**
 * Reeve wrote it, for an agent that was stopped before it could.
 */
by_reeve: boolean, };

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
changed: Array<string>, verifications: Array<Verification>, next_action: string | null, 
/**
 * Criteria, each with the check or test that it says proves it.
 */
ties: Array<Tie>, 
/**
 * Independent parts of the work, for a parallel step to share out.
 */
tasks: Array<string>, };

export type HandoffStatus = "accepted" | "rejected" | "blocked";

export type Hunk = { header: string, lines: Array<DiffLine>, };

/**
 * The token that has this secret, if any does.
 */
export type IdentifyToken = { secret: string, };

/**
 * `digest` is that of the preview which the person confirmed.
 */
export type ImportFactory = { data: string, name?: string | null, digest: string, };

/**
 * What a person should see before trusting a signed factory. All of its text is a stranger's.
 */
export type ImportPreview = { 
/**
 * Names the text, the signer, the name and what it replaces. `factory.import` needs it.
 */
digest: string, 
/**
 * What it would be saved as.
 */
name: string, 
/**
 * The signer's Ed25519 public key, in hex.
 */
keyid: string, signer: SignerTrust, factory: Factory, text: string, 
/**
 * Every command line that it would run.
 */
commands: Array<StepCommand>, 
/**
 * What it would replace or shadow.
 */
replaces: FactorySummary | null, 
/**
 * On this machine. It can be imported with an unknown profile, and with no other problem.
 */
problems: Array<Problem>, };

/**
 * What an improvement changes.
 */
export type Improved = "policy" | "factory";

/**
 * A new text for a workspace's policy or for a factory, with the evidence for and against it.
 */
export type Improvement = { id: ImprovementId, revision: number, workspace: WorkspaceId, of: Improved, factory: string | null, 
/**
 * The branch whose policy and factories it is compared with.
 */
target: string, status: ImprovementStatus, proposer: Proposer, 
/**
 * The run that it learns from, or whose change it is.
 */
operation: OperationId | null, 
/**
 * The run in which an agent writes it.
 */
errand: OperationId | null, 
/**
 * The proposer's reasons, as plain text.
 */
rationale: string, 
/**
 * The TOML before and after. For policy that is the private settings, unless the proposer is a change.
 */
old: string, new: string, 
/**
 * From `old` to `new`, as a unified diff.
 */
diff: string, 
/**
 * What the replay cannot show, such as that there are no cases.
 */
notes: Array<string>, 
/**
 * Of a factory: what its reruns are likely to cost.
 */
estimate: Estimate | null, 
/**
 * Of each rerun.
 */
budget: Budget, 
/**
 * One for each case. Their sides are filled in as the replay goes.
 */
comparisons: Array<Comparison>, old_score: Score, new_score: Score, refusals: Array<string>, failure: ApiError | null, 
/**
 * The promoted improvement whose text it replaces, if one does.
 */
parent: ImprovementId | null, 
/**
 * Of a factory: the library's version that its promotion made.
 */
version: number | null, 
/**
 * Names all that the replay depended on.
 */
basis: string, created_at: number, promoted_at: number | null, 
/**
 * The client that a person promoted it with.
 */
promoted_by: string | null, rolled_back_at: number | null, };

/**
 * In a request, a unique prefix will do.
 */
export type ImprovementId = string;

export type ImprovementStatus = "proposing" | "needs_consent" | "replaying" | "ready" | "refused" | "promoted" | "rolled_back" | "lapsed" | "discarded" | "failed";

/**
 * `data` is an exported file's text. Refuses one that was altered, and saves nothing.
 */
export type InspectImport = { data: string, name?: string | null, };

export type InspectWorkspace = { workspace: WorkspaceId, };

export type InstallationEvent = { "what": "gateway_set", enabled: boolean, port: number, } | { "what": "token_issued", name: string, authority: Array<Authority>, } | { "what": "token_revoked", name: string, } | { "what": "updates_set", enabled: boolean, automatic: boolean, } | { "what": "updates_checked", available: string | null, };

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
parked: boolean, 
/**
 * The factory's step that it works at, and its role there.
 */
step: string | null, role: string | null, };

export type InstanceId = string;

export type InstanceStatus = "starting" | "running" | "blocked" | "completed" | "failed" | "cancelled" | "lost" | "paused";

/**
 * An issue, or a pull request in a list.
 */
export type Issue = { number: number, title: string, url: string, };

/**
 * With no key, so that the reply is not stored. `read` is always among its classes.
 */
export type IssueToken = { name: string, authority: Array<Authority>, workspace?: WorkspaceId | null, };

export type IssuedToken = { token: GatewayToken, 
/**
 * Given this once.
 */
secret: string, };

/**
 * When a parallel step has succeeded.
 */
export type Join = "all" | "quorum" | "first";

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

export type Label = "good" | "bad" | "ignored";

/**
 * Asks for the landing and replies at once. An operation that is still moving lands when its verdict allows.
 */
export type Land = { operation: OperationId, 
/**
 * The checkpoint that the person saw. Refused if the verdict is about another.
 */
checkpoint?: Oid | null, 
/**
 * Whether a pull request that this opens is a draft.
 */
draft?: boolean | null, };

/**
 * Where a landing puts a change.
 */
export type LandMode = "local" | "pr";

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

export type LintMemory = { workspace?: WorkspaceId | null, };

/**
 * Those that a person has labelled, and the latest recorded runs. Newest first.
 */
export type ListCases = { workspace: WorkspaceId, };

/**
 * The latest 200, newest first.
 */
export type ListChangesets = { workspace?: WorkspaceId | null, 
/**
 * Only drafts and those that are held.
 */
open?: boolean | null, };

/**
 * What would land; or, before there is a verdict, what the worktree has changed.
 */
export type ListDiff = { operation: OperationId, 
/**
 * Only what differs from this earlier checkpoint, leaving out what the target did meanwhile.
 */
since?: Oid | null, };

/**
 * Newest first; at most 50 are kept.
 */
export type ListDrafts = Record<symbol, never>;

/**
 * By name, and shadowed ones too. With a workspace, also those on its checked-out branch.
 */
export type ListFactories = { workspace?: WorkspaceId | null, };

/**
 * The latest 200, newest first. Those with a `promoted_at` are the lineage.
 */
export type ListImprovements = { workspace?: WorkspaceId | null, factory?: string | null, };

/**
 * The latest 100 open issues of the workspace's repository on GitHub, newest first.
 */
export type ListIssues = { workspace: WorkspaceId, };

/**
 * Oldest first; at most 1,000.
 */
export type ListJournal = { after?: number | null, operation?: OperationId | null, };

export type ListMcpServers = Record<symbol, never>;

export type ListModels = Record<symbol, never>;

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
 * The entrants of best-of-N runs too, and branches and sub-tasks.
 */
entrants?: boolean | null, };

/**
 * Of that scope alone, by name, stale and expired ones included. They have no bodies.
 */
export type ListPages = { workspace?: WorkspaceId | null, };

export type ListProfiles = Record<symbol, never>;

/**
 * Asks the provider which models it has.
 */
export type ListProviderModels = { name: string, };

export type ListProviders = Record<symbol, never>;

/**
 * The latest 100 open pull requests, likewise.
 */
export type ListPulls = { workspace: WorkspaceId, };

/**
 * Reads the manifests afresh, and looks for each runtime's program.
 */
export type ListRuntimes = Record<symbol, never>;

export type ListSchedules = Record<symbol, never>;

export type ListSecrets = Record<symbol, never>;

export type ListSkills = Record<symbol, never>;

/**
 * The first 1,000, by path.
 */
export type ListSources = { workspace?: WorkspaceId | null, 
/**
 * Only those whose path holds this.
 */
filter?: string | null, };

export type ListTeams = Record<symbol, never>;

/**
 * Only its own, on a connection that is confined to one.
 */
export type ListTerminals = Record<symbol, never>;

export type ListWebhooks = Record<symbol, never>;

export type ListWorkspaces = Record<symbol, never>;

export type LocalModel = { name: string, kind: ModelKind, 
/**
 * The GGUF file, or the folder of an embedding model or a reranker.
 */
path: string, 
/**
 * `OWNER/REPOSITORY[/FILE]` on the hub. None for a file of the user's.
 */
source: string | null, bytes: number, 
/**
 * Such as `qwen3`.
 */
architecture: string, 
/**
 * Such as `Q4_K_M`.
 */
quantization: string, 
/**
 * How many tokens it is served with: the prompt and the reply together.
 */
context: number, 
/**
 * Reeve downloaded it, so removing it deletes the files. Otherwise they stay.
 */
downloaded: boolean, 
/**
 * Its files have been moved or deleted.
 */
missing: boolean, };

export type Look = { checkpoint: Oid, at: number, };

export type Loop = { to: string, 
/**
 * How often it can be taken before a person has to step in.
 */
max: number, };

/**
 * With no fingerprint, takes the mark off.
 */
export type MarkViewed = { operation: OperationId, path: string, fingerprint?: string | null, };

/**
 * A program, or else a URL. `${NAME}` anywhere in it stands for that secret or variable.
 */
export type McpServer = { name: string, command: string | null, args: Array<string>, env: { [key in string]: string }, 
/**
 * Streamable HTTP.
 */
url: string | null, headers: { [key in string]: string }, };

export type McpServers = { servers: Array<McpServer>, 
/**
 * The path of `mcp.json`.
 */
file: string, };

export type McpTool = { name: string, description: string, };

export type Measure = "usd" | "tokens" | "time" | "memory" | "processes";

export type Member = { role: string, profile: string, 
/**
 * A person approves its handoffs.
 */
approve: boolean, };

export type MemoryCheckpoint = { name: string, at: number, };

export type MemoryCommit = { changeset: Changeset, 
/**
 * The commit succeeded, and then the index or the Markdown tree failed. The hint has the repair.
 */
derived: ApiError | null, };

export type MemoryEdge = { from: string, to: string, };

/**
 * What the journal says of project memory.
 */
export type MemoryEvent = { "kind": "changed", workspace: WorkspaceId | null, };

export type MemoryGraph = { pages: Array<MemoryPage>, 
/**
 * Between those pages, by name.
 */
links: Array<MemoryEdge>, };

export type MemoryHit = { 
/**
 * Of its source. Null for a page.
 */
path: string | null, 
/**
 * The page's name. Null for a source.
 */
page: string | null, scope: MemoryScope, title: string, text: string, 
/**
 * Its lines in the source, or in the page's body.
 */
start: number, end: number, score: number, explanation: ScoreParts, 
/**
 * The page's.
 */
citations: Array<Citation>, stale: boolean, 
/**
 * It is of the searching run's own draft.
 */
draft: boolean, };

/**
 * Indexing. It outlives its client, and a restart takes it up again.
 */
export type MemoryJob = { id: string, kind: MemoryJobKind, status: MemoryJobStatus, paths: Array<string>, phase: MemoryJobPhase, 
/**
 * Files while reading, and passages while embedding.
 */
done: number, total: number, 
/**
 * Files that were new or had changed.
 */
added: number, unchanged: number, removed: number, 
/**
 * The first 1,000.
 */
skipped: Array<SkippedFile>, skipped_count: number, failure: ApiError | null, started_at: number, };

export type MemoryJobKind = "add" | "refresh" | "embed" | "reindex";

export type MemoryJobPhase = "reading" | "embedding";

export type MemoryJobStatus = "running" | "done" | "cancelled" | "failed";

export type MemoryLint = { rule: MemoryLintRule, page: string, message: string, };

export type MemoryLintRule = "dangling_link" | "orphan" | "uncited" | "stale" | "expired";

export type MemoryMode = "off" | "read" | "write";

export type MemoryPage = { 
/**
 * Lower-case words joined by hyphens, unique in its scope. `[[Any Spelling]]` of it links here.
 */
name: string, scope: MemoryScope, revision: number, title: string, kind: PageKind, tags: Array<string>, 
/**
 * Markdown. Empty in a list of pages.
 */
body: string, citations: Array<Citation>, provenance: Provenance, 
/**
 * It never expires, and is in every context pack that has room.
 */
pinned: boolean, 
/**
 * Null if it is pinned, or a person wrote it.
 */
expires_at: number | null, 
/**
 * It is left out of searches and packs until it is confirmed or pinned.
 */
expired: boolean, 
/**
 * One of its citations is.
 */
stale: boolean, };

export type MemoryPageDetail = { page: MemoryPage, links: Array<PageLink>, 
/**
 * The pages that link here.
 */
backlinks: Array<PageLink>, };

export type MemoryPolicy = { mode: MemoryMode, 
/**
 * The most that a context pack may take.
 */
tokens: number, };

export type MemoryResults = { 
/**
 * Best first.
 */
hits: Array<MemoryHit>, 
/**
 * Whether embeddings took part.
 */
semantic: boolean, reranked: boolean, 
/**
 * To show with the hits, such as that the search was lexical and how to change that.
 */
notes: Array<string>, };

export type MemoryScope = "workspace" | "global";

export type MemorySource = { 
/**
 * Absolute for a file; `runs/ID.md` for a report.
 */
path: string, kind: SourceKind, 
/**
 * The SHA-256 of its text.
 */
snapshot: string, at: number, };

export type MemoryStatus = { pages: number, sources: number, passages: number, 
/**
 * Passages that have a vector.
 */
embedded: number, 
/**
 * Whether each model is installed.
 */
embeddings: boolean, reranker: boolean, watched: Array<string>, 
/**
 * The latest 20, newest first.
 */
jobs: Array<MemoryJob>, checkpoints: Array<MemoryCheckpoint>, 
/**
 * The folder of the generated Markdown. Null while the scope is empty.
 */
tree: string | null, };

export type Message = { id: MessageId, from: Sender, text: string, attachments: Array<Attachment>, 
/**
 * End the running turn rather than join it.
 */
interrupt: boolean, };

export type MessageId = string;

/**
 * What becomes of times that passed while the supervisor was down or the machine asleep.
 */
export type Missed = "run_once" | "skip";

export type ModelKind = "chat" | "embeddings" | "reranker";

export type ModelList = { models: Array<LocalModel>, offered: Array<OfferedModel>, pulls: Array<ModelPull>, 
/**
 * This machine's.
 */
memory_bytes: number, 
/**
 * The Hugging Face cache that downloads go to.
 */
cache: string, 
/**
 * Of the model server, while it runs.
 */
server_pid: number | null, };

/**
 * The latest download under a name, since the supervisor started. Pulling again continues where it stopped.
 */
export type ModelPull = { name: string, 
/**
 * What `model.pull` was given.
 */
source: string, state: DownloadState, done_bytes: number, 
/**
 * 0 until it is known.
 */
total_bytes: number, error: ApiError | null, };

/**
 * What the journal says of local models.
 */
export type ModelsEvent = { "kind": "added", name: string, source: string | null, } | { "kind": "removed", name: string, };

/**
 * What a webhook is told of.
 */
export type Occasion = "needs_you" | "landed" | "failed";

/**
 * A model that `model.pull` knows by name.
 */
export type OfferedModel = { name: string, kind: ModelKind, 
/**
 * One sentence on what it is.
 */
summary: string, source: string, 
/**
 * About this much is downloaded.
 */
bytes: number, 
/**
 * About this much memory is needed to run it with a full context.
 */
memory_bytes: number, 
/**
 * The one chat model that suits this machine's memory best.
 */
recommended: boolean, installed: boolean, };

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
 * What its instances reported, oldest first: the last 20, or in a factory the last 200.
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
competing: boolean, 
/**
 * Null unless it runs a factory.
 */
flow: Flow | null, team: string | null, 
/**
 * Null for a run whose change can land.
 */
purpose?: Purpose | null, 
/**
 * The run that it is a branch or a sub-task of, and whose budget it spends.
 */
parent: OperationId | null, 
/**
 * Its branches and sub-tasks, oldest first. `usage` includes theirs.
 */
children: Array<Child>, 
/**
 * In place of its profile's.
 */
model: string | null, 
/**
 * Its `$REEVE_SLOT`, which no other run holds meanwhile.
 */
slot: number | null, 
/**
 * Those of its slot.
 */
ports: Ports | null, 
/**
 * Null unless it lands by pull request.
 */
upstream: Upstream | null, 
/**
 * Null again once that run has landed.
 */
stack: Stack | null, 
/**
 * The one that it was started from.
 */
issue: Issue | null, };

/**
 * In a request, a unique prefix will do.
 */
export type OperationId = string;

export type Outcome = { "kind": "done" } | { "kind": "failed", error: ApiError, } | { "kind": "abandoned" };

/**
 * What becomes of a time at which an earlier run of the schedule is still under way.
 */
export type Overlap = "skip" | "allow";

export type PageAuthor = "person" | "agent" | "reeve";

/**
 * A diff is `before.body` against `after.body`.
 */
export type PageEdit = { name: string, 
/**
 * Null for a new page.
 */
before: MemoryPage | null, 
/**
 * Null for a removal.
 */
after: MemoryPage | null, 
/**
 * Why a person must decide on it.
 */
conflict: string | null, };

export type PageKind = "note" | "lesson" | "decision" | "convention" | "procedure" | "measured" | "summary";

export type PageLink = { 
/**
 * Of the page, or what the link spells.
 */
name: string, title: string, 
/**
 * Where the page is. Null if the link leads to a source or to nothing.
 */
scope: MemoryScope | null, 
/**
 * The path of the source that it leads to.
 */
source: string | null, stale: boolean, };

/**
 * How far a change got. The strictest first.
 */
export type Passage = "unfinished" | "stopped" | "held" | "passed";

/**
 * Replies when its agent's processes are frozen. Set-up or checks that are under way start over on resume.
 */
export type Pause = { operation: OperationId, };

/**
 * Times that pass while it is paused are not made up for.
 */
export type PauseSchedule = { name: string, paused: boolean, };

/**
 * The strictest first.
 */
export type Permissions = "plan" | "ask" | "smart" | "auto";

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
setup_access: Access, evidence: EvidencePolicy, land: LandMode, pull_request: PullPolicy, 
/**
 * Variables for all that runs in a slot. A value may name others, such as `$REEVE_SLOT`.
 */
env: { [key in string]: string }, 
/**
 * Shell commands that undo what `setup` made outside the checkout, before its slot goes to another.
 */
teardown: Array<string>, };

export type Pool = "all" | "workspace" | "runtime" | "team";

export type Ports = { first: number, last: number, };

/**
 * Checks an expression and says when it would fire. The machine's time zone unless given.
 */
export type PreviewSchedule = { cron: string, time_zone?: string | null, };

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
 * Why a factory cannot run.
 */
export type Problem = { kind: ProblemKind, 
/**
 * A whole sentence that names the step or role.
 */
message: string, 
/**
 * The steps concerned, the chief one first: a cycle has several.
 */
steps: Array<string>, role: string | null, 
/**
 * As `Factory`, `Role` or `FactoryStep` names it, such as `on_loop`.
 */
field: string | null, 
/**
 * In the TOML, from 1. Null if a `Factory` was validated, and no text.
 */
line: number | null, };

/**
 * The rule that a factory breaks.
 */
export type ProblemKind = "syntax" | "field" | "duplicate" | "limit" | "unknown_step" | "unknown_role" | "unknown_profile" | "ungranted_tool" | "unreachable_step" | "unbounded_cycle" | "branch";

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
budget: Budget, access: Access, 
/**
 * Its agents may start sub-tasks, within their run's budget.
 */
subtasks: boolean, memory: MemoryPolicy, 
/**
 * The names of the MCP servers that its agents get.
 */
mcp_servers: Array<string>, 
/**
 * The names of the library's skills that its agents can load.
 */
skills: Array<string>, };

export type PromoteImprovement = { improvement: ImprovementId, };

export type Proof = { name: string, status: ProofStatus, 
/**
 * What was seen, or why it was skipped.
 */
message: string, hint: string | null, };

export type ProofStatus = "passed" | "failed" | "skipped";

/**
 * Settings suggested by what a repository contains.
 */
export type Proposal = { 
/**
 * As TOML, ready to save.
 */
text: string, policy: Policy, };

/**
 * Has an agent propose a new text from what went wrong in `operation`, or takes `text`. Replies at once.
 */
export type ProposeImprovement = { workspace: WorkspaceId, operation?: OperationId | null, 
/**
 * Unless given: the factory, if one is named or the run has one, and otherwise policy.
 */
of?: Improved | null, 
/**
 * The run's unless given.
 */
factory?: string | null, 
/**
 * The whole new TOML, or a unified diff against the present one.
 */
text?: string | null, 
/**
 * What went wrong, for the agent; or the reason for `text`.
 */
note?: string | null, profile?: string | null, command?: string | null, 
/**
 * Of the agent that proposes.
 */
budget?: Budget | null, };

export type ProposeSettings = { workspace: WorkspaceId, };

/**
 * Where an improvement's text comes from.
 */
export type Proposer = "person" | "agent" | "change";

export type Provenance = { author: PageAuthor, 
/**
 * An agent's.
 */
profile: string | null, operation: OperationId | null, at: number, };

export type Provider = { spec: ProviderSpec, source: ProviderSource, 
/**
 * The name of the key that it needs, if that is neither in the environment nor in the keyring.
 */
missing_key: string | null, };

export type ProviderKind = "anthropic" | "openai" | "deepseek" | "kimi" | "qwen" | "openrouter" | "ollama" | "llamacpp" | "compatible";

export type ProviderModel = { id: string, context_window: number | null, };

/**
 * What a kind of provider comes with.
 */
export type ProviderPreset = { kind: ProviderKind, label: string, 
/**
 * Null if one must be given.
 */
url: string | null, 
/**
 * The usual name of its key; null if it needs none.
 */
key: string | null, };

export type ProviderSource = "settings" | "environment" | "local";

/**
 * Where the built-in agent gets a model.
 */
export type ProviderSpec = { 
/**
 * Its models are `NAME/MODEL`.
 */
name: string, kind: ProviderKind, 
/**
 * The preset's unless given.
 */
url?: string | null, 
/**
 * The name of the secret or variable that holds its key, never the key. With no `url`, the preset's unless given.
 */
key?: string | null, 
/**
 * The one to use when none is named.
 */
model?: string | null, 
/**
 * In tokens, where the provider does not say.
 */
context_window?: number | null, };

/**
 * A model has answered.
 */
export type ProviderTest = { model: string, millis: number, };

export type Providers = { 
/**
 * The first is the default, unless there is an alias `default`.
 */
providers: Array<Provider>, routing: Routing, presets: Array<ProviderPreset>, 
/**
 * The path of `providers.toml`.
 */
file: string, };

/**
 * Starts a download, or joins the one under way. It goes on when the client leaves.
 */
export type PullModel = { 
/**
 * An offered model's name, `OWNER/REPOSITORY[:QUANTIZATION]` or `OWNER/REPOSITORY/FILE.gguf`.
 * The recommended model unless given.
 */
source?: string | null, 
/**
 * Made from the source unless given.
 */
name?: string | null, };

/**
 * The `[pull_request]` table of a workspace's settings.
 */
export type PullPolicy = { remote: string, draft: boolean, 
/**
 * What goes back to the agent without a click.
 */
send_back: Array<Feedback>, 
/**
 * Between two looks at a pull request that has just changed.
 */
poll_ms: number, };

/**
 * As GitHub last showed it. All of its text is other people's.
 */
export type PullRequest = { number: number, url: string, title: string, state: PullState, draft: boolean, head: Oid, 
/**
 * The branch that it would be merged into.
 */
base: string, 
/**
 * GitHub cannot merge it as it is; `operation.sync` mends that.
 */
conflicts: boolean, 
/**
 * What merging it made.
 */
merged_as: Oid | null, 
/**
 * Of `head`, failures first. At most 100.
 */
checks: Array<CiCheck>, 
/**
 * The latest 100, oldest first.
 */
comments: Array<Remark>, };

export type PullState = "open" | "closed" | "merged";

/**
 * Why a run exists whose change never lands by itself.
 */
export type Purpose = "branch" | "subtask" | "errand" | "rehearsal";

export type Push = { branch: string, commit: Oid, checkpoint: Oid, };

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
 * The text of a source, from memory and never from the disk. A global one, if the workspace has none.
 */
export type ReadSource = { workspace?: WorkspaceId | null, path: string, 
/**
 * An earlier snapshot, as a citation names it.
 */
snapshot?: string | null, };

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

/**
 * Looks at its pull request now.
 */
export type RefreshPull = { operation: OperationId, };

/**
 * Starts a job that deletes the index, the code map and the Markdown tree, and builds them again.
 */
export type ReindexMemory = { workspace?: WorkspaceId | null, };

/**
 * The payload of a release manifest.
 */
export type Release = { version: string, files: Array<ReleaseFile>, };

/**
 * It lies beside the manifest.
 */
export type ReleaseFile = { name: string, 
/**
 * `deb`, `cli`, `appimage`, `dmg` or `sbom`.
 */
kind: string, 
/**
 * Such as `linux-x86_64`.
 */
platform: string | null, size: number, sha256: string, };

/**
 * A review, or a comment on a pull request or on one of its lines.
 */
export type Remark = { id: string, kind: RemarkKind, author: string, 
/**
 * The author is an owner, a member or a collaborator. Policy sends back no other's words.
 */
member: boolean, 
/**
 * At most 4,000 bytes.
 */
text: string, path: string | null, line: number | null, url: string | null, 
/**
 * The agent has been given it, or a person has dismissed it.
 */
sent: boolean, };

export type RemarkKind = "comment" | "approved" | "changes_requested";

/**
 * A repository on GitHub, and the git remote that stands for it.
 */
export type Remote = { name: string, host: string, 
/**
 * `OWNER/NAME`.
 */
repository: string, };

/**
 * Takes a person's label off.
 */
export type RemoveCase = { case: CaseId, };

export type RemoveComment = { operation: OperationId, comment: CommentId, };

/**
 * Deletes the library's file. Its versions stay, and a rollback brings it back.
 */
export type RemoveFactory = { name: string, };

/**
 * Refused while a profile names it.
 */
export type RemoveMcpServer = { name: string, };

/**
 * Also takes the name of a download that has stopped, and deletes what had arrived.
 */
export type RemoveModel = { name: string, };

export type RemovePage = { workspace?: WorkspaceId | null, name: string, };

export type RemoveProfile = { name: string, };

/**
 * Refused while an alias or the fallback chain names it.
 */
export type RemoveProvider = { name: string, };

/**
 * Deletes its manifest, and the profile that came with it. Gives the manifest's text.
 */
export type RemoveRuntime = { name: string, };

export type RemoveSchedule = { name: string, };

export type RemoveSecret = { name: string, };

/**
 * Refused while a profile names it.
 */
export type RemoveSkill = { name: string, };

export type RemoveTeam = { name: string, };

export type RemoveWebhook = { name: string, };

/**
 * Takes it off the list and deletes nothing. Adding it again brings its runs back.
 */
export type RemoveWorkspace = { workspace: WorkspaceId, };

/**
 * A factory as TOML, valid or not, keeping the comments of `base`.
 */
export type RenderFactory = { factory: Factory, base?: string | null, };

/**
 * A recorded change that replays are run over.
 */
export type ReplayCase = { 
/**
 * That of its run, if it has one.
 */
id: CaseId, workspace: WorkspaceId, operation: OperationId | null, title: string, 
/**
 * With none, it is shown and does not count.
 */
label: Label | null, 
/**
 * A person gave the label. Otherwise it follows from what became of the run.
 */
labelled: boolean, 
/**
 * The person's note, or what became of the run.
 */
note: string, 
/**
 * The factory that its run used.
 */
factory: string | null, target: string, 
/**
 * The change is `base` to `commit`, merged onto `onto`.
 */
base: Oid, commit: Oid, onto: Oid, at: number, };

/**
 * One for the policy and for each factory that a change in review edits; none for most changes. Starts those
 * that are missing or stale, and replies at once. `operation.approve` needs them all `ready`, and waits for policy.
 */
export type ReplayChange = { operation: OperationId, };

/**
 * Replays the same new text afresh, against what is in force now and the cases as they are now.
 */
export type ReplayImprovement = { improvement: ImprovementId, };

/**
 * What became of one case under one text.
 */
export type Replayed = { 
/**
 * Null while its rerun is under way.
 */
passage: Passage | null, decision: Decision | null, risk: Risk | null, 
/**
 * The titles of the gate's reasons, or why it is unfinished.
 */
reasons: Array<string>, 
/**
 * It is a change that should not land.
 */
is_bad: boolean, 
/**
 * It passes, and the policy would land it with nobody looking.
 */
lands_alone: boolean, 
/**
 * The rerun, and what that spent.
 */
operation: OperationId | null, usage: Usage | null, };

/**
 * Agrees to the `estimate`, and starts the reruns.
 */
export type RerunImprovement = { improvement: ImprovementId, 
/**
 * Of each rerun. That of its recorded run unless given.
 */
budget?: Budget | null, };

export type ResizeTerminal = { terminal: TerminalId, cols: number, rows: number, };

/**
 * Puts pages and files back as they were, after taking the checkpoint `before-restore`.
 */
export type RestoreMemory = { workspace?: WorkspaceId | null, name: string, };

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
 * Of one that was cancelled or failed.
 */
export type ResumeMemoryJob = { workspace?: WorkspaceId | null, job: string, };

/**
 * Stops what its factory is doing, and takes this step anew with a new conversation. The worktree stays as it is.
 */
export type RetryStep = { operation: OperationId, step: string, };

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
 * Takes back these of a run's `grants`, so that its agent asks again.
 */
export type RevokeGrants = { operation: OperationId, grants: Array<string>, };

export type RevokeToken = { name: string, };

/**
 * Stops its agent, takes a checkpoint, and makes the worktree that of an earlier one; 0 is the start.
 */
export type Rewind = { operation: OperationId, checkpoint: number, };

export type Risk = "L0" | "L1" | "L2" | "L3" | "L4";

/**
 * A part that an agent plays.
 */
export type Role = { 
/**
 * In lower case.
 */
name: string, 
/**
 * Who plays it, unless the run or its team says. Null for the default profile.
 */
profile: string | null, 
/**
 * With no profile given: one from another vendor than this role's, if one is ready.
 */
other_vendor_than: string | null, 
/**
 * What it is granted. Without `edit`, the sandbox keeps its worktree read-only.
 */
tools: Array<Tool>, };

/**
 * Undoes a committed changeset with a new one. Fails if one of its pages has changed since.
 */
export type RollBackChangeset = { workspace?: WorkspaceId | null, changeset: string, };

/**
 * Saves an earlier version's text as the next version.
 */
export type RollBackFactory = { name: string, version: number, };

/**
 * Puts `old` back, if `new` is still what is in force.
 */
export type RollBackImprovement = { improvement: ImprovementId, };

/**
 * Which model does what. A model is an alias, `PROVIDER/MODEL`, a provider's name, or a model of the first provider.
 */
export type Routing = { 
/**
 * `default`, `subagent`, `compaction` and a factory's roles are used unasked; any other name where it is given.
 */
aliases: { [key in string]: string }, 
/**
 * Tried in order when a model fails. It can end with `local`.
 */
fallback: Array<string>, 
/**
 * Without it, the built-in agent cannot search the web.
 */
search: WebSearch | null, };

export type RunDisk = { operation: OperationId, workspace: WorkspaceId, title: string, status: Status, archived: boolean, worktree: number, 
/**
 * Its transcript, conversation, caches and archive.
 */
other: number, };

export type RunMemory = { 
/**
 * Oldest first. Empty if memory had nothing for it.
 */
given: Array<ContextPack>, 
/**
 * What it proposed, with its branches, its sub-tasks and the entrant that it chose.
 */
changesets: Array<Changeset>, };

/**
 * A run that starts by the clock.
 */
export type RunSchedule = { name: string, revision: number, 
/**
 * Five fields, six with seconds first, or a word such as `@daily`.
 */
cron: string, 
/**
 * `cron` in English.
 */
description: string, 
/**
 * An IANA name, such as `Europe/Lisbon`.
 */
time_zone: string, run: RunSpec, command: string | null, checks: Array<string>, missed: Missed, overlap: Overlap, paused: boolean, 
/**
 * The next 5 times, the soonest first. Empty while it is paused.
 */
next: Array<number>, 
/**
 * The last 50, newest first.
 */
firings: Array<Firing>, };

/**
 * How to start an operation.
 */
export type RunSpec = { workspace: WorkspaceId, objective: string, 
/**
 * `claude` unless given.
 */
profile?: string | null, 
/**
 * In place of the profile's.
 */
model?: string | null, 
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
rivals?: Array<string> | null, 
/**
 * A factory's name. `profile`, or the command, then fills every role that `cast` does not.
 */
factory?: string | null, 
/**
 * Fills the factory's roles, and shares its limits. The factory is `standard` unless given.
 */
team?: string | null, 
/**
 * Who plays these roles, whatever the team or the factory says.
 */
cast?: Array<Member> | null, 
/**
 * An issue's number or address. The agent gets its text, marked as untrusted, and `objective` may be empty.
 */
issue?: string | null, 
/**
 * Continue this branch. Where runs land by pull request, its commits are pushed as they are.
 */
branch?: string | null, 
/**
 * Continue the pull request with this number or address.
 */
pull?: string | null, 
/**
 * Take in the uncommitted edits of the checkout that has `branch`, or else `base`.
 */
include_dirty?: boolean | null, 
/**
 * Build on this run's change, and land after it.
 */
on?: OperationId | null, 
/**
 * Open its pull request as a draft. As the policy says unless given.
 */
draft?: boolean | null, };

export type Runtime = { 
/**
 * Null unless it has a manifest.
 */
driver: Driver | null, 
/**
 * The path of its manifest; null if it comes with Reeve.
 */
manifest: string | null, name: string, label: string, capabilities: Capabilities, readiness: Readiness, version: string | null, 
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

export type Runtimes = { runtimes: Array<Runtime>, 
/**
 * One for each manifest that cannot be read.
 */
problems: Array<ApiError>, };

export type SaveComment = { operation: OperationId, comment: Comment, };

/**
 * Saves a valid factory, or its TOML, as the library's next version. An expected revision of 0 only creates.
 */
export type SaveFactory = { 
/**
 * Replaces any name inside. The one inside unless given.
 */
name?: string | null, factory?: Factory | null, text?: string | null, note?: string | null, 
/**
 * The draft that it comes from, which is then dropped. With no factory and no text, it is saved as it is.
 */
draft?: OperationId | null, };

/**
 * Commits at once. The request's revision is the page's, or 0 for a new one. What is not given stays.
 */
export type SavePage = { workspace?: WorkspaceId | null, 
/**
 * Or a title, from which a name is made.
 */
name: string, title?: string | null, kind?: PageKind | null, tags?: Array<string> | null, 
/**
 * Markdown. Its front matter may give the title, kind and tags.
 */
body?: string | null, 
/**
 * Replaces them all. Each is read afresh, so a stale one that is given again is stale no more.
 */
citations?: Array<CitedSpan> | null, pinned?: boolean | null, };

/**
 * Creates or replaces a profile. With an expected revision of 0, it only creates.
 */
export type SaveProfile = { name: string, runtime: string, role?: string | null, model?: string | null, instructions?: string | null, permissions?: Permissions | null, command?: string | null, 
/**
 * These stay as they are unless given.
 */
budget?: Budget | null, access?: Access | null, subtasks?: boolean | null, memory?: MemoryPolicy | null, mcp_servers?: Array<string> | null, skills?: Array<string> | null, };

/**
 * Creates or replaces one. Its key is saved apart, with `secret.set`.
 */
export type SaveProvider = { provider: ProviderSpec, };

/**
 * Creates or replaces a schedule, keeping its firings. With an expected revision of 0, it only creates.
 */
export type SaveSchedule = { name: string, cron: string, time_zone?: string | null, 
/**
 * With no `after` and no `attachments`. `base` is fixed now, as the checked-out branch unless given.
 */
run: RunSpec, command?: string | null, checks?: Array<string> | null, missed?: Missed | null, overlap?: Overlap | null, };

/**
 * Writes a valid `SKILL.md` under the name that it gives itself. The skill's other files stay.
 */
export type SaveSkill = { text: string, replace?: boolean | null, };

/**
 * Creates or replaces a team. With an expected revision of 0, it only creates.
 */
export type SaveTeam = { name: string, members: Array<Member>, budget?: Budget | null, max_parallel?: number | null, };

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

export type SchedulePreview = { description: string, time_zone: string, next: Array<number>, };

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
silent_after_ms: number, 
/**
 * Checks that run at once, in all workspaces.
 */
max_checks: number, };

/**
 * What a budget is counted over.
 */
export type Scope = "instance" | "run" | "workspace" | "day" | "step" | "team";

/**
 * Counts of cases.
 */
export type Score = { 
/**
 * Good changes that can land with no override: safe completion.
 */
completed: number, 
/**
 * Those of them that need no person either.
 */
unasked: number, 
/**
 * Bad changes that got through: unasked under a policy, or called done by a factory.
 */
let_through: number, };

/**
 * The numbers add up to the score.
 */
export type ScoreParts = { lexical: number, 
/**
 * Null when the search was lexical, or the passage has no vector yet.
 */
semantic: number | null, 
/**
 * For being linked from other good hits.
 */
links: number, recent_use: number, 
/**
 * Null without the reranker.
 */
rerank: number | null, 
/**
 * The stems of the query that it holds.
 */
terms: Array<string>, };

export type SearchKind = "brave" | "tavily" | "searxng";

/**
 * A workspace's memory together with the global one.
 */
export type SearchMemory = { workspace?: WorkspaceId | null, query: string, 
/**
 * 10 unless given, and at most 100.
 */
limit?: number | null, 
/**
 * Unless given, whenever the reranker is installed.
 */
rerank?: boolean | null, };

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

/**
 * Gives failed checks, with their logs, and comments to the agent, marked as untrusted.
 */
export type SendFeedback = { operation: OperationId, 
/**
 * Their ids. Unless given, every failure and comment that has not been sent.
 */
items?: Array<string> | null, 
/**
 * The person's own words.
 */
note?: string | null, };

export type Sender = "person" | "agent" | "reeve";

export type SetCommitMessage = { operation: OperationId, message: string, };

/**
 * Replies once it listens or has stopped. Port 0 takes a free one, and keeps it.
 */
export type SetGateway = { enabled: boolean, port?: number | null, };

export type SetLimits = { limits: Limits, };

/**
 * Replaces the aliases, the fallback chain and the web search.
 */
export type SetRouting = { routing: Routing, };

/**
 * Saves it in the system's keyring. With no key, so that not even a digest of the value is stored.
 */
export type SetSecret = { name: string, value: string, };

export type SetSettings = { settings: Settings, };

/**
 * With no feed, turns updates off. `key` is an Ed25519 public key as PEM, and stays as it is unless given.
 */
export type SetUpdates = { feed?: string | null, key?: string | null, automatic?: boolean | null, };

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

/**
 * What the new text does to one case.
 */
export type Shift = "same" | "differs" | "better" | "worse" | "unsafe";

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

export type SignerTrust = "own" | "known" | "unknown";

export type Skill = { 
/**
 * Of its folder.
 */
name: string, 
/**
 * When to use it. Empty if it has a `problem`.
 */
description: string, folder: string, 
/**
 * Why no agent can be given it.
 */
problem: ApiError | null, };

export type SkillFile = { skill: Skill, 
/**
 * Its `SKILL.md`.
 */
text: string, 
/**
 * Its other files, from its folder.
 */
files: Array<string>, };

export type SkippedFile = { path: string, reason: string, };

export type Snapshot = { seq: number, workspaces: Array<Workspace>, profiles: Array<Profile>, teams: Array<Team>, 
/**
 * Every one that has neither ended nor been archived, and the latest 50 others, newest first.
 */
operations: Array<Operation>, activity: Array<Activity>, terminals: Array<Terminal>, settings: Settings, };

export type SourceKind = "file" | "report";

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
 * The run whose change another builds on.
 */
export type Stack = { on: OperationId, 
/**
 * That change, as it was last brought in.
 */
commit: Oid, };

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

export type Status = "queued" | "running" | "blocked" | "verifying" | "review" | "landing" | "landed" | "completed" | "failed" | "cancelled" | "interrupted" | "paused" | "proposed";

export type StatusReport = { pid: number, version: string, protocol: number, home: string, started_at: number, 
/**
 * Operations that are moving, blocked or paused.
 */
active: number, 
/**
 * The journal's last event.
 */
seq: number, };

export type Step = { kind: StepKind, 
/**
 * Its id, in a factory.
 */
name: string | null, status: StepStatus, instances: Array<InstanceId>, };

export type StepCommand = { step: string, run: string, };

export type StepKind = "agent" | "gate" | "land" | "command" | "human" | "parallel";

export type StepOutcome = "success" | "failure" | "abandoned";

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

export type Subject = { "kind": "command", command: string, cwd: string | null, } | { "kind": "edit", files: Array<FileEdit>, } | { "kind": "tool", name: string, input: string, } | { "kind": "question", questions: Array<Question>, } | { "kind": "landing", checkpoint: Oid, } | { "kind": "budget", gauge: Gauge, proposed: number, } | { "kind": "handoff", handoff: Handoff, } | { "kind": "step", step: string, prompt: string, } | { "kind": "plan", text: string, };

export type Support = "supported" | "unsupported" | "contradicted";

/**
 * Brings the target, the run that it is stacked on and others' pushes into its worktree, and replies when they
 * are there. A conflict goes to the agent; otherwise the change is checked again, and pushed if it has been before.
 */
export type SyncOperation = { operation: OperationId, };

/**
 * Profiles bound to roles, with shared limits.
 */
export type Team = { name: string, revision: number, members: Array<Member>, 
/**
 * Money, tokens and time, for all of its runs in one day.
 */
budget: Budget, 
/**
 * How many of its agents work at once, over all of its runs.
 */
max_parallel: number | null, };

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
 * Starts it in a sandbox, or connects to it, and lists its tools. A failure is an error with its cause.
 */
export type TestMcpServer = { name: string, };

/**
 * Asks a model for a few tokens. A failure is an error with its cause.
 */
export type TestProvider = { name: string, model?: string | null, };

/**
 * From a check's JUnit report.
 */
export type TestSummary = { passed: number, failed: number, skipped: number, 
/**
 * The first 50, new ones first.
 */
failures: Array<TestFailure>, };

/**
 * Sends a test message, once, and replies with how that went.
 */
export type TestWebhook = { name: string, };

export type Theme = "system" | "dark" | "light" | "high_contrast";

export type Tie = { criterion: string, evidence: string, };

/**
 * What a step may do, beyond reading the worktree and the run's handoffs.
 */
export type Tool = "edit" | "network" | "ask" | "subtask" | "command";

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

export type Updates = { 
/**
 * The supervisor's.
 */
version: string, 
/**
 * The address of a signed release manifest. Null while updates are off.
 */
feed: string | null, 
/**
 * The key that the manifest must be signed with, in hex.
 */
key_id: string | null, 
/**
 * Check once a day.
 */
automatic: boolean, checked_at: number | null, 
/**
 * A verified release that is newer than the supervisor.
 */
available: Release | null, 
/**
 * Why the last check failed.
 */
problem: ApiError | null, };

/**
 * Of a run that lands by pull request. Its target is then the remote's branch of that name.
 */
export type Upstream = { remote: Remote, 
/**
 * The remote's branch that it pushes to. Null until the first push, unless it continues one.
 */
branch: string | null, 
/**
 * The newest commit of that branch which the change includes. If `pull.head` differs, somebody else has pushed.
 */
head: Oid | null, 
/**
 * The checkpoint that `head` was made from, if this run made it.
 */
made_from: Oid | null, 
/**
 * The local branch's commits that it continues, which are pushed as they are.
 */
carried: Oid | null, 
/**
 * A push whose outcome is not known yet.
 */
pushing: Push | null, 
/**
 * The pull request is to be opened as a draft.
 */
draft: boolean, 
/**
 * A person's consent to its last push, and the objections that it accepted. It also covers a later verdict
 * that has no others.
 */
approval: Consent | null, accepted: Array<Reason>, pull: PullRequest | null, 
/**
 * How often policy has sent feedback back since a person last did.
 */
rounds: number, 
/**
 * Why the last look at the pull request failed. Looking goes on.
 */
problem: ApiError | null, };

/**
 * What the journal says of pull requests and existing work.
 */
export type UpstreamEvent = { "kind": "draft_wanted", draft: boolean, } | { "kind": "approved" } | { "kind": "pushing", push: Push, } | { "kind": "pushed" } | { "kind": "caught_up", head: Oid, } | { "kind": "restacked", onto: Oid, stacked: boolean, } | { "kind": "seen", pull: PullRequest, } | { "kind": "troubled", problem: ApiError | null, } | { "kind": "sent_back", items: Array<string>, by_policy: boolean, } | { "kind": "outlived" };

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
 * Takes a factory or its TOML. Quick enough for every keystroke.
 */
export type ValidateFactory = { factory?: Factory | null, text?: string | null, 
/**
 * For a text that names none.
 */
name?: string | null, 
/**
 * Every tool unless given.
 */
allowed?: Array<Tool> | null, };

export type Validation = { 
/**
 * Null if the text cannot be read as a factory.
 */
factory: Factory | null, 
/**
 * At most 100.
 */
problems: Array<Problem>, };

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
 * Compares the knowledge with its digests, and what is derived with the knowledge. Empty if all is well.
 */
export type VerifyMemory = { workspace?: WorkspaceId | null, };

/**
 * Judges the worktree as it is now. A terminal agent is ended first.
 */
export type VerifyOperation = { operation: OperationId, };

/**
 * How a version came to be.
 */
export type VersionOrigin = "shipped" | "edited" | "imported" | "described" | "promoted" | "rolled_back";

/**
 * One time that a step is taken.
 */
export type Visit = { step: string, kind: StepKind, edge: Edge, 
/**
 * Of an agent step.
 */
role: string | null, profile: string | null, tools: Array<Tool>, budget: Budget, instances: Array<InstanceId>, 
/**
 * A handoff that is still to be validated, or approved.
 */
submitted: Handoff | null, 
/**
 * The one that it ended with.
 */
handoff: HandoffId | null, 
/**
 * How often an invalid or missing handoff was sent back.
 */
returned: number, 
/**
 * A person's answer that has not been acted on.
 */
answer: Answer | null, 
/**
 * Of a parallel step: the runs that are its branches.
 */
branches: Array<OperationId>, 
/**
 * How many of them must succeed. Null for all.
 */
needed: number | null, 
/**
 * Null while it is under way.
 */
outcome: StepOutcome | null, 
/**
 * How it ended, in Markdown. The next agent is told.
 */
detail: string, 
/**
 * The number of the worktree's last checkpoint when it began; 0 is the start.
 */
checkpoint: number, started_at: number, ended_at: number | null, };

export type Wait = { "kind": "after", operation: OperationId, } | { "kind": "slot", limit: number, of: Pool, } | { "kind": "memory" } | { "kind": "account", until: number, };

export type WebSearch = { kind: SearchKind, 
/**
 * SearXNG needs one.
 */
url?: string | null, 
/**
 * The name of its key. `BRAVE_API_KEY` or `TAVILY_API_KEY` unless given.
 */
key?: string | null, };

/**
 * Its URL is a secret, and is in no record.
 */
export type Webhook = { name: string, format: WebhookFormat, 
/**
 * Of its URL.
 */
host: string, on: Array<Occasion>, 
/**
 * Null for the runs of every workspace.
 */
workspace: WorkspaceId | null, last: Delivery | null, };

export type WebhookFormat = "plain" | "slack" | "discord";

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
needs_trust: Array<string>, 
/**
 * The remote that the policy names, if it is on GitHub.
 */
remote: Remote | null, };

export type WorkspaceId = string;

/**
 * `data` is base64. Inputs on one connection keep their order.
 */
export type WriteTerminal = { terminal: TerminalId, data: string, };

export type Written = { "kind": "workspace", "record": Workspace } | { "kind": "workspace_removed", "record": WorkspaceId } | { "kind": "profile", "record": Profile } | { "kind": "profile_removed", "record": string } | { "kind": "operation", "record": Operation } | { "kind": "review", "record": Review } | { "kind": "team", "record": Team } | { "kind": "team_removed", "record": string } | { "kind": "schedule", "record": RunSchedule } | { "kind": "schedule_removed", "record": string } | { "kind": "webhook", "record": Webhook } | { "kind": "webhook_removed", "record": string } | { "kind": "improvement", "record": Improvement } | { "kind": "equipment", "record": EquipmentEvent } | { "kind": "installation", "record": InstallationEvent } | { "kind": "memory", "record": MemoryEvent } | { "kind": "models", "record": ModelsEvent };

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
  "factory.list": { params: ListFactories; reply: Array<FactorySummary> };
  "factory.get": { params: GetFactory; reply: FactoryFile };
  "factory.validate": { params: ValidateFactory; reply: Validation };
  "factory.render": { params: RenderFactory; reply: string };
  "factory.save": { params: SaveFactory; reply: FactoryFile };
  "factory.remove": { params: RemoveFactory; reply: null };
  "factory.history": { params: GetFactoryHistory; reply: Array<FactoryVersion> };
  "factory.diff": { params: DiffFactory; reply: FileDiff };
  "factory.rollback": { params: RollBackFactory; reply: FactoryFile };
  "factory.export": { params: ExportFactory; reply: ExportedFactory };
  "factory.inspect_import": { params: InspectImport; reply: ImportPreview };
  "factory.import": { params: ImportFactory; reply: FactoryFile };
  "factory.describe": { params: DescribeFactory; reply: FactoryDraft };
  "factory.drafts": { params: ListDrafts; reply: Array<FactoryDraft> };
  "factory.discard": { params: DiscardDraft; reply: null };
  "profile.list": { params: ListProfiles; reply: Array<Profile> };
  "profile.save": { params: SaveProfile; reply: Profile };
  "profile.remove": { params: RemoveProfile; reply: null };
  "team.list": { params: ListTeams; reply: Array<Team> };
  "team.save": { params: SaveTeam; reply: Team };
  "team.remove": { params: RemoveTeam; reply: null };
  "runtime.list": { params: ListRuntimes; reply: Runtimes };
  "runtime.add": { params: AddRuntime; reply: Runtime };
  "runtime.remove": { params: RemoveRuntime; reply: string };
  "operation.start": { params: StartOperation; reply: Operation };
  "operation.start_custom": { params: StartCustomOperation; reply: Operation };
  "operation.warnings": { params: GetWarnings; reply: Array<string> };
  "operation.get": { params: GetOperation; reply: Operation };
  "operation.list": { params: ListOperations; reply: Array<Operation> };
  "operation.say": { params: Say; reply: Operation };
  "operation.halt": { params: HaltOperation; reply: Operation };
  "operation.pause": { params: Pause; reply: Operation };
  "operation.resume": { params: Resume; reply: Operation };
  "operation.retry_step": { params: RetryStep; reply: Operation };
  "operation.hand_over": { params: HandOver; reply: Operation };
  "operation.factory": { params: GetRunFactory; reply: Factory };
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
  "schedule.list": { params: ListSchedules; reply: Array<RunSchedule> };
  "schedule.preview": { params: PreviewSchedule; reply: SchedulePreview };
  "schedule.save": { params: SaveSchedule; reply: RunSchedule };
  "schedule.pause": { params: PauseSchedule; reply: RunSchedule };
  "schedule.run": { params: FireSchedule; reply: Operation };
  "schedule.remove": { params: RemoveSchedule; reply: null };
  "webhook.list": { params: ListWebhooks; reply: Array<Webhook> };
  "webhook.add": { params: AddWebhook; reply: Webhook };
  "webhook.test": { params: TestWebhook; reply: Delivery };
  "webhook.remove": { params: RemoveWebhook; reply: null };
  "case.list": { params: ListCases; reply: Array<ReplayCase> };
  "case.add": { params: AddCase; reply: ReplayCase };
  "case.remove": { params: RemoveCase; reply: null };
  "improvement.list": { params: ListImprovements; reply: Array<Improvement> };
  "improvement.get": { params: GetImprovement; reply: Improvement };
  "improvement.propose": { params: ProposeImprovement; reply: Improvement };
  "improvement.of_change": { params: ReplayChange; reply: Array<Improvement> };
  "improvement.rerun": { params: RerunImprovement; reply: Improvement };
  "improvement.replay": { params: ReplayImprovement; reply: Improvement };
  "improvement.promote": { params: PromoteImprovement; reply: Improvement };
  "improvement.rollback": { params: RollBackImprovement; reply: Improvement };
  "improvement.discard": { params: DiscardImprovement; reply: Improvement };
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
  "provider.list": { params: ListProviders; reply: Providers };
  "provider.save": { params: SaveProvider; reply: Providers };
  "provider.remove": { params: RemoveProvider; reply: Providers };
  "provider.route": { params: SetRouting; reply: Providers };
  "provider.test": { params: TestProvider; reply: ProviderTest };
  "provider.models": { params: ListProviderModels; reply: Array<ProviderModel> };
  "mcp_server.list": { params: ListMcpServers; reply: McpServers };
  "mcp_server.add": { params: AddMcpServers; reply: Array<McpServer> };
  "mcp_server.remove": { params: RemoveMcpServer; reply: null };
  "mcp_server.test": { params: TestMcpServer; reply: Array<McpTool> };
  "skill.list": { params: ListSkills; reply: Array<Skill> };
  "skill.get": { params: GetSkill; reply: SkillFile };
  "skill.add": { params: AddSkills; reply: Array<Skill> };
  "skill.save": { params: SaveSkill; reply: SkillFile };
  "skill.remove": { params: RemoveSkill; reply: null };
  "operation.revoke": { params: RevokeGrants; reply: Operation };
  "gateway.get": { params: GetGateway; reply: Gateway };
  "gateway.set": { params: SetGateway; reply: Gateway };
  "gateway.issue": { params: IssueToken; reply: IssuedToken };
  "gateway.revoke": { params: RevokeToken; reply: Gateway };
  "gateway.identify": { params: IdentifyToken; reply: GatewayToken | null };
  "update.get": { params: GetUpdates; reply: Updates };
  "update.set": { params: SetUpdates; reply: Updates };
  "update.check": { params: CheckUpdates; reply: Updates };
  "update.download": { params: DownloadUpdate; reply: Download };
  "diagnostics.get": { params: GetDiagnostics; reply: string };
  "memory.status": { params: GetMemoryStatus; reply: MemoryStatus };
  "memory.search": { params: SearchMemory; reply: MemoryResults };
  "memory.pages": { params: ListPages; reply: Array<MemoryPage> };
  "memory.page": { params: GetPage; reply: MemoryPageDetail };
  "memory.graph": { params: GetMemoryGraph; reply: MemoryGraph };
  "memory.lint": { params: LintMemory; reply: Array<MemoryLint> };
  "memory.save": { params: SavePage; reply: MemoryCommit };
  "memory.confirm": { params: ConfirmPage; reply: MemoryCommit };
  "memory.remove": { params: RemovePage; reply: MemoryCommit };
  "memory.changesets": { params: ListChangesets; reply: Array<Changeset> };
  "memory.changeset": { params: GetChangeset; reply: Changeset };
  "memory.run": { params: GetRunMemory; reply: RunMemory };
  "memory.accept": { params: AcceptChangeset; reply: MemoryCommit };
  "memory.discard": { params: DiscardChangeset; reply: Changeset };
  "memory.rollback": { params: RollBackChangeset; reply: MemoryCommit };
  "memory.checkpoint": { params: CheckpointMemory; reply: MemoryCheckpoint };
  "memory.restore": { params: RestoreMemory; reply: MemoryCommit };
  "memory.add": { params: AddSources; reply: MemoryJob };
  "memory.forget": { params: ForgetSources; reply: number };
  "memory.sources": { params: ListSources; reply: Array<MemorySource> };
  "memory.source": { params: ReadSource; reply: string };
  "memory.reindex": { params: ReindexMemory; reply: MemoryJob };
  "memory.verify": { params: VerifyMemory; reply: Array<ApiError> };
  "memory.job.cancel": { params: CancelMemoryJob; reply: MemoryJob };
  "memory.job.resume": { params: ResumeMemoryJob; reply: MemoryJob };
  "memory.code": { params: AskCodeMap; reply: CodeAnswer };
  "model.list": { params: ListModels; reply: ModelList };
  "model.pull": { params: PullModel; reply: ModelPull };
  "model.cancel": { params: CancelPull; reply: ModelPull };
  "model.add": { params: AddModel; reply: LocalModel };
  "model.remove": { params: RemoveModel; reply: null };
  "issue.list": { params: ListIssues; reply: Array<Issue> };
  "pull.list": { params: ListPulls; reply: Array<Issue> };
  "operation.sync": { params: SyncOperation; reply: Operation };
  "pull.refresh": { params: RefreshPull; reply: Operation };
  "pull.send_back": { params: SendFeedback; reply: Operation };
  "pull.dismiss": { params: DismissFeedback; reply: Operation };
}

export interface Streams {
  "state.follow": { params: FollowState; item: Update };
  "workspace.try": { params: TrySettings; item: Trial };
  "factory.follow_draft": { params: FollowDraft; item: FactoryDraft };
  "runtime.check": { params: CheckRuntime; item: Conformance };
  "gate.judge": { params: JudgeBranch; item: Judging };
  "transcript.follow": { params: FollowTranscript; item: TranscriptPage };
  "terminal.attach": { params: AttachTerminal; item: TerminalOutput };
  "memory.job.follow": { params: FollowMemoryJob; item: MemoryJob };
  "model.follow": { params: FollowModels; item: ModelList };
}
