//! A manifest: the TOML file that adds an agent on one of the drivers.

mod agent;
mod equip;
pub mod registry;
mod template;
mod validate;

use std::collections::BTreeMap;

pub use agent::Agent;
use reeve_contracts::{Capabilities, Driver};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    label: Option<String>,
    #[serde(deserialize_with = "crate::config::required_word")]
    pub driver: Driver,
    program: String,
    #[serde(default)]
    args: Vec<String>,
    /// With none, it is not asked.
    version_args: Option<Vec<String>>,
    /// On npm.
    #[serde(default)]
    package: String,
    #[serde(default)]
    capabilities: Claims,
    #[serde(default)]
    env: BTreeMap<String, Value>,
    #[serde(default)]
    when: BTreeMap<Condition, Additions>,
    #[serde(default)]
    login: Account,
    #[serde(default)]
    network: Network,
    #[serde(default)]
    repository: Repository,
    #[serde(default, rename = "folder")]
    folders: Vec<Folder>,
    pub acp: Option<Quirks>,
}

/// What is not said is as the driver has it.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Claims {
    steer: Option<bool>,
    resume: Option<bool>,
    permissions: Option<bool>,
    model: Option<bool>,
    reports_tokens: Option<bool>,
    reports_cost: Option<bool>,
    handoff: Option<bool>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
enum Condition {
    Ask,
    Auto,
    Trusted,
    Untrusted,
    /// The profile chooses one.
    Model,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Additions {
    args: Vec<String>,
    env: BTreeMap<String, Value>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Account {
    hint: Option<String>,
    /// The variables that hold its key.
    keys: Vec<String>,
    /// With no key, no login file and none of `variables`, it is not logged in.
    required: bool,
    variables: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Network {
    endpoints: Vec<String>,
    /// The key under which its settings name further ones.
    setting: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Repository {
    /// What would make it run something.
    settings: Vec<String>,
    /// What it must not see in a workspace that is not trusted: all of `settings`, unless given.
    hide: Option<Vec<String>>,
    /// What it stops reading there, and is given by Reeve instead.
    instructions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Folder {
    path: String,
    #[serde(default)]
    variable: String,
    #[serde(default)]
    within: String,
    #[serde(default)]
    shared: Vec<String>,
    #[serde(default)]
    secret: Vec<String>,
    login: Option<LoginFile>,
    #[serde(default)]
    files: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LoginFile {
    file: String,
    #[serde(default)]
    each: bool,
    #[serde(default)]
    tokens: Vec<String>,
    /// In milliseconds since the epoch. Without it, nothing is written back.
    expires: Option<String>,
}

/// Where agents that speak ACP differ.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Quirks {
    /// Whether Reeve's MCP server is named in the protocol, rather than in a file or a variable.
    pub send_server: bool,
    /// At the end of its input.
    pub exits_by_itself: bool,
    /// What the usage in the reply to a prompt covers.
    pub tokens: Span,
    pub input_includes_cached: bool,
    /// Whether each report of the context's size follows one model call, and is that call's tokens.
    pub context_is_call: bool,
    /// Whether the cost that it reports goes on from where the last process left it.
    pub cost_survives_resume: bool,
    /// Whether it says what it has spent only when a turn ends.
    pub cost_at_end: bool,
    /// Whether it tells of a tool call before it knows the input, and again when it does.
    pub announces_early: bool,
    /// A JSON pointer into a command's raw output.
    pub exit_code: Option<String>,
    /// How a thought begins that is really word of a failed model call.
    pub retry_prefix: Option<String>,
    /// The method to choose when it asks for a login, by the variable that must be set for it.
    pub authenticate: BTreeMap<String, String>,
    /// Further words by which its errors are known.
    pub login_errors: Vec<String>,
    pub limit_errors: Vec<String>,
    pub credit_errors: Vec<String>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    LastCall,
    Turn,
    Session,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            send_server: true,
            exits_by_itself: true,
            tokens: Span::Turn,
            input_includes_cached: true,
            context_is_call: false,
            cost_survives_resume: true,
            cost_at_end: false,
            announces_early: false,
            exit_code: None,
            retry_prefix: None,
            authenticate: BTreeMap::new(),
            login_errors: Vec::new(),
            limit_errors: Vec::new(),
            credit_errors: Vec::new(),
        }
    }
}

impl Manifest {
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    /// Whether it says that it reports its work.
    pub fn hands_off(&self) -> bool {
        self.capabilities.handoff.unwrap_or(!matches!(self.driver, Driver::Command | Driver::Terminal))
    }

    fn capabilities(&self) -> Capabilities {
        let model = self.when.contains_key(&Condition::Model);
        let usual = match self.driver {
            Driver::Claude => super::claude::CAPABILITIES,
            Driver::Codex => super::CONVERSING,
            driver => Capabilities {
                model,
                terminal: driver == Driver::Terminal,
                mcp: driver == Driver::Acp,
                ..Capabilities::default()
            },
        };
        let claims = &self.capabilities;
        Capabilities {
            steer: claims.steer.unwrap_or(usual.steer),
            resume: claims.resume.unwrap_or(usual.resume),
            permissions: claims.permissions.unwrap_or(usual.permissions),
            model: claims.model.unwrap_or(usual.model),
            reports_tokens: claims.reports_tokens.unwrap_or(usual.reports_tokens),
            reports_cost: claims.reports_cost.unwrap_or(usual.reports_cost),
            ..usual
        }
    }

    /// Every text in which placeholders are filled in.
    fn templates(&self) -> Vec<&str> {
        let parts = self.when.values().map(|it| (&it.args, &it.env)).chain([(&self.args, &self.env)]);
        let files = self.folders.iter().flat_map(|folder| folder.files.values()).flat_map(template::texts);
        let given =
            parts.flat_map(|(args, env)| args.iter().map(String::as_str).chain(env.values().flat_map(template::texts)));
        given.chain(files).collect()
    }

    fn uses(&self, placeholders: &[&str]) -> bool {
        self.templates().into_iter().flat_map(template::placeholders).any(|(_, name)| placeholders.contains(&name))
    }
}
