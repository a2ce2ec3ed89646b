//! How the agent is set up: by the client's `initialize`, or else by a file, and then by the environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Kind, Result};
use crate::provider::presets::{self, PRESETS};
use crate::text::text_of;

const SEARCH_KEYS: [(SearchKind, &str); 2] =
    [(SearchKind::Brave, "BRAVE_API_KEY"), (SearchKind::Tavily, "TAVILY_API_KEY")];
/// Anthropic's other way to log in: it goes in `Authorization`, as gateways want it.
const AUTH_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct Config {
    pub providers: Vec<ProviderConfig>,
    pub model: Option<String>,
    pub aliases: BTreeMap<String, String>,
    pub fallback: Vec<String>,
    pub role: Option<String>,
    pub instructions: Option<String>,
    pub mode: Option<Mode>,
    pub state: Option<PathBuf>,
    pub skills: Vec<PathBuf>,
    pub search: Option<Search>,
    pub withheld: Vec<String>,
    /// The servers of the repository's `.mcp.json` may run.
    pub trusted: bool,
    /// Each is read by itself, so that a bad one costs only its own tools.
    pub mcp_servers: BTreeMap<String, Value>,
    /// MCP servers whose tools never ask.
    pub unasked: Vec<String>,
}

#[derive(Deserialize, Default, Clone)]
#[serde(default, rename_all = "camelCase")]
pub struct ProviderConfig {
    pub name: String,
    pub kind: String,
    pub url: Option<String>,
    pub socket: Option<PathBuf>,
    pub key: Option<String>,
    /// An Anthropic key is sent as a bearer token.
    pub bearer: bool,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    pub max_output: Option<u64>,
}

#[derive(Deserialize)]
pub struct Search {
    pub kind: SearchKind,
    pub url: Option<String>,
    pub key: Option<String>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
pub enum SearchKind {
    Brave,
    Tavily,
    Searxng,
}

#[derive(Serialize, Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Ask,
    Smart,
    Plan,
    Auto,
}

impl Mode {
    pub fn named(name: &str) -> Result<Self> {
        Self::deserialize(Value::from(name)).map_err(|_| {
            Error::new(Kind::BadParams, format!("There is no mode {name:?}.")).hint("Choose ask, smart, plan or auto.")
        })
    }
}

impl Config {
    /// `given` is `_meta.reeve` of `initialize`, or null from an editor.
    pub fn read(given: &Value, defaults: &Value) -> Result<Self> {
        let of_value = |value: &Value| Self::deserialize(value).map_err(|error| invalid("_meta.reeve", &error));
        let mut config = match (given, variable("REEVE_AGENT_CONFIG")) {
            (Value::Null, Some(file)) => Self::of_file(file.as_ref())?,
            (Value::Null, None) if defaults.is_null() => Self::default(),
            (Value::Null, None) => of_value(defaults)?,
            _ => of_value(given)?,
        };
        if given.is_null() {
            config.model = variable("REEVE_AGENT_MODEL").or(config.model);
            config.mode = variable("REEVE_AGENT_MODE").as_deref().map(Mode::named).transpose()?.or(config.mode);
        }
        config.add_providers_of_environment()?;
        config.search = config.search.or_else(search_of_environment);
        Ok(config)
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        let text = text_of(path).map_err(|error| invalid(&name, &error))?;
        serde_json::from_str(&text).map_err(|error| invalid(&name, &error))
    }

    fn add_providers_of_environment(&mut self) -> Result<()> {
        for provider in &mut self.providers {
            let preset = presets::named(&provider.kind)?;
            if provider.name.is_empty() {
                provider.name = preset.kind.into();
            }
            // A vendor's key goes to no other address than the vendor's.
            if provider.key.is_none() && provider.url.is_none() && provider.socket.is_none() {
                provider.key = preset.key_variable.and_then(variable);
            }
        }
        for preset in PRESETS {
            let Some(prefix) = preset.prefix else { continue };
            let token = variable(AUTH_TOKEN).filter(|_| preset.kind == "anthropic");
            let (bearer, key) = (token.is_some(), token.or_else(|| preset.key_variable.and_then(variable)));
            let url = variable(&format!("{prefix}_BASE_URL"))
                .or_else(|| variable("OLLAMA_HOST").filter(|_| preset.kind == "ollama").map(ollama_url));
            let model = variable(&format!("{prefix}_MODEL"));
            let is_set = key.is_some() || url.is_some() || preset.is_local && model.is_some();
            if is_set && self.providers.iter().all(|provider| provider.name != preset.kind) {
                let (name, kind) = (preset.kind.into(), preset.kind.into());
                self.providers.push(ProviderConfig { name, kind, url, key, bearer, model, ..Default::default() });
            }
        }
        Ok(())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let of_search = self.search.iter().map(|search| &search.key);
        self.providers.iter().map(|provider| &provider.key).chain(of_search).filter_map(Option::as_deref)
    }

    pub fn withholds(&self, variable: &str) -> bool {
        variable == AUTH_TOKEN
            || PRESETS.iter().any(|preset| preset.key_variable == Some(variable))
            || SEARCH_KEYS.iter().any(|(_, name)| *name == variable)
            || self.withheld.iter().any(|name| name == variable)
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn invalid(source: &str, error: &dyn std::error::Error) -> Error {
    Error::new(Kind::Config, format!("Cannot read the settings in {source}: {error}."))
        .hint("They are one JSON object, with such fields as providers, model and mcpServers.")
}

/// Ollama takes a bare host, with or without a port.
fn ollama_url(host: String) -> String {
    match (host.contains("://"), host.rsplit(']').next().is_some_and(|end| end.contains(':'))) {
        (true, _) => host,
        (false, true) if host.starts_with(':') => format!("http://127.0.0.1{host}"),
        (false, true) => format!("http://{host}"),
        (false, false) => format!("http://{host}:11434"),
    }
}

fn search_of_environment() -> Option<Search> {
    let keyed = |(kind, name): (SearchKind, &str)| Some(Search { kind, url: None, key: Some(variable(name)?) });
    let own = || Some(Search { kind: SearchKind::Searxng, url: Some(variable("SEARXNG_URL")?), key: None });
    SEARCH_KEYS.into_iter().find_map(keyed).or_else(own)
}
