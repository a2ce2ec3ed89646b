//! Server-sent events, which end when their token is revoked.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

use crate::caller::Caller;
use crate::failure::{Dialect, Result};

/// Read only as fast as the client reads, and dropped when that has gone. A failure is the last.
pub type Events = BoxStream<'static, Result<Event>>;

pub fn event(name: &str, data: &Value) -> Event {
    Event::default().event(name).data(data.to_string())
}

/// Waits for the first event, so that a refusal has an HTTP status. A later failure is an `error` event.
pub async fn respond(
    mut caller: Caller,
    place: OwnedSemaphorePermit,
    dialect: Dialect,
    mut events: Events,
) -> Result<Response> {
    let first = next(&mut caller, &mut events).await?;
    let rest = stream::unfold(Some((caller, events, place)), move |open| async move {
        let (mut caller, mut events, place) = open?;
        match next(&mut caller, &mut events).await {
            Ok(event) => Some((event?, Some((caller, events, place)))),
            Err(failure) => Some((event("error", &failure.json(dialect)), None)),
        }
    });
    let all = stream::iter(first).chain(rest).map(Ok::<_, Infallible>);
    Ok(Sse::new(all).keep_alive(KeepAlive::new()).into_response())
}

async fn next(caller: &mut Caller, events: &mut Events) -> Result<Option<Event>> {
    caller.while_valid(async { events.next().await.transpose() }).await
}
