//! Shells, previews, and who may touch which terminal.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use reeve_contracts::commands::OpenTerminal;
use reeve_contracts::{Access, ApiError, ErrorCode, OperationId, Result, Terminal, TerminalId, TerminalKind};

use super::connection::Replies;
use super::{Caller, workspaces};
use crate::process::Spec;
use crate::secrets::{self, Holder};
use crate::slots::{self, variables};
use crate::supervisor::Supervisor;
use crate::terminal::{Open, Terminals};

fn not_its_own() -> ApiError {
    ApiError::new(ErrorCode::Forbidden, "This connection may use only its own terminal").hint("Use the main window.")
}

/// The terminals, if the caller may touch this one.
pub fn of<'a>(caller: &'a Caller, id: &TerminalId) -> Result<&'a Terminals> {
    if caller.terminal.as_ref().is_none_or(|own| own == id) {
        Ok(&caller.supervisor.terminals)
    } else {
        Err(not_its_own())
    }
}

pub fn list(caller: &Caller) -> Vec<Terminal> {
    caller
        .supervisor
        .terminals
        .watch()
        .borrow()
        .iter()
        .filter(|terminal| of(caller, &terminal.id).is_ok())
        .cloned()
        .collect()
}

pub(crate) async fn attach(caller: &Caller, id: TerminalId, replies: &Replies) -> Result<()> {
    let mut output = of(caller, &id)?.attach(&id)?;
    while let Some(item) = output.recv().await {
        replies.item(&item).await?;
    }
    Ok(())
}

/// Not confined: it is the user's own shell, with their keys and their right to commit.
pub(crate) async fn open(caller: &Caller, params: OpenTerminal) -> Result<Terminal> {
    if caller.terminal.is_some() {
        return Err(not_its_own());
    }
    let operation = params.operation.map(|id| caller.supervisor.store.operation(&id)).transpose()?;
    let repo = workspaces::open(caller, operation.as_ref().map_or(&params.workspace, |operation| &operation.workspace))
        .await?;
    let folder = match &operation {
        Some(operation) => repo.admin_dir(Path::new(&operation.worktree)).map(|_| Path::new(&operation.worktree))?,
        None => &repo.path,
    };
    let mut env = repo.env.clone();
    if let Some(operation) = &operation {
        // Settings that cannot be read must not keep a person from their work.
        let table = caller.supervisor.target_policy(&repo, &operation.target).await.unwrap_or_default().env;
        let fill = if repo.trusted { variables::in_slot } else { variables::of_services };
        env = fill(&env, slots::of_run(&caller.supervisor, &operation.id)?, &table);
    }
    let open = Open {
        kind: TerminalKind::Shell,
        title: "Shell".into(),
        url: None,
        spec: Spec::new(repo.env.get("SHELL").unwrap_or("/bin/sh"), folder, &env),
        workspace: repo.workspace.clone(),
        operation: operation.as_ref().map(|operation| operation.id.clone()),
        cols: params.cols,
        rows: params.rows,
    };
    caller.supervisor.terminals.open(open).await
}

/// Confined, since it runs the agent's code.
pub(crate) async fn preview(supervisor: &Supervisor, id: &OperationId) -> Result<Terminal> {
    let operation = supervisor.store.operation(id)?;
    let _turn = supervisor.previews.turn(operation.id.as_str()).await;
    match supervisor.preview(&operation.id) {
        Some(running) if running.exit_code.is_none() => return Ok(running),
        Some(ended) => supervisor.terminals.close(&ended.id).await?,
        None => {}
    }
    let repo = supervisor.repo_of(&operation).await?;
    let policy = supervisor.target_policy(&repo, &operation.target).await?;
    let command = policy.preview.ok_or_else(|| {
        ApiError::new(ErrorCode::InvalidConfig, "The workspace has no `preview` command")
            .hint("Add one to its settings, such as preview = \"npm run dev -- --port $PORT\".")
    })?;
    let scratch = supervisor.folders.run(&operation.id).join("preview");
    // Nobody could look at a preview that had no network.
    let access = Access { offline: false, ..policy.setup_access };
    let env = secrets::environment(supervisor, &repo.env, Holder::Check, &access).await?;
    let sandbox = supervisor.without_logins(supervisor.worktree_sandbox(&repo, &operation).await?, &env);
    let sandbox = sandbox.scratch(scratch).grant(&access, &env)?;
    let env = variables::in_slot(&env, slots::of_run(supervisor, &operation.id)?, &policy.env);
    let port = match env.get("PORT").filter(|_| policy.env.contains_key("PORT")).and_then(|port| port.parse().ok()) {
        Some(port) => port,
        None => TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port(),
    };
    let open = Open {
        kind: TerminalKind::Preview,
        title: "Preview".into(),
        url: Some(format!("http://localhost:{port}")),
        spec: Spec::shell(&command, &sandbox, &env.with("PORT", port.to_string())),
        workspace: operation.workspace,
        operation: Some(operation.id),
        cols: 120,
        rows: 30,
    };
    supervisor.terminals.open(open).await
}

/// Whoever may start a preview may stop it, with no authority over other terminals.
pub(crate) async fn stop_preview(supervisor: &Supervisor, id: &OperationId) -> Result<()> {
    let operation = supervisor.store.operation(id)?;
    let _turn = supervisor.previews.turn(operation.id.as_str()).await;
    match supervisor.preview(&operation.id) {
        Some(preview) => supervisor.terminals.close(&preview.id).await,
        None => Ok(()),
    }
}
