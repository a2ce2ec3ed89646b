//! What a receipt and a pull request's report say of a run.

use std::collections::HashMap;

use reeve_contracts::{Answered, Attested, Event, Instance, JournalHead, OperationId, Result, Status, Subject};
use reeve_core::operation::{grant, wrong_state};

use crate::supervisor::Supervisor;

const MAX_ANSWERS: usize = 200;
const MAX_REQUEST_CHARS: usize = 500;

/// Made from the record and the journal, up to the landing, so a landed run always gives the same one.
pub fn attested(supervisor: &Supervisor, id: &OperationId) -> Result<Attested> {
    let operation = supervisor.store.operation(id)?;
    let (verdict, change) = operation
        .verdict
        .clone()
        .zip(operation.change())
        .ok_or_else(|| wrong_state(&operation, "have a receipt: it has no verdict"))?;
    let (mut asked, mut approvals, mut journal) =
        (HashMap::new(), Vec::new(), JournalHead { seq: 0, hash: String::new() });
    let children = supervisor.store.read(|tx| tx.descendants(&operation))?;
    for id in operation.winner.iter().chain(children.iter().map(|child| &child.id)).chain([&operation.id]) {
        journal.seq = 0;
        'pages: loop {
            let page = supervisor.store.read(|tx| tx.journal_entries(journal.seq, Some(id)))?;
            if page.is_empty() {
                break;
            }
            for entry in page {
                journal = JournalHead { seq: entry.seq, hash: entry.hash };
                match entry.event {
                    Event::ApprovalOpened { approval } => drop(asked.insert(approval.id, describe(&approval.subject))),
                    Event::ApprovalClosed { approval, answer: Some(answer), by } => {
                        approvals.push(Answered {
                            request: asked.remove(&approval).unwrap_or_default(),
                            answer,
                            by,
                            at: entry.at,
                        });
                    }
                    Event::Landed { .. } => break 'pages,
                    _ => {}
                }
            }
        }
    }
    let upstream = operation.upstream.as_ref().filter(|it| it.made_from.as_ref() == Some(&verdict.checkpoint));
    let pushed = upstream.filter(|_| matches!(operation.status, Status::Landing | Status::Proposed | Status::Landed));
    let pushed = pushed.and_then(|upstream| upstream.head.clone());
    let family = || children.iter().chain([&operation]);
    Ok(Attested {
        operation: operation.id.clone(),
        objective: operation.objective.clone(),
        target: operation.target.clone(),
        // A receipt is for passing on, and an account has an address in it.
        agents: family()
            .flat_map(|it| &it.instances)
            .map(|it| Instance { account: None, session: None, ..it.clone() })
            .collect(),
        verdict,
        consent: change.consent.clone(),
        approvals: approvals.split_off(approvals.len().saturating_sub(MAX_ANSWERS)),
        landed: change.landed.clone(),
        pull_request: operation.pull().map(|pull| pull.url.clone()),
        pushed,
        journal,
        flow: operation.flow.clone(),
        handoffs: family().filter(|it| it.flow.is_some()).flat_map(|it| it.handoffs.clone()).collect(),
    })
}

fn describe(subject: &Subject) -> String {
    let text = match subject {
        Subject::Landing { checkpoint } => format!("land:{checkpoint}"),
        Subject::Budget { gauge, .. } => format!("budget:{}", reeve_core::budget::describe(gauge)),
        Subject::Question { questions } => format!("question:{}", questions.first().map_or("", |first| &first.text)),
        Subject::Handoff { handoff } => format!("handoff:{}", handoff.id),
        Subject::Step { step, .. } => format!("step:{step}"),
        Subject::Plan { text } => format!("plan:{}", crate::basics::digest(text)),
        other => grant(other).unwrap_or_default(),
    };
    text.chars().take(MAX_REQUEST_CHARS).collect()
}
