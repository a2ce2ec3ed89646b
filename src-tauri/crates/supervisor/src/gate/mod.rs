//! The gate: merges a change with the target away from the user's checkout, reads it, runs the hooks and checks
//! on the result, follows up what they leave open, and has `core` decide.

mod bench;
mod estimates;
pub mod governed;
mod hooks;
mod inquiry;
mod installs;
mod junit;
pub mod push;
mod reading;
pub mod runs;
pub mod site;
mod teardown;
mod testimony;
mod turns;

use std::sync::Arc;
use std::time::Instant;

pub use reading::judge_patch;
use reeve_contracts::{
    Action, ApiError, CheckKind, CheckRun, CheckStatus, CrossChecks, Decision, ErrorCode, Oid, Operation, Purpose,
    Result, Status, Verdict,
};
use reeve_core::gate::agent_can_repair;
use reeve_core::gate::due::Occasion;
use reeve_core::gate::results::Tries;
use reeve_core::handoff::planned_criteria;
use reeve_core::risk::Rules;

use self::inquiry::Inquiry;
use self::reading::Read;
use self::runs::{Planned, Progress, Runs, planned};
use self::site::Site;
use crate::basics::{digest_json, now};
use crate::git::Repo;
use crate::git::checkout::Hooks;
use crate::git::diff::RawChange;
use crate::supervisor::Supervisor;

/// What is to be judged.
#[derive(Default)]
pub struct Subject<'a> {
    /// `None` for a branch that no agent made.
    pub operation: Option<&'a Operation>,
    pub base: Oid,
    pub commit: Oid,
    pub message: String,
    pub extra_checks: Vec<String>,
    pub criteria: Vec<String>,
    pub left_out: Vec<String>,
    pub rules_only: bool,
    /// The checks that are kept for landing can wait.
    pub may_defer: bool,
}

/// Everything that a verdict depends on.
pub struct Case<'a> {
    pub site: Site,
    subject: Subject<'a>,
    checks: Vec<Planned>,
    hooks: Hooks,
    target_tree: Oid,
    inputs: String,
}

impl<'a> Case<'a> {
    /// The operation's last checkpoint against the target as it is now.
    pub async fn gather(supervisor: &Arc<Supervisor>, repo: &Repo, operation: &'a Operation) -> Result<Self> {
        let latest = operation.change().and_then(|change| Some((change, change.checkpoints.last()?)));
        let (change, checkpoint) =
            latest.ok_or_else(|| ApiError::new(ErrorCode::WrongState, "Nothing has been changed"))?;
        // A branch starts from its parent's work, which is part of what must pass.
        let root = supervisor.store.read(|tx| tx.root(operation))?;
        let base = root.change().unwrap_or(change).since().clone();
        let subject = Subject {
            operation: Some(operation),
            base: base.clone(),
            commit: checkpoint.commit.clone(),
            message: change.message.clone(),
            extra_checks: operation.extra_checks.clone(),
            criteria: [operation.criteria.clone(), planned_criteria(operation)].concat(),
            left_out: checkpoint.left_out.clone(),
            rules_only: false,
            may_defer: may_defer(supervisor, operation)?,
        };
        let mut site = site_at(supervisor, repo, &operation.target, repo.target_tip(&operation.target).await?).await?;
        // The policy stays the target's, and nothing is kept warm from an agent's change.
        if let Some(stack) = &root.stack {
            (site.onto, site.policy.evidence.warm) = (stack.commit.clone(), false);
        }
        // The target may have had this very work for a long time.
        if root.purpose == Some(Purpose::Rehearsal) {
            (site.onto, site.policy.evidence.warm) = (base, false);
        }
        Self::new(site, subject).await
    }

    pub async fn new(site: Site, subject: Subject<'a>) -> Result<Self> {
        let (mut hooks, target_tree) = tokio::try_join!(site.repo.hooks(), site.repo.tree_of(&site.onto))?;
        // A branch's commits have been through them already.
        hooks.names.retain(|_| subject.operation.is_some());
        // With no hook to read it, a new commit message needs no new verdict.
        let message_seen = hooks.names.iter().any(|name| name.ends_with("-msg")).then_some(&subject.message);
        let said = subject.operation.and_then(testimony::current).map(|handoff| (&handoff.report, &handoff.problem));
        let terms = digest_json(&(&site.policy, &hooks.names, &hooks.sources, message_seen))?;
        let inputs = format!("{terms} {}", digest_json(&(said, &subject.criteria))?);
        Ok(Self { checks: planned(&site.policy, &subject.extra_checks)?, site, subject, hooks, target_tree, inputs })
    }

    /// The change's verdict, if nothing but the target may have moved since.
    pub fn earlier_verdict(&self) -> Option<&'a Verdict> {
        let verdict = self.subject.operation?.change()?.verdict.as_ref()?;
        // Another report alone buys no further try at a check, and no further round.
        // In a factory, a better citation can close a criterion that an agent set.
        let may_be_cited = self.subject.operation?.flow.is_some() && verdict.decision != Decision::Reject;
        let outlasts_reports =
            (agent_can_repair(verdict) && !may_be_cited) || verdict.checks.iter().any(|check| !check.status.is_clear());
        let has_same_terms = verdict.inputs.split(' ').next() == self.inputs.split(' ').next();
        let holds = verdict.inputs == self.inputs
            || (has_same_terms && outlasts_reports && verdict.decision != Decision::Commit);
        (verdict.checkpoint == self.subject.commit && holds).then_some(verdict)
    }

    /// The verdict that the change has, unless something that went into it has changed.
    pub fn standing_verdict(&self) -> Option<&'a Verdict> {
        let is_whole = |verdict: &Verdict| verdict.checks.iter().all(|check| check.status != CheckStatus::Deferred);
        let verdict = self.earlier_verdict().filter(|verdict| self.subject.may_defer || is_whole(verdict));
        // A batch's checks were not of this tree alone.
        verdict.filter(|verdict| verdict.onto == self.site.onto && verdict.batch.is_none())
    }

    /// The message for the commit of a standing verdict.
    pub fn commit_message(&'a self, verdict: &'a Verdict) -> &'a str {
        if self.hooks.names.iter().any(|name| name.ends_with("-msg")) {
            &verdict.message
        } else {
            &self.subject.message
        }
    }

    /// Whether the target would be the same with the change as without it.
    pub async fn is_empty(&self) -> Result<bool> {
        let merge = self.site.repo.merge(&self.site.onto, &self.subject.commit, &self.subject.base).await?;
        Ok(merge.conflicts.is_empty() && merge.tree == self.target_tree)
    }

    fn doing(&self, verb: &str, object: &str) {
        self.subject.operation.inspect(|operation| self.site.supervisor.activities.set(&operation.id, verb, object));
    }

    /// With the checks that are due for the change that was read; or, with none, for any.
    fn plan(&self, progress: Progress<'a>, read: Option<&Read>) -> Result<(Runs<'a>, Vec<Planned>)> {
        let (Subject { rules_only, may_defer, criteria, .. }, mut runs) = (&self.subject, Runs::new(progress));
        if !(*rules_only || (self.hooks.names.is_empty() && self.checks.is_empty())) {
            runs.plan_setup(&self.site.policy);
            hooks::plan(&mut runs, &self.hooks);
            runs.plan_checks(&self.checks);
        }
        let (files, tree) = read.map(|read| (&read.files[..], &read.paths[..])).unzip();
        let due = runs.select(&self.checks, Occasion { files, tree, may_defer: *may_defer, criteria })?;
        Ok((runs, due))
    }

    pub async fn judge(&'a self, progress: Progress<'a>) -> Result<Verdict> {
        let (Self { site, subject, checks, .. }, mut since) = (self, Instant::now());
        self.plan(progress, None)?.0.tell();
        self.doing("Merging with", &site.target);
        let merge = site.repo.merge(&site.onto, &subject.commit, &subject.base).await?;
        self.pin(&merge.tree).await?;
        let scope = subject.operation.map_or(&[][..], |operation| &operation.scope);
        let mut read = Read::of(site, &merge.tree, checks, scope).await?;
        // The markers are git's own, and the conflict is objected to already.
        read.reading.findings.retain(|it| !it.path.as_ref().is_some_and(|path| merge.conflicts.contains(path)));
        let testimony =
            subject.operation.map(|operation| testimony::gather(site, operation, &read.paths)).transpose()?;
        let (runs, due) = self.plan(progress, Some(&read))?;
        let mut inquiry = Inquiry {
            case: self,
            rules: Rules::new(&site.policy, &self.hooks.sources)?,
            tries: self.known_tries(&due)?,
            checks: due,
            cross: CrossChecks::default(),
            testimony: testimony.unwrap_or_default(),
            conflicts: merge.conflicts,
            tree: merge.tree,
            steps: Vec::new(),
            read,
            runs,
        };
        let outcome =
            format!("Files read: {}. Findings: {}", inquiry.read.files.len(), inquiry.read.reading.findings.len());
        inquiry.note(Action::Read, None, outcome, std::mem::replace(&mut since, Instant::now()));

        let mut message = subject.message.clone();
        while inquiry.conflicts.is_empty() && inquiry.runs.has_work() {
            let (tree, worded) =
                site.pass(&mut inquiry.runs, &inquiry.tree, Some((&self.hooks, &subject.message)), true).await?;
            message = worded;
            if std::mem::replace(&mut inquiry.tree, tree) != inquiry.tree {
                self.pin(&inquiry.tree).await?;
                inquiry.read = Read::of(site, &inquiry.tree, checks, scope).await?;
                // A hook may have edited the paths of a check that was skipped. Then none is.
                let statuses = self.plan(progress, Some(&inquiry.read))?.0.list.into_iter().map(|it| it.status);
                if inquiry.runs.list.iter().zip(statuses).any(is_wrongly_skipped) {
                    (inquiry.runs, inquiry.checks) = self.plan(progress, None)?;
                    inquiry.tries = self.known_tries(&inquiry.checks)?;
                    continue;
                }
            }
            site.remember(&inquiry.tree, &inquiry.checks, &inquiry.runs)?;
            let attempts = inquiry.runs.attempts();
            let outcome = format!(
                "{} of {} pass on the merged tree",
                attempts.iter().filter(|it| it.passed()).count(),
                attempts.len()
            );
            inquiry.tries.iter_mut().zip(attempts).for_each(|(tries, attempt)| tries.merged.push(attempt));
            inquiry.note(Action::RunChecks, None, outcome, since);
            inquiry.follow_up().await?;
        }
        inquiry.runs.finish();

        let (onto, checkpoint, inputs) = (site.onto.clone(), subject.commit.clone(), self.inputs.clone());
        let mut verdict = Verdict { onto, checkpoint, message, inputs, at: now(), ..inquiry.verdict() };
        if let Some(operation) = subject.operation {
            governed::doubt_promotion(site, operation, &mut verdict).await?;
        }
        Ok(verdict)
    }

    /// At once, since git may collect garbage while the checks run.
    async fn pin(&self, tree: &Oid) -> Result<()> {
        let (repo, Some(operation)) = (&self.site.repo, self.subject.operation) else { return Ok(()) };
        let pinned = repo.private_commit(tree, &[&self.site.onto], "The tree that the gate judged").await?;
        repo.pin(&operation.id, "judged", &pinned).await
    }

    /// What is known of each check on the target. A person who asks for the checks again doubts its failures.
    fn known_tries(&self, checks: &[Planned]) -> Result<Vec<Tries>> {
        let asked_again = self
            .subject
            .operation
            .and_then(Operation::change)
            .is_none_or(|it| it.verdict.is_none() && !it.checks.is_empty());
        let tries = |planned: &Planned| {
            let known =
                self.site.policy.evidence.follow_up.then(|| self.site.recall(&self.target_tree, planned, !asked_again));
            let (name, wants_report) = (planned.check.name.clone(), planned.check.junit.is_some());
            Ok(Tries {
                name,
                required: planned.required,
                wants_report,
                merged: Vec::new(),
                target: known.transpose()?.unwrap_or_default(),
            })
        };
        checks.iter().map(tries).collect()
    }
}

fn is_wrongly_skipped((run, now): (&CheckRun, CheckStatus)) -> bool {
    run.kind == CheckKind::Check && run.status == CheckStatus::Skipped && now != CheckStatus::Skipped
}

/// Not at landing; nor for a rehearsal, which never lands, or a step that is there to see a check fail.
fn may_defer(supervisor: &Supervisor, operation: &Operation) -> Result<bool> {
    let expects_failure = |step: &str| {
        let factory = supervisor.store.read(|tx| tx.factory_of(operation))?;
        Ok::<_, ApiError>(factory.steps.iter().any(|it| it.id == step && it.expect_failure))
    };
    let expects_failure = operation.visit().map(|visit| expects_failure(&visit.step)).transpose()?;
    Ok(operation.status != Status::Landing
        && operation.purpose != Some(Purpose::Rehearsal)
        && expects_failure != Some(true))
}

pub(crate) async fn site_at(supervisor: &Arc<Supervisor>, repo: &Repo, target: &str, onto: Oid) -> Result<Site> {
    let policy = supervisor.policy(repo, &onto).await?;
    Ok(Site { supervisor: supervisor.clone(), repo: repo.clone(), policy, target: target.into(), onto })
}

/// The checks of several changes on the one tree that has them all. `None` unless it could land just as it is.
pub(crate) async fn check_together(
    site: &Site,
    tree: &Oid,
    extra: Vec<&String>,
    criteria: &[String],
    progress: Progress<'_>,
) -> Result<Option<Vec<CheckRun>>> {
    let (checks, mut hooks, mut runs) = (planned(&site.policy, extra)?, site.repo.hooks().await?, Runs::new(progress));
    // Each change's message has been through its own.
    hooks.names.retain(|name| !name.ends_with("-msg"));
    if hooks.names.is_empty() && checks.is_empty() {
        return Ok(Some(Vec::new()));
    }
    runs.plan_setup(&site.policy);
    hooks::plan(&mut runs, &hooks);
    runs.plan_checks(&checks);
    let files: Vec<_> = site.repo.changes(&site.onto, tree, false).await?.iter().map(RawChange::touched).collect();
    let checks = runs.select(&checks, Occasion { files: Some(&files), tree: None, may_defer: false, criteria })?;
    if !runs.has_work() {
        return Ok(Some(runs.list));
    }
    let (left, _) = site.pass(&mut runs, tree, Some((&hooks, "")), true).await?;
    site.remember(&left, &checks, &runs)?;
    let rules = Rules::new(&site.policy, &[])?;
    let mut is_green =
        left == *tree && runs.list.iter().all(|run| run.kind == CheckKind::Check || run.status.is_clear());
    for ((index, attempt), planned) in runs.of(CheckKind::Check).into_iter().zip(runs.attempts()).zip(&checks) {
        let tries = Tries {
            required: planned.required,
            wants_report: planned.check.junit.is_some(),
            merged: vec![attempt],
            ..Tries::default()
        };
        let assessment = tries.assess(&rules.quarantine);
        is_green &= (assessment.status == CheckStatus::Passed || assessment.excused) && !tries.lacks_report();
        (runs.list[index].status, runs.list[index].tests) = (assessment.status, assessment.tests);
    }
    Ok(is_green.then_some(runs.list))
}

/// Runs a policy's set-up, checks and teardown on a branch as it is.
pub(crate) async fn try_policy(site: &Site, progress: Progress<'_>) -> Result<()> {
    let mut runs = Runs::new(progress);
    runs.plan_setup(&site.policy);
    runs.plan_checks(&planned(&site.policy, [])?);
    runs.plan_teardown(&site.policy);
    runs.tell();
    site.pass(&mut runs, &site.onto, None, false).await?;
    runs.tell();
    Ok(())
}
