//! The options of improvements and cases.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::limits::Spending;

#[derive(Args)]
pub struct Improve {
    /// The run that went wrong
    #[arg(value_name = "OP", required_unless_present = "patch")]
    pub run: Option<String>,
    /// Improve the run's factory, or the one with this name [default, if the run had one]
    #[arg(long, value_name = "NAME", num_args = 0..=1, conflicts_with = "policy")]
    pub factory: Option<Option<String>>,
    /// Improve the gate's policy, in your private settings
    #[arg(long)]
    pub policy: bool,
    /// The profile that proposes [default: claude]
    #[arg(short, long, value_name = "PROFILE", conflicts_with_all = ["command", "patch"])]
    pub agent: Option<String>,
    /// Use any program to propose; it gets the evidence on stdin
    #[arg(long, value_name = "SHELL", conflicts_with = "patch")]
    pub command: Option<String>,
    /// Your own proposal: a unified diff or the whole new TOML, or stdin with `-`
    #[arg(long, value_name = "FILE")]
    pub patch: Option<PathBuf>,
    /// What went wrong, in your words
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
    /// First label the run's change good: it should have been able to land
    #[arg(long, requires = "run", conflicts_with = "bad")]
    pub good: bool,
    /// First label it bad: the gate should have stopped it
    #[arg(long, requires = "run")]
    pub bad: bool,
    #[command(flatten)]
    pub spending: Spending,
    /// Return at once
    #[arg(short, long)]
    pub detach: bool,
}

#[derive(Args)]
pub struct Id {
    /// An improvement's id
    pub id: String,
}

#[derive(Subcommand)]
pub enum ImprovementCommand {
    /// List this repository's improvements, newest first
    List {
        /// Only those of this factory, in every workspace
        #[arg(long, value_name = "NAME")]
        factory: Option<String>,
        /// Only those that were promoted: the lineage
        #[arg(long)]
        promoted: bool,
    },
    /// Show the patch, and the comparison of old and new
    Show(Id),
    /// Follow an improvement until it needs you
    Wait(Id),
    /// Agree to the cost of a factory's reruns, and start them; the limits are for each
    Rerun {
        #[command(flatten)]
        improvement: Id,
        #[command(flatten)]
        spending: Spending,
        /// Return at once
        #[arg(short, long)]
        detach: bool,
    },
    /// Compare it afresh with what is in force now, over the cases as they are now
    Replay(Id),
    /// Put back the text that a promoted improvement replaced
    Rollback(Id),
    /// Give it up, and stop its agent and its reruns
    Discard(Id),
}

#[derive(Subcommand)]
pub enum CaseCommand {
    /// Label a run's change, or a branch's, and keep its commits
    Add(AddCase),
    /// List what a replay would be run over
    List,
    /// Take your label off a case
    Remove {
        /// A case's id
        id: String,
    },
}

#[derive(Args)]
#[command(group(clap::ArgGroup::new("label").required(true)))]
pub struct AddCase {
    /// A run's id
    #[arg(value_name = "OP", required_unless_present = "head", conflicts_with_all = ["head", "base"])]
    pub run: Option<String>,
    /// A branch or commit, in place of a run
    #[arg(long, value_name = "REF")]
    pub head: Option<String>,
    /// What that would land on [default: the current branch]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// It should be able to land
    #[arg(long, group = "label")]
    pub good: bool,
    /// The gate should stop it
    #[arg(long, group = "label")]
    pub bad: bool,
    /// Leave it out of every replay
    #[arg(long, group = "label")]
    pub ignore: bool,
    /// Why
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
}
