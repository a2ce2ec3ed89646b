//! Gathering what bears on an agent's report: which files and programs exist, and what it was seen to run.

use std::path::Path;

use reeve_contracts::{EntryBody, Handoff, Operation, Result, Tool, ToolKind, ToolStatus};
use reeve_core::gate::claims::{Testimony, program};

use super::site::Site;
use crate::runtime;

/// Of the transcript's end, in pages of about 256 KiB.
const MAX_PAGES: usize = 32;

/// An earlier instance's report is about earlier work.
pub fn current(operation: &Operation) -> Option<&Handoff> {
    // In a factory, the one that made the change answers for it.
    if let Some(flow) = &operation.flow {
        let maker = flow.visits.iter().rev().find(|visit| visit.tools.contains(&Tool::Edit))?;
        return operation.handoffs.iter().find(|handoff| Some(&handoff.id) == maker.handoff.as_ref());
    }
    operation.handoffs.last().filter(|handoff| {
        !handoff.by_reeve && operation.instances.last().is_some_and(|last| last.id == handoff.instance)
    })
}

/// `paths` are those of the tree that would land.
pub fn gather(site: &Site, operation: &Operation, paths: &[String]) -> Result<Testimony> {
    let Some(handoff) = current(operation) else { return Ok(Testimony::default()) };
    let Some(report) = &handoff.report else {
        return Ok(Testimony { unreadable: handoff.problem.clone(), ..Testimony::default() });
    };
    let worktree = Path::new(&operation.worktree);
    let is_there = |cited: &&String| {
        paths.iter().any(|path| Path::new(path).starts_with(cited)) || worktree.join(cited).symlink_metadata().is_ok()
    };
    let is_installed = |name: &&str| {
        site.repo.env.find(name).is_some()
            || ["node_modules/.bin", ".venv/bin", "venv/bin"].iter().any(|bin| worktree.join(bin).join(name).exists())
    };
    let later =
        operation.change().map_or(0, |change| change.checkpoints.iter().filter(|it| it.at >= handoff.at).count());
    let mut testimony = Testimony {
        report: Some(report.clone()),
        stale: later > 1,
        missing_files: report.artifacts.iter().filter(|cited| !is_there(cited)).cloned().collect(),
        missing_programs: report
            .verifications
            .iter()
            .filter_map(|it| program(&it.command))
            .filter(|name| !is_installed(name))
            .map(String::from)
            .collect(),
        ..Testimony::default()
    };
    let reporter = operation.instances.iter().find(|instance| instance.id == handoff.instance);
    let runtime = reporter.and_then(|reporter| runtime::named(&reporter.runtime).ok());
    if report.verifications.is_empty() || !runtime.is_some_and(|runtime| runtime.capabilities().permissions) {
        return Ok(testimony);
    }
    let (tools, mut before) = (testimony.tools.insert(Default::default()), None);
    for _ in 0..MAX_PAGES {
        let page = site.supervisor.transcripts.before(&operation.id, before)?;
        for entry in page.entries.into_iter().rev() {
            if let EntryBody::Tool {
                tool,
                name,
                summary,
                status: status @ (ToolStatus::Done | ToolStatus::Failed),
                ..
            } = entry.body
            {
                if tool == ToolKind::Command {
                    // Each vendor, and each model, has its own name for it.
                    tools.extend(["bash", "shell", "exec", "exec_command"].map(String::from));
                    testimony.commands.push((summary, status == ToolStatus::Done));
                }
                tools.insert(name);
            }
        }
        if *before.insert(page.start) == 0 {
            break;
        }
    }
    testimony.commands.reverse();
    Ok(testimony)
}
