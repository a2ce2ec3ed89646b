//! Following a run: what its agent says, until it ends or waits for a person.

use reeve_client::{Client, Stream};
use reeve_contracts::commands::{FollowTranscript, GetOperation, ReadTranscript};
use reeve_contracts::{EntryBody, Operation, OperationId, Sender, TranscriptPage};
use tokio::sync::broadcast::Receiver;

use super::attempts::Attempt;
use super::outcome;
use crate::caller::Caller;
use crate::failure::Result;
use crate::limits;

pub struct Progress {
    /// As it last was.
    pub run: Operation,
    client: Client,
    /// On a connection of its own, since unread pages would hold up the calls.
    transcript: Stream<TranscriptPage>,
    changes: Receiver<Option<OperationId>>,
    read: u64,
    /// Where the transcript ended when the run came to rest.
    end: Option<u64>,
    /// The id of the last message.
    message: Option<String>,
    said_bytes: usize,
    is_told: bool,
    _attempt: Option<Attempt>,
}

impl Progress {
    pub async fn follow(caller: &Caller, client: Client, run: Operation, attempt: Option<Attempt>) -> Result<Self> {
        let mut progress = Self {
            transcript: caller.connect().await?.stream(FollowTranscript { operation: run.id.clone(), from: 0 }),
            changes: caller.supervisor.runs.subscribe(),
            run,
            client,
            read: 0,
            end: None,
            message: None,
            said_bytes: 0,
            is_told: false,
            _attempt: attempt,
        };
        progress.look().await?;
        Ok(progress)
    }

    /// More of the reply: the agent's words, and last the account of the outcome. Fails if the run does.
    pub async fn next(&mut self) -> Result<Option<String>> {
        while self.end.is_none_or(|end| self.read < end) {
            tokio::select! {
                page = self.transcript.next() => {
                    let Some(page) = page? else { break };
                    let words = self.words(page);
                    if !words.is_empty() {
                        return Ok(Some(words));
                    }
                }
                changed = self.changes.recv(), if self.end.is_none() => {
                    if changed.ok().flatten().is_none_or(|id| id == self.run.id) {
                        self.look().await?;
                    }
                }
            }
        }
        if std::mem::replace(&mut self.is_told, true) {
            return Ok(None);
        }
        outcome::require_not_failed(&self.run)?;
        let rule = if self.said_bytes > 0 { "\n\n---\n" } else { "" };
        Ok(Some(format!("{rule}{}", outcome::account(&self.run))))
    }

    async fn look(&mut self) -> Result<()> {
        let operation = self.run.id.clone();
        self.run = self.client.call(GetOperation { operation: operation.clone() }).await?;
        if !self.run.status.is_moving() && self.run.halting.is_none() && self.run.chore.is_none() {
            self.end = Some(self.client.call(ReadTranscript { operation, before: None }).await?.end);
        }
        Ok(())
    }

    fn words(&mut self, page: TranscriptPage) -> String {
        self.read = page.end;
        let mut words = String::new();
        for entry in page.entries {
            let (message, text) = match entry.body {
                EntryBody::Message { id, text, from: Sender::Agent, .. } => (Some(id), text),
                // Of a plain command that stands in for an agent.
                EntryBody::Output { text, .. } => (None, text),
                _ => continue,
            };
            let Some(room) = limits::REPLY_BYTES.checked_sub(self.said_bytes) else { break };
            if self.said_bytes > 0 && self.message != message {
                words += "\n\n";
            }
            self.message = message;
            words += &text[..text.floor_char_boundary(room)];
            self.said_bytes += text.len();
            if text.len() > room {
                let (size, run) = (limits::REPLY_BYTES >> 20, &self.run.id);
                words += &format!("\n\n[Cut at {size} MiB. `reeve logs {run}` has the rest.]");
            }
        }
        words
    }
}
