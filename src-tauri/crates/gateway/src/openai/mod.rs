//! OpenAI's chat API. A completion is an ordinary run, which goes on if its client leaves.

mod attempts;
pub mod models;
mod outcome;
mod progress;
mod reply;
mod request;

use std::sync::Arc;

pub use attempts::Attempts;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use progress::Progress;
use reeve_client::Client;
use reeve_contracts::commands::{Command, ListWorkspaces, PutArtifact, RunSpec, StartOperation};
use reeve_contracts::{ApiError, Attachment, ErrorCode, Operation, WorkspaceId};
use request::{Chat, Prompt};
use serde_json::json;

use crate::caller::Caller;
use crate::failure::{Dialect, Failure, Result};
use crate::{body, sse};

const NAME_ONE: &str = "Give a workspace's id or name in the header Reeve-Workspace, or as `metadata.workspace`.";

pub async fn complete(
    State(attempts): State<Arc<Attempts>>,
    Extension(mut caller): Extension<Caller>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let body = body::read(body).await?;
    let chat = Chat::parse(&body)?;
    let prompt = chat.prompt()?;
    let header = headers.get("reeve-workspace").map(|name| String::from_utf8_lossy(name.as_bytes()));
    let (key, attempt) = match caller.key(&headers)? {
        Some(key) => (key, None),
        None => {
            let is_retry = body::number(&headers, "X-Stainless-Retry-Count")?.is_some_and(|count| count > 0);
            let attempt = attempts.begin(format!("{}{header:?}", caller.digest(&body)), is_retry)?;
            (attempt.key(), Some(attempt))
        }
    };
    drop(body);
    let (place, client) = (caller.place()?, caller.connect().await?);
    let workspace = workspace(&caller, &client, header.as_deref().or(chat.workspace())).await?;
    let run = start(&client, workspace, &chat.model, prompt, key).await?;
    let named = [("reeve-operation", run.id.to_string())];
    let progress = Progress::follow(&caller, client, run, attempt).await?;
    let (is_streamed, wants_usage) = (chat.stream == Some(true), chat.wants_usage());
    drop(chat);
    if is_streamed {
        let chunks = reply::chunks(progress, wants_usage);
        return Ok((named, sse::respond(caller, place, Dialect::OpenAi, chunks).await?).into_response());
    }
    Ok((named, Json(caller.while_valid(reply::whole(progress)).await?)).into_response())
}

/// The one that the request names, or else the token's, or else the only one.
async fn workspace(caller: &Caller, client: &Client, named: Option<&str>) -> Result<WorkspaceId> {
    let named = named.or(caller.token.workspace.as_ref().map(WorkspaceId::as_str));
    let mut fitting = client.call(ListWorkspaces {}).await?;
    fitting.retain(|it| named.is_none_or(|name| it.id.as_str() == name || it.name == name));
    match (&fitting[..], named) {
        ([only], _) => Ok(only.id.clone()),
        ([], Some(name)) => Err(Failure::new(ErrorCode::NotFound, format!("There is no workspace {name:?}"), NAME_ONE)),
        ([], None) => Err(Failure::invalid("There is no workspace to work in", "Add one with `reeve workspace add`.")),
        (several, _) => {
            let names: Vec<_> = several.iter().map(|it| format!("{} ({})", it.name, it.id)).collect();
            let message = format!("The run could be in any of these workspaces: {}", names.join(", "));
            Err(Failure::new(ErrorCode::AmbiguousId, message, NAME_ONE))
        }
    }
}

/// Under a key that has been used, the supervisor replies with the earlier run.
async fn start(
    client: &Client,
    workspace: WorkspaceId,
    profile: &str,
    prompt: Prompt,
    key: String,
) -> Result<Operation> {
    let mut attachments = Vec::new();
    for file in prompt.files {
        attachments
            .push(Attachment { artifact: client.call(PutArtifact { data: file.base64 }).await?, name: file.name });
    }
    let run = RunSpec {
        workspace,
        objective: prompt.objective,
        profile: Some(profile.into()),
        attachments: Some(attachments),
        ..RunSpec::default()
    };
    let started = client.call_keyed(StartOperation::NAME, json!({"run": run}), None, Some(key)).await?;
    Ok(serde_json::from_value(started).map_err(ApiError::from)?)
}
