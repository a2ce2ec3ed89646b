//! What agents are given: providers, MCP servers, skills and grants.

mod provider;
mod server;
mod skill;

use reeve_client::Machine;
use reeve_contracts::Result;
use reeve_contracts::commands::equipment::RevokeGrants;

use crate::args::{EquipmentCommands, Grants};
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{block, bold, line};

pub async fn dispatch(machine: Machine, json: bool, command: EquipmentCommands) -> Result<Exit> {
    let session = &Session::start(machine, json).await?;
    match command {
        EquipmentCommands::Provider(command) => provider::dispatch(session, command).await,
        EquipmentCommands::McpServer(command) => server::dispatch(session, command).await,
        EquipmentCommands::Skill(command) => skill::dispatch(session, command).await,
        EquipmentCommands::Grants(given) => grants(session, given).await,
    }
}

async fn grants(session: &Session, Grants { id, revoke, revoke_all }: Grants) -> Result<Exit> {
    let mut operation = session.operation(&id).await?;
    let grants = if revoke_all { operation.grants.clone() } else { revoke };
    if !grants.is_empty() {
        operation = session.client.call(RevokeGrants { operation: operation.id, grants }).await?;
    }
    session.print(&operation.grants, |grants| match grants.as_slice() {
        [] => "Nothing is remembered for this run.".into(),
        grants => block(&grants.join("\n")),
    })
}

fn removed(session: &Session, name: &str) -> Result<Exit> {
    session.print(&serde_json::json!({ "name": name }), |_| format!("Removed {}.", bold(line(name))))
}
