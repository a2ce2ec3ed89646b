//! Placeholders, such as `{model}` and `{env:HOME}`. What fills one is never searched for others.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use crate::process::Env;

pub const NAMES: &[&str] = &[
    "instructions",
    "instructions_file",
    "model",
    "objective",
    "objective_file",
    "random",
    SERVER_ARGS,
    "server_program",
    "worktree",
];
pub const ENV: &str = "env:";
/// It stands for several items, so it must be a whole item of a list.
pub const SERVER_ARGS: &str = "server_args";

#[derive(Default)]
pub struct Filling {
    pub env: Env,
    pub texts: BTreeMap<&'static str, String>,
    pub server_args: Vec<String>,
}

/// Each with its place in the text. A shell's `${name}` and JSON's braces are none.
pub fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('{').filter_map(|(start, _)| {
        let (name, _) = text[start + 1..].split_once('}')?;
        let word = name.strip_prefix(ENV).unwrap_or(name);
        let well_formed =
            !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        (well_formed && !text[..start].ends_with('$')).then_some((start..start + name.len() + 2, name))
    })
}

pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

impl Filling {
    pub fn text(&self, template: &str) -> String {
        let (mut filled, mut done) = (String::new(), 0);
        for (place, name) in placeholders(template) {
            let own = || self.texts.get(name).map(String::as_str);
            filled += &template[done..place.start];
            filled += name.strip_prefix(ENV).map_or_else(own, |variable| self.env.get(variable)).unwrap_or_default();
            done = place.end;
        }
        filled + &template[done..]
    }

    pub fn item(&self, template: &str) -> Vec<String> {
        if template == format!("{{{SERVER_ARGS}}}") { self.server_args.clone() } else { vec![self.text(template)] }
    }

    /// A table's texts are filled in before it is encoded, so none can break out of its quotes.
    pub fn value(&self, template: &Value) -> Value {
        let spliced = |item: &Value| match item {
            Value::String(text) => self.item(text).into_iter().map(Value::from).collect(),
            other => vec![self.value(other)],
        };
        match template {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().flat_map(spliced).collect(),
            Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), self.value(value))).collect(),
            other => other.clone(),
        }
    }

    /// The environment with these set. A table is laid over the JSON that its variable holds already.
    pub fn variables<'a>(&self, given: impl Iterator<Item = (&'a String, &'a Value)>) -> Env {
        given.fold(self.env.clone(), |env, (name, template)| {
            let value = match self.value(template) {
                Value::String(text) => text,
                table => over(env.get(name), table).to_string(),
            };
            env.with(name, value)
        })
    }
}

/// `upper`, laid over the user's own JSON if there is any.
fn over(users: Option<&str>, upper: Value) -> Value {
    merge(users.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default(), upper)
}

pub fn merge(lower: Value, upper: Value) -> Value {
    match (lower, upper) {
        (Value::Object(mut fields), Value::Object(upper)) => {
            for (key, value) in upper {
                let field = fields.entry(key).or_insert(Value::Null);
                *field = merge(field.take(), value);
            }
            fields.into()
        }
        (Value::Array(lower), Value::Array(upper)) => lower.into_iter().chain(upper).collect(),
        (_, upper) => upper,
    }
}
