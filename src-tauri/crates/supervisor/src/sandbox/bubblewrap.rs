//! A sandbox as a bubblewrap command line.

use std::ffi::OsString;
use std::path::Path;

use reeve_contracts::Result;

use super::{Mount, Mounts, Sandbox, home, words};
use crate::internal;
use crate::process::Spec;

const BRIDGE: &str = "/run/reeve/bridge";
const BINARY: &str = "/run/reeve/reeve";

pub fn wrap(sandbox: &Sandbox, bwrap: &Path, overlay: bool, own: Mounts, mut spec: Spec, pty: bool) -> Result<Spec> {
    let mut mounts = Mounts::from([("/tmp".into(), Mount::Temporary), ("/run".into(), Mount::Hidden)]);
    // Both often live under /run: the resolver's settings, and the system itself on NixOS.
    for needed in std::fs::canonicalize("/etc/resolv.conf").into_iter().chain(["/run/current-system".into()]) {
        mounts.insert(needed.clone(), Mount::ReadOnly(needed));
    }
    mounts.extend(own);
    if let Some(scratch) = &sandbox.scratch {
        std::fs::create_dir_all(scratch.join("tmp"))?;
        mounts.insert("/tmp".into(), Mount::Writable(scratch.join("tmp")));
        if let Some(home) = spec.env.home().filter(|home| home.parent().is_some()) {
            home::make_usable(&mut mounts, &home, &spec.env, (scratch, sandbox.below.as_deref()), overlay)?;
        }
    }
    // To hide something again would make it appear, empty, inside what is hidden already. This comes after the home
    // folder is filled, since that can bring a credential's parent back.
    let covered = |path: &Path| {
        let above = path.ancestors().skip(1).find_map(|above| mounts.get(above));
        matches!(above, Some(Mount::Hidden | Mount::Temporary))
    };
    let needless: Vec<_> = mounts
        .iter()
        .filter(|(path, mount)| matches!(mount, Mount::Hidden) && covered(path))
        .map(|(path, _)| path.clone())
        .collect();
    mounts.retain(|path, _| !needless.contains(path) || sandbox.mounts.contains_key(path));
    if let Some(sockets) = &sandbox.bridge {
        mounts.insert(BRIDGE.into(), Mount::ReadOnly(sockets.clone()));
        mounts.insert(BINARY.into(), Mount::ReadOnly(crate::internal::installed_at()));
        spec = spec.under(BINARY, words(&[internal::WORD, "bridge", BRIDGE]));
    }

    let mut args = words(&["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    args.extend(mounts.iter().flat_map(|(target, mount)| mount_args(target, mount)));
    for (target, _) in mounts.iter().filter(|(path, mount)| matches!(mount, Mount::Hidden) && path.is_dir()) {
        args.extend(["--remount-ro".into(), target.into()]);
    }
    args.extend(sandbox.offline.then(|| "--unshare-net".into()));
    args.extend(words(&["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL", "--chdir"]));
    args.push(spec.cwd.clone().into());
    if pty {
        // Ctrl-C goes to the whole foreground group, and must reach the program but not end bubblewrap.
        args.extend(words(&["--", "/usr/bin/env", "--default-signal=INT,QUIT"]));
        // bubblewrap misses a parent that dies while it is still mounting. This write fails if one has.
        args.extend(words(&["/bin/sh", "-c", r#"printf '\0' && exec "$@""#, "sh"]));
        return Ok(spec.under(bwrap, args).under("/usr/bin/env", words(&["--ignore-signal=INT,QUIT"])));
    }
    // bubblewrap's own first process asks to die with its parent only after it has started the program.
    // As that process, the shell has asked already, and goes on only once `process::spawn` has answered.
    let first = r#"printf '\0' && read -r _ && "$@"; exit $?"#;
    args.extend(words(&["--new-session", "--as-pid-1", "--", "/bin/sh", "-c", first, "sh"]));
    Ok(spec.under(bwrap, args))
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
        Mount::Overlay(lower, layer) => {
            let sources = lower.iter().flat_map(|folder| ["--overlay-src".into(), folder.into()]);
            sources.chain(["--overlay".into(), layer.join("upper").into(), layer.join("work").into(), at]).collect()
        }
    }
}
