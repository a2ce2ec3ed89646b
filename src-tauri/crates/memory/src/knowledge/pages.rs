//! Pages, each of which is also a document of the index.

use reeve_contracts::{ApiError, ErrorCode, MemoryPage, Millis, PageAuthor, Result};

use super::{Knowledge, PAGE, Snapshot, not_found};
use crate::DAY;

/// How long a page lasts that no person wrote, unless it is confirmed or pinned.
pub const TERM: Millis = 90 * DAY;
pub const MAX_CITATIONS: usize = 20;
const MAX_PAGES: i64 = 5000;
const MAX_BODY_BYTES: usize = 64 << 10;
const MAX_TITLE_BYTES: usize = 200;
const MAX_TAGS: usize = 20;

pub fn validate(page: &MemoryPage) -> Result<()> {
    let is_line = |text: &String| text.len() <= MAX_TITLE_BYTES && !text.contains(char::is_control);
    let problem = match page {
        _ if page.name.is_empty() || page.title.trim().is_empty() => "a title with a letter or a digit in it".into(),
        _ if !is_line(&page.title) => format!("a title of one line and at most {MAX_TITLE_BYTES} bytes"),
        _ if page.body.trim().is_empty() || page.body.len() > MAX_BODY_BYTES => "some text, of at most 64 KiB".into(),
        _ if page.tags.len() > MAX_TAGS || !page.tags.iter().all(is_line) => format!("at most {MAX_TAGS} short tags"),
        _ if page.citations.len() > MAX_CITATIONS => format!("at most {MAX_CITATIONS} citations"),
        _ => return Ok(()),
    };
    Err(ApiError::new(ErrorCode::InvalidRequest, format!("A page has {problem}"))
        .hint("Say one thing in a page. A long text is better added as a source, with `reeve memory add`."))
}

fn as_of(page: MemoryPage, now: Millis) -> MemoryPage {
    MemoryPage { expired: page.expires_at.is_some_and(|end| end <= now), ..page }
}

/// With a whole term before it.
pub(super) fn renewed(page: MemoryPage, now: Millis) -> MemoryPage {
    let lasts = page.pinned || page.provenance.author == PageAuthor::Person;
    MemoryPage { expires_at: (!lasts).then_some(now + TERM), expired: false, ..page }
}

impl Knowledge {
    pub fn page(&self, name: &str, now: Millis) -> Result<Option<MemoryPage>> {
        Ok(self.db.records("SELECT body FROM pages WHERE name = ?", [name])?.pop().map(|page| as_of(page, now)))
    }

    pub fn existing_page(&self, name: &str, now: Millis) -> Result<MemoryPage> {
        self.page(name, now)?.ok_or_else(|| not_found("page", name, "list"))
    }

    pub fn pages(&self, now: Millis) -> Result<Vec<MemoryPage>> {
        let pages = self.db.records("SELECT body FROM pages ORDER BY name", ())?;
        Ok(pages.into_iter().map(|page| as_of(page, now)).collect())
    }

    /// The pinned ones, and then the newest that have not expired, summaries apart.
    pub fn foremost_pages(&self, now: Millis, limit: u32) -> Result<Vec<MemoryPage>> {
        let sql = "SELECT body FROM pages WHERE coalesce(body ->> 'expires_at' > ?, 1)
                   AND (body ->> 'pinned' OR body ->> 'kind' != 'summary')
                   ORDER BY body ->> 'pinned' DESC, body ->> '$.provenance.at' DESC, name LIMIT ?";
        self.db.records(sql, (now as i64, limit))
    }

    /// Gives it the next revision.
    pub(crate) fn put_page(&self, page: &MemoryPage) -> Result<()> {
        let revision = self.page(&page.name, 0)?.map_or(1, |earlier| earlier.revision + 1);
        if revision == 1 && self.db.number("SELECT count(*) FROM pages", ())? >= MAX_PAGES {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("A scope holds at most {MAX_PAGES} pages"))
                .hint("Remove some. `reeve memory lint` shows those that have expired or are stale."));
        }
        let mut page = MemoryPage { revision, scope: self.scope, stale: false, expired: false, ..page.clone() };
        page.citations.iter_mut().for_each(|citation| citation.stale = false);
        let sql = "INSERT INTO pages VALUES (?1, NULL, ?2) ON CONFLICT DO UPDATE SET body = ?2";
        self.db.execute(sql, (&page.name, serde_json::to_string(&page)?))?;
        self.keep_cited(&page)?;
        let label = [vec![page.title], page.tags].concat().join(" ");
        self.put_snapshot(&Snapshot::new(format!("{PAGE}{}", page.name), page.body), &label, page.provenance.at)?;
        Ok(())
    }

    /// The snapshots that it cites outlast their sources.
    pub(super) fn keep_cited(&self, page: &MemoryPage) -> Result<()> {
        for digest in page.citations.iter().filter_map(|citation| citation.snapshot.as_ref()) {
            self.db.execute("INSERT OR IGNORE INTO cited SELECT id FROM snapshots WHERE digest = ?", [digest])?;
        }
        Ok(())
    }

    pub(super) fn drop_page(&self, name: &str) -> Result<()> {
        self.db.execute("DELETE FROM pages WHERE name = ?", [name])?;
        self.drop_document(&format!("{PAGE}{name}"), None)
    }

    /// An agent has found use for them. A search is no use, so that asking twice gives the same answer.
    pub fn note_use(&self, names: &[String], now: Millis) -> Result<()> {
        let sql = "UPDATE pages SET used_at = ? WHERE name IN (SELECT value FROM json_each(?))";
        self.db.execute(sql, (now as i64, serde_json::to_string(names)?)).map(drop)
    }

    pub(crate) fn used_at(&self, name: &str) -> Result<Option<Millis>> {
        let at = self.db.value::<Option<i64>>("SELECT used_at FROM pages WHERE name = ?", [name])?;
        Ok(at.flatten().map(|at| at as Millis))
    }
}
