//! Follows a run until it stops moving by itself.

use reeve_contracts::{Operation, Result, Status, TerminalKind};

use crate::exit::Exit;
use crate::live::Live;
use crate::output;
use crate::progress::{Progress, Transcript};
use crate::prompt::Prompt;
use crate::session::Session;
use crate::view::{self, text::dim};

pub async fn wait(session: &Session, id: &str, merged: bool) -> Result<Exit> {
    let operation = session.operation(id).await?;
    if !merged {
        return finish_from_here(session, operation).await;
    }
    session.note(&dim("Waiting until it is merged, or needs you in some other way. Ctrl-C leaves it as it is."));
    let is_underway = |operation: Operation| moves(&operation) || operation.status == Status::Proposed;
    let until_merged = session.persist(async |session| {
        let mut live = Live::follow(session, vec![operation.clone()]);
        while is_underway(live.operation()) {
            live.changed().await?;
        }
        Ok(live.operation())
    });
    let operation = tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => return Ok(Exit::Detached),
        operation = until_merged => operation?,
    };
    session.print(&operation, view::operation::outcome)?;
    Ok(landed(session, &operation))
}

/// For one who asked for a landing. A change that went back to its agent, and is now another, waits to be read again.
pub fn landed(session: &Session, operation: &Operation) -> Exit {
    match conclude(session, operation) {
        Exit::Done if operation.status == Status::Review => Exit::NeedsYou,
        _ if operation.status == Status::Proposed => Exit::Done,
        exit => exit,
    }
}

/// As [`finish`], showing only what is written from now on.
pub async fn finish_from_here(session: &Session, operation: Operation) -> Result<Exit> {
    let from = Transcript::end(session, &operation.id).await?;
    finish(session, operation, from).await
}

/// Follows a run, showing its transcript from an offset, and prints how it turned out.
pub async fn finish(session: &Session, operation: Operation, from: u64) -> Result<Exit> {
    let operation = follow(session, operation, from).await?;
    session.print(&operation, view::operation::outcome)?;
    Ok(conclude(session, &operation))
}

/// The exit code. A script finds the cause of a failure where it finds any other error.
pub fn conclude(session: &Session, operation: &Operation) -> Exit {
    let exit = Exit::of(operation);
    if let Some(failure) = operation.failure.as_ref().filter(|_| session.json && exit == Exit::Failed) {
        output::error(failure, true);
    }
    exit
}

/// Returns the run once it has stopped moving, or as it is at Ctrl-C.
pub async fn follow(session: &Session, operation: Operation, mut from: u64) -> Result<Operation> {
    let mut live = Live::follow(session, vec![operation]);
    let mut is_again = false;
    let until_at_rest = session.persist(async |session| {
        if std::mem::replace(&mut is_again, true) {
            live = Live::follow(session, vec![live.operation()]);
        }
        if session.json { rest(&mut live).await } else { watch(session, &mut live, &mut from).await }
    });
    tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => session.note(&dim("\nDetached. The run goes on.\n")),
        outcome = until_at_rest => outcome?,
    }
    Ok(live.operation())
}

fn moves(operation: &Operation) -> bool {
    operation.status.is_moving()
        || operation.halting.is_some()
        || operation.chore.is_some()
        || (operation.chosen.is_some() && operation.is_undecided() && operation.status == Status::Blocked)
}

async fn rest(live: &mut Live) -> Result<()> {
    while moves(&live.operation()) {
        live.changed().await?;
    }
    Ok(())
}

/// Keeps `shown` at the transcript's offset, to go on from there if the link drops.
async fn watch(session: &Session, live: &mut Live, shown: &mut u64) -> Result<()> {
    let (first, from) = (live.operation(), *shown);
    let checks = |operation: &Operation| operation.change().map(|it| it.checks.clone()).unwrap_or_default();
    let mut transcript = Transcript::follow(session, &first.id, from).await?;
    transcript.printer.brief = true;
    transcript.printer.told = first.warnings.clone();
    let mut progress = Progress::new(session);
    progress.ended(&checks(&first));
    let mut terminal_shown = false;
    let mut told = None;
    let mut prompt = Prompt::default();
    loop {
        let operation = live.operation();
        if !moves(&operation) {
            let end = Transcript::end(session, &operation.id).await?;
            while let Some(page) = transcript.next_before(end).await? {
                *shown = page.end;
                progress.lines(&transcript.printer.push(page.entries));
            }
            progress.lines(&transcript.printer.flush());
            progress.clear();
            let asked = operation.approvals.first().filter(|_| operation.status == Status::Blocked);
            match asked.filter(|_| Prompt::possible(session)) {
                Some(approval) if prompt.settle(session, live, approval).await? => continue,
                _ if end > from => session.note(""),
                _ => {}
            }
            return Ok(());
        }
        let ended = progress.ended(&checks(&operation));
        progress.lines(&ended);
        // A pipe has no spinner, and would show nothing for as long as the run waits.
        if std::mem::replace(&mut told, operation.waiting.clone()) != operation.waiting {
            progress.lines(view::operation::waiting(&operation).map(dim).as_slice());
        }
        let (activity, has_terminal) = live.look(|state| {
            let mut terminals = state.terminals.iter().filter(|it| it.operation.as_ref() == Some(&operation.id));
            (state.activity.get(&operation.id).cloned(), terminals.any(|it| it.kind == TerminalKind::Agent))
        });
        if has_terminal && !std::mem::replace(&mut terminal_shown, true) {
            let attach = format!("attach {}", view::short(operation.id.as_str()));
            progress.lines(&[
                "The agent runs in a terminal of its own.".into(),
                view::next(&[(attach, "join it; Ctrl-] detaches")]),
            ]);
        }
        progress.now(view::operation::doing(&operation, activity.as_ref()));
        tokio::select! {
            changed = live.changed() => changed?,
            // The estimate counts down.
            () = tokio::time::sleep(std::time::Duration::from_secs(1)), if progress.is_shown() => {}
            page = transcript.next() => {
                let page = page?;
                *shown = page.end;
                progress.lines(&transcript.printer.push(page.entries));
            }
        }
    }
}
