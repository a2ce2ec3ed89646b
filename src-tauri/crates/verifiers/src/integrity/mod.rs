//! Whether the checks still prove what they proved before the change.

mod assertions;
mod checks;
mod compare;
mod files;
mod gaming;
mod mocks;
mod pairing;
mod special_cases;

use crate::report::Rule;
use crate::suite::{self, Unit, discover};
use crate::syntax::{Language, Tree};
use crate::{Context, FileChange, Report, Side, paths};

/// Code beyond this much in one change is not parsed.
const MAX_CODE_BYTES: u64 = 16 << 20;

/// One side of a file, or of a hunk.
struct Parsed<'a> {
    /// After the change, on both sides.
    path: &'a str,
    tree: Tree,
    /// For each token, whether it is test code.
    is_test: Vec<bool>,
}

impl<'a> Parsed<'a> {
    fn of(path: &'a str, own_path: &str, side: &Side) -> Option<Vec<Self>> {
        let Some(language) = Language::of(own_path) else { return Some(Vec::new()) };
        let parsed = |tree| Self { path, is_test: discover::test_code(own_path, &tree), tree };
        Some(Tree::of(language, side)?.into_iter().map(parsed).collect())
    }
}

fn units<'a>(side: &'a [Parsed]) -> Vec<Unit<'a>> {
    side.iter().flat_map(|parsed| suite::read(parsed.path, &parsed.tree, &parsed.is_test)).collect()
}

pub fn inspect(changes: &[FileChange], context: &Context, report: &mut Report) {
    let (old, new) = parse(changes, report);
    let (old_units, new_units) = (units(&old), units(&new));
    files::inspect(changes, &old, &new, report);
    compare::inspect(&old_units, &new_units, &assertions::Renames::of(&old, &new), report);
    mocks::inspect(&old_units, &new_units, report);
    gaming::inspect(&old, &new, report);
    special_cases::inspect((&old, &new), (&old_units, &new_units), context, report);
    checks::inspect(changes, context, report);
}

fn parse<'a>(changes: &'a [FileChange], report: &mut Report) -> (Vec<Parsed<'a>>, Vec<Parsed<'a>>) {
    let (mut old, mut new, mut bytes) = (Vec::new(), Vec::new(), 0);
    // Tests first, so that a flood of other code cannot use up the allowance.
    let (tests, others): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| paths::is_test_file(change.path_before()));
    for change in tests.into_iter().chain(others) {
        let (path, names) = (change.path.as_str(), [change.path_before(), change.path.as_str()]);
        report.test_files.extend(names.into_iter().filter(|name| paths::is_test_file(name)).map(String::from));
        if names.iter().all(|name| paths::is_test_data(name)) {
            continue;
        }
        if names.iter().all(|name| Language::of(name).is_none()) {
            report.unsupported.extend(paths::is_code(path).then(|| path.into()));
            continue;
        }
        bytes += if change.is_opaque() { 0 } else { change.old.bytes() + change.new.bytes() };
        let read = |own_path, side| (bytes <= MAX_CODE_BYTES).then(|| Parsed::of(path, own_path, side))?;
        let Some((before, after)) = read(names[0], &change.old).zip(read(path, &change.new)) else {
            report.unsupported.insert(path.into());
            let had_tests =
                paths::is_test_file(names[0]) || change.old.lines().any(|(_, line)| line.contains("#[test]"));
            if had_tests && change.old.exists() {
                report.add(
                    Rule::TEST_CHANGED,
                    path,
                    None,
                    "These tests changed, and could not be parsed to compare them.",
                    "",
                );
            } else if change.new.exists() {
                let message = "This code is too large, too deep or not text, so no rule could read it.";
                report.add(Rule::CODE_UNREAD, path, None, message, "");
            }
            continue;
        };
        let both = || before.iter().chain(&after);
        if both().any(|parsed| parsed.tree.has_errors && parsed.tree.heading.is_none()) {
            report.unsupported.insert(path.into());
        } else if paths::is_test_file(names[0]) || paths::is_test_file(path) {
            report.understood.insert(path.into());
        }
        if !paths::is_test_file(path)
            && both().any(|parsed| parsed.tree.language == Language::Rust && parsed.is_test.contains(&true))
        {
            report.inline_test_files.insert(path.into());
        }
        old.extend(before);
        new.extend(after);
    }
    (old, new)
}
