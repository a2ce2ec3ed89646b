//! Local models: which are installed, their downloads, and the one child that runs them.

mod cache;
mod hub;
mod install;
mod offered;
mod pulls;
mod registry;
mod server;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub(crate) use install::{add, adopt_cached, remove};
pub(crate) use pulls::{cancel, pull};
use reeve_contracts::{ApiError, ErrorCode, LocalModel, ModelKind, ModelList, Result};
pub use registry::installed_models;
use serde::Deserialize;
use serde_json::json;
pub use server::Hold;
use tokio::sync::watch;

use self::cache::Cache;
use self::pulls::Pulls;
use self::registry::Registry;
use self::server::Server;
use crate::basics::lock;
use crate::folders::Folders;
use crate::process::Env;
use crate::supervisor::Supervisor;

const TEXTS_PER_REQUEST: usize = 256;
/// Far more than the models read of a text.
const MAX_TEXT_BYTES: usize = 8 << 10;

pub struct Models {
    root: PathBuf,
    registry: Mutex<Registry>,
    changed: watch::Sender<()>,
    pulls: Pulls,
    server: Server,
}

/// Takes up the models that the user has already, and waits for the first call for one.
pub fn start(supervisor: &Arc<Supervisor>) -> Result<()> {
    if let Err(error) = adopt_cached(supervisor, &Env::of_supervisor()) {
        tracing::warn!("could not take up the cached models: {error}");
    }
    let supervisor = supervisor.clone();
    tokio::spawn(async move {
        let keep = Box::pin(supervisor.models.server.keep(&supervisor.folders.root));
        supervisor.stopping.run_until_cancelled(keep).await
    });
    Ok(())
}

impl Models {
    pub fn open(folders: &Folders) -> Self {
        Self {
            root: folders.root.clone(),
            registry: Mutex::new(Registry::load(&folders.root)),
            changed: watch::Sender::default(),
            pulls: Pulls::default(),
            server: Server::new(folders.root.join("models")),
        }
    }

    fn all(&self) -> Vec<LocalModel> {
        lock(&self.registry).checked()
    }

    /// Names the installed model of a kind. Vectors can be compared only if the same one made them.
    pub fn id(&self, kind: ModelKind) -> Option<String> {
        self.all().into_iter().find(|model| model.kind == kind && !model.missing)?.source
    }

    pub fn chat_models(&self) -> Vec<LocalModel> {
        self.all().into_iter().filter(|model| model.kind == ModelKind::Chat && !model.missing).collect()
    }

    /// Changes when a model is added or removed.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Starts the server if need be.
    pub async fn hold(&self) -> Result<Hold> {
        self.server.hold().await
    }

    /// A vector of unit length for each text.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        #[derive(Deserialize)]
        struct Reply {
            data: Vec<Item>,
        }
        #[derive(Deserialize)]
        struct Item {
            embedding: String,
        }
        let mut vectors = Vec::new();
        for texts in texts.chunks(TEXTS_PER_REQUEST) {
            let input: Vec<&str> = texts.iter().map(|text| beginning(text)).collect();
            let request = json!({"input": input, "encoding_format": "base64"});
            for item in Box::pin(self.server.post::<Reply>("embeddings", &request)).await?.data {
                let bytes = crate::basics::from_base64(&item.embedding)?;
                vectors.push(bytes.as_chunks().0.iter().map(|four| f32::from_le_bytes(*four)).collect());
            }
        }
        Ok(vectors)
    }

    /// A logit for each passage, in their order: the higher, the better it answers the query.
    pub async fn rerank(&self, query: &str, passages: &[String]) -> Result<Vec<f32>> {
        #[derive(Deserialize)]
        struct Reply {
            results: Vec<Item>,
        }
        #[derive(Deserialize)]
        struct Item {
            index: usize,
            relevance_score: f32,
        }
        let mut scores = Vec::new();
        for passages in passages.chunks(TEXTS_PER_REQUEST) {
            let documents: Vec<&str> = passages.iter().map(|text| beginning(text)).collect();
            let request = json!({"query": beginning(query), "documents": documents});
            let mut results = Box::pin(self.server.post::<Reply>("rerank", &request)).await?.results;
            results.sort_by_key(|item| item.index);
            scores.extend(results.iter().map(|item| item.relevance_score));
        }
        Ok(scores)
    }

    pub fn list(&self, env: &Env) -> ModelList {
        // Downloads first: the model of one that is done is installed by then.
        let (pulls, models, memory_bytes) = (self.pulls.list(), self.all(), offered::machine_memory());
        ModelList {
            offered: offered::list(&models, memory_bytes),
            models,
            pulls,
            memory_bytes,
            cache: Cache::of(env).map(|cache| cache.root.display().to_string()).unwrap_or_default(),
            server_pid: self.server.pid(),
        }
    }

    /// Resolves when [`Self::list`] may differ from what it is at the time of this call.
    pub fn next_change(&self) -> impl Future<Output = ()> + use<> {
        let (mut models, mut pulls, mut server) = (self.changes(), self.pulls.changes(), self.server.changes());
        async move {
            tokio::select! {
                _ = models.changed() => {}
                _ = pulls.changed() => {}
                _ = server.changed() => {}
            }
        }
    }
}

fn beginning(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

fn invalid(message: impl Into<String>, hint: &str) -> ApiError {
    ApiError::new(ErrorCode::InvalidRequest, message).hint(hint)
}
