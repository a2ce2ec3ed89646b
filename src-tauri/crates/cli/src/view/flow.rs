//! A run's way through its factory, and its handoffs.

use reeve_contracts::{Edge, Handoff, HandoffStatus, Operation, StepKind, StepOutcome, Visit};

use super::text::{block, bold, dim, green, indent, line, red, table, yellow};
use super::{short, status};

const SHOWN_VISITS: usize = 30;

/// Such as "review, by codex as sentinel".
pub fn step(step: &str, kind: StepKind, edge: Edge, agent: Option<(&String, &String)>) -> String {
    let by = agent.map_or(kind.to_string(), |(role, profile)| format!("{} ({})", line(role), line(profile)));
    let again = if matches!(edge, Edge::Loop | Edge::Reopened) { ", again" } else { "" };
    format!("{}  {}", bold(line(step)), dim(format!("{by}{again}")))
}

pub fn visits(operation: &Operation) -> String {
    let visits = operation.flow.as_ref().map_or(&[][..], |flow| &flow.visits);
    let row = |visit: &Visit| {
        let mark = match visit.outcome {
            None => yellow("•"),
            Some(StepOutcome::Success) => green("✓"),
            Some(StepOutcome::Failure) => red("✗"),
            Some(StepOutcome::Abandoned) => dim("-"),
        };
        let handoff = operation.handoffs.iter().find(|it| Some(&it.id) == visit.handoff.as_ref());
        let said = handoff.and_then(|it| it.report.as_ref()).map_or(&visit.detail, |report| &report.summary);
        let said = console::truncate_str(&line(said.lines().next().unwrap_or_default()), 70, "…").into_owned();
        let agent = visit.role.as_ref().zip(visit.profile.as_ref());
        vec![format!("{mark} {}", step(&visit.step, visit.kind, visit.edge, agent)), said]
    };
    table(&visits[visits.len().saturating_sub(SHOWN_VISITS)..].iter().map(row).collect::<Vec<_>>())
}

pub fn children(operation: &Operation) -> String {
    let row = |it: &reeve_contracts::Child| {
        vec![bold(short(it.operation.as_str())), status(it.status), dim(it.purpose.to_string()), line(&it.title)]
    };
    table(&operation.children.iter().map(row).collect::<Vec<_>>())
}

/// All that it says. Each of the agent's lines is marked as its own.
pub fn handoff(handoff: &Handoff) -> String {
    let from = line(handoff.role.as_ref().unwrap_or(&handoff.from));
    let to = handoff.to.as_ref().map(|to| format!(" to {}", line(to))).unwrap_or_default();
    let outcome = match (&handoff.report, handoff.status) {
        (Some(report), HandoffStatus::Accepted | HandoffStatus::Blocked) => {
            report.outcome.to_string().replace('_', " ")
        }
        _ => red(format!("rejected, as {}", line(handoff.problem.as_deref().unwrap_or_default()))),
    };
    let head = format!("{} from {from}{to}: {outcome}", bold("Handoff"));
    let Some(report) = handoff.report.as_ref().filter(|_| handoff.status != HandoffStatus::Rejected) else {
        return head;
    };
    let ties: Vec<_> = report.ties.iter().map(|tie| format!("{} → {}", tie.criterion, tie.evidence)).collect();
    let cited =
        report.verifications.iter().map(|it| format!("{} {}", it.command, if it.passed { "passed" } else { "failed" }));
    let lists = [
        ("blocker", report.blockers.clone()),
        ("decision", report.decisions.clone()),
        ("criterion", if ties.is_empty() { report.criteria.clone() } else { ties }),
        ("task", report.tasks.clone()),
        ("artifact", report.artifacts.clone()),
        ("says", cited.collect()),
        ("next", report.next_action.iter().cloned().collect()),
    ];
    let items = lists
        .iter()
        .flat_map(|(name, items)| items.iter().map(move |item| format!("{} {}", dim(format!("{name}:")), block(item))));
    let body: Vec<_> = [block(&report.summary)].into_iter().chain(items).collect();
    format!("{head}\n{}", indent(&body.join("\n"), &format!("{} ", dim("│"))))
}
