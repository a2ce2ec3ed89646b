//! One attached client, and how fast it is fed.
//!
//! The program never waits for a client. One that keeps up gets the output itself, in batches. One that falls
//! behind gets the visible screen a few times a second instead, and the scrollback once things are calm.

use std::collections::VecDeque;
use std::time::Duration;

use reeve_contracts::TerminalOutput;
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::screen::Screen;
use crate::basics::to_base64;

/// Output that follows other output this closely waits for more to join it.
const BATCH: Duration = Duration::from_millis(4);
/// What is sent and not drawn yet is what a person waits for after Ctrl-C.
const MAX_UNDRAWN_BYTES: usize = 64 << 10;
const MAX_UNDRAWN_ITEMS: usize = 64;
/// A client for which more than this waits has fallen behind.
const MAX_WAITING: usize = 128 << 10;
const FRAME: Duration = Duration::from_millis(50);
/// More than this in a frame is a flood; less scrollback than this is not worth leaving out.
const FLOOD: usize = 32 << 10;
const CALM: Duration = Duration::from_millis(300);

/// Leaves room for a last screen and the exit.
pub fn channel() -> (mpsc::Sender<TerminalOutput>, mpsc::Receiver<TerminalOutput>) {
    mpsc::channel(MAX_UNDRAWN_ITEMS + 2)
}

pub struct Viewer {
    pub attachment: u64,
    items: mpsc::Sender<TerminalOutput>,
    /// The size of each item that it has not acknowledged.
    undrawn: VecDeque<usize>,
    waiting: String,
    /// While it is behind: how much output it has missed since its last screen.
    missed: Option<usize>,
    /// When it was sent a screen without the scrollback.
    abridged: Option<Instant>,
    sent: Instant,
    told_of_exit: bool,
}

impl Viewer {
    pub fn new(attachment: u64, items: mpsc::Sender<TerminalOutput>, screen: &mut Screen) -> Self {
        let mut viewer = Self {
            attachment,
            items,
            undrawn: VecDeque::new(),
            waiting: String::new(),
            missed: None,
            abridged: None,
            sent: Instant::now(),
            told_of_exit: false,
        };
        viewer.send_screen(screen, true);
        viewer
    }

    pub fn is_gone(&self) -> bool {
        self.items.is_closed()
    }

    pub fn acknowledge(&mut self, items: u32) {
        self.undrawn.drain(..self.undrawn.len().min(items as usize));
    }

    pub fn push(&mut self, output: &str) {
        match &mut self.missed {
            Some(missed) => *missed = missed.saturating_add(output.len()),
            None if self.waiting.len() + output.len() > MAX_WAITING => self.fall_behind(MAX_WAITING),
            None => self.waiting.push_str(output),
        }
    }

    /// What waits was written for the old size.
    pub fn resized(&mut self) {
        self.fall_behind(self.missed.unwrap_or(0));
    }

    fn fall_behind(&mut self, missed: usize) {
        (self.waiting, self.missed) = (String::new(), Some(missed));
    }

    /// When it can next be sent something, unless that depends on it or on the program.
    pub fn due(&self) -> Option<Instant> {
        let has_room = self.undrawn.len() < MAX_UNDRAWN_ITEMS && self.undrawn.iter().sum::<usize>() < MAX_UNDRAWN_BYTES;
        match self.missed {
            // A client that acknowledges what it has not read fills its channel.
            _ if !has_room || self.items.capacity() <= 2 => None,
            Some(FLOOD..) => self.undrawn.is_empty().then_some(self.sent + FRAME),
            Some(_) => Some(self.sent + FRAME),
            None if !self.waiting.is_empty() => Some(self.sent + BATCH),
            None => self.abridged.map(|since| since + CALM),
        }
    }

    /// `exit` is set once all the program's output has been pushed.
    pub fn serve(&mut self, screen: &mut Screen, exit: Option<i32>) {
        let now = Instant::now();
        if self.due().is_some_and(|due| due <= now) {
            if let Some(missed) = self.missed {
                // A client pays by the line, so in a flood even the few bytes of `yes` are too much scrollback.
                let flooding = missed >= FLOOD || self.abridged.is_some();
                let whole = exit.is_some() || (!flooding && screen.scrollback_size() < FLOOD);
                self.send_screen(screen, whole);
                self.missed = (missed >= FLOOD && exit.is_none()).then_some(0);
            } else if self.abridged.is_some_and(|since| since + CALM <= now) {
                self.send_screen(screen, true);
            } else {
                self.send_waiting();
            }
        }
        if self.missed.is_none() && self.abridged.is_none() && self.waiting.is_empty() {
            self.tell(exit);
        }
    }

    /// The terminal is closing, so nothing can wait for an acknowledgement.
    pub fn finish(&mut self, screen: &mut Screen, exit: Option<i32>) {
        if self.missed.is_some() || self.abridged.is_some() {
            self.send_screen(screen, true);
        } else if !self.waiting.is_empty() {
            self.send_waiting();
        }
        self.tell(exit);
    }

    fn tell(&mut self, exit: Option<i32>) {
        if let Some(code) = exit.filter(|_| !self.told_of_exit) {
            self.told_of_exit = self.items.try_send(TerminalOutput::Exit { code }).is_ok();
        }
    }

    fn send_screen(&mut self, screen: &mut Screen, whole: bool) {
        let (drawing, size) = (screen.draw(whole), screen.size);
        let data = to_base64(&drawing);
        let item = TerminalOutput::Screen { attachment: self.attachment, cols: size.cols, rows: size.rows, data };
        self.send(item, drawing.len());
        self.waiting.clear();
        self.abridged = (!whole).then_some(self.sent);
    }

    fn send_waiting(&mut self) {
        let output = std::mem::take(&mut self.waiting);
        self.send(TerminalOutput::Data { data: to_base64(&output) }, output.len());
    }

    fn send(&mut self, item: TerminalOutput, size: usize) {
        let _ = self.items.try_send(item);
        self.undrawn.push_back(size);
        self.sent = Instant::now();
    }
}
