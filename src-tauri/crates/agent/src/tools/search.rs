//! Finding files by name and by content. Links are not followed, and what git ignores is skipped.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use super::{Need, Outcome, Use};
use crate::session::worktree::Worktree;
use crate::text::{bytes_of, decode, head};

const MAX_HITS: usize = 5000;
const MAX_LINE: usize = 400;
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Query {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    ignore_case: Option<bool>,
}

pub async fn glob(tool: &Use<'_>) -> Outcome {
    let query: Query = tool.arguments()?;
    let start = tool.session.worktree.readable(query.path.unwrap_or_default())?;
    walk(tool, start, Some(&query.pattern), |worktree, file| vec![worktree.name(file)]).await
}

pub async fn grep(tool: &Use<'_>) -> Outcome {
    let query: Query = tool.arguments()?;
    let pattern = regex::RegexBuilder::new(&query.pattern).case_insensitive(query.ignore_case == Some(true)).build();
    let pattern = pattern.map_err(|error| format!("The pattern is no regular expression: {error}"))?;
    let path = query.path.unwrap_or_default();
    let start = tool.session.worktree.readable(&path)?;
    tool.permit(Need::Nothing, tool.sensitive(&path, &start)).await?;
    let named = start.clone();
    let search = move |worktree: &Worktree, file: &Path| {
        if file != named && (file.is_symlink() || worktree.is_sensitive(file)) {
            return Vec::new();
        }
        let text = bytes_of(file).map(|bytes| decode(&bytes)).ok().filter(|text| !text.contains('\0'));
        let lines = text.as_deref().unwrap_or_default().lines().zip(1..).filter(|(line, _)| pattern.is_match(line));
        let hit = |(line, number): (&str, u32)| format!("{}:{number}:{}", worktree.name(file), head(line, MAX_LINE));
        lines.take(MAX_HITS).map(hit).collect()
    };
    walk(tool, start, query.glob.as_deref(), search).await
}

/// As in `.gitignore`, a pattern with no slash fits at any depth.
fn matcher(pattern: &str) -> Result<GlobMatcher, String> {
    let pattern = if pattern.contains('/') { pattern.trim_start_matches("./").into() } else { format!("**/{pattern}") };
    let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
    Ok(glob.map_err(|error| format!("The glob is invalid: {error}"))?.compile_matcher())
}

/// On another thread, so that the client is still heard.
async fn walk(
    tool: &Use<'_>,
    start: PathBuf,
    glob: Option<&str>,
    hits_in: impl Fn(&Worktree, &Path) -> Vec<String> + Send + 'static,
) -> Outcome {
    let (worktree, deadline) = (tool.session.worktree.clone(), Instant::now() + PATIENCE);
    let glob = glob.filter(|glob| !glob.is_empty()).map(matcher).transpose()?;
    if !start.exists() {
        return Err(format!("{} does not exist.", worktree.name(&start)));
    }
    let walking = tokio::task::spawn_blocking(move || {
        let mut walker = ignore::WalkBuilder::new(&start);
        walker.hidden(false).require_git(false).sort_by_file_name(Ord::cmp).filter_entry(|it| it.file_name() != ".git");
        let mut hits = Vec::new();
        for entry in walker.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir())) {
            let file = entry.path();
            let names = [Some(file), file.strip_prefix(&start).ok(), file.strip_prefix(&worktree.root).ok()];
            if glob.as_ref().is_none_or(|glob| names.iter().flatten().any(|name| glob.is_match(name))) {
                hits.extend(hits_in(&worktree, file));
            }
            if hits.len() >= MAX_HITS || Instant::now() > deadline {
                hits.push("[Stopped here: narrow the search.]".into());
                break;
            }
        }
        hits
    });
    let hits = walking.await.map_err(|error| error.to_string())?;
    Ok(if hits.is_empty() { "Nothing was found.".into() } else { hits.join("\n") }.into())
}
