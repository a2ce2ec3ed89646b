//! The command line. Its names are promised to scripts: add, but never rename.

mod cron;
mod equipment;
mod factory;
mod gate;
mod improve;
mod installation;
mod limits;
mod memory;
mod models;
mod runs;
mod setup;
mod team;
mod upstream;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use serde::de::{DeserializeOwned, IntoDeserializer};

pub use self::cron::*;
pub use self::equipment::*;
pub use self::factory::*;
pub use self::gate::*;
pub use self::improve::*;
pub use self::installation::*;
pub use self::limits::overlay;
pub use self::memory::*;
pub use self::models::*;
pub use self::runs::*;
pub use self::setup::*;
pub use self::team::*;
pub use self::upstream::*;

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
    /// Use the supervisor of another machine, through `ssh HOST reeve relay`
    #[arg(long, global = true, display_order = 101)]
    pub host: Option<reeve_client::Host>,
    /// Act as if started in this folder; with --host, a whole path there or a workspace's name
    #[arg(short = 'C', id = "directory", value_name = "FOLDER", global = true, display_order = 102)]
    pub directory: Option<String>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Give an agent an objective, and follow it until it stops or needs you
    Run(Box<Run>),
    /// List this repository's runs, newest first
    List(List),
    /// Show a run's state, verdict and next step
    Show(Op),
    /// Follow a run until it stops moving by itself
    Wait {
        #[command(flatten)]
        run: Op,
        /// Go on waiting while it is in a pull request
        #[arg(long)]
        merged: bool,
    },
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
    /// Freeze a run's processes, or hold it in the queue
    Pause(Op),
    /// Continue a paused or interrupted run in its worktree
    Resume(Op),
    /// Start a failed or cancelled run again in its worktree
    Retry {
        #[command(flatten)]
        run: Op,
        /// Give the objective to a new conversation
        #[arg(long)]
        fresh: bool,
        /// In a factory: stop what it is doing, and take this step anew
        #[arg(long, value_name = "ID")]
        step: Option<String>,
    },
    /// Have another agent go on with a run, or with its current role, from a handoff and the worktree
    Hand {
        #[command(flatten)]
        run: Op,
        /// The profile that takes over
        profile: String,
        /// Told to it
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Print what a run's agents have handed off
    Handoffs(Op),
    /// End a run, giving its processes a moment to exit; its work is kept
    Cancel(Op),
    /// End a run and its processes at once; its work is kept
    Kill(Op),
    /// Change a run's place in the queue
    Schedule {
        #[command(flatten)]
        run: Op,
        /// Higher starts sooner
        #[arg(long, value_name = "N", allow_negative_numbers = true, required_unless_present = "now")]
        priority: Option<i32>,
        /// Stop waiting for the run that it follows, or for its account's limit to reset
        #[arg(long)]
        now: bool,
    },
    /// Show how much of each limit a run has used, or set one anew
    Budget(Raise),
    /// List a run's checkpoints
    Checkpoints(Op),
    /// Put a run's worktree back to a checkpoint; this can be undone
    Rewind {
        #[command(flatten)]
        run: Op,
        /// Its number, or the beginning of its commit; 0 is the start
        checkpoint: String,
    },
    /// Save what exists only in runs' worktrees, and free the disk
    Archive {
        /// The runs' ids
        #[arg(required = true, value_name = "OP")]
        ids: Vec<String>,
    },
    /// Bring an archived run's worktree back
    Restore(Op),
    /// List the runs that a crash cut off, and what was found of them
    Recover {
        /// Continue them all
        #[arg(long)]
        resume_all: bool,
    },
    /// List what waits for you
    Inbox {
        /// In every workspace
        #[arg(short, long)]
        all: bool,
    },
    /// Check a run's worktree as it is now, and wait for the verdict
    Verify(Op),
    /// Allow what an agent asks for, raise a limit that it reached, or consent to a change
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
    /// Consent to a change of risk L4, or put an improvement in force; shows the replay of a policy or a factory
    Promote {
        /// A run's id, or an improvement's
        id: String,
        /// Accept a change that was rejected as well, for this reason
        #[arg(long = "override", value_name = "REASON")]
        override_reason: Option<String>,
    },
    /// Propose a better policy or factory from a run that went wrong, and compare it with the old one
    Improve(Box<Improve>),
    /// List, compare and roll back proposed policies and factories
    #[command(subcommand)]
    Improvement(ImprovementCommand),
    /// Label the changes that improvements are replayed over
    #[command(subcommand)]
    Case(CaseCommand),
    /// End a best-of-N run's wait, and take this entrant's change
    Choose {
        #[command(flatten)]
        run: Op,
        /// The entrant's id, as `reeve show` lists it
        entrant: String,
    },
    /// Judge a branch or a patch as a run's change would be; needs no agent
    Gate(Gate),
    /// Show and verify signed statements of what was checked and landed
    #[command(subcommand)]
    Receipt(ReceiptCommand),
    /// Land runs on their targets; those that wait together are checked together
    Land {
        /// The runs' ids
        #[arg(required = true, value_name = "OP")]
        ids: Vec<String>,
        /// The commit message; for one run only
        #[arg(short, long)]
        message: Option<String>,
        /// Open their pull requests as drafts
        #[arg(long)]
        draft: bool,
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
    /// Add, list, trust and remove repositories
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// List, edit, share and describe ways of working
    #[command(subcommand)]
    Factory(FactoryCommand),
    /// List and change the named agents
    #[command(subcommand)]
    Profile(ProfileCommand),
    /// Bind profiles to roles, with shared limits
    #[command(subcommand)]
    Team(TeamCommand),
    /// Start runs at set times
    #[command(subcommand)]
    Cron(CronCommand),
    /// Have Slack, Discord or any URL told when a run needs you, lands or fails
    #[command(subcommand)]
    Webhook(WebhookCommand),
    /// Add other agents with a TOML manifest, and test one
    #[command(subcommand)]
    Runtime(RuntimeCommand),
    #[command(flatten)]
    Equipment(EquipmentCommands),
    #[command(flatten)]
    Memory(MemoryCommands),
    #[command(flatten)]
    Models(ModelsCommands),
    #[command(flatten)]
    Upstream(UpstreamCommands),
    /// Watch and steer every run, in this terminal
    Tui,
    /// Be the built-in agent for an editor, speaking ACP on stdin and stdout
    Acp,
    /// Keep keys and tokens in the system's keyring
    #[command(subcommand)]
    Secret(SecretCommand),
    /// Chart what agents have spent, by day, agent and workspace
    Spend {
        /// How many days, up to today
        #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=366))]
        days: u32,
    },
    /// Show what takes up room in the data folder
    Disk,
    /// Archive every landed or completed run, and drop what has expired
    Clean,
    /// Check the record of everything that the supervisor has decided
    #[command(subcommand)]
    Journal(JournalCommand),
    /// Watch scripted agents fix a sample repository; needs no account or network
    Demo,
    /// Check git, the sandbox, the keyring and each agent
    Doctor {
        /// Write diagnostics for a bug report instead, with no secrets, prompts or source; `-` prints them
        #[arg(long, value_name = "FILE")]
        bundle: Option<Option<PathBuf>>,
    },
    /// Say whether the supervisor runs; never starts it
    Status,
    /// Run the supervisor in the foreground; other commands start it when they need it
    Serve,
    /// Stop the supervisor; runs that it interrupts can be resumed
    Stop,
    #[command(flatten)]
    Installation(InstallationCommands),
}

#[derive(Subcommand)]
pub enum JournalCommand {
    /// Look for an edited, removed or reordered event, and for a cut tail
    Verify,
}

/// Parses a word of the contracts as JSON spells it.
fn word<T: DeserializeOwned>(text: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(text.into_deserializer())
}
