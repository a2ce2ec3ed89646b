//! Starting an operation. Everything that can be refused is refused before a branch or worktree exists.

use std::collections::BTreeSet;

use reeve_contracts::commands::{Demo, RunSpec};
use reeve_contracts::{
    ApiError, Authority, Budget, Change, Edge, ErrorCode, Event, Factory, Flow, Level, Member, Message, Operation,
    OperationId, Permissions, Policy, Profile, Purpose, Readiness, Result, Role, RuntimeInfo, Scope, Workspace,
};
use reeve_core::{flow, naming};

use super::operations::message;
use super::upstream::ground::Ground;
use super::warnings::warnings;
use super::{Caller, cast, invalid, workspaces};
use crate::basics::{digest_json, new_id, now};
use crate::config::settings;
use crate::engine::{self, Agent, prompt};
use crate::git::Repo;
use crate::git::locate::Location;
use crate::process::Env;
use crate::secrets::mask;
use crate::store::{Mutation, Tx};
use crate::{budget, demo, library, runtime};

const DEFAULT_FACTORY: &str = "standard";
const MAX_ACTIVE: u32 = 256;
const MAX_ENTRANTS: usize = 8;
const MAX_CRITERIA: usize = 32;
const MAX_CRITERION_BYTES: usize = 1000;
const MAX_EXTRA_CHECKS: usize = 32;
const MAX_COMMAND_BYTES: usize = 64 << 10;

/// What only an admin, or Reeve itself, adds to a run.
#[derive(Default)]
pub struct Custom {
    pub command: Option<String>,
    pub checks: Vec<String>,
    /// In place of the one that the run names.
    pub factory: Option<Factory>,
    pub purpose: Option<Purpose>,
}

/// A run that nothing speaks against. It is admitted in a transaction, and launched once that has committed.
pub struct Prepared {
    /// Any entrants, and then the run itself.
    records: Vec<Operation>,
    factory: Option<Factory>,
    env: Env,
    started: Vec<(Operation, Vec<Event>)>,
}

impl Prepared {
    pub fn admit(&mut self, tx: &mut Tx) -> Result<Operation> {
        for mut record in std::mem::take(&mut self.records) {
            if tx.active_count()? >= MAX_ACTIVE {
                return Err(ApiError::new(ErrorCode::LimitReached, format!("{MAX_ACTIVE} runs are working already"))
                    .hint("Wait for one to finish, or cancel one."));
            }
            tx.add_workspace(tx.workspace(&record.workspace)?)?;
            let mut told: Vec<_> =
                record.outbox.iter().cloned().map(|message| Event::MessageQueued { message }).collect();
            let mut begun = Vec::new();
            if let Some((factory, flow)) = self.factory.as_ref().zip(record.flow.as_mut()) {
                tx.pin_factory(factory)?;
                // Each step's agent gets the objective in its brief.
                flow.attachments = record.outbox.drain(..).flat_map(|objective| objective.attachments).collect();
                begun.extend(factory.steps.first().map(|first| flow::begin(factory, flow, first, Edge::Start)));
            }
            told.extend(begun.clone());
            let started = tx.start_operation(record)?;
            self.started.push((tx.apply(started, begun)?, told));
        }
        Ok(self.started.last().map(|(operation, _)| operation.clone()).unwrap_or_default())
    }

    pub fn launch(self, caller: &Caller) {
        let supervisor = &caller.supervisor;
        for (operation, told) in self.started {
            engine::transcribe(supervisor, &operation.id, &told);
            operation
                .warnings
                .iter()
                .for_each(|text| supervisor.transcripts.notice(&operation.id, Level::Warning, text));
            supervisor.hold_env(&operation.id, self.env.clone());
            engine::wake(supervisor, &operation.id);
        }
    }
}

pub(crate) async fn operation(caller: &Caller, mutation: &Mutation, run: RunSpec, custom: Custom) -> Result<Operation> {
    let mut prepared = Box::pin(prepare(caller, run, custom)).await?;
    let reply = caller.supervisor.store.mutate(mutation, |tx| prepared.admit(tx))?;
    prepared.launch(caller);
    Ok(reply)
}

pub(crate) async fn prepare(caller: &Caller, run: RunSpec, custom: Custom) -> Result<Prepared> {
    let Custom { command, checks, mut factory, purpose } = custom;
    if run.land == Some(true) {
        caller.require(Authority::Decide, "Landing")?;
    }
    check_lines(command.as_ref(), &checks)?;
    let (supervisor, repo) = (&caller.supervisor, workspaces::open(caller, &run.workspace).await?);
    let rivals = run.rivals.clone().unwrap_or_default();
    if command.is_some() && (run.profile.is_some() || !rivals.is_empty()) {
        return Err(invalid("A run takes a profile or a command, not both", "Leave one out."));
    }
    if rivals.len() >= MAX_ENTRANTS {
        return Err(invalid(format!("A run takes at most {MAX_ENTRANTS} agents"), "Leave some out."));
    }
    // A slip in the file must not quietly lift a limit.
    let unread = match supervisor.reload_settings() {
        Err(error) if settings::mentions_budgets(&supervisor.folders.settings()) => return Err(error),
        read => read.err().map(|error| format!("The settings were not read: {error}")),
    };
    let ground = match purpose {
        Some(_) => Ground::local(&repo, run.base.clone(), run.target.clone()).await?,
        None => Box::pin(Ground::choose(supervisor, &repo, &run)).await?,
    };
    let has_roles = run.team.is_some() || run.cast.as_ref().is_some_and(|cast| !cast.is_empty());
    if let Some(name) = run.factory.as_deref().or(has_roles.then_some(DEFAULT_FACTORY)).filter(|_| factory.is_none()) {
        factory = Some(library::find(supervisor, &ground.repo, &ground.target, name).await?);
    }
    let profile = |name: &str| match command {
        Some(_) if name == runtime::COMMAND => Ok(Profile { name: name.into(), ..Profile::default() }),
        _ => supervisor.store.read(|tx| tx.profile(name)),
    };
    // For each record: its flow, and all the profiles that will work in it.
    let parts: Vec<(Option<Flow>, Vec<Profile>)> = match &factory {
        Some(_) if !rivals.is_empty() => {
            return Err(invalid(
                "A factory takes one agent for all of its roles",
                "Give each its own with `--role ROLE=PROFILE`.",
            ));
        }
        Some(factory) => {
            let cast = cast::choose(supervisor, &repo.env, factory, &run, command.is_some()).await?;
            let names: BTreeSet<_> = cast.iter().map(|member| member.profile.as_str()).collect();
            let profiles = names.into_iter().map(profile).collect::<Result<_>>()?;
            vec![(Some(flow_of(factory, cast)?), profiles)]
        }
        None => {
            let default = if command.is_some() { runtime::COMMAND } else { runtime::DEFAULT_PROFILE };
            let names = [run.profile.clone().unwrap_or(default.into())].into_iter().chain(rivals);
            names.map(|name| Ok((None, vec![profile(&name)?]))).collect::<Result<_>>()?
        }
    };
    let (mut records, count) = (Vec::new(), parts.len());
    for (flow, profiles) in parts {
        let (planned, policy) = plan(caller, ground.clone(), run.clone(), &profiles).await?;
        let mut record = Operation {
            command: command.clone(),
            extra_checks: checks.clone(),
            budget: share(planned.budget, count),
            land: planned.land && purpose.is_none(),
            team: run.team.clone(),
            purpose,
            flow,
            ..planned
        };
        for profile in profiles {
            let playing = Operation { profile: profile.name, ..record.clone() };
            let agent = Agent::of(supervisor, &playing, &repo.env).await?;
            let found = require_ready(agent.runtime.discover(&agent.env).await)?;
            supervisor.note_account(&agent, found.account.as_deref(), found.subscription)?;
            let all =
                warnings(supervisor, &repo, &playing, &agent, &policy, &found).await?.into_iter().chain(unread.clone());
            record.warnings.extend(all.filter(|warning| !playing.warnings.contains(warning)));
        }
        records.push(record);
    }
    let whole = contest(&mut records, run.budget.unwrap_or_default());
    records.extend(whole);
    Ok(Prepared { records, factory, env: repo.env, started: Vec::new() })
}

fn flow_of(factory: &Factory, cast: Vec<Member>) -> Result<Flow> {
    Ok(Flow { factory: factory.name.clone(), digest: digest_json(factory)?, cast, ..Flow::default() })
}

fn share(budget: Budget, among: usize) -> Budget {
    let part = |whole: u64| whole.div_ceil(among as u64);
    Budget {
        usd: budget.usd.map(|usd| usd / among as f64),
        tokens: budget.tokens.map(part),
        time_ms: budget.time_ms.map(part),
        ..budget
    }
}

/// The best-of-N run that these are the entrants of, if they are several.
fn contest(records: &mut [Operation], budget: Budget) -> Option<Operation> {
    let [first, _, ..] = &*records else { return None };
    let whole = Operation {
        id: new_id(),
        budget,
        outbox: Vec::new(),
        changes: records.iter().flat_map(|record| record.changes.clone()).collect(),
        entrants: reeve_core::contest::rank(records),
        warnings: records
            .iter()
            .flat_map(|record| record.warnings.clone())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect(),
        ..first.clone()
    };
    records
        .iter_mut()
        .for_each(|record| (record.entrant_of, record.competing, record.land) = (Some(whole.id.clone()), true, false));
    Some(whole)
}

pub fn check_lines(command: Option<&String>, checks: &[String]) -> Result<()> {
    let unusable = |line: &String| line.trim().is_empty() || line.len() > MAX_COMMAND_BYTES || line.contains('\0');
    if checks.len() > MAX_EXTRA_CHECKS || command.into_iter().chain(checks).any(unusable) {
        return Err(invalid(
            "A command line is empty or too long, or there are too many",
            "Give up to 32 checks of up to 64 KiB.",
        ));
    }
    Ok(())
}

pub fn criteria(given: Option<Vec<String>>) -> Result<Vec<String>> {
    let criteria: Vec<_> = given.into_iter().flatten().map(|text| text.trim().to_owned()).collect();
    if criteria.len() > MAX_CRITERIA
        || criteria.iter().any(|text| text.is_empty() || text.len() > MAX_CRITERION_BYTES || text.contains('\0'))
    {
        return Err(invalid(
            "A criterion or a scope is empty or too long, or there are too many",
            "Give up to 32 of up to 1,000 bytes.",
        ));
    }
    Ok(criteria)
}

pub(crate) async fn demo(caller: &Caller, mutation: &Mutation) -> Result<Demo> {
    let supervisor = &caller.supervisor;
    let folder = supervisor.folders.demos().join(new_id::<String>()).join("reeve-demo");
    std::fs::create_dir_all(&folder)?;
    demo::write_sample(&folder)?;
    let location =
        Location { git_dir: folder.join(".git").to_string_lossy().into(), path: folder.to_string_lossy().into() };
    let workspace = Workspace { demo: true, ..workspaces::new_workspace(location) };
    let repo = supervisor.repo(&workspace, caller.env().await);
    repo.create_with_files("Add the sample project").await?;

    let (mut planned, mut profiles) = (Vec::new(), Vec::new());
    for demo::Task { objective, profile, factory } in demo::tasks() {
        let run = RunSpec { workspace: workspace.id.clone(), objective, ..RunSpec::default() };
        let factory = factory.map(library::as_shipped).transpose()?;
        let member = |role: &Role| Member { role: role.name.clone(), profile: profile.name.clone(), approve: false };
        let flow = factory.as_ref().map(|it| flow_of(it, it.roles.iter().map(member).collect())).transpose()?;
        let ground = Ground::local(&repo, None, None).await?;
        let record = Operation { flow, ..plan(caller, ground, run, std::slice::from_ref(&profile)).await?.0 };
        planned.push(Prepared { records: vec![record], factory, env: repo.env.clone(), started: Vec::new() });
        profiles.push(profile);
    }
    let demo = supervisor.store.mutate(mutation, |tx| {
        let workspace = tx.add_workspace(workspace)?;
        profiles.into_iter().try_for_each(|profile| tx.save_profile(profile).map(drop))?;
        Ok(Demo { workspace, operations: planned.iter_mut().map(|run| run.admit(tx)).collect::<Result<_>>()? })
    })?;
    planned.into_iter().for_each(|run| run.launch(caller));
    Ok(demo)
}

async fn plan(caller: &Caller, ground: Ground, run: RunSpec, profiles: &[Profile]) -> Result<(Operation, Policy)> {
    let Ground { ref repo, target, base, fork, upstream, stack, issue, context, warnings } = ground;
    let (supervisor, limits) = (&caller.supervisor, run.budget.unwrap_or_default());
    budget::validate(Scope::Run, reeve_core::budget::limits(limits))?;
    let (criteria, scope) = (criteria(run.criteria)?, criteria(run.scope)?);
    reeve_core::risk::matcher(&scope)?;
    let after = run.after.map(|id| supervisor.store.operation(&id)).transpose()?;
    if let Some(before) = after.as_ref().filter(|before| engine::has_given_up(before)) {
        return Err(reeve_core::operation::wrong_state(before, "be followed"));
    }
    let said = run.objective.trim().is_empty().then(|| issue.as_ref().map(|issue| issue.title.clone())).flatten();
    // Before it is cut into a title and a branch name, where a secret would no longer be recognised.
    let said = mask::record(said.unwrap_or_else(|| run.objective.clone()));
    let parts = [run.objective].into_iter().filter(|own| !own.is_empty()).chain(context);
    let objective = message(parts.collect::<Vec<_>>().join("\n\n"), run.attachments, false)?;
    let objective = mask::record(Message { id: prompt::OBJECTIVE.into(), ..objective });
    let title = naming::title(&said);
    if title.is_empty() {
        return Err(invalid("The objective is empty", "Say what the agent should do."));
    }
    workspaces::require_writable(repo)?;
    let (policy, named, support) = tokio::join!(
        supervisor.target_policy(repo, &target),
        name(repo, &title),
        supervisor.sandbox_support(&repo.env)
    );
    let (policy, (id, branch), unconfined) = (policy?, named?, support.is_err());
    prompt::store_attachments(supervisor, &id, &objective.attachments)?;
    let worktree = supervisor.folders.worktree(&id).to_string_lossy().into();
    let message = naming::commit_message(&said)
        + &issue.as_ref().map(|issue| format!("\n\nCloses #{}", issue.number)).unwrap_or_default();
    let modes = profiles.iter().map(|profile| profile.spec.permissions);
    let strictest = modes.chain(unconfined.then_some(Permissions::Ask)).min().unwrap_or_default();
    let operation = Operation {
        id,
        workspace: run.workspace,
        title,
        objective: objective.text.clone(),
        target,
        profile: profiles.first().map_or(runtime::COMMAND.into(), |first| first.name.clone()),
        permissions: run.permissions.unwrap_or(strictest),
        model: run.model.filter(|model| !model.trim().is_empty()),
        budget: limits,
        criteria,
        scope,
        unconfined,
        priority: run.priority.unwrap_or(0),
        after: after.map(|before| before.id),
        land: run.land.unwrap_or(false),
        changes: vec![Change { id: new_id(), branch, worktree, base, fork, message, ..Change::default() }],
        outbox: vec![objective],
        upstream,
        stack,
        issue,
        warnings,
        created_at: now(),
        status_at: now(),
        ..Operation::default()
    };
    Ok((operation, policy))
}

/// An id, and a branch name that is nobody's yet.
async fn name(repo: &Repo, title: &str) -> Result<(OperationId, String)> {
    // Git cannot have both a branch `reeve` and branches below it.
    let prefix = if repo.branch_tip("reeve").await?.is_some() { "reeve-" } else { "reeve/" };
    loop {
        let id: OperationId = new_id();
        let branch = format!("{prefix}{}", naming::slug(title, id.as_str()));
        if repo.branch_tip(&branch).await?.is_none() {
            return Ok((id, branch));
        }
    }
}

pub fn require_ready(found: RuntimeInfo) -> Result<RuntimeInfo> {
    let (code, state) = match found.readiness {
        Readiness::Ready => return Ok(found),
        Readiness::NotInstalled => (ErrorCode::RuntimeNotInstalled, "is not installed"),
        Readiness::NotLoggedIn => (ErrorCode::NotLoggedIn, "is not logged in"),
        Readiness::Broken => (ErrorCode::AgentFailed, "is installed, but does not start"),
    };
    let other = if code == ErrorCode::RuntimeNotInstalled {
        " Or use `--agent builtin`, which needs only a key or a local model."
    } else {
        ""
    };
    Err(ApiError { code, message: format!("{} {state}", found.label), hint: found.fix.map(|fix| fix + other) })
}
