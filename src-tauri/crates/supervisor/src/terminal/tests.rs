//! Seeded output goes to a [`Screen`] and to a plain emulator, which must end up like a client that attaches.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::{Cell, Flags};

use super::Size;
use super::emulator::Emulator;
use super::screen::Screen;
use super::scrollback::MAX_ROWS;

const SIZE: Size = Size { cols: 12, rows: 5 };

const PLAIN: &[&str] = &[
    "\r\n",
    "\r\n",
    "word ",
    "a line that wraps around",
    "界",
    "e\u{301}",
    "🙂",
    "é°",
    "\t",
    "\x08",
    "\r",
    "\x1b[K",
    "\x1b[0m",
    "\x1b[1;31m",
    "\x1b[2;3;9;104m",
    "\x1b[38;5;200m",
    "\x1b[48;2;1;2;3m",
    "\x1b[4:3;58;5;9m",
    "\x1b[7m",
];
const CONTROLS: &[&str] = &[
    "\x1b[H",
    "\x1b[3;11H",
    "\x1b[2A",
    "\x1b[2J",
    "\x1b[J",
    "\x1b[3J",
    "\x1b[2L",
    "\x1b[M",
    "\x1b[2P",
    "\x1b[3@",
    "\x1b[2X",
    "\x1b[2;4r",
    "\x1b[r",
    "\x1bM",
    "\x1b[2S",
    "\x1b7",
    "\x1b8",
    "\x1b[?1049h",
    "\x1b[?1049l",
    "\x1b[?7l",
    "\x1b[?7h",
    "\x1b[?25l",
    "\x1b[?1;2004h",
    "\x1b[?1002;1006h",
    "\x1b=",
    "\x1b(0",
    "\x1b(B",
    "\x1b)0",
    "\x0e",
    "\x0f",
    "\x1bH",
    "\x1b[3g",
    "\x1b[5 q",
    "\x1b[4h",
    "\x1b[4l",
    "\x1b]8;;https://example.com\x1b\\",
    "\x1b]8;;\x07",
    "\x1b[6n",
    "\x1bc",
];

struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }

    fn output(&mut self, pieces: usize, controls_in_ten: usize) -> String {
        let mut piece = || {
            let from = if self.roll(10) < controls_in_ten { CONTROLS } else { PLAIN };
            from[self.roll(from.len())]
        };
        (0..pieces).map(|_| piece()).collect()
    }
}

/// What a person would see of a cell. Half a wide character shows as a blank, and its second cell not at all.
fn appearance(cells: &[Cell]) -> Vec<String> {
    let has = |at: usize, flag| cells.get(at).is_some_and(|cell| cell.flags.contains(flag));
    let is_wide = |at| has(at, Flags::WIDE_CHAR) && has(at + 1, Flags::WIDE_CHAR_SPACER);
    let shown = cells.iter().enumerate().filter(|(at, _)| *at == 0 || !is_wide(at - 1));
    let describe = |(at, cell): (usize, &Cell)| {
        let blank = cell.c == '\t' || (has(at, Flags::WIDE_CHAR) && !is_wide(at));
        let layout = Flags::WRAPLINE | Flags::WIDE_CHAR | Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER;
        let (marks, link) = (cell.zerowidth().unwrap_or_default(), cell.hyperlink().map(|link| link.uri().to_owned()));
        let style = (cell.fg, cell.bg, cell.flags - layout, cell.underline_color(), link);
        format!("{:?}{marks:?} {style:?}", if blank { ' ' } else { cell.c })
    };
    let mut described: Vec<_> = shown.map(describe).collect();
    // The gap before a wide character that wrapped has no style of its own.
    if has(cells.len() - 1, Flags::LEADING_WIDE_CHAR_SPACER) {
        described.pop();
    }
    described
}

fn assert_same(live: &mut Emulator, attached: &mut Emulator, case: &str) {
    let settings = |emulator: &mut Emulator| {
        let probed = (emulator.scroll_region(), emulator.tab_stops(), emulator.is_shifted_out());
        let (term, grid) = (&emulator.term, emulator.term.grid());
        let cursors = [&grid.cursor, &grid.saved_cursor]
            .map(|cursor| (cursor.point, cursor.charsets, appearance(std::slice::from_ref(&cursor.template))));
        format!("{probed:?} {:?} {:?} {cursors:?}", term.mode(), term.cursor_style())
    };
    assert_eq!(settings(live), settings(attached), "{case}");
    let (one, other) = (live.term.grid(), attached.term.grid());
    let history = one.history_size().min(MAX_ROWS);
    assert_eq!(other.history_size().min(MAX_ROWS), history, "{case}");
    for line in (-(history as i32)..one.screen_lines() as i32).map(Line) {
        let (one, other) = (appearance(&one[line][..]), appearance(&other[line][..]));
        let differs = one.iter().zip(&other).find(|(one, other)| one != other);
        assert_eq!(differs, None, "line {line} of {case}");
    }
}

/// Gives an emulator that watched all along, and one that attached at the end.
fn watch_and_attach(output: &str, dice: &mut Dice) -> (Emulator, Emulator) {
    let (mut screen, mut live, mut attached) = (Screen::new(SIZE), Emulator::new(SIZE), Emulator::new(SIZE));
    for chunk in output.as_bytes().chunks(1 + dice.roll(300)) {
        live.advance(&screen.feed(chunk));
    }
    attached.advance(&screen.draw(true));
    (live, attached)
}

#[test]
fn attaching_gives_the_state_that_watching_would_have() {
    for seed in 0..300 {
        let mut dice = Dice(seed);
        let output = dice.output(if seed % 10 == 0 { 1000 } else { 60 }, seed as usize % 4);
        let (mut live, mut attached) = watch_and_attach(&output, &mut dice);
        assert_same(&mut live, &mut attached, &format!("seed {seed}: {output:?}"));
        for emulator in [&mut live, &mut attached] {
            emulator.advance("\x1b[?1049l");
        }
        assert_same(&mut live, &mut attached, &format!("the primary screen of seed {seed}: {output:?}"));
    }
}

#[test]
fn a_client_stays_in_step_after_any_resize() {
    for seed in 0..200 {
        let (mut dice, mut screen) = (Dice(seed), Screen::new(SIZE));
        for _ in 0..3 {
            screen.feed(dice.output(40, 3).as_bytes());
            screen.resize(Size { cols: 2 + dice.roll(20) as u16, rows: 1 + dice.roll(8) as u16 });
        }
        let (mut live, mut attached) = (Emulator::new(screen.size), Emulator::new(screen.size));
        live.advance(&screen.draw(true));
        live.advance(&screen.feed(format!("\x1b[H{}", dice.output(20, 0)).as_bytes()));
        attached.advance(&screen.draw(true));
        assert_same(&mut live, &mut attached, &format!("seed {seed}"));
    }
}

#[test]
fn a_flood_leaves_the_same_scrollback_as_if_every_line_had_been_emulated() {
    for (seed, start) in ["", "\x1b[2;4r", "\x1b[1;3r\x1b[5H", "\x1b[44m"].into_iter().enumerate() {
        let mut dice = Dice(seed as u64);
        let lines: String = (0..12_000).map(|line| format!("{line}{}\r\n", dice.output(seed % 3, 0))).collect();
        let (mut live, mut attached) = watch_and_attach(&format!("{start}{lines}"), &mut dice);
        assert_same(&mut live, &mut attached, &format!("seed {seed}"));
    }
}

#[test]
fn queries_are_answered_once_and_no_client_sees_them_or_the_clipboard() {
    let mut screen = Screen::new(SIZE);
    let output = "ab\x1b[6n\x1b]52;c;aGk=\x07\u{9d}\x1b]11;?\x1b\\\x1bP+q544e\x1b\\\x1b[>1u\x1b[?2048h\x1b[5nc";
    let shown: String = output.bytes().map(|byte| screen.feed(&[byte])).collect();
    assert_eq!((shown.as_str(), screen.answers.as_str()), ("abc", "\x1b[1;3R\x1b[0n"));
}

#[test]
fn an_endless_sequence_is_dropped_and_what_follows_it_shows() {
    let mut screen = Screen::new(SIZE);
    assert_eq!(screen.feed(format!("\x1b]0;{}\x07after", "x".repeat(100_000)).as_bytes()), "after");
    assert_eq!(screen.text(), "after");
}

#[test]
fn resizing_loses_no_text() {
    let mut screen = Screen::new(SIZE);
    let lines: String = (0..200).map(|line| format!("line {line} goes past the edge\r\n")).collect();
    screen.feed(format!("{lines}\x1b[?1049h").as_bytes());
    for (cols, rows) in [(2, 1), (40, 30), (7, 3), (40, 10)] {
        screen.resize(Size { cols, rows });
    }
    screen.feed(b"\x1b[?1049l");
    let mut attached = Emulator::new(screen.size);
    attached.advance(&screen.draw(true));
    let grid = attached.term.grid();
    let shown: String = (grid.topmost_line().0..10).map(|line| super::draw::text(grid, Line(line))).collect();
    assert_eq!(shown.replace(' ', ""), lines.replace([' ', '\r', '\n'], ""));
}
