//! The rules about one role or one step.

use reeve_contracts::ProblemKind::{Duplicate, Field, Limit, UngrantedTool, UnknownProfile, UnknownRole};
use reeve_contracts::{Factory, FactoryStep, Join, Measure, Problem, Profile, Role, StepKind, Tool};

use super::{MAX_BRANCHES, MAX_LOOPS, is_name, of_factory, of_role, of_step, quoted};
use crate::{amounts, budget};

const MAX_DESCRIPTION_BYTES: usize = 2 << 10;
const MAX_TEXT_BYTES: usize = 32 << 10;
const NAMES: &str = "use up to 48 letters from a to z, digits, dashes or underscores";

pub fn check(factory: &Factory, profiles: &[Profile], allowed: &[Tool]) -> Vec<Problem> {
    let mut problems = Vec::new();
    if !is_name(&factory.name) {
        problems.push(of_factory(Field, "name", format!("{} cannot name a factory: {NAMES}.", quoted(&factory.name))));
    }
    if factory.description.len() > MAX_DESCRIPTION_BYTES {
        problems.push(of_factory(Limit, "description", "The description is longer than 2 KiB.".into()));
    }
    if factory.steps.is_empty() {
        problems.push(of_factory(Field, "steps", "The factory has no step.".into()));
    }
    for (index, role) in factory.roles.iter().enumerate() {
        if factory.roles[..index].iter().any(|earlier| earlier.name == role.name) {
            problems.push(of_role(role, Duplicate, "name", "is declared twice"));
        }
        problems.extend(check_role(factory, role, profiles, allowed));
    }
    for (index, step) in factory.steps.iter().enumerate() {
        if factory.steps[..index].iter().any(|earlier| earlier.id == step.id) {
            problems.push(of_step(step, Duplicate, "id", "has the id of an earlier step"));
        }
        problems.extend(check_step(step));
        problems.extend(check_kind(factory, step, allowed));
    }
    problems
}

fn check_role(factory: &Factory, role: &Role, profiles: &[Profile], allowed: &[Tool]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |kind, field, fact: &str| problems.push(of_role(role, kind, field, fact));
    if !is_name(&role.name) {
        add(Field, "name", &format!("needs another name: {NAMES}"));
    }
    if let Some(name) = role.profile.as_ref().filter(|name| profiles.iter().all(|it| it.name != **name)) {
        let known = list(profiles.iter().map(|it| &it.name));
        add(UnknownProfile, "profile", &format!("names the unknown profile {}; there are: {known}", quoted(name)));
    }
    match &role.other_vendor_than {
        Some(other) if *other == role.name => add(Field, "other_vendor_than", "cannot differ from itself"),
        Some(other) if factory.roles.iter().all(|it| it.name != *other) => {
            add(UnknownRole, "other_vendor_than", &format!("is to differ from the unknown role {}", quoted(other)));
        }
        _ => {}
    }
    for tool in &role.tools {
        if *tool == Tool::Command {
            add(Field, "tools", "cannot have `command`, which is a kind of step and no tool of an agent");
        } else if !allowed.contains(tool) {
            let fact = format!("has the ungranted tool `{tool}`; those allowed are: {}", list(allowed));
            add(UngrantedTool, "tools", &fact);
        }
    }
    problems
}

/// What holds for a step of any kind.
fn check_step(step: &FactoryStep) -> Vec<Problem> {
    use StepKind::{Agent, Command, Gate, Human, Parallel};
    let mut problems = Vec::new();
    let mut add = |kind, field, fact: &str| problems.push(of_step(step, kind, field, fact));
    if !is_name(&step.id) {
        add(Field, "id", &format!("needs another id: {NAMES}"));
    }
    // A key that did nothing would mislead whoever reads the file.
    let uses: [(&str, bool, &[StepKind]); 11] = [
        ("role", step.role.is_some(), &[Agent]),
        ("prompt", !step.prompt.is_empty(), &[Agent, Human]),
        ("tools", step.tools.is_some(), &[Agent]),
        ("approve", step.approve, &[Agent]),
        ("sets_criteria", step.sets_criteria, &[Agent]),
        ("run", step.run.is_some(), &[Command]),
        ("expect_failure", step.expect_failure, &[Command, Gate]),
        ("branches", !step.branches.is_empty(), &[Parallel]),
        ("for_each_task", step.for_each_task, &[Parallel]),
        ("join", step.join != Join::All, &[Parallel]),
        ("quorum", step.quorum.is_some(), &[Parallel]),
    ];
    for (field, ..) in uses.into_iter().filter(|(_, given, kinds)| *given && !kinds.contains(&step.kind)) {
        add(Field, field, &format!("is of kind `{}`, which takes no `{field}`", step.kind));
    }
    for (field, text) in [("prompt", step.prompt.as_str()), ("run", step.run.as_deref().unwrap_or_default())] {
        if text.len() > MAX_TEXT_BYTES || text.contains('\0') {
            add(Limit, field, &format!("has a `{field}` that is longer than 32 KiB, or holds a NUL"));
        }
    }
    for (measure, amount) in budget::limits(step.budget) {
        if !(step.kind == Agent && budget::adds_up(measure) || step.kind == Command && measure == Measure::Time) {
            add(Field, "budget", &format!("is of kind `{}`, which takes no limit on {measure}", step.kind));
        } else if !amounts::is_valid(amount) {
            add(Field, "budget", &format!("needs a limit on {measure} that is above zero, or none"));
        }
    }
    if let Some(edge) = step.on_loop.as_ref().filter(|edge| !(1..=MAX_LOOPS).contains(&edge.max)) {
        add(Limit, "on_loop", &format!("loops up to {} times, and `max` is from 1 to {MAX_LOOPS}", edge.max));
    }
    problems
}

fn check_kind(factory: &Factory, step: &FactoryStep, allowed: &[Tool]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut add = |kind, field, fact: &str| problems.push(of_step(step, kind, field, fact));
    match step.kind {
        StepKind::Agent => match (&step.role, factory.role_of(step)) {
            (None, _) => add(Field, "role", "needs a `role`, or else a `kind` other than `agent`"),
            (Some(name), None) => {
                let known = list(factory.roles.iter().map(|it| quoted(&it.name)));
                add(UnknownRole, "role", &format!("names the unknown role {}; there are: {known}", quoted(name)));
            }
            (_, Some(role)) => {
                for tool in step.tools.iter().flatten().filter(|tool| !role.tools.contains(tool)) {
                    let fact = format!("uses the ungranted tool `{tool}`, which role {} lacks", quoted(&role.name));
                    add(UngrantedTool, "tools", &fact);
                }
            }
        },
        StepKind::Command => {
            if step.run.as_ref().is_none_or(|line| line.trim().is_empty()) {
                add(Field, "run", "needs a command line to `run`");
            }
            if !allowed.contains(&Tool::Command) {
                add(UngrantedTool, "run", "runs a command line, which needs the ungranted tool `command`");
            }
        }
        StepKind::Parallel => {
            match step.branches.len() {
                0 => add(Field, "branches", "needs `branches`"),
                2.. if step.for_each_task => add(Field, "branches", "takes exactly one branch with `for_each_task`"),
                count if count > MAX_BRANCHES => {
                    add(Limit, "branches", &format!("has {count} branches, and the limit is {MAX_BRANCHES}"));
                }
                _ => {}
            }
            let most = if step.for_each_task { MAX_BRANCHES } else { step.branches.len() };
            match (step.join, step.quorum) {
                (Join::Quorum, quorum) if quorum.is_none_or(|quorum| !(1..=most).contains(&(quorum as usize))) => {
                    add(Field, "quorum", &format!("needs a `quorum` from 1 to {most}"));
                }
                (Join::All | Join::First, Some(_)) => add(Field, "quorum", "takes a `quorum` only with that `join`"),
                _ => {}
            }
        }
        StepKind::Land => add(Field, "kind", "cannot land: that follows a factory, and is no step of it"),
        StepKind::Gate | StepKind::Human => {}
    }
    problems
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}
