//! What a confined process can see and write, as a bubblewrap command line.
//!
//! The machine is visible but read-only. One working folder is writable. Reeve's data, with its socket and
//! the other worktrees, and the user's checkout are hidden; git's metadata is read-only.

mod home;
mod probe;
pub mod scope;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use probe::{Support, probe};
use reeve_contracts::Result;

use crate::process::Spec;

/// They name places that are hidden or read-only inside.
const DROPPED_VARIABLES: &[&str] = &[
    "CARGO_TARGET_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "REEVE_HOME",
    "SSH_AUTH_SOCK",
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
    /// What is really there, with writes kept in this folder.
    Overlay(PathBuf),
}

/// By where each appears. A path sorts before those below it, which is the order to mount them in.
type Mounts = BTreeMap<PathBuf, Mount>;

#[derive(Clone)]
pub struct Sandbox {
    support: Support,
    work: PathBuf,
    scratch: Option<PathBuf>,
    mounts: Mounts,
}

impl Sandbox {
    pub fn new(support: Support, work: &Path) -> Self {
        Self { support, work: work.into(), scratch: None, mounts: Mounts::new() }.writable(work)
    }

    pub fn work(&self) -> &Path {
        &self.work
    }

    /// Gives it a lasting `/tmp`, package caches of its own and a home folder that takes new files.
    /// One process at a time may use a scratch folder.
    pub fn scratch(self, folder: PathBuf) -> Self {
        Self { scratch: Some(folder), ..self }
    }

    pub fn hide(self, path: &Path) -> Self {
        self.mount(path, Mount::Hidden)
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

    pub(crate) fn wrap(self, spec: Spec, pty: bool) -> Result<Spec> {
        let mut mounts = Mounts::from([("/tmp".into(), Mount::Temporary), ("/run".into(), Mount::Hidden)]);
        // Both often live under /run: the resolver's settings, and the system itself on NixOS.
        for needed in std::fs::canonicalize("/etc/resolv.conf").into_iter().chain(["/run/current-system".into()]) {
            mounts.insert(needed.clone(), Mount::ReadOnly(needed));
        }
        let home = spec.env.home().filter(|home| home.parent().is_some());
        if let Some(home) = &home {
            home::hide_credentials(&mut mounts, home);
        }
        mounts.extend(self.mounts);
        if let Some(scratch) = &self.scratch {
            std::fs::create_dir_all(scratch.join("tmp"))?;
            mounts.insert("/tmp".into(), Mount::Writable(scratch.join("tmp")));
            if let Some(home) = &home {
                home::make_usable(&mut mounts, home, &spec.env, scratch, self.support.overlay)?;
            }
        }

        let mut args = words(&["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
        args.extend(mounts.iter().flat_map(|(target, mount)| mount_args(target, mount)));
        for (target, _) in mounts.iter().filter(|(path, mount)| matches!(mount, Mount::Hidden) && path.is_dir()) {
            args.extend(["--remount-ro".into(), target.into()]);
        }
        args.extend(words(&["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL", "--chdir"]));
        args.push(spec.cwd.clone().into());
        let mut program = self.support.bwrap.into_os_string();
        if pty {
            // Ctrl-C goes to the whole foreground group, and must reach the program but not end bubblewrap.
            args.splice(
                ..0,
                ["--ignore-signal=INT,QUIT".into(), std::mem::replace(&mut program, "/usr/bin/env".into())],
            );
            args.extend(words(&["--", "/usr/bin/env", "--default-signal=INT,QUIT"]));
            // bubblewrap misses a parent that dies while it is still mounting. This write fails if one has.
            args.extend(words(&["/bin/sh", "-c", r#"printf '\0' && exec "$@""#, "sh"]));
        } else {
            // bubblewrap's own first process asks to die with its parent only after it has started the program.
            // As that process, the shell has asked already, and goes on only once `process::spawn` has answered.
            let first = r#"printf '\0' && read -r _ && "$@"; exit $?"#;
            args.extend(words(&["--new-session", "--as-pid-1", "--", "/bin/sh", "-c", first, "sh"]));
        }
        args.push(spec.program);
        args.extend(spec.args);
        Ok(Spec { program, args, cwd: spec.cwd, env: spec.env.without(DROPPED_VARIABLES), sandbox: None })
    }
}

/// Whether a process may be in a sandbox, which is to say in a process namespace below ours. A sandbox hides
/// only its own supervisor's socket, so an agent of another data folder could find this one.
pub fn holds(pid: Option<i32>) -> bool {
    let depth = |process: &str| {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        Some(status.lines().find(|line| line.starts_with("NSpid:"))?.split_whitespace().count())
    };
    // A process of an outer namespace has no pid here.
    pid.is_some_and(|pid| pid != 0 && depth(&pid.to_string()) != depth("self"))
}

fn words(words: &[&str]) -> Vec<OsString> {
    words.iter().map(OsString::from).collect()
}

fn mount_args(target: &Path, mount: &Mount) -> Vec<OsString> {
    let at = OsString::from(target);
    match mount {
        Mount::ReadOnly(source) => vec!["--ro-bind-try".into(), source.into(), at],
        Mount::Writable(source) => vec!["--bind".into(), source.into(), at],
        Mount::Hidden if !target.exists() => Vec::new(),
        Mount::Hidden if !target.is_dir() => vec!["--dev-bind".into(), "/dev/null".into(), at],
        Mount::Hidden | Mount::Temporary => vec!["--tmpfs".into(), at],
        Mount::Symlink(to) => vec!["--symlink".into(), to.into(), at],
        Mount::Overlay(layer) => {
            let (upper, work) = (layer.join("upper").into(), layer.join("work").into());
            vec!["--overlay-src".into(), at.clone(), "--overlay".into(), upper, work, at]
        }
    }
}
