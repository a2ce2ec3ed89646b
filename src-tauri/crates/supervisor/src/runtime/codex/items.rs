//! Codex's items, requests and errors in Reeve's terms.

use std::path::Path;

use reeve_contracts::{FileEdit, Question, Quota, ToolKind};
use serde_json::Value;

use crate::runtime::cli::Failure;
use crate::runtime::edits::{between, relative};
use crate::runtime::turn::{Tool, items, text};

/// `None` if the item is no tool call.
pub fn describe(work: &Path, item: &Value) -> Option<Tool> {
    Some(match text(&item["type"]) {
        "commandExecution" => Tool::new(ToolKind::Command, "Shell", script(text(&item["command"]))),
        "fileChange" => Tool::edit("Patch", items(&item["changes"]).flat_map(|change| edits(work, change)).collect()),
        "mcpToolCall" if item["server"] == crate::handoff::SERVER => {
            let name = format!("{}_{}", crate::handoff::SERVER, text(&item["tool"]));
            Tool::new(ToolKind::Other, &name, item["arguments"].to_string())
        }
        "mcpToolCall" | "dynamicToolCall" => {
            Tool::new(ToolKind::Other, text(&item["tool"]), item["arguments"].to_string())
        }
        "collabAgentToolCall" => Tool::new(ToolKind::Other, text(&item["tool"]), text(&item["prompt"])),
        "webSearch" => Tool::new(ToolKind::Other, "Web search", text(&item["query"])),
        "imageView" => Tool::new(ToolKind::Read, "View image", relative(work, text(&item["path"]))),
        _ => return None,
    })
}

pub fn output(item: &Value) -> String {
    let plain = item["aggregatedOutput"].as_str().or(item["error"]["message"].as_str());
    plain.map_or_else(|| items(&item["result"]["content"]).map(|part| text(&part["text"])).collect(), String::from)
}

/// The script in `/bin/bash -lc SCRIPT`. Any other form, and any other shell, is shown whole.
pub fn script(command: &str) -> String {
    let is_system_shell =
        |program: &str| matches!(program.strip_prefix("/usr").unwrap_or(program), "/bin/sh" | "/bin/bash" | "/bin/zsh");
    match shell_words::split(command).as_deref() {
        Ok([shell, flag, script]) if is_system_shell(shell) && (flag == "-lc" || flag == "-c") => script.clone(),
        _ => command.into(),
    }
}

/// For a new or deleted file, `diff` is its content. A move shows under both names.
fn edits(work: &Path, change: &Value) -> Vec<FileEdit> {
    let (path, diff) = (relative(work, text(&change["path"])), text(&change["diff"]));
    match (text(&change["kind"]["type"]), change["kind"]["move_path"].as_str()) {
        ("add", _) => vec![between(path, "", diff)],
        ("delete", _) => vec![between(path, diff, "")],
        (_, None) => vec![FileEdit { path, diff: diff.into() }],
        (_, Some(to)) => {
            let hunks = diff.strip_suffix(&format!("\n\nMoved to: {to}")).unwrap_or(diff);
            vec![FileEdit { path, diff: String::new() }, FileEdit { path: relative(work, to), diff: hunks.into() }]
        }
    }
}

/// Questions that hold the turn up and those that do not name their parts differently.
pub fn questions(asked: &Value) -> Vec<Question> {
    let label = |option: &Value| option.as_str().unwrap_or(text(&option["label"])).to_owned();
    let question = |asked: &Value| Question {
        text: asked["question"].as_str().unwrap_or(text(&asked["title"])).into(),
        options: items(&asked["options"]).map(label).collect(),
        multiple: false,
    };
    items(asked).map(question).collect()
}

pub fn quota(limits: &Value) -> impl Iterator<Item = Quota> {
    ["primary", "secondary"].into_iter().filter_map(|name| {
        let window = match limits[name]["windowDurationMins"].as_u64() {
            Some(minutes) if minutes % (24 * 60) == 0 => format!("{} days", minutes / (24 * 60)),
            Some(minutes) => format!("{} hours", minutes.div_ceil(60)),
            None => name.into(),
        };
        let resets_at = limits[name]["resetsAt"].as_u64().map(|seconds| seconds.saturating_mul(1000));
        Some(Quota { window, used_percent: limits[name]["usedPercent"].as_f64()?, resets_at })
    })
}

/// `codexErrorInfo` is a word, or an object whose only value may hold an HTTP status.
pub fn failure(error: &Value) -> (Failure, &str) {
    let info = &error["codexErrorInfo"];
    let status = info.as_object().and_then(|info| info.values().next()?["httpStatusCode"].as_u64());
    let failure = match text(info) {
        "unauthorized" => Failure::Login,
        word if word.ends_with("SpendLimitExceeded") => Failure::Credit,
        // Its word for an account with no credit is that for a used-up plan.
        "usageLimitExceeded" if text(&error["message"]).starts_with("Quota exceeded") => Failure::Credit,
        word if word.ends_with("LimitExceeded") => Failure::Limit,
        _ => Failure::of_status(status),
    };
    (failure, error["additionalDetails"].as_str().unwrap_or(text(&error["message"])))
}
