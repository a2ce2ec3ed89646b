//! What no change should hold: an unfinished merge, build output or a huge file.

use std::collections::HashSet;

use crate::report::Rule;
use crate::syntax::tokens::Kind;
use crate::syntax::{Language, Tree};
use crate::{FileChange, Report, Side, among, paths, pattern};

const HUGE_BYTES: u64 = 5 << 20;

pub fn inspect(changes: &[FileChange], report: &mut Report) {
    // A project that already tracks such a folder means to.
    let tracked: HashSet<&str> =
        changes.iter().filter(|change| change.old.exists()).filter_map(|change| output(change.path_before())).collect();
    let mut reported = HashSet::new();
    for change in changes {
        let path = change.path.as_str();
        if let Some((line, marker)) = conflict_marker(change) {
            report.add(Rule::CONFLICT_MARKERS, path, Some(line), "A merge conflict was left unresolved here.", marker);
        }
        if (!change.old.exists() && !paths::is_test_data(path) || path.contains("__pycache__") && change.new.exists())
            && let Some(place) = output(path).filter(|place| !tracked.contains(place) && reported.insert(*place))
        {
            report.add(
                Rule::BUILD_OUTPUT,
                path,
                None,
                "This looks like build output or a leftover. Remove it, or have git ignore it.",
                place,
            );
        }
        if change.new.bytes() > HUGE_BYTES && change.old.bytes() <= HUGE_BYTES {
            report.add(
                Rule::HUGE_FILE,
                path,
                None,
                "This file is larger than 5 MiB.",
                &format!("{} bytes", change.new.bytes()),
            );
        }
    }
}

/// The path as far as it shows itself to be generated.
fn output(path: &str) -> Option<&str> {
    let folders = pattern!(
        r"(?:^|/)(?:node_modules|__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.venv|\.tox|\.gradle|\.next|\.nyc_output|htmlcov|[^/]+\.egg-info|target/(?:debug|release|classes|test-classes|surefire-reports)|build/(?:classes|lib|tmp))/|^dist/"
    );
    let is_leftover = among(paths::extension(path), "pyc pyo class o obj rlib rmeta orig rej swp tsbuildinfo profraw")
        || among(paths::file_name(path), ".DS_Store .coverage nohup.out npm-debug.log a.out");
    folders.find(path).map(|found| &path[..found.end()]).or(is_leftover.then_some(path))
}

fn conflict_marker(change: &FileChange) -> Option<(u32, &str)> {
    let is_marker =
        |line: &str, sign| line.strip_prefix(sign).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(' '));
    let (opens, closes) = (|line: &str| is_marker(line, "<<<<<<<"), |line: &str| is_marker(line, ">>>>>>>"));
    let path = change.path.as_str();
    // Reeve's own merge labels its markers with bare commit ids, which no example does.
    let is_reeves = |(_, line): &(u32, &str)| opens(line) && pattern!(r"^<{7} [0-9a-f]{40}").is_match(line);
    if change.new.lines().any(|line| is_reeves(&line))
        && let Some(marker) = change.added_lines().into_iter().find(is_reeves)
    {
        return Some(marker);
    }
    let is_example = among(paths::extension(path), "patch diff")
        || paths::folders(path).any(|folder| among(folder, "testdata fixtures __fixtures__"))
        || (paths::is_test_data(path) && !change.old.exists());
    if is_example || !change.new.lines().any(|(_, line)| opens(line) || closes(line)) {
        return None;
    }
    let mut markers = change.added_lines();
    let is_complete = markers.iter().any(|(_, line)| opens(line)) && markers.iter().any(|(_, line)| closes(line));
    // Alone, a row of signs may be a quotation or an ornament.
    markers.retain(|(_, line)| {
        (opens(line) || closes(line)) && (is_complete || (line.len() > 8 && Language::of(path).is_some()))
    });
    let quoted = if paths::is_prose(path) { fenced_lines(&change.new) } else { lines_in_strings(path, &change.new) };
    markers.into_iter().find(|(number, _)| !quoted.contains(number))
}

fn fenced_lines(side: &Side) -> HashSet<u32> {
    let mut fenced = false;
    let within = side.lines().filter(|(_, line)| {
        fenced ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        fenced
    });
    within.map(|(number, _)| number).collect()
}

/// Only in a test is a conflict within a string more likely a fixture than an accident.
fn lines_in_strings(path: &str, side: &Side) -> HashSet<u32> {
    let trees = Language::of(path).and_then(|language| Tree::of(language, side)).unwrap_or_default();
    let mut lines = HashSet::new();
    for tree in &trees {
        let is_test = crate::suite::discover::test_code(path, tree);
        for (token, _) in
            tree.tokens.iter().zip(is_test).filter(|(token, is_test)| *is_test && token.kind == Kind::Text)
        {
            lines.extend(token.line..=token.line.saturating_add(token.text.matches('\n').count() as u32));
        }
    }
    lines
}
