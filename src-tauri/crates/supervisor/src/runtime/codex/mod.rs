//! Codex.

mod items;
mod login;
pub(super) mod server;
mod usage;

use async_trait::async_trait;
use reeve_contracts::{Capabilities, McpServer, Permissions, Result, RuntimeInfo};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::cli::{Cli, PROBE_LIMIT};
use super::converse::converse;
use super::launch::{PromptFiles, TOOL_TIMEOUT};
use super::login::Login;
use super::pipes::{Tail, read_messages, write_messages};
use super::private::{Layout, Private};
use super::turn::{items, text};
use super::{Controls, Launch, Payer, Reports, Runtime, terminal};
use crate::folders::write_atomically;
use crate::process::{self, Env, GRACE, Pipes, Spec};
use crate::sandbox::Sandbox;

pub static CLI: Cli = Cli {
    program: "codex",
    label: "Codex",
    package: "@openai/codex",
    version_args: &["--version"],
    login_hint: "Log in with `codex login`, or give it a valid key with `codex login --with-api-key`.",
    layouts: std::slice::from_ref(&LAYOUT),
    credentials: &["OPENAI_API_KEY", "CODEX_API_KEY"],
    repository_files: &[".codex/config.toml", ".codex/hooks.json"],
    endpoints: &endpoints,
};

static LAYOUT: Layout = Layout {
    variable: "CODEX_HOME",
    within: "",
    default: ".codex",
    shared: &["agents", "hooks", "hooks.json", "packages", "plugins", "prompts", "rules", "skills"],
    secret: &[],
    written: &[],
    transient: &[],
    login: Some(Login {
        file: "auth.json",
        each: false,
        tokens: &["/tokens/id_token", "/tokens/access_token", "/tokens/refresh_token"],
        dates: &["/last_refresh"],
        expires: &login::expires,
        owner: login::owner,
    }),
};

/// Nested in Reeve's sandbox, Codex's own can write nothing and still report success.
const NO_SANDBOX: &str = "danger-full-access";

/// It may go to the network, and only a warning depends on it.
const LIST_MODELS: std::time::Duration = std::time::Duration::from_secs(2);

pub struct Codex;

#[async_trait]
impl Runtime for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn capabilities(&self) -> Capabilities {
        super::CONVERSING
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

/// Also for a manifest's program that speaks as Codex does. `leading` are its first arguments.
pub(crate) async fn drive(
    cli: &Cli,
    leading: &[String],
    mut launch: Launch,
    controls: Controls,
    reports: Reports,
) -> Result<()> {
    let (_private, spec, _) = prepare(cli, leading, &mut launch)?;
    launch.kit.servers = launch.servers()?;
    converse(cli, spec.args(["app-server"]), server::Server::new(cli, launch), controls, reports).await
}

/// Codex with its own interface.
pub struct CodexInTerminal;

#[async_trait]
impl Runtime for CodexInTerminal {
    fn name(&self) -> &'static str {
        "codex-terminal"
    }

    fn capabilities(&self) -> Capabilities {
        // Its interface takes settings only as arguments, where anyone could read a server's secrets.
        Capabilities { mcp: false, ..terminal::OWN_INTERFACE }
    }

    fn cli(&self) -> Option<&Cli> {
        Some(&CLI)
    }

    async fn discover(&self, env: &Env) -> RuntimeInfo {
        CLI.discover(self, env, logged_in(&CLI, env)).await
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        // Its interface asks before each command only in a project that it distrusts.
        launch.trusted &= launch.permissions == Permissions::Auto;
        let (private, mut spec, files) = prepare(&CLI, &[], &mut launch)?;
        if launch.permissions != Permissions::Auto {
            spec.sandbox = Some(without_approval_policy(&launch, &private)?);
        }
        let instructions = terminal::argument(&launch.spec.instructions, "Your guidance", &files.instructions);
        let settings = [
            ("check_for_update_on_startup", json!(false)),
            ("developer_instructions", json!(instructions)),
            ("projects", projects(&launch)),
        ];

        let spec = spec
            .args(launch.session.iter().flat_map(|_| ["resume", "--last"]))
            .args(["--no-daemon", "--sandbox", NO_SANDBOX])
            .args((launch.permissions == Permissions::Auto).then_some("--ask-for-approval=never"))
            .args(settings.into_iter().filter_map(setting))
            .args(launch.spec.model.iter().map(|model| format!("--model={model}")))
            .args(launch.prompt.images().map(|(path, _)| format!("--image={}", path.display())))
            .args(["--", &terminal::objective(&launch, &files)]);
        let is_saved = || terminal::has_conversation(&private.outside.join("sessions"), 3);
        terminal::host_cli(&CLI, &launch, spec, is_saved, controls, reports).await
    }
}

/// The command line that both of its interfaces start from.
fn prepare(cli: &Cli, leading: &[String], launch: &mut Launch) -> Result<(Private, Spec, PromptFiles)> {
    let program = cli.locate(&launch.env)?;
    let own = users_settings(&launch.env);
    let excluded =
        items(&own["shell_environment_policy"]["exclude"]).map(text).chain(launch.withheld.iter().map(String::as_str));
    let withholding = setting(("shell_environment_policy.exclude", excluded.collect::<Vec<_>>().into()));
    let (command, args) = launch.report_server()?;
    let server = json!({"command": command, "args": args, "default_tools_approval_mode": "approve", "tool_timeout_sec": TOOL_TIMEOUT.as_secs()});
    let reporting = setting((&format!("mcp_servers.{}", crate::handoff::SERVER), server));
    let bridge = launch.reach_model(cli)?;
    let private = LAYOUT.mount(launch, bridge)?;
    // Codex saves the environment there, keys and all.
    launch.sandbox = launch.sandbox.clone().temporary(&private.inside.join("shell_snapshots"));
    if !launch.trusted {
        launch.add_repository_instructions(&["AGENTS.override.md", "AGENTS.md"]);
    }
    let files = launch.write_prompt_files()?;
    Ok((
        private,
        Spec::confined(program, &launch.sandbox, &launch.env).args(leading).args(withholding).args(reporting),
        files,
    ))
}

fn setting((key, value): (&str, Value)) -> Option<String> {
    Some(format!("--config={key}={}", toml::Value::try_from(value).ok()?))
}

/// Null if there are none. Codex says best what is wrong with a file that does not parse.
fn users_settings(env: &Env) -> Value {
    let text = LAYOUT.users(env).ok().and_then(|folder| std::fs::read_to_string(folder.join("config.toml")).ok());
    text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}

fn endpoints(env: &Env) -> Vec<String> {
    let settings = users_settings(env);
    let own =
        [&settings["model_providers"][text(&settings["model_provider"])]["base_url"], &settings["openai_base_url"]];
    let usual = ["https://api.openai.com", "https://chatgpt.com", "https://auth.openai.com"];
    own.into_iter().filter_map(Value::as_str).chain(usual).map(String::from).collect()
}

/// With no sandbox of its own to leave, `on-request` would never ask.
fn approval_policy(permissions: Permissions) -> &'static str {
    match permissions {
        Permissions::Plan | Permissions::Ask | Permissions::Smart => "untrusted",
        Permissions::Auto => "never",
    }
}

/// Its interface cannot be told to use `untrusted`. It does so in a distrusted project, if no policy is set.
fn without_approval_policy(launch: &Launch, private: &Private) -> Result<Sandbox> {
    let (users, copy) = (private.inside.join("config.toml"), launch.state.join("config.toml"));
    // Codex says best what is wrong with a file that does not parse.
    let Ok(mut settings) = std::fs::read_to_string(&users).unwrap_or_default().parse::<toml::Table>() else {
        return Ok(launch.sandbox.clone());
    };
    settings.retain(|key, _| !matches!(key, "approval_policy" | "approvals_reviewer"));
    write_atomically(&copy, settings.to_string().as_bytes())?;
    if !launch.sandbox.can_mount() {
        // There it is only a link to the user's.
        std::fs::rename(&copy, private.outside.join("config.toml"))?;
        return Ok(launch.sandbox.clone());
    }
    Ok(launch.sandbox.clone().read_only_at(&copy, &users))
}

/// Decides whether Codex starts the repository's hooks and MCP servers, and keeps it from recording a choice.
fn projects(launch: &Launch) -> Value {
    let level = if launch.trusted { "trusted" } else { "untrusted" };
    let folders = [launch.sandbox.work(), &launch.checkout];
    Map::from_iter(folders.map(|path| (path.to_string_lossy().into(), json!({"trust_level": level})))).into()
}

/// With no sandbox of its own, Codex would call any tool unasked.
fn mcp_server(McpServer { command, args, env, url, headers, .. }: &McpServer, permissions: Permissions) -> Value {
    let mut server = match url {
        Some(url) => json!({"url": url, "http_headers": headers}),
        None => json!({"command": command, "args": args, "env": env}),
    };
    server["default_tools_approval_mode"] = json!(if permissions == Permissions::Auto { "approve" } else { "prompt" });
    server
}

fn initialize() -> Value {
    let client = json!({"name": "reeve", "title": "Reeve", "version": env!("CARGO_PKG_VERSION")});
    request("initialize", json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}))
}

/// Its id is its method, which is all that a reply needs to be understood.
fn request(method: &str, params: Value) -> Value {
    json!({"id": method, "method": method, "params": params})
}

/// `codex login status` knows nothing of other providers, so the server is asked.
pub(crate) async fn logged_in(cli: &Cli, env: &Env) -> Result<Payer> {
    let chosen = users_settings(env)["model"].as_str().map(String::from);
    let (env, _stand_in) = &LAYOUT.stand_in(env)?;
    let (mut child, Pipes { stdin, stdout, stderr }) = process::spawn(cli.probe_spec(&["app-server"], env)?).await?;
    let (outgoing, mut incoming, errors) = (write_messages(stdin), read_messages(stdout), Tail::default());
    let draining = tokio::spawn(errors.clone().drain(stderr));
    let _ = outgoing.send(initialize());
    let asking = async {
        loop {
            let message = incoming.recv().await?;
            match text(&message["id"]) {
                "initialize" => outgoing.send(request("account/read", json!({}))).ok()?,
                "account/read" => return Some(message),
                _ => {}
            }
        }
    };
    let reply = timeout(PROBE_LIMIT, asking).await.ok().flatten().unwrap_or_default();
    let listing = async {
        outgoing.send(request("model/list", json!({}))).ok()?;
        loop {
            let message = incoming.recv().await?;
            if message["id"] == "model/list" {
                return items(&message["result"]["data"])
                    .find(|model| model["isDefault"] == true)
                    .map(|model| text(&model["model"]).into());
            }
        }
    };
    let model = if chosen.is_some() { chosen } else { timeout(LIST_MODELS, listing).await.ok().flatten() };
    child.terminate().await;
    let _ = timeout(GRACE, draining).await;
    if !reply["result"].is_object() {
        let cause = reply["error"]["message"].as_str().map_or_else(|| errors.text(), String::from);
        return Err(cli.broken(format!("`{} app-server` did not say who is logged in: {cause}", cli.program)));
    }
    Ok(Payer { model, ..payer(&reply["result"]) })
}

fn payer(read: &Value) -> Payer {
    Payer { account: account(read), subscription: read["account"]["type"] == "chatgpt", model: None }
}

fn account(read: &Value) -> Option<String> {
    let account = &read["account"];
    match account["type"].as_str() {
        None if read["requiresOpenaiAuth"] == true => None,
        Some("chatgpt") => {
            let email = account["email"].as_str().map(|email| format!(", {email}")).unwrap_or_default();
            Some(format!("ChatGPT subscription ({}){email}", text(&account["planType"])))
        }
        Some("apiKey") => Some("OpenAI API key".into()),
        _ => Some("The model provider in Codex's config.toml".into()),
    }
}
