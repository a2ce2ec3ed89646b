//! Memory as an agent's tools reach it. What it proposes goes through the gate, into its run's draft.

use std::io::Read;
use std::path::{Component, Path};
use std::sync::Arc;

use reeve_contracts::{
    ApiError, Citation, CitedSpan, CodeQuestion, ErrorCode, MemoryHit, MemoryPage, Operation, PageAuthor, PageKind,
    Provenance, Result,
};
use reeve_memory::files::MAX_FILE_BYTES;
use reeve_memory::gate::{self, Ruling};
use reeve_memory::{MAX_CITATIONS, pack, text};
use rustix::fs::{Mode, OFlags, openat};
use serde::{Deserialize, Serialize};

use super::freshness::{cite_file, repo, source};
use super::{Shelf, ask_code_map, assess, runs, scan};
use crate::basics::{blocking, now};
use crate::supervisor::Supervisor;

const MAX_HITS: u32 = 20;
const MAX_READ_BYTES: usize = 48 << 10;

#[derive(Serialize, Deserialize)]
pub struct Proposal {
    title: String,
    body: String,
    #[serde(default)]
    kind: Option<PageKind>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    citations: Vec<Evidence>,
    #[serde(default)]
    replace: bool,
}

#[derive(Serialize, Deserialize)]
struct Evidence {
    path: String,
    start: u32,
    #[serde(default)]
    end: Option<u32>,
    #[serde(default)]
    quote: Option<String>,
}

/// The memory of one run's workspace, as that run sees it.
pub struct View<'a> {
    pub supervisor: &'a Arc<Supervisor>,
    pub run: &'a Operation,
}

fn refused(why: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::Forbidden, format!("Not recorded: {why}."))
}

impl View<'_> {
    async fn shelf(&self) -> Result<Shelf> {
        Shelf::current(self.supervisor, &Some(self.run.workspace.clone())).await
    }

    fn target(&self) -> Result<String> {
        Ok(self.supervisor.store.read(|tx| tx.root(self.run))?.target)
    }

    /// The pages that it has proposed, and that those have who work on the same change.
    async fn draft(&self, shelf: &Shelf) -> Result<Vec<MemoryPage>> {
        let drafts = shelf.knowing(|knowledge, _| knowledge.drafts()).await?;
        self.supervisor.store.read(|tx| {
            let owner = |id| runs::owner(tx, id).ok().flatten().map(|owner| owner.id);
            let own = owner(&self.run.id);
            let ours =
                drafts.iter().filter(|it| own.is_some() && it.provenance.operation.as_ref().and_then(owner) == own);
            Ok(ours.flat_map(|draft| &draft.edits).filter_map(|edit| edit.after.clone()).collect())
        })
    }

    pub async fn search(&self, query: &str, limit: Option<u32>) -> Result<String> {
        let (shelf, limit) = (self.shelf().await?, limit.unwrap_or(5).clamp(1, MAX_HITS));
        let draft = self.draft(&shelf).await?;
        Ok(pack::results(&super::search(self.supervisor, &shelf.scope, query, (limit, None), draft).await?))
    }

    /// A page by its name, or a source by its path.
    pub async fn read(&self, name: String, from_line: Option<u32>) -> Result<String> {
        let (shelf, page_name) = (self.shelf().await?, text::name(&name));
        if let Some((_, text)) = source(&shelf, name.clone()).await? {
            let start = from_line.unwrap_or(1).max(1);
            let rest = text.lines().skip(start as usize - 1).collect::<Vec<_>>().join("\n");
            let text: String = rest[..rest.floor_char_boundary(MAX_READ_BYTES)].into();
            let end = start.saturating_add(text.lines().count().saturating_sub(1) as u32);
            return Ok(pack::render(&[MemoryHit { path: Some(name), text, start, end, ..MemoryHit::default() }]));
        }
        if let Some(page) = self.draft(&shelf).await?.into_iter().rfind(|page| page.name == page_name) {
            return Ok(pack::render(&[MemoryHit { draft: true, ..pack::whole(page) }]));
        }
        for shelf in Shelf::seen_from(self.supervisor, &shelf.scope)? {
            let names = [page_name.clone()];
            let used = shelf.knowing(move |knowledge, now| {
                knowledge.note_use(&names, now)?;
                knowledge.page(&names[0], now)
            });
            if let Some(mut page) = used.await?.filter(|page| !page.expired) {
                assess(&shelf, vec![(&mut page.citations, &mut page.stale)], None).await?;
                return Ok(pack::render(&[pack::whole(page)]));
            }
        }
        Err(ApiError::new(ErrorCode::NotFound, format!("Memory has no page or source {name:?}")))
    }

    pub async fn explore(&self, question: CodeQuestion, subject: String) -> Result<String> {
        let target = self.target()?;
        let answer = ask_code_map(&self.shelf().await?, Some(&target), question, subject).await?;
        let places =
            answer.places.iter().map(|it| format!("{}:{}-{} {} {}\n", it.path, it.start, it.end, it.kind, it.text));
        let more = if answer.more { "There are more." } else { "" };
        Ok(format!(
            "On {target}, without your changes, {} found:\n{}{more}",
            answer.places.len(),
            places.collect::<String>()
        ))
    }

    async fn confirm(&self, shelf: &Shelf, evidence: Evidence) -> Result<Citation> {
        let Evidence { path, start, end, quote } = evidence;
        let (worktree, given) = (Path::new(&self.run.worktree).to_owned(), Path::new(&path));
        let within = given.strip_prefix(&worktree).or(given.strip_prefix(".")).unwrap_or(given).to_owned();
        let span = CitedSpan { path: within.to_string_lossy().into(), start, end: end.unwrap_or(start) };
        let bytes = blocking(move || Ok(read_beneath(&worktree, &within))).await?;
        // Such a file never lands, and is where passwords of no known format are kept.
        if bytes.is_some()
            && let Some(repo) = repo(shelf)?
            && repo.git(&["check-ignore", "--", &format!("./{}", span.path)]).optional().await?.is_some()
        {
            return Err(refused(format!("git ignores {}. Cite a file that can be committed", span.path)));
        }
        let citation = cite_file(shelf, span, bytes, Some(self.target()?)).await.map_err(refused)?;
        let words = |text: &str| text::brief(text, usize::MAX);
        match quote.is_none_or(|quote| words(&citation.quote).contains(&words(&quote))) {
            true => Ok(citation),
            false => Err(refused(format!("{} does not hold what you quote", citation.span()))),
        }
    }

    pub async fn propose(&self, proposal: Proposal, profile: &str) -> Result<String> {
        let (Proposal { title, body, kind, tags, citations, replace }, run) = (proposal, self.run);
        let (profile, operation) = (Some(profile.into()), Some(run.id.clone()));
        let mut page = MemoryPage {
            name: text::name(&title),
            title: title.trim().into(),
            // Only Reeve measures.
            kind: kind
                .filter(|kind| !matches!(kind, PageKind::Measured | PageKind::Summary))
                .unwrap_or(PageKind::Lesson),
            tags,
            body: text::normal(body.into()),
            provenance: Provenance { author: PageAuthor::Agent, profile, operation, at: now() },
            ..MemoryPage::default()
        };
        let shelf = self.shelf().await?;
        for evidence in citations.into_iter().take(MAX_CITATIONS + 1) {
            page.citations.push(self.confirm(&shelf, evidence).await?);
        }
        reeve_memory::validate(&page).map_err(refused)?;
        if let Some(why) = gate::refusal(&page, &[run.id.as_str(), &run.worktree, &run.branch], scan) {
            return Err(refused(why));
        }
        let shelf = Shelf::open(self.supervisor, &shelf.scope)?;
        let (_turn, mut drafted) = (shelf.turn("drafts").await, self.draft(&shelf).await?);
        drafted.retain(|other| other.name != page.name);
        if let Ruling::Duplicate(name) = gate::rule(&page, replace, &drafted) {
            return Err(refused(format!("it is a duplicate of [[{name}]], which this run has proposed")));
        }
        let mut known = drafted;
        for shelf in Shelf::seen_from(self.supervisor, &shelf.scope)? {
            known.extend(shelf.pages().await?);
        }
        let name = page.name.clone();
        let title = if scan(&run.title).is_some() { format!("Run {}", run.id) } else { run.title.clone() };
        let filed = shelf.knowing(move |knowledge, now| {
            let ruling = gate::rule(&page, replace, &known);
            knowledge.propose(&title, page, &ruling, now).map(|_| ruling)
        });
        let ruling = filed.await?;
        shelf.announce()?;
        match ruling {
            Ruling::Admit => Ok(format!("Drafted as [[{name}]]. Other runs see it once this one has landed.")),
            Ruling::Conflict(why) => Ok(format!("Drafted as [[{name}]], for a person to decide on. {why}")),
            Ruling::Duplicate(name) => Err(refused(format!("it is a duplicate of [[{name}]], which this confirms"))),
        }
    }
}

/// A regular file under `root`, reached through no link: an agent must not have the supervisor read what it cannot.
fn read_beneath(root: &Path, path: &Path) -> Option<Vec<u8>> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut file = std::fs::File::open(root).ok()?;
    for component in path.components() {
        let Component::Normal(name) = component else { return None };
        file = openat(&file, name, flags, Mode::empty()).ok()?.into();
    }
    file.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_FILE_BYTES)?;
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
}
