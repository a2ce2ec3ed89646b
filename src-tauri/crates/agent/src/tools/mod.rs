//! The tools. Whatever goes wrong in one is told to the model, which can try something else.

pub mod catalog;
mod change;
mod document;
mod git;
mod output;
mod people;
mod permission;
mod read;
mod search;
mod shell;
mod web;

use std::cell::RefCell;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::permission::Need;
use crate::conversation::{BYTES_PER_TOKEN, Call, Content, Conversation, Image};
use crate::session::{Session, mcp, prompt};
use crate::text::{items, string};

const MAX_OUTPUT: usize = 30_000;
const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Of the base64, which is what providers measure.
const MAX_IMAGE: usize = 5 << 20;

pub type Outcome = Result<Content, String>;

/// One call of a tool, as the client sees it. If it is dropped unfinished, the client is told so.
pub struct Use<'a> {
    session: &'a Session,
    conversation: &'a RefCell<Conversation>,
    call: &'a Call,
    /// How many bytes of output the model is shown.
    room: usize,
    /// What the last update says besides the outcome. Nothing once that has been sent.
    ending: RefCell<Option<Value>>,
}

impl<'a> Use<'a> {
    pub fn begin(session: &'a Session, conversation: &'a RefCell<Conversation>, call: &'a Call, window: usize) -> Self {
        session.view.update("tool_call", catalog::describe(call, &session.worktree.root));
        let room = (window * BYTES_PER_TOKEN / 8).min(MAX_OUTPUT);
        Self { session, conversation, call, room, ending: RefCell::new(Some(json!({}))) }
    }

    pub async fn run(&self, servers: &[mcp::Tool]) -> Outcome {
        match self.call.name.as_str() {
            "read" => read::file(self).await,
            "list" => read::folder(self),
            "skill" => read::skill(self),
            "write" => change::write(self).await,
            "edit" => change::edit(self).await,
            "delete" => change::delete(self).await,
            "glob" => search::glob(self).await,
            "grep" => search::grep(self).await,
            "shell" => shell::run(self).await,
            "job" => shell::job(self).await,
            "git_status" => git::status(self).await,
            "git_diff" => git::diff(self).await,
            "web_fetch" => web::fetch(self).await,
            "web_search" => web::search(self).await,
            "plan" => people::steps(self),
            "submit_plan" => people::submit_plan(self).await,
            "ask_user" => people::ask(self).await,
            name => match servers.iter().find(|tool| tool.spec.name == name) {
                Some(tool) => self.call_server(tool).await,
                None => Err(format!("There is no tool named {name:?}. Use one of those that you were given.")),
            },
        }
    }

    /// The result, as the model gets it.
    pub fn end(self, outcome: Outcome) -> Content {
        let result = outcome.unwrap_or_else(Content::failure);
        let text = self.fit(self.session.agent.environment.redact(result.text));
        let result = Content { text, ..result };
        self.show_end(&result);
        result
    }

    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        let name = &self.call.name;
        let again = format!("Nothing was done. Call {name} again, with one JSON object that fits its schema.");
        let input = self.call.parse().map_err(|error| match error.is_eof() {
            true => format!("The arguments are cut off, so they are not valid JSON. {again} Keep it shorter."),
            false => format!("The arguments are not valid JSON: {error}. {again}"),
        })?;
        T::deserialize(input).map_err(|error| format!("The arguments are invalid: {error}. {again}"))
    }

    pub fn show_running(&self) {
        self.session.view.update("tool_call_update", json!({"toolCallId": self.call.id, "status": "in_progress"}));
    }

    fn instructions_for(&self, file: &Path) -> String {
        prompt::on_the_way_to(self.session, &mut self.conversation.borrow_mut(), file)
    }

    fn show_at_end(&self, field: &str, value: Value) {
        self.ending.borrow_mut().iter_mut().for_each(|ending| ending[field] = value.clone());
    }

    fn show_end(&self, result: &Content) {
        if let Some(ending) = self.ending.take() {
            self.session.view.update("tool_call_update", catalog::ended(&self.call.id, result, ending));
        }
    }

    async fn call_server(&self, tool: &mcp::Tool) -> Outcome {
        let input: Value = self.arguments()?;
        self.permit(if tool.is_unasked() { Need::Nothing } else { Need::Tool }, None).await?;
        let result = tool.call(&self.session.agent.environment, &input).await?;
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for block in items(&result["content"]) {
            let (mime, data) = (string(&block["mimeType"]), string(&block["data"]));
            match block["text"].as_str().or(block["resource"]["text"].as_str()) {
                Some(text) => texts.push(text.to_owned()),
                None if IMAGES.contains(&mime) && (1..=MAX_IMAGE).contains(&data.len()) => {
                    images.push(Image { mime: mime.into(), base64: data.into() });
                }
                None if block["uri"].is_string() => texts.push(format!("{}: {}", block["name"], block["uri"])),
                None => texts.push(format!("[Content of the type {} is left out.]", block["type"])),
            }
        }
        if texts.is_empty() {
            texts.extend(result.get("structuredContent").map(Value::to_string));
        }
        Ok(Content { text: texts.join("\n"), images, failed: result["isError"] == true })
    }
}

impl Drop for Use<'_> {
    fn drop(&mut self) {
        self.show_end(&Content::failure("Interrupted."));
    }
}
