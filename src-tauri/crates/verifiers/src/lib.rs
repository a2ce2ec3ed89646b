//! The gate's static rules, as pure functions of a change: no file, process or clock.

mod change;
mod form;
mod integrity;
mod manifest;
mod patch;
mod paths;
mod policy;
mod report;
mod shell;
mod splice;
mod suite;
mod syntax;

pub use change::{FileChange, Hunk, MAX_TEXT_BYTES, Side};
pub use patch::{MAX_PATCH_BYTES, parse_patch};
pub use paths::{is_test_file, tests_worth_reading};
pub use policy::secrets::first_credential;
pub use report::{AddedTest, Effect, Finding, INTEGRITY_RULES, Report};
pub use shell::{command_patterns, is_ordinary_path};
pub use splice::splice_tests;

/// What the rules know beyond the change. All of it may be empty.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub checks: Vec<Check>,
    /// Globs of files that may hold credentials.
    pub secret_paths: Vec<String>,
    /// Values that look like credentials and are none.
    pub secret_values: Vec<String>,
    /// Globs that the change should stay within. With none, it may touch anything.
    pub scope: Vec<String>,
    /// Path and text of unchanged test files, as chosen by [`tests_worth_reading`].
    pub tests: Vec<(String, String)>,
    /// Name and text of the [`TASK_FILES`] that the project has.
    pub tasks: Vec<(String, String)>,
}

/// Where a check such as `npm test` finds what it is to run.
pub const TASK_FILES: &[&str] = &["package.json", "Makefile", "makefile", "GNUmakefile", "justfile"];

#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    /// A shell line.
    pub run: String,
}

/// Applies every static rule.
pub fn inspect(changes: &[FileChange], context: &Context) -> Report {
    let mut report = Report::default();
    form::inspect(changes, &mut report);
    integrity::inspect(changes, context, &mut report);
    policy::inspect(changes, context, &mut report);
    report.finish();
    report
}

/// A regular expression of this crate's own, compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        #[allow(clippy::expect_used, reason = "the pattern is a constant")]
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// Whether `word` is in a list that is separated by spaces.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|entry| entry == word.as_bytes())
}
