//! Reading an agent's report. Only its outcome and summary have one spelling: models word the lists many ways.

use reeve_contracts::{HandoffOutcome, HandoffReport, HandoffStatus, Operation, Tie, Verification};
use serde_json::Value;

pub const MAX_BYTES: usize = 256 << 10;
const MAX_ITEMS: usize = 100;
const MAX_CHARS: usize = 2000;
/// A summary may be a whole plan.
const MAX_SUMMARY_CHARS: usize = 16_000;

/// `worktree` is taken off the paths that begin with it. The error says what to mend.
pub fn parse(text: &str, worktree: &str) -> Result<HandoffReport, String> {
    if text.len() > MAX_BYTES {
        return Err("it is larger than 256 KiB".into());
    }
    let report: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("it is not JSON: {error}"))?;
    let outcome = report["outcome"].as_str().unwrap_or_default().trim().to_lowercase().replace([' ', '-'], "_");
    let outcome: HandoffOutcome =
        serde_json::from_value(outcome.into()).map_err(|_| "`outcome` must be done, changes_requested or blocked")?;
    let summary = text_of(&report["summary"], MAX_SUMMARY_CHARS).ok_or("`summary` must be some text")?;

    let texts =
        |key: &str, names: &[&str]| items(&report[key]).filter_map(|item| field(item, names)).collect::<Vec<_>>();
    let paths = |key: &str| {
        let inner = |path: &str| {
            path.strip_prefix(worktree)
                .map_or(path, |rest| rest.trim_start_matches('/'))
                .trim_start_matches("./")
                .trim_end_matches('/')
                .to_owned()
        };
        items(&report[key])
            .filter_map(|item| line(item).or_else(|| field(item, &["path", "file"])))
            .map(|path| inner(&path))
            .collect::<Vec<_>>()
    };
    let prose =
        |key: &str, names: &[&str]| [items(&report[key]).filter_map(line).collect(), texts(key, names)].concat();
    let verification = |item: &Value| {
        let (command, tool) =
            (line(item).or_else(|| field(item, &["command", "run", "check", "name", "id"])), field(item, &["tool"]));
        (command.is_some() || tool.is_some()).then(|| Verification {
            command: command.unwrap_or_default(),
            tool,
            passed: holds(item),
        })
    };
    let met = items(&report["criteria"]).filter(|item| holds(item));
    Ok(HandoffReport {
        outcome,
        summary,
        decisions: prose("decisions", &["decision", "text", "summary"]),
        blockers: prose("blockers", &["blocker", "text", "summary"]),
        criteria: met.filter_map(|item| line(item).or_else(|| field(item, &["criterion", "text", "name"]))).collect(),
        artifacts: paths("artifacts"),
        changed: ["changed", "changed_files", "files_changed"].into_iter().flat_map(paths).collect(),
        verifications: items(&report["verifications"]).filter_map(verification).collect(),
        next_action: field(&report, &["next_action"]),
        ties: items(&report["criteria"])
            .chain(items(&report["ties"]))
            .filter(|item| holds(item))
            .filter_map(tie)
            .collect(),
        tasks: prose("tasks", &["task", "objective", "text", "summary"]),
    })
}

fn tie(item: &Value) -> Option<Tie> {
    let evidence = ["evidence", "test", "check"].iter().find_map(|name| items(&item[name]).find_map(line))?;
    Some(Tie { criterion: field(item, &["criterion", "text", "name"])?, evidence })
}

/// One item alone counts as a list of one.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().take(MAX_ITEMS)
}

fn line(value: &Value) -> Option<String> {
    text_of(value, MAX_CHARS)
}

fn text_of(value: &Value, chars: usize) -> Option<String> {
    Some(value.as_str()?.trim().chars().take(chars).collect::<String>()).filter(|text| !text.is_empty())
}

fn field(value: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| line(&value[name]))
}

/// To list something with no result is to claim it.
fn holds(item: &Value) -> bool {
    let denied = |name: &&str| match &item[name] {
        Value::Bool(holds) => !holds,
        Value::String(word) => ["fail", "error", "not", "unmet", "open", "skip", "false"]
            .iter()
            .any(|no| word.to_lowercase().starts_with(no)),
        _ => false,
    };
    !["passed", "met", "ok", "status", "result", "outcome"].iter().any(denied)
        && item["exit_code"].as_i64().unwrap_or(0) == 0
}

/// Whether two spellings name the same command, check or criterion.
pub fn alike(one: &str, other: &str) -> bool {
    let words = |text: &str| text.trim_end_matches('.').split_whitespace().map(str::to_lowercase).collect::<Vec<_>>();
    words(one) == words(other)
}

/// The criteria that an agent set, each with what a later one cited for it, for the gate to confirm. A citation
/// closes only what another agent's word opened, so reports together never decide more kindly than none.
pub fn planned_criteria(operation: &Operation) -> Vec<String> {
    let accepted = operation.handoffs.iter().rev().filter(|handoff| handoff.status == HandoffStatus::Accepted);
    let ties = accepted.filter_map(|handoff| handoff.report.as_ref()).flat_map(|report| &report.ties);
    let cited = |criterion: &String| match ties.clone().find(|tie| alike(&tie.criterion, criterion)) {
        Some(tie) => format!("{criterion} (`{}`)", tie.evidence.trim_matches('`')),
        None => criterion.clone(),
    };
    let planned = operation.flow.iter().flat_map(|flow| &flow.criteria);
    planned.filter(|criterion| operation.criteria.iter().all(|own| !alike(own, criterion))).map(cited).collect()
}
