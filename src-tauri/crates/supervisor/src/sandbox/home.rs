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
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".colima",
    ".config/doctl",
    ".config/git/credentials",
    ".config/glab-cli",
    ".config/hub",
    ".config/op",
    ".config/rclone",
    ".1password",
    ".docker",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".netrc",
    ".oci",
    ".orbstack",
    ".password-store",
    ".pypirc",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    "Library/Keychains",
];

/// Variables that put a credential or a socket elsewhere, each with what comes before the path and after it.
const MOVED: &[(&str, &str, &str)] = &[
    ("AWS_SHARED_CREDENTIALS_FILE", "", ""),
    ("AZURE_CONFIG_DIR", "", ""),
    ("CLOUDSDK_CONFIG", "", ""),
    ("DBUS_SESSION_BUS_ADDRESS", "unix:path=", ""),
    ("DOCKER_CONFIG", "", ""),
    ("DOCKER_HOST", "unix://", ""),
    ("GH_CONFIG_DIR", "", ""),
    ("GNUPGHOME", "", ""),
    ("GOOGLE_APPLICATION_CREDENTIALS", "", ""),
    ("KUBECONFIG", "", ""),
    ("SSH_AUTH_SOCK", "", ""),
    ("XDG_CONFIG_HOME", "", "/gcloud"),
    ("XDG_CONFIG_HOME", "", "/gh"),
    ("XDG_DATA_HOME", "", "/keyrings"),
    ("XDG_RUNTIME_DIR", "", "/bus"),
    ("XDG_RUNTIME_DIR", "", "/keyring"),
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

/// Whether the variable has a say in what is hidden or mounted.
pub fn is_shaped_by(name: &str) -> bool {
    MOVED.iter().chain(CACHES).any(|(variable, ..)| variable.eq_ignore_ascii_case(name))
}

/// With its links resolved, since a mount cannot be made on one.
pub fn real(path: &Path) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// The mounts that hide the user's credentials, and the sockets that stand for them.
pub fn credentials(env: &Env) -> Mounts {
    let home = env.home().filter(|home| home.parent().is_some());
    let usual = home.iter().flat_map(|home| CREDENTIALS.iter().map(|name| home.join(name)));
    let moved = MOVED.iter().filter_map(|(variable, before, after)| {
        let path = env.get(variable)?.strip_prefix(before)?.split([',', ':']).next()?;
        path.starts_with('/').then(|| PathBuf::from(format!("{path}{after}")))
    });
    let found = usual.chain(moved).filter_map(|path| std::fs::canonicalize(path).ok());
    // Such a variable can be set to /dev/null, or to the home folder itself.
    let found =
        found.filter(|path| !path.starts_with("/dev") && !home.as_ref().is_some_and(|home| home.starts_with(path)));
    found.map(|path| (path, Mount::Hidden)).collect()
}

/// Tools expect to write to their caches and to create files in the home folder. They may, but no write
/// reaches the real one: an edited package in a shared cache would run in the user's next build.
pub fn make_usable(
    mounts: &mut Mounts,
    home: &Path,
    env: &Env,
    (scratch, below): (&Path, Option<&Path>),
    overlay: bool,
) -> io::Result<()> {
    let earlier = |inner: &Path| below.map(|below| below.join("caches").join(inner)).filter(|folder| folder.is_dir());
    let layer_of = |name: &str| {
        let layer = scratch.join("caches").join(name);
        ["upper", "work"].iter().try_for_each(|part| std::fs::create_dir_all(layer.join(part))).map(|()| layer)
    };
    let mut mirrored = BTreeSet::from([home.to_path_buf()]);
    for (variable, default, within) in CACHES {
        let root = env.get(variable).map_or_else(|| home.join(default), PathBuf::from);
        // One that is not there yet is made in the temporary home folder.
        let Ok(root) = std::fs::canonicalize(root) else { continue };
        let cache = if within.is_empty() { root.clone() } else { root.join(within) };
        let name = &digest(cache.as_os_str().as_encoded_bytes())[..12];
        let layer = layer_of(name)?;
        if !within.is_empty() {
            mirrored.insert(root);
        }
        let layered = overlay && cache.is_dir() && !cache.is_symlink() && !scratch.starts_with(&cache);
        let lower: Vec<_> =
            layered.then(|| cache.clone()).into_iter().chain(earlier(&Path::new(name).join("upper"))).collect();
        // Unless the user has granted the real one.
        mounts.entry(cache).or_insert(if lower.is_empty() {
            Mount::Writable(layer.join("upper"))
        } else {
            Mount::Overlay(lower, layer)
        });
    }
    for lasting in [".cache", ".npm", ".cargo"].into_iter().filter(|name| !home.join(name).exists()) {
        let private = scratch.join("caches").join(lasting);
        std::fs::create_dir_all(&private)?;
        let mount = match earlier(lasting.as_ref()) {
            Some(earlier) => Mount::Overlay(vec![earlier], layer_of(lasting)?),
            None => Mount::Writable(private),
        };
        mounts.insert(home.join(lasting), mount);
    }
    mirrored.iter().try_for_each(|folder| mirror(mounts, folder))
}

/// Makes `folder` take new entries, while those that it has stay visible and read-only.
fn mirror(mounts: &mut Mounts, folder: &Path) -> io::Result<()> {
    if matches!(mounts.insert(folder.into(), Mount::Temporary), Some(Mount::Writable(_))) {
        mounts.insert(folder.into(), Mount::Writable(folder.into()));
        return Ok(());
    }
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
