use crate::{ArtifactId, Millis, Oid};

words! {
    /// The strictest first.
    pub enum Decision { Reject, NeedsMoreInfo, SandboxOnly, NeedsApproval, Commit }

    pub enum Risk {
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

    pub enum CheckKind { Setup, Hook, Check }

    pub enum CheckStatus {
        Pending,
        Running,
        Passed,
        Failed,
        /// It fails on the target without the change too.
        FailingOnTarget,
        TimedOut,
        /// It could not start, or something before it failed.
        NotRun,
    }
}

wire! {
    /// The gate's decision on one tree.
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
    }

    pub struct Reason {
        /// The same objection has the same key in every verdict, such as `check_failed:test`.
        pub key: String,
        /// What this reason alone would decide.
        pub decision: Decision,
        pub title: String,
        pub detail: String,
    }

    pub struct Finding {
        pub rule: String,
        pub path: Option<String>,
        pub line: Option<u32>,
        pub message: String,
    }

    /// A command that the supervisor ran, or will run, in the gate's checkout.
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
    }
}
