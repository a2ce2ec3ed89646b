//! Writing, editing and deleting. A person approves the very change that is then made.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::document::Document;
use super::{Need, Outcome, Use, catalog};
use crate::text::{bytes_of, decode};

/// A client gets a diff as the whole file, twice.
const MAX_DIFFED: usize = 1 << 20;

#[derive(Deserialize)]
struct Whole {
    #[serde(alias = "file_path")]
    path: String,
    content: String,
}

pub async fn write(tool: &Use<'_>) -> Outcome {
    let Whole { path, content } = tool.arguments()?;
    change(tool, &path, |before| {
        let document = Document::new(before.unwrap_or_default()).unwrap_or_default();
        Ok((document.rewritten(&content)?, format!("Wrote {path}.")))
    })
    .await
}

#[derive(Deserialize)]
struct Edit {
    #[serde(alias = "file_path")]
    path: String,
    old_string: String,
    new_string: String,
    replace_all: Option<bool>,
}

pub async fn edit(tool: &Use<'_>) -> Outcome {
    let Edit { path, old_string: old, new_string: new, replace_all } = tool.arguments()?;
    if old.is_empty() || old == new {
        return Err("old_string must not be empty, and must differ from new_string.".into());
    }
    change(tool, &path, |before| {
        let document = Document::new(before.ok_or_else(|| format!("{path} does not exist. Use write to create it."))?)?;
        let (after, places) = document.edited(&old, &new, replace_all == Some(true))?;
        Ok((after, if places == 1 { format!("Edited {path}.") } else { format!("Edited {path} in {places} places.") }))
    })
    .await
}

/// `make` gives the new bytes of the file, and what the model is told.
async fn change(
    tool: &Use<'_>,
    path: &str,
    make: impl FnOnce(Option<&[u8]>) -> Result<(Vec<u8>, String), String>,
) -> Outcome {
    let (worktree, failed) = (&tool.session.worktree, |error| format!("Cannot change {path}: {error}"));
    let real = worktree.writable(path)?;
    let (before, sensitive) = (present(&real).map_err(failed)?, tool.sensitive(path, &real));
    let (after, report) = make(before.as_deref()).map_err(|miss| match sensitive {
        // The explanation would quote it.
        Some(_) => format!("The change does not apply to {path}. Read it first."),
        None => miss,
    })?;
    preview(tool, &real, before.as_deref(), &after, sensitive.is_some());
    tool.permit(Need::Change(&real), sensitive).await?;
    if worktree.writable(path)? != real || present(&real).map_err(failed)? != before {
        return Err(format!("{path} changed in the meantime, so nothing was written. Read it again."));
    }
    replace(&real, &after).map_err(failed)?;
    Ok((report + &tool.instructions_for(&real)).into())
}

#[derive(Deserialize)]
struct Doomed {
    #[serde(alias = "file_path")]
    path: String,
}

pub async fn delete(tool: &Use<'_>) -> Outcome {
    let Doomed { path } = tool.arguments()?;
    let failed = |error| format!("Cannot delete {path}: {error}");
    // A link is deleted itself, wherever it leads.
    let locate = || {
        let (folder, name) = Path::new(&path).parent().zip(Path::new(&path).file_name()).ok_or("That is no file.")?;
        Ok::<_, String>(tool.session.worktree.writable(folder)?.join(name))
    };
    let real = locate()?;
    let (about, sensitive) = (real.symlink_metadata().map_err(failed)?, tool.sensitive(&path, &real));
    if let Some(bytes) = about.is_file().then(|| bytes_of(&real).ok()).flatten() {
        preview(tool, &real, Some(&bytes), &[], sensitive.is_some());
    }
    tool.permit(Need::Change(&real), sensitive).await?;
    if about.is_dir() { fs::remove_dir(locate()?) } else { fs::remove_file(locate()?) }.map_err(failed)?;
    Ok(format!("Deleted {path}.").into())
}

fn present(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match bytes_of(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// A client keeps what it is shown, so it is not shown what a sensitive file holds.
fn preview(tool: &Use<'_>, file: &Path, before: Option<&[u8]>, after: &[u8], is_sensitive: bool) {
    let (name, old) = (tool.session.worktree.name(file), before.unwrap_or_default());
    let content = match old.len().max(after.len()) > MAX_DIFFED || old.contains(&0) && decode(old).contains('\0') {
        _ if is_sensitive && before.is_some() => catalog::words(&format!("{name} is sensitive, so it is not shown.")),
        true => catalog::words(&format!("{name} is binary or too large to show.")),
        false => json!([
            {"type": "diff", "path": file.to_string_lossy(), "oldText": before.map(decode), "newText": decode(after)}
        ]),
    };
    tool.show_at_end("content", content);
}

/// A file that exists is replaced in one step, so that a kill cannot leave half of it.
fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    let Ok(about) = file.metadata() else {
        fs::create_dir_all(folder)?;
        return fs::write(file, bytes);
    };
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(about.permissions())?;
    draft.persist(file).map(drop).map_err(|error| error.error)
}
