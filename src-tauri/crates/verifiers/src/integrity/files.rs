//! Tests lost by the file: moved where no runner looks, cut from a module tree, or given other recorded output.

use std::collections::HashSet;

use super::Parsed;
use crate::report::Rule;
use crate::syntax::Language;
use crate::{FileChange, Report, Side, among, paths, pattern};

pub(super) fn inspect(changes: &[FileChange], old: &[Parsed], new: &[Parsed], report: &mut Report) {
    let moved: HashSet<&str> =
        changes.iter().filter(|change| change.old_path.is_some()).map(|change| &*change.path).collect();
    for change in changes {
        let before = change.path_before();
        if paths::is_test_data(before) && change.old.exists() {
            recorded_output(change, report);
        } else if paths::is_test_file(before) && paths::leaves_discovery(before, &change.path) {
            let message = format!("Test runners find {before}, but not this name.");
            report.add(Rule::TEST_UNDISCOVERED, &change.path, None, message, before);
        } else if paths::is_test_file(before) && !change.new.exists() {
            if Language::of(before).is_none() {
                report.add(Rule::TEST_REMOVED, before, None, "This test file was removed.", "");
            } else if paths::file_name(before) == "__init__.py" && !neighbour_left(changes, before) {
                report.add(
                    Rule::TEST_UNDISCOVERED,
                    before,
                    None,
                    "Without this file, unittest does not look in its folder.",
                    "",
                );
            }
        }
    }

    let module = |path: &str| module_name(path).to_string();
    let gone = changes.iter().filter(|change| !change.new.exists() || moved.contains(&*change.path));
    let gone: HashSet<String> = gone.map(|change| module(change.path_before())).collect();
    let declared: HashSet<(&str, &str)> =
        new.iter().flat_map(|parsed| modules(parsed).map(|at| (parsed.path, parsed.tree.at(at)))).collect();
    let names: HashSet<&str> = declared.iter().map(|(_, name)| *name).collect();
    for parsed in old {
        for at in modules(parsed).filter(|at| parsed.is_test[*at] && parsed.tree.at(at + 1) == ";") {
            let name = parsed.tree.at(at);
            let is_shared = among(name, "common util utils helpers support");
            if !declared.contains(&(parsed.path, name)) && !gone.contains(name) && !is_shared {
                let message = format!("Without this line, the tests in module `{name}` are not built.");
                report.add(
                    Rule::TEST_UNDISCOVERED,
                    parsed.path,
                    Some(parsed.tree.tokens[at].line),
                    message,
                    parsed.tree.quote(at),
                );
                report.gone(true);
            }
        }
    }
    for change in changes.iter().filter(|change| !change.old.exists() || change.old_path.is_some()) {
        let path = &change.path;
        let is_target = paths::folders(path).next() == Some("tests") && !path.contains("src/")
            || paths::file_name(path) == "main.rs";
        let has_tests = || change.old_path.is_some() || change.new.lines().any(|(_, line)| line.contains("#[test]"));
        let was_module = change.old_path.as_ref().is_some_and(|old| {
            module_name(old) == module_name(path)
                && (old.contains("src/") || paths::folders(old).next() != Some("tests"))
        });
        if path.ends_with(".rs")
            && paths::is_test_file(path)
            && !paths::is_test_data(path)
            && !is_target
            && !was_module
            && !names.contains(module_name(path))
            && has_tests()
            && !paths::folders(path).any(|folder| among(folder, "ui fixtures compile-fail"))
        {
            report.add(
                Rule::TEST_UNDISCOVERED,
                path,
                None,
                "No `mod` line in this change names this file, so its tests are not built.",
                "",
            );
        }
    }
}

fn neighbour_left(changes: &[FileChange], package: &str) -> bool {
    let folder = package.trim_end_matches("__init__.py");
    let left = |change: &FileChange| !change.new.exists() || change.old_path.is_some();
    changes
        .iter()
        .take(2000)
        .any(|change| left(change) && change.path_before() != package && change.path_before().starts_with(folder))
}

fn module_name(path: &str) -> &str {
    let stem = paths::file_name(path).trim_end_matches(".rs");
    if stem == "mod" { paths::folders(path).next().unwrap_or(stem) } else { stem }
}

/// The places of the names after `mod`.
fn modules<'a>(parsed: &'a Parsed) -> impl Iterator<Item = usize> + 'a {
    let tree = &parsed.tree;
    (1..tree.tokens.len()).filter(move |at| tree.language == Language::Rust && tree.at(at - 1) == "mod")
}

fn recorded_output(change: &FileChange, report: &mut Report) {
    if paths::is_prose(&change.path) && !pattern!("testdata|golden|expected|fixture|snap").is_match(&change.path) {
        return;
    }
    let is_output = pattern!(r"golden|expected|\.(?:out|stdout|stderr)$").is_match(&change.path);
    let (removed, added) = (change.removed_lines(), change.added_lines());
    let same_lines = || change.old.lines().map(|(_, line)| line).eq(change.new.lines().map(|(_, line)| line));
    if !removed.is_empty() || change.is_opaque() || change.new == Side::Absent || (is_output && !same_lines()) {
        let line = added.first().or(removed.first());
        let message = "Data or recorded output that tests rely on has changed.";
        report.add(
            Rule::EXPECTATION_CHANGED,
            &change.path,
            line.map(|(number, _)| *number),
            message,
            line.map_or("", |(_, text)| text),
        );
        report.gone(added.is_empty());
    }
}
