//! Turns records into text for people. Nothing here reads or writes.

pub mod approval;
pub mod operation;
pub mod text;
pub mod transcript;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reeve_contracts::{ApiError, CheckKind, CheckRun, CheckStatus, Decision, DiffStat, Millis, Status};

use self::text::{block, bold, count, cyan, dim, green, hanging, line, red, yellow};

pub fn error(error: &ApiError) -> String {
    let hint = error.hint.as_ref().map(|hint| format!("\n{} {}", cyan("hint:"), block(hint)));
    format!("{} {}{}", bold(red("error:")), hanging(&error.message), hint.unwrap_or_default())
}

/// Enough of an id to type.
pub fn short(id: &str) -> String {
    line(id.get(..8).unwrap_or(id))
}

pub fn status(status: Status) -> String {
    match status {
        Status::Queued | Status::Running | Status::Verifying | Status::Landing => cyan(status),
        Status::Blocked | Status::Review | Status::Interrupted => yellow(status),
        Status::Landed | Status::Completed => green(status),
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
        CheckStatus::Pending => (dim("·"), "waiting".into()),
        CheckStatus::Running => (cyan("●"), "running".into()),
        CheckStatus::Passed => (green("✓"), "passed".into()),
        CheckStatus::Failed => {
            (red("✗"), check.exit_code.map_or("failed".into(), |code| format!("failed, exit {code}")))
        }
        CheckStatus::FailingOnTarget => (yellow("!"), "fails on the target too".into()),
        CheckStatus::TimedOut => (red("✗"), "timed out".into()),
        CheckStatus::NotRun => (dim("-"), "not run".into()),
    };
    let kind = if check.kind == CheckKind::Check { String::new() } else { format!("{} ", check.kind) };
    let time = check.duration_ms.map(|ms| format!(", {:.1}s", ms as f64 / 1000.0)).unwrap_or_default();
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

/// The time since then, in its largest unit.
pub fn age(then: Millis) -> String {
    let since = SystemTime::now().duration_since(UNIX_EPOCH + Duration::from_millis(then)).unwrap_or_default();
    match since.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3_600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3_600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// Commands to try next, each with what it does.
pub fn next(steps: &[(String, &str)]) -> String {
    let width = steps.iter().map(|(command, _)| console::measure_text_width(command)).max().unwrap_or(0);
    let render = |(command, purpose): &(String, &str)| {
        format!("  {}  {}", cyan(format!("reeve {command:width$}")), dim(purpose))
    };
    steps.iter().map(render).collect::<Vec<_>>().join("\n")
}

/// Joins the parts that are not empty, with a blank line between them.
pub fn sections(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
