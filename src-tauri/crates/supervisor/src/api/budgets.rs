//! Limits, what has been spent, and raising a limit.

use reeve_contracts::commands::{GetWarnings, RaiseBudget};
use reeve_contracts::{
    Answer, Cap, Event, Gauge, Limits, Operation, OperationId, Policy, Result, Scope, SpendReport, Status, Subject,
};
use reeve_core::amounts::show;
use reeve_core::budget::{self as rules, Terms, is_shared};
use reeve_core::operation::budget_request;

use super::operations::change;
use super::{Caller, invalid, workspaces};
use crate::budget;
use crate::config::settings;
use crate::engine::{self, Agent, status};
use crate::runtime;
use crate::store::Mutation;
use crate::supervisor::Supervisor;

pub fn limits(supervisor: &Supervisor) -> Result<Limits> {
    supervisor.reload_settings()?;
    Ok(supervisor.limits.borrow().clone())
}

pub fn set_limits(caller: &Caller, wanted: &Limits) -> Result<Limits> {
    let saved = settings::save_limits(&caller.supervisor.folders.settings(), wanted)?;
    caller.supervisor.reload_settings()?;
    // Each run looks at its limits afresh, and stops again if it is still over one.
    reconsider(caller, |_, gauge| gauge.cap.scope != Scope::Instance)?;
    Ok(saved)
}

pub fn spend(supervisor: &Supervisor, days: Option<u32>) -> Result<SpendReport> {
    let _ = supervisor.reload_settings();
    let (now, settings, none) = (crate::basics::now(), supervisor.limits.borrow().budget, Operation::default());
    let (raised, (days, spend), mut accounts) = supervisor
        .store
        .read(|tx| Ok((tx.raised_today(&none)?, tx.spend(days.unwrap_or(30).clamp(1, 366))?, tx.accounts()?)))?;
    let mut caps = rules::caps(&none, &Terms { settings, raised, ..Terms::default() });
    caps.retain(|cap| cap.scope == Scope::Day);
    for account in &mut accounts {
        account.parked_until.take_if(|until| *until <= now);
        account.quota.retain(|quota| quota.resets_at.is_none_or(|reset| reset > now));
    }
    Ok(SpendReport { days, spend, gauges: budget::read(supervisor, &none, &caps)?, accounts })
}

pub(crate) async fn gauges(supervisor: &Supervisor, id: &OperationId) -> Result<Vec<Gauge>> {
    let operation = supervisor.store.operation(id)?;
    let repo = supervisor.repo_of(&operation).await?;
    let workspace = supervisor.target_policy(&repo, &operation.target).await.unwrap_or_default().budget;
    let profile = supervisor
        .store
        .read(|tx| tx.profile(&operation.profile))
        .ok()
        .filter(|_| operation.profile != runtime::COMMAND || operation.command.is_none());
    let subscription = operation.instances.last().is_some_and(|last| last.subscription);
    budget::Standing { profile: profile.unwrap_or_default().spec.budget, workspace, subscription }
        .gauges(supervisor, &operation)
}

pub(crate) async fn warnings(caller: &Caller, params: GetWarnings) -> Result<Vec<String>> {
    let (supervisor, repo) = (&caller.supervisor, workspaces::open(caller, &params.workspace).await?);
    let _ = supervisor.reload_settings();
    let operation = Operation {
        workspace: params.workspace,
        profile: params.profile.unwrap_or(runtime::DEFAULT_PROFILE.into()),
        budget: params.budget.unwrap_or_default(),
        unconfined: supervisor.sandbox_support(&repo.env).await.is_err(),
        ..Operation::default()
    };
    let policy = match repo.resolve("HEAD").await? {
        Some(head) => supervisor.policy(&repo, &head).await?,
        None => Policy::default(),
    };
    let agent = Agent::of(supervisor, &operation, &repo.env).await?;
    let found = agent.runtime.discover(&agent.env).await;
    super::warnings::warnings(supervisor, &repo, &operation, &agent, &policy, &found).await
}

pub fn raise(caller: &Caller, mutation: &Mutation, RaiseBudget { operation, cap }: RaiseBudget) -> Result<Operation> {
    let raised = change(caller, mutation, &operation, |_, operation| raising(caller, operation, cap))?;
    release_others(caller, &raised, cap).map(|()| raised)
}

/// Sets the limit, and lets the run go on if that is the one that it stopped at.
pub fn raising(caller: &Caller, operation: &Operation, cap: Cap) -> Result<Vec<Event>> {
    budget::validate(cap.scope, [(cap.measure, cap.limit)].into_iter())?;
    let applies = match cap.scope {
        Scope::Step => operation.visit().is_some() || operation.parent.is_some(),
        Scope::Team => operation.team.is_some(),
        _ => true,
    };
    if !applies {
        return Err(invalid(format!("Run {} has no {}", operation.id, cap.scope), "Set a limit of the run instead."));
    }
    let mut events = vec![Event::BudgetRaised { cap }];
    if let Some(approval) = budget_request(operation)
        && let Subject::Budget { gauge, .. } = approval.subject
        && (gauge.cap.scope, gauge.cap.measure) == (cap.scope, cap.measure)
    {
        if cap.limit <= gauge.used && cap.scope != Scope::Instance {
            return Err(invalid(
                format!("{} is used already", show(cap.measure, gauge.used)),
                "Give a limit above that.",
            ));
        }
        let (answer, by) = (Some(Answer::Raise { limit: cap.limit }), Some(caller.client.clone()));
        events.extend([Event::ApprovalClosed { approval: approval.id.clone(), answer, by }, status(Status::Queued)]);
    }
    Ok(events)
}

/// One answer does for all the runs that stopped at a limit which they share.
pub fn release_others(caller: &Caller, raiser: &Operation, cap: Cap) -> Result<()> {
    let family = caller.supervisor.store.read(|tx| {
        let root = tx.root(raiser)?;
        Ok(tx.descendants(&root)?.into_iter().chain([root]).map(|it| it.id).collect::<Vec<_>>())
    })?;
    reconsider(caller, |run, gauge| {
        let shares =
            is_shared(cap.scope) || (cap.scope == Scope::Run && run.id != raiser.id && family.contains(&run.id));
        shares && (gauge.cap.scope, gauge.cap.measure) == (cap.scope, cap.measure)
    })
}

pub fn reconsider(caller: &Caller, concerns: impl Fn(&Operation, &Gauge) -> bool) -> Result<()> {
    let supervisor = &caller.supervisor;
    for operation in supervisor.store.read(|tx| tx.unended_operations())?.iter().filter(|it| it.status.is_active()) {
        supervisor.store.update(&operation.id, |latest| match budget_request(latest).map(|it| &it.subject) {
            Some(Subject::Budget { gauge, .. }) if concerns(latest, gauge) && latest.halting.is_none() => {
                vec![status(Status::Queued)]
            }
            _ => Vec::new(),
        })?;
        engine::wake(supervisor, &operation.id);
    }
    Ok(())
}
