//! From messages to the text of a prompt, through the model's own chat template.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, ErrorKind};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::request::Request;
use super::vocabulary::Vocabulary;
use crate::error::{Error, Result};
use crate::gguf::Gguf;

const NAME: &str = "chat";
/// A template is a program from the internet. This is ample for thousands of messages.
const FUEL: u64 = 50_000_000;
/// For a file that has none.
const CHATML: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n\
    {% endfor %}<|im_start|>assistant\n";

/// How a model writes a tool call: `opening`, the name, `",`, `key`, a space, the arguments, `tail`, `closing`.
pub struct Dialect {
    /// The beginning of `opening`, by which a call is recognised.
    pub trigger: &'static str,
    pub opening: &'static str,
    pub key: &'static str,
    pub tail: &'static str,
    pub closing: &'static str,
    /// A call is the whole reply.
    pub alone: bool,
}

/// Qwen's, and the one that other models are taught in the prompt.
const TAGGED: Dialect = Dialect {
    trigger: "<tool_call>",
    opening: "<tool_call>\n{\"name\": \"",
    key: " \"arguments\":",
    tail: "}\n",
    closing: "</tool_call>",
    alone: false,
};

/// Llama 3's.
const BARE: Dialect =
    Dialect { trigger: "{\"", opening: "{\"name\": \"", key: " \"parameters\":", tail: "}", closing: "", alone: true };

impl Dialect {
    fn write(&self, function: &Value) -> String {
        let Self { opening, key, tail, closing, .. } = self;
        let name = function["name"].as_str().unwrap_or_default();
        format!("{opening}{name}\",{key} {}{tail}{closing}", spaced(&function["arguments"]))
    }
}

pub struct Template {
    environment: Environment<'static>,
    /// None if the template drops tools, or writes calls in a way that is not known here.
    dialect: Option<&'static Dialect>,
}

impl Template {
    pub fn of(gguf: &Gguf, vocabulary: &Vocabulary) -> Result<Self> {
        let unusable = |error| Error::Model(format!("has a chat template that cannot be used: {error}"));
        let mut environment = Environment::new();
        environment
            .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(unusable)?);
        environment.set_fuel(Some(FUEL));
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_filter("tojson", to_json);
        environment.add_function("raise_exception", |message: String| -> Result<String, minijinja::Error> {
            Err(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_global("bos_token", vocabulary.bos.clone());
        environment.add_global("eos_token", vocabulary.eos.clone());
        let source = gguf.text("tokenizer.chat_template").unwrap_or(CHATML);
        environment.add_template_owned(NAME, without_training_tags(source)).map_err(unusable)?;
        let mut template = Self { environment, dialect: None };
        template.dialect = template.probe();
        Ok(template)
    }

    /// Shows the template a tool, a call and a result, and sees what it makes of them.
    fn probe(&self) -> Option<&'static Dialect> {
        let function = json!({"name": "probe", "arguments": {"key": 1}});
        let messages = [
            json!({"role": "user", "content": "Go"}),
            json!({"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": function}]}),
            json!({"role": "tool", "content": "the result"}),
        ];
        let tool =
            json!({"type": "function", "function": {"name": "probe", "description": "the purpose", "parameters": {}}});
        let text = self.fill(&messages, &[tool], Map::new()).ok()?;
        let complete = text.contains("the purpose") && text.contains("the result");
        [&TAGGED, &BARE].into_iter().find(|dialect| complete && text.contains(&dialect.write(&function)))
    }

    fn fill(&self, messages: &[Value], tools: &[Value], mut variables: Map<String, Value>) -> Result<String> {
        variables.insert("messages".into(), messages.into());
        variables.insert("add_generation_prompt".into(), true.into());
        if !tools.is_empty() {
            variables.insert("tools".into(), tools.into());
        }
        let filled = self.environment.get_template(NAME).and_then(|template| template.render(Serde(&variables)));
        filled.map_err(|error| Error::Request(format!("The model's chat template refuses these messages: {error}")))
    }

    pub fn render(&self, request: &Request, vocabulary: &Vocabulary) -> Result<(String, &'static Dialect)> {
        let messages: Vec<Value> = request.messages.iter().map(|it| escape(it.plain(), vocabulary)).collect();
        let tools: Vec<Value> = request.tools().map(|tool| escape(tool.described(), vocabulary)).collect();
        let variables = request.chat_template_kwargs.clone().unwrap_or_default();
        let fill = |messages: &[Value], tools: &[Value]| self.fill(messages, tools, variables.clone());
        if let Some(rendered) = self.dialect.and_then(|dialect| Some((fill(&messages, &tools).ok()?, dialect))) {
            return Ok(rendered);
        }
        let mut turns = as_plain_turns(&messages, &tools);
        let system = turns.first().filter(|(role, _)| *role == "system").map(|(_, text)| text.trim().to_owned());
        let text = match fill(&as_messages(&turns), &[]) {
            Ok(text) if system.as_ref().is_none_or(|system| text.contains(system)) => text,
            Err(error) if system.is_none() => return Err(error),
            // It has no place for a system message.
            _ => {
                turns.iter_mut().filter(|(role, _)| *role == "system").for_each(|(role, _)| *role = "user");
                fill(&as_messages(&turns), &[])?
            }
        };
        Ok((text, &TAGGED))
    }
}

/// Transformers adds a `generation` block to Jinja, which only marks what a model is trained on.
fn without_training_tags(source: &str) -> String {
    let tags = ["{% ", "{%- "].into_iter().flat_map(|open| [" %}", " -%}"].map(|close| (open, close)));
    tags.fold(source.into(), |source, (open, close)| {
        let tag = |name| format!("{open}{name}{close}");
        source.replace(&tag("generation"), &tag("if true")).replace(&tag("endgeneration"), &tag("endif"))
    })
}

/// The conversation with its tools, calls and results written out as text.
fn as_plain_turns<'a>(messages: &'a [Value], tools: &[Value]) -> Vec<(&'a str, String)> {
    let turn = |message: &'a Value| {
        let content = message["content"].as_str().unwrap_or_default();
        let calls = message["tool_calls"].as_array().into_iter().flatten().map(|call| TAGGED.write(&call["function"]));
        let parts: Vec<String> = (!content.is_empty()).then(|| content.into()).into_iter().chain(calls).collect();
        match message["role"].as_str().unwrap_or_default() {
            "tool" => ("user", format!("<tool_response>\n{content}\n</tool_response>")),
            role => (role, parts.join("\n")),
        }
    };
    let mut turns: Vec<_> = messages.iter().map(turn).collect();
    if !tools.is_empty() {
        let list: Vec<String> = tools.iter().map(|tool| spaced(&tool["function"])).collect();
        let example = TAGGED.write(&json!({"name": "TOOL", "arguments": {"PARAMETER": "VALUE"}}));
        let lesson = format!("You can use these tools:\n{}\n\nTo use one, write:\n{example}", list.join("\n"));
        turns.insert(turns.iter().take_while(|(role, _)| *role == "system").count(), ("system", lesson));
    }
    turns
}

/// Joins neighbours of one role, since many templates insist that roles alternate.
fn as_messages(turns: &[(&str, String)]) -> Vec<Value> {
    let join = |same: &[(&str, String)]| json!({"role": same[0].0, "content": same.iter().map(|turn| turn.1.as_str()).collect::<Vec<_>>().join("\n\n")});
    turns.chunk_by(|a, b| a.0 == b.0).map(join).collect()
}

fn escape(value: Value, vocabulary: &Vocabulary) -> Value {
    match value {
        Value::String(text) => vocabulary.escape(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| escape(item, vocabulary)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (vocabulary.escape(&key), escape(value, vocabulary))).collect()
        }
        other => other,
    }
}

/// As Python writes JSON, which is what models were trained on.
fn spaced(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| format!("{}: {}", json!(key), spaced(value));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// The usual filter escapes for HTML.
fn to_json(value: minijinja::Value, options: Kwargs) -> Result<String, minijinja::Error> {
    let failed = |error: serde_json::Error| minijinja::Error::new(ErrorKind::InvalidOperation, error.to_string());
    let value = serde_json::to_value(&value).map_err(failed)?;
    let Some(width) = options.get::<Option<usize>>("indent")? else { return Ok(spaced(&value)) };
    let (indent, mut text) = (" ".repeat(width.min(16)), Vec::new());
    let style = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut text, style)).map_err(failed)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
