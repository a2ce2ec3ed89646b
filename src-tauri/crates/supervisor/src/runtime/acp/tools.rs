//! An ACP agent's tool calls, as transcript entries and as questions for a person.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use agent_client_protocol_schema::v1 as wire;
use reeve_contracts::{FileEdit, Subject, ToolKind, ToolStatus};
use serde_json::{Value, json};

use crate::basics::new_id;
use crate::runtime::Report;
use crate::runtime::edits::{between, relative};
use crate::runtime::manifest::Quirks;
use crate::runtime::turn::{Tool, Turn, items, text};

/// Beyond so many that are open, the rest are shown but not remembered.
const MAX_OPEN: usize = 256;

/// The calls that have not ended. Each update gives only the fields that have changed.
pub struct Calls<'a> {
    work: PathBuf,
    quirks: &'a Quirks,
    open: HashMap<String, Call>,
}

struct Call {
    told: wire::ToolCall,
    name: String,
    /// They are kept when the result takes their place.
    edits: Vec<FileEdit>,
}

impl<'a> Calls<'a> {
    pub fn new(work: &Path, quirks: &'a Quirks) -> Self {
        Self { work: work.into(), quirks, open: HashMap::new() }
    }

    /// An agent says of a command that it was made to stop that it has completed.
    pub fn update(&mut self, update: wire::ToolCallUpdate, interrupted: bool, turn: &mut Turn) {
        let (id, call) = self.merge(update);
        let told = &call.told;
        if !(self.quirks.announces_early && told.status == wire::ToolCallStatus::Pending) {
            self.show(&id, &call, turn);
        }
        if !matches!(told.status, wire::ToolCallStatus::Completed | wire::ToolCallStatus::Failed) {
            return self.keep(id, call);
        }
        let code = self
            .quirks
            .exit_code
            .as_ref()
            .zip(told.raw_output.as_ref())
            .and_then(|(at, raw)| raw.pointer(at)?.as_i64());
        let failed = told.status == wire::ToolCallStatus::Failed
            || code.is_some_and(|code| code != 0)
            || interrupted && told.kind == wire::ToolKind::Execute && code.is_none();
        let output = if failed || call.edits.is_empty() { call.output() } else { String::new() };
        turn.end_tool(&id, failed, &output, code.and_then(|code| code.try_into().ok()));
    }

    /// What a person is asked to allow, and the agent's words on why.
    pub fn asked(&mut self, update: wire::ToolCallUpdate, turn: &mut Turn) -> (Subject, String) {
        // A call may ask more than once, and for something other than itself, such as a folder.
        let title = update.fields.title.clone();
        let (id, call) = self.merge(update);
        self.show(&id, &call, turn);
        let input = call.told.raw_input.clone().unwrap_or_default();
        let subject = match call.told.kind {
            wire::ToolKind::Execute => {
                let cwd = ["cwd", "workdir"].iter().find_map(|key| input[key].as_str());
                let cwd = cwd.map(|cwd| relative(&self.work, cwd)).filter(|cwd| !cwd.is_empty());
                Subject::Command { command: call.command(), cwd }
            }
            wire::ToolKind::SwitchMode if input["plan"].is_string() => {
                Subject::Plan { text: text(&input["plan"]).into() }
            }
            _ if !call.edits.is_empty() => Subject::Edit { files: call.edits.clone() },
            _ => {
                let paths: Vec<_> = call.told.locations.iter().map(|at| at.path.to_string_lossy()).collect();
                let input =
                    if input.is_null() { json!({"paths": paths, "text": call.output()}) } else { input.clone() };
                Subject::Tool { name: title.unwrap_or(call.told.title.clone()), input: format!("{input:#}") }
            }
        };
        self.keep(id, call);
        (subject, text(&input["description"]).into())
    }

    fn keep(&mut self, id: String, call: Call) {
        if self.open.len() < MAX_OPEN {
            self.open.insert(id, call);
        }
    }

    /// The call as it is now.
    fn merge(&mut self, update: wire::ToolCallUpdate) -> (String, Call) {
        let (id, fields) = (update.tool_call_id.to_string(), update.fields);
        let mut call = self.open.remove(&id).unwrap_or_else(|| {
            let told = wire::ToolCall::new(update.tool_call_id, "");
            Call { told, name: name(&fields), edits: Vec::new() }
        });
        call.told.update(fields);
        let diff = |content: &wire::ToolCallContent| match content {
            wire::ToolCallContent::Diff(diff) => {
                let path = relative(&self.work, &diff.path.to_string_lossy());
                Some(between(path, diff.old_text.as_deref().unwrap_or_default(), &diff.new_text))
            }
            _ => None,
        };
        let edits: Vec<_> = call.told.content.iter().filter_map(diff).collect();
        if !edits.is_empty() {
            call.edits = edits;
        }
        (id, call)
    }

    fn show(&self, id: &str, call: &Call, turn: &mut Turn) {
        let tool = call.describe(&self.work);
        match turn.tool(id) {
            Some(shown) if shown.summary == tool.summary && shown.edits == tool.edits => turn.progressed = true,
            _ => turn.begin_tool(id, tool),
        }
    }
}

impl Call {
    fn describe(&self, work: &Path) -> Tool {
        use wire::ToolKind::{Delete, Edit, Execute, Move, Read, Search};
        let (told, name) = (&self.told, &self.name);
        let paths: Vec<_> = told.locations.iter().map(|at| relative(work, &at.path.to_string_lossy())).collect();
        let place = if paths.is_empty() { told.title.clone() } else { paths.join(", ") };
        match (told.kind, &told.raw_input) {
            (Execute, _) => Tool::new(ToolKind::Command, name, self.command()),
            _ if !self.edits.is_empty() => Tool::edit(name, self.edits.clone()),
            (Edit | Delete | Move, _) => Tool::new(ToolKind::Edit, name, place),
            (Read, _) => Tool::new(ToolKind::Read, name, place),
            (Search, _) => Tool::new(ToolKind::Read, name, &told.title),
            (_, Some(input)) if told.title == *name || told.title.is_empty() => {
                Tool::new(ToolKind::Other, name, input.to_string())
            }
            _ => Tool::new(ToolKind::Other, name, &told.title),
        }
    }

    /// Some agents give it only as the title.
    fn command(&self) -> String {
        match self.told.raw_input.as_ref().map(|input| &input["command"]) {
            Some(Value::String(line)) => line.clone(),
            Some(words @ Value::Array(_)) => shell_words::join(items(words).map(text)),
            _ => self.told.title.clone(),
        }
    }

    fn output(&self) -> String {
        let said = |content: &wire::ToolCallContent| match content {
            wire::ToolCallContent::Content(content) => Some(words(&content.content)),
            _ => None,
        };
        self.told.content.iter().filter_map(said).collect::<Vec<_>>().join("\n")
    }
}

/// Few agents name their tools, but many begin by giving the name as the title.
fn name(fields: &wire::ToolCallUpdateFields) -> String {
    let title = fields.title.as_deref().and_then(|title| title.split('(').next()).unwrap_or_default().trim_end();
    let is_word = !title.is_empty() && title.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
    let usual = match fields.kind.unwrap_or_default() {
        wire::ToolKind::Execute => "Shell",
        _ if is_word => title,
        wire::ToolKind::Edit | wire::ToolKind::Delete | wire::ToolKind::Move => "Edit",
        wire::ToolKind::Read => "Read",
        wire::ToolKind::Search => "Search",
        wire::ToolKind::Fetch => "Fetch",
        _ => "Tool",
    };
    fields.name.clone().unwrap_or(usual.into())
}

pub fn words(content: &wire::ContentBlock) -> String {
    match content {
        wire::ContentBlock::Text(content) => content.text.clone(),
        wire::ContentBlock::ResourceLink(link) => link.uri.clone(),
        _ => String::new(),
    }
}

pub fn plan(plan: &wire::Plan) -> Report {
    let is_done = |entry: &&wire::PlanEntry| entry.status == wire::PlanEntryStatus::Completed;
    let line = |entry| format!("[{}] {}\n", if is_done(&entry) { 'x' } else { ' ' }, entry.content);
    let summary = format!("{} of {} done", plan.entries.iter().filter(is_done).count(), plan.entries.len());
    let lines: String = plan.entries.iter().map(line).collect();
    Tool::new(ToolKind::Other, "Plan", summary).entry(&new_id::<String>(), ToolStatus::Done, &lines, None)
}
