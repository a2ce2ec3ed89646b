//! Search: BM25 and cosine, each scaled to the best and worst of all passages, summed, and lifted by links and use.
//!
//! BM25 is computed here from FTS5's postings. Its own function could not weigh words over several scopes at once,
//! and looks each match's length up in a table.

mod catalog;
mod index;
mod terms;

use std::collections::HashMap;
use std::sync::Arc;

use catalog::Postings;
use index::Place;
pub use index::{Index, Unembedded};
use reeve_contracts::{MemoryHit, MemoryPage, Millis, Result, ScoreParts};
pub use terms::{is_stop_word, spelt_out};

use crate::knowledge::PAGE;
use crate::{DAY, Memory, text};

/// Anserini's defaults, which suit short passages.
const K1: f32 = 0.9;
const B: f32 = 0.4;
const SEMANTIC: f32 = 0.5;
/// Less than this is no likeness, so such a passage needs a word of the query.
const MIN_COSINE: f32 = 0.15;
const LINKS: f64 = 0.1;
/// How many of the best hits lift what they link to.
const LINKERS: usize = 10;
const RECENT_USE: f64 = 0.05;
const HALF_LIFE_DAYS: f64 = 14.0;
/// Candidates beyond the limit, which a lift may bring within it.
const MARGIN: usize = 50;
pub const RERANK_DEPTH: usize = 40;

pub struct Query<'a> {
    pub text: &'a str,
    /// Of unit length.
    pub vector: Option<&'a [f32]>,
    pub limit: usize,
    pub now: Millis,
}

/// One memory's passages, by slot.
struct Scores {
    /// By stem.
    postings: Vec<Arc<Postings>>,
    lexical: Vec<f32>,
    /// Empty in a lexical search.
    cosines: Vec<f32>,
}

struct Candidate {
    memory: usize,
    place: Place,
    name: String,
    hit: MemoryHit,
}

/// Best first. A page hides one of the same name in a later memory. No hit is marked stale yet.
pub fn search(memories: &mut [&mut Memory], query: &Query) -> Result<Vec<MemoryHit>> {
    let Some(first) = memories.first_mut() else { return Ok(Vec::new()) };
    let stems = first.indexed()?.1.stems(query.text)?;
    let scores = score(memories, &stems, query.vector)?;

    let mut candidates = Vec::new();
    for (memory, slot, (lexical, semantic)) in best(&scores, query.limit + MARGIN) {
        let has = |postings: &Postings| postings.slots.binary_search(&(slot as u32)).is_ok();
        let terms = stems.iter().zip(&scores[memory].postings).filter(|it| has(it.1)).map(|it| it.0.clone()).collect();
        let (lexical, semantic) = (lexical.into(), semantic.map(f64::from));
        let parts = ScoreParts { lexical, semantic, terms, ..ScoreParts::default() };
        candidates.extend(candidate(memories, memory, slot, parts, query.now)?);
    }
    lift_linked(memories, &mut candidates)?;
    candidates.iter_mut().for_each(|candidate| total(&mut candidate.hit));
    candidates.sort_by(|one, other| other.hit.score.total_cmp(&one.hit.score));
    let read = |Candidate { memory, place, hit, .. }| {
        let memory: &Memory = memories[memory];
        Ok(MemoryHit { text: memory.knowledge.excerpt(place.document, place.bytes)?, ..hit })
    };
    candidates.into_iter().take(query.limit).map(read).collect()
}

fn score(memories: &mut [&mut Memory], stems: &[String], vector: Option<&[f32]>) -> Result<Vec<Scores>> {
    let (mut all, mut catalogs) = (Vec::new(), Vec::new());
    for memory in memories {
        let (db, catalog) = memory.indexed()?.1.catalog()?;
        let postings = stems.iter().map(|stem| catalog.postings(db, stem)).collect::<Result<_>>()?;
        let cosines = vector.map(|vector| catalog.cosines(vector)).unwrap_or_default();
        all.push(Scores { postings, lexical: vec![0.0; catalog.ids.len()], cosines });
        catalogs.push(&*catalog);
    }
    let lengths = || catalogs.iter().flat_map(|catalog| &catalog.lengths);
    let count = lengths().count() as f32;
    let usual = lengths().sum::<f32>() / count;
    for stem in 0..stems.len() {
        let having = all.iter().map(|scores| scores.postings[stem].slots.len()).sum::<usize>() as f32;
        let rarity = (1.0 + (count - having + 0.5) / (having + 0.5)).ln();
        for (scores, catalog) in all.iter_mut().zip(&catalogs) {
            let Postings { slots, times } = &*scores.postings[stem];
            for (&slot, &times) in slots.iter().zip(times) {
                let (times, length) = (f32::from(times), catalog.lengths[slot as usize] / usual);
                scores.lexical[slot as usize] += rarity * times / (times + K1 * (1.0 - B + B * length));
            }
        }
    }
    Ok(all)
}

/// The lexical and the semantic part of a score.
type Fused = (f32, Option<f32>);

/// The best passages, each as its memory and slot. Equals stay in the order in which they were added.
fn best(all: &[Scores], count: usize) -> Vec<(usize, usize, Fused)> {
    let top = all.iter().flat_map(|it| &it.lexical).copied().fold(f32::MIN_POSITIVE, f32::max);
    let cosines = || all.iter().flat_map(|it| &it.cosines).copied();
    // With few passages, the worst may be a good one.
    let (least, most) = (cosines().fold(0.0, f32::min), cosines().fold(2.0 * MIN_COSINE, f32::max));
    let mut found = Vec::new();
    for (memory, scores) in all.iter().enumerate() {
        for (slot, lexical) in scores.lexical.iter().map(|it| it / top).enumerate() {
            match scores.cosines.get(slot).filter(|cosine| !cosine.is_nan()) {
                Some(&cosine) if lexical > 0.0 || cosine >= MIN_COSINE => {
                    let semantic = SEMANTIC * (cosine - least) / (most - least);
                    found.push((memory, slot, ((1.0 - SEMANTIC) * lexical, Some(semantic))));
                }
                None if lexical > 0.0 => found.push((memory, slot, (lexical, None))),
                _ => {}
            }
        }
    }
    let sum = |(lexical, semantic): Fused| lexical + semantic.unwrap_or(0.0);
    let order = |one: &(usize, usize, Fused), other: &(usize, usize, Fused)| {
        sum(other.2).total_cmp(&sum(one.2)).then((one.0, one.1).cmp(&(other.0, other.1)))
    };
    if found.len() > count {
        found.select_nth_unstable_by(count, order);
        found.truncate(count);
    }
    found.sort_by(order);
    found
}

/// None for a page that has expired or is hidden.
fn candidate(
    memories: &mut [&mut Memory],
    memory: usize,
    slot: usize,
    explanation: ScoreParts,
    now: Millis,
) -> Result<Option<Candidate>> {
    let Some((Memory { knowledge, index: Some(index), folder }, earlier)) =
        memories[..=memory].split_last_mut().map(|(own, earlier)| (&mut **own, earlier))
    else {
        return Ok(None);
    };
    let id = index.catalog()?.1.ids[slot];
    let Some(place) = index.place(id)? else { return Ok(None) };
    let Some((key, _)) = knowledge.key_and_label(place.document)? else { return Ok(None) };
    let (scope, draft, start, end) = (knowledge.scope, folder.is_none(), place.start, place.end);
    let mut hit = MemoryHit { scope, draft, start, end, explanation, ..MemoryHit::default() };
    let Some(name) = key.strip_prefix(PAGE) else {
        let (name, title) = (text::name(text::stem(&key)), text::stem(&key).into());
        return Ok(Some(Candidate { memory, place, name, hit: MemoryHit { title, path: Some(key), ..hit } }));
    };
    for other in earlier {
        if other.knowledge.page(name, now)?.is_some_and(|page| !page.expired) {
            return Ok(None);
        }
    }
    let Some(MemoryPage { title, citations, expired: false, .. }) = knowledge.page(name, now)? else { return Ok(None) };
    if let Some(used_at) = knowledge.used_at(name)? {
        let days = now.saturating_sub(used_at) / DAY;
        hit.explanation.recent_use = RECENT_USE * 0.5f64.powf(days as f64 / HALF_LIFE_DAYS);
    }
    let hit = MemoryHit { title, citations, page: Some(name.into()), ..hit };
    Ok(Some(Candidate { memory, place, name: name.into(), hit }))
}

/// A document that one of the best hits links to gets a share of that hit's score.
fn lift_linked(memories: &[&mut Memory], candidates: &mut [Candidate]) -> Result<()> {
    let mut lifts = HashMap::new();
    for Candidate { memory, place, name, hit } in candidates.iter().take(LINKERS) {
        let Some(index) = &memories[*memory].index else { continue };
        let score = hit.explanation.lexical + hit.explanation.semantic.unwrap_or(0.0);
        let sql = "SELECT target FROM links WHERE document = ? AND target != ?";
        for target in index.db.values::<String>(sql, (place.document, name))? {
            lifts.entry(target).or_insert(LINKS * score);
        }
    }
    for candidate in candidates {
        candidate.hit.explanation.links = lifts.get(&candidate.name).copied().unwrap_or(0.0);
    }
    Ok(())
}

fn total(hit: &mut MemoryHit) {
    let round = |number: f64| (number * 1e4).round() / 1e4;
    let ScoreParts { lexical, semantic, links, recent_use, rerank, .. } = &mut hit.explanation;
    let parts = [Some(lexical), semantic.as_mut(), Some(links), Some(recent_use), rerank.as_mut()];
    let mut sum = 0.0;
    for part in parts.into_iter().flatten() {
        *part = round(*part);
        sum += *part;
    }
    hit.score = round(sum);
}

/// Adds the reranker's opinion, one logit for each hit, and sorts them again.
pub fn rerank(hits: &mut [MemoryHit], logits: &[f32]) {
    let least = logits.iter().copied().fold(f32::INFINITY, f32::min);
    let range = logits.iter().fold(1.0, |range, logit| f32::max(range, logit - least));
    for (hit, logit) in hits.iter_mut().zip(logits) {
        hit.explanation.rerank = Some(f64::from((logit - least) / range));
        total(hit);
    }
    hits.sort_by(|one, other| other.score.total_cmp(&one.score));
}
