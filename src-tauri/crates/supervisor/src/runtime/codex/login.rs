//! What Codex's `auth.json` says about itself.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::*;
use serde_json::Value;

use crate::runtime::turn::text;

/// Codex refreshes a token that names no expiry after this long.
const LIFETIME: Duration = Duration::from_secs(8 * 24 * 60 * 60);

pub fn expires(login: &Value) -> Option<SystemTime> {
    match claims(login).and_then(|claims| claims["exp"].as_u64()) {
        Some(seconds) => UNIX_EPOCH.checked_add(Duration::from_secs(seconds)),
        None => humantime::parse_rfc3339(text(&login["last_refresh"])).ok()?.checked_add(LIFETIME),
    }
}

pub fn owner(login: &Value) -> Option<String> {
    claims(login)?["sub"].as_str().map(String::from)
}

/// The access token is a JWT. Its signature is for the API to check.
fn claims(login: &Value) -> Option<Value> {
    let payload = text(&login["tokens"]["access_token"]).split('.').nth(1)?;
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()
}
