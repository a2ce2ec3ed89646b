//! Makes room in the window. Only the model's own work is summarised: what the user said and the plans are
//! kept word for word, and so are the latest replies with their results.

use super::Worker;
use crate::conversation::{BYTES_PER_TOKEN, Conversation, Item, Record, StepStatus};
use crate::error::{Kind, Result};
use crate::provider::Model;
use crate::session::save;
use crate::text::abridge;

const SUMMARISE: &str = "Summarise this record of a coding agent's work, so that it can go on from the summary alone. \
Give what it found, what it changed in which files, what failed, and what remains. Keep names, paths and errors exact. \
Be brief.";
const MAX_PIECE: usize = 4000;

impl Worker<'_> {
    /// Whether there was anything to compact. `refusals` is how often the provider has found the request too long.
    pub(super) async fn compact(&self, model: &Model, tries: u32, refusals: usize) -> Result<bool> {
        let window = model.window.get();
        let Some(cut) = cut(&self.conversation.borrow().items, window, refusals) else { return Ok(false) };
        let (models, mut summary) = (&self.session.agent.models, None);
        if let Some(name) = models.alias("compaction")
            && let Ok(cheaper) = models.get(name).await
        {
            summary = self.summarise(&cheaper, 1, cut).await.ok();
        }
        let summary = match summary {
            Some(summary) => summary,
            None => self.summarise(model, tries, cut).await?,
        };
        let recap = recap(&self.conversation.borrow(), cut, &summary, window * BYTES_PER_TOKEN / 8);
        save(self.conversation, Record::Compacted { recap, cut })?;
        self.session
            .view
            .notice("The conversation was near the end of the window, so its older part is now a summary.");
        Ok(true)
    }

    async fn summarise(&self, model: &Model, tries: u32, cut: usize) -> Result<String> {
        let record: String = self.conversation.borrow().items.iter().take(cut).map(transcribe).collect();
        let record = abridge(&record, model.window.get() * BYTES_PER_TOKEN / 2);
        let items = [Item::Said(format!("<record>\n{record}</record>\n\n{SUMMARISE}").into())];
        match self.call(model, tries, (SUMMARISE, &[], &items), false).await {
            Ok((reply, _)) if !reply.text.trim().is_empty() => Ok(reply.text),
            Err(error) if error.kind != Kind::Context => Err(error),
            // The two ends of the record are better than nothing.
            _ => Ok(record),
        }
    }
}

/// How many items give way. At least one reply does, if there is one, so that it always makes progress.
fn cut(items: &[Item], window: usize, refusals: usize) -> Option<usize> {
    let mut room = if refusals < 2 { window / 5 } else { 0 };
    let fits = |item: &&Item| room.checked_sub(item.tokens()).inspect(|rest| room = *rest).is_some();
    let needed = items.len() - items.iter().rev().take_while(fits).count();
    let is_reply = |item: &Item| matches!(item, Item::Replied(_));
    let Some((first, last)) = items.iter().position(is_reply).zip(items.iter().rposition(is_reply)) else {
        // A message that was too long would otherwise have each later one refused too.
        let (latest, earlier) = items.split_last()?;
        let is_worth_it = earlier.iter().map(Item::tokens).sum::<usize>() > latest.tokens();
        return (refusals > 0 && is_worth_it).then_some(earlier.len());
    };
    // The model would not see the results that it has just asked for, and little would be gained.
    let is_futile = refusals == 0 && needed <= first && first + 1 == items.len();
    // What the user has just said stays.
    (!is_futile).then(|| needed.clamp(first + 1, last + 1))
}

fn transcribe(item: &Item) -> String {
    match item {
        // An earlier recap is among these.
        Item::Said(content) => format!("User: {}\n\n", content.text),
        Item::Replied(reply) => {
            let calls = reply.calls.iter().map(|call| {
                let (arguments, result) =
                    (abridge(&call.arguments, MAX_PIECE), abridge(&call.result().text, MAX_PIECE));
                format!("Call: {} {arguments}\nResult: {result}\n", call.name)
            });
            format!("Agent: {}\n{}\n", reply.text, calls.collect::<String>())
        }
    }
}

/// `room` is in bytes, for each of the summary and the user's later messages. The objective has four times that.
fn recap(conversation: &Conversation, cut: usize, summary: &str, room: usize) -> String {
    let kept = conversation.items.iter().skip(cut).filter(|item| matches!(item, Item::Said(_))).count();
    let mut requests = conversation.requests.iter().take(conversation.requests.len().saturating_sub(kept));
    let objective = requests.next().map(|objective| abridge(objective, room * 4)).unwrap_or_default();
    let later = abridge(&requests.map(String::as_str).collect::<Vec<_>>().join("\n\n"), room);
    let steps = conversation.steps.iter().map(|step| {
        let status = match step.status {
            StepStatus::Pending => "pending",
            StepStatus::InProgress => "in progress",
            StepStatus::Completed => "completed",
        };
        format!("- {} ({status})\n", step.content)
    });
    let parts = [
        ("The objective", objective),
        ("What the user said later", later),
        ("The plan that you last submitted", conversation.plan.clone().unwrap_or_default()),
        ("Your steps", steps.collect()),
        ("Summary of your work so far", abridge(summary, room)),
    ];
    let parts = parts.iter().filter(|(_, text)| !text.is_empty()).map(|(title, text)| format!("\n\n# {title}\n{text}"));
    format!("The conversation so far was shortened to this. Go on from it.{}", parts.collect::<String>())
}
