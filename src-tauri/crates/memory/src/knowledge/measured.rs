//! What Reeve records itself. Each run leaves a report, and the pages here cite the reports' lines.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use reeve_contracts::{
    CheckKind, CheckStatus, Citation, CitationKind, FailureKind, MemoryPage, Millis, Operation, OperationId,
    PageAuthor, PageKind, Provenance, Result, Status,
};

use super::{Knowledge, MAX_CITATIONS, Snapshot, TERM};
use crate::DAY;
use crate::files::Scanner;
use crate::gate::{Claim, alike};
use crate::text::{self, brief};

/// Begins the title of a roll-up.
const SUMMARY: &str = "Runs of ";
const COMMANDS: &str = "Commands that work";
const FLAKY_TESTS: &str = "Flaky tests";
const COMMENTS: &str = "Review comments that recur";
const MAX_PAGE_BYTES: usize = 4 << 10;
const MAX_LINE_BYTES: usize = 300;
const MAX_REPORT_LINES: usize = 200;
/// The most observations of a kind that a page is made from.
const RECENT: u32 = 2000;
const REPORT_TERM: Millis = 180 * DAY;
const DAY_TERM: Millis = 30 * DAY;

const RUN: &str = "run";
const COMMAND: &str = "command";
const FLAKY: &str = "flaky";
const COMMENT: &str = "comment";

struct Observation {
    report: String,
    line: u32,
    text: String,
    at: Millis,
}

/// Whether this is the name of a day's or a week's roll-up.
pub fn is_summary(name: &str) -> bool {
    let period = name.strip_prefix(&text::name(SUMMARY)).and_then(|rest| rest.get(1..5));
    period.is_some_and(|year| year.bytes().all(|digit| digit.is_ascii_digit()))
}

/// Whether Reeve keeps the page of this name, or will once it has something to say there.
pub(crate) fn is_measured(name: &str) -> bool {
    is_summary(name) || [COMMANDS, FLAKY_TESTS, COMMENTS].iter().any(|title| text::name(title) == name)
}

fn report_path(operation: &OperationId) -> String {
    format!("runs/{operation}.md")
}

fn date(at: Millis, format: &str) -> String {
    let time = Timestamp::from_millisecond(at as i64).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

/// Its lines, each with the kind of observation that it is, if any.
fn report(run: &Operation) -> Vec<(Option<&'static str>, String)> {
    let (landed, stat) = (run.status == Status::Landed, run.change().map(|it| it.stat).unwrap_or_default());
    let mut lines = vec![
        (Some(RUN), format!("{}: {} ({}, run {})", run.status, run.title, run.profile, run.id)),
        (None, format!("On {}, it changed {} files: +{} -{}.", run.target, stat.files, stat.added, stat.removed)),
    ];
    lines.extend(run.failure.iter().map(|failure| (None, format!("It failed with `{}`.", failure.code))));
    // Like a proposal, an agent's words reach others only with its change. A test's name may be its words too.
    for check in run.verdict.iter().filter(|_| landed).flat_map(|verdict| &verdict.checks) {
        if check.status == CheckStatus::Passed && check.kind != CheckKind::Hook {
            lines.push((Some(COMMAND), format!("`{}` passed", check.run.trim())));
        }
        let failures = check.tests.iter().flat_map(|tests| &tests.failures);
        let mut flaky: Vec<_> = failures.filter(|it| it.kind == FailureKind::Flaky).map(|it| &it.name).collect();
        flaky.extend((check.status == CheckStatus::Flaky && check.tests.is_none()).then_some(&check.name));
        lines.extend(flaky.iter().map(|name| (Some(FLAKY), format!("`{name}` failed, and passed on another try"))));
    }
    let said = run.handoffs.iter().rev().find_map(|handoff| handoff.report.as_ref()).filter(|_| landed);
    lines.extend(said.map(|report| (None, format!("In the agent's own words: {}", report.summary))));
    lines
}

impl Knowledge {
    /// When the last run ended that has a report.
    pub fn recorded_until(&self) -> Result<Millis> {
        Ok(self.db.number("SELECT max(at) FROM observations WHERE kind = ?", [RUN])? as Millis)
    }

    pub fn has_recorded(&self, operation: &OperationId, ended_at: Millis) -> Result<bool> {
        let sql = "SELECT count(*) FROM documents WHERE key = ? AND at >= ?";
        Ok(self.db.number(sql, (report_path(operation), ended_at as i64))? > 0)
    }

    pub fn record_runs(&self, runs: &[Operation], scan: Scanner, now: Millis) -> Result<()> {
        self.db.together(|| {
            for run in runs {
                self.put_report(report_path(&run.id), report(run), scan, run.status_at)?;
            }
            self.forget_old(now)?;
            let commands = tally(self.observations(COMMAND, now)?);
            self.put_tally(COMMANDS, "Reeve ran these on changes that then landed.", commands, 1, now)?;
            let flaky = tally(self.observations(FLAKY, now)?);
            self.put_tally(FLAKY_TESTS, "Reeve saw these fail and pass on the same tree.", flaky, 1, now)?;
            self.roll_up(runs, "%Y-%m-%d", DAY_TERM, now)?;
            self.roll_up(runs, "%G week %V", REPORT_TERM, now)
        })
    }

    /// Comments that a person has sent to a run's agent.
    pub fn record_comments(&self, run: &OperationId, comments: &[String], scan: Scanner, now: Millis) -> Result<()> {
        let path = format!("runs/{run}-review.md");
        let earlier = self.source(&path)?.unwrap_or_default().1;
        let lines = earlier.lines().map(String::from).chain(comments.iter().cloned());
        self.db.together(|| {
            self.put_report(path, lines.map(|line| (Some(COMMENT), line)).collect(), scan, now)?;
            let mut groups = Vec::<(Claim, Vec<Observation>)>::new();
            for comment in self.observations(COMMENT, now)? {
                let claim = Claim::of(&comment.text);
                match groups.iter_mut().find(|(other, _)| alike(&claim, other)) {
                    Some((_, group)) => group.push(comment),
                    None => groups.push((claim, vec![comment])),
                }
            }
            let groups = groups.into_iter().map(|(_, group)| group).collect();
            self.put_tally(COMMENTS, "People said these to more than one run.", groups, 2, now)
        })
    }

    fn put_report(&self, path: String, lines: Vec<(Option<&str>, String)>, scan: Scanner, at: Millis) -> Result<()> {
        self.db.execute("DELETE FROM observations WHERE report = ?", [&path])?;
        self.drop_document(&path, None)?;
        let mut text = String::new();
        for ((kind, line), number) in lines.into_iter().take(MAX_REPORT_LINES).zip(1u32..) {
            let (kind, line) = match scan(&line) {
                Some(_) => (kind.filter(|kind| *kind == RUN), "(left out, since it held a secret)".into()),
                None => (kind, brief(&line, if kind.is_some() { MAX_LINE_BYTES } else { 2000 })),
            };
            if let Some(kind) = kind {
                let row = (&path, number, kind, &line, at as i64);
                self.db.execute("INSERT INTO observations VALUES (?, ?, ?, ?, ?)", row)?;
            }
            text += &format!("{line}\n");
        }
        self.put_snapshot(&Snapshot::new(path, text), "", at).map(drop)
    }

    fn forget_old(&self, now: Millis) -> Result<()> {
        let sql = "DELETE FROM observations WHERE at < ? RETURNING report";
        let reports: BTreeSet<String> =
            self.db.values(sql, [now.saturating_sub(REPORT_TERM) as i64])?.into_iter().collect();
        self.drop_sources(&Vec::from_iter(reports))?;
        let sql =
            "SELECT name FROM pages WHERE body ->> '$.provenance.author' = 'reeve' AND body ->> 'expires_at' <= ?";
        self.db.values::<String>(sql, [now as i64])?.iter().try_for_each(|name| self.drop_page(name))
    }

    /// Those of the last term, newest first.
    fn observations(&self, kind: &str, now: Millis) -> Result<Vec<Observation>> {
        let sql = "SELECT report, line, text, at FROM observations WHERE kind = ? AND at > ?
                   ORDER BY at DESC, rowid DESC LIMIT ?";
        self.db.rows(sql, (kind, now.saturating_sub(TERM) as i64, RECENT), |row| {
            let (report, line, text, at): (String, u32, String, i64) = row.try_into()?;
            Ok(Observation { report, line, text, at: at as Millis })
        })
    }

    /// A page of what at least `least` runs have in common, the commonest first.
    fn put_tally(
        &self,
        title: &str,
        head: &str,
        groups: Vec<Vec<Observation>>,
        least: usize,
        now: Millis,
    ) -> Result<()> {
        let counted = groups.iter().filter_map(|group| {
            Some((group.iter().map(|it| &it.report).collect::<HashSet<_>>().len(), group.first()?))
        });
        let mut counted: Vec<_> = counted.filter(|(runs, _)| *runs >= least).collect();
        counted.sort_by_key(|(runs, _)| std::cmp::Reverse(*runs));
        let rows = counted.into_iter().map(|(runs, last)| (format!("{} (runs: {runs})", last.text), last));
        self.put_own(title, PageKind::Measured, head, rows.collect(), TERM, now)
    }

    /// A summary of each period, as `format` names it, in which one of these runs ended.
    fn roll_up(&self, runs: &[Operation], format: &str, term: Millis, now: Millis) -> Result<()> {
        let all = self.observations(RUN, now)?;
        for period in runs.iter().map(|run| date(run.status_at, format)).collect::<BTreeSet<_>>() {
            let within: Vec<_> = all.iter().filter(|run| date(run.at, format) == period).collect();
            let count =
                |status: Status| within.iter().filter(|run| run.text.starts_with(&format!("{status}:"))).count();
            let [landed, completed, failed] = [Status::Landed, Status::Completed, Status::Failed].map(count);
            let head = format!("{landed} landed, {completed} changed nothing and {failed} failed.");
            let rows = within.into_iter().map(|run| (run.text.clone(), run)).collect();
            self.put_own(&format!("{SUMMARY}{period}"), PageKind::Summary, &head, rows, term, now)?;
        }
        Ok(())
    }

    /// As many rows as its size allows. A page of that name that another has written is left alone.
    fn put_own(
        &self,
        title: &str,
        kind: PageKind,
        head: &str,
        rows: Vec<(String, &Observation)>,
        term: Millis,
        now: Millis,
    ) -> Result<()> {
        let name = text::name(title);
        let earlier = self.page(&name, now)?;
        let Some(at) = rows.iter().map(|(_, seen)| seen.at).max() else { return Ok(()) };
        if earlier.as_ref().is_some_and(|page| page.provenance.author != PageAuthor::Reeve) {
            return Ok(());
        }
        let (mut body, mut citations) = (format!("{head}\n\n"), Vec::new());
        for (index, (row, seen)) in rows.iter().enumerate() {
            let more = format!("- and {} more\n", rows.len() - index);
            if body.len() + row.len() + 3 + more.len() > MAX_PAGE_BYTES {
                body += &more;
                break;
            }
            body += &format!("- {row}\n");
            let (path, quote, start, end) = (seen.report.clone(), seen.text.clone(), seen.line, seen.line);
            citations.push(Citation { kind: CitationKind::Source, path, quote, start, end, ..Citation::default() });
        }
        citations.truncate(MAX_CITATIONS);
        let provenance = Provenance { author: PageAuthor::Reeve, at, ..Provenance::default() };
        let (title, pinned) = (title.into(), earlier.is_some_and(|page| page.pinned));
        let expires_at = (!pinned).then_some(at + term);
        self.put_page(&MemoryPage {
            name,
            title,
            kind,
            body,
            citations,
            provenance,
            pinned,
            expires_at,
            ..Default::default()
        })
    }
}

/// Those with the same text together.
fn tally(observations: Vec<Observation>) -> Vec<Vec<Observation>> {
    let mut groups = BTreeMap::<String, Vec<Observation>>::new();
    for observation in observations {
        groups.entry(observation.text.clone()).or_default().push(observation);
    }
    groups.into_values().collect()
}
