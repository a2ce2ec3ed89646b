//! Output that is too long to show: the model gets its two ends, and a file with all of it.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::Use;
use crate::session::jobs::Job;
use crate::text::{abridge, decode};

/// What a tool may add to output that it has cut itself.
const NOTES: usize = 1000;
/// Of all such files of a conversation.
const MAX_KEPT: u64 = 256 << 20;

impl Use<'_> {
    /// The path for a new one, for which the oldest make room.
    pub(super) fn output_file(&self) -> PathBuf {
        let (folder, mut kept) = (&self.session.worktree.outputs, 0);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        files.sort_by_key(|(about, _)| Reverse(about.modified().ok()));
        for (about, file) in files {
            kept += about.len();
            if kept > MAX_KEPT && !self.session.jobs.is_writing_to(&file) {
                let _ = fs::remove_file(file);
            }
        }
        folder.join(format!("{}.txt", crate::new_id()))
    }

    pub(super) fn fit(&self, text: String) -> String {
        if text.len() <= self.room + NOTES {
            return text;
        }
        let file = self.output_file();
        let rest = match fs::write(&file, &text) {
            Ok(()) => rest(&file, text.len() as u64),
            Err(error) => format!("[Cut. The rest could not be saved: {error}]"),
        };
        format!("{}\n{rest}", abridge(&text, self.room))
    }

    /// What the job has printed since it was last asked, and whether that is all of it.
    pub(super) fn news_of(&self, job: &Job) -> io::Result<(String, bool)> {
        let (file, room) = (File::open(&job.output)?, self.room as u64);
        let end = file.metadata()?.len();
        let start = job.shown.replace(end).min(end);
        let part = |at: u64, length: u64| {
            let mut bytes = vec![0; length as usize];
            file.read_exact_at(&mut bytes, at).map(|()| decode(&bytes))
        };
        if end - start <= room {
            return Ok((part(start, end - start)?, true));
        }
        let (first, last) = (part(start, room / 2)?, part(end - room / 2, room / 2)?);
        Ok((format!("{first}\n[…]\n{last}\n{}", rest(&job.output, end)), false))
    }
}

fn rest(file: &Path, bytes: u64) -> String {
    format!("[Cut. All {bytes} bytes are in {} for read or grep.]", file.display())
}
