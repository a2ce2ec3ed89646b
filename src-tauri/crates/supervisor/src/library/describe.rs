//! Asking an agent for a factory, and judging what it proposes.

use reeve_contracts::{
    FactoryDraft, FactorySummary, Operation, Problem, ProblemKind, Profile, Result, Tool, Validation,
};
use reeve_core::factory::{DEFAULT_TOOLS, of_factory, problem};
use reeve_core::naming;

use super::parse::text_of;
use super::{check, explain, list};
use crate::config::MAX_BYTES;
use crate::supervisor::Supervisor;

/// At the top of the agent's worktree.
const FILE: &str = "proposed-factory.toml";

pub fn objective(description: &str, profiles: &[Profile], allowed: &[Tool], known: &[FactorySummary]) -> String {
    let profile = |Profile { name, spec, .. }: &Profile| {
        let role = if spec.role.is_empty() { String::new() } else { format!(": {}", spec.role) };
        format!("- `{name}` (runtime {}){role}", spec.runtime)
    };
    let tool = |tool: &Tool| match tool {
        Tool::Edit => "- `edit`: the role may write to the worktree. Without it, the sandbox keeps that read-only.",
        Tool::Network => "- `network`: the role may use the network. It reaches its model either way.",
        Tool::Ask => "- `ask`: the role may put a question to the operator.",
        Tool::Subtask => "- `subtask`: the role may start a sub-task, if its profile allows that.",
        Tool::Command => "- `command`: the factory may have command steps. Never list this among a role's tools.",
    };
    let no_commands = (!allowed.contains(&Tool::Command)).then_some("\nCommand steps are not allowed; use a gate.");
    let example = |tools: &[Tool]| {
        let granted = tools.iter().filter(|tool| allowed.contains(tool));
        format!("{:?}", granted.map(Tool::to_string).collect::<Vec<_>>())
    };
    format!(
        include_str!("describe.md"),
        title = naming::title(description),
        description = description,
        file = FILE,
        taken = known.iter().filter(|it| !it.shadowed).map(|it| it.name.as_str()).collect::<Vec<_>>().join(", "),
        profiles = profiles.iter().map(profile).collect::<Vec<_>>().join("\n"),
        tools = allowed.iter().map(tool).chain(no_commands).collect::<Vec<_>>().join("\n"),
        writer = example(&DEFAULT_TOOLS),
        reader = example(&[Tool::Ask]),
    )
}

pub fn correction(problems: &[Problem]) -> String {
    format!(
        "Reeve validated `{FILE}`, and cannot accept it:\n\n{}\n\nMend each problem in that file, keep to what was \
         asked for, and end your turn.",
        explain(problems)
    )
}

/// The text in the run's last checkpoint, and what is wrong with it.
pub(crate) async fn proposal(
    supervisor: &Supervisor,
    draft: &FactoryDraft,
    operation: &Operation,
) -> Result<(String, Validation)> {
    let repo = supervisor.repo_of(operation).await?;
    let blob = match operation.change().and_then(|change| change.checkpoints.last()) {
        Some(checkpoint) => repo.resolve(&format!("{}:{FILE}", checkpoint.commit)).await?,
        None => None,
    };
    let text = match blob {
        Some(blob) => (repo.blob(&blob, MAX_BYTES).await?.map_err(|_| super::parse::too_large()))
            .and_then(|bytes| text_of(&bytes).map(String::from)),
        None => Err(problem(ProblemKind::Syntax, format!("There is no file {FILE} at the top of the worktree."))),
    };
    let text = match text {
        Ok(text) => text,
        Err(problem) => return Ok((String::new(), Validation { factory: None, problems: vec![problem] })),
    };
    let mut validation = check("", &text, &supervisor.store.read(|tx| tx.profiles())?, &draft.allowed);
    // Saving a draft must not quietly put it in the place of a factory that people rely on.
    let known = list(supervisor, Some((&repo, &operation.target))).await?;
    if let Some(name) =
        validation.factory.as_ref().map(|it| &it.name).filter(|name| known.iter().any(|it| it.name == **name))
    {
        let message = format!("There is a factory named {name:?} already. Choose another name.");
        validation.problems.push(of_factory(ProblemKind::Duplicate, "name", message));
    }
    Ok((text, validation))
}
