use crate::{Budget, StepKind};

words! {
    /// What a step may do, beyond reading the worktree and the run's handoffs.
    pub enum Tool {
        /// Write to the worktree.
        Edit,
        Network,
        /// Ask the operator a question.
        Ask,
        /// Start a sub-task. The role's profile must allow it too.
        Subtask,
        /// Have steps that run a command line. It is allowed to a factory, and is no tool of a role.
        Command,
    }

    /// When a parallel step has succeeded.
    #[derive(Default)]
    pub enum Join {
        #[default]
        All,
        /// Once `quorum` branches have.
        Quorum,
        /// Once one branch has.
        First,
    }
}

wire! {
    /// A graph of steps. A run begins at the first.
    #[derive(Default)]
    #[serde(default)]
    pub struct Factory {
        pub name: String,
        pub description: String,
        pub roles: Vec<Role>,
        pub steps: Vec<FactoryStep>,
    }

    /// A part that an agent plays.
    #[derive(Default)]
    #[serde(default)]
    pub struct Role {
        /// In lower case.
        pub name: String,
        /// Who plays it, unless the run or its team says. Null for the default profile.
        pub profile: Option<String>,
        /// With no profile given: one from another vendor than this role's, if one is ready.
        pub other_vendor_than: Option<String>,
        /// What it is granted. Without `edit`, the sandbox keeps its worktree read-only.
        pub tools: Vec<Tool>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct FactoryStep {
        pub id: String,
        /// Any but `land`.
        pub kind: StepKind,
        /// Of an agent step.
        pub role: Option<String>,
        /// What an agent is told, or a person is asked.
        pub prompt: String,
        /// Of an agent step: those of its role's that it uses. Null for all of them.
        pub tools: Option<Vec<Tool>>,
        /// Of an agent step: a person approves its handoff.
        pub approve: bool,
        /// Of an agent step: the `criteria` of its handoff become acceptance criteria of the run.
        pub sets_criteria: bool,
        /// Of an agent step, each time that it is taken: money, tokens and time. Of a command step: time.
        pub budget: Budget,
        /// Of a command step: a shell command line, run in the worktree. Exit code 0 is success.
        pub run: Option<String>,
        /// Of a command or gate step: it succeeds if the command fails, or a check newly does.
        pub expect_failure: bool,
        /// Of a parallel step: the first step of each branch. A branch ends where no edge leads on.
        pub branches: Vec<String>,
        /// Of a parallel step: its one branch is taken once for each of the `tasks` in the last handoff.
        pub for_each_task: bool,
        pub join: Join,
        pub quorum: Option<u32>,
        /// Null ends the factory, or the branch, with success.
        pub on_success: Option<String>,
        /// Taken when it fails, for as long as it may be.
        pub on_loop: Option<Loop>,
        /// Taken when it fails and cannot loop. Null ends the factory, or the branch, with failure.
        pub on_failure: Option<String>,
    }

    pub struct Loop {
        pub to: String,
        /// How often it can be taken before a person has to step in.
        pub max: u32,
    }

    /// Profiles bound to roles, with shared limits.
    #[derive(Default)]
    #[serde(default)]
    pub struct Team {
        pub name: String,
        pub revision: u64,
        pub members: Vec<Member>,
        /// Money, tokens and time, for all of its runs in one day.
        pub budget: Budget,
        /// How many of its agents work at once, over all of its runs.
        pub max_parallel: Option<u32>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Member {
        pub role: String,
        pub profile: String,
        /// A person approves its handoffs.
        #[serde(default)]
        pub approve: bool,
    }
}

impl Factory {
    pub fn step(&self, id: &str) -> Option<&FactoryStep> {
        self.steps.iter().find(|step| step.id == id)
    }

    pub fn role_of(&self, step: &FactoryStep) -> Option<&Role> {
        self.roles.iter().find(|role| Some(&role.name) == step.role.as_ref())
    }

    /// What an agent at this step may do.
    pub fn tools_of(&self, step: &FactoryStep) -> Vec<Tool> {
        let granted = self.role_of(step).into_iter().flat_map(|role| role.tools.iter().copied());
        granted.filter(|tool| step.tools.as_ref().is_none_or(|used| used.contains(tool))).collect()
    }
}
