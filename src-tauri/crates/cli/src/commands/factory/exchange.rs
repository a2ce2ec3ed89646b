//! Exports and imports signed factories.

use std::path::PathBuf;

use reeve_contracts::commands::{ExportFactory, ImportFactory, InspectImport};
use reeve_contracts::{ApiError, ErrorCode, Result};

use crate::args::Import;
use crate::exit::Exit;
use crate::prompt::Prompt;
use crate::session::Session;
use crate::view::text::line;
use crate::view::{self, library};
use crate::{input, output};

pub async fn export(session: &Session, name: String, version: Option<u64>, file: Option<PathBuf>) -> Result<Exit> {
    let workspace = super::workspace(session).await?;
    let which = reeve_contracts::commands::GetFactory {
        name: name.clone(),
        workspace: workspace.clone(),
        source: None,
        version,
    };
    let source = session.client.call(which).await?.summary.source;
    let exported = session.client.call(ExportFactory { name, version, workspace }).await?;
    let keyid = line(&exported.keyid);
    let key = format!("It is the {source} one, signed with the key {keyid}. Send that another way, to compare.");
    let Some(file) = file else {
        // It holds nothing but base64 and hex.
        output::bytes(exported.data.as_bytes());
        session.note(&key);
        return Ok(Exit::Done);
    };
    std::fs::write(&file, &exported.data).map_err(|error| {
        ApiError::new(ErrorCode::Storage, format!("Cannot write {}: {error}", file.display())).hint("Check the path.")
    })?;
    session.print(&exported, |_| format!("Wrote {}. {key}", line(&file.to_string_lossy())))
}

pub async fn import(session: &Session, Import { file, name, full, yes, confirm }: Import) -> Result<Exit> {
    let data = input::text(&file)?;
    let preview = session.client.call(InspectImport { data: data.clone(), name: name.clone() }).await?;
    let shown = library::preview(&preview, full);
    if !yes && confirm.is_none() && !Prompt::possible(session) {
        let hint = view::hint("Nothing was saved. To save it, add `--confirm DIGEST`, or `--yes`.");
        return session.print(&preview, |_| format!("{shown}\n\n{hint}")).map(|_| Exit::NeedsYou);
    }
    session.note(&format!("{shown}\n"));
    if !yes && confirm.is_none() && !Prompt::default().confirm("Trust it, and save it in your library?", false).await {
        session.note("Nothing was saved.");
        return Ok(Exit::Failed);
    }
    let import = ImportFactory { data, name, digest: confirm.unwrap_or(preview.digest) };
    session.print(&session.client.call(import).await?, library::saved)
}
