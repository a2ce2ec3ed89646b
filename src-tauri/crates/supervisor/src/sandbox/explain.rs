//! Telling from a failure's output that the sandbox caused it, and what to grant.

use std::path::Path;

use super::{Mount, Sandbox, home};
use crate::basics::tail;
use crate::process::Env;

const READ_BYTES: usize = 32 << 10;
const NO_NETWORK: &[&str] = &[
    "could not resolve",
    "connection refused",
    "couldn't connect",
    "eai_again",
    "econnrefused",
    "enetunreach",
    "enotfound",
    "name resolution",
    "network is unreachable",
];
const NO_ACCESS: &[&str] =
    &["no such file", "enoent", "permission denied", "not permitted", "cannot open", "can't cd", "not found"];

impl Sandbox {
    /// `whose` says where grants go, such as "the check".
    pub fn explain(&self, output: &[u8], env: &Env, whose: &str) -> Option<String> {
        if !self.confines() {
            return None;
        }
        let hidden = home::credentials(env).into_iter().chain(self.mounts.clone());
        let hidden: Vec<_> = hidden
            .filter(|(path, mount)| matches!(mount, Mount::Hidden) && path.exists() && !self.sealed.contains(path))
            .collect();
        let grant = |what: &str, key: &str| format!("The sandbox {what}. To allow it, give {whose} `{key}`.");
        tail(output, READ_BYTES).lines().rev().find_map(|line| {
            let lower = line.to_lowercase();
            let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
            let mut paths =
                line.split([' ', '\'', '"', '`', ':', '‘', '’', '(', ')', ',']).filter(|word| word.starts_with('/'));
            if says(&["read-only file system", "erofs"]) {
                let path = paths.next_back().unwrap_or("PATH");
                // Git's metadata is read-only by design, as agents are told.
                let sealed =
                    self.sealed.iter().any(|sealed| Path::new(path).starts_with(sealed)) || line.contains(".git");
                return (!sealed).then(|| grant(&format!("refused a write to {path}"), &format!("write = [{path:?}]")));
            }
            if says(&["docker.sock", "docker daemon"]) {
                return Some(grant(
                    "hides the Docker socket, which gives root on this machine",
                    r#"write = ["/run/docker.sock"]"#,
                ));
            }
            if says(&["permission denied (publickey", "host key verification failed"]) {
                return Some(grant("hides your SSH keys", r#"read = ["~/.ssh"]"#));
            }
            if self.offline && says(NO_NETWORK) {
                return Some(grant("has no network here", "network = true"));
            }
            let is_hidden = |path: &&str| hidden.iter().any(|(place, _)| Path::new(path).starts_with(place));
            let path = paths.find(is_hidden).filter(|path| says(NO_ACCESS) && Path::new(path).exists())?;
            Some(grant(&format!("hides {path}"), &format!("read = [{path:?}]")))
        })
    }
}
