//! The gate: merges a checkpoint with the target away from the user's checkout, runs the hooks and checks
//! on the result, and has `core` decide.

pub mod baseline;
mod bench;
mod hooks;

use bench::{Bench, Runs};
use reeve_contracts::{
    ApiError, CheckKind, CheckRun, CheckStatus, ErrorCode, Event, Oid, Operation, Policy, Result, Verdict,
};
use reeve_core::gate::{Evidence, decide};
use reeve_core::risk::Rules;

use crate::basics::{digest_json, now};
use crate::config::policy::DEFAULT_TIMEOUT;
use crate::git::Repo;
use crate::git::checkout::Hooks;
use crate::supervisor::Supervisor;

/// Everything that a verdict depends on.
pub struct Case<'a> {
    supervisor: &'a Supervisor,
    repo: &'a Repo,
    operation: &'a Operation,
    pub policy: Policy,
    pub onto: Oid,
    base: Oid,
    checkpoint: Oid,
    message: String,
    hooks: Hooks,
    inputs: String,
}

impl<'a> Case<'a> {
    /// The operation's last checkpoint against the target as it is now.
    pub async fn gather(supervisor: &'a Supervisor, repo: &'a Repo, operation: &'a Operation) -> Result<Self> {
        let latest = operation.change().and_then(|change| Some((change, change.checkpoints.last()?)));
        let (change, checkpoint) =
            latest.ok_or_else(|| ApiError::new(ErrorCode::WrongState, "Nothing has been changed"))?;
        let onto = repo.target_tip(&operation.target).await?;
        let (policy, hooks) = (supervisor.policy(repo, &onto).await?, repo.hooks().await?);
        // With no hook to read it, a new commit message needs no new verdict.
        let message_seen = hooks.names.iter().any(|name| name.ends_with("-msg")).then_some(&change.message);
        let inputs = digest_json(&(&policy, &hooks.names, &hooks.sources, message_seen))?;
        let (checkpoint, message) = (checkpoint.commit.clone(), change.message.clone());
        Ok(Self {
            supervisor,
            repo,
            operation,
            policy,
            onto,
            base: change.base.clone(),
            checkpoint,
            message,
            hooks,
            inputs,
        })
    }

    /// The verdict that the change has, unless something that went into it has changed.
    pub fn standing_verdict(&self) -> Option<&'a Verdict> {
        let verdict = self.operation.change()?.verdict.as_ref()?;
        ((&verdict.checkpoint, &verdict.onto, &verdict.inputs) == (&self.checkpoint, &self.onto, &self.inputs))
            .then_some(verdict)
    }

    /// The message for the commit of a standing verdict.
    pub fn commit_message(&'a self, verdict: &'a Verdict) -> &'a str {
        if self.hooks.names.iter().any(|name| name.ends_with("-msg")) { &verdict.message } else { &self.message }
    }

    /// Whether the target would be the same with the change as without it.
    pub async fn is_empty(&self) -> Result<bool> {
        let merge = self.repo.merge(&self.onto, &self.checkpoint, &self.base).await?;
        Ok(merge.conflicts.is_empty() && merge.tree == self.repo.tree_of(&self.onto).await?)
    }

    pub async fn judge(&self) -> Result<Verdict> {
        let Self { supervisor, repo, operation, policy, onto, .. } = self;
        let report = |checks: &[CheckRun]| self.report(checks);
        let mut runs = Runs::new(&report);
        let extra = &operation.extra_checks;
        if !(self.hooks.names.is_empty() && policy.checks.is_empty() && extra.is_empty()) {
            runs.plan_setup(policy);
        }
        hooks::plan(&mut runs, &self.hooks);
        runs.plan_checks(&policy.checks);
        for command in extra {
            runs.plan(
                CheckKind::Check,
                command,
                &crate::secrets::mask::undo_all(command)?,
                true,
                (DEFAULT_TIMEOUT, Default::default()),
            );
        }
        report(&runs.list);

        supervisor.activities.set(&operation.id, "Merging with", &operation.target);
        let merge = repo.merge(onto, &self.checkpoint, &self.base).await?;
        let (mut tree, mut message) = (merge.tree, self.message.clone());
        // At once, since git may collect garbage while the checks run.
        let pin = async |tree: Oid| {
            let pinned = repo.private_commit(&tree, &[onto], "The tree that the gate judged").await?;
            repo.pin(&operation.id, "judged", &pinned).await
        };
        pin(tree.clone()).await?;
        if merge.conflicts.is_empty() && !runs.list.is_empty() {
            let bench = Bench::new(supervisor, repo, policy, (&operation.target, onto), &tree).await?;
            if bench.set_up(&mut runs).await? {
                let merged = tree.clone();
                (tree, message) = hooks::run(&bench, &mut runs, &self.hooks, &merged, &message).await?;
                if tree != merged {
                    pin(tree.clone()).await?;
                }
                bench.check(&mut runs).await?;
            }
            drop(bench);
            baseline::compare(self, &mut runs).await?;
        }

        let checks = runs.finish();
        let files: Vec<_> = repo.changes(onto, &tree, true).await?.iter().map(|change| change.touched()).collect();
        let left_out =
            operation.change().and_then(|change| change.checkpoints.last()).map_or(&[][..], |last| &last.left_out);
        let evidence = Evidence {
            left_out,
            target: &operation.target,
            conflicts: &merge.conflicts,
            files: &files,
            checks: &checks,
        };
        let judged = decide(&evidence, &Rules::new(policy, &self.hooks.sources)?, policy.max_risk);
        Ok(Verdict {
            decision: judged.decision,
            risk: judged.risk,
            tree,
            onto: onto.clone(),
            checkpoint: self.checkpoint.clone(),
            message,
            inputs: self.inputs.clone(),
            reasons: judged.reasons,
            findings: judged.findings,
            checks,
            at: now(),
        })
    }

    fn report(&self, checks: &[CheckRun]) {
        let id = &self.operation.id;
        if let Some(run) = checks.iter().find(|run| run.status == CheckStatus::Running) {
            let verb = if run.kind == CheckKind::Check { "Checking" } else { "Running" };
            self.supervisor.activities.set(id, verb, &run.name);
        }
        if let Err(error) =
            self.supervisor.store.update(id, |_| vec![Event::ChecksProgressed { checks: checks.into() }])
        {
            tracing::warn!(operation = %id, "could not record the progress of checks: {error}");
        }
    }
}

/// Runs a policy's set-up and checks on a branch as it is.
pub async fn try_policy(
    supervisor: &Supervisor,
    repo: &Repo,
    policy: &Policy,
    (branch, tip): (&str, &Oid),
    report: &(dyn Fn(&[CheckRun]) + Sync),
) -> Result<()> {
    let mut runs = Runs::new(report);
    runs.plan_setup(policy);
    runs.plan_checks(&policy.checks);
    report(&runs.list);
    let bench = Bench::new(supervisor, repo, policy, (branch, tip), tip).await?;
    if bench.set_up(&mut runs).await? {
        bench.check(&mut runs).await?;
    }
    report(&runs.finish());
    Ok(())
}
