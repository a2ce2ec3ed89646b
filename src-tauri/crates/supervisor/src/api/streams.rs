//! Following the supervisor's state, and a transcript. A slow follower delays nobody but itself.

use std::time::Duration;

use reeve_contracts::commands::FollowTranscript;
use reeve_contracts::{Result, Snapshot, Update};
use tokio::time::{Instant, sleep, sleep_until};

use super::connection::Replies;
use crate::supervisor::Supervisor;

/// Faster than this, nobody could read it.
const ACTIVITY_INTERVAL: Duration = Duration::from_millis(250);
const TRANSCRIPT_INTERVAL: Duration = Duration::from_millis(30);

pub(crate) async fn state(supervisor: &Supervisor, replies: &Replies) -> Result<()> {
    // A malformed file is for `doctor` to report.
    let _ = supervisor.reload_settings();
    let (mut activity, mut terminals) = (supervisor.activities.watch(), supervisor.terminals.watch());
    let mut settings = supervisor.settings.subscribe();
    loop {
        let mut seen = activity.borrow_and_update().version;
        let live =
            (activity.borrow().since(0), terminals.borrow_and_update().clone(), settings.borrow_and_update().clone());
        let (snapshot, mut changes) = supervisor.store.read_and_follow(|tx| {
            let (activity, terminals, settings) = live;
            let (workspaces, profiles, operations) = (tx.workspaces()?, tx.profiles()?, tx.current_operations()?);
            Ok(Snapshot {
                seq: tx.seq()?,
                workspaces,
                profiles,
                teams: tx.teams()?,
                operations,
                activity,
                terminals,
                settings,
            })
        })?;
        replies.item(&Update::Snapshot(Box::new(snapshot))).await?;

        let mut next_activity = Instant::now();
        loop {
            let update = tokio::select! {
                change = changes.recv() => match change {
                    Ok(update) => update,
                    Err(_) => break,
                },
                Ok(()) = async { sleep_until(next_activity).await; activity.changed().await } => {
                    let board = activity.borrow_and_update();
                    next_activity = Instant::now() + ACTIVITY_INTERVAL;
                    Update::Activity { activity: board.since(std::mem::replace(&mut seen, board.version)) }.into()
                }
                Ok(()) = terminals.changed() => Update::Terminals { terminals: terminals.borrow_and_update().clone() }.into(),
                Ok(()) = settings.changed() => Update::Settings { settings: settings.borrow_and_update().clone() }.into(),
            };
            replies.item(&*update).await?;
        }
    }
}

pub(crate) async fn transcript(supervisor: &Supervisor, params: FollowTranscript, replies: &Replies) -> Result<()> {
    let id = supervisor.store.operation(&params.operation)?.id;
    let mut appended = supervisor.transcripts.follow(&id);
    let mut page = supervisor.transcripts.after(&id, params.from)?;
    loop {
        replies.item(&page).await?;
        let from = page.end;
        loop {
            page = supervisor.transcripts.after(&id, from)?;
            if page.end > from {
                break;
            }
            let _ = appended.changed().await;
            // What follows within a moment goes in the same batch.
            sleep(TRANSCRIPT_INTERVAL).await;
        }
    }
}
