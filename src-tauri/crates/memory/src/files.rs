//! Finding and reading the files that become sources.

use std::io::Read;
use std::path::{Path, PathBuf};

use reeve_contracts::SkippedFile;

use crate::{Snapshot, text};

pub const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_FILES: usize = 500_000;

/// Says what secret a text holds, and where.
pub type Scanner = fn(&str) -> Option<String>;

#[derive(Default)]
pub struct Found {
    pub files: Vec<String>,
    pub folders: Vec<PathBuf>,
    pub skipped: Vec<SkippedFile>,
    /// Something could not be listed, so a file that is not here may exist all the same.
    pub partial: bool,
}

/// The files at and under these paths, but for hidden and ignored ones and those under `except`.
pub fn find(roots: &[String], except: &Path) -> Found {
    let mut found = Found::default();
    for root in roots {
        let (except, before) = (except.to_owned(), found.files.len() + found.skipped.len());
        // In a repository the rules end at its root, as git's do. A home folder's may ignore everything.
        let in_repository = Path::new(root).ancestors().any(|folder| folder.join(".git").exists());
        let mut walk = ignore::WalkBuilder::new(root);
        for entry in walk.require_git(in_repository).filter_entry(move |entry| entry.path() != except).build() {
            let mut skip = |path: &Path, reason: String| {
                found.skipped.push(SkippedFile { path: path.to_string_lossy().into(), reason });
            };
            match entry {
                Ok(_) if found.files.len() >= MAX_FILES => {
                    skip(root.as_ref(), format!("the rest of it, since one job takes at most {MAX_FILES} files"));
                    found.partial = true;
                    break;
                }
                Ok(entry) => match (entry.file_type(), entry.path().to_str()) {
                    (Some(kind), _) if kind.is_dir() => {
                        if let Some(error) = entry.error() {
                            skip(entry.path(), format!("some of its ignore rules, which cannot be read: {error}"));
                        }
                        found.folders.push(entry.into_path());
                    }
                    (Some(kind), Some(path)) if kind.is_file() => found.files.push(path.into()),
                    (_, None) => skip(entry.path(), "its name is not UTF-8".into()),
                    _ => skip(entry.path(), "it is a link, or no regular file".into()),
                },
                Err(error) => {
                    skip(root.as_ref(), error.to_string());
                    found.partial = true;
                }
            }
        }
        if found.files.len() + found.skipped.len() == before {
            let reason = "it has no files but hidden or ignored ones".into();
            found.skipped.push(SkippedFile { path: root.clone(), reason });
        }
    }
    found.files.sort_unstable();
    found.files.dedup();
    found
}

pub fn read(path: &str, scan: Scanner) -> Result<Snapshot, SkippedFile> {
    let skipped = |reason: String| SkippedFile { path: path.into(), reason };
    // Room for most notes, so that one takes a single read.
    let mut bytes = Vec::with_capacity(8 << 10);
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| skipped(error.to_string()))? as u64 > MAX_FILE_BYTES {
        return Err(skipped(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let text = text::decode(&bytes).map_err(|reason| skipped(reason.into()))?;
    match scan(&text) {
        Some(secret) => Err(skipped(format!("it holds {secret}"))),
        None => Ok(Snapshot::new(path.into(), text)),
    }
}
