use crate::{
    ApiError, DiffStat, Millis, Operation, OperationId, Profile, Review, RuntimeInfo, Team, Terminal, Workspace,
    WorkspaceId,
};

words! {
    #[derive(Default)]
    pub enum Theme {
        #[default]
        System,
        Dark,
        Light,
        HighContrast,
    }
}

wire! {
    /// What `state.follow` sends: a snapshot, then every change after it with no gap.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Update {
        /// Replaces all that the client knows. Comes again if the client falls behind.
        Snapshot(Box<Snapshot>),
        /// The records that one transaction wrote. `seq` is its last journal event.
        Changed { seq: u64, records: Vec<Record> },
        /// Replaces the activity of the operations that it names. Not journalled.
        Activity { activity: Vec<Activity> },
        /// All terminals. Not journalled.
        Terminals { terminals: Vec<Terminal> },
        Settings { settings: Settings },
    }

    pub struct Snapshot {
        pub seq: u64,
        pub workspaces: Vec<Workspace>,
        pub profiles: Vec<Profile>,
        #[serde(default)]
        pub teams: Vec<Team>,
        /// Every one that has neither ended nor been archived, and the latest 50 others, newest first.
        pub operations: Vec<Operation>,
        pub activity: Vec<Activity>,
        pub terminals: Vec<Terminal>,
        pub settings: Settings,
    }

    #[serde(tag = "kind", content = "record", rename_all = "snake_case")]
    // TypeScript has a `Record` of its own.
    #[ts(rename = "Written")]
    pub enum Record {
        Workspace(Workspace),
        WorkspaceRemoved(WorkspaceId),
        Profile(Box<Profile>),
        ProfileRemoved(String),
        Operation(Box<Operation>),
        Review(Review),
        Team(Team),
        TeamRemoved(String),
        /// These are in no snapshot: list them, then follow.
        Schedule(Box<crate::RunSchedule>),
        ScheduleRemoved(String),
        Webhook(crate::Webhook),
        WebhookRemoved(String),
        Improvement(Box<crate::Improvement>),
        /// These say what to read again.
        Equipment(crate::EquipmentEvent),
        Installation(crate::InstallationEvent),
        Memory(crate::MemoryEvent),
        Models(crate::ModelsEvent),
    }

    /// What an operation is doing this moment. It means something only while the operation moves or is blocked.
    #[derive(Default)]
    pub struct Activity {
        pub operation: OperationId,
        /// Such as "Editing" or "Running".
        pub verb: String,
        /// A path, a command or a check's name. May be empty.
        pub object: String,
        /// Of the live worktree, once measured.
        pub stat: Option<DiffStat>,
        /// Of its agent's processes, to the nearest 16 MiB.
        #[serde(default)]
        pub memory_bytes: Option<u64>,
        #[serde(default)]
        pub processes: Option<u32>,
    }

    /// The top-level keys of `config.toml` in the data folder.
    #[serde(default, deny_unknown_fields)]
    pub struct Settings {
        pub theme: Theme,
        /// Percent, from 100 to 200.
        pub scale: u16,
        pub reduced_motion: bool,
        pub notifications: bool,
        /// A command line, to which the path is appended. Empty for the system's default.
        pub editor: String,
    }

    pub struct StatusReport {
        pub pid: u32,
        pub version: String,
        pub protocol: u32,
        pub home: String,
        pub started_at: Millis,
        /// Operations that are moving, blocked or paused.
        pub active: u32,
        /// The journal's last event.
        pub seq: u64,
    }

    pub struct Diagnosis {
        pub home: String,
        pub log: String,
        /// Git, the sandbox, the settings file and the keyring.
        pub probes: Vec<Probe>,
        pub runtimes: Vec<RuntimeInfo>,
    }

    pub struct Probe {
        /// `git`, `sandbox`, `settings` or `keyring`.
        pub name: String,
        /// Such as a version.
        pub detail: String,
        pub problem: Option<ApiError>,
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { theme: Theme::System, scale: 100, reduced_motion: false, notifications: true, editor: String::new() }
    }
}
