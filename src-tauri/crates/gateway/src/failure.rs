//! A refusal or a fault, as HTTP.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use reeve_contracts::{ApiError, ErrorCode};
use serde_json::{Value, json};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Whose shape an error has.
#[derive(Clone, Copy)]
pub enum Dialect {
    Reeve,
    OpenAi,
}

#[derive(Clone)]
pub struct Failure {
    status: StatusCode,
    error: ApiError,
    /// In seconds. Only a failure that has it is worth repeating.
    retry_after: Option<u64>,
    /// The parameter of a chat completion that is at fault.
    param: Option<&'static str>,
    /// The run that a chat completion had started.
    run: Option<Box<Value>>,
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl Into<String>, hint: &str) -> Self {
        ApiError::new(code, message).hint(hint).into()
    }

    pub fn invalid(message: impl Into<String>, hint: &str) -> Self {
        Self::new(ErrorCode::InvalidRequest, message, hint)
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    pub fn param(self, param: &'static str) -> Self {
        Self { param: Some(param), ..self }
    }

    pub fn run(self, run: Value) -> Self {
        Self { run: Some(Box::new(run)), ..self }
    }

    pub fn json(&self, dialect: Dialect) -> Value {
        let ApiError { code, message, hint } = &self.error;
        if let Dialect::Reeve = dialect {
            return json!({"error": self.error});
        }
        let (kind, code) = match (self.status.as_u16(), code) {
            (401, _) => ("authentication_error", "invalid_api_key".into()),
            (403, _) => ("permission_error", code.to_string()),
            (404, ErrorCode::UnknownProfile) => ("invalid_request_error", "model_not_found".into()),
            (429, _) => ("rate_limit_error", "rate_limit_exceeded".into()),
            (500.., _) => ("server_error", code.to_string()),
            _ => ("invalid_request_error", code.to_string()),
        };
        // Its clients show the message alone.
        let message =
            hint.as_ref().map_or(message.clone(), |hint| format!("{}. {hint}", message.trim_end_matches('.')));
        json!({"error": {"message": message, "type": kind, "param": self.param, "code": code, "reeve": self.run}})
    }

    pub fn render(&self, dialect: Dialect) -> Response {
        let mut response = (self.status, Json(self.json(dialect))).into_response();
        let headers = response.headers_mut();
        match self.retry_after {
            Some(seconds) => headers.insert(header::RETRY_AFTER, seconds.into()),
            // OpenAI's clients would otherwise repeat a 408, a 409, a 429 and any 5xx.
            None => headers.insert("x-should-retry", HeaderValue::from_static("false")),
        };
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// `routes` renders it, since only that knows the dialect.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        use ErrorCode::*;
        let status = match error.code {
            InvalidRequest | AmbiguousId => StatusCode::BAD_REQUEST,
            Forbidden => StatusCode::FORBIDDEN,
            UnknownCommand | NotFound | UnknownProfile => StatusCode::NOT_FOUND,
            AlreadyExists | RevisionConflict | WrongState | AlreadyAnswered | ChangeDiffers | NotApproved
            | LandingBlocked | PullClosed | WorktreeMissing => StatusCode::CONFLICT,
            TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            KeyReused | NotARepository | NoCommits | ReadOnlyWorkspace | UnknownBase | InvalidConfig
            | RuntimeNotInstalled | NotLoggedIn | SandboxUnavailable | KeyringUnavailable => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            LimitReached | RateLimited => StatusCode::TOO_MANY_REQUESTS,
            AgentFailed | SetupFailed | Unreachable | PushRejected | UpstreamFailed | UpdateRefused => {
                StatusCode::BAD_GATEWAY
            }
            Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        // The supervisor's hint is for a window.
        let error = match error.code {
            Forbidden if error.message.ends_with("this connection lacks") => {
                error.hint("Use a token that has it: `reeve gateway token add NAME --can CLASSES`.")
            }
            _ => error,
        };
        Self { status, retry_after: (error.code == Unavailable).then_some(1), error, param: None, run: None }
    }
}
