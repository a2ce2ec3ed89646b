//! Finds out, by trying, how this machine can confine a process.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Result};

use super::{Sandbox, seatbelt};
use crate::basics::tail;
use crate::folders::TempFolder;
use crate::process::{self, Env, Spec};

const LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub enum Support {
    Bubblewrap {
        program: PathBuf,
        /// Without overlays (bubblewrap before 0.11), each run's package caches start empty.
        overlay: bool,
        version: String,
    },
    Seatbelt,
    None,
}

impl Support {
    pub fn describe(&self) -> &str {
        match self {
            Self::Bubblewrap { version, .. } => version,
            Self::Seatbelt => "Seatbelt",
            Self::None => "none",
        }
    }
}

/// Never gives [`Support::None`], but the reason for it.
pub(crate) async fn probe(env: &Env, temp: &Path) -> Result<Support> {
    let unavailable = |message: String| ApiError::new(ErrorCode::SandboxUnavailable, message);
    let attempt = |sandbox: &Sandbox| process::output(Spec::shell("true", sandbox, env), Vec::new(), LIMIT);
    let folder = TempFolder::within(temp)?;
    if cfg!(target_os = "macos") {
        return match attempt(&Sandbox::new(Support::Seatbelt, &folder)).await? {
            output if output.code == 0 => Ok(Support::Seatbelt),
            output => {
                Err(unavailable(format!("{} cannot start a sandbox: {}", seatbelt::PROGRAM, tail(&output.stderr, 500)))
                    .hint("Seatbelt does not nest: start Reeve from outside any other sandbox."))
            }
        };
    }
    let program = env.find("bwrap").ok_or_else(|| {
        unavailable("bubblewrap, which confines agents, is not installed".into())
            .hint("Install it: `sudo apt install bubblewrap`.")
    })?;
    let version = process::output(Spec::new(&program, temp, env).args(["--version"]), Vec::new(), LIMIT).await?;
    let with = |overlay| Support::Bubblewrap { program: program.clone(), overlay, version: tail(&version.stdout, 100) };
    for part in ["lower", "upper", "work"] {
        std::fs::create_dir(folder.join(part))?;
    }
    let plain = Sandbox::new(with(false), &folder);
    let layered = plain.clone().layered(&folder.join("lower"), folder.to_path_buf());
    if attempt(&layered).await?.code == 0 {
        return Ok(with(true));
    }
    match attempt(&plain).await? {
        output if output.code == 0 => Ok(with(false)),
        output => Err(unavailable(format!("bubblewrap cannot start a sandbox: {}", tail(&output.stderr, 500))).hint(
            "It needs unprivileged user namespaces. On Ubuntu 24.04 and later, give it an AppArmor profile \
             as docs/security.md shows.",
        )),
    }
}
