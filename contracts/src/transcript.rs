use crate::{
    Answer, ApprovalId, Attachment, Decision, Edge, FileEdit, Handoff, Millis, Oid, Risk, Sender, StepKind, Subject,
};

words! {
    pub enum ToolKind { Command, Edit, Read, Other }

    pub enum ToolStatus { Running, Done, Failed }

    pub enum Level { Info, Warning, Error }
}

wire! {
    /// A stretch of an operation's transcript file.
    pub struct TranscriptPage {
        pub entries: Vec<Entry>,
        /// The offset of the first entry; 0 at the very beginning.
        pub start: u64,
        /// The offset to follow from next.
        pub end: u64,
    }

    pub struct Entry {
        pub at: Millis,
        #[serde(flatten)]
        pub body: EntryBody,
    }

    /// Entries that share a kind and an `id` are one item: text appends to it, and a tool call replaces it.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum EntryBody {
        /// Markdown.
        Message { id: String, from: Sender, text: String, attachments: Vec<Attachment> },
        Thinking { id: String, text: String },
        /// What a program printed: plain text, perhaps with terminal escapes.
        Output { id: String, text: String },
        Tool {
            id: String,
            tool: ToolKind,
            name: String,
            /// The command, the path or a short form of the input.
            summary: String,
            status: ToolStatus,
            edits: Vec<FileEdit>,
            output: Option<String>,
            exit_code: Option<i32>,
        },
        /// A person's answer to a permission request or a question.
        Answered { approval: ApprovalId, subject: Subject, answer: Answer },
        Checkpoint { number: u32, commit: Oid },
        Verdict { decision: Decision, risk: Risk, summary: String },
        /// A factory's step has begun.
        Step { step: String, step_kind: StepKind, edge: Edge, role: Option<String>, profile: Option<String> },
        Handoff { handoff: Box<Handoff> },
        /// Reeve's own words.
        Notice { level: Level, text: String },
    }
}
