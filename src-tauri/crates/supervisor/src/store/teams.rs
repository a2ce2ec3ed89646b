//! Teams, the factories that runs have started with, and the runs that belong together.

use reeve_contracts::{ApiError, ErrorCode, Event, Factory, Operation, Purpose, Record, Result, Scope, Team};
use reeve_core::flow::as_child;
use serde_json::to_string;

use super::Tx;
use crate::basics::digest_json;

impl Tx<'_> {
    pub fn teams(&self) -> Result<Vec<Team>> {
        self.bodies("SELECT body FROM teams ORDER BY name", ())
    }

    pub fn team(&self, name: &str) -> Result<Team> {
        self.bodies("SELECT body FROM teams WHERE name = ?", [name])?.pop().ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("There is no team named {name:?}"))
                .hint("`reeve team list` shows them, and `reeve team create` makes another.")
        })
    }

    /// As it is now, since its limits are shared with runs that started later.
    pub fn team_of(&self, operation: &Operation) -> Result<Option<Team>> {
        operation.team.as_deref().map_or(Ok(None), |name| Ok(self.teams()?.into_iter().find(|team| team.name == name)))
    }

    pub fn save_team(&mut self, team: Team) -> Result<Team> {
        self.execute("INSERT OR REPLACE INTO teams VALUES (?, ?)", (&team.name, to_string(&team)?))?;
        self.journal(None, &Event::TeamSaved { team: team.clone() })?;
        self.changed.push(Record::Team(team.clone()));
        Ok(team)
    }

    pub fn remove_team(&mut self, name: &str) -> Result<()> {
        self.execute("DELETE FROM teams WHERE name = ?", [name])?;
        self.changed.push(Record::TeamRemoved(name.into()));
        self.journal(None, &Event::TeamRemoved { name: name.into() }).map(drop)
    }

    pub fn pin_factory(&mut self, factory: &Factory) -> Result<()> {
        let row = (digest_json(factory)?, to_string(factory)?);
        self.execute("INSERT OR IGNORE INTO pinned_factories VALUES (?, ?)", row).map(drop)
    }

    pub fn factory_of(&self, operation: &Operation) -> Result<Factory> {
        let digest = operation.flow.as_ref().map(|flow| &flow.digest);
        self.bodies("SELECT body FROM pinned_factories WHERE digest = ?", [digest])?.pop().ok_or_else(|| {
            ApiError::new(ErrorCode::WrongState, format!("Run {} has one agent, and no factory", operation.id))
                .hint("`reeve run --factory NAME` starts one that has.")
        })
    }

    /// The run that a person started: itself, unless it is a branch or a sub-task.
    pub fn root(&self, operation: &Operation) -> Result<Operation> {
        match &operation.parent {
            Some(parent) => self.root(&self.operation(parent)?),
            None => Ok(operation.clone()),
        }
    }

    /// Its branches and sub-tasks, and theirs.
    pub fn descendants(&self, operation: &Operation) -> Result<Vec<Operation>> {
        let mut all = Vec::new();
        for child in &operation.children {
            let child = self.operation(&child.operation)?;
            all.extend(self.descendants(&child)?);
            all.push(child);
        }
        Ok(all)
    }

    /// Keeps a parent's record of its child true, in the child's own transaction.
    pub(super) fn tell_parent(&mut self, operation: &Operation, events: &[Event]) -> Result<()> {
        let Some((parent, child)) = operation.parent.as_ref().zip(as_child(operation)) else { return Ok(()) };
        let parent = self.operation(parent)?;
        // Time worked grows with every event, and is not worth one of its own.
        let is_known = |known: &reeve_contracts::Child| {
            reeve_contracts::Child { worked_ms: child.worked_ms, ..known.clone() } == child
        };
        let changed = (!parent.children.iter().any(is_known)).then_some(Event::ChildChanged { child });
        let shared =
            if operation.purpose == Some(Purpose::Subtask) { &[Scope::Run, Scope::Step][..] } else { &[Scope::Run] };
        let raised =
            events.iter().filter(|event| matches!(event, Event::BudgetRaised { cap } if shared.contains(&cap.scope)));
        self.apply(parent, changed.into_iter().chain(raised.cloned()).collect()).map(drop)
    }
}
