//! The routes, and what every request passes on its way to one.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::Response;
use axum::routing::{get, post};
use reeve_contracts::ErrorCode;

use crate::caller::Door;
use crate::failure::{Dialect, Failure, Result};
use crate::supervisor::Supervisor;
use crate::{commands, events, limits, openai, openapi};

const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const SEE_ROUTES: &str = "/openapi.json describes every route.";

pub fn router(supervisor: Arc<Supervisor>) -> Router {
    Router::new()
        .route("/v1/commands/{name}", post(commands::call))
        .route("/v1/events", get(events::follow))
        .route("/v1/models", get(openai::models::list))
        .route("/v1/models/{id}", get(openai::models::get))
        .route("/v1/chat/completions", post(openai::complete).with_state(Arc::new(openai::Attempts::new())))
        .route_layer(from_fn_with_state(Arc::new(Door::new(supervisor)), authenticate))
        .route("/openapi.json", get(openapi::get))
        .fallback(async || Failure::new(ErrorCode::NotFound, "There is no such route", SEE_ROUTES))
        .method_not_allowed_fallback(async || {
            Failure::invalid("The route does not take this method", SEE_ROUTES).status(StatusCode::METHOD_NOT_ALLOWED)
        })
        .layer(from_fn(screen))
}

/// For the connections that are too many.
pub fn busy() -> Router {
    let refuse = async || {
        let message = format!("The gateway has {} connections open", limits::CONNECTIONS);
        Failure::new(ErrorCode::LimitReached, message, "Close some, or reuse them.")
            .status(StatusCode::SERVICE_UNAVAILABLE)
            .retry_after(1)
    };
    Router::new().fallback(refuse).layer(from_fn(screen))
}

async fn screen(request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let is_openai = path.starts_with("/v1/models") || path.starts_with("/v1/chat");
    let dialect = if is_openai { Dialect::OpenAi } else { Dialect::Reeve };
    let mut response = match require_local(&request) {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.render(dialect),
    };
    if let Some(failure) = response.extensions_mut().remove::<Failure>() {
        response = failure.render(dialect);
    }
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// Keeps web pages out: one whose name was pointed at loopback has its own Host, and any other its own Origin.
fn require_local(request: &Request) -> Result<()> {
    let all = |name| request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or_default());
    let host = match all(header::HOST).collect::<Vec<_>>()[..] {
        [host] if is_loopback(host) && request.uri().authority().is_none_or(|it| is_loopback(it.as_str())) => host,
        _ => {
            let hint = "Address it as 127.0.0.1, localhost or [::1]; from another machine, through an SSH tunnel.";
            return Err(Failure::new(ErrorCode::Forbidden, "The request's Host is not loopback", hint));
        }
    };
    // Other ports of loopback are foreign too: agents' previews are served there.
    if all(header::ORIGIN).any(|origin| origin.strip_prefix("http://") != Some(host)) {
        let hint = "The gateway serves programs, not web pages. Send no Origin.";
        return Err(Failure::new(ErrorCode::Forbidden, "The request has a foreign Origin", hint));
    }
    Ok(())
}

/// With any port, since a tunnel may change that.
fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    LOOPBACK.iter().any(|it| it.eq_ignore_ascii_case(name))
}

async fn authenticate(State(door): State<Arc<Door>>, mut request: Request, next: Next) -> Result<Response> {
    let caller = door.admit(request.headers()).await?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}
