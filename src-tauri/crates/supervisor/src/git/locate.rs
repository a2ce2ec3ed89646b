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

pub async fn locate(folder: &Path, env: &Env) -> Result<Location> {
    let refused = |why: &str| ApiError::new(ErrorCode::NotARepository, format!("{} {why}", folder.display()));
    if !folder.is_absolute() || !folder.is_dir() {
        return Err(refused("is not a folder").hint("Give the full path of a git repository."));
    }
    super::version(env).await?;
    let ask = |cwd: &Path, what| Git::within(cwd, env, &["rev-parse", "--path-format=absolute", what]);
    let common = ask(folder, "--git-common-dir").output().await?;
    if common.code != 0 {
        return Err(match tail(&common.stderr, 1000) {
            cause if cause.contains("not a git repository") => refused("is not in a git repository")
                .hint("Go to one, or make one here with `git init` and a first commit."),
            cause => refused("cannot be opened by git").hint(cause),
        });
    }
    let git_dir = std::fs::canonicalize(os_path(common.stdout.strip_suffix(b"\n").unwrap_or(&common.stdout)))?;

    // Git's list is wrong about the main checkout when that keeps its git directory elsewhere.
    let in_main = ask(folder, "--git-dir").text().await.and_then(|own| Ok(std::fs::canonicalize(own)?))? == git_dir;
    let path = match ask(folder, "--show-toplevel").optional().await?.filter(|_| in_main) {
        Some(top) => PathBuf::from(top),
        None => {
            let list = Git::within(folder, env, &["worktree", "list", "--porcelain", "-z"]).bytes().await?;
            let main = fields(&list).next().and_then(|field| field.strip_prefix(b"worktree "));
            main.map_or_else(|| git_dir.clone(), |path| os_path(path).into())
        }
    };
    let text = |path: PathBuf| {
        let path = path.into_os_string().into_string();
        path.map_err(|_| refused("has a path that is not UTF-8").hint("Rename the folder."))
    };
    Ok(Location { git_dir: text(git_dir)?, path: text(std::fs::canonicalize(path)?)? })
}
