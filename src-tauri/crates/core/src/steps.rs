//! An operation's steps, as its status implies them.

use reeve_contracts::{Decision, Operation, Status, Step, StepKind, StepStatus};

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
        Status::Landed => [Done, Done, Done],
        Status::Completed => [Done, Pending, Pending],
        _ if agent_is_done(operation) => [Done, stopped, Pending],
        _ => [stopped, Pending, Pending],
    };
    let instances = operation.instances.iter().map(|instance| instance.id.clone()).collect();
    vec![
        Step { kind: StepKind::Agent, status: agent, instances },
        Step { kind: StepKind::Gate, status: gate, instances: Vec::new() },
        Step { kind: StepKind::Land, status: land, instances: Vec::new() },
    ]
}
