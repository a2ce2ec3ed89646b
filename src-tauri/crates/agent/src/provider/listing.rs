//! Which models a provider has, and how large their windows are.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Model;
use super::endpoint::Provider;
use super::presets::Format;
use crate::error::{Kind, Result};
use crate::http;
use crate::text::items;

const MAX_LISTING: usize = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(15);
const LOADING: Duration = Duration::from_secs(300);
const WINDOWS: (u64, u64) = (512, 100_000_000);

#[derive(Deserialize)]
struct Listing {
    /// Null from an Ollama that has no model.
    data: Option<Vec<Listed>>,
}

/// Each provider has its own name for the window.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Listed {
    pub id: String,
    context_length: Value,
    context_window: Value,
    max_input_tokens: Value,
    max_model_len: Value,
    meta: Value,
    max_tokens: Value,
    capabilities: Value,
}

impl Listed {
    pub fn window(&self) -> Option<u64> {
        [&self.meta["n_ctx"], &self.context_length, &self.context_window, &self.max_input_tokens, &self.max_model_len]
            .into_iter()
            .find_map(|value| value.as_u64().filter(|tokens| *tokens > 0))
    }
}

impl Provider {
    async fn fetch<T: DeserializeOwned>(&self, path: &str, body: Option<Value>, patience: Duration) -> Result<T> {
        let fetching = async {
            let bytes = http::body(self.send(path, body).await?, MAX_LISTING).await;
            let bytes =
                bytes.map_err(|error| self.error(Kind::Network, &format!("failed: {}", http::cause(&error))))?;
            serde_json::from_slice(&bytes)
                .map_err(|error| self.error(Kind::Config, &format!("sent no list of models: {error}")))
        };
        let late = |_| Err(self.error(Kind::Network, &format!("did not answer in {} s", patience.as_secs())));
        tokio::time::timeout(patience, fetching).await.unwrap_or_else(late)
    }

    pub async fn list(&self) -> Result<Vec<Listed>> {
        let path = if self.preset.format == Format::Messages { "models?limit=1000" } else { "models" };
        Ok(self.fetch::<Listing>(path, None, PATIENCE).await?.data.unwrap_or_default())
    }

    /// Asks the provider about the model. With no name, it is the first that the provider lists.
    pub(super) async fn model(self: &Rc<Self>, name: Option<&str>) -> Result<Model> {
        let listed = match (name, self.list().await) {
            (None, listed) => listed?.into_iter().find(|it| !it.id.contains("embed")).ok_or_else(|| {
                self.error(Kind::Model, "has no model").hint("Give it one, or choose another provider.")
            })?,
            // A local server that is still loading would leave its window unknown for good.
            (_, Err(error)) if self.preset.is_local && error.may_pass() => return Err(error),
            (Some(name), listed) => (listed.unwrap_or_default().into_iter().find(|it| it.id == name))
                .unwrap_or_else(|| Listed { id: name.into(), ..Listed::default() }),
        };
        let window = match self.config.context_window.or(listed.window()) {
            Some(window) => window,
            None => self.served_window(&listed.id).await.unwrap_or(self.preset.window),
        };
        let window = window.clamp(WINDOWS.0, WINDOWS.1);
        let usual_output = match self.preset.format {
            Format::Messages => Some(listed.max_tokens.as_u64().filter(|it| *it > 0).unwrap_or(32_000).min(64_000)),
            // Unless told, some of its models stop at 1,024 tokens.
            _ if self.preset.kind == "kimi" => Some(32_000),
            // A small model can go on until its window is full.
            _ => self.preset.is_local.then_some(window),
        };
        Ok(Model {
            provider: self.clone(),
            window: Cell::new(window as usize),
            max_output: self.config.max_output.or(usual_output.map(|tokens| tokens.min(window / 5))),
            thinks_adaptively: listed.capabilities["thinking"]["types"]["adaptive"]["supported"] == true,
            refused: RefCell::default(),
            takes_reasoning: Cell::new(true),
            name: listed.id,
        })
    }

    /// The window that a local server was started with, which is seldom all that the model allows.
    async fn served_window(&self, model: &str) -> Option<u64> {
        match self.preset.kind {
            "llamacpp" => {
                let props: Value = self.fetch("../props", None, PATIENCE).await.ok()?;
                props["default_generation_settings"]["n_ctx"].as_u64().filter(|tokens| *tokens > 0)
            }
            // It cuts a longer prompt without a word, and tells the window only of a model that is loaded.
            "ollama" => {
                self.fetch::<Value>("../api/generate", Some(json!({"model": model})), LOADING).await.ok()?;
                let loaded: Value = self.fetch("../api/ps", None, PATIENCE).await.ok()?;
                let is_it = |it: &&Value| it["name"] == model || it["name"] == format!("{model}:latest");
                items(&loaded["models"]).iter().find(is_it)?["context_length"].as_u64()
            }
            _ => None,
        }
    }
}
