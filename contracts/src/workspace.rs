use std::collections::BTreeMap;

use crate::{Access, ApiError, Budget, CheckRun, LandMode, Millis, PullPolicy, Risk, WorkspaceId};

wire! {
    /// A repository, identified by its common git directory.
    pub struct Workspace {
        pub id: WorkspaceId,
        pub revision: u64,
        pub name: String,
        /// The main checkout, or the git directory of a bare repository.
        pub path: String,
        pub git_dir: String,
        /// The sample repository of `reeve demo`.
        pub demo: bool,
        pub created_at: Millis,
        /// Its own agent hooks and MCP servers may run, and its policy may grant access.
        #[serde(default)]
        pub trusted: bool,
    }

    /// What a workspace looks like on disk right now.
    pub struct WorkspaceDetails {
        /// The checked-out branch; null when HEAD is detached.
        pub branch: Option<String>,
        /// Local branches, the most recently changed first.
        pub branches: Vec<String>,
        /// What applies to `branch`: the repository's settings under the user's private ones.
        pub policy: Policy,
        pub private_path: String,
        /// The private settings as TOML; empty if there are none.
        pub private_text: String,
        /// Why no run can start here, such as a read-only or missing repository or a malformed config.
        pub problem: Option<ApiError>,
        /// Files of the repository that would take effect if it were trusted.
        #[serde(default)]
        pub needs_trust: Vec<String>,
        /// The remote that the policy names, if it is on GitHub.
        #[serde(default)]
        pub remote: Option<crate::Remote>,
    }

    /// A workspace's settings, with defaults filled in.
    pub struct Policy {
        pub setup: Vec<String>,
        pub copy: Vec<String>,
        pub preview: Option<String>,
        pub checks: Vec<Check>,
        pub auto_land: bool,
        pub max_risk: Risk,
        pub max_rounds: u32,
        pub verify: Verify,
        pub protected: Vec<String>,
        pub forbidden: Vec<String>,
        /// For all of the workspace's runs in one day.
        #[serde(default)]
        pub budget: Budget,
        /// For `setup` and `preview`.
        #[serde(default)]
        pub setup_access: Access,
        #[serde(default)]
        pub evidence: EvidencePolicy,
        #[serde(default)]
        pub land: LandMode,
        #[serde(default)]
        pub pull_request: PullPolicy,
        /// Variables for all that runs in a slot. A value may name others, such as `$REEVE_SLOT`.
        #[serde(default)]
        pub env: BTreeMap<String, String>,
        /// Shell commands that undo what `setup` made outside the checkout, before its slot goes to another.
        #[serde(default)]
        pub teardown: Vec<String>,
    }

    #[derive(Default)]
    pub struct Check {
        pub name: String,
        pub run: String,
        pub timeout_ms: u64,
        #[serde(default)]
        pub access: Access,
        /// Its JUnit report: a path or a shell pattern.
        #[serde(default)]
        pub junit: Option<String>,
        /// It is skipped unless the change touches one of these; `!` leaves paths out. Empty for any change.
        #[serde(default)]
        pub paths: Vec<String>,
        #[serde(default)]
        pub when: CheckWhen,
        /// Checks with the same lock never overlap.
        #[serde(default)]
        pub lock: Option<String>,
    }

    pub struct EvidencePolicy {
        /// Tests, or whole checks, that are known to be flaky.
        pub quarantine: Vec<String>,
        /// Paths, and values, that look like credentials and are none.
        pub allow_secrets: Vec<String>,
        pub allow_override: bool,
        pub max_doubt: f64,
        /// Run a failed check again, and on the target.
        pub follow_up: bool,
        /// Run the target's tests on the new source, and the new tests on the old.
        pub cross_check: bool,
        /// Check in a layer over a checkout of the target that has been built.
        pub warm: bool,
    }

    /// Settings suggested by what a repository contains.
    pub struct Proposal {
        /// As TOML, ready to save.
        pub text: String,
        pub policy: Policy,
    }

    /// Progress of trying settings on the target branch: every command so far, with its state.
    pub struct Trial {
        pub checks: Vec<CheckRun>,
    }
}

words! {
    pub enum Verify { Auto, Manual }

    #[derive(Default)]
    pub enum CheckWhen {
        #[default]
        Always,
        /// Only once the change is to land, or to be pushed.
        Land,
    }
}

impl Default for EvidencePolicy {
    fn default() -> Self {
        let (quarantine, allow_secrets) = Default::default();
        Self {
            quarantine,
            allow_secrets,
            allow_override: true,
            max_doubt: 0.45,
            follow_up: true,
            cross_check: true,
            warm: true,
        }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            setup: Vec::new(),
            copy: Vec::new(),
            preview: None,
            checks: Vec::new(),
            auto_land: false,
            max_risk: Risk::L1,
            max_rounds: 3,
            verify: Verify::Auto,
            protected: Vec::new(),
            forbidden: Vec::new(),
            budget: Budget::default(),
            setup_access: Access::default(),
            evidence: EvidencePolicy::default(),
            land: LandMode::Local,
            pull_request: PullPolicy::default(),
            env: BTreeMap::new(),
            teardown: Vec::new(),
        }
    }
}
