//! `reeve tui` as a person sees it: through an emulator.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::Processor;
use portable_pty::PtySize;

use crate::harness::*;

pub struct Screen {
    pub console: Console,
    term: Term<VoidListener>,
    parser: Processor,
    drawn: usize,
}

impl Screen {
    pub fn open(run: Run) -> Self {
        let term = Term::new(Config::default(), &TermSize::new(100, 30), VoidListener);
        Self { console: run.console(), term, parser: Processor::new(), drawn: 0 }
    }

    pub fn text(&mut self) -> String {
        let fresh = self.console.bytes_from(self.drawn);
        self.drawn += fresh.len();
        self.parser.advance(&mut self.term, &fresh);
        let shown = |cell: &Cell| (!cell.flags.contains(Flags::WIDE_CHAR_SPACER)).then_some(cell.c);
        let row = |line| self.term.grid()[Line(line as i32)].into_iter().filter_map(shown).collect::<String>();
        (0..self.term.screen_lines()).map(|line| row(line).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }

    /// Waits until all of these are on the screen at once, and none that begins with `!`.
    #[track_caller]
    pub fn see(&mut self, parts: &[&str]) -> String {
        let holds = |text: &String| {
            parts.iter().all(|part| part.strip_prefix('!').map_or_else(|| text.contains(part), |it| !text.contains(it)))
        };
        eventually(&format!("{parts:?}"), || Some(self.text()).filter(holds))
    }

    #[track_caller]
    pub fn press(&mut self, keys: &str, then: &[&str]) -> String {
        self.console.send(keys);
        self.see(then)
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.text();
        self.term.resize(TermSize::new(cols.into(), rows.into()));
        // What is seen next must have been drawn for this size.
        self.parser.advance(&mut self.term, b"\x1b[2J");
        self.console.master.resize(PtySize { cols, rows, ..PtySize::default() }).unwrap();
    }

    #[track_caller]
    pub fn ends_with_the_terminal_restored(&mut self) {
        assert_eq!(self.console.exit_code(), 0);
        eventually("the first screen", || {
            self.text();
            (*self.term.mode() == TermMode::default()).then_some(())
        });
        let modes = format!("{:?}", self.console.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON") && modes.contains("ECHO |"), "{modes}");
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the screen:\n{}", self.text());
        }
    }
}
