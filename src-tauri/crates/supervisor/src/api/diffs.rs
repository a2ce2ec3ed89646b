//! What an operation has changed: the list of files first, then each file's content on demand.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use reeve_contracts::commands::{Content, DiffFile, GetBlob, ListDiff};
use reeve_contracts::{
    ApiError, Change, ChangedFile, Diff, ErrorCode, FileDiff, FileStatus, Oid, Operation, OperationId, Result, Risk,
    Status, Verdict,
};
use reeve_core::gate::MERGE_CONFLICT;
use reeve_core::risk::{Rules, Touched};

use crate::artifacts;
use crate::basics::{digest, to_base64};
use crate::engine::checkpoint::{fork_point, snapshot};
use crate::git::diff::{self, RawChange};
use crate::git::{Repo, too_large};
use crate::supervisor::Supervisor;

pub const MAX_FILES: usize = 10_000;
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_PATCH_BYTES: usize = 32 << 20;

/// The two trees to compare.
struct Sides {
    from: Oid,
    to: Oid,
    checkpoint: Option<Oid>,
    /// The change alone, where `from` and `to` have the target's later commits in them.
    own: Option<(Oid, Oid)>,
}

async fn sides(supervisor: &Supervisor, repo: &Repo, operation: &Operation) -> Result<Sides> {
    let change = operation.change().ok_or_else(|| ApiError::new(ErrorCode::NotFound, "The run has no change"))?;
    if let Some(verdict) = &operation.verdict {
        let fork = repo.fork_point(&verdict.onto, &verdict.checkpoint, change.since()).await?;
        let checkpoint = Some(verdict.checkpoint.clone());
        return Ok(if verdict.reasons.iter().any(|reason| reason.key == MERGE_CONFLICT) {
            Sides { from: fork, to: verdict.checkpoint.clone(), checkpoint, own: None }
        } else {
            let own = (fork != verdict.onto).then(|| (fork, verdict.checkpoint.clone()));
            Sides { from: verdict.onto.clone(), to: verdict.tree.clone(), checkpoint, own }
        });
    }
    let last = change.checkpoints.last();
    let commit = last.map_or(&change.base, |last| &last.commit);
    let saved = Sides {
        from: fork_point(repo, operation, change, commit).await?,
        to: last.map_or(&change.base, |last| &last.tree).clone(),
        checkpoint: last.map(|last| last.commit.clone()),
        own: None,
    };
    let being_judged = matches!(operation.status, Status::Verifying | Status::Landing);
    if being_judged || change.prepared.is_none() || repo.admin_dir(Path::new(&operation.worktree)).is_err() {
        return Ok(saved);
    }
    let live = snapshot(supervisor, repo, operation, change).await?.tree;
    let working = operation.status.is_active();
    Ok(if live == saved.to && !working { saved } else { Sides { to: live, checkpoint: None, ..saved } })
}

pub fn require_checkpoint(operation: &Operation, commit: &Oid) -> Result<()> {
    if operation.changes.iter().flat_map(|change| &change.checkpoints).any(|checkpoint| checkpoint.commit == *commit) {
        return Ok(());
    }
    Err(ApiError::new(ErrorCode::NotFound, format!("Run {} has no checkpoint {:?}", operation.id, commit.as_str()))
        .hint("Give the commit of one of its checkpoints, in full."))
}

pub(crate) async fn list(supervisor: &Supervisor, params: ListDiff) -> Result<Diff> {
    let operation = supervisor.store.operation(&params.operation)?;
    let repo = supervisor.repo_of(&operation).await?;
    let compared = async {
        let sides = sides(supervisor, &repo, &operation).await?;
        Ok((repo.changes(&sides.from, &sides.to, true).await?, sides))
    };
    // A policy that cannot be read must not keep anyone from reading the change.
    let rules = async {
        let (policy, hooks) = tokio::join!(supervisor.target_policy(&repo, &operation.target), repo.hooks());
        Rules::new(&policy.unwrap_or_default(), &hooks?.sources)
    };
    let ((mut changes, Sides { mut from, to, checkpoint, own }), rules) = tokio::try_join!(compared, rules)?;

    let mut fingerprints: HashMap<_, _> =
        changes.iter().map(|change| (change.path.clone(), fingerprint(change))).collect();
    if let Some((fork, checkpoint)) = own {
        fingerprints.extend(
            repo.changes(&fork, &checkpoint, true).await?.iter().map(|own| (own.path.clone(), fingerprint(own))),
        );
    }
    if let Some(since) = params.since {
        require_checkpoint(&operation, &since)?;
        // With the same commit of the target under both sides, only the agent's doing is left.
        from = repo.merge(&from, &since, operation.change().map_or(&from, Change::since)).await?.tree;
        changes = repo.changes(&from, &to, true).await?;
    }

    let stat = diff::stat(&changes);
    let describe = |change: RawChange| {
        let (touched, fingerprint) =
            (change.touched(), fingerprints.remove(&change.path).unwrap_or_else(|| fingerprint(&change)));
        let status = match (&change.old, &change.new, &change.old_path) {
            (None, ..) => FileStatus::Added,
            (_, None, _) => FileStatus::Deleted,
            (.., Some(_)) => FileStatus::Renamed,
            _ => FileStatus::Modified,
        };
        ChangedFile {
            risk: risk_of(&touched, &rules, operation.verdict.as_ref()),
            path: touched.path,
            old_path: touched.old_path,
            status,
            binary: change.lines.is_none(),
            old: change.old,
            new: change.new,
            added: touched.added,
            removed: touched.removed,
            fingerprint,
        }
    };
    let mut files: Vec<_> = changes.into_iter().map(describe).collect();
    files.sort_by(|a, b| (Reverse(a.risk), &a.path).cmp(&(Reverse(b.risk), &b.path)));
    files.truncate(MAX_FILES);
    Ok(Diff { from, to, checkpoint, stat, files })
}

/// Once the gate has read a file, what it found there stands in for what its path suggests.
fn risk_of(file: &Touched, rules: &Rules, verdict: Option<&Verdict>) -> Risk {
    let Some(verdict) = verdict.filter(|verdict| !verdict.steps.is_empty()) else {
        return rules.classify(file, false).risk;
    };
    let found = verdict.findings.iter().filter(|finding| finding.path.as_ref() == Some(&file.path));
    found
        .filter_map(|finding| finding.risk.or(finding.rejects.then_some(Risk::L3)))
        .fold(rules.classify(file, true).risk, Risk::max)
}

fn fingerprint(change: &RawChange) -> String {
    let sides = [&change.old, &change.new].map(|side| side.as_ref().map(|blob| format!("{} {}", blob.mode, blob.id)));
    digest(sides.map(Option::unwrap_or_default).join(" > "))[..16].into()
}

pub(crate) async fn file(supervisor: &Supervisor, params: DiffFile) -> Result<FileDiff> {
    let repo = supervisor.repo_of(&supervisor.store.operation(&params.operation)?).await?;
    let read = async |blob: &Option<Oid>| match blob {
        Some(blob) => repo.blob(blob, MAX_FILE_BYTES).await,
        None => Ok(Ok(Vec::new())),
    };
    let (old, new) = tokio::try_join!(read(&params.old), read(&params.new))?;
    let [old_bytes, new_bytes] =
        [&old, &new].map(|side| side.as_ref().map_or_else(|size| *size, |bytes| bytes.len() as u64));
    let (Ok(old), Ok(new)) = (old, new) else {
        return Ok(FileDiff::TooLarge { old_bytes, new_bytes, limit: MAX_FILE_BYTES });
    };
    let context = params.context.unwrap_or(3).min(MAX_FILE_BYTES as u32);
    let limit = params.limit.map_or(usize::MAX, |limit| limit as usize);
    let hunks = tokio::task::spawn_blocking(move || diff::hunks(&old, &new, context, limit))
        .await
        .map_err(std::io::Error::other)??;
    Ok(hunks.map_or(FileDiff::Binary { old_bytes, new_bytes }, |hunks| FileDiff::Text { hunks }))
}

pub(crate) async fn blob(supervisor: &Supervisor, params: GetBlob) -> Result<Content> {
    let repo = supervisor.repo_of(&supervisor.store.operation(&params.operation)?).await?;
    let limit = artifacts::MAX_BYTES as u64;
    let bytes = repo.blob(&params.blob, limit).await?.map_err(|size| too_large("The file", size, limit))?;
    Ok(Content { data: to_base64(bytes) })
}

pub(crate) async fn patch(supervisor: &Supervisor, id: &OperationId) -> Result<Content> {
    let operation = supervisor.store.operation(id)?;
    let repo = supervisor.repo_of(&operation).await?;
    let Sides { from, to, .. } = sides(supervisor, &repo, &operation).await?;
    let patch = repo.patch(&from, &to).await?;
    if patch.len() > MAX_PATCH_BYTES {
        let hint = format!("Git can print it: `git diff --binary {from} {to}`.");
        return Err(too_large("The patch", patch.len() as u64, MAX_PATCH_BYTES as u64).hint(hint));
    }
    Ok(Content { data: to_base64(patch) })
}
