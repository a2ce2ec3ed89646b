//! The user's `pre-push` hook. It runs the agent's code, so it gets a confined checkout and no login, and the push itself
//! runs no hook.

use reeve_contracts::{ApiError, CheckKind, CheckStatus, ErrorCode, Oid, Result};
use shell_words::quote;

use super::runs::{Runs, Terms};
use super::site::Site;
use crate::basics::tail;
use crate::config::policy::DEFAULT_TIMEOUT;

pub const HOOK: &str = "pre-push";

/// Fails if the hook objects to moving the remote's `branch` from `old` to `commit`.
pub(crate) async fn clear(site: &Site, branch: &str, old: Option<&Oid>, commit: &Oid) -> Result<()> {
    let hooks = site.repo.hooks_among(&[HOOK]).await?;
    // Husky installs every hook, and each calls the one in the folder above if that exists.
    let is_idle = hooks.folder.ends_with(".husky/_") && !hooks.folder.with_file_name(HOOK).exists();
    if hooks.names.is_empty() || is_idle {
        return Ok(());
    }
    let remote = &site.repo.link()?.remote;
    let old = old.map_or_else(|| "0".repeat(commit.0.len()), Oid::to_string);
    let update = format!("refs/heads/{branch} {commit} refs/heads/{branch} {old}");
    // Hooks ask git which branch is being pushed.
    let script = format!(
        "git update-ref {own} {commit} && git symbolic-ref HEAD {own} && printf '%s\\n' {} | GIT_LFS_SKIP_PUSH=1 {} {} {}",
        quote(&update),
        quote(&hooks.folder.join(HOOK).to_string_lossy()),
        quote(&remote.name),
        quote(&format!("https://{}/{}.git", remote.host, remote.repository)),
        own = quote(&format!("refs/heads/{branch}")),
    );
    let mut runs = Runs::new(&|_| {});
    runs.plan_setup(&site.policy);
    runs.plan(CheckKind::Hook, HOOK, &script, false, Terms { timeout: DEFAULT_TIMEOUT, ..Terms::default() });
    site.pass(&mut runs, &site.repo.tree_of(commit).await?, Some((&hooks, "")), true).await?;

    let failed = runs.list.iter().find(|run| matches!(run.status, CheckStatus::Failed | CheckStatus::TimedOut));
    let Some(failed) = failed else { return Ok(()) };
    let log = failed.log.as_ref().and_then(|log| site.supervisor.artifacts.get(log).ok()).unwrap_or_default();
    let what = if failed.kind == CheckKind::Hook { "The pre-push hook" } else { "The set-up for the pre-push hook" };
    Err(ApiError::new(ErrorCode::PushRejected, format!("{what} failed\n{}", tail(&log, 1500)).trim_end())
        .hint("Nothing was pushed. Send the change back with `reeve say`, or mend the cause and land again."))
}
