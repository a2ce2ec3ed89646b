//! The supervisor's live children: in memory, to find an agent's tree, and on disk, for its successor.
//!
//! Invariant: a stored pid is signalled only if its start time and the boot still match.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use reeve_contracts::OperationId;
use rustix::process::Signal;

use super::{GRACE, Wrapping, tree};
use crate::basics::lock;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();
static MEMBERS: Mutex<Vec<Member>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub struct Member {
    pub pid: u32,
    pub wrapping: Wrapping,
    /// Set if this is the agent of an operation.
    pub agent_of: Option<OperationId>,
}

/// Takes the child off the roster when dropped.
pub struct Enrolled {
    pid: u32,
    file: Option<PathBuf>,
}

pub fn enrol(member: Member) -> Enrolled {
    let (pid, kind) = (member.pid, if member.wrapping == Wrapping::Plain { "plain" } else { "confined" });
    let file = FOLDER.get().zip(birth(pid)).map(|(folder, birth)| folder.join(format!("{kind}.{pid}.{birth}")));
    lock(&MEMBERS).push(member);
    Enrolled { pid, file: file.filter(|file| std::fs::File::create(file).is_ok()) }
}

impl Drop for Enrolled {
    fn drop(&mut self) {
        lock(&MEMBERS).retain(|member| member.pid != self.pid);
        self.file.iter().for_each(|file| drop(std::fs::remove_file(file)));
    }
}

pub fn members() -> Vec<Member> {
    lock(&MEMBERS).clone()
}

pub fn agent_of(operation: &OperationId) -> Option<u32> {
    lock(&MEMBERS).iter().find(|member| member.agent_of.as_ref() == Some(operation)).map(|member| member.pid)
}

/// Ends what an earlier supervisor left running, and says how many there were. From now on children are noted in `folder`.
pub(crate) async fn take_over(folder: &Path) -> usize {
    let files: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let noted = files.iter().filter_map(|file| {
        let (kind, rest) = file.file_name()?.to_str()?.split_once('.')?;
        let (pid, born) = rest.split_once('.')?;
        Some((kind == "plain", pid.parse::<u32>().ok()?, born))
    });
    let noted: Vec<_> = noted.collect();
    let alive = || noted.iter().filter(|(_, pid, born)| birth(*pid).as_deref() == Some(born));
    let gone = async || {
        let start = Instant::now();
        while alive().next().is_some() && start.elapsed() < GRACE {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let found = alive().count();
    for (_, pid, _) in alive().filter(|(plain, ..)| !plain) {
        tree::kill_below(*pid);
        tree::signal(*pid, 0, Signal::KILL);
    }
    // The rest is git, perhaps moving the user's files. It may finish; on SIGTERM it at least removes its locks.
    for signal in [Signal::TERM, Signal::KILL] {
        gone().await;
        for (_, pid, _) in alive() {
            tree::signal(*pid, 0, signal);
        }
    }
    files.iter().for_each(|file| drop(std::fs::remove_file(file)));
    let _ = FOLDER.set(folder.into());
    found
}

/// When a live process started, and in which boot. With its pid, that names it for good.
#[cfg(target_os = "linux")]
fn birth(pid: u32) -> Option<String> {
    static BOOT: LazyLock<String> =
        LazyLock::new(|| std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default());
    // sysinfo gives the start by the wall clock, which can be set.
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|state| *state != "Z")?;
    Some(format!("{}.{}", fields.nth(18)?, BOOT.trim()))
}

#[cfg(not(target_os = "linux"))]
fn birth(pid: u32) -> Option<String> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    static BOOT: LazyLock<String> = LazyLock::new(|| System::boot_time().map(|at| at.to_string()).unwrap_or_default());
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    Some(format!("{}.{}", system.process(pid)?.start_time(), *BOOT))
}
