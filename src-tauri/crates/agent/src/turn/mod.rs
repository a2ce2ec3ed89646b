//! A turn: the model is called, and its tools are run, until it has no more to do.

mod calls;
mod compaction;
mod repetition;

use std::cell::{Cell, RefCell};

use self::repetition::{Repetition, Verdict};
use crate::conversation::{BYTES_PER_TOKEN, Conversation, Item, Record, Reply};
use crate::error::{Kind, Result};
use crate::provider::{Draft, Model, Request, Stop, ToolSpec, retrying};
use crate::session::{Session, mcp, prompt, save};
use crate::tools::catalog;

/// Model calls in the turn of the agent, and in that of a sub-agent.
const MAX_STEPS: (usize, usize) = (1000, 200);
/// In a smaller window the prompt is shorter, and there are fewer tools.
const ROOMY: usize = 16_000;
const MAX_TOOLS: usize = 128;
/// How many replies in a row are asked to go on, having reached the model's limit of output.
const MAX_CUTS: usize = 2;
const GO_ON: &str = "[Your reply was cut at the limit of output. Go on from where it stopped, in smaller pieces.]";
const LOOPING: &str = "max_turn_requests";

/// Gives ACP's stop reason.
pub async fn run(session: &Session) -> Result<&'static str> {
    let servers = session.servers.tools(&session.agent.environment, &session.view).await;
    Worker::new(session, servers, &session.conversation, true).work().await
}

/// The agent or a sub-agent, for one turn.
struct Worker<'a> {
    session: &'a Session,
    servers: &'a [mcp::Tool],
    conversation: &'a RefCell<Conversation>,
    is_main: bool,
    has_warned: Cell<bool>,
}

/// Reports what a call has cost however it ends: one that is cut or interrupted is paid for too.
struct Metered<'a> {
    session: &'a Session,
    model: &'a Model,
    is_main: bool,
    draft: Draft,
}

impl Drop for Metered<'_> {
    fn drop(&mut self) {
        if self.draft.usage.tokens() > 0 {
            self.session.spend(self.model, self.draft.usage, self.is_main);
        }
    }
}

impl<'a> Worker<'a> {
    fn new(session: &'a Session, servers: &'a [mcp::Tool], talk: &'a RefCell<Conversation>, is_main: bool) -> Self {
        Self { session, servers, conversation: talk, is_main, has_warned: Cell::new(false) }
    }

    async fn work(&self) -> Result<&'static str> {
        let (session, models) = (self.session, &self.session.agent.models);
        let is_steered = || !self.conversation.borrow().unheard.is_empty();
        let (mut repetition, mut cuts) = (Repetition::default(), 0);
        let steps = if self.is_main { MAX_STEPS.0 } else { MAX_STEPS.1 };
        for _ in 0..steps {
            if is_steered() {
                save(self.conversation, Record::Heard)?;
                repetition = Repetition::default();
            }
            let own = models.alias("subagent").filter(|_| !self.is_main).map(String::from);
            let name = own.unwrap_or_else(|| session.model.borrow().clone());
            let answering = models.first_to_answer(&name, &session.view, async |model, tries| {
                Ok((self.answer(&model, tries).await?, model.window.get()))
            });
            let ((reply, stop), window) = Box::pin(answering).await?;
            let mut calls = reply.calls.clone();
            if !reply.text.trim().is_empty() || !calls.is_empty() {
                save(self.conversation, Record::Replied(reply))?;
            }
            cuts = if stop == Stop::Length && calls.is_empty() { cuts + 1 } else { 0 };
            match stop {
                _ if calls.is_empty() && is_steered() => continue,
                Stop::Refusal => return Ok("refusal"),
                Stop::Length if (1..=MAX_CUTS).contains(&cuts) => {
                    save(self.conversation, Record::Said(GO_ON.to_owned().into()))?;
                    continue;
                }
                Stop::Length if calls.is_empty() => return Ok("max_tokens"),
                _ if calls.is_empty() => return Ok("end_turn"),
                _ => Box::pin(self.run_calls(&mut calls, window)).await?,
            }
            match (repetition.judge(&calls), calls.pop()) {
                (Verdict::Warn, Some(last)) => {
                    let mut result = last.result().clone();
                    result.text.push_str(repetition::WARNING);
                    save(self.conversation, Record::Returned { call: last.id, result })?;
                }
                (Verdict::Stop, _) if !is_steered() => {
                    session.view.notice("The model kept repeating the same calls, so it was stopped.");
                    return Ok(LOOPING);
                }
                _ => {}
            }
        }
        session.view.notice(&format!("The turn reached its limit of {steps} model calls."));
        Ok(LOOPING)
    }

    /// The model's next reply, once the conversation fits its window.
    async fn answer(&self, model: &Model, tries: u32) -> Result<(Reply, Stop)> {
        let mut refusals = 0;
        loop {
            let window = model.window.get();
            let system = prompt::system(self.session, window, window >= ROOMY, self.is_main);
            let tools = self.tools(window);
            let fixed = (system.len() + tools.iter().map(size).sum::<usize>()) / BYTES_PER_TOKEN;
            if refusals == 0 && self.conversation.borrow().tokens(fixed) > window / 4 * 3 {
                self.compact(model, tries, 0).await?;
            }
            // A copy, since the user may add to it meanwhile.
            let items = self.conversation.borrow().items.clone();
            let error = match self.call(model, tries, (&system, &tools, &items), self.is_main).await {
                Err(error) if error.kind == Kind::Context && refusals < 2 => error,
                outcome => return outcome,
            };
            // The window is smaller than was thought.
            let tokens = self.conversation.borrow().tokens(fixed);
            model.window.set(if tokens >= 2048 { window.min(tokens) } else { window });
            refusals += 1;
            if !self.compact(model, tries, refusals).await? && model.window.get() == window {
                return Err(error);
            }
        }
    }

    /// `is_shown` for the conversation that the client follows.
    async fn call(
        &self,
        model: &Model,
        tries: u32,
        (system, tools, items): (&str, &[ToolSpec], &[Item]),
        is_shown: bool,
    ) -> Result<(Reply, Stop)> {
        let (session, view) = (self.session, &self.session.view);
        let request = Request { system, tools, items, cache_key: &view.session };
        let attempt = async || {
            let mut metered = Metered { session, model, is_main: is_shown, draft: Draft::default() };
            let (ids, mut told) = ([crate::new_id(), crate::new_id()], [0, 0]);
            let show = |reply: &Reply| {
                let parts = [("agent_thought_chunk", &reply.thinking), ("agent_message_chunk", &reply.text)];
                for (((kind, text), id), told) in parts.into_iter().zip(&ids).zip(&mut told).filter(|_| is_shown) {
                    view.chunk(kind, id, text.get(std::mem::replace(told, text.len())..).unwrap_or_default());
                }
            };
            model.call(&request, &mut metered.draft, show).await?;
            Ok((std::mem::take(&mut metered.draft.reply), metered.draft.stop.unwrap_or(Stop::Done)))
        };
        Box::pin(retrying(tries, view, attempt)).await
    }

    /// The agent's own, and as many of the MCP servers' as a quarter of the window holds.
    fn tools(&self, window: usize) -> Vec<ToolSpec> {
        let mut tools = catalog::offered(self.session, window >= ROOMY, self.is_main);
        let (mut room, mut left_out) = (window * BYTES_PER_TOKEN / 4, 0);
        // Those that never ask are the supervisor's, through which only the agent itself reports.
        for tool in self.servers.iter().filter(|tool| self.is_main || !tool.is_unasked()) {
            match room.checked_sub(size(&tool.spec)).filter(|_| tools.len() < MAX_TOOLS) {
                Some(rest) => {
                    room = rest;
                    tools.push(tool.spec.clone());
                }
                None => left_out += 1,
            }
        }
        if left_out > 0 && self.is_main && !self.has_warned.replace(true) {
            self.session.view.notice(&format!("{left_out} MCP tools are left out: the model has no room for them."));
        }
        tools
    }
}

fn size(tool: &ToolSpec) -> usize {
    tool.name.len() + tool.description.len() + tool.schema.to_string().len()
}
