//! The TOML files that people write: a workspace's policy, and the app's settings.

pub mod amounts;
pub mod dotenv;
pub mod limits;
pub mod policy;
pub mod prices;
pub mod propose;
mod pull_request;
pub mod settings;

use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Result};
use serde::de::{DeserializeOwned, Error, IntoDeserializer};
use serde::{Deserialize, Deserializer};

pub const MAX_BYTES: u64 = 256 << 10;
pub const HINT: &str = "docs/configuration.md lists every key.";

/// Why a file cannot be understood, and where.
pub struct Misread {
    pub line: u32,
    pub cause: String,
    pub hint: String,
}

pub fn line_at(bytes: &[u8], at: usize) -> u32 {
    1 + bytes.iter().take(at).filter(|byte| **byte == b'\n').count() as u32
}

pub fn utf8(bytes: &[u8]) -> Result<&str, Misread> {
    str::from_utf8(bytes).map_err(|error| Misread {
        line: line_at(bytes, error.valid_up_to()),
        cause: "the file is not UTF-8".into(),
        hint: "Save it as UTF-8, as TOML requires.".into(),
    })
}

pub fn decode<T: DeserializeOwned>(text: &str) -> Result<T, Misread> {
    toml::from_str(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let start = text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        // Escaped, so that a character that looks like a space or a quote and is none shows.
        let line: String = text[start..].lines().next().unwrap_or_default().chars().take(120).collect();
        let line = line.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'");
        let cause = error
            .message()
            .trim_end()
            .replace("expected u8", "expected a number up to 255")
            .replace("expected u16", "expected a number")
            .replace("expected u32", "expected a whole number");
        Misread { line: line_at(text.as_bytes(), at), cause, hint: format!("The line reads `{line}`.") }
    })
}

/// `name` is how the user knows the file.
pub fn parse<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ApiError::new(ErrorCode::TooLarge, format!("{name} is larger than 256 KiB")).hint(HINT));
    }
    utf8(bytes).and_then(decode).map_err(|Misread { line, cause, hint }| {
        ApiError::new(ErrorCode::InvalidConfig, format!("{name}, line {line}: {cause}")).hint(format!("{hint} {HINT}"))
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
pub fn word<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Option<T>, D::Error> {
    let text = String::deserialize(deserializer)?.trim().replace([' ', '-'], "_");
    let read = |text: String| T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(text));
    read(text.to_uppercase()).or_else(|_| read(text.to_lowercase())).map(Some).map_err(D::Error::custom)
}
