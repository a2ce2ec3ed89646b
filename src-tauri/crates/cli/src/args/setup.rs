//! The options of the commands that set Reeve up.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use reeve_contracts::Permissions;

use super::limits::{Footprint, Spending};
use super::word;

#[derive(Args)]
pub struct Init {
    /// Write .reeve/config.toml, to commit, instead of your private settings
    #[arg(long)]
    pub shared: bool,
    /// Use the settings in this TOML file (`-` for stdin) instead of proposing some
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    /// Replace existing settings, and save even if the set-up fails
    #[arg(long)]
    pub force: bool,
}

#[derive(Subcommand)]
pub enum WorkspaceCommand {
    /// Add a repository; `run` and `init` do this by themselves
    Add {
        /// Any folder inside it
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// List the repositories that Reeve knows
    List,
    /// Take a repository off the list; nothing is deleted
    Remove(Which),
    /// Let a repository's own agent hooks and MCP servers run, and its settings grant access
    Trust(Which),
    /// Take that trust back
    Untrust(Which),
}

#[derive(Args)]
pub struct Which {
    /// Its name, id or path [default: the current repository]
    #[arg(default_value = ".", hide_default_value = true)]
    pub workspace: String,
}

#[derive(Subcommand)]
pub enum RuntimeCommand {
    /// List the ways of running an agent, what each can do, and whether it is ready
    List,
    /// Add an agent, and a profile of the same name
    Add {
        /// Its TOML manifest (`-` for stdin)
        manifest: PathBuf,
        /// Replace a runtime of that name
        #[arg(long)]
        force: bool,
    },
    /// Remove an added agent and its profile; its runs stay
    Remove { name: String },
    /// Test an agent against what its manifest claims; this makes about 15 real model calls
    Check {
        /// A TOML file, or the name of a runtime that has a manifest
        manifest: PathBuf,
        /// The model to test with
        #[arg(long)]
        model: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum ProfileCommand {
    /// List the profiles
    List,
    /// Show one profile
    Show { name: String },
    /// Make a profile; its runtime is `claude`, or with --command `command`, unless given
    Create(Box<ProfileFields>),
    /// Change the given fields; an empty value clears one
    Edit(Box<ProfileFields>),
    /// Remove a profile; its runs stay
    Remove { name: String },
}

#[derive(Args)]
pub struct ProfileFields {
    pub name: String,
    /// One of the runtimes that `reeve doctor` lists
    #[arg(long)]
    pub runtime: Option<String>,
    /// What it is for, in a few words
    #[arg(long)]
    pub role: Option<String>,
    /// The model, as its runtime names it
    #[arg(long)]
    pub model: Option<String>,
    /// Given to the agent with every objective
    #[arg(long, value_name = "TEXT")]
    pub instructions: Option<String>,
    /// Whether the agent asks before it acts
    #[arg(long, value_name = "ask|smart|plan|auto", value_parser = word::<Permissions>)]
    pub permissions: Option<Permissions>,
    /// The command line, for runtimes that take one
    #[arg(long, value_name = "SHELL")]
    pub command: Option<String>,
    #[command(flatten)]
    pub spending: Spending<true>,
    #[command(flatten)]
    pub footprint: Footprint<true>,
    /// A path that it may read though the sandbox hides it; repeatable, and replaces the list
    #[arg(long, value_name = "PATH")]
    pub read: Option<Vec<String>>,
    /// A path outside its worktree that it may write; repeatable, and replaces the list
    #[arg(long, value_name = "PATH")]
    pub write: Option<Vec<String>>,
    /// Whether it has the network; with `off` it still reaches its model
    #[arg(long, value_name = "on|off", ignore_case = true, hide_possible_values = true)]
    pub network: Option<Switch>,
    /// A secret that it gets as a variable; repeatable, and replaces the list
    #[arg(long, value_name = "NAME")]
    pub secret: Option<Vec<String>>,
    /// Whether its agents may start sub-tasks
    #[arg(long, value_name = "on|off", ignore_case = true, hide_possible_values = true)]
    pub subtasks: Option<Switch>,
    /// Whether its runs read the project's memory, and may propose to it
    #[arg(long, value_name = "off|read|write", value_parser = word::<reeve_contracts::MemoryMode>)]
    pub memory: Option<reeve_contracts::MemoryMode>,
    /// The most that a run is given from memory at its start
    #[arg(long, value_name = "N")]
    pub memory_tokens: Option<u32>,
    /// One of `reeve mcp-server list` that its agents get; repeatable, and replaces the list
    #[arg(long, value_name = "NAME")]
    pub mcp_server: Option<Vec<String>>,
    /// One of `reeve skill list` that its agents can load; repeatable, and replaces the list
    #[arg(long, value_name = "NAME")]
    pub skill: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Save a secret; its value comes from a hidden prompt, or from stdin
    Set {
        /// The variable that it becomes, such as ANTHROPIC_API_KEY
        name: String,
    },
    /// List the names of the saved secrets
    List,
    /// Take a secret out of the keyring
    Remove { name: String },
}
