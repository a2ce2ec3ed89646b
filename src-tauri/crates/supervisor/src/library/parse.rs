//! Reading a factory's TOML, and finding the line that a problem is on.

use std::collections::BTreeMap;

use reeve_contracts::{
    Budget, Factory, FactoryStep, Join, Loop, Problem, ProblemKind, Profile, Role, StepKind, Tool, Validation,
};
use reeve_core::factory::{DEFAULT_TOOLS, problem, validate};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml_edit::{Document, Item};

use crate::config::amounts::BudgetKeys;
use crate::config::{MAX_BYTES, Misread, decode, line_at, utf8, word};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    name: Option<Name>,
    description: String,
    role: BTreeMap<Spanned<String>, RoleKeys>,
    step: Vec<StepKeys>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as [role.builder]")]
struct RoleKeys {
    profile: Option<String>,
    other_vendor_than: Option<Name>,
    read_only: bool,
    tools: Option<Vec<ToolWord>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [[step]] table")]
struct StepKeys {
    id: Name,
    #[serde(deserialize_with = "word")]
    kind: Option<StepKind>,
    role: Option<Name>,
    prompt: String,
    tools: Option<Vec<ToolWord>>,
    approve: bool,
    sets_criteria: bool,
    budget: BudgetKeys,
    run: Option<String>,
    expect_failure: bool,
    branches: Vec<Name>,
    for_each_task: bool,
    #[serde(deserialize_with = "word")]
    join: Option<Join>,
    quorum: Option<u32>,
    on_success: Option<Name>,
    #[serde(rename = "loop")]
    on_loop: Option<LoopKeys>,
    on_failure: Option<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { to = \"build\", max = 2 }")]
struct LoopKeys {
    to: Name,
    max: u32,
}

#[derive(Deserialize)]
struct ToolWord(#[serde(deserialize_with = "word")] Option<Tool>);

/// In any letter case.
#[derive(Default)]
struct Name(String);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(normal(&String::deserialize(deserializer)?)))
    }
}

/// A name as Reeve spells it.
pub fn normal(name: &str) -> String {
    name.trim().to_lowercase()
}

fn named(name: Option<Name>) -> Option<String> {
    name.map(|name| name.0).filter(|name| !name.is_empty())
}

fn tools(words: Option<Vec<ToolWord>>) -> Option<Vec<Tool>> {
    Some(words?.into_iter().filter_map(|word| word.0).collect())
}

fn misread(Misread { line, cause, hint }: Misread) -> Problem {
    Problem { line: Some(line), ..problem(ProblemKind::Syntax, format!("The file cannot be read: {cause}. {hint}")) }
}

pub fn too_large() -> Problem {
    problem(ProblemKind::Limit, "The file is larger than 256 KiB.".into())
}

pub fn text_of(bytes: &[u8]) -> Result<&str, Problem> {
    if bytes.len() as u64 > MAX_BYTES { Err(too_large()) } else { utf8(bytes).map_err(misread) }
}

/// `name` is for a text that gives none. The factory is not validated.
pub fn parse(name: &str, text: &str) -> Result<Factory, Problem> {
    // A carriage return would otherwise stay in a prompt, and break a command line.
    let text = text_of(text.as_bytes())?.replace("\r\n", "\n");
    let keys: Keys = decode(&text).map_err(misread)?;
    let mut declared: Vec<_> = keys.role.into_iter().collect();
    declared.sort_by_key(|(name, _)| name.span().start);
    let role = |(name, keys): (Spanned<String>, RoleKeys)| {
        let usual = DEFAULT_TOOLS.into_iter().filter(|tool| *tool != Tool::Edit || !keys.read_only);
        let tools = tools(keys.tools).unwrap_or_else(|| usual.collect());
        let (line, name) = (Some(line_at(text.as_bytes(), name.span().start)), normal(name.get_ref()));
        if keys.read_only && tools.contains(&Tool::Edit) {
            let message = format!("Role {name:?} is `read_only`, and has the tool `edit`. Leave one out.");
            return Err(Problem { role: Some(name), line, ..problem(ProblemKind::Syntax, message) });
        }
        let profile = keys.profile.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        Ok(Role { name, profile, other_vendor_than: named(keys.other_vendor_than), tools })
    };
    Ok(Factory {
        name: named(keys.name).unwrap_or_else(|| normal(name)),
        description: keys.description,
        roles: declared.into_iter().map(role).collect::<Result<_, _>>()?,
        steps: keys.step.into_iter().map(step).collect(),
    })
}

fn step(keys: StepKeys) -> FactoryStep {
    let implied = match (&keys.role, &keys.run, keys.branches.is_empty()) {
        (None, Some(_), _) => StepKind::Command,
        (None, None, false) => StepKind::Parallel,
        _ => StepKind::Agent,
    };
    FactoryStep {
        id: keys.id.0,
        kind: keys.kind.unwrap_or(implied),
        role: named(keys.role),
        prompt: keys.prompt,
        tools: tools(keys.tools),
        approve: keys.approve,
        sets_criteria: keys.sets_criteria,
        budget: keys.budget.over(Budget::default()),
        run: keys.run,
        expect_failure: keys.expect_failure,
        branches: keys.branches.into_iter().map(|name| name.0).collect(),
        for_each_task: keys.for_each_task,
        join: keys.join.unwrap_or(if keys.quorum.is_some() { Join::Quorum } else { Join::All }),
        quorum: keys.quorum,
        on_success: named(keys.on_success),
        on_loop: keys.on_loop.map(|keys| Loop { to: keys.to.0, max: keys.max }),
        on_failure: named(keys.on_failure),
    }
}

/// Parses and validates. `name` is for a text that gives none.
pub fn check(name: &str, text: &str, profiles: &[Profile], allowed: &[Tool]) -> Validation {
    judge(parse(name, text), text, profiles, allowed)
}

/// Validates what was parsed from `text`, and gives each problem its line.
pub fn judge(parsed: Result<Factory, Problem>, text: &str, profiles: &[Profile], allowed: &[Tool]) -> Validation {
    let factory = match parsed {
        Ok(factory) => factory,
        Err(problem) => return Validation { factory: None, problems: vec![problem] },
    };
    let mut problems = validate(&factory, profiles, allowed);
    if !problems.is_empty()
        && let Ok(document) = Document::parse(text)
    {
        for problem in &mut problems {
            problem.line = offset(document.as_item(), &factory, problem).map(|at| line_at(text.as_bytes(), at));
        }
    }
    Validation { factory: Some(factory), problems }
}

/// Of the key that is at fault, or else of its table.
fn offset(root: &Item, factory: &Factory, problem: &Problem) -> Option<usize> {
    let key = problem.field.as_deref().map(|field| if field == "on_loop" { "loop" } else { field })?;
    let table = match (problem.steps.first(), &problem.role) {
        (Some(id), _) => root.get("step")?.get(factory.steps.iter().rposition(|step| step.id == *id)?)?,
        (_, Some(role)) => {
            root.get("role")?.as_table_like()?.iter().filter(|(name, _)| normal(name) == *role).last()?.1
        }
        _ => return Some(root.get(key)?.span()?.start),
    };
    Some(table.get(key).and_then(Item::span).or(table.span())?.start)
}
