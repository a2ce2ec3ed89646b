//! Labelling cases.

use reeve_contracts::commands::AddCase;
use reeve_contracts::{ApiError, CaseId, ErrorCode, ReplayCase, Result, WorkspaceId};
use reeve_core::naming;
use reeve_core::operation::wrong_state;

use super::{Caller, evidence, invalid, workspaces};
use crate::basics::{digest, now};
use crate::git::Repo;
use crate::improve::cases;
use crate::secrets::mask;
use crate::store::Mutation;
use crate::supervisor::Supervisor;

const MAX_LABELLED: usize = 100;
const MAX_NOTE_BYTES: usize = 2 << 10;

pub fn list(supervisor: &Supervisor, workspace: &WorkspaceId) -> Result<Vec<ReplayCase>> {
    let mut cases = supervisor.store.read(|tx| cases::list(tx, &tx.workspace(workspace)?.id, None))?;
    cases.sort_by_key(|case| std::cmp::Reverse(case.at));
    Ok(cases)
}

pub fn note(given: Option<String>) -> Result<String> {
    match given.unwrap_or_default().trim() {
        note if note.len() > MAX_NOTE_BYTES => Err(invalid("The note is longer than 2 KiB", "Shorten it.")),
        note => Ok(mask::text(note).into()),
    }
}

pub(crate) async fn add(caller: &Caller, mutation: &Mutation, params: AddCase) -> Result<ReplayCase> {
    let (store, note) = (&caller.supervisor.store, note(params.note)?);
    let repo = workspaces::open(caller, &params.workspace).await?;
    let case = match (params.operation, params.base, params.head) {
        (Some(id), None, None) => {
            let run = store.operation(&id)?;
            cases::of_run(&run).filter(|case| case.workspace == params.workspace).ok_or_else(|| {
                wrong_state(&run, "be a case")
                    .hint("A case is a run of this workspace that has stopped, with a change or a factory.")
            })?
        }
        (None, Some(base), Some(head)) => of_branch(&repo, base, &head).await?,
        _ => return Err(invalid("A case is a run, or a base and a head", "Give one or the other.")),
    };
    let case = ReplayCase { label: Some(params.label), labelled: true, note, ..case };
    if store.read(|tx| tx.labelled_cases(&case.workspace))?.iter().filter(|other| other.id != case.id).count()
        >= MAX_LABELLED
    {
        return Err(ApiError::new(
            ErrorCode::LimitReached,
            format!("The workspace has {MAX_LABELLED} labelled cases already"),
        )
        .hint("Remove one with `reeve case remove`."));
    }
    // One that is to be ignored may have lost its commits.
    if params.label != reeve_contracts::Label::Ignored {
        cases::pin(&repo, &case).await?;
    }
    store.mutate(mutation, |tx| tx.save_case(case))
}

async fn of_branch(repo: &Repo, base: String, head: &str) -> Result<ReplayCase> {
    let evidence::Span { target, onto, base, commit } = evidence::span(repo, base, head).await?;
    if base == commit {
        return Err(invalid(
            format!("{target} has all of {head} already"),
            "Give a base from before the change, such as `--base COMMIT~1`.",
        ));
    }
    let subject = repo.git(&["show", "--no-patch", "--no-show-signature", "--format=%s", &commit.0]).text().await?;
    Ok(ReplayCase {
        // The same change is the same case.
        id: digest(format!("{} {base} {commit}", repo.workspace))[..12].into(),
        workspace: repo.workspace.clone(),
        title: naming::title(&mask::text(&subject)),
        target,
        base,
        commit,
        onto,
        at: now(),
        ..ReplayCase::default()
    })
}

pub(crate) async fn remove(caller: &Caller, mutation: &Mutation, id: &CaseId) -> Result<()> {
    let store = &caller.supervisor.store;
    let case = store.read(|tx| tx.labelled_case(id)).map_err(|error| match error.code {
        ErrorCode::NotFound => {
            error.hint("Only a label can be removed. `reeve case add OP --ignore` leaves a recorded run out.")
        }
        _ => error,
    })?;
    store.mutate(mutation, |tx| tx.remove_case(&case.id))?;
    if let Err(error) = async { cases::unpin(&workspaces::open(caller, &case.workspace).await?, &case.id).await }.await
    {
        tracing::warn!("could not remove the refs of case {}: {error}", case.id);
    }
    Ok(())
}
