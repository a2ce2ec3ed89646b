//! The only writer to the console. Results go to stdout; progress, questions and errors to stderr.

use std::io::{ErrorKind, Write};

use reeve_contracts::{ApiError, Result};
use serde::Serialize;

use crate::exit::Exit;
use crate::view::{self, text};

/// Prints a result, in colour if stdout takes it.
pub fn print(text: &str) {
    bytes(format!("{}\n", colour(text, console::colors_enabled())).as_bytes());
}

pub fn note(text: &str) {
    ask(&format!("{text}\n"));
}

/// As [`note`], leaving the cursor on the line.
pub fn ask(text: &str) {
    // Progress that nobody reads is no reason to stop.
    let _ = std::io::stderr().write_all(colour(text, console::colors_enabled_stderr()).as_bytes());
}

pub fn json(value: &impl Serialize) -> Result<()> {
    bytes(format!("{}\n", text::json(&serde_json::to_string(value)?)).as_bytes());
    Ok(())
}

pub fn error(error: &ApiError, json: bool) {
    if json {
        note(&text::json(&serde_json::json!({ "error": error }).to_string()));
    } else {
        note(&view::error(error));
    }
}

/// Writes exactly these bytes to stdout, or ends the process.
pub fn bytes(bytes: &[u8]) {
    let mut stdout = std::io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(Exit::PipeClosed as i32),
        Err(error) => {
            note(&format!("error: Could not write the output: {error}"));
            std::process::exit(Exit::Failed as i32);
        }
    }
}

fn colour(text: &str, enabled: bool) -> std::borrow::Cow<'_, str> {
    if enabled { text.into() } else { console::strip_ansi_codes(text) }
}
