//! What differs between two trees. Git's plumbing lists the files, and git2 compares two contents in
//! process; neither heeds the user's diff preferences.

use std::collections::VecDeque;
use std::sync::Mutex;

use git2::{DiffOptions, Patch};
use reeve_contracts::{ApiError, Blob, DiffLine, DiffStat, ErrorCode, Hunk, LineKind, Oid, Result};
use reeve_core::risk::Touched;

use super::{Repo, fields};
use crate::basics::lock;

#[derive(Clone)]
pub struct RawChange {
    pub path: Vec<u8>,
    pub old_path: Option<Vec<u8>>,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
    /// Lines added and removed; `None` for a binary file.
    pub lines: Option<(u32, u32)>,
}

impl RawChange {
    pub fn path_text(&self) -> String {
        String::from_utf8_lossy(&self.path).into()
    }

    pub fn touched(&self) -> Touched {
        let (added, removed) = self.lines.unwrap_or_default();
        let old_path = self.old_path.as_ref().map(|path| String::from_utf8_lossy(path).into());
        let is_repository = |blob: &Option<Blob>| blob.as_ref().is_some_and(|blob| blob.mode == "160000");
        Touched {
            path: self.path_text(),
            old_path,
            deleted: self.new.is_none(),
            rewritten: self.old.is_some() && (removed > 0 || self.lines.is_none()),
            new_repository: is_repository(&self.new) && !is_repository(&self.old),
            added,
            removed,
        }
    }
}

/// The latest detailed comparisons. Counting lines reads every changed blob, and a review asks for just what
/// the gate did before it. Ids name content, so an entry never goes stale.
#[derive(Default)]
pub struct Recent(Mutex<VecDeque<Comparison>>);

type Comparison = ((Oid, Oid), Vec<RawChange>);

const MAX_RECENT_FILES: usize = 20_000;
const MAX_RECENT: usize = 64;

impl Repo {
    /// With `detail`, renames are found and lines are counted.
    pub async fn changes(&self, from: &Oid, to: &Oid, detail: bool) -> Result<Vec<RawChange>> {
        const DIFF: [&str; 5] = ["diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none"];
        let diff = self.git(&DIFF);
        if !detail {
            return Ok(parse(&self.ask_about(&[from, to], &[&DIFF[..], &[from.0.as_str(), &to.0]].concat()).await?));
        }
        let (recent, key) = (&self.shared.recent.0, (from.clone(), to.clone()));
        if let Some((_, changes)) = lock(recent).iter().find(|(known, _)| *known == key) {
            return Ok(changes.clone());
        }
        let changes = parse(&diff.args(["--numstat", "-M", "-l2000", &from.0, &to.0]).bytes().await?);
        let mut recent = lock(recent);
        recent.push_back((key, changes.clone()));
        while recent.len() > MAX_RECENT
            || recent.iter().map(|(_, changes)| changes.len()).sum::<usize>() > MAX_RECENT_FILES
        {
            recent.pop_front();
        }
        Ok(changes)
    }

    pub async fn patch(&self, from: &Oid, to: &Oid) -> Result<Vec<u8>> {
        self.git(&["diff-tree", "-r", "-p", "-M", "--binary", "--ignore-submodules=none", &from.0, &to.0]).bytes().await
    }
}

/// Reads `--raw -z` records, and the `--numstat` records that follow them in the same order.
pub(super) fn parse(output: &[u8]) -> Vec<RawChange> {
    let mut fields = fields(output).peekable();
    let mut changes = Vec::new();
    while let Some(header) = fields.next_if(|field| field.starts_with(b":")) {
        let header = String::from_utf8_lossy(&header[1..]);
        let [old_mode, new_mode, old_id, new_id, status] = header.split(' ').collect::<Vec<_>>()[..] else { break };
        let blob = |mode: &str, id: &str| (mode != "000000").then(|| Blob { id: id.into(), mode: mode.into() });
        let old_path = status.starts_with('R').then(|| fields.next().unwrap_or_default().to_vec());
        let path = fields.next().unwrap_or_default().to_vec();
        changes.push(RawChange {
            path,
            old_path,
            old: blob(old_mode, old_id),
            new: blob(new_mode, new_id),
            lines: None,
        });
    }
    for change in &mut changes {
        let counts = String::from_utf8_lossy(fields.next().unwrap_or_default());
        let mut counts = counts.split('\t').map(|count| count.parse().ok());
        change.lines = counts.next().flatten().zip(counts.next().flatten());
        if change.old_path.is_some() {
            fields.nth(1);
        }
    }
    changes
}

pub fn stat<'a>(changes: impl IntoIterator<Item = &'a RawChange>) -> DiffStat {
    changes.into_iter().fold(DiffStat::default(), |sum, change| {
        let (added, removed) = change.lines.unwrap_or_default();
        DiffStat {
            files: sum.files + 1,
            added: sum.added.saturating_add(added),
            removed: sum.removed.saturating_add(removed),
        }
    })
}

/// `None` if either side is binary.
pub fn hunks(old: &[u8], new: &[u8], context: u32, limit: usize) -> Result<Option<Vec<Hunk>>> {
    compare(old, new, context, limit)
        .map_err(|error| ApiError::new(ErrorCode::GitFailed, format!("Could not compare: {error}")))
}

fn compare(old: &[u8], new: &[u8], context: u32, mut left: usize) -> Result<Option<Vec<Hunk>>, git2::Error> {
    let mut options = DiffOptions::new();
    let patch = Patch::from_buffers(old, None, new, None, Some(options.context_lines(context).indent_heuristic(true)))?;
    if patch.delta().flags().is_binary() {
        return Ok(None);
    }
    let mut hunks = Vec::new();
    for index in 0..patch.num_hunks() {
        if left == 0 {
            break;
        }
        let (hunk, count) = patch.hunk(index)?;
        let count = count.min(left);
        left -= count;
        let mut lines = Vec::new();
        for number in 0..count {
            let line = patch.line_in_hunk(index, number)?;
            let kind = match line.origin() {
                ' ' => LineKind::Context,
                '+' => LineKind::Added,
                '-' => LineKind::Removed,
                _ => continue,
            };
            let ended = line.content().strip_suffix(b"\n");
            let text = String::from_utf8_lossy(ended.unwrap_or(line.content())).into();
            lines.push(DiffLine {
                kind,
                old: line.old_lineno(),
                new: line.new_lineno(),
                text,
                no_newline: ended.is_none(),
            });
        }
        hunks.push(Hunk { header: String::from_utf8_lossy(hunk.header()).trim_end().into(), lines });
    }
    Ok(Some(hunks))
}
