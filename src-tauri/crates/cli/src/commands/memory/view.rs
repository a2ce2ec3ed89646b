//! Memory as text for people.

use reeve_contracts::{
    Changeset, Citation, CodeAnswer, MemoryHit, MemoryLint, MemoryPage, MemoryPageDetail, MemorySource, MemoryStatus,
    PageEdit, PageLink, RunMemory, ScoreParts,
};

use crate::view::text::{block, bold, count, cyan, dim, fields, green, indent, line, red, table, yellow};
use crate::view::{age, next, sections, short, time_to, warning};

const SHOWN_LINES: usize = 6;

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

fn table_or(empty: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    match rows.collect::<Vec<_>>().as_slice() {
        [] => empty.into(),
        rows => table(rows),
    }
}

fn stale(is_stale: bool) -> String {
    if is_stale { yellow(" stale") } else { String::new() }
}

fn cited(citation: &Citation) -> String {
    line(&citation.span()) + &stale(citation.stale)
}

pub fn hits(hits: &[MemoryHit], explain: bool) -> String {
    let hit = |hit: &MemoryHit| {
        let place = match (&hit.page, &hit.path) {
            (Some(name), _) => format!("{} {}", bold(line(&hit.title)), dim(format!("[[{}]]", line(name)))),
            (None, path) => bold(format!("{}:{}-{}", line(path.as_deref().unwrap_or_default()), hit.start, hit.end)),
        };
        let text = block(&hit.text);
        let mut shown: Vec<_> = text.lines().take(SHOWN_LINES).map(String::from).collect();
        shown.extend(text.lines().nth(SHOWN_LINES).map(|_| dim("…")));
        shown.extend(hit.citations.iter().take(3).map(|citation| dim("cites ") + &cited(citation)));
        shown.extend(explain.then(|| dim(explanation(&hit.explanation))));
        format!("{place}{} {}\n{}", stale(hit.stale), dim(format!("{:.2}", hit.score)), indent(&lines(shown), "  "))
    };
    if hits.is_empty() { "Nothing matches.".into() } else { sections(hits.iter().map(hit)) }
}

fn explanation(score: &ScoreParts) -> String {
    let parts = [
        ("words", Some(score.lexical)),
        ("meaning", score.semantic),
        ("links", Some(score.links)),
        ("recent use", Some(score.recent_use)),
        ("reranker", score.rerank),
    ];
    let parts: Vec<_> = parts.iter().filter_map(|(name, part)| Some(format!("{name} {:.2}", (*part)?))).collect();
    format!("{}; matched: {}", parts.join(" + "), line(&score.terms.join(" ")))
}

fn term(page: &MemoryPage) -> String {
    match page.expires_at {
        _ if page.pinned => cyan("pinned"),
        _ if page.expired => red("expired"),
        Some(end) => dim(format!("expires in {}", time_to(end))),
        None => String::new(),
    }
}

pub fn pages(pages: &[MemoryPage]) -> String {
    let row = |page: &MemoryPage| {
        vec![bold(line(&page.name)) + &stale(page.stale), page.kind.to_string(), term(page), line(&page.title)]
    };
    table_or("No pages.", pages.iter().map(row))
}

pub fn page(MemoryPageDetail { page, links, backlinks }: &MemoryPageDetail) -> String {
    let link = |link: &PageLink| match link.scope.is_some() || link.source.is_some() {
        true => line(&link.name) + &stale(link.stale),
        false => line(&link.name) + &red(" dangling"),
    };
    let by = page.provenance.profile.as_deref().map_or(page.provenance.author.to_string(), line);
    let run = page.provenance.operation.as_ref().map(|id| format!(" in run {}", short(id.as_str())));
    let facts = [
        ("kind", format!("{}, {}", page.kind, page.scope)),
        ("tags", line(&page.tags.join(", "))),
        ("written", format!("by {by}{}, {} ago", run.unwrap_or_default(), age(page.provenance.at))),
        ("term", term(page)),
        ("cites", lines(page.citations.iter().map(cited))),
        ("links to", lines(links.iter().map(link))),
        ("linked from", lines(backlinks.iter().map(link))),
    ];
    let confirm = page.stale.then(|| next(&[(format!("memory confirm {}", line(&page.name)), "if it is still true")]));
    let head = bold(line(&page.title)) + &stale(page.stale);
    sections([head, block(page.body.trim_end()), fields(&facts), confirm.unwrap_or_default()])
}

pub fn sources(sources: &[MemorySource]) -> String {
    let row = |it: &MemorySource| vec![dim(short(&it.snapshot)), dim(age(it.at)), line(&it.path)];
    table_or("No sources. `reeve memory add PATH` takes some.", sources.iter().map(row))
}

pub fn lint(findings: &[MemoryLint]) -> String {
    let row = |it: &MemoryLint| vec![bold(line(&it.page)), yellow(it.rule), line(&it.message)];
    table_or("Nothing to mend.", findings.iter().map(row))
}

pub fn changesets(all: &[Changeset]) -> String {
    let row = |it: &Changeset| {
        vec![
            bold(short(&it.id)),
            it.status.to_string(),
            dim(age(it.at)),
            count(it.edits.len(), "page"),
            line(&it.title),
        ]
    };
    table_or("No changesets.", all.iter().map(row))
}

/// The lines between those that the two have in common at their start and at their end.
fn edit(edit: &PageEdit) -> String {
    let text = |page: &Option<MemoryPage>| {
        let Some(page) = page else { return Vec::new() };
        let cites = page.citations.iter().map(|it| format!("cites {}\n{}", it.span(), indent(&it.quote, "  | ")));
        let whole = format!("# {}\n{}{}", page.title, page.body, lines(cites));
        block(&whole).lines().map(String::from).collect::<Vec<_>>()
    };
    let (old, new) = (text(&edit.before), text(&edit.after));
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let removed = old[start..old.len() - end].iter().map(|text| red(format!("-{text}")));
    let added = new[start..new.len() - end].iter().map(|text| green(format!("+{text}")));
    lines([bold(line(&edit.name))].into_iter().chain(edit.conflict.as_deref().map(warning)).chain(removed).chain(added))
}

pub fn changeset(changeset: &Changeset) -> String {
    let head = format!("{} {}: {}", bold(short(&changeset.id)), changeset.status, line(&changeset.title));
    let confirms = lines(changeset.confirms.iter().map(|name| format!("Confirms {}", line(name))));
    sections([head].into_iter().chain(changeset.edits.iter().map(edit)).chain([confirms]))
}

pub fn context(run: &RunMemory) -> String {
    let given = run.given.iter().map(|pack| {
        let head = format!("Given to {}: about {} of {} tokens", line(&pack.profile), pack.tokens, pack.budget);
        format!("{}\n{}", bold(head), block(&pack.text))
    });
    let nothing = run.given.is_empty().then(|| "It was given nothing from memory.".into());
    sections(given.chain(nothing).chain(run.changesets.iter().map(changeset)))
}

pub fn code(answer: &CodeAnswer) -> String {
    let rows = answer.places.iter().map(|it| {
        let text = "  ".repeat(it.depth.min(20) as usize) + &line(&it.text);
        vec![format!("{}:{}", line(&it.path), it.start), dim(line(&it.kind)), text]
    });
    let skipped = answer.skipped.iter().map(|it| warning(&format!("Not mapped: {}: {}.", it.path, it.reason)));
    let more = if answer.more { dim("There are more.") } else { String::new() };
    sections([table_or("The code map has none.", rows), more, lines(skipped)])
}

pub fn status(status: &MemoryStatus) -> String {
    let search = match (status.embeddings, status.reranker) {
        (false, _) => "lexical; `reeve model pull embeddings` adds meaning".into(),
        (true, reranker) => {
            let reranked = if reranker { ", reranked" } else { "" };
            format!("words and meaning{reranked}; {} passages have a vector", status.embedded)
        }
    };
    let failures = status.jobs.first().and_then(|job| job.failure.as_ref()).map(crate::view::error);
    let facts = fields(&[
        ("pages", status.pages.to_string()),
        ("sources", status.sources.to_string()),
        ("passages", status.passages.to_string()),
        ("search", search),
        ("watched", lines(status.watched.iter().map(|path| line(path)))),
        ("jobs", lines(status.jobs.iter().take(5).map(super::jobs::state))),
        ("checkpoints", lines(status.checkpoints.iter().map(|it| format!("{} {}", line(&it.name), dim(age(it.at)))))),
        ("tree", line(status.tree.as_deref().unwrap_or_default())),
    ]);
    sections([facts, failures.unwrap_or_default()])
}
