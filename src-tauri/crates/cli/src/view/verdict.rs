//! A verdict and its evidence, and the entrants of a best-of-N run.

use reeve_contracts::{Action, CheckRun, CheckStatus, Entrant, Measure, Operation, Support, Verdict};
use reeve_core::{amounts, budget};

use super::text::{block, dim, fields, green, indent, line, red, yellow};
use super::{check, decision, now, short, stat, status};

const MAX_FINDINGS: usize = 10;
const WORTH_TELLING_MS: u64 = 1000;

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

/// For `reeve gate`, with every finding.
pub fn whole(verdict: &Verdict) -> String {
    let head = [("verdict", summary(verdict, usize::MAX)), ("checks", lines(verdict.checks.iter().map(check)))];
    fields(&[&head[..], &evidence(verdict)].concat())
}

pub fn brief(verdict: &Verdict) -> String {
    summary(verdict, MAX_FINDINGS)
}

fn summary(verdict: &Verdict, most: usize) -> String {
    let mut all = vec![format!("{}, risk {}", decision(verdict.decision), verdict.risk)];
    // A finding with no path only restates its reason.
    let findings: Vec<_> = verdict.findings.iter().filter_map(|it| Some((it.path.as_ref()?, it))).collect();
    for reason in &verdict.reasons {
        all.push(format!("• {}", line(&reason.title)));
        if findings.iter().all(|(_, finding)| !reason.detail.contains(finding.message.trim_end_matches('.'))) {
            all.extend(indent(&block(&reason.detail), "  ").lines().map(dim));
        }
    }
    for (path, finding) in findings.iter().take(most) {
        let number = finding.line.map(|number| format!(":{number}")).unwrap_or_default();
        all.push(format!("  {}{number}: {}", line(path), dim(line(&finding.message))));
        all.extend(finding.evidence.iter().map(|code| dim(format!("    {}", line(code)))));
    }
    all.extend((findings.len() > most).then(|| dim(format!("  and {} more", findings.len() - most))));
    all.extend(verdict.notes.iter().map(|note| dim(line(note))));
    all.join("\n")
}

/// Each is empty where there is nothing to say.
pub fn evidence(verdict: &Verdict) -> [(&'static str, String); 4] {
    let criteria = verdict.criteria.iter().map(|it| match it.evidence.first() {
        Some(evidence) => format!("{} {} {}", green("✓"), line(&it.text), dim(line(&format!("({evidence})")))),
        None => format!("{} {} {}", yellow("?"), line(&it.text), dim("(open)")),
    });
    let claims = verdict.claims.iter().map(|it| {
        let mark = match it.support {
            Support::Supported => green("✓"),
            Support::Unsupported => dim("?"),
            Support::Contradicted => red("✗"),
        };
        format!("{mark} {} {}", line(&it.claimed), dim(line(&format!("({})", it.measured))))
    });
    let steps = verdict.steps.iter().filter(|it| !matches!(it.action, Action::Read | Action::RunChecks));
    let steps = steps.map(|it| {
        line(&format!("{}{}", it.check.as_ref().map(|name| format!("{name}: ")).unwrap_or_default(), it.outcome))
    });
    let score = verdict
        .doubt
        .parts
        .first()
        .map(|_| format!("{} (above {} needs you)", verdict.doubt.score, verdict.doubt.threshold));
    let doubt = score.into_iter().chain(verdict.doubt.parts.iter().map(|part| dim(line(&part.detail))));
    [("criteria", lines(criteria)), ("claims", lines(claims)), ("follow-up", lines(steps)), ("doubt", lines(doubt))]
}

/// What the gate is at, and how long all that is left should take.
pub fn under_way(checks: &[CheckRun]) -> Option<String> {
    let unended = || checks.iter().filter(|it| matches!(it.status, CheckStatus::Pending | CheckStatus::Running));
    let current = unended().find(|it| it.status == CheckStatus::Running || it.note.is_some())?;
    let name = line(&current.name);
    let left = unended().map(|it| it.expected_ms.map(|ms| ms.saturating_sub(spent(it)))).sum::<Option<u64>>();
    Some(match (&current.note, left) {
        (Some(note), _) => format!("{name} {}", line(note)),
        _ if current.expected_ms.is_some_and(|ms| spent(current) > ms + ms / 4 + WORTH_TELLING_MS) => {
            format!("Checking {name}, which takes longer than usual")
        }
        (_, Some(left @ WORTH_TELLING_MS..)) => format!("Checking {name}, about {} left in all", time(left)),
        _ => format!("Checking {name}"),
    })
}

/// To follow the status of a check that has not ended.
pub fn estimate(check: &CheckRun) -> Option<String> {
    let is_coming = matches!(check.status, CheckStatus::Pending | CheckStatus::Running | CheckStatus::Deferred);
    let usual = check.expected_ms.filter(|ms| is_coming && *ms >= WORTH_TELLING_MS)?;
    let so_far = check.started_at.map(|_| format!(" for {}", time(spent(check))));
    Some(format!("{}, usually takes {}", so_far.unwrap_or_default(), time(usual)))
}

fn spent(check: &CheckRun) -> u64 {
    check.started_at.map_or(0, |at| now().saturating_sub(at))
}

fn time(ms: u64) -> String {
    amounts::show(Measure::Time, (ms - ms % 1000) as f64)
}

/// Side by side, the best first.
pub fn entrants(operation: &Operation) -> String {
    let width = operation.entrants.iter().map(|it| it.profile.chars().count()).max().unwrap_or(0);
    let row = |it: &Entrant| {
        let mark = if operation.winner.as_ref() == Some(&it.operation) { green("★") } else { " ".into() };
        let standing = it
            .decision
            .zip(it.risk)
            .map_or_else(|| status(it.status), |(word, risk)| format!("{}, {risk}", decision(word)));
        let estimate = if it.usage.cost_usd.is_none() { "~" } else { "" };
        let cost = budget::cost(it.usage)
            .map_or("cost unknown".into(), |usd| format!("{estimate}{}", amounts::show(Measure::Usd, usd)));
        format!(
            "{mark} {}  {:width$}  {standing}; {}; {cost}",
            short(it.operation.as_str()),
            line(&it.profile),
            stat(it.stat)
        )
    };
    lines(operation.entrants.iter().map(row))
}

pub fn clashes(operation: &Operation) -> String {
    lines(operation.clashes.iter().map(|it| {
        yellow(line(&format!("would conflict with {} in {}", short(it.operation.as_str()), it.paths.join(", "))))
    }))
}
