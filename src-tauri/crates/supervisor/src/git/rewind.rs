//! Making a worktree's files those of another tree, leaving alone all that git does not track.

use std::collections::HashSet;
use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Oid, Result};
use reeve_core::gate::some_of;

use walkdir::WalkDir;

use super::capture::Source;
use super::os_path;
use crate::folders::TempFolder;

/// Safe to repeat. The worktree's own index stays as it is. A new submodule gets an empty folder, without which it
/// would count as removed.
const MOVE: &str = r#"changed() { git diff-tree -r -z --no-renames --ignore-submodules=all --name-only --diff-filter="$1" "$KNOWN" "$TO"; }
changed D | xargs -0 sh -c 'for file; do rm -f -- "$file" || exit 255; rmdir -p -- "./${file%/*}" 2>/dev/null; done; true' sh &&
git read-tree "$TO" && changed d | git checkout-index --force -z --stdin &&
git diff-tree -r -z --no-renames --ignore-submodules=none --name-only --diff-filter=A "$KNOWN" "$TO" |
    xargs -0 sh -c 'for file; do [ -e "$file" ] || [ -L "$file" ] || mkdir -p -- "$file"; done' sh"#;

impl Source<'_> {
    /// `from` is what the folder holds now.
    pub async fn move_files(&self, from: &Oid, to: &Oid) -> Result<()> {
        let changes = self.repo.changes(from, to, false).await?;
        let going: HashSet<_> = changes
            .iter()
            .filter(|it| it.old.is_some())
            .map(|it| self.sandbox.work().join(os_path(&it.path)))
            .collect();
        let added =
            changes.iter().filter(|it| it.old.is_none() && it.new.as_ref().is_some_and(|blob| blob.mode != "160000"));
        // Git clears the way by force: a file where a folder must be, and a folder with all in it where a file must be.
        let in_the_way = |path: &Path| {
            let place = self.sandbox.work().join(path);
            let above = place
                .ancestors()
                .take(path.iter().count())
                .filter(|it| it.symlink_metadata().is_ok_and(|it| !it.is_dir()))
                .last();
            let there = WalkDir::new(above.unwrap_or(&place)).follow_root_links(false).into_iter().flatten();
            there.filter(|entry| !entry.file_type().is_dir()).any(|entry| !going.contains(entry.path()))
        };
        let unsaved: Vec<_> = added.filter(|it| in_the_way(os_path(&it.path))).map(|it| it.path_text()).collect();
        if !unsaved.is_empty() {
            let message = format!(
                "That would overwrite what no checkpoint holds, at {}",
                some_of(unsaved.iter().map(String::as_str))
            );
            return Err(ApiError::new(ErrorCode::WrongState, message)
                .hint("Nothing was changed. Move it out of the way first."));
        }
        self.run(&format!("TO={to}\n{MOVE}"), from, &TempFolder::within(&self.temp)?).await.map(drop)
    }
}
