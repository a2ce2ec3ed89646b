//! Text as people save it, and the passages that it is searched by.

use std::borrow::Cow;
use std::ops::Range;

use yaml_rust2::{Yaml, YamlLoader};

/// About what the embedding model reads.
const MAX_PASSAGE: usize = 1000;
/// A passage of this size ends with its paragraph, and one of the next at a heading.
const FULL: usize = 700;
const ENOUGH: usize = 200;
const MAX_FRONT_MATTER: usize = 16 << 10;
const MAX_INDENT: usize = 100;
const MAX_NAME: usize = 120;

/// UTF-8, or whatever its byte-order mark says. The error is the reason why it is no text.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, ..) if text.contains('\0') => Err("it is binary, or UTF-16 with no byte-order mark"),
        (_, _, true) => Err("it is not UTF-8, nor UTF-16 with a byte-order mark"),
        (text, ..) => Ok(normal(text)),
    }
}

/// Every line ends with a line feed alone.
pub fn normal(text: Cow<str>) -> String {
    let mut text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

#[derive(Default)]
pub struct FrontMatter {
    pub title: Option<String>,
    pub kind: Option<String>,
    pub tags: Vec<String>,
    pub aliases: Vec<String>,
}

/// With the text after it. What is no YAML mapping is text, since a rule looks the same.
pub fn front_matter(text: &str) -> (FrontMatter, &str) {
    let parse = || {
        let is_rule = |line: &str| line.trim_end() == "---";
        let (_, after) = text.split_once('\n').filter(|(first, _)| is_rule(first))?;
        let (yaml, rest) =
            after.split_at(after.split_inclusive('\n').take_while(|it| !is_rule(it)).map(str::len).sum());
        let (_, rest) = rest.split_once('\n')?;
        // Aliases of anchors can make a few lines into gigabytes.
        let is_small = yaml.len() <= MAX_FRONT_MATTER && !(yaml.contains('&') && yaml.matches('*').count() > 4);
        // The parser recurses, so a line of `- - - -` could overflow its stack.
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-', '?', ':']).len();
        let is_shallow = || yaml.lines().all(|line| indent(line) <= MAX_INDENT);
        let fields =
            (is_small && is_shallow()).then(|| YamlLoader::load_from_str(yaml).ok())??.pop().filter(Yaml::is_hash)?;
        let word = |value: &Yaml| value.as_str().map(String::from).or(value.as_i64().map(|it| it.to_string()));
        let list = |key: &str| match &fields[key] {
            Yaml::Array(items) => items.iter().filter_map(word).collect(),
            one => word(one).unwrap_or_default().split_terminator(',').map(|it| it.trim().into()).collect(),
        };
        let (title, kind) = (word(&fields["title"]), word(&fields["kind"]));
        Some((FrontMatter { title, kind, tags: list("tags"), aliases: list("aliases") }, rest))
    };
    parse().unwrap_or((FrontMatter::default(), text))
}

/// The name of the page that has this title, or that a link with this text leads to.
pub fn name(title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<_> = title.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name = words.join("-");
    name[..name.floor_char_boundary(MAX_NAME)].trim_end_matches('-').into()
}

/// A file's name with no folder or extension, as a wikilink spells it.
pub fn stem(path: &str) -> &str {
    std::path::Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

/// On one line, of at most this many bytes and an ellipsis.
pub fn brief(text: &str, bytes: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= bytes { line } else { format!("{}…", &line[..line.floor_char_boundary(bytes)]) }
}

pub(crate) struct Passage {
    pub bytes: Range<usize>,
    pub start: u32,
    pub end: u32,
}

/// Of the text from the byte `from` on. None begins or ends with an empty line.
pub(crate) fn passages(text: &str, from: usize) -> Vec<Passage> {
    let (mut all, mut at, mut after_gap) = (Vec::<Passage>::new(), 0, false);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let mut rest = if at < from { "" } else { line.trim_end() };
        let (mut begins, is_gap) = (at, rest.is_empty());
        while !rest.is_empty() {
            let piece = first_piece(rest);
            let ends = begins + piece.len();
            let enough = if piece.starts_with('#') { ENOUGH } else { FULL };
            match all.last_mut() {
                Some(last) if ends - last.bytes.start <= MAX_PASSAGE && !(after_gap && last.bytes.len() >= enough) => {
                    (last.bytes.end, last.end) = (ends, number);
                }
                _ => all.push(Passage { bytes: begins..ends, start: number, end: number }),
            }
            (begins, rest) = (ends, &rest[piece.len()..]);
        }
        (at, after_gap) = (at + line.len(), is_gap);
    }
    all
}

/// As much of a line as a passage holds, in whole words if it has any.
fn first_piece(line: &str) -> &str {
    let most = &line[..line.floor_char_boundary(MAX_PASSAGE)];
    match most.rfind(' ') {
        Some(space) if most.len() < line.len() && space > MAX_PASSAGE / 2 => &most[..=space],
        _ => most,
    }
}
