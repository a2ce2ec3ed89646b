//! A reply while it streams in, and what it has cost so far.

use std::ops::AddAssign;

use serde::Serialize;
use serde_json::{Map, Value};

use super::tool::plain_name;
use crate::conversation::Reply;

/// Adds one event of a stream to the draft. An error is the provider's own, as it sent it.
pub type Reader = fn(&Value, &mut Draft) -> Result<(), Value>;

#[derive(Default)]
pub struct Draft {
    pub reply: Reply,
    pub usage: Usage,
    pub stop: Option<Stop>,
    pub(super) is_over: bool,
    /// The provider's own pieces of the reply.
    pub(super) blocks: Vec<Map<String, Value>>,
    /// For each call, its place in the stream.
    pub(super) places: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Done,
    Length,
    Refusal,
}

/// Input includes both kinds of cached tokens, and output includes reasoning.
#[derive(Serialize, Default, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    pub cached_read_tokens: u64,
    pub cached_write_tokens: u64,
    pub output_tokens: u64,
    /// US dollars, if the provider says.
    #[serde(skip)]
    pub cost: Option<f64>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input_tokens + self.output_tokens
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens += more.input_tokens;
        self.cached_read_tokens += more.cached_read_tokens;
        self.cached_write_tokens += more.cached_write_tokens;
        self.output_tokens += more.output_tokens;
        self.cost = more.cost.map(|cost| cost + self.cost.unwrap_or(0.0)).or(self.cost);
    }
}

impl Draft {
    /// Nothing if the provider never said why the reply ends.
    pub(super) fn finish(&mut self) -> Option<()> {
        self.reply.context = Some(self.usage.tokens()).filter(|_| self.usage.input_tokens > 0);
        self.reply.calls.iter_mut().for_each(|call| call.name = plain_name(&call.name));
        self.stop.map(drop)
    }
}

/// A count of tokens, held to a size that no sum overflows.
pub fn count(value: &Value) -> Option<u64> {
    value.as_u64().map(|count| count.min(u32::MAX.into()))
}

pub fn append(block: &mut Map<String, Value>, field: &str, more: &str) {
    match block.get_mut(field) {
        Some(Value::String(text)) => text.push_str(more),
        _ => _ = block.insert(field.into(), more.into()),
    }
}
