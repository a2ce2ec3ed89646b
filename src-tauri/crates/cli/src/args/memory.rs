//! The command line of project memory.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use reeve_contracts::{CitedSpan, PageKind};

use super::word;

#[derive(Subcommand)]
pub enum MemoryCommands {
    /// Search and keep what agents and people know about this repository
    Memory {
        /// The memory that every repository shares, rather than this one's
        #[arg(long, global = true, display_order = 99)]
        global: bool,
        #[command(subcommand)]
        command: MemoryCommand,
    },
    /// Offer the memory's search, read-only, to an agent outside Reeve: an MCP server on stdin and stdout
    Mcp {
        /// Print the lines that add it to Claude Code and Codex, as it does in a terminal
        #[arg(long)]
        config: bool,
    },
}

#[derive(Subcommand)]
pub enum MemoryCommand {
    /// Find pages and passages
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        /// At most this many hits
        #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100))]
        limit: u32,
        /// Fail unless the reranker is installed; it is used whenever it is
        #[arg(long, conflicts_with = "no_rerank")]
        rerank: bool,
        /// Leave the reranker out, which is faster
        #[arg(long)]
        no_rerank: bool,
        /// Show what each score is made of
        #[arg(long)]
        explain: bool,
    },
    /// Take snapshots of files and folders, and wait until they are indexed
    Add {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Keep them current
        #[arg(long)]
        watch: bool,
        /// Return at once
        #[arg(long)]
        detach: bool,
    },
    /// Drop the sources at or under a path, and stop watching it
    Forget { path: String },
    /// List the sources
    Sources {
        /// Only those whose path holds this
        filter: Option<String>,
    },
    /// Print a source's snapshot
    Source { path: String },
    /// List the pages
    List {
        /// Only those whose cited lines have changed
        #[arg(long)]
        stale: bool,
    },
    /// Show a page with its citations and links
    Show { page: String },
    /// Write a page, or change the given fields of one
    Write(PageFields),
    /// Say that a page is still true: it gets a new term, and cites today's lines
    Confirm { page: String },
    /// Keep a page from expiring, and put it in every context pack
    Pin { page: String },
    /// Take a page's pin off
    Unpin { page: String },
    /// Remove a page
    Remove { page: String },
    /// Find dangling links, orphans, and uncited, stale or expired pages; exits 1 if there are any
    Lint,
    /// List the changesets that wait for a landing or for you
    Drafts,
    /// List the latest changesets
    History,
    /// Show what a changeset does
    Diff { changeset: String },
    /// Commit a draft
    Accept {
        changeset: String,
        /// Even where a page has changed since it was drafted
        #[arg(long)]
        overwrite: bool,
    },
    /// Throw a draft away
    Discard { changeset: String },
    /// Undo a committed changeset, and nothing else
    Rollback { changeset: String },
    /// Name the present state of the pages and files
    Checkpoint { name: String },
    /// Go back to a checkpoint
    Restore { name: String },
    /// Show what a run was given, and what it proposed
    Context { run: String },
    /// Find where a name is defined, on the checked-out branch
    Definitions { name: String },
    /// Find where a name is used
    References { name: String },
    /// List what a file defines
    Outline { path: String },
    /// Show sizes, models, watched folders, jobs, checkpoints and the Markdown tree
    Status,
    /// Follow an indexing job until it ends
    Wait { job: String },
    /// Stop an indexing job; what it has indexed stays
    Cancel { job: String },
    /// Go on with a job that was cancelled or failed
    Resume { job: String },
    /// Delete the index, the code map and the Markdown tree, and build them again
    Reindex,
    /// Check the knowledge, and what is derived from it
    Verify,
}

#[derive(Args)]
pub struct PageFields {
    /// Its name or its title
    pub page: String,
    /// Its Markdown
    #[arg(conflicts_with = "file")]
    pub text: Option<String>,
    /// Read the Markdown from this file, or from stdin for `-`
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// The page's title
    #[arg(long)]
    pub title: Option<String>,
    /// What sort of knowledge it is
    #[arg(long, value_name = "note|lesson|decision|convention|procedure", value_parser = word::<PageKind>)]
    pub kind: Option<PageKind>,
    /// Repeatable; replaces the list
    #[arg(long)]
    pub tag: Option<Vec<String>>,
    /// Lines of a committed file or of a source; repeatable, and replaces the list
    #[arg(long, value_name = "PATH:FROM[-TO]", value_parser = span)]
    pub cite: Option<Vec<CitedSpan>>,
}

fn span(text: &str) -> Result<CitedSpan, &'static str> {
    let parse = || {
        let (path, lines) = text.rsplit_once(':')?;
        let (start, end) = lines.split_once('-').unwrap_or((lines, lines));
        Some(CitedSpan { path: path.into(), start: start.trim().parse().ok()?, end: end.trim().parse().ok()? })
    };
    parse().ok_or("write it as PATH:LINE or PATH:FROM-TO, such as src/main.rs:10-14")
}
