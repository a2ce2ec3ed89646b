//! Why a request failed: a kind for programs, and a fact and a hint for people.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde_json::{Value, json};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Login,
    Credit,
    Limit,
    Model,
    /// The request does not fit the model's window.
    Context,
    /// The provider is out of reach or out of order.
    Network,
    Config,
    Other,
    Unreadable,
    NoMethod,
    BadParams,
    NoSession,
}

#[derive(Clone)]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    pub hint: Option<&'static str>,
    pub provider: Option<String>,
    pub status: Option<u16>,
    /// When the provider said to try again.
    pub reset: Option<SystemTime>,
}

impl Error {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, provider: None, status: None, reset: None }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn may_pass(&self) -> bool {
        matches!(self.kind, Kind::Limit | Kind::Network)
    }

    /// As JSON-RPC has it. Editors show only the message, so for them it ends with the hint.
    pub fn to_json(&self, supervised: bool) -> Value {
        let code = match self.kind {
            Kind::Login => -32000,
            Kind::NoSession => -32002,
            Kind::Unreadable => -32700,
            Kind::NoMethod => -32601,
            Kind::BadParams => -32602,
            _ => -32603,
        };
        let message = match self.hint {
            Some(hint) if !supervised => format!("{}\n{hint}", self.message),
            _ => self.message.clone(),
        };
        let reset = self.reset.and_then(|at| u64::try_from(at.duration_since(UNIX_EPOCH).ok()?.as_millis()).ok());
        let Self { kind, hint, provider, status, .. } = self;
        let data = json!({"kind": kind, "hint": hint, "provider": provider, "status": status, "resetAt": reset});
        json!({"code": code, "message": message, "data": data})
    }
}
