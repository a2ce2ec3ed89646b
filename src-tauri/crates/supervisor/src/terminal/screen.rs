//! A terminal's whole state: output goes in, and what draws it again comes out.
//!
//! Output is only queued until something depends on it. That lets a flood be taken in at the speed of the
//! PTY, because lines that would scroll out of the scrollback before anyone looked need no emulating.

use std::fmt::Write;

use alacritty_terminal::event::Event;
use alacritty_terminal::grid::{Dimensions, Grid};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::vte::ansi::CursorShape;

use super::emulator::Emulator;
use super::scrollback::{LIVE_ROWS, MAX_ROWS, Scrollback, compact};
use super::sequences::{Kind, Splitter};
use super::{Size, draw};

const MAX_QUEUED: usize = 4 << 20;
/// Emulated between two looks at what has scrolled away; few enough that it fits in the spare rows.
const STEP: usize = 96;
const MAX_COMBINING_MARKS: usize = 16;

/// Each mode, and what takes a terminal that has just been reset to its other state.
const MODES: &[(TermMode, &str)] = &[
    (TermMode::SHOW_CURSOR, "\x1b[?25l"),
    (TermMode::LINE_WRAP, "\x1b[?7l"),
    (TermMode::ALTERNATE_SCROLL, "\x1b[?1007l"),
    (TermMode::APP_CURSOR, "\x1b[?1h"),
    (TermMode::APP_KEYPAD, "\x1b="),
    (TermMode::INSERT, "\x1b[4h"),
    (TermMode::LINE_FEED_NEW_LINE, "\x1b[20h"),
    (TermMode::MOUSE_REPORT_CLICK, "\x1b[?1000h"),
    (TermMode::MOUSE_DRAG, "\x1b[?1002h"),
    (TermMode::MOUSE_MOTION, "\x1b[?1003h"),
    (TermMode::FOCUS_IN_OUT, "\x1b[?1004h"),
    (TermMode::UTF8_MOUSE, "\x1b[?1005h"),
    (TermMode::SGR_MOUSE, "\x1b[?1006h"),
    (TermMode::BRACKETED_PASTE, "\x1b[?2004h"),
];

pub struct Screen {
    pub size: Size,
    /// Answers to the program's queries, for the caller to take.
    pub answers: String,
    decoder: encoding_rs::Decoder,
    splitter: Splitter,
    queued: String,
    /// Where in `queued` all that follows is plain.
    plain_from: usize,
    emulator: Emulator,
    scrollback: Scrollback,
    title: String,
}

impl Screen {
    pub fn new(size: Size) -> Self {
        let mut emulator = Emulator::new(size);
        emulator.with_primary(compact);
        Self {
            size,
            answers: String::new(),
            decoder: encoding_rs::UTF_8.new_decoder_without_bom_handling(),
            splitter: Splitter::default(),
            queued: String::new(),
            plain_from: 0,
            emulator,
            scrollback: Scrollback::default(),
            title: String::new(),
        }
    }

    /// Takes a program's output in, and gives what clients may see of it: whole characters and sequences.
    pub fn feed(&mut self, output: &[u8]) -> String {
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(output.len()).unwrap_or(0));
        let _ = self.decoder.decode_to_string(output, &mut text, false);
        let (mut shown, mut splitter) = (String::with_capacity(text.len()), std::mem::take(&mut self.splitter));
        splitter.split(&text, |kind, piece| {
            self.queued.push_str(piece);
            if kind != Kind::Query {
                shown.push_str(piece);
            }
            if kind != Kind::Plain {
                self.plain_from = self.queued.len();
            }
            if !matches!(kind, Kind::Plain | Kind::Control) || self.queued.len() >= MAX_QUEUED {
                self.catch_up();
            }
            if kind == Kind::Reset || (kind == Kind::ClearScrollback && !self.emulator.is_alternate()) {
                self.scrollback = Scrollback::default();
            }
        });
        self.splitter = splitter;
        shown
    }

    /// For when the program has gone quiet: gives back the memory that its output needed.
    pub fn rest(&mut self) {
        self.catch_up();
        self.queued = String::new();
        if std::mem::take(&mut self.scrollback.outgrown) {
            self.compact();
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.catch_up();
        if size.cols != self.size.cols {
            self.scrollback.end_line();
        }
        self.size = size;
        self.emulator.resize(size);
        self.emulator.trim_alternate();
        self.compact();
    }

    fn compact(&mut self) {
        self.emulator.with_primary(|grid| {
            self.scrollback.take_from(grid);
            compact(grid);
        });
    }

    fn catch_up(&mut self) {
        let mut queued = std::mem::take(&mut self.queued);
        let plain_from = std::mem::take(&mut self.plain_from);
        let (mixed, plain) = queued.split_at(plain_from);
        self.emulate(mixed);
        let (head, tail) = self.unseen(plain).unwrap_or_default();
        self.emulate(&plain[..head]);
        self.emulate(&plain[tail..]);
        queued.clear();
        self.queued = queued;

        for event in self.emulator.events.try_iter() {
            match event {
                Event::PtyWrite(answer) => self.answers.push_str(&answer),
                Event::Title(title) => self.title = title,
                _ => self.title.clear(),
            }
        }
        let grid = self.emulator.term.grid_mut();
        for line in (0..grid.screen_lines()).map(Line::from) {
            let is_overloaded = |cell: &Cell| cell.zerowidth().is_some_and(|marks| marks.len() > MAX_COMBINING_MARKS);
            if grid[line][..].iter().any(is_overloaded) {
                grid[line][..].iter_mut().filter(|cell| is_overloaded(cell)).for_each(|cell| cell.extra = None);
            }
        }
    }

    fn emulate(&mut self, mut output: &str) {
        while !output.is_empty() {
            let step;
            (step, output) = output.split_at(output.floor_char_boundary(STEP));
            self.emulator.advance(step);
            self.scrollback.take_from(self.emulator.term.grid_mut());
        }
    }

    /// A stretch of plain output that leaves no trace: what follows it replaces the screen and all the scrollback,
    /// and starts in a known column and style.
    fn unseen(&mut self, plain: &str) -> Option<(usize, usize)> {
        let (bytes, rows) = (plain.as_bytes(), usize::from(self.size.rows));
        let tail = memchr::memrchr_iter(b'\n', bytes).nth(MAX_ROWS + LIVE_ROWS + 2 * rows)?.checked_sub(1)?;
        let head = memchr::memchr_iter(b'\n', bytes).nth(rows)? + 1;
        let middle = bytes.get(head..tail)?;
        let shifts = memchr::memchr2(0x0e, 0x0f, middle).is_some();
        if bytes[tail] != b'\r' || shifts || self.emulator.scroll_region() != (0, rows as i32 - 1) {
            return None;
        }
        let Some(last_style) = memchr::memrchr(0x1b, middle) else { return Some((head, tail)) };
        let resets =
            |at: &usize| [&b"[0m"[..], b"[m", b"[0;", b"[00m"].iter().any(|reset| middle[at + 1..].starts_with(reset));
        Some((head, head + memchr::memrchr_iter(0x1b, &middle[..=last_style]).find(resets)?))
    }

    pub fn scrollback_size(&mut self) -> usize {
        self.catch_up();
        self.scrollback.size()
    }

    /// What brings a terminal of this size, just reset, to this state.
    pub fn draw(&mut self, with_scrollback: bool) -> String {
        self.catch_up();
        let (mut out, alternate) = (String::new(), self.emulator.is_alternate());
        if with_scrollback {
            self.scrollback.draw(&mut out);
        }
        self.emulator.with_primary(|grid| {
            let first = if with_scrollback { grid.topmost_line() } else { Line(0) };
            draw_rows(&mut out, grid, first, with_scrollback && self.scrollback.wraps);
            if alternate {
                draw::cursor(&mut out, grid, &grid.cursor, 0);
                out.push_str("\x1b[?1049h");
                draw::plain_again(&mut out, &grid.cursor);
                out.push_str("\x1b[2J\x1b[H");
            }
        });
        if alternate {
            draw_rows(&mut out, self.emulator.term.grid(), Line(0), false);
        }
        self.draw_settings(&mut out);
        out
    }

    fn draw_settings(&mut self, out: &mut String) {
        let ((top, bottom), stops) = (self.emulator.scroll_region(), self.emulator.tab_stops());
        let shifted_out = self.emulator.is_shifted_out();
        let term = &self.emulator.term;
        let (grid, mode) = (term.grid(), *term.mode());

        if !stops.iter().copied().eq((8..grid.last_column().0).step_by(8)) {
            out.push_str("\x1b[3g");
            out.extend(stops.iter().map(|stop| format!("\x1b[{}G\x1bH", stop + 1)));
        }
        draw::cursor(out, grid, &grid.saved_cursor, 0);
        out.push_str("\x1b7");
        draw::plain_again(out, &grid.saved_cursor);
        if (top, bottom) != (0, grid.bottommost_line().0) {
            let _ = write!(out, "\x1b[{};{}r", top + 1, bottom + 1);
        }
        let origin = mode.contains(TermMode::ORIGIN);
        out.push_str(if origin { "\x1b[?6h" } else { "" });
        draw::cursor(out, grid, &grid.cursor, if origin { top } else { 0 });
        out.push_str(if shifted_out { "\x0e" } else { "" });

        let changed = mode.symmetric_difference(TermMode::default());
        out.extend(MODES.iter().filter(|(mode, _)| changed.contains(*mode)).map(|(_, sequence)| *sequence));
        let style = term.cursor_style();
        let shapes = [CursorShape::Block, CursorShape::Underline, CursorShape::Beam];
        if let Some(shape) = shapes.iter().position(|shape| *shape == style.shape) {
            let _ = write!(out, "\x1b[{} q", 2 * shape + 2 - usize::from(style.blinking));
        } else if style.blinking {
            out.push_str("\x1b[?12h");
        }
        if !self.title.is_empty() {
            let _ = write!(out, "\x1b]2;{}\x1b\\", self.title);
        }
    }

    /// The screen and the few rows above it, as plain text.
    pub fn text(&mut self) -> String {
        self.catch_up();
        let grid = self.emulator.term.grid();
        let lines = (grid.topmost_line().0..=grid.bottommost_line().0).map(|line| draw::text(grid, Line(line)));
        lines.collect::<Vec<_>>().join("\n").trim_matches('\n').into()
    }
}

fn draw_rows(out: &mut String, grid: &Grid<Cell>, first: Line, continued: bool) {
    (first.0..=grid.bottommost_line().0).fold(continued, |continued, line| draw::row(out, grid, Line(line), continued));
}
