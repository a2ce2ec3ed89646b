use crate::{Attachment, HandoffId, InstanceId, Millis};

words! {
    #[derive(Default)]
    pub enum HandoffStatus {
        #[default]
        Accepted,
        Rejected,
        Blocked,
    }

    #[derive(Default)]
    pub enum HandoffOutcome {
        #[default]
        Done,
        ChangesRequested,
        Blocked,
    }
}

wire! {
    /// What an instance says of its own work. None of it is evidence. Once it has a status, it never changes.
    #[derive(Default)]
    pub struct Handoff {
        pub id: HandoffId,
        /// `rejected` if it was missing or invalid, or a person refused it.
        pub status: HandoffStatus,
        #[serde(default)]
        pub instance: InstanceId,
        #[serde(default)]
        pub report: Option<HandoffReport>,
        /// Why it was rejected.
        #[serde(default)]
        pub problem: Option<String>,
        #[serde(default)]
        pub at: Millis,
        /// The sender's profile.
        #[serde(default)]
        pub from: String,
        /// In a factory: the sender's step and role.
        #[serde(default)]
        pub step: Option<String>,
        #[serde(default)]
        pub role: Option<String>,
        /// The receiver's profile, if an agent is next.
        #[serde(default)]
        pub to: Option<String>,
        /// The client with which a person approved or refused it.
        #[serde(default)]
        pub decided_by: Option<String>,
        /// The files among its artifacts as they were then, each named by its path.
        #[serde(default)]
        pub files: Vec<Attachment>,
        /// Reeve wrote it, for an agent that was stopped before it could.
        #[serde(default)]
        pub by_reeve: bool,
    }

    #[derive(Default)]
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
        /// Criteria, each with the check or test that it says proves it.
        #[serde(default)]
        pub ties: Vec<Tie>,
        /// Independent parts of the work, for a parallel step to share out.
        #[serde(default)]
        pub tasks: Vec<String>,
    }

    pub struct Tie {
        pub criterion: String,
        pub evidence: String,
    }

    pub struct Verification {
        /// A check's name or a command line. Empty if it names only a tool.
        pub command: String,
        pub tool: Option<String>,
        pub passed: bool,
    }
}
