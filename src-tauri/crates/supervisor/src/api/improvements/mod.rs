//! Proposing, replaying and discarding improvements. `work` does what their records call for.

pub mod promote;
pub mod reruns;
pub mod work;

use reeve_contracts::commands::{ProposeImprovement, RunSpec};
use reeve_contracts::{
    ApiError, Chore, ErrorCode, Event, Halt, Improved, Improvement, ImprovementId, ImprovementStatus, OperationId,
    Proposer, Purpose, Result, Status,
};
use reeve_core::operation::can_become;

use super::start::{Custom, prepare};
use super::{Caller, cases, invalid, workspaces};
use crate::basics::{new_id, now};
use crate::improve::{self, patch, prompt};
use crate::store::{Mutation, Tx};
use crate::{engine, library};

pub(crate) async fn propose(caller: &Caller, mutation: &Mutation, params: ProposeImprovement) -> Result<Improvement> {
    let ProposeImprovement { workspace, operation, of, factory, text, note, profile, command, budget } = params;
    let (supervisor, repo, note) =
        (&caller.supervisor, workspaces::open(caller, &workspace).await?, cases::note(note)?);
    let run = operation.map(|id| supervisor.store.operation(&id)).transpose()?;
    if let Some(run) = run.as_ref().filter(|run| run.workspace != workspace || run.status.is_active()) {
        return Err(reeve_core::operation::wrong_state(run, "be learnt from")
            .hint("Name a run of this workspace that has stopped."));
    }
    let its_own = run.as_ref().and_then(|run| Some(run.flow.as_ref()?.factory.clone()));
    let factory = match (of, factory) {
        (Some(Improved::Policy), Some(_)) => {
            return Err(invalid("An improvement is of policy or of a factory", "Leave one out."));
        }
        (Some(Improved::Policy), None) => None,
        (Some(Improved::Factory), None) if its_own.is_none() => {
            return Err(invalid(
                "No factory is named, and no run that used one",
                "Name the factory, or improve the policy.",
            ));
        }
        (_, named) => named.map(|name| library::normal(&name)).or(its_own),
    };
    let target = match &run {
        Some(run) => Some(run.target.clone()),
        None => repo.current_branch().await?,
    };
    let mut improvement = Improvement {
        id: new_id(),
        workspace: workspace.clone(),
        of: if factory.is_some() { Improved::Factory } else { Improved::Policy },
        factory,
        target: target.ok_or_else(|| invalid("HEAD is detached", "Check out the branch that runs land on."))?,
        operation: run.as_ref().map(|run| run.id.clone()),
        created_at: now(),
        ..Improvement::default()
    };
    improvement.old = improve::in_force(supervisor, &repo, &improvement).await?;
    let saved = match (text, run) {
        (Some(_), _) if profile.is_some() || command.is_some() => {
            return Err(invalid("An improvement takes a text or an agent, not both", "Leave one out."));
        }
        (Some(text), _) => {
            improvement.new = patch::resolve(&improvement.old, text, &supervisor.folders.temp(), &repo.env).await?;
            improvement.rationale = note;
            let begun = improve::basis(supervisor, &repo, &improvement).await?.begin(supervisor, improvement)?;
            supervisor.store.mutate(mutation, |tx| tx.save_improvement(begun))?
        }
        (None, Some(run)) => {
            let objective = prompt::objective(supervisor, &repo, &improvement, &run, &note).await?;
            let spec = RunSpec { workspace, objective, profile, budget, base: Some(run.target), ..RunSpec::default() };
            let custom = Custom { command, purpose: Some(Purpose::Errand), ..Custom::default() };
            let mut errand = Box::pin(prepare(caller, spec, custom)).await?;
            let saved = supervisor.store.mutate(mutation, |tx| {
                let errand = Some(errand.admit(tx)?.id);
                tx.save_improvement(Improvement { proposer: Proposer::Agent, errand, ..improvement })
            })?;
            errand.launch(caller);
            saved
        }
        (None, None) => return Err(invalid("There is nothing to improve from", "Name a run, or give the new text.")),
    };
    work::start(caller, &saved.id);
    Ok(saved)
}

pub(crate) async fn replay(caller: &Caller, mutation: &Mutation, id: &ImprovementId) -> Result<Improvement> {
    use ImprovementStatus::*;
    let (supervisor, seen) = (&caller.supervisor, expected(caller, mutation, id)?);
    if !matches!(seen.status, NeedsConsent | Ready | Refused | Lapsed | Failed) || seen.basis.is_empty() {
        return Err(wrong_state(&seen, "be replayed"));
    }
    let repo = workspaces::open(caller, &seen.workspace).await?;
    let begun = improve::basis(supervisor, &repo, &seen).await?.begin(supervisor, seen.clone())?;
    let saved =
        supervisor.store.mutate(mutation, |tx| unchanged(tx, &seen).and_then(|()| tx.save_improvement(begun)))?;
    work::start(caller, &saved.id);
    Ok(saved)
}

pub fn discard(caller: &Caller, mutation: &Mutation, id: &ImprovementId) -> Result<Improvement> {
    let seen = expected(caller, mutation, id)?;
    if seen.promoted_at.is_some() {
        return Err(wrong_state(&seen, "be discarded"));
    }
    let discarded = caller.supervisor.store.mutate(mutation, |tx| {
        let latest = tx.improvement(&seen.id)?;
        if latest.promoted_at.is_some() {
            return Err(wrong_state(&latest, "be discarded"));
        }
        stop_runs(tx, &latest)?;
        tx.save_improvement(Improvement { status: ImprovementStatus::Discarded, ..latest })
    })?;
    wake_runs(caller, &discarded);
    Ok(discarded)
}

fn runs(improvement: &Improvement) -> impl Iterator<Item = &OperationId> {
    let sides = improvement.comparisons.iter().flat_map(|comparison| comparison.old.iter().chain(&comparison.new));
    improvement.errand.iter().chain(sides.filter_map(|side| side.operation.as_ref()))
}

/// Its runs must not go on spending once nobody wants what they find. [`wake_runs`] follows the commit.
fn stop_runs(tx: &mut Tx, improvement: &Improvement) -> Result<()> {
    for id in runs(improvement) {
        let run = tx.operation(id)?;
        let is_left = !run.status.is_ended() && run.archived.is_none() && run.chore.is_none_or(|it| it == Chore::Save);
        let stop = match run.status {
            now if now.is_active() => Event::HaltRequested { halt: Halt::Cancel },
            now if is_left && can_become(now, Status::Cancelled) => engine::status(Status::Cancelled),
            _ => continue,
        };
        tx.apply(run, vec![stop])?;
    }
    Ok(())
}

fn wake_runs(caller: &Caller, improvement: &Improvement) {
    runs(improvement).for_each(|id| engine::wake(&caller.supervisor, id));
}

fn expected(caller: &Caller, mutation: &Mutation, id: &ImprovementId) -> Result<Improvement> {
    let improvement = caller.supervisor.store.read(|tx| tx.improvement(id))?;
    mutation.expect_revision(improvement.revision, &format!("Improvement {}", improvement.id)).map(|()| improvement)
}

/// For a command that has looked at the world between reading the record and writing it.
fn unchanged(tx: &Tx, seen: &Improvement) -> Result<()> {
    let expects = Mutation { revision: Some(seen.revision), ..Mutation::default() };
    expects.expect_revision(tx.improvement(&seen.id)?.revision, &format!("Improvement {}", seen.id))
}

fn wrong_state(improvement: &Improvement, action: &str) -> ApiError {
    let Improvement { id, status, .. } = improvement;
    ApiError::new(ErrorCode::WrongState, format!("Improvement {id} has the status {status}, so it cannot {action}"))
        .hint(format!("`reeve improvement show {id}` says what can be done."))
}

/// Fails, and marks it so, if what it was replayed against has changed.
async fn require_standing(caller: &Caller, seen: &Improvement) -> Result<()> {
    let (supervisor, repo) = (&caller.supervisor, workspaces::open(caller, &seen.workspace).await?);
    match improve::basis(supervisor, &repo, seen).await {
        Ok(basis) if basis.digest == seen.basis => return Ok(()),
        Err(error) if !matches!(error.code, ErrorCode::InvalidConfig | ErrorCode::NotFound) => return Err(error),
        _ => {}
    }
    let lapsed = Improvement { status: ImprovementStatus::Lapsed, ..seen.clone() };
    supervisor.store.write(|tx| unchanged(tx, seen).and_then(|()| tx.save_improvement(lapsed.clone())))?;
    Err(promote::obstacle(&lapsed))
}
