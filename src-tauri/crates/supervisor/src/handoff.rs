//! How an agent reports: by writing the file `$REEVE_HANDOFF`, itself or through its MCP server. The supervisor
//! reads it when the turn has ended.

use std::path::Path;

use reeve_contracts::{Handoff, HandoffOutcome, HandoffReport, HandoffStatus, Instance};

use crate::basics::{new_id, now};
use crate::folders::read_regular;

pub const VARIABLE: &str = "REEVE_HANDOFF";
/// In a factory, the variables that name the agent's role and step.
pub const ROLE: &str = "REEVE_ROLE";
pub const STEP: &str = "REEVE_STEP";
pub const SERVER: &str = "reeve";
pub const TOOL: &str = "submit_handoff";

/// `None` if the agent made no report.
pub fn collect(file: &Path, instance: &Instance, worktree: &str) -> Option<Handoff> {
    file.symlink_metadata().ok()?;
    let text = read_regular(file).ok_or_else(|| "it is not a plain file of at most 256 KiB".to_owned());
    Some(of(instance, text.and_then(|text| reeve_core::handoff::parse(&text, worktree))))
}

pub fn of(instance: &Instance, report: Result<HandoffReport, String>) -> Handoff {
    let status = match &report {
        Ok(report) if report.outcome == HandoffOutcome::Blocked => HandoffStatus::Blocked,
        Ok(_) => HandoffStatus::Accepted,
        Err(_) => HandoffStatus::Rejected,
    };
    Handoff {
        id: new_id(),
        status,
        instance: instance.id.clone(),
        problem: report.clone().err(),
        report: report.ok(),
        at: now(),
        from: instance.profile.clone(),
        step: instance.step.clone(),
        role: instance.role.clone(),
        ..Handoff::default()
    }
}
