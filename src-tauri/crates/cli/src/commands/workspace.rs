use reeve_contracts::commands::{AddWorkspace, ListWorkspaces, RemoveWorkspace};
use reeve_contracts::{ApiError, ErrorCode, Result, Workspace};

use crate::args::WorkspaceCommand;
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
            let row = |it: &Workspace| vec![dim(short(it.id.as_str())), bold(line(&it.name)), line(&it.path)];
            session.print(&session.client.call(ListWorkspaces {}).await?, |workspaces| match workspaces.as_slice() {
                [] => "No workspaces yet. `reeve init` or `reeve run` in a repository adds it.".into(),
                workspaces => table(&workspaces.iter().map(row).collect::<Vec<_>>()),
            })
        }
        WorkspaceCommand::Remove { workspace } => {
            let workspace = find(session, workspace.as_deref().unwrap_or(".")).await?;
            session.client.call(RemoveWorkspace { workspace: workspace.id.clone() }).await?;
            session.print(&workspace, |it| {
                format!("Removed {} from the list. Adding it again brings its runs back.", bold(line(&it.name)))
            })
        }
    }
}

/// By name or id too, since its folder may be gone.
async fn find(session: &Session, text: &str) -> Result<Workspace> {
    let path = input::absolute(text)?;
    let mut named = session.client.call(ListWorkspaces {}).await?;
    named.retain(|it| it.name == text || it.path == path || it.id.0.starts_with(text));
    let hint = "`reeve workspace list` shows their ids and paths.";
    if named.len() > 1 {
        return Err(ApiError::new(ErrorCode::AmbiguousId, format!("Several workspaces match {text}.")).hint(hint));
    }
    let found = match named.pop() {
        None if std::path::Path::new(&path).exists() => session.find_workspace(&path).await?,
        found => found,
    };
    found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, format!("No workspace matches {text}.")).hint(hint))
}
