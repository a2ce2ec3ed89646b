//! Unified diffs of one text.

use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Result};

use crate::folders::TempFolder;
use crate::git::Git;
use crate::process::Env;

pub fn diff(old: &str, new: &str) -> Result<String> {
    let printed =
        git2::Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, None).and_then(|mut it| it.to_buf());
    let printed =
        printed.map_err(|error| ApiError::new(ErrorCode::GitFailed, format!("Could not compare: {error}")))?;
    Ok(hunks(&String::from_utf8_lossy(&printed)).map(|hunks| format!("--- old\n+++ new\n{hunks}")).unwrap_or_default())
}

fn hunks(diff: &str) -> Option<&str> {
    if diff.starts_with("@@") { Some(diff) } else { diff.get(diff.find("\n@@")? + 1..) }
}

/// `given` itself, unless it begins as a diff does, which no TOML can. The names in a diff do not matter.
pub(crate) async fn resolve(old: &str, given: String, temp: &Path, env: &Env) -> Result<String> {
    let is_diff = ["diff --", "diff -u", "--- ", "@@ "].iter().any(|start| given.starts_with(start));
    let Some(hunks) = hunks(&given).filter(|_| is_diff) else { return Ok(given) };
    let unusable = |message: String| {
        ApiError::new(ErrorCode::InvalidConfig, message)
            .hint("Give a diff of that one file as it is now, or its whole new text.")
    };
    if hunks.contains("\ndiff --git ") || (hunks.contains("\n--- ") && hunks.contains("\n+++ ")) {
        return Err(unusable("The patch is of several files".into()));
    }
    let folder = TempFolder::within(temp)?;
    std::fs::write(folder.join("text"), old)?;
    let apply = Git::within(&folder, env, &["apply", "--whitespace=nowarn"])
        .env("GIT_CEILING_DIRECTORIES", temp.to_string_lossy());
    let applied = apply.input(format!("--- a/text\n+++ b/text\n{hunks}")).run().await;
    applied.map_err(|error| unusable(format!("The patch does not apply: {}", error.message)))?;
    Ok(std::fs::read_to_string(folder.join("text"))?)
}
