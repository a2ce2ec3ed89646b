//! Providers, MCP servers and skills. Files of the data folder hold them, and are read afresh at each use, so an
//! edit by hand needs no restart. They hold the names of keys, never keys.

pub mod presets;
pub mod providers;
pub mod server_test;
pub mod servers;
pub mod skills;

use std::sync::{Arc, Mutex};

use reeve_contracts::{ApiError, EquipmentEvent, ErrorCode, McpServer, ProfileSpec, Result, Skill};

use crate::basics::lock;
use crate::folders::Folders;
use crate::supervisor::Supervisor;

#[derive(Default)]
pub struct Equipment {
    editing: Mutex<()>,
}

pub fn start(supervisor: &Arc<Supervisor>) -> Result<()> {
    crate::runtime::builtin::attach(supervisor);
    Ok(())
}

/// Makes one change to the files at a time, and tells the journal and the windows of it.
pub fn edit<T>(supervisor: &Supervisor, change: impl FnOnce() -> Result<(T, Vec<EquipmentEvent>)>) -> Result<T> {
    let _held = lock(&supervisor.equipment.editing);
    let (value, events) = change()?;
    supervisor.store.write(|tx| events.into_iter().try_for_each(|event| tx.note_equipment(event)))?;
    Ok(value)
}

/// The MCP servers and skills that a profile names.
#[derive(Default, Clone)]
pub struct Kit {
    pub servers: Vec<McpServer>,
    pub skills: Vec<Skill>,
}

impl Kit {
    pub fn of(folders: &Folders, spec: &ProfileSpec) -> Result<Self> {
        Ok(Self {
            servers: spec.mcp_servers.iter().map(|name| servers::named(folders, name)).collect::<Result<_>>()?,
            skills: spec.skills.iter().map(|name| skills::usable(folders, name)).collect::<Result<_>>()?,
        })
    }
}

/// Text as editors save it: a byte order mark says how it is encoded.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Whether it can stand in a path, a tool's name and a setting's key.
fn is_plain_name(name: &str) -> bool {
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    name.len() <= 64 && name.starts_with(|first: char| first.is_ascii_alphanumeric()) && name.chars().all(allowed)
}

fn invalid(message: String, hint: &str) -> ApiError {
    ApiError::new(ErrorCode::InvalidConfig, message).hint(hint)
}

fn too_many(limit: usize, what: &str) -> ApiError {
    ApiError::new(ErrorCode::LimitReached, format!("There can be at most {limit} {what}")).hint("Remove one.")
}

fn taken(what: &str, name: &str) -> ApiError {
    ApiError::new(ErrorCode::AlreadyExists, format!("There is {what} named {name} already"))
        .hint("`--force` replaces it.")
}
