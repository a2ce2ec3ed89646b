//! What a provider's error means. They agree on few statuses, so the words must often tell.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reqwest::Response;
use serde_json::Value;

use super::endpoint::Provider;
use crate::error::{Error, Kind};
use crate::http;
use crate::text::{decode, head};

const MAX_BODY: usize = 64 << 10;

const CONTEXT: &[&str] = &[
    "context length",
    "context limit",
    "context size",
    "context window",
    "model token limit",
    "prompt is too long",
    "range of input length",
    "request too large",
];
const CREDIT: &[&str] = &[
    "arrearage",
    "billing error",
    "credit balance",
    "exceeded current quota error",
    "insufficient balance",
    "insufficient credits",
];
const LOGIN: &[&str] = &["authentication error", "invalid api key", "api key not valid"];
const LIMIT: &[&str] = &["rate limit", "usage limit"];
const MODEL: &[&str] =
    &["not found", "not exist", "not a valid model", "invalid model", "unknown model", "no endpoints"];

pub async fn of_response(provider: &Provider, response: Response) -> Error {
    let (status, reset) = (response.status().as_u16(), reset(&response));
    let text = decode(&http::body(response, MAX_BODY).await.unwrap_or_default());
    let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
    Error { reset, ..of_body(provider, Some(status), &body) }
}

/// An error within a stream has no status, unless its code is one.
pub fn of_body(provider: &Provider, status: Option<u16>, body: &Value) -> Error {
    let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
    let status =
        status.filter(|status| *status != 200).or(error["code"].as_u64().and_then(|it| it.try_into().ok())).or(status);
    let said = [&error["message"], error, &error["detail"]].into_iter().find_map(Value::as_str);
    let said = said.map_or_else(|| error.to_string(), String::from);
    // OpenRouter's own message says only that the provider behind it failed.
    let said = format!("{said} {}", error["metadata"]["raw"].as_str().unwrap_or_default());
    let words = format!("{said} {} {}", error["type"], error["code"]).to_lowercase().replace('_', " ");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let kind = match status {
        Some(401) => Kind::Login,
        Some(402) => Kind::Credit,
        _ if says(CREDIT) => Kind::Credit,
        // From Qwen these words mean too many tokens in a minute.
        _ if says(&["insufficient quota"]) && provider.preset.kind != "qwen" => Kind::Credit,
        Some(429) => Kind::Limit,
        _ if status == Some(413) || says(CONTEXT) => Kind::Context,
        _ if says(LOGIN) => Kind::Login,
        _ if says(LIMIT) => Kind::Limit,
        _ if says(&["model"]) && says(MODEL) => Kind::Model,
        Some(200..=399 | 404 | 405 | 501) => Kind::Config,
        Some(408 | 409 | 500..) => Kind::Network,
        None if !says(&["invalid"]) => Kind::Network,
        _ => Kind::Other,
    };
    let fact = match kind {
        Kind::Login => "refused the key",
        Kind::Credit => "has no credit left",
        Kind::Limit => "is limiting requests",
        Kind::Model => "does not have the model",
        Kind::Context => "found the conversation too long",
        Kind::Config => "has no such API at its URL",
        Kind::Network => "failed",
        _ => "refused the request",
    };
    let code = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    let colon = if said.is_empty() { "" } else { ": " };
    Error { status, ..provider.error(kind, &format!("{fact}{code}{colon}{}", head(&said, 600))) }
}

pub fn hint(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Login => Some("Check the provider's key, in Reeve's settings or in its environment variable."),
        Kind::Credit => Some("Add credit to the account, or choose another provider."),
        Kind::Limit => Some("Wait and go on, or set a fallback model. The conversation is kept."),
        Kind::Model => Some("Choose a model that the provider lists, as PROVIDER/MODEL."),
        Kind::Context => Some("Choose a model with a larger window, or shorten the request."),
        Kind::Network => Some("Check the provider's URL and that it is up, and go on. The conversation is kept."),
        Kind::Config => Some("Check the provider's URL, which usually ends in /v1, and its kind."),
        _ => None,
    }
}

/// `Retry-After` is in seconds or a date. OpenAI adds one in milliseconds, and OpenRouter gives a time instead.
fn reset(response: &Response) -> Option<SystemTime> {
    let span = |name, unit: f64| {
        Duration::try_from_secs_f64(http::header(response, name).trim().parse::<f64>().ok()? * unit).ok()
    };
    let now = SystemTime::now();
    span("retry-after-ms", 0.001)
        .or_else(|| span("retry-after", 1.0))
        .and_then(|wait| now.checked_add(wait))
        .or_else(|| httpdate::parse_http_date(http::header(response, "retry-after")).ok())
        .or_else(|| {
            UNIX_EPOCH.checked_add(span("x-ratelimit-reset", 0.001)?).filter(|at| *at > now && response.status() == 429)
        })
}
