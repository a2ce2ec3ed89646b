//! The manifests in force: those that ship, and the files in the data folder's `runtimes`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use reeve_contracts::{ApiError, ErrorCode, Result};

use super::{Agent, Manifest};
use crate::basics::{digest, lock};
use crate::config;

const SHIPPED: [(&str, &str); 2] =
    [("gemini.toml", include_str!("shipped/gemini.toml")), ("opencode.toml", include_str!("shipped/opencode.toml"))];
pub const MAX_FILES: usize = 64;
const MAX_VERSIONS: usize = 1024;

#[derive(Default)]
pub struct Registry {
    /// By name, each with its file unless it ships.
    pub agents: BTreeMap<&'static str, (&'static Agent, Option<PathBuf>)>,
    pub broken: Vec<(PathBuf, ApiError)>,
}

static CURRENT: LazyLock<Mutex<Arc<Registry>>> = LazyLock::new(Mutex::default);

pub fn current() -> Arc<Registry> {
    lock(&CURRENT).clone()
}

pub fn shipped() -> impl Iterator<Item = &'static Agent> {
    SHIPPED.iter().filter_map(|(file, text)| agent(file, text.as_bytes()).ok())
}

/// Each version of a manifest is kept for as long as the supervisor runs, so that an edit alters no running instance.
pub fn agent(file: &str, bytes: &[u8]) -> Result<&'static Agent> {
    static VERSIONS: LazyLock<Mutex<HashMap<String, &'static Agent>>> = LazyLock::new(Mutex::default);
    let (mut versions, key) = (lock(&VERSIONS), digest(bytes));
    if let Some(known) = versions.get(&key) {
        return Ok(known);
    }
    if versions.len() >= MAX_VERSIONS {
        let message = format!("This supervisor has read {MAX_VERSIONS} versions of manifests");
        return Err(ApiError::new(ErrorCode::LimitReached, message).hint("`reeve stop` makes room."));
    }
    let agent = Agent::keep(Manifest::parse(file, bytes)?);
    versions.insert(key, agent);
    Ok(agent)
}

/// Takes up edits to the folder.
pub fn reload(folder: &Path) -> Arc<Registry> {
    // Otherwise an earlier reading could replace a later one.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _held = lock(&ONE_AT_A_TIME);
    let mut registry = Registry::default();
    registry.agents.extend(shipped().map(|agent| (agent.manifest.name.as_str(), (agent, None))));
    let mut files: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    // Editors keep their locks and backups beside a file.
    let is_hidden = |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    files.retain(|file| {
        file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("toml")) && file.is_file() && !is_hidden(file)
    });
    files.sort();
    for (index, file) in files.into_iter().enumerate() {
        match registry.read(&file, index) {
            Ok(agent) => drop(registry.agents.insert(&agent.manifest.name, (agent, Some(file)))),
            Err(problem) => registry.broken.push((file, problem)),
        }
    }
    let registry = Arc::new(registry);
    *lock(&CURRENT) = registry.clone();
    registry
}

impl Registry {
    fn read(&self, file: &Path, index: usize) -> Result<&'static Agent> {
        let shown = file.to_string_lossy();
        if index >= MAX_FILES {
            let message = format!("{shown} is not read: there are more than {MAX_FILES} manifests");
            return Err(ApiError::new(ErrorCode::LimitReached, message).hint("Remove some."));
        }
        let agent = agent(&shown, &config::read(file)?)?;
        match self.file_of(&agent.manifest.name) {
            None => Ok(agent),
            Some(other) => Err(ApiError::new(
                ErrorCode::AlreadyExists,
                format!("{shown} is not read: {} has the name {} too", other.display(), agent.manifest.name),
            )
            .hint("Give one of them another `name`.")),
        }
    }

    pub fn file_of(&self, name: &str) -> Option<&PathBuf> {
        self.agents.get(name)?.1.as_ref()
    }

    /// The file that is named for this runtime and cannot be read, unless another file gives that runtime.
    pub fn broken_as(&self, name: &str) -> Option<&(PathBuf, ApiError)> {
        let named = self.broken.iter().find(|(file, _)| file.file_stem().is_some_and(|stem| stem == name));
        named.filter(|_| self.file_of(name).is_none())
    }
}
