//! Tests of the `reeve` binary from outside, with real git, SQLite, sandboxes and agents. Only the model is scripted.
//!
//! `cargo build -p reeve-cli && tests/offline cargo test -p reeve-tests [NAME]`

mod agents;
mod agents_setup;
mod bad_input;
mod cli;
mod console;
mod demo;
mod exactness;
mod gate;
mod harness;
mod landing;
mod lifecycle;
mod protocol;
mod repositories;
mod review;
mod sandbox;
mod settings;
mod terminal;
mod terminal_agents;
mod worktree;
