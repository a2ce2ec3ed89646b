use crate::{Millis, WorkspaceId};

words! {
    /// What a budget is counted over.
    pub enum Scope {
        /// One process of an agent.
        Instance,
        Run,
        /// All runs of one workspace, today.
        Workspace,
        /// All runs, today.
        Day,
        /// One visit to a factory's step.
        Step,
        /// All runs of one team, today.
        Team,
    }

    pub enum Measure {
        /// US dollars.
        Usd,
        /// Input and output together.
        Tokens,
        /// Milliseconds that agents worked. Waiting for a person, or paused, does not count.
        Time,
        /// Resident bytes of an instance's processes.
        Memory,
        Processes,
    }
}

wire! {
    /// Null is no limit. Memory and processes are limits of an instance alone.
    #[derive(Default, Copy)]
    #[serde(default, deny_unknown_fields)]
    #[ts(optional_fields = nullable)]
    pub struct Budget {
        pub usd: Option<f64>,
        pub tokens: Option<u64>,
        pub time_ms: Option<u64>,
        pub memory_bytes: Option<u64>,
        pub processes: Option<u32>,
    }

    /// One limit, in the unit of its measure.
    #[derive(Copy)]
    pub struct Cap {
        pub scope: Scope,
        pub measure: Measure,
        pub limit: f64,
    }

    /// A limit, and how much of it is used.
    #[derive(Copy)]
    pub struct Gauge {
        #[serde(flatten)]
        pub cap: Cap,
        pub used: f64,
    }

    /// US dollars for a million tokens.
    #[derive(Copy)]
    #[serde(deny_unknown_fields)]
    pub struct Price {
        pub input: f64,
        pub cached: f64,
        pub output: f64,
    }

    /// What the agents of one profile spent in one workspace on one day.
    pub struct Spend {
        /// In the machine's time zone, as YYYY-MM-DD.
        pub day: String,
        pub workspace: WorkspaceId,
        pub profile: String,
        /// As runtimes reported it.
        pub usd: f64,
        /// From the price table, for runtimes that report only tokens. Not part of `usd`.
        pub estimated_usd: f64,
        /// What the use of a subscription would have cost. Part of neither.
        pub subscription_usd: f64,
        pub tokens: u64,
        pub time_ms: u64,
        /// Instances whose cost is unknown, and so is in none of the sums.
        pub unpriced: u32,
    }

    pub struct SpendReport {
        /// Every day of the period, oldest first; the last is today.
        pub days: Vec<String>,
        pub spend: Vec<Spend>,
        /// Today's limits over all runs.
        pub gauges: Vec<Gauge>,
        pub accounts: Vec<Account>,
    }

    /// A login or key that agents have used.
    #[derive(Default)]
    pub struct Account {
        pub id: String,
        pub runtime: String,
        pub label: String,
        pub subscription: bool,
        /// Empty unless its runtime reports one.
        pub quota: Vec<Quota>,
        /// Its runs wait until then, because the provider refused them.
        pub parked_until: Option<Millis>,
        pub seen_at: Millis,
    }

    pub struct Quota {
        /// Such as "5 hours".
        pub window: String,
        pub used_percent: f64,
        pub resets_at: Option<Millis>,
    }
}
