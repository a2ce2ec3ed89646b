//! A chat request, read as an objective with attachments.

use serde::Deserialize;
use serde_json::Value;

use crate::failure::{Failure, Result};

const HISTORY: &str = "\n\n## The conversation before this request\n\n\
    For context. Changes that it mentions may not be in your worktree.";

/// What only tunes a model, such as `temperature`, is passed over: the profile decides that.
#[derive(Deserialize)]
pub struct Chat {
    pub model: String,
    messages: Vec<Message>,
    pub stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    metadata: Option<Metadata>,
    n: Option<u64>,
    tools: Option<Vec<Value>>,
    functions: Option<Vec<Value>>,
    tool_choice: Option<Value>,
    response_format: Option<Value>,
    logprobs: Option<bool>,
    modalities: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize)]
struct Metadata {
    workspace: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default)]
    content: Value,
}

pub struct Prompt {
    pub objective: String,
    pub files: Vec<File>,
}

pub struct File {
    pub name: String,
    pub base64: String,
}

impl Chat {
    /// Refuses what would change the shape of the reply, which a client could not do without.
    pub fn parse(body: &[u8]) -> Result<Self> {
        let chat: Self = serde_json::from_slice(body).map_err(|error| {
            Failure::invalid(format!("The body is not a chat request: {error}"), "It needs `model` and `messages`.")
        })?;
        let has_any = |list: &Option<Vec<Value>>| list.as_ref().is_some_and(|list| !list.is_empty());
        let may_call = chat.tool_choice.as_ref().is_none_or(|choice| choice != "none");
        let own_tools = "The agent has tools of its own; give its profile an MCP server for more.";
        let unsupported = [
            ("n", chat.n.is_some_and(|n| n != 1), "A completion is one run. For best of N, use `operation.start`."),
            ("tools", may_call && has_any(&chat.tools), own_tools),
            ("functions", has_any(&chat.functions), own_tools),
            ("response_format", chat.response_format.as_ref().is_some_and(|it| it["type"] != "text"), "Ask for text."),
            ("logprobs", chat.logprobs == Some(true), "Agents report none."),
            ("modalities", chat.modalities.iter().flatten().any(|it| it != "text"), "Ask for text."),
        ];
        match unsupported.into_iter().find(|(_, is_asked, _)| *is_asked) {
            Some((name, _, hint)) => Err(Failure::invalid(format!("This `{name}` is not supported"), hint).param(name)),
            None => Ok(chat),
        }
    }

    pub fn wants_usage(&self) -> bool {
        self.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true))
    }

    pub fn workspace(&self) -> Option<&str> {
        self.metadata.as_ref()?.workspace.as_deref()
    }

    /// The last message comes first, since a run's title and branch are named after its first line.
    pub fn prompt(&self) -> Result<Prompt> {
        let (mut instructions, mut turns, mut files) = (Vec::new(), Vec::new(), Vec::new());
        for Message { role, content } in &self.messages {
            match role.as_str() {
                "system" | "developer" => instructions.push(text(content, &mut files)?),
                "user" | "assistant" => turns.push((role.as_str(), text(content, &mut files)?)),
                _ => return Err(invalid(format!("The role {role:?} is not supported"), "Leave tool calls out.")),
            }
        }
        let Some(("user", mut objective)) = turns.pop().filter(|(_, text)| !text.trim().is_empty()) else {
            return Err(invalid("The last message must be the user's, and have text", "Say what the agent should do."));
        };
        instructions.retain(|text| !text.trim().is_empty());
        if !instructions.is_empty() {
            objective += &format!("\n\n## Instructions\n\n{}", instructions.join("\n\n"));
        }
        if !turns.is_empty() {
            objective += HISTORY;
            objective.extend(turns.iter().map(|(role, text)| format!("\n\n<{role}>\n{text}\n</{role}>")));
        }
        Ok(Prompt { objective, files })
    }
}

/// A message's text. Its images and files are added to `files`.
fn text(content: &Value, files: &mut Vec<File>) -> Result<String> {
    let parts = match content {
        Value::Null => return Ok(String::new()),
        Value::String(text) => return Ok(text.clone()),
        Value::Array(parts) => parts,
        _ => return Err(invalid("A message's content is neither text nor a list", "Send a string, or parts.")),
    };
    let mut texts = Vec::new();
    for part in parts {
        match (part["type"].as_str(), part["text"].as_str().or(part["refusal"].as_str())) {
            (Some("text" | "refusal"), Some(text)) => texts.push(text),
            (Some("image_url"), _) => {
                let (media, base64) = data_url(&part["image_url"]["url"])?;
                let extension = media.strip_prefix("image/").filter(|it| ["png", "jpeg", "gif", "webp"].contains(it));
                let extension =
                    extension.ok_or_else(|| invalid("An image is of another type", "Send PNG, JPEG, GIF or WebP."))?;
                files.push(File { name: format!("image-{}.{extension}", files.len() + 1), base64: base64.into() });
            }
            (Some("file"), _) => {
                let (_, base64) = data_url(&part["file"]["file_data"])?;
                let name = part["file"]["filename"].as_str().map_or(format!("file-{}", files.len() + 1), String::from);
                files.push(File { name, base64: base64.into() });
            }
            _ => return Err(invalid("A content part is not supported", "Send `text`, `image_url` or `file` parts.")),
        }
    }
    Ok(texts.join("\n"))
}

/// Its media type, and its content in base64.
fn data_url(url: &Value) -> Result<(&str, &str)> {
    let parts = url.as_str().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    parts.ok_or_else(|| invalid("The gateway fetches no image or file", "Send it as `data:TYPE;base64,CONTENT`."))
}

fn invalid(message: impl Into<String>, hint: &str) -> Failure {
    Failure::invalid(message, hint).param("messages")
}
