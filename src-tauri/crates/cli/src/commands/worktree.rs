//! A run's checkpoints, and putting its worktree back, away and back again.

use reeve_contracts::commands::{ArchiveOperation, RestoreOperation, Rewind};
use reeve_contracts::{ApiError, Change, Checkpoint, ErrorCode, Result};

use crate::exit::Exit;
use crate::session::Session;
use crate::view::operation::{brief, headline};
use crate::view::text::{bold, dim, line, table, yellow};
use crate::view::{self, age, short};

/// As in git. Anything shorter is a number.
const MIN_COMMIT_PREFIX: usize = 4;

pub async fn checkpoints(session: &Session, id: &str) -> Result<Exit> {
    let operation = session.operation(id).await?;
    let change = operation.change().cloned().unwrap_or_default();
    let row = |it: &Checkpoint| {
        let rewound = it.rewound_to.map(|number| format!("rewound to {number}"));
        let left_out = (!it.left_out.is_empty()).then(|| yellow(format!("without {}", line(&it.left_out.join(", ")))));
        let remarks: Vec<_> = rewound.into_iter().chain(left_out).collect();
        vec![bold(it.number), line(it.commit.short()), age(it.at), remarks.join("; ")]
    };
    session.print(&change.checkpoints, |checkpoints| {
        let head = ["N", "COMMIT", "AGE"].map(dim).into();
        let start = vec![bold(0), line(change.base.short()), age(operation.created_at), "the start".into()];
        let rows: Vec<_> = [head, start].into_iter().chain(checkpoints.iter().map(row)).collect();
        let rewind = format!("rewind {} N", short(operation.id.as_str()));
        view::sections([table(&rows), view::next(&[(rewind, "put the worktree back; this can be undone")])])
    })
}

pub async fn rewind(session: &Session, id: &str, checkpoint: &str) -> Result<Exit> {
    let operation = session.operation(id).await?;
    let id = short(operation.id.as_str());
    let checkpoint = number(&operation.change().cloned().unwrap_or_default(), checkpoint)
        .map_err(|error| error.hint(format!("`reeve checkpoints {id}` lists them.")))?;
    session.print(&session.client.call(Rewind { operation: operation.id, checkpoint }).await?, |operation| {
        let last = operation.change().and_then(|change| change.checkpoints.last());
        let before = last.filter(|it| it.rewound_to == Some(checkpoint)).map(|it| it.number.saturating_sub(1));
        let undo = before.map(|number| (format!("rewind {id} {number}"), "undo this"));
        let steps: Vec<_> = undo.into_iter().chain(view::operation::steps(operation)).collect();
        let done = format!("{}\n  The worktree is as it was at checkpoint {checkpoint}.", headline(operation));
        view::sections([done, view::next(&steps)])
    })
}

fn number(change: &Change, text: &str) -> Result<u32> {
    let prefix = text.to_lowercase();
    let commits = change.checkpoints.iter().rev().map(|it| (it.number, &it.commit)).chain([(0, &change.base)]);
    let mut found = commits.filter(|(_, commit)| prefix.len() >= MIN_COMMIT_PREFIX && commit.0.starts_with(&prefix));
    match found.next() {
        Some((_, commit)) if found.any(|(_, other)| other != commit) => {
            Err(ApiError::new(ErrorCode::AmbiguousId, format!("Several checkpoints begin with {text}.")))
        }
        Some((number, _)) => Ok(number),
        None => text.parse().map_err(|_| ApiError::new(ErrorCode::NotFound, format!("There is no checkpoint {text}."))),
    }
}

pub async fn archive(session: &Session, ids: &[String]) -> Result<Exit> {
    if let [id] = ids {
        return session.print(&session.client.call(ArchiveOperation { operation: id.into() }).await?, brief);
    }
    let mut operations = session.operations(ids).await?;
    let exit = session.each(&mut operations, |it| ArchiveOperation { operation: it.id.clone() }).await;
    session.print(&operations, |operations| view::sections(operations.iter().map(brief)))?;
    Ok(exit)
}

pub async fn restore(session: &Session, id: &str) -> Result<Exit> {
    session.print(&session.client.call(RestoreOperation { operation: id.into() }).await?, |operation| {
        let done = format!("{}\n  Its worktree is back, in {}", headline(operation), line(&operation.worktree));
        view::sections([done, view::next(&view::operation::steps(operation))])
    })
}
