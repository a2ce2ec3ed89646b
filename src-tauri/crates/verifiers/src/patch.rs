//! Patches. libgit2 reads only git's own dialect, so each file's part is first given a header in that dialect.

use reeve_contracts::{ApiError, ErrorCode, Result};

use crate::{FileChange, Hunk, Side, pattern};

pub const MAX_PATCH_BYTES: usize = 32 << 20;
const NO_FILE: &str = "/dev/null";

/// One file's share of a patch. Names are as written, less their quotes.
#[derive(Default)]
struct Part {
    old: String,
    new: String,
    created: bool,
    deleted: bool,
    /// The names came from `rename` or `copy` lines.
    moved: bool,
    from_git: bool,
    /// Its header alone makes a change, such as of the mode.
    needs_no_hunk: bool,
    binary: Option<u64>,
    hunks: String,
}

/// Reads the output of `git diff`, `git format-patch` or `diff -u`.
pub fn parse_patch(bytes: &[u8]) -> Result<Vec<FileChange>> {
    if bytes.len() > MAX_PATCH_BYTES {
        let error = ApiError::new(ErrorCode::TooLarge, "The patch is larger than 32 MiB");
        return Err(error.hint("Split it, or leave out generated files."));
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let parts = split(text)?;
    // In a pipeline it far more often means that `git diff` failed than that nothing has changed.
    if text.trim().is_empty() {
        let error = ApiError::new(ErrorCode::InvalidRequest, "The patch is empty, so there is nothing to judge");
        return Err(
            error.hint("Check the command that made it. `git diff` alone leaves out what is staged or committed.")
        );
    }
    if parts.is_empty() {
        return Err(malformed(if text.contains('\0') {
            "it is binary or UTF-16, and must be UTF-8 text"
        } else if text.contains("\u{1b}[") {
            "it has colour codes in it"
        } else if text.contains('\r') && !text.contains('\n') {
            "its lines end in CR alone"
        } else {
            "it has no `diff --git` line, and no `---` and `+++` lines"
        }));
    }
    parts.iter().map(Part::read).collect()
}

fn malformed(cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::InvalidRequest, format!("The patch is malformed: {cause}"))
        .hint("Make it with `git diff --no-color --output=FILE`, `git format-patch` or `diff -u`.")
}

fn split(text: &str) -> Result<Vec<Part>> {
    let mut parts: Vec<Part> = Vec::new();
    let mut lines = text.lines().map(|line| line.trim_end_matches('\r')).zip(1usize..).peekable();
    // Between a `diff --git` line and its first hunk; then straight after a hunk.
    let (mut in_header, mut after_hunk) = (false, false);
    while let Some((line, number)) = lines.next() {
        let follows_hunk = std::mem::take(&mut after_hunk);
        if let Some(names) = line.strip_prefix("diff --git ") {
            let (old, new) = two_names(names);
            parts.push(Part { old: name(old), new: name(new), from_git: true, ..Part::default() });
            in_header = true;
        } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
            return Err(malformed(format!("line {number} starts the combined diff of a merge")));
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((new, _)) = lines.next_if(|(next, _)| next.starts_with("+++ "))
        {
            if !std::mem::take(&mut in_header) {
                parts.push(Part::default());
            }
            parts.last_mut().into_iter().for_each(|part| part.name_sides(old, &new[4..]));
        } else if line.starts_with("@@ ") {
            let part = parts.last_mut().ok_or_else(|| malformed(format!("the hunk at line {number} names no file")))?;
            copy_hunk(line, number, &mut lines, &mut part.hunks)?;
            (in_header, after_hunk) = (false, true);
        } else if in_header && let Some(part) = parts.last_mut() {
            part.note(line);
        } else if let Some(names) = line.strip_prefix("Binary files ").and_then(|rest| rest.strip_suffix(" differ")) {
            let (old, new) = names.split_once(" and ").unwrap_or((names, names));
            parts.push(Part { old: name(old), new: name(new), binary: Some(0), ..Part::default() });
        } else if follows_hunk && line.starts_with(['+', '-', ' ']) && !matches!(line.trim_end(), "--" | "") {
            return Err(malformed(format!("line {number} is beyond the length that its hunk states")));
        }
    }
    Ok(parts)
}

fn copy_hunk<'a>(
    header: &str,
    number: usize,
    lines: &mut std::iter::Peekable<impl Iterator<Item = (&'a str, usize)>>,
    out: &mut String,
) -> Result<()> {
    let ranges = pattern!(r"^@@ -[0-9]{1,9}(?:,([0-9]{1,9}))? \+[0-9]{1,9}(?:,([0-9]{1,9}))? @@").captures(header);
    let ranges = ranges.ok_or_else(|| malformed(format!("line {number} is not a valid hunk header")))?;
    let length = |group| ranges.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(1i64);
    let (mut old, mut new) = (length(1), length(2));
    // libgit2 refuses a header of more than 127 bytes.
    out.extend([&header[..header.floor_char_boundary(120)], "\n"]);
    while old > 0 || new > 0 {
        let (line, at) = lines.next().ok_or_else(|| malformed(format!("the hunk at line {number} is cut short")))?;
        match line.bytes().next() {
            // Editors and mail programs strip the space from an empty line.
            Some(b' ') | None => (old, new) = (old - 1, new - 1),
            Some(b'-') => old -= 1,
            Some(b'+') => new -= 1,
            Some(b'\\') => continue,
            Some(_) => old = -1,
        }
        if old < 0 || new < 0 {
            return Err(malformed(format!("line {at} does not fit the hunk that starts at line {number}")));
        }
        out.extend([if line.is_empty() { " " } else { line }, "\n"]);
    }
    lines.next_if(|(line, _)| line.starts_with('\\'));
    Ok(())
}

/// Names with spaces are ambiguous unless they are alike. If they are not, later lines repeat them.
fn two_names(names: &str) -> (&str, &str) {
    let halves = names.split_at_checked(names.len() / 2).and_then(|(old, new)| Some((old, new.strip_prefix(' ')?)));
    halves.or_else(|| names.split_once(' ')).unwrap_or((names, names))
}

/// Without its timestamp, and escaped as between git's quotes.
fn name(written: &str) -> String {
    let written = written.split('\t').next().unwrap_or_default().trim_end();
    match written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => quoted.into(),
        None => written.replace('\\', "/").replace('"', "\\\""),
    }
}

impl Part {
    fn name_sides(&mut self, old: &str, new: &str) {
        // `diff -N` dates a missing file to the epoch.
        let missing = |side: &str| name(side) == NO_FILE || pattern!(r"\t(?:1970-01-01|1969-12-31) ").is_match(side);
        self.created |= missing(old);
        self.deleted |= missing(new);
        self.needs_no_hunk = false;
        if !self.moved {
            (self.old, self.new) = (name(old), name(new));
        }
    }

    fn note(&mut self, line: &str) {
        if let Some(old) = line.strip_prefix("rename from ") {
            self.old = name(old);
        } else if let Some(new) = line.strip_prefix("rename to ") {
            (self.new, self.moved) = (name(new), true);
        } else if let Some(new) = line.strip_prefix("copy to ") {
            (self.old, self.new, self.moved) = (name(new), name(new), true);
        } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
            self.binary = Some(0);
        } else if let (Some(size), Some(0)) = (line.strip_prefix("literal "), self.binary) {
            self.binary = size.parse().ok().or(Some(0));
        }
        self.created |= line.starts_with("new file mode");
        self.deleted |= line.starts_with("deleted file mode");
        self.needs_no_hunk |= self.created || self.deleted || self.moved || line.starts_with("new mode");
    }

    /// The old and new paths within the repository.
    fn paths(&self) -> (&str, &str) {
        let (old, new) = (self.old.trim_start_matches("./"), self.new.trim_start_matches("./"));
        let inner = |path| str::split_once(path, '/');
        match (inner(old), inner(new)) {
            _ if self.moved => (old, new),
            _ if old == NO_FILE => (new.strip_prefix("b/").unwrap_or(new), new.strip_prefix("b/").unwrap_or(new)),
            _ if new == NO_FILE => (old.strip_prefix("a/").unwrap_or(old), old.strip_prefix("a/").unwrap_or(old)),
            (Some(("a", old)), Some(("b", new))) if self.from_git => (old, new),
            (Some((one, old)), Some((other, new))) if one != other && (old == new || other == "b") => (new, new),
            // As in `diff -u app.py.orig app.py`.
            _ if new.strip_prefix(old).is_some_and(|suffix| suffix.starts_with('.')) => (old, old),
            _ => (new, new),
        }
    }

    fn read(&self) -> Result<FileChange> {
        let (old, new) = self.paths();
        if self.hunks.is_empty() && self.binary.is_none() && !self.needs_no_hunk {
            return Err(malformed(format!("it ends or moves on before any hunk of {new:?}")));
        }
        let (old, new) = (format!("\"a/{old}\""), format!("\"b/{new}\""));
        let text = if self.hunks.is_empty() {
            format!("diff --git {old} {new}\nold mode 100644\nnew mode 100755\n")
        } else {
            format!("diff --git {old} {new}\n--- {old}\n+++ {new}\n{}", self.hunks)
        };
        self.convert(&text).map_err(|error| malformed(format!("{}, in {new:?}", error.message())))
    }

    fn convert(&self, text: &str) -> Result<FileChange, git2::Error> {
        let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let diff = git2::Diff::from_buffer(text.as_bytes())?;
        let patch = git2::Patch::from_diff(&diff, 0)?.ok_or_else(|| git2::Error::from_str("no change"))?;
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for index in 0..patch.num_hunks() {
            let (hunk, length) = patch.hunk(index)?;
            let heading = lossy(hunk.header()).splitn(3, "@@").nth(2).unwrap_or_default().trim().to_string();
            let side = |line: u32| Hunk { line: line.max(1), heading: heading.clone(), text: String::new() };
            let (mut before, mut after) = (side(hunk.old_start()), side(hunk.new_start()));
            for line in 0..length {
                let line = patch.line_in_hunk(index, line)?;
                for (side, own) in [(&mut before, '-'), (&mut after, '+')] {
                    if [own, ' '].contains(&line.origin()) {
                        side.text += &lossy(line.content());
                    }
                }
            }
            old.push(before);
            new.push(after);
        }
        let side = |hunks: Vec<Hunk>, absent| match self.binary {
            _ if absent => Side::Absent,
            Some(bytes) => Side::Opaque { bytes },
            None if self.created || self.deleted => Side::Whole(hunks.into_iter().map(|hunk| hunk.text).collect()),
            None => Side::Partial(hunks),
        };
        let [old_path, path] = [patch.delta().old_file(), patch.delta().new_file()]
            .map(|file| lossy(file.path_bytes().unwrap_or_default()));
        let old_path = (old_path != path).then_some(old_path);
        Ok(FileChange { path, old_path, old: side(old, self.created), new: side(new, self.deleted) })
    }
}
