//! The loop that serves one terminal. It has a thread to itself, so a flood delays nothing else.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use reeve_contracts::TerminalOutput;
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use super::courtesy::Courtesy;
use super::pty::{self, Pty};
use super::screen::Screen;
use super::viewer::Viewer;
use super::{Ended, MAX_UNREAD_INPUT, Size};
use crate::process::GRACE;

/// How many reads of the PTY, which gives 4 KiB at a time, may come between two looks at the orders.
const READS: usize = 8;
const QUIET: Duration = Duration::from_millis(250);
/// How long output is still taken in after the program's exit, if something that it left holds the PTY open.
const LINGER: Duration = Duration::from_millis(500);

pub enum Order {
    Attach(u64, mpsc::Sender<TerminalOutput>),
    Ack(u64, u32),
    Input(Vec<u8>),
    Resize(Size),
    HangUp,
    Kill,
}

pub struct Host {
    pty: Pty,
    screen: Screen,
    viewers: Vec<Viewer>,
    input: VecDeque<u8>,
    /// The bytes of input on their way to the program, those still among the orders included.
    unread: Arc<AtomicUsize>,
    /// When the program last printed.
    printed_at: Arc<AtomicU64>,
    /// Whether anything still has the PTY's other side open.
    connected: bool,
    code: Option<i32>,
    courtesy: Courtesy,
    read_at: Option<Instant>,
    rest_at: Option<Instant>,
    kill_at: Option<Instant>,
    give_up_at: Option<Instant>,
}

impl Host {
    pub fn new(pty: Pty, size: Size, unread: Arc<AtomicUsize>, printed_at: Arc<AtomicU64>, courtesy: Courtesy) -> Self {
        Self {
            pty,
            screen: Screen::new(size),
            viewers: Vec::new(),
            input: VecDeque::new(),
            unread,
            printed_at,
            connected: true,
            code: None,
            courtesy,
            read_at: None,
            rest_at: None,
            kill_at: None,
            give_up_at: None,
        }
    }

    /// Serves until `orders` closes. `on_exit` is called before anyone hears of the exit.
    pub async fn serve(
        mut self,
        file: File,
        mut orders: mpsc::UnboundedReceiver<Order>,
        ended: watch::Sender<Option<Ended>>,
        on_exit: impl Fn(i32),
    ) -> io::Result<()> {
        let writer = pipe::Sender::from_file_unchecked(file.try_clone()?)?;
        let (reader, pid) = (pipe::Receiver::from_file_unchecked(file)?, self.pty.pid);
        let mut waiting = tokio::task::spawn_blocking(move || pty::wait(pid));
        let mut exit = None;
        loop {
            let timers = [self.read_at, self.rest_at, self.kill_at, self.give_up_at].into_iter().flatten();
            let wake = timers.chain(self.viewers.iter().filter_map(Viewer::due)).min();
            let writes = self.connected && !self.input.is_empty();
            tokio::select! {
                order = orders.recv() => match order {
                    Some(order) => self.obey(order),
                    None => break,
                },
                code = &mut waiting, if self.code.is_none() => {
                    self.code = Some(code.unwrap_or(1));
                    self.give_up_at = Some(self.kill_at.unwrap_or_else(Instant::now) + LINGER);
                }
                _ = reader.readable(), if self.connected && self.read_at.is_none() => self.read(&reader),
                _ = writer.writable(), if writes => {}
                () = sleep_until(wake.unwrap_or_else(Instant::now)), if wake.is_some() => {}
            }
            self.write(&writer);
            self.keep_time();
            if exit.is_none()
                && let Some(code) = self.code.filter(|_| !self.connected)
            {
                exit = Some(code);
                on_exit(code);
                ended.send_replace(Some(Ended { code, text: self.screen.text() }));
            }
            self.viewers.retain(|viewer| !viewer.is_gone());
            self.viewers.iter_mut().for_each(|viewer| viewer.serve(&mut self.screen, exit));
        }
        self.viewers.iter_mut().for_each(|viewer| viewer.finish(&mut self.screen, exit));
        Ok(())
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Attach(attachment, items) => self.viewers.push(Viewer::new(attachment, items, &mut self.screen)),
            Order::Ack(attachment, items) => {
                let viewer = self.viewers.iter_mut().find(|viewer| viewer.attachment == attachment);
                viewer.into_iter().for_each(|viewer| viewer.acknowledge(items));
            }
            Order::Input(bytes) => {
                self.courtesy.typed(Instant::now());
                self.input.extend(bytes);
            }
            Order::Resize(size) if size == self.screen.size => {}
            Order::Resize(size) => {
                self.screen.resize(size);
                self.pty.resize(size);
                self.viewers.iter_mut().for_each(Viewer::resized);
            }
            // Its process id may be another's by now.
            Order::HangUp | Order::Kill if self.code.is_some() && !self.connected => {}
            Order::HangUp => {
                self.pty.hang_up();
                self.kill_at.get_or_insert(Instant::now() + GRACE);
            }
            Order::Kill => self.pty.kill(),
        }
    }

    fn read(&mut self, reader: &pipe::Receiver) {
        let (mut bytes, mut total) = ([0; 8192], 0);
        for _ in 0..READS {
            match reader.try_read(&mut bytes) {
                Ok(read @ 1..) => {
                    total += read;
                    let shown = self.screen.feed(&bytes[..read]);
                    self.viewers.iter_mut().for_each(|viewer| viewer.push(&shown));
                }
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => break,
                _ => self.connected = false,
            }
        }
        self.read_at = self.courtesy.pause_after(total, Instant::now());
        self.rest_at = Some(Instant::now() + QUIET);
        self.printed_at.store(crate::basics::now(), Ordering::Relaxed);
        let answers = std::mem::take(&mut self.screen.answers);
        if self.input.len() < MAX_UNREAD_INPUT {
            self.unread.fetch_add(answers.len(), Ordering::Relaxed);
            self.input.extend(answers.as_bytes());
        }
    }

    fn write(&mut self, writer: &pipe::Sender) {
        if self.input.is_empty() {
            return;
        }
        let gone = match writer.try_write(self.input.as_slices().0) {
            Ok(written) => written,
            Err(error) if error.kind() == ErrorKind::WouldBlock && self.connected => 0,
            Err(_) => self.input.len(),
        };
        self.input.drain(..gone);
        self.unread.fetch_sub(gone, Ordering::Relaxed);
    }

    fn keep_time(&mut self) {
        let now = Instant::now();
        let is_up = |timer: &mut Option<Instant>| timer.take_if(|at| *at <= now).is_some();
        self.read_at.take_if(|at| *at <= now);
        if is_up(&mut self.rest_at) {
            self.screen.rest();
        }
        if is_up(&mut self.kill_at) {
            self.obey(Order::Kill);
        }
        if is_up(&mut self.give_up_at) {
            self.connected = false;
        }
    }
}

/// However the loop ends, its program does not outlive it.
impl Drop for Host {
    fn drop(&mut self) {
        self.obey(Order::Kill);
    }
}
