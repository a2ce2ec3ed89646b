//! Reading the edits that the user has not committed. Their files, index and stash stay as they are.

use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Oid, Result};

use super::{Git, Repo, copy_index};
use crate::folders::TempFolder;

impl Repo {
    /// The commit that is checked out as `revision`, and one on top of it with that checkout's edits. New files count
    /// unless git ignores them or `private` names them.
    pub async fn uncommitted(&self, revision: &str, private: &[String], temp: &Path) -> Result<(Oid, Oid)> {
        let checkout = match self.checkout_of(&format!("refs/heads/{revision}")).await? {
            Some(checkout) => checkout,
            None if self.current_branch().await?.is_none()
                && self.resolve(revision).await? == self.resolve("HEAD").await? =>
            {
                self.path.clone()
            }
            None => {
                let message = format!("{revision} is not checked out, so it has no uncommitted edits");
                return Err(ApiError::new(ErrorCode::UnknownBase, message).hint("Start from the branch that has them."));
            }
        };
        let within = |args: &[&str]| Git::within(&checkout, &self.env, args);
        let head = Oid(within(&["rev-parse", "--verify", "HEAD"]).text().await?);
        let folder = TempFolder::within(temp)?;
        let index = folder.join("index");
        copy_index(&checkout.join(within(&["rev-parse", "--git-path", "index"]).text().await?), &index)?;

        let git = |args: &[&str]| within(args).env("GIT_INDEX_FILE", index.to_string_lossy());
        git(&["add", "--update"]).run().await?;
        let new = git(&["ls-files", "-z", "--others", "--exclude-standard", "--", "."]);
        let new = new.args(private.iter().map(|pattern| format!(":(exclude,glob){pattern}"))).bytes().await?;
        git(&["update-index", "-z", "--add", "--stdin"]).input(new).run().await?;
        let tree = Oid(git(&["write-tree"]).text().await?);
        if tree == self.tree_of(&head).await? {
            return Ok((head.clone(), head));
        }
        let edited = self.private_commit(&tree, &[&head], "Uncommitted edits").await?;
        Ok((head, edited))
    }
}
