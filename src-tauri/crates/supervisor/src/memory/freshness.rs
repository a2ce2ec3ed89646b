//! Citations against the world: taking them from the target branch, and finding out whether they still hold.

use std::collections::HashMap;
use std::path::Path;

use reeve_contracts::{ApiError, Citation, CitationKind, CitedSpan, ErrorCode, Oid, Result};
use reeve_memory::files::MAX_FILE_BYTES;
use reeve_memory::{cite, text};

use super::Shelf;
use crate::basics::{blocking, digest, lock};
use crate::git::Repo;
use crate::process::Env;

const MAX_REMEMBERED: usize = 50_000;
const MAX_READ_BYTES: u64 = 256 << 20;

pub(super) fn repo(shelf: &Shelf) -> Result<Option<Repo>> {
    let workspace = shelf.scope.as_ref().map(|id| shelf.supervisor.store.read(|tx| tx.workspace(id))).transpose()?;
    Ok(workspace.map(|workspace| shelf.supervisor.repo(&workspace, Env::of_supervisor())))
}

/// What is checked out stands in for a branch that has gone. A pull request lands upstream before anybody pulls, so
/// a branch that is only behind counts as its upstream.
pub(super) async fn tip(repo: &Repo, branch: Option<&str>) -> Result<Oid> {
    if let Some(branch) = branch
        && let Some(tip) = repo.branch_tip(branch).await?
    {
        return Ok(match repo.resolve(&format!("{branch}@{{upstream}}")).await? {
            Some(upstream) if repo.contains(&upstream, &tip).await? => upstream,
            _ => tip,
        });
    }
    repo.resolve("HEAD").await?.ok_or_else(|| {
        ApiError::new(ErrorCode::NoCommits, format!("{} has no commit to compare memory with", repo.path.display()))
            .hint("Check that the repository is still there.")
    })
}

/// Marks each list of citations, and the flag beside it. Code is compared with its branch, unless `at` is given.
pub(crate) async fn assess(
    shelf: &Shelf,
    mut holders: Vec<(&mut Vec<Citation>, &mut bool)>,
    at: Option<&Oid>,
) -> Result<()> {
    let (mut by_branch, mut by_source) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (citations, _) in &mut holders {
        for citation in citations.iter_mut() {
            match citation.kind {
                CitationKind::Code => by_branch.entry(citation.branch.clone()).or_default().push(citation),
                CitationKind::Source => by_source.entry(citation.path.clone()).or_default().push(citation),
            }
        }
    }
    for (branch, citations) in by_branch {
        let Some(repo) = repo(shelf)? else { break };
        let commit = match at {
            Some(commit) => commit.clone(),
            None => tip(&repo, branch.as_deref()).await?,
        };
        assess_code(shelf, &repo, &commit, citations).await?;
    }
    for (path, citations) in by_source {
        let text = source(shelf, path).await?.map(|(_, text)| text).unwrap_or_default();
        let sought: Vec<_> = citations.iter().map(|citation| Citation::clone(citation)).collect();
        let lines: Vec<_> = blocking(move || Ok(sought.iter().map(|it| cite::find(it, &text)).collect())).await?;
        for (citation, found) in citations.into_iter().zip(lines) {
            cite::mark(citation, found);
        }
    }
    for (citations, stale) in holders {
        *stale = cite::any_stale(citations);
    }
    Ok(())
}

async fn assess_code(shelf: &Shelf, repo: &Repo, commit: &Oid, citations: Vec<&mut Citation>) -> Result<()> {
    let (remembered, mut unknown) = (&shelf.supervisor.memory.found, Vec::new());
    for citation in citations {
        let key = digest(format!("{commit} {} {} {}", citation.copies, citation.span(), citation.quote));
        match lock(remembered).get(&key) {
            Some(found) => cite::mark(citation, *found),
            None => unknown.push((key, citation)),
        }
    }
    if unknown.is_empty() {
        return Ok(());
    }
    let entries = repo.entries(commit).await?;
    let wanted: Vec<_> = unknown.iter().filter_map(|(_, citation)| entries.get(&citation.path)).collect();
    let blobs = repo.blobs(&wanted, MAX_FILE_BYTES, MAX_READ_BYTES).await?;
    let sought: Vec<_> = unknown.iter().map(|(_, citation)| Citation::clone(citation)).collect();
    let lines: Vec<_> = blocking(move || {
        let find = |citation: &Citation| {
            let bytes = blobs.get(entries.get(&citation.path)?)?.as_ref().ok()?;
            cite::find(citation, &text::decode(bytes).ok()?)
        };
        Ok(sought.iter().map(find).collect())
    })
    .await?;
    let mut remembered = lock(remembered);
    if remembered.len() > MAX_REMEMBERED {
        remembered.clear();
    }
    for ((key, citation), found) in unknown.into_iter().zip(lines) {
        remembered.insert(key, found);
        cite::mark(citation, found);
    }
    Ok(())
}

/// Its digest and text, from the workspace's memory or else the global one.
pub(super) async fn source(shelf: &Shelf, path: String) -> Result<Option<(String, String)>> {
    for shelf in Shelf::seen_from(&shelf.supervisor, &shelf.scope)? {
        let path = path.clone();
        if let Some(found) = shelf.knowing(move |knowledge, _| knowledge.source(&path)).await? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Of a file of the repository that has these bytes, or with none, of the source at that path.
pub(super) async fn cite_file(
    shelf: &Shelf,
    span: CitedSpan,
    bytes: Option<Vec<u8>>,
    branch: Option<String>,
) -> Result<Citation> {
    let refused = |why: &str| {
        ApiError::new(ErrorCode::NotFound, format!("{} cannot be cited: {why}", span.path))
            .hint("Cite a committed file by its path from the repository's root, or a source by its whole path.")
    };
    if let Some(bytes) = bytes {
        return Ok(Citation { branch, ..cite::take(&span, &text::decode(&bytes).map_err(refused)?)? });
    }
    let found = source(shelf, span.path.clone()).await?;
    let (snapshot, text) = found.ok_or_else(|| refused("it is no file of the repository, and no source"))?;
    Ok(Citation { kind: CitationKind::Source, snapshot: Some(snapshot), ..cite::take(&span, &text)? })
}

/// For a person: as the file is on this branch, or on the one that is checked out.
pub(crate) async fn cite_committed(shelf: &Shelf, span: CitedSpan, branch: Option<String>) -> Result<Citation> {
    let Some(repo) = repo(shelf)?.filter(|_| Path::new(&span.path).is_relative() && !span.path.starts_with(".."))
    else {
        return cite_file(shelf, span, None, None).await;
    };
    let branch = if branch.is_some() { branch } else { repo.current_branch().await? };
    let bytes = repo.file(&tip(&repo, branch.as_deref()).await?, &span.path, MAX_FILE_BYTES).await?;
    // A file that is not committed may have been added as a source.
    let whole = repo.path.join(&span.path).to_string_lossy().into_owned();
    let is_source = bytes.is_none() && source(shelf, whole.clone()).await?.is_some();
    cite_file(shelf, if is_source { CitedSpan { path: whole, ..span } } else { span }, bytes, branch).await
}
