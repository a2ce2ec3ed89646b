//! Taking a factory's steps, apart from an agent's turn, which is the same as in any run.

use std::time::Duration;

use reeve_contracts::{
    Answer, ApiError, Approval, CheckKind, CheckStatus, Effect, EntryBody, ErrorCode, Event, Factory, FactoryStep,
    Flow, Operation, OperationId, Purpose, Result, Status, StepKind, StepOutcome, Subject, Verdict, Verify, Visit,
};
use reeve_core::flow;
use reeve_core::gate::{MERGE_CONFLICT, agent_can_repair};
use reeve_core::operation::turn_is_done;

use super::verify::Judged;
use super::{Run, checkpoint, prompt, status};
use crate::basics::{new_id, now, tail};
use crate::config::policy::DEFAULT_TIMEOUT;
use crate::crash;
use crate::secrets::{self, Holder};
use crate::supervisor::Supervisor;

const TOLD_BYTES: usize = 6000;

/// The step that is under way, with all that defines it.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub factory: &'a Factory,
    pub flow: &'a Flow,
    pub step: &'a FactoryStep,
    pub visit: &'a Visit,
}

impl<'a> At<'a> {
    pub fn of(factory: &'a Factory, operation: &'a Operation) -> Option<Self> {
        let (flow, visit) = operation.flow.as_ref().zip(operation.visit())?;
        Some(Self { factory, flow, step: factory.step(&visit.step)?, visit })
    }

    pub fn succeed(self, detail: &str) -> Vec<Event> {
        flow::advance(self.factory, self.flow, true, false, detail)
    }

    pub fn fail(self, may_loop: bool, detail: &str) -> Vec<Event> {
        flow::advance(self.factory, self.flow, false, may_loop, detail)
    }
}

/// Whether the operation's next work is an agent's turn.
pub(super) fn wants_agent(operation: &Operation) -> bool {
    operation.flow.is_none()
        || (operation.visit().is_some_and(|it| it.kind == StepKind::Agent) && !turn_is_done(operation))
}

/// Puts into the transcript what these committed events have to show.
pub fn transcribe(supervisor: &Supervisor, id: &OperationId, events: &[Event]) {
    for event in events {
        match event {
            Event::MessageQueued { message } | Event::StepReturned { message, .. } => {
                prompt::record_message(supervisor, id, message)
            }
            Event::VisitBegan { visit } => {
                let Visit { step, kind: step_kind, edge, role, profile, .. } = (**visit).clone();
                supervisor.transcripts.append(id, EntryBody::Step { step, step_kind, edge, role, profile });
            }
            Event::HandoffResolved { handoff } => {
                supervisor.transcripts.append(id, EntryBody::Handoff { handoff: handoff.clone().into() })
            }
            _ => {}
        }
    }
}

pub(super) fn ask(operation: &Operation, subject: Subject) -> Event {
    let (id, operation) = (new_id(), operation.id.clone());
    Event::ApprovalOpened { approval: Approval::new(id, operation, subject, now()) }
}

impl Run<'_> {
    pub(super) fn factory(&self) -> Result<Factory> {
        self.supervisor.store.read(|tx| tx.factory_of(&self.operation))
    }

    /// Commits the events, unless this work has been overtaken or something new has been said to its agent.
    pub(super) fn proceed(&self, events: Vec<Event>) -> Result<()> {
        let (ends, mut committed) = (events.iter().any(|event| matches!(event, Event::VisitEnded { .. })), false);
        ends.then(|| crash::point("step", "done"));
        let is_agents = self.operation.visit().is_some_and(|visit| visit.kind == StepKind::Agent);
        self.conclude(|latest| {
            committed = !is_agents || latest.outbox.len() <= self.operation.outbox.len();
            if committed { events.clone() } else { Vec::new() }
        })?;
        if committed {
            transcribe(self.supervisor, self.id(), &events);
            ends.then(|| crash::point("step", "recorded"));
        }
        Ok(())
    }

    pub(super) async fn take_step(self) -> Result<()> {
        if self.operation.change().is_some_and(|change| change.prepared.is_none()) {
            return self.begin_without_agent().await;
        }
        if self.operation.status == Status::Queued {
            return self.proceed(vec![status(Status::Running)]);
        }
        let factory = self.factory()?;
        let at = At::of(&factory, &self.operation);
        if !self.operation.outbox.is_empty()
            && at.is_none_or(|at| at.step.kind == StepKind::Gate)
            && let Some(flow) = &self.operation.flow
            && let Some(listener) = flow::listener(&factory, flow)
        {
            return self.proceed(flow::reopen(&factory, flow, listener));
        }
        let Some(at) = at else { return self.leave_factory().await };
        match at.step.kind {
            StepKind::Agent => Box::pin(self.take_handoff(at)).await,
            StepKind::Command => Box::pin(self.run_command(at)).await,
            StepKind::Human => self.consult(at),
            StepKind::Parallel => Box::pin(self.fan_out(at)).await,
            StepKind::Gate | StepKind::Land => self.proceed(vec![status(self.status_at_gate(at).await)]),
        }
    }

    /// Where checks run only when asked for, the last gate waits for that, the first time.
    async fn status_at_gate(&self, at: At<'_>) -> Status {
        let policy = self.supervisor.target_policy(&self.repo, &self.operation.target).await;
        let is_first = at.flow.visits.iter().filter(|visit| visit.step == at.step.id).count() == 1;
        let has_change = self.operation.change().is_some_and(|change| !change.checkpoints.is_empty());
        let waits = is_first && has_change && flow::is_last_gate(at.step) && self.operation.purpose.is_none();
        if waits && policy.is_ok_and(|policy| policy.verify == Verify::Manual) {
            Status::Review
        } else {
            Status::Verifying
        }
    }

    async fn begin_without_agent(mut self) -> Result<()> {
        if self.unless_overtaken(self.admit(None)).await?.is_none() || !self.catch_up()? {
            return Ok(());
        }
        self.prepare(&self.supervisor.target_policy(&self.repo, &self.operation.target).await?).await
    }

    async fn leave_factory(&self) -> Result<()> {
        let last = self.operation.flow.as_ref().and_then(|flow| flow.visits.last());
        let Some(failed) = last.filter(|last| last.outcome == Some(StepOutcome::Failure)) else {
            return self.after_turn().await;
        };
        Err(self.step_failed(&failed.step, &failed.detail))
    }

    pub(super) fn step_failed(&self, step: &str, detail: &str) -> ApiError {
        let (id, detail) = (self.id(), &detail[..detail.floor_char_boundary(600)]);
        ApiError::new(ErrorCode::AgentFailed, format!("Step {step} failed. {detail}").trim_end()).hint(format!(
            "Its work is kept. `reeve retry {id}` takes the step again, `reeve retry {id} --step ID` another, and \
             `reeve verify {id}` checks what is there."
        ))
    }

    /// An agent that has failed takes the step's failure edge, if there is one. Otherwise the run can be resumed.
    pub(super) fn after_failed_turn(&self, error: ApiError) -> Result<()> {
        if self.operation.flow.is_none() || error.code != ErrorCode::AgentFailed {
            return Err(error);
        }
        let (factory, latest) = (self.factory()?, self.latest()?);
        let Some(at) = At::of(&factory, &latest).filter(|at| at.step.on_failure.is_some()) else { return Err(error) };
        let run = Run { operation: latest.clone(), repo: self.repo.clone(), woken: self.woken.clone(), ..*self };
        match latest.status {
            Status::Running => run.proceed(at.fail(false, &error.message)),
            _ => Err(error),
        }
    }

    async fn run_command(&self, at: At<'_>) -> Result<()> {
        let (supervisor, command) = (self.supervisor, at.step.run.as_deref().unwrap_or_default());
        let limit = at.step.budget.time_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
        // It runs an agent's code, as a check does.
        let env = secrets::environment(supervisor, &self.repo.env, Holder::Check, &Default::default()).await?;
        let sandbox = supervisor.without_logins(self.agent_sandbox().await?, &env);
        let env = self.in_slot(&env).await?;
        supervisor.activities.set(self.id(), "Running", command);
        let work = async {
            let ran = self.unless_overtaken(self.run_shown(&at.step.id, command, &sandbox, &env, limit)).await?;
            checkpoint::take(supervisor, &self.repo, self.id(), None).await?;
            let Some(ran) = ran else { return Ok(Vec::new()) };
            let how = ran.code.map_or("ran out of time".into(), |code| format!("exited with {code}"));
            let output = tail(&ran.log, TOLD_BYTES);
            let output = if output.trim().is_empty() { String::new() } else { prompt::fenced(&output) };
            let detail = format!("Its command {how}.\n\n{output}");
            Ok(match ran.code.is_some_and(|code| (code == 0) != at.step.expect_failure) {
                true => at.succeed(detail.trim_end()),
                false => at.fail(true, detail.trim_end()),
            })
        };
        // The step ends with the effect's outcome, so that a command which is known to have run is not run again.
        let events = supervisor.store.effect(self.id(), Effect::Command, Box::pin(work), Vec::clone).await?;
        transcribe(supervisor, self.id(), &events);
        crash::point("step", "recorded");
        Ok(())
    }

    fn consult(&self, at: At<'_>) -> Result<()> {
        self.proceed(match &at.visit.answer {
            None => {
                vec![ask(&self.operation, Subject::Step { step: at.step.id.clone(), prompt: at.step.prompt.clone() })]
            }
            Some(Answer::Deny { reason: Some(reason) }) => at.fail(true, &format!("The operator said no: {reason}")),
            Some(Answer::Deny { reason: None }) => at.fail(false, "The operator said no."),
            Some(_) => at.succeed("The operator agreed."),
        })
    }

    /// A gate step fails on what an agent could repair. What only a person can decide waits for the landing.
    pub(super) async fn pass_gate(&self, judged: Option<&Judged>) -> Result<()> {
        let (factory, latest) = (self.factory()?, self.latest()?);
        let Some(at) = At::of(&factory, &latest) else { return Ok(()) };
        let mut earlier = flow::attempt(at.flow).iter().rev().skip(1).filter(|visit| visit.step == at.step.id);
        let in_vain = earlier.next().is_some_and(|visit| visit.checkpoint == at.visit.checkpoint);
        let mut events = match judged {
            None if at.step.expect_failure => {
                at.fail(!in_vain, "Nothing was changed, so no check fails, and one should.")
            }
            None => at.succeed("Nothing was changed, so there is nothing to check."),
            Some(Judged { verdict, policy, .. }) => {
                let may_loop = !in_vain && flow::loops_taken(at.flow, &at.step.id) < policy.max_rounds;
                self.weigh(at, &latest, verdict, may_loop).await?
            }
        };
        // After the last step the verdict stands, and takes the change to review or to its landing.
        let goes_on = events.iter().any(|event| matches!(event, Event::VisitBegan { .. }));
        let is_last = !goes_on && flow::is_last_gate(at.step) && latest.purpose != Some(Purpose::Branch);
        events.extend((!is_last).then(|| status(Status::Queued)));
        self.proceed(events)
    }

    async fn weigh(&self, at: At<'_>, latest: &Operation, verdict: &Verdict, may_loop: bool) -> Result<Vec<Event>> {
        let checks = verdict.checks.iter().filter(|check| check.kind == CheckKind::Check);
        let failing: Vec<_> =
            checks.clone().filter(|it| it.status == CheckStatus::Failed).map(|it| &*it.name).collect();
        Ok(match at.step.expect_failure {
            true if checks.count() == 0 => at.succeed("The workspace has no checks, so nothing was shown to fail."),
            true if failing.is_empty() => {
                at.fail(may_loop, "No check fails that passes on the target, and one should.")
            }
            true => at.succeed(&format!("These checks fail, as they should: {}.", failing.join(", "))),
            false if agent_can_repair(verdict) => {
                let conflicts = verdict.reasons.iter().any(|reason| reason.key == MERGE_CONFLICT);
                let loops = flow::next(at.factory, at.flow, false, may_loop).is_some() && !self.is_overtaken(latest);
                let may_loop = may_loop && (!conflicts || (loops && self.bring_conflict(verdict).await?));
                at.fail(may_loop, &prompt::repair(self.supervisor, latest, verdict))
            }
            false => at.succeed(&format!("The verdict is {}, at risk {}.", verdict.decision, verdict.risk)),
        })
    }
}
