//! Where there is no process namespace, a warden stands between the supervisor and a child. It adopts the
//! child's orphans, and ends them all when the child or the supervisor goes, however that happens.

use std::ffi::OsString;
use std::time::Duration;

use rustix::process::{WaitOptions, getppid, wait};
use tokio::signal::unix::{SignalKind, signal};

use super::tree;

const LOOK_AT_PARENT: Duration = Duration::from_millis(100);

/// Returns the child's exit code.
pub(crate) async fn guard(supervisor: i32, program: &OsString, args: &[OsString]) -> std::io::Result<i32> {
    // In a terminal these reach the whole group, and are for the child alone.
    let _heard = [SignalKind::interrupt(), SignalKind::quit(), SignalKind::hangup()].map(signal);
    let mut terminate = signal(SignalKind::terminate())?;
    #[cfg(target_os = "linux")]
    {
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        mark::set()?;
    }
    let child = std::process::Command::new(program).args(args).spawn()?.id();
    let reaping = tokio::task::spawn_blocking(move || {
        while let Ok(Some((pid, status))) = rustix::io::retry_on_intr(|| wait(WaitOptions::empty())) {
            if pid.as_raw_pid() as u32 == child {
                return status.exit_status().unwrap_or_else(|| 128 + status.terminating_signal().unwrap_or(0));
            }
        }
        1
    });
    let orphaned = async {
        while getppid().is_some_and(|parent| parent.as_raw_pid() == supervisor) {
            tokio::time::sleep(LOOK_AT_PARENT).await;
        }
    };
    let code = tokio::select! {
        code = reaping => code.unwrap_or(1),
        () = orphaned => 137,
        _ = terminate.recv() => 143,
    };
    while tree::kill_below(std::process::id()) > 0 {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    Ok(code)
}

/// A mark that every descendant inherits and none can shed, even by killing its warden: a lower hard limit on
/// file locks, which Linux has not enforced since 2.4.
#[cfg(target_os = "linux")]
pub mod mark {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    fn own() -> u64 {
        getrlimit(Resource::Locks).maximum.unwrap_or(u32::MAX.into())
    }

    pub(super) fn set() -> std::io::Result<()> {
        let lower = Some(own().saturating_sub(1));
        Ok(setrlimit(Resource::Locks, Rlimit { current: lower, maximum: lower })?)
    }

    pub fn is_on(pid: i32) -> bool {
        let limits = std::fs::read_to_string(format!("/proc/{pid}/limits")).unwrap_or_default();
        let hard = limits.lines().find_map(|line| line.strip_prefix("Max file locks")?.split_whitespace().nth(1));
        hard.and_then(|hard| hard.parse::<u64>().ok()).is_some_and(|hard| hard < own())
    }
}
