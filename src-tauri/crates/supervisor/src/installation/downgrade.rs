//! Goes back to the copy of the database that was taken before its last migration.

use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Millis, Result};
use serde::Serialize;

use crate::basics::now;
use crate::folders::Folders;
use crate::store;

#[derive(Serialize)]
pub struct Downgrade {
    pub format: u32,
    pub backup: PathBuf,
    pub backed_up_at: Millis,
    /// Where the present database goes.
    pub kept: PathBuf,
}

impl Downgrade {
    /// Changes nothing.
    pub fn plan(home: &Path) -> Result<Self> {
        let folders = Folders { root: home.into() };
        let present = store::format_of(&folders.database()).unwrap_or(0);
        let copy = |format| folders.backups().join(format!("reeve-format-{format}.db"));
        let format = (1..present).rev().find(|format| copy(*format).is_file()).ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, "There is no copy of the database in an earlier format.")
                .hint("No upgrade has changed its format, so the version that you had before opens it as it is.")
        })?;
        let modified = copy(format).metadata()?.modified()?.duration_since(std::time::UNIX_EPOCH);
        Ok(Self {
            format,
            backup: copy(format),
            backed_up_at: modified.map_or(0, |since| since.as_millis() as Millis),
            kept: folders.backups().join(format!("reeve-before-downgrade-{}.db", now())),
        })
    }

    /// The caller holds the data folder's lock.
    pub fn carry_out(&self, home: &Path) -> Result<()> {
        store::replace(&Folders { root: home.into() }, &self.backup, &self.kept)
    }
}
