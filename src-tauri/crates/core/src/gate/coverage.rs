//! Tying each acceptance criterion to a check or a test that the supervisor saw pass.
//!
//! Invariant: nothing that the agent says goes in, so no report can close a criterion.

use std::collections::BTreeSet;

use reeve_contracts::{CheckKind, CheckStatus, Criterion};

use super::Evidence;

const MAX_CITED: usize = 5;
const FILLER: &str = "a an and any are as at be by can do does for from has have if in into is it its must of on or should \
    test tests that the their then this to when will with";

pub fn criteria(evidence: &Evidence) -> Vec<Criterion> {
    let checks =
        evidence.checks.iter().filter(|check| check.kind == CheckKind::Check && !check.status.is_passed_over());
    let passed: Vec<_> = checks.clone().filter(|check| check.status == CheckStatus::Passed).collect();
    let all_pass = !passed.is_empty() && checks.count() == passed.len();
    let reported =
        evidence.tries.iter().filter_map(|tries| tries.merged.first()?.tests.as_ref()).flat_map(|tests| &tests.passed);
    // With no report, a new test is known to have run only by its failing on the old source.
    let is_proven = all_pass && evidence.cross.new_tests_fail == Some(true) && reported.clone().next().is_none();
    let proven = evidence.reading.added_tests.iter().filter(|_| is_proven);
    let is_hollow = |test: &String| evidence.reading.hollow_tests.iter().any(|name| test.ends_with(name));
    let tests: BTreeSet<_> = reported.chain(proven).filter(|test| !is_hollow(test)).collect();

    let tie = |text: &String| {
        let wanted = words(text);
        let is_about_passing = wanted
            .iter()
            .all(|word| ["all", "check", "exist", "green", "pass", "still", "succe", "suite"].contains(&word.as_str()));
        let names =
            |name: &str| text.trim() == name || text.contains(&format!("`{name}`")) || is_only_passing(text, name);
        let by_check =
            passed.iter().filter(|check| names(&check.name) || names(&check.run) || (is_about_passing && all_pass));
        let by_test = tests.iter().filter(|test| names(test) || describes(&wanted, test));
        let cited = by_check
            .map(|check| format!("Check {} passes", check.name))
            .chain(by_test.map(|test| format!("Test {test} passes")));
        Criterion { text: text.clone(), evidence: cited.take(MAX_CITED).collect() }
    };
    evidence.criteria.iter().map(tie).collect()
}

/// Such as "lint passes".
fn is_only_passing(text: &str, name: &str) -> bool {
    text.contains(name)
        && words(&text.replace(name, " "))
            .iter()
            .all(|word| ["check", "clean", "green", "pass", "still", "succe"].contains(&word.as_str()))
}

/// Whether a test's name has two thirds of the criterion's words, and says no more "no" than it does.
fn describes(wanted: &BTreeSet<String>, test: &str) -> bool {
    let (has, negations) = (words(test), ["no", "not", "never"]);
    let denies = |words: &BTreeSet<String>| negations.iter().any(|word| words.contains(*word));
    !wanted.is_empty() && wanted.intersection(&has).count() * 3 >= wanted.len() * 2 && denies(wanted) == denies(&has)
}

/// Of prose or of identifiers, cut to a stem.
fn words(text: &str) -> BTreeSet<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    let stem = |word: &str| {
        let cut = ["ing", "ed", "es", "s", "e"]
            .iter()
            .find_map(|end| word.strip_suffix(end).filter(|rest| rest.len() >= 3 && !word.ends_with("ss")));
        cut.unwrap_or(word).chars().take(5).collect::<String>()
    };
    let parts = spaced.split(|letter: char| !letter.is_alphanumeric());
    parts
        .filter(|word| !word.is_empty() && !FILLER.split_whitespace().any(|filler| filler == *word))
        .map(stem)
        .collect()
}
