//! Counts what one process of an ACP agent spends.
//!
//! Tokens come only with the reply to a prompt. Cost is a running total, so the session carries what has been counted.

use agent_client_protocol_schema::v1::UsageUpdate;
use reeve_contracts::Usage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Own;
use crate::runtime::manifest::{Quirks, Span};
use crate::runtime::tokens::{since, sum, token_count};

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(default)]
pub struct Session {
    pub id: String,
    /// The digest of the instructions that it was last given.
    pub instructed: String,
    /// The agent's own running totals, where it keeps any.
    pub counted: Usage,
}

pub struct Meter<'a> {
    quirks: &'a Quirks,
    before: Usage,
    now: Usage,
    /// Of model calls whose prompt has had no reply yet. They count as input, so that a budget can stop the turn.
    unsettled: u64,
    priced: bool,
    /// The built-in agent's calls, and what its providers have said that they cost.
    calls: Option<(Usage, f64)>,
}

impl<'a> Meter<'a> {
    pub fn new(quirks: &'a Quirks, session: &Session) -> Self {
        let before =
            Usage { cost_usd: session.counted.cost_usd.filter(|_| quirks.cost_survives_resume), ..session.counted };
        Self { quirks, before, now: before, unsettled: 0, priced: false, calls: None }
    }

    pub fn read_call(&mut self, own: &Own, update: &UsageUpdate) {
        let Some(report) = update.meta.as_ref().and_then(|meta| meta.get("reeve")) else { return };
        let (usage, billed) = self.calls.get_or_insert_default();
        let total = update.cost.as_ref().map(|cost| cost.amount.min(1e9)).filter(|total| *total >= *billed);
        *usage = own.count(*usage, report, total.map(|total| total - std::mem::replace(billed, total)));
    }

    pub fn read_update(&mut self, update: &UsageUpdate) {
        if self.quirks.context_is_call {
            self.unsettled = self.unsettled.saturating_add(token_count(&update.used.into()));
        }
        // An agent that does not know its model's price says 0.
        if let Some(cost) = update.cost.as_ref().filter(|cost| cost.currency == "USD" && cost.amount > 0.0) {
            (self.now.cost_usd, self.priced) = (Some(cost.amount.min(1e9)), true);
        }
    }

    /// Prompts that shared a turn each repeat its usage, so only the `last` of them counts.
    pub fn read_reply(&mut self, usage: &Value, last: bool) {
        let names = ["inputTokens", "cachedReadTokens", "cachedWriteTokens", "outputTokens", "thoughtTokens"];
        let [input, read, written, output, thought] = names.map(|name| token_count(&usage[name]));
        let input_tokens = if self.quirks.input_includes_cached { input } else { input + read + written };
        if !last || input_tokens + output == 0 {
            return;
        }
        let told = Usage { input_tokens, cached_tokens: read, output_tokens: output + thought, ..Usage::default() };
        let tokens = if self.quirks.tokens == Span::Session { told } else { sum(self.now, told) };
        (self.now, self.unsettled) = (Usage { cost_usd: self.now.cost_usd, ..tokens }, 0);
    }

    pub fn spent(&self) -> Usage {
        if let Some((usage, _)) = self.calls {
            return usage;
        }
        let cost = self.now.cost_usd.unwrap_or(0.0) - self.before.cost_usd.unwrap_or(0.0);
        let cost_usd = self.priced.then(|| (cost.max(0.0) * 1e9).round() / 1e9);
        let unsettled = Usage { input_tokens: self.unsettled, ..Usage::default() };
        Usage { cost_usd, ..sum(since(self.before, self.now), unsettled) }
    }

    pub fn counted(&self) -> Usage {
        Usage { input_tokens: self.now.input_tokens.saturating_add(self.unsettled), ..self.now }
    }
}
