//! Reading pages, and a person's own writes.

use std::collections::{HashMap, HashSet};

use reeve_contracts::commands::memory::SavePage;
use reeve_contracts::{
    ApiError, CitedSpan, ErrorCode, MemoryCommit, MemoryGraph, MemoryLint, MemoryPage, MemoryPageDetail, PageKind,
    PageLink, Provenance, Result,
};
use reeve_memory::{MAX_CITATIONS, cite, gate, links, text};

use super::commit;
use crate::api::invalid;
use crate::basics::now;
use crate::memory::{Shelf, assess, cite_committed, scan};
use crate::store::Mutation;

pub(super) async fn graph(shelf: &Shelf) -> Result<MemoryGraph> {
    let mut pages = shelf.pages().await?;
    let (names, mut links): (HashSet<_>, _) = (pages.iter().map(|page| &page.name).collect(), links::edges(&pages));
    links.retain(|link| names.contains(&link.to));
    pages.iter_mut().for_each(|page| page.body.clear());
    Ok(MemoryGraph { pages, links })
}

/// Its own, then the global ones.
async fn reachable(shelf: &Shelf) -> Result<Vec<MemoryPage>> {
    let mut pages = Vec::new();
    for shelf in Shelf::seen_from(&shelf.supervisor, &shelf.scope)? {
        pages.extend(shelf.pages().await?);
    }
    Ok(pages)
}

/// The path of each source, by the name that a link has for it.
async fn source_names(shelf: &Shelf) -> Result<HashMap<String, String>> {
    let mut names = HashMap::new();
    for shelf in Shelf::seen_from(&shelf.supervisor, &shelf.scope)? {
        for path in shelf.knowing(|knowledge, _| knowledge.source_paths()).await? {
            names.entry(text::name(text::stem(&path))).or_insert(path);
        }
    }
    Ok(names)
}

pub(super) async fn get(shelf: &Shelf, name: &str) -> Result<MemoryPageDetail> {
    let (name, pages) = (text::name(name), reachable(shelf).await?);
    let named = |name: &str| pages.iter().find(|page| page.name == name);
    let page = named(&name).cloned().ok_or_else(|| reeve_memory::not_found("page", &name, "list"))?;
    let targets = links::of(&page.body);
    let sources =
        if targets.iter().all(|it| named(it).is_some()) { HashMap::new() } else { source_names(shelf).await? };
    let link = |name: String| match named(&name) {
        Some(page) => links::to_page(page),
        None => PageLink { title: name.clone(), scope: None, source: sources.get(&name).cloned(), stale: false, name },
    };
    let linking = pages.iter().filter(|other| other.name != name && links::of(&other.body).contains(&name));
    let backlinks = linking.map(links::to_page).collect();
    Ok(MemoryPageDetail { page, links: targets.into_iter().map(link).collect(), backlinks })
}

pub(super) async fn lint(shelf: &Shelf) -> Result<Vec<MemoryLint>> {
    let pages = reachable(shelf).await?.into_iter().map(|page| page.name);
    let elsewhere = pages.chain(source_names(shelf).await?.into_keys()).collect();
    Ok(links::lint(&shelf.pages().await?, &elsewhere))
}

async fn find(shelf: &Shelf, name: &str) -> Result<Option<MemoryPage>> {
    let name = text::name(name);
    shelf.knowing(move |knowledge, now| knowledge.page(&name, now)).await
}

pub(super) async fn save(shelf: &Shelf, mutation: &Mutation, params: SavePage) -> Result<MemoryCommit> {
    let SavePage { name, title, kind, tags, body, citations, pinned, .. } = params;
    let earlier = find(shelf, &name).await?;
    let new = || MemoryPage { name: text::name(&name), title: name.trim().into(), ..MemoryPage::default() };
    let mut page = earlier.clone().unwrap_or_else(new);
    if earlier.is_some() && mutation.revision == Some(0) {
        return Err(ApiError::new(ErrorCode::RevisionConflict, format!("There is a page {:?} already", page.name))
            .hint("Choose another title, or edit that page."));
    }
    mutation.expect_revision(page.revision, "The page")?;
    if let Some(body) = body {
        let body = text::normal(body.trim_start_matches('\u{feff}').into());
        let (front, rest) = text::front_matter(&body);
        // Other tools use `kind` for words of their own.
        let kind = front.kind.and_then(|kind| serde_json::from_value::<PageKind>(kind.into()).ok());
        (page.title, page.kind) = (front.title.unwrap_or(page.title), kind.unwrap_or(page.kind));
        page.tags = if front.tags.is_empty() { page.tags } else { front.tags };
        page.body = rest.trim_start_matches('\n').into();
    }
    (page.title, page.kind) = (title.map_or(page.title, |title| title.trim().into()), kind.unwrap_or(page.kind));
    (page.tags, page.pinned) = (tags.unwrap_or(page.tags), pinned.unwrap_or(page.pinned));
    if let Some(spans) = citations {
        page.citations.clear();
        for span in spans.into_iter().take(MAX_CITATIONS + 1) {
            page.citations.push(cite_committed(shelf, span, None).await?);
        }
    }
    let verb = match &earlier {
        Some(earlier) if cite::same(Some(earlier), Some(&page)) => match (earlier.pinned, page.pinned) {
            (false, true) => "Pin",
            (true, false) => "Unpin",
            _ => "Keep",
        },
        _ => {
            page.provenance = Provenance { at: now(), ..Provenance::default() };
            if earlier.is_some() { "Edit" } else { "Write" }
        }
    };
    store(shelf, mutation, verb, page).await
}

pub(super) async fn confirm(shelf: &Shelf, mutation: &Mutation, name: &str) -> Result<MemoryCommit> {
    let mut page = find(shelf, name).await?.ok_or_else(|| reeve_memory::not_found("page", name, "list"))?;
    mutation.expect_revision(page.revision, "The page")?;
    assess(shelf, vec![(&mut page.citations, &mut page.stale)], None).await?;
    for citation in &mut page.citations {
        if citation.stale {
            let span = CitedSpan { path: citation.path.clone(), start: citation.start, end: citation.end };
            *citation = cite_committed(shelf, span, citation.branch.clone()).await?;
        }
    }
    store(shelf, mutation, "Confirm", page).await
}

/// The page has the revision that it was read at.
async fn store(shelf: &Shelf, mutation: &Mutation, verb: &'static str, page: MemoryPage) -> Result<MemoryCommit> {
    reeve_memory::validate(&page)?;
    if let Some(secret) = gate::secret_in(&page, scan) {
        return Err(invalid(
            format!("The page, or what it cites, holds {secret}"),
            "Memory keeps no secrets. Take it out.",
        ));
    }
    let as_read = Mutation { revision: Some(page.revision), ..Mutation::default() };
    let saved = commit(shelf, mutation, move |knowledge, now| {
        as_read.expect_revision(knowledge.page(&page.name, now)?.map_or(0, |it| it.revision), "The page")?;
        knowledge.save(verb, page, now)
    });
    saved.await
}
