//! Takes the terminal over, and gives it back as it was.

use std::io::{self, stdout};
use std::mem::ManuallyDrop;

use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use crossterm::{cursor, execute};
use ratatui::DefaultTerminal;
use ratatui::style::Color;
use reeve_contracts::{ApiError, ErrorCode, Result};

use super::app::App;
use super::draw;
use super::feed::{Message, Sender};

pub struct Screen {
    /// Its own `drop` panics once the line has hung up.
    terminal: ManuallyDrop<DefaultTerminal>,
}

impl Screen {
    /// From here on, keys arrive as messages.
    pub fn enter(sender: Sender) -> Result<Self> {
        let terminal = ratatui::try_init().inspect_err(|_| restore()).map_err(unusable)?;
        let screen = Self { terminal: ManuallyDrop::new(terminal) };
        // Pasted text must not be taken for keys: a `y` in it would allow a request.
        execute!(stdout(), EnableBracketedPaste).map_err(unusable)?;
        std::thread::spawn(move || {
            while event::read().is_ok_and(|event| sender.blocking_send(Message::Input(event)).is_ok()) {}
            sender.blocking_send(Message::Quit).ok()
        });
        Ok(screen)
    }

    pub fn draw(&mut self, app: &mut App) -> Result<()> {
        if std::mem::take(&mut app.repaint) {
            let size = self.terminal.size().map_err(unusable)?;
            self.terminal.resize(size.into()).map_err(unusable)?;
        }
        let drawn = self.terminal.draw(|frame| {
            draw::all(frame, app);
            if !console::colors_enabled() {
                frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
            }
        });
        drawn.map(drop).map_err(unusable)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// If this fails, the terminal has gone.
fn restore() {
    let _ = execute!(stdout(), DisableBracketedPaste, cursor::Show);
    let _ = ratatui::try_restore();
}

fn unusable(error: io::Error) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, format!("Could not use the terminal: {error}"))
        .hint("Your runs go on. `reeve list` shows them.")
}
