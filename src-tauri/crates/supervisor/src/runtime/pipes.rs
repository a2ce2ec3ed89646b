//! A child's pipes: JSON lines each way, and the end of what it says on stderr.

use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

use crate::basics::{lock, tail};

const MAX_LINE: u64 = 32 << 20;
const TAIL: usize = 2000;

/// Each line that is a JSON object; any other is logged and skipped. The channel closes with the pipe.
pub fn read_messages(pipe: impl AsyncRead + Unpin + Send + 'static) -> mpsc::Receiver<Value> {
    let (messages, received) = mpsc::channel(2);
    tokio::spawn(async move {
        let mut pipe = BufReader::new(pipe);
        let mut skipping = false;
        loop {
            let mut line = Vec::new();
            let Ok(1..) = (&mut pipe).take(MAX_LINE).read_until(b'\n', &mut line).await else { return };
            let cut = line.len() as u64 == MAX_LINE && !line.ends_with(b"\n");
            if std::mem::replace(&mut skipping, cut) || cut {
                tracing::warn!("skipped part of an agent's line that is longer than {MAX_LINE} bytes");
            } else if let Ok(message) = serde_json::from_slice(&line) {
                drop(line);
                let Ok(()) = messages.send(Value::Object(message)).await else { return };
            } else {
                tracing::warn!("skipped an agent's line of {} bytes that is no JSON object", line.len());
            }
        }
    });
    received
}

/// Sending never waits for the child to read. Dropping the sender closes the pipe.
pub fn write_messages(mut pipe: impl AsyncWrite + Unpin + Send + 'static) -> mpsc::UnboundedSender<Value> {
    let (messages, mut queued) = mpsc::unbounded_channel::<Value>();
    tokio::spawn(async move {
        while let Some(message) = queued.recv().await {
            let Ok(()) = pipe.write_all(format!("{message}\n").as_bytes()).await else { return };
        }
    });
    messages
}

/// The last bytes of a stream.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<Vec<u8>>>);

impl Tail {
    pub fn push(&self, bytes: &[u8]) {
        let mut kept = lock(&self.0);
        kept.extend(&bytes[bytes.len().saturating_sub(TAIL)..]);
        let excess = kept.len().saturating_sub(TAIL);
        kept.drain(..excess);
    }

    pub async fn drain(self, mut pipe: impl AsyncRead + Unpin) {
        let mut bytes = vec![0; 8192];
        while let Ok(read @ 1..) = pipe.read(&mut bytes).await {
            self.push(&bytes[..read]);
        }
    }

    pub fn text(&self) -> String {
        tail(&lock(&self.0), TAIL)
    }
}
