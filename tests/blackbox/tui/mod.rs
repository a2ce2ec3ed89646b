//! `reeve tui`.
