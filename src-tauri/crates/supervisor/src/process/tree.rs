//! Finding, signalling and weighing everything that a child has started.

use std::collections::{HashMap, HashSet};

use rustix::process::{Pid, Signal, kill_process};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// A process that forks faster than it can be stopped must not hold the supervisor for ever.
const MAX_SWEEPS: usize = 50;

/// The machine's live processes at one moment.
#[derive(Default)]
pub struct Census {
    children: HashMap<u32, Vec<u32>>,
    memory: HashMap<u32, u64>,
}

fn look(kind: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, kind.without_tasks());
    Some(system)
}

impl Census {
    pub fn take() -> Self {
        Self::with(ProcessRefreshKind::nothing())
    }

    pub fn weighed() -> Self {
        Self::with(ProcessRefreshKind::nothing().with_memory())
    }

    fn with(kind: ProcessRefreshKind) -> Self {
        let (mut census, system) = (Self::default(), look(kind));
        for (pid, process) in system.iter().flat_map(System::processes) {
            if let Some(parent) = process.parent().filter(|_| process.status() != ProcessStatus::Zombie) {
                census.children.entry(parent.as_u32()).or_default().push(pid.as_u32());
                census.memory.insert(pid.as_u32(), process.memory());
            }
        }
        census
    }

    /// The tree under `root`, parents first, from the given generation down. A sandbox or a warden keeps
    /// orphans below itself, so a daemon that left its process group is found too.
    pub fn tree(&self, root: u32, from_generation: usize) -> Vec<u32> {
        let children_of = |parents: &Vec<u32>| {
            let children = parents.iter().filter_map(|parent| self.children.get(parent)).flatten().copied();
            Some(children.collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        std::iter::successors(Some(vec![root]), children_of).skip(from_generation).flatten().collect()
    }

    /// Resident bytes. What the processes share is counted once for each.
    pub fn memory(&self, pids: &[u32]) -> u64 {
        pids.iter().filter_map(|pid| self.memory.get(pid)).sum()
    }
}

fn send(pid: u32, signal: Signal) -> bool {
    i32::try_from(pid).ok().and_then(Pid::from_raw).is_some_and(|pid| kill_process(pid, signal).is_ok())
}

/// Signals the tree under `root`, which the caller must not have reaped, from the given generation down.
pub fn signal(root: u32, from_generation: usize, signal: Signal) -> usize {
    Census::take().tree(root, from_generation).into_iter().filter(|pid| send(*pid, signal)).count()
}

/// Stops all that is below `root`. It looks again until nothing is new, since a process can fork meanwhile.
pub fn freeze(root: u32) {
    let mut stopped = HashSet::new();
    for _ in 0..MAX_SWEEPS {
        let tree = Census::take().tree(root, 1);
        if tree.into_iter().filter(|pid| stopped.insert(*pid) && send(*pid, Signal::STOP)).count() == 0 {
            return;
        }
    }
}

/// Children first, so that no shell sees a job of its own stopped.
pub fn thaw(root: u32) {
    for pid in Census::take().tree(root, 1).into_iter().rev() {
        send(pid, Signal::CONT);
    }
}

/// Kills all that is below `root`. Frozen first, none of it can fork out of reach.
pub fn kill_below(root: u32) -> usize {
    freeze(root);
    signal(root, 1, Signal::KILL)
}

/// Signals every process in the session that `leader` began.
pub fn signal_session(leader: u32, signal: Signal) {
    let system = look(ProcessRefreshKind::nothing());
    let members = system.iter().flat_map(System::processes);
    for (pid, _) in members.filter(|(_, it)| it.session_id().is_some_and(|id| id.as_u32() == leader)) {
        send(pid.as_u32(), signal);
    }
}

/// Whether a git command is at work in the folder.
pub fn has_git_in(folder: &std::path::Path) -> bool {
    let system = look(ProcessRefreshKind::nothing().with_cwd(sysinfo::UpdateKind::Always));
    system
        .iter()
        .flat_map(System::processes)
        .any(|(_, it)| it.name() == "git" && it.cwd().is_some_and(|cwd| cwd.starts_with(folder)))
}

pub fn free_memory() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    system.available_memory()
}
