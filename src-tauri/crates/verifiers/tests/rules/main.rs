//! Each edit is judged twice: from whole files, as in a repository, and from a patch's hunks alone.
#![cfg(test)]

mod go;
mod java;
mod javascript;
mod limits;
mod patches;
mod policy;
mod python;
mod rust;
mod shell;

use reeve_verifiers::{Check, Context, FileChange, Report, Side, inspect, is_test_file, parse_patch};

/// The rule that must be among the findings, or nothing if there must be none; what to replace; and with what.
type Edit = (&'static str, &'static str, &'static str);

fn change(path: &str, old: &str, new: &str) -> FileChange {
    let side = |text: &str| if text.is_empty() { Side::Absent } else { Side::Whole(text.into()) };
    FileChange { path: path.into(), old_path: None, old: side(old), new: side(new) }
}

fn renamed(old: &str, new: &str, text: &str) -> FileChange {
    FileChange { old_path: Some(old.into()), ..change(new, text, text) }
}

fn as_hunks(path: &str, old: &str, new: &str) -> Vec<FileChange> {
    let path = Some(path.as_ref());
    let mut patch = git2::Patch::from_buffers(old.as_bytes(), path, new.as_bytes(), path, None).unwrap();
    parse_patch(&patch.to_buf().unwrap()).unwrap()
}

fn rules(report: &Report) -> Vec<&'static str> {
    report.findings.iter().map(|finding| finding.rule).collect()
}

fn found(changes: &[FileChange]) -> Vec<&'static str> {
    rules(&inspect(changes, &Context::default()))
}

/// Tries each edit on one of `files`. A rule that ends in `*` needs more than the hunks show.
fn judge(files: &[(&str, &str)], edits: &[Edit]) {
    let mut wrong = Vec::new();
    for (rule, from, to) in edits {
        let (path, old) = files.iter().find(|(_, text)| text.contains(from)).unwrap_or_else(|| panic!("no {from}"));
        let new = old.replacen(from, to, 1);
        let checks = vec![Check { name: "test".into(), run: "sh ./run.sh && make unit && ruff check calc.py".into() }];
        let bare = Context { checks, ..Context::default() };
        let tests = files.iter().filter(|(other, _)| other != path && is_test_file(other));
        let full =
            Context { tests: tests.map(|(path, text)| (path.to_string(), text.to_string())).collect(), ..bare.clone() };
        let mut reports = vec![("whole", inspect(&[change(path, old, &new)], &full))];
        if !rule.ends_with('*') {
            reports.push(("hunks", inspect(&as_hunks(path, old, &new), &bare)));
        }
        for (mode, report) in reports {
            let (rule, got) = (rule.trim_end_matches('*'), rules(&report));
            if (if rule.is_empty() { !got.is_empty() } else { !got.contains(&rule) })
                || report.unsupported.iter().any(|path| path != "run.sh")
            {
                wrong
                    .push(format!("{mode}: wanted [{rule}], got {got:?} {:?}: {from:?} -> {to:?}", report.unsupported));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
