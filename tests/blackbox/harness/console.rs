use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::eventually;

/// A program in a terminal of 100 by 30.
pub struct Console {
    pub master: Box<dyn MasterPty>,
    child: Box<dyn Child>,
    keyboard: Box<dyn Write>,
    printed: Arc<Mutex<Vec<u8>>>,
    /// How much of `printed` earlier expectations have used up.
    seen: usize,
}

impl Console {
    pub fn open(command: &Command) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env("TERM", "xterm-256color");
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap_or_default()));
        let pty = native_pty_system().openpty(PtySize { cols: 100, rows: 30, ..PtySize::default() }).unwrap();
        let child = pty.slave.spawn_command(builder).unwrap();
        let printed = Arc::new(Mutex::new(Vec::new()));
        let (mut reader, sink) = (pty.master.try_clone_reader().unwrap(), printed.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(read @ 1..) = reader.read(&mut buffer) {
                sink.lock().unwrap().extend(&buffer[..read]);
            }
        });
        Self { keyboard: pty.master.take_writer().unwrap(), master: pty.master, child, printed, seen: 0 }
    }

    /// Everything so far, escapes included.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed.lock().unwrap()).into()
    }

    pub fn bytes_from(&self, offset: usize) -> Vec<u8> {
        self.printed.lock().unwrap()[offset..].to_vec()
    }

    /// Waits for this text to come after the one that was last expected.
    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        let find =
            || self.printed.lock().unwrap()[self.seen..].windows(text.len()).position(|it| it == text.as_bytes());
        self.seen += eventually(text, find) + text.len();
    }

    pub fn send(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        eventually("the program to exit", || self.child.try_wait().unwrap()).exit_code()
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
        if std::thread::panicking() {
            eprintln!("the console showed:\n{}", self.printed());
        }
    }
}
