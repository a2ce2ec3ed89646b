//! Judging a branch that no agent made, and a run's receipt.

use std::collections::HashMap;

use reeve_contracts::commands::JudgeBranch;
use reeve_contracts::{
    Answered, ApiError, Attested, ErrorCode, Event, Instance, JournalHead, Judging, Oid, OperationId, Receipt, Result,
    Subject,
};
use reeve_core::operation::{grant, wrong_state};
use tokio::sync::watch;

use super::connection::Replies;
use super::{Caller, start, workspaces};
use crate::gate::{self, Case};
use crate::git::Repo;
use crate::receipt;
use crate::secrets::mask;
use crate::supervisor::Supervisor;

const MAX_ANSWERS: usize = 200;
const MAX_REQUEST_CHARS: usize = 500;

/// What a branch changes: from `base` to `commit`, for the target that is at `onto`.
pub struct Span {
    pub target: String,
    pub onto: Oid,
    pub base: Oid,
    pub commit: Oid,
}

pub(crate) async fn span(repo: &Repo, base: String, head: &str) -> Result<Span> {
    let resolve = async |name: &str| {
        repo.resolve(&format!("{name}^{{commit}}")).await?.ok_or_else(|| {
            ApiError::new(ErrorCode::UnknownBase, format!("There is no branch or commit {name:?}"))
                .hint("In a shallow clone, fetch it first.")
        })
    };
    let (onto, commit) = (resolve(&base).await?, resolve(head).await?);
    let fork = repo.git(&["merge-base", &onto.0, &commit.0]).optional().await?.ok_or_else(|| {
        ApiError::new(ErrorCode::UnknownBase, format!("{base} and {head} have no history in common"))
            .hint("In a shallow clone, run `git fetch --unshallow`.")
    })?;
    let target = if repo.branch_tip(&base).await?.is_some() { base } else { "base".into() };
    Ok(Span { target, onto, base: fork.into(), commit })
}

pub(crate) async fn judge(caller: &Caller, params: JudgeBranch, replies: &Replies) -> Result<()> {
    let (extra_checks, criteria) = (params.checks.unwrap_or_default(), start::criteria(params.criteria)?);
    start::check_lines(None, &extra_checks)?;
    let repo = workspaces::open(caller, &params.workspace).await?;
    let Span { target, onto, base, commit } = span(&repo, params.base, &params.head).await?;
    let subject = gate::Subject {
        base,
        commit,
        extra_checks,
        criteria,
        rules_only: params.rules_only.unwrap_or(false),
        ..Default::default()
    };
    let case = Case::new(gate::site_at(&caller.supervisor, &repo, &target, onto).await?, subject).await?;

    let (progress, mut progressed) = watch::channel(Vec::new());
    let judging = async move { case.judge(&|checks| drop(progress.send_replace(checks.to_vec()))).await };
    let forward = async {
        while progressed.changed().await.is_ok() {
            let checks = progressed.borrow_and_update().clone();
            replies.item(&mask::record(Judging { checks, verdict: None })).await?;
        }
        Ok(())
    };
    let (verdict, ()) = tokio::try_join!(judging, forward)?;
    replies.item(&mask::record(Judging { checks: verdict.checks.clone(), verdict: Some(verdict) })).await
}

/// Made from the record and the journal, up to the landing, so a landed run always gives the same one.
pub fn receipt(supervisor: &Supervisor, id: &OperationId) -> Result<Receipt> {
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
    let family = || children.iter().chain([&operation]);
    let attested = Attested {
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
        journal,
        flow: operation.flow.clone(),
        handoffs: family().filter(|it| it.flow.is_some()).flat_map(|it| it.handoffs.clone()).collect(),
    };
    receipt::sign(&supervisor.folders.root, &attested)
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
