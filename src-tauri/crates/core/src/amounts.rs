//! Money, tokens, time and sizes, as people type them and as they read them.

use std::time::Duration;

use bytesize::ByteSize;
use reeve_contracts::{ApiError, ErrorCode, Measure, Result};

/// Far above any real limit, and exact as a float.
const MAX: f64 = 1e15;

/// In the measure's own unit. Always above zero.
pub fn parse(measure: Measure, text: &str) -> Result<f64> {
    let plain = text.trim().to_lowercase();
    let (amount, expected) = match measure {
        Measure::Usd => (
            number(plain.trim_start_matches('$').trim_end_matches("usd").trim_end_matches('$')),
            "an amount of dollars, such as 5 or 0.50",
        ),
        Measure::Tokens | Measure::Processes => (count(&plain), "a whole number, such as 500, 200k or 2M"),
        Measure::Time => (
            humantime::parse_duration(&plain).ok().map(|time| time.as_millis() as f64),
            "a duration, such as 10m or 1h 30m",
        ),
        // With no unit, "4" would be four bytes.
        Measure::Memory => (
            plain.parse().ok().filter(|_| plain.ends_with(char::is_alphabetic)).map(|size: ByteSize| size.0 as f64),
            "a size, such as 512 MiB or 4 GB",
        ),
    };
    amount
        .filter(|amount| is_valid(*amount))
        .ok_or_else(|| ApiError::new(ErrorCode::InvalidRequest, format!("expected {expected}, not {text:?}")))
}

pub fn is_valid(amount: f64) -> bool {
    amount > 0.0 && amount <= MAX
}

/// A comma groups thousands. Anywhere else it may be a decimal point, and to guess could cost a hundredfold.
fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let mut groups = text.split('.').next()?.split(',');
    let grouped = groups.next() != Some("0") || !text.contains(',');
    (grouped && groups.all(|group| group.len() == 3)).then(|| text.replace([',', '_'], "").parse().ok())?
}

fn count(text: &str) -> Option<f64> {
    let scaled = [("k", 1e3), ("m", 1e6), ("b", 1e9), ("", 1.0)];
    let amount = scaled.into_iter().find_map(|(suffix, scale)| Some(number(text.strip_suffix(suffix)?)? * scale))?;
    ((amount - amount.round()).abs() < 1e-3).then(|| amount.round())
}

/// For people. It may round.
pub fn show(measure: Measure, amount: f64) -> String {
    match measure {
        Measure::Usd if amount > 0.0 && amount < 0.01 => format!("${amount:.4}"),
        Measure::Usd => format!("${amount:.2}"),
        Measure::Tokens if amount >= 1e6 => format!("{}M tokens", (amount / 1e4).round() / 100.0),
        Measure::Tokens if amount >= 1e4 => format!("{}k tokens", (amount / 1e2).round() / 10.0),
        Measure::Tokens => format!("{amount} tokens"),
        Measure::Time => humantime::format_duration(Duration::from_secs((amount / 1e3).round() as u64)).to_string(),
        Measure::Memory => ByteSize(amount as u64).to_string(),
        Measure::Processes => format!("{amount} processes"),
    }
}
