//! The user's home folder as a confined process sees it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::{Mount, Mounts};
use crate::basics::digest;
use crate::process::Env;

const CREDENTIALS: &[&str] = &[
    ".Xauthority",
    ".aws",
    ".azure",
    ".config/gcloud",
    ".config/gh",
    ".docker",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".password-store",
    ".ssh",
];

/// Each cache is the variable that moves it, where it is otherwise, and the folder within that.
const CACHES: &[(&str, &str, &str)] = &[
    ("XDG_CACHE_HOME", ".cache", ""),
    ("npm_config_cache", ".npm", ""),
    ("CARGO_HOME", ".cargo", "registry"),
    ("CARGO_HOME", ".cargo", "git"),
    ("GOPATH", "go", "pkg"),
    ("GRADLE_USER_HOME", ".gradle", ""),
    ("", ".m2", "repository"),
    ("", ".yarn", "berry"),
    ("BUN_INSTALL", ".bun", "install"),
    ("PNPM_HOME", ".local/share/pnpm", "store"),
];

pub fn hide_credentials(mounts: &mut Mounts, home: &Path) {
    let found = CREDENTIALS.iter().filter_map(|name| std::fs::canonicalize(home.join(name)).ok());
    mounts.extend(found.map(|path| (path, Mount::Hidden)));
}

/// Tools expect to write to their caches and to create files in the home folder. They may, but no write
/// reaches the real one: an edited package in a shared cache would run in the user's next build.
pub fn make_usable(mounts: &mut Mounts, home: &Path, env: &Env, scratch: &Path, overlay: bool) -> io::Result<()> {
    let mut mirrored = BTreeSet::from([home.to_path_buf()]);
    for (variable, default, within) in CACHES {
        let root = env.get(variable).map_or_else(|| home.join(default), PathBuf::from);
        // One that is not there yet is made in the temporary home folder.
        let Ok(root) = std::fs::canonicalize(root) else { continue };
        let cache = if within.is_empty() { root.clone() } else { root.join(within) };
        let layer = scratch.join("caches").join(&digest(cache.as_os_str().as_encoded_bytes())[..12]);
        std::fs::create_dir_all(layer.join("upper"))?;
        std::fs::create_dir_all(layer.join("work"))?;
        if !within.is_empty() {
            mirrored.insert(root);
        }
        let layered = overlay && cache.is_dir() && !cache.is_symlink() && !scratch.starts_with(&cache);
        mounts.insert(cache, if layered { Mount::Overlay(layer) } else { Mount::Writable(layer.join("upper")) });
    }
    for lasting in [".cache", ".npm", ".cargo"].into_iter().filter(|name| !home.join(name).exists()) {
        let private = scratch.join("caches").join(lasting);
        std::fs::create_dir_all(&private)?;
        mounts.insert(home.join(lasting), Mount::Writable(private));
    }
    mirrored.iter().try_for_each(|folder| mirror(mounts, folder))
}

/// Makes `folder` take new entries, while those that it has stay visible and read-only.
fn mirror(mounts: &mut Mounts, folder: &Path) -> io::Result<()> {
    mounts.insert(folder.into(), Mount::Temporary);
    for entry in std::fs::read_dir(folder)?.flatten() {
        let path = entry.path();
        let mount = match entry.file_type() {
            Ok(kind) if kind.is_symlink() => Mount::Symlink(std::fs::read_link(&path)?),
            // Cargo's locks and usage database are made afresh, since it must write to them.
            _ if [".package-cache", ".package-cache-mutate", ".global-cache"]
                .iter()
                .any(|name| path.ends_with(name)) =>
            {
                continue;
            }
            Ok(kind) if kind.is_dir() || kind.is_file() => Mount::ReadOnly(path.clone()),
            _ => continue,
        };
        mounts.entry(path).or_insert(mount);
    }
    Ok(())
}
