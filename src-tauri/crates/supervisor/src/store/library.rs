//! Reading and writing the versions of factories, and drafts.

use reeve_contracts::{ApiError, ErrorCode, Event, FactoryDraft, FactoryVersion, OperationId, Result};
use serde_json::to_string;

use super::Tx;
use super::records::only;
use crate::secrets::mask;

impl Tx<'_> {
    /// Newest first.
    pub fn factory_versions(&self, name: &str, limit: u32) -> Result<Vec<FactoryVersion>> {
        self.bodies("SELECT body FROM factory_versions WHERE name = ? ORDER BY version DESC LIMIT ?", (name, limit))
    }

    pub fn factory_version(&self, name: &str, version: u64) -> Result<(FactoryVersion, String)> {
        let sql = "SELECT body, text FROM factory_versions WHERE name = ? AND version = ?";
        let key = (name, i64::try_from(version).unwrap_or(i64::MAX));
        let (body, text): (String, String) =
            self.rows(sql, key, |row| Ok((row.get(0)?, row.get(1)?)))?.pop().ok_or_else(|| {
                ApiError::new(ErrorCode::NotFound, format!("Factory {name:?} has no version {version}"))
                    .hint("`reeve factory history NAME` lists its versions.")
            })?;
        Ok((serde_json::from_str(&body)?, text))
    }

    pub fn add_factory_version(&mut self, version: &FactoryVersion, text: &str) -> Result<()> {
        let row = (&version.name, version.version as i64, to_string(version)?, text);
        self.execute("INSERT INTO factory_versions VALUES (?, ?, ?, ?)", row)?;
        self.journal(None, &Event::FactorySaved { version: version.clone() }).map(drop)
    }

    pub fn has_imported_from(&self, keyid: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM factory_versions WHERE body ->> 'signer' = ? LIMIT 1";
        Ok(!self.rows(sql, [keyid], |_| Ok(()))?.is_empty())
    }

    /// Newest first.
    pub fn factory_drafts(&self) -> Result<Vec<FactoryDraft>> {
        self.bodies("SELECT body FROM factory_drafts ORDER BY rowid DESC", ())
    }

    /// By its id, or a unique prefix of it.
    pub fn factory_draft(&self, id: &OperationId) -> Result<FactoryDraft> {
        let sql =
            "SELECT body FROM factory_drafts WHERE ?1 != '' AND operation >= ?1 AND operation < ?1 || '~' LIMIT 2";
        only(self.bodies(sql, [id.as_str().to_ascii_lowercase()])?, "draft", id.as_str(), "factory drafts")
    }

    pub fn save_factory_draft(&mut self, draft: FactoryDraft) -> Result<FactoryDraft> {
        let draft = mask::record(draft);
        let sql = "INSERT INTO factory_drafts VALUES (?1, ?2) ON CONFLICT (operation) DO UPDATE SET body = ?2";
        self.execute(sql, (draft.operation.as_str(), to_string(&draft)?))?;
        self.journal(None, &Event::DraftChanged { draft: draft.operation.clone(), status: Some(draft.status) })?;
        Ok(draft)
    }

    pub fn remove_factory_draft(&mut self, id: &OperationId) -> Result<()> {
        self.execute("DELETE FROM factory_drafts WHERE operation = ?", [id.as_str()])?;
        self.journal(None, &Event::DraftChanged { draft: id.clone(), status: None }).map(drop)
    }
}
