//! What becomes of runs, taken up: drafts are committed or discarded, and reports are recorded.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::{Changeset, Comment, Level, Operation, OperationId, Record, Result, Status, Update};
use reeve_memory::DAY;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{Instant, sleep_until};

use super::{Scope, Shelf, assess, jobs, scan, scopes, warn};
use crate::basics::now;
use crate::crash;
use crate::store::Tx;
use crate::supervisor::Supervisor;

/// Reports are recorded this long after a run has ended, unless somebody reads memory first.
const RECORD_AFTER: Duration = Duration::from_secs(60);
/// How far back a new memory looks for runs.
const HINDSIGHT: u64 = 30 * DAY;

/// The run whose landing would commit this one's draft. None if nothing will.
pub(super) fn owner(tx: &Tx, id: &OperationId) -> Result<Option<Operation>> {
    let run = tx.operation(id)?;
    match (&run.parent, &run.entrant_of) {
        _ if run.status == Status::Cancelled => Ok(None),
        _ if run.status == Status::Landed => Ok(Some(run)),
        (Some(parent), _) => {
            Ok(owner(tx, parent)?.filter(|owner| owner.status != Status::Landed || run.status == Status::Completed))
        }
        (_, Some(contest)) => match tx.operation(contest)? {
            contest if contest.winner.as_ref() == Some(&run.id) => owner(tx, &contest.id),
            contest => Ok((contest.winner.is_none() && contest.status != Status::Cancelled).then_some(run)),
        },
        _ => Ok(Some(run)),
    }
}

/// The run, its branches and sub-tasks, and the entrant that it chose.
pub(crate) fn family(tx: &Tx, run: &Operation) -> Result<Vec<OperationId>> {
    let mut all = vec![run.id.clone()];
    for id in run.children.iter().map(|child| &child.operation).chain(&run.winner) {
        all.extend(family(tx, &tx.operation(id)?)?);
    }
    Ok(all)
}

pub(super) async fn settle(supervisor: &Arc<Supervisor>, scope: &Scope) -> Result<()> {
    let Some(workspace) = scope else { return Ok(()) };
    let mut since = now().saturating_sub(HINDSIGHT);
    if let Some(shelf) = Shelf::existing(supervisor, scope)? {
        settle_drafts(&shelf).await?;
        since = since.max(shelf.knowing(|knowledge, _| knowledge.recorded_until()).await?);
    }
    let concluded = supervisor.store.read(|tx| tx.concluded_since(workspace, since))?;
    if concluded.is_empty() {
        return Ok(());
    }
    let (shelf, supervisor) = (Shelf::open(supervisor, scope)?, supervisor.clone());
    let record = shelf.knowing(move |knowledge, now| {
        let mut runs = Vec::new();
        for (id, at) in concluded {
            if !knowledge.has_recorded(&id, at)? {
                runs.push(supervisor.store.operation(&id)?);
            }
        }
        runs.retain(|run| run.status.is_ended() && run.status != Status::Cancelled);
        if runs.is_empty() { Ok(()) } else { knowledge.record_runs(&runs, scan, now) }
    });
    // A full scope must not keep people from reading it, or from making room.
    warn("record runs", record.await);
    Ok(())
}

pub(super) async fn settle_drafts(shelf: &Shelf) -> Result<()> {
    let _turn = shelf.turn("drafts").await;
    for draft in shelf.knowing(|knowledge, _| knowledge.drafts()).await? {
        let Some(proposer) = &draft.provenance.operation else { continue };
        let settled = match shelf.supervisor.store.read(|tx| owner(tx, proposer)) {
            Ok(Some(run)) if run.status == Status::Landed => Box::pin(land(shelf, draft, &run)).await,
            Ok(Some(_)) => continue,
            Ok(None) => shelf.knowing(move |knowledge, now| knowledge.discard(&draft.id, now)).await.map(drop),
            Err(error) => Err(error),
        };
        warn("settle a draft", settled.and_then(|()| shelf.announce()));
    }
    Ok(())
}

async fn land(shelf: &Shelf, mut draft: Changeset, run: &Operation) -> Result<()> {
    crash::point("memory", "landed");
    let pages = draft.edits.iter_mut().filter_map(|edit| edit.after.as_mut());
    let holders: Vec<_> = pages.map(|page| (&mut page.citations, &mut page.stale)).collect();
    assess(shelf, holders, run.change().and_then(|change| change.landed.as_ref())).await?;
    let known = shelf.pages().await?;
    let held = shelf.knowing(move |knowledge, now| knowledge.land(draft, &known, now)).await?;
    let notice = |text: String| shelf.supervisor.transcripts.notice(&run.id, Level::Warning, text);
    if held > 0 {
        notice(format!("Memory holds {held} of its proposals for you to decide on: see `reeve memory drafts`."));
    }
    if let Some(error) = shelf.derive().await {
        notice(format!("Memory: {error} {}", error.hint.as_deref().unwrap_or_default()));
    }
    Ok(())
}

/// Comments leave the review once they are sent, so they are recorded then.
pub(crate) fn note_comments(supervisor: &Arc<Supervisor>, run: &Operation, comments: Vec<Comment>) {
    if comments.is_empty() {
        return;
    }
    let (supervisor, scope, id) = (supervisor.clone(), Some(run.workspace.clone()), run.id.clone());
    let texts: Vec<_> = comments.into_iter().map(|comment| comment.text).collect();
    let record = move || Shelf::open(&supervisor, &scope)?.lock().knowledge.record_comments(&id, &texts, scan, now());
    tokio::task::spawn_blocking(move || warn("record comments", record()));
}

/// The scopes in which a run has ended.
fn affected(supervisor: &Supervisor, update: Result<Arc<Update>, RecvError>) -> Vec<Scope> {
    let ended = |record: &Record| match record {
        Record::Operation(run) if run.status.is_ended() || run.winner.is_some() => Some(Some(run.workspace.clone())),
        _ => None,
    };
    match update.as_deref() {
        Ok(Update::Changed { records, .. }) => records.iter().filter_map(ended).collect(),
        Ok(_) => Vec::new(),
        Err(_) => scopes(supervisor),
    }
}

/// Sleeps until a run ends or a model arrives.
pub(super) async fn follow(supervisor: Arc<Supervisor>, mut updates: Receiver<Arc<Update>>) {
    let (mut unrecorded, mut due, mut models) = (HashSet::new(), Instant::now(), supervisor.models.changes());
    loop {
        tokio::select! {
            () = supervisor.stopping.cancelled() => return,
            update = updates.recv() => for scope in affected(&supervisor, update) {
                if let Some(shelf) = warn("be opened", Shelf::existing(&supervisor, &scope)).flatten() {
                    warn("settle drafts", settle_drafts(&shelf).await);
                }
                due = if unrecorded.is_empty() { Instant::now() + RECORD_AFTER } else { due };
                unrecorded.insert(scope);
            },
            () = sleep_until(due), if !unrecorded.is_empty() => for scope in std::mem::take(&mut unrecorded) {
                let published = async { Shelf::current(&supervisor, &scope).await?.publish().await?.1 };
                warn("record runs", published.await);
            },
            Ok(()) = models.changed() => for scope in scopes(&supervisor) {
                let started = async { jobs::embed_the_rest(&Shelf::reading(&supervisor, &scope)?, 0).await };
                warn("start embedding", started.await);
            },
        }
    }
}
