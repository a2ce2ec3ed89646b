//! An operation's way through its factory: which step is next, and what a parallel step makes of its branches.
//!
//! Invariant: a step ends in the transaction that begins the next, so no crash can repeat or skip one.

use reeve_contracts::{
    Answer, ApiError, Child, Edge, ErrorCode, Event, Factory, FactoryStep, Flow, HandoffStatus, Join, Millis,
    Operation, OperationId, Purpose, Result, Scope, Status, StepKind, StepOutcome, Subject, Tool, Visit,
};

use crate::operation::wrong_state;

/// How often an invalid or missing handoff goes back to its agent.
pub const MAX_RETURNS: u32 = 2;
pub const MAX_VISITS: usize = 1000;
pub const MAX_BRANCHES: usize = 8;
const MAX_DETAIL_BYTES: usize = 24 << 10;

pub fn step<'a>(factory: &'a Factory, id: &str) -> Result<&'a FactoryStep> {
    factory.step(id).ok_or_else(|| {
        let ids = crate::gate::some_of(factory.steps.iter().map(|step| step.id.as_str()));
        ApiError::new(ErrorCode::NotFound, format!("Factory {} has no step {id:?}", factory.name))
            .hint(format!("Its steps are {ids}."))
    })
}

pub fn begin(factory: &Factory, flow: &Flow, step: &FactoryStep, edge: Edge) -> Event {
    let member =
        flow.cast.iter().find(|member| step.kind == StepKind::Agent && Some(&member.role) == step.role.as_ref());
    let visit = Visit {
        step: step.id.clone(),
        kind: step.kind,
        edge,
        role: member.map(|member| member.role.clone()),
        profile: member.map(|member| member.profile.clone()),
        tools: factory.tools_of(step),
        budget: step.budget,
        needed: match step.join {
            Join::All => None,
            Join::Quorum => step.quorum,
            Join::First => Some(1),
        },
        ..Visit::default()
    };
    Event::VisitBegan { visit: Box::new(visit) }
}

/// The visits since a person last sent the run to a step.
pub fn attempt(flow: &Flow) -> &[Visit] {
    &flow.visits[flow.visits.iter().rposition(|visit| visit.edge == Edge::Reopened).unwrap_or(0)..]
}

pub fn loops_taken(flow: &Flow, step: &str) -> u32 {
    attempt(flow).windows(2).filter(|pair| pair[0].step == step && pair[1].edge == Edge::Loop).count() as u32
}

/// Where the current step leads if it ends so. `None` ends the factory.
pub fn next<'a>(factory: &'a Factory, flow: &Flow, succeeded: bool, may_loop: bool) -> Option<(&'a FactoryStep, Edge)> {
    let from = factory.step(&flow.current()?.step)?;
    let looping = from.on_loop.as_ref().filter(|it| may_loop && loops_taken(flow, &from.id) < it.max);
    let (to, edge) = match (succeeded, looping) {
        (true, _) => (from.on_success.as_ref()?, Edge::Success),
        (false, Some(looping)) => (&looping.to, Edge::Loop),
        (false, None) => (from.on_failure.as_ref()?, Edge::Failure),
    };
    Some((factory.step(to)?, edge))
}

/// Ends the current step and begins the next.
pub fn advance(factory: &Factory, flow: &Flow, succeeded: bool, may_loop: bool, detail: &str) -> Vec<Event> {
    let detail = detail[..detail.floor_char_boundary(MAX_DETAIL_BYTES)].to_owned();
    let next = next(factory, flow, succeeded, may_loop);
    if next.is_some() && attempt(flow).len() >= MAX_VISITS {
        let detail = format!("The factory has taken {MAX_VISITS} steps, which is the limit. {detail}");
        return vec![Event::VisitEnded { outcome: StepOutcome::Failure, detail }];
    }
    let outcome = if succeeded { StepOutcome::Success } else { StepOutcome::Failure };
    let next = next.map(|(step, edge)| begin(factory, flow, step, edge));
    [Event::VisitEnded { outcome, detail }].into_iter().chain(next).collect()
}

/// Leaves whatever step is under way for this one.
pub fn reopen(factory: &Factory, flow: &Flow, step: &FactoryStep) -> Vec<Event> {
    let left = flow.current().map(|_| Event::VisitEnded { outcome: StepOutcome::Abandoned, detail: String::new() });
    left.into_iter().chain([begin(factory, flow, step, Edge::Reopened)]).collect()
}

/// The step whose agent gets a message that arrives when none is at work: the one that failed, or else the last
/// that could edit. It is one that the run has taken, so no message can carry it past a step.
pub fn listener<'a>(factory: &'a Factory, flow: &Flow) -> Option<&'a FactoryStep> {
    let mut agents = flow.visits.iter().rev().filter(|visit| visit.kind == StepKind::Agent);
    let failed =
        flow.visits.last().filter(|last| last.kind == StepKind::Agent && last.outcome == Some(StepOutcome::Failure));
    let editor = agents.clone().find(|visit| visit.tools.contains(&Tool::Edit));
    factory.step(&failed.or(editor).or(agents.next())?.step)
}

/// Whether a message has an agent to go to.
pub fn can_listen(operation: &Operation) -> bool {
    operation.flow.as_ref().is_none_or(|flow| flow.visits.iter().any(|visit| visit.kind == StepKind::Agent))
}

/// Whether its verdict is the last word: if it fails, the change waits in review and the run has not failed.
pub fn is_last_gate(step: &FactoryStep) -> bool {
    step.kind == StepKind::Gate && step.on_success.is_none() && !step.expect_failure
}

/// Whether its change may go on to land without a person's looking: no step of its factory was skipped.
pub fn is_through(operation: &Operation) -> bool {
    operation.purpose.is_none() && operation.flow.as_ref().is_none_or(|it| it.outcome == Some(StepOutcome::Success))
}

/// Whether the step itself waits for the answer, rather than one of its processes.
pub fn is_asked_by_step(approval: &reeve_contracts::Approval) -> bool {
    approval.instance.is_none()
        && matches!(
            approval.subject,
            Subject::Handoff { .. } | Subject::Step { .. } | Subject::Question { .. } | Subject::Plan { .. }
        )
}

/// Of the parallel step that is under way.
pub fn branches(operation: &Operation) -> impl Iterator<Item = &Child> + Clone {
    let ids = operation.visit().map_or(&[][..], |visit| &visit.branches);
    operation.children.iter().filter(move |child| ids.contains(&child.operation))
}

#[derive(Debug, PartialEq)]
pub enum Joined {
    Waiting,
    /// The branches whose work is taken, in the order in which they began.
    Met(Vec<OperationId>),
    Missed,
}

/// It is missed only once every branch has ended, so that a retry repeats none that would have succeeded.
pub fn join(operation: &Operation) -> Joined {
    let branches = branches(operation);
    let all = branches.clone().count();
    let needed = operation.visit().and_then(|visit| visit.needed).map_or(all, |needed| all.min(needed as usize));
    let mut done: Vec<_> = branches.clone().enumerate().filter(|(_, it)| it.status == Status::Completed).collect();
    if done.len() < needed {
        return if branches.into_iter().all(|it| it.status.is_ended()) { Joined::Missed } else { Joined::Waiting };
    }
    done.sort_by_key(|(_, child)| child.status_at);
    done.truncate(needed);
    done.sort_by_key(|(index, _)| *index);
    Joined::Met(done.into_iter().map(|(_, child)| child.operation.clone()).collect())
}

/// Whether its parallel step cannot join, and none of the branches that it waits for goes on by itself.
pub fn is_held_up(operation: &Operation) -> bool {
    join(operation) == Joined::Waiting && branches(operation).all(|branch| !branch.status.is_moving())
}

/// What its parent keeps of it.
pub fn as_child(operation: &Operation) -> Option<Child> {
    let own: u64 = operation.instances.iter().map(|instance| instance.worked_ms).sum();
    Some(Child {
        operation: operation.id.clone(),
        purpose: operation.purpose?,
        title: operation.title.clone(),
        profile: operation.profile.clone(),
        status: operation.status,
        step: operation.flow.as_ref().and_then(|flow| flow.visits.last()).map(|visit| visit.step.clone()),
        usage: operation.usage,
        worked_ms: own + operation.children.iter().map(|child| child.worked_ms).sum::<u64>(),
        status_at: operation.status_at,
    })
}

/// The factory's part of [`crate::operation::apply`], before the rest.
pub(crate) fn apply(operation: &mut Operation, event: &Event, at: Millis) -> Result<()> {
    let is_idle = operation.live_instance().is_none();
    match event {
        Event::VisitBegan { .. } if !is_idle || operation.visit().is_some() || operation.flow.is_none() => {
            return Err(wrong_state(operation, "begin a step"));
        }
        Event::VisitEnded { .. } if !is_idle || operation.visit().is_none() => {
            return Err(wrong_state(operation, "end a step"));
        }
        Event::VisitBegan { visit } => {
            operation.profile = visit.profile.clone().unwrap_or(operation.profile.clone());
            operation.raised.retain(|cap| cap.scope != Scope::Step);
        }
        Event::VisitEnded { .. } => {
            operation.approvals.clear();
            operation.nearing.retain(|gauge| gauge.cap.scope != Scope::Step);
        }
        Event::StepReturned { message, .. } => operation.outbox.push(message.clone()),
        _ => {}
    }
    let answers_step = |id: &reeve_contracts::ApprovalId| {
        operation.approvals.iter().any(|open| open.id == *id && is_asked_by_step(open))
    };
    let answer: Option<(Answer, Option<String>)> = match event {
        Event::ApprovalClosed { approval, answer, by } if answers_step(approval) => {
            answer.clone().zip(Some(by.clone()))
        }
        _ => None,
    };
    let checkpoint = operation.change().and_then(|change| change.checkpoints.last()).map_or(0, |last| last.number);
    let Some(flow) = &mut operation.flow else { return Ok(()) };
    match event {
        Event::VisitBegan { visit } => {
            flow.visits.push(Visit { started_at: at, checkpoint, ..(**visit).clone() });
            flow.outcome = None;
        }
        Event::CriteriaSet { criteria } => flow.criteria = criteria.clone(),
        Event::HandedOver { profile, .. } => {
            let role = flow.visits.iter().rev().find_map(|visit| visit.role.as_ref());
            flow.cast.iter_mut().filter(|it| Some(&it.role) == role).for_each(|it| it.profile = profile.clone());
        }
        _ => {}
    }
    let Some(visit) = flow.visits.last_mut().filter(|visit| visit.outcome.is_none()) else { return Ok(()) };
    match event {
        Event::VisitEnded { outcome, detail } => {
            (visit.outcome, visit.detail, visit.ended_at) = (Some(*outcome), detail.clone(), Some(at));
            (visit.submitted, visit.answer, flow.outcome) = (None, None, Some(*outcome));
        }
        Event::InstanceStarted { instance } => {
            visit.instances.push(instance.id.clone());
            (visit.submitted, visit.answer, visit.handoff) = (None, None, None);
        }
        Event::HandoffSubmitted { handoff } => visit.submitted = Some(handoff.clone()),
        Event::HandoffResolved { handoff } if !handoff.by_reeve => {
            (visit.submitted, visit.answer) = (None, None);
            visit.handoff = (handoff.status != HandoffStatus::Rejected).then(|| handoff.id.clone());
        }
        Event::StepReturned { invalid, .. } => {
            (visit.returned, visit.answer) = (visit.returned + u32::from(*invalid), None)
        }
        Event::ChildChanged { child } if child.purpose == Purpose::Branch => {
            let is_new = operation.children.iter().all(|known| known.operation != child.operation);
            visit.branches.extend(is_new.then(|| child.operation.clone()));
        }
        Event::HandedOver { profile, .. } if visit.role.is_some() => visit.profile = Some(profile.clone()),
        _ => {}
    }
    if let Some((answer, by)) = answer {
        visit.answer = Some(answer);
        visit.submitted.iter_mut().for_each(|handoff| handoff.decided_by = by.clone());
    }
    Ok(())
}
