//! What a confined process can see and write.
//!
//! The machine is visible but read-only. One working folder is writable. Reeve's data, with its socket and
//! the other worktrees, and the user's checkout are hidden; git's metadata is read-only. bubblewrap enforces
//! that on Linux, and Seatbelt on macOS. With neither, a process still gets a warden, which ends its tree.

pub mod bridge;
mod bubblewrap;
mod explain;
pub mod grants;
mod home;
mod probe;
pub mod scope;
mod seatbelt;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use home::is_shaped_by;
pub(crate) use probe::{Support, probe};
use reeve_contracts::{OperationId, Result};

use crate::internal;
use crate::process::{Spec, Wrapping, roster, tree};

/// They name places that are hidden or read-only inside.
const DROPPED_VARIABLES: &[&str] = &[
    "CARGO_TARGET_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "REEVE_HOME",
    "TMPDIR",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
];

#[derive(Clone)]
enum Mount {
    ReadOnly(PathBuf),
    Writable(PathBuf),
    /// Empty and read-only, apart from what is mounted below it.
    Hidden,
    /// Empty and writable; gone with the process.
    Temporary,
    Symlink(PathBuf),
    /// These folders, the lowest first, with writes kept in the last one's `upper`.
    Overlay(Vec<PathBuf>, PathBuf),
}

/// By where each appears. A path sorts before those below it, which is the order to mount them in.
type Mounts = BTreeMap<PathBuf, Mount>;

#[derive(Clone)]
pub struct Sandbox {
    support: Support,
    work: PathBuf,
    scratch: Option<PathBuf>,
    /// An earlier scratch folder, whose caches show through.
    below: Option<PathBuf>,
    mounts: Mounts,
    /// What no grant opens for writing.
    sealed: Vec<PathBuf>,
    offline: bool,
    /// The folder of the sockets through which an offline agent reaches its model.
    bridge: Option<PathBuf>,
    pub agent_of: Option<OperationId>,
}

impl Sandbox {
    pub fn new(support: Support, work: &Path) -> Self {
        let (mounts, sealed) = Default::default();
        Self {
            support,
            work: work.into(),
            scratch: None,
            below: None,
            mounts,
            sealed,
            offline: false,
            bridge: None,
            agent_of: None,
        }
        .writable(work)
    }

    pub fn work(&self) -> &Path {
        &self.work
    }

    pub fn is_offline(&self) -> bool {
        self.offline
    }

    pub fn confines(&self) -> bool {
        !matches!(self.support, Support::None)
    }

    /// Whether a folder can be made to appear in another place.
    pub fn can_mount(&self) -> bool {
        matches!(self.support, Support::Bubblewrap { .. })
    }

    pub fn wrapping(&self) -> Wrapping {
        if self.can_mount() { Wrapping::Bubblewrap } else { Wrapping::Warden }
    }

    /// Gives it a lasting `/tmp`, package caches of its own and a home folder that takes new files.
    /// One process at a time may use a scratch folder.
    pub fn scratch(self, folder: PathBuf) -> Self {
        Self { scratch: Some(folder), ..self }
    }

    pub fn caches_over(self, below: Option<PathBuf>) -> Self {
        Self { below, ..self }
    }

    pub fn can_layer(&self) -> bool {
        matches!(self.support, Support::Bubblewrap { overlay: true, .. })
    }

    /// The folder as it is, with writes kept in `layer`, which has the folders `upper` and `work`.
    pub fn layered(self, path: &Path, layer: PathBuf) -> Self {
        self.mount(path, Mount::Overlay(vec![path.into()], layer))
    }

    /// What starts in it is this operation's agent, to be paused and weighed.
    pub fn for_agent(self, operation: &OperationId) -> Self {
        Self { agent_of: Some(operation.clone()), ..self }
    }

    pub fn hide(self, path: &Path) -> Self {
        self.mount(path, Mount::Hidden)
    }

    pub fn seal(mut self, path: &Path) -> Self {
        self.sealed.push(path.into());
        self
    }

    /// Empty and writable, and never on disk.
    pub fn temporary(self, path: &Path) -> Self {
        self.mount(path, Mount::Temporary)
    }

    /// Passed over if it does not exist.
    pub fn read_only(self, path: &Path) -> Self {
        self.read_only_at(path, path)
    }

    pub fn read_only_at(self, source: &Path, target: &Path) -> Self {
        self.mount(target, Mount::ReadOnly(source.into()))
    }

    pub fn writable(self, path: &Path) -> Self {
        self.writable_at(path, path)
    }

    /// A target that does not exist must be below a writable or hidden folder, or in the home folder.
    pub fn writable_at(self, source: &Path, target: &Path) -> Self {
        self.mount(target, Mount::Writable(source.into()))
    }

    fn mount(mut self, target: &Path, mount: Mount) -> Self {
        self.mounts.insert(target.into(), mount);
        self
    }

    /// The same, with the sandbox folded into the command line.
    pub(crate) fn wrap(self, spec: Spec, pty: bool) -> Result<Spec> {
        let mut mounts = home::credentials(&spec.env);
        mounts.extend(self.mounts.clone());
        let mut spec = Spec { sandbox: None, ..spec };
        let is_hidden = |path: &str| {
            !matches!(mounts.get(&home::real(path.as_ref())), Some(Mount::ReadOnly(_) | Mount::Writable(_)))
        };
        if spec.env.get("SSH_AUTH_SOCK").is_some_and(is_hidden) {
            spec.env = spec.env.without(&["SSH_AUTH_SOCK"]);
        }
        let mut spec = match &self.support {
            Support::Bubblewrap { program, overlay, .. } => {
                bubblewrap::wrap(&self, program, *overlay, mounts, spec, pty)?
            }
            Support::Seatbelt => with_warden(seatbelt::wrap(&self, mounts, spec)?),
            Support::None => with_warden(spec),
        };
        // Seatbelt has pointed this one at the scratch folder.
        let moved =
            matches!(self.support, Support::Seatbelt).then(|| spec.env.get("TMPDIR").map(String::from)).flatten();
        spec.env = moved.into_iter().fold(spec.env.without(DROPPED_VARIABLES), |env, temp| env.with("TMPDIR", temp));
        Ok(spec)
    }
}

fn with_warden(spec: Spec) -> Spec {
    spec.under(internal::program(), words(&[internal::WORD, "warden", &std::process::id().to_string()]))
}

/// Whether a process may be an agent's, or run an agent's code. A sandbox hides only its own supervisor's
/// socket, and without a sandbox nothing does.
pub fn holds(pid: Option<i32>) -> bool {
    // A process of an outer namespace has no pid here.
    let Some(pid) = pid.filter(|pid| *pid != 0) else { return false };
    #[cfg(target_os = "linux")]
    {
        let depth = |process: &str| {
            let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
            Some(status.lines().find(|line| line.starts_with("NSpid:"))?.split_whitespace().count())
        };
        if depth(&pid.to_string()) != depth("self") || crate::process::warden::mark::is_on(pid) {
            return true;
        }
    }
    let wardens: Vec<_> = roster::members().into_iter().filter(|member| member.wrapping == Wrapping::Warden).collect();
    !wardens.is_empty() && {
        let census = tree::Census::take();
        wardens.iter().any(|warden| census.tree(warden.pid, 0).contains(&pid.unsigned_abs()))
    }
}

fn words(words: &[&str]) -> Vec<OsString> {
    words.iter().map(OsString::from).collect()
}
