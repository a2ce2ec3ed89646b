//! The cases of a workspace: those that a person has labelled, and its latest recorded runs.

use std::collections::HashMap;

use reeve_contracts::commands::ListOperations;
use reeve_contracts::{CaseId, Improvement, Label, Operation, OperationId, Proposer, ReplayCase, Result, WorkspaceId};
use reeve_core::replay;

use crate::git::Repo;
use crate::store::Tx;

const RUNS_LOOKED_AT: u32 = 200;
/// Cases are pinned as a run of this name would be.
const REFS: &str = "cases";
const PINS: [&str; 3] = ["base", "commit", "onto"];

/// How many of the latest runs stand for each label that nobody gave.
fn quota(label: Option<Label>) -> usize {
    match label {
        Some(Label::Bad) => 20,
        Some(Label::Good) => 10,
        _ => 5,
    }
}

/// `None` while it is under way, and if it left neither a change nor a factory's objective to replay.
pub fn of_run(run: &Operation) -> Option<ReplayCase> {
    let ((label, note), change) =
        (replay::fate(run)?, run.change().filter(|_| run.purpose.is_none() && !run.is_undecided())?);
    let last = change.checkpoints.last().map(|last| &last.commit);
    let commit = last.or(run.flow.as_ref().map(|_| &change.base))?.clone();
    Some(ReplayCase {
        id: run.id.as_str().into(),
        workspace: run.workspace.clone(),
        operation: Some(run.id.clone()),
        title: run.title.clone(),
        label,
        labelled: false,
        note: note.into(),
        factory: run.flow.as_ref().map(|flow| flow.factory.clone()),
        target: run.target.clone(),
        base: change.since().clone(),
        commit,
        onto: change.verdict.as_ref().map_or(&change.base, |verdict| &verdict.onto).clone(),
        at: run.created_at,
    })
}

/// The labelled ones first. With a factory's name, only the runs of that.
pub fn list(tx: &Tx, workspace: &WorkspaceId, factory: Option<&String>) -> Result<Vec<ReplayCase>> {
    let is_wanted = |case: &ReplayCase| factory.is_none() || case.factory.as_ref() == factory;
    let mut cases: Vec<_> = tx.labelled_cases(workspace)?.into_iter().filter(is_wanted).collect();
    let filter =
        ListOperations { workspace: Some(workspace.clone()), limit: Some(RUNS_LOOKED_AT), ..Default::default() };
    let mut taken = HashMap::new();
    for case in tx.operations(&filter)?.iter().filter_map(of_run).filter(is_wanted) {
        let taken = taken.entry(case.label).or_insert(0);
        if *taken < quota(case.label) && cases.iter().all(|labelled| labelled.id != case.id) {
            *taken += 1;
            cases.push(case);
        }
    }
    Ok(cases)
}

/// The run that it learns from comes first, however old. A change is no case for itself.
pub fn for_replay(tx: &Tx, improvement: &Improvement) -> Result<Vec<ReplayCase>> {
    let mut cases = list(tx, &improvement.workspace, improvement.factory.as_ref())?;
    let Some(id) = &improvement.operation else { return Ok(cases) };
    let listed = cases.iter().position(|case| case.operation.as_ref() == Some(id)).map(|at| cases.remove(at));
    let own = listed.or(of_run(&tx.operation(id)?)).filter(|case| {
        improvement.proposer != Proposer::Change
            && (improvement.factory.is_none() || case.factory == improvement.factory)
    });
    Ok(own.into_iter().chain(cases).collect())
}

pub(crate) async fn is_whole(repo: &Repo, case: &ReplayCase) -> Result<bool> {
    let parts = ["rev-list", "--no-walk", &case.base.0, &case.commit.0, &case.onto.0, "--"];
    Ok(repo.git(&parts).optional().await?.is_some())
}

/// So that it outlives its run's checkpoints, its branch and git's garbage collection.
pub(crate) async fn pin(repo: &Repo, case: &ReplayCase) -> Result<()> {
    for (name, commit) in PINS.into_iter().zip([&case.base, &case.commit, &case.onto]) {
        repo.pin(&OperationId::from(REFS), &format!("{}/{name}", case.id), commit).await?;
    }
    Ok(())
}

pub(crate) async fn unpin(repo: &Repo, id: &CaseId) -> Result<()> {
    repo.unpin(&OperationId::from(REFS), PINS.into_iter().map(|name| format!("{id}/{name}"))).await
}
