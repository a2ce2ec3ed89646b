//! Telling the failures that a change brings from those that the target has already.

use std::collections::HashSet;
use std::sync::Mutex;

use reeve_contracts::{CheckKind, CheckRun, CheckStatus, Result};

use super::Case;
use super::bench::{Bench, Runs};
use crate::basics::{digest_json, lock};

const MAX_REMEMBERED: usize = 1000;

/// Commands known to pass on a commit of the target. A failure there excuses a change, so it is never remembered.
#[derive(Default)]
pub struct KnownGood(Mutex<HashSet<String>>);

pub async fn compare(case: &Case<'_>, runs: &mut Runs<'_>) -> Result<()> {
    let Case { supervisor, repo, operation, policy, onto, .. } = case;
    let context = digest_json(&(&repo.workspace, onto, policy))?;
    let key = |run: &CheckRun| format!("{context} {} {}", run.kind, run.name);
    let is_from_policy = |run: &CheckRun| run.kind != CheckKind::Hook && !run.required;
    let in_doubt = |run: &CheckRun| {
        is_from_policy(run) && run.status == CheckStatus::Failed && !lock(&supervisor.known_good.0).contains(&key(run))
    };
    let Some(last) = runs.list.iter().rposition(in_doubt) else { return Ok(()) };

    // With all that comes before it, since a test may need what an earlier check builds.
    let mut on_target = Runs::new(&|_| {});
    for (index, run) in runs.list[..=last].iter().enumerate().filter(|(_, run)| is_from_policy(run)) {
        on_target.plan(run.kind, &run.name, &run.run, false, (runs.timeouts[index], runs.access[index].clone()));
    }
    supervisor.activities.set(&operation.id, &format!("Trying on {}", operation.target), &runs.list[last].name);
    let bench = Bench::new(supervisor, repo, policy, (&operation.target, onto), onto).await?;
    if bench.set_up(&mut on_target).await? {
        bench.check(&mut on_target).await?;
    }

    let failed_there = |run: &CheckRun| {
        on_target.list.iter().any(|other| other.status == CheckStatus::Failed && key(other) == key(run))
    };
    for index in 0..=last {
        if in_doubt(&runs.list[index]) && failed_there(&runs.list[index]) {
            runs.set(index, CheckStatus::FailingOnTarget);
        }
    }
    let mut known_good = lock(&supervisor.known_good.0);
    if known_good.len() >= MAX_REMEMBERED {
        known_good.clear();
    }
    known_good.extend(on_target.list.iter().filter(|run| run.status == CheckStatus::Passed).map(key));
    Ok(())
}
