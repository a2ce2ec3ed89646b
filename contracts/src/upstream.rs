use crate::{ApiError, Consent, Oid, OperationId, Reason};

words! {
    /// Where a landing puts a change.
    #[derive(Default)]
    pub enum LandMode {
        /// On the local target branch.
        #[default]
        Local,
        /// In a pull request.
        Pr,
    }

    /// What a pull request can send back to the agent.
    pub enum Feedback { Ci, Comments }

    #[derive(Default)]
    pub enum PullState {
        #[default]
        Open,
        Closed,
        Merged,
    }

    pub enum CiStatus { Pending, Passed, Failed, Skipped }

    pub enum RemarkKind { Comment, Approved, ChangesRequested }
}

wire! {
    /// The `[pull_request]` table of a workspace's settings.
    pub struct PullPolicy {
        pub remote: String,
        pub draft: bool,
        /// What goes back to the agent without a click.
        pub send_back: Vec<Feedback>,
        /// Between two looks at a pull request that has just changed.
        pub poll_ms: u64,
    }

    /// A repository on GitHub, and the git remote that stands for it.
    #[derive(Default)]
    pub struct Remote {
        pub name: String,
        pub host: String,
        /// `OWNER/NAME`.
        pub repository: String,
    }

    /// Of a run that lands by pull request. Its target is then the remote's branch of that name.
    #[derive(Default)]
    pub struct Upstream {
        pub remote: Remote,
        /// The remote's branch that it pushes to. Null until the first push, unless it continues one.
        pub branch: Option<String>,
        /// The newest commit of that branch which the change includes. If `pull.head` differs, somebody else has pushed.
        pub head: Option<Oid>,
        /// The checkpoint that `head` was made from, if this run made it.
        pub made_from: Option<Oid>,
        /// The local branch's commits that it continues, which are pushed as they are.
        pub carried: Option<Oid>,
        /// A push whose outcome is not known yet.
        pub pushing: Option<Push>,
        /// The pull request is to be opened as a draft.
        pub draft: bool,
        /// A person's consent to its last push, and the objections that it accepted. It also covers a later verdict
        /// that has no others.
        pub approval: Option<Consent>,
        pub accepted: Vec<Reason>,
        pub pull: Option<PullRequest>,
        /// How often policy has sent feedback back since a person last did.
        pub rounds: u32,
        /// Why the last look at the pull request failed. Looking goes on.
        pub problem: Option<ApiError>,
    }

    pub struct Push {
        pub branch: String,
        pub commit: Oid,
        pub checkpoint: Oid,
    }

    /// As GitHub last showed it. All of its text is other people's.
    #[derive(Default)]
    pub struct PullRequest {
        pub number: u64,
        pub url: String,
        pub title: String,
        pub state: PullState,
        pub draft: bool,
        pub head: Oid,
        /// The branch that it would be merged into.
        pub base: String,
        /// GitHub cannot merge it as it is; `operation.sync` mends that.
        pub conflicts: bool,
        /// What merging it made.
        pub merged_as: Option<Oid>,
        /// Of `head`, failures first. At most 100.
        pub checks: Vec<CiCheck>,
        /// The latest 100, oldest first.
        pub comments: Vec<Remark>,
    }

    /// A check run or a commit status.
    pub struct CiCheck {
        /// Unique among a pull request's checks and comments.
        pub id: String,
        pub name: String,
        pub status: CiStatus,
        /// Of a failure; at most 500 bytes.
        pub summary: String,
        pub url: Option<String>,
        /// The GitHub Actions job that has its log.
        pub job: Option<u64>,
        /// The agent has been given it, or a person has dismissed it.
        pub sent: bool,
    }

    /// A review, or a comment on a pull request or on one of its lines.
    pub struct Remark {
        pub id: String,
        pub kind: RemarkKind,
        pub author: String,
        /// The author is an owner, a member or a collaborator. Policy sends back no other's words.
        pub member: bool,
        /// At most 4,000 bytes.
        pub text: String,
        pub path: Option<String>,
        pub line: Option<u32>,
        pub url: Option<String>,
        /// The agent has been given it, or a person has dismissed it.
        pub sent: bool,
    }

    /// An issue, or a pull request in a list.
    pub struct Issue {
        pub number: u64,
        pub title: String,
        pub url: String,
    }

    /// The run whose change another builds on.
    pub struct Stack {
        pub on: OperationId,
        /// That change, as it was last brought in.
        pub commit: Oid,
    }

    /// What the journal says of pull requests and existing work.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum UpstreamEvent {
        DraftWanted { draft: bool },
        /// From now on it lands whenever its verdict allows.
        Approved,
        Pushing { push: Push },
        /// The remote has what was being pushed.
        Pushed,
        /// The worktree has the commits of the remote's branch up to this one.
        CaughtUp { head: Oid },
        /// The change now begins at this commit: of the run that it is stacked on, or else of the target.
        Restacked { onto: Oid, stacked: bool },
        Seen { pull: Box<PullRequest> },
        Troubled { problem: Option<ApiError> },
        SentBack { items: Vec<String>, by_policy: bool },
        /// Its pull request was merged without its later work, which needs another.
        Outlived,
    }
}

impl Default for PullPolicy {
    fn default() -> Self {
        Self { remote: "origin".into(), draft: false, send_back: Vec::new(), poll_ms: 30_000 }
    }
}

impl PullRequest {
    /// Whether it has something that a person has yet to deal with.
    pub fn wants_attention(&self) -> bool {
        self.conflicts || self.new_failures().next().is_some() || self.new_comments().next().is_some()
    }

    /// The failures that the agent has not been given.
    pub fn new_failures(&self) -> impl Iterator<Item = &CiCheck> {
        self.checks.iter().filter(|check| check.status == CiStatus::Failed && !check.sent)
    }

    /// The comments that the agent has not been given. An approval asks for nothing.
    pub fn new_comments(&self) -> impl Iterator<Item = &Remark> {
        self.comments.iter().filter(|remark| remark.kind != RemarkKind::Approved && !remark.sent)
    }
}
