//! Who is asking: a request's token, and what that token has used.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::{HeaderMap, StatusCode, header};
use reeve_client::Client;
use reeve_contracts::{ErrorCode, GatewayToken};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use crate::failure::{Failure, Result};
use crate::limits::{self, Rate};
use crate::supervisor::Supervisor;

pub struct Door {
    supervisor: Arc<Supervisor>,
    failures: Rate,
    /// By the token's name.
    allowances: Mutex<HashMap<String, Arc<Allowance>>>,
}

struct Allowance {
    requests: Rate,
    streams: Arc<Semaphore>,
}

#[derive(Clone)]
pub struct Caller {
    pub supervisor: Arc<Supervisor>,
    pub token: GatewayToken,
    secret: String,
    allowance: Arc<Allowance>,
    /// From before the token was identified, so that no revocation slips by.
    tokens: watch::Receiver<()>,
}

impl Door {
    pub fn new(supervisor: Arc<Supervisor>) -> Self {
        Self { supervisor, failures: Rate::of_failures(), allowances: Mutex::default() }
    }

    pub async fn admit(&self, headers: &HeaderMap) -> Result<Caller> {
        let tokens = self.supervisor.tokens.subscribe();
        let secret = bearer(headers).ok_or_else(|| self.refuse("The request has no bearer token"))?;
        // Before the rate of failures is looked at, so that others' failures lock no token out.
        let token = self.supervisor.identify(secret).await?.ok_or_else(|| self.refuse("The token is not valid"))?;
        let allowance = self.allowance(&token);
        allowance.requests.take().map_err(|seconds| {
            let (steady, burst) = (limits::REQUESTS_A_SECOND, limits::REQUESTS_AT_ONCE);
            let message = format!("A token may make {steady} requests a second, in bursts of {burst}");
            Failure::new(ErrorCode::LimitReached, message, "Follow /v1/events rather than poll.").retry_after(seconds)
        })?;
        Ok(Caller { supervisor: self.supervisor.clone(), token, secret: secret.into(), allowance, tokens })
    }

    fn allowance(&self, token: &GatewayToken) -> Arc<Allowance> {
        let fresh = || Allowance { requests: Rate::of_requests(), streams: Arc::new(Semaphore::new(limits::STREAMS)) };
        let mut allowances = self.allowances.lock().unwrap_or_else(PoisonError::into_inner);
        allowances.entry(token.name.clone()).or_insert_with(|| Arc::new(fresh())).clone()
    }

    fn refuse(&self, message: &str) -> Failure {
        let Err(seconds) = self.failures.take() else { return unauthorized(message) };
        let message = format!("{message}, and more than {} a minute have been refused", limits::FAILURES_A_MINUTE);
        Failure::new(ErrorCode::LimitReached, message, "Valid tokens are still served.").retry_after(seconds)
    }
}

impl Caller {
    /// A connection with the token's authority. Whatever it streams ends when it is dropped.
    pub async fn connect(&self) -> Result<Client> {
        // A body can take a while to arrive.
        if self.tokens.has_changed().unwrap_or(true) {
            self.require_valid().await?;
        }
        Ok(self.supervisor.connect_as(&self.token).await?)
    }

    /// Does the work, unless the token is revoked first.
    pub async fn while_valid<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                biased;
                Ok(()) = self.tokens.changed() => self.require_valid().await?,
                done = &mut work => return done,
            }
        }
    }

    async fn require_valid(&self) -> Result<()> {
        let token = self.supervisor.identify(&self.secret).await?;
        token.map(drop).ok_or_else(|| unauthorized("The token has been revoked"))
    }

    /// A place among the token's streams and chat completions.
    pub fn place(&self) -> Result<OwnedSemaphorePermit> {
        self.allowance.streams.clone().try_acquire_owned().map_err(|_| {
            let message = format!("A token may have {} streams and chat completions open", limits::STREAMS);
            Failure::new(ErrorCode::LimitReached, message, "Close one, or wait for one to end.").retry_after(5)
        })
    }

    /// The request's `Idempotency-Key`, in a form that no other token and no other client would send.
    pub fn key(&self, headers: &HeaderMap) -> Result<Option<String>> {
        match headers.get("idempotency-key").map(|key| key.as_bytes()) {
            None => Ok(None),
            Some(key) if (1..=limits::KEY_BYTES).contains(&key.len()) => Ok(Some(self.digest(key))),
            Some(_) => Err(Failure::invalid(
                format!("An Idempotency-Key has 1 to {} bytes", limits::KEY_BYTES),
                "A UUID will do.",
            )),
        }
    }

    /// Of these bytes together with the token.
    pub fn digest(&self, bytes: &[u8]) -> String {
        let token = json!([self.token.name, self.token.created_at]).to_string();
        hex::encode(Sha256::new().chain_update(token).chain_update(bytes).finalize())
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(secret.trim())
}

fn unauthorized(message: &str) -> Failure {
    let hint = "Send `Authorization: Bearer SECRET`, with a secret from `reeve gateway token add NAME`.";
    Failure::new(ErrorCode::Forbidden, message, hint).status(StatusCode::UNAUTHORIZED)
}
