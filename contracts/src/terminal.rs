use crate::{OperationId, TerminalId, WorkspaceId};

words! {
    pub enum TerminalKind { Shell, Agent, Preview }
}

wire! {
    /// A program in a PTY whose screen the supervisor keeps. It lasts until it is closed or the supervisor ends.
    pub struct Terminal {
        pub id: TerminalId,
        pub kind: TerminalKind,
        pub workspace: WorkspaceId,
        /// Null for a shell in the workspace's own checkout.
        pub operation: Option<OperationId>,
        pub title: String,
        /// Where a preview listens.
        pub url: Option<String>,
        /// Set once its program has ended.
        pub exit_code: Option<i32>,
    }

    /// `data` is base64.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum TerminalOutput {
        /// Reset, take this size and play `data`, which draws the whole state. Comes first, and again after
        /// a resize or when the client has fallen behind.
        Screen { attachment: u64, cols: u16, rows: u16, data: String },
        Data { data: String },
        Exit { code: i32 },
    }
}
