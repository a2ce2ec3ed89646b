//! Monorepos, long suites and shared services.

mod day;
mod payers;
mod postgres;
mod slots;
mod stand_in;
mod suites;

use crate::harness::*;

/// Each of a verdict's commands, as its name and its status.
fn statuses(run: &Value) -> Vec<String> {
    items(&run["verdict"]["checks"]).iter().map(|it| format!("{} {}", text(&it["name"]), text(&it["status"]))).collect()
}
