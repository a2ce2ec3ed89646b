//! Colour, and the filters that keep text from agents and repositories from acting on the console.
//!
//! Invariant: every string that the supervisor sent passes through [`line`], [`block`], [`printed`] or [`json`].

use std::fmt::Display;

use console::Style;

/// Controls, and the characters that reorder or hide their neighbours.
fn acts(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

fn escape(text: &str, keep: &[char], write: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) && !keep.contains(&c) { safe.push_str(&write(c)) } else { safe.push(c) }
    }
    safe
}

/// One line, with whatever would act made visible.
pub fn line(text: &str) -> String {
    escape(text, &[], |c| c.escape_default().to_string())
}

/// As [`line`], keeping line feeds and tabs.
pub fn block(text: &str) -> String {
    escape(text, &['\n', '\t'], |c| c.escape_default().to_string())
}

/// As [`block`], for Reeve's own words, whose later lines may quote a program.
pub fn hanging(text: &str) -> String {
    block(text.trim_end()).replace('\n', "\n    ")
}

/// What a program printed, without its colours and the lines that it overwrote.
pub fn printed(text: &str) -> String {
    let plain = console::strip_ansi_codes(text);
    let shown = plain.lines().map(|line| line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default());
    block(&shown.collect::<Vec<_>>().join("\n"))
}

/// The same compact JSON value, with nothing live in its strings.
pub fn json(json: &str) -> String {
    escape(json, &[], |c| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect())
}

pub fn indent(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
}

/// The last lines of a text, saying how many are left out.
pub fn tail(text: &str, lines: usize) -> String {
    let all: Vec<_> = text.lines().collect();
    match all.len().saturating_sub(lines) {
        0 => all.join("\n"),
        skipped => format!("… {}\n{}", count(skipped, "earlier line"), all[skipped..].join("\n")),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Aligns columns. On a terminal, rows are cut to its width.
pub fn table(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|it| console::measure_text_width(it)).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let screen = console::Term::stdout().size_checked().map_or(usize::MAX, |(_, columns)| columns.into());
    let render = |row: &Vec<String>| {
        let cells =
            row.iter().zip(&widths).map(|(cell, width)| console::pad_str(cell, *width, console::Alignment::Left, None));
        console::truncate_str(cells.collect::<Vec<_>>().join("  ").trim_end(), screen, "…").into_owned()
    };
    rows.iter().map(render).collect::<Vec<_>>().join("\n")
}

/// Labelled values, one under another. Empty ones are left out.
pub fn fields(fields: &[(&str, String)]) -> String {
    let shown = fields.iter().filter(|(_, value)| !value.is_empty());
    let width = shown.clone().map(|(label, _)| label.len()).max().unwrap_or(0);
    let render = |(label, value): &(&str, String)| {
        format!("  {}  {}", dim(format!("{label:width$}")), value.replace('\n', &format!("\n{:1$}", "", width + 4)))
    };
    shown.map(render).collect::<Vec<_>>().join("\n")
}

macro_rules! styles {
    ($($name:ident)*) => {$(
        /// Always styled: `output` takes the colour out again for a stream that has none.
        pub fn $name(text: impl Display) -> String {
            Style::new().$name().force_styling(true).apply_to(text).to_string()
        }
    )*};
}

styles!(bold dim red green yellow cyan);
