//! What a person should know before a run starts.

use reeve_contracts::{Operation, Permissions, Policy, Result, RuntimeInfo};

use crate::budget;
use crate::engine::Agent;
use crate::git::Repo;
use crate::supervisor::Supervisor;

pub(crate) async fn warnings(
    supervisor: &Supervisor,
    repo: &Repo,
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
    let unasked = match operation.permissions {
        Permissions::Plan if can.needs_command => {
            Some("Until you approve its plan, the program's worktree is read-only. What it prints is the plan.".into())
        }
        Permissions::Smart if !can.permissions && !cannot_ask => {
            Some(format!("Reeve sees no requests of this agent ({label}), so it can remember none."))
        }
        Permissions::Ask | Permissions::Smart if cannot_ask => {
            Some(format!("{label} cannot ask before it acts, so it may work unasked."))
        }
        _ => None,
    };
    let unserved = (!can.mcp && !agent.profile.spec.mcp_servers.is_empty()).then(|| {
        format!("This agent ({label}) cannot be given MCP servers, so it works without those of its profile.")
    });
    let (mut profile, mut priced) = (agent.profile.clone(), found.clone());
    if let Some((model, reports_cost)) =
        profile.spec.model.as_ref().and_then(|it| agent.runtime.resolve_model(&agent.env, it))
    {
        (profile.spec.model, priced.capabilities.reports_cost) = (Some(model), reports_cost);
    }
    let is_limited = [own, agent.profile.spec.budget].iter().any(|it| it.usd.is_some() || it.tokens.is_some());
    let late = (is_limited && agent.runtime.counts_late() && (can.reports_cost || can.reports_tokens)).then(|| {
        format!("{label} reports what it spends only when a turn ends, so a turn can pass the limit. A time limit would hold.")
    });
    let payers = super::payers::warnings(repo, agent, policy, found).await;
    Ok(unconfined
        .into_iter()
        .chain(payers)
        .chain(unasked)
        .chain(unserved)
        .chain(late)
        .chain(budget::unmeasured(supervisor, &caps, &profile, &priced))
        .collect())
}
