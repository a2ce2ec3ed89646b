//! Which paths the file tools may touch.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

/// What usually holds a secret, or lets a write run code.
pub const SENSITIVE: &[&str] = &[
    "**/.env",
    "**/.env.*",
    "**/.envrc",
    "**/*.pem",
    "**/*.key",
    "**/*.p12",
    "**/*.pfx",
    "**/*.keystore",
    "**/id_rsa",
    "**/id_ecdsa",
    "**/id_ed25519",
    "**/.netrc",
    "**/.npmrc",
    "**/.pypirc",
    "**/.git-credentials",
    "**/credentials.json",
    "**/.aws/**",
    "**/.ssh/**",
    "**/.git",
    "**/.git/**",
];
const TEMPLATES: &[&str] = &["example", "sample", "template", "dist"];

#[derive(Clone)]
pub struct Worktree {
    /// Like the others, it has no link in it.
    pub root: PathBuf,
    /// These two can be read, and not written.
    pub outputs: PathBuf,
    pub skills: Vec<PathBuf>,
}

impl Worktree {
    pub fn writable(&self, path: impl AsRef<Path>) -> Result<PathBuf, String> {
        self.within(path.as_ref(), |real| real.starts_with(&self.root))
    }

    pub fn readable(&self, path: impl AsRef<Path>) -> Result<PathBuf, String> {
        let mut folders = [&self.root, &self.outputs].into_iter().chain(&self.skills);
        self.within(path.as_ref(), |real| folders.any(|folder| real.starts_with(folder)))
    }

    /// Where the path really leads. Its end need not exist.
    fn within(&self, path: &Path, is_inside: impl FnOnce(&Path) -> bool) -> Result<PathBuf, String> {
        let (mut real, name) = (self.root.clone(), path.display());
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                part => real.push(part),
            }
            if real.is_symlink() {
                real = real.canonicalize().map_err(|error| format!("{name} is a broken link: {error}"))?;
            }
        }
        match is_inside(&real) {
            true => Ok(real),
            false => Err(format!("{name} leads outside the worktree, {}.", self.root.display())),
        }
    }

    /// As the model is told of it.
    pub fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }

    pub fn is_sensitive(&self, path: impl AsRef<Path>) -> bool {
        static PATTERNS: LazyLock<GlobSet> = LazyLock::new(|| {
            let glob = |it: &&str| GlobBuilder::new(it).literal_separator(true).build().ok();
            GlobSet::new(SENSITIVE.iter().filter_map(glob)).unwrap_or_default()
        });
        let path = path.as_ref();
        // Some file systems ignore case.
        let name = self.name(path).to_lowercase();
        PATTERNS.is_match(&name) && !path.extension().is_some_and(|end| TEMPLATES.iter().any(|it| end == *it))
    }

    /// A file that goes to the model unasked, which a repository must not be able to point at a secret.
    pub fn harmless(&self, path: &Path) -> Option<PathBuf> {
        self.writable(path).ok().filter(|real| !self.is_sensitive(real))
    }
}
