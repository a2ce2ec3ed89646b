//! Webhooks, and the letters that wait to be sent to them.
//!
//! Invariant: a letter is queued in the transaction that gives cause for it, and marked before it is sent.

use reeve_contracts::{
    ApiError, Delivery, DeliveryStatus, ErrorCode, Event, Millis, Occasion, Operation, OperationId, Record, Result,
    Status, Webhook, WebhookFormat, WorkspaceId,
};
use reeve_core::announce;
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_string};

use super::Tx;

/// For each webhook. Beyond it, the oldest are dropped.
const MAX_WAITING: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub struct Letter {
    pub position: i64,
    pub webhook: String,
    pub body: Value,
    /// As it stands. `at` is the earliest time for the next attempt.
    pub delivery: Delivery,
}

const LETTERS: &str = "SELECT json_set(body, '$.position', position) FROM letters";

impl Tx<'_> {
    pub fn webhooks(&self) -> Result<Vec<Webhook>> {
        self.bodies("SELECT body FROM webhooks ORDER BY name", ())
    }

    pub fn webhook(&self, name: &str) -> Result<Webhook> {
        self.bodies("SELECT body FROM webhooks WHERE name = ?", [name])?.pop().ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("There is no webhook named {name:?}"))
                .hint("`reeve webhook list` shows them.")
        })
    }

    pub fn save_webhook(&mut self, webhook: Webhook, event: &Event) -> Result<Webhook> {
        self.execute("INSERT OR REPLACE INTO webhooks VALUES (?, ?)", (&webhook.name, to_string(&webhook)?))?;
        self.changed.push(Record::Webhook(webhook.clone()));
        self.journal(None, event).map(|_| webhook)
    }

    pub fn remove_webhook(&mut self, name: &str) -> Result<()> {
        self.execute("DELETE FROM webhooks WHERE name = ?", [name])?;
        self.execute("DELETE FROM letters WHERE webhook = ?", [name])?;
        self.changed.push(Record::WebhookRemoved(name.into()));
        self.journal(None, &Event::WebhookRemoved { name: name.into() }).map(drop)
    }

    /// Nothing, if the webhook has been removed meanwhile.
    pub fn record_delivery(&mut self, name: &str, delivery: Delivery) -> Result<()> {
        let Ok(webhook) = self.webhook(name) else { return Ok(()) };
        let event = Event::WebhookCalled { name: name.into(), delivery: delivery.clone() };
        self.save_webhook(Webhook { last: Some(delivery), ..webhook }, &event).map(drop)
    }

    /// Queues a letter to each webhook that wants to hear of the run's move from `before`.
    pub(super) fn announce(&mut self, before: Status, run: &Operation) -> Result<()> {
        let Some(occasion) = announce::occasion(before, run) else { return Ok(()) };
        self.post(occasion, &run.workspace, Some(&run.id), |format, name| announce::body(format, occasion, run, name))
    }

    /// `body` gets a webhook's format and the workspace's name.
    pub fn post(
        &mut self,
        occasion: Occasion,
        workspace: &WorkspaceId,
        operation: Option<&OperationId>,
        body: impl Fn(WebhookFormat, &str) -> Value,
    ) -> Result<()> {
        let wants =
            |it: &Webhook| it.on.contains(&occasion) && it.workspace.as_ref().is_none_or(|only| only == workspace);
        for webhook in self.webhooks()?.into_iter().filter(wants) {
            let body = body(webhook.format, &self.workspace(workspace)?.name);
            let delivery = Delivery {
                occasion: Some(occasion),
                operation: operation.cloned(),
                status: DeliveryStatus::Sending,
                attempts: 0,
                detail: String::new(),
                at: 0,
            };
            let letter = Letter { position: 0, webhook: webhook.name.clone(), body, delivery };
            self.execute("INSERT INTO letters VALUES (NULL, ?, 0, ?)", (&letter.webhook, to_string(&letter)?))?;
            self.changed.push(Record::Webhook(webhook));
            let excess = format!(
                "{LETTERS} WHERE webhook = ? AND NOT sending ORDER BY position DESC LIMIT -1 OFFSET {MAX_WAITING}"
            );
            for mut dropped in self.bodies::<Letter>(&excess, [&letter.webhook])? {
                dropped.delivery.detail = format!("Dropped, with {MAX_WAITING} newer messages waiting");
                self.settle_letter(dropped, DeliveryStatus::Failed, None)?;
            }
        }
        Ok(())
    }

    /// The oldest letter to each webhook, unless that is on its way.
    pub fn next_letters(&self) -> Result<Vec<Letter>> {
        self.bodies(
            &format!(
                "{LETTERS} WHERE NOT sending AND position IN (SELECT min(position) FROM letters GROUP BY webhook)"
            ),
            (),
        )
    }

    pub fn letters_on_their_way(&self) -> Result<Vec<Letter>> {
        self.bodies(&format!("{LETTERS} WHERE sending"), ())
    }

    /// Counts an attempt. False if the letter is no longer wanted.
    pub fn begin_letter(&mut self, letter: &mut Letter) -> Result<bool> {
        (letter.delivery.attempts, letter.delivery.at) = (letter.delivery.attempts + 1, crate::basics::now());
        let row = (to_string(letter)?, letter.position);
        if self.execute("UPDATE letters SET sending = 1, body = ? WHERE position = ?", row)? == 0 {
            return Ok(false);
        }
        self.record_delivery(&letter.webhook, letter.delivery.clone()).map(|()| true)
    }

    /// Records how an attempt went, and keeps the letter only if it is to be tried `again` at that time.
    pub fn settle_letter(&mut self, mut letter: Letter, status: DeliveryStatus, again: Option<Millis>) -> Result<()> {
        let delivery = Delivery { status, at: crate::basics::now(), ..letter.delivery.clone() };
        let found = match again {
            Some(at) => {
                letter.delivery.at = at;
                let row = (to_string(&letter)?, letter.position);
                self.execute("UPDATE letters SET sending = 0, body = ? WHERE position = ?", row)?
            }
            None => self.execute("DELETE FROM letters WHERE position = ?", [letter.position])?,
        };
        if found == 0 { Ok(()) } else { self.record_delivery(&letter.webhook, delivery) }
    }
}
