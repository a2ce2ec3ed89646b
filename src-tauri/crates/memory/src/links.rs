//! Wikilinks between pages, and what lint makes of them.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use reeve_contracts::{MemoryEdge, MemoryLint, MemoryLintRule, MemoryPage, PageAuthor, PageLink};

use crate::text;

/// The names that a Markdown text links to, each once. One in code is no link.
pub fn of(markdown: &str) -> Vec<String> {
    if !markdown.contains("[[") {
        return Vec::new();
    }
    let target = |event: Event| match event {
        Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }) => {
            let note = dest_url.split('#').next()?;
            Some(text::name(note.strip_suffix(".md").unwrap_or(note).rsplit('/').next()?))
        }
        _ => None,
    };
    let mut seen = HashSet::from([String::new()]);
    let targets = Parser::new_ext(markdown, Options::ENABLE_WIKILINKS).filter_map(target);
    targets.filter(|name| seen.insert(name.clone())).collect()
}

pub fn edges(pages: &[MemoryPage]) -> Vec<MemoryEdge> {
    let from = |page: &MemoryPage| {
        let (from, targets) = (page.name.clone(), of(&page.body));
        targets.into_iter().map(move |to| MemoryEdge { from: from.clone(), to })
    };
    pages.iter().flat_map(from).filter(|edge| edge.from != edge.to).collect()
}

pub fn to_page(page: &MemoryPage) -> PageLink {
    let (name, title) = (page.name.clone(), page.title.clone());
    PageLink { name, title, scope: Some(page.scope), source: None, stale: page.stale }
}

/// `elsewhere` has the names of global pages and of sources. Reeve answers for its own pages itself.
pub fn lint(pages: &[MemoryPage], elsewhere: &HashSet<String>) -> Vec<MemoryLint> {
    let names: HashSet<_> = pages.iter().map(|page| page.name.as_str()).collect();
    let (edges, mut dangling, mut linked) = (edges(pages), HashMap::<&str, Vec<&str>>::new(), HashSet::new());
    for MemoryEdge { from, to } in &edges {
        if names.contains(to.as_str()) || elsewhere.contains(to) {
            linked.extend([from, to]);
        } else {
            dangling.entry(from).or_default().push(to);
        }
    }
    let mut found = Vec::new();
    for page in pages.iter().filter(|page| page.provenance.author != PageAuthor::Reeve) {
        let mut add = |rule, message: String| found.push(MemoryLint { rule, page: page.name.clone(), message });
        for target in dangling.get(page.name.as_str()).into_iter().flatten() {
            add(MemoryLintRule::DanglingLink, format!("[[{target}]] is no page or source."));
        }
        if pages.len() > 1 && !linked.contains(&page.name) {
            add(MemoryLintRule::Orphan, "No link leads to it or from it.".into());
        }
        if page.citations.is_empty() {
            add(MemoryLintRule::Uncited, "It cites nothing, so Reeve cannot tell when it stops being true.".into());
        }
        for citation in page.citations.iter().filter(|citation| citation.stale) {
            add(MemoryLintRule::Stale, format!("{} has changed since it was cited.", citation.span()));
        }
        if page.expired {
            add(MemoryLintRule::Expired, "Nobody has confirmed it in time.".into());
        }
    }
    found
}
