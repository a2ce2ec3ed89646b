//! An operation's steps, as its status implies them.

use reeve_contracts::{Decision, Flow, Operation, Status, Step, StepKind, StepOutcome, StepStatus};

use crate::operation::agent_is_done;

pub fn steps(operation: &Operation) -> Vec<Step> {
    use StepStatus::*;
    let cleared = operation.change().is_some_and(|change| crate::landing::clearance(change).is_ok());
    let rejected = operation.verdict.as_ref().is_some_and(|verdict| verdict.decision == Decision::Reject);
    let stopped = if matches!(operation.status, Status::Interrupted | Status::Paused) { Waiting } else { Failed };
    let [agent, gate, land] = match operation.status {
        Status::Queued | Status::Running => [Active, Pending, Pending],
        Status::Blocked => [Waiting, Pending, Pending],
        Status::Verifying => [Done, Active, Pending],
        Status::Review if cleared => [Done, Done, if operation.failure.is_some() { Failed } else { Waiting }],
        Status::Review => [Done, if rejected { Failed } else { Waiting }, Pending],
        Status::Landing => [Done, Done, Active],
        Status::Proposed => [Done, Done, Waiting],
        Status::Landed => [Done, Done, Done],
        Status::Completed => [Done, Pending, Pending],
        _ if agent_is_done(operation) => [Done, stopped, Pending],
        _ => [stopped, Pending, Pending],
    };
    let step = |kind, status| Step { kind, name: None, status, instances: Vec::new() };
    let mut steps = match &operation.flow {
        Some(flow) => visits(flow, if operation.status.is_moving() { Active } else { agent.max(Waiting) }),
        None => {
            let instances = operation.instances.iter().map(|instance| instance.id.clone()).collect();
            vec![Step { instances, ..step(StepKind::Agent, agent) }]
        }
    };
    // A factory's own last gate is the one that decides the landing.
    match steps.last_mut().filter(|last| last.kind == StepKind::Gate) {
        Some(last) if operation.visit().is_none() && gate != Pending => last.status = gate,
        Some(_) => {}
        None => steps.push(step(StepKind::Gate, gate)),
    }
    steps.push(step(StepKind::Land, land));
    steps
}

fn visits(flow: &Flow, current: StepStatus) -> Vec<Step> {
    let step = |visit: &reeve_contracts::Visit| Step {
        kind: visit.kind,
        name: Some(visit.step.clone()),
        status: match visit.outcome {
            None if current == StepStatus::Done => StepStatus::Waiting,
            None => current,
            Some(StepOutcome::Success) => StepStatus::Done,
            Some(_) => StepStatus::Failed,
        },
        instances: visit.instances.clone(),
    };
    flow.visits.iter().map(step).collect()
}
