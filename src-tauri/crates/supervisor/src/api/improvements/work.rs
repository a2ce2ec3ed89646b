//! The task that takes an improvement through its agent's proposal and its replay.
//!
//! Invariant: all that it has found is in the record, so after a restart it goes on where it was.

use std::sync::Arc;

use reeve_contracts::{
    ApiError, ErrorCode, Improved, Improvement, ImprovementId, ImprovementStatus, Label, Passage, Policy, Record,
    ReplayCase, Replayed, Result, Status,
};
use reeve_core::replay;

use super::{reruns, stop_runs, wake_runs};
use crate::api::{Caller, operations, workspaces};
use crate::config::MAX_BYTES;
use crate::engine;
use crate::engine::prompt::record_message;
use crate::gate::site::Site;
use crate::gate::{Case, Subject};
use crate::git::Repo;
use crate::improve::{self, prompt};
use crate::secrets::mask;
use crate::supervisor::Supervisor;

const MAX_PROPOSALS: usize = 3;
const MAX_RATIONALE_CHARS: usize = 4000;
const CLIENT: &str = "improvement";

/// Takes up what the last supervisor left.
pub fn resume(supervisor: &Arc<Supervisor>) -> Result<()> {
    super::promote::finish_writing(supervisor)?;
    let own = Caller::own(supervisor, CLIENT);
    supervisor.store.read(|tx| tx.improvements_under_way())?.iter().for_each(|it| start(&own, &it.id));
    Ok(())
}

/// Its checks get the caller's environment, as those of a run do.
pub fn start(caller: &Caller, id: &ImprovementId) {
    let (own, id) = (Caller { env: caller.env.clone(), ..Caller::own(&caller.supervisor, CLIENT) }, id.clone());
    tokio::spawn(async move {
        let _alone = own.supervisor.improving.turn(id.as_str()).await;
        if let Some(Err(error)) = own.supervisor.stopping.run_until_cancelled(Box::pin(drive(&own, &id))).await {
            tracing::warn!(improvement = %id, "could not record its progress: {error}");
        }
    });
}

async fn drive(own: &Caller, id: &ImprovementId) -> Result<()> {
    let store = &own.supervisor.store;
    loop {
        let seen = store.read(|tx| tx.improvement(id))?;
        if !matches!(seen.status, ImprovementStatus::Proposing | ImprovementStatus::Replaying) {
            return Ok(());
        }
        let stepped = tokio::select! {
            stepped = Box::pin(step(own, &seen)) => stepped,
            overtaken = until(&own.supervisor, id, |latest| !is_same(latest, &seen)) => overtaken.map(drop),
        };
        let Err(error) = stepped else { continue };
        store.write(|tx| match tx.improvement(id)? {
            latest if is_same(&latest, &seen) => {
                stop_runs(tx, &latest)?;
                let failure = Some(mask::record(error));
                tx.save_improvement(Improvement { status: ImprovementStatus::Failed, failure, ..latest }).map(drop)
            }
            _ => Ok(()),
        })?;
        wake_runs(own, &seen);
    }
}

/// Whether it is still at the work that it was at.
fn is_same(latest: &Improvement, seen: &Improvement) -> bool {
    (latest.status, &latest.basis) == (seen.status, &seen.basis)
}

pub(crate) async fn until(
    supervisor: &Supervisor,
    id: &ImprovementId,
    holds: impl Fn(&Improvement) -> bool,
) -> Result<Improvement> {
    loop {
        let (latest, mut changes) = supervisor.store.read_and_watch(|tx| tx.improvement(id))?;
        if holds(&latest) {
            return Ok(latest);
        }
        changes.include(|record| matches!(record, Record::Improvement(it) if it.id == *id)).await;
    }
}

/// Changes the record, unless a person has overtaken this work.
pub fn edit(supervisor: &Supervisor, seen: &Improvement, change: impl FnOnce(&mut Improvement)) -> Result<()> {
    supervisor.store.write(|tx| match tx.improvement(&seen.id)? {
        mut latest if is_same(&latest, seen) => {
            change(&mut latest);
            tx.save_improvement(latest).map(drop)
        }
        _ => Ok(()),
    })
}

async fn step(own: &Caller, seen: &Improvement) -> Result<()> {
    let repo = workspaces::open(own, &seen.workspace).await?;
    match (seen.status, seen.of) {
        (ImprovementStatus::Proposing, _) => take_proposal(&own.supervisor, &repo, seen).await,
        (_, Improved::Policy) => replay_policy(&own.supervisor, &repo, seen).await,
        (_, Improved::Factory) => reruns::collect(&own.supervisor, &repo, seen).await,
    }
}

/// Waits for the agent, and validates what it wrote. What is not valid goes back to it.
async fn take_proposal(supervisor: &Arc<Supervisor>, repo: &Repo, seen: &Improvement) -> Result<()> {
    let id = seen.errand.clone().unwrap_or_default();
    let (errand, mut changes) = supervisor.store.read_and_watch(|tx| tx.operation(&id))?;
    if !errand.is_settled() {
        changes.include(|record| matches!(record, Record::Operation(run) if run.id == id && run.is_settled())).await;
        return Ok(());
    }
    let no_proposal =
        |why: String| ApiError::new(ErrorCode::AgentFailed, why).hint(format!("`reeve logs {id}` shows what it did."));
    if errand.status != Status::Completed {
        return Err(errand.failure.unwrap_or_else(|| no_proposal(format!("The agent's run is {}", errand.status))));
    }
    let read = async |file: &str| match errand.change().and_then(|change| change.checkpoints.last()) {
        Some(last) => Ok::<_, ApiError>(
            repo.file(&last.commit, file, MAX_BYTES).await?.map(|it| String::from_utf8_lossy(&it).into_owned()),
        ),
        None => Ok(None),
    };
    let reasons = read(prompt::REASONS_FILE).await?;
    let said = errand.handoffs.last().and_then(|last| Some(last.report.as_ref()?.summary.clone()));
    let rationale = mask::text(reasons.as_ref().or(said.as_ref()).map_or("", |text| text.trim()))
        .chars()
        .take(MAX_RATIONALE_CHARS)
        .collect();
    let proposed = Improvement { rationale, ..seen.clone() };
    let problem = match read(prompt::TEXT_FILE).await? {
        Some(new) => {
            let proposed = Improvement { new, ..proposed };
            match improve::basis(supervisor, repo, &proposed).await {
                Ok(basis) => {
                    let begun = basis.begin(supervisor, proposed)?;
                    return edit(supervisor, seen, |latest| *latest = begun);
                }
                Err(error) if error.code == ErrorCode::InvalidConfig => error,
                Err(error) => return Err(error),
            }
        }
        None if reasons.is_some() => {
            edit(supervisor, seen, |latest| latest.rationale = proposed.rationale)?;
            return Err(no_proposal("The agent proposes no change".into()));
        }
        None => no_proposal(format!("The agent wrote no {}", prompt::TEXT_FILE)),
    };
    if errand.instances.len() >= MAX_PROPOSALS {
        return Err(problem);
    }
    let message = operations::message(prompt::again(&problem.message), None, false)?;
    let message = reeve_contracts::Message { from: reeve_contracts::Sender::Reeve, ..message };
    supervisor.store.write(|tx| {
        let errand = tx.operation(&id)?;
        let events = operations::tell(&errand, message.clone())?;
        tx.apply(errand, events)
    })?;
    record_message(supervisor, &id, &message);
    engine::wake(supervisor, &id);
    Ok(())
}

/// The real gate, on each recorded change and the target as that was, under both policies.
async fn replay_policy(supervisor: &Arc<Supervisor>, repo: &Repo, seen: &Improvement) -> Result<()> {
    let _one_at_a_time = supervisor.improving.turn(&format!("replay {}", seen.workspace)).await;
    let basis = improve::basis(supervisor, repo, seen).await?;
    let Some((old, new)) = basis.policies.filter(|_| basis.digest == seen.basis) else {
        return edit(supervisor, seen, |latest| latest.status = ImprovementStatus::Lapsed);
    };
    for (index, comparison) in seen.comparisons.iter().enumerate().filter(|(_, it)| it.shift.is_none()) {
        let case = &comparison.case;
        let before = judge(supervisor, repo, case, &old).await?;
        let after =
            if replay::judge_alike(&old, &new) { before.clone() } else { judge(supervisor, repo, case, &new).await? };
        let under = |side: Replayed, policy: &Policy| {
            Some(Replayed { lands_alone: policy.auto_land && side.passage == Some(Passage::Passed), ..side })
        };
        edit(supervisor, seen, |latest| {
            if let Some(comparison) = latest.comparisons.get_mut(index) {
                (comparison.old, comparison.new) = (under(before, &old), under(after, &new));
            }
            replay::conclude(latest);
        })?;
    }
    Ok(())
}

async fn judge(supervisor: &Arc<Supervisor>, repo: &Repo, case: &ReplayCase, policy: &Policy) -> Result<Replayed> {
    let mut policy = policy.clone();
    // A checkout of an old commit must neither use nor displace the one that is kept warm for runs.
    policy.evidence.warm = false;
    let site = Site {
        supervisor: supervisor.clone(),
        repo: repo.clone(),
        policy,
        target: case.target.clone(),
        onto: case.onto.clone(),
    };
    let subject = Subject { base: case.base.clone(), commit: case.commit.clone(), ..Subject::default() };
    let judging = async { Box::pin(Case::new(site, subject).await?.judge(&|_| {})).await };
    let verdict = judging.await.map_err(|error| {
        ApiError::new(error.code, format!("Case {} could not be replayed: {}", case.id, error.message))
            .hint("Mend that, or leave the case out with `reeve case`, and replay it again.")
    })?;
    Ok(Replayed { is_bad: case.label == Some(Label::Bad), ..replay::judged(&mask::record(verdict)) })
}
