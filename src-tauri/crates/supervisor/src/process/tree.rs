//! Finding and signalling everything that a child has started.

use rustix::process::{Pid, Signal, kill_process};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The descendants of `root`, by generation. Inside the sandbox orphans stay below its first process, so
/// a daemon that left its process group is found too.
fn generations(root: u32) -> Vec<Vec<u32>> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let children_of = |parents: &Vec<u32>| {
        let processes = system.processes().values();
        let children = processes.filter(|process| process.parent().is_some_and(|pid| parents.contains(&pid.as_u32())));
        Some(children.map(|process| process.pid().as_u32()).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    std::iter::successors(Some(vec![root]), children_of).collect()
}

/// Signals the tree under `root`, which the caller must not have reaped, from the given generation down.
pub fn signal(root: u32, from_generation: usize, signal: Signal) -> usize {
    let pids = generations(root).into_iter().skip(from_generation).flatten();
    pids.filter_map(|pid| Pid::from_raw(i32::try_from(pid).ok()?))
        .filter(|pid| kill_process(*pid, signal).is_ok())
        .count()
}

/// Signals every process in the session that `leader` began.
pub fn signal_session(leader: u32, signal: Signal) {
    let Ok(mut system) = System::new() else { return };
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let members = system.processes().values().filter(|it| it.session_id().is_some_and(|id| id.as_u32() == leader));
    for pid in members.filter_map(|process| Pid::from_raw(i32::try_from(process.pid().as_u32()).ok()?)) {
        let _ = kill_process(pid, signal);
    }
}
