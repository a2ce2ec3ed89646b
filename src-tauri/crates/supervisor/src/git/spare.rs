//! A spare checkout, so that a run in a large repository need not wait for its files.
//!
//! It is only files and an index. Git knows nothing of it until it takes the place of a new, empty worktree.

use std::path::Path;
use std::time::Duration;

use reeve_contracts::{Oid, Result};
use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::{Git, Repo, copy_index};
use crate::basics::digest;
use crate::folders::TempFolder;

/// About 700 files. Fewer are checked out before anyone notices.
const WORTH_IT_INDEX_BYTES: u64 = 64 << 10;
/// Git reads a file again and again for as long as the index is no younger than it.
const RACY: Duration = Duration::from_millis(1100);

impl Repo {
    pub fn is_worth_a_spare(&self) -> bool {
        self.git_dir.join("index").metadata().is_ok_and(|index| index.len() > WORTH_IT_INDEX_BYTES)
    }

    /// Names the settings that decide what a checkout holds. `None` for a sparse one, which gets no spare.
    async fn checkout_settings(&self) -> Result<Option<String>> {
        let keys = r"^(core\.(autocrlf|eol|symlinks|attributesfile|sparsecheckout)$|filter\.)";
        let settings =
            String::from_utf8_lossy(&self.git(&["config", "--get-regexp", keys]).output().await?.stdout).into_owned();
        let attributes = std::fs::read(self.git_dir.join("info/attributes")).unwrap_or_default();
        Ok((!settings.contains("sparsecheckout true")).then(|| digest([settings.as_bytes(), &attributes].concat())))
    }

    fn git_in_spare(&self, spare: &Path, args: &[&str]) -> Git {
        let git = self.git_at(&self.git_dir, &spare.join("tree"), &["-c", "core.splitIndex=false"]).args(args);
        git.env("GIT_WORK_TREE", spare.join("tree").to_string_lossy())
            .env("GIT_INDEX_FILE", spare.join("index").to_string_lossy())
    }

    pub async fn make_spare(&self, place: &Path, temp: &Path) -> Result<()> {
        let (Some(settings), Some(commit)) = (self.checkout_settings().await?, self.resolve("HEAD").await?) else {
            return Ok(());
        };
        let spare = TempFolder::within(temp)?;
        std::fs::create_dir(spare.join("tree"))?;
        self.git_in_spare(&spare, &["read-tree", "--reset", "-u", "--no-recurse-submodules", &commit.0]).run().await?;
        tokio::time::sleep(RACY).await;
        self.git_in_spare(&spare, &["update-index", "-q", "--refresh", "--force-write-index"]).run().await?;
        std::fs::write(spare.join("ready"), format!("{commit} {settings}"))?;
        std::fs::create_dir_all(place.parent().unwrap_or(place))?;
        Ok(std::fs::rename(&*spare, place)?)
    }

    /// Takes the spare, if there is one that can be brought to `base`.
    pub(super) async fn take_spare(&self, place: &Path, temp: &Path, base: &Oid) -> Option<TempFolder> {
        let ready = std::fs::read_to_string(place.join("ready")).ok()?;
        let spare = TempFolder::within(temp).ok()?;
        std::fs::rename(place, &*spare).ok()?;
        let (commit, settings) = ready.split_once(' ')?;
        if self.checkout_settings().await.ok()?? != settings {
            return None;
        }
        if commit != base.0 {
            // Other attributes would change files that are the same in both commits.
            let changes = self.changes(&commit.into(), base, false).await.ok()?;
            if changes.iter().any(|change| change.path.ends_with(b".gitattributes")) {
                return None;
            }
            self.git_in_spare(&spare, &["read-tree", "-m", "-u", "--no-recurse-submodules", commit, &base.0])
                .run()
                .await
                .ok()?;
        }
        Some(spare)
    }
}

/// Swaps the spare's files into a worktree that has none. The index comes last, as it does in a checkout.
pub(super) fn install(spare: &Path, worktree: &Path, admin: &Path) -> std::io::Result<()> {
    std::fs::copy(worktree.join(".git"), spare.join("tree/.git"))?;
    renameat_with(CWD, spare.join("tree"), CWD, worktree, RenameFlags::EXCHANGE)?;
    copy_index(&spare.join("index"), &admin.join("index.spare"))?;
    std::fs::rename(admin.join("index.spare"), admin.join("index"))
}
