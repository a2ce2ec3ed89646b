//! The command line of project memory.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum MemoryCommands {}
