//! What a run's permission mode makes of an agent's request.

use std::path::Path;

use reeve_contracts::{Answer, EntryBody, FileEdit, HandoffReport, Operation, Permissions, Sender, Subject};
use reeve_core::operation::{grant, is_granted, is_planning};
use reeve_verifiers::{command_patterns, is_ordinary_path};
use serde_json::Value;

const MAX_PLAN_BYTES: usize = 64 << 10;

const PLANNING: &str = "\n\nYou are in plan mode: the worktree is read-only until the user has approved your plan. \
    Investigate, change nothing, and end your turn with the whole plan in Markdown: what you will change, where, and \
    how it will be tested. You will then be told to carry it out, or what to revise.";

pub enum Ruling {
    /// A person must answer, and may have these patterns remembered.
    Ask(Vec<String>),
    Answer(Answer),
    Plan(String),
}

/// What to add to the agent's instructions.
pub fn guidance(operation: &Operation) -> &'static str {
    if is_planning(operation) { PLANNING } else { "" }
}

pub fn rule(operation: &Operation, subject: &Subject) -> Ruling {
    let allow = Ruling::Answer(Answer::Allow);
    match (operation.permissions, subject) {
        (_, Subject::Plan { text }) if is_planning(operation) => Ruling::Plan(clip(text).into()),
        // It has chosen to plan by itself, and leaving that changes nothing of what it may do.
        (_, Subject::Plan { .. }) => allow,
        _ if grant(subject).is_none() => Ruling::Ask(Vec::new()),
        (Permissions::Auto, _) => allow,
        (Permissions::Plan, Subject::Edit { .. }) => Ruling::Answer(Answer::Deny {
            reason: Some("Nothing may be changed until a plan has been approved.".into()),
        }),
        // The sandbox keeps a command from writing. Nothing holds a tool that acts elsewhere, so that asks.
        (Permissions::Plan, Subject::Command { .. }) if !operation.unconfined => allow,
        (mode, _) => {
            let mut patterns = if mode == Permissions::Smart { patterns(subject) } else { Vec::new() };
            patterns.sort();
            patterns.dedup();
            if is_granted(&operation.grants, subject, &patterns) {
                return allow;
            }
            patterns.retain(|pattern| !operation.grants.contains(pattern));
            Ruling::Ask(patterns)
        }
    }
}

/// Empty for a tool whose arguments mean nothing to Reeve.
fn patterns(subject: &Subject) -> Vec<String> {
    match subject {
        Subject::Command { command, cwd } => {
            let moving = cwd.as_ref().map(|cwd| format!("cd {} && ", shell_words::quote(cwd)));
            let line = moving.unwrap_or_default() + command;
            command_patterns(&line).unwrap_or_else(|| vec![format!("command:{line}")])
        }
        Subject::Edit { files } => files.iter().map(edit_pattern).collect(),
        Subject::Tool { name, input } => fetch_pattern(name, input).into_iter().collect(),
        _ => Vec::new(),
    }
}

fn edit_pattern(FileEdit { path, .. }: &FileEdit) -> String {
    match Path::new(path).parent().and_then(Path::to_str).filter(|_| is_ordinary_path(path)) {
        Some("") => "edit:./*".into(),
        Some(folder) => format!("edit:{folder}/*"),
        None => format!("file:{path}"),
    }
}

fn fetch_pattern(name: &str, input: &str) -> Option<String> {
    let tool = name.split_whitespace().next()?.to_lowercase().replace('_', "");
    let input: Value = serde_json::from_str(input).ok().filter(|_| ["fetch", "webfetch"].contains(&&*tool))?;
    let origin = url::Url::parse(input["url"].as_str()?).ok()?.origin();
    origin.is_tuple().then(|| format!("fetch:{}/*", origin.ascii_serialization()))
}

fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_PLAN_BYTES)]
}

/// The agent's latest message, or a program's output.
#[derive(Default)]
pub struct LastWords {
    id: String,
    text: String,
}

impl LastWords {
    pub fn hear(&mut self, entry: &EntryBody) {
        let (EntryBody::Message { id, text, from: Sender::Agent, .. } | EntryBody::Output { id, text }) = entry else {
            return;
        };
        if self.id != *id {
            *self = Self { id: id.clone(), text: String::new() };
        }
        if self.text.len() < MAX_PLAN_BYTES {
            self.text += text;
        }
    }

    /// Agents put a plan in either place, so both are shown.
    pub fn as_plan(&self, report: Option<HandoffReport>) -> String {
        let said = self.text.trim();
        let summary = report.map(|report| report.summary).filter(|summary| !said.contains(summary.trim()));
        match clip(format!("{}\n\n{said}", summary.unwrap_or_default()).trim()) {
            "" => "The agent ended its turn and stated no plan.".into(),
            plan => plan.into(),
        }
    }
}
