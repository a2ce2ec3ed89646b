//! Project memory: sources, pages, search and changesets.
//!
//! Invariant: `knowledge.db` owns everything. The index, the code map and the Markdown tree are derived, and give
//! the same answers when they are deleted and built again. The crate has no clock, model or repository of its own:
//! times, embeddings and files' text are handed in.

pub mod cite;
pub mod code;
mod db;
pub mod files;
pub mod gate;
mod knowledge;
pub mod links;
pub mod pack;
mod search;
pub mod text;
pub mod tree;

use std::path::{Path, PathBuf};

pub use knowledge::{Knowledge, MAX_CITATIONS, Snapshot, TERM, is_summary, not_found, validate};
use reeve_contracts::{ApiError, MemoryPage, MemoryScope, Result};
use search::Index;
pub use search::{Query, RERANK_DEPTH, Unembedded, rerank, search};

pub const DAY: u64 = 24 * 60 * 60 * 1000;
const KNOWLEDGE: &str = "knowledge.db";
const INDEX: &str = "index.db";

/// One scope's knowledge, with its index.
pub struct Memory {
    pub knowledge: Knowledge,
    /// None for a draft, which is never on disk.
    folder: Option<PathBuf>,
    index: Option<Index>,
}

impl Memory {
    pub fn exists(folder: &Path) -> bool {
        folder.join(KNOWLEDGE).exists()
    }

    pub fn open(folder: &Path, scope: MemoryScope) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let knowledge = Knowledge::open(Some(&folder.join(KNOWLEDGE)), scope)?;
        // An index that is ahead of a backup can be told only before the next write. Its next use reports a failure.
        if folder.join(INDEX).exists() {
            drop(Index::open(Some(&folder.join(INDEX)), &knowledge));
        }
        Ok(Self { knowledge, folder: Some(folder.into()), index: None })
    }

    /// A run's uncommitted pages, to be searched beside the rest.
    pub fn draft(pages: &[MemoryPage]) -> Result<Self> {
        let knowledge = Knowledge::open(None, MemoryScope::Workspace)?;
        pages.iter().try_for_each(|page| knowledge.put_page(page))?;
        Ok(Self { knowledge, folder: None, index: None })
    }

    /// The index, having caught up with the knowledge. One that is missing, or is another's, is built anew.
    fn indexed(&mut self) -> Result<(&Knowledge, &mut Index)> {
        let path = self.folder.as_ref().map(|folder| folder.join(INDEX));
        let index = match self.index.take().filter(|_| path.as_ref().is_none_or(|path| path.exists())) {
            Some(index) => index,
            None => Index::open(path.as_deref(), &self.knowledge)?,
        };
        let index = self.index.insert(index);
        index.catch_up(&self.knowledge)?;
        Ok((&self.knowledge, index))
    }

    pub fn catch_up(&mut self) -> Result<()> {
        self.indexed().map(drop)
    }

    /// Deletes the index. Its next use builds it again.
    pub fn drop_index(&mut self) -> Result<()> {
        self.index = None;
        self.folder.iter().try_for_each(|folder| db::delete(&folder.join(INDEX)))
    }

    /// Gives back what searching has loaded.
    pub fn rest(&mut self) {
        self.index = None;
    }

    /// How many passages there are, and how many of them have a vector of this model's.
    pub fn passages(&mut self, model: Option<&str>) -> Result<(u64, u64)> {
        self.indexed()?.1.count(model)
    }

    /// The next passages after the one with the id `after` that have no vector of this model's.
    pub fn unembedded(&mut self, model: &str, after: i64, limit: u32) -> Result<Vec<Unembedded>> {
        let (knowledge, index) = self.indexed()?;
        index.unembedded(knowledge, model, after, limit)
    }

    pub fn add_vectors(&mut self, passages: &[Unembedded], vectors: &[Vec<f32>]) -> Result<()> {
        self.indexed()?.1.add_vectors(passages, vectors)
    }

    /// What is wrong with the knowledge or the index.
    pub fn verify(&mut self) -> Result<Vec<ApiError>> {
        let mut problems = self.knowledge.verify()?;
        // What is on the disk counts, and not what was cached.
        self.rest();
        problems.extend(self.indexed().and_then(|(knowledge, index)| index.verify(knowledge)).err());
        Ok(problems)
    }
}

fn digest(text: &str) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(text))
}

fn new_id() -> String {
    hex::encode(&uuid::Uuid::new_v4().as_bytes()[..6])
}
