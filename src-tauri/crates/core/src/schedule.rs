//! Which queued runs may start.

use std::cmp::Reverse;

use reeve_contracts::{Millis, Pool, Scheduling, Wait, WorkspaceId};

const FIRST_PARK: Millis = 60 * 1000;
const LONGEST_PARK: Millis = 60 * FIRST_PARK;

/// A run that works, or wants to.
#[derive(Clone, Debug)]
pub struct Ticket {
    pub workspace: WorkspaceId,
    pub runtime: String,
    pub priority: i32,
    pub created_at: Millis,
    /// The memory that its agent is about to take.
    pub reserve: u64,
    /// Its team, with how many of that may work at once.
    pub team: Option<(String, u32)>,
}

/// For each waiting ticket, why it must wait; `None` lets it start. One that cannot start holds up no other,
/// except for memory, where a small newcomer would otherwise starve it.
pub fn admit(waiting: &[Ticket], working: &[Ticket], limits: &Scheduling, free_memory: u64) -> Vec<Option<Wait>> {
    let mut order: Vec<_> = waiting.iter().enumerate().collect();
    order.sort_by_key(|(_, ticket)| (Reverse(ticket.priority), ticket.created_at));
    let mut free = free_memory.saturating_sub(working.iter().map(|ticket| ticket.reserve).sum());
    let (mut working, mut waits, mut starved): (Vec<_>, _, _) =
        (working.iter().collect(), vec![None; waiting.len()], false);
    for (index, ticket) in order {
        let count = |shares: &dyn Fn(&Ticket) -> bool| working.iter().filter(|other| shares(other)).count();
        let team = |ticket: &Ticket| ticket.team.as_ref().map(|(name, _)| name.clone());
        let pools = [
            (Pool::Team, ticket.team.as_ref().map(|(_, limit)| *limit), count(&|other| team(other) == team(ticket))),
            (Pool::All, Some(limits.max_agents), working.len()),
            (Pool::Workspace, limits.max_per_workspace, count(&|other| other.workspace == ticket.workspace)),
            (
                Pool::Runtime,
                limits.max_per_runtime.get(&ticket.runtime).copied(),
                count(&|other| other.runtime == ticket.runtime),
            ),
        ];
        let full = pools.into_iter().find_map(|(of, limit, used)| {
            Some(Wait::Slot { limit: limit.filter(|limit| used >= *limit as usize)?, of })
        });
        // With nothing working, no memory of ours would ever come free.
        starved |=
            full.is_none() && !working.is_empty() && free < limits.min_free_memory_bytes.saturating_add(ticket.reserve);
        waits[index] = full.or(starved.then_some(Wait::Memory));
        if waits[index].is_none() {
            free = free.saturating_sub(ticket.reserve);
            working.push(ticket);
        }
    }
    waits
}

/// When to try an account again. `refusals` counts those in a row before this one.
pub fn park_until(reset: Option<Millis>, refusals: u32, now: Millis) -> Millis {
    let backoff = (FIRST_PARK << refusals.min(6)).min(LONGEST_PARK);
    reset.filter(|reset| *reset > now).unwrap_or(now + backoff)
}
