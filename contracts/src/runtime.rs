use crate::{ApiError, RuntimeInfo, Usage};

words! {
    /// How Reeve speaks with an agent's program.
    pub enum Driver { Claude, Codex, Acp, Terminal, Command }

    pub enum ProofStatus { Passed, Failed, Skipped }
}

wire! {
    pub struct Runtime {
        #[serde(flatten)]
        pub info: RuntimeInfo,
        /// Null unless it has a manifest.
        pub driver: Option<Driver>,
        /// The path of its manifest; null if it comes with Reeve.
        pub manifest: Option<String>,
    }

    pub struct Runtimes {
        pub runtimes: Vec<Runtime>,
        /// One for each manifest that cannot be read.
        pub problems: Vec<ApiError>,
    }

    /// How an agent did against what its manifest claims.
    #[derive(Default)]
    pub struct Conformance {
        pub runtime: String,
        /// Null until every check has its result.
        pub passed: Option<bool>,
        pub checks: Vec<Proof>,
        /// What the checks spent, as the agent reported it.
        pub usage: Usage,
    }

    pub struct Proof {
        pub name: String,
        pub status: ProofStatus,
        /// What was seen, or why it was skipped.
        pub message: String,
        pub hint: Option<String>,
    }
}
