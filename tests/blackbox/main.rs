//! Tests of the `reeve` binary from outside, with real git, SQLite, sandboxes and agents. Only the model is scripted.
//!
//! `cargo build -p reeve-cli && tests/offline cargo test -p reeve-tests [NAME]`

mod access;
mod agents;
mod agents_limits;
mod agents_setup;
mod archive;
mod bad_input;
mod branches;
mod budgets;
mod checkpoints;
mod claims;
mod cli;
mod config_files;
mod console;
mod contest;
mod crashes;
mod cron;
mod database;
mod demo;
mod evidence;
mod exactness;
mod gate;
mod harness;
mod improvement;
mod landing;
mod library;
mod library_sharing;
mod lifecycle;
mod load;
mod protocol;
mod queue;
mod receipts;
mod recovery;
mod repositories;
mod reruns;
mod review;
mod sandbox;
mod scheduler;
mod secrets;
mod settings;
mod terminal;
mod terminal_agents;
mod unconfined;
mod webhooks;
mod worktree;
