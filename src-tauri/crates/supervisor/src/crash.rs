//! Crash points: places at which a test can have the supervisor killed. A release build has none.

/// With `REEVE_CRASH_LOG=FILE`, the name is appended to the file. With `REEVE_CRASH_AT=NAME` or `NAME:N`, the
/// process kills itself when it gets here, or gets here for the Nth time.
#[cfg(debug_assertions)]
pub fn point(kind: &str, step: &str) {
    use std::io::Write;
    use std::sync::atomic::{AtomicU32, Ordering};

    use rustix::process::{Signal, getpid, kill_process};

    static PASSED: AtomicU32 = AtomicU32::new(0);
    let name = format!("{kind}.{step}");
    if let Some(log) = std::env::var_os("REEVE_CRASH_LOG") {
        let file = std::fs::File::options().create(true).append(true).open(log);
        let _ = file.and_then(|mut file| file.write_all(format!("{name}\n").as_bytes()));
    }
    let Ok(wanted) = std::env::var("REEVE_CRASH_AT") else { return };
    let (wanted, nth) = wanted.split_once(':').unwrap_or((&wanted, "1"));
    if wanted == name && nth.parse() == Ok(PASSED.fetch_add(1, Ordering::Relaxed) + 1) {
        let _ = kill_process(getpid(), Signal::KILL);
    }
}

#[cfg(not(debug_assertions))]
#[inline(always)]
pub fn point(_: &str, _: &str) {}
