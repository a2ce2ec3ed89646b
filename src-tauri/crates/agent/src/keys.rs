//! Keeps keys from the processes that the agent starts.

use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::config::Config;

/// A shorter key is a placeholder, and looking for it would find ordinary words.
const SHORTEST_KEY: usize = 12;

/// The environment of commands and MCP servers.
pub struct Environment {
    variables: Vec<(OsString, OsString)>,
    keys: Vec<String>,
}

impl Environment {
    /// Takes the keys out of this process's own environment too, which a child could otherwise read in `/proc`.
    pub fn without_keys(config: &Config) -> Self {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
        let keys: Vec<String> = config.keys().filter(|key| key.len() >= SHORTEST_KEY).map(String::from).collect();
        let (secret, variables): (Vec<_>, _) = std::env::vars_os().partition(|(name, value)| {
            config.withholds(&name.to_string_lossy()) || keys.iter().any(|key| value.to_string_lossy().contains(key))
        });
        secret.iter().for_each(|(name, _)| erase(name));
        Self { variables, keys }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(program);
        command.env_clear().envs(self.variables.iter().map(|(name, value)| (name, value))).kill_on_drop(true);
        command
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.iter().find(|(known, _)| known == name)?.1.to_str()
    }

    /// For what a tool found, such as a file that holds a key.
    pub fn redact(&self, text: String) -> String {
        self.keys.iter().fold(text, |text, key| text.replace(key, "[key]"))
    }
}

/// Removing a variable would leave its bytes where the kernel put them, which is what `/proc/PID/environ` shows.
#[allow(unsafe_code)]
fn erase(name: &OsStr) {
    let Ok(name) = CString::new(name.as_bytes()) else { return };
    // SAFETY: the value is a writable, terminated string. This runs during `initialize`, before any session,
    // when the only other thread at work is the one that reads stdin, which never looks at the environment.
    unsafe {
        let value = libc::getenv(name.as_ptr());
        if !value.is_null() {
            value.write_bytes(0, libc::strlen(value));
        }
    }
}
