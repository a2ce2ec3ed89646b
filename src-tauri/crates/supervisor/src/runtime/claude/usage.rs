//! Counts what one Claude Code process spends.
//!
//! Its totals carry over from the last process after a clean exit, but not after a kill. So they are read
//! before the prompt is sent, and only what they grow by is counted. They include sub-agents and side calls.

use reeve_contracts::Usage;
use serde_json::Value;

use crate::runtime::tokens::{since, token_count};

#[derive(Default)]
pub struct Meter {
    before: Option<Usage>,
    pub spent: Usage,
}

impl Meter {
    /// `session` is null if this version cannot say; then only a new conversation is known to start from nothing.
    pub fn start(&mut self, session: &Value, resumed: bool) {
        self.before = (session.is_object() || !resumed).then(|| totals(session));
    }

    /// From the reply to `get_usage`, or from a result.
    pub fn read(&mut self, cumulative: &Value) {
        let now = totals(cumulative);
        match self.before {
            // Replies and results can overtake each other.
            Some(before)
                if now.cost_usd.is_some() && now.input_tokens >= before.input_tokens + self.spent.input_tokens =>
            {
                let cost = now.cost_usd.unwrap_or(0.0) - before.cost_usd.unwrap_or(0.0);
                self.spent = Usage { cost_usd: Some((cost.max(0.0) * 1e9).round() / 1e9), ..since(before, now) };
            }
            Some(_) => {}
            None => {
                let names = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
                add(&mut self.spent, &cumulative["usage"], names);
            }
        }
    }
}

fn totals(cumulative: &Value) -> Usage {
    let mut usage = Usage { cost_usd: cumulative["total_cost_usd"].as_f64(), ..Usage::default() };
    let models = ["model_usage", "modelUsage"].into_iter().find_map(|name| cumulative[name].as_object());
    for model in models.into_iter().flat_map(|models| models.values()) {
        add(&mut usage, model, ["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens"]);
    }
    usage
}

/// Claude Code's input count leaves out what was written to the cache or read from it.
fn add(usage: &mut Usage, counts: &Value, names: [&str; 4]) {
    let [fresh, written, cached, output] = names.map(|name| token_count(&counts[name]));
    usage.input_tokens += fresh + written + cached;
    usage.cached_tokens += cached;
    usage.output_tokens += output;
}
