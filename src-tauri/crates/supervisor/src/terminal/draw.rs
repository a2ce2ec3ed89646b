//! Cells, rows and cursors as the escape sequences that draw them.

use std::fmt::Write;

use alacritty_terminal::grid::{Cursor, Dimensions, Grid};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{CharsetIndex, Color, NamedColor, StandardCharset};

const ATTRIBUTES: &[(Flags, &str)] = &[
    (Flags::BOLD, ";1"),
    (Flags::DIM, ";2"),
    (Flags::ITALIC, ";3"),
    (Flags::UNDERLINE, ";4"),
    (Flags::DOUBLE_UNDERLINE, ";4:2"),
    (Flags::UNDERCURL, ";4:3"),
    (Flags::DOTTED_UNDERLINE, ";4:4"),
    (Flags::DASHED_UNDERLINE, ";4:5"),
    (Flags::INVERSE, ";7"),
    (Flags::HIDDEN, ";8"),
    (Flags::STRIKEOUT, ";9"),
];
const LAYOUT: Flags =
    Flags::WRAPLINE.union(Flags::WIDE_CHAR).union(Flags::WIDE_CHAR_SPACER).union(Flags::LEADING_WIDE_CHAR_SPACER);
pub const CHARSETS: [(CharsetIndex, char); 4] =
    [(CharsetIndex::G0, '('), (CharsetIndex::G1, ')'), (CharsetIndex::G2, '*'), (CharsetIndex::G3, '+')];

/// Draws a row from its first column, and begins and ends in the default style. A row that wraps is drawn to its
/// full width with no line end, so that a client wraps it too. `continued` says that the row before did so, and
/// the result that this one does.
pub fn row(out: &mut String, grid: &Grid<Cell>, line: Line, continued: bool) -> bool {
    let (cells, blank) = (&grid[line][..], Cell::default());
    let is_last = line == grid.bottommost_line();
    let wraps = !is_last && cells.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
    let length = if wraps {
        // A wide character that did not fit left a gap, and leaves it again.
        let gap = cells.last().is_some_and(|cell| cell.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER));
        cells.len() - usize::from(gap && begins_wide(&grid[line + 1i32][..]))
    } else {
        let used = cells.iter().rposition(|cell| cell.c != ' ' || !is_bare(cell, LAYOUT));
        used.map_or(usize::from(continued), |last| last + 1)
    };

    let (mut pen, mut column) = (&blank, 0);
    while let Some(cell) = cells.get(column).filter(|_| column < length) {
        restyle(out, pen, cell);
        pen = cell;
        column += glyph(out, &cells[column..]);
        // Most text has no style, and this is where a flood spends its time.
        if is_bare(pen, Flags::empty()) {
            for cell in cells[column.min(length)..length].iter().take_while(|cell| is_bare(cell, Flags::empty())) {
                out.push(cell.c.max(' '));
                column += 1;
            }
        }
    }
    restyle(out, pen, &blank);
    if continued && !wraps && column < cells.len() {
        // Wrapping filled this row with the background of its first character.
        out.push_str("\x1b[K");
    }
    if !wraps && !is_last {
        out.push_str("\r\n");
    }
    wraps
}

/// Puts the cursor in its place, counted from the row `top`, with its style and character sets.
pub fn cursor(out: &mut String, grid: &Grid<Cell>, cursor: &Cursor<Cell>, top: i32) {
    let (line, blank) = (cursor.point.line.min(grid.bottommost_line()), Cell::default());
    let (cells, row) = (&grid[line][..], (line.0 - top).max(0) + 1);
    if cursor.input_needs_wrap && cursor.point.column == grid.last_column() {
        // Only writing the last cell leaves a cursor waiting to wrap.
        let column = cells.len() - if begins_wide(&cells[cells.len() - 2..]) { 2 } else { 1 };
        let _ = write!(out, "\x1b[{row};{}H", column + 1);
        restyle(out, &blank, &cells[column]);
        glyph(out, &cells[column..]);
        restyle(out, &cells[column], &blank);
    } else {
        let _ = write!(out, "\x1b[{row};{}H", cursor.point.column + 1);
    }
    restyle(out, &blank, &cursor.template);
    for (index, name) in CHARSETS {
        if cursor.charsets[index] != StandardCharset::Ascii {
            let _ = write!(out, "\x1b{name}0");
        }
    }
}

/// Undoes the style and character sets that [`cursor`] gave.
pub fn plain_again(out: &mut String, cursor: &Cursor<Cell>) {
    restyle(out, &cursor.template, &Cell::default());
    for (_, name) in CHARSETS.iter().filter(|(index, _)| cursor.charsets[*index] != StandardCharset::Ascii) {
        let _ = write!(out, "\x1b{name}B");
    }
}

/// A row's characters alone.
pub fn text(grid: &Grid<Cell>, line: Line) -> String {
    let (mut out, mut column) = (String::new(), 0);
    while column < grid.columns() {
        column += glyph(&mut out, &grid[line][Column(column)..]);
    }
    out.trim_end().into()
}

fn begins_wide(cells: &[Cell]) -> bool {
    matches!(cells, [wide, spacer, ..]
        if wide.flags.contains(Flags::WIDE_CHAR) && spacer.flags.contains(Flags::WIDE_CHAR_SPACER))
}

/// Writes the character that `cells` begin with, and says how many of them it covers.
fn glyph(out: &mut String, cells: &[Cell]) -> usize {
    let Some(cell) = cells.first() else { return 1 };
    let wide = begins_wide(cells);
    let halved = cell.flags.contains(Flags::WIDE_CHAR) && !wide;
    out.push(if halved || cell.c == '\t' { ' ' } else { cell.c });
    if let Some(marks) = cell.zerowidth() {
        out.extend(marks);
    }
    1 + usize::from(wide)
}

/// Whether it has nothing but a character, and perhaps some of these flags.
fn is_bare(cell: &Cell, flags: Flags) -> bool {
    matches!((cell.fg, cell.bg), (Color::Named(NamedColor::Foreground), Color::Named(NamedColor::Background)))
        && flags.contains(cell.flags)
        && cell.extra.is_none()
}

fn alike(one: &Cell, other: &Cell) -> bool {
    one.fg == other.fg && one.bg == other.bg && one.flags.difference(LAYOUT) == other.flags.difference(LAYOUT)
}

fn restyle(out: &mut String, from: &Cell, to: &Cell) {
    let has_extras = from.extra.is_some() || to.extra.is_some();
    if !alike(from, to) || (has_extras && from.underline_color() != to.underline_color()) {
        out.push_str("\x1b[0");
        out.extend(ATTRIBUTES.iter().filter(|(flag, _)| to.flags.contains(*flag)).map(|(_, code)| *code));
        colour(out, 30, to.fg);
        colour(out, 40, to.bg);
        colour(out, 50, to.underline_color().unwrap_or(Color::Named(NamedColor::Foreground)));
        out.push('m');
    }
    if has_extras && from.hyperlink() != to.hyperlink() {
        let _ = write!(out, "\x1b]8;;{}\x1b\\", to.hyperlink().as_ref().map_or("", |link| link.uri()));
    }
}

fn colour(out: &mut String, base: usize, colour: Color) {
    let _ = match colour {
        Color::Named(name) if (name as usize) < 8 => write!(out, ";{}", base + name as usize),
        Color::Named(name) if (name as usize) < 16 => write!(out, ";{}", base + 52 + name as usize),
        Color::Named(_) => Ok(()),
        Color::Indexed(index) => write!(out, ";{};5;{index}", base + 8),
        Color::Spec(rgb) => write!(out, ";{};2;{};{};{}", base + 8, rgb.r, rgb.g, rgb.b),
    };
}
