//! Replacing each known secret value with its name, wherever text is about to be stored.
//!
//! The values are the process's, not a run's: the log has no run, and one agent can print another's key.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Mutex};

use reeve_contracts::{ApiError, ErrorCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::is_secret_name;
use crate::basics::lock;
use crate::process::Env;

/// A shorter value would turn up in ordinary text.
const MIN_BYTES: usize = 8;
const MAX_KNOWN: usize = 1000;
/// The fields that hold free text. An id, a path or a branch is never masked, since the record must still work.
const PROSE: &[&str] = &[
    "answers",
    "blockers",
    "claimed",
    "command",
    "criteria",
    "criterion",
    "artifacts",
    "changed",
    "task",
    "tasks",
    "tool",
    "decisions",
    "measured",
    "next_action",
    "problem",
    "detail",
    "diff",
    "evidence",
    "extra_checks",
    "hint",
    "input",
    "instructions",
    "message",
    "name",
    "objective",
    "options",
    "output",
    "override_reason",
    "patterns",
    "grants",
    "reason",
    "run",
    "summary",
    "text",
    "title",
];

/// Each value with what stands for it, the longest first.
type Known = Arc<Vec<(String, String)>>;

static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

fn known() -> Known {
    lock(&KNOWN).clone()
}

pub fn is_known(value: &str) -> bool {
    known().iter().any(|(known, _)| known == value)
}

pub fn learn(name: &str, value: &str) {
    if value.len() < MIN_BYTES || is_known(value) {
        return;
    }
    let mut known = lock(&KNOWN);
    let known = Arc::make_mut(&mut known);
    // Two values of one name get two labels, so that each can be put back.
    let labels =
        (1..).map(|count| if count == 1 { format!("[secret {name}]") } else { format!("[secret {name} {count}]") });
    let label =
        labels.take(MAX_KNOWN + 1).find(|label| known.iter().all(|(_, taken)| taken != label)).unwrap_or_default();
    known.truncate(MAX_KNOWN - 1);
    known.push((value.into(), label));
    known.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
}

pub fn learn_from(env: &Env) {
    // A path, or one word such as "postgres", is a setting whatever its variable is called.
    let is_setting = |value: &str| {
        value.starts_with(['/', '~']) || (value.len() < 16 && value.bytes().all(|it| it.is_ascii_lowercase()))
    };
    env.iter()
        .filter(|(name, value)| is_secret_name(name) && !is_setting(value))
        .for_each(|(name, value)| learn(name, value));
}

pub fn text(text: &str) -> Cow<'_, str> {
    known().iter().fold(
        text.into(),
        |text, (value, label)| if text.contains(value) { text.replace(value, label).into() } else { text },
    )
}

/// Puts the values back. Only for what the user gave to start a run: an agent could write a label itself.
pub fn undo(text: &str) -> String {
    known().iter().fold(text.into(), |text, (value, label)| text.replace(label, value))
}

/// As [`undo`], for a command line, which must not run with a label in place of a value that a restart has lost.
pub fn undo_all(line: &str) -> reeve_contracts::Result<String> {
    let line = undo(line);
    let label = line
        .split("[secret ")
        .skip(1)
        .find_map(|rest| rest.split_once(']')?.0.split(' ').next().filter(|name| is_secret_name(name)));
    let Some(name) = label else { return Ok(line) };
    Err(ApiError::new(
        ErrorCode::InvalidConfig,
        format!("The run's command line held the value of {name}, which is never stored"),
    )
    .hint(format!("Resume it from a shell that has {name}.")))
}

/// Output that holds no secret stays exactly as it is.
pub fn bytes(bytes: Vec<u8>) -> Vec<u8> {
    match text(&String::from_utf8_lossy(&bytes)) {
        Cow::Owned(masked) => masked.into(),
        Cow::Borrowed(_) => bytes,
    }
}

pub fn record<T: Serialize + DeserializeOwned>(record: T) -> T {
    fn walk(value: &mut Value, prose: bool) -> bool {
        match value {
            Value::String(own) if prose => match text(own) {
                Cow::Owned(masked) => !std::mem::replace(own, masked).is_empty(),
                Cow::Borrowed(_) => false,
            },
            Value::Array(items) => items.iter_mut().map(|item| walk(item, prose)).filter(|masked| *masked).count() > 0,
            Value::Object(fields) => {
                fields
                    .iter_mut()
                    .map(|(name, field)| walk(field, PROSE.contains(&name.as_str())))
                    .filter(|masked| *masked)
                    .count()
                    > 0
            }
            _ => false,
        }
    }
    let Some(Ok(mut value)) = (!known().is_empty()).then(|| serde_json::to_value(&record)) else { return record };
    if walk(&mut value, false) { serde_json::from_value(value).unwrap_or(record) } else { record }
}

/// Text that comes in pieces, any of which may end in the middle of a secret.
#[derive(Default)]
pub struct Pieces {
    held: String,
}

impl Pieces {
    /// As much as is safe to show now.
    pub fn push(&mut self, piece: &str) -> String {
        let mut ready = text(&(self.finish() + piece)).into_owned();
        let known = known();
        let from =
            ready.ceil_char_boundary(ready.len().saturating_sub(known.first().map_or(0, |(value, _)| value.len())));
        let starts = ready[from..].char_indices().map(|(offset, _)| from + offset);
        let open = starts.into_iter().find(|start| known.iter().any(|(value, _)| value.starts_with(&ready[*start..])));
        self.held = ready.split_off(open.unwrap_or(ready.len()));
        ready
    }

    pub fn finish(&mut self) -> String {
        std::mem::take(&mut self.held)
    }
}
