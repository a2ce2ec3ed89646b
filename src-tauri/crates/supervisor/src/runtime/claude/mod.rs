//! Claude Code.

pub(super) mod stream;
mod tools;
mod usage;

use std::ffi::OsString;
use std::time::{Duration, UNIX_EPOCH};

use async_trait::async_trait;
use reeve_contracts::{Capabilities, Permissions, Result, RuntimeInfo};
use serde_json::{Map, Value, json};

use super::cli::{Cli, host_of};
use super::converse::converse;
use super::launch::{PromptFiles, TOOL_TIMEOUT};
use super::login::Login;
use super::private::{Layout, Private};
use super::{Controls, Launch, Payer, Reports, Runtime, terminal};
use crate::basics::tail;
use crate::equipment::servers;
use crate::folders::write_atomically;
use crate::handoff::SERVER;
use crate::process::{Env, Spec};

pub static CLI: Cli = Cli {
    program: "claude",
    label: "Claude Code",
    package: "@anthropic-ai/claude-code",
    version_args: &["--version"],
    login_hint: "Log in with `claude auth login`, or set ANTHROPIC_API_KEY to a valid key.",
    layouts: std::slice::from_ref(&LAYOUT),
    credentials: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", OAUTH_TOKEN],
    repository_files: &[".claude/settings.json", ".mcp.json"],
    endpoints: &|env| {
        let api = env.get("ANTHROPIC_BASE_URL").unwrap_or("https://api.anthropic.com");
        // A login is refreshed at the second.
        vec![api.into(), "https://platform.claude.com".into()]
    },
};

static LAYOUT: Layout = Layout {
    variable: "CLAUDE_CONFIG_DIR",
    within: "",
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
    secret: &[],
    written: &[],
    transient: &[STATE_FILE, SERVERS_FILE, "backups"],
    login: Some(Login {
        file: ".credentials.json",
        each: false,
        tokens: &["/claudeAiOauth/accessToken", "/claudeAiOauth/refreshToken"],
        dates: &["/claudeAiOauth/expiresAt"],
        expires: &|login| UNIX_EPOCH.checked_add(Duration::from_millis(login["claudeAiOauth"]["expiresAt"].as_u64()?)),
        // Its tokens are opaque.
        owner: |_| None,
    }),
};

/// The account, preferences and the user's own MCP servers. Claude Code rewrites it all the time.
const STATE_FILE: &str = ".claude.json";
const OAUTH_TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";
const SERVERS_FILE: &str = "mcp.json";
/// They would leave the worktree, or wait for a later turn of a process that ends with this one.
const UNUSABLE_TOOLS: &str = "EnterWorktree,ExitWorktree,CronCreate,CronDelete,CronList,ScheduleWakeup,Monitor";

pub const CAPABILITIES: Capabilities = Capabilities { reports_cost: true, ..super::CONVERSING };

pub struct Claude;

#[async_trait]
impl Runtime for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }

    fn cli(&self) -> Option<&Cli> {
        Some(&CLI)
    }

    async fn discover(&self, env: &Env) -> RuntimeInfo {
        CLI.discover(self, env, logged_in(&CLI, env)).await
    }

    async fn run(&self, launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        drive(&CLI, &[], launch, controls, reports).await
    }
}

/// Also for a manifest's program that speaks as Claude Code does. `leading` are its first arguments.
pub(crate) async fn drive(
    cli: &Cli,
    leading: &[String],
    mut launch: Launch,
    controls: Controls,
    reports: Reports,
) -> Result<()> {
    let (_private, spec, _) = prepare(cli, leading, &mut launch)?;
    let mut spec = spec
        .args(["--print", "--verbose", "--include-partial-messages", "--permission-prompt-tool=stdio"])
        .args(["--input-format=stream-json", "--output-format=stream-json"])
        .args(launch.session.iter().map(|session| format!("--resume={session}")));
    // What runs in the background would be ended with the turn, before the agent saw its result.
    spec.env = spec.env.with("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    converse(cli, spec, stream::Stream::new(cli, launch), controls, reports).await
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

    fn cli(&self) -> Option<&Cli> {
        Some(&CLI)
    }

    async fn discover(&self, env: &Env) -> RuntimeInfo {
        CLI.discover(self, env, logged_in(&CLI, env)).await
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        let (private, spec, files) = prepare(&CLI, &[], &mut launch)?;
        let spec = spec
            .args([format!("--append-system-prompt-file={}", files.instructions.display())])
            .args(launch.session.as_ref().map(|_| "--continue"))
            .args(["--", &terminal::objective(&launch, &files)]);
        let is_saved = || terminal::has_conversation(&private.outside.join("projects"), 1);
        terminal::host_cli(&CLI, &launch, spec, is_saved, controls, reports).await
    }
}

/// The command line that both of its interfaces start from.
fn prepare(cli: &Cli, leading: &[String], launch: &mut Launch) -> Result<(Private, Spec, PromptFiles)> {
    let program = cli.locate(&launch.env)?;
    let mut state = users_state(&launch.env)?;
    let (command, args) = launch.report_server()?;
    let server =
        json!({"command": command, "args": args, "alwaysLoad": true, "timeout": TOOL_TIMEOUT.as_secs() * 1000});
    let mut reporting = json!({"mcpServers": {SERVER: server}});
    // Claude Code fills in `${NAME}` from its environment, so no secret is on its command line.
    for server in &launch.kit.servers {
        reporting["mcpServers"][&server.name] = servers::usual_json(server);
        reporting["mcpServers"][&server.name]["alwaysLoad"] = true.into();
    }
    let bridge = launch.reach_model(cli)?;
    let private = LAYOUT.mount(launch, bridge)?;
    let instructions = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"];
    if !(launch.trusted && instructions[..2].iter().any(|name| launch.sandbox.work().join(name).exists())) {
        launch.add_repository_instructions(&instructions);
    }
    let files = launch.write_prompt_files()?;

    // This spares a dialog. Whether the repository's settings are read is decided by the flags below.
    let trusted = json!({"hasTrustDialogAccepted": true});
    let folders =
        [launch.sandbox.work(), &launch.checkout].map(|path| (path.to_string_lossy().into(), trusted.clone()));
    state.insert("projects".into(), Map::from_iter(folders).into());
    let mut args: Vec<OsString> =
        vec![format!("--mcp-config={reporting}").into(), format!("--allowedTools=mcp__{SERVER}").into()];
    args.extend(launch.kit.skills.iter().map(|skill| format!("--add-dir={}", skill.folder).into()));
    if let Some(servers) = state.get("mcpServers").filter(|_| !launch.trusted) {
        write_atomically(&private.outside.join(SERVERS_FILE), json!({"mcpServers": servers}).to_string().as_bytes())?;
        args.push(format!("--mcp-config={}", private.inside.join(SERVERS_FILE).display()).into());
    }
    write_atomically(&private.outside.join(STATE_FILE), &serde_json::to_vec(&state)?)?;

    let permissions: &[&str] = match launch.permissions {
        Permissions::Plan | Permissions::Ask | Permissions::Smart => &["--permission-mode=manual"],
        Permissions::Auto => &["--permission-mode=acceptEdits", "--allowedTools=Bash"],
    };
    let env = launch.env.clone().with("DISABLE_AUTOUPDATER", "1").without(&["CLAUDECODE"]);
    let env = env.with("CLAUDE_ENV_FILE", withholding_script(launch, &files)?);
    let sources: &[&str] = match launch.trusted {
        true => &["--setting-sources=user,project"],
        false => &["--setting-sources=user", "--strict-mcp-config"],
    };
    // Its own sandbox cannot start inside Reeve's.
    let settings = launch.sandbox.confines().then_some(r#"--settings={"sandbox":{"enabled":false}}"#);
    let spec = Spec::confined(program, &launch.sandbox, &env)
        .args(leading)
        .args(sources)
        .args(settings)
        .args([format!("--disallowedTools={UNUSABLE_TOOLS}")])
        .args(permissions)
        .args(launch.spec.model.iter().map(|model| format!("--model={model}")))
        .args(args);
    Ok((private, spec, files))
}

/// Claude Code runs this before each shell command.
fn withholding_script(launch: &Launch, files: &PromptFiles) -> Result<String> {
    let path = files.objective.with_file_name("environment.sh");
    let users = launch.env.get("CLAUDE_ENV_FILE").map(|file| format!(". {}\n", shell_words::quote(file)));
    std::fs::write(&path, users.unwrap_or_default() + &launch.unsetting())?;
    Ok(path.to_string_lossy().into())
}

fn users_state(env: &Env) -> Result<Map<String, Value>> {
    let beside = env.home().filter(|_| env.get(LAYOUT.variable).is_none());
    let file = beside.map_or_else(|| LAYOUT.users(env), Ok)?.join(STATE_FILE);
    Ok(std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
}

pub(crate) async fn logged_in(cli: &Cli, env: &Env) -> Result<Payer> {
    let (standing_in, stand_in) = LAYOUT.stand_in(env)?;
    write_atomically(&stand_in.folder.join(STATE_FILE), &serde_json::to_vec(&users_state(env)?)?)?;
    let output = cli.probe(&["auth", "status"], &standing_in).await?;
    let status: Value = serde_json::from_slice(&output.stdout)
        .map_err(|_| cli.broken(format!("`{} auth status` failed: {}", cli.program, tail(&output.stderr, 500))))?;
    Ok(if status["loggedIn"] == true { payer(&status, env) } else { Payer::default() })
}

/// From `auth status` or the reply to `initialize`, which use the same names. A key wins over a subscription.
fn payer(about: &Value, env: &Env) -> Payer {
    let field = |name: &str| about[name].as_str().filter(|value| !["", "none", "firstParty"].contains(value));
    let plan = field("subscriptionType").or(env.get(OAUTH_TOKEN).map(|_| "by token"));
    let key = field("apiKeySource").or(env.get("ANTHROPIC_AUTH_TOKEN").map(|_| "ANTHROPIC_AUTH_TOKEN"));
    let subscription = plan.is_some() && field("apiProvider").or(key).is_none();
    let payer = match (field("apiProvider"), key, plan) {
        (Some(provider), _, _) => format!("Your {provider} account"),
        (_, Some(source), _) => format!("API key from {source}"),
        (_, _, Some(plan)) => format!("Claude subscription ({plan})"),
        _ => "Claude Code's login".into(),
    };
    let email = field("email").map(|email| format!(", {email}"));
    let gateway = env.get("ANTHROPIC_BASE_URL").map(|url| format!(", through {}", host_of(url)));
    Payer { account: Some([Some(payer), email, gateway].into_iter().flatten().collect()), subscription, model: None }
}
