//! Running checks against one commit of a target: warm where that is safe, and remembered by tree.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reeve_contracts::{CheckKind, CheckStatus, CheckWhen, Oid, Policy, Result};
use reeve_core::gate::results::Attempt;
use reeve_core::risk::Rules;

use super::bench::{Bench, Built};
use super::runs::{Planned, Runs, planned};
use super::teardown::{self, Afterwards};
use super::turns::Turns;
use super::{estimates, hooks};
use crate::basics::{digest_json, lock};
use crate::git::Repo;
use crate::git::checkout::Hooks;
use crate::git::diff::RawChange;
use crate::supervisor::Supervisor;

const MAX_REMEMBERED: usize = 256;
/// A failure on the target excuses a change, and its cause may be outside the tree.
const FAILURE_HOLDS: Duration = Duration::from_secs(10 * 60);
/// Quicker checks have nothing to gain from a warm checkout.
const WORTH_WARMING: Duration = Duration::from_secs(1);
/// After this long, a warm checkout of an earlier commit is built afresh.
const COOLS: Duration = Duration::from_secs(60 * 60);
const MAX_WARM: usize = 4;

struct Warm {
    at: Instant,
    /// `None` while it is first being built, and where a layer over it does not work.
    built: Option<Arc<Built>>,
    /// The names of the checks that it was, or is being, built with.
    checks: BTreeSet<String>,
}

/// What the gate keeps between changes. It all comes from the target, or is known by the tree that it is about.
#[derive(Default)]
pub struct Memory {
    attempts: Mutex<VecDeque<(String, Instant, Attempt)>>,
    warm: Mutex<HashMap<String, Warm>>,
    warming: tokio::sync::Mutex<()>,
    pub(super) reclaiming: tokio::sync::Mutex<()>,
    pub(super) turns: Turns,
}

#[derive(Clone)]
pub struct Site {
    pub supervisor: Arc<Supervisor>,
    pub repo: Repo,
    pub policy: Policy,
    pub target: String,
    pub onto: Oid,
}

impl Site {
    fn key(&self, what: impl serde::Serialize) -> Result<String> {
        let Policy { setup, copy, checks, setup_access, env, .. } = &self.policy;
        digest_json(&(&self.repo.workspace, setup, copy, checks, setup_access, env, what))
    }

    /// Earlier attempts at a check on this very tree.
    pub fn recall(&self, tree: &Oid, planned: &Planned, with_failures: bool) -> Result<Vec<Attempt>> {
        let (key, mut attempts) =
            (self.key((tree, &planned.check, self.repo.env.essence()))?, lock(&self.supervisor.gate.attempts));
        attempts.retain(|(known, at, attempt)| {
            attempt.passed() || (at.elapsed() < FAILURE_HOLDS && (with_failures || *known != key))
        });
        Ok(attempts.iter().filter(|(known, ..)| *known == key).map(|(.., attempt)| attempt.clone()).collect())
    }

    pub fn remember(&self, tree: &Oid, checks: &[Planned], runs: &Runs) -> Result<()> {
        for (planned, mut attempt) in
            checks.iter().zip(runs.attempts()).filter(|(_, it)| it.status != CheckStatus::NotRun)
        {
            // Of a tree that is to be compared with, only the failures matter.
            attempt.tests.iter_mut().for_each(|tests| tests.passed.clear());
            let (key, mut attempts) =
                (self.key((tree, &planned.check, self.repo.env.essence()))?, lock(&self.supervisor.gate.attempts));
            attempts.truncate(MAX_REMEMBERED - 1);
            attempts.push_front((key, Instant::now(), attempt));
        }
        Ok(())
    }

    /// Set-up and these checks, with nobody watching.
    pub async fn attempt(&self, tree: &Oid, checks: &[Planned], may_be_warm: bool) -> Result<Runs<'static>> {
        let mut runs = Runs::new(&|_| {});
        runs.plan_setup(&self.policy);
        runs.plan_checks(checks);
        self.pass(&mut runs, tree, None, may_be_warm).await?;
        self.remember(tree, checks, &runs).map(|()| runs)
    }

    /// Runs all that is planned. Returns the tree and the message as the hooks, if there are any, leave them.
    pub async fn pass(
        &self,
        runs: &mut Runs<'_>,
        tree: &Oid,
        hooks: Option<(&Hooks, &str)>,
        may_be_warm: bool,
    ) -> Result<(Oid, String)> {
        let (started, planned) = (Instant::now(), (runs.list.clone(), runs.terms.clone()));
        teardown::reclaim(self)?;
        let mut below = if may_be_warm { self.warm_for(tree).await? } else { None };
        loop {
            let (was_warm, mut left) =
                (below.is_some(), (tree.clone(), hooks.map_or("", |(_, message)| message).to_owned()));
            estimates::fill_in(self, runs, was_warm)?;
            let bench = Bench::new(self, tree, below.take()).await?;
            let _teardown = Afterwards(&bench);
            if bench.set_up(runs).await? {
                if let Some((hooks, message)) = hooks {
                    left = hooks::run(&bench, runs, hooks, tree, message).await?;
                }
                bench.check(runs).await?;
            }
            teardown::run(&bench, runs).await?;
            runs.finish();
            estimates::learn(self, runs, was_warm);
            // A layer cannot rename a folder of the checkout below it, which some tools need to.
            let cannot_layer = was_warm && self.mentions_layers(runs);
            if cannot_layer {
                let checks = self.policy.checks.iter().map(|check| check.name.clone()).collect();
                let none = Warm { at: Instant::now(), built: None, checks };
                lock(&self.supervisor.gate.warm).insert(self.key(&self.target)?, none);
            }
            if !(cannot_layer || (was_warm && runs.failed_setup().is_some())) {
                // What hangs here may hang on the target too, where nobody would be watching.
                let hung = runs.list.iter().any(|run| run.status == CheckStatus::TimedOut);
                if may_be_warm && !hung && started.elapsed() > WORTH_WARMING {
                    self.warm_up(&bench, runs)?;
                }
                return Ok(left);
            }
            (runs.list, runs.terms) = planned.clone();
        }
    }

    fn mentions_layers(&self, runs: &Runs) -> bool {
        let logs = runs
            .list
            .iter()
            .filter(|run| run.status == CheckStatus::Failed)
            .filter_map(|run| self.supervisor.artifacts.get(run.log.as_ref()?).ok());
        logs.map(|log| String::from_utf8_lossy(&log).to_lowercase()).any(|log| log.contains("cross-device link"))
    }

    async fn warm_for(&self, tree: &Oid) -> Result<Option<Arc<Built>>> {
        let built = lock(&self.supervisor.gate.warm).get(&self.key(&self.target)?).and_then(|it| it.built.clone());
        let Some(built) = built.filter(|_| self.policy.evidence.warm) else { return Ok(None) };
        // Only the target's own history may have built it.
        let mut serves_target = self.repo.contains(&self.onto, &built.commit).await?;
        if serves_target && !self.outdates(&built, tree).await? {
            return Ok(Some(built));
        }
        serves_target = serves_target && !self.outdates(&built, &self.onto).await?;
        if !serves_target {
            lock(&self.supervisor.gate.warm).remove(&self.key(&self.target)?);
        }
        Ok(None)
    }

    /// What was installed or built for a file that has gone, or under other settings, would still be there, and
    /// could make a check pass.
    async fn outdates(&self, built: &Built, tree: &Oid) -> Result<bool> {
        let rules = Rules::new(&Policy::default(), &[])?;
        Ok(self.repo.changes(&built.commit, tree, false).await?.iter().map(RawChange::touched).any(|file| {
            file.deleted
                || ["dependencies", "check_config"].contains(&rules.classify(&file, false).rule)
                || self.policy.setup.iter().any(|command| command.contains(&file.path))
        }))
    }

    /// Builds the target in the background, for the changes that follow. It starts no suite that has `paths` before
    /// a change has needed it, and none that is kept for landing.
    fn warm_up(&self, bench: &Bench, runs: &Runs) -> Result<()> {
        let ran: Vec<_> = runs.of(CheckKind::Check).into_iter().map(|index| &runs.list[index].name).collect();
        if !self.policy.evidence.warm || !bench.sandbox.can_layer() || ran.is_empty() {
            return Ok(());
        }
        let usual = self.policy.checks.iter().filter(|it| it.when == CheckWhen::Always);
        let wanted = usual.filter(|it| it.paths.is_empty() || ran.contains(&&it.name)).map(|it| it.name.clone());
        let (wanted, key): (BTreeSet<_>, _) = (wanted.collect(), self.key(&self.target)?);
        let mut warm = lock(&self.supervisor.gate.warm);
        let is_fresh =
            |it: &Warm| it.at.elapsed() < COOLS || it.built.as_ref().is_some_and(|it| it.commit == self.onto);
        if warm.get(&key).is_some_and(|it| is_fresh(it) && it.checks.is_superset(&wanted)) {
            return Ok(());
        }
        let (built, mut checks) = warm.remove(&key).map(|it| (it.built, it.checks)).unwrap_or_default();
        let oldest =
            warm.iter().min_by_key(|(_, it)| it.at).map(|(key, _)| key.clone()).filter(|_| warm.len() >= MAX_WARM);
        warm.retain(|known, _| Some(known) != oldest.as_ref());
        checks.extend(wanted);
        warm.insert(key.clone(), Warm { at: Instant::now(), built, checks: checks.clone() });
        let site = self.clone();
        self.in_background("warm a checkout", async move {
            let _one_at_a_time = site.supervisor.gate.warming.lock().await;
            let built = site.build(&checks).await?.map(Arc::new);
            let is_ready = built.is_some();
            if let Some(warm) = lock(&site.supervisor.gate.warm).get_mut(&key) {
                (warm.at, warm.built) = (Instant::now(), built);
            }
            if is_ready {
                tracing::info!(workspace = %site.repo.workspace, "a warm checkout of {} is ready", site.target);
            }
            Ok(())
        });
        Ok(())
    }

    /// `work` ends with the supervisor. `what` completes "could not".
    pub fn in_background(&self, what: &'static str, work: impl Future<Output = Result<()>> + Send + 'static) {
        let (stopping, work) = (self.supervisor.stopping.clone(), Box::pin(work));
        if !stopping.is_cancelled() {
            tokio::spawn(async move {
                if let Some(Err(error)) = stopping.run_until_cancelled(work).await {
                    tracing::warn!("could not {what}: {error}");
                }
            });
        }
    }

    async fn build(&self, names: &BTreeSet<String>) -> Result<Option<Built>> {
        let (mut checks, mut runs) = (planned(&self.policy, [])?, Runs::new(&|_| {}));
        checks.retain(|it| names.contains(&it.check.name));
        runs.plan_setup(&self.policy);
        runs.plan_checks(&checks);
        let bench = Bench::new(self, &self.onto, None).await?;
        let is_set_up = bench.set_up(&mut runs).await?;
        if is_set_up {
            bench.check(&mut runs).await?;
            self.remember(&self.repo.tree_of(&self.onto).await?, &checks, &runs)?;
            estimates::learn(self, &runs, false);
        }
        // Now, since nothing may write to it once a layer lies over it.
        teardown::quietly(&bench).await?;
        Ok(is_set_up.then_some(bench.built().await?))
    }
}
