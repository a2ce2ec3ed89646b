use reeve_contracts::{Activity, CheckStatus, Decision, Operation, Status, Subject, Usage, Verdict};

use super::text::{block, bold, dim, fields, green, indent, line, red, yellow};
use super::{age, approval, check, decision, next, sections, short, stat, status};
use crate::exit;

const MAX_FINDINGS: usize = 20;

pub fn headline(operation: &Operation) -> String {
    format!("{}  {}  {}", bold(short(operation.id.as_str())), status(operation.status), line(&operation.title))
}

/// Its state in a line, and what to do next.
pub fn brief(operation: &Operation) -> String {
    sections([headline(operation), next(&steps(operation))])
}

/// How it turned out, for someone who has watched it.
pub fn outcome(operation: &Operation) -> String {
    describe(operation, &[])
}

pub fn full(operation: &Operation) -> String {
    let objective = operation.objective.trim();
    let mut shown: String = objective.chars().take(1_000).collect();
    if shown.len() < objective.len() {
        shown.push('…');
    }
    let instance = operation.instances.last();
    let about = instance.iter().flat_map(|it| [&it.runtime_version, &it.account]).flatten();
    let agent: Vec<_> = [operation.command.as_ref().unwrap_or(&operation.profile)].into_iter().chain(about).collect();
    describe(
        operation,
        &[
            ("objective", if objective == operation.title { String::new() } else { block(&shown) }),
            ("agent", agent.into_iter().map(|it| line(it)).collect::<Vec<_>>().join(", ")),
            ("started", format!("{} ago", age(operation.created_at))),
            ("branch", format!("{} → {}", line(&operation.branch), line(&operation.target))),
            ("worktree", line(&operation.worktree)),
        ],
    )
}

fn describe(operation: &Operation, more: &[(&str, String)]) -> String {
    let change = operation.change().cloned().unwrap_or_default();
    let checks = operation.verdict.as_ref().map_or(&change.checks, |verdict| &verdict.checks);
    let consent = change.consent.map(|consent| match consent.override_reason {
        Some(reason) => format!("overriding the rejection: {}", line(&reason)),
        None => format!("{} ago, from {}", age(consent.at), line(&consent.by)),
    });
    let landed = change.landed.map(|commit| format!("{} on {}", commit.short(), line(&operation.target)));
    let facts = [
        ("change", if change.stat.files == 0 { String::new() } else { stat(change.stat) }),
        ("checks", checks.iter().map(check).collect::<Vec<_>>().join("\n")),
        ("verdict", operation.verdict.as_ref().map(verdict).unwrap_or_default()),
        ("approved", consent.unwrap_or_default()),
        ("landed", landed.unwrap_or_default()),
        ("usage", usage(operation.usage)),
    ];
    let head = format!("{}\n{}", headline(operation), fields(&[more, &facts].concat()));
    let asked = operation.approvals.iter().filter(|it| !matches!(it.subject, Subject::Landing { .. }));
    let nothing = (operation.status == Status::Completed).then(|| "The agent finished and changed nothing.".into());
    let parts = [head.trim_end().into()].into_iter().chain(nothing).chain(operation.failure.iter().map(super::error));
    sections(parts.chain(asked.map(approval::details)).chain([next(&steps(operation))]))
}

pub fn verdict(verdict: &Verdict) -> String {
    let mut lines = vec![format!("{}, risk {}", decision(verdict.decision), verdict.risk)];
    // A finding with no path only restates its reason.
    let findings: Vec<_> = verdict.findings.iter().filter_map(|it| Some((it.path.as_ref()?, it))).collect();
    for reason in &verdict.reasons {
        lines.push(format!("• {}", line(&reason.title)));
        if findings.iter().all(|(_, finding)| finding.message != reason.detail) {
            lines.extend(indent(&block(&reason.detail), "  ").lines().map(dim));
        }
    }
    for (path, finding) in findings.iter().take(MAX_FINDINGS) {
        let number = finding.line.map(|number| format!(":{number}")).unwrap_or_default();
        lines.push(dim(format!("  {}{number}: {}", line(path), line(&finding.message))));
    }
    if findings.len() > MAX_FINDINGS {
        lines.push(dim(format!("  and {} more", findings.len() - MAX_FINDINGS)));
    }
    lines.join("\n")
}

fn usage(usage: Usage) -> String {
    if usage.input_tokens + usage.output_tokens == 0 {
        return String::new();
    }
    let cost = usage.cost_usd.map_or("cost unknown".into(), |cost| format!("${cost:.3}"));
    format!("{} tokens in, {} out, {cost}", usage.input_tokens, usage.output_tokens)
}

/// What it is doing this moment.
pub fn doing(operation: &Operation, activity: Option<&Activity>) -> String {
    let running = operation.change().and_then(|it| it.checks.iter().find(|it| it.status == CheckStatus::Running));
    match (operation.status, running, activity.filter(|it| !it.verb.is_empty())) {
        (Status::Verifying | Status::Landing, Some(check), _) => format!("Checking {}", line(&check.name)),
        (Status::Verifying, ..) => "Checking".into(),
        (Status::Landing, ..) => format!("Landing on {}", line(&operation.target)),
        (_, _, Some(activity)) => {
            let changed = activity.stat.filter(|it| it.files > 0).map(|it| format!("  ({})", stat(it)));
            let text = format!("{} {}{}", line(&activity.verb), line(&activity.object), changed.unwrap_or_default());
            console::strip_ansi_codes(&text).into_owned()
        }
        (Status::Queued, ..) => "Preparing the worktree".into(),
        _ => "Working".into(),
    }
}

/// Its status; or, in review, where it stands.
pub fn standing(operation: &Operation) -> String {
    match (operation.status, exit::decision(operation)) {
        (Status::Review, _) if exit::landing_failed(operation) => red("could not land"),
        (Status::Review, _) if exit::may_land(operation) => green("ready to land"),
        (Status::Review, Some(it)) => decision(it),
        (Status::Review, None) => yellow("not checked"),
        (other, _) => status(other),
    }
}

pub fn steps(operation: &Operation) -> Vec<(String, &'static str)> {
    let id = short(operation.id.as_str());
    let step = |verb: &str, rest: &str, purpose| (format!("{verb} {id}{rest}"), purpose);
    let read = step("diff", "", "read the change");
    let send_back = step("say", " TEXT", "send it back to the agent");
    let conflicts = operation.verdict.iter().flat_map(|it| &it.reasons).any(|reason| reason.key == "merge_conflict");
    match operation.status {
        Status::Queued | Status::Running | Status::Verifying | Status::Landing => vec![step("wait", "", "follow it")],
        Status::Blocked => operation.approvals.iter().flat_map(approval::steps).collect(),
        Status::Landed => Vec::new(),
        Status::Completed => vec![step("logs", "", "read what it said"), step("say", " TEXT", "put it back to work")],
        Status::Failed => vec![step("logs", "", "see what happened"), step("retry", "", "try again in its worktree")],
        Status::Cancelled => vec![step("retry", "", "try again; its work is kept")],
        Status::Interrupted => vec![step("resume", "", "continue where it stopped")],
        Status::Review => match exit::decision(operation) {
            _ if exit::may_land(operation) => vec![read, step("land", "", "land it"), send_back],
            None => vec![read, step("verify", "", "run the checks"), send_back],
            Some(Decision::Reject) if conflicts => vec![
                step("attach", " --shell", "in its worktree, commit and merge the target by hand"),
                step("verify", "", "then check it again"),
            ],
            Some(Decision::Reject) => vec![
                step("checks", "", "read the checks' output"),
                send_back,
                step("approve", " --override REASON", "accept it anyway"),
            ],
            Some(Decision::SandboxOnly) => vec![read, step("promote", "", "consent to a change of risk L4"), send_back],
            Some(_) => vec![
                read,
                step("approve", if operation.land { "" } else { " --land" }, "approve and land it"),
                send_back,
            ],
        },
    }
}
