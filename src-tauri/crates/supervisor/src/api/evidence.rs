//! Judging a branch that no agent made, and a run's receipt.

use reeve_contracts::commands::JudgeBranch;
use reeve_contracts::{ApiError, ErrorCode, Judging, Oid, OperationId, Receipt, Result};
use tokio::sync::watch;

use super::connection::Replies;
use super::{Caller, start, workspaces};
use crate::attest::attested;
use crate::gate::{self, Case};
use crate::git::Repo;
use crate::receipt;
use crate::secrets::mask;
use crate::supervisor::Supervisor;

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

pub fn receipt(supervisor: &Supervisor, id: &OperationId) -> Result<Receipt> {
    receipt::sign(&supervisor.folders.root, &attested(supervisor, id)?)
}
