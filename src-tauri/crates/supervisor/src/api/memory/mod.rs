//! The commands of project memory.

mod pages;
mod sources;

use reeve_contracts::commands::memory::{self as commands, Call, GetRunMemory, SearchMemory};
use reeve_contracts::{ApiError, Changeset, ErrorCode, MemoryCommit, MemoryJobKind, Millis, Result, RunMemory};
use reeve_memory::Knowledge;
use serde::Serialize;
use serde_json::Value;

use super::{Caller, Replies};
use crate::memory::{self, Scope, Shelf, jobs};
use crate::store::Mutation;

pub(super) async fn handle(caller: &Caller, call: Call, mutation: &Mutation, replies: &Replies) -> Result<Value> {
    let current = |scope: Scope| Box::pin(async move { Shelf::current(&caller.supervisor, &scope).await });
    let writing = |scope: Scope| {
        Box::pin(
            async move { Shelf::open(&caller.supervisor, &Shelf::current(&caller.supervisor, &scope).await?.scope) },
        )
    };
    serve! { call;
        GetMemoryStatus(params) => Box::pin(sources::status(&current(params.workspace).await?)).await?,
        SearchMemory(SearchMemory { workspace, query, limit, rerank }) => {
            Box::pin(memory::search(&caller.supervisor, &workspace, &query, (limit.unwrap_or(10), rerank), Vec::new())).await?
        },
        ListPages(params) => Box::pin(pages::graph(&current(params.workspace).await?)).await?.pages,
        GetPage(params) => Box::pin(pages::get(&current(params.workspace).await?, &params.name)).await?,
        GetMemoryGraph(params) => Box::pin(pages::graph(&current(params.workspace).await?)).await?,
        LintMemory(params) => Box::pin(pages::lint(&current(params.workspace).await?)).await?,
        SavePage(params) => Box::pin(pages::save(&writing(params.workspace.clone()).await?, mutation, params)).await?,
        ConfirmPage(params) => Box::pin(pages::confirm(&current(params.workspace).await?, mutation, &params.name)).await?,
        RemovePage(params) => {
            let name = reeve_memory::text::name(&params.name);
            commit(&current(params.workspace).await?, mutation, move |it, now| it.remove(&name, now)).await?
        },

        ListChangesets(params) => {
            let list = move |it: &Knowledge, now| for_review(it, it.changesets(params.open == Some(true))?, now);
            current(params.workspace).await?.knowing(list).await?
        },
        GetChangeset(params) => {
            current(params.workspace).await?.knowing(move |it, now| it.for_review(it.changeset(&params.changeset)?, now)).await?
        },
        GetRunMemory(params) => Box::pin(of_run(caller, params)).await?,
        AcceptChangeset(params) => {
            let seen = mutation.revision;
            let accept = move |it: &Knowledge, now| {
                as_seen(&it.changeset(&params.changeset)?, seen)?;
                it.accept(&params.changeset, params.overwrite == Some(true), now)
            };
            commit(&current(params.workspace).await?, mutation, accept).await?
        },
        DiscardChangeset(params) => {
            let shelf = current(params.workspace).await?;
            answer(&shelf, mutation, shelf.knowing(move |it, now| it.discard(&params.changeset, now)).await?)?
        },
        RollBackChangeset(params) => {
            commit(&current(params.workspace).await?, mutation, move |it, now| it.roll_back(&params.changeset, now)).await?
        },
        CheckpointMemory(params) => {
            let shelf = writing(params.workspace).await?;
            answer(&shelf, mutation, shelf.knowing(move |it, now| it.checkpoint(&params.name, now)).await?)?
        },
        RestoreMemory(params) => {
            commit(&current(params.workspace).await?, mutation, move |it, now| it.restore(&params.name, now)).await?
        },

        AddSources(params) => Box::pin(sources::add(&writing(params.workspace.clone()).await?, mutation, params)).await?,
        ForgetSources(params) => Box::pin(sources::forget(&current(params.workspace).await?, mutation, params.path)).await?,
        ListSources(params) => {
            current(params.workspace).await?.knowing(move |it, _| it.sources(&params.filter.unwrap_or_default())).await?
        },
        ReadSource(params) => Box::pin(sources::read(&current(params.workspace.clone()).await?, params)).await?,
        ReindexMemory(params) => {
            let shelf = writing(params.workspace).await?;
            answer(&shelf, mutation, jobs::start(&shelf, MemoryJobKind::Reindex, Vec::new()).await?)?
        },
        VerifyMemory(params) => Box::pin(sources::verify(&current(params.workspace).await?)).await?,
        CancelMemoryJob(params) => {
            let shelf = current(params.workspace).await?;
            answer(&shelf, mutation, Box::pin(jobs::cancel(&shelf, params.job)).await?)?
        },
        ResumeMemoryJob(params) => {
            let shelf = current(params.workspace).await?;
            answer(&shelf, mutation, jobs::resume(&shelf, params.job).await?)?
        },
        AskCodeMap(params) => {
            let shelf = current(Some(params.workspace)).await?;
            Box::pin(memory::ask_code_map(&shelf, None, params.question, params.subject)).await?
        },
        ;
        FollowMemoryJob(params) => sources::follow(caller, params, replies),
    }
}

/// Journals that memory has changed, and keeps the reply under the request's key.
fn answer<T: Serialize>(shelf: &Shelf, mutation: &Mutation, reply: T) -> Result<T> {
    shelf.supervisor.store.mutate(mutation, |tx| tx.note_memory(shelf.scope.clone()).map(|()| reply))
}

async fn commit(
    shelf: &Shelf,
    mutation: &Mutation,
    write: impl FnOnce(&Knowledge, Millis) -> Result<Changeset> + Send + 'static,
) -> Result<MemoryCommit> {
    let turn = shelf.turn("drafts").await;
    let changeset = shelf.knowing(write).await?;
    drop(turn);
    answer(shelf, mutation, MemoryCommit { changeset, derived: Box::pin(shelf.derive()).await })
}

/// A run can add to its draft while a person reads it. The request's revision is the `at` of what they read.
fn as_seen(draft: &Changeset, seen: Option<Millis>) -> Result<()> {
    if seen.is_some_and(|at| at != draft.at) {
        return Err(ApiError::new(ErrorCode::RevisionConflict, "The draft has changed since it was shown")
            .hint("Nothing was committed. Read it again, then accept it."));
    }
    Ok(())
}

fn for_review(knowledge: &Knowledge, changesets: Vec<Changeset>, now: Millis) -> Result<Vec<Changeset>> {
    changesets.into_iter().map(|changeset| knowledge.for_review(changeset, now)).collect()
}

async fn of_run(caller: &Caller, params: GetRunMemory) -> Result<RunMemory> {
    let (supervisor, store) = (&caller.supervisor, &caller.supervisor.store);
    let run = store.operation(&params.operation)?;
    let (family, scope) = (store.read(|tx| memory::family(tx, &run))?, Some(run.workspace));
    // Every review asks, and most have no memory to open.
    if Shelf::existing(supervisor, &scope)?.is_none() {
        return Ok(RunMemory { given: Vec::new(), changesets: Vec::new() });
    }
    let read = move |it: &Knowledge, now| {
        Ok(RunMemory { given: it.packs(&family)?, changesets: for_review(it, it.changesets_of(&family)?, now)? })
    };
    Shelf::current(supervisor, &scope).await?.knowing(read).await
}
