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
pub mod tool;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::time::Duration;

pub use chain::{Models, retrying};
pub use draft::{Draft, Stop, Usage};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};
pub use tool::ToolSpec;

use self::endpoint::Provider;
use self::presets::Format;
use crate::conversation::{Call, Content, Image, Item, Reply};
use crate::error::{Error, Kind, Result};
use crate::http;

const MAX_STREAM: usize = 64 << 20;
/// How long a reply may fail to grow. Keep-alives are no silence, so they could go on for ever.
const STANDSTILL: Duration = Duration::from_secs(20 * 60);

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
    /// Until the provider refuses a request for it.
    takes_reasoning: Cell<bool>,
    /// The hashes of the images and the signed reasoning of requests that the provider refused for them.
    refused: RefCell<HashSet<u64>>,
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
                Err(error) if self.adapts_to(&error, request) => {}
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
        let (mut size, mut grown) = (0, Instant::now());
        while !draft.is_over
            && let Some(event) =
                timeout_at(grown + STANDSTILL, events.next()).await.map_err(|_| cut("it stood still"))?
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
                    if draft.reply.bytes() != size {
                        (size, grown) = (draft.reply.bytes(), Instant::now());
                    }
                }
            }
        }
        draft.finish().ok_or_else(|| cut("the stream ended early"))
    }

    /// Gives up what the provider has just refused: no listing says which models take what. One bad image or one
    /// stale signature must not cost those that come later.
    fn adapts_to(&self, error: &Error, request: &Request) -> bool {
        let message = error.message.to_lowercase();
        let refuses = |words: &[&str]| {
            matches!((error.kind, error.status), (Kind::Other | Kind::Config | Kind::Model, _) | (_, Some(500)))
                && words.iter().any(|word| message.contains(word))
        };
        if error.kind == Kind::Config && error.status.is_some() && self.provider.format.get() == Format::Responses {
            // Most servers that `OPENAI_BASE_URL` is pointed at have only the older API.
            self.provider.format.set(Format::Chat);
            return true;
        }
        let (mut contents, mut signed) = (Vec::new(), Vec::new());
        for item in request.items {
            match item {
                Item::Said(content) => contents.push(content),
                Item::Replied(reply) => {
                    contents.extend(reply.calls.iter().map(Call::result));
                    signed.extend(self.native(reply));
                }
            }
        }
        let images = contents.iter().map(|content| &content.images).filter(|images| !images.is_empty());
        refuses(&["image", "multimodal", "vision"]) && self.leave_out(images)
            || refuses(&["signature", "encrypted", "cannot be modified"]) && self.leave_out(signed)
            || refuses(&["signature", "encrypted", "reasoning", "thinking"]) && self.takes_reasoning.replace(false)
    }

    /// Whether any of them was still being sent.
    fn leave_out(&self, parts: impl IntoIterator<Item = impl Hash>) -> bool {
        let mut refused = self.refused.borrow_mut();
        let (before, hasher) = (refused.len(), refused.hasher().clone());
        refused.extend(parts.into_iter().map(|part| hasher.hash_one(part)));
        refused.len() > before
    }

    fn is_left_out(&self, part: impl Hash) -> bool {
        let refused = self.refused.borrow();
        !refused.is_empty() && refused.contains(&refused.hasher().hash_one(part))
    }

    fn native<'a>(&self, reply: &'a Reply) -> Option<&'a Value> {
        let is_wanted = self.takes_reasoning.get() && reply.model == self.label();
        Some(&reply.native).filter(|native| is_wanted && !native.is_null() && !self.is_left_out(native))
    }

    fn call_id<'a>(&self, reply: &Reply, call: &'a Call) -> &'a str {
        if reply.model == self.label() && !call.native_id.is_empty() { &call.native_id } else { &call.id }
    }

    /// What this model is shown of it. Providers refuse an empty text.
    fn shown<'a>(&self, content: &'a Content) -> (Cow<'a, str>, &'a [Image]) {
        if !content.images.is_empty() && self.is_left_out(&content.images) {
            return (format!("{}\n[An image is left out: this model refused it.]", content.text).into(), &[]);
        }
        (if content.text.trim().is_empty() { "(empty)" } else { &content.text }.into(), &content.images)
    }
}

fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.mime, image.base64)
}
