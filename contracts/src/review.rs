use std::collections::BTreeMap;

use crate::{CommentId, DiffStat, Millis, Oid, OperationId, Risk};

words! {
    pub enum FileStatus { Added, Modified, Deleted, Renamed }

    pub enum LineKind { Context, Added, Removed }

    pub enum Side { Old, New }
}

wire! {
    /// The files that a change touches. Their contents load one by one.
    pub struct Diff {
        pub from: Oid,
        pub to: Oid,
        /// The checkpoint that `to` shows. Null while the agent works and the diff is of the live worktree.
        pub checkpoint: Option<Oid>,
        pub stat: DiffStat,
        /// The riskiest first, then by path. At most 10,000; `stat` counts them all.
        pub files: Vec<ChangedFile>,
    }

    pub struct ChangedFile {
        pub path: String,
        /// Before a rename.
        pub old_path: Option<String>,
        pub status: FileStatus,
        pub old: Option<Blob>,
        pub new: Option<Blob>,
        pub added: u32,
        pub removed: u32,
        pub binary: bool,
        pub risk: Risk,
        /// Stays the same while the change does the same to this file, even if the target moves.
        pub fingerprint: String,
    }

    pub struct Blob {
        pub id: Oid,
        /// In git's octal: `100644`, `100755`, `120000` (a link) or `160000` (a submodule, which has no content).
        pub mode: String,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum FileDiff {
        Text { hunks: Vec<Hunk> },
        Binary { old_bytes: u64, new_bytes: u64 },
        /// A side has more than `limit` bytes.
        TooLarge { old_bytes: u64, new_bytes: u64, limit: u64 },
    }

    pub struct Hunk {
        pub header: String,
        pub lines: Vec<DiffLine>,
    }

    pub struct DiffLine {
        pub kind: LineKind,
        pub old: Option<u32>,
        pub new: Option<u32>,
        /// Without its line feed. A carriage return before it stays.
        pub text: String,
        /// The file ends here with no line feed.
        pub no_newline: bool,
    }

    /// Where a person has got to in reading an operation's change.
    #[derive(Default)]
    pub struct Review {
        pub operation: OperationId,
        pub revision: u64,
        /// By path, the fingerprint that was viewed. A mark counts while it matches the file's.
        pub viewed: BTreeMap<String, String>,
        pub last_look: Option<Look>,
        /// Not yet sent to the agent.
        pub comments: Vec<Comment>,
    }

    pub struct Look {
        pub checkpoint: Oid,
        pub at: Millis,
    }

    #[serde(deny_unknown_fields)]
    pub struct Comment {
        /// Chosen by the client. Saving it again edits the comment.
        pub id: CommentId,
        pub path: String,
        pub side: Side,
        pub line: u32,
        /// The line as it read then, so that the comment can find it after an update.
        pub quote: String,
        pub text: String,
    }
}
