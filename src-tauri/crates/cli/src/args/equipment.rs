//! The command line of providers, MCP servers and skills.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum EquipmentCommands {}
