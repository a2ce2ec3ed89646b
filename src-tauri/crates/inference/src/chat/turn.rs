//! One reply: free text, reasoning, and tool calls that cannot leave their schema.

use llguidance::Matcher;

use super::sampler::Sampler;
use super::scanner::{Marker, Scanner};
use super::{Chat, Finish, Listener, Piece, Prompt};
use crate::error::{Error, Result};
use crate::llama::Cache;

/// How many of a prompt's tokens are read together. Between two such batches a request can be abandoned.
const BATCH: usize = 128;
pub const THINK: &str = "<think>";

#[derive(Clone, Copy)]
enum Meaning {
    Stop,
    Think,
    Answer,
    Call,
}

pub struct Turn<'a> {
    chat: &'a Chat,
    prompt: &'a Prompt,
    listener: &'a dyn Listener,
    sampler: Sampler,
    pub cache: Cache,
    /// The prompt, and the reply so far. The cache has read a beginning of it.
    pub tokens: Vec<u32>,
    limit: usize,
    calls: usize,
}

impl<'a> Turn<'a> {
    pub fn new(chat: &'a Chat, prompt: &'a Prompt, cache: Cache, listener: &'a dyn Listener) -> Self {
        let limit = prompt.tokens.len().saturating_add(prompt.request.max_tokens()).min(chat.context);
        let (sampler, tokens) = (Sampler::new(&prompt.request), prompt.tokens.clone());
        Self { chat, prompt, listener, sampler, cache, tokens, limit, calls: 0 }
    }

    pub fn run(&mut self) -> Result<Finish> {
        let request = &self.prompt.request;
        let ended = if request.must_call() {
            self.call()?
        } else if let Some(schema) = request.reply_schema() {
            let (listener, mut scanner) = (self.listener, Scanner::default());
            let matcher = self.chat.grammars()?.value(schema)?;
            let ended =
                self.follow(matcher, &mut |bytes| listener.hear(Piece::Text(scanner.push::<()>(bytes, &[]).0)))?;
            listener.hear(Piece::Text(scanner.finish()));
            ended
        } else {
            self.speak()?
        };
        Ok(match ended {
            false => Finish::Length,
            true if self.calls > 0 => Finish::ToolCalls,
            true => Finish::Stop,
        })
    }

    /// This and the others that write return false if they ran out of tokens.
    fn speak(&mut self) -> Result<bool> {
        let (Prompt { request, dialect, .. }, vocabulary) = (self.prompt, &self.chat.vocabulary);
        let marker = |text, leading, meaning| Marker { text, leading, meaning };
        let stops = || request.stops().iter().map(|stop| marker(stop.as_str(), false, Meaning::Stop));
        let in_thought: Vec<_> = stops().chain([marker("</think>", false, Meaning::Answer)]).collect();
        let call = (!request.callable().is_empty()).then(|| marker(dialect.trigger, dialect.alone, Meaning::Call));
        let in_answer: Vec<_> = stops().chain([marker(THINK, true, Meaning::Think)]).chain(call).collect();
        let (mut scanner, mut thinking, listener) = (Scanner::default(), self.prompt.thinking, self.listener);
        let say = |text, thinking| listener.hear(if thinking { Piece::Reasoning(text) } else { Piece::Text(text) });
        let ended = loop {
            let Some(token) = self.next(None)? else { break false };
            if vocabulary.endings.contains(&token) {
                break true;
            }
            let piece = &vocabulary.pieces[token as usize];
            let (text, found) = scanner.push(piece, if thinking { &in_thought } else { &in_answer });
            say(text, thinking);
            let Some(found) = found else { continue };
            match found.meaning {
                Meaning::Think => thinking = true,
                Meaning::Answer => thinking = false,
                Meaning::Stop => {
                    say(found.space, thinking);
                    return Ok(true);
                }
                Meaning::Call => {
                    scanner.discard();
                    self.unsay(found.back);
                    let complete = self.call()?;
                    if !complete || dialect.alone || request.parallel_tool_calls == Some(false) {
                        return Ok(complete);
                    }
                }
            }
        };
        say(scanner.finish(), thinking);
        Ok(ended)
    }

    /// Takes back the reply's last bytes, which need not be whole tokens.
    fn unsay(&mut self, bytes: usize) {
        let (vocabulary, mut taken) = (&self.chat.vocabulary, Vec::new());
        while taken.len() < bytes && self.tokens.len() > self.prompt.tokens.len() {
            taken.splice(..0, self.tokens.pop().into_iter().flat_map(|it| vocabulary.pieces[it as usize].clone()));
        }
        self.cache.truncate(self.tokens.len());
        self.write(&String::from_utf8_lossy(&taken[..taken.len().saturating_sub(bytes)]));
    }

    fn call(&mut self) -> Result<bool> {
        let (Prompt { request, dialect, .. }, grammars) = (self.prompt, self.chat.grammars()?);
        let (tools, mut name, mut arguments) = (request.callable(), Vec::<u8>::new(), Vec::<u8>::new());
        self.write(dialect.opening);
        if !self.follow(grammars.name(&tools)?, &mut |bytes| name.extend(bytes))? {
            return Ok(false);
        }
        let tool = tools.iter().find(|tool| name.strip_suffix(b"\",") == Some(tool.name.as_bytes()));
        let tool = tool.ok_or_else(|| Error::internal("The model left the grammar of its tools' names"))?;
        self.write(dialect.key);
        if !self.follow(grammars.arguments(tool, dialect.tail)?, &mut |bytes| arguments.extend(bytes))? {
            return Ok(false);
        }
        self.write(dialect.closing);
        let arguments = String::from_utf8_lossy(&arguments);
        let arguments = arguments.strip_suffix(dialect.tail).unwrap_or(&arguments).trim().into();
        self.listener.hear(Piece::Call { index: self.calls, name: tool.name.clone(), arguments });
        self.calls += 1;
        Ok(true)
    }

    /// Puts words into the model's mouth.
    fn write(&mut self, text: &str) {
        let room = self.limit.saturating_sub(self.tokens.len());
        self.tokens.extend(self.chat.vocabulary.encode(text, false).into_iter().take(room));
    }

    /// Lets the model write until the grammar is satisfied.
    fn follow(&mut self, mut matcher: Matcher, hear: &mut dyn FnMut(&[u8])) -> Result<bool> {
        while !matcher.is_stopped() {
            let Some(token) = self.next(Some(&mut matcher))? else { return Ok(false) };
            if self.chat.vocabulary.endings.contains(&token) {
                break;
            }
            matcher.consume_token(token).map_err(Error::internal)?;
            hear(&self.chat.vocabulary.pieces[token as usize]);
        }
        Ok(true)
    }

    /// Adds a token to the reply, unless it is full or nobody is listening.
    fn next(&mut self, matcher: Option<&mut Matcher>) -> Result<Option<u32>> {
        let (Chat { network, vocabulary, .. }, mut state) = (self.chat, Vec::new());
        for batch in self.tokens[self.cache.tokens.len()..].chunks(BATCH) {
            if self.tokens.len() >= self.limit || self.listener.has_left() {
                return Ok(None);
            }
            state = network.read(&mut self.cache, batch)?;
        }
        if state.is_empty() {
            return Ok(None);
        }
        let mut logits = network.logits(state)?;
        self.sampler.penalise(&mut logits);
        if self.prompt.request.ignore_eos == Some(true) {
            vocabulary.endings.iter().for_each(|token| logits[*token as usize] = f32::NEG_INFINITY);
        }
        let mut token = self.sampler.choose(&logits);
        // Checking one token is far cheaper than finding all that are allowed, and it mostly is.
        if let Some(matcher) = matcher
            && !token.is_some_and(|it| {
                !vocabulary.pieces[it as usize].is_empty()
                    && matcher.validate_tokens(&[it]).is_ok_and(|valid| valid == 1)
            })
        {
            let allowed = matcher.compute_mask().map_err(Error::internal)?;
            (0..).zip(&mut logits).filter(|(it, _)| !allowed.is_allowed(*it)).for_each(|it| *it.1 = f32::NEG_INFINITY);
            token = self.sampler.choose(&logits);
        }
        let token = token.ok_or_else(|| Error::damaged("it gives no token a usable score"))?;
        self.sampler.note(token);
        self.tokens.push(token);
        Ok(Some(token))
    }
}
