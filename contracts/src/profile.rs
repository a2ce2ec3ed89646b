use crate::{Access, Budget};

words! {
    #[derive(Default)]
    /// The strictest first.
    pub enum Permissions {
        /// The agent only reads, until a person has approved its plan.
        Plan,
        /// A person answers each request of the agent.
        Ask,
        /// As `ask`, but an answer can be remembered by tool and argument pattern.
        Smart,
        /// The agent works unasked, inside the sandbox. Its questions still reach a person.
        #[default]
        Auto,
    }

    pub enum Readiness { Ready, NotInstalled, NotLoggedIn, Broken }
}

wire! {
    /// A named, lasting agent. Saving one never alters an instance that has started.
    #[derive(Default)]
    pub struct Profile {
        pub name: String,
        pub revision: u64,
        /// Exists from the start; it can be edited but not removed.
        pub shipped: bool,
        #[serde(flatten)]
        pub spec: ProfileSpec,
    }

    #[derive(Default)]
    pub struct ProfileSpec {
        /// The name of a [`RuntimeInfo`].
        pub runtime: String,
        /// What it is for, in a few words.
        pub role: String,
        pub model: Option<String>,
        /// Given to the agent with every objective.
        pub instructions: String,
        pub permissions: Permissions,
        /// A shell command line, for runtimes whose capabilities ask for one.
        pub command: Option<String>,
        /// For each of its instances.
        #[serde(default)]
        pub budget: Budget,
        #[serde(default)]
        pub access: Access,
        /// Its agents may start sub-tasks, within their run's budget.
        #[serde(default)]
        pub subtasks: bool,
        #[serde(default)]
        pub memory: crate::MemoryPolicy,
        /// The names of the MCP servers that its agents get.
        #[serde(default)]
        pub mcp_servers: Vec<String>,
        /// The names of the library's skills that its agents can load.
        #[serde(default)]
        pub skills: Vec<String>,
    }

    /// Screens read these rather than a runtime's name.
    #[derive(Default, Copy)]
    pub struct Capabilities {
        /// A message joins the running turn; otherwise it waits for the turn to end.
        pub steer: bool,
        /// A later instance continues the conversation.
        pub resume: bool,
        /// It can ask a person before it acts.
        pub permissions: bool,
        /// A profile can choose its model.
        pub model: bool,
        pub reports_cost: bool,
        #[serde(default)]
        pub reports_tokens: bool,
        /// Its profile needs a command line.
        pub needs_command: bool,
        /// It runs in a terminal, and has no transcript of its own.
        pub terminal: bool,
        /// It can be given MCP servers.
        #[serde(default)]
        pub mcp: bool,
    }

    /// A way of running agents, and whether it can be used on this machine.
    pub struct RuntimeInfo {
        pub name: String,
        pub label: String,
        pub capabilities: Capabilities,
        pub readiness: Readiness,
        pub version: Option<String>,
        /// Which account pays, in words.
        pub account: Option<String>,
        /// What to do, unless it is ready.
        pub fix: Option<String>,
        #[serde(default)]
        pub subscription: bool,
        /// The one that it uses unless a profile chooses, if it says.
        #[serde(default)]
        pub model: Option<String>,
    }
}
