//! The tasks that talk to the supervisor, and what they tell the loop.

use std::time::Duration;

use crossterm::event::Event;
use reeve_contracts::commands::{FollowState, FollowTranscript, ReadTranscript};
use reeve_contracts::{ApiError, Operation, OperationId, Result, TranscriptPage, Update};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::pages::Tab;
use crate::session::{Session, ended_early};

const RETRY: Duration = Duration::from_millis(500);
/// Of about 256 KiB each.
const EARLIER_PAGES: usize = 4;

pub enum Message {
    Input(Event),
    Quit,
    Joined(Session),
    Lost(ApiError),
    Update(Update),
    /// With the number of the watch that asked, since a page may arrive after the person has moved on.
    Transcript(u64, Result<TranscriptPage>),
    Page(u64, Tab, Result<Vec<String>>),
    /// With the number of the request.
    Reply(u64, Result<Box<Operation>>),
    Failed(ApiError),
}

pub type Sender = mpsc::Sender<Message>;

/// Ends when it is dropped.
pub struct Task(JoinHandle<()>);

impl Task {
    pub fn start(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(work))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub async fn tell(sender: &Sender, message: Message) {
    // The loop has ended, and the process is about to.
    let _ = sender.send(message).await;
}

/// Follows whichever supervisor runs. It starts none: that would undo a `reeve stop`.
pub async fn state(session: Session, sender: Sender) {
    loop {
        let error = follow(&session, &sender).await.err().unwrap_or_else(ended_early);
        tell(&sender, Message::Lost(error)).await;
        tokio::time::sleep(RETRY).await;
    }
}

async fn follow(earlier: &Session, sender: &Sender) -> Result<()> {
    let session = Session::join(earlier.unattended(), false).await?;
    let mut updates = session.stream(FollowState {}).await?;
    let mut joined = Some(session);
    while let Some(update) = updates.next().await? {
        tell(sender, Message::Update(update)).await;
        if let Some(session) = joined.take() {
            tell(sender, Message::Joined(session)).await;
        }
    }
    Ok(())
}

/// The end of a transcript, and then whatever is added.
pub async fn transcript(session: Session, operation: OperationId, watch: u64, sender: Sender) {
    let follow = async {
        let read = |before| session.client.call(ReadTranscript { operation: operation.clone(), before });
        let mut page = read(None).await?;
        for _ in 1..EARLIER_PAGES {
            if page.start > 0 {
                let mut earlier = read(Some(page.start)).await?;
                earlier.entries.append(&mut page.entries);
                page = TranscriptPage { end: page.end, ..earlier };
            }
        }
        let from = page.end;
        tell(&sender, Message::Transcript(watch, Ok(page))).await;
        let mut pages = session.stream(FollowTranscript { operation: operation.clone(), from }).await?;
        while let Some(page) = pages.next().await? {
            tell(&sender, Message::Transcript(watch, Ok(page))).await;
        }
        Result::<()>::Ok(())
    };
    if let Err(error) = follow.await {
        tell(&sender, Message::Transcript(watch, Err(error))).await;
    }
}
