//! A text file under edit. Bytes that an edit does not touch stay as they are, whatever they encode.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use crate::text::{decode, head};

/// Of an explanation of a miss.
const MAX_SHOWN_LINES: usize = 30;
const MAX_SEARCHED_LINES: usize = 20_000;

#[derive(Default)]
pub struct Document {
    /// What its byte order mark says.
    marked: Option<&'static Encoding>,
    /// UTF-8, if the file is UTF-8 or UTF-16.
    body: Vec<u8>,
}

impl Document {
    pub fn new(bytes: &[u8]) -> Result<Self, String> {
        let Some((encoding, length)) = Encoding::for_bom(bytes) else {
            return Ok(Self { marked: None, body: bytes.to_vec() });
        };
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[length..]);
        let text = text.ok_or_else(|| format!("It is not valid {}, so an edit would damage it.", encoding.name()))?;
        Ok(Self { marked: Some(encoding), body: text.into_owned().into_bytes() })
    }

    /// The file, with this text for all of it.
    pub fn rewritten(&self, text: &str) -> Result<Vec<u8>, String> {
        self.check(text)?;
        let text = if self.marked.is_some() { text.trim_start_matches('\u{feff}') } else { text };
        let text = if self.body.contains(&b'\n') { with_endings_of(&self.body, text) } else { text.into() };
        Ok(self.encode(text.into_bytes()))
    }

    /// The file after the edit, and how many places it changed.
    pub fn edited(&self, old: &str, new: &str, everywhere: bool) -> Result<(Vec<u8>, usize), String> {
        self.check(new)?;
        let pattern = regex::escape(&old.replace("\r\n", "\n")).replace('\n', r"\r?\n");
        let pattern = regex::bytes::Regex::new(&pattern).map_err(|_| "old_string is too long. Make smaller edits.")?;
        let found: Vec<_> = pattern.find_iter(&self.body).collect();
        if found.is_empty() {
            return Err(explain_miss(&decode(&self.body), old));
        }
        if found.len() > 1 && !everywhere {
            let line = |at: usize| (self.body[..at].iter().filter(|byte| **byte == b'\n').count() + 1).to_string();
            let lines: Vec<_> = found.iter().take(10).map(|it| line(it.start())).collect();
            let (count, lines) = (found.len(), lines.join(", "));
            return Err(format!(
                "old_string occurs {count} times, at lines {lines}. Give more of it, or set replace_all."
            ));
        }
        let usual = with_endings_of(&self.body, new);
        let body = pattern.replace_all(&self.body, |found: &regex::bytes::Captures| match found[0].contains(&b'\n') {
            true => with_endings_of(&found[0], new).into_bytes(),
            false => usual.clone().into_bytes(),
        });
        Ok((self.encode(body.into_owned()), found.len()))
    }

    /// Nothing says which of the old encodings a file is in, but they agree on ASCII.
    fn check(&self, new: &str) -> Result<(), String> {
        match new.is_ascii() || std::str::from_utf8(&self.body).is_ok() {
            true => Ok(()),
            false => Err("The file is not UTF-8, so only ASCII can be put in it. Use shell and iconv for more.".into()),
        }
    }

    fn encode(&self, body: Vec<u8>) -> Vec<u8> {
        let Some(encoding) = self.marked else { return body };
        let text = format!("\u{feff}{}", String::from_utf8_lossy(&body));
        // encoding_rs writes no UTF-16.
        let order = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        if encoding == UTF_8 { text.into_bytes() } else { text.encode_utf16().flat_map(order).collect() }
    }
}

/// With the line ending that most lines of the sample have.
fn with_endings_of(sample: &[u8], text: &str) -> String {
    let all = sample.iter().filter(|byte| **byte == b'\n').count();
    let with_return = sample.windows(2).filter(|pair| *pair == b"\r\n").count();
    let text = text.replace("\r\n", "\n");
    if with_return * 2 > all { text.replace('\n', "\r\n") } else { text }
}

/// Shows the place that is most like what the model expected.
fn explain_miss(text: &str, old: &str) -> String {
    let squeeze = |line: &str| head(line, 400).split_whitespace().collect::<String>();
    let lines: Vec<_> = text.lines().take(MAX_SEARCHED_LINES).collect();
    let (have, want): (Vec<_>, Vec<_>) =
        (lines.iter().map(|it| squeeze(it)).collect(), old.trim().lines().take(MAX_SHOWN_LINES).map(squeeze).collect());
    // Only the first line is compared loosely: that keeps a long file quick.
    let likeness = |at: usize| {
        let pairs = have[at..].iter().zip(&want).enumerate();
        let score = |(index, (have, want)): (usize, (&String, &String))| match index {
            _ if have == want || !want.is_empty() && have.contains(want.as_str()) => 1.0,
            0 => strsim::sorensen_dice(have, want),
            _ => 0.0,
        };
        pairs.map(score).sum::<f64>() / want.len().max(1) as f64
    };
    let best = (0..have.len()).rev().map(|at| (at, likeness(at))).max_by(|a, b| a.1.total_cmp(&b.1));
    let Some((at, _)) = best.filter(|(_, likeness)| *likeness >= 0.4) else {
        return "old_string is not in the file, and nothing there is like it. Read the file again.".into();
    };
    let near = lines.iter().enumerate().skip(at).take(want.len());
    let shown: String = near.map(|(index, line)| format!("\n{}\t{}", index + 1, head(line, 400))).collect();
    let how = match have[at..].starts_with(&want) {
        true => "These lines differ from it only in white space",
        false => "The closest lines are",
    };
    let caution =
        if shown.contains('\u{fffd}') { "\n\u{fffd} is a byte that is not UTF-8: edit around it." } else { "" };
    format!("old_string is not in the file. {how}:{shown}{caution}")
}
