//! `providers.toml`: where the built-in agent gets its models, and which model does what.

use std::collections::BTreeMap;
use std::path::PathBuf;

use reeve_contracts::{ApiError, ErrorCode, ProviderKind, ProviderSpec, Result, Routing, SearchKind, WebSearch};
use serde::{Deserialize, Serialize};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::{invalid, is_plain_name, presets, too_many};
use crate::folders::{Folders, write_atomically};
use crate::process::Env;
use crate::{config, secrets};

/// The provider of the models that Reeve itself runs.
pub const LOCAL: &str = "local";
const MAX_PROVIDERS: usize = 32;
const MAX_ROUTES: usize = 64;
const HINT: &str = "docs/providers.md lists every key.";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fallback: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub aliases: BTreeMap<String, String>,
    pub search: Option<WebSearch>,
    #[serde(rename = "provider", skip_serializing_if = "Vec::is_empty")]
    pub providers: Vec<ProviderSpec>,
}

pub fn path(folders: &Folders) -> PathBuf {
    folders.root.join("providers.toml")
}

/// The provider that a model's name begins with, if it begins with one.
pub fn provider_in(model: &str) -> &str {
    model.split('/').next().unwrap_or_default()
}

impl File {
    pub fn load(folders: &Folders) -> Result<Self> {
        let (path, name) = (path(folders), path(folders).to_string_lossy().into_owned());
        let file: Self = config::parse(&name, &config::read(&path)?)
            .map_err(|error| ApiError { hint: error.hint.map(|hint| hint.replace(config::HINT, HINT)), ..error })?;
        file.check().map_err(|error| ApiError { message: format!("{name}: {}", error.message), ..error })?;
        Ok(file)
    }

    /// Keeps the comments of what stays.
    pub fn save(&self, folders: &Folders) -> Result<()> {
        self.check()?;
        let unwritable = |error: &dyn std::fmt::Display| ApiError::new(ErrorCode::Internal, error.to_string());
        let wanted = toml::to_string(self).map_err(|error| unwritable(&error))?;
        let wanted: DocumentMut = wanted.parse().map_err(|error| unwritable(&error))?;
        let mut document: DocumentMut = super::decode(&config::read(&path(folders))?).parse().unwrap_or_default();
        overlay(&mut document, &wanted);
        Ok(write_atomically(&path(folders), document.to_string().as_bytes())?)
    }

    pub fn routing(&self) -> Routing {
        Routing { aliases: self.aliases.clone(), fallback: self.fallback.clone(), search: self.search.clone() }
    }

    /// Every model that an alias or the fallback chain names.
    pub fn routes(&self) -> impl Iterator<Item = &String> {
        self.aliases.values().chain(&self.fallback)
    }

    /// The names of the keys that it calls for.
    pub fn keys(&self) -> Vec<String> {
        self.providers
            .iter()
            .filter_map(presets::key)
            .chain(self.search.iter().filter_map(presets::search_key))
            .collect()
    }

    /// Its own, and then those of the environment whose names are free.
    pub fn with_environment(&self, env: &Env) -> Vec<ProviderSpec> {
        let is_free = |spec: &ProviderSpec| self.providers.iter().all(|own| own.name != spec.name);
        self.providers.iter().cloned().chain(presets::in_environment(env).filter(is_free)).collect()
    }

    fn check(&self) -> Result<()> {
        if self.providers.len() > MAX_PROVIDERS {
            return Err(too_many(MAX_PROVIDERS, "providers"));
        }
        if self.routes().count() > MAX_ROUTES {
            return Err(too_many(MAX_ROUTES, "aliases and fallbacks"));
        }
        for (index, ProviderSpec { name, kind, url, key, context_window, .. }) in self.providers.iter().enumerate() {
            if !is_plain_name(name) || name == LOCAL {
                let hint = "Use up to 64 letters, digits, dashes or underscores. `local` is Reeve's own.";
                return Err(invalid(format!("{name:?} cannot name a provider"), hint));
            }
            if self.providers[..index].iter().any(|other| other.name == *name) {
                return Err(invalid(format!("Two providers are named {name}"), "Rename one."));
            }
            if context_window.is_some_and(|tokens| tokens < 1024) {
                return Err(invalid(
                    format!("The context window of {name} is too small"),
                    "Give at least 1024 tokens.",
                ));
            }
            check_endpoint(&format!("Provider {name}"), url, key, *kind == ProviderKind::Compatible)?;
        }
        if let Some(alias) = self.aliases.keys().find(|alias| !is_plain_name(alias)) {
            return Err(invalid(
                format!("{alias:?} cannot name an alias"),
                "Use letters, digits, dashes or underscores.",
            ));
        }
        if let Some(model) = self.routes().find(|model| model.is_empty() || model.contains(char::is_whitespace)) {
            return Err(invalid(format!("{model:?} names no model"), "Write it as PROVIDER/MODEL."));
        }
        let search =
            |it: &WebSearch| check_endpoint("The web search", &it.url, &it.key, it.kind == SearchKind::Searxng);
        self.search.iter().try_for_each(search)
    }
}

/// It repeats neither value, since a key may have been pasted there.
fn check_endpoint(what: &str, url: &Option<String>, key: &Option<String>, needs_url: bool) -> Result<()> {
    if key.as_ref().is_some_and(|key| secrets::check_name(key).is_err()) {
        let hint = "Save the key with `reeve secret set NAME`, or set it as a variable, and give that NAME.";
        return Err(invalid(format!("{what} takes the name of its key, not the key"), hint));
    }
    let is_usable = |url: url::Url| ["http", "https"].contains(&url.scheme()) && url.password().is_none();
    match url {
        Some(url) if url::Url::parse(url).is_ok_and(is_usable) => Ok(()),
        None if !needs_url => Ok(()),
        _ => Err(invalid(
            format!("{what} needs a URL that begins with http:// or https://, with no password in it"),
            "Give one such as http://127.0.0.1:8080/v1.",
        )),
    }
}

/// Makes `old` say what `new` does, in its own layout.
fn overlay(old: &mut Table, new: &Table) {
    old.retain(|key, _| new.contains_key(key));
    let over = |old: Option<&Table>, new: &Table| {
        let mut table = old.cloned().unwrap_or_default();
        overlay(&mut table, new);
        table
    };
    for (key, item) in new {
        let before = old.get(key);
        old[key] = match item {
            Item::Table(table) => Item::Table(over(before.and_then(Item::as_table), table)),
            Item::ArrayOfTables(tables) => {
                let name = |table: &Table| table.get("name").and_then(Item::as_str).map(String::from);
                let namesake = |new: &Table| before?.as_array_of_tables()?.iter().find(|old| name(old) == name(new));
                tables.iter().map(|table| over(namesake(table), table)).collect::<ArrayOfTables>().into()
            }
            _ => {
                let mut item = item.clone();
                if let Some((value, before)) = item.as_value_mut().zip(before.and_then(Item::as_value)) {
                    *value.decor_mut() = before.decor().clone();
                }
                item
            }
        };
    }
}
