use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use reeve_contracts::commands::{self, CancelStream, Command, GetStatus, Kind, Stop};
use reeve_contracts::{ApiError, Body, ErrorCode, Hello, PROTOCOL, Request, Result, Welcome};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc;

use crate::Home;
use crate::connection::Connection;

/// How long a supervisor may take to start and answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// One connection, shared by its clones. It closes when the last clone, call and stream has been dropped.
///
/// A request is queued when its method is called, not when its future is awaited, so requests keep their order.
#[derive(Clone)]
pub struct Client {
    connection: Arc<Connection>,
    next_id: Arc<AtomicU64>,
}

impl Client {
    /// Fails with `unavailable` if no supervisor runs.
    pub async fn connect(home: &Home, hello: Hello) -> Result<Self> {
        let opening = async {
            let (reader, writer) = home.dial().await?.into_split();
            Connection::open(reader, writer, &hello, None).await
        };
        tokio::time::timeout(PATIENCE, opening).await.map_err(|_| silent(home))?.map(Self::over)
    }

    pub(crate) fn over(connection: Connection) -> Self {
        Self { connection: Arc::new(connection), next_id: Arc::new(AtomicU64::new(1)) }
    }

    pub fn welcome(&self) -> &Welcome {
        &self.connection.welcome
    }

    /// Fails if the supervisor speaks another protocol; then only `status` and `stop` work.
    pub fn compatible(&self) -> Result<()> {
        let Welcome { protocol, version, .. } = self.welcome();
        if *protocol == PROTOCOL {
            return Ok(());
        }
        let ours = env!("CARGO_PKG_VERSION");
        let message = format!(
            "This is Reeve {ours} (protocol {PROTOCOL}), but the running supervisor is Reeve {version} (protocol {protocol})."
        );
        Err(ApiError::new(ErrorCode::UnsupportedVersion, message).hint(if *protocol < PROTOCOL {
            "`reeve restart` replaces it once it is idle; `reeve stop` ends it now, and its runs can be resumed."
        } else {
            "Use the newer Reeve: restart the app, or update the `reeve` on your PATH."
        }))
    }

    pub fn call<C: Command>(&self, command: C) -> impl Future<Output = Result<C::Reply>> + use<C> {
        self.send(C::NAME, serde_json::to_value(command), None, None).reply()
    }

    /// A mutation that is refused unless its record still has this revision.
    pub fn call_at<C: Command>(&self, command: C, revision: u64) -> impl Future<Output = Result<C::Reply>> + use<C> {
        self.send(C::NAME, serde_json::to_value(command), Some(revision), None).reply()
    }

    pub fn stream<C: Command>(&self, command: C) -> Stream<C::Reply> {
        self.send(C::NAME, serde_json::to_value(command), None, None)
    }

    pub fn call_raw(
        &self,
        command: &str,
        params: Value,
        revision: Option<u64>,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.call_keyed(command, params, revision, None)
    }

    /// A mutation under the caller's own idempotency key, which makes it safe to send again.
    pub fn call_keyed(
        &self,
        command: &str,
        params: Value,
        revision: Option<u64>,
        key: Option<String>,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.send(command, Ok(params), revision, key).reply()
    }

    pub fn stream_raw(&self, command: &str, params: Value) -> Stream<Value> {
        self.send(command, Ok(params), None, None)
    }

    /// Returns when the connection has ended.
    pub async fn closed(&self) {
        self.connection.closed().await;
    }

    fn send<T>(
        &self,
        command: &str,
        params: serde_json::Result<Value>,
        revision: Option<u64>,
        key: Option<String>,
    ) -> Stream<T> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let kind = commands::describe(command).map(|(_, kind)| kind);
        let queue = || {
            if ![GetStatus::NAME, Stop::NAME].contains(&command) {
                self.compatible()?;
            }
            let Value::Object(params) = params? else {
                return Err(ApiError::new(ErrorCode::InvalidRequest, "A command's parameters must be an object."));
            };
            let key = (kind == Some(Kind::Mutation)).then(|| key.unwrap_or_else(|| uuid::Uuid::new_v4().to_string()));
            self.connection.send(id, &Request { v: PROTOCOL, id, command: command.into(), params, key, revision })
        };
        let responses = queue();
        let open = responses.is_ok() && kind == Some(Kind::Stream);
        Stream { client: self.clone(), id, responses, open, ended: false, item: PhantomData }
    }
}

/// The items of a stream command. Dropping it cancels the stream.
///
/// Once 64 items are unread the whole connection waits, which pushes back on the supervisor. So keep reading
/// while you wait for a call on the same connection.
pub struct Stream<T> {
    client: Client,
    id: u64,
    responses: Result<mpsc::Receiver<Body>>,
    /// The supervisor goes on sending until it is told to stop.
    open: bool,
    ended: bool,
    item: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Stream<T> {
    /// `None` once the stream has ended. Loses nothing if it is cancelled, as in `select!`.
    pub async fn next(&mut self) -> Result<Option<T>> {
        if self.ended {
            return Ok(None);
        }
        match self.receive().await? {
            Body::Item(item) => Ok(Some(serde_json::from_value(item)?)),
            Body::Result(_) => Ok(None),
            Body::Error(error) => Err(error),
        }
    }

    async fn reply(mut self) -> Result<T> {
        match self.receive().await? {
            Body::Result(result) => Ok(serde_json::from_value(result)?),
            Body::Error(error) => Err(error),
            Body::Item(_) => Err(ApiError::new(ErrorCode::InvalidRequest, "That command is a stream, not a call.")),
        }
    }

    async fn receive(&mut self) -> Result<Body> {
        let body = self.responses.as_mut().map_err(|error| error.clone())?.recv().await;
        let body = body.ok_or_else(|| self.client.connection.lost.clone())?;
        self.ended = !matches!(body, Body::Item(_));
        Ok(match body {
            Body::Error(error)
                if [ErrorCode::UnknownCommand, ErrorCode::InvalidRequest].contains(&error.code)
                    && self.client.is_outdated() =>
            {
                let version = &self.client.welcome().version;
                Body::Error(
                    error.hint(format!("The supervisor is still Reeve {version}. `reeve restart` replaces it.")),
                )
            }
            body => body,
        })
    }
}

impl<T> Drop for Stream<T> {
    fn drop(&mut self) {
        if self.open && !self.ended {
            drop(self.client.call(CancelStream { stream: self.id }));
        }
    }
}

pub(crate) fn silent(home: &Home) -> ApiError {
    let message = format!("The supervisor did not answer within {} seconds.", PATIENCE.as_secs());
    ApiError::new(ErrorCode::Unavailable, message)
        .hint(format!("Its log is in {}. `reeve serve` starts it in the foreground.", home.path().display()))
}
