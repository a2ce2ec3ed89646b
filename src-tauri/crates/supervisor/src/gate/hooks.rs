//! The user's commit hooks. They run before the checks, so that what they alter is checked too.

use std::time::Duration;

use reeve_contracts::{CheckKind, CheckRun, CheckStatus, Oid, Result};
use reeve_core::naming::conventional;
use shell_words::quote;

use super::bench::Bench;
use super::runs::{Runs, Terms};
use crate::git::checkout::Hooks;
use crate::process::{self, Spec};

const TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// A formatter settles on its second pass.
const MAX_PASSES: u32 = 4;
const MESSAGE_FILE: &str = ".git/COMMIT_EDITMSG";
const MAX_MESSAGE_BYTES: usize = 64 << 10;

pub fn plan(runs: &mut Runs, hooks: &Hooks) {
    hooks.names.iter().for_each(|name| {
        runs.plan(
            CheckKind::Hook,
            name,
            &format!("git hook run {name}"),
            false,
            Terms { timeout: TIMEOUT, ..Terms::default() },
        )
    });
}

/// The tree and the message as the hooks leave them.
pub(crate) async fn run(
    bench: &Bench,
    runs: &mut Runs<'_>,
    hooks: &Hooks,
    merged: &Oid,
    message: &str,
) -> Result<(Oid, String)> {
    let mut message = message.to_owned();
    if hooks.names.is_empty() {
        return Ok((merged.clone(), message));
    }
    let sandbox = hooks.visible.iter().fold(bench.sandbox.clone(), |sandbox, path| sandbox.read_only(path));
    let folder = hooks.folder.to_string_lossy();
    let command = |name: &str, args: &str| {
        format!("GIT_EDITOR=: git -c core.hooksPath={} hook run {name} -- {args}", quote(&folder))
    };
    // Hooks can reach the file, so it is only ever touched from inside the sandbox.
    let env = bench.site.repo.env.clone().retain(|name, _| !crate::secrets::is_secret_name(name));
    let inside =
        |script: String, input: String| process::output(Spec::shell(&script, &sandbox, &env), input.into(), TIMEOUT);

    let mut tree = merged.clone();
    for (index, name) in runs.of(CheckKind::Hook).into_iter().zip(hooks.names.iter().copied()) {
        if name == "pre-commit" {
            // Some formatters stage their edits and pass; others leave them and fail. Both mean "again".
            for pass in 1..=MAX_PASSES {
                let stage = if pass == 1 { "" } else { "git add --update && " };
                bench.run_as(runs, index, &format!("{stage}{}", command(name, "")), &sandbox).await?;
                let after = bench.tree().await?;
                if std::mem::replace(&mut tree, after) == tree || runs.list[index].status == CheckStatus::TimedOut {
                    break;
                }
            }
        } else if name == super::push::HOOK {
            let script = runs.list[index].run.clone();
            bench.run_as(runs, index, &script, &sandbox).await?;
        } else {
            let args = if name == "commit-msg" { MESSAGE_FILE.into() } else { format!("{MESSAGE_FILE} message") };
            let mut passed = false;
            for worded in [message.clone(), conventional(&message)] {
                inside(format!("cat >{MESSAGE_FILE}"), format!("{worded}\n")).await?;
                passed = bench.run_as(runs, index, &command(name, &args), &sandbox).await?;
                if passed || !asks_for_type(bench, &runs.list[index]) {
                    break;
                }
            }
            if passed {
                let read =
                    inside(format!("head -c {MAX_MESSAGE_BYTES} {MESSAGE_FILE} | git stripspace"), String::new())
                        .await?;
                let edited = String::from_utf8_lossy(&read.stdout).trim().replace('\0', "");
                message = if edited.is_empty() { message } else { edited };
            }
            tree = bench.tree().await?;
        }
    }
    Ok((tree, message))
}

/// Whether commitlint refused a message for having no type, as one made from an objective has not.
fn asks_for_type(bench: &Bench, run: &CheckRun) -> bool {
    let log = run.log.as_ref().and_then(|log| bench.site.supervisor.artifacts.get(log).ok());
    log.is_some_and(|log| String::from_utf8_lossy(&log).contains("[type-empty]"))
}
