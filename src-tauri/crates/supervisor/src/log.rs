//! The supervisor's own log: a file for each day, with secrets masked and a limit on its size.

use std::io::{self, Write};
use std::sync::Mutex;

use reeve_contracts::Result;
use tracing_appender::rolling::{Builder, RollingFileAppender, Rotation};

use crate::basics::now;
use crate::folders::Folders;
use crate::secrets::mask;

const KEPT_DAYS: usize = 7;
const MAX_BYTES_A_DAY: usize = 16 << 20;
const DAY_MS: u64 = 24 * 60 * 60 * 1000;

struct Log {
    files: RollingFileAppender,
    day: u64,
    written: usize,
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if std::mem::replace(&mut self.day, now() / DAY_MS) != self.day {
            self.written = 0;
        }
        if self.written < MAX_BYTES_A_DAY {
            self.written += line.len();
            let last: &[u8] = if self.written < MAX_BYTES_A_DAY { b"" } else { b"Today's log is full, at 16 MiB.\n" };
            // A full disk must not stop the supervisor from starting, nor fill its stderr.
            let _ = self.files.write_all(&[&mask::bytes(line.into()), last].concat());
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.files.flush()
    }
}

pub fn start(folders: &Folders) -> Result<()> {
    let files = Builder::new().rotation(Rotation::DAILY).max_log_files(KEPT_DAYS);
    let files = files.filename_prefix("supervisor").filename_suffix("log").build(folders.logs());
    let log = Log { files: files.map_err(io::Error::other)?, day: 0, written: 0 };
    let _ = tracing_subscriber::fmt().with_writer(Mutex::new(log)).try_init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}
