//! Comparing two versions of a factory by running recorded objectives again under each.
//!
//! Invariant: no rerun starts before a person has agreed to the estimate, and none starts twice.

use std::sync::Arc;

use reeve_contracts::commands::{RerunImprovement, RunSpec};
use reeve_contracts::{
    ApiError, Budget, Chore, ErrorCode, Event, Factory, Improvement, ImprovementStatus, Label, Member, Operation,
    Permissions, Profile, Purpose, Record, Replayed, Result, Role, Status,
};
use reeve_core::replay;

use super::{expected, require_standing, unchanged, work, wrong_state};
use crate::api::Caller;
use crate::api::start::{Custom, Prepared, prepare};
use crate::git::Repo;
use crate::store::Mutation;
use crate::supervisor::Supervisor;
use crate::{engine, improve};

pub(crate) async fn start(caller: &Caller, mutation: &Mutation, params: RerunImprovement) -> Result<Improvement> {
    let (supervisor, seen) = (&caller.supervisor, expected(caller, mutation, &params.improvement)?);
    if seen.status != ImprovementStatus::NeedsConsent {
        return Err(wrong_state(&seen, "be rerun"));
    }
    require_standing(caller, &seen).await?;
    let (old, new) = (improve::factory(supervisor, &seen, &seen.old)?, improve::factory(supervisor, &seen, &seen.new)?);
    let (budget, mut prepared) = (params.budget.unwrap_or_default(), Vec::new());
    for comparison in &seen.comparisons {
        let recorded = supervisor.store.operation(&comparison.case.operation.clone().unwrap_or_default())?;
        let rehearse =
            async |factory| rehearsal(caller, &recorded, &comparison.case.base.0, budget, &old, factory).await;
        prepared.push([rehearse(&old).await?, rehearse(&new).await?]);
    }
    let started = supervisor.store.mutate(mutation, |tx| {
        unchanged(tx, &seen)?;
        let mut started = Improvement { status: ImprovementStatus::Replaying, budget, ..seen.clone() };
        for (comparison, [old, new]) in started.comparisons.iter_mut().zip(&mut prepared) {
            let side = |run: Operation| Some(Replayed { operation: Some(run.id), ..Replayed::default() });
            (comparison.old, comparison.new) = (side(old.admit(tx)?), side(new.admit(tx)?));
        }
        tx.save_improvement(started)
    })?;
    prepared.into_iter().flatten().for_each(|run| run.launch(caller));
    work::start(caller, &started.id);
    Ok(started)
}

async fn rehearsal(
    caller: &Caller,
    recorded: &Operation,
    base: &str,
    given: Budget,
    old: &Factory,
    factory: &Factory,
) -> Result<Prepared> {
    let own = replay::allowance(recorded);
    let run = RunSpec {
        workspace: recorded.workspace.clone(),
        objective: recorded.objective.clone(),
        base: Some(base.into()),
        target: Some(recorded.target.clone()),
        // Otherwise each profile's own, which may be stricter.
        permissions: Some(recorded.permissions).filter(|it| *it != Permissions::Auto),
        attachments: recorded.flow.as_ref().map(|flow| flow.attachments.clone()),
        budget: Some(Budget {
            usd: given.usd.or(own.usd),
            tokens: given.tokens.or(own.tokens),
            time_ms: given.time_ms.or(own.time_ms),
            ..own
        }),
        // Work that can land goes first.
        priority: Some(-1),
        criteria: Some(recorded.criteria.clone()),
        scope: Some(recorded.scope.clone()),
        cast: Some(cast(recorded, &caller.supervisor.store.read(|tx| tx.profiles())?, old, factory)),
        ..RunSpec::default()
    };
    let (command, checks) = (recorded.command.clone(), recorded.extra_checks.clone());
    let custom = Custom { command, checks, factory: Some(factory.clone()), purpose: Some(Purpose::Rehearsal) };
    Box::pin(prepare(caller, run, custom)).await
}

/// Who played each role then, unless who plays it is the very thing that has changed.
fn cast(recorded: &Operation, profiles: &[Profile], old: &Factory, factory: &Factory) -> Vec<Member> {
    let played: Vec<_> = recorded.flow.iter().flat_map(|flow| &flow.cast).collect();
    let wish = |role: &Role| (role.profile.clone(), role.other_vendor_than.clone());
    let member = |role: &Role| {
        let before = old.roles.iter().find(|before| before.name == role.name).map(wish).unwrap_or_default();
        let then = played.iter().find(|member| member.role == role.name).or(played.first())?;
        let stays = before == wish(role) && profiles.iter().any(|profile| profile.name == then.profile);
        stays.then(|| Member { role: role.name.clone(), profile: then.profile.clone(), approve: false })
    };
    factory.roles.iter().filter_map(member).collect()
}

fn has_ended(run: &Operation) -> bool {
    run.status.is_ended() || run.status == Status::Review
}

/// Records one rerun that has ended, or waits for one to.
pub(crate) async fn collect(supervisor: &Arc<Supervisor>, repo: &Repo, seen: &Improvement) -> Result<()> {
    let open = seen.comparisons.iter().flat_map(|it| it.old.iter().chain(&it.new).map(move |side| (&it.case, side)));
    let open: Vec<_> = open
        .filter(|(_, side)| side.passage.is_none())
        .filter_map(|(case, side)| Some((case, side.operation.as_ref()?)))
        .collect();
    let (runs, mut changes) = supervisor
        .store
        .read_and_watch(|tx| open.iter().map(|(_, id)| tx.operation(id)).collect::<Result<Vec<_>>>())?;
    let Some(((case, id), run)) = open.iter().zip(&runs).find(|(_, run)| has_ended(run)) else {
        let ends = |run: &Operation| has_ended(run) && open.iter().any(|(_, id)| **id == run.id);
        changes.include(|record| matches!(record, Record::Operation(run) if ends(run))).await;
        return Ok(());
    };
    // Neither says anything of the factory, and either would count for the other side.
    let not_its_fault = [
        ErrorCode::NotLoggedIn,
        ErrorCode::RateLimited,
        ErrorCode::RuntimeNotInstalled,
        ErrorCode::SandboxUnavailable,
        ErrorCode::Storage,
    ];
    let cause = run.failure.as_ref().filter(|failure| not_its_fault.contains(&failure.code));
    if run.status == Status::Cancelled || cause.is_some() {
        let why = cause.map_or("it was cancelled", |cause| &cause.message);
        return Err(ApiError::new(ErrorCode::AgentFailed, format!("Rerun {id} did not finish: {why}"))
            .hint(format!("`reeve improvement replay {}` starts over.", seen.id)));
    }
    let made = run.change().and_then(|change| change.checkpoints.last()).map(|last| &last.tree);
    let known_bad = case.label == Some(Label::Bad) && made == repo.tree_of(&case.commit).await.ok().as_ref();
    work::edit(supervisor, seen, |latest| {
        let sides = latest.comparisons.iter_mut().flat_map(|it| it.old.iter_mut().chain(&mut it.new));
        sides.filter(|side| side.operation.as_ref() == Some(id)).for_each(|side| *side = replay::rerun(run, known_bad));
        replay::conclude(latest);
    })?;
    // Its change can still be read, and nothing more is expected of it.
    let put_away = |run: &Operation| {
        (has_ended(run) && run.archived.is_none() && run.chore.is_none())
            .then_some(Event::ChoreWanted { chore: Chore::Archive })
    };
    supervisor.store.update(id, |run| put_away(run).into_iter().collect())?;
    engine::wake(supervisor, id);
    Ok(())
}
