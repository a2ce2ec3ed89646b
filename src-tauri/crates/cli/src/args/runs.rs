//! The options of the commands that act on runs.

use std::path::PathBuf;

use clap::Args;
use reeve_contracts::{Permissions, Scope, Status};

use super::limits::{Footprint, Spending};
use super::word;

#[derive(Args)]
pub struct Op {
    /// A run's id
    #[arg(value_name = "OP")]
    pub id: String,
}

#[derive(Args)]
pub struct Run {
    /// What the agent should do
    #[arg(required_unless_present_any = ["file", "command", "issue"], conflicts_with = "file")]
    pub objective: Option<String>,
    /// Read the objective from a file, or from stdin with `-`
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    /// The profile that does the work; with several, each tries and the best change is kept [default: claude]
    #[arg(short, long, value_name = "PROFILE", conflicts_with = "command")]
    pub agent: Vec<String>,
    /// The model, in place of the profile's
    #[arg(long, conflicts_with = "command")]
    pub model: Option<String>,
    /// Use any program as the agent; it gets the objective on stdin
    #[arg(long, value_name = "SHELL")]
    pub command: Option<String>,
    /// Run a factory, such as standard, quick, bugfix or split; --agent or --command then fills every role
    #[arg(long, value_name = "NAME")]
    pub factory: Option<String>,
    /// The team that fills the factory's roles [the factory is then `standard` unless given]
    #[arg(long, value_name = "NAME")]
    pub team: Option<String>,
    /// Who plays one role, such as sentinel=codex; repeatable
    #[arg(long, value_name = "ROLE=PROFILE", value_parser = super::binding)]
    pub role: Vec<(String, String)>,
    /// Where to start [default: the current branch]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// The branch to land on [default: the base]
    #[arg(long, value_name = "BRANCH")]
    pub target: Option<String>,
    /// Resolve this GitHub issue; an objective adds to it, and names the change
    #[arg(long, value_name = "NUMBER|URL")]
    pub issue: Option<String>,
    /// Continue this branch
    #[arg(long, value_name = "BRANCH", conflicts_with_all = ["base", "pr", "on"])]
    pub branch: Option<String>,
    /// Continue this pull request
    #[arg(long, value_name = "NUMBER|URL", conflicts_with_all = ["base", "target", "on"])]
    pub pr: Option<String>,
    /// Take in your uncommitted edits, and leave them where they are too
    #[arg(long, conflicts_with_all = ["pr", "on"])]
    pub include_dirty: bool,
    /// Build on this run's change, and land after it
    #[arg(long, value_name = "OP", conflicts_with_all = ["base", "target", "after"])]
    pub on: Option<String>,
    /// Open its pull request as a draft
    #[arg(long)]
    pub draft: bool,
    /// A further command that must pass; repeatable
    #[arg(long, value_name = "SHELL")]
    pub check: Vec<String>,
    /// An acceptance criterion that needs evidence; repeatable
    #[arg(long, value_name = "CRITERION")]
    pub accept: Vec<String>,
    /// A path or pattern that the change should stay within; repeatable
    #[arg(long, value_name = "PATH")]
    pub scope: Vec<String>,
    /// Whether the agent asks before it acts [default: as its profile says]
    #[arg(long, value_name = "ask|smart|plan|auto", value_parser = word::<Permissions>)]
    pub permissions: Option<Permissions>,
    #[command(flatten)]
    pub spending: Spending,
    /// Start once this run has landed or completed, from the target as it is then
    #[arg(long, value_name = "OP")]
    pub after: Option<String>,
    /// Higher starts sooner when runs must queue [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub priority: Option<i32>,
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
    /// Only runs that are archived
    #[arg(long)]
    pub archived: bool,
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
    /// In smart mode, do not remember its patterns
    #[arg(long, conflicts_with_all = ["override_reason", "land", "for_run"])]
    pub once: bool,
    /// For a plan: the mode to go on in [default: the profile's, or auto]
    #[arg(long, value_name = "ask|smart|auto", value_parser = word::<Permissions>, conflicts_with_all = ["override_reason", "land", "for_run", "once"])]
    pub then: Option<Permissions>,
    /// Land the change too
    #[arg(long)]
    pub land: bool,
}

#[derive(Args)]
pub struct Raise {
    #[command(flatten)]
    pub run: Op,
    #[command(flatten)]
    pub spending: Spending,
    #[command(flatten)]
    pub footprint: Footprint,
    /// Which limit to set [default: the one that was reached, or else the run's]
    #[arg(long, value_name = "instance|step|run|team|workspace|day", value_parser = word::<Scope>)]
    pub scope: Option<Scope>,
}
