//! `GET /openapi.json`: the routes of `openapi.json`, with a path for each command of the contracts.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use reeve_contracts::ApiError;
use serde_json::{Value, json};

use crate::failure::Result;

const ROUTES: &str = include_str!("openapi.json");
/// The checked-in text, since the code that generates it would add megabytes to the program.
const CONTRACTS: &str = include_str!("../../../../contracts/generated/schema.json");

pub async fn get() -> Result<Response> {
    static DOCUMENT: LazyLock<Result<String, ApiError>> = LazyLock::new(|| Ok(document()?.to_string()));
    let document = DOCUMENT.as_deref().map_err(ApiError::clone)?;
    Ok(([(header::CONTENT_TYPE, "application/json")], document).into_response())
}

fn document() -> serde_json::Result<Value> {
    let mut document: Value = serde_json::from_str(ROUTES)?;
    let contracts: Value = serde_json::from_str(&CONTRACTS.replace("\"#/$defs/", "\"#/components/schemas/"))?;
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    for (name, schema) in contracts["$defs"].as_object().into_iter().flatten() {
        document["components"]["schemas"][name] = schema.clone();
    }
    for (name, command) in contracts["x-commands"].as_object().into_iter().flatten() {
        let params = command["params"]["$ref"].as_str().and_then(|to| document.pointer(to.strip_prefix('#')?));
        let operation = operation(name, command, params.unwrap_or(&Value::Null));
        document["paths"][format!("/v1/commands/{name}")] = json!({"post": operation});
    }
    Ok(document)
}

fn operation(name: &str, command: &Value, params: &Value) -> Value {
    let (kind, authority, reply) = (&command["kind"], &command["authority"], &command["reply"]);
    let success = match kind.as_str() {
        Some("stream") => json!({
            "description": "`item` events, each with JSON as `x-item` describes, and then `end` or `error`.",
            "content": {"text/event-stream": {"schema": {"type": "string"}, "x-item": reply}},
        }),
        _ => json!({"description": "The reply.", "content": {"application/json": {"schema": reply}}}),
    };
    let headers = ["IdempotencyKey", "Revision"].map(|it| json!({"$ref": format!("#/components/parameters/{it}")}));
    json!({
        "operationId": name,
        "tags": [name.split('.').next()],
        "description": params["description"].as_str().unwrap_or_default(),
        "security": [{"token": [authority]}],
        "x-kind": kind,
        "parameters": if kind == "mutation" { &headers[..] } else { &[] },
        "requestBody": {
            "required": params["required"].is_array(),
            "content": {"application/json": {"schema": command["params"]}},
        },
        "responses": {"200": success, "default": {"$ref": "#/components/responses/Error"}},
    })
}
