use reeve_contracts::commands::{AddWorkspace, InspectWorkspace, ListWorkspaces, RemoveWorkspace, TrustWorkspace};
use reeve_contracts::{ApiError, ErrorCode, Result, Workspace};

use crate::args::WorkspaceCommand;
use crate::elsewhere::Elsewhere;
use crate::exit::Exit;
use crate::input;
use crate::session::Session;
use crate::view::text::{bold, dim, line, table};
use crate::view::{self, short};

pub async fn dispatch(session: &Session, command: WorkspaceCommand) -> Result<Exit> {
    match command {
        WorkspaceCommand::Add { path } => {
            let workspace = session.client.call(AddWorkspace { path: input::absolute(path)? }).await?;
            session.print(&workspace, |it| {
                let next = view::next(&[("init".into(), "run there, finds its checks")]);
                view::sections([format!("Added {} ({})", bold(line(&it.name)), line(&it.path)), next])
            })
        }
        WorkspaceCommand::List => {
            let row = |it: &Workspace| {
                let trusted = if it.trusted { dim("trusted") } else { String::new() };
                vec![dim(short(it.id.as_str())), bold(line(&it.name)), line(&it.path), trusted]
            };
            session.print(&session.client.call(ListWorkspaces {}).await?, |workspaces| match workspaces.as_slice() {
                [] => "No workspaces yet. `reeve init` or `reeve run` in a repository adds it.".into(),
                workspaces => table(&workspaces.iter().map(row).collect::<Vec<_>>()),
            })
        }
        WorkspaceCommand::Remove(which) => {
            let workspace = find(session, &which.workspace).await?;
            session.client.call(RemoveWorkspace { workspace: workspace.id.clone() }).await?;
            session.print(&workspace, |it| {
                format!("Removed {} from the list. Adding it again brings its runs back.", bold(line(&it.name)))
            })
        }
        WorkspaceCommand::Trust(which) => trust(session, &which.workspace).await,
        WorkspaceCommand::Untrust(which) => {
            let workspace = find(session, &which.workspace).await?.id;
            session.print(&session.client.call(TrustWorkspace { workspace, trusted: false }).await?, |it| {
                format!("{} is no longer trusted. Agents that work now keep what they have.", bold(line(&it.name)))
            })
        }
    }
}

async fn trust(session: &Session, text: &str) -> Result<Exit> {
    let workspace = match find(session, text).await {
        Err(error) if error.code == ErrorCode::NotFound && may_exist(text) => {
            session.client.call(AddWorkspace { path: input::absolute(text)? }).await?.id
        }
        found => found?.id,
    };
    let files = session.client.call(InspectWorkspace { workspace: workspace.clone() }).await?.needs_trust;
    session.print(&session.client.call(TrustWorkspace { workspace, trusted: true }).await?, |it| {
        let fact = "its own agent hooks and MCP servers run, and its settings can grant access.";
        let files = files.iter().map(|file| format!("\n  {}", line(file))).collect::<String>();
        let undo = view::next(&[("workspace untrust".into(), "run there, takes it back")]);
        view::sections([format!("{} is trusted: {fact}{files}", bold(line(&it.name))), undo])
    })
}

fn may_exist(path: &str) -> bool {
    Elsewhere::get().map_or_else(|| std::path::Path::new(path).exists(), |_| path.starts_with(['/', '.']))
}

/// By name or id too, since its folder may be gone.
async fn find(session: &Session, text: &str) -> Result<Workspace> {
    // On another machine, a name needs no folder to start from.
    let path = input::absolute(text).or_else(|error| Elsewhere::get().map(|_| text.into()).ok_or(error))?;
    let mut named = session.client.call(ListWorkspaces {}).await?;
    named.retain(|it| it.name == text || it.path == path || it.id.0.starts_with(text));
    let hint = "`reeve workspace list` shows their ids and paths.";
    if named.len() > 1 {
        return Err(ApiError::new(ErrorCode::AmbiguousId, format!("Several workspaces match {text}.")).hint(hint));
    }
    let found = match named.pop() {
        None if may_exist(&path) => session.find_workspace(&path).await?,
        found => found,
    };
    found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, format!("No workspace matches {text}.")).hint(hint))
}
