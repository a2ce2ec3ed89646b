//! What makes a factory fit to run. The engine relies on every rule here.

mod fields;
mod graph;
#[cfg(test)]
mod properties;

use reeve_contracts::{Factory, FactoryStep, Problem, ProblemKind, Profile, Role, Tool};

pub const ALL_TOOLS: [Tool; 5] = [Tool::Edit, Tool::Network, Tool::Ask, Tool::Subtask, Tool::Command];
/// What a role has unless it says otherwise.
pub const DEFAULT_TOOLS: [Tool; 3] = [Tool::Edit, Tool::Network, Tool::Ask];
pub const MAX_STEPS: usize = 256;
pub const MAX_ROLES: usize = 32;
pub const MAX_BRANCHES: usize = 8;
pub const MAX_LOOPS: u32 = 20;
const MAX_NAME_BYTES: usize = 48;
const MAX_PROBLEMS: usize = 100;

/// Empty if the factory can run with these profiles, and needs no tool beyond those `allowed`.
pub fn validate(factory: &Factory, profiles: &[Profile], allowed: &[Tool]) -> Vec<Problem> {
    for (field, count, limit) in [("steps", factory.steps.len(), MAX_STEPS), ("roles", factory.roles.len(), MAX_ROLES)]
    {
        if count > limit {
            let message = format!("The factory has {count} {field}, and the limit is {limit}.");
            return vec![of_factory(ProblemKind::Limit, field, message)];
        }
    }
    let mut problems = fields::check(factory, profiles, allowed);
    problems.extend(graph::check(factory));
    problems.truncate(MAX_PROBLEMS);
    problems
}

/// Of a factory, a role or a step. Such a name is safe in a path, a branch's name and a variable.
pub fn is_name(name: &str) -> bool {
    let plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(plain)
        && name.chars().all(|letter| plain(letter) || "-_".contains(letter))
}

/// A problem that no one step or role has.
pub fn problem(kind: ProblemKind, message: String) -> Problem {
    Problem { kind, message, steps: Vec::new(), role: None, field: None, line: None }
}

pub fn of_factory(kind: ProblemKind, field: &str, message: String) -> Problem {
    Problem { field: Some(field.into()), ..problem(kind, message) }
}

fn of_step(step: &FactoryStep, kind: ProblemKind, field: &str, fact: &str) -> Problem {
    Problem { steps: vec![step.id.clone()], ..of_factory(kind, field, format!("Step {} {fact}.", quoted(&step.id))) }
}

fn of_role(role: &Role, kind: ProblemKind, field: &str, fact: &str) -> Problem {
    let message = format!("Role {} {fact}.", quoted(&role.name));
    Problem { role: Some(role.name.clone()), ..of_factory(kind, field, message) }
}

/// A name that is at fault may be of any length, and hold anything.
fn quoted(name: &str) -> String {
    format!("{:?}", name.chars().take(MAX_NAME_BYTES + 16).collect::<String>())
}
