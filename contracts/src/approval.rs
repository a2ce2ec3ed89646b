use crate::{ApprovalId, Gauge, Handoff, InstanceId, Millis, Oid, OperationId, Permissions};

wire! {
    /// A question for a person.
    pub struct Approval {
        pub id: ApprovalId,
        pub operation: OperationId,
        /// The instance that waits, if one does.
        pub instance: Option<InstanceId>,
        pub subject: Subject,
        /// The agent's own words on why. Not verified.
        pub reason: Option<String>,
        pub opened_at: Millis,
        /// In `smart` mode, what `allow_for_run` would add to the run's grants. Empty if it has no pattern.
        #[serde(default)]
        pub patterns: Vec<String>,
        /// It is about a file that may hold secrets, so no grant and no mode answers for it.
        #[serde(default)]
        pub sensitive: bool,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Subject {
        Command { command: String, cwd: Option<String> },
        Edit { files: Vec<FileEdit> },
        /// Any other tool, with its input as JSON text.
        Tool { name: String, input: String },
        Question { questions: Vec<Question> },
        /// Open while a `needs_approval` or `needs_more_info` verdict on this checkpoint has no consent.
        Landing { checkpoint: Oid },
        /// The agent was stopped at this limit. Allowing raises it to `proposed`; denying cancels the run.
        Budget { gauge: Gauge, proposed: f64 },
        /// Allowing accepts it. Denying with a reason sends it back to its agent, and with none fails the step.
        Handoff { handoff: Box<Handoff> },
        /// A factory's human step. Allowing is its success and denying its failure; a reason reaches the next agent.
        Step { step: String, prompt: String },
        /// What the agent means to do, as Markdown. Allowing lets it work in `auto` mode (in `ask` with no sandbox).
        /// Denying with a reason has it revise the plan, and with none cancels the run.
        Plan { text: String },
    }

    pub struct FileEdit {
        pub path: String,
        /// Unified diff hunks, from the first `@@` on.
        pub diff: String,
    }

    pub struct Question {
        pub text: String,
        /// Suggested answers. Any other text will do too.
        pub options: Vec<String>,
        pub multiple: bool,
    }

    #[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
    pub enum Answer {
        /// Once; or, for a landing, consent to it.
        Allow,
        /// Also allows, for the rest of the operation, its `patterns`; or else this very command, all edits, or this tool.
        AllowForRun,
        /// The agent is told the reason. For a landing, a reason sends the change back and none cancels the run.
        Deny { reason: Option<String> },
        /// One answer for each question, in order.
        Reply { answers: Vec<String> },
        /// For a budget: the new limit, in the unit of its measure.
        Raise { limit: f64 },
        /// For a plan: approves it, and the run goes on in this mode.
        Proceed { permissions: Permissions },
    }
}

impl Approval {
    /// One that no instance waits for.
    pub fn new(id: ApprovalId, operation: OperationId, subject: Subject, opened_at: Millis) -> Self {
        Self { id, operation, instance: None, subject, reason: None, opened_at, patterns: Vec::new(), sensitive: false }
    }
}
