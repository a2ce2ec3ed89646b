//! What the user grants a profile, set-up or a check beyond the usual walls.

use std::path::{Path, PathBuf};

use reeve_contracts::{Access, ApiError, ErrorCode, Result};

use super::{Mount, Sandbox, home};
use crate::process::Env;
use crate::secrets;

const MAX_GRANTS: usize = 64;

/// What can be said against it without looking at the machine.
pub fn validate(access: &Access) -> Result<()> {
    let invalid = |message: String, hint: &str| Err(ApiError::new(ErrorCode::InvalidConfig, message).hint(hint));
    if access.read.len() + access.write.len() + access.secrets.len() > MAX_GRANTS {
        return invalid(format!("There are more than {MAX_GRANTS} grants"), "Grant a folder rather than its files.");
    }
    let well_formed = |path: &&String| (path.starts_with("~/") || path.starts_with('/')) && !path.contains('\0');
    if let Some(path) = access.read.iter().chain(&access.write).find(|path| !well_formed(path)) {
        return invalid(format!("{path:?} is not a full path"), "Start it with `/` or `~/`.");
    }
    access.secrets.iter().try_for_each(|name| secrets::check_name(name))
}

impl Sandbox {
    /// A path that does not exist is passed over, since one policy serves many machines.
    pub fn grant(mut self, access: &Access, env: &Env) -> Result<Self> {
        self.offline |= access.offline;
        let reads = access.read.iter().map(|path| (path, false));
        for (typed, write) in reads.chain(access.write.iter().map(|path| (path, true))) {
            let in_home = typed.strip_prefix("~/").zip(env.home()).map(|(rest, home)| home.join(rest));
            let path = home::real(&in_home.unwrap_or_else(|| PathBuf::from(typed)));
            if self.refuses(&path, write) {
                return Err(ApiError::new(ErrorCode::InvalidConfig, format!("{typed} cannot be granted")).hint(
                    "Reeve's data, git's metadata and the system's own folders stay closed. Grant a narrower path.",
                ));
            }
            if path.exists() {
                let mount = if write { Mount::Writable(path.clone()) } else { Mount::ReadOnly(path.clone()) };
                self.mounts.insert(path, mount);
            }
        }
        Ok(self)
    }

    /// What is sealed has a mount of its own, so a grant of a folder above it leaves it as it is.
    fn refuses(&self, path: &Path, write: bool) -> bool {
        let closed = |sealed: &PathBuf| {
            path.starts_with(sealed) && (write || matches!(self.mounts.get(sealed), Some(Mount::Hidden)))
        };
        path.parent().is_none() || path.starts_with("/proc") || self.sealed.iter().any(closed)
    }
}
