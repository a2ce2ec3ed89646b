//! `reeve memory` and `reeve mcp`.

mod jobs;
mod mcp;
mod view;

use std::path::Path;

use reeve_client::Machine;
use reeve_contracts::commands::Command;
use reeve_contracts::commands::memory::*;
use reeve_contracts::{ApiError, CitedSpan, CodeQuestion, ErrorCode, MemoryCommit, Result, WorkspaceId};

use crate::args::{MemoryCommand, MemoryCommands, PageFields};
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{block, count, dim, line};
use crate::{input, output};

type Scope = Option<WorkspaceId>;

pub async fn dispatch(machine: Machine, json: bool, command: MemoryCommands) -> Result<Exit> {
    let (global, command) = match command {
        MemoryCommands::Mcp { config } => return mcp::offer(machine, json, config).await,
        MemoryCommands::Memory { global, command } => (global, command),
    };
    let session = Session::start(machine, json).await?;
    let is_anywhere = matches!(command, MemoryCommand::Search { .. } | MemoryCommand::Context { .. });
    let scope = match () {
        () if global => None,
        () if is_anywhere => known_workspace(&session).await?,
        () => Some(session.add_workspace().await?.id),
    };
    Box::pin(run(&session, scope, command)).await
}

/// Elsewhere there is only the global memory to search.
async fn known_workspace(session: &Session) -> Result<Scope> {
    match session.find_workspace(".").await {
        Err(error) if error.code == ErrorCode::NotARepository => Ok(None),
        found => Ok(found?.map(|workspace| workspace.id)),
    }
}

async fn run(session: &Session, workspace: Scope, command: MemoryCommand) -> Result<Exit> {
    use MemoryCommand::*;
    let client = &session.client;
    match command {
        Search { query, limit, rerank, no_rerank, explain } => {
            let rerank = (rerank || no_rerank).then_some(rerank);
            let found =
                client.call(SearchMemory { workspace, query: query.join(" "), limit: Some(limit), rerank }).await?;
            session.print(&found.hits, |hits| view::hits(hits, explain))?;
            // A script's stdout is the array alone, and it is told all the same.
            found.notes.iter().for_each(|note| output::note(&dim(line(note))));
            Ok(Exit::Done)
        }
        Add { paths, watch, detach } => {
            let paths = paths.iter().map(input::absolute).collect::<Result<_>>()?;
            let job = client.call(AddSources { workspace: workspace.clone(), paths, watch: Some(watch) }).await?;
            if detach { session.print(&job, jobs::describe) } else { jobs::wait(session, workspace, job.id).await }
        }
        Forget { path } => {
            let dropped = client.call(ForgetSources { workspace, path: source_path(path)? }).await?;
            session.print(&dropped, |dropped| format!("Forgot {}.", count(*dropped as usize, "source")))
        }
        Sources { filter } => {
            session.print(&client.call(ListSources { workspace, filter }).await?, |it| view::sources(it))
        }
        Source { path } => {
            let text = client.call(ReadSource { workspace, path: source_path(path)?, snapshot: None }).await?;
            session.print(&text, |text| block(text.trim_end()))
        }
        List { stale } => {
            let mut pages = client.call(ListPages { workspace }).await?;
            pages.retain(|page| page.stale || !stale);
            session.print(&pages, |pages| view::pages(pages))
        }
        Show { page } => session.print(&client.call(GetPage { workspace, name: page }).await?, view::page),
        Write(fields) => commit(session, save(workspace, fields)?).await,
        Confirm { page } => commit(session, ConfirmPage { workspace, name: page }).await,
        Pin { page } => pin(session, workspace, page, true).await,
        Unpin { page } => pin(session, workspace, page, false).await,
        Remove { page } => commit(session, RemovePage { workspace, name: page }).await,
        Lint => {
            let findings = client.call(LintMemory { workspace }).await?;
            session.print(&findings, |findings| view::lint(findings))?;
            Ok(if findings.is_empty() { Exit::Done } else { Exit::Failed })
        }
        Drafts | History => {
            let list = ListChangesets { workspace, open: Some(matches!(command, Drafts)) };
            session.print(&client.call(list).await?, |all| view::changesets(all))
        }
        Diff { changeset } => {
            session.print(&client.call(GetChangeset { workspace, changeset }).await?, view::changeset)
        }
        Accept { changeset, overwrite } => {
            commit(session, AcceptChangeset { workspace, changeset, overwrite: Some(overwrite) }).await
        }
        Discard { changeset } => session.print(&client.call(DiscardChangeset { workspace, changeset }).await?, |it| {
            format!("Discarded {}.", line(&it.id))
        }),
        Rollback { changeset } => commit(session, RollBackChangeset { workspace, changeset }).await,
        Checkpoint { name } => session.print(&client.call(CheckpointMemory { workspace, name }).await?, |it| {
            format!("Took the checkpoint {}.", line(&it.name))
        }),
        Restore { name } => commit(session, RestoreMemory { workspace, name }).await,
        Context { run } => session.print(&client.call(GetRunMemory { operation: run.into() }).await?, view::context),
        Definitions { name } => code(session, workspace, CodeQuestion::Definitions, name).await,
        References { name } => code(session, workspace, CodeQuestion::References, name).await,
        Outline { path } => code(session, workspace, CodeQuestion::Outline, from_root(path)).await,
        Status => session.print(&client.call(GetMemoryStatus { workspace }).await?, view::status),
        Wait { job } => jobs::wait(session, workspace, job).await,
        Cancel { job } => session.print(&client.call(CancelMemoryJob { workspace, job }).await?, jobs::describe),
        Resume { job } => {
            let job = client.call(ResumeMemoryJob { workspace: workspace.clone(), job }).await?;
            jobs::wait(session, workspace, job.id).await
        }
        Reindex => {
            let job = client.call(ReindexMemory { workspace: workspace.clone() }).await?;
            jobs::wait(session, workspace, job.id).await
        }
        Verify => {
            let problems = client.call(VerifyMemory { workspace }).await?;
            session.print(&problems, |problems| match problems.as_slice() {
                [] => "The knowledge is whole, and what is derived agrees with it.".into(),
                problems => crate::view::sections(problems.iter().map(crate::view::error)),
            })?;
            Ok(if problems.is_empty() { Exit::Done } else { Exit::Failed })
        }
    }
}

async fn commit(session: &Session, command: impl Command<Reply = MemoryCommit>) -> Result<Exit> {
    let done = session.client.call(command).await?;
    session.print(&done, |it| format!("Committed {}: {}", line(&it.changeset.id), line(&it.changeset.title)))?;
    done.derived.map_or(Ok(Exit::Done), Err)
}

async fn pin(session: &Session, workspace: Scope, name: String, pinned: bool) -> Result<Exit> {
    let page = session.client.call(GetPage { workspace: workspace.clone(), name }).await?.page;
    let workspace = workspace.filter(|_| page.scope == reeve_contracts::MemoryScope::Workspace);
    let (name, pinned) = (page.name, Some(pinned));
    commit(
        session,
        SavePage { workspace, name, title: None, kind: None, tags: None, body: None, citations: None, pinned },
    )
    .await
}

fn save(workspace: Scope, fields: PageFields) -> Result<SavePage> {
    let PageFields { page: name, text, file, title, kind, tag: tags, cite } = fields;
    let read = |file: &Path| {
        reeve_memory::text::decode(&input::read(file, reeve_contracts::MAX_TEXT_BYTES)?).map_err(|why| {
            ApiError::new(ErrorCode::InvalidRequest, format!("{} is no text: {why}.", file.display()))
                .hint("Save it as UTF-8.")
        })
    };
    let body = file.as_deref().map(read).transpose()?.or(text);
    let located = |span: CitedSpan| {
        let path = if workspace.is_some() { from_root(span.path) } else { source_path(span.path)? };
        Ok(CitedSpan { path, ..span })
    };
    let citations = cite.map(|spans| spans.into_iter().map(located).collect::<Result<_>>()).transpose()?;
    Ok(SavePage { workspace, name, title, kind, tags, body, citations, pinned: None })
}

/// A file of this checkout from its root, and another by its whole path. What is no file here stays as typed.
fn from_root(path: String) -> String {
    let Some(whole) = here(&path) else { return path };
    let within = input::rev_parse(&["--show-toplevel"]).and_then(|root| whole.strip_prefix(root).ok());
    within.unwrap_or(&whole).to_string_lossy().into()
}

/// The real place of a file, if it exists and the supervisor is on this machine.
fn here(path: &str) -> Option<std::path::PathBuf> {
    Path::new(path).canonicalize().ok().filter(|_| crate::elsewhere::Elsewhere::get().is_none())
}

/// A report's path is no file's.
fn source_path(path: String) -> Result<String> {
    match here(&path) {
        None if path.starts_with("runs/") => Ok(path),
        whole => input::absolute(whole.unwrap_or(path.into())),
    }
}

async fn code(session: &Session, workspace: Scope, question: CodeQuestion, subject: String) -> Result<Exit> {
    let workspace = workspace.ok_or_else(|| {
        ApiError::new(ErrorCode::InvalidRequest, "The global memory has no code map.").hint("Leave `--global` out.")
    })?;
    session.print(&session.client.call(AskCodeMap { workspace, question, subject }).await?, view::code)
}
