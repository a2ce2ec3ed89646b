//! Mending what git leaves when the machine goes down in the middle of one of our writes.
//!
//! Invariant: a lock is removed only if the journal shows that it is ours.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reeve_contracts::{Millis, Oid, OperationId, Result};
use walkdir::WalkDir;

use super::{Git, Repo, fields};
use crate::folders::TempFolder;
use crate::process::tree;

/// File times are coarser than the journal's.
const SLACK: Duration = Duration::from_secs(2);
const LONGEST_LANDING: Duration = Duration::from_secs(10 * 60);

fn age(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|found| found.modified()).ok()
}

fn unlock(locks: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    locks.into_iter().filter(|lock| std::fs::remove_file(lock).is_ok()).collect()
}

impl Repo {
    /// Nobody else writes an operation's private refs. `branch` is given if its worktree was being made or removed.
    pub fn unlock_own(&self, operation: &OperationId, branch: Option<&str>) -> Vec<PathBuf> {
        let refs = WalkDir::new(self.git_dir.join("refs/reeve").join(operation.as_str())).into_iter().flatten();
        let refs =
            refs.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|end| end == "lock"));
        let admin = self.admin_place(operation.as_str().as_ref());
        let making = branch.map(|branch| {
            [self.git_dir.join(format!("refs/heads/{branch}.lock")), admin.join("index.lock"), admin.join("HEAD.lock")]
        });
        unlock(refs.chain(making.into_iter().flatten()))
    }

    /// Readies the user's checkout for a landing that began after `since` and was cut off. Returns the locks it removed.
    pub async fn mend_landing(
        &self,
        target: &str,
        (onto, commit): (&Oid, &Oid),
        since: Millis,
        temp: &Path,
    ) -> Result<Vec<PathBuf>> {
        let checkout = self.checkout_of(&format!("refs/heads/{target}")).await?;
        let since = UNIX_EPOCH + Duration::from_millis(since) - SLACK;
        // Git writes the new commit into the lock, though a power cut can leave it empty.
        let is_ours = |lock: &PathBuf| {
            std::fs::read_to_string(lock)
                .is_ok_and(|held| held.trim() == commit.0 || (held.is_empty() && age(lock) >= Some(since)))
        };
        let locks = [format!("refs/heads/{target}.lock"), "reftable/tables.list.lock".into()]
            .map(|lock| self.git_dir.join(lock));
        let ours =
            locks.into_iter().find(is_ours).filter(|_| !tree::has_git_in(checkout.as_ref().unwrap_or(&self.path)));
        let mut removed = Vec::new();
        if let Some((lock, taken)) = ours.and_then(|lock| age(&lock).map(|taken| (lock, taken))) {
            let own = match &checkout {
                Some(path) => Git::within(path, &self.env, &["rev-parse", "--absolute-git-dir"]).text().await?.into(),
                None => self.git_dir.clone(),
            };
            let with_it =
                |lock: &PathBuf| age(lock).is_some_and(|at| (taken - SLACK..taken + LONGEST_LANDING).contains(&at));
            let names = ["HEAD.lock"].into_iter().chain(checkout.as_ref().map(|_| "index.lock"));
            removed = unlock(names.map(|name| own.join(name)).filter(with_it).chain([lock]));
        }
        if let Some(checkout) = checkout
            && self.branch_tip(target).await?.as_ref() == Some(onto)
        {
            self.stage_what_has_moved(&checkout, onto, commit, temp).await?;
        }
        Ok(removed)
    }

    /// A file that is already as the commit has it would otherwise pass for an edit of the user's.
    async fn stage_what_has_moved(&self, checkout: &Path, onto: &Oid, commit: &Oid, temp: &Path) -> Result<()> {
        let (changes, folder) = (self.changes(onto, commit, false).await?, TempFolder::within(temp)?);
        let git = |args: &[&str]| Git::within(checkout, &self.env, args);
        let trial = |args: &[&str]| git(args).env("GIT_INDEX_FILE", folder.join("index").to_string_lossy());
        let stage = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        let list = |skip: &HashSet<&[u8]>| -> Vec<u8> {
            let paths = changes.iter().map(|change| &change.path).filter(|path| !skip.contains(path.as_slice()));
            paths.flat_map(|path| path.iter().copied().chain([0])).collect()
        };
        trial(&["read-tree", &commit.0]).run().await?;
        trial(&stage).input(list(&HashSet::new())).run().await?;
        let different = trial(&["diff-index", "--cached", "-z", "--name-only", &commit.0]).bytes().await?;
        git(&stage).input(list(&fields(&different).collect())).run().await
    }
}
