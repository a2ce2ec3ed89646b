//! The command line of pull requests, issues and existing work.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum UpstreamCommands {}
