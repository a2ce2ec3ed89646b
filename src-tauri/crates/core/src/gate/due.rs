//! Which checks a change must pass, and which of them now.

use reeve_contracts::{Check, CheckStatus, CheckWhen, Result};

use crate::risk::{Touched, matcher};

#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    /// `None` to skip nothing for its paths.
    pub files: Option<&'a [Touched]>,
    /// Every path of the merged tree, if they are at hand.
    pub tree: Option<&'a [String]>,
    /// A landing may follow, and is judged again if a check is left for it.
    pub may_defer: bool,
    pub criteria: &'a [String],
}

/// Whether a check's `paths` take a file in. The last that matches decides, and one after a `!` leaves it out. A list
/// that begins by leaving out starts from everything.
fn selection(paths: &[String]) -> Result<impl Fn(&str) -> bool> {
    let takes = |path: &String| !path.starts_with('!');
    let group = |alike: &[String]| Ok((alike.iter().all(takes), matcher(alike.iter().map(|path| pattern(path)))?));
    let groups = paths.chunk_by(|one, next| takes(one) == takes(next)).map(group).collect::<Result<Vec<_>>>()?;
    let otherwise = !paths.first().is_some_and(takes);
    Ok(move |path: &str| groups.iter().rfind(|(_, set)| set.is_match(path)).map_or(otherwise, |(is_in, _)| *is_in))
}

/// One of a check's `paths`, without its `!`.
pub fn pattern(path: &str) -> &str {
    match path.strip_prefix('!').unwrap_or(path) {
        "." | "./" | "/" => "*",
        other => other,
    }
}

impl Occasion<'_> {
    /// Pending if it is due; otherwise skipped or deferred.
    pub fn status_of(&self, check: &Check) -> Result<CheckStatus> {
        // Only a check that ran can close a criterion.
        let is_named = self.criteria.iter().any(|text| text.contains(&check.name) || text.contains(&check.run));
        Ok(if !is_named && !self.touches(&check.paths)? {
            CheckStatus::Skipped
        } else if check.when == CheckWhen::Land && self.may_defer && self.criteria.is_empty() {
            CheckStatus::Deferred
        } else {
            CheckStatus::Pending
        })
    }

    /// A misspelt path, or a folder that has moved, would otherwise skip its check for ever without a word.
    pub fn why_skipped(&self, check: &Check) -> Result<&'static str> {
        let is_in = selection(&check.paths)?;
        Ok(match self.tree.is_none_or(|tree| tree.iter().any(|path| is_in(path))) {
            true => "none of its paths is touched",
            false => "none of its paths is touched, and they match no file at all",
        })
    }

    fn touches(&self, paths: &[String]) -> Result<bool> {
        let Some(files) = self.files.filter(|_| !paths.is_empty()) else { return Ok(true) };
        Ok(files.iter().flat_map(Touched::paths).any(selection(paths)?))
    }
}
