//! The command line of providers, MCP servers, skills and grants.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use reeve_contracts::{ProviderKind, SearchKind};

use super::word;

#[derive(Subcommand)]
pub enum EquipmentCommands {
    /// Say where the built-in agent gets its models
    #[command(subcommand)]
    Provider(ProviderCommand),
    /// Set up MCP servers, for profiles to give to their agents
    #[command(subcommand)]
    McpServer(McpServerCommand),
    /// Keep skills, for profiles to give to their agents
    #[command(subcommand)]
    Skill(SkillCommand),
    /// List what a run's agent may do unasked, or take some of it back
    Grants(Grants),
}

#[derive(Args)]
pub struct Grants {
    /// The run's id, or its first characters
    #[arg(value_name = "OP")]
    pub id: String,
    /// A grant to take back, as it is listed; repeatable
    #[arg(long, value_name = "GRANT")]
    pub revoke: Vec<String>,
    /// Take them all back
    #[arg(long, conflicts_with = "revoke")]
    pub revoke_all: bool,
}

#[derive(Subcommand)]
pub enum ProviderCommand {
    /// List the providers, the aliases and the fallback chain
    List,
    /// Add a provider, or change the given fields of one; an empty value clears one
    Add(ProviderFields),
    /// Remove a provider; its key stays in the keyring
    Remove { name: String },
    /// Ask a provider's model for a few tokens
    Test {
        name: String,
        /// The model to ask [default: the provider's]
        #[arg(long)]
        model: Option<String>,
    },
    /// List the models that a provider has
    Models { name: String },
    /// Name a model; `default`, `subagent`, `compaction` and a factory's roles are used unasked
    Alias {
        name: String,
        /// PROVIDER/MODEL; leave it out to remove the alias
        model: Option<String>,
    },
    /// Set the models to try, in order, when one fails; with none, there is no fallback
    Fallback {
        /// PROVIDER/MODEL, a provider's name, or `local`
        models: Vec<String>,
    },
    /// Let the built-in agent search the web; with no kind, it cannot
    Search {
        #[arg(value_name = "brave|tavily|searxng", value_parser = word::<SearchKind>)]
        kind: Option<SearchKind>,
        /// Its address, which SearXNG needs
        #[arg(long, requires = "kind")]
        url: Option<String>,
        /// The name of the secret or variable that holds its key
        #[arg(long, value_name = "NAME", requires = "kind")]
        key: Option<String>,
    },
}

#[derive(Args)]
pub struct ProviderFields {
    /// A kind, or a name of your own
    pub name: String,
    /// anthropic, openai, deepseek, kimi, qwen, openrouter, ollama, llamacpp or compatible [default: its name, or else compatible]
    #[arg(long, value_parser = word::<ProviderKind>)]
    pub kind: Option<ProviderKind>,
    /// Its address [default: that of its kind]
    #[arg(long)]
    pub url: Option<String>,
    /// The name of the secret or variable that holds its key, never the key
    #[arg(long, value_name = "NAME")]
    pub key: Option<String>,
    /// The model to use when none is named
    #[arg(long)]
    pub model: Option<String>,
    /// Its models' context window, if it does not say
    #[arg(long, value_name = "TOKENS")]
    pub context_window: Option<u32>,
}

#[derive(Subcommand)]
pub enum McpServerCommand {
    /// List the servers
    List,
    /// Add one server: a command after `--`, or a URL. Write a secret as ${NAME}
    Add(ServerFields),
    /// Add the servers of a file with the usual `mcpServers` JSON
    Import {
        /// `-` for stdin
        file: PathBuf,
        /// Replace servers of the same names
        #[arg(long)]
        force: bool,
    },
    /// Start a server in the sandbox, or connect to it, and list its tools
    Test { name: String },
    /// Remove a server
    Remove { name: String },
}

#[derive(Args)]
pub struct ServerFields {
    pub name: String,
    /// The address of a server that speaks streamable HTTP
    #[arg(long, conflicts_with_all = ["command", "env"], required_unless_present = "command")]
    pub url: Option<String>,
    /// A header for it; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair, requires = "url")]
    pub header: Vec<(String, String)>,
    /// A variable for the command; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub env: Vec<(String, String)>,
    /// Replace a server of that name
    #[arg(long)]
    pub force: bool,
    /// The program and its arguments
    #[arg(last = true)]
    pub command: Vec<String>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once(['=', ':']).map(|(name, value)| (name.into(), value.trim().into())).ok_or("write it as NAME=VALUE")
}

#[derive(Subcommand)]
pub enum SkillCommand {
    /// List the skills, and what is wrong with any
    List,
    /// Print a skill's SKILL.md
    Show { name: String },
    /// Copy a folder with a SKILL.md, or a folder of such folders, into the library
    Add {
        folder: PathBuf,
        /// Replace skills of the same names
        #[arg(long)]
        force: bool,
    },
    /// Create a skill from the text of a SKILL.md, or with --force edit one
    Save {
        /// `-` for stdin
        file: PathBuf,
        /// Replace the SKILL.md of the skill of that name; its other files stay
        #[arg(long)]
        force: bool,
    },
    /// Remove a skill, with its files
    Remove { name: String },
}
