//! Rows that have scrolled away, kept as the text that draws them: a byte for most cells, where the emulator
//! takes 24. A client that replays them at another width wraps them afresh.

use std::collections::VecDeque;

use alacritty_terminal::grid::{Dimensions, Grid};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;

use super::draw;

pub const MAX_ROWS: usize = 5000;
const MAX_BYTES: usize = 8 << 20;
/// The newest rows stay in the emulator, so that a window that grows can show them again.
pub const LIVE_ROWS: usize = 48;
/// Room for the live rows, and for those that scroll away between two calls of [`Scrollback::take_from`].
const SPARE_ROWS: usize = 160;

#[derive(Default)]
pub struct Scrollback {
    text: VecDeque<u8>,
    lengths: VecDeque<u32>,
    /// Whether the newest row wraps into the emulator's oldest.
    pub wraps: bool,
    row: String,
    /// Whether the emulator has had to find more room than it was given.
    pub outgrown: bool,
}

impl Scrollback {
    pub fn take_from(&mut self, grid: &mut Grid<Cell>) {
        if grid.history_size() <= LIVE_ROWS {
            return;
        }
        self.outgrown |= grid.history_size() > SPARE_ROWS;
        for line in grid.topmost_line().0..-(LIVE_ROWS as i32) {
            self.row.clear();
            self.wraps = draw::row(&mut self.row, grid, Line(line), self.wraps);
            while (self.lengths.len() >= MAX_ROWS || self.text.len() > MAX_BYTES)
                && let Some(oldest) = self.lengths.pop_front()
            {
                self.text.drain(..oldest as usize);
            }
            self.text.extend(self.row.as_bytes());
            self.lengths.push_back(self.row.len() as u32);
        }
        grid.update_history(LIVE_ROWS);
        grid.update_history(MAX_ROWS);
    }

    /// At another width, the newest row no longer ends where the emulator's oldest begins.
    pub fn end_line(&mut self) {
        if std::mem::take(&mut self.wraps)
            && let Some(length) = self.lengths.back_mut()
        {
            self.text.extend(b"\r\n");
            *length += 2;
        }
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    pub fn draw(&mut self, out: &mut String) {
        out.push_str(&String::from_utf8_lossy(self.text.make_contiguous()));
    }
}

/// Moves a grid into one with just enough spare rows. Left to itself, it allocates a thousand at a time.
pub fn compact(grid: &mut Grid<Cell>) {
    let (rows, columns, history) = (grid.screen_lines(), grid.columns(), grid.history_size());
    let mut compacted = Grid::<Cell>::new(rows + SPARE_ROWS, columns, MAX_ROWS);
    compacted.resize(false, rows, columns);
    (0..history).for_each(|_| compacted.scroll_up(&(Line(0)..Line(rows as i32)), 1));
    for line in (grid.topmost_line().0..rows as i32).map(Line) {
        std::mem::swap(&mut compacted[line], &mut grid[line]);
    }
    (compacted.cursor, compacted.saved_cursor) = (grid.cursor.clone(), grid.saved_cursor.clone());
    *grid = compacted;
}
