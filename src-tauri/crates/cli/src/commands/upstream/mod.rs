//! Pull requests, issues, and syncing a run.

use reeve_client::Machine;
use reeve_contracts::commands::upstream::{
    DismissFeedback, ListIssues, ListPulls, RefreshPull, SendFeedback, SyncOperation,
};
use reeve_contracts::{OperationId, PullRequest, Result};

use super::wait;
use crate::args::{PullCommand, UpstreamCommands};
use crate::exit::Exit;
use crate::progress::Transcript;
use crate::session::Session;
use crate::view::operation::brief;
use crate::view::pull;

/// The repair is pushed without another click, so an outsider's words go only when a person names them.
fn sendable(pull: &PullRequest) -> Vec<String> {
    let comments = pull.new_comments().filter(|remark| remark.member).map(|remark| remark.id.clone());
    pull.new_failures().map(|check| check.id.clone()).chain(comments).collect()
}

pub async fn dispatch(machine: Machine, json: bool, command: UpstreamCommands) -> Result<Exit> {
    let session = &Session::start(machine, json).await?;
    let client = &session.client;
    match command {
        UpstreamCommands::Issues => {
            let issues = client.call(ListIssues { workspace: session.add_workspace().await?.id }).await?;
            session.print(&issues, |issues| pull::list(issues, "issue", ("run --issue N", "resolve one")))
        }
        UpstreamCommands::Pr(PullCommand::List) => {
            let pulls = client.call(ListPulls { workspace: session.add_workspace().await?.id }).await?;
            session.print(&pulls, |pulls| pull::list(pulls, "pull request", ("run --pr N TEXT", "continue one")))
        }
        UpstreamCommands::Pr(PullCommand::Show(run)) => {
            session.print(&client.call(RefreshPull { operation: run.id.into() }).await?, pull::full)
        }
        UpstreamCommands::Pr(PullCommand::Send { run, items, note, detach }) => {
            let operation: OperationId = run.id.into();
            let items = match items.is_empty() {
                true => client.call(RefreshPull { operation: operation.clone() }).await?.pull().map(sendable),
                false => Some(items),
            };
            let from = Transcript::end(session, &operation).await?;
            let operation = client.call(SendFeedback { operation, items, note }).await?;
            if detach { session.print(&operation, brief) } else { wait::finish(session, operation, from).await }
        }
        UpstreamCommands::Pr(PullCommand::Dismiss { run, items }) => {
            let (operation, items) = (run.id.into(), Some(items).filter(|items| !items.is_empty()));
            session.print(&client.call(DismissFeedback { operation, items }).await?, pull::full)
        }
        UpstreamCommands::Sync(run) => {
            let operation = run.id.into();
            let from = Transcript::end(session, &operation).await?;
            wait::finish(session, client.call(SyncOperation { operation }).await?, from).await
        }
    }
}
