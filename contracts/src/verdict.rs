use crate::{ArtifactId, Batch, Claim, Criterion, CrossChecks, Doubt, EvidenceStep, Millis, Oid, Side, TestSummary};

words! {
    /// The strictest first.
    #[derive(Default)]
    pub enum Decision { #[default] Reject, NeedsMoreInfo, SandboxOnly, NeedsApproval, Commit }

    #[derive(Default)]
    pub enum Risk {
        #[default]
        #[serde(rename = "L0")]
        L0,
        #[serde(rename = "L1")]
        L1,
        #[serde(rename = "L2")]
        L2,
        #[serde(rename = "L3")]
        L3,
        #[serde(rename = "L4")]
        L4,
    }

    #[derive(Default)]
    pub enum CheckKind { Setup, Hook, #[default] Check, Teardown }

    #[derive(Default)]
    pub enum CheckStatus {
        #[default]
        Pending,
        Running,
        Passed,
        Failed,
        /// It fails on the target without the change too.
        FailingOnTarget,
        TimedOut,
        /// It could not start, or something before it failed.
        NotRun,
        /// It failed, and passed on another try; or only quarantined tests failed.
        Flaky,
        /// The change touches none of its `paths`; or, of set-up, nothing needs it.
        Skipped,
        /// It runs when the change is to land.
        Deferred,
    }
}

impl CheckStatus {
    /// Whether the policy asks no result of it, for this change or for now.
    pub fn is_passed_over(self) -> bool {
        matches!(self, Self::Skipped | Self::Deferred)
    }

    /// Whether it leaves nothing to look into.
    pub fn is_clear(self) -> bool {
        self == Self::Passed || self.is_passed_over()
    }
}

wire! {
    /// The gate's decision on one tree.
    #[derive(Default)]
    pub struct Verdict {
        pub decision: Decision,
        pub risk: Risk,
        /// The tree that was checked, and the only one that can land.
        pub tree: Oid,
        /// The target's commit that the change was merged onto.
        pub onto: Oid,
        /// The commit of the checkpoint that was judged.
        pub checkpoint: Oid,
        /// The commit message as the repository's hooks left it.
        pub message: String,
        /// Names the policy and the message that went in, so that a verdict can be told to be stale.
        pub inputs: String,
        /// Everything that stands against `commit`, the strictest first.
        pub reasons: Vec<Reason>,
        pub findings: Vec<Finding>,
        pub checks: Vec<CheckRun>,
        pub at: Millis,
        #[serde(default)]
        pub doubt: Doubt,
        /// What the evidence loop did, in order.
        #[serde(default)]
        pub steps: Vec<EvidenceStep>,
        #[serde(default)]
        pub claims: Vec<Claim>,
        #[serde(default)]
        pub criteria: Vec<Criterion>,
        #[serde(default)]
        pub cross: CrossChecks,
        /// What it could not look at, or let pass.
        #[serde(default)]
        pub notes: Vec<String>,
        /// The policy lets nobody override a rejection.
        #[serde(default)]
        pub is_final: bool,
        /// The checks ran on the tree of this batch, which holds `tree` and the changes after it.
        #[serde(default)]
        pub batch: Option<Batch>,
    }

    pub struct Reason {
        /// The same objection has the same key in every verdict, such as `check_failed:test`.
        pub key: String,
        /// What this reason alone would decide.
        pub decision: Decision,
        pub title: String,
        pub detail: String,
    }

    #[derive(Default)]
    pub struct Finding {
        pub rule: String,
        pub path: Option<String>,
        pub line: Option<u32>,
        /// Which file `line` counts in: `old` for code that has gone. Null without a line.
        #[serde(default)]
        pub side: Option<Side>,
        pub message: String,
        /// The code in question, on one line.
        #[serde(default)]
        pub evidence: Option<String>,
        /// What it makes the risk at least.
        #[serde(default)]
        pub risk: Option<Risk>,
        /// It rejects the change.
        #[serde(default)]
        pub rejects: bool,
    }

    /// A command that the supervisor ran, or will run, in the gate's checkout.
    #[derive(Default)]
    pub struct CheckRun {
        pub name: String,
        pub kind: CheckKind,
        pub run: String,
        /// Given with `--check`: it must pass, whatever it does on the target.
        pub required: bool,
        pub status: CheckStatus,
        pub exit_code: Option<i32>,
        pub duration_ms: Option<u64>,
        /// Its output, once it has ended.
        pub log: Option<ArtifactId>,
        /// What to grant, if it looks as if the sandbox made it fail.
        #[serde(default)]
        pub hint: Option<String>,
        /// Null without a report.
        #[serde(default)]
        pub tests: Option<TestSummary>,
        #[serde(default)]
        pub started_at: Option<Millis>,
        /// How long it usually takes here. Null until it has passed once.
        #[serde(default)]
        pub expected_ms: Option<u64>,
        /// A phrase: why it is skipped, or what it waits for while it is pending.
        #[serde(default)]
        pub note: Option<String>,
    }
}
