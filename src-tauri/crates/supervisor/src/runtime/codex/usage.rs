//! Counts what one Codex process spends.
//!
//! Codex reports a thread's totals over all its processes, and repeats them on resume. So the session carries
//! the totals counted so far, and whatever exceeds them is new, even if the last process died before saying so.

use std::collections::HashMap;

use reeve_contracts::Usage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::runtime::tokens::{since, sum, token_count};

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub thread: String,
    pub counted: Usage,
}

/// For each thread, sub-agents' too: its totals before this process, and now.
#[derive(Default)]
pub struct Meter(HashMap<String, (Usage, Usage)>);

impl Meter {
    pub fn resuming(session: &Session) -> Self {
        Self(HashMap::from([(session.thread.clone(), (session.counted, session.counted))]))
    }

    pub fn read(&mut self, thread: &str, usage: &Value) {
        let [total, last] = ["total", "last"].map(|name| Usage {
            input_tokens: token_count(&usage[name]["inputTokens"]),
            cached_tokens: token_count(&usage[name]["cachedInputTokens"]),
            output_tokens: token_count(&usage[name]["outputTokens"]),
            ..Usage::default()
        });
        // A forked thread may begin with its parent's totals.
        self.0.entry(thread.into()).or_insert((since(last, total), total)).1 = total;
    }

    pub fn spent(&self) -> Usage {
        self.0.values().map(|(before, now)| since(*before, *now)).fold(Usage::default(), sum)
    }

    pub fn session(&self, thread: &str) -> Option<String> {
        let counted = self.0.get(thread).map(|(_, now)| *now).unwrap_or_default();
        serde_json::to_string(&Session { thread: thread.into(), counted }).ok()
    }
}
