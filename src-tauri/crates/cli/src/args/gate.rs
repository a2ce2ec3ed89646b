//! The options of the commands that judge work and attest to it.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::Op;

#[derive(Args)]
pub struct Gate {
    /// What it would land on; the policy is read from there [default: the main branch; with --head, the current one]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// The commit to judge; what is not committed does not count [default: HEAD]
    #[arg(long, value_name = "REF")]
    pub head: Option<String>,
    /// A further command that must pass; repeatable
    #[arg(long, value_name = "SHELL")]
    pub check: Vec<String>,
    /// An acceptance criterion that needs evidence; repeatable
    #[arg(long, value_name = "CRITERION")]
    pub accept: Vec<String>,
    /// Apply the static rules alone, and run nothing
    #[arg(long, conflicts_with_all = ["check", "accept"])]
    pub rules_only: bool,
    /// Apply the static rules to a patch, or to stdin with `-`; needs no repository
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base", "head", "check", "accept"])]
    pub patch: Option<PathBuf>,
    /// Print the findings as SARIF 2.1.0
    #[arg(long)]
    pub sarif: bool,
}

#[derive(Subcommand)]
pub enum ReceiptCommand {
    /// Print a run's report as Markdown; with --json, the signed envelope
    Show(Op),
    /// Check an envelope, offline. Exits 0 if verified, 1 if invalid, 3 if its signer is unknown
    Verify {
        /// The envelope, or `-` for stdin
        file: PathBuf,
        /// The signer's public key, as PEM [default: your own]
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
    },
    /// Print your public key, for others to verify with
    Key,
}
