//! An agent's edits as diffs, and the reading of files that it controls.

use std::path::Path;

use reeve_contracts::FileEdit;

use crate::folders::read_regular;

/// The supervisor sees more than the agent does, so a link that leaves the worktree gives nothing.
pub fn read_within(work: &Path, path: &Path) -> Option<String> {
    read_regular(&work.join(path).canonicalize().ok().filter(|real| real.starts_with(work))?)
}

/// Relative to the worktree, if it is in there.
pub fn relative(work: &Path, path: &str) -> String {
    Path::new(path).strip_prefix(work).map_or_else(|_| path.into(), |inside| inside.to_string_lossy().into_owned())
}

pub fn between(path: String, old: &str, new: &str) -> FileEdit {
    let mut options = git2::DiffOptions::new();
    let patch = git2::Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(options.force_text(true)));
    let text = patch.and_then(|mut patch| patch.to_buf()).map(|text| String::from_utf8_lossy(&text).into_owned());
    let hunks = text.ok().and_then(|text| Some(text[text.find("\n@@")? + 1..].to_owned()));
    FileEdit { path, diff: hunks.unwrap_or_default() }
}
