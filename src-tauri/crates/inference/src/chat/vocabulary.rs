//! The tokenizer that a GGUF file describes: byte-level BPE, or SentencePiece.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use tokenizers::utils::SysRegex;

use crate::error::{Error, Result};
use crate::gguf::{self, Gguf};

/// A noncharacter. Inside the spelling of a special token it keeps that from being recognised, and is then dropped.
const BREAK: char = '\u{fdd0}';

const GPT2: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";
const LLAMA3: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
/// Files name only one such token, and models use others too.
const ENDINGS: [&str; 6] = ["<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|end|>", "<|endoftext|>", "<|end_of_text|>"];
/// A reply is divided by these, so they must show in it even if a file marks them as control tokens.
const MARKERS: [&str; 4] = ["<think>", "</think>", "<tool_call>", "</tool_call>"];

// The values of `tokenizer.ggml.token_type`.
const NORMAL: usize = 1;
const UNKNOWN: usize = 2;
const CONTROL: usize = 3;
const USER_DEFINED: usize = 4;
const BYTE: usize = 6;

pub struct Vocabulary {
    scheme: Scheme,
    /// What each token adds to a reply. Nothing, for a control token.
    pub pieces: Vec<Vec<u8>>,
    ids: HashMap<Vec<u8>, u32>,
    bytes: [Option<u32>; 256],
    /// By first byte, and then longest first.
    specials: Vec<Vec<Special>>,
    /// Goes before every prompt.
    start: Option<u32>,
    /// The file's own comes first.
    pub endings: Vec<u32>,
    /// As a template spells them.
    pub bos: String,
    pub eos: String,
}

#[derive(Clone)]
struct Special {
    text: String,
    id: u32,
    /// It structures a conversation, as a word that was merely added to the vocabulary does not.
    is_markup: bool,
}

enum Scheme {
    /// Splits into words, and joins the pairs of each in the order of the merges.
    Pairs { splitters: Vec<SysRegex>, ranks: HashMap<(u32, u32), u32>, whole_words: bool },
    /// Joins whichever neighbours make the piece with the best score.
    Scores { ranks: Vec<u32>, space_first: bool },
}

/// Byte-level vocabularies write the bytes that do not print as the characters from U+0100 on.
fn unprinted_bytes() -> Vec<u8> {
    (0..=255).filter(|byte| !matches!(byte, 33..=126 | 161..=172 | 174..)).collect()
}

fn from_printed(text: &str, unprinted: &[u8]) -> Vec<u8> {
    text.chars().filter_map(|it| u8::try_from(it).ok().or_else(|| unprinted.get(it as usize - 256).copied())).collect()
}

impl Scheme {
    fn pairs(gguf: &Gguf, ids: &HashMap<Vec<u8>, u32>) -> Result<Self> {
        let (patterns, whole_words) = match gguf.text("tokenizer.ggml.pre").unwrap_or("gpt-2") {
            "llama3" | "llama-v3" | "llama-bpe" | "falcon3" => (vec![LLAMA3.into()], true),
            "smaug-bpe" | "dbrx" => (vec![LLAMA3.into()], false),
            "qwen2" | "deepseek-r1-qwen" => (vec![LLAMA3.replace("{1,3}", "")], false),
            "smollm" | "starcoder" | "refact" => (vec![r"\p{N}".into(), GPT2.into()], false),
            "gpt-2" => (vec![GPT2.to_owned()], false),
            "default" => {
                (vec![r"[\p{P}\$\+<=>\^~\|]+".into(), GPT2.into(), r"\p{N}+".into(), "[0-9]{3}".into()], false)
            }
            other => return Err(Error::unsupported(format!("the pre-tokenizer {other}"))),
        };
        let splitters = patterns.iter().map(|it| SysRegex::new(it).map_err(Error::internal)).collect::<Result<_>>()?;
        let unprinted = unprinted_bytes();
        let id = |text| ids.get(&from_printed(text, &unprinted)).copied();
        let mut ranks = HashMap::new();
        for (rank, merge) in (0..).zip(gguf.list("tokenizer.ggml.merges")) {
            let parts = merge.to_string().ok().and_then(|text| text.split_once(' '));
            if let Some(pair) = parts.and_then(|(left, right)| id(left).zip(id(right))) {
                ranks.entry(pair).or_insert(rank);
            }
        }
        Ok(Self::Pairs { splitters, ranks, whole_words })
    }

    fn scores(gguf: &Gguf) -> Self {
        let scores: Vec<f32> = gguf.list("tokenizer.ggml.scores").iter().map(|it| it.to_f32().unwrap_or(0.0)).collect();
        let mut sorted = scores.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let ranks = scores.iter().map(|score| sorted.partition_point(|other| other > score) as u32).collect();
        Self::Scores { ranks, space_first: gguf.flag("tokenizer.ggml.add_space_prefix").unwrap_or(true) }
    }
}

impl Vocabulary {
    pub fn of(gguf: &Gguf) -> Result<Self> {
        let byte_level = match gguf.text("tokenizer.ggml.model").unwrap_or("none") {
            "gpt2" => true,
            "llama" => false,
            other => return Err(Error::unsupported(format!("the tokenizer {other}"))),
        };
        let texts = gguf.list("tokenizer.ggml.tokens").iter().map(|it| it.to_string().map_or("", String::as_str));
        let (texts, kinds) = (texts.collect::<Vec<_>>(), gguf.list("tokenizer.ggml.token_type"));
        let named = |name: &str| gguf.count(&format!("tokenizer.ggml.{name}_token_id")).filter(|id| *id < texts.len());
        let usual = |id: usize| (!byte_level && id < texts.len()).then_some(id);
        let (bos, eos) = (named("bos").or(usual(1)), named("eos").or(usual(2)));
        let eos = eos.ok_or_else(|| Error::damaged("it names no token that ends a reply"))?;
        let mut endings: Vec<u32> =
            [Some(eos), named("eot"), named("eom")].iter().flatten().map(|id| *id as u32).collect();

        let (mut pieces, mut ids, mut bytes) = (Vec::new(), HashMap::new(), [None; 256]);
        let (mut specials, unprinted) = (vec![Vec::new(); 256], unprinted_bytes());
        for (id, text) in (0..).zip(&texts) {
            endings.extend(ENDINGS.contains(text).then_some(id));
            let kind = kinds.get(id as usize).and_then(gguf::count).unwrap_or(NORMAL);
            let kind = if kind == CONTROL && MARKERS.contains(text) { USER_DEFINED } else { kind };
            let kind = if endings.contains(&id) || bos == Some(id as usize) { CONTROL } else { kind };
            let piece = match kind {
                NORMAL if byte_level => from_printed(text, &unprinted),
                NORMAL => text.replace('▁', " ").into_bytes(),
                USER_DEFINED => text.as_bytes().to_vec(),
                BYTE => text.get(3..5).and_then(|digits| u8::from_str_radix(digits, 16).ok()).into_iter().collect(),
                _ => Vec::new(),
            };
            match (kind, piece.as_slice(), text.as_bytes().first()) {
                (BYTE, [byte], _) => bytes[usize::from(*byte)] = Some(id),
                (NORMAL, ..) => drop(ids.insert(piece.clone(), id)),
                (UNKNOWN | CONTROL | USER_DEFINED, _, Some(first)) => {
                    let is_markup = kind != USER_DEFINED || text.starts_with(['<', '[']);
                    specials[usize::from(*first)].push(Special { text: text.to_string(), id, is_markup });
                }
                _ => {}
            }
            pieces.push(piece);
        }
        specials.iter_mut().for_each(|same| same.sort_by_key(|special| Reverse(special.text.len())));
        let scheme = if byte_level { Scheme::pairs(gguf, &ids)? } else { Scheme::scores(gguf) };
        let usually_starts = matches!(scheme, Scheme::Scores { .. } | Scheme::Pairs { whole_words: true, .. });
        let start = bos.filter(|_| gguf.flag("tokenizer.ggml.add_bos_token").unwrap_or(usually_starts));
        let (start, bos, eos) = (start.map(|id| id as u32), bos.map_or("", |id| texts[id]).into(), texts[eos].into());
        Ok(Self { scheme, pieces, ids, bytes, specials, start, endings, bos, eos })
    }

    fn special_at(&self, text: &str) -> Option<&Special> {
        self.specials[usize::from(*text.as_bytes().first()?)].iter().find(|special| text.starts_with(&special.text))
    }

    /// The text, changed so that it is tokenised as text wherever a template puts it.
    pub fn escape(&self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            escaped.push(character);
            escaped.extend(self.special_at(&text[at..]).filter(|special| special.is_markup).map(|_| BREAK));
        }
        escaped
    }

    pub fn unescape(text: &str) -> String {
        text.replace(BREAK, "")
    }

    pub fn encode_prompt(&self, text: &str) -> Vec<u32> {
        let mut tokens = self.encode(text, true);
        if let Some(start) = self.start.filter(|start| tokens.first() != Some(start)) {
            tokens.insert(0, start);
        }
        tokens
    }

    /// `begins` is false for text that goes on from other text.
    pub fn encode(&self, text: &str, begins: bool) -> Vec<u32> {
        let (mut tokens, mut from) = (Vec::new(), 0);
        for (at, _) in text.char_indices() {
            if let Some(special) = self.special_at(&text[at..]).filter(|_| at >= from) {
                self.encode_plain(&text[from..at], begins || from > 0, &mut tokens);
                tokens.push(special.id);
                from = at + special.text.len();
            }
        }
        self.encode_plain(&text[from..], begins || from > 0, &mut tokens);
        tokens
    }

    fn encode_plain(&self, text: &str, begins: bool, tokens: &mut Vec<u32>) {
        let text = Self::unescape(text);
        let mut add = |piece: &[u8]| match self.ids.get(piece) {
            Some(id) => tokens.push(*id),
            None => tokens.extend(piece.iter().filter_map(|byte| self.bytes[usize::from(*byte)])),
        };
        match &self.scheme {
            _ if text.is_empty() => {}
            Scheme::Pairs { splitters, ranks, whole_words } => {
                let words = splitters.iter().fold(vec![text.as_str()], |parts, splitter| split(&parts, splitter));
                for word in words.into_iter().map(str::as_bytes) {
                    if *whole_words && self.ids.contains_key(word) {
                        add(word);
                        continue;
                    }
                    let rank = |both: &[u8], middle: usize| {
                        ranks.get(&(*self.ids.get(&both[..middle])?, *self.ids.get(&both[middle..])?)).copied()
                    };
                    merge(word, (0..word.len()).collect(), &rank, &mut add);
                }
            }
            Scheme::Scores { ranks, space_first } => {
                let text = format!("{}{}", if *space_first && begins { " " } else { "" }, text.replace('▁', " "));
                let rank = |both: &[u8], _| self.ids.get(both).map(|id| ranks.get(*id as usize).copied().unwrap_or(0));
                merge(text.as_bytes(), text.char_indices().map(|(at, _)| at).collect(), &rank, &mut add);
            }
        }
    }
}

/// The matches, and what lies between them.
fn split<'a>(parts: &[&'a str], splitter: &SysRegex) -> Vec<&'a str> {
    let mut words = Vec::new();
    for part in parts {
        let mut from = 0;
        for cut in splitter.find_iter(part).flat_map(|(start, end)| [start, end]).chain([part.len()]) {
            words.extend(part.get(from..cut).filter(|word| !word.is_empty()));
            from = cut;
        }
    }
    words
}

/// Joins neighbouring pieces, those of the lowest rank first, and hands on the pieces that are left.
fn merge(text: &[u8], mut starts: Vec<usize>, rank: &dyn Fn(&[u8], usize) -> Option<u32>, add: &mut dyn FnMut(&[u8])) {
    const GONE: usize = usize::MAX;
    let count = starts.len();
    starts.push(text.len());
    let mut next: Vec<usize> = (1..=count).chain([GONE]).collect();
    let mut previous: Vec<usize> = [GONE].into_iter().chain(0..count).collect();
    let candidate = |next: &[usize], left: usize| {
        let right = *next.get(left)?;
        let after = *next.get(right)?;
        let both = &text[starts[left]..*starts.get(after)?];
        Some(Reverse((rank(both, starts[right] - starts[left])?, left, right, after)))
    };
    let mut queue: BinaryHeap<_> = (0..count).filter_map(|left| candidate(&next, left)).collect();
    while let Some(Reverse((_, left, right, after))) = queue.pop() {
        if next[left] == right && next[right] == after {
            (next[left], next[right], previous[after]) = (after, GONE, left);
            queue.extend([previous[left], left].into_iter().filter_map(|left| candidate(&next, left)));
        }
    }
    let mut at = 0;
    while at < count {
        add(&text[starts[at]..starts[next[at]]]);
        at = next[at];
    }
}
