use crate::{Millis, OperationId, Status, WorkspaceId};

words! {
    pub enum Damage {
        Edited,
        Removed,
        Reordered,
        /// The journal ends, or once ended, before the head that is kept outside the database.
        CutTail,
        /// That head is gone, so a cut tail could not show.
        NoHead,
        /// SQLite finds the file itself damaged.
        Corrupt,
    }
}

wire! {
    /// Work on an operation's worktree that was asked for and is not done yet. It outlasts a crash.
    #[derive(Copy)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Chore {
        /// Take a checkpoint of what a lost agent left.
        Save,
        /// To a checkpoint's number; 0 is the start.
        Rewind { checkpoint: u32 },
        Archive,
        Restore,
        /// Bring in the target, the run that it is stacked on, and what others have pushed.
        Sync,
    }

    /// The worktree is gone, and what existed only there is saved.
    #[derive(Default)]
    pub struct Archive {
        pub at: Millis,
        pub saved_files: u64,
        pub saved_bytes: u64,
        /// Ignored folders of dependencies and caches, which `setup` and the build make again.
        pub dropped: Vec<String>,
    }

    /// What a start after a crash found of one operation.
    pub struct Recovered {
        pub at: Millis,
        /// Its status when the supervisor ended.
        pub was: Status,
        /// In words, one fact each.
        pub found: Vec<String>,
    }

    pub struct RecoveryReport {
        /// Those that were cut off and that nobody has dealt with, newest first.
        pub operations: Vec<crate::Operation>,
        /// What this start found and did besides, in words.
        pub notes: Vec<String>,
    }

    pub struct JournalReport {
        pub intact: bool,
        pub events: u64,
        /// The last entry's hash.
        pub head: String,
        /// The first 100.
        pub problems: Vec<JournalProblem>,
    }

    pub struct JournalProblem {
        pub kind: Damage,
        /// The first event that it concerns.
        pub seq: u64,
        pub message: String,
    }

    /// In bytes on disk.
    pub struct DiskReport {
        pub total: u64,
        /// Left on the data folder's file system.
        pub free: u64,
        pub database: u64,
        pub backups: u64,
        pub artifacts: u64,
        pub logs: u64,
        /// Spare worktrees, and the gate's checkouts.
        pub temporary: u64,
        /// Every scope of project memory.
        #[serde(default)]
        pub memory: u64,
        /// All runs together.
        pub runs_total: u64,
        /// The largest first; at most 200.
        pub runs: Vec<RunDisk>,
    }

    pub struct RunDisk {
        pub operation: OperationId,
        pub workspace: WorkspaceId,
        pub title: String,
        pub status: Status,
        pub archived: bool,
        pub worktree: u64,
        /// Its transcript, conversation, caches and archive.
        pub other: u64,
    }

    pub struct Cleanup {
        pub archived: Vec<OperationId>,
        /// Why others were left as they are.
        pub kept: Vec<String>,
    }

    /// Its value is in the system's keyring, and no command returns it.
    pub struct Secret {
        /// The variable that it becomes.
        pub name: String,
        pub saved_at: Millis,
    }
}
