//! Changesets: the only way that a person's or an agent's words reach a page.
//!
//! Invariant: an edit commits only while its page says what it said when the edit was made, unless a person insists.

use reeve_contracts::{
    ApiError, Changeset, ChangesetStatus, ErrorCode, MemoryPage, Millis, OperationId, PageEdit, Provenance, Result,
};

use super::pages::renewed;
use super::{Knowledge, not_found};
use crate::cite::same;
use crate::gate::{self, Ruling};

const MAX_DRAFT_PAGES: usize = 20;
const MAX_OPEN: i64 = 500;
const KEPT: u32 = 2000;
const OPEN: &str = "status IN ('draft', 'held')";
const CHANGED: &str = "The page has changed since this was drafted.";

fn refused(code: ErrorCode, changeset: &Changeset, why: String, hint: &str) -> ApiError {
    ApiError::new(code, format!("Changeset {} {why}", changeset.id)).hint(hint)
}

impl Knowledge {
    /// Newest first.
    pub fn changesets(&self, only_open: bool) -> Result<Vec<Changeset>> {
        let filter = if only_open { OPEN } else { "1" };
        self.db.records(&format!("SELECT body FROM changesets WHERE {filter} ORDER BY position DESC LIMIT 200"), ())
    }

    /// Oldest first.
    pub fn drafts(&self) -> Result<Vec<Changeset>> {
        self.db.records("SELECT body FROM changesets WHERE status = 'draft' ORDER BY position", ())
    }

    pub fn changesets_of(&self, operations: &[OperationId]) -> Result<Vec<Changeset>> {
        let sql = "SELECT body FROM changesets
                   WHERE body ->> '$.provenance.operation' IN (SELECT value FROM json_each(?)) ORDER BY position";
        self.db.records(sql, [serde_json::to_string(operations)?])
    }

    /// By its id, or a unique prefix of it.
    pub fn changeset(&self, id: &str) -> Result<Changeset> {
        let sql = "SELECT body FROM changesets WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT 2";
        let mut found = self.db.records(sql, [id])?;
        match (found.pop(), found.is_empty()) {
            (Some(one), true) => Ok(one),
            (Some(_), false) => {
                Err(ApiError::new(ErrorCode::AmbiguousId, format!("More than one changeset starts with {id:?}"))
                    .hint("Give more of the id."))
            }
            (None, _) => Err(not_found("changeset", id, "history")),
        }
    }

    fn open_changeset(&self, id: &str) -> Result<Changeset> {
        match self.changeset(id)? {
            open @ Changeset { status: ChangesetStatus::Draft | ChangesetStatus::Held, .. } => Ok(open),
            other => {
                let hint = "`reeve memory drafts` shows those that are open.";
                Err(refused(ErrorCode::WrongState, &other, format!("is {} already", other.status), hint))
            }
        }
    }

    fn file(&self, changeset: Changeset, status: ChangesetStatus, now: Millis) -> Result<Changeset> {
        let id = if changeset.id.is_empty() { crate::new_id() } else { changeset.id.clone() };
        // No two versions share a time, so it can name the one that a person saw.
        let changeset = Changeset { id, status, at: now.max(changeset.at + 1), ..changeset };
        let row = (&changeset.id, status.to_string(), serde_json::to_string(&changeset)?);
        let position = self.db.insert("INSERT OR REPLACE INTO changesets VALUES (NULL, ?, ?, ?)", row)?;
        self.db.execute(&format!("DELETE FROM changesets WHERE position <= ? - {KEPT} AND NOT {OPEN}"), [position])?;
        Ok(changeset)
    }

    /// Adds what the gate made of a page to the draft of the run that it comes from.
    pub fn propose(&self, title: &str, page: MemoryPage, ruling: &Ruling, now: Millis) -> Result<Changeset> {
        let provenance = page.provenance.clone();
        let own = self.drafts()?.into_iter().find(|draft| draft.provenance.operation == provenance.operation);
        let waiting = self.db.number(&format!("SELECT count(*) FROM changesets WHERE {OPEN}"), ())?;
        let mut draft = own.unwrap_or(Changeset { title: title.into(), provenance, ..Changeset::default() });
        if let Ruling::Duplicate(name) = ruling {
            draft.confirms.retain(|other| other != name);
            draft.confirms.push(name.clone());
        } else {
            let conflict = if let Ruling::Conflict(why) = ruling { Some(why.clone()) } else { None };
            let (name, before) = (page.name.clone(), self.page(&page.name, now)?);
            draft.edits.retain(|edit| edit.name != name);
            draft.edits.push(PageEdit { name, before, after: Some(page), conflict });
        }
        if draft.edits.len() > MAX_DRAFT_PAGES || (draft.id.is_empty() && waiting >= MAX_OPEN) {
            let message = format!("A run proposes at most {MAX_DRAFT_PAGES} pages, and {MAX_OPEN} drafts can wait");
            return Err(ApiError::new(ErrorCode::LimitReached, message).hint("`reeve memory drafts` shows them."));
        }
        self.db.together(|| {
            draft.edits.iter().filter_map(|edit| edit.after.as_ref()).try_for_each(|page| self.keep_cited(page))?;
            self.file(draft, ChangesetStatus::Draft, now)
        })
    }

    /// Writes the pages, whatever they say now.
    fn apply(&self, mut changeset: Changeset, now: Millis) -> Result<Changeset> {
        self.db.together(|| {
            for edit in &mut changeset.edits {
                edit.before = self.page(&edit.name, now)?;
                match &edit.after {
                    Some(page) => self.put_page(page)?,
                    None => self.drop_page(&edit.name)?,
                }
                (edit.after, edit.conflict) = (self.page(&edit.name, now)?, None);
            }
            for name in &changeset.confirms {
                self.page(name, now)?.map_or(Ok(()), |page| self.put_page(&renewed(page, now)))?;
            }
            self.note_use(&changeset.confirms, now)?;
            self.file(changeset, ChangesetStatus::Committed, now)
        })
    }

    /// A draft's terms begin when it commits, and a pin stays on its page.
    fn commit_draft(&self, mut draft: Changeset, now: Millis) -> Result<Changeset> {
        for edit in &mut draft.edits {
            let pinned = self.page(&edit.name, now)?.is_some_and(|page| page.pinned);
            edit.after = edit.after.take().map(|page| renewed(MemoryPage { pinned, ..page }, now));
        }
        self.apply(draft, now)
    }

    /// A person's own writes, each a name and what that page is to be.
    pub(super) fn write(
        &self,
        title: String,
        pages: Vec<(String, Option<MemoryPage>)>,
        now: Millis,
    ) -> Result<Changeset> {
        let edits = pages.into_iter().map(|(name, after)| PageEdit { name, before: None, after, conflict: None });
        let provenance = Provenance { at: now, ..Provenance::default() };
        self.apply(Changeset { title, provenance, edits: edits.collect(), ..Changeset::default() }, now)
    }

    /// `verb` begins the changeset's title.
    pub fn save(&self, verb: &str, page: MemoryPage, now: Millis) -> Result<Changeset> {
        self.write(format!("{verb} {}", page.name), vec![(page.name.clone(), Some(renewed(page, now)))], now)
    }

    pub fn remove(&self, name: &str, now: Millis) -> Result<Changeset> {
        self.write(format!("Remove {name}"), vec![(self.existing_page(name, now)?.name, None)], now)
    }

    /// The pages that no longer say what `then` has for them.
    fn changed(&self, edits: &[PageEdit], then: fn(&PageEdit) -> &Option<MemoryPage>) -> Result<Vec<String>> {
        let mut changed = Vec::new();
        for edit in edits {
            if !same(self.page(&edit.name, 0)?.as_ref(), then(edit).as_ref()) {
                changed.push(edit.name.clone());
            }
        }
        Ok(changed)
    }

    /// As a person should see it: an open one shows each page that has changed under it, as it is now.
    pub fn for_review(&self, mut changeset: Changeset, now: Millis) -> Result<Changeset> {
        if matches!(changeset.status, ChangesetStatus::Draft | ChangesetStatus::Held) {
            let changed = self.changed(&changeset.edits, |edit| &edit.before)?;
            for edit in changeset.edits.iter_mut().filter(|edit| changed.contains(&edit.name)) {
                (edit.before, edit.conflict) = (self.page(&edit.name, now)?, Some(CHANGED.into()));
            }
        }
        Ok(changeset)
    }

    /// Commits the draft of a run that has landed, and holds what conflicts. Gives how many pages are held.
    /// The staleness of its pages, and of those that are `known`, has been marked.
    pub fn land(&self, mut draft: Changeset, known: &[MemoryPage], now: Millis) -> Result<usize> {
        self.open_changeset(&draft.id)?;
        let (changed, mut held) = (self.changed(&draft.edits, |edit| &edit.before)?, Vec::new());
        for mut edit in std::mem::take(&mut draft.edits) {
            let Some(page) = &edit.after else { continue };
            // Other runs may have landed since it was proposed.
            let conflict = match gate::rule(page, !changed.contains(&edit.name), known) {
                _ if page.stale => Some("The lines that it cites are not on the target branch.".into()),
                Ruling::Duplicate(name) => {
                    draft.confirms.push(name);
                    continue;
                }
                _ if changed.contains(&edit.name) => Some(CHANGED.into()),
                Ruling::Conflict(why) => Some(why),
                Ruling::Admit => None,
            };
            edit.conflict = edit.conflict.or(conflict);
            if edit.conflict.is_some() { held.push(edit) } else { draft.edits.push(edit) }
        }
        self.db.together(|| {
            let (count, mut rest) = (held.len(), Changeset { edits: held, confirms: Vec::new(), ..draft.clone() });
            if !draft.edits.is_empty() || !draft.confirms.is_empty() || count == 0 {
                self.commit_draft(draft, now)?;
                rest.id.clear();
            }
            if count > 0 {
                self.file(rest, ChangesetStatus::Held, now)?;
            }
            Ok(count)
        })
    }

    pub fn accept(&self, id: &str, overwrite: bool, now: Millis) -> Result<Changeset> {
        let draft = self.open_changeset(id)?;
        let changed = self.changed(&draft.edits, |edit| &edit.before)?;
        if !changed.is_empty() && !overwrite {
            let why = format!("was drafted before the last change to {}", changed.join(", "));
            let hint = "Nothing was committed. Compare with `reeve memory diff`, then accept it with `--overwrite`.";
            return Err(refused(ErrorCode::RevisionConflict, &draft, why, hint));
        }
        self.commit_draft(draft, now)
    }

    pub fn discard(&self, id: &str, now: Millis) -> Result<Changeset> {
        self.db.together(|| self.file(self.open_changeset(id)?, ChangesetStatus::Discarded, now))
    }

    pub fn roll_back(&self, id: &str, now: Millis) -> Result<Changeset> {
        let done = self.changeset(id)?;
        if done.status != ChangesetStatus::Committed {
            let hint = "Only a committed one can be rolled back; `reeve memory history` shows them.";
            return Err(refused(ErrorCode::WrongState, &done, format!("is {}", done.status), hint));
        }
        let mut changed = self.changed(&done.edits, |edit| &edit.after)?;
        for edit in &done.edits {
            // A pin is no part of what a page says, and would be lost all the same.
            let was_pinned = edit.after.as_ref().is_some_and(|page| page.pinned);
            if self.page(&edit.name, now)?.is_some_and(|page| page.pinned != was_pinned)
                && !changed.contains(&edit.name)
            {
                changed.push(edit.name.clone());
            }
        }
        if !changed.is_empty() {
            let why = format!("was followed by another change to {}", changed.join(", "));
            let hint = "Nothing was changed. Roll the later one back first, or edit the page.";
            return Err(refused(ErrorCode::RevisionConflict, &done, why, hint));
        }
        let pages = done.edits.iter().map(|edit| (edit.name.clone(), edit.before.clone())).collect();
        self.db.together(|| {
            let title = format!("Roll back: {}", done.title);
            self.file(done, ChangesetStatus::RolledBack, now)?;
            self.write(title, pages, now)
        })
    }
}
