//! Chat completions, whole or as server-sent events.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::SystemTime;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::{Kind, MAX_REPLIES, Server};
use crate::chat::{Listener, Outcome, Piece, Request};
use crate::error::{Error, Result};

enum Step {
    Piece(Piece),
    End(Result<Outcome>),
}

/// It holds at most one reply, which the context window bounds.
impl Listener for UnboundedSender<Step> {
    fn hear(&self, piece: Piece) {
        if !matches!(&piece, Piece::Text(text) | Piece::Reasoning(text) if text.is_empty()) {
            let _ = self.send(Step::Piece(piece));
        }
    }

    fn has_left(&self) -> bool {
        self.is_closed()
    }
}

#[derive(Deserialize)]
pub struct Tokenize {
    model: Option<String>,
    content: String,
}

async fn aside<T: Send + 'static>(server: &Server, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let desk = server.desk.clone().acquire_owned().await.map_err(Error::internal)?;
    let work = move || {
        let _desk = desk;
        work()
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}

pub async fn tokenize(server: &Server, Tokenize { model, content }: Tokenize) -> Result<Value> {
    let chat = server.chat.get(&server.find(Kind::Chat, model.as_deref())?, &server.chat_threads).await?;
    Ok(json!({"tokens": aside(server, move || chat.tokenize(&content)).await?}))
}

pub async fn apply_template(server: &Server, request: Request) -> Result<Value> {
    request.check()?;
    let chat = server.chat.get(&server.find(Kind::Chat, request.model.as_deref())?, &server.chat_threads).await?;
    Ok(json!({"prompt": aside(server, move || chat.render(&request)).await??}))
}

pub async fn complete(server: Arc<Server>, request: Request) -> Result<Response> {
    let (entry, streams) = (server.find(Kind::Chat, request.model.as_deref())?, request.stream == Some(true));
    request.check()?;
    let seat = server.seats.clone().try_acquire_owned().map_err(|_| Error::Busy(MAX_REPLIES))?;
    let chat = server.chat.get(&entry, &server.chat_threads).await?;
    let (prompt, chat) = aside(&server, move || chat.prepare(request).map(|prompt| (prompt, chat))).await??;
    let (sender, steps) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let (_seat, listener) = (seat, sender.clone());
        let _floor = tokio::select! {
            floor = server.floor.lock() => floor,
            () = sender.closed() => return,
        };
        let outcome = server.chat_threads.run(move || chat.answer(&prompt, &listener)).await;
        let _ = sender.send(Step::End(outcome.map_err(|error| error.of(&entry.path))));
    });
    let head = json!({
        "id": id("chatcmpl-"),
        "object": if streams { "chat.completion.chunk" } else { "chat.completion" },
        "created": SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs()),
        "model": entry.name,
    });
    if streams { Ok(streamed(head, steps)) } else { whole(head, steps).await }
}

fn id(prefix: &str) -> String {
    format!("{prefix}{:016x}", fastrand::u64(..))
}

fn call(index: usize, name: &str, arguments: &str) -> Value {
    json!({"index": index, "id": id("call_"), "type": "function", "function": {"name": name, "arguments": arguments}})
}

/// `field` is `message` or `delta`.
fn reply(head: &Value, field: &str, content: Value, outcome: Option<Outcome>) -> Value {
    let mut reply = head.clone();
    reply["choices"] = json!([{"index": 0, field: content, "finish_reason": outcome.as_ref().map(|it| &it.finish)}]);
    if let Some(Outcome { prompt_tokens, cached_tokens, reply_tokens, .. }) = outcome {
        reply["usage"] = json!({
            "prompt_tokens": prompt_tokens,
            "completion_tokens": reply_tokens,
            "total_tokens": prompt_tokens + reply_tokens,
            "prompt_tokens_details": {"cached_tokens": cached_tokens},
        });
    }
    reply
}

fn streamed(head: Value, mut steps: UnboundedReceiver<Step>) -> Response {
    let first = reply(&head, "delta", json!({"role": "assistant", "content": ""}), None);
    let rest = stream::poll_fn(move |context| steps.poll_recv(context)).map(move |step| {
        let (delta, outcome) = match step {
            Step::Piece(Piece::Text(text)) => (json!({"content": text}), None),
            Step::Piece(Piece::Reasoning(text)) => (json!({"reasoning_content": text}), None),
            Step::Piece(Piece::Call { index, name, arguments }) => {
                (json!({"tool_calls": [call(index, &name, &arguments)]}), None)
            }
            Step::End(Ok(outcome)) => (json!({}), Some(outcome)),
            Step::End(Err(error)) => return error.reply().1.to_string(),
        };
        reply(&head, "delta", delta, outcome).to_string()
    });
    let events = stream::iter([first.to_string()]).chain(rest).chain(stream::iter(["[DONE]".to_owned()]));
    let events = events.map(|data| Ok::<_, Infallible>(Event::default().data(data)));
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

async fn whole(head: Value, mut steps: UnboundedReceiver<Step>) -> Result<Response> {
    let (mut content, mut reasoning, mut calls) = (String::new(), String::new(), Vec::new());
    let outcome = loop {
        match steps.recv().await.ok_or_else(|| Error::internal("The reply was lost"))? {
            Step::Piece(Piece::Text(text)) => content += &text,
            Step::Piece(Piece::Reasoning(text)) => reasoning += &text,
            Step::Piece(Piece::Call { index, name, arguments }) => calls.push(call(index, &name, &arguments)),
            Step::End(outcome) => break outcome?,
        }
    };
    let mut message =
        json!({"role": "assistant", "content": (calls.is_empty() || !content.is_empty()).then_some(content)});
    if !reasoning.is_empty() {
        message["reasoning_content"] = reasoning.into();
    }
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    Ok(axum::Json(reply(&head, "message", message, Some(outcome))).into_response())
}
