//! Edits a factory in the person's own editor. Runs never see it half-written, and a refused edit is kept.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::Command;

use reeve_contracts::commands::SaveFactory;
use reeve_contracts::{ApiError, ErrorCode, FactoryFile, FactorySource, Result};

use crate::exit::Exit;
use crate::session::Session;
use crate::{input, view};

pub async fn edit(session: &Session, name: &str) -> Result<Exit> {
    let file = super::get(session, name).await?;
    let FactoryFile { summary, text, .. } = &file;
    let name = &summary.name;
    if summary.source == FactorySource::Repository {
        let path = summary.path.as_deref().unwrap_or_default();
        return Err(ApiError::new(ErrorCode::WrongState, format!("Factory {name} belongs to this repository."))
            .hint(format!("Edit and commit {path}, or copy it with `reeve factory create NAME --from {name}`.")));
    }
    let copy = std::env::temp_dir().join(format!("reeve-{}-{name}.toml", view::now()));
    File::options().write(true).create_new(true).mode(0o600).open(&copy)?.write_all(text.as_bytes())?;
    let kept = |error: ApiError| {
        error.hint(format!(
            "Your edit is kept. Once it is right: `reeve factory save {} --name {name}`.",
            copy.display()
        ))
    };
    open(&copy).inspect_err(|_| drop(std::fs::remove_file(&copy)))?;
    let edited = input::text(&copy).map_err(kept)?;
    let saved = if edited == *text {
        None
    } else {
        let save = SaveFactory { name: Some(name.clone()), text: Some(edited), ..SaveFactory::default() };
        Some(session.client.call_at(save, summary.version).await.map_err(kept)?)
    };
    std::fs::remove_file(&copy)?;
    match saved {
        Some(saved) => session.print(&saved, view::library::saved),
        None => session.print(&file, |_| "Nothing was changed.".into()),
    }
}

/// As git does: the variable is a shell command line, and the path is one argument after it.
fn open(path: &Path) -> Result<()> {
    let set = ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
    let editor = set.unwrap_or("vi".into());
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("{editor} \"$1\"")).arg("sh").arg(path);
    if command.status()?.success() {
        return Ok(());
    }
    Err(ApiError::new(ErrorCode::InvalidConfig, format!("The editor `{editor}` failed, so nothing was saved."))
        .hint("Set $VISUAL or $EDITOR to one that waits until the file is closed."))
}
