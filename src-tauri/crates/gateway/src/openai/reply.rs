//! A run's progress in the shapes of a chat completion.

use axum::response::sse::Event;
use futures_util::{StreamExt, TryStreamExt, stream};
use reeve_contracts::Operation;
use serde_json::{Value, json};

use super::outcome;
use super::progress::Progress;
use crate::failure::{Failure, Result};
use crate::sse::Events;

pub async fn whole(mut progress: Progress) -> Result<Value> {
    let mut content = String::new();
    while let Some(more) = progress.next().await? {
        content += &more;
    }
    let message = json!({"role": "assistant", "content": content, "refusal": null});
    let choice = json!({"index": 0, "message": message, "logprobs": null, "finish_reason": "stop"});
    let mut reply = envelope(&progress.run, "chat.completion", json!([choice]));
    reply["usage"] = outcome::usage(&progress.run);
    Ok(reply)
}

pub fn chunks(progress: Progress, wants_usage: bool) -> Events {
    let opening = delta(&progress.run, json!({"role": "assistant", "content": ""}), None);
    let batches = stream::try_unfold(Some(progress), move |progress| async move {
        let Some(mut progress) = progress else { return Ok::<_, Failure>(None) };
        Ok(Some(match progress.next().await? {
            Some(more) => (vec![delta(&progress.run, json!({"content": more}), None)], Some(progress)),
            None => (closing(&progress.run, wants_usage), None),
        }))
    });
    let rest = batches.map_ok(|batch| stream::iter(batch).map(Ok)).try_flatten();
    stream::iter([Ok(opening)]).chain(rest).boxed()
}

fn closing(run: &Operation, wants_usage: bool) -> Vec<Event> {
    let mut events = vec![delta(run, json!({}), Some("stop"))];
    if wants_usage {
        let mut chunk = envelope(run, "chat.completion.chunk", json!([]));
        chunk["usage"] = outcome::usage(run);
        events.push(Event::default().data(chunk.to_string()));
    }
    events.push(Event::default().data("[DONE]"));
    events
}

fn delta(run: &Operation, delta: Value, finish_reason: Option<&str>) -> Event {
    let choice = json!({"index": 0, "delta": delta, "logprobs": null, "finish_reason": finish_reason});
    Event::default().data(envelope(run, "chat.completion.chunk", json!([choice])).to_string())
}

fn envelope(run: &Operation, object: &str, choices: Value) -> Value {
    json!({
        "id": format!("chatcmpl-{}", run.id),
        "object": object,
        "created": run.created_at / 1000,
        "model": run.profile,
        "choices": choices,
        "reeve": outcome::summary(run),
    })
}
