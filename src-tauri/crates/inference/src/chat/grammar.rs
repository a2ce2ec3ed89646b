//! Grammars that hold the model to a tool's name and to a JSON Schema.

use std::sync::Arc;

use llguidance::api::TopLevelGrammar;
use llguidance::toktrie::{ApproximateTokEnv, InferenceCapabilities, TokEnv, TokRxInfo, TokTrie};
use llguidance::{Matcher, ParserFactory};
use serde_json::{Value, json};

use super::request::Function;
use super::vocabulary::Vocabulary;
use crate::error::{Error, Result};

pub struct Grammars(ParserFactory);

impl Grammars {
    pub fn new(vocabulary: &Vocabulary) -> Result<Self> {
        let word = |(id, piece): (usize, &Vec<u8>)| match piece.first() {
            None | Some(&TokTrie::SPECIAL_TOKEN_MARKER) => {
                [&[TokTrie::SPECIAL_TOKEN_MARKER], format!("<{id}>").as_bytes()].concat()
            }
            Some(_) => piece.clone(),
        };
        let words: Vec<Vec<u8>> = vocabulary.pieces.iter().enumerate().map(word).collect();
        let info = TokRxInfo::new(words.len() as u32, vocabulary.endings.first().copied().unwrap_or_default());
        let tokens: TokEnv = Arc::new(ApproximateTokEnv::new(TokTrie::from(&info, &words)));
        let mut factory =
            ParserFactory::new(&tokens, InferenceCapabilities::default(), &[]).map_err(Error::internal)?;
        factory.quiet();
        Ok(Self(factory))
    }

    fn compile(&self, lark: String) -> Result<Matcher> {
        let parser = self.0.create_parser(TopLevelGrammar::from_lark(lark));
        let parser = parser.map_err(|error| {
            let cause = error.to_string();
            Error::Request(format!("The schema cannot be enforced: {}", cause.lines().next().unwrap_or_default()))
        })?;
        Ok(Matcher::new(Ok(parser)))
    }

    /// One of the names, and then `",`.
    pub fn name(&self, tools: &[&Function]) -> Result<Matcher> {
        let names: Vec<String> = tools.iter().map(|tool| json!(format!("{}\",", tool.name)).to_string()).collect();
        self.compile(format!("start: NAME\nNAME: {}", names.join(" | ")))
    }

    /// A space, the arguments and the tail. If the schema is beyond the compiler any object will do, so that one odd
    /// tool does not stop a conversation.
    pub fn arguments(&self, tool: &Function, tail: &str) -> Result<Matcher> {
        let mut schema = tool.schema();
        if let Some(fields) = schema.as_object_mut() {
            fields.entry("type").or_insert("object".into());
            // A parameter that the model makes up would be allowed, and of no use.
            if fields.contains_key("properties")
                && !["allOf", "anyOf", "oneOf"].iter().any(|it| fields.contains_key(*it))
            {
                fields.entry("additionalProperties").or_insert(false.into());
            }
        }
        let compile = |schema| self.compile(format!("start: \" \" value {}\nvalue: {}", json!(tail), rule(schema)));
        compile(schema).or_else(|_| compile(json!({"type": "object"})))
    }

    pub fn value(&self, schema: Value) -> Result<Matcher> {
        self.compile(format!("start: {}", rule(schema)))
    }
}

/// Spaced as templates write a call, so that the next prompt repeats the tokens in the cache.
fn rule(mut schema: Value) -> String {
    let options = json!({
        "item_separator": ", ", "key_separator": ": ", "whitespace_flexible": false, "coerce_one_of": true, "lenient": true,
    });
    if let Some(fields) = schema.as_object_mut() {
        fields.insert("x-guidance".into(), options);
    }
    format!("%json {schema}")
}
