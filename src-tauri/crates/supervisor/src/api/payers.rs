//! Keys that would have another account pay than the one that a person expects.

use std::path::Path;

use reeve_contracts::{Policy, RuntimeInfo};

use crate::config::dotenv;
use crate::engine::Agent;
use crate::git::Repo;
use crate::secrets::is_model_key;

const MAX_FILES: usize = 50;

/// They name variables and files, and never a value.
pub(crate) async fn warnings(repo: &Repo, agent: &Agent, policy: &Policy, found: &RuntimeInfo) -> Vec<String> {
    let mut warnings = Vec::from_iter(inherited(repo, agent, found));
    let payer = found.account.as_ref().map(|account| format!(", in place of: {account}")).unwrap_or_default();
    let is_other_key =
        |name: &str, value: &str| !value.is_empty() && agent.env.get(name) != Some(value) && is_model_key(name);
    for (name, _) in policy.env.iter().filter(|(name, value)| is_other_key(name, value)) {
        warnings.push(format!("[env] sets {name}, so that key's account pays for whatever uses it{payer}."));
    }
    // If they cannot be listed, copying them fails and says why.
    let copied = repo.untracked(&policy.copy).await.unwrap_or_default();
    for path in copied.iter().filter(|path| is_dotenv(path)).take(MAX_FILES) {
        let text = dotenv::read(&repo.path.join(path));
        let names: Vec<_> = dotenv::variables(&text).filter(|it| is_other_key(it.0, it.1)).map(|it| it.0).collect();
        if !names.is_empty() {
            warnings.push(format!(
                "{} is copied into the worktree, and sets {}. If the agent or a command loads that file, that account \
                 pays{payer}. To prevent it, take the key out of the file, or the file out of `copy`.",
                path.display(),
                names.join(" and ")
            ));
        }
    }
    warnings
}

/// A key that came with the shell, where the agent has a login of its own. One from the keyring was put there for it.
fn inherited(repo: &Repo, agent: &Agent, found: &RuntimeInfo) -> Option<String> {
    let cli = agent.runtime.cli().filter(|_| !found.subscription)?;
    let name = cli.credentials.iter().find(|name| repo.env.get(name).is_some())?;
    let (has_login, label) = (!cli.login_files(&agent.env).is_empty(), &found.label);
    has_login.then(|| {
        format!(
            "{name} is set in the environment, so that key's account can be charged in place of your {label} login. \
             To use the login, unset it before you start the run."
        )
    })
}

/// Such as `.env`, `.env.local`, `.envrc` or `test.env`.
fn is_dotenv(path: &Path) -> bool {
    path.file_name().map(|name| name.to_string_lossy()).is_some_and(|it| it.starts_with(".env") || it.ends_with(".env"))
}
