//! The environment that children get. It is built on purpose, and never stored.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Spec;

const LOGIN_TIMEOUT: Duration = Duration::from_secs(5);

/// These would point a child at another repository, or at the app's own libraries.
const NEVER_INHERITED: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
    "APPDIR",
    "APPIMAGE",
    "OLDPWD",
    "PWD",
];

/// Parts of the names of variables that tell one terminal from the next, and make no check pass or fail.
const OF_THE_TERMINAL: &str = "TERM SESSION WINDOW TMUX SSH_ _TTY _PID SHLVL COLUMNS LINES COLOR VSCODE_ KITTY_ \
    ALACRITTY_ KONSOLE_ ZELLIJ DESKTOP DISPLAY INVOCATION_ID JOURNAL_STREAM";

#[derive(Clone, Default)]
pub struct Env(Arc<BTreeMap<String, String>>);

impl Env {
    pub fn new(mut variables: BTreeMap<String, String>) -> Self {
        // An AppImage puts its own libraries and programs first in the search paths.
        if let Some(bundle) = variables.get("APPDIR").map(PathBuf::from).filter(|bundle| bundle.parent().is_some()) {
            variables.retain(|name, value| {
                if !(name.ends_with("PATH") || name.ends_with("_DIRS")) || value.is_empty() {
                    return true;
                }
                let others: Vec<_> = value.split(':').filter(|dir| !Path::new(dir).starts_with(&bundle)).collect();
                *value = others.join(":");
                !value.is_empty()
            });
        }
        variables.retain(|name, _| !NEVER_INHERITED.contains(&name.as_str()));
        let env = Self(Arc::new(variables));
        crate::secrets::mask::learn_from(&env);
        env
    }

    pub fn of_supervisor() -> Self {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        Self::new(std::env::vars_os().filter_map(text).collect())
    }

    /// Adds what the user's login shell knows, since a desktop launch comes with a bare `PATH`.
    pub async fn completed_from_login_shell(self) -> Self {
        const MARK: &str = "REEVE_LOGIN_ENV";
        // Interactive too, because version managers are usually set up in the rc file.
        let script = format!("printf '\\0{MARK}\\0'; env -0");
        let shell = self.get("SHELL").unwrap_or("/bin/sh");
        let spec = Spec::new(shell, Path::new("/"), &self).args(["-l", "-i", "-c", &script]);
        let output = match super::output(spec, Vec::new(), LOGIN_TIMEOUT).await {
            Ok(output) => output,
            Err(error) => {
                tracing::warn!("the login shell gave no environment: {error}");
                return self;
            }
        };
        let mut variables = (*self.0).clone();
        let text = String::from_utf8_lossy(&output.stdout);
        for (name, value) in text.split('\0').skip_while(|part| *part != MARK).filter_map(|part| part.split_once('=')) {
            let own = variables.entry(name.into()).or_insert_with(|| value.into());
            if name == "PATH" {
                // The system's folders are in both; the shell's order decides which `node` wins.
                let extra = own.split(':').filter(|dir| !value.split(':').any(|known| known == *dir));
                *own = extra.chain(value.split(':')).collect::<Vec<_>>().join(":");
            }
        }
        Self::new(variables)
    }

    /// An empty value counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).insert(name.into(), value.into());
        self
    }

    pub fn without(self, names: &[&str]) -> Self {
        self.retain(|name, _| !names.contains(&name))
    }

    pub fn retain(mut self, keep: impl Fn(&str, &str) -> bool) -> Self {
        Arc::make_mut(&mut self.0).retain(|name, value| keep(name, value));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }

    /// The variables that could bear on a check.
    pub fn essence(&self) -> Vec<(&String, &String)> {
        let is_incidental = |name: &str| name == "_" || OF_THE_TERMINAL.split(' ').any(|part| name.contains(part));
        self.iter().filter(|(name, _)| !is_incidental(name)).collect()
    }

    pub fn home(&self) -> Option<PathBuf> {
        std::fs::canonicalize(self.get("HOME")?).ok()
    }

    /// Relative `PATH` entries are passed over: they would find a program in an agent's worktree.
    pub fn find(&self, program: impl AsRef<std::ffi::OsStr>) -> Option<PathBuf> {
        let folders = std::env::split_paths(self.get("PATH").unwrap_or("/usr/bin:/bin"));
        let path = std::env::join_paths(folders.filter(|folder| folder.is_absolute())).ok()?;
        which::which_in(program, Some(path), "/").ok()
    }
}
