//! How a run stands, in words for a person and as JSON for a program.

use axum::http::StatusCode;
use reeve_contracts::{ApiError, DiffStat, ErrorCode, Operation, Status, Subject, Usage};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};

pub fn account(run: &Operation) -> String {
    let state = match run.status {
        Status::Completed => "has completed, and changed nothing".into(),
        Status::Review => "waits for review; nothing has landed".into(),
        Status::Blocked => "is blocked until a person answers".into(),
        Status::Landed => format!("has landed on {}", run.target),
        Status::Proposed => "is in a pull request".into(),
        status => format!("is {status}"),
    };
    let mut lines = vec![format!("Run {} {state}.", run.id)];
    if let Some(DiffStat { files: files @ 1.., added, removed }) = run.change().map(|change| change.stat) {
        let noun = if files == 1 { "file" } else { "files" };
        lines.push(format!("Change: {files} {noun}, +{added} -{removed}, on {}.", run.branch));
    }
    if let Some(verdict) = &run.verdict {
        lines.push(format!("Verdict: {}, risk {}.", verdict.decision, verdict.risk));
        lines.extend(verdict.reasons.iter().map(|reason| format!("- {}", reason.title)));
    }
    lines.extend(run.failure.as_ref().map(ApiError::to_string));
    lines.extend(run.approvals.iter().map(|approval| format!("Waiting for: {}", wanted(&approval.subject))));
    if !run.status.is_ended() {
        lines.push(format!("Next: `reeve show {}`.", run.id));
    }
    lines.join("\n")
}

fn wanted(subject: &Subject) -> String {
    match subject {
        Subject::Command { command, .. } => format!("permission to run `{command}`"),
        Subject::Edit { files } => {
            format!("permission to edit {}", files.iter().map(|it| it.path.as_str()).collect::<Vec<_>>().join(", "))
        }
        Subject::Tool { name, .. } => format!("permission to use {name}"),
        Subject::Question { questions } => {
            format!("an answer to: {}", questions.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" "))
        }
        Subject::Landing { .. } => "approval of the change".into(),
        Subject::Budget { .. } => "a higher budget".into(),
        Subject::Handoff { .. } => "acceptance of a handoff".into(),
        Subject::Step { prompt, .. } => format!("a decision on: {prompt}"),
        Subject::Plan { .. } => "approval of the plan".into(),
    }
}

/// The field `reeve` of a reply.
pub fn summary(run: &Operation) -> Value {
    json!({
        "operation": run.id,
        "workspace": run.workspace,
        "status": run.status,
        "branch": run.branch,
        "decision": run.verdict.as_ref().map(|verdict| verdict.decision),
        "risk": run.verdict.as_ref().map(|verdict| verdict.risk),
        "approvals": run.approvals,
        "cost_usd": run.usage.cost_usd,
    })
}

/// Null if the runtime has reported none, which is not zero.
pub fn usage(run: &Operation) -> Value {
    let Usage { input_tokens, cached_tokens, output_tokens, .. } = run.usage;
    match input_tokens.saturating_add(output_tokens) {
        0 => Value::Null,
        total => json!({
            "prompt_tokens": input_tokens,
            "completion_tokens": output_tokens,
            "total_tokens": total,
            "prompt_tokens_details": {"cached_tokens": cached_tokens},
        }),
    }
}

/// A client that knows only OpenAI's fields would take half the work for an answer.
pub fn require_not_failed(run: &Operation) -> Result<()> {
    let (how, code, otherwise) = match run.status {
        Status::Failed => ("failed".into(), ErrorCode::AgentFailed, "No cause is known"),
        Status::Cancelled | Status::Interrupted => {
            (format!("was {}", run.status), ErrorCode::WrongState, "Its work is kept")
        }
        _ => return Ok(()),
    };
    let cause = run.failure.clone().unwrap_or_else(|| ApiError::new(code, otherwise));
    let error = ApiError { message: format!("Run {} {how}: {}", run.id, cause.message), ..cause };
    Err(Failure::from(error).status(StatusCode::BAD_GATEWAY).run(summary(run)))
}
