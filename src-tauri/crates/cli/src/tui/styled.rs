//! Turns the coloured text of `view` into rows of cells.

use console::AnsiCodeIterator;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

const RESET: &str = "\x1b[0m";

pub fn reversed(text: &str) -> String {
    console::Style::new().reverse().force_styling(true).apply_to(text).to_string()
}

/// Splits a text, so that a colour which spans several lines begins anew in each.
pub fn lines(text: &str) -> Vec<String> {
    let mut open = String::new();
    let mut carry = |line: &str| {
        let whole = format!("{open}{line}");
        for (code, _) in AnsiCodeIterator::new(line).filter(|(_, is_code)| *is_code) {
            if code == RESET { open.clear() } else { open.push_str(code) }
        }
        whole
    };
    text.lines().map(&mut carry).collect()
}

/// Any sequence but the few that `view` writes is dropped.
fn spans(text: &str) -> Vec<Span<'static>> {
    let mut style = Style::new();
    let mut spans = Vec::new();
    for (part, is_code) in AnsiCodeIterator::new(text) {
        match part {
            _ if !is_code => spans.push(Span::styled(part.replace('\t', "    "), style)),
            RESET => style = Style::new(),
            "\x1b[1m" => style = style.add_modifier(Modifier::BOLD),
            "\x1b[2m" => style = style.add_modifier(Modifier::DIM),
            "\x1b[7m" => style = style.add_modifier(Modifier::REVERSED),
            "\x1b[31m" => style = style.fg(Color::Red),
            "\x1b[32m" => style = style.fg(Color::Green),
            "\x1b[33m" => style = style.fg(Color::Yellow),
            "\x1b[36m" => style = style.fg(Color::Cyan),
            _ => {}
        }
    }
    spans
}

/// One row, ending in `…` if it is too long.
pub fn cut(text: &str, width: u16) -> Line<'static> {
    let fits = console::measure_text_width(text) <= usize::from(width);
    Line::from(if fits { spans(text) } else { spans(&console::truncate_str(text, width.into(), "…")) })
}

#[derive(Clone, Copy)]
struct Glyph<'a> {
    symbol: &'a str,
    style: Style,
    width: usize,
}

/// Breaks a line after a space where it can, and loses no character. Every row repeats the line's indent and its
/// speaker's mark, so that an agent cannot pad its words until they start a row as Reeve's own.
pub fn wrap(text: &str, width: u16) -> Vec<Line<'static>> {
    let (spans, width) = (spans(text), usize::from(width));
    if spans.iter().map(Span::width).sum::<usize>() <= width {
        return vec![spans.into()];
    }
    let glyphs: Vec<_> = (spans.iter().flat_map(|span| span.styled_graphemes(Style::new())))
        .map(|it| Glyph { symbol: it.symbol, style: it.style, width: Span::raw(it.symbol).width() })
        .collect();
    let marks = glyphs.iter().take(width / 2).take_while(|it| matches!(it.symbol, " " | "│" | ">")).count();
    let (lead, mut rest) = glyphs.split_at(marks);
    let mut rows = Vec::new();
    while !rest.is_empty() {
        let mut used = lead.len();
        let fitting = rest.iter().take_while(|it| {
            used += it.width;
            used <= width
        });
        let most = fitting.count().max(1);
        let space =
            rest[..most].iter().rposition(|it| it.symbol == " ").filter(|at| most < rest.len() && *at > most / 2);
        let (row, after) = rest.split_at(space.map_or(most, |at| at + 1));
        let row = [lead, row].concat();
        let join = |run: &[Glyph]| Span::styled(run.iter().map(|it| it.symbol).collect::<String>(), run[0].style);
        rows.push(row.chunk_by(|a, b| a.style == b.style).map(join).collect::<Line>());
        rest = after;
    }
    rows
}

pub fn wrap_all(text: &str, width: u16) -> Vec<Line<'static>> {
    lines(text).iter().flat_map(|line| wrap(line, width)).collect()
}
