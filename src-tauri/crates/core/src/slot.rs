//! Slots: small numbers that keep the databases and ports of concurrent work apart, and the variables made of them.

use std::collections::BTreeMap;

use reeve_contracts::{Policy, Ports};

/// They count from 1, which leaves 0 to the user's own checkout.
pub const MAX_SLOTS: u32 = 1000;
/// Low enough that the last slot ends before the ports that the system hands out by itself.
const BASE_PORT: u16 = 20_000;
const PORTS_EACH: u16 = 10;

pub fn ports(slot: u32) -> Ports {
    let first = BASE_PORT + slot.min(MAX_SLOTS) as u16 * PORTS_EACH;
    Ports { first, last: first + PORTS_EACH - 1 }
}

/// What any process in the slot gets.
pub fn variables(slot: u32) -> BTreeMap<String, String> {
    let first = ports(slot).first;
    let further = (1..PORTS_EACH).map(|offset| (format!("REEVE_PORT_{offset}"), (first + offset).to_string()));
    further.chain([("REEVE_SLOT".into(), slot.to_string()), ("REEVE_PORT".into(), first.to_string())]).collect()
}

/// Whether what set-up does may depend on the slot.
pub fn is_used_by(policy: &Policy) -> bool {
    !policy.env.is_empty() || !policy.teardown.is_empty() || policy.setup.iter().any(|it| it.contains("REEVE_"))
}

/// Fills in `$NAME`, `${NAME}` and `${NAME:-default}`, and makes `$$` one `$`. Any other `$` stays, as in a password.
pub fn expand(template: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('$') {
        let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let end = after.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(after.len());
        let (name, tail) = braced.unwrap_or(after.split_at(end));
        let (name, default) = name.split_once(":-").map_or((name, None), |(name, default)| (name, Some(default)));
        let (filled, tail) = match value(name).or(default.map(String::from)) {
            Some(filled) => (filled, tail),
            None => ("$".into(), after.strip_prefix('$').unwrap_or(after)),
        };
        text.extend([before, &filled]);
        rest = tail;
    }
    text + rest
}
