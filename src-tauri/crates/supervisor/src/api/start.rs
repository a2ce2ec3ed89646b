//! Starting an operation. Everything that can be refused is refused before a branch or worktree exists.

use reeve_contracts::commands::{Demo, RunSpec};
use reeve_contracts::{
    ApiError, Authority, Change, ErrorCode, Message, Oid, Operation, OperationId, Profile, Readiness, Result, Workspace,
};
use reeve_core::naming;

use super::operations::message;
use super::{Caller, invalid, workspaces};
use crate::basics::{new_id, now};
use crate::engine::{self, prompt};
use crate::git::Repo;
use crate::git::locate::Location;
use crate::store::{Mutation, Tx};
use crate::{demo, runtime};

const MAX_ACTIVE: u32 = 256;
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
    let unusable = |line: &&String| line.trim().is_empty() || line.len() > MAX_COMMAND_BYTES || line.contains('\0');
    if checks.len() > MAX_EXTRA_CHECKS || command.iter().chain(&checks).any(|line| unusable(&line)) {
        return Err(invalid(
            "A command line is empty or too long, or there are too many",
            "Give up to 32 checks of up to 64 KiB.",
        ));
    }
    let repo = workspaces::open(caller, &run.workspace).await?;
    let profile = match (&run.profile, &command) {
        (Some(_), Some(_)) => return Err(invalid("A run takes a profile or a command, not both", "Leave one out.")),
        (_, Some(_)) => Profile { name: runtime::COMMAND.into(), ..Profile::default() },
        (name, None) => {
            caller.supervisor.store.read(|tx| tx.profile(name.as_deref().unwrap_or(runtime::DEFAULT_PROFILE)))?
        }
    };
    let record = Operation { command, extra_checks: checks, ..plan(caller, &repo, run, &profile).await? };
    if record.command.is_none() {
        require_ready(&profile, &repo).await?;
    }
    let started = caller.supervisor.store.mutate(mutation, |tx| admit(tx, record))?;
    launch(caller, &started, &repo);
    Ok(started)
}

pub async fn demo(caller: &Caller, mutation: &Mutation) -> Result<Demo> {
    let supervisor = &caller.supervisor;
    supervisor.sandbox_support(&caller.env().await).await?;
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
        planned.push((plan(caller, &repo, run, &profile).await?, profile));
    }
    let demo = supervisor.store.mutate(mutation, |tx| {
        let workspace = tx.add_workspace(workspace)?;
        let start = |(record, profile)| tx.save_profile(profile).and_then(|_| admit(tx, record));
        Ok(Demo { workspace, operations: planned.into_iter().map(start).collect::<Result<_>>()? })
    })?;
    demo.operations.iter().for_each(|operation| launch(caller, operation, &repo));
    Ok(demo)
}

async fn plan(caller: &Caller, repo: &Repo, run: RunSpec, profile: &Profile) -> Result<Operation> {
    let supervisor = &caller.supervisor;
    let objective = Message { id: prompt::OBJECTIVE.into(), ..message(run.objective, run.attachments, false)? };
    let title = naming::title(&objective.text);
    if title.is_empty() {
        return Err(invalid("The objective is empty", "Say what the agent should do."));
    }
    let (target, base) = choose_base(repo, run.base, run.target).await?;
    workspaces::require_writable(repo)?;
    supervisor.target_policy(repo, &target).await?;
    supervisor.sandbox_support(&repo.env).await?;

    let (id, branch) = name(repo, &title).await?;
    prompt::store_attachments(supervisor, &id, &objective.attachments)?;
    let worktree = supervisor.folders.worktree(&id).to_string_lossy().into();
    let message = naming::commit_message(&objective.text);
    Ok(Operation {
        id,
        workspace: run.workspace,
        title,
        objective: objective.text.clone(),
        target,
        profile: profile.name.clone(),
        permissions: run.permissions.unwrap_or(profile.spec.permissions),
        land: run.land.unwrap_or(false),
        changes: vec![Change { id: new_id(), branch, worktree, base, message, ..Change::default() }],
        outbox: vec![objective],
        created_at: now(),
        status_at: now(),
        ..Operation::default()
    })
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

async fn require_ready(profile: &Profile, repo: &Repo) -> Result<()> {
    let found = runtime::named(&profile.spec.runtime)?.discover(&repo.env).await;
    let (code, state) = match found.readiness {
        Readiness::Ready => return Ok(()),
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
    caller.supervisor.hold_env(&operation.id, repo.env.clone());
    engine::wake(&caller.supervisor, &operation.id);
}
