//! The rules of a run that has a pull request, or is stacked on another.
//!
//! Invariant: a person's click covers later pushes only while the gate raises nothing that they have not accepted, and
//! only until the pull request is closed.

use reeve_contracts::{
    ApiError, Chore, Consent, Decision, ErrorCode, Event, Oid, Operation, OperationId, PullRequest, PullState, Reason,
    Result, Status, Upstream, UpstreamEvent, Verdict,
};

pub fn event(change: UpstreamEvent) -> Event {
    Event::Upstream { change }
}

/// The remote's branch that a run pushes to.
pub fn branch(run: &Operation) -> &str {
    run.upstream.as_ref().and_then(|upstream| upstream.branch.as_deref()).unwrap_or(&run.branch)
}

pub(crate) fn apply(run: &mut Operation, event: &Event) {
    let Some(change) = run.changes.first_mut() else { return };
    match event {
        Event::Upstream { change: UpstreamEvent::Restacked { onto, stacked } } => {
            change.fork = Some(onto.clone());
            run.stack.take_if(|_| !stacked);
            run.stack.iter_mut().for_each(|stack| stack.commit = onto.clone());
        }
        Event::Upstream { change: UpstreamEvent::Approved } => {
            run.land = true;
            if let Some((upstream, verdict)) = run.upstream.as_mut().zip(change.verdict.as_ref())
                && change.consent.is_some()
            {
                upstream.approval = change.consent.clone();
                let new = verdict.reasons.iter().filter(|reason| !upstream.accepted.contains(reason));
                upstream.accepted.extend(new.cloned().collect::<Vec<_>>());
            }
        }
        Event::Upstream { change } => {
            // What is pushed has passed the gate, so the next repair has all of its rounds.
            run.round = if *change == UpstreamEvent::Pushed { 0 } else { run.round };
            run.upstream.iter_mut().for_each(|upstream| note(upstream, change));
        }
        // Its entrants found their footing when they began.
        Event::WinnerChosen { .. } => run.stack.iter_mut().for_each(|stack| stack.commit = change.since().clone()),
        Event::LandingWanted { land: false } => {
            run.upstream.iter_mut().for_each(|upstream| (upstream.approval, upstream.accepted) = (None, Vec::new()))
        }
        Event::VerdictReached { verdict } if change.consent.is_none() => {
            change.consent = run.upstream.as_ref().and_then(|upstream| carried_over(upstream, verdict));
        }
        _ => {}
    }
}

fn note(upstream: &mut Upstream, change: &UpstreamEvent) {
    match change {
        UpstreamEvent::DraftWanted { draft } => upstream.draft = *draft,
        UpstreamEvent::Pushing { push } => upstream.pushing = Some(push.clone()),
        UpstreamEvent::Pushed => {
            let Some(push) = upstream.pushing.take() else { return };
            if let Some(pull) = upstream.pull.as_mut().filter(|pull| pull.head != push.commit) {
                (pull.head, pull.checks, pull.conflicts) = (push.commit.clone(), Vec::new(), false);
            }
            (upstream.branch, upstream.carried) = (Some(push.branch), None);
            (upstream.head, upstream.made_from) = (Some(push.commit), Some(push.checkpoint));
        }
        UpstreamEvent::CaughtUp { head } => (upstream.head, upstream.made_from) = (Some(head.clone()), None),
        UpstreamEvent::Seen { pull } => upstream.pull = Some((**pull).clone()),
        UpstreamEvent::Troubled { problem } => upstream.problem = problem.clone(),
        UpstreamEvent::SentBack { items, by_policy } => {
            upstream.rounds = if *by_policy { upstream.rounds + 1 } else { 0 };
            upstream.pull.iter_mut().for_each(|pull| mark_sent(pull, |id| items.iter().any(|item| item == id)));
        }
        UpstreamEvent::Outlived => {
            let (remote, draft) = (upstream.remote.clone(), upstream.draft);
            let branch = upstream.branch.as_ref().zip(upstream.pull.as_ref());
            let branch = branch.map(|(branch, pull)| format!("{branch}-after-{}", pull.number));
            *upstream = Upstream { remote, draft, branch, ..Upstream::default() };
        }
        UpstreamEvent::Approved | UpstreamEvent::Restacked { .. } => {}
    }
}

pub fn mark_sent(pull: &mut PullRequest, is_sent: impl Fn(&str) -> bool) {
    pull.checks.iter_mut().for_each(|check| check.sent |= is_sent(&check.id));
    pull.comments.iter_mut().for_each(|remark| remark.sent |= is_sent(&remark.id));
}

/// An override or a promotion is of one checkpoint alone.
fn carried_over(upstream: &Upstream, verdict: &Verdict) -> Option<Consent> {
    let is_accepted = |reason: &Reason| {
        matches!(reason.decision, Decision::NeedsApproval | Decision::NeedsMoreInfo)
            && upstream.accepted.contains(reason)
    };
    Some(Consent {
        checkpoint: verdict.checkpoint.clone(),
        onto: Some(verdict.onto.clone()),
        reasons: verdict.reasons.iter().map(|reason| reason.key.clone()).collect(),
        override_reason: None,
        ..upstream.approval.clone().filter(|_| verdict.reasons.iter().all(is_accepted))?
    })
}

/// What follows from a look at its pull request. `lags` says that this lacks the run's last push.
pub fn seen(run: &Operation, mut pull: PullRequest, lags: bool) -> Vec<Event> {
    let Some(upstream) = run.upstream.as_ref().filter(|_| run.status != Status::Landed) else { return Vec::new() };
    let known = upstream.pull.as_ref();
    if let Some(PullRequest { checks, comments, .. }) = known {
        mark_sent(&mut pull, |id| {
            checks.iter().any(|it| it.sent && it.id == id) || comments.iter().any(|it| it.sent && it.id == id)
        });
    }
    let mut events =
        Vec::from_iter(upstream.problem.as_ref().map(|_| event(UpstreamEvent::Troubled { problem: None })));
    events.extend((known != Some(&pull)).then(|| event(UpstreamEvent::Seen { pull: Box::new(pull.clone()) })));

    let last = run.change().and_then(|change| change.checkpoints.last()).map(|last| &last.commit);
    let is_all_there = match run.status {
        Status::Proposed => !lags,
        Status::Review | Status::Landing => !lags && last.is_some() && last == upstream.made_from.as_ref(),
        _ => false,
    };
    match pull.state {
        PullState::Merged if is_all_there => events.extend(merged(run, &pull)),
        PullState::Closed | PullState::Merged if known.is_none_or(|known| known.state == PullState::Open) => {
            events.push(Event::LandingWanted { land: false });
            let review = Event::StatusChanged { status: Status::Review, failure: Some(ended(run, &pull)) };
            events.extend((run.status == Status::Proposed).then_some(review));
        }
        _ => {}
    }
    events
}

/// The run has landed, and is put away.
pub fn merged(run: &Operation, pull: &PullRequest) -> Vec<Event> {
    let landing = Event::StatusChanged { status: Status::Landing, failure: None };
    let landed = Event::Landed { commit: pull.merged_as.clone().unwrap_or(pull.head.clone()) };
    let archive = Event::ChoreWanted { chore: Chore::Archive };
    (run.status != Status::Landing).then_some(landing).into_iter().chain([landed, archive]).collect()
}

pub fn merged_notice(pull: &PullRequest) -> String {
    format!("Pull request #{} was merged into {}.", pull.number, pull.base)
}

pub fn ended(run: &Operation, pull: &PullRequest) -> ApiError {
    let (how, again) = match pull.state {
        PullState::Merged => ("was merged without this run's latest work", "opens another for the rest"),
        _ => ("was closed without being merged", "opens it again"),
    };
    ApiError::new(ErrorCode::PullClosed, format!("Pull request #{} {how}", pull.number))
        .hint(format!("The work is kept. `reeve land {}` {again}.", run.id))
}

/// A push has the target in it, and was checked against that. It must not go into a pull request for another branch.
pub fn require_base(run: &Operation) -> Result<()> {
    let open = run.pull().filter(|pull| pull.state == PullState::Open && run.stack.is_none());
    let Some(PullRequest { number, base, .. }) = open.filter(|pull| pull.base != run.target) else { return Ok(()) };
    let message = format!("Pull request #{number} now goes into {base}, and this run is for {}", run.target);
    Err(ApiError::new(ErrorCode::LandingBlocked, message).hint(format!(
        "The work is kept. Point the pull request at {} again, or continue it as it is with `reeve run --pr {number}`.",
        run.target
    )))
}

/// What a stacked run has to stand on.
#[derive(Clone, PartialEq)]
pub enum Footing {
    Change(Oid),
    /// The run below has landed, or had nothing to.
    Target,
}

/// `None` while the change of `parent` is in the making, or was given up. `find` reads a run.
pub fn footing(parent: &Operation, find: impl Fn(&OperationId) -> Result<Operation> + Copy) -> Result<Option<Footing>> {
    let pushed = parent.upstream.as_ref().filter(|it| it.made_from.is_some()).and_then(|it| it.head.as_ref());
    Ok(match (parent.status, &parent.stack) {
        // Its pull request was merged into that of the run below it, and gets to the target only with that.
        (Status::Landed, Some(stack)) => footing(&find(&stack.on)?, find)?.filter(|below| *below == Footing::Target),
        (Status::Landed | Status::Completed, _) => Some(Footing::Target),
        (Status::Review | Status::Proposed, _) if parent.chore.is_none() => {
            let saved = parent.change().and_then(|change| change.checkpoints.last()).map(|last| &last.commit);
            pushed.or(saved).cloned().map(Footing::Change)
        }
        _ => None,
    })
}

/// Where a run has to move to, if the one that it is stacked on has changed.
pub fn new_footing(
    run: &Operation,
    find: impl Fn(&OperationId) -> Result<Operation> + Copy,
) -> Result<Option<Footing>> {
    let Some(stack) = &run.stack else { return Ok(None) };
    Ok(footing(&find(&stack.on)?, find)?.filter(|footing| *footing != Footing::Change(stack.commit.clone())))
}
