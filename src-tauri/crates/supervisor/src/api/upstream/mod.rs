//! The commands of pull requests, issues and existing work.

pub mod ground;

use reeve_contracts::commands::upstream::{self as commands, Call, DismissFeedback, SendFeedback};
use reeve_contracts::{
    ApiError, Chore, Event, Issue, Operation, OperationId, Result, Status, UpstreamEvent, WorkspaceId,
};
use reeve_core::operation::wrong_state;
use serde_json::Value;

use super::operations::{change, message, require_not_halting, tell};
use super::{Caller, Replies, invalid, workspaces};
use crate::engine;
use crate::git::Repo;
use crate::store::Mutation;
use crate::upstream::{GitHub, feedback, look};

pub(super) async fn handle(caller: &Caller, call: Call, mutation: &Mutation, _: &Replies) -> Result<Value> {
    serve! { call;
        ListIssues(params) => Box::pin(list(caller, &params.workspace, "issues")).await?,
        ListPulls(params) => Box::pin(list(caller, &params.workspace, "pulls")).await?,
        SyncOperation(params) => Box::pin(sync(caller, mutation, &params.operation)).await?,
        RefreshPull(params) => Box::pin(refresh(caller, &params.operation)).await?,
        SendFeedback(params) => Box::pin(send_back(caller, mutation, params)).await?,
        DismissFeedback(params) => dismiss(caller, mutation, params)?,
        ;
    }
}

pub fn no_draft() -> ApiError {
    invalid("Only a pull request can be a draft", "`land = \"pr\"` in the workspace's settings has new runs open one.")
}

async fn list(caller: &Caller, workspace: &WorkspaceId, kind: &str) -> Result<Vec<Issue>> {
    let repo = workspaces::open(caller, workspace).await?;
    let policy = ground::local_policy(&caller.supervisor, &repo, None).await?;
    let repo = repo.clone().linked_to(repo.remote(&policy.pull_request.remote).await?);
    GitHub::of(&caller.supervisor, &repo)?.open_ones(kind).await
}

async fn sync(caller: &Caller, mutation: &Mutation, id: &OperationId) -> Result<Operation> {
    let supervisor = &caller.supervisor;
    let env = caller.env().await;
    let asked = change(caller, mutation, id, |_, operation| {
        require_not_halting(operation)?;
        let has_worktree = operation.change().is_some_and(|change| change.prepared.is_some());
        if operation.status.is_active() || operation.status == Status::Landed || !has_worktree {
            return Err(wrong_state(operation, "be synced"));
        }
        if operation.purpose.is_some() || operation.competing {
            return Err(wrong_state(operation, "be synced: another run takes its work"));
        }
        supervisor.hold_env(&operation.id, env);
        Ok(vec![Event::ChoreWanted { chore: Chore::Sync }])
    })?;
    engine::chore_done(supervisor, &asked.id).await
}

fn no_pull(run: &Operation) -> ApiError {
    wrong_state(run, "do that: it has no pull request")
}

/// A run that has a pull request, and its repository as the caller can reach it.
async fn with_pull(caller: &Caller, id: &OperationId) -> Result<(Operation, Repo)> {
    let run = caller.supervisor.store.operation(id)?;
    let upstream = run.upstream.as_ref().filter(|upstream| upstream.pull.is_some()).ok_or_else(|| no_pull(&run))?;
    let repo = workspaces::open(caller, &run.workspace).await?.linked_to(upstream.remote.clone());
    Ok((run, repo))
}

async fn refresh(caller: &Caller, id: &OperationId) -> Result<Operation> {
    let (run, repo) = with_pull(caller, id).await?;
    look(&caller.supervisor, &repo, &run.id).await
}

async fn send_back(caller: &Caller, mutation: &Mutation, params: SendFeedback) -> Result<Operation> {
    let (mut run, repo) = with_pull(caller, &params.operation).await?;
    if params.items.is_none() {
        run = look(&caller.supervisor, &repo, &run.id).await?;
    }
    let pull = run.pull().cloned().unwrap_or_default();
    let items = feedback::chosen(&pull, params.items)?;
    let told = feedback::of_items(&GitHub::of(&caller.supervisor, &repo)?, &pull, &items).await;
    let note = params.note.filter(|note| !note.trim().is_empty());
    let message = message(note.into_iter().chain([told]).collect::<Vec<_>>().join("\n\n"), None, false)?;
    caller.supervisor.hold_env(&run.id, caller.env().await);
    change(caller, mutation, &run.id, |_, operation| {
        Ok(tell(operation, message)?.into_iter().chain(feedback::sent(operation, items, false)).collect())
    })
}

fn dismiss(caller: &Caller, mutation: &Mutation, params: DismissFeedback) -> Result<Operation> {
    change(caller, mutation, &params.operation, |_, run| {
        let items = feedback::chosen(run.pull().ok_or_else(|| no_pull(run))?, params.items)?;
        Ok(vec![Event::Upstream { change: UpstreamEvent::SentBack { items, by_policy: false } }])
    })
}
