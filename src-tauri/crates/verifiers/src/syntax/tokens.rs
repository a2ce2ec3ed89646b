//! Expressions as runs of tokens, which read much alike in every language and inside Rust's macros.

use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Word,
    Number,
    /// A string, between double quotes however it was written.
    Text,
    /// `true`, `false` or `null`, spelt so in every language.
    Constant,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: Rc<str>,
    pub kind: Kind,
    pub line: u32,
    pub node: usize,
    /// For an opening bracket, the distance to its partner.
    pub reach: usize,
}

pub fn is_text(kind: &str) -> bool {
    kind.ends_with("string_literal")
        || matches!(
            kind,
            "string" | "template_string" | "regex" | "char_literal" | "character_literal" | "rune_literal"
        )
}

impl Token {
    pub fn new(source: &str, is_text: bool, line: u32, node: usize) -> Self {
        let (kind, text): (Kind, Rc<str>) = match source {
            _ if is_text => (Kind::Text, format!("\"{}\"", unquoted(source)).into()),
            "true" | "True" => (Kind::Constant, "true".into()),
            "false" | "False" => (Kind::Constant, "false".into()),
            "null" | "None" | "nil" => (Kind::Constant, "null".into()),
            _ if source.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) => {
                let digits = source.replace('_', "").to_lowercase();
                // Beyond this length a float would lose digits.
                let value = digits.parse::<f64>().ok().filter(|_| digits.len() < 16);
                (Kind::Number, value.map_or(digits, |value| value.to_string()).into())
            }
            _ if source.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$') => (Kind::Word, source.into()),
            _ => (Kind::Sign, source.into()),
        };
        Self { text, kind, line, node, reach: 0 }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Text | Kind::Constant)
    }

    pub fn opens(&self) -> bool {
        matches!(&*self.text, "(" | "[" | "{")
    }

    pub fn closes(&self) -> bool {
        matches!(&*self.text, ")" | "]" | "}")
    }
}

fn unquoted(source: &str) -> String {
    let quoted = source.trim_start_matches(|c: char| c.is_ascii_alphabetic()).trim_matches('#');
    let quotes = ["\"\"\"", "'''", "\"", "'", "`", "/"];
    let inner = quotes.iter().find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote));
    inner.unwrap_or(quoted).replace("\\\"", "\"").replace("\\'", "'").replace('\r', "")
}

/// Returns how deep they nest.
pub fn pair_brackets(tokens: &mut [Token]) -> usize {
    let (mut open, mut depth) = (Vec::new(), 0);
    for index in 0..tokens.len() {
        tokens[index].reach = 0;
        if tokens[index].opens() {
            open.push(index);
            depth = depth.max(open.len());
        } else if tokens[index].closes()
            && let Some(start) = open.pop()
        {
            tokens[start].reach = index - start;
        }
    }
    depth
}

pub fn inside(tokens: &[Token], index: usize) -> &[Token] {
    tokens.get(index).and_then(|open| tokens.get(index + 1..index + open.reach)).unwrap_or_default()
}

/// The places that no bracket encloses. A group counts as its opening bracket.
pub fn outer(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let within = |index: usize| (index < tokens.len()).then_some(index);
    std::iter::successors(within(0), move |index| within(index + tokens[*index].reach + 1))
}

pub fn split<'a>(tokens: &'a [Token], separators: &[&str]) -> Vec<&'a [Token]> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for index in outer(tokens).filter(|index| separators.contains(&&*tokens[*index].text)).chain([tokens.len()]) {
        parts.extend(tokens.get(start..index).filter(|part| !part.is_empty()));
        start = index + 1;
    }
    parts
}

pub fn arguments(tokens: &[Token]) -> Vec<&[Token]> {
    split(tokens, &[","])
}

/// Without the parentheses around all of it.
pub fn bare(mut tokens: &[Token]) -> &[Token] {
    while tokens.first().is_some_and(|open| open.is("(") && open.reach + 1 == tokens.len()) {
        tokens = inside(tokens, 0);
    }
    tokens
}

/// A spelling that formatters do not change.
pub fn key(tokens: &[Token]) -> String {
    let mut key = String::new();
    for token in tokens.iter().filter(|token| !matches!(&*token.text, "(" | ")" | "," | ";" | "await" | "&")) {
        key.push_str(&token.text);
        key.push(' ');
    }
    key.pop();
    key
}

/// Numbers with their signs, strings and constants, in order.
pub fn literals(tokens: &[Token]) -> Vec<Rc<str>> {
    let signed = |index: usize| {
        let negative = index > 0 && tokens[index - 1].is("-") && tokens[index].kind == Kind::Number;
        if negative { format!("-{}", tokens[index].text).into() } else { tokens[index].text.clone() }
    };
    (0..tokens.len()).filter(|index| tokens[*index].is_literal()).map(signed).collect()
}

/// The names of what is called.
pub fn calls(tokens: &[Token]) -> impl Iterator<Item = &Rc<str>> {
    tokens.windows(2).filter(|pair| pair[0].kind == Kind::Word && pair[1].is("(")).map(|pair| &pair[0].text)
}

/// Whether any token is in a list that is separated by spaces.
pub fn mentions(tokens: &[Token], list: &str) -> bool {
    tokens.iter().any(|token| crate::among(&token.text, list))
}

/// Whether it is made of literals alone.
pub fn is_constant(tokens: &[Token]) -> bool {
    let is_key = |index: usize| tokens.get(index + 1).is_some_and(|next| next.is(":"));
    let wrappers = "vec Some Ok to_string into to_owned String from new List of";
    let is_name = |(index, token): (usize, &Token)| {
        token.kind == Kind::Word && !is_key(index) && !crate::among(&token.text, wrappers)
    };
    !tokens.is_empty() && !tokens.iter().enumerate().any(is_name)
}

pub fn number(tokens: &[Token]) -> Option<f64> {
    match bare(tokens) {
        [only] => only.text.parse().ok(),
        [sign, only] if sign.is("-") => only.text.parse().ok().map(|value: f64| -value),
        _ => None,
    }
}
