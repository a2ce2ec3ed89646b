//! Carries a window's calls and streams to the supervisor.
//!
//! Two walls stand in the way of a command: the window's capability lists the authority classes that are relayed,
//! and the supervisor enforces the classes of the window's handshake.
//!
//! A stream has one batch in flight. Until the window has handled it nothing more is read, so the supervisor
//! sees a slow client and resynchronises it, and nothing piles up here.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use reeve_client::{Client, Stream};
use reeve_contracts::commands::describe;
use reeve_contracts::{ApiError, Authority, ErrorCode, Hello, Result};
use serde_json::Value;
use tauri::ipc::{Channel, CommandScope, InvokeResponseBody};
use tauri::{Manager, WebviewWindow};
use tokio::sync::mpsc;

use crate::supervisor::Supervisor;
use crate::view::View;
use crate::windows::Windows;
use crate::{internal, lock};

const MAX_STREAMS: usize = 128;
/// A batch is closed by the item that takes it past this size.
const BATCH_BYTES: usize = 512 << 10;
/// The least time between batches of state or transcript, which are then drawn together. Terminals never wait.
const PACE: Duration = Duration::from_millis(25);

/// One page's way to the supervisor. A reload replaces it, and dropping it ends its streams.
pub struct Link {
    pub supervisor: Supervisor,
    hello: Hello,
    client: tokio::sync::Mutex<Option<Client>>,
    /// By channel, where to say that a batch has been handled.
    streams: Mutex<HashMap<u32, mpsc::Sender<()>>>,
}

impl Link {
    pub fn new(supervisor: Supervisor, view: &View) -> Arc<Self> {
        Arc::new(Self { supervisor, hello: view.hello(), client: Default::default(), streams: Default::default() })
    }

    pub fn of(window: &WebviewWindow) -> Result<Arc<Self>> {
        window.state::<Windows>().with(window.label(), |open| open.link.clone())
    }

    pub async fn client(&self) -> Result<Client> {
        let mut held = self.client.lock().await;
        match held.as_ref().filter(|client| client.closed().now_or_never().is_none()) {
            Some(client) => Ok(client.clone()),
            None => Ok(held.insert(self.supervisor.connect(self.hello.clone()).await?).clone()),
        }
    }
}

fn permitted(scope: &CommandScope<Authority>, command: &str) -> Result<Authority> {
    let (class, _) = describe(command)
        .ok_or_else(|| ApiError::new(ErrorCode::UnknownCommand, format!("There is no command `{command}`.")))?;
    if scope.allows().iter().any(|allowed| **allowed == class) {
        return Ok(class);
    }
    Err(ApiError::new(ErrorCode::Forbidden, format!("This window's capability does not allow `{command}`."))
        .hint("Do it from the command center."))
}

#[tauri::command]
pub async fn call(
    window: WebviewWindow,
    scope: CommandScope<Authority>,
    command: String,
    params: Value,
    revision: Option<u64>,
) -> Result<Value> {
    permitted(&scope, &command)?;
    let client = Link::of(&window)?.client().await?;
    client.call_raw(&command, params, revision).await
}

/// The channel gets arrays of items, and last of all an error or null.
#[tauri::command]
pub async fn stream_open(
    window: WebviewWindow,
    scope: CommandScope<Authority>,
    command: String,
    params: Value,
    channel: Channel,
) -> Result<()> {
    let class = permitted(&scope, &command)?;
    let link = Link::of(&window)?;
    // An unread stream stalls its connection, so it gets its own. A terminal is paced by its acknowledgements instead.
    let (client, pace) = match class {
        Authority::Terminal => (link.client().await?, None),
        _ => (link.supervisor.connect(link.hello.clone()).await?, Some(PACE)),
    };
    let mut streams = lock(&link.streams);
    streams.retain(|_, stream| !stream.is_closed());
    if streams.len() >= MAX_STREAMS {
        return Err(ApiError::new(ErrorCode::LimitReached, format!("A window follows at most {MAX_STREAMS} streams."))
            .hint("Close some terminals."));
    }
    let (sender, handled) = mpsc::channel(1);
    streams.insert(channel.id(), sender);
    let stream = client.stream_raw(&command, params);
    tokio::spawn(async move {
        let ending = pump(stream, &channel, handled, pace).await.err();
        // The window may have gone.
        let _ = serde_json::to_string(&ending).map(|json| channel.send(InvokeResponseBody::Json(json)));
    });
    Ok(())
}

#[tauri::command]
pub fn stream_next(window: WebviewWindow, stream: u32) -> Result<()> {
    if let Some(handled) = lock(&Link::of(&window)?.streams).get(&stream) {
        let _ = handled.try_send(());
    }
    Ok(())
}

#[tauri::command]
pub fn stream_close(window: WebviewWindow, stream: u32) -> Result<()> {
    lock(&Link::of(&window)?.streams).remove(&stream);
    Ok(())
}

/// Returns when the stream ends, or when the window's side of `handled` is dropped.
async fn pump(
    mut stream: Stream<Value>,
    channel: &Channel,
    mut handled: mpsc::Receiver<()>,
    pace: Option<Duration>,
) -> Result<()> {
    loop {
        let mut next = tokio::select! {
            next = stream.next() => Some(next),
            None = handled.recv() => return Ok(()),
        };
        let (mut items, mut bytes) = (Vec::new(), 0);
        while let Some(Ok(Some(item))) = &next {
            let json = serde_json::to_string(item)?;
            bytes += json.len();
            items.push(json);
            next = if bytes < BATCH_BYTES { stream.next().now_or_never() } else { None };
        }
        if !items.is_empty() {
            channel.send(InvokeResponseBody::Json(format!("[{}]", items.join(",")))).map_err(internal)?;
        }
        if let Some(end) = next {
            return end.map(drop);
        }
        let pause = pace.map(tokio::time::sleep);
        if handled.recv().await.is_none() {
            return Ok(());
        }
        if let Some(pause) = pause {
            pause.await;
        }
    }
}
