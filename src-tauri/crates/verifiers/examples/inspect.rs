//! Applies the static rules to a patch, or to a repository's history, and prints a line for each finding.
//!
//!     inspect PATCH...
//!     inspect --history REPOSITORY COUNT [--hunks]

use std::error::Error;
use std::time::Instant;

use git2::{Delta, DiffFormat, Repository, Tree, TreeWalkMode, TreeWalkResult};
use reeve_verifiers::{Context, FileChange, Side, inspect, parse_patch, tests_worth_reading};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, repository, count, rest @ ..] = arguments.as_slice()
        && flag == "--history"
    {
        return history(&Repository::open(repository)?, count.parse()?, !rest.is_empty());
    }
    for path in &arguments {
        print(path, &parse_patch(&std::fs::read(path)?)?, &Context::default());
    }
    Ok(())
}

fn print(name: &str, changes: &[FileChange], context: &Context) {
    let start = Instant::now();
    let report = inspect(changes, context);
    eprintln!("{name}\t{} ms\t{:?}", start.elapsed().as_millis(), report.unsupported);
    for finding in report.findings {
        let place = format!("{}:{}", finding.path, finding.line.unwrap_or(0));
        println!("{name}\t{}\t{place}\t{}\t{}", finding.rule, finding.message, finding.evidence);
    }
}

/// The last commits that have one parent.
fn history(repository: &Repository, count: usize, from_hunks: bool) -> Result<()> {
    let mut walk = repository.revwalk()?;
    walk.push_head()?;
    let commits =
        walk.filter_map(|id| repository.find_commit(id.ok()?).ok()).filter(|commit| commit.parent_count() == 1);
    for commit in commits.take(count) {
        let tree = commit.tree()?;
        let mut diff = repository.diff_tree_to_tree(Some(&commit.parent(0)?.tree()?), Some(&tree), None)?;
        diff.find_similar(None)?;
        let name = &commit.id().to_string()[..12];
        if from_hunks {
            let mut patch = Vec::new();
            diff.print(DiffFormat::Patch, |_, _, line| {
                patch.extend(u8::try_from(line.origin()).ok().filter(|origin| b"+- ".contains(origin)));
                patch.extend(line.content());
                true
            })?;
            print(name, &parse_patch(&patch)?, &Context::default());
            continue;
        }
        let side = |file: git2::DiffFile| {
            repository.find_blob(file.id()).map_or(Side::Absent, |blob| Side::from_bytes(blob.content()))
        };
        let path = |file: git2::DiffFile| String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned();
        let change = |delta: git2::DiffDelta| FileChange {
            path: path(delta.new_file()),
            old_path: (delta.status() == Delta::Renamed).then(|| path(delta.old_file())),
            old: side(delta.old_file()),
            new: side(delta.new_file()),
        };
        let changes: Vec<FileChange> = diff.deltas().map(change).collect();
        print(name, &changes, &Context { tests: unchanged_tests(repository, &tree, &changes)?, ..Context::default() });
    }
    Ok(())
}

fn unchanged_tests(repository: &Repository, tree: &Tree, changes: &[FileChange]) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
        all.push(format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes())));
        TreeWalkResult::Ok
    })?;
    let changed: Vec<&str> = changes.iter().map(|change| change.path.as_str()).collect();
    let read = |path: String| {
        let blob = repository.find_blob(tree.get_path(path.as_ref()).ok()?.id()).ok()?;
        Some((path, String::from_utf8_lossy(blob.content()).into_owned()))
    };
    Ok(tests_worth_reading(&all, &changed).into_iter().filter_map(read).collect())
}
