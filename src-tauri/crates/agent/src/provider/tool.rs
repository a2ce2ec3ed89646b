//! Tools in a form that every provider takes. One that it refuses fails each request, not only the calls of that tool.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::text::{head, items, string};

pub const MAX_NAME: usize = 64;
const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

#[derive(Clone)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// The rule holds for calls in the history too, whose names a model may have made up.
pub fn plain_name(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    if name.is_empty() { "unnamed" } else { head(&name, MAX_NAME) }.into()
}

/// MCP allows alternatives at the top of a schema, and Anthropic and OpenAI do not. Their properties become
/// optional ones, and the server still checks the rest.
pub fn plain_schema(given: &Map<String, Value>) -> Value {
    let (whole, mut forms) = (Value::Object(given.clone()), BTreeMap::<_, Vec<_>>::new());
    for branch in COMBINATORS.iter().flat_map(|keyword| items(&whole[keyword])) {
        let named = string(&branch["$ref"]).strip_prefix('#').and_then(|path| whole.pointer(path));
        for (name, form) in named.unwrap_or(branch)["properties"].as_object().into_iter().flatten() {
            let known = forms.entry(name.clone()).or_default();
            if !known.contains(&form) {
                known.push(form);
            }
        }
    }
    let mut properties = whole["properties"].as_object().cloned().unwrap_or_default();
    for (name, forms) in forms {
        properties.entry(name).or_insert(if let [only] = forms[..] { only.clone() } else { json!({"anyOf": forms}) });
    }
    let mut schema = given.clone();
    schema.retain(|keyword, _| !COMBINATORS.contains(&keyword.as_str()) && keyword != "not" && keyword != "enum");
    let mut schema = Value::Object(schema);
    (schema["type"], schema["properties"]) = ("object".into(), properties.into());
    give_arrays_items(&mut schema);
    schema
}

/// OpenAI refuses an array that has none.
fn give_arrays_items(schema: &mut Value) {
    if schema["type"] == "array" && schema["items"].is_null() {
        schema["items"] = json!({});
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(give_arrays_items),
        Value::Array(branches) => branches.iter_mut().for_each(give_arrays_items),
        _ => {}
    }
}
