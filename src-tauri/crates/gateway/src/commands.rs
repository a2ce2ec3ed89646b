//! `POST /v1/commands/{name}`: the supervisor's command table.

use axum::body::Body;
use axum::extract::Path;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures_util::{StreamExt, stream};
use reeve_client::Client;
use reeve_contracts::commands::{self, AckTerminal, AttachTerminal, Command, Kind};
use reeve_contracts::{ErrorCode, TerminalId};
use serde_json::{Map, Value, json};

use crate::body;
use crate::caller::Caller;
use crate::failure::{Dialect, Failure, Result};
use crate::sse::{self, Events};

pub async fn call(
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let (_, kind) = commands::describe(&name).ok_or_else(|| {
        Failure::new(ErrorCode::UnknownCommand, format!("There is no command {name:?}"), "/openapi.json lists them.")
    })?;
    let (key, revision) = (caller.key(&headers)?, body::number(&headers, "Reeve-Revision")?);
    let params = params(&body::read(body).await?)?;
    let client = caller.connect().await?;
    if kind == Kind::Stream {
        let place = caller.place()?;
        return sse::respond(caller, place, Dialect::Reeve, items(client, &name, params)).await;
    }
    Ok(Json(client.call_keyed(&name, params, revision, key).await?).into_response())
}

fn params(body: &[u8]) -> Result<Value> {
    if body.trim_ascii().is_empty() {
        return Ok(json!({}));
    }
    serde_json::from_slice::<Map<String, Value>>(body).map(Value::Object).map_err(|error| {
        Failure::invalid(
            format!("The body is not a JSON object: {error}"),
            "Send the command's parameters, or nothing.",
        )
    })
}

fn items(client: Client, name: &str, params: Value) -> Events {
    let terminal = params["terminal"].as_str().filter(|_| name == AttachTerminal::NAME).map(TerminalId::from);
    let items = client.stream_raw(name, params);
    let viewer = terminal.map(|terminal| Viewer { client, terminal, attachment: 0 });
    let events = stream::try_unfold((items, viewer), |(mut items, mut viewer)| async move {
        let Some(item) = items.next().await? else { return Ok(None) };
        if let Some(viewer) = &mut viewer {
            viewer.acknowledge(&item);
        }
        Ok(Some((sse::event("item", &item), (items, viewer))))
    });
    events.chain(stream::iter([Ok(sse::event("end", &Value::Null))])).boxed()
}

/// A terminal's output waits for acknowledgements. Here TCP sets the pace, so the gateway gives them.
struct Viewer {
    client: Client,
    terminal: TerminalId,
    attachment: u64,
}

impl Viewer {
    fn acknowledge(&mut self, item: &Value) {
        self.attachment = item["attachment"].as_u64().unwrap_or(self.attachment);
        // Queued at once. Its reply may be behind items that are not read yet.
        drop(self.client.call(AckTerminal { terminal: self.terminal.clone(), attachment: self.attachment, items: 1 }));
    }
}
