//! A chat model: its tokenizer, its template, its network, and the conversations that it remembers.

mod caches;
mod grammar;
mod request;
mod sampler;
mod scanner;
mod template;
mod turn;
mod vocabulary;

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

pub use request::{Request, Texts};
use serde::Serialize;

use self::caches::Caches;
use self::grammar::Grammars;
use self::template::{Dialect, Template};
use self::turn::{THINK, Turn};
use self::vocabulary::Vocabulary;
use crate::error::{Error, Result};
use crate::gguf::Gguf;
use crate::llama::{Llama, Plan};

/// More costs gigabytes of cache, and is slow on a CPU.
const USUAL_CONTEXT: usize = 32_768;

#[derive(Serialize)]
pub struct Summary {
    pub architecture: String,
    pub quantization: String,
    pub trained_context: usize,
    /// What it is served with unless the user says otherwise.
    pub context: usize,
    pub bytes: u64,
}

/// Checks all that can be checked without reading the weights.
pub fn inspect(path: &Path) -> Result<Summary> {
    let (gguf, Plan { architecture, trained_context, .. }, ..) = open(path).map_err(|error| error.of(path))?;
    let context = trained_context.min(USUAL_CONTEXT);
    Ok(Summary { architecture, quantization: gguf.quantization(), trained_context, context, bytes: gguf.bytes })
}

fn open(path: &Path) -> Result<(Gguf, Plan, Vocabulary, Template)> {
    let gguf = Gguf::open(path)?;
    let (plan, vocabulary) = (Plan::of(&gguf)?, Vocabulary::of(&gguf)?);
    let template = Template::of(&gguf, &vocabulary)?;
    Ok((gguf, plan, vocabulary, template))
}

pub struct Chat {
    network: Llama,
    vocabulary: Vocabulary,
    template: Template,
    context: usize,
    grammars: OnceLock<Grammars>,
    caches: Mutex<Caches>,
}

/// A request that is known to fit.
pub struct Prompt {
    request: Request,
    tokens: Vec<u32>,
    dialect: &'static Dialect,
    /// The template has opened the reasoning itself.
    thinking: bool,
}

pub enum Piece {
    Text(String),
    Reasoning(String),
    Call { index: usize, name: String, arguments: String },
}

pub trait Listener {
    /// A text may be empty.
    fn hear(&self, piece: Piece);
    fn has_left(&self) -> bool;
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Stop,
    Length,
    ToolCalls,
}

pub struct Outcome {
    pub finish: Finish,
    pub prompt_tokens: usize,
    pub cached_tokens: usize,
    pub reply_tokens: usize,
}

impl Chat {
    pub fn load(path: &Path, context: usize) -> Result<Self> {
        let (gguf, plan, vocabulary, template) = open(path)?;
        let network = Llama::load(plan, gguf.into_file())?;
        Ok(Self { network, vocabulary, template, context, grammars: OnceLock::new(), caches: Mutex::default() })
    }

    pub fn tokenize(&self, text: &str) -> Vec<u32> {
        self.vocabulary.encode(text, true)
    }

    /// The prompt that the model would be given.
    pub fn render(&self, request: &Request) -> Result<String> {
        Ok(Vocabulary::unescape(&self.template.render(request, &self.vocabulary)?.0))
    }

    /// For a request that has been checked.
    pub fn prepare(&self, request: Request) -> Result<Prompt> {
        if let Some(schema) = request.reply_schema() {
            self.grammars()?.value(schema)?;
        }
        let (text, dialect) = self.template.render(&request, &self.vocabulary)?;
        let tokens = self.vocabulary.encode_prompt(&text);
        match tokens.len() {
            0 => Err(Error::Request("The messages make an empty prompt".into())),
            count if count >= self.context => Err(Error::TooLong { tokens: count, context: self.context }),
            _ => Ok(Prompt { request, tokens, dialect, thinking: text.trim_end().ends_with(THINK) }),
        }
    }

    pub fn answer(&self, prompt: &Prompt, listener: &dyn Listener) -> Result<Outcome> {
        let caches = || self.caches.lock().unwrap_or_else(PoisonError::into_inner);
        let cache = caches().take(&prompt.tokens).unwrap_or_else(|| self.network.empty_cache());
        let (prompt_tokens, cached_tokens) = (prompt.tokens.len(), cache.tokens.len());
        let mut turn = Turn::new(self, prompt, cache, listener);
        let finish = turn.run()?;
        let reply_tokens = turn.tokens.len() - prompt_tokens;
        caches().keep(turn.cache, prompt_tokens);
        Ok(Outcome { finish, prompt_tokens, cached_tokens, reply_tokens })
    }

    /// Built at the first tool call, since it takes a moment.
    fn grammars(&self) -> Result<&Grammars> {
        match self.grammars.get() {
            Some(grammars) => Ok(grammars),
            None => Grammars::new(&self.vocabulary).map(|built| self.grammars.get_or_init(|| built)),
        }
    }
}
