//! The gateway's port and tokens. What it serves is another crate's, and a client like any other.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use futures_util::future::BoxFuture;
use reeve_contracts::commands::installation::{IssueToken, SetGateway};
use reeve_contracts::{ApiError, Authority, ErrorCode, Gateway, GatewayToken, InstallationEvent, IssuedToken, Result};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use super::{load, save};
use crate::basics::{digest, now};
use crate::supervisor::Supervisor;

const DEFAULT_PORT: u16 = 7338;
const MAX_TOKENS: usize = 50;

/// Serves HTTP on a listener until its future is dropped.
pub type Serve = Box<dyn Fn(TcpListener) -> BoxFuture<'static, ()> + Send + Sync>;

/// A port, and the task that serves it.
type Serving = (u16, JoinHandle<()>);

pub struct Door {
    serve: Serve,
    /// `None` while it is off; an error if it could not listen. Held across every change of the file.
    open: Mutex<Option<Result<Serving>>>,
}

impl Door {
    pub fn new(serve: Serve) -> Self {
        Self { serve, open: Mutex::default() }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    enabled: bool,
    port: Option<u16>,
    tokens: Vec<KeptToken>,
}

#[derive(Serialize, Deserialize)]
struct KeptToken {
    #[serde(flatten)]
    token: GatewayToken,
    sha256: String,
}

fn file(supervisor: &Supervisor) -> PathBuf {
    supervisor.folders.root.join("gateway.json")
}

/// A port that is taken, or a damaged file, is for `get` to report: the supervisor works without its gateway.
pub(crate) async fn start(supervisor: &Supervisor) {
    if let Ok(Kept { enabled: true, port, .. }) = load(&file(supervisor)) {
        let listener = bind(port.unwrap_or(DEFAULT_PORT)).await;
        let serving = listener.map(|(port, listener)| (port, tokio::spawn((supervisor.gateway.serve)(listener))));
        *supervisor.gateway.open.lock().await = Some(serving);
    }
}

async fn bind(port: u16) -> Result<(u16, TcpListener)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
        ApiError::new(ErrorCode::InvalidConfig, format!("The gateway cannot listen on port {port}: {error}"))
            .hint("Choose another port.")
    })?;
    Ok((listener.local_addr()?.port(), listener))
}

pub(crate) async fn get(supervisor: &Supervisor) -> Result<Gateway> {
    let open = supervisor.gateway.open.lock().await;
    let Kept { enabled, port, tokens } = load(&file(supervisor))?;
    let open = open.as_ref().map(Result::as_ref);
    Ok(Gateway {
        enabled,
        port: port.unwrap_or(DEFAULT_PORT),
        url: open.and_then(Result::ok).map(|(port, _)| format!("http://127.0.0.1:{port}")),
        problem: open.and_then(Result::err).cloned(),
        tokens: tokens.into_iter().map(|kept| kept.token).collect(),
    })
}

pub(crate) async fn set(supervisor: &Supervisor, SetGateway { enabled, port }: SetGateway) -> Result<Gateway> {
    let mut open = supervisor.gateway.open.lock().await;
    let kept: Kept = load(&file(supervisor))?;
    let port = port.or(kept.port).unwrap_or(DEFAULT_PORT);
    if !(enabled && matches!(*open, Some(Ok((serving, _))) if serving == port)) {
        // Bound first, so that a port that is taken changes nothing.
        let bound = if enabled { Some(bind(port).await?) } else { None };
        let port = bound.as_ref().map_or(port, |(port, _)| *port);
        let kept = Kept { enabled, port: Some(port), ..kept };
        save(supervisor, &file(supervisor), &kept, InstallationEvent::GatewaySet { enabled, port })?;
        if let Some(Ok((_, serving))) = open.take() {
            serving.abort();
            let _ = serving.await;
        }
        *open = bound.map(|(port, listener)| Ok((port, tokio::spawn((supervisor.gateway.serve)(listener)))));
    }
    drop(open);
    get(supervisor).await
}

pub(crate) async fn issue(supervisor: &Supervisor, params: IssueToken) -> Result<IssuedToken> {
    let IssueToken { name, mut authority, workspace } = params;
    let workspace = workspace.map(|id| supervisor.store.read(|tx| tx.workspace(&id))).transpose()?.map(|it| it.id);
    authority.push(Authority::Read);
    authority.sort();
    authority.dedup();
    let _held = supervisor.gateway.open.lock().await;
    let mut kept: Kept = load(&file(supervisor))?;
    if kept.tokens.iter().any(|it| it.token.name == name) {
        return Err(ApiError::new(ErrorCode::AlreadyExists, format!("There is already a token named {name}"))
            .hint("Remove that one, or choose another name."));
    }
    if kept.tokens.len() >= MAX_TOKENS {
        let message = format!("There are {MAX_TOKENS} tokens already");
        return Err(ApiError::new(ErrorCode::LimitReached, message).hint("Remove one."));
    }
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|error| std::io::Error::other(error.to_string()))?;
    let secret = format!("reeve_{}", hex::encode(random));
    let token = GatewayToken { name: name.clone(), authority: authority.clone(), workspace, created_at: now() };
    kept.tokens.push(KeptToken { token: token.clone(), sha256: digest(&secret) });
    save(supervisor, &file(supervisor), &kept, InstallationEvent::TokenIssued { name, authority })?;
    Ok(IssuedToken { token, secret })
}

pub(crate) async fn revoke(supervisor: &Supervisor, name: String) -> Result<Gateway> {
    let held = supervisor.gateway.open.lock().await;
    let mut kept: Kept = load(&file(supervisor))?;
    let at = kept.tokens.iter().position(|it| it.token.name == name).ok_or_else(|| {
        ApiError::new(ErrorCode::NotFound, format!("There is no token named {name}"))
            .hint("`reeve gateway token list` shows them.")
    })?;
    kept.tokens.remove(at);
    save(supervisor, &file(supervisor), &kept, InstallationEvent::TokenRevoked { name })?;
    drop(held);
    get(supervisor).await
}

/// Digests are compared, so the time that it takes tells nothing of a secret.
pub fn identify(supervisor: &Supervisor, secret: &str) -> Result<Option<GatewayToken>> {
    let (kept, sha256): (Kept, _) = (load(&file(supervisor))?, digest(secret));
    Ok(kept.tokens.into_iter().find(|it| it.sha256 == sha256).map(|it| it.token))
}
