//! A chat completion request, as OpenAI defines it. Fields that mean nothing here are ignored.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};

const MAX_STOPS: usize = 16;
const MAX_STOP_BYTES: usize = 256;

#[derive(Deserialize)]
pub struct Request {
    pub model: Option<String>,
    pub messages: Vec<Message>,
    tools: Option<Vec<Tool>>,
    tool_choice: Option<Value>,
    pub parallel_tool_calls: Option<bool>,
    response_format: Option<Value>,
    pub stream: Option<bool>,
    n: Option<u64>,
    max_tokens: Option<i64>,
    max_completion_tokens: Option<i64>,
    stop: Option<Texts>,
    pub temperature: Option<f32>,
    pub top_p: Option<f32>,
    pub top_k: Option<i64>,
    pub seed: Option<i64>,
    pub presence_penalty: Option<f32>,
    pub frequency_penalty: Option<f32>,
    /// As in llama.cpp, for measuring.
    pub ignore_eos: Option<bool>,
    /// Further variables for the template, such as Qwen3's `enable_thinking`.
    pub chat_template_kwargs: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or an array of strings")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Texts {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

#[derive(Deserialize)]
pub struct Message {
    role: String,
    #[serde(default)]
    content: Value,
    reasoning_content: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    function: Called,
}

#[derive(Deserialize)]
struct Called {
    name: String,
    #[serde(default)]
    arguments: Value,
}

#[derive(Deserialize)]
struct Tool {
    function: Function,
}

#[derive(Deserialize)]
pub struct Function {
    pub name: String,
    description: Option<String>,
    parameters: Option<Value>,
}

impl Function {
    pub fn schema(&self) -> Value {
        self.parameters.clone().unwrap_or_else(|| json!({"type": "object", "properties": {}}))
    }

    /// As templates expect it.
    pub fn described(&self) -> Value {
        let description = self.description.as_deref().unwrap_or_default();
        json!({"type": "function", "function": {"name": self.name, "description": description, "parameters": self.schema()}})
    }
}

impl Message {
    /// As templates expect it: the content is one text, and arguments are objects.
    pub fn plain(&self) -> Value {
        let part =
            |part: &Value| part["text"].as_str().unwrap_or("[An attachment that this model cannot read]").to_owned();
        let content = match &self.content {
            Value::Array(parts) => parts.iter().map(part).collect::<Vec<_>>().join("\n"),
            other => other.as_str().unwrap_or_default().into(),
        };
        let role = if self.role == "developer" { "system" } else { &self.role };
        let mut message = json!({"role": role, "content": content});
        if let Some(reasoning) = &self.reasoning_content {
            message["reasoning_content"] = reasoning.as_str().into();
        }
        let call = |Call { function: Called { name, arguments } }: &Call| {
            let parsed = arguments.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            json!({"type": "function", "function": {"name": name, "arguments": parsed.as_ref().unwrap_or(arguments)}})
        };
        if let Some(calls) = self.tool_calls.as_ref().filter(|calls| !calls.is_empty()) {
            message["tool_calls"] = calls.iter().map(call).collect();
        }
        message
    }
}

impl Request {
    pub fn check(&self) -> Result<()> {
        let is_known = |role: &str| ["system", "developer", "user", "assistant", "tool"].contains(&role);
        let is_text = |content: &Value| content.is_string() || content.is_array() || content.is_null();
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_graphic() && !"\"\\<".contains(it));
        let choice = self.tool_choice.as_ref().and_then(Value::as_str);
        let fault = if self.messages.is_empty() {
            "`messages` is empty"
        } else if !self.messages.iter().all(|it| is_known(&it.role) && is_text(&it.content)) {
            "A message needs a role of system, developer, user, assistant or tool, and text as its content"
        } else if !self.tools().all(|tool| is_name(&tool.name) && tool.schema().is_object()) {
            "A tool needs a name without spaces or quotes, and a JSON Schema object as its parameters"
        } else if choice.is_some_and(|word| !["auto", "none", "required"].contains(&word)) {
            "`tool_choice` is auto, none, required or a function"
        } else if self.must_call() && self.callable().is_empty() {
            "`tool_choice` asks for a tool that `tools` does not have"
        } else if self.n.is_some_and(|choices| choices != 1) {
            "`n` can only be 1"
        } else if self.max_tokens() == 0 {
            "`max_tokens` must be at least 1"
        } else if self.stops().len() > MAX_STOPS || self.stops().iter().any(|it| it.len() > MAX_STOP_BYTES) {
            "`stop` takes at most 16 strings of 256 bytes"
        } else {
            return Ok(());
        };
        Err(Error::Request(fault.into()))
    }

    pub fn tools(&self) -> impl Iterator<Item = &Function> {
        self.tools.iter().flatten().map(|tool| &tool.function)
    }

    /// The tools that `tool_choice` leaves.
    pub fn callable(&self) -> Vec<&Function> {
        let allowed = |tool: &&Function| match &self.tool_choice {
            Some(Value::String(word)) => word != "none",
            Some(named) => named["function"]["name"] == tool.name,
            None => true,
        };
        self.tools().filter(allowed).collect()
    }

    pub fn must_call(&self) -> bool {
        self.tool_choice.as_ref().is_some_and(|choice| choice == "required" || choice.is_object())
    }

    /// What the whole reply has to match.
    pub fn reply_schema(&self) -> Option<Value> {
        let format =
            self.response_format.as_ref().filter(|it| it["type"] == "json_schema" || it["type"] == "json_object")?;
        Some(format.pointer("/json_schema/schema").cloned().unwrap_or_else(|| json!({"type": "object"})))
    }

    /// A negative number means no limit, as in llama.cpp.
    pub fn max_tokens(&self) -> usize {
        self.max_completion_tokens.or(self.max_tokens).and_then(|most| most.try_into().ok()).unwrap_or(usize::MAX)
    }

    pub fn stops(&self) -> &[String] {
        self.stop.as_ref().map_or(&[], Texts::as_slice)
    }
}
