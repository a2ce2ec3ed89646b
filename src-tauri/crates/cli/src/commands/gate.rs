//! Judges a branch or a patch that no agent made.

use reeve_contracts::commands::JudgeBranch;
use reeve_contracts::{ApiError, ErrorCode, Result, Verdict};

use crate::args::Gate;
use crate::exit::Exit;
use crate::progress::Progress;
use crate::session::{Session, ended_early};
use crate::view::{self, sarif};
use crate::{input, output};

const MAX_PATCH_BYTES: usize = 32 << 20;

pub async fn gate(connect: impl AsyncFnOnce() -> Result<Session>, arguments: Gate, json: bool) -> Result<Exit> {
    let as_sarif = arguments.sarif;
    let verdict = match &arguments.patch {
        Some(path) => {
            reeve_supervisor::judge_patch(&input::read(path, MAX_PATCH_BYTES).map_err(|error| match error.code {
                ErrorCode::TooLarge => error.hint("Judge its branch with `--head` instead."),
                _ => error,
            })?)?
        }
        None => judge_branch(&connect().await?, arguments).await?,
    };
    match (as_sarif, json) {
        (true, _) => output::json(&sarif::log(&verdict))?,
        (_, true) => output::json(&verdict)?,
        _ => output::print(&view::verdict::whole(&verdict)),
    }
    Ok(Exit::of_decision(verdict.decision))
}

/// Names are resolved here, since only the caller knows which worktree `HEAD` is of.
fn resolve(name: &str) -> String {
    let branch = input::rev_parse(&["--symbolic-full-name", "--verify", "--end-of-options", name]);
    let branch = branch.and_then(|full| full.strip_prefix("refs/heads/").map(String::from));
    branch.or_else(|| input::rev_parse(&["--verify", "--end-of-options", name])).unwrap_or_else(|| name.into())
}

fn default_base(head_is_given: bool) -> Result<String> {
    let usual = ["refs/remotes/origin/HEAD", "main", "master"]
        .into_iter()
        .find(|name| input::rev_parse(&["--verify", name]).is_some());
    let base = if head_is_given { Some("HEAD") } else { usual };
    base.map(String::from).ok_or_else(|| {
        ApiError::new(ErrorCode::UnknownBase, "There is no main branch to compare with.")
            .hint("Name one with `--base`.")
    })
}

async fn judge_branch(session: &Session, arguments: Gate) -> Result<Verdict> {
    // A verdict on whatever is checked out there would be taken for one on the caller's own branch.
    if let Some(host) = session.machine.host.as_ref().filter(|_| arguments.head.is_none()) {
        return Err(ApiError::new(ErrorCode::InvalidRequest, format!("Which branch on {host} is to be judged?"))
            .hint("Name it with `--head`. The commits of this machine are not sent there."));
    }
    let workspace = session.add_workspace().await?.id;
    let base = resolve(&arguments.base.map_or_else(|| default_base(arguments.head.is_some()), Ok)?);
    let head = resolve(arguments.head.as_deref().unwrap_or("HEAD"));
    let (checks, criteria, rules_only) = (Some(arguments.check), Some(arguments.accept), Some(arguments.rules_only));
    let mut judging = session.stream(JudgeBranch { workspace, base, head, checks, criteria, rules_only }).await?;
    let mut progress = (!session.json).then(|| Progress::new(session));
    while let Some(item) = judging.next().await? {
        if let Some(verdict) = item.verdict {
            progress.iter_mut().for_each(|progress| progress.clear());
            return Ok(verdict);
        }
        let doing = view::verdict::under_way(&item.checks).unwrap_or("Following up".into());
        progress.iter_mut().for_each(|progress| progress.now(doing.clone()));
    }
    Err(ended_early())
}
