//! An operation's worktree: making it, and bringing the user's untracked files into it.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Oid, Result};

use super::{Repo, fields, os_path, spare};
use crate::crash;
use crate::folders::{Folders, remove};

const MAX_COPIED_FILES: usize = 1000;

impl Repo {
    /// Safe to repeat.
    pub async fn add_worktree(&self, path: &Path, branch: &str, base: &Oid, folders: &Folders) -> Result<()> {
        let is_new = !path.exists();
        let (place, temp) = (folders.spare(&self.workspace), folders.temp());
        let spare = async { if is_new { self.take_spare(&place, &temp, base).await } else { None } };
        let (registered, spare) = tokio::join!(self.register(path, branch, base), spare);
        let at_base = registered?;
        crash::point("worktree", "added");
        // The index is written last. Once it is there, the files may hold a person's edits.
        let admin = self.admin_dir(path)?;
        if admin.join("index").exists()
            || spare.is_some_and(|spare| at_base && spare::install(&spare, path, &admin).is_ok())
        {
            return Ok(());
        }
        // Outside the queue: this is the slow part, and it touches nothing shared.
        let checkout = self.git_at(&admin, path, &["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"]);
        checkout.in_parallel().run().await
    }

    /// Makes it known to git, with no files yet. Says whether its branch is new, and so at `base`.
    async fn register(&self, path: &Path, branch: &str, base: &Oid) -> Result<bool> {
        // Git locks a worktree while it adds it. One that was cut off has nothing but its link.
        let admin = self.admin_place(path);
        let is_empty = || path.read_dir().into_iter().flatten().flatten().all(|entry| entry.file_name() == ".git");
        if self.admin_dir(path).is_err() || (admin.join("locked").exists() && is_empty()) {
            let _turn = self.write_turn().await;
            if is_empty() && !admin.join("modules").exists() {
                let _ = (remove(path), remove(&admin));
            }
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
            return Ok(!existed);
        }
        Ok(false)
    }

    /// Where git keeps what belongs to that worktree alone.
    pub(super) fn admin_place(&self, worktree: &Path) -> PathBuf {
        self.git_dir.join("worktrees").join(worktree.file_name().unwrap_or_default())
    }

    /// The repository's linked worktrees, apart from those in the data folder.
    pub fn linked_worktrees(&self, except_in: &Folders) -> Vec<PathBuf> {
        let admins = std::fs::read_dir(self.git_dir.join("worktrees")).into_iter().flatten().flatten();
        let others = admins.filter(|admin| !except_in.worktrees().join(admin.file_name()).exists());
        let folder = |admin: PathBuf| {
            let link = admin.join(std::fs::read_to_string(admin.join("gitdir")).ok()?.trim_end_matches('\n'));
            std::fs::canonicalize(link.parent()?).ok()
        };
        others.filter_map(|admin| folder(admin.path())).collect()
    }

    /// The worktree's own git directory, once it is proven that the two belong together.
    pub fn admin_dir(&self, worktree: &Path) -> Result<PathBuf> {
        let admin = self.admin_place(worktree);
        let link = std::fs::read_to_string(admin.join("gitdir")).map(|link| admin.join(link.trim_end_matches('\n')));
        // A `.git` folder is that of another repository, which has taken its place.
        match link.and_then(std::fs::canonicalize) {
            Ok(link) if link == worktree.join(".git") && link.is_file() => Ok(admin),
            _ => Err(ApiError::new(ErrorCode::WorktreeMissing, format!("The worktree {} is gone", worktree.display()))
                .hint("If the run is archived, `reeve restore` brings it back. If it was removed outside Reeve, `reeve archive` and then `reeve restore` bring back its last checkpoint.")),
        }
    }

    pub async fn worktree_head(&self, worktree: &Path) -> Result<Oid> {
        self.git_at(&self.admin_dir(worktree)?, &self.path, &["rev-parse", "--verify", "HEAD"]).text().await.map(Oid)
    }

    /// Makes `onto` an ancestor of the worktree's HEAD, whose files have become `merged`, and resets its index. It reads
    /// none of those files.
    pub async fn move_head(&self, worktree: &Path, onto: &Oid, merged: &Oid, temp: &Path) -> Result<()> {
        let (admin, head) = (self.admin_dir(worktree)?, self.worktree_head(worktree).await?);
        let next = match self.contains(onto, &head).await? {
            true => onto.clone(),
            false => {
                let tree = self.committed_in_both(&head, onto, merged, temp).await?;
                self.private_commit(&tree, &[&head, onto], "Merge the target").await?
            }
        };
        let _turn = self.write_turn().await;
        self.git_at(&admin, &self.path, &["update-ref", "HEAD", &next.0, &head.0]).run().await?;
        // The index keeps its age. With a newer one, git would miss an edit from the second in which it was written.
        let index = admin.join("index");
        let written = index.metadata()?.modified()?;
        self.git_at(&admin, &self.path, &["read-tree", "--reset", "-i", &next.0]).run().await?;
        Ok(File::open(index)?.set_modified(written)?)
    }

    /// `onto`, with what `head` has committed and the merge has kept. A file that stopped being tracked would leave the
    /// change if it is ignored or large, and a teammate may have pushed it.
    async fn committed_in_both(&self, head: &Oid, onto: &Oid, merged: &Oid, temp: &Path) -> Result<Oid> {
        let (committed, kept) = tokio::try_join!(self.changes(onto, head, false), self.changes(onto, merged, false))?;
        let kept: HashMap<_, _> = kept.iter().map(|change| (&change.path, &change.new)).collect();
        let entries =
            committed.iter().filter(|it| kept.get(&it.path).is_some_and(|new| it.old.is_none() || **new == it.new));
        let entries = entries.map(|change| (change.path.clone(), change.new.clone())).collect();
        self.with_entries(&self.tree_of(onto).await?, entries, temp).await
    }

    /// Copies the untracked files of the user's checkout that `patterns` name, and returns their paths.
    pub async fn copy_untracked(&self, patterns: &[String], into: &Path) -> Result<Vec<String>> {
        let paths = self.untracked(patterns).await?;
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

    /// The files of the user's checkout that these patterns name and git does not track.
    pub async fn untracked(&self, patterns: &[String]) -> Result<Vec<PathBuf>> {
        if patterns.is_empty() || self.path == self.git_dir {
            return Ok(Vec::new());
        }
        let list = self.git(&["ls-files", "-z", "--others", "--"]);
        let list = list.args(patterns.iter().map(|pattern| format!(":(glob){pattern}"))).bytes().await?;
        Ok(fields(&list).map(|path| os_path(path).into()).collect())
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
