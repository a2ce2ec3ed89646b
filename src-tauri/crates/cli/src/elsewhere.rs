//! With `--host`, the current directory means nothing. This stands in for it: the repository on the other machine.

use std::sync::OnceLock;

use reeve_client::{Client, Host};
use reeve_contracts::commands::ListWorkspaces;
use reeve_contracts::{ApiError, ErrorCode, Result};

static ELSEWHERE: OnceLock<Elsewhere> = OnceLock::new();

pub struct Elsewhere {
    pub host: Host,
    /// What `-C` gave: a path there, or a workspace's name.
    given: Option<String>,
    /// Of the repository that the person is in here.
    local_name: Option<String>,
    folder: OnceLock<Result<String>>,
}

impl Elsewhere {
    pub fn enter(host: Host, given: Option<String>) {
        let local_name = crate::input::rev_parse(&["--show-toplevel"]);
        let local_name = local_name.and_then(|top| top.rsplit('/').next().map(String::from));
        ELSEWHERE.get_or_init(|| Self { host, given, local_name, folder: OnceLock::new() });
    }

    /// `None` without `--host`.
    pub fn get() -> Option<&'static Self> {
        ELSEWHERE.get()
    }

    /// Finding none is an error only for a command that needs one.
    pub async fn find_folder(&self, client: &Client) {
        if self.folder.get().is_none() {
            let _ = self.folder.set(self.choose(client).await);
        }
    }

    pub fn folder(&self) -> Result<String> {
        self.folder.get().cloned().unwrap_or_else(|| Err(self.unknown("No repository is chosen")))
    }

    async fn choose(&self, client: &Client) -> Result<String> {
        if let Some(path) = self.given.as_ref().filter(|given| given.starts_with('/')) {
            return Ok(path.clone());
        }
        let mut workspaces = client.call(ListWorkspaces {}).await?;
        // Inside another repository, the only one there is more likely a mistake than a wish.
        let wanted = self.given.as_ref().or(self.local_name.as_ref());
        workspaces.retain(|workspace| wanted.is_none_or(|name| workspace.name == *name));
        match (workspaces.as_slice(), wanted) {
            ([only], _) => Ok(only.path.clone()),
            // Some commands work outside any repository, and must not take a mistyped name for that.
            ([], Some(name)) if self.given.is_some() => Err(ApiError {
                code: ErrorCode::NotFound,
                ..self.unknown(&format!("There is no workspace named {name}"))
            }),
            ([], Some(name)) => Err(self.unknown(&format!("There is no workspace named {name}"))),
            ([], None) => Err(self.unknown("There is no workspace yet")),
            _ => Err(self.unknown("Several workspaces could be meant")),
        }
    }

    fn unknown(&self, fact: &str) -> ApiError {
        ApiError::new(ErrorCode::NotARepository, format!("{fact} on {}.", self.host))
            .hint("Name the repository there with `-C /its/whole/path`, or `-C NAME`.")
    }
}
