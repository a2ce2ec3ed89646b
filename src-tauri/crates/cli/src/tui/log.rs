//! One run's transcript, folded into its conversation, its tool log and the answers that it was given.

use std::collections::VecDeque;

use reeve_contracts::{Entry, EntryBody, Millis, Sender, ToolKind, ToolStatus, TranscriptPage};

use super::styled;
use crate::view;
use crate::view::text::{bold, cyan, dim, green, indent, line, printed, red, tail};
use crate::view::transcript::Printer;

/// At this many, the older half goes.
const MAX_LINES: usize = 20_000;
const MAX_CALLS: usize = 500;
const MAX_ANSWERS: usize = 100;
/// Of one call's output, and of each of its edits.
const CALL_LINES: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Told,
    Says,
    Acts,
    Other,
}

struct Call {
    id: String,
    started: Millis,
    lines: Vec<String>,
}

#[derive(Default)]
pub struct Log {
    /// False until the first page.
    pub loaded: bool,
    /// Its beginning is left out.
    pub cut: bool,
    printer: Printer,
    turn: Option<Turn>,
    said: Vec<String>,
    /// The line that is still being written.
    unfinished: Vec<String>,
    calls: VecDeque<Call>,
    /// How many tool calls have ended. Each may have changed the worktree.
    pub ended_calls: u64,
    /// Newest first.
    pub answers: VecDeque<String>,
}

impl Log {
    pub fn push(&mut self, page: TranscriptPage) {
        self.cut |= !self.loaded && page.start > 0;
        self.loaded = true;
        page.entries.into_iter().for_each(|entry| self.entry(entry));
        self.unfinished = self.printer.clone().flush();
        if self.said.len() > MAX_LINES {
            self.said.drain(..self.said.len() - MAX_LINES / 2);
            self.cut = true;
        }
    }

    fn entry(&mut self, entry: Entry) {
        let turn = match &entry.body {
            EntryBody::Message { from: Sender::Person | Sender::Reeve, .. } => Turn::Told,
            EntryBody::Message { .. } | EntryBody::Thinking { .. } | EntryBody::Output { .. } => Turn::Says,
            EntryBody::Tool { .. } | EntryBody::Answered { .. } => Turn::Acts,
            _ => Turn::Other,
        };
        if self.turn.replace(turn).is_some_and(|before| before != turn) {
            self.said.extend(self.printer.flush().into_iter().chain([String::new()]));
        }
        self.call(&entry);
        let answered = matches!(entry.body, EntryBody::Answered { .. });
        let lines = self.printer.push(vec![entry]);
        if answered && let Some(answer) = lines.last() {
            self.answers.push_front(format!("  {}", console::strip_ansi_codes(answer)));
            self.answers.truncate(MAX_ANSWERS);
        }
        self.said.extend(lines.iter().flat_map(|text| styled::lines(text)));
    }

    fn call(&mut self, entry: &Entry) {
        let EntryBody::Tool { id, tool, name, summary, status, edits, output, exit_code, .. } = &entry.body else {
            return;
        };
        let known = self.calls.iter().rposition(|call| call.id == *id);
        let started = known.map_or(entry.at, |at| self.calls[at].started);
        let took = dim(format!("{:.1}s", entry.at.saturating_sub(started) as f64 / 1000.0));
        let (mark, outcome) = match status {
            ToolStatus::Running => (cyan("●"), dim("running")),
            ToolStatus::Done => (green("✓"), took),
            ToolStatus::Failed => (red("✗"), red(exit_code.map_or("failed".into(), |code| format!("exit {code}")))),
        };
        self.ended_calls += u64::from(*status != ToolStatus::Running);
        let name = if *tool == ToolKind::Command { "$".into() } else { line(name) };
        let mut lines = vec![format!("{mark} {} {}  {outcome}", cyan(name), bold(line(summary)))];
        let edits = edits.iter().map(|edit| tail(&view::patch(&edit.diff), CALL_LINES));
        let output = output.iter().filter(|text| !text.is_empty()).map(|text| dim(tail(&printed(text), CALL_LINES)));
        lines.extend(edits.chain(output).flat_map(|text| styled::lines(&indent(&text, "    "))));
        let call = Call { id: id.clone(), started, lines };
        match known {
            Some(at) => self.calls[at] = call,
            None => self.calls.push_back(call),
        }
        if self.calls.len() > MAX_CALLS {
            self.calls.pop_front();
        }
    }

    pub fn conversation(&self) -> impl Iterator<Item = &String> {
        self.said.iter().chain(&self.unfinished)
    }

    pub fn tools(&self) -> impl Iterator<Item = &String> {
        self.calls.iter().flat_map(|call| &call.lines)
    }
}
