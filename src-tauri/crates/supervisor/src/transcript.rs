//! Transcripts: one file of JSON lines for each operation, only ever appended to, and read by offset.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use reeve_contracts::{Entry, EntryBody, Level, OperationId, Result, Sender, TranscriptPage};
use tokio::sync::watch;

use crate::basics::{lock, now};
use crate::folders::Folders;
use crate::secrets::mask;

const PAGE_BYTES: u64 = 256 << 10;
/// Past this, what the agent streams is dropped; what people and Reeve say is still kept.
const MAX_BYTES: u64 = 128 << 20;

pub struct Transcripts {
    folders: Folders,
    followed: Mutex<HashMap<OperationId, watch::Sender<()>>>,
}

impl Transcripts {
    pub fn new(folders: &Folders) -> Self {
        Self { folders: folders.clone(), followed: Mutex::default() }
    }

    fn path(&self, operation: &OperationId) -> PathBuf {
        self.folders.run(operation).join("transcript.jsonl")
    }

    /// A transcript that cannot be written does not stop the work that it describes.
    pub fn append(&self, operation: &OperationId, body: EntryBody) {
        if let Err(error) = self.write(operation, body) {
            tracing::warn!(%operation, "could not write the transcript: {error}");
        }
        if let Some(followers) = lock(&self.followed).get(operation) {
            followers.send_replace(());
        }
    }

    pub fn notice(&self, operation: &OperationId, level: Level, text: impl Into<String>) {
        self.append(operation, EntryBody::Notice { level, text: text.into() });
    }

    fn write(&self, operation: &OperationId, body: EntryBody) -> Result<()> {
        use EntryBody::*;
        let open = || File::options().create(true).read(true).append(true).open(self.path(operation));
        let mut file =
            open().or_else(|_| std::fs::create_dir_all(self.folders.run(operation)).and_then(|()| open()))?;
        let length = file.metadata()?.len();
        let streamed =
            matches!(body, Output { .. } | Thinking { .. } | Tool { .. } | Message { from: Sender::Agent, .. });
        if streamed && length >= MAX_BYTES {
            return Ok(());
        }
        let line = |body| serde_json::to_string(&Entry { at: now(), body: mask::record(body) }).map(|json| json + "\n");
        let mut text = line(body)?;
        if length < MAX_BYTES && length + text.len() as u64 >= MAX_BYTES {
            let notice = "The transcript has reached 128 MiB. The agent goes on, but its further output is not kept.";
            text += &line(Notice { level: Level::Warning, text: notice.into() })?;
        }
        // A crash or a full disk may have torn the last line, and it must not take this one with it.
        let mut last = [b'\n'];
        let _ = std::os::unix::fs::FileExt::read_at(&file, &mut last, length.saturating_sub(1));
        text.insert_str(0, if last == *b"\n" { "" } else { "\n" });
        // One write, so that entries from two tasks never interleave.
        Ok(file.write_all(text.as_bytes())?)
    }

    /// Adds another operation's entries to this one's.
    pub fn take_over(&self, operation: &OperationId, other: &OperationId) -> Result<()> {
        let mut own = File::options().create(true).append(true).open(self.path(operation))?;
        File::open(self.path(other)).and_then(|mut theirs| io::copy(&mut theirs, &mut own))?;
        Ok(())
    }

    /// Fires after each append.
    pub fn follow(&self, operation: &OperationId) -> watch::Receiver<()> {
        let mut followed = lock(&self.followed);
        followed.retain(|_, followers| !followers.is_closed());
        followed.entry(operation.clone()).or_default().subscribe()
    }

    pub fn after(&self, operation: &OperationId, from: u64) -> Result<TranscriptPage> {
        self.read(operation, from, from.saturating_add(PAGE_BYTES))
    }

    pub fn before(&self, operation: &OperationId, before: Option<u64>) -> Result<TranscriptPage> {
        let length = self.path(operation).metadata().map_or(0, |found| found.len());
        let (end, mut span) = (before.unwrap_or(length).min(length), PAGE_BYTES);
        loop {
            let page = self.read(operation, end.saturating_sub(span), end)?;
            // One entry can be longer than a page.
            if !page.entries.is_empty() || span >= end {
                return Ok(page);
            }
            span *= 4;
        }
    }

    /// The whole entries that begin between two offsets.
    fn read(&self, operation: &OperationId, from: u64, until: u64) -> Result<TranscriptPage> {
        let mut reader = match File::open(self.path(operation)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(TranscriptPage { entries: Vec::new(), start: 0, end: 0 });
            }
            file => BufReader::new(file?),
        };
        let mut start = from.min(reader.get_ref().metadata()?.len());
        if start > 0 {
            start = reader.seek(SeekFrom::Start(start - 1))? + reader.skip_until(b'\n')? as u64;
        }
        let (mut page, mut line) = (TranscriptPage { entries: Vec::new(), start, end: start }, Vec::new());
        while page.end < until && reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            // A line that a crash tore is passed over.
            page.entries.extend(serde_json::from_slice(&line).ok());
            page.end += line.len() as u64;
            line.clear();
        }
        Ok(page)
    }
}
