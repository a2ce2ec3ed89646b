//! Tests of the `reeve` binary from outside, with real git, SQLite, sandboxes and agents. Only the model is scripted.
//!
//! `cargo build -p reeve-cli && tests/offline cargo test -p reeve-tests [NAME]`

mod access;
mod acp;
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
mod database;
mod demo;
mod evidence;
mod exactness;
mod gate;
mod harness;
mod landing;
mod lifecycle;
mod load;
mod protocol;
mod queue;
mod receipts;
mod recovery;
mod repositories;
mod review;
mod runtimes;
mod sandbox;
mod scheduler;
mod secrets;
mod settings;
mod terminal;
mod terminal_agents;
mod unconfined;
mod worktree;
