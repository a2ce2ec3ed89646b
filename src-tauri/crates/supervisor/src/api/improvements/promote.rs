//! Promotion and rollback.
//!
//! Invariant: a text comes into force only if it is the one that was replayed, against what is still in force, and
//! the replay did not refuse it.

use reeve_contracts::commands::ApproveOperation;
use reeve_contracts::{
    ApiError, ErrorCode, Event, Improved, Improvement, ImprovementId, ImprovementStatus, Operation, OperationId,
    Proposer, Result, Risk, Status, VersionOrigin,
};
use reeve_core::landing::{may_consent, verdict_seen};
use reeve_core::replay;

use super::{expected, require_standing, stop_runs, unchanged, wake_runs, work, wrong_state};
use crate::api::{Caller, decisions, workspaces};
use crate::basics::{digest, new_id, now};
use crate::config::policy;
use crate::folders::write_atomically;
use crate::gate::governed;
use crate::improve;
use crate::store::Mutation;
use crate::supervisor::Supervisor;
use crate::{crash, library};

/// Why an improvement that is not `ready` cannot be promoted.
pub fn obstacle(improvement: &Improvement) -> ApiError {
    use ImprovementStatus::*;
    let Improvement { id, estimate, .. } = improvement;
    let what = improvement.factory.as_ref().map_or("the policy".into(), |name| format!("factory {name}"));
    let refuse = |message: String, hint: String| ApiError::new(ErrorCode::NotApproved, message).hint(hint);
    match (improvement.status, &improvement.failure) {
        (Refused, _) => refuse(
            format!("The replay refuses the change to {what}. {}", improvement.refusals.join(" ")),
            format!(
                "`reeve improvement show {id}` has the comparison. If a case's label is wrong, change it with `reeve case add`."
            ),
        ),
        (NeedsConsent, _) => refuse(
            format!("The change to {what} must be tried first, in {}", replay::cost(estimate.unwrap_or_default())),
            format!("Agree to that with `reeve improvement rerun {id}`."),
        ),
        (Proposing | Replaying, _) => refuse(
            format!("The change to {what} is still being replayed"),
            format!("`reeve improvement wait {id}` follows it."),
        ),
        (Lapsed, _) => ApiError::new(
            ErrorCode::ChangeDiffers,
            format!("The replay has lapsed: {what} or the cases have changed since"),
        )
        .hint(format!("`reeve improvement replay {id}` compares it with what is in force now.")),
        (Failed, Some(failure)) => ApiError {
            message: format!("The change to {what} could not be replayed. {}", failure.message),
            ..failure.clone()
        },
        _ => wrong_state(improvement, "be promoted"),
    }
}

fn promoted(caller: &Caller, improvement: Improvement) -> Improvement {
    let (promoted_at, promoted_by) = (Some(now()), Some(caller.client.clone()));
    Improvement { status: ImprovementStatus::Promoted, promoted_at, promoted_by, ..improvement }
}

pub async fn promote(caller: &Caller, mutation: &Mutation, id: &ImprovementId) -> Result<Improvement> {
    let _alone = caller.supervisor.improving.turn("promotion").await;
    let seen = expected(caller, mutation, id)?;
    if let Some(run) = seen.operation.as_ref().filter(|_| seen.proposer == Proposer::Change) {
        return Err(wrong_state(&seen, "be promoted apart from its change").hint(format!("Use `reeve promote {run}`.")));
    }
    if seen.status != ImprovementStatus::Ready {
        return Err(obstacle(&seen));
    }
    // The library writes its file before the commit, so a crash may have left only the record to do.
    let repo = workspaces::open(caller, &seen.workspace).await?;
    if seen.factory.is_none()
        || !improve::in_force(&caller.supervisor, &repo, &seen).await.is_ok_and(|it| it == seen.new)
    {
        require_standing(caller, &seen).await?;
    }
    bring_into_force(&caller.supervisor, mutation, &seen, promoted(caller, seen.clone()))
}

pub async fn roll_back(caller: &Caller, mutation: &Mutation, id: &ImprovementId) -> Result<Improvement> {
    let _alone = caller.supervisor.improving.turn("promotion").await;
    let (supervisor, seen) = (&caller.supervisor, expected(caller, mutation, id)?);
    if seen.status != ImprovementStatus::Promoted {
        return Err(wrong_state(&seen, "be rolled back"));
    }
    if seen.proposer == Proposer::Change {
        return Err(
            wrong_state(&seen, "be rolled back here: its text is the repository's").hint("Revert its commit with git.")
        );
    }
    if improve::in_force(supervisor, &workspaces::open(caller, &seen.workspace).await?, &seen).await? != seen.new {
        return Err(ApiError::new(ErrorCode::ChangeDiffers, "The text that it brought in has been changed since")
            .hint("Roll the later improvement back first. If it was edited by hand, edit it again."));
    }
    let undone = Improvement { status: ImprovementStatus::RolledBack, rolled_back_at: Some(now()), ..seen.clone() };
    bring_into_force(supervisor, mutation, &seen, undone)
}

/// The text that its status puts in force, and the one that that replaces.
fn texts(improvement: &Improvement) -> (&String, &String) {
    match improvement.status {
        ImprovementStatus::RolledBack => (&improvement.old, &improvement.new),
        _ => (&improvement.new, &improvement.old),
    }
}

fn bring_into_force(
    supervisor: &Supervisor,
    mutation: &Mutation,
    seen: &Improvement,
    mut next: Improvement,
) -> Result<Improvement> {
    let (store, text) = (&supervisor.store, texts(&next).0.clone());
    if let Some(name) = next.factory.clone() {
        let is_promotion = next.status == ImprovementStatus::Promoted;
        let origin = if is_promotion { VersionOrigin::Promoted } else { VersionOrigin::RolledBack };
        let new =
            library::New { name, text, origin, note: Some(format!("Improvement {}", next.id)), ..Default::default() };
        return store.mutate(mutation, |tx| {
            unchanged(tx, seen)?;
            let version = library::save(supervisor, tx, new)?.version;
            next.version = next.version.or(Some(version));
            tx.save_improvement(next)
        });
    }
    let saved = store.mutate(mutation, |tx| {
        unchanged(tx, seen)?;
        tx.journal(None, &Event::WorkspaceConfigured { workspace: next.workspace.clone(), digest: digest(&text) })?;
        tx.mark_unwritten(&next.id, true)?;
        tx.save_improvement(next)
    })?;
    crash::point("promotion", "intended");
    if let Err(error) = write_atomically(&supervisor.folders.private_policy(&saved.workspace), text.as_bytes()) {
        store.write(|tx| tx.mark_unwritten(&seen.id, false).and_then(|()| tx.save_improvement(seen.clone())))?;
        return Err(error.into());
    }
    crash::point("promotion", "done");
    store.write(|tx| tx.mark_unwritten(&saved.id, false)).map(|()| saved)
}

/// After a crash. Settings that a person has edited since are left as they are.
pub fn finish_writing(supervisor: &Supervisor) -> Result<()> {
    for improvement in supervisor.store.read(|tx| tx.unwritten_improvements())? {
        let (file, (text, replaced)) = (supervisor.folders.private_policy(&improvement.workspace), texts(&improvement));
        if policy::private_text(&file)? == *replaced {
            write_atomically(&file, text.as_bytes())?;
        }
        supervisor.store.write(|tx| tx.mark_unwritten(&improvement.id, false))?;
    }
    Ok(())
}

/// An improvement for each governing file that a change in review edits, replayed or on its way to that.
pub async fn of_change(caller: &Caller, id: &OperationId) -> Result<Vec<Improvement>> {
    replays_of(caller, &caller.supervisor.store.operation(id)?).await
}

async fn replays_of(caller: &Caller, run: &Operation) -> Result<Vec<Improvement>> {
    use ImprovementStatus::*;
    let supervisor = &caller.supervisor;
    let Some(verdict) =
        run.verdict.as_ref().filter(|it| it.risk == Risk::L4 && run.status == Status::Review && run.purpose.is_none())
    else {
        return Ok(Vec::new());
    };
    let _alone = supervisor.improving.turn(&format!("change {}", run.id)).await;
    let (repo, mut found) = (workspaces::open(caller, &run.workspace).await?, Vec::new());
    let known = supervisor.store.read(|tx| tx.improvements_of_change(&run.id))?;
    for governed::Edit { factory, old, new } in governed::edits(&repo, &verdict.onto, &verdict.tree).await? {
        let earlier = known.iter().find(|it| it.factory == factory);
        let wanted = Improvement {
            // One that was promoted stays in the lineage as it was.
            id: earlier.filter(|it| it.status != Promoted).map_or_else(new_id, |it| it.id.clone()),
            workspace: run.workspace.clone(),
            of: if factory.is_some() { Improved::Factory } else { Improved::Policy },
            factory,
            target: run.target.clone(),
            proposer: Proposer::Change,
            operation: Some(run.id.clone()),
            rationale: run.title.clone(),
            old,
            new,
            created_at: now(),
            ..Improvement::default()
        };
        let next = match (improve::basis(supervisor, &repo, &wanted).await, earlier) {
            (Ok(basis), Some(it)) if it.basis == basis.digest && !matches!(it.status, Lapsed | Discarded | Failed) => {
                found.push(it.clone());
                continue;
            }
            (Ok(basis), _) => basis.begin(supervisor, wanted)?,
            (Err(error), _) if error.code == ErrorCode::InvalidConfig => Improvement {
                status: Failed,
                failure: Some(error),
                diff: improve::patch::diff(&wanted.old, &wanted.new)?,
                ..wanted
            },
            (Err(error), _) => return Err(error),
        };
        let saved = supervisor.store.write(|tx| {
            earlier.iter().try_for_each(|earlier| stop_runs(tx, earlier))?;
            tx.save_improvement(next)
        })?;
        earlier.inspect(|earlier| wake_runs(caller, earlier));
        work::start(caller, &saved.id);
        found.push(saved);
    }
    Ok(found)
}

/// `operation.approve`. A promotion waits for the replay of a policy, which costs nothing but time.
pub async fn approve(caller: &Caller, mutation: &Mutation, mut params: ApproveOperation) -> Result<Operation> {
    let (supervisor, mut cleared) = (&caller.supervisor, Vec::new());
    let run = supervisor.store.operation(&params.operation)?;
    if params.promote != Some(true) {
        return decisions::approve(caller, mutation, params, None);
    }
    let change = run.change().filter(|_| run.status == Status::Review);
    let verdict = verdict_seen(
        change.ok_or_else(|| reeve_core::operation::wrong_state(&run, "be approved"))?,
        params.checkpoint.as_ref(),
    )?;
    may_consent(verdict, params.override_reason.is_some(), true)?;
    for replayed in replays_of(caller, &run).await? {
        let has_ended = |it: &Improvement| it.of == Improved::Factory || it.status != ImprovementStatus::Replaying;
        let ended = work::until(supervisor, &replayed.id, has_ended).await?;
        match ended.status {
            ImprovementStatus::Promoted => {}
            ImprovementStatus::Ready if ended.basis == replayed.basis => cleared.push(ended),
            _ => return Err(obstacle(&ended)),
        }
    }
    params.checkpoint = Some(verdict.checkpoint.clone());
    let promotion = decisions::Promotion {
        tree: &verdict.tree,
        improvements: cleared.into_iter().map(|it| promoted(caller, it)).collect(),
    };
    decisions::approve(caller, mutation, params, Some(promotion))
}
