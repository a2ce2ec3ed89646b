//! Arithmetic on the token counts that a CLI reports.

use reeve_contracts::Usage;
use serde_json::Value;

/// Capped far above any real count, so that no sum overflows.
pub fn token_count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0).min(1 << 40)
}

/// The tokens alone.
pub fn sum(one: Usage, other: Usage) -> Usage {
    Usage {
        input_tokens: one.input_tokens.saturating_add(other.input_tokens),
        cached_tokens: one.cached_tokens.saturating_add(other.cached_tokens),
        output_tokens: one.output_tokens.saturating_add(other.output_tokens),
        ..Usage::default()
    }
}

/// The tokens alone; the cost is left unknown.
pub fn since(before: Usage, now: Usage) -> Usage {
    Usage {
        input_tokens: now.input_tokens.saturating_sub(before.input_tokens),
        cached_tokens: now.cached_tokens.saturating_sub(before.cached_tokens),
        output_tokens: now.output_tokens.saturating_sub(before.output_tokens),
        ..Usage::default()
    }
}
