//! `reeve tui`: every run on one screen, for a console or SSH.
//!
//! Invariant: all that is drawn is text from `view`, which makes an agent's controls visible, and `styled` passes on
//! nothing of it but colours. The loop never waits for the supervisor, so a key always gets an answer.

mod app;
mod compose;
mod draw;
mod editor;
mod feed;
mod fleet;
mod keys;
mod list;
mod log;
mod offers;
mod pager;
mod pages;
mod screen;
mod styled;

use std::io::{IsTerminal, stdin, stdout};

use reeve_contracts::{ApiError, ErrorCode, Result};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use self::app::App;
use self::screen::Screen;
use crate::exit::Exit;
use crate::session::Session;

/// How many messages wait for the loop, and how many it takes in between two frames.
const BACKLOG: usize = 256;

pub async fn show(session: Session) -> Result<Exit> {
    let dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if session.json || dumb || !stdin().is_terminal() || !stdout().is_terminal() {
        return Err(ApiError::new(ErrorCode::InvalidRequest, "`reeve tui` needs a terminal, and prints no JSON.")
            .hint("Over SSH, use `ssh -t`. `reeve list` and `reeve inbox` work anywhere."));
    }
    let (sender, mut messages) = mpsc::channel(BACKLOG);
    let here = compose::Place::here(&session).await;
    for kind in [SignalKind::terminate(), SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit()] {
        let (mut signals, sender) = (signal(kind)?, sender.clone());
        tokio::spawn(async move {
            signals.recv().await;
            sender.send(feed::Message::Quit).await.ok()
        });
    }
    let mut screen = Screen::enter(sender.clone())?;
    let mut app = App::new(session, here, sender);
    let mut batch = Vec::new();
    while !app.done {
        app.watch();
        screen.draw(&mut app)?;
        // With nothing to tell, ages still move.
        let _ = tokio::time::timeout(app.patience(), messages.recv_many(&mut batch, BACKLOG)).await;
        batch.drain(..).for_each(|message| app.receive(message));
    }
    Ok(Exit::Done)
}
