//! Reading files, folders and skills.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::{IMAGES, MAX_IMAGE, Need, Outcome, Use};
use crate::conversation::{Content, Image};
use crate::text::{bytes_of, decode, head};

const MAX_LINES: usize = 2000;
const MAX_ENTRIES: usize = 20_000;

#[derive(Deserialize)]
struct Range {
    #[serde(alias = "file_path")]
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub async fn file(tool: &Use<'_>) -> Outcome {
    let Range { path, offset, limit } = tool.arguments()?;
    let real = tool.session.worktree.readable(&path)?;
    tool.permit(Need::Nothing, tool.sensitive(&path, &real)).await?;
    let bytes = bytes_of(&real).map_err(|error| format!("Cannot read {path}: {error}"))?;
    if let Some(mime) = infer::get(&bytes).map(|kind| kind.mime_type()).filter(|mime| IMAGES.contains(mime)) {
        let (text, base64) = (format!("The image {path}"), STANDARD.encode(&bytes));
        if base64.len() > MAX_IMAGE {
            return Err(format!("{path} is too large an image for a model. Make a smaller copy."));
        }
        return Ok(Content { text, images: vec![Image { mime: mime.into(), base64 }], failed: false });
    }
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(format!("{path} is a binary file of {} bytes.", bytes.len()));
    }
    let (first, total) = (offset.unwrap_or(1).max(1), text.lines().count());
    if first > total {
        return Ok(format!("{path} has {total} lines.").into());
    }
    let (mut shown, mut last) = (String::new(), first - 1);
    for line in text.lines().skip(first - 1).take(limit.filter(|lines| *lines > 0).unwrap_or(MAX_LINES)) {
        if !shown.is_empty() && shown.len() + line.len() > tool.room {
            break;
        }
        last += 1;
        let cut = if line.len() > tool.room { " [This line is cut: use shell for the rest.]" } else { "" };
        shown.push_str(&format!("{last}\t{}{cut}\n", head(line, tool.room)));
    }
    if last < total {
        shown.push_str(&format!("[Lines {first} to {last} of {total}. Read on with offset {}.]", last + 1));
    }
    Ok((shown + &tool.instructions_for(&real)).into())
}

#[derive(Deserialize)]
struct Folder {
    path: Option<String>,
}

pub fn folder(tool: &Use<'_>) -> Outcome {
    let path = tool.arguments::<Folder>()?.path.unwrap_or(".".into());
    let entries = tool.session.worktree.readable(&path)?.read_dir();
    let entries = entries.map_err(|error| format!("Cannot list {path}: {error}"))?.flatten();
    let name = |entry: std::fs::DirEntry| {
        let slash = if entry.file_type().is_ok_and(|kind| kind.is_dir()) { "/" } else { "" };
        format!("{}{slash}", entry.file_name().display())
    };
    let mut names: Vec<_> = entries.take(MAX_ENTRIES).map(name).collect();
    names.sort();
    if names.len() == MAX_ENTRIES {
        names.push(format!("[Stopped at {MAX_ENTRIES} entries: use glob.]"));
    }
    Ok(if names.is_empty() { "The folder is empty.".into() } else { names.join("\n") }.into())
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

pub fn skill(tool: &Use<'_>) -> Outcome {
    let Named { name } = tool.arguments()?;
    let skill = tool.session.skills.iter().find(|skill| skill.name == name);
    Ok(skill.ok_or_else(|| format!("There is no skill named {name:?}."))?.load()?.into())
}
