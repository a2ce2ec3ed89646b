//! One instance of an agent, from its seat to the checkpoint after it.

use std::time::Duration;

use reeve_contracts::{
    ApiError, Effect, ErrorCode, Event, Gauge, Halt, Instance, InstanceStatus, Level, Millis, Operation, Permissions,
    Policy, Profile, ProfileSpec, Result, Scope, Status, Subject, Verify,
};
use reeve_core::budget::{describe, is_reached};
use reeve_core::operation::is_planning;
use reeve_core::schedule::park_until;

use super::relay::{Ending, Relay};
use super::tools::{self, Tools};
use super::verify::is_unjudged;
use super::{Run, checkpoint, flow, status};
use crate::basics::{new_id, now};
use crate::budget::{self, Standing};
use crate::equipment::{Kit, servers};
use crate::handoff;
use crate::process::Env;
use crate::runtime::{self, Runtime};
use crate::secrets::{self, Holder, mask};
use crate::supervisor::Supervisor;

const SAVE_AFTER_KILL: Duration = Duration::from_secs(10);
/// About a day of refusals in a row.
const MAX_PARKINGS: usize = 30;

/// Who is to do an operation's work, and at whose cost.
pub struct Agent {
    pub profile: Profile,
    pub runtime: &'static dyn Runtime,
    pub env: Env,
    /// Empty unless it runs a vendor's program.
    pub account: String,
    pub kit: Kit,
}

impl Agent {
    pub async fn of(supervisor: &Supervisor, operation: &Operation, env: &Env) -> Result<Self> {
        // In a factory, the command plays the roles that no profile does.
        let mut profile = match operation.command.as_ref().filter(|_| operation.profile == runtime::COMMAND) {
            None => supervisor.store.read(|tx| tx.profile(&operation.profile))?,
            Some(command) => {
                let spec = ProfileSpec {
                    runtime: runtime::COMMAND.into(),
                    command: Some(mask::undo_all(command)?),
                    ..ProfileSpec::default()
                };
                Profile { name: operation.profile.clone(), spec, ..Profile::default() }
            }
        };
        profile.spec.model = operation.model.clone().or(profile.spec.model);
        let agent = Self::playing(supervisor, profile, env).await?;
        agent.require_fit(operation, operation.permissions).map(|()| agent)
    }

    pub async fn playing(supervisor: &Supervisor, profile: Profile, env: &Env) -> Result<Self> {
        let runtime = runtime::named(&profile.spec.runtime)?;
        let mut kit = Kit::of(&supervisor.folders, &profile.spec)?;
        kit.servers.retain(|_| runtime.capabilities().mcp);
        let mut access = profile.spec.access.clone();
        access.secrets.extend(runtime.named_keys().into_iter().chain(kit.servers.iter().flat_map(servers::variables)));
        let env = secrets::environment(supervisor, env, Holder::Agent(runtime.credentials()), &access).await?;
        kit.servers.iter().try_for_each(|server| servers::resolve(server, &env).map(drop))?;
        let account = runtime.account(&env, &profile.spec);
        Ok(Self { profile, runtime, env, account, kit })
    }

    /// With no sandbox, only an agent that asks can be kept to reading.
    pub fn require_fit(&self, operation: &Operation, mode: Permissions) -> Result<()> {
        if mode != Permissions::Plan || !operation.unconfined || self.runtime.capabilities().permissions {
            return Ok(());
        }
        let name = &self.profile.name;
        let message = format!("Agent {name} cannot ask before it acts, and there is no sandbox to keep it to reading");
        Err(ApiError::new(ErrorCode::SandboxUnavailable, message).hint("Use another mode, or see `reeve doctor`."))
    }

    pub fn standing(&self, supervisor: &Supervisor, policy: &Policy) -> Result<Standing> {
        let subscription = supervisor.store.read(|tx| tx.account(&self.account))?.subscription;
        Ok(Standing { profile: self.profile.spec.budget, workspace: policy.budget, subscription })
    }
}

impl Run<'_> {
    pub(super) async fn work(mut self) -> Result<()> {
        let agent = Agent::of(self.supervisor, &self.operation, &self.repo.env).await?;
        let Some(_seat) = self.unless_overtaken(self.admit(Some(&agent))).await? else { return Ok(()) };
        if !self.catch_up()? {
            return Ok(());
        }
        let policy = self.supervisor.target_policy(&self.repo, &self.operation.target).await?;
        if self.operation.change().is_some_and(|change| change.prepared.is_none()) {
            self.prepare(&policy).await?;
            if !self.catch_up()? {
                return Ok(());
            }
        }
        let standing = agent.standing(self.supervisor, &policy)?;
        let gauges = standing.gauges(self.supervisor, &self.operation)?;
        match gauges.into_iter().find(|gauge| gauge.cap.scope != Scope::Instance && is_reached(gauge)) {
            Some(gauge) => self.block(gauge),
            None => self.turn(&agent, standing).await,
        }
    }

    /// Takes up what was said while it waited. False if the work has been overtaken.
    pub(super) fn catch_up(&mut self) -> Result<bool> {
        let latest = self.latest()?;
        let overtaken = self.is_overtaken(&latest);
        self.operation = latest;
        Ok(!overtaken)
    }

    async fn turn(&self, agent: &Agent, standing: Standing) -> Result<()> {
        let (store, launch) = (&self.supervisor.store, self.with_memory(self.launch(agent).await?, agent).await?);
        let instance = Instance {
            id: new_id(),
            profile: agent.profile.name.clone(),
            profile_revision: agent.profile.revision,
            runtime: agent.profile.spec.runtime.clone(),
            session: launch.session.clone(),
            subscription: standing.subscription,
            started_at: now(),
            step: self.operation.visit().map(|visit| visit.step.clone()),
            role: self.operation.visit().and_then(|visit| visit.role.clone()),
            ..Instance::default()
        };
        let (id, reporter, file) = (instance.id.clone(), instance.clone(), self.handoff_file());
        let (tools, listener) =
            (Tools::new(self, agent, &reporter.id)?, tools::listen(file.parent().unwrap_or(&file))?);
        let started = self.conclude(|latest| {
            let running = (latest.status == Status::Queued).then(|| status(Status::Running));
            running.into_iter().chain([Event::InstanceStarted { instance }]).collect()
        })?;
        if started.instances.last().is_none_or(|last| last.id != id) {
            return Ok(());
        }
        self.supervisor.activities.set(self.id(), "Starting", &self.operation.profile);

        let mut ending = Ending::default();
        let work = async {
            tokio::select! {
                ended = Relay::drive(self, agent, standing, launch, started, &mut ending) => ended,
                never = tools.serve(listener) => match never {},
            }
        };
        let ended = store.effect(self.id(), Effect::Spawn { instance: id.clone() }, work, |()| Vec::new()).await;

        // An agent that crosses a limit with its last words has finished all the same.
        let over = ending.over.filter(|_| !ending.finished);
        let halted = ending.halted.is_some() || over.is_some();
        let limited = ending.limited.filter(|_| ended.is_err() && !halted);
        let (plans, mut plan_report) = (is_planning(&self.operation), None);
        store.update(self.id(), |latest| {
            let status = match &ended {
                // A person asked for the checks, which is how a terminal agent's turn can end.
                _ if latest.status == Status::Verifying => InstanceStatus::Completed,
                _ if halted => InstanceStatus::Cancelled,
                Ok(()) => InstanceStatus::Completed,
                Err(_) => InstanceStatus::Failed,
            };
            let mut events =
                if status == InstanceStatus::Completed { self.opening_delivered(latest) } else { Vec::new() };
            events.extend(limited.map(|_| Event::InstanceParked { instance: id.clone() }));
            let mut handoff = handoff::collect(&file, &reporter, &latest.worktree);
            // What it reports of a plan is part of the plan, and ends no step.
            plan_report = handoff.take_if(|_| plans).and_then(|handoff| handoff.report);
            events.extend(handoff.map(|handoff| match latest.flow {
                Some(_) => Event::HandoffSubmitted { handoff },
                None => Event::HandoffResolved { handoff },
            }));
            events.push(Event::InstanceEnded { instance: id, status });
            events
        })?;
        Box::pin(self.drop_subtasks()).await?;
        let parked = limited.map(|reset| self.park(agent, reset)).transpose()? == Some(true);
        // However the turn ended, what it wrote is saved.
        let saved = self.save_unless_killed().await;
        if halted || parked {
            saved?;
            return over.map_or(Ok(()), |gauge| self.block_unless_raised(standing, gauge));
        }
        if let Err(error) = ended {
            return self.after_failed_turn(error);
        }
        match saved? {
            None if plans => self.present(ending.plan.unwrap_or_else(|| ending.last_words.as_plan(plan_report))),
            None if self.operation.flow.is_some() => Ok(()),
            None => self.after_turn().await,
            Some(left_out) => Err(ApiError::new(ErrorCode::GitFailed, format!("Git cannot save part of the agent's work:\n{left_out}"))
                .hint("It is still in the worktree. Tell the agent with `reeve say`, or go on without it with `reeve verify`.")),
        }
    }

    /// Asks a person to approve the plan, unless one has said something that the agent has yet to hear.
    fn present(&self, text: String) -> Result<()> {
        let ask = |latest: &Operation| {
            let waits = latest.status == Status::Running && latest.halting.is_none() && latest.outbox.is_empty();
            waits.then(|| flow::ask(latest, Subject::Plan { text })).into_iter().collect()
        };
        self.supervisor.store.update(self.id(), ask).map(drop)
    }

    /// Holds back every run of the account. False if this one has waited in vain too often.
    fn park(&self, agent: &Agent, reset: Option<Millis>) -> Result<bool> {
        let in_vain = |instance: &&Instance| instance.parked && instance.usage.output_tokens == 0;
        let refusals = self.operation.instances.iter().rev().take_while(in_vain).count();
        let until = park_until(reset, refusals as u32, now());
        self.supervisor
            .store
            .write(|tx| tx.edit_account(&agent.account, |account| account.parked_until = Some(until)))?;
        let wait = humantime::format_duration(Duration::from_secs((until.saturating_sub(now())).div_ceil(1000)));
        let text = format!("The account has reached a limit of its provider. Its runs wait for {wait}.");
        self.supervisor.transcripts.notice(self.id(), Level::Warning, text);
        Ok((refusals + 1) % MAX_PARKINGS != 0)
    }

    fn block_unless_raised(&self, standing: Standing, gauge: Gauge) -> Result<()> {
        let stands = standing.gauges(self.supervisor, &self.latest()?)?.into_iter().find(|now| now.cap == gauge.cap);
        stands.map_or(Ok(()), |now| self.block(Gauge { used: now.used.max(gauge.used), ..gauge }))
    }

    fn block(&self, gauge: Gauge) -> Result<()> {
        let text = format!("Stopped at a limit: {}. The work is kept.", describe(&gauge));
        self.supervisor.transcripts.notice(self.id(), Level::Warning, text);
        let request = |latest: &Operation| {
            let goes_on = latest.halting.is_none() && matches!(latest.status, Status::Queued | Status::Running);
            goes_on.then(|| budget::request(latest, gauge)).into_iter().collect()
        };
        self.supervisor.store.update(self.id(), request).map(drop)
    }

    /// An agent can leave something that git never finishes reading, and a kill must work even then.
    async fn save_unless_killed(&self) -> Result<Option<String>> {
        let mut woken = self.woken.clone();
        let killed = async {
            while self.latest()?.halting != Some(Halt::Kill) && woken.changed().await.is_ok() {}
            tokio::time::sleep(SAVE_AFTER_KILL).await;
            Err(ApiError::new(ErrorCode::GitFailed, "No checkpoint was taken in time; the worktree is left as it is"))
        };
        tokio::select! {
            saved = checkpoint::take(self.supervisor, &self.repo, self.id(), None) => saved,
            gave_up = killed => gave_up,
        }
    }

    pub(super) fn opening_delivered(&self, latest: &Operation) -> Vec<Event> {
        let opening = self.operation.outbox.iter().filter(|message| latest.outbox.contains(message));
        opening.map(|message| Event::MessageDelivered { message: message.id.clone() }).collect()
    }

    pub(super) async fn after_turn(&self) -> Result<()> {
        // A policy that cannot be read is for the gate to report.
        let policy = self.supervisor.target_policy(&self.repo, &self.operation.target);
        let manual = policy.await.is_ok_and(|policy| policy.verify == Verify::Manual);
        let next = |latest: &Operation| match latest.change() {
            _ if latest.halting.is_some() || latest.status != Status::Running || !latest.outbox.is_empty() => {
                Vec::new()
            }
            Some(change) if change.checkpoints.is_empty() || is_unjudged(latest) => vec![status(Status::Completed)],
            Some(change) if manual && change.verdict.is_none() && latest.round == 0 => vec![status(Status::Review)],
            _ => vec![status(Status::Verifying)],
        };
        self.supervisor.store.update(self.id(), next).map(drop)
    }
}
