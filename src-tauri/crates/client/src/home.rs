use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Result};

pub(crate) const VARIABLE: &str = "REEVE_HOME";

/// The data folder of one installation. It exists, and its path is absolute.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// `REEVE_HOME`, or else the platform's data folder.
    pub fn locate() -> Result<Self> {
        if let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            return Self::at(path);
        }
        let folders = directories::ProjectDirs::from("", "", "Reeve").ok_or_else(|| {
            ApiError::new(ErrorCode::Storage, "There is no home folder to keep Reeve's data in.")
                .hint("Set REEVE_HOME to a folder of your own.")
        })?;
        Self::at(folders.data_local_dir())
    }

    /// Creates the folder, for its owner alone, if it is missing.
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let made = DirBuilder::new().recursive(true).mode(0o700).create(path).and_then(|()| path.canonicalize());
        made.map(Self).map_err(|error| unusable(path, &error))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

pub(crate) fn unusable(path: &Path, error: &std::io::Error) -> ApiError {
    ApiError::new(ErrorCode::Storage, format!("Cannot use {} as Reeve's data folder: {error}", path.display()))
        .hint("Set REEVE_HOME to a folder that you can write to.")
}
