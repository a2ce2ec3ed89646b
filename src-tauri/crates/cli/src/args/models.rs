//! The command line of local models.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum ModelsCommands {}
