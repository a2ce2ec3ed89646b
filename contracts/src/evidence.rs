use crate::{CheckRun, Oid, OperationId, Verdict};

words! {
    pub enum FailureKind {
        /// The change brings it.
        New,
        /// The target has it too.
        Old,
        /// It passed on another try.
        Flaky,
        Quarantined,
    }

    pub enum DoubtSource { MissingResult, UnsupportedClaim, Contradiction, UnmatchedPolicy, StaleSource, FlakyTool }

    /// What the evidence loop can do.
    pub enum Action {
        /// The static rules, and the agent's report.
        Read,
        RunChecks,
        Rerun,
        /// A check on the target alone.
        TestTarget,
        /// The target's own tests against the new source, where they should pass.
        TargetTests,
        /// The new tests against the old source, where they should fail.
        NewTests,
    }

    pub enum Support { Supported, Unsupported, Contradicted }
}

wire! {
    /// From a check's JUnit report.
    #[derive(Default)]
    pub struct TestSummary {
        pub passed: u32,
        pub failed: u32,
        pub skipped: u32,
        /// The first 50, new ones first.
        pub failures: Vec<TestFailure>,
    }

    pub struct TestFailure {
        pub name: String,
        pub kind: FailureKind,
        pub message: String,
    }

    /// What the evidence leaves open, from 0 to 1. It can only ever escalate.
    #[derive(Default)]
    pub struct Doubt {
        pub score: f64,
        /// A score above this needs a person.
        pub threshold: f64,
        pub parts: Vec<DoubtPart>,
    }

    pub struct DoubtPart {
        pub source: DoubtSource,
        pub weight: f64,
        pub detail: String,
    }

    pub struct EvidenceStep {
        pub action: Action,
        /// The check that it is about, if it is about one.
        pub check: Option<String>,
        /// What it showed, in words.
        pub outcome: String,
        /// The score after it.
        pub doubt: f64,
        pub duration_ms: u64,
    }

    /// Something that the agent said, beside what the supervisor measured.
    pub struct Claim {
        pub claimed: String,
        pub measured: String,
        pub support: Support,
    }

    pub struct Criterion {
        pub text: String,
        /// Checks and tests that the supervisor saw pass. With none, it is open.
        pub evidence: Vec<String>,
    }

    /// What the checks showed with tests and source from different sides. Null where that was not tried.
    #[derive(Default, Copy)]
    pub struct CrossChecks {
        pub target_tests_pass: Option<bool>,
        pub new_tests_fail: Option<bool>,
    }

    /// Changes that the merge queue checked as one tree, and landed in one move of the target.
    pub struct Batch {
        pub tree: Oid,
        pub commit: Oid,
        /// In the order of their commits.
        pub operations: Vec<OperationId>,
    }

    /// A conflict that is coming: the two would not merge as they are now.
    pub struct Clash {
        pub operation: OperationId,
        /// The first 20.
        pub paths: Vec<String>,
    }

    /// Progress of judging a branch. The last item has the verdict.
    pub struct Judging {
        pub checks: Vec<CheckRun>,
        pub verdict: Option<Verdict>,
    }
}
