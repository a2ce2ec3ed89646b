//! The merge queue: changes that wait to land on one target are checked as one tree and land in one move.
//!
//! If that tree fails, each half is tried in turn. A change that is left by itself goes back to its own task,
//! which checks it alone and so finds out whether it is the culprit.
//!
//! Invariant: the target moves once, to the very tree that was checked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reeve_contracts::{
    Batch, CheckRun, Effect, Event, Level, Oid, Operation, OperationId, Policy, Result, Risk, Status, Verdict,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Run, verify, wake};
use crate::basics::{lock, now};
use crate::gate::{self, site::Site};
use crate::git::Repo;
use crate::supervisor::Supervisor;

const MAX_BATCH: usize = 16;
/// How long the queue waits for a change that has asked to land and is not in it yet.
const GATHER: Duration = Duration::from_secs(5);

/// By workspace and target.
#[derive(Default)]
pub struct Waiting(Mutex<HashMap<String, Vec<Entry>>>);

struct Entry {
    operation: Operation,
    repo: Repo,
    /// `None` if it must be judged by itself.
    cleared: Option<verify::Judged>,
    /// Whoever takes it first decides: the operation to withdraw, or the queue to land it.
    claim: Arc<tokio::sync::Mutex<bool>>,
    /// Dropped when the queue has done with it.
    _done: DropGuard,
}

impl Entry {
    /// One run of the checks speaks for both. An L4 change may bring a policy that those after it must meet.
    fn goes_with(&self, other: &Self) -> bool {
        let is_plain = |entry: &Self| entry.cleared.as_ref().is_some_and(|judged| judged.verdict.risk < Risk::L4);
        is_plain(self) && is_plain(other) && self.repo.env.essence() == other.repo.env.essence()
    }
}

/// An entry's change, on top of those before it.
struct Link {
    entry: Entry,
    tree: Oid,
}

impl Run<'_> {
    /// Returns when the queue has landed it, or leaves it to land by itself.
    pub(super) async fn queue(&self, name: &str, cleared: Option<verify::Judged>) -> Result<()> {
        let (claim, done) = (Arc::new(tokio::sync::Mutex::new(false)), CancellationToken::new());
        let (operation, repo) = (self.operation.clone(), self.repo.clone());
        let entry = Entry { operation, repo, cleared, claim: claim.clone(), _done: done.clone().drop_guard() };
        lock(&self.supervisor.waiting.0).entry(name.into()).or_default().push(entry);
        // A task of its own, since it outlasts the cancelling of any one change.
        tokio::spawn(serve(self.supervisor.clone(), name.into()));
        let waited = self
            .unless_overtaken(async {
                done.cancelled().await;
                Ok(())
            })
            .await;
        *claim.lock().await = true;
        waited.map(drop)
    }
}

async fn serve(supervisor: Arc<Supervisor>, name: String) {
    let (mut turn, started) = (supervisor.landings.turn(&name).await, Instant::now());
    while started.elapsed() < GATHER && is_gathering(&supervisor, &name) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let mut entries = lock(&supervisor.waiting.0).remove(&name).unwrap_or_default();
    entries.sort_by_key(|entry| entry.operation.status_at);
    let mut groups: Vec<Vec<Entry>> = Vec::new();
    for entry in entries {
        match groups.first_mut() {
            Some(group) if group.len() < MAX_BATCH && group.iter().all(|it| it.goes_with(&entry)) => group.push(entry),
            _ => groups.insert(0, vec![entry]),
        }
    }
    while let Some(group) = groups.pop() {
        if let [alone] = group.as_slice()
            && !groups.is_empty()
        {
            // It asked first, so those behind it wait until it has had its turn.
            let id = alone.operation.id.clone();
            drop((group, turn));
            while let Ok((Status::Landing, mut updates)) =
                supervisor.store.read_and_follow(|tx| Ok(tx.operation(&id)?.status))
            {
                let _ = updates.recv().await;
            }
            turn = supervisor.landings.turn(&name).await;
            continue;
        }
        match Box::pin(land(&supervisor, group)).await {
            Ok(mut failed) if failed.len() > 1 => groups.extend([failed.split_off(failed.len() / 2), failed]),
            Ok(_) => {}
            // Each now lands by itself, and the one that it concerns is told.
            Err(error) => tracing::info!("changes could not land together: {error}"),
        }
    }
}

/// Whether a change has asked to land there and is still on its way to the queue.
fn is_gathering(supervisor: &Supervisor, name: &str) -> bool {
    let queued = |entries: &Vec<Entry>| entries.iter().map(|entry| entry.operation.id.clone()).collect::<Vec<_>>();
    let Some(queued) = lock(&supervisor.waiting.0).get(name).map(queued) else { return false };
    let on_its_way = |it: &Operation| {
        it.status == Status::Landing
            && queue_name(it) == name
            && !queued.contains(&it.id)
            && !lock(&supervisor.landing_alone).contains(&it.id)
    };
    supervisor.store.read(|tx| tx.unended_operations()).is_ok_and(|all| all.iter().any(on_its_way))
}

pub fn queue_name(operation: &Operation) -> String {
    format!("{} {}", operation.workspace, operation.target)
}

/// Gives the entries back if they fail together.
async fn land(supervisor: &Arc<Supervisor>, entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let [first, _, ..] = entries.as_slice() else { return Ok(Vec::new()) };
    let (repo, target) = (first.repo.clone(), first.operation.target.clone());
    let site = gate::site_at(supervisor, &repo, &target, repo.target_tip(&target).await?).await?;
    let links = chain(&site, entries).await?;
    let [_, .., last] = links.as_slice() else { return Ok(Vec::new()) };

    let ids: Vec<_> = links.iter().map(|link| link.entry.operation.id.clone()).collect();
    let extra: std::collections::BTreeSet<_> =
        links.iter().flat_map(|link| &link.entry.operation.extra_checks).collect();
    let verdicts = links.iter().filter_map(|link| link.entry.cleared.as_ref()).map(|judged| &judged.verdict);
    let criteria: Vec<_> = verdicts.flat_map(|verdict| &verdict.criteria).map(|it| it.text.clone()).collect();
    let is_wanted = |id: &&OperationId| supervisor.store.operation(id).is_ok_and(|it| it.status == Status::Landing);
    let progress = |checks: &[CheckRun]| {
        for id in ids.iter().filter(is_wanted) {
            verify::record_progress(supervisor, id, checks);
            supervisor.activities.set(id, "Checking", &format!("{} changes together", ids.len()));
        }
    };
    let effects = ids.iter().map(|id| (id.clone(), Effect::Gate)).collect();
    let checking = gate::check_together(&site, &last.tree, extra.into_iter().collect(), &criteria, &progress);
    let deserted = async {
        while ids.iter().any(|id| is_wanted(&id)) {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        Ok(None)
    };
    let work = async {
        tokio::select! { checks = checking => checks, none = deserted => none }
    };
    match supervisor.store.effects(effects, work, |_, _| Vec::new()).await? {
        Some(checks) if commit(&site, &links, checks.clone()).await? => Ok(Vec::new()),
        _ => {
            for Link { entry, .. } in links.iter().filter(|link| is_wanted(&&link.entry.operation.id)) {
                entry
                    .cleared
                    .iter()
                    .for_each(|own| verify::record_progress(supervisor, &entry.operation.id, &own.verdict.checks));
            }
            Ok(links.into_iter().map(|link| link.entry).collect())
        }
    }
}

/// Leaves out each change that would not be, on top of the others, what its verdict says that it is.
async fn chain(site: &Site, entries: Vec<Entry>) -> Result<Vec<Link>> {
    let (repo, mut links, mut tip) = (&site.repo, Vec::new(), site.onto.clone());
    let paths = async |from: &Oid, to: &Oid| {
        Ok::<Vec<_>, reeve_contracts::ApiError>(
            repo.changes(from, to, false).await?.into_iter().map(|it| it.path).collect(),
        )
    };
    for entry in entries {
        let is_under = |policy: &Policy| *policy == site.policy;
        let Some(verify::Judged { verdict, .. }) = entry.cleared.as_ref().filter(|it| is_under(&it.policy)) else {
            continue;
        };
        let judged = repo.private_commit(&verdict.tree, &[&verdict.onto], "A change as it was judged").await?;
        let merge = repo.merge(&tip, &judged, &verdict.onto).await?;
        let is_withdrawn = *entry.claim.lock().await;
        if !is_withdrawn
            && merge.conflicts.is_empty()
            && paths(&tip, &merge.tree).await? == paths(&verdict.onto, &verdict.tree).await?
        {
            tip = repo.private_commit(&merge.tree, &[&tip], "A change in the queue").await?;
            links.push(Link { entry, tree: merge.tree });
        }
    }
    Ok(links)
}

/// False if one of them has withdrawn meanwhile, so that the checked tree cannot land.
async fn commit(site: &Site, links: &[Link], checks: Vec<CheckRun>) -> Result<bool> {
    let (Site { supervisor, repo, target, onto, .. }, mut claims) = (site, Vec::new());
    for link in links {
        claims.push(link.entry.claim.lock().await);
    }
    if claims.iter().any(|withdrawn| **withdrawn) {
        return Ok(false);
    }
    let judged = links
        .iter()
        .filter_map(|link| Some((link.entry.operation.id.clone(), link.entry.cleared.as_ref()?, &link.tree)));
    let (mut head, mut commits) = (onto.clone(), Vec::new());
    for (id, judged, tree) in judged {
        let commit = repo.user_commit(tree, &[&head], &judged.message).await?;
        repo.pin(&id, "landing", &commit).await?;
        let verdict = Verdict {
            tree: tree.clone(),
            onto: std::mem::replace(&mut head, commit.clone()),
            ..judged.verdict.clone()
        };
        commits.push((id, commit, verdict));
    }
    let tree = links.last().map(|last| last.tree.clone()).unwrap_or_default();
    let batch = Batch { tree, commit: head.clone(), operations: commits.iter().map(|(id, ..)| id.clone()).collect() };
    for (id, _, verdict) in &commits {
        let verdict = Verdict { checks: checks.clone(), batch: Some(batch.clone()), at: now(), ..verdict.clone() };
        supervisor.store.update(id, |_| vec![Event::VerdictReached { verdict }])?;
    }
    let effect =
        |commit: &Oid| Effect::Landing { onto: onto.clone(), commit: commit.clone(), head: Some(head.clone()) };
    let effects = commits.iter().map(|(id, commit, _)| (id.clone(), effect(commit))).collect();
    let landed = |id: &OperationId, (): &()| {
        commits.iter().filter(|it| it.0 == *id).map(|it| Event::Landed { commit: it.1.clone() }).collect()
    };
    supervisor.store.effects(effects, repo.advance(target, onto, &head), landed).await?;
    for (id, commit, _) in &commits {
        let text = format!(
            "Landed on {target} as {}, one of {} changes that were checked together.",
            commit.short(),
            commits.len()
        );
        supervisor.transcripts.notice(id, Level::Info, text);
        wake(supervisor, id);
    }
    Ok(true)
}
