//! Best-of-N: ranking the entrants.

use std::cmp::Reverse;

use reeve_contracts::{Entrant, Operation, Status};

use crate::budget::cost;

/// By verdict, then risk, size and cost. An unknown cost comes after any known one.
pub fn rank(operations: &[Operation]) -> Vec<Entrant> {
    let entrant = |operation: &Operation| Entrant {
        operation: operation.id.clone(),
        profile: operation.profile.clone(),
        status: operation.status,
        decision: operation.verdict.as_ref().map(|verdict| verdict.decision),
        risk: operation.verdict.as_ref().map(|verdict| verdict.risk),
        stat: operation.change().map(|change| change.stat).unwrap_or_default(),
        usage: operation.usage,
        worked_ms: operation.instances.iter().map(|instance| instance.worked_ms).sum(),
    };
    let mut entrants: Vec<_> = operations.iter().map(entrant).collect();
    entrants.sort_by_key(|it| {
        let microdollars = cost(it.usage).map_or(u64::MAX, |usd| (usd * 1e6) as u64);
        let size = u64::from(it.stat.added) + u64::from(it.stat.removed);
        (it.status != Status::Review, Reverse(it.decision), it.status != Status::Completed, it.risk, size, microdollars)
    });
    entrants
}

/// Whether it will do no more by itself, and has nothing to ask but whether it may land.
pub fn has_finished(entrant: &Entrant) -> bool {
    entrant.status == Status::Review || entrant.status.is_ended()
}
