//! A long text in a small window. Only what has changed since the last frame is wrapped again.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState};

use super::styled;

#[derive(Default)]
pub struct Pager {
    /// Each line, and the first of its rows.
    lines: Vec<(String, usize)>,
    rows: Vec<Line<'static>>,
    width: u16,
    height: usize,
    top: usize,
    /// It keeps to the end as the text grows.
    following: bool,
    /// It does so again once it is scrolled to the end.
    tails: bool,
}

impl Pager {
    pub fn new(tails: bool) -> Self {
        Self { following: tails, tails, ..Self::default() }
    }

    pub fn draw<'a>(&mut self, frame: &mut Frame, area: Rect, lines: impl IntoIterator<Item = &'a String>) {
        let inner = area.inner(Margin::new(1, 0));
        let (resized, at) = (inner.width != self.width, self.line_at_top());
        if resized {
            self.keep(0);
        }
        (self.width, self.height) = (inner.width, inner.height.into());
        let mut count = 0;
        for line in lines {
            if self.lines.get(count).is_none_or(|(known, _)| known != line) {
                self.keep(count);
                self.lines.push((line.clone(), self.rows.len()));
                self.rows.extend(styled::wrap(line, self.width));
            }
            count += 1;
        }
        self.keep(count);
        if resized {
            self.top = self.lines.get(at).map_or(0, |(_, row)| *row);
        }
        self.top = if self.following { self.last_top() } else { self.top.min(self.last_top()) };
        let shown: Vec<_> = self.rows.iter().skip(self.top).take(self.height).cloned().collect();
        frame.render_widget(Paragraph::new(shown), inner);
        if self.last_top() > 0 {
            let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight).begin_symbol(None).end_symbol(None);
            let bar = bar.track_symbol(None).thumb_symbol("▐").thumb_style(Style::new().dim());
            frame.render_stateful_widget(bar, area, &mut ScrollbarState::new(self.last_top() + 1).position(self.top));
        }
    }

    fn keep(&mut self, lines: usize) {
        if let Some((_, row)) = self.lines.get(lines) {
            self.rows.truncate(*row);
            self.lines.truncate(lines);
        }
    }

    fn line_at_top(&self) -> usize {
        self.lines.partition_point(|(_, row)| *row <= self.top).saturating_sub(1)
    }

    fn last_top(&self) -> usize {
        self.rows.len().saturating_sub(self.height)
    }

    /// Whether the last of the first `lines` lines is in view, or above it.
    pub fn has_reached(&self, lines: usize) -> bool {
        self.height > 0 && self.lines.get(lines).map_or(self.rows.len(), |(_, row)| *row) <= self.top + self.height
    }

    pub fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.last_top());
        self.following = self.tails && self.top == self.last_top();
    }

    pub fn turn(&mut self, pages: isize) {
        self.scroll(pages * (self.height as isize - 1).max(1));
    }

    /// Goes to the next line, or the previous, that begins with this.
    pub fn find(&mut self, start: &str, forward: bool) {
        let begins = |line: &str| console::strip_ansi_codes(line).starts_with(start);
        let mut rows = self.lines.iter().filter(|(line, _)| begins(line)).map(|(_, row)| *row);
        let found = if forward { rows.find(|row| *row > self.top) } else { rows.rfind(|row| *row < self.top) };
        self.scroll(found.unwrap_or(self.top) as isize - self.top as isize);
    }
}
