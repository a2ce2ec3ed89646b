//! When a warm checkout's packages need no installing again.
//!
//! Set-up is repeated in each layer, since it may generate code or make a database. Most installers find their
//! work done in a moment, but `npm ci` deletes it all and starts over.

use std::path::Path;

use reeve_contracts::{CheckKind, Result};

use super::runs::Runs;
use super::site::Site;

/// What in a manifest has an install read the repository's other files.
const RUNS_ON_INSTALL: &str =
    r#""((pre|post)?(install|prepare)|prepublish|gypfile|@prisma/client)"([[:space:]]*:[[:space:]]*"[^"]*")?"#;
const ONLY_HOOKS: [&str; 3] = ["husky", "husky install", "husky || true"];

fn is_clean_install(command: &str) -> bool {
    let is_flag =
        |word: &str| word.starts_with("--") && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"-=".contains(&it));
    let mut words = command.split(' ');
    words.by_ref().take(2).eq(["npm", "ci"]) && words.all(is_flag)
}

/// Whether what is installed in this checkout of the target follows from its manifests alone.
pub(crate) async fn last(site: &Site, work: &Path) -> Result<bool> {
    if !site.policy.setup.iter().any(|command| is_clean_install(command)) || !work.join("node_modules").is_dir() {
        return Ok(false);
    }
    let plain = ["grep", "--no-line-number", "--no-column", "--no-color", "-hoE", RUNS_ON_INSTALL];
    let found = site.repo.git(&plain).args([&site.onto.0, "--", ":(top,glob)**/package.json"]).output().await?;
    let is_harmless = |script: &str| ONLY_HOOKS.iter().any(|command| script.ends_with(&format!("\"{command}\"")));
    Ok(matches!(found.code, 0 | 1) && String::from_utf8_lossy(&found.stdout).lines().all(is_harmless))
}

pub fn skip(runs: &mut Runs) {
    for index in runs.of(CheckKind::Setup) {
        if is_clean_install(&runs.list[index].run) {
            runs.skip(index, "its packages are installed already");
        }
    }
}
