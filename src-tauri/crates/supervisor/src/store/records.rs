//! Reading and writing workspaces, profiles, operations and reviews.

use reeve_contracts::commands::ListOperations;
use reeve_contracts::{
    Answer, ApiError, ApprovalId, ErrorCode, Event, Millis, Operation, OperationId, Profile, Record, Result, Review,
    Secret, Workspace, WorkspaceId,
};
use serde_json::to_string;

use super::Tx;
use crate::secrets::mask;

const RECENTLY_ENDED: u32 = 50;
const SEARCHED_CHARS: usize = 4000;
const LISTED: &str = "workspace IN (SELECT id FROM workspaces WHERE NOT removed)";

/// What an id that was given for an approval turned out to name.
pub enum Named {
    Approval(ApprovalId, OperationId),
    Operation(OperationId),
}

impl Tx<'_> {
    pub fn workspaces(&self) -> Result<Vec<Workspace>> {
        self.bodies("SELECT body FROM workspaces WHERE NOT removed ORDER BY rowid", ())
    }

    pub fn workspace(&self, id: &WorkspaceId) -> Result<Workspace> {
        self.bodies("SELECT body FROM workspaces WHERE id = ?", [id.as_str()])?.pop().ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("There is no workspace {:?}", id.as_str()))
                .hint("`reeve workspace list` shows them.")
        })
    }

    /// A removed one too.
    pub fn workspace_at(&self, git_dir: &str) -> Result<Option<Workspace>> {
        Ok(self.bodies("SELECT body FROM workspaces WHERE git_dir = ?", [git_dir])?.pop())
    }

    /// Puts it on the list, unless it is there already.
    pub fn add_workspace(&mut self, mut workspace: Workspace) -> Result<Workspace> {
        if self.workspaces()?.contains(&workspace) {
            return Ok(workspace);
        }
        workspace.revision += 1;
        self.execute(
            "INSERT INTO workspaces VALUES (?1, ?2, 0, ?3) ON CONFLICT (id) DO UPDATE SET removed = 0, body = ?3",
            (workspace.id.as_str(), &workspace.git_dir, to_string(&workspace)?),
        )?;
        self.journal(None, &Event::WorkspaceAdded { workspace: workspace.clone() })?;
        self.changed.push(Record::Workspace(workspace.clone()));
        Ok(workspace)
    }

    pub fn trust_workspace(&mut self, id: &WorkspaceId, trusted: bool) -> Result<Workspace> {
        let known = self.workspace(id)?;
        let workspace = Workspace { trusted, revision: known.revision + 1, ..known };
        self.execute(
            "UPDATE workspaces SET removed = 0, body = ? WHERE id = ?",
            (to_string(&workspace)?, id.as_str()),
        )?;
        self.journal(None, &Event::WorkspaceTrusted { workspace: id.clone(), trusted })?;
        self.changed.push(Record::Workspace(workspace.clone()));
        Ok(workspace)
    }

    pub fn remove_workspace(&mut self, id: &WorkspaceId) -> Result<()> {
        self.execute("UPDATE workspaces SET removed = 1 WHERE id = ?", [id.as_str()])?;
        self.changed.push(Record::WorkspaceRemoved(id.clone()));
        self.journal(None, &Event::WorkspaceRemoved { workspace: id.clone() }).map(drop)
    }

    pub fn profiles(&self) -> Result<Vec<Profile>> {
        self.bodies("SELECT body FROM profiles ORDER BY name", ())
    }

    pub fn profile(&self, name: &str) -> Result<Profile> {
        let profiles = self.profiles()?;
        profiles.iter().find(|profile| profile.name == name).cloned().ok_or_else(|| {
            let names: Vec<_> = profiles.iter().map(|profile| profile.name.as_str()).collect();
            ApiError::new(ErrorCode::UnknownProfile, format!("There is no profile named {name:?}"))
                .hint(format!("The profiles are {}. `reeve profile create` makes another.", names.join(", ")))
        })
    }

    /// Gives it the next revision.
    pub fn save_profile(&mut self, mut profile: Profile) -> Result<Profile> {
        profile.revision = self.profile(&profile.name).map_or(0, |earlier| earlier.revision) + 1;
        self.execute("INSERT OR REPLACE INTO profiles VALUES (?, ?)", (&profile.name, to_string(&profile)?))?;
        self.journal(None, &Event::ProfileSaved { profile: profile.clone() })?;
        self.changed.push(Record::Profile(profile.clone().into()));
        Ok(profile)
    }

    pub fn remove_profile(&mut self, name: &str) -> Result<()> {
        self.execute("DELETE FROM profiles WHERE name = ?", [name])?;
        self.changed.push(Record::ProfileRemoved(name.into()));
        self.journal(None, &Event::ProfileRemoved { name: name.into() }).map(drop)
    }

    pub fn secrets(&self) -> Result<Vec<Secret>> {
        self.bodies("SELECT body FROM secrets ORDER BY name", ())
    }

    pub fn save_secret(&mut self, name: String) -> Result<Secret> {
        let secret = Secret { saved_at: self.journal(None, &Event::SecretSaved { name: name.clone() })?, name };
        self.execute("INSERT OR REPLACE INTO secrets VALUES (?, ?)", (&secret.name, to_string(&secret)?))?;
        Ok(secret)
    }

    pub fn remove_secret(&mut self, name: String) -> Result<()> {
        self.execute("DELETE FROM secrets WHERE name = ?", [&name])?;
        self.journal(None, &Event::SecretRemoved { name }).map(drop)
    }

    /// Landed and completed runs that ended by then and still have a worktree, oldest first.
    pub fn finished_by(&self, time: Millis) -> Result<Vec<OperationId>> {
        let sql = "SELECT id FROM operations WHERE ended = 1 AND status_at <= ? AND status IN ('landed', 'completed')
                   AND body ->> 'archived' IS NULL AND json_array_length(body, '$.changes') > 0 ORDER BY status_at";
        self.rows(sql, [time as i64], |row| row.get(0).map(OperationId))
    }

    /// Archived runs that landed by then and still have more than their last checkpoint.
    pub fn expiring_by(&self, time: Millis) -> Result<Vec<Operation>> {
        let sql = "SELECT body FROM operations WHERE ended = 1 AND status_at <= ? AND status = 'landed'
                   AND body ->> 'archived' IS NOT NULL AND json_array_length(body, '$.changes[0].checkpoints') > 1 LIMIT 100";
        self.bodies(sql, [time as i64])
    }

    pub fn has_operation(&self, id: &str) -> Result<bool> {
        Ok(!self.rows("SELECT 1 FROM operations WHERE id = ?", [id], |_| Ok(()))?.is_empty())
    }

    /// By its id, or a unique prefix of it.
    pub fn operation(&self, id: &OperationId) -> Result<Operation> {
        let sql = "SELECT body FROM operations WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT 2";
        only(self.bodies(sql, [id.as_str().to_ascii_lowercase()])?, "run", id.as_str(), "list")
    }

    /// Those of which something is still expected.
    pub fn unended_operations(&self) -> Result<Vec<Operation>> {
        self.bodies("SELECT body FROM operations WHERE ended = 0 ORDER BY position DESC", ())
    }

    /// Those that move, are blocked or are paused, and so have or will have processes.
    pub fn active_count(&self) -> Result<u32> {
        let sql = "SELECT count(*) FROM operations WHERE ended = 0 AND status IN ('queued', 'running', 'blocked', 'paused', 'verifying', 'landing')";
        Ok(self.rows(sql, (), |row| row.get(0))?.pop().unwrap_or(0))
    }

    pub fn current_operations(&self) -> Result<Vec<Operation>> {
        let sql = format!(
            "SELECT body FROM operations WHERE position IN (
                 SELECT position FROM operations WHERE ended = 0 UNION ALL
                 SELECT * FROM (SELECT position FROM operations WHERE ended = 1 AND {LISTED}
                                ORDER BY status_at DESC LIMIT {RECENTLY_ENDED})
             ) ORDER BY position DESC"
        );
        self.bodies(&sql, ())
    }

    pub fn operations(&self, filter: &ListOperations) -> Result<Vec<Operation>> {
        let before = filter.before.as_ref().map(|id| self.operation(id)).transpose()?.map(|operation| operation.id.0);
        let sql = format!(
            "SELECT body FROM operations
             WHERE (workspace = ?1 OR (?1 IS NULL AND {LISTED})) AND (?2 IS NULL OR profile = ?2)
               AND (?3 IS NULL OR status IN (SELECT value FROM json_each(?3))) AND (?4 IS NULL OR instr(search, ?4))
               AND (?5 IS NULL OR position < (SELECT position FROM operations WHERE id = ?5))
               AND (?7 IS NULL OR (body ->> 'archived' IS NOT NULL) = ?7)
               AND (?8 OR body ->> 'entrant_of' IS NULL OR (?7 AND json_array_length(body, '$.changes') > 0))
               AND (?8 OR body ->> 'parent' IS NULL)
             ORDER BY position DESC LIMIT ?6"
        );
        let workspace = filter.workspace.as_ref().map(WorkspaceId::as_str);
        let statuses = filter.statuses.as_ref().filter(|statuses| !statuses.is_empty()).map(to_string).transpose()?;
        let search = filter.search.as_ref().map(|text| text.trim().to_lowercase());
        self.bodies(
            &sql,
            (
                workspace,
                &filter.profile,
                statuses,
                search,
                before,
                filter.limit.unwrap_or(100).min(1000),
                filter.archived,
                filter.entrants.unwrap_or(false),
            ),
        )
    }

    pub fn start_operation(&mut self, record: Operation) -> Result<Operation> {
        self.apply(record.clone(), vec![Event::OperationStarted { record: Box::new(record) }])
    }

    /// Journals the events and stores what they make of the operation.
    pub fn apply(&mut self, mut operation: Operation, events: Vec<Event>) -> Result<Operation> {
        if events.is_empty() {
            return Ok(operation);
        }
        let (events, was): (Vec<_>, _) = (events.into_iter().map(mask::record).collect(), operation.status);
        for event in &events {
            let (at, before) = (self.journal_masked(Some(&operation.id), event)?, operation.instances.last().cloned());
            reeve_core::operation::apply(&mut operation, event, at)?;
            // An entrant's spend is in the ledger already.
            if !matches!(event, Event::WinnerChosen { .. }) {
                self.enter_spend(before.as_ref(), &operation, at)?;
            }
            match event {
                Event::BudgetRaised { cap } if reeve_core::budget::is_shared(cap.scope) => {
                    self.raise_for_today(&operation, cap)?
                }
                Event::SlotChanged { slot } => self.move_to_slot(&operation, *slot)?,
                Event::ApprovalOpened { approval } => self.execute(
                    "INSERT INTO approvals VALUES (?, ?, NULL)",
                    (approval.id.as_str(), operation.id.as_str()),
                )?,
                Event::ApprovalClosed { approval, answer: Some(answer), .. } => self
                    .execute("UPDATE approvals SET answer = ? WHERE id = ?", (to_string(answer)?, approval.as_str()))?,
                _ => 0,
            };
        }
        operation.revision += 1;
        let Operation { id, workspace, profile, status, branch, .. } = &operation;
        let objective: String = operation.objective.chars().take(SEARCHED_CHARS).collect();
        self.execute(
            "INSERT INTO operations VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT (id) DO UPDATE SET profile = ?3, status = ?4, ended = ?5, status_at = ?6, body = ?8",
            (
                id.as_str(),
                workspace.as_str(),
                profile,
                status.to_string(),
                operation.is_settled(),
                operation.status_at as i64,
                format!("{id} {branch} {objective}").to_lowercase(),
                to_string(&operation)?,
            ),
        )?;
        self.changed.push(Record::Operation(Box::new(operation.clone())));
        self.announce(was, &operation)?;
        self.tell_parent(&operation, &events)?;
        Ok(operation)
    }

    pub fn approval_or_operation(&self, id: &ApprovalId) -> Result<Named> {
        let sql = "SELECT id, operation FROM approvals WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' UNION ALL
                   SELECT NULL, id FROM operations WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT 2";
        let found = self.rows(sql, [id.as_str().to_ascii_lowercase()], |row| {
            let operation = OperationId(row.get(1)?);
            Ok(match row.get(0)? {
                Some(approval) => Named::Approval(ApprovalId(approval), operation),
                None => Named::Operation(operation),
            })
        })?;
        only(found, "approval or run", id.as_str(), "inbox")
    }

    pub fn answer(&self, approval: &ApprovalId) -> Result<Option<Answer>> {
        Ok(self.bodies("SELECT answer FROM approvals WHERE id = ? AND answer IS NOT NULL", [approval.as_str()])?.pop())
    }

    pub fn review(&self, operation: &OperationId) -> Result<Review> {
        let stored = self.bodies("SELECT body FROM reviews WHERE operation = ?", [operation.as_str()])?.pop();
        Ok(stored.unwrap_or_else(|| Review { operation: operation.clone(), ..Review::default() }))
    }

    pub fn save_review(&mut self, review: Review) -> Result<Review> {
        let mut review = mask::record(review);
        review.revision += 1;
        self.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?)", (review.operation.as_str(), to_string(&review)?))?;
        self.journal(Some(&review.operation), &Event::ReviewChanged { revision: review.revision })?;
        self.changed.push(Record::Review(review.clone()));
        Ok(review)
    }
}

pub(super) fn only<T>(mut found: Vec<T>, what: &str, id: &str, lister: &str) -> Result<T> {
    match (found.pop(), found.is_empty()) {
        (Some(one), true) => Ok(one),
        (Some(_), false) => {
            Err(ApiError::new(ErrorCode::AmbiguousId, format!("More than one {what} starts with {id:?}"))
                .hint("Give more of the id."))
        }
        (None, _) => Err(ApiError::new(ErrorCode::NotFound, format!("There is no {what} {id:?}"))
            .hint(format!("`reeve {lister}` shows the ids."))),
    }
}
