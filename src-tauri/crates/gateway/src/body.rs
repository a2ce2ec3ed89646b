//! Reading what a request carries, within the limits.

use axum::body::{Body, HttpBody};
use axum::http::{HeaderMap, StatusCode};
use futures_util::StreamExt;
use reeve_contracts::ErrorCode;

use crate::failure::{Failure, Result};
use crate::limits;

pub async fn read(body: Body) -> Result<Vec<u8>> {
    // By its Content-Length, before any of it is read.
    require_room(body.size_hint().lower())?;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    let reading = async {
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Failure::invalid("The body was cut short", "Send it again."))?;
            require_room((bytes.len() + chunk.len()) as u64)?;
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    };
    tokio::time::timeout(limits::BODY_TIME, reading).await.map_err(|_| {
        let message = format!("The body did not arrive within {} seconds", limits::BODY_TIME.as_secs());
        Failure::new(ErrorCode::LimitReached, message, "Send it again.").status(StatusCode::REQUEST_TIMEOUT)
    })?
}

fn require_room(bytes: u64) -> Result<()> {
    if bytes <= limits::BODY_BYTES as u64 {
        return Ok(());
    }
    let message = format!("A request's body can have at most {} MiB", limits::BODY_BYTES >> 20);
    Err(Failure::new(ErrorCode::TooLarge, message, "Send less at once."))
}

/// A header that holds a whole number, if it is there.
pub fn number(headers: &HeaderMap, name: &str) -> Result<Option<u64>> {
    let Some(value) = headers.get(name) else { return Ok(None) };
    let number = value.to_str().ok().and_then(|text| text.parse().ok());
    number.map(Some).ok_or_else(|| Failure::invalid(format!("{name} is not a whole number"), "Send digits only."))
}
