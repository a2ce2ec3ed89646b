//! A receipt as Markdown.

use reeve_contracts::{Attested, Measure};

use crate::amounts::show;
use crate::budget::cost;

/// Text from agents and repositories stays text, on one line.
fn plain(text: &str) -> String {
    let escaped = text.chars().flat_map(|letter| {
        let letter = if letter.is_control() { ' ' } else { letter };
        "\\`*_[]<>|#!&~@".contains(letter).then_some('\\').into_iter().chain([letter])
    });
    escaped.collect()
}

fn table<const N: usize>(title: &str, head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: String = rows.map(|row| format!("| {} |\n", row.map(|cell| plain(&cell)).join(" | "))).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n## {title}\n\n| {} |\n|{}\n{rows}", head.join(" | "), "---|".repeat(N))
    }
}

fn steps(attested: &Attested) -> impl Iterator<Item = [String; 4]> {
    attested.flow.iter().flat_map(|flow| &flow.visits).map(|visit| {
        let handoff = attested.handoffs.iter().find(|handoff| Some(&handoff.id) == visit.handoff.as_ref());
        let said = handoff.and_then(|handoff| handoff.report.as_ref()).map_or(&visit.detail, |report| &report.summary);
        let agent =
            visit.role.as_ref().zip(visit.profile.as_ref()).map(|(role, profile)| format!("{role} ({profile})"));
        let outcome = visit.outcome.map_or("under way".into(), |outcome| outcome.to_string());
        [visit.step.clone(), agent.unwrap_or_default(), outcome, said.chars().take(400).collect()]
    })
}

pub fn markdown(attested: &Attested) -> String {
    let Attested { operation, objective, target, agents, verdict, consent, approvals, landed, journal, .. } = attested;
    let words = |word: &dyn ToString| word.to_string().replace('_', " ");
    let quoted: String = objective.lines().take(40).map(|line| format!("> {}\n", plain(line))).collect();
    let facts = [
        Some((
            "Verdict",
            format!("{}, risk {}, doubt {}", words(&verdict.decision), verdict.risk, verdict.doubt.score),
        )),
        Some(("Tree", format!("{} on {target} at {}", verdict.tree, verdict.onto.short()))),
        verdict
            .batch
            .as_ref()
            .map(|batch| ("Checked as", format!("{}, with {} changes in all", batch.tree, batch.operations.len()))),
        attested.pull_request.clone().map(|url| ("Pull request", url)),
        attested.pushed.as_ref().map(|commit| ("Pushed", commit.to_string())),
        Some(("Landed", landed.as_ref().map_or("Not yet".into(), ToString::to_string))),
        consent.as_ref().map(|consent| {
            (
                "Approved",
                format!(
                    "From {}, accepting: {}",
                    consent.by,
                    if consent.reasons.is_empty() { "no objection".into() } else { consent.reasons.join(", ") }
                ),
            )
        }),
        consent.as_ref().and_then(|consent| Some(("Overridden", consent.override_reason.clone()?))),
        Some(("Journal", format!("Event {}, {}", journal.seq, journal.hash))),
    ];
    let agents = agents.iter().map(|it| {
        let estimate = if it.usage.cost_usd.is_none() { "~" } else { "" };
        let cost = cost(it.usage).map_or("unknown".into(), |usd| format!("{estimate}{}", show(Measure::Usd, usd)));
        [
            it.profile.clone(),
            format!("{} {}", it.runtime, it.runtime_version.as_deref().unwrap_or_default()),
            it.model.clone().unwrap_or_default(),
            cost,
        ]
    });
    let checks = verdict.checks.iter().map(|it| {
        let tests = it
            .tests
            .as_ref()
            .map(|tests| format!("{} passed, {} failed, {} skipped", tests.passed, tests.failed, tests.skipped));
        [it.name.clone(), it.run.clone(), words(&it.status), tests.unwrap_or_default()]
    });
    let findings = verdict.findings.iter().filter_map(|it| {
        Some([
            it.rule.clone(),
            format!("{}{}", it.path.as_ref()?, it.line.map(|line| format!(":{line}")).unwrap_or_default()),
            it.message.clone(),
        ])
    });
    let criteria = verdict
        .criteria
        .iter()
        .map(|it| [it.text.clone(), if it.evidence.is_empty() { "Open".into() } else { it.evidence.join("; ") }]);
    let answer = |answer| {
        serde_json::to_value(answer)
            .ok()
            .and_then(|json| json["kind"].as_str().map(|kind| words(&kind)))
            .unwrap_or_default()
    };
    [
        format!("# Run {operation}\n\n{quoted}"),
        table("Result", ["What", "Value"], facts.into_iter().flatten().map(|(name, value)| [name.into(), value])),
        table(
            "Objections",
            ["Objection", "Detail"],
            verdict.reasons.iter().map(|it| [it.title.clone(), it.detail.clone()]),
        ),
        table("Steps", ["Step", "Agent", "Outcome", "Handoff"], steps(attested)),
        table("Checks", ["Check", "Command", "Result", "Tests"], checks),
        table("Findings", ["Rule", "Place", "Finding"], findings),
        table("Acceptance criteria", ["Criterion", "Evidence"], criteria),
        table(
            "Claims",
            ["The agent said", "Measured", "So"],
            verdict.claims.iter().map(|it| [it.claimed.clone(), it.measured.clone(), words(&it.support)]),
        ),
        table(
            "Evidence loop",
            ["Step", "Outcome", "Doubt"],
            verdict.steps.iter().map(|it| [words(&it.action), it.outcome.clone(), it.doubt.to_string()]),
        ),
        table("Notes", ["Note"], verdict.notes.iter().map(|note| [note.clone()])),
        table("Agents", ["Profile", "Runtime", "Model", "Cost"], agents),
        table("Answers", ["Request", "Answer"], approvals.iter().map(|it| [it.request.clone(), answer(&it.answer)])),
    ]
    .concat()
}
