//! What the built-in agent adds to the protocol: its settings, the usage of each model call, and exact errors.

use std::collections::BTreeMap;

use reeve_contracts::{ApiError, Price, ProviderKind, Question, Usage};
use reeve_core::budget::with_estimate;
use serde_json::Value;

use crate::basics::now;
use crate::config::prices;
use crate::equipment::presets::is_free;
use crate::runtime::cli::{Cli, Failure};
use crate::runtime::tokens::{sum, token_count};
use crate::runtime::turn::{SHORT_WAIT, Turn, items, text};

/// What Anthropic charges for a token written to its cache, beyond the price of input.
const CACHE_WRITE_SURCHARGE: f64 = 0.25;

pub struct Own {
    /// Goes with `initialize`.
    pub told: Value,
    pub prices: BTreeMap<String, Price>,
    pub kinds: BTreeMap<String, ProviderKind>,
    /// It has other models to turn to.
    pub falls_back: bool,
}

impl Own {
    /// Adds one model call. Each is priced by its own model, since a fallback or a sub-agent may have another.
    /// `billed` is the provider's own figure for it.
    pub fn count(&self, before: Usage, report: &Value, billed: Option<f64>) -> Usage {
        let names = ["inputTokens", "cachedReadTokens", "cachedWriteTokens", "outputTokens"];
        let [input_tokens, cached_tokens, written, output_tokens] =
            names.map(|name| token_count(&report["call"][name]));
        let call = Usage { input_tokens, cached_tokens, output_tokens, ..Usage::default() };
        let cost = match self.kinds.get(text(&report["provider"])) {
            Some(kind) if is_free(*kind) => Some(0.0),
            Some(ProviderKind::Openrouter) => billed,
            // The total stands still, too, for a provider that gives no figure.
            _ => billed.filter(|usd| *usd > 0.0),
        };
        let estimate = prices::of(&self.prices, text(&report["model"])).map(|price| {
            let surcharge = written as f64 * price.input * CACHE_WRITE_SURCHARGE / 1e6;
            with_estimate(call, Some(price)).estimated_usd.unwrap_or(0.0) + surcharge
        });
        let is_first = before == Usage::default();
        let add = |so_far: Option<f64>, more: Option<f64>| Some(so_far.or(is_first.then_some(0.0))? + more?);
        let cost_usd = add(before.cost_usd, cost);
        let estimated_usd = add(before.cost_usd.or(before.estimated_usd), cost.or(estimate));
        Usage { cost_usd, estimated_usd: estimated_usd.filter(|_| cost_usd.is_none()), ..sum(before, call) }
    }

    /// A long wait for a rate limit is the scheduler's. Short ones are not counted here: the agent limits its own
    /// tries, and those of parallel sub-agents are no series.
    pub fn retrying(&self, cli: &Cli, params: &Value, turn: &mut Turn) {
        let (message, wait) = (text(&params["message"]), params["waitMs"].as_u64().unwrap_or(0));
        if self.falls_back || failure(&params["kind"]) != Failure::Limit || wait <= SHORT_WAIT {
            return turn.warn(message);
        }
        turn.reset = Some(now().saturating_add(wait));
        turn.fail(cli, Failure::Limit, message);
    }
}

fn failure(kind: &Value) -> Failure {
    match text(kind) {
        "login" => Failure::Login,
        "credit" => Failure::Credit,
        "limit" => Failure::Limit,
        _ => Failure::Other,
    }
}

/// Its messages are whole sentences, and need no more words around them.
pub fn own_error(cli: &Cli, error: &Value) -> (Failure, ApiError) {
    let (failure, data) = (failure(&error["data"]["kind"]), &error["data"]);
    let (usual, message) = (cli.error(failure, ""), text(&error["message"]));
    let hint = data["hint"].as_str().filter(|hint| !hint.is_empty()).map(String::from).or(usual.hint);
    (failure, ApiError { code: usual.code, message: message.into(), hint })
}

pub fn questions(params: &Value) -> Vec<Question> {
    let question = |asked: &Value| Question {
        text: text(&asked["text"]).into(),
        options: items(&asked["options"]).map(|option| text(option).into()).collect(),
        multiple: asked["multiple"] == true,
    };
    items(&params["questions"]).map(question).collect()
}
