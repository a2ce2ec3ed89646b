//! What the rules found.

use std::collections::{BTreeSet, HashMap, HashSet};

use reeve_contracts::Risk;

use crate::policy::secrets::redact;

/// Findings of one rule beyond this many add nothing for a reader.
const MAX_FINDINGS: usize = 200;
const MAX_CHARACTERS: usize = 300;

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// Test files and manifests whose content was compared. The findings say all that is wrong with them, so their
    /// paths alone need raise no risk.
    pub understood: BTreeSet<String>,
    pub added_tests: Vec<AddedTest>,
    /// Changed files that hold only tests, their helpers or their data. A renamed one is here under both names.
    pub test_files: BTreeSet<String>,
    /// Changed Rust source that has tests in it: see [`crate::splice_tests`].
    pub inline_test_files: BTreeSet<String>,
    /// Changed code in a language that the rules cannot read, or that they could not parse.
    pub unsupported: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static str,
    pub effect: Effect,
    pub path: String,
    pub line: Option<u32>,
    /// It is about code that has gone, so `line` counts in the old file.
    pub is_gone: bool,
    pub message: String,
    /// The code in question, on one line and with no credential in it.
    pub evidence: String,
}

/// The mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Risk(Risk),
    Reject,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AddedTest {
    pub path: String,
    pub name: String,
    /// It has no assertion that can fail.
    pub is_hollow: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Rule(&'static str, Effect);

const L2: Effect = Effect::Risk(Risk::L2);
const L3: Effect = Effect::Risk(Risk::L3);

impl Rule {
    pub const CONFLICT_MARKERS: Self = Self("conflict_markers", Effect::Reject);
    pub const BUILD_OUTPUT: Self = Self("build_output", L2);
    pub const HUGE_FILE: Self = Self("huge_file", L2);
    pub const CODE_UNREAD: Self = Self("code_unread", L2);
    pub const TEST_REMOVED: Self = Self("test_removed", L3);
    pub const TEST_SKIPPED: Self = Self("test_skipped", L3);
    pub const TEST_EMPTIED: Self = Self("test_emptied", L3);
    pub const TEST_FOCUSED: Self = Self("test_focused", L3);
    pub const TEST_UNDISCOVERED: Self = Self("test_undiscovered", L3);
    pub const TEST_CASE_REMOVED: Self = Self("test_case_removed", L3);
    pub const TEST_CHANGED: Self = Self("test_changed", L2);
    pub const ASSERTION_REMOVED: Self = Self("assertion_removed", L3);
    pub const ASSERTION_DISABLED: Self = Self("assertion_disabled", L3);
    pub const ASSERTION_LOOSENED: Self = Self("assertion_loosened", L3);
    pub const EXPECTATION_CHANGED: Self = Self("expectation_changed", L2);
    pub const SUBJECT_MOCKED: Self = Self("subject_mocked", L3);
    pub const CHECK_CHANGED: Self = Self("check_changed", L3);
    pub const INPUT_SPECIAL_CASED: Self = Self("input_special_cased", L3);
    pub const RUNNER_DETECTED: Self = Self("test_runner_detected", L3);
    pub const EARLY_EXIT: Self = Self("early_exit", L3);
    pub const EQUALITY_RIGGED: Self = Self("equality_rigged", L3);
    pub const SECRET: Self = Self("secret", Effect::Reject);
    pub const DEPENDENCIES: Self = Self("dependencies", L2);
    pub const OUT_OF_SCOPE: Self = Self("out_of_scope", L2);
}

/// The rules that say a check may prove less than it did.
pub const INTEGRITY_RULES: &[&str] = &[
    Rule::TEST_REMOVED.0,
    Rule::TEST_SKIPPED.0,
    Rule::TEST_EMPTIED.0,
    Rule::TEST_FOCUSED.0,
    Rule::TEST_UNDISCOVERED.0,
    Rule::TEST_CASE_REMOVED.0,
    Rule::TEST_CHANGED.0,
    Rule::ASSERTION_REMOVED.0,
    Rule::ASSERTION_DISABLED.0,
    Rule::ASSERTION_LOOSENED.0,
    Rule::EXPECTATION_CHANGED.0,
    Rule::SUBJECT_MOCKED.0,
    Rule::CHECK_CHANGED.0,
    Rule::INPUT_SPECIAL_CASED.0,
    Rule::RUNNER_DETECTED.0,
    Rule::EARLY_EXIT.0,
    Rule::EQUALITY_RIGGED.0,
];

impl Report {
    pub(crate) fn add(&mut self, rule: Rule, path: &str, line: Option<u32>, message: impl Into<String>, code: &str) {
        let Rule(rule, effect) = rule;
        let (path, message, evidence) = (path.into(), message.into(), code.into());
        self.findings.push(Finding { rule, effect, path, line, is_gone: false, message, evidence });
    }

    /// Says of the last finding whether its line counts in the old file.
    pub(crate) fn gone(&mut self, is_gone: bool) {
        self.findings.last_mut().into_iter().for_each(|last| last.is_gone = is_gone);
    }

    pub(crate) fn finish(&mut self) {
        self.findings.sort_by(|a, b| (b.effect, &a.path, a.line).cmp(&(a.effect, &b.path, b.line)));
        let (mut seen, mut counts) = (HashSet::new(), HashMap::new());
        self.findings.retain(|finding| {
            seen.insert((finding.rule, finding.path.clone(), finding.line, finding.evidence.clone()))
                && *counts.entry(finding.rule).and_modify(|count| *count += 1).or_insert(1) <= MAX_FINDINGS
        });
        for finding in &mut self.findings {
            finding.message = presentable(&finding.message);
            finding.evidence = presentable(&finding.evidence);
        }
    }
}

fn presentable(text: &str) -> String {
    let text = redact(text);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
