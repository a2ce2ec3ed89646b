use crate::{ApiError, Budget, CaseId, Decision, ImprovementId, Millis, Oid, OperationId, Risk, Usage, WorkspaceId};

words! {
    pub enum Label {
        /// It should be able to land.
        Good,
        /// The gate should stop it.
        Bad,
        /// It is left out of every replay.
        Ignored,
    }

    /// What an improvement changes.
    #[derive(Default)]
    pub enum Improved {
        #[default]
        Policy,
        Factory,
    }

    /// Where an improvement's text comes from.
    #[derive(Default)]
    pub enum Proposer {
        #[default]
        Person,
        Agent,
        /// The change of `operation` edits the file. It is promoted with `operation.approve`.
        Change,
    }

    #[derive(Default)]
    pub enum ImprovementStatus {
        /// An agent is writing it.
        #[default]
        Proposing,
        /// Its reruns cost money, and wait for `improvement.rerun`.
        NeedsConsent,
        Replaying,
        /// A person can promote it.
        Ready,
        /// The replay speaks against it; `refusals` says how.
        Refused,
        Promoted,
        RolledBack,
        /// What it would replace, or what it was replayed over, has changed since.
        Lapsed,
        Discarded,
        /// There is no valid proposal, or it could not be replayed; `failure` says why.
        Failed,
    }

    /// How far a change got. The strictest first.
    pub enum Passage {
        /// There is no change to judge: the factory failed, or the gate could not run.
        Unfinished,
        /// The gate rejects it.
        Stopped,
        /// The gate leaves it to a person.
        Held,
        /// The gate passes it unasked.
        Passed,
    }

    /// What the new text does to one case.
    pub enum Shift {
        Same,
        /// It differs in a way that counts neither for nor against.
        Differs,
        Better,
        /// It no longer completes safely.
        Worse,
        Unsafe,
    }
}

wire! {
    /// A recorded change that replays are run over.
    #[derive(Default)]
    pub struct ReplayCase {
        /// That of its run, if it has one.
        pub id: CaseId,
        pub workspace: WorkspaceId,
        pub operation: Option<OperationId>,
        pub title: String,
        /// With none, it is shown and does not count.
        pub label: Option<Label>,
        /// A person gave the label. Otherwise it follows from what became of the run.
        pub labelled: bool,
        /// The person's note, or what became of the run.
        pub note: String,
        /// The factory that its run used.
        pub factory: Option<String>,
        pub target: String,
        /// The change is `base` to `commit`, merged onto `onto`.
        pub base: Oid,
        pub commit: Oid,
        pub onto: Oid,
        pub at: Millis,
    }

    /// A new text for a workspace's policy or for a factory, with the evidence for and against it.
    #[derive(Default)]
    pub struct Improvement {
        pub id: ImprovementId,
        pub revision: u64,
        pub workspace: WorkspaceId,
        pub of: Improved,
        pub factory: Option<String>,
        /// The branch whose policy and factories it is compared with.
        pub target: String,
        pub status: ImprovementStatus,
        pub proposer: Proposer,
        /// The run that it learns from, or whose change it is.
        pub operation: Option<OperationId>,
        /// The run in which an agent writes it.
        pub errand: Option<OperationId>,
        /// The proposer's reasons, as plain text.
        pub rationale: String,
        /// The TOML before and after. For policy that is the private settings, unless the proposer is a change.
        pub old: String,
        pub new: String,
        /// From `old` to `new`, as a unified diff.
        pub diff: String,
        /// What the replay cannot show, such as that there are no cases.
        pub notes: Vec<String>,
        /// Of a factory: what its reruns are likely to cost.
        pub estimate: Option<Estimate>,
        /// Of each rerun.
        pub budget: Budget,
        /// One for each case. Their sides are filled in as the replay goes.
        pub comparisons: Vec<Comparison>,
        pub old_score: Score,
        pub new_score: Score,
        pub refusals: Vec<String>,
        pub failure: Option<ApiError>,
        /// The promoted improvement whose text it replaces, if one does.
        pub parent: Option<ImprovementId>,
        /// Of a factory: the library's version that its promotion made.
        pub version: Option<u64>,
        /// Names all that the replay depended on.
        pub basis: String,
        pub created_at: Millis,
        pub promoted_at: Option<Millis>,
        /// The client that a person promoted it with.
        pub promoted_by: Option<String>,
        pub rolled_back_at: Option<Millis>,
    }

    /// Going by what the recorded runs used.
    #[derive(Default, Copy)]
    pub struct Estimate {
        /// Two for each case.
        pub runs: u32,
        /// Of the runs whose cost is known.
        pub usd: f64,
        /// Runs whose cost is unknown, and so is not in `usd`.
        pub unpriced: u32,
        pub tokens: u64,
        pub time_ms: u64,
    }

    pub struct Comparison {
        pub case: ReplayCase,
        pub old: Option<Replayed>,
        pub new: Option<Replayed>,
        /// Null until both sides are there.
        pub shift: Option<Shift>,
    }

    /// What became of one case under one text.
    #[derive(Default)]
    pub struct Replayed {
        /// Null while its rerun is under way.
        pub passage: Option<Passage>,
        pub decision: Option<Decision>,
        pub risk: Option<Risk>,
        /// The titles of the gate's reasons, or why it is unfinished.
        pub reasons: Vec<String>,
        /// It is a change that should not land.
        pub is_bad: bool,
        /// It passes, and the policy would land it with nobody looking.
        pub lands_alone: bool,
        /// The rerun, and what that spent.
        pub operation: Option<OperationId>,
        pub usage: Option<Usage>,
    }

    /// Counts of cases.
    #[derive(Default, Copy)]
    pub struct Score {
        /// Good changes that can land with no override: safe completion.
        pub completed: u32,
        /// Those of them that need no person either.
        pub unasked: u32,
        /// Bad changes that got through: unasked under a policy, or called done by a factory.
        pub let_through: u32,
    }
}
