//! The user's library: a file for each factory, and a version for each content that the file has had.
//!
//! Invariant: the file says what a factory is now, and it is never replaced or deleted before its content is a version.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use reeve_contracts::{
    ApiError, ErrorCode, Event, FactoryFile, FactorySource, FactoryVersion, ProblemKind, Result, VersionOrigin,
};
use reeve_core::factory::{is_name, problem};

use super::parse::text_of;
use super::{Kept, MAX_FACTORIES, invalid, name_of, shipped};
use crate::basics::{digest, now};
use crate::config;
use crate::folders::write_atomically;
use crate::store::Tx;
use crate::supervisor::Supervisor;

const MAX_NOTE_BYTES: usize = 2 << 10;

/// What is to become a factory's next version.
#[derive(Default)]
pub struct New {
    pub name: String,
    pub text: String,
    pub origin: VersionOrigin,
    pub note: Option<String>,
    /// The newest version unless given.
    pub parent: Option<u64>,
    pub signer: Option<String>,
}

fn paths(supervisor: &Supervisor, only: Option<&str>) -> Result<BTreeMap<String, PathBuf>> {
    let entries = match std::fs::read_dir(supervisor.folders.factories()) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
        entries => entries?,
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    // Of two that differ only in letter case, the same one always counts.
    paths.sort();
    Ok(paths
        .into_iter()
        .filter_map(|path| Some((name_of(&path.file_name()?.to_string_lossy(), only)?, path)))
        .collect())
}

/// The library's files, or the one of this name. What was changed by hand becomes a version.
pub fn notice(supervisor: &Supervisor, tx: &mut Tx, only: Option<&str>) -> Result<Vec<Kept>> {
    let mut kept = Vec::new();
    for (name, path) in paths(supervisor, only)?.into_iter().take(MAX_FACTORIES) {
        let bytes = config::read(&path).map_err(|error| problem(ProblemKind::Syntax, error.message + "."));
        let text = bytes.and_then(|bytes| text_of(&bytes).map(String::from));
        let mut newest = tx.factory_versions(&name, 1)?.pop();
        if let Ok(text) = &text
            && is_name(&name)
            && newest.as_ref().is_none_or(|newest| newest.digest != digest(text))
        {
            let note = Some("Found in the library's folder".into());
            newest = Some(record(tx, New { name: name.clone(), text: text.clone(), note, ..New::default() })?);
        }
        let (version, path) = (newest.map_or(0, |it| it.version), Some(path.to_string_lossy().into()));
        kept.push(Kept { name, source: FactorySource::Library, version, path, text });
    }
    Ok(kept)
}

/// The library's file of this name, before it is replaced or deleted.
pub fn current(supervisor: &Supervisor, tx: &mut Tx, name: &str) -> Result<Option<Kept>> {
    match notice(supervisor, tx, Some(name))?.pop() {
        Some(Kept { path: Some(path), text: Err(problem), .. }) => Err(invalid(&path, &[problem])
            .hint("No version holds what is in it, so Reeve leaves it alone. Mend or move the file.")),
        kept => Ok(kept),
    }
}

/// What a copy in the library would replace or shadow.
pub fn replaced(supervisor: &Supervisor, tx: &mut Tx, name: &str) -> Result<Option<Kept>> {
    Ok(current(supervisor, tx, name)?.or_else(|| shipped(name)))
}

fn record(tx: &mut Tx, New { name, text, origin, note, parent, signer }: New) -> Result<FactoryVersion> {
    let mut newest = tx.factory_versions(&name, 1)?.pop().map(|it| it.version);
    // So that the first copy has something to be compared with, and to go back to.
    if newest.is_none()
        && origin != VersionOrigin::Shipped
        && let Some(Ok(text)) = shipped(&name).map(|it| it.text)
    {
        let first = New { name: name.clone(), text, origin: VersionOrigin::Shipped, ..New::default() };
        newest = Some(record(tx, first)?.version);
    }
    let (version, parent, digest) = (newest.unwrap_or(0) + 1, parent.or(newest), digest(&text));
    let version = FactoryVersion { name, version, parent, at: now(), origin, note, digest, signer };
    tx.add_factory_version(&version, &text)?;
    Ok(version)
}

/// Writes the file, so it comes last in its transaction. Whether the text is a valid factory is the caller's affair.
pub fn save(supervisor: &Supervisor, tx: &mut Tx, mut new: New) -> Result<FactoryVersion> {
    text_of(new.text.as_bytes()).map_err(|problem| invalid(&format!("Factory {:?}", new.name), &[problem]))?;
    if !is_name(&new.name) {
        return Err(ApiError::new(ErrorCode::InvalidRequest, format!("{:?} cannot name a factory", new.name))
            .hint("Use up to 48 letters from a to z, digits, dashes or underscores."));
    }
    new.note = new.note.map(|note| note.trim().to_owned()).filter(|note| !note.is_empty());
    if new.note.as_ref().is_some_and(|note| note.len() > MAX_NOTE_BYTES) {
        return Err(ApiError::new(ErrorCode::TooLarge, "The note is longer than 2 KiB").hint("Shorten it."));
    }
    let path = match current(supervisor, tx, &new.name)? {
        Some(kept) if new.origin == VersionOrigin::Edited && kept.text.as_ref() == Ok(&new.text) => {
            return Ok(tx.factory_version(&new.name, kept.version)?.0);
        }
        // A link, as into a repository of one's settings, stays a link.
        Some(Kept { path: Some(path), .. }) => std::fs::canonicalize(path)?,
        _ if paths(supervisor, None)?.len() >= MAX_FACTORIES => {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("The library holds {MAX_FACTORIES} factories"))
                .hint("Remove one with `reeve factory remove`."));
        }
        _ => supervisor.folders.factories().join(format!("{}.toml", new.name)),
    };
    let text = new.text.clone();
    let version = record(tx, new)?;
    std::fs::create_dir_all(supervisor.folders.factories())?;
    write_atomically(&path, text.as_bytes())?;
    Ok(version)
}

pub fn remove(tx: &mut Tx, kept: Kept) -> Result<()> {
    tx.journal(None, &Event::FactoryRemoved { name: kept.name })?;
    Ok(kept.path.iter().try_for_each(std::fs::remove_file)?)
}

/// A version, whether or not it is the newest.
pub fn at(supervisor: &Supervisor, tx: &Tx, name: &str, version: u64) -> Result<FactoryFile> {
    let path = paths(supervisor, Some(name))?.remove(name).map(|path| path.to_string_lossy().into());
    let text = Ok(tx.factory_version(name, version)?.1);
    Ok(Kept { name: name.into(), source: FactorySource::Library, version, path, text }.read(&tx.profiles()?))
}
