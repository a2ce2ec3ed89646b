//! Turns records into text for people. Nothing here reads or writes.

pub mod approval;
pub mod budget;
pub mod cron;
pub mod flow;
pub mod improvement;
pub mod library;
pub mod operation;
pub mod pull;
pub mod sarif;
pub mod spend;
pub mod text;
pub mod transcript;
pub mod verdict;

use std::time::{SystemTime, UNIX_EPOCH};

use reeve_contracts::{
    ApiError, CheckKind, CheckRun, CheckStatus, Decision, DiffStat, Measure, Millis, Status, Workspace, WorkspaceId,
};
use reeve_core::amounts;

use self::text::{block, bold, count, cyan, dim, green, hanging, line, red, yellow};

pub fn error(error: &ApiError) -> String {
    let hint = error.hint.as_ref().map(|text| format!("\n{}", hint(text)));
    format!("{} {}{}", bold(red("error:")), hanging(&error.message), hint.unwrap_or_default())
}

pub fn hint(text: &str) -> String {
    format!("{} {}", cyan("hint:"), block(text))
}

pub fn warning(text: &str) -> String {
    format!("{} {}", bold(yellow("warning:")), hanging(text))
}

/// Empty if no file waits for it.
pub fn needs_trust(files: &[String]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let fact = format!("Until you trust this repository, runs leave out what is asked for in {}.", files.join(", "));
    format!("{}\n{}", yellow(line(&fact)), next(&[("workspace trust".into(), "once you have read that")]))
}

pub fn workspace(workspaces: &[Workspace], id: &WorkspaceId) -> String {
    workspaces.iter().find(|it| it.id == *id).map_or_else(|| short(id.as_str()), |it| line(&it.name))
}

pub fn size(bytes: u64) -> String {
    amounts::show(Measure::Memory, bytes as f64)
}

/// Enough of an id to type.
pub fn short(id: &str) -> String {
    line(id.get(..8).unwrap_or(id))
}

pub fn status(status: Status) -> String {
    match status {
        Status::Queued | Status::Running | Status::Verifying | Status::Landing => cyan(status),
        Status::Blocked | Status::Review | Status::Paused | Status::Interrupted => yellow(status),
        Status::Landed | Status::Completed | Status::Proposed => green(status),
        Status::Failed => red(status),
        Status::Cancelled => dim(status),
    }
}

pub fn decision(decision: Decision) -> String {
    match decision {
        Decision::Commit => green("passed"),
        Decision::NeedsApproval => yellow("needs approval"),
        Decision::NeedsMoreInfo => yellow("needs more information"),
        Decision::SandboxOnly => yellow("needs promotion"),
        Decision::Reject => red("rejected"),
    }
}

pub fn check(check: &CheckRun) -> String {
    let (mark, outcome) = match check.status {
        CheckStatus::Pending => (dim("·"), check.note.as_deref().map_or("waiting".into(), line)),
        CheckStatus::Running => (cyan("●"), "running".into()),
        CheckStatus::Passed => (green("✓"), "passed".into()),
        CheckStatus::Failed => {
            (red("✗"), check.exit_code.map_or("failed".into(), |code| format!("failed, exit {code}")))
        }
        CheckStatus::FailingOnTarget => (yellow("!"), "fails on the target too".into()),
        CheckStatus::Flaky => (yellow("~"), "flaky".into()),
        CheckStatus::TimedOut => (red("✗"), "timed out".into()),
        CheckStatus::NotRun => (dim("-"), "not run".into()),
        CheckStatus::Skipped => (dim("-"), format!("skipped: {}", line(check.note.as_deref().unwrap_or_default()))),
        CheckStatus::Deferred => (dim("·"), "runs at landing".into()),
    };
    let kind = if check.kind == CheckKind::Check { String::new() } else { format!("{} ", check.kind) };
    let tests = check.tests.as_ref().map(|it| format!(", {} of {} tests pass", it.passed, it.passed + it.failed));
    let outcome = outcome + &tests.unwrap_or_default();
    let time = check.duration_ms.map(|ms| format!(", {:.1}s", ms as f64 / 1000.0));
    let time = time.or_else(|| verdict::estimate(check)).unwrap_or_default();
    format!("{mark} {kind}{}  {}", line(&check.name), dim(format!("{outcome}{time}")))
}

pub fn lines_changed(added: u32, removed: u32) -> String {
    format!("{} {}", green(format!("+{added}")), red(format!("-{removed}")))
}

pub fn stat(stat: DiffStat) -> String {
    format!("{}, {}", count(stat.files as usize, "file"), lines_changed(stat.added, stat.removed))
}

pub fn patch(patch: &str) -> String {
    let mut in_hunk = false;
    let paint = |text: &str| {
        in_hunk = text.starts_with("@@") || in_hunk && !text.starts_with("diff ");
        match text.chars().next() {
            _ if !in_hunk => bold(text),
            Some('@') => cyan(text),
            Some('+') => green(text),
            Some('-') => red(text),
            _ => text.into(),
        }
    };
    block(patch).lines().map(paint).collect::<Vec<_>>().join("\n")
}

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as Millis
}

/// The time since then.
pub fn age(then: Millis) -> String {
    span(now().saturating_sub(then))
}

/// The time until then.
pub fn time_to(then: Millis) -> String {
    span(then.saturating_sub(now()))
}

/// In its largest unit.
fn span(ms: u64) -> String {
    match ms / 1000 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3_600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3_600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// Commands to try next, each with what it does.
pub fn next(steps: &[(String, &str)]) -> String {
    let width = steps.iter().map(|(command, _)| console::measure_text_width(command)).max().unwrap_or(0);
    let host = crate::elsewhere::Elsewhere::get().map(|it| format!("--host {} ", it.host)).unwrap_or_default();
    let render = |(command, purpose): &(String, &str)| {
        format!("  {}  {}", cyan(format!("reeve {host}{command:width$}")), dim(purpose))
    };
    steps.iter().map(render).collect::<Vec<_>>().join("\n")
}

/// Joins the parts that are not empty, with a blank line between them.
pub fn sections(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
