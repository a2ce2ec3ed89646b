//! What a person sees while they wait: lines that stay, above a spinner that says what is happening now.

use std::collections::HashSet;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reeve_client::Stream;
use reeve_contracts::commands::{FollowTranscript, ReadTranscript};
use reeve_contracts::{CheckRun, CheckStatus, OperationId, Result, TranscriptPage};

use crate::output;
use crate::session::{Session, ended_early};
use crate::view::{self, transcript::Printer};

/// Shows nothing under `--json`, and no spinner unless stderr is a terminal.
pub struct Progress {
    silent: bool,
    spinner: Option<ProgressBar>,
    /// The checks that had a line when they were last looked at, each with its status unless it had ended.
    reported: HashSet<(String, String, Option<CheckStatus>)>,
}

impl Progress {
    pub fn new(session: &Session) -> Self {
        Self { silent: session.json, spinner: None, reported: HashSet::new() }
    }

    pub fn now(&mut self, text: String) {
        if self.silent {
            return;
        }
        let spinner = self.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner:.cyan} {wide_msg} {elapsed:.dim}");
            let spinner = ProgressBar::new_spinner().with_style(style.unwrap_or(ProgressStyle::default_spinner()));
            if !spinner.is_hidden() {
                spinner.enable_steady_tick(Duration::from_millis(100));
            }
            spinner
        });
        spinner.set_message(text);
    }

    pub fn lines(&self, lines: &[String]) {
        match &self.spinner {
            _ if self.silent || lines.is_empty() => {}
            Some(spinner) => spinner.suspend(|| output::note(&lines.join("\n"))),
            None => output::note(&lines.join("\n")),
        }
    }

    pub fn is_shown(&self) -> bool {
        self.spinner.as_ref().is_some_and(|spinner| !spinner.is_hidden())
    }

    /// The lines for the checks that have ended since the last call; with no spinner, also for those that have
    /// begun to wait, or begun and will take a while.
    pub fn ended(&mut self, checks: &[CheckRun]) -> Vec<String> {
        let has_spinner = self.is_shown();
        let ended = checks.iter().filter(|check| match check.status {
            CheckStatus::Pending => !has_spinner && check.note.is_some(),
            CheckStatus::Running => !has_spinner && view::verdict::estimate(check).is_some(),
            _ => true,
        });
        let stage = |check: &CheckRun| match check.status {
            CheckStatus::Pending | CheckStatus::Running | CheckStatus::Deferred => Some(check.status),
            _ => None,
        };
        let key = |check: &CheckRun| (check.name.clone(), check.run.clone(), stage(check));
        let fresh = ended.clone().filter(|check| !self.reported.contains(&key(check)));
        let lines = fresh.map(|check| format!("  {}", view::check(check))).collect();
        self.reported = ended.map(key).collect();
        lines
    }

    /// Takes the spinner away, until the next [`Self::now`].
    pub fn clear(&mut self) {
        if let Some(spinner) = self.spinner.take() {
            spinner.finish_and_clear();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

/// A run's transcript as it is written.
pub struct Transcript {
    pages: Stream<TranscriptPage>,
    read: u64,
    pub printer: Printer,
}

impl Transcript {
    pub async fn follow(session: &Session, operation: &OperationId, from: u64) -> Result<Self> {
        let pages = session.stream(FollowTranscript { operation: operation.clone(), from }).await?;
        Ok(Self { pages, read: from, printer: Printer::default() })
    }

    /// The offset up to which it has been written.
    pub async fn end(session: &Session, operation: &OperationId) -> Result<u64> {
        Ok(session.client.call(ReadTranscript { operation: operation.clone(), before: None }).await?.end)
    }

    pub async fn next(&mut self) -> Result<TranscriptPage> {
        let page = self.pages.next().await?.ok_or_else(ended_early)?;
        self.read = page.end;
        Ok(page)
    }

    /// `None` once everything before `end` has been read.
    pub async fn next_before(&mut self, end: u64) -> Result<Option<TranscriptPage>> {
        if self.read < end { self.next().await.map(Some) } else { Ok(None) }
    }
}
