//! Which repository a folder belongs to.

use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Result};

use super::{Git, fields, os_path};
use crate::basics::tail;
use crate::process::Env;

pub struct Location {
    /// The common one, which all of the repository's worktrees share.
    pub git_dir: String,
    /// The main checkout, or `git_dir` if the repository is bare.
    pub path: String,
}

fn refused(folder: &Path, why: &str) -> ApiError {
    ApiError::new(ErrorCode::NotARepository, format!("{} {why}", folder.display()))
}

fn ask(folder: &Path, env: &Env, what: &str) -> Git {
    Git::within(folder, env, &["rev-parse", "--path-format=absolute", what])
}

/// The common git directory, which is all that it takes to recognise a repository.
pub(crate) async fn git_dir_of(folder: &Path, env: &Env) -> Result<PathBuf> {
    if !folder.is_absolute() || !folder.is_dir() {
        return Err(refused(folder, "is not a folder").hint("Give the full path of a git repository."));
    }
    let found = ask_for_git_dir(folder, env).await;
    if found.is_err() {
        // A git that is missing or too old is the better explanation.
        super::version(env).await?;
    }
    found
}

async fn ask_for_git_dir(folder: &Path, env: &Env) -> Result<PathBuf> {
    let common = ask(folder, env, "--git-common-dir").output().await?;
    if common.code != 0 {
        return Err(match tail(&common.stderr, 1000) {
            cause if cause.contains("not a git repository") => refused(folder, "is not in a git repository")
                .hint("Go to one, or make one here with `git init` and a first commit."),
            cause => refused(folder, "cannot be opened by git").hint(cause),
        });
    }
    Ok(std::fs::canonicalize(os_path(common.stdout.strip_suffix(b"\n").unwrap_or(&common.stdout)))?)
}

/// `git_dir` is what [`git_dir_of`] gave for the folder.
pub(crate) async fn locate(folder: &Path, git_dir: PathBuf, env: &Env) -> Result<Location> {
    // Git's list is wrong about the main checkout when that keeps its git directory elsewhere.
    let (own, top) =
        tokio::try_join!(ask(folder, env, "--git-dir").text(), ask(folder, env, "--show-toplevel").optional())?;
    let in_main = std::fs::canonicalize(own)? == git_dir;
    let path = match top.filter(|_| in_main) {
        Some(top) => PathBuf::from(top),
        None => {
            let list = Git::within(folder, env, &["worktree", "list", "--porcelain", "-z"]).bytes().await?;
            let main = fields(&list).next().and_then(|field| field.strip_prefix(b"worktree "));
            main.map_or_else(|| git_dir.clone(), |path| os_path(path).into())
        }
    };
    let text = |path: PathBuf| {
        let path = path.into_os_string().into_string();
        path.map_err(|_| refused(folder, "has a path that is not UTF-8").hint("Rename the folder."))
    };
    Ok(Location { git_dir: text(git_dir)?, path: text(std::fs::canonicalize(path)?)? })
}
