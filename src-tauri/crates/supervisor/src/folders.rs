//! Where things live in the data folder.

use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use reeve_contracts::{OperationId, WorkspaceId};

use rustix::fs::{Mode, OFlags};

use crate::basics::new_id;

#[derive(Clone)]
pub struct Folders {
    pub root: PathBuf,
}

impl Folders {
    pub fn create(root: &Path) -> io::Result<Self> {
        let folders = Self { root: std::fs::canonicalize(root)? };
        // Nothing in it outlives the supervisor that made it. The spares' names will be used again.
        let _ = std::fs::rename(folders.temp().join("spares"), folders.temp().join(new_id::<String>()));
        remove_in_background(folders.temp());
        for folder in
            [folders.temp(), folders.logs(), folders.artifacts(), folders.processes(), folders.root.join("workspaces")]
        {
            std::fs::create_dir_all(folder)?;
        }
        Ok(folders)
    }

    pub fn database(&self) -> PathBuf {
        self.root.join("reeve.db")
    }

    pub fn journal_head(&self) -> PathBuf {
        self.root.join("journal.head")
    }

    pub fn backups(&self) -> PathBuf {
        self.root.join("backups")
    }

    pub fn reserve(&self) -> PathBuf {
        self.root.join("reserve")
    }

    pub fn processes(&self) -> PathBuf {
        self.root.join("processes")
    }

    pub fn free_bytes(&self) -> u64 {
        rustix::fs::statvfs(&self.root).map_or(0, |found| found.f_bavail.saturating_mul(found.f_frsize))
    }

    pub fn settings(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    pub fn factories(&self) -> PathBuf {
        self.root.join("factories")
    }

    pub fn runtimes(&self) -> PathBuf {
        self.root.join("runtimes")
    }

    pub fn logs(&self) -> PathBuf {
        self.root.join("logs")
    }

    pub fn artifacts(&self) -> PathBuf {
        self.root.join("artifacts")
    }

    pub fn temp(&self) -> PathBuf {
        self.root.join("tmp")
    }

    pub fn memory(&self) -> PathBuf {
        self.root.join("memory")
    }

    pub fn demos(&self) -> PathBuf {
        self.root.join("demo")
    }

    pub fn private_policy(&self, workspace: &WorkspaceId) -> PathBuf {
        self.root.join("workspaces").join(format!("{workspace}.toml"))
    }

    pub fn worktrees(&self) -> PathBuf {
        self.root.join("worktrees")
    }

    pub fn worktree(&self, operation: &OperationId) -> PathBuf {
        self.worktrees().join(operation.as_str())
    }

    pub fn spare(&self, workspace: &WorkspaceId) -> PathBuf {
        self.temp().join("spares").join(workspace.as_str())
    }

    pub fn runs(&self) -> PathBuf {
        self.root.join("runs")
    }

    /// An operation's transcript, attachments, runtime state, scratch folders and archive.
    pub fn run(&self, operation: &OperationId) -> PathBuf {
        self.runs().join(operation.as_str())
    }
}

/// A folder that is removed when dropped, whatever a confined process left in it.
pub struct TempFolder(PathBuf);

impl TempFolder {
    pub fn within(parent: &Path) -> io::Result<Self> {
        let path = parent.join(new_id::<String>());
        std::fs::create_dir_all(&path)?;
        Ok(Self(path))
    }
}

impl std::ops::Deref for TempFolder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove_in_background(std::mem::take(&mut self.0));
    }
}

/// Empties a folder of what it holds now, and removes it unless it is in use again by then.
pub fn remove_in_background(folder: PathBuf) {
    let Ok(entries) = std::fs::read_dir(&folder) else { return };
    let entries: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    let keep = folder.ends_with("tmp");
    tokio::task::spawn_blocking(move || {
        let removed = entries.iter().try_for_each(|entry| remove(entry));
        if let Err(error) = removed.and_then(|()| if keep { Ok(()) } else { std::fs::remove_dir(&folder) }) {
            tracing::warn!("could not remove {}: {error}", folder.display());
        }
    });
}

/// Go's module cache and overlays leave folders that their owner must first be allowed into.
pub fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return std::fs::remove_file(path);
    }
    std::fs::remove_dir_all(path).or_else(|_| {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700))?;
        std::fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
        std::fs::remove_dir(path)
    })
}

/// Readers see the old content or the new, never a part.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    io::Write::write_all(&mut file, content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// The text of a regular file. It follows no final link, and never waits on a pipe.
pub fn read_regular(path: &Path) -> Option<String> {
    const MAX_FILE: u64 = 4 << 20;
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = std::fs::File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    file.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_FILE)?;
    let mut bytes = Vec::new();
    file.take(MAX_FILE).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
