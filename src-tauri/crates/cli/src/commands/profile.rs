use reeve_contracts::commands::{ListProfiles, RemoveProfile, SaveProfile};
use reeve_contracts::{Access, ApiError, ErrorCode, MemoryPolicy, Profile, ProfileSpec, Result};

use crate::args::{ProfileCommand, ProfileFields, Switch, overlay};
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{block, bold, dim, fields, line, table};
use crate::{input, view};

pub async fn dispatch(session: &Session, command: ProfileCommand) -> Result<Exit> {
    let profiles = session.client.call(ListProfiles {}).await?;
    let find = |name: &str| {
        profiles.iter().find(|profile| profile.name == name).ok_or_else(|| {
            ApiError::new(ErrorCode::UnknownProfile, format!("There is no profile named {name}."))
                .hint("`reeve profile list` shows them.")
        })
    };
    match command {
        ProfileCommand::List => session.print(&profiles, |profiles| list(profiles)),
        ProfileCommand::Show { name } => session.print(find(&name)?, show),
        ProfileCommand::Create(given) if find(&given.name).is_ok() => {
            Err(ApiError::new(ErrorCode::AlreadyExists, format!("There is already a profile named {}.", given.name))
                .hint(format!("Change it with `reeve profile edit {}`.", given.name)))
        }
        ProfileCommand::Create(given) => {
            let runtime = if given.command.is_some() { "command" } else { "claude" }.into();
            save(session, *given, ProfileSpec { runtime, ..ProfileSpec::default() }, 0).await
        }
        ProfileCommand::Edit(given) => {
            let old = find(&given.name)?;
            save(session, *given, old.spec.clone(), old.revision).await
        }
        ProfileCommand::Remove { name } => {
            let profile = find(&name)?;
            session.client.call(RemoveProfile { name }).await?;
            session.print(profile, |it| format!("Removed {}.", bold(line(&it.name))))
        }
    }
}

async fn save(session: &Session, given: ProfileFields, old: ProfileSpec, revision: u64) -> Result<Exit> {
    let access = Access {
        read: paths(replace(old.access.read, given.read))?,
        write: paths(replace(old.access.write, given.write))?,
        offline: given.network.map_or(old.access.offline, |network| network == Switch::Off),
        secrets: replace(old.access.secrets, given.secret),
    };
    let command = SaveProfile {
        name: given.name,
        runtime: given.runtime.unwrap_or(old.runtime),
        role: given.role.or(Some(old.role)),
        model: given.model.or(old.model).filter(|model| !model.is_empty()),
        instructions: given.instructions.or(Some(old.instructions)),
        permissions: given.permissions.or(Some(old.permissions)),
        command: given.command.or(old.command).filter(|command| !command.is_empty()),
        budget: Some(overlay(old.budget, [given.spending.given(), given.footprint.given()].concat())),
        access: Some(access),
        subtasks: given.subtasks.map(|switch| switch == Switch::On),
        memory: Some(MemoryPolicy {
            mode: given.memory.unwrap_or(old.memory.mode),
            tokens: given.memory_tokens.unwrap_or(old.memory.tokens),
        }),
        mcp_servers: Some(replace(old.mcp_servers, given.mcp_server)),
        skills: Some(replace(old.skills, given.skill)),
    };
    session.print(&session.client.call_at(command, revision).await?, show)
}

fn replace(old: Vec<String>, given: Option<Vec<String>>) -> Vec<String> {
    given.unwrap_or(old).into_iter().filter(|item| !item.is_empty()).collect()
}

/// A relative path means nothing once the command has ended.
fn paths(given: Vec<String>) -> Result<Vec<String>> {
    given.into_iter().map(|path| if path.starts_with(['~', '/']) { Ok(path) } else { input::absolute(path) }).collect()
}

fn list(profiles: &[Profile]) -> String {
    let row = |Profile { name, spec, .. }: &Profile| {
        let model = line(spec.model.as_deref().unwrap_or_default());
        vec![bold(line(name)), line(&spec.runtime), model, spec.permissions.to_string(), line(&spec.role)]
    };
    let head = ["NAME", "RUNTIME", "MODEL", "PERMISSIONS", "ROLE"].map(dim).into();
    table(&[head].into_iter().chain(profiles.iter().map(row)).collect::<Vec<_>>())
}

fn show(Profile { name, spec, .. }: &Profile) -> String {
    let each = |items: &[String]| items.iter().map(|it| line(it)).collect::<Vec<_>>().join("\n");
    let facts = [
        ("runtime", line(&spec.runtime)),
        ("role", line(&spec.role)),
        ("model", line(spec.model.as_deref().unwrap_or_default())),
        ("permissions", spec.permissions.to_string()),
        ("command", block(spec.command.as_deref().unwrap_or_default())),
        ("budget", view::budget::limits(spec.budget)),
        ("may read", each(&spec.access.read)),
        ("may write", each(&spec.access.write)),
        ("network", if spec.access.offline { "off".into() } else { String::new() }),
        ("secrets", each(&spec.access.secrets)),
        ("sub-tasks", if spec.subtasks { "allowed".into() } else { String::new() }),
        ("memory", spec.memory.mode.to_string()),
        ("MCP servers", each(&spec.mcp_servers)),
        ("skills", each(&spec.skills)),
        ("instructions", block(&spec.instructions)),
    ];
    format!("{}\n{}", bold(line(name)), fields(&facts))
}
