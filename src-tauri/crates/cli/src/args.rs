//! The command line. Its names are promised to scripts: add, but never rename.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use reeve_contracts::{Permissions, Status};
use serde::de::{DeserializeOwned, IntoDeserializer};

const AFTER_HELP: &str = "\
Start here:
  reeve demo                       watch scripted agents work; needs no account
  reeve init                       find this repository's checks
  reeve run \"Fix the flaky test\"   put an agent to work

An id may be shortened to a unique prefix.
Exit codes: 0 done, 1 failed or refused, 2 wrong usage, 3 waiting for you.";

/// Runs coding agents in worktrees of their own, checks their work and lands it.
#[derive(Parser)]
#[command(name = "reeve", version, after_help = AFTER_HELP)]
pub struct Cli {
    /// Print one JSON value (for streams, one a line), and errors as JSON on stderr
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Give an agent an objective, and follow it until it stops or needs you
    Run(Run),
    /// List this repository's runs, newest first
    List(List),
    /// Show a run's state, verdict and next step
    Show(Op),
    /// Follow a run until it stops moving by itself
    Wait(Op),
    /// Print a run's change as a patch for `git apply`
    Diff {
        #[command(flatten)]
        run: Op,
        /// List the files instead, the riskiest first
        #[arg(long)]
        stat: bool,
    },
    /// Print a run's transcript
    Logs {
        #[command(flatten)]
        run: Op,
        /// Keep printing until the run stops
        #[arg(short, long)]
        follow: bool,
    },
    /// Print the output of a run's latest set-up commands, hooks and checks
    Checks(Op),
    /// Send the agent a message; this reopens a run that is completed or in review
    Say {
        #[command(flatten)]
        run: Op,
        /// The message
        text: String,
        /// End the running turn first
        #[arg(long)]
        interrupt: bool,
        /// Attach a file, such as a screenshot; repeatable
        #[arg(long, value_name = "FILE")]
        attach: Vec<PathBuf>,
    },
    /// End the agent's turn; the run can be resumed
    Interrupt(Op),
    /// Continue an interrupted run in its worktree
    Resume(Op),
    /// Start a failed or cancelled run again in its worktree
    Retry(Op),
    /// End a run, giving its processes a moment to exit; its work is kept
    Cancel(Op),
    /// End a run and its processes at once; its work is kept
    Kill(Op),
    /// List what waits for you
    Inbox {
        /// In every workspace
        #[arg(short, long)]
        all: bool,
    },
    /// Check a run's worktree as it is now, and wait for the verdict
    Verify(Op),
    /// Allow what an agent asks for, or consent to a change
    Approve(Approve),
    /// Deny what an agent asks for, or turn a change down
    Reject {
        /// An approval's id, or a run's
        id: String,
        /// Told to the agent. A change goes back with a reason, and is cancelled without one
        #[arg(long)]
        reason: Option<String>,
    },
    /// Answer an agent's questions
    Answer {
        /// An approval's id, or a run's
        id: String,
        /// One answer for each question, in order
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Consent to a change of risk L4, such as one to Reeve's own policy
    Promote(Op),
    /// Land runs on their targets, one after another
    Land {
        /// The runs' ids
        #[arg(required = true, value_name = "OP")]
        ids: Vec<String>,
        /// The commit message; for one run only
        #[arg(short, long)]
        message: Option<String>,
    },
    /// Print the message of the commit that will land, or replace it
    Message {
        #[command(flatten)]
        run: Op,
        /// The new message
        text: Option<String>,
    },
    /// Join a run's agent terminal, or else a shell in its worktree; Ctrl-] detaches
    Attach {
        #[command(flatten)]
        run: Op,
        /// Join a shell even if the agent has a terminal
        #[arg(long, conflicts_with = "preview")]
        shell: bool,
        /// Join the preview
        #[arg(long)]
        preview: bool,
    },
    /// Start the workspace's `preview` command in a run's worktree, and print its address
    Preview {
        #[command(flatten)]
        run: Op,
        /// End the preview instead
        #[arg(long)]
        stop: bool,
    },
    /// Propose settings for this repository, try them and save them
    Init(Init),
    /// Add, list and remove repositories
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// List and change the named agents
    #[command(subcommand)]
    Profile(ProfileCommand),
    /// Watch scripted agents fix a sample repository; needs no account or network
    Demo,
    /// Check git, the sandbox and each agent
    Doctor,
    /// Say whether the supervisor runs; never starts it
    Status,
    /// Run the supervisor in the foreground; other commands start it when they need it
    Serve,
    /// Stop the supervisor; runs that it interrupts can be resumed
    Stop,
}

#[derive(Args)]
pub struct Op {
    /// A run's id
    #[arg(value_name = "OP")]
    pub id: String,
}

#[derive(Args)]
pub struct Run {
    /// What the agent should do
    #[arg(required_unless_present_any = ["file", "command"], conflicts_with = "file")]
    pub objective: Option<String>,
    /// Read the objective from a file, or from stdin with `-`
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    /// The profile that does the work [default: claude]
    #[arg(short, long, value_name = "PROFILE", conflicts_with = "command")]
    pub agent: Option<String>,
    /// Use any program as the agent; it gets the objective on stdin
    #[arg(long, value_name = "SHELL")]
    pub command: Option<String>,
    /// Where to start [default: the current branch]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// The branch to land on [default: the base]
    #[arg(long, value_name = "BRANCH")]
    pub target: Option<String>,
    /// A further command that must pass; repeatable
    #[arg(long, value_name = "SHELL")]
    pub check: Vec<String>,
    /// Whether the agent asks before it acts [default: as its profile says]
    #[arg(long, value_name = "ask|auto", value_parser = word::<Permissions>)]
    pub permissions: Option<Permissions>,
    /// Land the change as soon as its verdict or your approval allows
    #[arg(long)]
    pub land: bool,
    /// Return at once
    #[arg(short, long)]
    pub detach: bool,
    /// Attach a file, such as a screenshot; repeatable
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
}

#[derive(Args)]
pub struct List {
    /// In every workspace
    #[arg(short, long)]
    pub all: bool,
    /// Only runs with these statuses, such as `running,review`
    #[arg(long, value_delimiter = ',', value_parser = word::<Status>)]
    pub status: Vec<Status>,
    /// Only runs with this in their objective, branch or id
    #[arg(long, value_name = "TEXT")]
    pub search: Option<String>,
    /// At most this many [default: 50; with --json, all]
    #[arg(short = 'n', long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Args)]
pub struct Approve {
    /// An approval's id, or a run's
    pub id: String,
    /// Accept a change that the gate rejected, for this reason
    #[arg(long = "override", value_name = "REASON")]
    pub override_reason: Option<String>,
    /// Allow the same again for the rest of the run
    #[arg(long, conflicts_with_all = ["override_reason", "land"])]
    pub for_run: bool,
    /// Land the change too
    #[arg(long)]
    pub land: bool,
}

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
    Remove {
        /// Its name, id or path [default: the current repository]
        workspace: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum ProfileCommand {
    /// List the profiles
    List,
    /// Show one profile
    Show { name: String },
    /// Make a profile; its runtime is `claude`, or with --command `command`, unless given
    Create(ProfileFields),
    /// Change the given fields; an empty value clears one
    Edit(ProfileFields),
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
    #[arg(long, value_name = "ask|auto", value_parser = word::<Permissions>)]
    pub permissions: Option<Permissions>,
    /// The command line, for runtimes that take one
    #[arg(long, value_name = "SHELL")]
    pub command: Option<String>,
}

/// Parses a word of the contracts as JSON spells it.
fn word<T: DeserializeOwned>(text: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(text.into_deserializer())
}
