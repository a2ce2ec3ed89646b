//! Joins this console to a terminal that the supervisor keeps.

use std::io::{IsTerminal, Read, Write, stdin, stdout};

use reeve_contracts::commands::{
    AckTerminal, AttachTerminal, CloseTerminal, ListTerminals, OpenTerminal, ResizeTerminal, StartPreview,
    WriteTerminal,
};
use reeve_contracts::{
    ApiError, ErrorCode, InstanceStatus, Operation, Result, Status, Terminal, TerminalId, TerminalKind, TerminalOutput,
};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use crate::exit::Exit;
use crate::live::Live;
use crate::progress::Progress;
use crate::session::Session;
use crate::view::text::{cyan, line};
use crate::{input, output, view};

/// Ctrl-], plainly and as the two extended keyboard protocols report it.
const DETACH: [&[u8]; 3] = [b"\x1d", b"\x1b[93;5u", b"\x1b[27;5;93~"];

/// Undoes what a program may have turned on, without moving the cursor or losing the console's scrollback:
/// the alternate screen, mouse, focus, paste and keyboard modes, margins, character set, colours and cursor.
const RESET_MODES: &str = "\x1b7\x1b[?1049l\x1b7\x1b[r\x1b[?6l\x1b8\x1b[?1;1000;1002;1003;1004;1005;1006;2004;2026l\
    \x1b[<99u\x1b[>4m\x1b>\x1b[4l\x1b[?7;25h\x1b(B\x0f\x1b[m\x1b[0 q";
const CLEAR: &str = "\x1b[H\x1b[2J";

pub async fn preview(session: &Session, id: &str, stop: bool) -> Result<Exit> {
    let operation = session.operation(id).await?;
    let id = view::short(operation.id.as_str());
    if stop {
        let terminal = find(session, &operation, TerminalKind::Preview).await?.ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("Run {id} has no preview."))
                .hint(format!("`reeve preview {id}` starts one."))
        })?;
        session.client.call(CloseTerminal { terminal: terminal.id.clone() }).await?;
        return session.print(&terminal, |_| "The preview has stopped.".into());
    }
    session.print(&session.client.call(StartPreview { operation: operation.id }).await?, |terminal| {
        let steps = [(format!("attach {id} --preview"), "see its output"), (format!("preview {id} --stop"), "end it")];
        let url = terminal.url.as_deref().unwrap_or_default();
        let port = url.trim_end_matches('/').rsplit(':').next().map(line).unwrap_or_default();
        let tunnel = session.machine.host.as_ref().map(|host| {
            view::hint(&format!("That is on {host}. `ssh -N -L {port}:localhost:{port} {host}` brings it here."))
        });
        view::sections([cyan(line(url)), tunnel.unwrap_or_default(), view::next(&steps)])
    })
}

pub async fn attach(session: &Session, id: &str, shell: bool, preview: bool) -> Result<Exit> {
    let operation = session.operation(id).await?;
    if session.json || !stdin().is_terminal() || !stdout().is_terminal() {
        return Err(ApiError::new(ErrorCode::InvalidRequest, "`reeve attach` needs a terminal, and prints no JSON.")
            .hint(format!("`reeve logs {id} --follow` works anywhere.")));
    }
    let terminal = choose(session, operation, shell, preview).await?;
    output::note("Attaching. Ctrl-] detaches.");
    let (mut keys, mut latest) = (None, session.clone());
    let attached = session.persist(async |session| {
        let _raw = RawMode::enter()?;
        let is_again = keys.is_some();
        let keys = keys.get_or_insert_with(read_keys);
        // What was typed while the link was down was typed blind.
        while is_again && keys.try_recv().is_ok() {}
        latest = session.clone();
        relay(session, &terminal.id, keys).await
    });
    let ended = attached.await?;
    match ended {
        None => output::note("\nDetached. The terminal keeps running."),
        Some(code) => output::note(&format!("\nThe terminal's program exited with {code}.")),
    }
    if ended.is_some() && terminal.kind == TerminalKind::Shell {
        // A window may have closed it first.
        let _ = latest.client.call(CloseTerminal { terminal: terminal.id }).await;
    }
    Ok(if ended.unwrap_or(0) == 0 { Exit::Done } else { Exit::Failed })
}

async fn find(session: &Session, operation: &Operation, kind: TerminalKind) -> Result<Option<Terminal>> {
    let mut terminals = session.client.call(ListTerminals {}).await?.into_iter();
    Ok(terminals.find(|it| it.operation.as_ref() == Some(&operation.id) && it.kind == kind && it.exit_code.is_none()))
}

async fn choose(session: &Session, operation: Operation, shell: bool, preview: bool) -> Result<Terminal> {
    // Until its agent has started, there is no telling whether it has a terminal.
    let mut live = Live::follow(session, vec![operation.clone()]);
    let mut progress = Progress::new(session);
    while starting(&live.operation()) {
        progress.now("Waiting for the agent to start".into());
        live.changed().await?;
    }
    if preview {
        return session.client.call(StartPreview { operation: operation.id }).await;
    }
    for kind in (!shell).then_some(TerminalKind::Agent).into_iter().chain([TerminalKind::Shell]) {
        if let Some(terminal) = find(session, &operation, kind).await? {
            return Ok(terminal);
        }
    }
    let (cols, rows) = size();
    session
        .client
        .call(OpenTerminal { workspace: operation.workspace, operation: Some(operation.id), cols, rows })
        .await
}

fn starting(operation: &Operation) -> bool {
    operation.status == Status::Queued
        || operation.instances.last().is_some_and(|it| it.status == InstanceStatus::Starting)
}

fn size() -> (u16, u16) {
    let (rows, cols) = console::Term::stdout().size();
    (cols, rows)
}

/// Returns the program's exit code, or `None` on detaching.
async fn relay(session: &Session, terminal: &TerminalId, keys: &mut mpsc::Receiver<Vec<u8>>) -> Result<Option<i32>> {
    let client = &session.client;
    // Replies are not awaited: the requests are queued in order, and the stream tells when the terminal has gone.
    let resize = || {
        let (cols, rows) = size();
        drop(client.call(ResizeTerminal { terminal: terminal.clone(), cols, rows }));
    };
    let mut resized = signal(SignalKind::window_change())?;
    let mut terminated = signal(SignalKind::terminate())?;
    resize();
    let mut screen = client.stream(AttachTerminal { terminal: terminal.clone() });
    let mut attachment = 0;
    loop {
        tokio::select! {
            item = screen.next() => {
                match item? {
                    None => return Ok(Some(0)),
                    Some(TerminalOutput::Exit { code }) => return Ok(Some(code)),
                    Some(TerminalOutput::Data { data }) => draw(&input::decode(&data)?)?,
                    Some(TerminalOutput::Screen { attachment: number, data, .. }) => {
                        attachment = number;
                        draw(&[RESET_MODES.as_bytes(), CLEAR.as_bytes(), &input::decode(&data)?].concat())?;
                    }
                }
                drop(client.call(AckTerminal { terminal: terminal.clone(), attachment, items: 1 }));
            }
            typed = keys.recv() => {
                let Some(typed) = typed else { return Ok(None) };
                let detach = (0..typed.len()).find(|at| DETACH.iter().any(|key| typed[*at..].starts_with(key)));
                let data = input::encode(&typed[..detach.unwrap_or(typed.len())]);
                let written = client.call(WriteTerminal { terminal: terminal.clone(), data });
                if detach.is_some() {
                    drop(screen);
                    let _ = written.await;
                    return Ok(None);
                }
            }
            _ = resized.recv() => resize(),
            _ = terminated.recv() => return Ok(None),
        }
    }
}

fn draw(bytes: &[u8]) -> std::io::Result<()> {
    stdout().write_all(bytes).and_then(|()| stdout().flush())
}

fn read_keys() -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel(16);
    std::thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(read @ 1..) = stdin().read(&mut buffer)
            && sender.blocking_send(buffer[..read].to_vec()).is_ok()
        {}
    });
    receiver
}

/// Puts the console back as it was, however the attachment ends.
struct RawMode(Termios);

impl RawMode {
    fn enter() -> std::io::Result<Self> {
        let before = tcgetattr(stdin())?;
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        Ok(Self(before))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        // If the console has gone, there is nothing to restore.
        let _ = draw(RESET_MODES.as_bytes());
        let _ = tcsetattr(stdin(), OptionalActions::Flush, &self.0);
    }
}
