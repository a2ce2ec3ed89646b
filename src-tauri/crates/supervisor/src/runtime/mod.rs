//! Runtimes: the ways of running an agent. Nothing outside this folder names a vendor.
//!
//! An instance is one process and one turn, however many messages join that turn. When the turn ends so
//! does the process, with all that it started: nothing writes to a worktree while the gate judges it, and
//! a run in review holds no memory. The next instance continues the conversation from [`Launch::session`].

mod acp;
pub mod builtin;
mod claude;
mod cli;
mod codex;
mod command;
pub mod conformance;
mod converse;
pub mod edits;
pub mod halt;
mod launch;
mod login;
pub mod manifest;
pub mod pipes;
mod private;
mod terminal;
#[cfg(test)]
mod tests;
mod tokens;
pub mod turn;

use std::path::PathBuf;

use async_trait::async_trait;
pub use cli::Payer;
use reeve_contracts::{
    Answer, ApiError, Capabilities, EntryBody, ErrorCode, Halt, MessageId, Millis, OperationId, Permissions, Profile,
    ProfileSpec, Quota, Readiness, Result, RuntimeInfo, Subject, Usage, WorkspaceId,
};
use tokio::sync::mpsc;

use self::manifest::registry;
use crate::equipment::Kit;
use crate::process::Env;
use crate::sandbox::Sandbox;
use crate::terminal::Terminals;

/// The profile of a run that names none.
pub const DEFAULT_PROFILE: &str = "claude";
/// The runtime of `--command`.
pub const COMMAND: &str = "command";

/// Of a CLI that Reeve speaks with through its own protocol.
const CONVERSING: Capabilities = Capabilities {
    steer: true,
    resume: true,
    permissions: true,
    model: true,
    reports_cost: false,
    reports_tokens: true,
    needs_command: false,
    terminal: false,
    mcp: true,
};

pub type Controls = mpsc::UnboundedReceiver<Control>;
pub type Reports = mpsc::Sender<Report>;

#[async_trait]
pub trait Runtime: Sync {
    fn name(&self) -> &'static str;

    fn capabilities(&self) -> Capabilities;

    /// The vendor's program that it drives, if it drives one.
    fn cli(&self) -> Option<&cli::Cli> {
        None
    }

    /// Whether what it spends is known only when a turn ends, too late for a limit to stop that turn.
    fn counts_late(&self) -> bool {
        false
    }

    /// Whether its program may be no model at all, and so gets its objective byte for byte.
    fn is_any_program(&self) -> bool {
        self.capabilities().needs_command
    }

    /// The variables that hold its key.
    fn credentials(&self) -> &'static [&'static str] {
        self.cli().map_or(&[], |cli| cli.credentials)
    }

    /// Further keys, which the user's settings for it name.
    fn named_keys(&self) -> Vec<String> {
        Vec::new()
    }

    /// What its runs share a provider's limits by. Empty unless it runs a vendor's program.
    fn account(&self, env: &Env, _: &ProfileSpec) -> String {
        self.cli().map(|cli| cli.account_id(env)).unwrap_or_default()
    }

    /// The model that a name such as an alias stands for, and whether its cost is exact, if that can be told ahead.
    fn resolve_model(&self, _: &Env, _name: &str) -> Option<(String, bool)> {
        None
    }

    /// Whether it is handed its skills. Any other agent finds them listed in its instructions.
    fn loads_skills(&self) -> bool {
        false
    }

    /// Quick, and bounded in time. It starts no turn and spends nothing.
    async fn discover(&self, env: &Env) -> RuntimeInfo;

    /// Drives one instance, and returns once its processes have gone. `Ok` means that the turn finished or
    /// was halted. `controls` closing means [`Halt::Kill`].
    async fn run(&self, launch: Launch, controls: Controls, reports: Reports) -> Result<()>;
}

pub struct Launch {
    pub workspace: WorkspaceId,
    pub operation: OperationId,
    /// Of the profile. Its `instructions` already end with what Reeve tells every agent about the sandbox.
    pub spec: ProfileSpec,
    pub permissions: Permissions,
    /// The objective; or, with a session, what is new. Without a session, a follow-up repeats the objective.
    pub prompt: Prompt,
    /// What the last instance gave in [`Report::Progress`].
    pub session: Option<String>,
    /// Its working folder is the worktree. Attachments are visible in it.
    pub sandbox: Sandbox,
    /// The user's checkout, hidden in the sandbox.
    pub checkout: PathBuf,
    /// The runtime's own folder, kept for as long as the operation. It exists, and is not mounted.
    pub state: PathBuf,
    pub env: Env,
    pub terminals: Terminals,
    /// The repository's own hooks and MCP servers may run.
    pub trusted: bool,
    /// Variables of `env` that the agent's shell commands must not get.
    pub withheld: Vec<String>,
    /// Its skills are visible in the sandbox, and `env` has the secrets that its servers name.
    pub kit: Kit,
}

#[derive(Clone)]
pub struct Prompt {
    /// It ends by naming the paths of the attachments, if there are any.
    pub text: String,
    pub attachments: Vec<PathBuf>,
}

pub enum Control {
    /// Sent only to a runtime that can steer. Until it is reported as delivered, it stays in the outbox.
    Say {
        message: MessageId,
        prompt: Prompt,
    },
    Answer {
        request: String,
        answer: Answer,
    },
    Halt(Halt),
    /// It was paused, so the time since its last sign of life means nothing.
    Thawed,
}

pub enum Report {
    /// The process is up, and the launch's prompt has reached it.
    Ready {
        version: Option<String>,
        payer: Payer,
    },
    Quota(Vec<Quota>),
    /// The agent ended the turn by itself, whether or not a halt was on its way.
    Finished,
    /// The provider refuses the account for now, and the turn is about to fail of that.
    Limited {
        reset: Option<Millis>,
    },
    /// Totals for this instance alone, and what the next one needs. Each replaces the one before.
    Progress {
        usage: Usage,
        session: Option<String>,
    },
    /// The run's current activity is derived from these too.
    Entry(EntryBody),
    /// Waits for a [`Control::Answer`]. In `auto` mode, the supervisor allows all but questions by itself.
    Ask {
        request: String,
        subject: Subject,
        reason: Option<String>,
        /// Only a person may answer, whatever the mode.
        sensitive: bool,
    },
    Withdrawn {
        request: String,
    },
    Delivered {
        message: MessageId,
    },
}

const BUILT_IN: &[&dyn Runtime] = &[
    &claude::Claude,
    &codex::Codex,
    &builtin::Builtin,
    &command::Command,
    &claude::ClaudeInTerminal,
    &codex::CodexInTerminal,
    &terminal::AnyProgram,
];

/// Those that a profile can choose.
pub fn all() -> Vec<&'static dyn Runtime> {
    let (first, rest) = BUILT_IN.split_at(2);
    let manifests: Vec<_> = registry::current().agents.values().map(|(agent, _)| *agent as &dyn Runtime).collect();
    [first, &manifests, rest].concat()
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|runtime| runtime.name() == name) || crate::demo::Scripted.name() == name
}

/// Also the demo's, which no profile can choose.
pub fn named(name: &str) -> Result<&'static dyn Runtime> {
    if let Some((_, problem)) = registry::current().broken_as(name).filter(|_| !is_built_in(name)) {
        return Err(problem.clone());
    }
    let mut known = all().into_iter().chain([&crate::demo::Scripted as &dyn Runtime]);
    known.find(|runtime| runtime.name() == name).ok_or_else(|| {
        let names: Vec<_> = all().iter().map(|runtime| runtime.name()).collect();
        ApiError::new(ErrorCode::NotFound, format!("There is no runtime named {name:?}"))
            .hint(format!("The runtimes are {}.", names.join(", ")))
    })
}

/// Where agents' CLIs keep the user's logins, apart from those that `own` needs.
pub fn login_files(env: &Env, own: Option<&dyn Runtime>) -> Vec<PathBuf> {
    let of = |runtime: &dyn Runtime| runtime.cli().map(|cli| cli.login_files(env)).unwrap_or_default();
    let own = own.map(of).unwrap_or_default();
    all().into_iter().flat_map(of).filter(|file| !own.contains(file)).collect()
}

/// What a repository can hold that an agent would run once it is trusted.
pub fn repository_files() -> std::collections::BTreeSet<&'static str> {
    all().into_iter().filter_map(|runtime| runtime.cli()).flat_map(|cli| cli.repository_files).copied().collect()
}

/// The profiles that exist from the start, and the one that comes with each manifest.
pub fn usual_profiles() -> Vec<Profile> {
    let profile = |(name, role): (&str, &str), shipped| Profile {
        name: name.into(),
        shipped,
        spec: ProfileSpec { runtime: name.into(), role: role.into(), ..ProfileSpec::default() },
        ..Profile::default()
    };
    let built_in = [
        ("claude", "Claude Code"),
        ("codex", "Codex"),
        (builtin::NAME, "Reeve's own agent, on any provider or a local model"),
        ("claude-terminal", "Claude Code in its own interface"),
        ("codex-terminal", "Codex in its own interface"),
    ];
    let ships = |name: &str| registry::shipped().any(|agent| agent.name() == name);
    let registry = registry::current();
    let manifests = registry.agents.iter().map(|(name, it)| profile((name, it.0.manifest.label()), ships(name)));
    built_in.into_iter().map(|it| profile(it, true)).chain(manifests).collect()
}

/// What discovery says of a runtime that needs nothing from the machine.
pub fn always_ready(runtime: &dyn Runtime, label: &str) -> RuntimeInfo {
    RuntimeInfo {
        name: runtime.name().into(),
        label: label.into(),
        capabilities: runtime.capabilities(),
        readiness: Readiness::Ready,
        version: None,
        account: None,
        fix: None,
        subscription: false,
        model: None,
    }
}

fn dead_server(name: &str) -> String {
    format!("The agent goes on without MCP server {name}, which did not start. Try `reeve mcp-server test {name}`.")
}

/// What an agent is told when a person says no.
fn denial(reason: Option<&str>) -> String {
    format!("The user denied this request. {}", reason.unwrap_or("Do not try it another way."))
}
