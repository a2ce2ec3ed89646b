//! Lists runs, and what waits for a person.

use reeve_contracts::commands::{ListOperations, ListWorkspaces};
use reeve_contracts::{Approval, ErrorCode, Operation, Result, Status, Subject, WorkspaceId};
use serde::Serialize;

use crate::args::List;
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{bold, dim, line, table};
use crate::view::{self, age, short};

const PAGE: usize = 1_000;
const ROWS: usize = 50;

enum Scope {
    /// Asked for, or the current directory is in no repository.
    Everywhere,
    Workspace(WorkspaceId),
    /// A repository that has never had a run.
    Unknown,
}

async fn scope(session: &Session, all: bool) -> Result<Scope> {
    if all {
        return Ok(Scope::Everywhere);
    }
    match session.find_workspace(".").await {
        Err(error) if error.code == ErrorCode::NotARepository => Ok(Scope::Everywhere),
        found => Ok(found?.map_or(Scope::Unknown, |workspace| Scope::Workspace(workspace.id))),
    }
}

pub async fn list(session: &Session, arguments: List) -> Result<Exit> {
    let limit = arguments.limit.unwrap_or(if session.json { usize::MAX } else { ROWS });
    let filtered = arguments.search.is_some() || arguments.archived || !arguments.status.is_empty();
    let statuses = Some(arguments.status).filter(|statuses| !statuses.is_empty());
    let archived = arguments.archived.then_some(true);
    let query = ListOperations { statuses, search: arguments.search, archived, ..ListOperations::default() };
    let (scope, workspaces) = tokio::try_join!(scope(session, arguments.all), session.client.call(ListWorkspaces {}))?;
    let operations = match &scope {
        Scope::Everywhere => fetch(session, query, limit).await?,
        Scope::Workspace(id) => fetch(session, ListOperations { workspace: Some(id.clone()), ..query }, limit).await?,
        Scope::Unknown => Vec::new(),
    };
    let row = |it: &Operation| {
        let stat = it.change().map(|change| change.stat).filter(|stat| stat.files > 0);
        let mut row = vec![
            bold(short(it.id.as_str())),
            view::operation::state(it),
            stat.map(|stat| view::lines_changed(stat.added, stat.removed)).unwrap_or_default(),
            line(it.flow.as_ref().map_or(&it.profile, |flow| &flow.factory)),
            age(it.created_at),
        ];
        row.extend(matches!(scope, Scope::Everywhere).then(|| view::workspace(&workspaces, &it.workspace)));
        row.push(line(&it.title));
        row
    };
    session.print(&operations, |operations| match operations.len() {
        0 if filtered => "No run matches.".into(),
        0 => view::sections(["No runs yet.".into(), view::next(&[("run OBJECTIVE".into(), "put an agent to work")])]),
        shown => {
            let place = matches!(scope, Scope::Everywhere).then_some("WORKSPACE");
            let head = ["RUN", "STATUS", "LINES", "AGENT", "AGE"].into_iter().chain(place).chain(["OBJECTIVE"]);
            let rows: Vec<_> = [head.map(dim).collect()].into_iter().chain(operations.iter().map(row)).collect();
            let more = (shown == limit).then(|| dim(format!("These are the latest {limit}; --limit shows more.")));
            view::sections([table(&rows), more.unwrap_or_default()])
        }
    })
}

async fn fetch(session: &Session, query: ListOperations, limit: usize) -> Result<Vec<Operation>> {
    let mut operations: Vec<Operation> = Vec::new();
    while operations.len() < limit {
        let wanted = PAGE.min(limit - operations.len());
        let before = operations.last().map(|last| last.id.clone());
        let page = session.client.call(ListOperations { before, limit: Some(wanted as u32), ..query.clone() }).await?;
        let last = page.len() < wanted;
        operations.extend(page);
        if last {
            break;
        }
    }
    Ok(operations)
}

/// An open approval, or a run that waits without one.
#[derive(Serialize)]
struct Item<'a> {
    /// What `approve` and `reject` take: the approval's id, or else the run's.
    id: &'a str,
    operation: &'a str,
    workspace: &'a WorkspaceId,
    title: &'a str,
    status: Status,
    approval: Option<&'a Approval>,
}

fn items(run: &Operation) -> Vec<Item<'_>> {
    let waits = run.approvals.is_empty()
        && run.purpose.is_none()
        && (matches!(run.status, Status::Review | Status::Interrupted | Status::Paused) || run.has_feedback());
    let approvals = run.approvals.iter().map(Some).chain(waits.then_some(None));
    approvals
        .map(|approval| Item {
            id: approval.map_or(run.id.as_str(), |approval| approval.id.as_str()),
            operation: run.id.as_str(),
            workspace: &run.workspace,
            title: &run.title,
            status: run.status,
            approval,
        })
        .collect()
}

pub async fn inbox(session: &Session, all: bool) -> Result<Exit> {
    let scope = scope(session, all).await?;
    let snapshot = session.snapshot().await?;
    let waiting = snapshot.operations.iter().rev().filter(|it| it.archived.is_none() && !items(it).is_empty());
    let (mut here, elsewhere): (Vec<_>, Vec<_>) = waiting.partition(|it| match &scope {
        Scope::Everywhere => true,
        Scope::Workspace(id) => it.workspace == *id,
        Scope::Unknown => false,
    });
    // An agent that stands idle comes first.
    here.sort_by_key(|it| (it.status != Status::Blocked, it.approvals.is_empty()));
    let render = |it: &&Operation| {
        let about = format!("{}, {} ago", view::workspace(&snapshot.workspaces, &it.workspace), age(it.status_at));
        let mut lines = vec![format!("{}  {}", view::operation::headline(it), dim(about))];
        let asked = it.approvals.iter().filter(|it| !matches!(it.subject, Subject::Landing { .. }));
        lines.extend(asked.map(view::approval::details));
        lines.extend(it.verdict.iter().map(|verdict| view::text::indent(&view::verdict::brief(verdict), "  ")));
        lines.extend(it.failure.iter().map(|failure| view::text::indent(&view::error(failure), "  ")));
        lines.push(view::next(&view::operation::steps(it)));
        lines.join("\n")
    };
    session.print(&here.iter().flat_map(|it| items(it)).collect::<Vec<_>>(), |items| {
        let nothing = items.is_empty().then(|| "Nothing needs you.".into());
        let more = (!elsewhere.is_empty())
            .then(|| dim(format!("{} in other workspaces: `reeve inbox --all`.", elsewhere.len())));
        view::sections(here.iter().map(render).chain(nothing).chain(more))
    })
}
