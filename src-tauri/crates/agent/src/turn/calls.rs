//! Runs the tool calls of one reply, sub-agents among them.

use std::cell::RefCell;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;

use super::Worker;
use crate::conversation::{Call, Conversation, Item, Record};
use crate::error::Result;
use crate::session::save;
use crate::tools::{Outcome, Use, catalog};

const AT_ONCE: usize = 8;

#[derive(Deserialize)]
struct Task {
    task: String,
}

impl Worker<'_> {
    /// At the same time, except that a change to a file comes after the calls before it and before those after it.
    pub(super) async fn run_calls(&self, calls: &mut [Call], window: usize) -> Result<()> {
        for group in calls.chunk_by_mut(|a, b| !catalog::runs_alone(&a.name) && !catalog::runs_alone(&b.name)) {
            let running = stream::iter(group).map(|call| self.run_call(call, window));
            running.buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        }
        Ok(())
    }

    async fn run_call(&self, call: &mut Call, window: usize) -> Result<()> {
        let tool = Use::begin(self.session, self.conversation, call, window);
        let is_reserved = !catalog::is_for_subagents(&call.name)
            || self.servers.iter().any(|it| it.is_unasked() && it.spec.name == call.name);
        let outcome = match call.name.as_str() {
            name if is_reserved && !self.is_main => Err(format!("A sub-agent cannot use {name}.")),
            catalog::SUBAGENT => Box::pin(self.delegate(&tool)).await,
            _ => Box::pin(tool.run(self.servers)).await,
        };
        let result = tool.end(outcome);
        call.result = Some(result.clone());
        save(self.conversation, Record::Returned { call: call.id.clone(), result })
    }

    async fn delegate(&self, tool: &Use<'_>) -> Outcome {
        let Task { task } = tool.arguments()?;
        tool.show_running();
        let conversation = RefCell::new(Conversation::default());
        conversation.borrow_mut().unheard.push(task.into());
        let reason = Worker::new(self.session, self.servers, &conversation, false).work().await;
        // It comes in several replies if one was cut.
        let mut report = String::new();
        for item in &conversation.borrow().items {
            match item {
                Item::Replied(reply) if reply.calls.is_empty() => report.push_str(&reply.text),
                Item::Replied(_) => report.clear(),
                Item::Said(_) => {}
            }
        }
        match reason.map_err(|error| error.message)? {
            "end_turn" => Ok(report.into()),
            reason => Err(format!("The sub-agent stopped early ({reason}). {report}")),
        }
    }
}
