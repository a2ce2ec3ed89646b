//! Which checks a change must pass, and which of them now.

use reeve_contracts::{Check, CheckStatus, CheckWhen, Result};

use crate::risk::{Touched, matcher};

#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    /// `None` to skip nothing for its paths.
    pub files: Option<&'a [Touched]>,
    /// A landing may follow, and is judged again if a check is left for it.
    pub may_defer: bool,
    pub criteria: &'a [String],
}

/// The patterns that take paths in, and those after a `!`, which leave them out again.
pub fn split(paths: &[String]) -> (Vec<&str>, Vec<&str>) {
    let taken = paths.iter().map(String::as_str).filter(|path| !path.starts_with('!'));
    (taken.collect(), paths.iter().filter_map(|path| path.strip_prefix('!')).collect())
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

    fn touches(&self, paths: &[String]) -> Result<bool> {
        let Some(files) = self.files.filter(|_| !paths.is_empty()) else { return Ok(true) };
        let (taken, left_out) = split(paths);
        let (taken, left_out) = (matcher(taken)?, matcher(left_out)?);
        let counts = |path| (taken.is_empty() || taken.is_match(path)) && !left_out.is_match(path);
        Ok(files.iter().flat_map(Touched::paths).any(counts))
    }
}
