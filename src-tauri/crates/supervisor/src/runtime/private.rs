//! A run's own copy of a CLI's folder, mounted where the user's is.
//!
//! The conversation is saved there, so it can be resumed. What the user wrote for the CLI shows through
//! read-only; their other conversations do not show at all.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Result};

use super::Launch;
use super::login::{Lent, Login};
use crate::folders::remove;
use crate::process::Env;
use crate::sandbox::bridge::Bridge;

/// Loose files of these kinds are instructions, settings, or scripts that the settings name.
const SHARED_EXTENSIONS: &[&str] = &["cjs", "js", "md", "mjs", "py", "sh", "toml"];

pub struct Layout {
    /// The variable that moves the folder.
    pub variable: &'static str,
    /// Where it is otherwise, in the home folder.
    pub default: &'static str,
    pub shared: &'static [&'static str],
    /// These can hold keys, so they are removed whenever the CLI has ended.
    pub transient: &'static [&'static str],
    pub login: Login,
}

/// Keep it for as long as the CLI runs.
pub struct Private {
    /// As the supervisor sees it.
    pub outside: PathBuf,
    /// As the CLI sees it. In a sandbox that can mount, this is also where the user's own is.
    pub inside: PathBuf,
    layout: &'static Layout,
    _login: Lent,
    _bridge: Option<Bridge>,
}

impl Drop for Private {
    fn drop(&mut self) {
        self.layout.transient.iter().for_each(|name| drop(remove(&self.outside.join(name))));
    }
}

pub struct StandIn {
    pub folder: PathBuf,
    /// Before the folder, so that it is dropped first.
    _login: Lent,
    _holder: tempfile::TempDir,
}

impl Layout {
    pub fn users(&self, env: &Env) -> Result<PathBuf> {
        let moved = env.get(self.variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        let folder = moved.or_else(|| Some(env.home()?.join(self.default))).ok_or_else(|| {
            ApiError::new(ErrorCode::NotLoggedIn, "HOME names no folder, so the agent has no settings or login")
                .hint(format!("Set HOME or {}.", self.variable))
        })?;
        Ok(folder.canonicalize().unwrap_or(folder))
    }

    pub fn mount(&'static self, launch: &mut Launch, bridge: Option<Bridge>) -> Result<Private> {
        let (inside, outside) = (self.users(&launch.env)?, launch.state.join(self.default));
        for folder in [&inside, &outside] {
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        // Settings that an earlier turn left for itself could switch its permission requests off.
        self.shared_in(&outside)?.iter().try_for_each(|path| remove(path))?;
        let (shared, _login) = (self.shared_in(&inside)?, self.login.lend(&inside, &outside)?);
        let sandbox = launch.sandbox.clone().hide(&inside);
        let inside = if sandbox.can_mount() { inside } else { outside.clone() };
        for path in shared.iter().filter(|_| !sandbox.can_mount()) {
            std::os::unix::fs::symlink(path, outside.join(path.file_name().unwrap_or_default()))?;
        }
        launch.sandbox =
            shared.iter().fold(sandbox.writable_at(&outside, &inside), |sandbox, path| sandbox.read_only(path));
        launch.env = launch.env.clone().with(self.variable, inside.to_string_lossy());
        Ok(Private { _login, _bridge: bridge, layout: self, outside, inside })
    }

    /// A throwaway folder with the user's settings and login, for discovery: whatever a CLI is asked, it writes
    /// to its folder. Gives the environment that points there.
    pub fn stand_in(&'static self, env: &Env) -> Result<(Env, StandIn)> {
        let (users, holder) = (self.users(env)?, tempfile::Builder::new().prefix("reeve-").tempdir()?);
        let folder = holder.path().join(self.default);
        std::fs::DirBuilder::new().mode(0o700).create(&folder)?;
        for path in self.shared_in(&users).unwrap_or_default().iter().filter(|path| path.is_file()) {
            std::fs::copy(path, folder.join(path.file_name().unwrap_or_default()))?;
        }
        let env = env.clone().with(self.variable, folder.to_string_lossy());
        Ok((env, StandIn { _login: self.login.lend(&users, &folder)?, _holder: holder, folder }))
    }

    fn shared_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let is_shared = |path: &PathBuf| {
            self.shared.iter().any(|name| path.ends_with(name))
                || SHARED_EXTENSIONS.iter().any(|kind| path.extension().is_some_and(|own| own == *kind))
        };
        Ok(std::fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(is_shared).collect())
    }
}
