//! Commands about the installed program: its gateway, its versions, its relay and its manual.

pub mod diagnostics;
mod gateway;
pub mod manual;
mod relay;
mod update;
pub mod version;

use reeve_client::Machine;
use reeve_contracts::Result;

use crate::args::InstallationCommands;
use crate::exit::Exit;
use crate::session::{Session, only_here};

pub async fn dispatch(machine: Machine, json: bool, command: InstallationCommands) -> Result<Exit> {
    match command {
        InstallationCommands::Gateway { command } => {
            gateway::dispatch(&Session::start(machine, json).await?, command).await
        }
        InstallationCommands::Update { command } => {
            update::dispatch(&Session::start(machine, json).await?, command).await
        }
        InstallationCommands::Restart { now } => version::restart(machine, json, now).await,
        InstallationCommands::Downgrade { yes } => {
            version::downgrade(only_here(&machine, "downgrade")?, json, yes).await
        }
        InstallationCommands::Relay { no_start } => relay::relay(only_here(&machine, "relay")?, !no_start).await,
        InstallationCommands::Completions { shell } => manual::completions(shell),
        InstallationCommands::Manual(command) => manual::write(command),
    }
}
