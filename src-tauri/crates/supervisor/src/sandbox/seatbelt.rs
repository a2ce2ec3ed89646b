//! A sandbox as a Seatbelt profile, for macOS. Seatbelt allows and denies paths but cannot move them, so the
//! private temp folder and caches are reached through variables.

use std::ffi::OsString;

use reeve_contracts::Result;

use super::{Mount, Mounts, Sandbox};
use crate::process::Spec;

pub const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// Of two rules that match, the later one holds.
const BASE: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/ptmx") (regex #"^/dev/(tty|fd/)"))
(deny signal)
(allow signal (target same-sandbox))
(deny appleevent-send lsopen job-creation)
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
"#;
/// Reaching a visible folder inside a hidden one needs the metadata of those between.
const LAST: &str = "(allow file-read-metadata)\n";
const OFFLINE: &str = "(deny network-outbound (remote ip))\n";

const PRIVATE_FOLDERS: &[&str] = &[
    "TMPDIR",
    "XDG_CACHE_HOME",
    "npm_config_cache",
    "CARGO_HOME",
    "GOMODCACHE",
    "GOCACHE",
    "GRADLE_USER_HOME",
    "PIP_CACHE_DIR",
];

pub fn wrap(sandbox: &Sandbox, mut mounts: Mounts, mut spec: Spec) -> Result<Spec> {
    spec.env = spec.env.without(&["TMPDIR"]);
    if let Some(scratch) = &sandbox.scratch {
        mounts.insert(scratch.clone(), Mount::Writable(scratch.clone()));
        for variable in PRIVATE_FOLDERS {
            let folder = scratch.join(variable.to_lowercase());
            std::fs::create_dir_all(&folder)?;
            spec.env = spec.env.with(variable, folder.to_string_lossy());
        }
    }
    Ok(spec.under(PROGRAM, arguments(&mounts, sandbox.offline)))
}

/// Paths go in as parameters, so that no name can become part of the profile.
fn arguments(mounts: &Mounts, offline: bool) -> Vec<OsString> {
    let (mut profile, mut args) = (BASE.to_owned(), Vec::new());
    for (number, (path, mount)) in mounts.iter().enumerate() {
        let place = format!("(subpath (param \"P{number}\"))");
        profile += &match mount {
            Mount::Hidden => format!("(deny file-read* file-write* {place})\n"),
            Mount::ReadOnly(_) => format!("(allow file-read* {place})\n(deny file-write* {place})\n"),
            Mount::Writable(_) | Mount::Temporary => {
                format!(
                    "(allow file-read* file-write* {place})\n(allow network-outbound (remote unix-socket {place}))\n"
                )
            }
            Mount::Symlink(_) | Mount::Overlay(..) => continue,
        };
        let mut parameter = OsString::from(format!("P{number}="));
        parameter.push(path);
        args.extend(["-D".into(), parameter]);
    }
    args.extend(["-p".into(), (profile + LAST + if offline { OFFLINE } else { "" }).into()]);
    args
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worktree_is_opened_after_the_folder_that_hides_it_and_its_name_stays_a_name() {
        let work = r#"/data/wt") (allow default"#;
        let mounts = Mounts::from([(work.into(), Mount::Writable(work.into())), ("/data".into(), Mount::Hidden)]);
        let args: Vec<_> = arguments(&mounts, true).into_iter().map(|arg| arg.into_string().unwrap()).collect();
        assert_eq!(args[..5], ["-D", "P0=/data", "-D", &format!("P1={work}"), "-p"]);
        let at = |rule: &str| args[5].find(rule).unwrap();
        assert!(
            at(r#"(deny file-read* file-write* (subpath (param "P0")"#)
                < at(r#"(allow file-read* file-write* (subpath (param "P1")"#)
        );
        assert!(!args[5].contains("/data") && args[5].ends_with(OFFLINE));
    }
}
