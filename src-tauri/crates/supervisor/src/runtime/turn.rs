//! What a protocol says and reports in the course of a turn. It does no I/O: `converse` carries it out.

use std::collections::{BTreeMap, BTreeSet};

use reeve_contracts::{
    ApiError, EntryBody, FileEdit, Level, Millis, Quota, Result, Sender, Subject, ToolKind, ToolStatus,
};
use serde_json::Value;

use super::Report;
use super::cli::{Cli, Failure, Payer};
use crate::basics::now;

const MAX_TOOL_OUTPUT: usize = 32 << 10;
const MAX_TOOL_DIFF: usize = 256 << 10;
const MAX_SUMMARY: usize = 8 << 10;
/// A CLI answers a refusal by refreshing its token, which deserves a try; left alone, it tries for minutes.
const MAX_REFUSALS: u32 = 3;
/// A longer wait for a rate limit is the scheduler's, which holds the account's other runs back too.
pub const SHORT_WAIT: Millis = 10_000;

/// The string at a place in a message, or an empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[derive(Clone)]
pub struct Tool {
    pub kind: ToolKind,
    pub name: String,
    pub summary: String,
    pub edits: Vec<FileEdit>,
}

impl Tool {
    pub fn new(kind: ToolKind, name: &str, summary: impl Into<String>) -> Self {
        Self { kind, name: name.into(), summary: summary.into(), edits: Vec::new() }
    }

    pub fn edit(name: &str, edits: Vec<FileEdit>) -> Self {
        let paths: Vec<_> = edits.iter().map(|edit| edit.path.as_str()).collect();
        Self { summary: paths.join(", "), edits, ..Self::new(ToolKind::Edit, name, "") }
    }

    pub fn entry(&self, id: &str, status: ToolStatus, output: &str, exit_code: Option<i32>) -> Report {
        let clipped = |edit: &FileEdit| FileEdit { path: edit.path.clone(), diff: clip(&edit.diff, MAX_TOOL_DIFF) };
        Report::Entry(EntryBody::Tool {
            id: id.into(),
            tool: self.kind,
            name: self.name.clone(),
            summary: clip(&self.summary, MAX_SUMMARY),
            status,
            edits: self.edits.iter().map(clipped).collect(),
            output: (!output.is_empty()).then(|| clip(output, MAX_TOOL_OUTPUT)),
            exit_code,
        })
    }
}

/// Keeps both ends, since an error may be at either.
fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}\n… {} bytes left out …\n{}", &text[..head], tail - head, &text[tail..])
}

#[derive(Default)]
pub struct Turn {
    pub(super) outgoing: Vec<Value>,
    pub(super) reports: Vec<Report>,
    pub(super) outcome: Option<Result<()>>,
    /// Requests that wait for a person.
    pub(super) asked: BTreeSet<String>,
    /// Whether the agent has done something, other than retry, since this was last cleared.
    pub(super) progressed: bool,
    /// The CLI would not exit at the end of its input, so that is not waited for.
    pub(super) lingers: bool,
    pub version: Option<String>,
    /// When the account's limit ends, as far as the provider has said.
    pub reset: Option<Millis>,
    running: BTreeMap<String, Tool>,
    refusals: u32,
}

impl Turn {
    pub fn send(&mut self, message: Value) {
        self.outgoing.push(message);
    }

    pub fn report(&mut self, report: Report) {
        self.progressed = true;
        self.reports.push(report);
    }

    pub fn ready(&mut self, payer: Payer) {
        self.report(Report::Ready { version: self.version.clone(), payer });
    }

    pub fn report_quota(&mut self, windows: impl Iterator<Item = Quota>) {
        let windows: Vec<_> = windows.take(8).collect();
        self.reports.extend((!windows.is_empty()).then_some(Report::Quota(windows)));
    }

    pub fn say(&mut self, id: &str, more: &str) {
        self.stream(EntryBody::Message { id: id.into(), from: Sender::Agent, text: more.into(), attachments: vec![] });
    }

    pub fn think(&mut self, id: &str, more: &str) {
        self.stream(EntryBody::Thinking { id: id.into(), text: more.into() });
    }

    /// Joins a piece of text to the one before it, if that has not left yet.
    fn stream(&mut self, mut piece: EntryBody) {
        (self.progressed, self.refusals) = (true, 0);
        let kind = std::mem::discriminant(&piece);
        let Some((id, more)) = streamed(&mut piece).filter(|(_, more)| !more.is_empty()) else { return };
        if let Some(Report::Entry(last)) = self.reports.last_mut()
            && std::mem::discriminant(last) == kind
            && let Some((_, text)) = streamed(last).filter(|(last, _)| *last == id)
        {
            return text.push_str(more);
        }
        self.reports.push(Report::Entry(piece));
    }

    /// Whether all that waits is text, which may gather for a moment longer.
    pub(super) fn only_streams(&self) -> bool {
        let is_text = |report| matches!(report, &Report::Entry(EntryBody::Message { .. } | EntryBody::Thinking { .. }));
        self.reports.iter().all(is_text)
    }

    /// Whether it may be a person's turn to speak: a tool of Reeve's can wait for one too.
    pub(super) fn waits(&self) -> bool {
        let is_reeves = |(id, tool): (&String, &Tool)| {
            tool.kind == ToolKind::Other && [id, &tool.name].iter().any(|name| name.contains(crate::handoff::SERVER))
        };
        !self.asked.is_empty() || self.running.iter().any(is_reeves)
    }

    pub fn begin_tool(&mut self, id: &str, tool: Tool) {
        self.refusals = 0;
        self.report(tool.entry(id, ToolStatus::Running, "", None));
        self.running.insert(id.into(), tool);
    }

    pub fn tool(&mut self, id: &str) -> Option<&mut Tool> {
        self.running.get_mut(id)
    }

    pub fn end_tool(&mut self, id: &str, failed: bool, output: &str, exit_code: Option<i32>) {
        if let Some(tool) = self.running.remove(id) {
            self.report(tool.entry(id, if failed { ToolStatus::Failed } else { ToolStatus::Done }, output, exit_code));
        }
    }

    pub fn ask(&mut self, request: String, subject: Subject, reason: &str) {
        self.ask_about(request, subject, reason, false);
    }

    pub fn ask_about(&mut self, request: String, subject: Subject, reason: &str, sensitive: bool) {
        self.asked.insert(request.clone());
        let reason = Some(reason.into()).filter(|_| !reason.is_empty());
        self.report(Report::Ask { request, subject, reason, sensitive });
    }

    pub fn warn(&mut self, text: &str) {
        self.reports.push(Report::Entry(EntryBody::Notice { level: Level::Warning, text: clip(text, MAX_SUMMARY) }));
    }

    pub fn withdraw(&mut self, request: &str) {
        if self.asked.remove(request) {
            self.report(Report::Withdrawn { request: request.into() });
        }
    }

    /// A model call failed, and the CLI will try again.
    pub fn retrying(&mut self, cli: &Cli, failure: Failure, message: &str) {
        self.refusals = if failure == Failure::Other { 0 } else { self.refusals + 1 };
        let is_long = failure == Failure::Limit && self.reset.is_some_and(|reset| reset > now() + SHORT_WAIT);
        if self.refusals >= MAX_REFUSALS || is_long {
            return self.fail(cli, failure, message);
        }
        self.warn(&format!("{} is trying again: {message}", cli.label));
    }

    pub fn fail(&mut self, cli: &Cli, failure: Failure, message: &str) {
        self.fail_with(failure, cli.error(failure, message));
    }

    pub fn fail_with(&mut self, failure: Failure, error: ApiError) {
        if failure == Failure::Limit && self.outcome.is_none() {
            self.reports.push(Report::Limited { reset: self.reset });
        }
        self.end(Err(error));
    }

    /// The first outcome stands.
    pub fn end(&mut self, outcome: Result<()>) {
        self.outcome.get_or_insert(outcome);
    }

    /// Once the process has gone, nothing may still look as if it ran or waited.
    pub(super) fn close(&mut self) {
        for id in self.running.keys().cloned().collect::<Vec<_>>() {
            self.end_tool(&id, true, "Stopped when the turn ended.", None);
        }
        for request in self.asked.clone() {
            self.withdraw(&request);
        }
    }
}

/// The id and the text of an item that comes in pieces.
pub fn streamed(entry: &mut EntryBody) -> Option<(&String, &mut String)> {
    match entry {
        EntryBody::Message { id, text, .. } | EntryBody::Thinking { id, text } | EntryBody::Output { id, text } => {
            Some((id, text))
        }
        _ => None,
    }
}
