//! Git's view of the worktree. These run unasked, even in plan mode, so they write nothing and start no helper.

use serde::Deserialize;

use super::shell::{USUAL_TIMEOUT, finish};
use super::{Outcome, Use};
use crate::session::worktree::SENSITIVE;

const GIT: &[&str] = &["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "color.ui=false"];

pub async fn status(tool: &Use<'_>) -> Outcome {
    finish(tool, &[GIT, &["status", "--short", "--branch"]].concat(), USUAL_TIMEOUT).await
}

#[derive(Deserialize)]
struct Changes {
    path: Option<String>,
    base: Option<String>,
}

pub async fn diff(tool: &Use<'_>) -> Outcome {
    let Changes { path, base } = tool.arguments()?;
    let base = base.filter(|base| !base.is_empty()).unwrap_or("HEAD".into());
    // With a colon it could name a file.
    if base.starts_with('-') || base.contains(':') {
        return Err("base must be a commit or a branch.".into());
    }
    let path = format!(":(literal){}", tool.session.worktree.writable(path.unwrap_or_default())?.display());
    let hidden: Vec<_> = SENSITIVE.iter().map(|pattern| format!(":(exclude,glob,icase){pattern}")).collect();
    let mut words = [GIT, &["diff", "--no-ext-diff", "--no-textconv", &base, "--", &path]].concat();
    words.extend(hidden.iter().map(String::as_str));
    finish(tool, &words, USUAL_TIMEOUT).await
}
