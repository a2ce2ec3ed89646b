//! Sending a run to another step, or to another agent.

use reeve_contracts::commands::{HandOver, RetryStep};
use reeve_contracts::{
    Event, Halt, Handoff, HandoffOutcome, HandoffReport, HandoffStatus, Operation, Result, Status, StepKind, Wait,
};
use reeve_core::flow;
use reeve_core::operation::{budget_request, wrong_state};

use super::operations::{change, message, require_not_halting, tell};
use super::{Caller, cast, invalid, start};
use crate::engine::{self, Agent, children, status};
use crate::handoff;
use crate::store::Mutation;

pub(crate) async fn retry_step(caller: &Caller, mutation: &Mutation, params: RetryStep) -> Result<Operation> {
    let supervisor = &caller.supervisor;
    let operation = supervisor.store.operation(&params.operation)?;
    let factory = supervisor.store.read(|tx| tx.factory_of(&operation))?;
    let step = flow::step(&factory, &params.step)?;
    let flow = operation.flow.clone().unwrap_or_default();
    if flow.visits.iter().all(|visit| visit.step != step.id) {
        let hint = "Name a step that it has taken; a branch's steps are retried in the branch.";
        return Err(invalid(format!("Run {} has not come to step {}", operation.id, step.id), hint));
    }
    if matches!(operation.status, Status::Landing | Status::Landed) {
        return Err(wrong_state(&operation, "take a step again"));
    }
    mutation.expect_revision(operation.revision, &format!("Run {}", operation.id))?;
    children::stop_all(supervisor, std::slice::from_ref(&operation.id), Halt::Interrupt, false).await?;
    let left = supervisor.store.operation(&operation.id)?;
    children::stop_all(supervisor, &children::unended(&left, None), Halt::Cancel, true).await?;
    let retried = change(caller, &Mutation { revision: None, ..mutation.clone() }, &operation.id, |_, operation| {
        require_not_halting(operation)?;
        let flow = operation.flow.as_ref().filter(|_| !operation.status.is_active());
        let flow = flow.ok_or_else(|| wrong_state(operation, "take a step again"))?;
        Ok([flow::reopen(&factory, flow, step), vec![Event::ConversationDropped, status(Status::Queued)]].concat())
    })?;
    children::put_away(supervisor, retried.children.iter().map(|child| child.operation.clone()))?;
    Ok(retried)
}

pub(crate) async fn hand_over(caller: &Caller, mutation: &Mutation, params: HandOver) -> Result<Operation> {
    let supervisor = &caller.supervisor;
    let (operation, profile) =
        supervisor.store.read(|tx| Ok((tx.operation(&params.operation)?, tx.profile(&params.profile)?)))?;
    let agent = Agent::playing(supervisor, profile.clone(), &supervisor.repo_of(&operation).await?.env).await?;
    start::require_ready(agent.runtime.discover(&agent.env).await)?;
    let note = params.note.filter(|note| !note.trim().is_empty());
    let text = "Another agent began this work, and you take it over. Look at what is there before you go on.";
    let message = message([text].into_iter().chain(note.as_deref()).collect::<Vec<_>>().join("\n\n"), None, true)?;
    change(caller, mutation, &operation.id, |tx, operation| {
        let (mut events, mut before) = (Vec::new(), operation.profile.clone());
        if let Some(flow) = &operation.flow {
            let factory = tx.factory_of(operation)?;
            let step = match operation.visit() {
                Some(visit) => factory.step(&visit.step).filter(|step| step.kind == StepKind::Agent),
                None => flow::listener(&factory, flow),
            };
            let step = step.ok_or_else(|| wrong_state(operation, "be handed over: no agent has this step"))?;
            factory.role_of(step).iter().try_for_each(|role| cast::suits(role, &profile))?;
            before = flow
                .cast
                .iter()
                .find(|it| Some(&it.role) == step.role.as_ref())
                .map_or(before, |it| it.profile.clone());
            events
                .extend(operation.visit().is_none().then(|| flow::reopen(&factory, flow, step)).into_iter().flatten());
        }
        if before == profile.name {
            return Err(invalid(
                format!("{before} has this work already"),
                "`reeve retry --fresh` gives it a new conversation.",
            ));
        }
        let permissions = operation.permissions.min(profile.spec.permissions);
        agent.require_fit(operation, permissions)?;
        events.push(Event::HandedOver { profile: profile.name.clone(), permissions });
        events.push(Event::HandoffResolved { handoff: parting(operation, &before, &profile.name) });
        events.extend(tell(operation, message)?);
        // A frozen agent cannot be told to stop.
        if operation.status == Status::Paused {
            events.push(status(if operation.live_instance().is_some() { Status::Running } else { Status::Queued }));
        }
        events.extend(budget_request(operation).map(|_| status(Status::Queued)));
        Ok(events)
    })
    .inspect(|handed| engine::wake(supervisor, &handed.id))
}

/// The agent's own last report if that is about the work as it stands, and else what Reeve knows.
fn parting(operation: &Operation, from: &str, to: &str) -> Handoff {
    let last = operation.instances.last().cloned().unwrap_or_default();
    let own = operation.handoffs.last().filter(|it| it.instance == last.id && it.status != HandoffStatus::Rejected);
    let own =
        own.and_then(|it| it.report.clone()).map(|it| HandoffReport { tasks: Vec::new(), ties: Vec::new(), ..it });
    let why = match (&operation.waiting, &operation.failure) {
        (Some(Wait::Account { .. }), _) => "reached a limit of its account".into(),
        (_, Some(failure)) => format!("stopped: {}", failure.message),
        _ => "left no report".into(),
    };
    let report = own.unwrap_or_else(|| HandoffReport {
        outcome: HandoffOutcome::ChangesRequested,
        summary: format!("The operator hands this over from {from}, which {why}. The work may be unfinished."),
        ..HandoffReport::default()
    });
    let status = HandoffStatus::Accepted;
    Handoff { status, from: from.into(), to: Some(to.into()), by_reeve: true, ..handoff::of(&last, Ok(report)) }
}
