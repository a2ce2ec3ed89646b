//! Providers and their models. Nothing outside this folder knows a wire format.

mod anthropic;
mod chain;
mod chat;
mod draft;
mod endpoint;
mod failure;
mod listing;
pub mod presets;
mod responses;

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

pub use chain::{Models, retrying};
pub use draft::{Draft, Stop, Usage};
use futures_util::StreamExt;
use serde_json::Value;

use self::endpoint::Provider;
use self::presets::Format;
use crate::conversation::{Call, Content, Image, Item, Reply};
use crate::error::{Error, Kind, Result};
use crate::http;

const MAX_STREAM: usize = 64 << 20;

#[derive(Clone)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub items: &'a [Item],
    /// The same for requests that begin alike, so that they reach the same cache.
    pub cache_key: &'a str,
}

pub struct Model {
    pub provider: Rc<Provider>,
    pub name: String,
    pub window: Cell<usize>,
    pub max_output: Option<u64>,
    thinks_adaptively: bool,
    /// These two hold until the provider refuses a request for it.
    takes_images: Cell<bool>,
    takes_reasoning: Cell<bool>,
}

impl Model {
    pub fn label(&self) -> String {
        format!("{}/{}", self.provider.name(), self.name)
    }

    /// One call, which fills the draft as it goes and shows it after each event.
    pub async fn call(&self, request: &Request<'_>, draft: &mut Draft, mut show: impl FnMut(&Reply)) -> Result<()> {
        let (response, read) = loop {
            let (path, body, read): (_, _, draft::Reader) = match self.provider.format.get() {
                Format::Messages => ("messages", anthropic::body(self, request), anthropic::read),
                Format::Responses => ("responses", responses::body(self, request), responses::read),
                Format::Chat => ("chat/completions", chat::body(self, request), chat::read),
            };
            match self.provider.send(path, Some(body)).await {
                Ok(response) => break (response, read),
                Err(error) if self.adapts_to(&error) => {}
                Err(error) => return Err(error),
            }
        };
        if ["json", "html"].iter().any(|kind| http::header(&response, "content-type").contains(kind)) {
            return Err(failure::of_response(&self.provider, response).await);
        }
        draft.reply.model = self.label();
        let mut received = 0;
        let bytes = response.bytes_stream().take_while(|chunk| {
            received += chunk.as_ref().map_or(0, |chunk| chunk.len());
            std::future::ready(received <= MAX_STREAM)
        });
        let mut events = std::pin::pin!(sse_stream::SseStream::from_bytes_stream(bytes));
        let cut = |why: &str| self.provider.error(Kind::Network, &format!("broke off its answer: {why}"));
        while !draft.is_over
            && let Some(event) = events.next().await
        {
            let data = event.map_err(|error| cut(&http::cause(&error)))?.data.unwrap_or_default();
            match data.trim() {
                "" => {}
                "[DONE]" => {
                    draft.stop.get_or_insert(Stop::Done);
                    draft.is_over = true;
                }
                data => {
                    let event = serde_json::from_str(data).map_err(|_| cut("an event is not JSON"))?;
                    read(&event, draft).map_err(|error| failure::of_body(&self.provider, None, &error))?;
                    show(&draft.reply);
                }
            }
        }
        draft.finish().ok_or_else(|| cut("the stream ended early"))
    }

    /// Gives up, once, what the provider has just refused: no listing says which models take what.
    fn adapts_to(&self, error: &Error) -> bool {
        let message = error.message.to_lowercase();
        let refuses = |words: &[&str], takes: &Cell<bool>| {
            matches!((error.kind, error.status), (Kind::Other | Kind::Config | Kind::Model, _) | (_, Some(500)))
                && words.iter().any(|word| message.contains(word))
                && takes.replace(false)
        };
        if error.kind == Kind::Config && error.status.is_some() && self.provider.format.get() == Format::Responses {
            // Most servers that `OPENAI_BASE_URL` is pointed at have only the older API.
            self.provider.format.set(Format::Chat);
            return true;
        }
        refuses(&["image", "multimodal", "vision"], &self.takes_images)
            || refuses(&["signature", "encrypted", "reasoning", "thinking"], &self.takes_reasoning)
    }

    fn native<'a>(&self, reply: &'a Reply) -> Option<&'a Value> {
        Some(&reply.native).filter(|it| !it.is_null() && self.takes_reasoning.get() && reply.model == self.label())
    }

    fn call_id<'a>(&self, reply: &Reply, call: &'a Call) -> &'a str {
        if reply.model == self.label() && !call.native_id.is_empty() { &call.native_id } else { &call.id }
    }

    /// What this model is shown of it. Providers refuse an empty text.
    fn shown<'a>(&self, content: &'a Content) -> (Cow<'a, str>, &'a [Image]) {
        if !content.images.is_empty() && !self.takes_images.get() {
            return (format!("{}\n[An image is left out: this model takes none.]", content.text).into(), &[]);
        }
        (if content.text.trim().is_empty() { "(empty)" } else { &content.text }.into(), &content.images)
    }
}

fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.mime, image.base64)
}
