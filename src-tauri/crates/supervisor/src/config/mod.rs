//! The TOML files that people write: a workspace's policy, and the app's settings.

mod amounts;
pub mod limits;
pub mod policy;
pub mod prices;
pub mod propose;
pub mod settings;

use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Result};
use serde::de::{DeserializeOwned, Error, IntoDeserializer};
use serde::{Deserialize, Deserializer};

pub const MAX_BYTES: u64 = 256 << 10;
pub const HINT: &str = "docs/configuration.md lists every key.";

/// `name` is how the user knows the file.
pub fn parse<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    let invalid = |at: usize, cause: &str| {
        let line = 1 + bytes.iter().take(at).filter(|byte| **byte == b'\n').count();
        ApiError::new(ErrorCode::InvalidConfig, format!("{name}, line {line}: {}", cause.trim_end()))
    };
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ApiError::new(ErrorCode::TooLarge, format!("{name} is larger than 256 KiB")).hint(HINT));
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        invalid(error.valid_up_to(), "the file is not UTF-8").hint("Save it as UTF-8, as TOML requires.")
    })?;
    toml::from_str(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let start = text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        // Escaped, so that a character that looks like a space or a quote and is none shows.
        let line: String = text[start..].lines().next().unwrap_or_default().chars().take(120).collect();
        let line = line.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'");
        let cause = error
            .message()
            .replace("expected u8", "expected a number up to 255")
            .replace("expected u16", "expected a number");
        invalid(at, &cause).hint(format!("The line reads `{line}`. {HINT}"))
    })
}

/// Empty if there is no such file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    use std::io::Read;
    let mut bytes = Vec::new();
    match std::fs::File::open(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
        file => drop(file?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?),
    }
    Ok(bytes)
}

pub fn required_word<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    word(deserializer)?.ok_or_else(|| D::Error::custom("a word is missing"))
}

/// One of an enum's words, in any letter case.
fn word<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Option<T>, D::Error> {
    let text = String::deserialize(deserializer)?.trim().replace([' ', '-'], "_");
    let read = |text: String| T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(text));
    read(text.to_uppercase()).or_else(|_| read(text.to_lowercase())).map(Some).map_err(D::Error::custom)
}
