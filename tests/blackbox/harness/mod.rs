mod console;
mod github;
mod repo;
mod run;
mod socket;
mod world;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use console::Console;
pub use github::GitHub;
pub use repo::Repo;
pub use run::{Output, Run};
use rustix::process::{Pid, Signal, kill_process};
pub use serde_json::{Value, json};
pub use socket::{Socket, base64, unbase64};
pub use world::World;

pub const WREN: &str = include_str!("../../fixtures/wren/wren.toml");

/// Generous, since it is only ever reached by a test that fails.
pub static LIMIT: LazyLock<Duration> =
    LazyLock::new(|| Duration::from_secs(setting("REEVE_TEST_PATIENCE").unwrap_or(300)));

pub fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

/// Waits until the probe finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < *LIMIT, "gave up waiting for {what}");
        std::thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_millis(200)));
    }
}

pub fn kill(pid: u64) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).unwrap();
}

/// The fields of `/proc/PID/stat` from the state on; none if the process has gone.
pub fn stat(pid: u64) -> Vec<String> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").into_iter().flat_map(|(_, fields)| fields.split(' ')).map(String::from).collect()
}

/// A child of the test's own, which ends with it.
pub struct Helper(pub std::process::Child);

impl Helper {
    pub fn is_alive(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not an array: {value}"))
}

/// One text field of each object in an array.
#[track_caller]
pub fn column<'a>(array: &'a Value, field: &str) -> Vec<&'a str> {
    items(array).iter().map(|item| text(&item[field])).collect()
}

#[track_caller]
pub fn id(record: &Value) -> &str {
    text(&record["id"])
}

#[track_caller]
pub fn assert_contains(whole: &str, part: &str) {
    assert!(whole.contains(part), "no {part:?} in:\n{whole}");
}
