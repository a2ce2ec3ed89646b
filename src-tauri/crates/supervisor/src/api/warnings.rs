//! What a person should know before a run starts.

use reeve_contracts::{Operation, Permissions, Policy, Result, RuntimeInfo};

use crate::budget;
use crate::engine::Agent;
use crate::supervisor::Supervisor;

pub fn warnings(
    supervisor: &Supervisor,
    operation: &Operation,
    agent: &Agent,
    policy: &Policy,
    found: &RuntimeInfo,
) -> Result<Vec<String>> {
    let standing = budget::Standing { subscription: found.subscription, ..agent.standing(supervisor, policy)? };
    let caps = supervisor.store.read(|tx| standing.caps(supervisor, tx, operation))?;
    let unconfined = operation.unconfined.then(|| {
        "There is no sandbox here, so the agent and the checks can reach all that you can. `reeve doctor` says how to get one.".into()
    });
    let (can, label, own) = (found.capabilities, &found.label, operation.budget);
    let cannot_ask = agent.runtime.cli().is_some() && !can.permissions && !can.terminal;
    let unasked = (cannot_ask && operation.permissions != Permissions::Auto)
        .then(|| format!("{label} cannot ask before it acts, so it may work unasked."));
    let is_limited = [own, agent.profile.spec.budget].iter().any(|it| it.usd.is_some() || it.tokens.is_some());
    let late = (is_limited && agent.runtime.counts_late() && (can.reports_cost || can.reports_tokens)).then(|| {
        format!("{label} reports what it spends only when a turn ends, so a turn can pass the limit. A time limit would hold.")
    });
    Ok(unconfined
        .into_iter()
        .chain(unasked)
        .chain(late)
        .chain(budget::unmeasured(supervisor, &caps, &agent.profile, found))
        .collect())
}
