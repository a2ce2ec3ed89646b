//! Bringing the code map up to a branch, when somebody asks it something.

use reeve_contracts::{ApiError, CodeAnswer, CodeQuestion, ErrorCode, Result};
use reeve_memory::code::{CodeMap, MAX_BYTES};

use super::Shelf;
use super::freshness::{repo, tip};
use crate::basics::blocking;

const FILES_AT_ONCE: usize = 200;

pub(crate) async fn ask_code_map(
    shelf: &Shelf,
    branch: Option<&str>,
    question: CodeQuestion,
    subject: String,
) -> Result<CodeAnswer> {
    let repo = repo(shelf)?.ok_or_else(|| ApiError::new(ErrorCode::InvalidRequest, "Only a workspace has code"))?;
    let (turn, commit, folder) = (shelf.turn("code").await, tip(&repo, branch).await?, shelf.folder.clone());
    // The turn goes with the map, so that it lasts as long as any work on it.
    let mut held = (blocking(move || CodeMap::open(&folder)).await?, turn);
    let mut parsed = 0;
    if !held.0.is_at(&commit)? {
        let entries = repo.entries(&commit).await?;
        let unseen;
        (unseen, held) = blocking(move || Ok((held.0.move_to(entries)?, held))).await?;
        for files in unseen.chunks(FILES_AT_ONCE) {
            let (files, ids): (_, Vec<_>) = (files.to_vec(), files.iter().map(|file| &file.1).collect());
            let blobs = repo.blobs(&ids, MAX_BYTES, u64::MAX).await?;
            parsed += files.len() as u64;
            let learn = move || {
                let content = |blob| blobs.get(blob).and_then(|found| found.as_deref().ok());
                held.0.learn(files.iter().map(|(path, blob)| (path.as_str(), blob, content(blob))))?;
                Ok(held)
            };
            held = blocking(learn).await?;
        }
        held.0.arrive(&commit)?;
    }
    blocking(move || Ok(CodeAnswer { parsed, ..held.0.ask(commit, question, subject.trim_start_matches("./"))? })).await
}
