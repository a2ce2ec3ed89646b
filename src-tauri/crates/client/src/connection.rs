//! The handshake, and the task that moves lines between the socket and those who wait for them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::StreamExt;
use reeve_contracts::{ApiError, Body, ErrorCode, Greeting, Hello, MAX_REQUEST_BYTES, Response, Result, Welcome};
use serde::Serialize;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::Host;

const MAX_RESPONSE_BYTES: usize = 256 << 20;
const MAX_UNSENT_BYTES: usize = 4 * MAX_REQUEST_BYTES;
const MAX_UNREAD_ITEMS: usize = 64;
const MAX_BANNER_LINES: usize = 1000;

type ByRequest = HashMap<u64, mpsc::Sender<Body>>;
type Unsent = (Vec<u8>, OwnedSemaphorePermit);

/// Who waits for each request's responses; `None` once the connection has ended.
#[derive(Clone)]
struct Waiting(Arc<Mutex<Option<ByRequest>>>);

impl Waiting {
    fn lock(&self) -> MutexGuard<'_, Option<ByRequest>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it closes the socket, once what was queued has been written.
pub(crate) struct Connection {
    pub welcome: Welcome,
    /// What callers are told once it has ended.
    pub lost: ApiError,
    outbox: mpsc::UnboundedSender<Unsent>,
    /// Bounds the outbox, in bytes.
    room: Arc<Semaphore>,
    waiting: Waiting,
}

impl Connection {
    pub async fn open(
        reader: impl AsyncRead + Unpin + Send + 'static,
        mut writer: impl AsyncWrite + Unpin + Send + 'static,
        hello: &Hello,
        host: Option<&Host>,
    ) -> Result<Self> {
        let lost = lost(host);
        let mut lines = FramedRead::new(reader, LinesCodec::new_with_max_length(MAX_RESPONSE_BYTES));
        // A supervisor that turns us away has hung up already, and its greeting says why.
        let _ = writer.write_all(&encode(hello)?).await;
        // The start-up files of another machine's shell may print before the relay does.
        let mut banner_lines = if host.is_some() { MAX_BANNER_LINES } else { 0 };
        let welcome = loop {
            let greeting = lines.next().await.and_then(Result::ok).ok_or_else(|| lost.clone())?;
            // What they print need not end its line.
            let start = greeting.find("{\"").filter(|_| host.is_some()).unwrap_or(0);
            match serde_json::from_str(&greeting[start..]) {
                Ok(Greeting::Welcome(welcome)) => break welcome,
                Ok(Greeting::Error(error)) => return Err(error),
                Err(_) if banner_lines > 0 => banner_lines -= 1,
                Err(error) => return Err(error.into()),
            }
        };
        let (outbox, mut unsent) = mpsc::unbounded_channel();
        let waiting = Waiting(Arc::new(Mutex::new(Some(HashMap::new()))));
        let receivers = waiting.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = read(lines, &receivers) => {}
                () = write(writer, &mut unsent) => {}
            }
            receivers.lock().take();
        });
        Ok(Self { welcome, lost, outbox, room: Arc::new(Semaphore::new(MAX_UNSENT_BYTES)), waiting })
    }

    /// Queues a request behind the earlier ones, and returns where its responses will arrive.
    pub fn send(&self, id: u64, request: &impl Serialize) -> Result<mpsc::Receiver<Body>> {
        let line = encode(request)?;
        let room = self.room.clone().try_acquire_many_owned(line.len() as u32).map_err(|_| {
            ApiError::new(ErrorCode::LimitReached, "The supervisor has not yet read the earlier requests.")
                .hint("Try again in a moment.")
        })?;
        let (sender, receiver) = mpsc::channel(MAX_UNREAD_ITEMS);
        self.waiting.lock().as_mut().ok_or_else(|| self.lost.clone())?.insert(id, sender);
        self.outbox.send((line, room)).map_err(|_| self.lost.clone())?;
        Ok(receiver)
    }

    pub async fn closed(&self) {
        self.outbox.closed().await;
    }
}

fn encode(frame: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(frame)?;
    if line.len() > MAX_REQUEST_BYTES {
        let message = format!("The request is larger than {} MiB.", MAX_REQUEST_BYTES >> 20);
        return Err(ApiError::new(ErrorCode::TooLarge, message).hint("Send less at once."));
    }
    line.push(b'\n');
    Ok(line)
}

async fn read(mut lines: FramedRead<impl AsyncRead + Unpin, LinesCodec>, waiting: &Waiting) {
    while let Some(Ok(line)) = lines.next().await {
        // After a response that belongs to nobody, some caller would wait for ever.
        let Ok(Response { id: Some(id), body }) = serde_json::from_str(&line) else { return };
        let receiver = waiting.lock().as_mut().and_then(|waiting| match body {
            Body::Item(_) => waiting.get(&id).cloned(),
            Body::Result(_) | Body::Error(_) => waiting.remove(&id),
        });
        if let Some(receiver) = receiver {
            // Fails only if the caller has lost interest.
            let _ = receiver.send(body).await;
        }
    }
}

async fn write(mut writer: impl AsyncWrite + Unpin, unsent: &mut mpsc::UnboundedReceiver<Unsent>) {
    while let Some((line, _room)) = unsent.recv().await {
        // The reader finds the end too, after the responses that were already on their way.
        let _ = writer.write_all(&line).await;
    }
}

fn lost(host: Option<&Host>) -> ApiError {
    match host {
        Some(host) => ApiError::new(ErrorCode::Unreachable, format!("The link to {host} was lost."))
            .hint("Its runs go on without you. Try again when the link is back."),
        None => ApiError::new(ErrorCode::Unavailable, "The connection to the supervisor was lost.")
            .hint("Try again: it starts by itself, and runs that it interrupted can be resumed."),
    }
}
