//! What a workspace does not want in any change.

pub mod dependencies;
pub mod secrets;

use globset::GlobSet;

use crate::report::Rule;
use crate::{Context, FileChange, Report};

pub fn inspect(changes: &[FileChange], context: &Context, report: &mut Report) {
    secrets::inspect(changes, &globs(&context.secret_paths), &context.secret_values, report);
    dependencies::inspect(changes, report);
    if !context.scope.is_empty() {
        let scope = globs(&context.scope);
        for path in
            changes.iter().flat_map(|change| [change.path_before(), &change.path]).filter(|path| !scope.is_match(path))
        {
            report.add(
                Rule::OUT_OF_SCOPE,
                path,
                None,
                "This file is outside the run's scope.",
                &context.scope.join(", "),
            );
        }
    }
}

/// Both lists grant something, so one that is malformed grants nothing.
fn globs(patterns: &[String]) -> GlobSet {
    reeve_core::risk::matcher(patterns).unwrap_or_default()
}
