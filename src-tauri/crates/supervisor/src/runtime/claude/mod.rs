//! Claude Code.

mod stream;
mod tools;
mod usage;

use std::ffi::OsString;
use std::time::{Duration, UNIX_EPOCH};

use async_trait::async_trait;
use reeve_contracts::{Capabilities, Permissions, Result, RuntimeInfo};
use serde_json::{Map, Value, json};

use super::cli::{Cli, host_of};
use super::converse::converse;
use super::launch::PromptFiles;
use super::login::Login;
use super::private::{Layout, Private};
use super::{Controls, Launch, Reports, Runtime, terminal};
use crate::basics::tail;
use crate::folders::write_atomically;
use crate::process::{Env, Spec};

const CLI: Cli = Cli {
    program: "claude",
    label: "Claude Code",
    package: "@anthropic-ai/claude-code",
    login_hint: "Log in with `claude auth login`, or set ANTHROPIC_API_KEY to a valid key.",
    layout: &LAYOUT,
};

static LAYOUT: Layout = Layout {
    variable: "CLAUDE_CONFIG_DIR",
    default: ".claude",
    shared: &[
        "agents",
        "commands",
        "hooks",
        "keybindings.json",
        "local",
        "output-styles",
        "plugins",
        "rules",
        "scripts",
        "settings.json",
        "skills",
    ],
    transient: &[STATE_FILE, SERVERS_FILE, "backups"],
    login: Login {
        file: ".credentials.json",
        refreshed: &["/claudeAiOauth/accessToken", "/claudeAiOauth/refreshToken", "/claudeAiOauth/expiresAt"],
        expires: |login| UNIX_EPOCH.checked_add(Duration::from_millis(login["claudeAiOauth"]["expiresAt"].as_u64()?)),
        // Its tokens are opaque.
        owner: |_| None,
    },
};

/// The account, preferences and the user's own MCP servers. Claude Code rewrites it all the time.
const STATE_FILE: &str = ".claude.json";
const SERVERS_FILE: &str = "mcp.json";
/// They would leave the worktree, or wait for a later turn of a process that ends with this one.
const UNUSABLE_TOOLS: &str = "EnterWorktree,ExitWorktree,CronCreate,CronDelete,CronList,ScheduleWakeup,Monitor";

pub struct Claude;

#[async_trait]
impl Runtime for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { reports_cost: true, ..super::CONVERSING }
    }

    async fn discover(&self, env: &Env) -> RuntimeInfo {
        CLI.discover(self, env, logged_in(env)).await
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        let (_private, spec, _) = prepare(&mut launch)?;
        let mut spec = spec
            .args(["--print", "--verbose", "--include-partial-messages", "--permission-prompt-tool=stdio"])
            .args(["--input-format=stream-json", "--output-format=stream-json"])
            .args(launch.session.iter().map(|session| format!("--resume={session}")));
        // What runs in the background would be ended with the turn, before the agent saw its result.
        spec.env = spec.env.with("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        converse(&CLI, spec, stream::Stream::new(launch), controls, reports).await
    }
}

/// Claude Code with its own interface.
pub struct ClaudeInTerminal;

#[async_trait]
impl Runtime for ClaudeInTerminal {
    fn name(&self) -> &'static str {
        "claude-terminal"
    }

    fn capabilities(&self) -> Capabilities {
        terminal::OWN_INTERFACE
    }

    async fn discover(&self, env: &Env) -> RuntimeInfo {
        CLI.discover(self, env, logged_in(env)).await
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        let (private, spec, files) = prepare(&mut launch)?;
        let spec = spec
            .args([format!("--append-system-prompt-file={}", files.instructions.display())])
            .args(launch.session.as_ref().map(|_| "--continue"))
            .args(["--", &terminal::objective(&launch, &files)]);
        let is_saved = || terminal::has_conversation(&private.outside.join("projects"), 1);
        terminal::host_cli(&CLI, &launch, spec, is_saved, controls, reports).await
    }
}

/// The command line that both of its interfaces start from.
fn prepare(launch: &mut Launch) -> Result<(Private, Spec, PromptFiles)> {
    let program = CLI.locate(&launch.env)?;
    let mut state = users_state(&launch.env)?;
    let private = LAYOUT.mount(launch)?;
    launch.add_repository_instructions(&["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"]);
    let files = launch.write_prompt_files()?;

    // Trusting the folder spares a dialog and starts nothing, since the repository's settings are not read.
    let trusted = json!({"hasTrustDialogAccepted": true});
    let folders =
        [launch.sandbox.work(), &launch.checkout].map(|path| (path.to_string_lossy().into(), trusted.clone()));
    state.insert("projects".into(), Map::from_iter(folders).into());
    let mut args: Vec<OsString> = Vec::new();
    if let Some(servers) = state.get("mcpServers") {
        write_atomically(&private.outside.join(SERVERS_FILE), json!({"mcpServers": servers}).to_string().as_bytes())?;
        args.push(format!("--mcp-config={}", private.inside.join(SERVERS_FILE).display()).into());
    }
    write_atomically(&private.outside.join(STATE_FILE), &serde_json::to_vec(&state)?)?;

    let permissions: &[&str] = match launch.permissions {
        Permissions::Ask => &["--permission-mode=manual"],
        Permissions::Auto => &["--permission-mode=acceptEdits", "--allowedTools=Bash"],
    };
    let env = launch.env.clone().with("DISABLE_AUTOUPDATER", "1").without(&["CLAUDECODE"]);
    let spec = Spec::confined(program, &launch.sandbox, &env)
        .args(["--setting-sources=user", "--strict-mcp-config", r#"--settings={"sandbox":{"enabled":false}}"#])
        .args([format!("--disallowedTools={UNUSABLE_TOOLS}")])
        .args(permissions)
        .args(launch.spec.model.iter().map(|model| format!("--model={model}")))
        .args(args);
    Ok((private, spec, files))
}

fn users_state(env: &Env) -> Result<Map<String, Value>> {
    let beside = env.home().filter(|_| env.get(LAYOUT.variable).is_none());
    let file = beside.map_or_else(|| LAYOUT.users(env), Ok)?.join(STATE_FILE);
    Ok(std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
}

async fn logged_in(env: &Env) -> Result<Option<String>> {
    let (standing_in, stand_in) = LAYOUT.stand_in(env)?;
    write_atomically(&stand_in.folder.join(STATE_FILE), &serde_json::to_vec(&users_state(env)?)?)?;
    let output = CLI.probe(&["auth", "status"], &standing_in).await?;
    let status: Value = serde_json::from_slice(&output.stdout)
        .map_err(|_| CLI.broken(format!("`claude auth status` failed: {}", tail(&output.stderr, 500))))?;
    Ok((status["loggedIn"] == true).then(|| account(&status, env)))
}

/// From `auth status` or the reply to `initialize`, which use the same names. A key wins over a subscription.
fn account(about: &Value, env: &Env) -> String {
    let field = |name: &str| about[name].as_str().filter(|value| !["", "none", "firstParty"].contains(value));
    let payer = match (field("apiProvider"), field("apiKeySource"), field("subscriptionType")) {
        (Some(provider), _, _) => format!("Your {provider} account"),
        (_, Some(source), _) => format!("API key from {source}"),
        (_, _, Some(plan)) => format!("Claude subscription ({plan})"),
        _ => "Claude Code's login".into(),
    };
    let email = field("email").map(|email| format!(", {email}"));
    let gateway = env.get("ANTHROPIC_BASE_URL").map(|url| format!(", through {}", host_of(url)));
    [Some(payer), email, gateway].into_iter().flatten().collect()
}
