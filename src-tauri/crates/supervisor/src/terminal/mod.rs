//! Terminals: programs in PTYs, whose screens the supervisor keeps.
//!
//! Invariant: the supervisor owns each screen and its size, and alone answers the program's queries. No client,
//! however slow, holds a program up.

mod courtesy;
mod draw;
mod emulator;
mod host;
mod pty;
mod screen;
mod scrollback;
mod sequences;
#[cfg(test)]
mod tests;
mod viewer;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use courtesy::{Courtesy, LastKey};
use host::{Host, Order};
use reeve_contracts::{
    ApiError, ErrorCode, OperationId, Result, Terminal, TerminalId, TerminalKind, TerminalOutput, WorkspaceId,
};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use crate::basics::{lock, new_id};
use crate::process::{GRACE, Spec};

const MAX_TERMINALS: usize = 128;
const COLS: RangeInclusive<u16> = 2..=1000;
const ROWS: RangeInclusive<u16> = 1..=500;
const MAX_UNREAD_INPUT: usize = 4 << 20;

pub struct Open {
    pub kind: TerminalKind,
    pub workspace: WorkspaceId,
    pub operation: Option<OperationId>,
    pub title: String,
    pub url: Option<String>,
    pub spec: Spec,
    pub cols: u16,
    pub rows: u16,
}

#[derive(Clone)]
pub struct Ended {
    pub code: i32,
    /// What its screen showed last.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
struct Size {
    cols: u16,
    rows: u16,
}

impl Size {
    fn new(cols: u16, rows: u16) -> Result<Self> {
        if COLS.contains(&cols) && ROWS.contains(&rows) {
            return Ok(Self { cols, rows });
        }
        let range = |range: RangeInclusive<u16>| format!("{} to {}", range.start(), range.end());
        Err(ApiError::new(ErrorCode::InvalidRequest, format!("A terminal cannot be {cols} by {rows}")).hint(format!(
            "Give it {} columns and {} rows.",
            range(COLS),
            range(ROWS)
        )))
    }
}

#[derive(Clone)]
struct Handle {
    orders: mpsc::UnboundedSender<Order>,
    unread: Arc<AtomicUsize>,
    printed_at: Arc<AtomicU64>,
    ended: watch::Receiver<Option<Ended>>,
}

#[derive(Clone, Default)]
pub struct Terminals {
    list: watch::Sender<Vec<Terminal>>,
    handles: Arc<Mutex<HashMap<TerminalId, Handle>>>,
    attachments: Arc<AtomicU64>,
    opening: Arc<tokio::sync::Mutex<()>>,
    last_key: LastKey,
}

impl Terminals {
    /// All terminals, oldest first.
    pub fn watch(&self) -> watch::Receiver<Vec<Terminal>> {
        self.list.subscribe()
    }

    pub async fn open(&self, open: Open) -> Result<Terminal> {
        let Open { kind, workspace, operation, title, url, spec, cols, rows } = open;
        let size = Size::new(cols, rows)?;
        let _one_at_a_time = self.opening.lock().await;
        if lock(&self.handles).len() >= MAX_TERMINALS {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("{MAX_TERMINALS} terminals are open already"))
                .hint("Close one that you no longer need."));
        }
        let (pty, file) = pty::start(spec, size).await?;
        let terminal = Terminal { id: new_id(), kind, workspace, operation, title, url, exit_code: None };
        let (orders, received) = mpsc::unbounded_channel();
        let (ending, ended) = watch::channel(None);
        let handle = Handle { orders, unread: Arc::default(), printed_at: Arc::default(), ended };
        let courtesy = Courtesy::new(self.last_key.clone());
        let host = Host::new(pty, size, handle.unread.clone(), handle.printed_at.clone(), courtesy);

        let (list, id) = (self.list.clone(), terminal.id.clone());
        let on_exit = move |code| {
            list.send_modify(|list| list.iter_mut().filter(|it| it.id == id).for_each(|it| it.exit_code = Some(code)));
        };
        lock(&self.handles).insert(terminal.id.clone(), handle);
        self.list.send_modify(|list| list.push(terminal.clone()));
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            if let Err(error) = runtime.and_then(|own| own.block_on(host.serve(file, received, ending, on_exit))) {
                tracing::warn!("could not serve a terminal: {error}");
            }
        });
        Ok(terminal)
    }

    /// Dropping the receiver detaches. The channel closes when the terminal is closed.
    pub fn attach(&self, id: &TerminalId) -> Result<mpsc::Receiver<TerminalOutput>> {
        let (items, receiver) = viewer::channel();
        self.order(id, Order::Attach(self.attachments.fetch_add(1, Ordering::Relaxed) + 1, items))?;
        Ok(receiver)
    }

    pub fn ack(&self, id: &TerminalId, attachment: u64, items: u32) -> Result<()> {
        self.order(id, Order::Ack(attachment, items))
    }

    /// Never blocks.
    pub fn input(&self, id: &TerminalId, bytes: Vec<u8>) -> Result<()> {
        let fits = |unread: usize| Some(unread + bytes.len()).filter(|unread| *unread <= MAX_UNREAD_INPUT);
        if self.handle(id)?.unread.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fits).is_err() {
            return Err(ApiError::new(ErrorCode::LimitReached, "A terminal holds at most 4 MiB of unread input")
                .hint("Wait for its program to read, or send less at a time."));
        }
        self.order(id, Order::Input(bytes))
    }

    /// When the operation's agent last printed, if it runs in a terminal.
    pub fn agent_printed_at(&self, operation: &OperationId) -> Option<u64> {
        let is_its = |it: &&Terminal| it.kind == TerminalKind::Agent && it.operation.as_ref() == Some(operation);
        let id = self.list.borrow().iter().find(is_its)?.id.clone();
        Some(self.handle(&id).ok()?.printed_at.load(Ordering::Relaxed))
    }

    pub fn resize(&self, id: &TerminalId, cols: u16, rows: u16) -> Result<()> {
        self.order(id, Order::Resize(Size::new(cols, rows)?))
    }

    /// Returns when its processes have gone.
    pub async fn close(&self, id: &TerminalId) -> Result<()> {
        let ended = self.ended(id)?;
        self.hang_up(id)?;
        let _ = timeout(GRACE * 2, ended).await;
        lock(&self.handles).remove(id);
        self.list.send_modify(|list| list.retain(|terminal| terminal.id != *id));
        Ok(())
    }

    /// Asks its program to end, and after [`GRACE`] makes it.
    pub fn hang_up(&self, id: &TerminalId) -> Result<()> {
        self.order(id, Order::HangUp)
    }

    pub fn kill(&self, id: &TerminalId) -> Result<()> {
        self.order(id, Order::Kill)
    }

    /// Resolves once its program has ended and all its output is in, even if it is closed meanwhile.
    pub fn ended(&self, id: &TerminalId) -> Result<impl Future<Output = Option<Ended>> + use<>> {
        let mut ended = self.handle(id)?.ended;
        Ok(async move { ended.wait_for(Option::is_some).await.ok()?.clone() })
    }

    fn order(&self, id: &TerminalId, order: Order) -> Result<()> {
        let _ = self.handle(id)?.orders.send(order);
        Ok(())
    }

    fn handle(&self, id: &TerminalId) -> Result<Handle> {
        lock(&self.handles).get(id).cloned().ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("There is no terminal {:?}", id.as_str()))
                .hint("It was closed, or it ended with an earlier supervisor.")
        })
    }
}
