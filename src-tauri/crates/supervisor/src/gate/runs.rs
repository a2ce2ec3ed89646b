//! The commands of one pass through a checkout, and who hears of their progress.

use std::collections::BTreeSet;
use std::time::Duration;

use reeve_contracts::{Access, Check, CheckKind, CheckRun, CheckStatus, Policy, Result};
use reeve_core::gate::due::Occasion;
use reeve_core::gate::results::{Attempt, Tests};

use crate::config::policy::DEFAULT_TIMEOUT;
use crate::secrets::mask;

pub type Progress<'a> = &'a (dyn Fn(&[CheckRun]) + Sync);

/// How a command is to be run, and what its report and its output said.
#[derive(Clone, Default)]
pub struct Terms {
    pub timeout: Duration,
    pub access: Access,
    pub junit: Option<String>,
    pub lock: Option<String>,
    pub tests: Option<Tests>,
    pub complaints: BTreeSet<String>,
}

pub struct Runs<'a> {
    pub list: Vec<CheckRun>,
    pub terms: Vec<Terms>,
    progress: Progress<'a>,
}

/// A check of the policy's, or one given with `--check`, which is required.
#[derive(Clone, PartialEq)]
pub struct Planned {
    pub check: Check,
    pub required: bool,
}

pub fn planned<'a>(policy: &Policy, extra: impl IntoIterator<Item = &'a String>) -> Result<Vec<Planned>> {
    let mut all: Vec<_> = policy.checks.iter().map(|check| Planned { check: check.clone(), required: false }).collect();
    for command in extra {
        let (name, timeout_ms) = (command.clone(), DEFAULT_TIMEOUT.as_millis() as u64);
        let check = Check { name, run: mask::undo_all(command)?, timeout_ms, ..Check::default() };
        // Results are told apart by name.
        match all.iter_mut().find(|other| other.check.name == check.name) {
            Some(same) if same.check.run == check.run => same.required = true,
            Some(_) => {
                all.push(Planned { check: Check { name: format!("{command} (given)"), ..check }, required: true })
            }
            None => all.push(Planned { check, required: true }),
        }
    }
    Ok(all)
}

impl<'a> Runs<'a> {
    pub fn new(progress: Progress<'a>) -> Self {
        Self { list: Vec::new(), terms: Vec::new(), progress }
    }

    pub fn plan(&mut self, kind: CheckKind, name: &str, run: &str, required: bool, terms: Terms) {
        self.list.push(CheckRun { name: name.into(), kind, run: run.into(), required, ..CheckRun::default() });
        self.terms.push(terms);
    }

    pub fn plan_setup(&mut self, policy: &Policy) {
        self.plan_commands(CheckKind::Setup, &policy.setup, policy);
    }

    pub fn plan_teardown(&mut self, policy: &Policy) {
        self.plan_commands(CheckKind::Teardown, &policy.teardown, policy);
    }

    fn plan_commands(&mut self, kind: CheckKind, commands: &[String], policy: &Policy) {
        for command in commands {
            let terms = Terms { timeout: DEFAULT_TIMEOUT, access: policy.setup_access.clone(), ..Terms::default() };
            self.plan(kind, command, command, false, terms);
        }
    }

    pub fn plan_checks(&mut self, checks: &[Planned]) {
        for Planned { check, required } in checks {
            let (timeout, access) = (Duration::from_millis(check.timeout_ms), check.access.clone());
            self.plan(
                CheckKind::Check,
                &check.name,
                &check.run,
                *required,
                Terms { timeout, access, junit: check.junit.clone(), lock: check.lock.clone(), ..Terms::default() },
            );
        }
    }

    /// Passes over the planned `checks` that are not due, and set-up if nothing is left to need it. Gives the rest.
    pub fn select(&mut self, checks: &[Planned], occasion: Occasion) -> Result<Vec<Planned>> {
        let mut due = Vec::new();
        for (index, planned) in self.of(CheckKind::Check).into_iter().zip(checks) {
            match if planned.required { CheckStatus::Pending } else { occasion.status_of(&planned.check)? } {
                CheckStatus::Skipped => self.skip(index, occasion.why_skipped(&planned.check)?),
                CheckStatus::Deferred => self.list[index].status = CheckStatus::Deferred,
                _ => due.push(planned.clone()),
            }
        }
        if due.is_empty() && self.of(CheckKind::Hook).is_empty() {
            self.of(CheckKind::Setup).into_iter().for_each(|index| self.skip(index, "no check needs it"));
        }
        Ok(due)
    }

    pub fn skip(&mut self, index: usize, why: &str) {
        (self.list[index].status, self.list[index].note) = (CheckStatus::Skipped, Some(why.into()));
    }

    pub fn has_work(&self) -> bool {
        self.list.iter().any(|run| run.status == CheckStatus::Pending)
    }

    /// Without those that are passed over.
    pub fn of(&self, kind: CheckKind) -> Vec<usize> {
        let counts = |run: &CheckRun| run.kind == kind && !run.status.is_passed_over();
        (0..self.list.len()).filter(|index| counts(&self.list[*index])).collect()
    }

    pub fn set(&mut self, index: usize, status: CheckStatus) {
        self.list[index].status = status;
        self.tell();
    }

    pub fn tell(&self) {
        (self.progress)(&self.list);
    }

    /// What has not run by now never will.
    pub fn finish(&mut self) {
        self.list
            .iter_mut()
            .filter(|run| run.status == CheckStatus::Pending)
            .for_each(|run| run.status = CheckStatus::NotRun);
    }

    /// One for each check that is due, in order.
    pub fn attempts(&self) -> Vec<Attempt> {
        let attempt = |index: usize| {
            let run = &self.list[index];
            Attempt {
                status: run.status,
                tests: self.terms[index].tests.clone(),
                complaints: self.terms[index].complaints.clone(),
                took_ms: run.duration_ms.unwrap_or(0),
            }
        };
        self.of(CheckKind::Check).into_iter().map(attempt).collect()
    }

    pub fn failed_setup(&self) -> Option<usize> {
        self.of(CheckKind::Setup).into_iter().find(|index| self.list[*index].status == CheckStatus::Failed)
    }
}
