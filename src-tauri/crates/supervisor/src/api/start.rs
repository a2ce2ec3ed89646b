//! Starting an operation. Everything that can be refused is refused before a branch or worktree exists.

use reeve_contracts::commands::{Demo, RunSpec};
use reeve_contracts::{
    ApiError, Authority, Budget, Change, ErrorCode, Message, Oid, Operation, OperationId, Permissions, Policy, Profile,
    Readiness, Result, RuntimeInfo, Scope, Workspace,
};
use reeve_core::naming;

use super::operations::message;
use super::{Caller, invalid, workspaces};
use crate::basics::{new_id, now};
use crate::config::settings;
use crate::engine::{self, Agent, prompt};
use crate::git::Repo;
use crate::git::locate::Location;
use crate::secrets::mask;
use crate::store::{Mutation, Tx};
use crate::supervisor::Supervisor;
use crate::{budget, demo, runtime};

const MAX_ACTIVE: u32 = 256;
const MAX_ENTRANTS: usize = 8;
const MAX_CRITERIA: usize = 32;
const MAX_CRITERION_BYTES: usize = 1000;
const MAX_EXTRA_CHECKS: usize = 32;
const MAX_COMMAND_BYTES: usize = 64 << 10;

pub async fn operation(
    caller: &Caller,
    mutation: &Mutation,
    run: RunSpec,
    command: Option<String>,
    checks: Vec<String>,
) -> Result<Operation> {
    if run.land == Some(true) {
        caller.require(Authority::Decide, "Landing")?;
    }
    check_lines(command.as_ref(), &checks)?;
    let (supervisor, repo) = (&caller.supervisor, workspaces::open(caller, &run.workspace).await?);
    let names = [run.profile.clone().unwrap_or(runtime::DEFAULT_PROFILE.into())]
        .into_iter()
        .chain(run.rivals.clone().unwrap_or_default());
    let profiles = match (names.collect::<Vec<_>>().as_slice(), &command) {
        ([_], Some(_)) if run.profile.is_none() => {
            vec![Profile { name: runtime::COMMAND.into(), ..Profile::default() }]
        }
        (_, Some(_)) => return Err(invalid("A run takes a profile or a command, not both", "Leave one out.")),
        (names, None) if names.len() > MAX_ENTRANTS => {
            return Err(invalid(format!("A run takes at most {MAX_ENTRANTS} agents"), "Leave some out."));
        }
        (names, None) => supervisor.store.read(|tx| names.iter().map(|name| tx.profile(name)).collect())?,
    };
    // A slip in the file must not quietly lift a limit.
    let unread = match supervisor.reload_settings() {
        Err(error) if settings::mentions_budgets(&supervisor.folders.settings()) => return Err(error),
        read => read.err().map(|error| format!("The settings were not read: {error}")),
    };
    let mut records = Vec::new();
    for profile in &profiles {
        let (planned, policy) = plan(caller, &repo, run.clone(), profile).await?;
        let budget = share(planned.budget, profiles.len());
        let mut record = Operation { command: command.clone(), extra_checks: checks.clone(), budget, ..planned };
        let agent = Agent::of(supervisor, &record, &repo.env).await?;
        let found = require_ready(agent.runtime.discover(&agent.env).await)?;
        supervisor.note_account(&agent, found.account.as_deref(), found.subscription)?;
        record.warnings =
            warnings(supervisor, &record, &agent, &policy, &found)?.into_iter().chain(unread.clone()).collect();
        records.push(record);
    }
    let whole = contest(&mut records, run.budget.unwrap_or_default());
    let mut started = Vec::new();
    let reply = supervisor.store.mutate(mutation, |tx| {
        started = records.into_iter().chain(whole).map(|record| admit(tx, record)).collect::<Result<_>>()?;
        Ok(started.last().cloned().unwrap_or_default())
    })?;
    started.iter().for_each(|operation| launch(caller, operation, &repo));
    Ok(reply)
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
            .collect::<std::collections::BTreeSet<_>>()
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
    Ok(unconfined.into_iter().chain(budget::unmeasured(supervisor, &caps, &agent.profile, found)).collect())
}

pub async fn demo(caller: &Caller, mutation: &Mutation) -> Result<Demo> {
    let supervisor = &caller.supervisor;
    let folder = supervisor.folders.demos().join(new_id::<String>()).join("reeve-demo");
    std::fs::create_dir_all(&folder)?;
    demo::write_sample(&folder)?;
    let location =
        Location { git_dir: folder.join(".git").to_string_lossy().into(), path: folder.to_string_lossy().into() };
    let workspace = Workspace { demo: true, ..workspaces::new_workspace(location) };
    let repo = supervisor.repo(&workspace, caller.env().await);
    repo.create_with_files("Add the sample project").await?;

    let mut planned = Vec::new();
    for demo::Task { objective, profile } in demo::tasks() {
        let run = RunSpec { workspace: workspace.id.clone(), objective, ..RunSpec::default() };
        planned.push((plan(caller, &repo, run, &profile).await?.0, profile));
    }
    let demo = supervisor.store.mutate(mutation, |tx| {
        let workspace = tx.add_workspace(workspace)?;
        let start = |(record, profile)| tx.save_profile(profile).and_then(|_| admit(tx, record));
        Ok(Demo { workspace, operations: planned.into_iter().map(start).collect::<Result<_>>()? })
    })?;
    demo.operations.iter().for_each(|operation| launch(caller, operation, &repo));
    Ok(demo)
}

async fn plan(caller: &Caller, repo: &Repo, run: RunSpec, profile: &Profile) -> Result<(Operation, Policy)> {
    let (supervisor, limits) = (&caller.supervisor, run.budget.unwrap_or_default());
    budget::validate(Scope::Run, reeve_core::budget::limits(limits))?;
    let (criteria, scope) = (criteria(run.criteria)?, criteria(run.scope)?);
    reeve_core::risk::matcher(&scope)?;
    let after = run.after.map(|id| supervisor.store.operation(&id)).transpose()?;
    if let Some(before) = after.as_ref().filter(|before| engine::has_given_up(before)) {
        return Err(reeve_core::operation::wrong_state(before, "be followed"));
    }
    let objective = Message { id: prompt::OBJECTIVE.into(), ..message(run.objective, run.attachments, false)? };
    // Before it is cut into a title and a branch name, where a secret would no longer be recognised.
    let objective = mask::record(objective);
    let title = naming::title(&objective.text);
    if title.is_empty() {
        return Err(invalid("The objective is empty", "Say what the agent should do."));
    }
    let (target, base) = choose_base(repo, run.base, run.target).await?;
    workspaces::require_writable(repo)?;
    let (policy, named, support) = tokio::join!(
        supervisor.target_policy(repo, &target),
        name(repo, &title),
        supervisor.sandbox_support(&repo.env)
    );
    let (policy, (id, branch), unconfined) = (policy?, named?, support.is_err());
    prompt::store_attachments(supervisor, &id, &objective.attachments)?;
    let worktree = supervisor.folders.worktree(&id).to_string_lossy().into();
    let message = naming::commit_message(&objective.text);
    let operation = Operation {
        id,
        workspace: run.workspace,
        title,
        objective: objective.text.clone(),
        target,
        profile: profile.name.clone(),
        permissions: run.permissions.unwrap_or(if unconfined { Permissions::Ask } else { profile.spec.permissions }),
        budget: limits,
        criteria,
        scope,
        unconfined,
        priority: run.priority.unwrap_or(0),
        after: after.map(|before| before.id),
        land: run.land.unwrap_or(false),
        changes: vec![Change { id: new_id(), branch, worktree, base, message, ..Change::default() }],
        outbox: vec![objective],
        created_at: now(),
        status_at: now(),
        ..Operation::default()
    };
    Ok((operation, policy))
}

/// The branch to land on, and the commit to start from.
async fn choose_base(repo: &Repo, base: Option<String>, target: Option<String>) -> Result<(String, Oid)> {
    let unknown = |message: String, hint: &str| ApiError::new(ErrorCode::UnknownBase, message).hint(hint);
    let current = repo.current_branch().await?;
    let Some(base) = base.or(current.clone()) else {
        let hint = "Check out a branch, or say where to land with `--target BRANCH`.";
        let target =
            target.ok_or_else(|| unknown("HEAD is detached, so there is no branch to land on".into(), hint))?;
        return Ok((target, repo.resolve("HEAD").await?.ok_or_else(|| workspaces::no_commits(repo))?));
    };
    if let Some(tip) = repo.branch_tip(&base).await? {
        return Ok((target.unwrap_or(base), tip));
    }
    let Some(commit) = repo.resolve(&format!("{base}^{{commit}}")).await? else {
        let branches = repo.branches().await?;
        let hint = format!("The branches are {}.", reeve_core::gate::some_of(branches.iter().map(String::as_str)));
        return Err(match branches.is_empty() {
            true => workspaces::no_commits(repo),
            false => unknown(format!("There is no branch or commit {base:?}"), &hint),
        });
    };
    // A tag, a commit or a remote's branch cannot be landed on.
    let hint = "Say where to land with `--target BRANCH`.";
    Ok((target.or(current).ok_or_else(|| unknown(format!("{base} is not a local branch"), hint))?, commit))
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

fn require_ready(found: RuntimeInfo) -> Result<RuntimeInfo> {
    let (code, state) = match found.readiness {
        Readiness::Ready => return Ok(found),
        Readiness::NotInstalled => (ErrorCode::RuntimeNotInstalled, "is not installed"),
        Readiness::NotLoggedIn => (ErrorCode::NotLoggedIn, "is not logged in"),
        Readiness::Broken => (ErrorCode::AgentFailed, "is installed, but does not start"),
    };
    Err(ApiError { code, message: format!("{} {state}", found.label), hint: found.fix })
}

fn admit(tx: &mut Tx, record: Operation) -> Result<Operation> {
    if tx.active_count()? >= MAX_ACTIVE {
        return Err(ApiError::new(ErrorCode::LimitReached, format!("{MAX_ACTIVE} runs are working already"))
            .hint("Wait for one to finish, or cancel one."));
    }
    tx.add_workspace(tx.workspace(&record.workspace)?)?;
    tx.start_operation(record)
}

fn launch(caller: &Caller, operation: &Operation, repo: &Repo) {
    operation.outbox.iter().for_each(|objective| prompt::record_message(&caller.supervisor, &operation.id, objective));
    operation
        .warnings
        .iter()
        .for_each(|text| caller.supervisor.transcripts.notice(&operation.id, reeve_contracts::Level::Warning, text));
    caller.supervisor.hold_env(&operation.id, repo.env.clone());
    engine::wake(&caller.supervisor, &operation.id);
}
