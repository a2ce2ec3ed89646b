use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use rustix::process::{Pid, Signal, kill_process};

use super::console::Console;
use super::{LIMIT, Value, text};

/// A command that has not been run yet.
pub struct Run {
    pub command: Command,
    stdin: Vec<u8>,
}

impl Run {
    pub fn new(command: Command) -> Self {
        Self { command, stdin: Vec::new() }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn stdin(self, stdin: impl Into<Vec<u8>>) -> Self {
        Self { stdin: stdin.into(), ..self }
    }

    pub fn spawn(&mut self) -> Child {
        let piped = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let (mut pipe, stdin) = (child.stdin.take().unwrap(), self.stdin.clone());
        std::thread::spawn(move || pipe.write_all(&stdin));
        child
    }

    /// Runs it in a terminal, as a person would.
    pub fn console(self) -> Console {
        Console::open(&self.command)
    }

    #[track_caller]
    pub fn output(mut self) -> Output {
        Output::of(self.spawn())
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Output {
        let line = format!("{:.300?}", self.command.get_args().collect::<Vec<_>>());
        let output = self.output();
        assert_eq!(output.code, code, "{line}\nstdout: {:.6000}\nstderr: {:.6000}", output.stdout(), output.stderr);
        output
    }

    /// Runs it with `--json`, and returns the one value on stdout.
    #[track_caller]
    pub fn json(mut self, code: i32) -> Value {
        self.command.arg("--json");
        let output = self.exits(code);
        serde_json::from_slice(&output.bytes)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", output.stdout(), output.stderr))
    }

    /// Runs it with `--json`. It must exit 1 with this error, which has a hint, and print nothing on stdout.
    #[track_caller]
    pub fn refused(mut self, code: &str) -> Value {
        self.command.arg("--json");
        let output = self.exits(1);
        assert_eq!(output.stdout(), "");
        let error = output.error();
        assert_eq!(error["code"], code, "{error}");
        assert!(!text(&error["hint"]).is_empty());
        error
    }
}

pub struct Output {
    pub code: i32,
    pub bytes: Vec<u8>,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn of(child: Child) -> Self {
        let pid = Pid::from_child(&child);
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
        let Ok(output) = receiver.recv_timeout(*LIMIT) else {
            let _ = kill_process(pid, Signal::KILL);
            panic!("the command did not end");
        };
        let stderr = String::from_utf8_lossy(&output.stderr).into();
        Self { code: output.status.code().unwrap_or(-1), bytes: output.stdout, stderr }
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    #[track_caller]
    pub fn error(&self) -> Value {
        serde_json::from_str::<Value>(&self.stderr).unwrap_or_else(|_| panic!("not JSON: {}", self.stderr))["error"]
            .take()
    }
}
