//! Content-addressed files: logs of checks, and attachments.

use std::path::PathBuf;

use reeve_contracts::{ApiError, ArtifactId, ErrorCode, Result};

use crate::basics::digest;
use crate::folders::write_atomically;

pub const MAX_BYTES: usize = 10 << 20;

pub struct Artifacts(pub PathBuf);

impl Artifacts {
    pub fn put(&self, content: &[u8]) -> Result<ArtifactId> {
        if content.len() > MAX_BYTES {
            return Err(ApiError::new(ErrorCode::TooLarge, "An attachment can have at most 10 MiB")
                .hint("Put a larger file in the repository, and name it in the text."));
        }
        let id = digest(content);
        write_atomically(&self.0.join(&id), content)?;
        Ok(ArtifactId(id))
    }

    /// Removes the oldest until the rest fit.
    pub fn expire(&self, limit: u64) -> Result<()> {
        let described = |entry: std::fs::DirEntry| {
            let found = entry.metadata().ok()?;
            Some((std::cmp::Reverse(found.modified().ok()?), found.len(), entry.path()))
        };
        let mut files: Vec<_> = std::fs::read_dir(&self.0)?.flatten().filter_map(described).collect();
        files.sort();
        let mut total = 0;
        for (_, size, path) in files {
            total += size;
            if total > limit {
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    pub fn get(&self, id: &ArtifactId) -> Result<Vec<u8>> {
        let path = self.0.join(id.as_str());
        if !id.0.bytes().all(|digit| digit.is_ascii_hexdigit()) || !path.is_file() {
            return Err(ApiError::new(ErrorCode::NotFound, format!("There is no artifact {:?}", id.as_str()))
                .hint("It may have expired. Attach the file again; or, for a check's output, run the checks again."));
        }
        let content = std::fs::read(path)?;
        if digest(&content) != id.0 {
            return Err(ApiError::new(ErrorCode::CorruptArtifact, "The stored file no longer matches its digest")
                .hint("The change itself is safe. For a check's output, run the checks again."));
        }
        Ok(content)
    }
}
