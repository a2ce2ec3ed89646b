//! Small jobs that need a process of their own. The supervisor starts its own binary for them, as
//! `reeve internal JOB ...`, which is no part of the public interface.
//! After an update, a supervisor that still runs starts the new binary for some: keep their arguments as they are.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::process::warden;
use crate::sandbox::bridge;
use crate::secrets::keyring;

pub const WORD: &str = "internal";

/// On Linux this names the running binary even after an update has replaced its file. It must be started
/// directly: in a child, which Landlock may keep from looking at the supervisor, `self` is still this binary.
pub fn program() -> PathBuf {
    match cfg!(target_os = "linux") {
        true => "/proc/self/exe".into(),
        false => installed_at(),
    }
}

/// The binary's path as it was at the first call. Once an update has replaced the file, Linux adds " (deleted)".
pub fn installed_at() -> PathBuf {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| std::env::current_exe().unwrap_or_else(|_| "reeve".into())).clone()
}

/// Does the job and gives its exit code, if this process was started for one.
pub fn internal_job() -> Option<i32> {
    let args: Vec<OsString> = std::env::args_os().skip(1).collect();
    let [word, job, first, rest @ ..] = args.as_slice() else { return None };
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build();
    let ended = match (word.to_str()?, job.to_str()?, rest) {
        (WORD, "mcp", []) => {
            runtime().and_then(|runtime| Box::leak(Box::new(runtime)).block_on(crate::mcp::serve(first.as_ref())))
        }
        (WORD, "keyring", []) => keyring::serve(first.to_str()?),
        (WORD, "warden", [program, args @ ..]) => {
            let supervisor = first.to_str()?.parse().ok()?;
            runtime()
                .and_then(|runtime| Box::leak(Box::new(runtime)).block_on(warden::guard(supervisor, program, args)))
        }
        (WORD, "bridge", [program, args @ ..]) => {
            runtime().and_then(|runtime| runtime.block_on(bridge::inside(first.as_ref(), program, args)))
        }
        _ => return None,
    };
    Some(ended.unwrap_or_else(|error| {
        eprintln!("{}{error}", rest.first().map(|program| format!("{}: ", program.display())).unwrap_or_default());
        127
    }))
}
