//! What the tries at one check add up to: a pass, or a failure that is new, old or flaky.

use std::collections::{BTreeMap, BTreeSet};

use globset::GlobSet;
use reeve_contracts::{CheckStatus, FailureKind, TestFailure, TestSummary};

const MAX_LISTED: usize = 50;

/// A JUnit report.
#[derive(Clone, Debug, Default)]
pub struct Tests {
    pub passed: BTreeSet<String>,
    /// Each with its message.
    pub failed: BTreeMap<String, String>,
    pub skipped: u32,
    /// Passed or failed.
    pub ran: usize,
}

/// One run of one check on one tree.
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    /// Passed, failed, timed out or not run, by its exit.
    pub status: CheckStatus,
    pub tests: Option<Tests>,
    pub took_ms: u64,
    /// Of a failure: see [`super::unmended::complaints`].
    pub complaints: BTreeSet<String>,
}

impl Attempt {
    fn failing(&self) -> impl Iterator<Item = &String> {
        self.tests.iter().flat_map(|tests| tests.failed.keys())
    }

    /// A report with a failure in it outweighs an exit of 0.
    pub fn passed(&self) -> bool {
        self.status == CheckStatus::Passed && self.failing().next().is_none()
    }

    pub fn failed(&self) -> bool {
        !self.passed() && matches!(self.status, CheckStatus::Passed | CheckStatus::Failed)
    }

    /// Whether it passed, but for tests in quarantine.
    pub fn is_clean(&self, quarantine: &GlobSet) -> bool {
        self.passed()
            || (self.failed()
                && self.failing().next().is_some()
                && self.failing().all(|name| quarantine.is_match(name)))
    }
}

/// All that is known of one check.
#[derive(Clone, Debug, Default)]
pub struct Tries {
    pub name: String,
    /// Given with `--check`: no failure of it is excused.
    pub required: bool,
    pub wants_report: bool,
    /// On the tree that would land.
    pub merged: Vec<Attempt>,
    pub target: Vec<Attempt>,
}

pub struct Assessment {
    pub status: CheckStatus,
    pub tests: Option<TestSummary>,
    /// It is flaky in a way that is quarantined, or that the target has shown too.
    pub excused: bool,
}

impl Tries {
    pub fn assess(&self, quarantine: &GlobSet) -> Assessment {
        use CheckStatus::*;
        let Some(first) = self.merged.first() else {
            return Assessment { status: NotRun, tests: None, excused: false };
        };
        let failures = self.failures(quarantine);
        let has = |kind| failures.iter().any(|failure| failure.kind == kind);
        // A failure that the report does not account for is judged by exit codes alone.
        let by_test = self.merged.iter().all(|it| it.passed() || (it.failed() && it.failing().next().is_some()));
        let status = match first.status {
            _ if first.passed() => Passed,
            _ if !first.failed() => first.status,
            _ if self.required || (by_test && has(FailureKind::New)) => Failed,
            _ if by_test && has(FailureKind::Old) => FailingOnTarget,
            _ if by_test || self.merged.iter().any(Attempt::passed) => Flaky,
            // The target's tests ran and some failed, whereas here none ran at all.
            _ if self.target.iter().any(|it| it.failing().next().is_some()) && first.failing().next().is_none() => {
                Failed
            }
            _ if !self.target.is_empty() && self.target.iter().all(Attempt::failed) => FailingOnTarget,
            _ => Failed,
        };
        let varies = |fails: &dyn Fn(&Attempt) -> bool| {
            self.target.iter().any(fails) && self.target.iter().any(|it| (it.passed() || it.failed()) && !fails(it))
        };
        let known = |failure: &TestFailure| {
            failure.kind == FailureKind::Quarantined || varies(&|it| it.failing().any(|name| *name == failure.name))
        };
        let excused = status == Flaky
            && (quarantine.is_match(&self.name)
                || if by_test { failures.iter().all(known) } else { varies(&Attempt::failed) });
        let tests = first.tests.as_ref().map(|tests| TestSummary {
            passed: tests.passed.len() as u32,
            failed: tests.failed.len() as u32,
            skipped: tests.skipped,
            failures: failures.into_iter().take(MAX_LISTED).collect(),
        });
        Assessment { status, tests, excused }
    }

    fn failures(&self, quarantine: &GlobSet) -> Vec<TestFailure> {
        let reports = || self.merged.iter().filter_map(|it| it.tests.as_ref());
        let failed: BTreeMap<_, _> = reports().flat_map(|tests| &tests.failed).collect();
        let failure = |(name, message): (&String, &String)| {
            let fails_there = |it: &Attempt| it.failing().any(|other| other == name);
            let kind = match () {
                _ if self.required => FailureKind::New,
                _ if quarantine.is_match(name) => FailureKind::Quarantined,
                _ if reports().any(|tests| tests.passed.contains(name)) => FailureKind::Flaky,
                _ if self.target.iter().any(fails_there) => FailureKind::Old,
                _ => FailureKind::New,
            };
            TestFailure { name: name.clone(), kind, message: message.clone() }
        };
        let mut failures: Vec<_> = failed.into_iter().map(failure).collect();
        failures.sort_by_key(|failure| failure.kind);
        failures
    }

    /// It exited with 0 and left no report, as a process does that is made to exit early.
    pub fn lacks_report(&self) -> bool {
        self.wants_report && self.merged.first().is_some_and(|first| first.passed() && first.tests.is_none())
    }

    pub fn has_skips(&self) -> bool {
        self.merged.first().and_then(|first| first.tests.as_ref()).is_some_and(|tests| tests.skipped > 0)
    }

    /// How many fewer tests ran than on the target, where more are skipped.
    pub fn newly_skipped(&self) -> Option<usize> {
        let (here, there) =
            (self.merged.first()?.tests.as_ref()?, self.target.iter().find_map(|it| it.tests.as_ref())?);
        (here.skipped > there.skipped && here.ran < there.ran).then(|| there.ran - here.ran)
    }

    pub fn target_has_report(&self) -> bool {
        self.target.iter().any(|attempt| attempt.tests.is_some())
    }
}
