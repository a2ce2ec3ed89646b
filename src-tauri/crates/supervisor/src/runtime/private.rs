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
    /// The variable that moves the folder, if there is one.
    pub variable: &'static str,
    /// Where the folder is, below the one that the variable names.
    pub within: &'static str,
    /// Where it is otherwise, in the home folder.
    pub default: &'static str,
    /// `name/*` shares what is in that folder, and leaves room for more.
    pub shared: &'static [&'static str],
    /// Those of them that hold keys.
    pub secret: &'static [&'static str],
    /// What Reeve itself writes there for each instance.
    pub written: &'static [&'static str],
    /// These can hold keys, so they are removed whenever the CLI has ended.
    pub transient: &'static [&'static str],
    pub login: Option<Login>,
}

/// Keep it for as long as the CLI runs.
pub struct Private {
    /// As the supervisor sees it.
    pub outside: PathBuf,
    /// As the CLI sees it. In a sandbox that can mount, this is also where the user's own is.
    pub inside: PathBuf,
    layout: &'static Layout,
    _login: Option<Lent>,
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
    _login: Option<Lent>,
    _holder: tempfile::TempDir,
}

impl Layout {
    pub fn users(&self, env: &Env) -> Result<PathBuf> {
        let moved = env.get(self.variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        let moved = moved.map(|folder| if self.within.is_empty() { folder } else { folder.join(self.within) });
        let folder = moved.or_else(|| Some(env.home()?.join(self.default))).ok_or_else(|| {
            ApiError::new(ErrorCode::NotLoggedIn, "HOME names no folder, so the agent has no settings or login").hint(
                if self.variable.is_empty() { "Set HOME.".into() } else { format!("Set HOME or {}.", self.variable) },
            )
        })?;
        Ok(folder.canonicalize().unwrap_or(folder))
    }

    pub fn has_login(&self, env: &Env) -> bool {
        self.login.as_ref().zip(self.users(env).ok()).is_some_and(|(login, folder)| folder.join(login.file).exists())
    }

    /// Those that exist.
    pub fn login_files(&self, env: &Env) -> Vec<PathBuf> {
        let names = self.login.iter().map(|login| &login.file).chain(self.secret);
        names.filter_map(|name| self.users(env).ok()?.join(name).canonicalize().ok()).collect()
    }

    fn lend(&'static self, users: &Path, private: &Path) -> Result<Option<Lent>> {
        Ok(self.login.as_ref().map(|login| login.lend(users, private)).transpose()?)
    }

    /// The environment that sends the CLI to this folder.
    fn point(&self, env: &Env, folder: &Path) -> Env {
        let named = folder.ancestors().nth(Path::new(self.within).components().count()).unwrap_or(folder);
        env.clone().with(self.variable, named.to_string_lossy())
    }

    pub fn mount(&'static self, launch: &mut Launch, bridge: Option<Bridge>) -> Result<Private> {
        let (inside, outside) = (self.users(&launch.env)?, launch.state.join(self.default));
        for folder in [&inside, &outside] {
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        // Settings that an earlier turn left for itself could switch its permission requests off.
        let is_ours = |path: &PathBuf| {
            let mut tops = self.shared.iter().chain(self.written).filter_map(|name| name.split('/').next());
            self.is_shared(path) || tops.any(|top| path.ends_with(top))
        };
        entries(&outside).filter(is_ours).try_for_each(|path| remove(&path))?;
        let (users, _login) = (inside.clone(), self.lend(&inside, &outside)?);
        let mut shared = self.shared_in(&users);
        shared.retain(|path| !self.written.iter().any(|name| users.join(name).starts_with(path)));
        let sandbox = launch.sandbox.clone().hide(&inside);
        let inside = if sandbox.can_mount() { inside } else { outside.clone() };
        for path in shared.iter().filter(|_| !sandbox.can_mount()) {
            let link = outside.join(path.strip_prefix(&users).unwrap_or(path));
            std::fs::create_dir_all(link.parent().unwrap_or(&outside))?;
            std::os::unix::fs::symlink(path, link)?;
        }
        launch.sandbox =
            shared.iter().fold(sandbox.writable_at(&outside, &inside), |sandbox, path| sandbox.read_only(path));
        // A variable for a folder above is other programs' too, so it is left alone where a mount will do.
        if !self.variable.is_empty() && (self.within.is_empty() || inside == outside) {
            launch.env = self.point(&launch.env, &inside);
        }
        Ok(Private { _login, _bridge: bridge, layout: self, outside, inside })
    }

    /// A throwaway folder with the user's settings and login, for discovery: whatever a CLI is asked, it writes
    /// to its folder. Gives the environment that points there.
    pub fn stand_in(&'static self, env: &Env) -> Result<(Env, StandIn)> {
        let (users, holder) = (self.users(env)?, tempfile::Builder::new().prefix("reeve-").tempdir()?);
        let folder = holder.path().join(self.default);
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        for path in entries(&users).filter(|path| self.is_shared(path) && path.is_file()) {
            std::fs::copy(&path, folder.join(path.file_name().unwrap_or_default()))?;
        }
        let env = self.point(env, &folder);
        Ok((env, StandIn { _login: self.lend(&users, &folder)?, _holder: holder, folder }))
    }

    fn is_shared(&self, path: &Path) -> bool {
        self.shared.iter().any(|name| path.ends_with(name))
            || SHARED_EXTENSIONS.iter().any(|kind| path.extension().is_some_and(|own| own == *kind))
    }

    pub fn shared_in(&self, folder: &Path) -> Vec<PathBuf> {
        let open = self.shared.iter().filter_map(|name| name.strip_suffix("/*"));
        let inner = open.flat_map(|name| entries(&folder.join(name)));
        entries(folder).filter(|path| self.is_shared(path)).chain(inner).collect()
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
