//! The HTTP server. Chat and the two encoders have threads of their own, so a search never waits for a reply.

mod completions;
mod encoders;
mod shelf;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::future::{BoxFuture, FutureExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::net::{TcpListener, UnixListener};
use tokio::sync::Semaphore;

use self::shelf::Shelf;
use crate::bert::Bert;
use crate::chat::Chat;
use crate::error::{Error, Result};

const MAX_BODY: usize = 16 << 20;
const MAX_REPLIES: usize = 64;
const SWEEP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Chat,
    Embeddings,
    Reranker,
}

/// A model that may be asked for.
#[derive(Clone, PartialEq)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    /// A GGUF file, or the folder of an encoder.
    pub path: PathBuf,
    pub context: usize,
}

/// Asked at each request, so that a model can be added while the server runs.
type Catalog = Box<dyn Fn() -> Vec<Entry> + Send + Sync>;

pub struct Server {
    catalog: Catalog,
    idle: Duration,
    chat: Shelf<Chat>,
    embeddings: Shelf<Bert>,
    reranker: Shelf<Bert>,
    /// Replies are written one at a time, in the order in which they were asked for.
    floor: tokio::sync::Mutex<()>,
    /// One for each reply that is being written or waited for.
    seats: Arc<Semaphore>,
    /// Prompts are tokenised one at a time, since a long one takes many times its size.
    desk: Arc<Semaphore>,
    chat_threads: Threads,
    encoder_threads: Threads,
    /// For a single text, which is a query that somebody is waiting on, and goes past the indexing.
    query_threads: Threads,
}

#[derive(Clone)]
struct Threads(Arc<rayon::ThreadPool>);

impl Threads {
    fn new(count: usize) -> Result<Self> {
        // A panic fails its request, whose sender is dropped, instead of the process.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(16 << 20).panic_handler(drop);
        Ok(Self(Arc::new(pool.build().map_err(Error::internal)?)))
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, result) = tokio::sync::oneshot::channel();
        self.0.spawn(move || drop(sender.send(work())));
        result.await.map_err(|_| Error::internal("The model failed unexpectedly"))?
    }
}

impl Server {
    /// Uses a thread for each core unless told otherwise.
    pub fn new(catalog: Catalog, threads: Option<usize>, idle: Duration) -> Result<Self> {
        let allowed = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = threads.unwrap_or_else(|| candle_core::utils::get_num_threads().min(allowed));
        Ok(Self {
            catalog,
            idle,
            chat: Shelf::new(Chat::load),
            embeddings: Shelf::new(Bert::load),
            reranker: Shelf::new(Bert::load),
            floor: Default::default(),
            seats: Arc::new(Semaphore::new(MAX_REPLIES)),
            desk: Arc::new(Semaphore::new(1)),
            chat_threads: Threads::new(threads)?,
            encoder_threads: Threads::new(threads)?,
            query_threads: Threads::new(threads.min(4))?,
        })
    }

    // Boxed, so that the server is compiled in this crate and not in the one that awaits it.
    pub fn on_socket(self, listener: UnixListener) -> BoxFuture<'static, std::io::Result<()>> {
        axum::serve(listener, self.start()).into_future().boxed()
    }

    pub fn on_port(self, listener: TcpListener) -> BoxFuture<'static, std::io::Result<()>> {
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, self.start()).into_future().boxed()
    }

    fn start(self) -> Router {
        let server = Arc::new(self);
        let sweeper = server.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SWEEP).await;
                sweeper.chat.sweep(sweeper.idle);
                sweeper.embeddings.sweep(sweeper.idle);
                sweeper.reranker.sweep(sweeper.idle);
            }
        });
        Router::new().fallback(route).with_state(server)
    }

    /// The first of its kind, if no name is given.
    fn find(&self, kind: Kind, name: Option<&str>) -> Result<Entry> {
        let entries: Vec<Entry> = (self.catalog)().into_iter().filter(|entry| entry.kind == kind).collect();
        let found = entries.iter().find(|entry| name.is_none_or(|name| name.is_empty() || name == entry.name));
        found.cloned().ok_or_else(|| {
            let names: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
            Error::UnknownModel(match kind {
                _ if !names.is_empty() => {
                    format!("There is no model {:?}. There is: {}", name.unwrap_or_default(), names.join(", "))
                }
                Kind::Chat => "No chat model is installed. Run `reeve model pull` or `reeve model add FILE`".into(),
                Kind::Embeddings => "The embedding model is not installed. Run `reeve model pull embeddings`".into(),
                Kind::Reranker => "The reranker is not installed. Run `reeve model pull reranker`".into(),
            })
        })
    }

    fn models(&self) -> Value {
        let describe = |entry: Entry| {
            let loaded = self.chat.holds(&entry) || self.embeddings.holds(&entry) || self.reranker.holds(&entry);
            json!({
                "id": entry.name, "object": "model", "created": 0, "owned_by": "local", "kind": entry.kind,
                "loaded": loaded, "context_length": entry.context, "meta": {"n_ctx": entry.context},
            })
        };
        json!({"object": "list", "data": (self.catalog)().into_iter().map(describe).collect::<Value>()})
    }
}

async fn route(State(server): State<Arc<Server>>, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    // Any web page can send requests to a loopback port. Browsers mark theirs, and other clients do not.
    if head.headers.contains_key(header::ORIGIN) {
        return Ok(refusal(StatusCode::FORBIDDEN, "Requests from web pages are refused"));
    }
    let Ok(body) = axum::body::to_bytes(body, MAX_BODY).await else {
        return Ok(refusal(StatusCode::PAYLOAD_TOO_LARGE, "A request can have at most 16 MiB"));
    };
    let path = head.uri.path();
    let reply = match (&head.method, path.strip_prefix("/v1").unwrap_or(path)) {
        (&Method::GET, "/health") => json!({"status": "ok"}),
        (&Method::GET, "/models") => server.models(),
        (&Method::POST, "/chat/completions") => return completions::complete(server, parse(&body)?).await,
        (&Method::POST, "/tokenize") => completions::tokenize(&server, parse(&body)?).await?,
        (&Method::POST, "/apply-template") => completions::apply_template(&server, parse(&body)?).await?,
        (&Method::POST, "/embeddings") => encoders::embed(&server, parse(&body)?).await?,
        (&Method::POST, "/rerank") => encoders::rerank(&server, parse(&body)?).await?,
        (method, _) => return Ok(refusal(StatusCode::NOT_FOUND, &format!("There is no {method} {path}"))),
    };
    Ok(axum::Json(reply).into_response())
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| Error::Request(format!("The request is not valid: {error}")))
}

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, axum::Json(Error::Request(message.into()).reply().1)).into_response()
}

impl Error {
    fn reply(&self) -> (StatusCode, Value) {
        let (status, kind, code) = match self {
            Self::Request(_) => (StatusCode::BAD_REQUEST, "invalid_request_error", None),
            Self::UnknownModel(_) => (StatusCode::NOT_FOUND, "invalid_request_error", Some("model_not_found")),
            // The type is llama.cpp's and the code is OpenAI's, so that a client of either knows it.
            Self::TooLong { .. } => {
                (StatusCode::BAD_REQUEST, "exceed_context_size_error", Some("context_length_exceeded"))
            }
            // Not a 5xx, which clients would try again.
            Self::Model(_) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid_request_error", Some("model_unusable")),
            Self::Busy(_) => (StatusCode::SERVICE_UNAVAILABLE, "server_error", Some("server_busy")),
            Self::Internal(_) => (StatusCode::INTERNAL_SERVER_ERROR, "server_error", None),
        };
        let mut error = json!({"message": self.to_string(), "type": kind, "code": code});
        if let Self::TooLong { tokens, context } = self {
            (error["n_prompt_tokens"], error["n_ctx"]) = (json!(tokens), json!(context));
        }
        (status, json!({ "error": error }))
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, reply) = self.reply();
        (status, axum::Json(reply)).into_response()
    }
}
