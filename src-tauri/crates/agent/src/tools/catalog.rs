//! The tools, as the model and the client are told of them. Every word here is paid for in each request.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::config::Mode;
use crate::conversation::{Call, Content};
use crate::provider::ToolSpec;
use crate::session::Session;
use crate::text::head;

pub const SUBAGENT: &str = "agent";
/// All that a small window has room for.
const ESSENTIAL: &[&str] = &["read", "write", "edit", "grep", "list", "shell", "skill", "submit_plan"];
const MAIN_ONLY: &[&str] = &[SUBAGENT, "ask_user", "plan", "submit_plan"];

/// Its name, its kind in ACP, what it does, and its parameters: `name:type`, with `?` if it is optional.
/// The first parameter is what the call is about.
type Entry = (&'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const TOOLS: &[Entry] = &[
    ("read", "read", "Read a text file or an image. offset is the first line, and limit the number of lines.",
        "path:string offset:integer? limit:integer?"),
    ("write", "edit", "Create a file, or replace all of it.", "path:string content:string"),
    ("edit", "edit", "Replace old_string, which must match exactly and once, in a file.",
        "path:string old_string:string new_string:string replace_all:boolean?"),
    ("delete", "delete", "Delete a file or an empty folder.", "path:string"),
    ("list", "read", "List a folder.", "path:string?"),
    ("glob", "search", "Find files by a pattern such as src/**/*.rs. Skips what git ignores.",
        "pattern:string path:string?"),
    ("grep", "search", "Search files for a regular expression.",
        "pattern:string path:string? glob:string? ignore_case:boolean?"),
    ("shell", "execute", "Run a shell command in the working folder. timeout is in seconds (120).",
        "command:string timeout:integer? background:boolean?"),
    ("job", "other", "Get the new output of a background job, after waiting up to `wait` seconds for its end, or stop \
        it. Start servers with shell's background: what any other command leaves running is killed.",
        "id:integer wait:integer? stop:boolean?"),
    ("git_status", "read", "Show the branch and the changed files.", ""),
    ("git_diff", "read", "Show changes to tracked files since base, which is HEAD unless given.",
        "path:string? base:string?"),
    ("web_fetch", "fetch", "Get a web page as text.", "url:string"),
    ("web_search", "fetch", "Search the web.", "query:string"),
    ("plan", "think", "Set the whole list of steps, which the user sees. Update it as you go.", "steps:steps"),
    ("submit_plan", "switch_mode", "Ask the user to approve your plan, in Markdown.", "plan:string"),
    ("ask_user", "other", "Ask the user what only they can decide, and wait for the answer.",
        "question:string options:strings? multiple:boolean?"),
    ("skill", "read", "Load a skill.", "name:string"),
    (SUBAGENT, "think", "Give a task to a sub-agent, which has your tools but not this conversation, and get its \
        report. Several in one reply work in parallel, so give them different files.", "task:string"),
];

pub fn is_for_subagents(name: &str) -> bool {
    !MAIN_ONLY.contains(&name)
}

/// Other calls of the same reply wait for it, and it for them.
pub fn runs_alone(name: &str) -> bool {
    matches!(name, "write" | "edit" | "delete" | "submit_plan")
}

pub fn offered(session: &Session, is_roomy: bool, is_main: bool) -> Vec<ToolSpec> {
    let is_of_use = |name: &str| match name {
        "skill" => !session.skills.is_empty(),
        "web_search" => session.agent.config.search.is_some(),
        "submit_plan" => session.mode.get() == Mode::Plan,
        _ => true,
    };
    let is_offered = |(name, ..): &&Entry| {
        is_of_use(name) && (is_roomy || ESSENTIAL.contains(name)) && (is_main || is_for_subagents(name))
    };
    let spec = |(name, _, description, parameters): &Entry| ToolSpec {
        name: name.to_string(),
        description: description.to_string(),
        schema: schema(parameters, is_roomy),
    };
    TOOLS.iter().filter(is_offered).map(spec).collect()
}

fn schema(parameters: &str, is_roomy: bool) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    // Without the tool `job`, a background job would be out of reach.
    let parameters = parameters.split(' ').filter_map(|it| it.split_once(':'));
    for (name, kind) in parameters.filter(|(name, _)| is_roomy || *name != "background") {
        required.extend((!kind.ends_with('?')).then_some(name));
        let schema = match kind.trim_end_matches('?') {
            "strings" => json!({"type": "array", "items": {"type": "string"}}),
            "steps" => {
                let status = json!({"type": "string", "enum": ["pending", "in_progress", "completed"]});
                let fields = json!({"content": {"type": "string"}, "status": status});
                json!({"type": "array", "items": {"type": "object", "properties": fields, "required": ["content", "status"]}})
            }
            kind => json!({"type": kind}),
        };
        properties.insert(name.into(), schema);
    }
    json!({"type": "object", "properties": properties, "required": required})
}

/// The call, as ACP announces it.
pub fn describe(call: &Call, root: &Path) -> Value {
    let (name, input) = (call.name.as_str(), call.input());
    let (kind, parameters) = TOOLS.iter().find(|it| it.0 == name).map_or(("other", ""), |it| (it.1, it.3));
    let first = parameters.split(':').next().unwrap_or_default();
    let title = match input[first].as_str() {
        Some(command) if name == "shell" => command.into(),
        Some(subject) if name != "submit_plan" => {
            format!("{name} {}", head(subject.lines().next().unwrap_or_default(), 200))
        }
        _ => name.to_owned(),
    };
    let path = input["path"].as_str().filter(|_| first == "path");
    let locations: Value = path.into_iter().map(|path| json!({"path": root.join(path).to_string_lossy()})).collect();
    json!({
        "toolCallId": call.id, "name": name, "title": title, "kind": kind, "status": "pending",
        "locations": locations, "rawInput": input,
    })
}

/// Completes the last update of a call. A diff that it has stays, unless the call failed.
pub fn ended(id: &str, result: &Content, mut update: Value) -> Value {
    update["toolCallId"] = id.into();
    update["status"] = if result.failed { "failed" } else { "completed" }.into();
    if result.failed || update["content"].is_null() {
        update["content"] = words(&result.text);
    }
    update
}

pub fn words(text: &str) -> Value {
    json!([{"type": "content", "content": {"type": "text", "text": text}}])
}
