//! A hunk starts and ends anywhere. Made-up code around it lets the parser read it as it would read the file.

use super::Language;

/// What to put before and after `text`.
pub fn surroundings(language: Language, text: &str) -> (String, String) {
    let lead = cut_text(language, text);
    let whole = format!("{lead}{text}");
    let Brackets { closed, open, unfinished } = brackets(language, &whole);
    let mut before = if language == Language::Python { indented_blocks(&whole, &closed) } else { String::new() };
    for (nth, at) in closed.iter().enumerate().rev() {
        let is_innermost = nth == 0;
        before += opener(language, &whole, *at, is_innermost);
    }
    let mut after = unfinished.to_string();
    for bracket in open.iter().rev() {
        after += match bracket {
            b'(' => ")",
            b'[' => "]",
            _ => "}",
        };
    }
    // A decorator or attribute needs something to stand on.
    let last = text.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    if last.trim_start().starts_with(['@', '#']) {
        let item = match language {
            Language::Python if last.trim_start().starts_with('@') => "def _(): pass",
            Language::Rust => "fn _u() {}",
            Language::Java => "void _u() {}",
            _ => "",
        };
        after.insert_str(0, &format!("{}{item}", &last[..last.len() - last.trim_start().len()]));
    }
    (before + lead, after + "\n")
}

/// The start of a comment or long string that the hunk begins within.
fn cut_text(language: Language, text: &str) -> &'static str {
    // Whether the first such quote seems to end a string rather than start one.
    let ends = |quote: &str| {
        text.split_once(quote).is_some_and(|(before, after)| {
            let (before, rest) = (before.trim_end(), after.lines().next().unwrap_or_default().trim());
            !before.ends_with([':', '=', '(', ',', '+', '[']) && matches!(rest, "" | ")" | "," | ");" | ";" | "),")
        })
    };
    let first = text.trim_start();
    match language {
        Language::Python if ends("\"\"\"") => "\"\"\"",
        Language::Python => "",
        Language::Go | Language::JavaScript if ends("`") && !text.contains("//") => "`",
        _ if first.starts_with("* ") || first.starts_with("*\n") || first.starts_with("*/") => "/* ",
        _ => "",
    }
}

struct Brackets {
    /// The places of those that were opened before the text.
    closed: Vec<usize>,
    open: Vec<u8>,
    /// What would end the comment or string that the text ends in.
    unfinished: &'static str,
}

fn brackets(language: Language, text: &str) -> Brackets {
    let skipped: &[(&str, &str)] = match language {
        Language::Python => &[("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'")],
        Language::Rust => {
            &[("//", "\n"), ("/*", "*/"), ("r#\"", "\"#"), ("'\"", "'"), ("'(", "'"), ("'{", "'"), ("\"", "\"")]
        }
        _ => &[("//", "\n"), ("/*", "*/"), ("`", "`"), ("\"", "\""), ("'", "'")],
    };
    let (bytes, mut at) = (text.as_bytes(), 0);
    let mut found = Brackets { closed: Vec::new(), open: Vec::new(), unfinished: "" };
    while at < bytes.len() {
        if let Some((start, end)) = skipped.iter().find(|(start, _)| bytes[at..].starts_with(start.as_bytes())) {
            at += start.len();
            let one_line = matches!(*end, "\"" | "'");
            while at < bytes.len() && !bytes[at..].starts_with(end.as_bytes()) && !(one_line && bytes[at] == b'\n') {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            found.unfinished = if at >= bytes.len() { end } else { "" };
            at += end.len();
            continue;
        }
        match bytes[at] {
            b'(' | b'[' | b'{' => found.open.push(bytes[at]),
            b')' | b']' | b'}' if found.open.pop().is_none() => found.closed.push(at),
            _ => {}
        }
        at += 1;
    }
    found
}

fn opener(language: Language, text: &str, at: usize, is_innermost: bool) -> &'static str {
    let (before, after) = (text[..at].trim_end(), text[at + 1..].trim_start());
    let holds_items = before.ends_with(',') || (is_innermost && before.is_empty() && after.starts_with(','));
    match (text.as_bytes()[at], language) {
        (b')', _) => "_u(",
        (b']', _) => "[",
        (_, Language::Python) => "{",
        (_, Language::Go | Language::Rust) if holds_items => "U{",
        (_, Language::JavaScript) if holds_items => "_u = {",
        _ if after.starts_with("else") => "if (_u) {",
        _ if after.starts_with("catch") || after.starts_with("finally") => "try {",
        (_, Language::JavaScript) if after.starts_with([')', ',']) => "() => {",
        (_, Language::Go) if after.starts_with([')', '(']) => "func() {",
        (_, Language::Java) if after.starts_with(')') => "() -> {",
        (_, Language::Java) if text[..at].ends_with('\n') => "class _U {",
        _ => "{",
    }
}

/// A header for each Python block that the text starts within.
fn indented_blocks(text: &str, closed: &[usize]) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    // Up to the last bracket that was opened earlier, indentation means nothing.
    let start = closed.last().map_or(0, |at| text[..*at].rfind('\n').map_or(0, |newline| newline + 1));
    let mut levels: Vec<(&str, &str)> = Vec::new();
    for line in text[start..].lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
        if levels.last().is_none_or(|(margin, _)| indent(line) < margin.len()) {
            levels.push((&line[..indent(line)], line.trim_start()));
        }
    }
    let innermost = levels.first().map_or("", |(margin, _)| margin);
    if levels.last().is_some_and(|(margin, _)| !margin.is_empty()) {
        levels.push(("", ""));
    }
    let mut headers = String::new();
    for (margin, line) in levels.iter().skip(1).rev() {
        let header = match line.split([' ', ':']).next() {
            Some("except" | "finally") => "try",
            Some("else" | "elif") => "if _u",
            _ => "with _u",
        };
        headers += &format!("{margin}{header}:\n");
    }
    if closed.is_empty() && !text.starts_with("\"\"\"") { headers } else { headers + innermost }
}
