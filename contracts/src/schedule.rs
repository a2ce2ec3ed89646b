use crate::commands::RunSpec;
use crate::{Millis, OperationId};

words! {
    /// What becomes of times that passed while the supervisor was down or the machine asleep.
    #[derive(Default)]
    pub enum Missed {
        /// One run makes up for all of them.
        #[default]
        RunOnce,
        Skip,
    }

    /// What becomes of a time at which an earlier run of the schedule is still under way.
    #[derive(Default)]
    pub enum Overlap {
        #[default]
        Skip,
        Allow,
    }

    pub enum FiringOutcome {
        Started,
        Missed,
        /// An earlier run was still under way.
        Overlapped,
        /// The run was refused.
        Failed,
    }
}

wire! {
    /// A run that starts by the clock.
    pub struct RunSchedule {
        pub name: String,
        pub revision: u64,
        /// Five fields, six with seconds first, or a word such as `@daily`.
        pub cron: String,
        /// `cron` in English.
        pub description: String,
        /// An IANA name, such as `Europe/Lisbon`.
        pub time_zone: String,
        pub run: RunSpec,
        pub command: Option<String>,
        pub checks: Vec<String>,
        pub missed: Missed,
        pub overlap: Overlap,
        pub paused: bool,
        /// The next 5 times, the soonest first. Empty while it is paused.
        pub next: Vec<Millis>,
        /// The last 50, newest first.
        pub firings: Vec<Firing>,
    }

    /// One time that a schedule was due.
    pub struct Firing {
        /// Null if a person asked for it.
        pub due: Option<Millis>,
        pub at: Millis,
        pub outcome: FiringOutcome,
        /// The run that started, or the one that was in the way.
        pub operation: Option<OperationId>,
        /// Why it was late, skipped or refused. May be empty.
        pub detail: String,
    }

    pub struct SchedulePreview {
        pub description: String,
        pub time_zone: String,
        pub next: Vec<Millis>,
    }
}
