//! Removing a worktree, and bringing it back.
//!
//! Invariant: this is the only code that removes a worktree, and it first saves every file that a checkout of
//! the worktree's HEAD would not give back, with the worktree's own git directory. If anything is unclear or
//! cannot be saved, the worktree stays.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, Archive, Change, ErrorCode, Oid, OperationId, Result};

use super::capture::Source;
use super::{Git, QUIET, Repo, fields, os_path, tarball};
use crate::basics::{blocking, now};
use crate::crash;
use crate::folders::{TempFolder, remove, write_atomically};
use crate::process::Spec;
use crate::sandbox::Sandbox;

const FILES: &str = "files.tar.gz";
const GIT: &str = "git.tar.gz";
/// Tracked paths that must not come back from HEAD: they were changed or deleted.
const CHANGED: &str = "changed";
const SUMMARY: &str = "summary.json";
const HEAD: &str = "archive/head";
const MAX_NAMED: usize = 50;

/// With no refresh, a file that was touched at all counts as changed, whatever a filter would make of it.
const LIST: &str = r#"git ls-files -z -v -s >"$OUT/tracked" &&
git diff-index -z --name-only --ignore-submodules=all HEAD >"$OUT/changed" &&
git ls-files -z --others --ignored --directory --exclude-standard >"$OUT/ignored""#;

/// Only tools write to these, and they say so by their name or a marker.
fn is_rebuildable(folder: &Path) -> bool {
    let named =
        ["node_modules", "__pycache__", ".next", ".turbo", ".gradle", ".tox"].iter().any(|name| folder.ends_with(name));
    // `pip install -e` puts clones in a virtual environment's `src`.
    named
        || folder.join("CACHEDIR.TAG").is_file()
        || (folder.join("pyvenv.cfg").is_file() && !folder.join("src").exists())
}

impl Source<'_> {
    /// Saves what exists only in the worktree to the folder `to`.
    pub async fn save(&self, operation: &OperationId, to: &Path) -> Result<()> {
        let (repo, work, admin) = (self.repo, self.sandbox.work().to_owned(), self.git_dir.clone());
        if admin.join("locked").exists() {
            return Err(ApiError::new(ErrorCode::WrongState, format!("{} is locked, so it was kept", work.display()))
                .hint("Release it with `git worktree unlock`."));
        }
        let head = repo.worktree_head(&work).await?;
        repo.pin(operation, HEAD, &head).await?;
        // What is staged must outlast git's garbage collection too. During a merge, both sides are in commits.
        if let Some(staged) = repo.git_at(&admin, &repo.path, &["write-tree"]).optional().await? {
            repo.pin(
                operation,
                "archive/index",
                &repo.private_commit(&Oid(staged), &[&head], "What was staged").await?,
            )
            .await?;
        }
        let (lists, packed, to) = (TempFolder::within(&self.temp)?, TempFolder::within(&self.temp)?, to.to_owned());
        self.run(LIST, &head, &lists).await?;
        blocking(move || {
            let [index, changed, ignored] =
                ["tracked", "changed", "ignored"].map(|name| std::fs::read(lists.join(name)));
            let (index, changed, ignored) = (index?, changed?, ignored?);
            // Any tag but H marks a file that git has been told not to look at.
            let plain = fields(&index).filter(|entry| entry.starts_with(b"H ") && !entry.starts_with(b"H 160000"));
            let touched: HashSet<_> = fields(&changed).map(os_path).collect();
            let in_head: HashSet<_> = plain
                .filter_map(|entry| entry.splitn(2, |byte| *byte == b'\t').nth(1))
                .map(os_path)
                .filter(|path| !touched.contains(path))
                .collect();
            let (ignored, mut dropped): (HashSet<_>, _) = (fields(&ignored).map(os_path).collect(), Vec::new());
            let saved_files =
                tarball::pack(&work, &packed.join(FILES), |path, entry| match entry.file_type().is_dir() {
                    true if path.ancestors().any(|above| ignored.contains(above)) && is_rebuildable(entry.path()) => {
                        dropped.extend((dropped.len() < MAX_NAMED).then(|| path.to_string_lossy().into_owned()));
                        true
                    }
                    true => false,
                    false => in_head.contains(path),
                })?;
            tarball::pack(&admin, &packed.join(GIT), |path, _| path.extension().is_some_and(|end| end == "lock"))?;
            write_atomically(&packed.join(CHANGED), &changed)?;
            let saved_bytes = packed.join(FILES).metadata()?.len() + packed.join(GIT).metadata()?.len();
            // The `.git` link is no file of the user's.
            let summary = Archive { at: now(), saved_files: saved_files.saturating_sub(1), saved_bytes, dropped };
            write_atomically(&packed.join(SUMMARY), &serde_json::to_vec(&summary)?)?;
            File::open(&*packed)?.sync_all()?;
            std::fs::create_dir_all(to.parent().unwrap_or(&to))?;
            let _ = remove(&to);
            std::fs::rename(&*packed, &to)?;
            Ok(File::open(to.parent().unwrap_or(&to))?.sync_all()?)
        })
        .await
    }
}

/// What the folder says of itself, if a worktree was saved there.
pub fn saved(folder: &Path) -> Option<Archive> {
    serde_json::from_slice(&std::fs::read(folder.join(SUMMARY)).ok()?).ok()
}

impl Repo {
    /// Of a worktree that has been [saved](Source::save). Safe to repeat.
    pub async fn remove_worktree(&self, change: &Change, temp: &Path) -> Result<()> {
        let (worktree, trash) = (Path::new(&change.worktree), TempFolder::within(temp)?);
        // In one step, so that no half of it can ever be taken for the whole.
        if worktree.exists() {
            std::fs::rename(worktree, trash.join("worktree"))?;
        }
        crash::point("removal", "moved");
        let admin = self.admin_place(worktree);
        {
            let _turn = self.write_turn().await;
            if admin.exists() {
                remove(&admin)?;
            }
            // A branch that has moved holds a person's commits, and stays.
            let branch = format!("refs/heads/{}", change.branch);
            if self.checkout_of(&branch).await?.is_none()
                && let Some(tip) = self.branch_tip(&change.branch).await?
                && (tip == change.base || (change.landed.is_some() && self.has_only_merges(change, &tip).await?))
            {
                self.git(&["update-ref", "-d", &branch, &tip.0]).run().await?;
            }
        }
        blocking(move || Ok(remove(&trash)?)).await
    }

    /// Whether all that only its branch has is what Reeve made in bringing other work into the worktree.
    async fn has_only_merges(&self, change: &Change, tip: &Oid) -> Result<bool> {
        let own = format!("--exclude={}", change.branch);
        let only_here =
            ["rev-list", "--no-commit-header", "--format=%ae", &tip.0, "--not", "--remotes", &own, "--branches"];
        Ok(self.git(&only_here).text().await?.lines().all(|author| author == super::OWN_ADDRESS))
    }

    /// The worktree appears whole or not at all.
    pub async fn restore_worktree(
        &self,
        operation: &OperationId,
        worktree: &Path,
        from: &Path,
        temp: &Path,
    ) -> Result<()> {
        let head = self.resolve(&format!("refs/reeve/{operation}/{HEAD}")).await?.ok_or_else(|| {
            ApiError::new(ErrorCode::GitFailed, format!("The ref refs/reeve/{operation}/{HEAD} is gone"))
                .hint(format!("The files that were only in the worktree are in {}.", from.join(FILES).display()))
        })?;
        let (admin, staging) = (self.admin_place(worktree), TempFolder::within(temp)?);
        let work = staging.join("work");
        std::fs::create_dir(&work)?;
        let unpack = |name: &str, into: &Path| {
            let (from, into): (PathBuf, PathBuf) = (from.join(name), into.into());
            blocking(move || {
                tarball::unpack(&from, &into).map_err(|error| {
                    ApiError::new(ErrorCode::Storage, format!("Could not unpack {}: {error}", from.display()))
                        .hint("The archive is kept. Check the free disk space.")
                })
            })
        };
        {
            let _turn = self.write_turn().await;
            let _ = remove(&admin);
            unpack(GIT, &admin).await?;
            // Its branch may have been deleted since, or been given other commits.
            let own = |args: &[&str]| self.git_at(&admin, &self.path, args);
            match own(&["rev-parse", "--verify", "--quiet", "HEAD"]).optional().await? {
                Some(now) if now == head.0 => {}
                Some(_) => own(&["update-ref", "--no-deref", "HEAD", &head.0]).run().await?,
                None => own(&["update-ref", "HEAD", &head.0]).run().await?,
            }
        }
        let checkout = self.git_at(&admin, &work, &["read-tree", "--reset", "-u", "--no-recurse-submodules", &head.0]);
        checkout
            .env("GIT_WORK_TREE", work.to_string_lossy())
            .env("GIT_INDEX_FILE", staging.join("index").to_string_lossy())
            .run()
            .await?;
        let real = std::fs::canonicalize(&work)?;
        for path in fields(&std::fs::read(from.join(CHANGED))?).map(|path| real.join(os_path(path))) {
            // Not through a link, which the worktree may have had a folder in place of.
            if let Some(parent) =
                path.parent().filter(|parent| parent.canonicalize().is_ok_and(|found| found == *parent))
            {
                let _ = std::fs::remove_file(&path);
                parent
                    .ancestors()
                    .take_while(|folder| *folder != real)
                    .all(|folder| std::fs::remove_dir(folder).is_ok());
            }
        }
        unpack(FILES, &work).await?;
        crash::point("restore", "unpacked");
        // The archive is about to be deleted, so these files must be on disk first.
        #[cfg(target_os = "linux")]
        blocking({
            let work = work.clone();
            move || Ok(rustix::fs::syncfs(File::open(work)?).map_err(std::io::Error::from)?)
        })
        .await?;
        std::fs::create_dir_all(worktree.parent().unwrap_or(worktree))?;
        Ok(std::fs::rename(work, worktree)?)
    }

    /// Tells git which restored files are unchanged, so that it need not read them all each time.
    pub async fn refresh_index(&self, sandbox: Sandbox) -> Result<()> {
        let admin = self.admin_dir(sandbox.work())?;
        let confined = Spec::confined("git", &self.with_large_files(sandbox.writable(&admin)), &self.env).args(QUIET);
        Git::from_spec(confined, &["update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"])
            .output()
            .await
            .map(drop)
    }
}
