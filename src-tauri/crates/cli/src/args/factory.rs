//! The options of `reeve factory`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use reeve_contracts::{FactorySource, Tool};

use super::word;

#[derive(Subcommand)]
pub enum FactoryCommand {
    /// List your library's factories, this repository's and those that come with Reeve
    List,
    /// Show a factory's roles and steps
    Show {
        name: String,
        /// A version of your library's
        #[arg(long, value_name = "N", conflicts_with = "source")]
        version: Option<u64>,
        /// The one from here, even if another shadows it
        #[arg(long, value_name = "library|repository|shipped", value_parser = word::<FactorySource>)]
        source: Option<FactorySource>,
        /// Print its TOML instead
        #[arg(long)]
        toml: bool,
    },
    /// Name what keeps a factory from running; exits 1 if anything does
    Validate {
        /// A factory's name, or a TOML file (`-` for stdin)
        #[arg(value_name = "NAME|FILE")]
        what: String,
        /// A tool that it may use; repeatable [default: all]
        #[arg(long, value_name = "TOOL", value_delimiter = ',', value_parser = word::<Tool>)]
        allow: Option<Vec<Tool>>,
    },
    /// Put a copy of a factory in your library, to edit
    Create {
        name: String,
        /// The factory to copy
        #[arg(long, value_name = "NAME", default_value = "quick")]
        from: String,
    },
    /// Change a factory in $VISUAL or $EDITOR; a shipped one is saved as a copy that shadows it
    Edit { name: String },
    /// Save a TOML file, or a draft, as a factory's next version
    Save {
        /// `-` for stdin
        #[arg(required_unless_present = "draft")]
        file: Option<PathBuf>,
        /// A draft from `describe`; with a file too, the file is your edit of it
        #[arg(long, value_name = "ID")]
        draft: Option<String>,
        /// [default: the name inside, or else the file's]
        #[arg(long)]
        name: Option<String>,
        /// Why, for its history
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Take a factory out of your library; its versions stay
    Remove { name: String },
    /// List a factory's versions, newest first
    History { name: String },
    /// Compare two versions; by default the newest and its parent
    Diff { name: String, from: Option<u64>, to: Option<u64> },
    /// Make an earlier version the newest, even of a factory that was removed
    Rollback {
        name: String,
        /// [default: the one before the newest; after a removal, the newest]
        version: Option<u64>,
    },
    /// Sign a factory, to give to someone else
    Export {
        name: String,
        /// A version of your library's
        #[arg(long, value_name = "N")]
        version: Option<u64>,
        /// Write this file instead of stdout
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Show who signed an exported factory and what it may do, then ask whether to save it
    Import(Import),
    /// Have an agent propose a factory, which you can then read and save
    Describe(Describe),
    /// List the proposals that have not been saved
    Drafts,
    /// Show a proposal, waiting for it if need be
    Draft { id: String },
    /// Drop a proposal, and stop its agent
    Discard { id: String },
}

#[derive(Args)]
pub struct Import {
    /// `-` for stdin
    pub file: PathBuf,
    /// Save it under another name
    #[arg(long)]
    pub name: Option<String>,
    /// Show its TOML too, with every prompt
    #[arg(long)]
    pub full: bool,
    /// Save it without asking
    #[arg(short, long)]
    pub yes: bool,
    /// Save it without asking, if it is still as in the preview that had this digest
    #[arg(long, value_name = "DIGEST", conflicts_with = "yes")]
    pub confirm: Option<String>,
}

#[derive(Args)]
pub struct Describe {
    /// How the work should go
    pub text: String,
    /// The profile that writes it [default: claude]
    #[arg(long, value_name = "PROFILE")]
    pub agent: Option<String>,
    /// Any program as the agent, with its instructions on stdin
    #[arg(long, value_name = "SHELL", conflicts_with = "agent")]
    pub command: Option<String>,
    /// A tool that it may grant: edit, network, ask, subtask or command; repeatable [default: the first three]
    #[arg(long, value_name = "TOOL", value_delimiter = ',', value_parser = word::<Tool>)]
    pub allow: Option<Vec<Tool>>,
    /// Return at once; `reeve factory draft` shows the result
    #[arg(short, long)]
    pub detach: bool,
}
