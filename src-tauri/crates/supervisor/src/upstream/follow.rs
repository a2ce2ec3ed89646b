//! Following what resting runs wait for: their pull requests, and the runs that they are stacked on.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::{
    Chore, Event, Feedback, Level, Millis, Occasion, Operation, OperationId, Policy, PullPolicy, PullRequest,
    PullState, Record, Result, Status, UpstreamEvent,
};
use reeve_core::upstream::{Footing, event, merged_notice, new_footing, seen};
use reeve_core::{announce, flow};
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{GitHub, feedback};
use crate::engine::{self, prompt, status};
use crate::git::Repo;
use crate::secrets::mask;
use crate::store::WAIT_FOR_DISK;
use crate::supervisor::Supervisor;

/// While nothing changes, the time between looks doubles, up to this many times the policy's.
const SLOWEST: u32 = 10;

fn rests(run: &Operation) -> bool {
    matches!(run.status, Status::Proposed | Status::Review) && run.chore.is_none() && !run.competing
}

pub(super) async fn keep_following(supervisor: Arc<Supervisor>) {
    // By when the run came to rest, so that each rest begins with frequent looks.
    let mut polls: HashMap<(OperationId, Millis), DropGuard> = HashMap::new();
    let mut tried = HashMap::new();
    while !supervisor.stopping.is_cancelled() {
        let Ok((runs, mut changes)) = supervisor.store.read_and_watch(|tx| tx.unended_operations()) else {
            sleep(WAIT_FOR_DISK).await;
            continue;
        };
        let open = runs.iter().filter(|run| rests(run) && run.pull().is_some_and(|pull| pull.state == PullState::Open));
        let wanted = open.map(|run| (run.id.clone(), run.status_at));
        let kept = wanted.map(|key| (key.clone(), polls.remove(&key).unwrap_or_else(|| spawn_poll(&supervisor, key))));
        polls = kept.collect();

        tried.retain(|id, _| runs.iter().any(|run| run.id == *id && run.stack.is_some()));
        for run in runs.iter().filter(|run| rests(run)) {
            if let Err(error) = restack(&supervisor, run, &mut tried) {
                tracing::warn!(operation = %run.id, "could not ask for a restack: {error}");
            }
        }
        let below: Vec<_> = runs.iter().filter_map(|run| Some(&run.stack.as_ref()?.on)).collect();
        let matters = |run: &Operation| {
            let is_followed = run.upstream.is_some() || run.stack.is_some() || below.contains(&&run.id);
            (is_followed && !run.status.is_moving()) || polls.keys().any(|(id, _)| *id == run.id)
        };
        changes.include(|record| matches!(record, Record::Operation(run) if matters(run))).await;
    }
}

/// Once for each change of the run below. If that fails, the run says why, and `reeve sync` tries again.
fn restack(supervisor: &Arc<Supervisor>, run: &Operation, tried: &mut HashMap<OperationId, Footing>) -> Result<()> {
    let footing = new_footing(run, |id| supervisor.store.operation(id))?;
    let Some(footing) = footing.filter(|footing| tried.get(&run.id) != Some(footing)) else { return Ok(()) };
    supervisor.store.update(&run.id, |latest| {
        let sync = (rests(latest) && latest.stack == run.stack).then_some(Event::ChoreWanted { chore: Chore::Sync });
        sync.inspect(|_| drop(tried.insert(run.id.clone(), footing))).into_iter().collect()
    })?;
    engine::wake(supervisor, &run.id);
    Ok(())
}

fn spawn_poll(supervisor: &Arc<Supervisor>, (id, since): (OperationId, Millis)) -> DropGuard {
    let (supervisor, stop) = (supervisor.clone(), CancellationToken::new());
    let polling = async move {
        let mut pause = Duration::ZERO;
        // What has only just come to rest was looked at on its way there.
        let mut is_due = since < supervisor.started_at;
        loop {
            match Box::pin(poll(&supervisor, &id, pause, is_due)).await {
                Ok(next) => pause = next,
                Err(error) => {
                    tracing::warn!(operation = %id, "could not follow a pull request: {error}");
                    pause = Duration::from_millis(PullPolicy::default().poll_ms);
                }
            }
            is_due = true;
            sleep(pause).await;
        }
    };
    tokio::spawn(stop.clone().run_until_cancelled_owned(polling));
    stop.drop_guard()
}

/// Returns the time until the next.
async fn poll(supervisor: &Arc<Supervisor>, id: &OperationId, last: Duration, is_due: bool) -> Result<Duration> {
    let before = supervisor.store.operation(id)?;
    let repo = supervisor.repo_of(&before).await?;
    // A policy that cannot be read must not keep a merge from being seen.
    let policy = supervisor.target_policy(&repo, &before.target).await.unwrap_or_default();
    let (github, soonest) = (GitHub::of(supervisor, &repo)?, Duration::from_millis(policy.pull_request.poll_ms));
    if !is_due || !github.pause().is_zero() {
        return Ok(soonest.max(github.pause()));
    }
    let slower = (last * 2).clamp(soonest, soonest * SLOWEST);
    // `look` has put the cause on the record.
    let Ok(run) = look(supervisor, &repo, id).await else { return Ok(slower) };
    if run.has_feedback() && !send_back(supervisor, &github, &run, &policy).await? {
        let news = |run: &Operation| run.pull().map(|pull| (feedback::unsent(pull), pull.conflicts));
        if news(&before) != news(&run) {
            let body = |format, workspace: &str| announce::body(format, Occasion::NeedsYou, &run, workspace);
            supervisor.store.write(|tx| tx.post(Occasion::NeedsYou, &run.workspace, Some(id), body))?;
        }
    }
    Ok(if run.pull() == before.pull() { slower } else { soonest })
}

/// Reads the run's pull request, and records what follows from it; or why it could not be read.
pub(crate) async fn look(supervisor: &Arc<Supervisor>, repo: &Repo, id: &OperationId) -> Result<Operation> {
    let before = supervisor.store.operation(id)?;
    let Some(known) = before.pull().filter(|_| before.status != Status::Landed) else { return Ok(before) };
    let (pull, lags) = match read(supervisor, repo, &before, known).await {
        Ok(read) => read,
        Err(error) => {
            supervisor.store.update(id, |latest| {
                let is_new = latest.upstream.as_ref().is_some_and(|it| it.problem.as_ref() != Some(&error));
                is_new.then(|| event(UpstreamEvent::Troubled { problem: Some(error.clone()) })).into_iter().collect()
            })?;
            return Err(error);
        }
    };
    let mut landed = false;
    let run = supervisor.store.update(id, |latest| {
        // What was read may be from before a push, or another look, that has been recorded since.
        let events = if latest.pull() == Some(known) { seen(latest, mask::record(pull), lags) } else { Vec::new() };
        landed = events.iter().any(|event| matches!(event, Event::Landed { .. }));
        events
    })?;
    if let Some(pull) = run.pull().filter(|_| landed) {
        supervisor.transcripts.notice(id, Level::Info, merged_notice(pull));
        engine::wake(supervisor, id);
    }
    Ok(run)
}

/// With whether it lacks the run's last push.
async fn read(
    supervisor: &Supervisor,
    repo: &Repo,
    run: &Operation,
    known: &PullRequest,
) -> Result<(PullRequest, bool)> {
    let github = GitHub::of(supervisor, repo)?;
    let mut found = github.pull(known.number).await?;
    let pushed = run.upstream.as_ref().and_then(|it| it.head.as_ref()).filter(|head| **head != found.pull.head);
    let lags = match pushed {
        Some(pushed) => repo.contains(pushed, &found.pull.head).await?,
        None => false,
    };
    if found.pull.state == PullState::Merged {
        // The merge is a fact whether or not its commit can be had.
        let _ = repo.fetch(&run.target).await;
    } else if let Some(pushed) = pushed.filter(|_| lags) {
        // GitHub takes a moment to show a push, and the failures of the commit before it are old news.
        (found.pull.head, found.pull.conflicts) = (pushed.clone(), false);
    }
    Ok((github.in_full(found).await?, lags))
}

/// Does what the policy says about new failures and comments. False if they are left to a person.
async fn send_back(
    supervisor: &Arc<Supervisor>,
    github: &GitHub<'_>,
    run: &Operation,
    policy: &Policy,
) -> Result<bool> {
    let Some((pull, upstream)) = run.pull().zip(run.upstream.as_ref()) else { return Ok(false) };
    // After a restart, nobody knows which account would pay.
    if upstream.rounds >= policy.max_rounds || !supervisor.holds_env(&run.id) || !flow::can_listen(run) {
        return Ok(false);
    }
    let wants = |kind| policy.pull_request.send_back.contains(&kind);
    let failures = pull.new_failures().filter(|_| wants(Feedback::Ci)).map(|check| check.id.clone());
    let comments = pull.new_comments().filter(|it| it.member && wants(Feedback::Comments)).map(|it| it.id.clone());
    let items: Vec<_> = failures.chain(comments).collect();
    if items.is_empty() {
        return Ok(false);
    }
    let message = prompt::from_reeve(feedback::of_items(github, pull, &items).await);
    let mut events = Vec::new();
    supervisor.store.update(&run.id, |latest| {
        if latest.revision == run.revision {
            events = vec![Event::MessageQueued { message }, status(Status::Queued)];
            events.extend(feedback::sent(latest, items, true));
        }
        events.clone()
    })?;
    engine::transcribe(supervisor, &run.id, &events);
    engine::wake(supervisor, &run.id);
    Ok(true)
}
