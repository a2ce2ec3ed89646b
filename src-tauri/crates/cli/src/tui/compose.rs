//! The choices for a new run.

use reeve_contracts::commands::{RunSpec, StartOperation};
use reeve_contracts::{ApiError, ErrorCode, Permissions, Result, WorkspaceId};

use super::fleet::Fleet;
use super::offers::Request;
use crate::session::Session;
use crate::view::text::{bold, dim, line};
use crate::{commands, input};

#[derive(Clone)]
pub struct Place {
    name: String,
    /// None for the current directory's repository, until its first run adds it.
    id: Option<WorkspaceId>,
    /// Of the worktree that the person is in.
    base: Option<String>,
}

impl Place {
    /// None outside a repository.
    pub async fn here(session: &Session) -> Option<Self> {
        let known = session.find_workspace(".").await.ok()?;
        let folder = || input::rev_parse(&["--show-toplevel"])?.rsplit('/').next().map(String::from);
        let name = known.as_ref().map(|it| it.name.clone()).or_else(folder)?;
        Some(Self { name, id: known.map(|it| it.id), base: commands::current_branch() })
    }
}

/// In each list, the first is the chosen one.
pub struct Choices {
    places: Vec<Place>,
    /// None leaves it to the supervisor.
    profiles: Vec<Option<String>>,
    /// None leaves it to the profile.
    permissions: [Option<Permissions>; 5],
}

impl Choices {
    /// Starts from the current directory's repository, and from the agent that was used last.
    pub fn new(here: Option<&Place>, fleet: &Fleet) -> Result<Self> {
        let mut places: Vec<_> = here.into_iter().cloned().collect();
        let is_here = |id: &WorkspaceId, name: &String| {
            here.is_some_and(|here| here.id.as_ref().map_or(here.name == *name, |known| known == id))
        };
        let others = fleet.workspaces.iter().filter(|it| !is_here(&it.id, &it.name));
        places.extend(others.map(|it| Place { name: it.name.clone(), id: Some(it.id.clone()), base: None }));
        if places.is_empty() {
            return Err(ApiError::new(ErrorCode::NotARepository, "There is no repository to work in.")
                .hint("Start `reeve tui` inside one, or add one with `reeve workspace add PATH`."));
        }
        let mut profiles: Vec<_> = fleet.profiles.iter().map(|it| Some(it.name.clone())).collect();
        let latest = fleet.runs.iter().filter(|it| it.command.is_none()).max_by_key(|it| it.created_at);
        match latest.and_then(|run| profiles.iter().position(|it| it.as_ref() == Some(&run.profile))) {
            Some(at) => profiles.rotate_left(at),
            None => profiles.insert(0, None),
        }
        let modes = [Permissions::Ask, Permissions::Smart, Permissions::Plan, Permissions::Auto].map(Some);
        Ok(Self { places, profiles, permissions: [None, modes[0], modes[1], modes[2], modes[3]] })
    }

    pub fn next_profile(&mut self) {
        self.profiles.rotate_left(1);
    }

    pub fn next_permissions(&mut self) {
        self.permissions.rotate_left(1);
    }

    pub fn next_place(&mut self) {
        self.places.rotate_left(1);
    }

    pub fn view(&self) -> String {
        let profile = self.profiles[0].as_deref().map_or("default".into(), line);
        let permissions = self.permissions[0].map_or("the agent's own".into(), |it| it.to_string());
        let parts = [("agent", profile), ("permissions", permissions), ("in", line(&self.places[0].name))];
        parts.map(|(label, value)| format!("{} {}", dim(label), bold(value))).join("   ")
    }

    pub fn start(&self, objective: String) -> Request {
        let Place { id, base, .. } = self.places[0].clone();
        let (profile, permissions) = (self.profiles[0].clone(), self.permissions[0]);
        Box::new(move |session| {
            Box::pin(async move {
                let workspace = match id {
                    Some(id) => id,
                    None => session.add_workspace().await?.id,
                };
                let run = RunSpec { workspace, objective, profile, permissions, base, ..RunSpec::default() };
                session.client.call(StartOperation { run }).await
            })
        })
    }
}
