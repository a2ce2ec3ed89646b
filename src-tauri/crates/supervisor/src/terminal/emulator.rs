//! alacritty's terminal, and ways to read the state that it keeps to itself.

use std::sync::mpsc;
use std::time::Duration;

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::{Cursor, Dimensions, Grid};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{
    CharsetIndex, CursorShape, CursorStyle, Handler, NamedPrivateMode, Processor, StandardCharset, Timeout,
};

use super::Size;

pub struct Events(mpsc::Sender<Event>);

impl EventListener for Events {
    fn send_event(&self, event: Event) {
        if matches!(event, Event::PtyWrite(_) | Event::Title(_) | Event::ResetTitle) {
            let _ = self.0.send(event);
        }
    }
}

/// Holding a synchronised update back is for whoever paints it.
#[derive(Default)]
struct NeverHolds;

impl Timeout for NeverHolds {
    fn set_timeout(&mut self, _: Duration) {}
    fn clear_timeout(&mut self) {}
    fn pending_timeout(&self) -> bool {
        false
    }
}

pub struct Emulator {
    pub term: Term<Events>,
    pub events: mpsc::Receiver<Event>,
    parser: Processor<NeverHolds>,
}

impl Emulator {
    pub fn new(size: Size) -> Self {
        let (sender, events) = mpsc::channel();
        // No program can ask for this shape, so it means that the client's own stands.
        let default_cursor_style = CursorStyle { shape: CursorShape::HollowBlock, blinking: false };
        let config = Config { default_cursor_style, ..Config::default() };
        Self { term: Term::new(config, &dimensions(size), Events(sender)), events, parser: Processor::new() }
    }

    pub fn advance(&mut self, output: &str) {
        self.parser.advance(&mut self.term, output.as_bytes());
    }

    pub fn resize(&mut self, size: Size) {
        self.term.resize(dimensions(size));
    }

    pub fn is_alternate(&self) -> bool {
        self.term.mode().contains(TermMode::ALT_SCREEN)
    }

    /// The primary screen, even while the alternate one hides it.
    pub fn with_primary<T>(&mut self, look: impl FnOnce(&mut Grid<Cell>) -> T) -> T {
        if !self.is_alternate() {
            return look(self.term.grid_mut());
        }
        // Going back to the alternate screen clears it.
        let alternate = self.term.grid().clone();
        self.term.swap_alt();
        let seen = look(self.term.grid_mut());
        self.term.swap_alt();
        *self.term.grid_mut() = alternate;
        seen
    }

    /// Frees the rows that a resize has left the alternate screen with, beyond those that it shows.
    pub fn trim_alternate(&mut self) {
        if self.is_alternate() {
            return self.term.grid_mut().truncate();
        }
        let saved = self.term.grid().saved_cursor.clone();
        self.term.swap_alt();
        self.term.grid_mut().truncate();
        self.term.swap_alt();
        self.term.grid_mut().saved_cursor = saved;
    }

    /// Its first and last rows, found by how far the cursor can go in origin mode.
    pub fn scroll_region(&mut self) -> (i32, i32) {
        self.probe(|term| {
            let was_set = term.mode().contains(TermMode::ORIGIN);
            term.set_private_mode(NamedPrivateMode::Origin.into());
            let top = term.grid().cursor.point.line.0;
            term.goto(term.screen_lines() as i32, 0);
            if !was_set {
                term.unset_private_mode(NamedPrivateMode::Origin.into());
            }
            (top, term.grid().cursor.point.line.0)
        })
    }

    /// Leaves out the first and last columns, where a stop makes no difference.
    pub fn tab_stops(&mut self) -> Vec<usize> {
        self.probe(|term| {
            let last = term.last_column().0;
            let next = || {
                term.move_forward_tabs(1);
                Some(term.grid().cursor.point.column.0).filter(|column| *column < last)
            };
            std::iter::from_fn(next).collect()
        })
    }

    /// Whether the second character set is in use, found by writing with it.
    pub fn is_shifted_out(&mut self) -> bool {
        self.probe(|term| {
            let line = term.bottommost_line().min(Line(1));
            let rows = [Line(0), line].map(|line| (line, term.grid()[line].clone()));
            let cursor = &mut term.grid_mut().cursor;
            cursor.charsets[CharsetIndex::G1] = StandardCharset::SpecialCharacterAndLineDrawing;
            cursor.point.line = line;
            term.input('q');
            let shifted = term.grid()[line][..].first().is_some_and(|cell| cell.c != 'q');
            rows.into_iter().for_each(|(line, row)| term.grid_mut()[line] = row);
            shifted
        })
    }

    /// Runs with a fresh cursor, and puts the real one back.
    fn probe<T>(&mut self, probe: impl FnOnce(&mut Term<Events>) -> T) -> T {
        let cursor: Cursor<Cell> = std::mem::take(&mut self.term.grid_mut().cursor);
        let found = probe(&mut self.term);
        self.term.grid_mut().cursor = cursor;
        found
    }
}

fn dimensions(size: Size) -> TermSize {
    TermSize::new(size.cols.into(), size.rows.into())
}
