//! The commands of project memory. With no `workspace`, one acts on the global scope.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {
    "memory.status", Read Query, GetMemoryStatus { pub workspace: Option<WorkspaceId> } -> MemoryStatus;
    /// A workspace's memory together with the global one.
    "memory.search", Read Query, SearchMemory {
        pub workspace: Option<WorkspaceId>,
        pub query: String,
        /// 10 unless given, and at most 100.
        pub limit: Option<u32>,
        /// Unless given, whenever the reranker is installed.
        pub rerank: Option<bool>,
    } -> MemoryResults;

    /// Of that scope alone, by name, stale and expired ones included. They have no bodies.
    "memory.pages", Read Query, ListPages { pub workspace: Option<WorkspaceId> } -> Vec<MemoryPage>;
    /// A global page, if the workspace has none of that name.
    "memory.page", Read Query, GetPage { pub workspace: Option<WorkspaceId>, pub name: String } -> MemoryPageDetail;
    "memory.graph", Read Query, GetMemoryGraph { pub workspace: Option<WorkspaceId> } -> MemoryGraph;
    "memory.lint", Read Query, LintMemory { pub workspace: Option<WorkspaceId> } -> Vec<MemoryLint>;
    /// Commits at once. The request's revision is the page's, or 0 for a new one. What is not given stays.
    "memory.save", Decide Mutation, SavePage {
        pub workspace: Option<WorkspaceId>,
        /// Or a title, from which a name is made.
        pub name: String,
        pub title: Option<String>,
        pub kind: Option<PageKind>,
        pub tags: Option<Vec<String>>,
        /// Markdown. Its front matter may give the title, kind and tags.
        pub body: Option<String>,
        /// Replaces them all. Each is read afresh, so a stale one that is given again is stale no more.
        pub citations: Option<Vec<CitedSpan>>,
        pub pinned: Option<bool>,
    } -> MemoryCommit;
    /// Says that the page is still true: it gets a new term, and its stale citations take today's lines.
    "memory.confirm", Decide Mutation, ConfirmPage { pub workspace: Option<WorkspaceId>, pub name: String } -> MemoryCommit;
    "memory.remove", Decide Mutation, RemovePage { pub workspace: Option<WorkspaceId>, pub name: String } -> MemoryCommit;

    /// The latest 200, newest first.
    "memory.changesets", Read Query, ListChangesets {
        pub workspace: Option<WorkspaceId>,
        /// Only drafts and those that are held.
        pub open: Option<bool>,
    } -> Vec<Changeset>;
    "memory.changeset", Read Query, GetChangeset { pub workspace: Option<WorkspaceId>, pub changeset: String } -> Changeset;
    /// What a run was given, and what it proposed.
    "memory.run", Read Query, GetRunMemory { pub operation: OperationId } -> RunMemory;
    /// Fails with `revision_conflict` if one of its pages has changed since it was drafted.
    "memory.accept", Decide Mutation, AcceptChangeset {
        pub workspace: Option<WorkspaceId>,
        pub changeset: String,
        /// Replace such pages all the same.
        pub overwrite: Option<bool>,
    } -> MemoryCommit;
    "memory.discard", Decide Mutation, DiscardChangeset { pub workspace: Option<WorkspaceId>, pub changeset: String } -> Changeset;
    /// Undoes a committed changeset with a new one. Fails if one of its pages has changed since.
    "memory.rollback", Decide Mutation, RollBackChangeset {
        pub workspace: Option<WorkspaceId>,
        pub changeset: String,
    } -> MemoryCommit;
    "memory.checkpoint", Decide Mutation, CheckpointMemory {
        pub workspace: Option<WorkspaceId>,
        pub name: String,
    } -> MemoryCheckpoint;
    /// Puts pages and files back as they were, after taking the checkpoint `before-restore`.
    "memory.restore", Decide Mutation, RestoreMemory { pub workspace: Option<WorkspaceId>, pub name: String } -> MemoryCommit;

    /// Starts a job that takes snapshots of these files and folders, given by absolute path.
    "memory.add", Admin Mutation, AddSources {
        pub workspace: Option<WorkspaceId>,
        pub paths: Vec<String>,
        /// Keep them current.
        pub watch: Option<bool>,
    } -> MemoryJob;
    /// Drops the sources at or under a path, and stops watching it. Replies with how many there were.
    "memory.forget", Admin Mutation, ForgetSources { pub workspace: Option<WorkspaceId>, pub path: String } -> u64;
    /// The first 1,000, by path.
    "memory.sources", Read Query, ListSources {
        pub workspace: Option<WorkspaceId>,
        /// Only those whose path holds this.
        pub filter: Option<String>,
    } -> Vec<MemorySource>;
    /// The text of a source, from memory and never from the disk. A global one, if the workspace has none.
    "memory.source", Read Query, ReadSource {
        pub workspace: Option<WorkspaceId>,
        pub path: String,
        /// An earlier snapshot, as a citation names it.
        pub snapshot: Option<String>,
    } -> String;

    /// Starts a job that deletes the index, the code map and the Markdown tree, and builds them again.
    "memory.reindex", Control Mutation, ReindexMemory { pub workspace: Option<WorkspaceId> } -> MemoryJob;
    /// Compares the knowledge with its digests, and what is derived with the knowledge. Empty if all is well.
    "memory.verify", Read Query, VerifyMemory { pub workspace: Option<WorkspaceId> } -> Vec<ApiError>;
    "memory.job.cancel", Control Mutation, CancelMemoryJob { pub workspace: Option<WorkspaceId>, pub job: String } -> MemoryJob;
    /// Of one that was cancelled or failed.
    "memory.job.resume", Control Mutation, ResumeMemoryJob { pub workspace: Option<WorkspaceId>, pub job: String } -> MemoryJob;
    /// The job as it progresses. The last item is no longer `running`.
    "memory.job.follow", Read Stream, FollowMemoryJob { pub workspace: Option<WorkspaceId>, pub job: String } -> MemoryJob;

    /// Asks the code map of the checked-out branch.
    "memory.code", Read Query, AskCodeMap {
        pub workspace: WorkspaceId,
        pub question: CodeQuestion,
        /// A name; for an outline, a file's path from the repository's root.
        pub subject: String,
    } -> CodeAnswer;
}
