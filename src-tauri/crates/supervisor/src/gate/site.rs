//! Running checks against one commit of a target: warm where that is safe, and remembered by tree.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reeve_contracts::{CheckStatus, Oid, Policy, Result};
use reeve_core::gate::results::Attempt;
use reeve_core::risk::Rules;

use super::bench::{Bench, Built};
use super::hooks;
use super::runs::{Planned, Runs, planned};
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

type Warm = (Instant, Option<Arc<Built>>);

/// What the gate keeps between changes. It all comes from the target, or is known by the tree that it is about.
#[derive(Default)]
pub struct Memory {
    attempts: Mutex<VecDeque<(String, Instant, Attempt)>>,
    /// `None` while it is being built, and where a layer over it does not work.
    warm: Mutex<HashMap<String, Warm>>,
    warming: tokio::sync::Mutex<()>,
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
        let Policy { setup, copy, checks, setup_access, .. } = &self.policy;
        digest_json(&(&self.repo.workspace, setup, copy, checks, setup_access, what))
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
        let mut below = if may_be_warm { self.warm_for(tree).await? } else { None };
        loop {
            let (was_warm, mut left) =
                (below.is_some(), (tree.clone(), hooks.map_or("", |(_, message)| message).to_owned()));
            let bench = Bench::new(self, tree, below.take()).await?;
            if bench.set_up(runs).await? {
                if let Some((hooks, message)) = hooks {
                    left = hooks::run(&bench, runs, hooks, tree, message).await?;
                }
                bench.check(runs).await?;
            }
            runs.finish();
            // A layer cannot rename a folder of the checkout below it, which some tools need to.
            let cannot_layer = was_warm && self.mentions_layers(runs);
            if cannot_layer {
                lock(&self.supervisor.gate.warm).insert(self.key(&self.target)?, (Instant::now(), None));
            }
            if !(cannot_layer || (was_warm && runs.failed_setup().is_some())) {
                // What hangs here may hang on the target too, where nobody would be watching.
                let hung = runs.list.iter().any(|run| run.status == CheckStatus::TimedOut);
                if may_be_warm && !hung && started.elapsed() > WORTH_WARMING {
                    self.warm_up(&bench)?;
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
        let built = lock(&self.supervisor.gate.warm).get(&self.key(&self.target)?).and_then(|(_, built)| built.clone());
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

    /// Builds the target in the background, for the changes that follow.
    fn warm_up(&self, bench: &Bench) -> Result<()> {
        let (key, mut warm) = (self.key(&self.target)?, lock(&self.supervisor.gate.warm));
        let serves =
            |(at, built): &Warm| at.elapsed() < COOLS || built.as_ref().is_some_and(|it| it.commit == self.onto);
        if !self.policy.evidence.warm || !bench.sandbox.can_layer() || warm.get(&key).is_some_and(serves) {
            return Ok(());
        }
        let oldest =
            warm.iter().min_by_key(|(_, (at, _))| *at).map(|(key, _)| key.clone()).filter(|_| warm.len() >= MAX_WARM);
        warm.retain(|known, _| Some(known) != oldest.as_ref());
        warm.entry(key.clone()).or_insert((Instant::now(), None)).0 = Instant::now();
        let site = self.clone();
        tokio::spawn(async move {
            let _one_at_a_time = site.supervisor.gate.warming.lock().await;
            match site.supervisor.stopping.run_until_cancelled(Box::pin(site.build())).await {
                Some(Ok(built)) => {
                    drop(lock(&site.supervisor.gate.warm).insert(key, (Instant::now(), built.map(Arc::new))))
                }
                Some(Err(error)) => tracing::warn!("could not warm a checkout: {error}"),
                None => {}
            }
        });
        Ok(())
    }

    async fn build(&self) -> Result<Option<Built>> {
        let (checks, mut runs) = (planned(&self.policy, [])?, Runs::new(&|_| {}));
        runs.plan_setup(&self.policy);
        runs.plan_checks(&checks);
        let bench = Bench::new(self, &self.onto, None).await?;
        if !bench.set_up(&mut runs).await? {
            return Ok(None);
        }
        bench.check(&mut runs).await?;
        self.remember(&self.repo.tree_of(&self.onto).await?, &checks, &runs)?;
        tracing::info!(workspace = %self.repo.workspace, "a warm checkout of {} is ready", self.target);
        Ok(Some(bench.into_built()))
    }
}
