//! What each tab says of the selected run.

use reeve_contracts::commands::{GetBudget, GetPatch, GetSpend};
use reeve_contracts::{Instance, Measure, Operation, Result, Status, Subject, Usage, Workspace};
use reeve_core::{amounts, budget};

use super::log::Log;
use super::{offers, styled};
use crate::input;
use crate::session::Session;
use crate::view::text::{bold, count, dim, line, table};
use crate::view::{self, approval, sections, short};

const MAX_DIFF_LINES: usize = 20_000;
const MAX_DIFF_BYTES: usize = 2 << 20;
const SPEND_DAYS: u32 = 7;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Conversation,
    Tools,
    Approvals,
    Diff,
    Usage,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Conversation, Self::Tools, Self::Approvals, Self::Diff, Self::Usage];

    pub fn name(self) -> &'static str {
        match self {
            Self::Conversation => "Conversation",
            Self::Tools => "Tools",
            Self::Approvals => "Approvals",
            Self::Diff => "Diff",
            Self::Usage => "Usage",
        }
    }

    /// Whether it is a log, which keeps to its end.
    pub fn tails(self) -> bool {
        matches!(self, Self::Conversation | Self::Tools)
    }
}

/// The request that the keys answer, or the verdict that they act on. Empty if nothing is asked.
pub fn asked(run: &Operation) -> String {
    match offers::request(run) {
        Some(request) => approval::details(request),
        None if run.status == Status::Review => verdict(run),
        None => String::new(),
    }
}

/// Differs whenever [`asked`] is about something else, even if it reads the same.
pub fn identity(run: &Operation) -> String {
    let checkpoint = run.verdict.as_ref().map(|verdict| format!("{} {}", verdict.checkpoint, verdict.at));
    offers::request(run).map(|request| request.id.to_string()).or(checkpoint).unwrap_or_default()
}

fn verdict(run: &Operation) -> String {
    run.verdict.as_ref().map(view::verdict::whole).unwrap_or_default()
}

/// What follows [`asked`] on its tab.
pub fn approvals(run: &Operation, log: &Log) -> String {
    let titled = |title: &str, lines: Vec<String>| match lines.is_empty() {
        true => String::new(),
        false => format!("{}\n{}", bold(title), lines.join("\n")),
    };
    let later = run.approvals.iter().filter(|it| !matches!(it.subject, Subject::Landing { .. })).skip(1);
    let quiet = asked(run).is_empty();
    sections([
        if quiet { dim("Nothing is asked of you.") } else { String::new() },
        if quiet { verdict(run) } else { String::new() },
        titled("Asked next", later.map(|it| format!("  {}", approval::summary(&it.subject))).collect()),
        titled("Entrants", view::verdict::entrants(run).lines().map(String::from).collect()),
        titled("Allowed for this run", run.grants.iter().map(|grant| format!("  {}", line(grant))).collect()),
        titled("Answered", log.answers.iter().cloned().collect()),
    ])
}

/// The lines of a tab that has to be asked for.
pub async fn fetch(session: &Session, tab: Tab, run: &Operation, workspaces: &[Workspace]) -> Result<Vec<String>> {
    let text = if tab == Tab::Diff { diff(session, run).await? } else { usage(session, run, workspaces).await? };
    Ok(styled::lines(&text))
}

async fn diff(session: &Session, run: &Operation) -> Result<String> {
    let patch = input::decode(&session.client.call(GetPatch { operation: run.id.clone() }).await?.data)?;
    if patch.is_empty() {
        return Ok(dim("Nothing has changed."));
    }
    let text = String::from_utf8_lossy(&patch[..patch.len().min(MAX_DIFF_BYTES)]);
    let shown: String = text.split_inclusive('\n').take(MAX_DIFF_LINES).collect();
    let cut = patch.len() > MAX_DIFF_BYTES || shown.len() < text.len();
    let rest = format!("The diff goes on. `reeve diff {}` prints all of it.", short(run.id.as_str()));
    Ok(sections([view::patch(&shown), if cut { view::warning(&rest) } else { String::new() }]))
}

async fn usage(session: &Session, run: &Operation, workspaces: &[Workspace]) -> Result<String> {
    let gauges = session.client.call(GetBudget { operation: run.id.clone() }).await?;
    let spend = session.client.call(GetSpend { days: Some(SPEND_DAYS) }).await?;
    let row = |name: String, usage: Usage, worked_ms: u64| {
        let tokens = [usage.input_tokens, usage.cached_tokens, usage.output_tokens];
        let about = if usage.cost_usd.is_none() { "~" } else { "" };
        let cost = budget::cost(usage).map(|usd| format!("{about}{}", amounts::show(Measure::Usd, usd)));
        let rest = [cost.unwrap_or("unknown".into()), amounts::show(Measure::Time, worked_ms as f64)];
        let tokens = tokens.map(|n| if tokens == [0; 3] { dim("-") } else { n.to_string() });
        [format!("  {name}")].into_iter().chain(tokens).chain(rest).collect::<Vec<_>>()
    };
    let name = |it: &Instance| {
        format!("{}{}", line(&it.profile), it.model.iter().map(|it| dim(format!(" {}", line(it)))).collect::<String>())
    };
    let mut rows = vec![Vec::from(["  AGENT", "IN", "CACHED", "OUT", "COST", "WORKED"].map(dim))];
    rows.extend(run.instances.iter().map(|it| row(name(it), it.usage, it.worked_ms)));
    if run.instances.len() != 1 || !run.children.is_empty() {
        rows.push(row(bold("In all"), run.usage, run.instances.iter().map(|it| it.worked_ms).sum()));
    }
    let limits = if gauges.is_empty() { dim("  No limit applies to it.") } else { view::budget::gauges(&gauges) };
    Ok(sections([
        format!("{} {}\n{}", bold("This run:"), count(run.instances.len(), "instance"), table(&rows)),
        limits,
        view::spend::report(&spend, workspaces),
    ]))
}
