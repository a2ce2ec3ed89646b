//! The price table that ships: list prices as of December 2026, for runtimes that report only tokens.

use std::collections::BTreeMap;

use reeve_contracts::Price;

/// US dollars for a million input, cached input and output tokens.
const SHIPPED: &[(&[&str], [f64; 3])] = &[
    (&["claude-haiku-4-5"], [1.0, 0.1, 5.0]),
    (&["claude-sonnet-4-5", "claude-sonnet-4-6"], [3.0, 0.3, 15.0]),
    (&["claude-sonnet-5"], [2.0, 0.2, 10.0]),
    (&["claude-sonnet-5-5", "claude-sonnet-5-6"], [2.0, 0.1, 10.0]),
    (&["claude-opus-4-5", "claude-opus-4-6", "claude-opus-4-7", "claude-opus-4-8", "claude-opus-5"], [5.0, 0.5, 25.0]),
    (&["claude-opus-5-5"], [4.0, 0.2, 20.0]),
    (&["gpt-5", "gpt-5-codex", "gpt-5.1", "gpt-5.1-codex", "gpt-5.1-codex-max"], [1.25, 0.125, 10.0]),
    (&["gpt-5-mini", "gpt-5.1-codex-mini"], [0.25, 0.025, 2.0]),
    (&["gpt-5.2", "gpt-5.2-codex", "gpt-5.3-codex"], [1.75, 0.175, 14.0]),
    (&["gpt-5.4"], [2.5, 0.25, 15.0]),
    (&["gpt-5.4-mini"], [0.75, 0.075, 4.5]),
    (&["gpt-5.5", "gpt-5.6", "gpt-5.6-sol"], [5.0, 0.5, 30.0]),
    (&["gpt-6-astra"], [10.0, 1.0, 50.0]),
    (&["gpt-6-sol"], [2.0, 0.2, 10.0]),
    (&["gpt-6-luna"], [0.1, 0.01, 0.5]),
    (&["gpt-6.1-sol", "gpt-6.2-sol"], [2.0, 0.1, 10.0]),
    (&["gpt-6.1-terra"], [1.0, 0.05, 5.0]),
    (&["gpt-6.2-astra"], [8.0, 0.4, 40.0]),
];

pub fn shipped() -> BTreeMap<String, Price> {
    let models = SHIPPED.iter().flat_map(|(models, price)| models.iter().map(move |model| (model, *price)));
    models.map(|(model, [input, cached, output])| (model.to_string(), Price { input, cached, output })).collect()
}

/// A model that is not listed has no price: one that is guessed from its name could be off tenfold.
pub fn of(prices: &BTreeMap<String, Price>, model: &str) -> Option<Price> {
    let listed =
        |model: &str| prices.iter().find(|(name, _)| name.eq_ignore_ascii_case(model)).map(|(_, price)| *price);
    // A model may come with its provider's name.
    listed(model).or_else(|| listed(model.rsplit('/').next()?))
}
