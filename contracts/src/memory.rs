use crate::{ApiError, Millis, Oid, OperationId, WorkspaceId};

words! {
    #[derive(Default)]
    pub enum MemoryMode {
        Off,
        /// Its runs start with a context pack, and can search.
        Read,
        /// They can propose pages too.
        #[default]
        Write,
    }

    #[derive(Default)]
    pub enum MemoryScope {
        #[default]
        Workspace,
        /// Searched from every workspace. Only people write there.
        Global,
    }

    #[derive(Default)]
    pub enum PageKind {
        #[default]
        Note,
        Lesson,
        Decision,
        Convention,
        Procedure,
        /// What Reeve measured.
        Measured,
        /// The runs of a day or a week.
        Summary,
    }

    #[derive(Default)]
    pub enum PageAuthor { #[default] Person, Agent, Reeve }

    #[derive(Default)]
    pub enum CitationKind {
        /// A file of the repository.
        #[default]
        Code,
        /// A snapshot in memory.
        Source,
    }

    pub enum SourceKind { File, Report }

    #[derive(Default)]
    pub enum ChangesetStatus {
        /// Only its run sees it.
        #[default]
        Draft,
        /// Its run has landed, and a conflict waits for a person.
        Held,
        Committed,
        Discarded,
        RolledBack,
    }

    #[derive(Default)]
    pub enum MemoryJobKind {
        #[default]
        Add,
        /// Follows a watched folder.
        Refresh,
        /// Gives vectors to the passages that lack them.
        Embed,
        Reindex,
    }

    #[derive(Default)]
    pub enum MemoryJobStatus { #[default] Running, Done, Cancelled, Failed }

    #[derive(Default)]
    pub enum MemoryJobPhase { #[default] Reading, Embedding }

    pub enum MemoryLintRule { DanglingLink, Orphan, Uncited, Stale, Expired }

    pub enum CodeQuestion { Definitions, References, Outline }
}

wire! {
    /// What the journal says of project memory.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum MemoryEvent {
        /// Pages, sources, changesets or jobs are to be read again. No workspace means the global scope.
        Changed { workspace: Option<WorkspaceId> },
    }

    #[derive(Copy)]
    #[serde(default, deny_unknown_fields)]
    pub struct MemoryPolicy {
        pub mode: MemoryMode,
        /// The most that a context pack may take.
        pub tokens: u32,
    }

    #[derive(Default)]
    pub struct MemoryPage {
        /// Lower-case words joined by hyphens, unique in its scope. `[[Any Spelling]]` of it links here.
        pub name: String,
        pub scope: MemoryScope,
        pub revision: u64,
        pub title: String,
        pub kind: PageKind,
        pub tags: Vec<String>,
        /// Markdown. Empty in a list of pages.
        pub body: String,
        pub citations: Vec<Citation>,
        pub provenance: Provenance,
        /// It never expires, and is in every context pack that has room.
        pub pinned: bool,
        /// Null if it is pinned, or a person wrote it.
        pub expires_at: Option<Millis>,
        /// It is left out of searches and packs until it is confirmed or pinned.
        pub expired: bool,
        /// One of its citations is.
        pub stale: bool,
    }

    #[derive(Default)]
    pub struct Provenance {
        pub author: PageAuthor,
        /// An agent's.
        pub profile: Option<String>,
        pub operation: Option<OperationId>,
        pub at: Millis,
    }

    #[derive(Default)]
    pub struct Citation {
        pub kind: CitationKind,
        /// From the repository's root, or a source's path.
        pub path: String,
        /// Lines count from 1 and include the last. They follow the text when it moves.
        pub start: u32,
        pub end: u32,
        /// The lines as they were when cited.
        pub quote: String,
        /// How often the file held those lines then, so that an edit to one of several copies shows.
        pub copies: u32,
        /// Of code: the branch that it is compared with.
        pub branch: Option<String>,
        /// Of a source: the digest of the snapshot that was cited.
        pub snapshot: Option<String>,
        /// The lines have changed or gone.
        pub stale: bool,
    }

    /// Lines to cite: of a file in the repository, or else of a source.
    #[serde(deny_unknown_fields)]
    pub struct CitedSpan {
        pub path: String,
        pub start: u32,
        pub end: u32,
    }

    pub struct MemoryPageDetail {
        pub page: MemoryPage,
        pub links: Vec<PageLink>,
        /// The pages that link here.
        pub backlinks: Vec<PageLink>,
    }

    pub struct PageLink {
        /// Of the page, or what the link spells.
        pub name: String,
        pub title: String,
        /// Where the page is. Null if the link leads to a source or to nothing.
        pub scope: Option<MemoryScope>,
        /// The path of the source that it leads to.
        pub source: Option<String>,
        pub stale: bool,
    }

    pub struct MemoryGraph {
        pub pages: Vec<MemoryPage>,
        /// Between those pages, by name.
        pub links: Vec<MemoryEdge>,
    }

    pub struct MemoryEdge {
        pub from: String,
        pub to: String,
    }

    pub struct MemorySource {
        /// Absolute for a file; `runs/ID.md` for a report.
        pub path: String,
        pub kind: SourceKind,
        /// The SHA-256 of its text.
        pub snapshot: String,
        pub at: Millis,
    }

    #[derive(Default)]
    pub struct MemoryHit {
        /// Of its source. Null for a page.
        pub path: Option<String>,
        /// The page's name. Null for a source.
        pub page: Option<String>,
        pub scope: MemoryScope,
        pub title: String,
        pub text: String,
        /// Its lines in the source, or in the page's body.
        pub start: u32,
        pub end: u32,
        pub score: f64,
        pub explanation: ScoreParts,
        /// The page's.
        pub citations: Vec<Citation>,
        pub stale: bool,
        /// It is of the searching run's own draft.
        pub draft: bool,
    }

    /// The numbers add up to the score.
    #[derive(Default)]
    pub struct ScoreParts {
        pub lexical: f64,
        /// Null when the search was lexical, or the passage has no vector yet.
        pub semantic: Option<f64>,
        /// For being linked from other good hits.
        pub links: f64,
        pub recent_use: f64,
        /// Null without the reranker.
        pub rerank: Option<f64>,
        /// The stems of the query that it holds.
        pub terms: Vec<String>,
    }

    pub struct MemoryResults {
        /// Best first.
        pub hits: Vec<MemoryHit>,
        /// Whether embeddings took part.
        pub semantic: bool,
        pub reranked: bool,
        /// To show with the hits, such as that the search was lexical and how to change that.
        pub notes: Vec<String>,
    }

    /// Writes to pages that commit together.
    #[derive(Default)]
    pub struct Changeset {
        /// In a request, a unique prefix will do.
        pub id: String,
        pub status: ChangesetStatus,
        /// What it does, in a line.
        pub title: String,
        pub provenance: Provenance,
        pub edits: Vec<PageEdit>,
        /// Pages that its run proposed again, with evidence. Committing it renews them.
        pub confirms: Vec<String>,
        /// When its status last changed.
        pub at: Millis,
    }

    /// A diff is `before.body` against `after.body`.
    pub struct PageEdit {
        pub name: String,
        /// Null for a new page.
        pub before: Option<MemoryPage>,
        /// Null for a removal.
        pub after: Option<MemoryPage>,
        /// Why a person must decide on it.
        pub conflict: Option<String>,
    }

    pub struct MemoryCommit {
        pub changeset: Changeset,
        /// The commit succeeded, and then the index or the Markdown tree failed. The hint has the repair.
        pub derived: Option<ApiError>,
    }

    pub struct MemoryCheckpoint {
        pub name: String,
        pub at: Millis,
    }

    /// Indexing. It outlives its client, and a restart takes it up again.
    #[derive(Default)]
    pub struct MemoryJob {
        pub id: String,
        pub kind: MemoryJobKind,
        pub status: MemoryJobStatus,
        pub paths: Vec<String>,
        pub phase: MemoryJobPhase,
        /// Files while reading, and passages while embedding.
        pub done: u64,
        pub total: u64,
        /// Files that were new or had changed.
        pub added: u64,
        pub unchanged: u64,
        pub removed: u64,
        /// The first 1,000.
        pub skipped: Vec<SkippedFile>,
        pub skipped_count: u64,
        pub failure: Option<ApiError>,
        pub started_at: Millis,
    }

    pub struct SkippedFile {
        pub path: String,
        pub reason: String,
    }

    #[derive(Default)]
    pub struct MemoryStatus {
        pub pages: u64,
        pub sources: u64,
        pub passages: u64,
        /// Passages that have a vector.
        pub embedded: u64,
        /// Whether each model is installed.
        pub embeddings: bool,
        pub reranker: bool,
        pub watched: Vec<String>,
        /// The latest 20, newest first.
        pub jobs: Vec<MemoryJob>,
        pub checkpoints: Vec<MemoryCheckpoint>,
        /// The folder of the generated Markdown. Null while the scope is empty.
        pub tree: Option<String>,
    }

    pub struct MemoryLint {
        pub rule: MemoryLintRule,
        pub page: String,
        pub message: String,
    }

    /// What one instance started with.
    pub struct ContextPack {
        pub profile: String,
        /// Exactly as it was given.
        pub text: String,
        /// An estimate.
        pub tokens: u32,
        pub budget: u32,
        pub items: Vec<MemoryHit>,
        pub at: Millis,
    }

    pub struct RunMemory {
        /// Oldest first. Empty if memory had nothing for it.
        pub given: Vec<ContextPack>,
        /// What it proposed, with its branches, its sub-tasks and the entrant that it chose.
        pub changesets: Vec<Changeset>,
    }

    pub struct CodeAnswer {
        /// The commit that was mapped.
        pub commit: Oid,
        /// The first 200.
        pub places: Vec<CodePlace>,
        pub more: bool,
        /// Files that had to be parsed for this answer.
        pub parsed: u64,
        pub skipped: Vec<SkippedFile>,
    }

    pub struct CodePlace {
        pub path: String,
        pub name: String,
        /// Such as `function`, `class` or `reference`.
        pub kind: String,
        pub start: u32,
        pub end: u32,
        /// How many definitions enclose it.
        pub depth: u32,
        /// A definition's first line.
        pub text: String,
    }
}

impl Default for MemoryPolicy {
    fn default() -> Self {
        Self { mode: MemoryMode::Write, tokens: 1500 }
    }
}

impl Citation {
    pub fn span(&self) -> String {
        match self.start == self.end {
            true => format!("{}:{}", self.path, self.start),
            false => format!("{}:{}-{}", self.path, self.start, self.end),
        }
    }
}
