//! Searching with whichever models are installed, and choosing a run's context pack.

use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, MemoryHit, MemoryPage, MemoryResults, ModelKind, Result};
use reeve_memory::{Memory, Query, RERANK_DEPTH, pack};

use super::{Scope, Shelf, assess, jobs, runs, warn};
use crate::basics::{blocking, now};
use crate::supervisor::Supervisor;

const MAX_LIMIT: u32 = 100;
const MAX_QUERY_BYTES: usize = 4 << 10;
/// A search waits for this many passages to be embedded.
const EMBEDDED_FIRST: u64 = 256;
const PACK_HITS: u32 = 8;
const PACK_PAGES: u32 = 50;
const PACK_PATIENCE: Duration = Duration::from_secs(20);
const LEXICAL: &str = "The search was lexical: it matched words alone. `reeve model pull embeddings` adds meaning.";

/// `draft` has the pages that only the searching run sees.
pub(crate) async fn search(
    supervisor: &Arc<Supervisor>,
    scope: &Scope,
    query: &str,
    (limit, rerank): (u32, Option<bool>),
    draft: Vec<MemoryPage>,
) -> Result<MemoryResults> {
    if query.trim().is_empty() || !(1..=MAX_LIMIT).contains(&limit) {
        let message = format!("A search needs some words, and a limit of 1 to {MAX_LIMIT}");
        return Err(ApiError::new(ErrorCode::InvalidRequest, message).hint("Say what you are looking for."));
    }
    let has_reranker = supervisor.models.id(ModelKind::Reranker).is_some();
    if rerank == Some(true) && !has_reranker {
        return Err(ApiError::new(ErrorCode::NotFound, "The reranker is not installed")
            .hint("`reeve model pull reranker` fetches it."));
    }
    Box::pin(runs::settle(supervisor, scope)).await?;
    let (shelves, limit) = (Shelf::seen_from(supervisor, scope)?, limit as usize);
    let (query, reranks) = (&query[..query.floor_char_boundary(MAX_QUERY_BYTES)], rerank.unwrap_or(has_reranker));
    let mut notes = Vec::new();
    let vector = match Box::pin(meaning(supervisor, &shelves, query, &mut notes)).await {
        Ok(vector) => vector,
        Err(error) if error.code == ErrorCode::Storage => return Err(error),
        Err(error) => {
            notes.push(format!("The search was lexical, since the embedding model failed: {error}"));
            None
        }
    };
    let (semantic, text, held) = (vector.is_some(), query.to_owned(), shelves.clone());
    shelves.iter().for_each(Shelf::keep_awake);
    let mut hits = blocking(move || {
        let mut draft = (!draft.is_empty()).then(|| Memory::draft(&draft)).transpose()?;
        let mut locked: Vec<_> = held.iter().map(Shelf::lock).collect();
        let mut memories: Vec<_> = draft.iter_mut().chain(locked.iter_mut().map(|it| &mut **it)).collect();
        let limit = if reranks { limit.max(RERANK_DEPTH) } else { limit };
        reeve_memory::search(&mut memories, &Query { text: &text, vector: vector.as_deref(), limit, now: now() })
    })
    .await?;

    let mut reranked = false;
    if reranks && !hits.is_empty() {
        let read = |hit: &MemoryHit| {
            if hit.page.is_some() { format!("{}\n{}", hit.title, hit.text) } else { hit.text.clone() }
        };
        let passages: Vec<_> = hits.iter().map(read).collect();
        match Box::pin(supervisor.models.rerank(query, &passages)).await {
            Ok(logits) => {
                reeve_memory::rerank(&mut hits, &logits);
                reranked = true;
            }
            Err(error) => notes.push(format!("The hits are not reranked, since the reranker failed: {error}")),
        }
    }
    hits.truncate(limit);
    mark_stale(&shelves, &mut hits).await?;
    Ok(MemoryResults { hits, semantic, reranked, notes })
}

/// The query's vector, once the passages have theirs.
async fn meaning(
    supervisor: &Supervisor,
    shelves: &[Shelf],
    query: &str,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<f32>>> {
    if supervisor.models.id(ModelKind::Embeddings).is_none() {
        notes.push(LEXICAL.into());
        return Ok(None);
    }
    for shelf in shelves {
        if let missing @ 1.. = jobs::embed_the_rest(shelf, EMBEDDED_FIRST).await? {
            let status = shelf.command("status");
            notes.push(format!(
                "{missing} passages have no vector yet, and matched by their words alone. See {status}."
            ));
        }
    }
    Ok(supervisor.models.embed(&[query.into()]).await?.pop())
}

/// A draft cites its own worktree, which no branch has yet.
async fn mark_stale(shelves: &[Shelf], hits: &mut [MemoryHit]) -> Result<()> {
    let Some(shelf) = shelves.first() else { return Ok(()) };
    let holders: Vec<_> =
        hits.iter_mut().filter(|hit| !hit.draft).map(|hit| (&mut hit.citations, &mut hit.stale)).collect();
    Box::pin(assess(shelf, holders, None)).await
}

/// Pinned pages, then what bears on the objective, then the newest pages, within the budget.
pub(crate) async fn pack(
    supervisor: &Arc<Supervisor>,
    scope: &Scope,
    objective: &str,
    budget: u32,
) -> Result<Vec<MemoryHit>> {
    runs::settle(supervisor, scope).await?;
    let (shelves, mut pages, mut has_files) = (Shelf::seen_from(supervisor, scope)?, Vec::new(), false);
    for shelf in &shelves {
        let mut foremost = shelf.knowing(|knowledge, now| knowledge.foremost_pages(now, PACK_PAGES)).await?;
        // A workspace's page hides a global one of its name, even one that is pinned.
        foremost.retain(|page| pages.iter().all(|own: &MemoryPage| own.name != page.name));
        pages.extend(foremost);
        has_files |= shelf.knowing(|knowledge, _| knowledge.has_files()).await?;
    }
    pages.sort_by_key(|page| !page.pinned);
    let pinned = pages.iter().filter(|page| page.pinned).count();
    let mut entries: Vec<_> = pages.into_iter().map(pack::whole).collect();
    mark_stale(&shelves, &mut entries).await?;
    entries[pinned..].sort_by_key(|entry| entry.stale);

    // While all of it fits there is nothing to choose, and no model has to start.
    if has_files || pack::fit(entries.clone(), budget).len() < entries.len() {
        let found = Box::pin(search(supervisor, scope, objective, (4 * PACK_HITS, Some(false)), Vec::new()));
        let found = tokio::time::timeout(PACK_PATIENCE, found).await.ok().and_then(|found| warn("be searched", found));
        // Other runs' reports are there to be searched for. They quote agents and objectives, which are no reference.
        let is_report = |hit: &MemoryHit| {
            hit.path.as_ref().is_some_and(|path| !path.starts_with('/'))
                || hit.page.as_deref().is_some_and(reeve_memory::is_summary)
        };
        let hits = found.into_iter().flat_map(|found| found.hits).filter(|hit| !is_report(hit));
        entries.splice(pinned..pinned, hits.take(PACK_HITS as usize).collect::<Vec<_>>());
    }
    Ok(pack::fit(entries, budget))
}
