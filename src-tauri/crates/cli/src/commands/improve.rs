//! Improvements, cases and promotion.

use reeve_contracts::commands::{
    AddCase, ApproveOperation, DiscardImprovement, FollowState, GetImprovement, ListCases, ListImprovements,
    PromoteImprovement, ProposeImprovement, RemoveCase, ReplayChange, ReplayImprovement, RerunImprovement,
    RollBackImprovement,
};
use reeve_contracts::{
    ApiError, Budget, ErrorCode, Improved, Improvement, ImprovementStatus, Label, Operation, OperationId, Record,
    Result, Shift, Status, Update,
};
use reeve_core::replay;

use super::{run, wait};
use crate::args::{self, CaseCommand, Id, Improve, ImprovementCommand, overlay};
use crate::exit::Exit;
use crate::progress::{Progress, Transcript};
use crate::prompt::Prompt;
use crate::session::{Session, ended_early};
use crate::view::improvement as shown;
use crate::view::text::{bold, dim};
use crate::{input, output, view};

pub async fn improve(session: &Session, arguments: Improve) -> Result<Exit> {
    let Improve { run, factory, policy, agent, command, patch, note, good, bad, spending, detach } = arguments;
    let text = patch.as_deref().map(input::text).transpose()?;
    let (workspace, operation) = match &run {
        Some(id) => session.operation(id).await.map(|run| (run.workspace, Some(run.id)))?,
        None => (session.add_workspace().await?.id, None),
    };
    if good || bad {
        let (workspace, operation, label) =
            (workspace.clone(), operation.clone(), if good { Label::Good } else { Label::Bad });
        session
            .client
            .call(AddCase { workspace, operation, base: None, head: None, label, note: note.clone() })
            .await?;
    }
    let of = policy.then_some(Improved::Policy).or(factory.as_ref().map(|_| Improved::Factory));
    let budget = Some(overlay(Budget::default(), spending.given()));
    let propose = ProposeImprovement {
        workspace,
        operation,
        of,
        factory: factory.flatten(),
        text,
        note,
        profile: agent,
        command,
        budget,
    };
    let proposed = session.client.call(propose).await?;
    if detach { session.print(&proposed, shown::show) } else { finish(session, proposed).await }
}

pub async fn dispatch(session: &Session, command: ImprovementCommand) -> Result<Exit> {
    let client = &session.client;
    let get = async |id: String| client.call(GetImprovement { improvement: id.into() }).await;
    match command {
        ImprovementCommand::List { factory, promoted } => {
            let workspace = if factory.is_some() { None } else { Some(session.add_workspace().await?.id) };
            let mut all = client.call(ListImprovements { workspace, factory }).await?;
            all.retain(|it| !promoted || it.promoted_at.is_some());
            session.print(&all, |all| shown::list(all))
        }
        ImprovementCommand::Show(Id { id }) => session.print(&get(id).await?, shown::show),
        ImprovementCommand::Wait(Id { id }) => finish(session, get(id).await?).await,
        ImprovementCommand::Rerun { improvement: Id { id }, spending, detach } => {
            let budget = Some(overlay(Budget::default(), spending.given()));
            let started = client.call(RerunImprovement { improvement: id.into(), budget }).await?;
            session.note(&format!("Started {}.", replay::cost(started.estimate.unwrap_or_default())));
            if detach { session.print(&started, shown::show) } else { finish(session, started).await }
        }
        ImprovementCommand::Replay(Id { id }) => {
            finish(session, client.call(ReplayImprovement { improvement: id.into() }).await?).await
        }
        ImprovementCommand::Rollback(Id { id }) => session
            .print(&client.call(RollBackImprovement { improvement: id.into() }).await?, |it| {
                shown::list(std::slice::from_ref(it))
            }),
        ImprovementCommand::Discard(Id { id }) => session
            .print(&client.call(DiscardImprovement { improvement: id.into() }).await?, |it| {
                shown::list(std::slice::from_ref(it))
            }),
    }
}

pub async fn case(session: &Session, command: CaseCommand) -> Result<Exit> {
    let client = &session.client;
    match command {
        CaseCommand::Add(args::AddCase { run, head, base, good, bad, note, .. }) => {
            let label =
                [(good, Label::Good), (bad, Label::Bad)].into_iter().find(|it| it.0).map_or(Label::Ignored, |it| it.1);
            let (workspace, base) = match &run {
                Some(id) => (session.operation(id).await?.workspace, None),
                None => (session.add_workspace().await?.id, base.or_else(run::current_branch)),
            };
            // Only the caller knows what HEAD is in its worktree.
            let head = head.map(|head| input::rev_parse(&["--verify", "--end-of-options", &head]).unwrap_or(head));
            let add = AddCase { workspace, operation: run.map(Into::into), base, head, label, note };
            session.print(&client.call(add).await?, |case| shown::cases(std::slice::from_ref(case)))
        }
        CaseCommand::List => session
            .print(&client.call(ListCases { workspace: session.add_workspace().await?.id }).await?, |all| {
                shown::cases(all)
            }),
        CaseCommand::Remove { id } => {
            client.call(RemoveCase { case: id.as_str().into() }).await?;
            session
                .print(&serde_json::json!({ "id": id }), |_| format!("Took the label off {}.", bold(view::short(&id))))
        }
    }
}

async fn finish(session: &Session, improvement: Improvement) -> Result<Exit> {
    use ImprovementStatus::*;
    let (improvement, detached) = follow(session, improvement, &mut Prompt::default()).await?;
    session.print(&improvement, shown::show)?;
    improvement.failure.iter().filter(|_| session.json).for_each(|failure| output::error(failure, true));
    Ok(match improvement.status {
        _ if detached => Exit::Detached,
        Ready | Promoted | RolledBack => Exit::Done,
        Proposing | Replaying | NeedsConsent => Exit::NeedsYou,
        Refused | Lapsed | Discarded | Failed => Exit::Failed,
    })
}

/// Until it stops moving by itself; at a terminal, it asks about reruns. Also says whether Ctrl-C ended the wait.
async fn follow(session: &Session, mut improvement: Improvement, prompt: &mut Prompt) -> Result<(Improvement, bool)> {
    let id = improvement.id.clone();
    let get = async || session.client.call(GetImprovement { improvement: id.clone() }).await;
    let following = async {
        improvement = rest(session, &improvement).await?;
        if improvement.status == ImprovementStatus::NeedsConsent && Prompt::possible(session) {
            session.note(&format!("{}\n", shown::evidence(&improvement)));
            if prompt.confirm("Start the reruns?", false).await {
                let rerun = RerunImprovement { improvement: id.clone(), budget: None };
                improvement = rest(session, &session.client.call_at(rerun, improvement.revision).await?).await?;
            }
        }
        Ok::<_, ApiError>(())
    };
    tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => {}
        followed = following => return followed.map(|()| (improvement, false)),
    }
    session.note(&dim("\nDetached. It goes on.\n"));
    Ok((get().await?, true))
}

async fn rest(session: &Session, improvement: &Improvement) -> Result<Improvement> {
    let (mut updates, mut progress) = (session.stream(FollowState {}).await?, Progress::new(session));
    let mut open: Vec<OperationId> = Vec::new();
    loop {
        let concerns = |record: &Record| match record {
            Record::Improvement(it) => it.id == improvement.id,
            Record::Operation(run) => open.contains(&run.id),
            _ => false,
        };
        match updates.next().await?.ok_or_else(ended_early)? {
            Update::Snapshot(_) => {}
            Update::Changed { records, .. } if records.iter().any(concerns) => {}
            _ => continue,
        }
        let latest = session.client.call(GetImprovement { improvement: improvement.id.clone() }).await?;
        let sides = latest.comparisons.iter().flat_map(|it| it.old.iter().chain(&it.new));
        let done = latest.comparisons.iter().filter(|it| it.shift.is_some()).count();
        let doing = match latest.status {
            ImprovementStatus::Proposing => "An agent is writing a proposal".into(),
            ImprovementStatus::Replaying => format!("Replaying: {done} of {} cases", latest.comparisons.len()),
            _ => return Ok(latest),
        };
        open = sides.filter(|side| side.passage.is_none()).filter_map(|side| side.operation.clone()).collect();
        open.extend(latest.errand.clone().filter(|_| latest.status == ImprovementStatus::Proposing));
        let runs = session.operations(&open.iter().map(ToString::to_string).collect::<Vec<_>>()).await?;
        let waits = |run: &Operation| {
            matches!(run.status, Status::Blocked | Status::Paused | Status::Interrupted) && run.halting.is_none()
        };
        if !runs.is_empty() && runs.iter().all(waits) {
            progress.clear();
            runs.iter().for_each(|run| session.note(&format!("{}\n", view::operation::outcome(run))));
            return Ok(latest);
        }
        progress.now(doing);
    }
}

/// Takes a run's id or an improvement's.
pub async fn promote(session: &Session, id: &str, override_reason: Option<String>) -> Result<Exit> {
    let improvement = match session.operation(id).await {
        Ok(run) => return promote_change(session, run, override_reason).await,
        Err(error) if error.code != ErrorCode::NotFound => return Err(error),
        Err(error) => {
            session.client.call(GetImprovement { improvement: id.into() }).await.map_err(|other| match other.code {
                ErrorCode::NotFound => ApiError { message: format!("There is no run or improvement {id:?}"), ..error },
                _ => other,
            })?
        }
    };
    let promoted =
        session.client.call_at(PromoteImprovement { improvement: improvement.id }, improvement.revision).await?;
    session.print(&promoted, shown::show)
}

/// Shows the replay of each file that governs agents. Whether that refuses the change is for the supervisor to say.
async fn promote_change(session: &Session, run: Operation, override_reason: Option<String>) -> Result<Exit> {
    let (mut replays, mut prompt) = (Vec::new(), Prompt::default());
    for improvement in session.client.call(ReplayChange { operation: run.id.clone() }).await? {
        let (replayed, false) = follow(session, improvement, &mut prompt).await? else { return Ok(Exit::Detached) };
        session.note(&format!("{}\n", shown::evidence(&replayed)));
        replays.push(replayed);
    }
    let differs = replays.iter().flat_map(|it| &it.comparisons).any(|it| it.shift != Some(Shift::Same));
    let is_ready = replays.iter().all(|it| it.status == ImprovementStatus::Ready);
    if differs && is_ready && Prompt::possible(session) && !prompt.confirm("Promote it?", true).await {
        return Ok(Exit::NeedsYou);
    }
    let (checkpoint, from) = (run.verdict.map(|verdict| verdict.checkpoint), Transcript::end(session, &run.id).await?);
    let approve = ApproveOperation {
        operation: run.id,
        checkpoint,
        override_reason,
        promote: Some(true),
        land: None,
        draft: None,
    };
    let run = wait::follow(session, session.client.call(approve).await?, from).await?;
    let mut printed = serde_json::to_value(&run)?;
    for replayed in &mut replays {
        *replayed = session.client.call(GetImprovement { improvement: replayed.id.clone() }).await?;
    }
    printed["improvements"] = serde_json::to_value(replays)?;
    session.print(&printed, |_| view::operation::outcome(&run))?;
    Ok(wait::conclude(session, &run))
}
