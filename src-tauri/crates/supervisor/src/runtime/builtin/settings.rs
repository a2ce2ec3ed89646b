//! The providers in force for one environment, and how the built-in agent is told of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use futures_util::future::LocalBoxFuture;
use reeve_contracts::{ApiError, ErrorCode, ProviderKind, ProviderSpec, Result};
use serde_json::{Value, json};

use super::CLI;
use crate::equipment::presets;
use crate::equipment::providers::{File, LOCAL, provider_in};
use crate::folders::Folders;
use crate::process::Env;
use crate::runtime::cli::host_of;
use crate::secrets::keyring::Keyring;
use crate::secrets::mask;
use crate::supervisor::Supervisor;

/// An alias may name an alias.
const MAX_HOPS: usize = 4;

pub struct Settings {
    file: File,
    providers: Vec<ProviderSpec>,
    env: Env,
}

/// Where a conversation starts.
pub struct Choice {
    pub provider: String,
    /// Unless the provider is left to choose.
    pub model: Option<String>,
    pub account: String,
    /// No price is needed to know what it costs.
    pub reports_cost: bool,
}

/// The provider of the local models, if there is one to chat with.
pub fn local(supervisor: &Supervisor) -> Option<ProviderSpec> {
    let model = Some(supervisor.models.chat_models().into_iter().next()?.name);
    Some(ProviderSpec { name: LOCAL.into(), kind: ProviderKind::Llamacpp, model, ..ProviderSpec::default() })
}

/// For a `reeve acp` that an editor has started: the saved providers, with their keys. No supervisor takes part, so
/// there is no local model.
pub fn editor_settings(home: PathBuf) -> LocalBoxFuture<'static, Result<Value>> {
    Box::pin(async move {
        let folders = Folders { root: home.canonicalize().unwrap_or(home) };
        let (file, env) = (File::load(&folders)?, Env::of_supervisor());
        let unset: Vec<_> = file.keys().into_iter().filter(|key| env.get(key).is_none()).collect();
        let saved = Keyring::of(&folders.root).values(&unset, false, &env).await?;
        let env = saved.into_iter().fold(env, |env, (name, value)| env.with(&name, value));
        let settings = Settings { providers: file.providers.clone(), file, env };
        let mut told = settings.told(None);
        told["withheld"] = settings.key_names().into();
        Ok(told)
    })
}

impl Settings {
    pub fn load(supervisor: &Supervisor, env: &Env) -> Result<Self> {
        let mut file = File::load(&supervisor.folders)?;
        file.search = file.search.or_else(|| presets::search_in_environment(env));
        let providers = file.with_environment(env).into_iter().chain(local(supervisor)).collect();
        let settings = Self { file, providers, env: env.clone() };
        // A key's variable may have any name.
        settings.key_names().iter().for_each(|name| mask::learn(name, env.get(name).unwrap_or_default()));
        Ok(settings)
    }

    pub fn key_names(&self) -> Vec<String> {
        self.providers.iter().filter_map(presets::key).chain(self.file.keys()).collect()
    }

    pub fn kinds(&self) -> BTreeMap<String, ProviderKind> {
        self.providers.iter().map(|spec| (spec.name.clone(), spec.kind)).collect()
    }

    /// The provider of this name, if it has the key that it needs.
    pub fn require(&self, name: &str) -> Result<&ProviderSpec> {
        let missing = |message: String, hint: &str| Err(ApiError::new(ErrorCode::NotLoggedIn, message).hint(hint));
        let Some(spec) = self.providers.iter().find(|spec| spec.name == name) else {
            return match name {
                LOCAL => missing("There is no local model".into(), "Get one with `reeve model pull`."),
                _ => Err(ApiError::new(ErrorCode::NotFound, format!("There is no provider named {name:?}"))
                    .hint("`reeve provider list` shows them.")),
            };
        };
        match presets::key(spec).filter(|key| self.env.get(key).is_none()) {
            None => Ok(spec),
            Some(key) => missing(
                format!("Provider {name} has no key"),
                &format!("Save it with `reeve secret set {key}`, or set {key} in your shell."),
            ),
        }
    }

    fn alias(&self, name: &str) -> Option<&str> {
        self.file.aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, model)| model.as_str())
    }

    fn follow<'a>(&'a self, model: &'a str) -> &'a str {
        (0..MAX_HOPS).fold(model, |model, _| self.alias(model).unwrap_or(model))
    }

    /// As the agent will choose.
    pub fn choose(&self, model: Option<&str>, role: Option<&str>) -> Result<Choice> {
        let alias = role.into_iter().chain(["default"]).find(|name| self.alias(name).is_some());
        let wanted = model.or(alias).map(|model| self.follow(model));
        let is_provider = |name: &&str| *name == LOCAL || self.providers.iter().any(|spec| spec.name == *name);
        let named = wanted.map(provider_in).filter(is_provider);
        // A vendor is not asked for another vendor's model.
        let is_vendor = self.providers.first().is_some_and(|first| presets::family(first.kind).is_some());
        let makes_it = |it: &&ProviderSpec| {
            wanted.zip(presets::family(it.kind)).is_some_and(|(model, family)| model.starts_with(family))
        };
        let usual = self.providers.iter().find(makes_it).filter(|_| is_vendor).or(self.providers.first());
        let provider = named.or(usual.map(|spec| spec.name.as_str())).ok_or_else(|| {
            ApiError::new(ErrorCode::NotLoggedIn, "It has no provider and no local model").hint(CLI.login_hint)
        })?;
        let spec = self.require(provider)?;
        let model = if named.is_some() { wanted.and_then(|it| Some(it.split_once('/')?.1)) } else { wanted };
        let host = presets::url(spec).map(|url| host_of(&url).to_owned()).unwrap_or_default();
        let account = match presets::key(spec) {
            _ if provider == LOCAL => "A local model".into(),
            Some(key) => format!("API key from {key}, at {host}"),
            None => format!("The server at {host}"),
        };
        let model = model.map(String::from).or_else(|| presets::model(spec));
        let reports_cost = presets::is_free(spec.kind) || spec.kind == ProviderKind::Openrouter;
        Ok(Choice { provider: provider.into(), model, account, reports_cost })
    }

    /// The default; or, if that lacks its key, one that a run could name instead.
    pub fn any(&self) -> Result<Choice> {
        let other = || self.providers.iter().find_map(|spec| self.choose(Some(&spec.name), None).ok());
        self.choose(None, None).or_else(|error| other().ok_or(error))
    }

    fn is_local(&self, model: &str) -> bool {
        provider_in(self.follow(model)) == LOCAL
    }

    pub fn falls_back(&self) -> bool {
        !self.file.fallback.is_empty()
    }

    pub fn routes_to_local(&self) -> bool {
        self.require(LOCAL).is_ok() && self.file.routes().any(|model| self.is_local(model))
    }

    /// With no socket, the local models are left out.
    pub fn told(&self, socket: Option<&Path>) -> Value {
        let value = |key: &Option<String>| self.env.get(key.as_ref()?);
        let provider = |spec: &ProviderSpec| {
            let key = presets::key(spec);
            json!({
                "name": spec.name,
                "kind": spec.kind,
                "url": spec.url,
                "socket": socket.filter(|_| spec.name == LOCAL).map(Path::to_string_lossy),
                "key": value(&key),
                "bearer": key.as_deref() == Some(presets::BEARER),
                "model": presets::model(spec),
                "contextWindow": spec.context_window,
            })
        };
        let is_there = |model: &str| socket.is_some() || !self.is_local(model);
        let search = self.file.search.as_ref();
        json!({
            "providers": self.providers.iter().filter(|it| socket.is_some() || it.name != LOCAL).map(provider).collect::<Vec<_>>(),
            "aliases": self.file.aliases.iter().filter(|(_, model)| is_there(model)).collect::<BTreeMap<_, _>>(),
            "fallback": self.file.fallback.iter().filter(|model| is_there(model)).collect::<Vec<_>>(),
            "search": search.map(|it| json!({"kind": it.kind, "url": it.url, "key": value(&presets::search_key(it))})),
        })
    }
}
