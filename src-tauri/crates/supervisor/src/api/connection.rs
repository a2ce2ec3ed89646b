//! One client's connection: the handshake, framing, and the life of its requests.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use reeve_contracts::commands::{Call, Kind};
use reeve_contracts::{
    ApiError, Authority, Body, ErrorCode, Greeting, Hello, MAX_REQUEST_BYTES, PROTOCOL, Request, Response, Result,
    Welcome,
};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::OwnedReadHalf;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Caller, admit, dispatch};
use crate::process::Env;
use crate::supervisor::Supervisor;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REQUESTS: usize = 512;
/// Few, so that a client that stops reading holds up its own streams rather than the supervisor's memory.
const QUEUED_FRAMES: usize = 16;

type Frames = FramedRead<OwnedReadHalf, AnyDelimiterCodec>;

/// Where one request's responses go.
#[derive(Clone)]
pub struct Replies {
    id: Option<u64>,
    out: mpsc::Sender<String>,
}

impl Replies {
    /// Waits while the client is behind.
    pub async fn item(&self, item: &impl Serialize) -> Result<()> {
        // Written out by hand, to spare the busiest path a detour through `Value`.
        let frame =
            format!("{{\"id\":{},\"item\":{}}}\n", serde_json::to_string(&self.id)?, serde_json::to_string(item)?);
        self.out.send(frame).await.map_err(|_| ApiError::new(ErrorCode::Unavailable, "The client has gone"))
    }

    async fn end(&self, result: Result<serde_json::Value>) {
        send(&self.out, &Response { id: self.id, body: result.map_or_else(Body::Error, Body::Result) }).await;
    }
}

async fn send(out: &mpsc::Sender<String>, frame: &impl Serialize) {
    if let Ok(json) = serde_json::to_string(frame) {
        let _ = out.send(json + "\n").await;
    }
}

pub(crate) async fn serve(supervisor: Arc<Supervisor>, socket: UnixStream) {
    let (reader, mut writer) = socket.into_split();
    let (out, mut queued) = mpsc::channel::<String>(QUEUED_FRAMES);
    tokio::spawn(async move {
        while let Some(frame) = queued.recv().await
            && writer.write_all(frame.as_bytes()).await.is_ok()
        {}
    });
    let mut frames =
        FramedRead::new(reader, AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_REQUEST_BYTES));
    match handshake(supervisor, &mut frames).await {
        Ok(caller) => {
            let welcome = Welcome { protocol: PROTOCOL, version: crate::VERSION.into(), pid: std::process::id() };
            send(&out, &Greeting::Welcome(welcome)).await;
            serve_requests(Arc::new(caller), frames, out).await;
        }
        Err(error) => send(&out, &Greeting::Error(error)).await,
    }
}

async fn handshake(supervisor: Arc<Supervisor>, frames: &mut Frames) -> Result<Caller> {
    let frame = timeout(HANDSHAKE_TIMEOUT, frames.next()).await.ok().flatten();
    let frame = frame.ok_or_else(|| garbled(&"no hello arrived"))?.map_err(unreadable)?;
    let hello: Hello =
        serde_json::from_slice(&frame).map_err(|error| garbled(&format!("expected a hello: {error}")))?;
    let caller = Caller {
        supervisor,
        protocol: hello.protocol,
        client: hello.client.chars().take(40).collect(),
        authority: hello.authority,
        terminal: hello.terminal,
        env: hello.env.map(Env::new),
    };
    if caller.env.is_some() {
        caller.require(Authority::Admin, "Sending an environment")?;
    }
    Ok(caller)
}

async fn serve_requests(caller: Arc<Caller>, mut frames: Frames, out: mpsc::Sender<String>) {
    let slots = Arc::new(Semaphore::new(MAX_REQUESTS));
    // Streams end with the connection. Other requests run on, so that a mutation is never left half done.
    let mut streams: HashMap<u64, (CancellationToken, DropGuard)> = HashMap::new();
    while let Some(frame) = frames.next().await {
        let mut replies = Replies { id: None, out: out.clone() };
        let frame = match frame {
            Ok(frame) if frame.trim_ascii().is_empty() => continue,
            Ok(frame) => frame,
            Err(error) => return replies.end(Err(unreadable(error))).await,
        };
        let admitted =
            serde_json::from_slice::<serde_json::Value>(&frame).map_err(|error| garbled(&error)).and_then(|json| {
                replies.id = json["id"].as_u64();
                let request: Request = serde_json::from_value(json).map_err(|error| garbled(&error))?;
                Ok((request.id, admit(&caller, request)?))
            });
        let (id, admitted, slot) = match (admitted, slots.clone().try_acquire_owned()) {
            (Ok((_, super::Admitted { call: Call::CancelStream(cancel), .. })), _) => {
                streams.remove(&cancel.stream);
                replies.end(Ok(serde_json::Value::Null)).await;
                continue;
            }
            (Ok((id, admitted)), Ok(slot)) => (id, admitted, slot),
            (refused, _) => {
                let busy = ApiError::new(ErrorCode::LimitReached, format!("{MAX_REQUESTS} requests are under way"));
                replies.end(Err(refused.err().unwrap_or(busy.hint("Wait for some replies.")))).await;
                continue;
            }
        };
        let ended = CancellationToken::new();
        if admitted.kind == Kind::Stream {
            streams.retain(|_, (ended, _)| !ended.is_cancelled());
            streams.insert(id, (ended.clone(), ended.clone().drop_guard()));
        }
        let caller = caller.clone();
        let mut work = Box::pin(async move {
            let handled = std::panic::AssertUnwindSafe(dispatch(&caller, admitted, &replies)).catch_unwind();
            let fault = |_| ApiError::new(ErrorCode::Internal, "Reeve hit a fault").hint("The log has more.");
            let result = ended
                .run_until_cancelled(handled)
                .await
                .map_or(Ok(serde_json::Value::Null), |done| done.map_err(fault).flatten());
            ended.cancel();
            replies.end(result).await;
            drop(slot);
        });
        // Begun here, so that requests that need no waiting, such as keystrokes, take effect in order.
        if futures_util::poll!(&mut work).is_pending() {
            tokio::spawn(work);
        }
    }
}

fn garbled(cause: &dyn std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::InvalidRequest, format!("The frame is not valid: {cause}"))
        .hint("Send one JSON object a line, as docs/protocol.md describes.")
}

fn unreadable(error: AnyDelimiterCodecError) -> ApiError {
    match error {
        AnyDelimiterCodecError::MaxChunkLengthExceeded => {
            ApiError::new(ErrorCode::TooLarge, "A frame can have at most 16 MiB")
                .hint("Connect again, and send less at once.")
        }
        AnyDelimiterCodecError::Io(error) => garbled(&error),
    }
}
