//! The Hugging Face cache, laid out as that hub's own clients do, so that each finds what the other fetched.

use std::fs;
use std::path::{Path, PathBuf};

use reeve_contracts::Result;

use super::invalid;
use crate::folders::{read_regular, write_atomically};
use crate::process::Env;

pub struct Cache {
    pub root: PathBuf,
}

/// `HF_HOME`, or its default.
pub fn home(env: &Env) -> Option<PathBuf> {
    let usual = || folder(env, "XDG_CACHE_HOME").or_else(|| Some(folder(env, "HOME")?.join(".cache")));
    folder(env, "HF_HOME").or_else(|| Some(usual()?.join("huggingface")))
}

fn folder(env: &Env, variable: &str) -> Option<PathBuf> {
    let value = env.get(variable)?;
    Some(match (value.strip_prefix("~/"), env.get("HOME")) {
        (Some(rest), Some(home)) => Path::new(home).join(rest),
        _ => value.into(),
    })
}

impl Cache {
    pub fn of(env: &Env) -> Result<Self> {
        let root = folder(env, "HF_HUB_CACHE").or_else(|| Some(home(env)?.join("hub")));
        let unknown = || invalid("There is no folder to keep models in", "Set HF_HOME to an absolute path.");
        root.filter(|root| root.is_absolute()).map(|root| Self { root }).ok_or_else(unknown)
    }

    fn folder(&self, within: &str, repository: &str) -> PathBuf {
        self.root.join(within).join(format!("models--{}", repository.replace('/', "--")))
    }

    /// The files that have been fetched of the repository's main branch.
    pub fn snapshot(&self, repository: &str) -> Option<PathBuf> {
        let folder = self.folder("", repository);
        Some(folder.join("snapshots").join(read_regular(&folder.join("refs/main"))?.trim()))
    }

    pub fn blob(&self, repository: &str, hash: &str) -> PathBuf {
        self.folder("", repository).join("blobs").join(hash)
    }

    pub fn lock(&self, repository: &str, hash: &str) -> PathBuf {
        self.folder(".locks", repository).join(format!("{hash}.lock"))
    }

    /// Makes a blob a file of a commit, and that commit the main branch. Gives the commit's folder.
    pub fn link(&self, repository: &str, commit: &str, file: &str, hash: &str) -> Result<PathBuf> {
        let folder = self.folder("", repository);
        let snapshot = folder.join("snapshots").join(commit);
        let link = snapshot.join(file);
        fs::create_dir_all(link.parent().unwrap_or(&snapshot))?;
        fs::create_dir_all(folder.join("refs"))?;
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(format!("{}blobs/{hash}", "../".repeat(file.split('/').count() + 1)), link)?;
        write_atomically(&folder.join("refs/main"), commit.as_bytes())?;
        Ok(snapshot)
    }
}

/// Deletes a snapshot's file, and the blob behind it.
pub fn delete(file: &Path) -> Result<()> {
    let blob = file.canonicalize().ok().filter(|blob| blob.parent().is_some_and(|folder| folder.ends_with("blobs")));
    for path in blob.as_deref().into_iter().chain([file]) {
        match fs::remove_file(path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    Ok(())
}
