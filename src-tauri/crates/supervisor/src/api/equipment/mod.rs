//! The commands of providers, MCP servers and skills.

mod providers;

use std::path::Path;

use reeve_contracts::commands::equipment::{self as commands, Call};
use reeve_contracts::{ApiError, EquipmentEvent, ErrorCode, McpServers, ProfileSpec, Result};
use serde_json::Value;

use super::{Caller, decisions, invalid};
use crate::equipment::{edit, server_test, servers, skills};
use crate::store::Mutation;
use crate::supervisor::Supervisor;

pub(super) async fn handle(caller: &Caller, call: Call, mutation: &Mutation) -> Result<Value> {
    let (supervisor, folders) = (&*caller.supervisor, &caller.supervisor.folders);
    serve! { call;
        ListProviders(_) => providers::list(caller).await?,
        SaveProvider(params) => providers::save(caller, params.provider).await?,
        RemoveProvider(params) => providers::remove(caller, &params.name).await?,
        SetRouting(params) => providers::route(caller, params.routing).await?,
        TestProvider(params) => Box::pin(providers::test(caller, params)).await?,
        ListProviderModels(params) => Box::pin(providers::models(caller, &params.name)).await?,

        ListMcpServers(_) => {
            McpServers { servers: servers::list(folders)?, file: servers::path(folders).to_string_lossy().into() }
        },
        AddMcpServers(params) => edit(supervisor, || {
            let added = servers::add(folders, &params.text, params.replace == Some(true))?;
            let events = added.iter().map(|it| EquipmentEvent::McpServerSaved { name: it.name.clone() }).collect();
            Ok((added, events))
        })?,
        RemoveMcpServer(commands::RemoveMcpServer { name }) => edit(supervisor, || {
            require_unused(supervisor, &name, |spec| &spec.mcp_servers)?;
            Ok((servers::remove(folders, &name)?, vec![EquipmentEvent::McpServerRemoved { name }]))
        })?,
        TestMcpServer(params) => {
            let (env, server) = (caller.env().await, servers::named(folders, &params.name)?);
            Box::pin(server_test::tools(supervisor, &env, &server)).await?
        },

        ListSkills(_) => skills::list(folders),
        GetSkill(params) => skills::get(folders, &params.name)?,
        AddSkills(params) => edit(supervisor, || {
            let source = Some(Path::new(&params.path)).filter(|path| path.is_absolute() && path.exists());
            let source = source.ok_or_else(|| invalid(format!("There is no folder {}", params.path), "Give its full path."))?;
            let added = skills::add(folders, source, params.replace == Some(true))?;
            let events = added.iter().map(|it| EquipmentEvent::SkillSaved { name: it.name.clone() }).collect();
            Ok((added, events))
        })?,
        SaveSkill(params) => edit(supervisor, || {
            let name = skills::save(folders, &params.text, params.replace == Some(true))?;
            Ok((skills::get(folders, &name)?, vec![EquipmentEvent::SkillSaved { name }]))
        })?,
        RemoveSkill(commands::RemoveSkill { name }) => edit(supervisor, || {
            require_unused(supervisor, &name, |spec| &spec.skills)?;
            Ok((skills::remove(folders, &name)?, vec![EquipmentEvent::SkillRemoved { name }]))
        })?,

        RevokeGrants(params) => decisions::revoke(caller, mutation, params)?,
        ;
    }
}

fn require_unused(supervisor: &Supervisor, name: &String, named: fn(&ProfileSpec) -> &Vec<String>) -> Result<()> {
    match supervisor.store.read(|tx| tx.profiles())?.iter().find(|profile| named(&profile.spec).contains(name)) {
        None => Ok(()),
        Some(user) => Err(ApiError::new(ErrorCode::WrongState, format!("Profile {} uses {name}", user.name))
            .hint(format!("Take it off with `reeve profile edit {}` first.", user.name))),
    }
}
