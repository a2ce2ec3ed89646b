//! The commands of one pass through a checkout, and who hears of their progress.

use std::collections::BTreeSet;
use std::time::Duration;

use reeve_contracts::{Access, Check, CheckKind, CheckRun, CheckStatus, Policy, Result};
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
    pub tests: Option<Tests>,
    pub complaints: BTreeSet<String>,
}

pub struct Runs<'a> {
    pub list: Vec<CheckRun>,
    pub terms: Vec<Terms>,
    progress: Progress<'a>,
}

/// A check of the policy's, or one given with `--check`, which is required.
#[derive(Clone)]
pub struct Planned {
    pub check: Check,
    pub required: bool,
}

pub fn planned<'a>(policy: &Policy, extra: impl IntoIterator<Item = &'a String>) -> Result<Vec<Planned>> {
    let mut all: Vec<_> = policy.checks.iter().map(|check| Planned { check: check.clone(), required: false }).collect();
    for command in extra {
        let (name, timeout_ms) = (command.clone(), DEFAULT_TIMEOUT.as_millis() as u64);
        let check = Check { name, run: mask::undo_all(command)?, timeout_ms, access: Access::default(), junit: None };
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
        for command in &policy.setup {
            let terms = Terms { timeout: DEFAULT_TIMEOUT, access: policy.setup_access.clone(), ..Terms::default() };
            self.plan(CheckKind::Setup, command, command, false, terms);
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
                Terms { timeout, access, junit: check.junit.clone(), ..Terms::default() },
            );
        }
    }

    pub fn of(&self, kind: CheckKind) -> Vec<usize> {
        (0..self.list.len()).filter(|index| self.list[*index].kind == kind).collect()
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

    /// One for each check, in order.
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
