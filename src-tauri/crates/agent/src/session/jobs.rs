//! Commands that run for the agent. Each ends with all that it started, and none outlives the agent.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::Child;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::keys::Environment;

const MAX_OUTPUT: u64 = 64 << 20;
const MAX_RUNNING: usize = 8;
/// For a daemon that has left the group and still holds the pipe.
const DRAIN: Duration = Duration::from_secs(1);
/// Stdin is a pipe that the agent never writes to. When it closes, even because the agent was killed, a watcher
/// kills the process group. The watcher is nobody's child, so no `wait` waits for it.
const LIFELINE: &str = r#"exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec 3<&- "$@""#;

#[derive(Clone, Copy)]
pub enum End {
    Exited(i32),
    Stopped,
    Flooded,
}

/// Dropping it stops the command.
pub struct Job {
    /// Its stdout and stderr.
    pub output: PathBuf,
    /// How much of that the model has been shown.
    pub shown: Cell<u64>,
    end: watch::Receiver<Option<End>>,
    stop: CancellationToken,
}

impl Job {
    pub fn start(environment: &Environment, words: &[&str], folder: &Path, output: PathBuf) -> io::Result<Self> {
        let (file, (reader, writer)) = (File::create(&output)?, io::pipe()?);
        let mut command = environment.command("/bin/sh");
        command.args(["-c", LIFELINE, "sh"]).args(words).current_dir(folder).process_group(0);
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_EDITOR", "true"), ("PAGER", "cat"), ("NO_COLOR", "1")]);
        let child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let reader = pipe::Receiver::from_owned_fd(reader.into())?;
        let ((ended, end), stop) = (watch::channel(None), CancellationToken::new());
        let watching = watch_over(child, reader, file, stop.clone());
        tokio::task::spawn_local(async move { ended.send(Some(watching.await)) });
        Ok(Self { output, shown: Cell::new(0), end, stop })
    }

    /// Nothing if it still runs after that long.
    pub async fn wait(&self, patience: Duration) -> Option<End> {
        let mut end = self.end.clone();
        let _ = tokio::time::timeout(patience, end.wait_for(Option::is_some)).await;
        *self.end.borrow()
    }

    pub async fn stop(&self) -> Option<End> {
        self.stop.cancel();
        self.wait(DRAIN * 10).await
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

async fn watch_over(mut child: Child, mut reader: pipe::Receiver, mut file: File, stop: CancellationToken) -> End {
    let lifeline = child.stdin.take();
    // Whether all of it was kept.
    let mut copying = std::pin::pin!(futures_util::FutureExt::fuse(async {
        let (mut buffer, mut total) = (vec![0; 32 << 10], 0);
        while let Ok(count @ 1..) = reader.read(&mut buffer).await {
            total += count as u64;
            if total > MAX_OUTPUT || file.write_all(&buffer[..count]).is_err() {
                return false;
            }
        }
        true
    }));
    let mut copied = false;
    let end = loop {
        tokio::select! {
            () = stop.cancelled() => break End::Stopped,
            status = child.wait() => {
                let code = status.ok().and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
                break code.map_or(End::Stopped, End::Exited);
            }
            kept = &mut copying => {
                copied = true;
                if !kept {
                    break End::Flooded;
                }
            }
        }
    };
    drop(lifeline);
    // It has not been waited for, so the id is still its own. The watcher may be gone: a command can `kill 0`.
    if let Some(group) = child.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    if !copied {
        let _ = tokio::time::timeout(DRAIN, copying).await;
    }
    end
}

/// Those in the background, by number.
#[derive(Default)]
pub struct Jobs(RefCell<BTreeMap<usize, Rc<Job>>>);

impl Jobs {
    pub fn add(&self, start: impl FnOnce() -> Result<Job, String>) -> Result<usize, String> {
        let mut jobs = self.0.borrow_mut();
        if jobs.values().filter(|job| job.end.borrow().is_none()).count() >= MAX_RUNNING {
            return Err(format!("{MAX_RUNNING} jobs are running already. Stop one first."));
        }
        let number = jobs.len() + 1;
        jobs.insert(number, Rc::new(start()?));
        Ok(number)
    }

    pub fn get(&self, number: usize) -> Result<Rc<Job>, String> {
        let job = self.0.borrow().get(&number).cloned();
        job.ok_or_else(|| format!("There is no job {number}. Jobs end when the agent does, so start it again."))
    }

    pub fn is_writing_to(&self, file: &Path) -> bool {
        self.0.borrow().values().any(|job| job.output == file && job.end.borrow().is_none())
    }

    pub fn stop_all(&self) {
        self.0.borrow().values().for_each(|job| job.stop.cancel());
    }
}
