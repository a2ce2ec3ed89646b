//! What a path says about its file.

use std::collections::HashSet;

use crate::syntax::Language;
use crate::{among, pattern};

const MAX_TESTS_READ: usize = 40;

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub(crate) fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

pub(crate) fn is_prose(path: &str) -> bool {
    among(extension(path), "md mdx markdown rst adoc")
}

pub(crate) fn is_code(path: &str) -> bool {
    let others = "c h cc cpp cxx hpp cs kt kts scala groovy swift m mm rb php pl lua ex exs erl hs ml clj dart zig \
                  nim jl r sh bash bats ps1 vue svelte fs vb";
    Language::of(path).is_some() || among(extension(path), others)
}

fn in_test_folder(path: &str) -> bool {
    folders(path).any(|folder| among(folder, "test tests __tests__ spec e2e"))
}

fn has_test_name(path: &str) -> bool {
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let ends = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    match Language::of(path) {
        Some(Language::Go) => ends(&["_test"]) && !stem.starts_with(['_', '.']),
        Some(Language::Python) => stem.starts_with("test_") || ends(&["_test"]) || among(stem, "test tests"),
        Some(Language::Java) => ends(&["Test", "Tests", "TestCase", "IT"]) || stem.starts_with("Test"),
        Some(Language::Rust) => ends(&["_test", "_tests"]) || among(stem, "test tests"),
        Some(_) => {
            ends(&[".test", ".spec", "_test", "-test", ".test-d"]) || stem.starts_with("test-") || stem == "test"
        }
        None => is_code(path) && (stem.starts_with("test_") || ends(&["_test", "_spec", ".test", ".spec", "Test"])),
    }
}

/// Whether the file holds tests, their helpers or their data.
pub fn is_test_file(path: &str) -> bool {
    let is_product = Language::of(path) == Some(Language::Java) && path.contains("src/main/");
    !is_product
        && (has_test_name(path) || in_test_folder(path) || is_test_data(path) || file_name(path) == "conftest.py")
}

/// Input for tests or their recorded output, even if it looks like code.
pub(crate) fn is_test_data(path: &str) -> bool {
    among(extension(path), "snap golden ambr")
        || folders(path).any(|folder| among(folder, "testdata __snapshots__ __fixtures__"))
        || (in_test_folder(path) && !is_code(path))
}

/// Whether a runner that found tests at `old` would likely miss them at `new`.
pub(crate) fn leaves_discovery(old: &str, new: &str) -> bool {
    let parked = |path| {
        let name = pattern!(
            r"^[._][^_]|^(?:testdata|fixtures|node_modules|old|wip|attic|manual|broken)$|disabled|skip|archive|quarantine|ignored"
        );
        folders(path).any(|folder| name.is_match(folder))
    };
    let by_name = |path| has_test_name(path) && !(extension(path) == "py" && file_name(path).matches('.').count() > 1);
    let for_platform =
        |path| pattern!(r"_(?:windows|darwin|plan9|js|wasm|freebsd|solaris|aix)_test\.go$").is_match(path);
    let is_cargo_target = |path| folders(path).next() == Some("tests") || file_name(path) == "main.rs";
    old != new
        && ((parked(new) && !parked(old))
            || match Language::of(old) {
                Some(Language::Rust) => extension(new) != "rs" || (is_cargo_target(old) && parked_module(new)),
                Some(Language::Go) => !by_name(new) || (for_platform(new) && !for_platform(old)),
                Some(Language::Python | Language::Java) => {
                    (by_name(old) && !by_name(new)) || (in_test_folder(old) && !in_test_folder(new))
                }
                _ => !by_name(new) && (by_name(old) || !in_test_folder(new) || Language::of(new).is_none()),
            })
}

/// Cargo builds these on their own, and runs no tests in them.
fn parked_module(path: &str) -> bool {
    folders(path).any(|folder| among(folder, "examples benches docs"))
}

/// `money` for `src/money.py`, `tests/test_money.py` and `MoneyTest.java`.
pub(crate) fn topic(path: &str) -> String {
    let stem = file_name(path).split('.').next().unwrap_or_default();
    let stem = if among(stem, "index mod __init__") { folders(path).next().unwrap_or(stem) } else { stem };
    let stem = stem.to_lowercase().replace(['_', '-'], "");
    stem.trim_start_matches("test").trim_end_matches("tests").trim_end_matches("test").into()
}

/// The unchanged test files, at most 40, that most likely exercise the changed source.
pub fn tests_worth_reading(all: &[impl AsRef<str>], changed: &[impl AsRef<str>]) -> Vec<String> {
    let changed: HashSet<&str> = changed.iter().map(AsRef::as_ref).collect();
    let sources = || changed.iter().filter(|path| Language::of(path).is_some() && !is_test_file(path));
    let family = |path: &str| Language::of(path).map(Language::family);
    let families: HashSet<_> = sources().map(|path| family(path)).collect();
    let topics: HashSet<_> = sources().map(|path| topic(path)).collect();
    let places: HashSet<_> = sources().flat_map(|path| folders(path)).collect();
    let mut tests: Vec<&str> = all.iter().map(AsRef::as_ref).collect();
    tests.retain(|path| {
        families.contains(&family(path)) && is_test_file(path) && !is_test_data(path) && !changed.contains(path)
    });
    tests.sort_by_cached_key(|path| {
        let shared = folders(path).filter(|folder| places.contains(folder)).count();
        (!topics.contains(&topic(path)), std::cmp::Reverse(shared), *path)
    });
    tests.into_iter().take(MAX_TESTS_READ).map(String::from).collect()
}
