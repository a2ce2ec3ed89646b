//! The command line of pull requests, issues and existing work.

use clap::Subcommand;

use super::runs::Op;

#[derive(Subcommand)]
pub enum UpstreamCommands {
    /// Bring the target and others' pushes into a run; conflicts go to its agent
    Sync(Op),
    /// Follow a run's pull request
    #[command(subcommand)]
    Pr(PullCommand),
    /// List the repository's open issues on GitHub
    Issues,
}

#[derive(Subcommand)]
pub enum PullCommand {
    /// List the repository's open pull requests
    List,
    /// Look at a run's pull request now: its CI and its comments
    Show(Op),
    /// Give its failed checks and its comments to the agent, and push the repair
    Send {
        #[command(flatten)]
        run: Op,
        /// Only these, by the ids that `pr show` prints [default: new failures, and members' new comments]
        #[arg(value_name = "ITEM")]
        items: Vec<String>,
        /// Your own words, to go with them
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
        /// Return at once
        #[arg(short, long)]
        detach: bool,
    },
    /// Mark its failed checks and its comments as dealt with
    Dismiss {
        #[command(flatten)]
        run: Op,
        /// Only these [default: all]
        #[arg(value_name = "ITEM")]
        items: Vec<String>,
    },
}
