//! Starts every child of the supervisor.
//!
//! Invariant: whatever can run an agent's code has a [`Sandbox`] in its [`Spec`], and then it and all its
//! descendants end when its [`Child`] does, and when the supervisor does, however that happens.

mod env;
mod logged;
pub mod roster;
pub mod tree;
pub mod warden;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

pub use env::Env;
pub(crate) use logged::{Logged, run_logged};
use reeve_contracts::{ApiError, ErrorCode, Result};
use rustix::process::Signal;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

use self::roster::{Enrolled, Member};
use crate::sandbox::{Sandbox, scope};

/// How long a process gets between being asked to end and being made to.
pub const GRACE: Duration = Duration::from_secs(3);
const SANDBOX_START: Duration = Duration::from_secs(60);
const MAX_OUTPUT: u64 = 256 << 20;

/// What stands between the supervisor and a child's program.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    Plain,
    Warden,
    Bubblewrap,
}

impl Wrapping {
    /// How many generations of processes come before the program.
    pub fn depth(self) -> usize {
        self as usize
    }
}

#[derive(Clone)]
pub struct Spec {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    pub env: Env,
    pub sandbox: Option<Sandbox>,
}

impl Spec {
    /// Unconfined: for git's own work, for version probes and for the user's shell.
    pub fn new(program: impl AsRef<OsStr>, cwd: &Path, env: &Env) -> Self {
        Self { program: program.as_ref().into(), args: Vec::new(), cwd: cwd.into(), env: env.clone(), sandbox: None }
    }

    /// Starts in the sandbox's working folder.
    pub fn confined(program: impl AsRef<OsStr>, sandbox: &Sandbox, env: &Env) -> Self {
        Self { sandbox: Some(sandbox.clone()), ..Self::new(program, sandbox.work(), env) }
    }

    pub fn shell(command: &str, sandbox: &Sandbox, env: &Env) -> Self {
        Self::confined("/bin/sh", sandbox, env).args(["-c", command])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    /// The same, started by another program that takes it as its last arguments.
    pub fn under(mut self, program: impl AsRef<OsStr>, mut args: Vec<OsString>) -> Self {
        args.push(std::mem::replace(&mut self.program, program.as_ref().into()));
        args.append(&mut self.args);
        Self { args, ..self }
    }

    pub fn wrapping(&self) -> Wrapping {
        self.sandbox.as_ref().map_or(Wrapping::Plain, Sandbox::wrapping)
    }

    /// Puts the child on the roster, once its pid is known.
    pub fn enroller(&self) -> impl FnOnce(u32) -> Enrolled + use<> {
        let (wrapping, agent_of) =
            (self.wrapping(), self.sandbox.as_ref().and_then(|sandbox| sandbox.agent_of.clone()));
        move |pid| roster::enrol(Member { pid, wrapping, agent_of })
    }

    /// The same, with the sandbox folded into the command line. A PTY keeps its session, for job control.
    pub fn resolve(self, pty: bool) -> Result<Self> {
        if !self.cwd.is_dir() {
            return Err(ApiError::new(ErrorCode::WorktreeMissing, format!("{} is missing", self.cwd.display()))
                .hint("It was moved or deleted outside Reeve. Put it back, or start a new run."));
        }
        match self.sandbox.clone() {
            Some(sandbox) => sandbox.wrap(self, pty),
            None => Ok(self),
        }
    }
}

/// Runs `start` on a thread that lives as long as the supervisor. The kernel ends a sandbox when the
/// *thread* that started it exits, and a pool's threads come and go.
pub(crate) async fn on_spawning_thread<T: Send + 'static>(
    confined: bool,
    start: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    type Job = Box<dyn FnOnce() + Send>;
    fn thread(prepare: fn()) -> mpsc::Sender<Job> {
        let (sender, jobs) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            prepare();
            jobs.into_iter().for_each(|job| job());
        });
        sender
    }
    static PLAIN: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| thread(|| {}));
    static CONFINED: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| thread(scope::hide_abstract_sockets));
    let jobs = if confined { &CONFINED } else { &PLAIN };
    let (done, result) = tokio::sync::oneshot::channel();
    let runtime = tokio::runtime::Handle::current();
    let _ = jobs.send(Box::new(move || {
        let _entered = runtime.enter();
        let _ = done.send(start());
    }));
    result.await.map_err(|_| ApiError::new(ErrorCode::Internal, "The thread that starts processes has stopped"))
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

/// Dropping it kills its whole tree.
pub struct Child {
    inner: tokio::process::Child,
    wrapping: Wrapping,
    enrolled: Option<Enrolled>,
}

pub(crate) async fn spawn(spec: Spec) -> Result<(Child, Pipes)> {
    let (wrapping, enrol) = (spec.wrapping(), spec.enroller());
    let spec = spec.resolve(false)?;
    let name = spec.program.to_string_lossy().into_owned();
    let cannot_start = |cause: &dyn std::fmt::Display| {
        ApiError::new(ErrorCode::RuntimeNotInstalled, format!("Could not start {name}: {cause}"))
            .hint("`reeve doctor` shows what is missing.")
    };
    let program = spec.env.find(&spec.program).ok_or_else(|| cannot_start(&"it is not on PATH"))?;
    let mut command = tokio::process::Command::new(program);
    command.args(&spec.args).current_dir(&spec.cwd).env_clear().envs(spec.env.iter()).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = move || command.spawn().map(|inner| Child { enrolled: inner.id().map(enrol), inner, wrapping });
    let started = on_spawning_thread(wrapping != Wrapping::Plain, start).await?;
    let mut child = started.map_err(|error| cannot_start(&error))?;
    match (child.inner.stdin.take(), child.inner.stdout.take(), child.inner.stderr.take()) {
        (Some(mut stdin), Some(mut stdout), Some(stderr)) => {
            // A sandbox writes one byte when it is up, and waits for a line. If it fails instead, its stderr says why.
            let greet = async {
                stdout.read_u8().await?;
                stdin.write_all(b"\n").await
            };
            if wrapping == Wrapping::Bubblewrap && timeout(SANDBOX_START, greet).await.is_err() {
                return Err(cannot_start(&"the sandbox was not ready within a minute"));
            }
            Ok((child, Pipes { stdin, stdout, stderr }))
        }
        _ => Err(cannot_start(&"it has no pipes")),
    }
}

impl Child {
    /// The exit code; 128 plus the number of a fatal signal, as a shell has it. Safe to cancel.
    pub async fn wait(&mut self) -> Result<i32> {
        let status = self.inner.wait().await?;
        self.enrolled = None;
        Ok(exit_code(status))
    }

    /// Asks the whole tree to end, and after [`GRACE`] makes it.
    pub async fn terminate(&mut self) {
        if let Some(pid) = self.inner.id() {
            // Not what wraps the program, whose end would skip the program's handler.
            tree::signal(pid, self.wrapping.depth(), Signal::TERM);
            if timeout(GRACE, self.wait()).await.is_err() {
                self.kill().await;
            }
        }
    }

    /// Returns when the whole tree has gone.
    pub async fn kill(&mut self) {
        let Some(pid) = self.inner.id() else { return };
        // A warden or the outer bubblewrap exits only once all below it has, so it is the one to wait for.
        let spared = self.wrapping != Wrapping::Plain && tree::signal(pid, 1, Signal::KILL) > 0;
        if !spared || timeout(GRACE, self.wait()).await.is_err() {
            tree::signal(pid, 0, Signal::KILL);
            let _ = timeout(GRACE, self.wait()).await;
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(pid) = self.inner.id() {
            match self.wrapping {
                // It is git, which removes its lock files on SIGTERM.
                Wrapping::Plain => drop(tree::signal(pid, 0, Signal::TERM)),
                // It goes when it has ended the rest.
                Wrapping::Warden => drop(tree::signal(pid, 0, Signal::TERM) + tree::kill_below(pid)),
                Wrapping::Bubblewrap => drop(tree::signal(pid, 0, Signal::KILL)),
            }
        }
    }
}

pub fn exit_code(status: ExitStatus) -> i32 {
    use std::os::unix::process::ExitStatusExt;
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

pub struct Output {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs a short command to its end.
pub(crate) async fn output(spec: Spec, input: Vec<u8>, limit: Duration) -> Result<Output> {
    async fn read(pipe: impl AsyncRead + Unpin) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if pipe.take(MAX_OUTPUT).read_to_end(&mut bytes).await? as u64 == MAX_OUTPUT {
            return Err(ApiError::new(ErrorCode::TooLarge, "A command printed more than 256 MiB"));
        }
        Ok(bytes)
    }
    let name = spec.program.to_string_lossy().into_owned();
    let (mut child, Pipes { mut stdin, stdout, stderr }) = spawn(spec).await?;
    let write = async move {
        // A program need not read its input.
        let _ = stdin.write_all(&input).await;
        Ok(())
    };
    match timeout(limit, async { tokio::try_join!(write, read(stdout), read(stderr), child.wait()) }).await {
        Ok(ended) => ended.map(|((), stdout, stderr, code)| Output { code, stdout, stderr }),
        Err(_) => {
            child.terminate().await;
            let limit = humantime::format_duration(limit);
            Err(ApiError::new(ErrorCode::LimitReached, format!("{name} did not finish within {limit}")))
        }
    }
}
