use std::path::PathBuf;

use clap::Subcommand;
use reeve_contracts::Authority;

use super::word;

#[derive(Subcommand)]
pub enum InstallationCommands {
    /// Serve the commands over HTTP on loopback, for scripts and bots
    Gateway {
        #[command(subcommand)]
        command: Option<GatewayCommand>,
    },
    /// Look for a newer release in a feed of your choice
    Update {
        #[command(subcommand)]
        command: Option<UpdateCommand>,
    },
    /// Replace the supervisor with the installed version once no run is working; its runs resume
    Restart {
        /// Do not wait: interrupt the runs, and resume them
        #[arg(long)]
        now: bool,
    },
    /// Put the database back as it was before its last migration, for going back a version
    Downgrade {
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Join stdin and stdout to the supervisor's socket; `--host` runs this over SSH
    Relay {
        /// Fail if no supervisor runs
        #[arg(long)]
        no_start: bool,
    },
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the reference of every command
    #[command(subcommand)]
    Manual(ManualCommand),
}

#[derive(Subcommand)]
pub enum GatewayCommand {
    /// Say whether it listens, and where
    Status,
    /// Turn it on, for this supervisor and every later one
    Start {
        /// 0 takes a free one [default: the last one, or 7338]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Turn it off; its tokens are kept
    Stop,
    /// Issue, list and revoke the tokens that it takes
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Issue a token, and print its secret this once
    Add {
        /// Names it in approvals and in the list
        name: String,
        /// What it may do besides read: control, decide, terminal, admin
        #[arg(long, value_name = "CLASS,...", value_delimiter = ',', value_parser = word::<Authority>)]
        can: Vec<Authority>,
        /// Run its chat completions in this repository, unless a request names another
        #[arg(long)]
        here: bool,
    },
    /// List the tokens
    List,
    /// Revoke a token, and end its streams
    Remove {
        /// Its name
        name: String,
    },
}

#[derive(Subcommand)]
pub enum UpdateCommand {
    /// Show the feed, and what the last check found
    Status,
    /// Turn updates on
    Set {
        /// The address of the signed release.json
        #[arg(long, value_name = "URL")]
        feed: String,
        /// The publisher's release.pub [default: the one given before]
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
        /// Check once a day, and not only when asked
        #[arg(long)]
        daily: bool,
    },
    /// Turn updates off
    Off,
    /// Ask the feed now
    Check,
    /// Fetch and verify the newer release, and print the command that installs it
    Download {
        /// deb, cli, appimage or dmg [default: as this Reeve was installed]
        #[arg(long, value_name = "KIND")]
        kind: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum ManualCommand {
    /// Write a man page for each command
    Man {
        /// Where they go
        folder: PathBuf,
    },
    /// Print it as Markdown
    Markdown,
}
