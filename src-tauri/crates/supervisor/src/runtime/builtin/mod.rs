//! The built-in agent: this program as `reeve acp`, on the ACP driver.
//!
//! Invariant: its keys go down its pipe. Nothing in its sandbox has them in its environment.

mod settings;

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;
use reeve_contracts::{ApiError, Capabilities, ErrorCode, ProfileSpec, Readiness, Result, RuntimeInfo};
use serde_json::{Value, json};
use tokio::time::timeout;

use self::settings::Settings;
pub use self::settings::{editor_settings, local};
use super::cli::Cli;
use super::converse::converse;
use super::manifest::Quirks;
use super::pipes::{read_messages, write_messages};
use super::{Controls, Launch, Payer, Reports, Runtime, acp};
use crate::basics::digest;
use crate::equipment::providers::{File, LOCAL};
use crate::equipment::{presets, servers};
use crate::process::{self, Env, Pipes, Spec};
use crate::secrets::mask;
use crate::supervisor::Supervisor;
use crate::{handoff, internal};

pub const NAME: &str = "builtin";
/// The data folder's path may be too long for a socket.
const MODELS_INSIDE: &str = "/run/reeve/models";
/// A local model may have to be loaded first.
const PATIENCE: Duration = Duration::from_secs(3 * 60);

static CLI: Cli = Cli {
    program: "reeve acp",
    label: "The built-in agent",
    package: "",
    version_args: &[],
    login_hint: "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, add a provider with `reeve provider add`, or get a local \
                 model with `reeve model pull`.",
    layouts: &[],
    credentials: presets::KEYS,
    repository_files: &[".mcp.json"],
    endpoints: &|env| saved().with_environment(env).iter().filter_map(presets::url).collect(),
};

static QUIRKS: LazyLock<Quirks> = LazyLock::new(|| Quirks { exit_code: Some("/exitCode".into()), ..Quirks::default() });

/// Runtimes are static, and this one needs the data folder's providers and the local models.
static SUPERVISOR: OnceLock<Weak<Supervisor>> = OnceLock::new();

pub fn attach(supervisor: &Arc<Supervisor>) {
    let _ = SUPERVISOR.set(Arc::downgrade(supervisor));
}

fn supervisor() -> Result<Arc<Supervisor>> {
    SUPERVISOR.get().and_then(Weak::upgrade).ok_or_else(crate::engine::supervisor_ended)
}

/// A file that cannot be read is for discovery to report.
fn saved() -> File {
    supervisor().and_then(|supervisor| File::load(&supervisor.folders)).unwrap_or_default()
}

pub struct Builtin;

#[async_trait]
impl Runtime for Builtin {
    fn name(&self) -> &'static str {
        NAME
    }

    fn capabilities(&self) -> Capabilities {
        super::CONVERSING
    }

    fn cli(&self) -> Option<&Cli> {
        Some(&CLI)
    }

    fn named_keys(&self) -> Vec<String> {
        saved().keys()
    }

    /// One for each provider, so that a limit of one holds back no run on another.
    fn account(&self, env: &Env, spec: &ProfileSpec) -> String {
        let settings = supervisor().and_then(|supervisor| Settings::load(&supervisor, env));
        let choice = settings.and_then(|settings| settings.choose(spec.model.as_deref(), Some(&spec.role)));
        digest(format!("{} {}", CLI.account_id(env), choice.map(|it| it.provider).unwrap_or_default()))[..12].into()
    }

    fn resolve_model(&self, env: &Env, name: &str) -> Option<(String, bool)> {
        let choice = Settings::load(&*supervisor().ok()?, env).ok()?.choose(Some(name), None).ok()?;
        Some((choice.model.unwrap_or(choice.provider), choice.reports_cost))
    }

    fn loads_skills(&self) -> bool {
        true
    }

    async fn discover(&self, env: &Env) -> RuntimeInfo {
        let info = RuntimeInfo { version: Some(crate::VERSION.into()), ..super::always_ready(self, "Built-in agent") };
        let settings = supervisor().and_then(|supervisor| Settings::load(&supervisor, env));
        let (readiness, fix) = match settings.and_then(|settings| settings.any()) {
            Ok(choice) => {
                let capabilities = Capabilities { reports_cost: choice.reports_cost, ..info.capabilities };
                return RuntimeInfo { account: Some(choice.account), model: choice.model, capabilities, ..info };
            }
            Err(error) if error.code == ErrorCode::NotLoggedIn => (Readiness::NotLoggedIn, error),
            Err(error) => (Readiness::Broken, error),
        };
        RuntimeInfo { readiness, fix: Some(format!("{}. {}", fix.message, fix.hint.unwrap_or_default())), ..info }
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        let supervisor = supervisor()?;
        let settings = Settings::load(&supervisor, &launch.env)?;
        let role = launch.env.get(handoff::ROLE).unwrap_or(&launch.spec.role).to_owned();
        let choice = settings.choose(launch.spec.model.as_deref(), Some(&role))?;
        let (server, _bridge) = (launch.report_server()?, launch.reach_model(&CLI)?);
        let hold = match choice.provider == LOCAL {
            true => Some(supervisor.models.hold().await?),
            // The run can do without what is only a fallback.
            false if settings.routes_to_local() => supervisor.models.hold().await.ok(),
            false => None,
        };
        let socket = hold.as_ref().and_then(|hold| {
            let folder = hold.socket().parent()?;
            let inside = if launch.sandbox.can_mount() { Path::new(MODELS_INSIDE) } else { folder };
            launch.sandbox = launch.sandbox.clone().read_only_at(folder, inside);
            Some(inside.join(hold.socket().file_name()?))
        });
        let state = launch.state.join("agent");
        std::fs::create_dir_all(&state)?;
        launch.sandbox = launch.sandbox.clone().writable(&state);

        let mut told = settings.told(socket.as_deref());
        told["mcpServers"] = launch.servers()?.iter().map(|it| (&it.name, servers::usual_json(it))).collect();
        told["skills"] = launch.kit.skills.iter().map(|skill| skill.folder.as_str()).collect();
        (told["model"], told["role"], told["mode"]) =
            (json!(launch.spec.model), json!(role), json!(launch.permissions));
        (told["instructions"], told["state"]) = (json!(launch.spec.instructions), json!(state.to_string_lossy()));
        (told["trusted"], told["unasked"]) = (json!(launch.trusted), json!([handoff::SERVER]));
        if let Some(told) = told.as_object_mut() {
            told.retain(|key, value| !value.is_null() && (key != "search" || !launch.sandbox.is_offline()));
        }
        let keys = settings.key_names();
        let is_kept = |name: &String| {
            launch.spec.access.secrets.contains(name) || !(launch.withheld.contains(name) || keys.contains(name))
        };
        let env = launch.env.clone().retain(|name, _| is_kept(&name.into()));
        let spec = Spec::confined(&server.0, &launch.sandbox, &env).args(["acp"]);

        let own = acp::Own {
            told,
            prices: supervisor.limits.borrow().prices.clone(),
            kinds: settings.kinds(),
            falls_back: settings.falls_back(),
        };
        let terms = acp::Terms {
            cli: &CLI,
            quirks: &QUIRKS,
            can: self.capabilities(),
            server: Some(server),
            servers: Vec::new(),
            instructs: false,
            model: None,
            method: None,
            payer: Payer { account: Some(choice.account), ..Payer::default() },
            own: Some(own),
        };
        converse(&CLI, spec, acp::Client::new(terms, launch), controls, reports).await
    }
}

/// Has the agent put a question to a provider. It opens no conversation and runs no tool, so it needs no sandbox.
pub(crate) async fn inquire(
    supervisor: &Supervisor,
    env: &Env,
    provider: &str,
    method: &str,
    params: Value,
) -> Result<Value> {
    let settings = Settings::load(supervisor, env)?;
    settings.require(provider)?;
    let hold = if provider == LOCAL { Some(supervisor.models.hold().await?) } else { None };
    let socket = hold.as_ref().map(|hold| hold.socket());
    let spec = Spec::new(internal::program(), Path::new("/"), env).args(["acp"]);
    let (mut child, Pipes { stdin, stdout, .. }) = process::spawn(spec).await?;
    let (outgoing, mut incoming) = (write_messages(stdin), read_messages(stdout));
    let mut opening = json!({"protocolVersion": 1, "_meta": {"reeve": settings.told(socket)}});
    // Told of no folder, it would read an editor's settings to find one.
    opening["_meta"]["reeve"]["state"] = supervisor.folders.temp().to_string_lossy().into();
    let asking = async {
        let mut reply = Value::Null;
        for (method, params) in [("initialize", opening), (method, params)] {
            outgoing.send(json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})).ok()?;
            while reply["id"] != method && reply["error"].is_null() {
                reply = incoming.recv().await?;
            }
        }
        Some(reply)
    };
    let reply = timeout(PATIENCE, asking).await.ok().flatten();
    child.kill().await;
    match reply {
        Some(mut reply) if reply["error"].is_null() => Ok(reply["result"].take()),
        Some(reply) => Err(mask::record(acp::own_error(&CLI, &reply["error"]).1)),
        None => Err(ApiError::new(ErrorCode::AgentFailed, format!("Provider {provider} gave no answer"))
            .hint("Check its URL, and that this machine can reach it.")),
    }
}
