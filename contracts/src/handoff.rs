use crate::{HandoffId, InstanceId, Millis};

words! {
    pub enum HandoffStatus { Accepted, Rejected, Blocked }

    pub enum HandoffOutcome { Done, ChangesRequested, Blocked }
}

wire! {
    /// What an instance says of its own work. None of it is evidence.
    pub struct Handoff {
        pub id: HandoffId,
        /// `rejected` if it could not be read.
        pub status: HandoffStatus,
        #[serde(default)]
        pub instance: InstanceId,
        #[serde(default)]
        pub report: Option<HandoffReport>,
        /// Why it could not be read.
        #[serde(default)]
        pub problem: Option<String>,
        #[serde(default)]
        pub at: Millis,
    }

    pub struct HandoffReport {
        pub outcome: HandoffOutcome,
        pub summary: String,
        pub decisions: Vec<String>,
        pub blockers: Vec<String>,
        /// Those that it says are met.
        pub criteria: Vec<String>,
        /// Paths that it cites.
        pub artifacts: Vec<String>,
        /// Paths that it says it changed.
        pub changed: Vec<String>,
        pub verifications: Vec<Verification>,
        pub next_action: Option<String>,
    }

    pub struct Verification {
        /// A check's name or a command line. Empty if it names only a tool.
        pub command: String,
        pub tool: Option<String>,
        pub passed: bool,
    }
}
