use std::collections::HashSet;

use reeve_contracts::{Answer, Entry, EntryBody, Level, Sender, Subject, ToolKind, ToolStatus};

use super::text::{block, bold, cyan, dim, hanging, indent, line, printed, red, tail, yellow};
use super::{approval, decision, flow};

/// Text with no line feed is held back only up to here.
const MAX_HELD_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Voice {
    Message(Sender),
    Thinking,
    Output,
}

/// Turns entries into whole lines. Text arrives in pieces, so the end of a line may be held back.
#[derive(Clone, Default)]
pub struct Printer {
    /// Leave out what the watcher knows or does not need: their own words, thinking and successful tools' output.
    pub brief: bool,
    /// Notices that the watcher has been given already.
    pub told: Vec<String>,
    item: Option<(Voice, String)>,
    held: String,
    running_tools: HashSet<String>,
    lines: Vec<String>,
}

impl Printer {
    pub fn push(&mut self, entries: Vec<Entry>) -> Vec<String> {
        entries.into_iter().for_each(|entry| self.entry(entry.body));
        std::mem::take(&mut self.lines)
    }

    pub fn flush(&mut self) -> Vec<String> {
        self.release(self.held.len());
        std::mem::take(&mut self.lines)
    }

    fn entry(&mut self, body: EntryBody) {
        match body {
            EntryBody::Message { id, from, text, attachments } => {
                let text = if self.brief && from == Sender::Reeve { tail(&text, 20) + "\n" } else { text };
                self.text(Voice::Message(from), id, &text);
                attachments.iter().for_each(|it| self.line(dim(format!("  attached {}", line(&it.name)))));
            }
            EntryBody::Thinking { id, text } => self.text(Voice::Thinking, id, &text),
            EntryBody::Output { id, text } => self.text(Voice::Output, id, &text),
            EntryBody::Tool { id, tool, name, summary, status, output, exit_code, .. } => {
                if !self.running_tools.remove(&id) {
                    let name = if tool == ToolKind::Command { "$".into() } else { line(&name) };
                    let width = if self.brief { 200 } else { usize::MAX };
                    self.line(format!("  {} {}", cyan(name), console::truncate_str(&line(&summary), width, "…")));
                }
                let failed = status == ToolStatus::Failed;
                if status == ToolStatus::Running {
                    self.running_tools.insert(id);
                } else if failed || !self.brief && tool == ToolKind::Command {
                    let output = tail(&printed(&output.unwrap_or_default()), if self.brief { 5 } else { 20 });
                    indent(&output, "    ").lines().for_each(|text| self.line(dim(text)));
                }
                if failed {
                    self.line(red(exit_code.map_or("    failed".into(), |code| format!("    failed, exit {code}"))));
                }
            }
            EntryBody::Answered { mut subject, answer, .. } => {
                if let (Subject::Budget { proposed, .. }, Answer::Raise { limit }) = (&mut subject, &answer) {
                    *proposed = *limit;
                }
                let subject = approval::summary(&subject);
                self.line(yellow(match answer {
                    Answer::Allow | Answer::Raise { .. } => format!("Allowed: {subject}"),
                    Answer::Proceed { permissions } => format!("Allowed, in {permissions} mode: {subject}"),
                    Answer::AllowForRun => format!("Allowed for this run: {subject}"),
                    Answer::Deny { reason: None } => format!("Denied: {subject}"),
                    Answer::Deny { reason: Some(reason) } => format!("Denied: {subject} ({})", line(&reason)),
                    Answer::Reply { answers } => format!("{subject} {}", line(&answers.join("; "))),
                }));
            }
            EntryBody::Checkpoint { number, commit } => {
                self.line(dim(format!("Checkpoint {number} ({})", commit.short())))
            }
            EntryBody::Verdict { decision: it, risk, summary } => {
                self.line(format!("{} {}, risk {risk}. {}", bold("Verdict:"), decision(it), line(&summary)));
            }
            EntryBody::Step { step, step_kind, edge, role, profile } => self.line(format!(
                "\n{} {}",
                cyan("▶"),
                flow::step(&step, step_kind, edge, role.as_ref().zip(profile.as_ref()))
            )),
            EntryBody::Handoff { handoff } => self.line(flow::handoff(&handoff)),
            // The outcome that follows says why the run failed.
            EntryBody::Notice { level: Level::Error, .. } if self.brief => {}
            EntryBody::Notice { text, .. } if self.told.contains(&text) => {}
            EntryBody::Notice { level, text } => self.line(match level {
                Level::Info => dim(hanging(&text)),
                Level::Warning => yellow(hanging(&text)),
                Level::Error => red(hanging(&text)),
            }),
        }
    }

    fn line(&mut self, text: String) {
        self.release(self.held.len());
        self.lines.push(text);
    }

    fn text(&mut self, voice: Voice, id: String, text: &str) {
        let item = Some((voice, id));
        if self.item != item {
            self.release(self.held.len());
            self.item = item;
        }
        if self.brief && matches!(voice, Voice::Thinking | Voice::Message(Sender::Person)) {
            return;
        }
        self.held.push_str(text);
        let whole = self.held.rfind('\n').map_or(0, |at| at + 1);
        self.release(if self.held.len() - whole > MAX_HELD_BYTES { self.held.len() } else { whole });
    }

    /// Every line carries its speaker's mark, so that an agent cannot pass its words off as Reeve's.
    fn release(&mut self, bytes: usize) {
        let Some((voice, _)) = self.item else { return };
        let text: String = self.held.drain(..bytes).collect();
        self.lines.extend(text.lines().map(|text| match voice {
            Voice::Message(Sender::Person) => format!("{} {}", cyan(">"), bold(block(text))),
            Voice::Message(Sender::Reeve) => format!("{} {}", yellow(">"), dim(printed(text))),
            Voice::Message(Sender::Agent) => format!("{} {}", dim("│"), block(text)),
            Voice::Thinking => dim(format!("│ {}", block(text))),
            Voice::Output => format!("{} {}", dim("│"), printed(text)),
        }));
    }
}
