//! Claude Code's tool calls, as transcript entries and as questions for a person.

use std::path::Path;

use reeve_contracts::{FileEdit, Question, Subject, ToolKind};
use serde_json::Value;

use crate::runtime::edits::{between, read_within, relative};
use crate::runtime::turn::{Tool, items, text};

/// The first of these that a tool's input has says best what the call is about.
const TELLING_FIELDS: &[&str] = &["pattern", "file_path", "notebook_path", "url", "query", "description", "skill"];

pub fn describe(work: &Path, name: &str, input: &Value) -> Tool {
    let field = TELLING_FIELDS.iter().find_map(|field| input[field].as_str());
    let summary = field.map_or_else(|| input.to_string(), |field| relative(work, field));
    match name {
        "Bash" => Tool::new(ToolKind::Command, name, text(&input["command"])),
        "Edit" | "Write" => Tool::edit(name, vec![proposed(work, input)]),
        "NotebookEdit" => Tool::new(ToolKind::Edit, name, summary),
        "Read" | "Grep" | "Glob" => Tool::new(ToolKind::Read, name, summary),
        "AskUserQuestion" => Tool::new(ToolKind::Other, name, text(&input["questions"][0]["question"])),
        _ => Tool::new(ToolKind::Other, name, summary),
    }
}

pub fn subject(work: &Path, name: &str, input: &Value) -> Subject {
    let question = |asked: &Value| Question {
        text: text(&asked["question"]).into(),
        options: items(&asked["options"]).map(|option| text(&option["label"]).into()).collect(),
        multiple: asked["multiSelect"] == true,
    };
    match name {
        "Bash" => Subject::Command { command: text(&input["command"]).into(), cwd: None },
        "Edit" | "Write" => Subject::Edit { files: vec![proposed(work, input)] },
        "AskUserQuestion" => Subject::Question { questions: items(&input["questions"]).map(question).collect() },
        "ExitPlanMode" if input["plan"].is_string() => Subject::Plan { text: text(&input["plan"]).into() },
        _ => Subject::Tool { name: name.into(), input: format!("{input:#}") },
    }
}

/// What an edit would do to the file as it is now.
fn proposed(work: &Path, input: &Value) -> FileEdit {
    let path = text(&input["file_path"]);
    let old = read_within(work, Path::new(path)).unwrap_or_default();
    let (from, to) = (text(&input["old_string"]), text(&input["new_string"]));
    let path = relative(work, path);
    match input["content"].as_str() {
        Some(content) => between(path, &old, content),
        None if from.is_empty() || !old.contains(from) => between(path, from, to),
        None if input["replace_all"] == true => between(path, &old, &old.replace(from, to)),
        None => between(path, &old, &old.replacen(from, to, 1)),
    }
}

/// What an edit did, by its result. Unless it had to ask, the file may have changed before `proposed` read it.
pub fn applied(result: &Value) -> Option<String> {
    if result["type"] == "create" {
        return Some(between(String::new(), "", result["content"].as_str()?).diff);
    }
    let hunk = |hunk: &Value| {
        let [old, removed, new, added] = ["oldStart", "oldLines", "newStart", "newLines"].map(|name| &hunk[name]);
        let lines: String = items(&hunk["lines"]).map(|line| format!("{}\n", text(line))).collect();
        format!("@@ -{old},{removed} +{new},{added} @@\n{lines}")
    };
    Some(items(&result["structuredPatch"]).map(hunk).collect::<String>()).filter(|diff| !diff.is_empty())
}

/// A result's text, and the exit code with which a failed command's begins.
pub fn output(result: &Value) -> (String, Option<i32>) {
    let content = &result["content"];
    let whole = content.as_str().map_or_else(|| items(content).map(|part| text(&part["text"])).collect(), String::from);
    let (first, rest) = whole.split_once('\n').unwrap_or((&whole, ""));
    match first.strip_prefix("Exit code ").and_then(|code| code.parse().ok()) {
        Some(code) if result["is_error"] == true => (rest.into(), Some(code)),
        _ => (whole, None),
    }
}
