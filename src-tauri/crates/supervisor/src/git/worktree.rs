//! An operation's worktree: making it, and bringing the user's untracked files into it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Oid, Result};

use super::{Repo, fields, os_path};

const MAX_COPIED_FILES: usize = 1000;

impl Repo {
    /// Safe to repeat.
    pub async fn add_worktree(&self, path: &Path, branch: &str, base: &Oid) -> Result<()> {
        if self.admin_dir(path).is_err() {
            let _turn = self.write_turn().await;
            let existed = self.branch_tip(branch).await?.is_some();
            let add = self.git(&["worktree", "add", "--quiet", "--no-checkout"]);
            let add = match existed {
                true => add.args(["--force".as_ref(), path, branch.as_ref()]),
                false => add.args(["--no-track", "-b", branch]).args([path, base.0.as_ref()]),
            };
            if let Err(error) = add.run().await {
                if !existed {
                    self.git(&["update-ref", "-d", &format!("refs/heads/{branch}"), &base.0]).output().await?;
                }
                return Err(error);
            }
        }
        // The index is written last. Once it is there, the files may hold a person's edits.
        let admin = self.admin_dir(path)?;
        if admin.join("index").exists() {
            return Ok(());
        }
        // Outside the queue: this is the slow part, and it touches nothing shared.
        self.git_at(&admin, path, &["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"]).run().await
    }

    /// The worktree's own git directory, once it is proven that the two belong together.
    pub fn admin_dir(&self, worktree: &Path) -> Result<PathBuf> {
        let admin = self.git_dir.join("worktrees").join(worktree.file_name().unwrap_or_default());
        let link = std::fs::read_to_string(admin.join("gitdir")).map(|link| admin.join(link.trim_end_matches('\n')));
        match link.and_then(std::fs::canonicalize) {
            Ok(link) if link == worktree.join(".git") => Ok(admin),
            _ => Err(ApiError::new(ErrorCode::WorktreeMissing, format!("The worktree {} is gone", worktree.display()))
                .hint("It was moved or removed outside Reeve. `reeve diff` still shows its last checkpoint.")),
        }
    }

    pub async fn worktree_head(&self, worktree: &Path) -> Result<Oid> {
        self.git_at(&self.admin_dir(worktree)?, &self.path, &["rev-parse", "--verify", "HEAD"]).text().await.map(Oid)
    }

    /// Copies the untracked files of the user's checkout that `patterns` name, and returns their paths.
    pub async fn copy_untracked(&self, patterns: &[String], into: &Path) -> Result<Vec<String>> {
        if patterns.is_empty() || self.path == self.git_dir {
            return Ok(Vec::new());
        }
        let list = self.git(&["ls-files", "-z", "--others", "--"]);
        let list = list.args(patterns.iter().map(|pattern| format!(":(glob){pattern}"))).bytes().await?;
        let paths: Vec<PathBuf> = fields(&list).map(|path| os_path(path).into()).collect();
        if paths.len() > MAX_COPIED_FILES {
            let message = format!("`copy` names {} files, and the limit is {MAX_COPIED_FILES}", paths.len());
            return Err(
                ApiError::new(ErrorCode::LimitReached, message).hint("Install dependencies with `setup` instead.")
            );
        }
        let (from, into) = (self.path.clone(), into.to_owned());
        let copy_all = move || {
            let mut copied = Vec::new();
            for path in paths.iter().filter(|path| from.join(path).is_file()) {
                if copy(&from, &into, path)? {
                    copied.push(path.to_string_lossy().into_owned());
                }
            }
            io::Result::Ok(copied)
        };
        Ok(tokio::task::spawn_blocking(copy_all).await.map_err(io::Error::other)??)
    }
}

/// The destination can hold an agent's tree, so no link in it is followed and nothing in it is replaced.
fn copy(from: &Path, into: &Path, path: &Path) -> io::Result<bool> {
    let mut folder = into.to_owned();
    for part in path.parent().into_iter().flatten() {
        folder.push(part);
        match folder.symlink_metadata() {
            Ok(found) if found.is_dir() => {}
            Ok(_) => return Ok(false),
            Err(_) => std::fs::create_dir(&folder)?,
        }
    }
    let mut source = File::open(from.join(path))?;
    match File::create_new(into.join(path)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            Ok(std::fs::read(from.join(path))? == read_plain(&into.join(path))?)
        }
        created => {
            let mut file = created?;
            file.set_permissions(source.metadata()?.permissions())?;
            io::copy(&mut source, &mut file).map(|_| true)
        }
    }
}

/// An earlier attempt's copy still counts as copied.
fn read_plain(path: &Path) -> io::Result<Vec<u8>> {
    if path.symlink_metadata()?.is_file() { std::fs::read(path) } else { Ok(Vec::new()) }
}
