use std::collections::BTreeMap;

use crate::{Budget, Price};

const MINUTE: u64 = 60 * 1000;
const DAY: u64 = 24 * 60 * MINUTE;

wire! {
    /// The tables of `config.toml` in the data folder, with defaults filled in.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Limits {
        pub budget: Budgets,
        pub scheduler: Scheduling,
        pub storage: Storage,
        /// By model.
        pub prices: BTreeMap<String, Price>,
    }

    /// Their money limits leave out what a subscription covers.
    #[derive(Copy)]
    #[serde(deny_unknown_fields)]
    pub struct Budgets {
        /// Where the profile sets none.
        pub instance: Budget,
        /// Where the run sets none.
        pub run: Budget,
        pub day: Budget,
    }

    #[serde(deny_unknown_fields)]
    pub struct Scheduling {
        /// Agents that work at once.
        pub max_agents: u32,
        pub max_per_workspace: Option<u32>,
        /// By runtime.
        pub max_per_runtime: BTreeMap<String, u32>,
        /// While the machine has less, no further agent starts.
        pub min_free_memory_bytes: u64,
        /// An agent that shows no sign of work for this long is flagged.
        pub silent_after_ms: u64,
        /// Checks that run at once, in all workspaces.
        #[serde(default = "max_checks")]
        pub max_checks: u32,
    }

    #[derive(Copy)]
    #[serde(deny_unknown_fields)]
    pub struct Storage {
        /// Keep a checkout of each large repository ready for its next run.
        pub spare_worktrees: bool,
        /// When landed and completed runs are archived. Null for never.
        pub archive_after_ms: Option<u64>,
        /// A checkpoint leaves out a new file that is larger.
        pub max_file_bytes: u64,
        /// Of one run. Older ones expire.
        pub max_checkpoints: u32,
        /// The output of checks, and attachments, together. The oldest expire.
        pub max_artifacts_bytes: u64,
    }

    /// What a confined process gets beyond, or short of, the usual.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Access {
        /// Absolute paths, or ones that start with `~/`.
        pub read: Vec<String>,
        pub write: Vec<String>,
        /// No network. An agent still reaches its model.
        pub offline: bool,
        /// Secrets, of the keyring or the environment, that it gets as variables.
        pub secrets: Vec<String>,
    }
}

impl Default for Budgets {
    fn default() -> Self {
        let none = Budget::default();
        Self {
            instance: Budget { processes: Some(2000), ..none },
            run: Budget { usd: Some(25.0), ..none },
            day: Budget { usd: Some(200.0), ..none },
        }
    }
}

fn max_checks() -> u32 {
    8
}

impl Default for Scheduling {
    fn default() -> Self {
        Self {
            max_agents: 128,
            max_per_workspace: None,
            max_per_runtime: BTreeMap::new(),
            min_free_memory_bytes: 512 << 20,
            silent_after_ms: 5 * MINUTE,
            max_checks: max_checks(),
        }
    }
}

impl Default for Storage {
    fn default() -> Self {
        Self {
            spare_worktrees: true,
            archive_after_ms: Some(DAY),
            max_file_bytes: 50 << 20,
            max_checkpoints: 100,
            max_artifacts_bytes: 1 << 30,
        }
    }
}
