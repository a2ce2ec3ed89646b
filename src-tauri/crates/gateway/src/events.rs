//! `GET /v1/events`: a snapshot and every change after it. An event's id is its place in the journal.

use std::collections::VecDeque;

use axum::Extension;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::response::sse::Event;
use futures_util::{StreamExt, stream};
use reeve_client::Stream;
use reeve_contracts::commands::{Command, FollowState, ListJournal};
use serde_json::{Value, json};

use crate::caller::Caller;
use crate::failure::{Dialect, Result};
use crate::{body, sse};

pub async fn follow(Extension(caller): Extension<Caller>, headers: HeaderMap) -> Result<Response> {
    let (seen, place) = (body::number(&headers, "Last-Event-ID")?, caller.place()?);
    let updates = caller.connect().await?.stream_raw(FollowState::NAME, json!({}));
    let feed = Feed { caller: caller.clone(), updates, seen, held: None, missed: VecDeque::new() };
    let events = stream::try_unfold(feed, |mut feed| async { Ok(feed.next().await?.map(|event| (event, feed))) });
    sse::respond(caller, place, Dialect::Reeve, events.boxed()).await
}

struct Feed {
    caller: Caller,
    updates: Stream<Value>,
    /// The id of the last event that the client has.
    seen: Option<u64>,
    /// A snapshot that waits for what the client missed before it.
    held: Option<Value>,
    missed: VecDeque<Value>,
}

impl Feed {
    async fn next(&mut self) -> Result<Option<Event>> {
        let update = match self.held.take() {
            Some(snapshot) => Some(snapshot),
            None => self.updates.next().await?,
        };
        let Some(update) = update else { return Ok(None) };
        let kind = update["kind"].as_str().unwrap_or("message");
        if kind == "snapshot"
            && let Some(entry) = self.missed_before(&update).await?
        {
            self.held = Some(update);
            return Ok(Some(self.event("journal", &entry)));
        }
        Ok(Some(self.event(kind, &update)))
    }

    /// A snapshot says how things stand, and a bot also wants to know what happened while it was away.
    async fn missed_before(&mut self, snapshot: &Value) -> Result<Option<Value>> {
        let until = snapshot["seq"].as_u64();
        if self.seen.is_none() || self.seen >= until {
            return Ok(None);
        }
        if self.missed.is_empty() {
            // On another connection, since unread updates hold up theirs.
            let page = self.caller.connect().await?.call_raw(ListJournal::NAME, json!({"after": self.seen}), None);
            if let Value::Array(entries) = page.await? {
                self.missed = entries.into_iter().take_while(|entry| entry["seq"].as_u64() <= until).collect();
            }
        }
        Ok(self.missed.pop_front())
    }

    fn event(&mut self, name: &str, data: &Value) -> Event {
        let Some(seq) = data["seq"].as_u64() else { return sse::event(name, data) };
        self.seen = Some(seq);
        sse::event(name, data).id(seq.to_string())
    }
}
