//! A change, file by file.

use std::collections::HashMap;

/// A larger file is not read.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub path: String,
    /// Before a rename.
    pub old_path: Option<String>,
    pub old: Side,
    pub new: Side,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Side {
    Absent,
    Whole(String),
    /// What a patch shows of the file, which is nothing for a plain rename.
    Partial(Vec<Hunk>),
    /// Binary, or too large to read.
    Opaque {
        bytes: u64,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    /// Of its first line, from 1.
    pub line: u32,
    /// The earlier line that git quotes after `@@`.
    pub heading: String,
    pub text: String,
}

impl Side {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        // Like git, look for NUL only at the start.
        if bytes.len() > MAX_TEXT_BYTES || bytes.iter().take(8000).any(|byte| *byte == 0) {
            Self::Opaque { bytes: bytes.len() as u64 }
        } else {
            Self::Whole(String::from_utf8_lossy(bytes).into_owned())
        }
    }

    pub(crate) fn exists(&self) -> bool {
        !matches!(self, Self::Absent)
    }

    pub(crate) fn bytes(&self) -> u64 {
        match self {
            Self::Opaque { bytes } => *bytes,
            _ => self.pieces().iter().map(|(_, text)| text.len() as u64).sum(),
        }
    }

    /// Each run of known text, with the number of its first line.
    pub(crate) fn pieces(&self) -> Vec<(u32, &str)> {
        match self {
            Self::Whole(text) => vec![(1, text.trim_start_matches('\u{feff}'))],
            Self::Partial(hunks) => hunks.iter().map(|hunk| (hunk.line, hunk.text.as_str())).collect(),
            Self::Absent | Self::Opaque { .. } => Vec::new(),
        }
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        let pieces = self.pieces().into_iter();
        pieces.flat_map(|(first, text)| text.lines().zip(0..).map(move |(line, at)| (first.saturating_add(at), line)))
    }

    /// The lines that `other` lacks, wherever they stand and however they are indented.
    fn lines_beyond(&self, other: &Side) -> Vec<(u32, &str)> {
        let mut known: Tally<&str> = other.lines().map(|(_, line)| line.trim()).collect();
        self.lines().filter(|(_, line)| !line.trim().is_empty() && !known.take(&line.trim())).collect()
    }
}

impl FileChange {
    pub(crate) fn path_before(&self) -> &str {
        self.old_path.as_deref().unwrap_or(&self.path)
    }

    pub(crate) fn added_lines(&self) -> Vec<(u32, &str)> {
        self.new.lines_beyond(&self.old)
    }

    pub(crate) fn removed_lines(&self) -> Vec<(u32, &str)> {
        self.old.lines_beyond(&self.new)
    }

    pub(crate) fn is_opaque(&self) -> bool {
        [&self.old, &self.new].iter().any(|side| matches!(side, Side::Opaque { .. }))
    }
}

/// A set that counts.
pub(crate) struct Tally<T>(HashMap<T, usize>);

impl<T: std::hash::Hash + Eq> Tally<T> {
    /// Uses one up, if there is one.
    pub fn take(&mut self, item: &T) -> bool {
        self.0.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    pub fn count(&self, item: &T) -> usize {
        self.0.get(item).copied().unwrap_or(0)
    }
}

impl<T: std::hash::Hash + Eq> FromIterator<T> for Tally<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut counts = HashMap::new();
        items.into_iter().for_each(|item| *counts.entry(item).or_insert(0) += 1);
        Self(counts)
    }
}
