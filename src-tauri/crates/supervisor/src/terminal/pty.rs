//! Starts a program in a PTY.

use std::fs::File;

use filedescriptor::FileDescriptor;
use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use reeve_contracts::{ApiError, ErrorCode, Result};
use rustix::process::{Pid, Signal, WaitOptions, waitpid};

use super::Size;
use crate::process::roster::Enrolled;
use crate::process::{self, Spec, Wrapping, tree};

/// They describe the terminal that Reeve was started from.
const STALE_VARIABLES: &[&str] =
    &["COLUMNS", "LINES", "STY", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE", "VTE_VERSION"];

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    pub pid: u32,
    wrapping: Wrapping,
    _enrolled: Enrolled,
}

/// Also gives the master's side as a file that never blocks.
pub(crate) async fn start(spec: Spec, size: Size) -> Result<(Pty, File)> {
    let (wrapping, enrol) = (spec.wrapping(), spec.enroller());
    let spec = spec.resolve(true)?;
    let name = spec.program.to_string_lossy().into_owned();
    let cannot_start = |cause: String| {
        ApiError::new(ErrorCode::RuntimeNotInstalled, format!("Could not start {name} in a terminal: {cause}"))
            .hint("Check that the program exists. For a shell, it is the one that SHELL names.")
    };
    let program = spec.env.find(&spec.program).ok_or_else(|| cannot_start("it was not found".into()))?;
    let env = spec.env.without(STALE_VARIABLES).with("TERM", "xterm-256color").with("COLORTERM", "truecolor");
    let mut command = CommandBuilder::new(program);
    command.args(&spec.args);
    command.cwd(&spec.cwd);
    command.env_clear();
    env.iter().for_each(|(name, value)| command.env(name, value));

    let start = move || -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let pair = native_pty_system().openpty(pty_size(size))?;
        // portable-pty's own writer types Enter when it is dropped, which would run a half-typed command.
        let mut file = FileDescriptor::dup(&pair.master.as_raw_fd().ok_or("the PTY has no descriptor")?)?;
        file.set_non_blocking(true)?;
        let file = file.as_file()?;
        let pid = pair.slave.spawn_command(command)?.process_id().ok_or("it has no process id")?;
        Ok((Pty { master: pair.master, pid, wrapping, _enrolled: enrol(pid) }, file))
    };
    process::on_spawning_thread(wrapping != Wrapping::Plain, start)
        .await?
        .map_err(|error| cannot_start(error.to_string()))
}

impl Pty {
    pub fn resize(&self, size: Size) {
        if let Err(error) = self.master.resize(pty_size(size)) {
            tracing::warn!("could not resize a terminal: {error}");
        }
    }

    /// What closing a terminal's window does. What wraps the program would end at once, so it is spared.
    pub fn hang_up(&self) {
        tree::signal(self.pid, self.wrapping.depth(), Signal::HUP);
    }

    /// Its whole session, which still has what a shell leaves behind. A sandbox takes the rest with it.
    pub fn kill(&self) {
        if self.wrapping == Wrapping::Warden {
            tree::kill_below(self.pid);
        }
        tree::signal_session(self.pid, Signal::KILL);
    }
}

/// Blocks until the program ends. A fatal signal gives 128 plus its number, as in a shell.
pub fn wait(pid: u32) -> i32 {
    let ended = rustix::io::retry_on_intr(|| waitpid(Pid::from_raw(pid as i32), WaitOptions::empty()));
    let Ok(Some((_, status))) = ended else { return 1 };
    status.exit_status().unwrap_or_else(|| 128 + status.terminating_signal().unwrap_or(0))
}

fn pty_size(size: Size) -> PtySize {
    PtySize { cols: size.cols, rows: size.rows, ..PtySize::default() }
}
