//! Creating, editing and removing teams.

use reeve_contracts::commands::SaveTeam;
use reeve_contracts::{ApiError, ErrorCode, Member, Result, Scope, Team};

use super::{Caller, budgets, invalid, profiles};
use crate::store::{Mutation, Tx};

const MAX_MEMBERS: usize = 32;

/// With each role in lower case, as factories have it.
pub fn members(tx: &Tx, given: Vec<Member>) -> Result<Vec<Member>> {
    if given.len() > MAX_MEMBERS {
        return Err(invalid(format!("There are more than {MAX_MEMBERS} roles"), "Leave some out."));
    }
    let mut members: Vec<Member> = Vec::new();
    for member in given {
        let role = member.role.trim().to_lowercase();
        profiles::check_name(&role, "role")?;
        if members.iter().any(|earlier| earlier.role == role) {
            return Err(invalid(format!("Role {role} is given twice"), "A role has one profile."));
        }
        members.push(Member { role, profile: tx.profile(member.profile.trim())?.name, ..member });
    }
    Ok(members)
}

pub fn save(caller: &Caller, mutation: &Mutation, params: SaveTeam) -> Result<Team> {
    let SaveTeam { name, members: given, budget, max_parallel } = params;
    let budget = budget.unwrap_or_default();
    profiles::check_name(&name, "team")?;
    crate::budget::validate(Scope::Team, reeve_core::budget::limits(budget))?;
    if max_parallel == Some(0) {
        return Err(invalid("No member could ever work", "Let at least one work at a time, or give no limit."));
    }
    let team = caller.supervisor.store.mutate(mutation, |tx| {
        let earlier = tx.team(&name).map_or(0, |team| team.revision);
        if earlier > 0 && mutation.revision == Some(0) {
            return Err(ApiError::new(ErrorCode::AlreadyExists, format!("There is already a team named {name}"))
                .hint("Edit that one, or choose another name."));
        }
        mutation.expect_revision(earlier, &format!("Team {name}"))?;
        // What was typed last holds, over a limit that was raised earlier in the day.
        if tx.team(&name).is_ok_and(|team| team.budget != budget) {
            tx.drop_raises_of_team(&name)?;
        }
        tx.save_team(Team { members: members(tx, given)?, name, revision: earlier + 1, budget, max_parallel })
    })?;
    budgets::reconsider(caller, |run, gauge| gauge.cap.scope == Scope::Team && run.team.as_ref() == Some(&team.name))?;
    Ok(team)
}

pub fn remove(caller: &Caller, mutation: &Mutation, name: &str) -> Result<()> {
    caller.supervisor.store.mutate(mutation, |tx| {
        mutation.expect_revision(tx.team(name)?.revision, &format!("Team {name}"))?;
        match tx.unended_operations()?.iter().find(|run| run.team.as_deref() == Some(name)) {
            Some(run) => Err(ApiError::new(ErrorCode::WrongState, format!("Run {} still has team {name}", run.id))
                .hint("Land or cancel that run first.")),
            None => tx.remove_team(name),
        }
    })
}
