//! Finds out, by trying, what this machine's bubblewrap and kernel can do.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Result};

use super::{Mount, Sandbox};
use crate::basics::tail;
use crate::folders::TempFolder;
use crate::process::{self, Env, Spec};

const LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Support {
    pub(super) bwrap: PathBuf,
    /// Without overlays (bubblewrap before 0.11), each run's package caches start empty.
    pub(super) overlay: bool,
    pub version: String,
}

pub async fn probe(env: &Env, temp: &Path) -> Result<Support> {
    let unavailable = |message: String| ApiError::new(ErrorCode::SandboxUnavailable, message);
    let bwrap = env.find("bwrap").ok_or_else(|| {
        unavailable("Agents run inside bubblewrap, which is not installed".into())
            .hint("Install it: `sudo apt install bubblewrap`.")
    })?;
    let version = process::output(Spec::new(&bwrap, temp, env).args(["--version"]), Vec::new(), LIMIT).await?;
    let support = Support { bwrap, overlay: false, version: tail(&version.stdout, 100) };

    let folder = TempFolder::within(temp)?;
    for part in ["lower", "upper", "work"] {
        std::fs::create_dir(folder.join(part))?;
    }
    let plain = Sandbox::new(support.clone(), &folder);
    let layered = plain.clone().mount(&folder.join("lower"), Mount::Overlay(folder.to_path_buf()));
    let attempt = |sandbox: &Sandbox| process::output(Spec::shell("true", sandbox, env), Vec::new(), LIMIT);
    if attempt(&layered).await?.code == 0 {
        return Ok(Support { overlay: true, ..support });
    }
    match attempt(&plain).await? {
        output if output.code == 0 => Ok(support),
        output => Err(unavailable(format!("bubblewrap cannot start a sandbox: {}", tail(&output.stderr, 500))).hint(
            "It needs unprivileged user namespaces. On Ubuntu 24.04 and later, give it an AppArmor profile \
             as docs/security.md shows.",
        )),
    }
}
