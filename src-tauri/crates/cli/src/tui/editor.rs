//! The text that a person is typing, with a shell's keys.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use reeve_contracts::MAX_TEXT_BYTES;

use super::styled::reversed;
use crate::view::text::{block, line};

/// Only so many characters on either side of the cursor are laid out.
const AROUND: usize = 2_000;

#[derive(Default)]
pub struct Editor {
    before: String,
    after: String,
}

impl Editor {
    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    /// False, and nothing is inserted, if that would be more than a message may hold.
    pub fn paste(&mut self, text: &str) -> bool {
        let fits = self.before.len() + self.after.len() + text.len() <= MAX_TEXT_BYTES;
        if fits {
            // A terminal sends a pasted line feed as a carriage return.
            self.before.push_str(&text.replace("\r\n", "\n").replace('\r', "\n"));
        }
        fits
    }

    pub fn press(&mut self, key: KeyEvent) {
        let plain = !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        match (key.code, plain) {
            (KeyCode::Char(c), true) => self.before.push(c),
            (KeyCode::Enter | KeyCode::Char('j'), _) => self.before.push('\n'),
            (KeyCode::Backspace, true) | (KeyCode::Char('h'), _) => _ = self.before.pop(),
            (KeyCode::Delete | KeyCode::Char('d'), _) => _ = self.take_next(),
            (KeyCode::Left, _) => self.before.pop().into_iter().for_each(|c| self.after.insert(0, c)),
            (KeyCode::Right, _) => self.take_next().into_iter().for_each(|c| self.before.push(c)),
            (KeyCode::Home | KeyCode::Char('a'), _) => self.after.insert_str(0, &std::mem::take(&mut self.before)),
            (KeyCode::End | KeyCode::Char('e'), _) => self.before.push_str(&std::mem::take(&mut self.after)),
            (KeyCode::Char('u'), _) => self.before.clear(),
            (KeyCode::Char('k'), _) => self.after.clear(),
            (KeyCode::Backspace | KeyCode::Char('w'), _) => {
                let kept = self.before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
                self.before.truncate(kept);
            }
            _ => {}
        }
    }

    fn take_next(&mut self) -> Option<char> {
        (!self.after.is_empty()).then(|| self.after.remove(0))
    }

    /// With the cursor as a reversed cell.
    pub fn view(&self) -> String {
        let from = self.before.char_indices().rev().nth(AROUND).map_or(0, |(at, _)| at);
        let mut after = self.after.chars().take(AROUND).peekable();
        let under = after.next_if(|c| *c != '\n').unwrap_or(' ');
        let cursor = reversed(&line(&under.to_string()));
        format!("{}{cursor}{}", block(&self.before[from..]), block(&after.collect::<String>()))
    }
}
