//! Reading files and JSON as text, and cutting text to size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

const MAX_FILE: u64 = 20 << 20;

/// The bytes of a regular file. Opening anything else, such as a pipe, could wait for ever.
pub fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let about = path.metadata()?;
    if !about.is_file() {
        return Err(io::Error::other(if about.is_dir() { "it is a folder" } else { "it is no regular file" }));
    }
    if about.len() > MAX_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE >> 20)));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn text_of(path: &Path) -> io::Result<String> {
    Ok(decode(&bytes_of(path)?).replace("\r\n", "\n"))
}

/// At most `limit` bytes from its start.
pub fn head(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

/// About `limit` bytes: its start and its end.
pub fn abridge(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}\n[…]\n{}", head(text, limit / 2), &text[text.ceil_char_boundary(text.len() - limit / 2)..])
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
