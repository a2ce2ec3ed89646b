//! One instance of an agent, from its launch to the checkpoint after it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use reeve_contracts::{
    Answer, ApiError, Approval, ApprovalId, Effect, EntryBody, ErrorCode, Event, Halt, Instance, InstanceId,
    InstanceStatus, Level, MessageId, Operation, Permissions, Profile, ProfileSpec, Result, Status, Subject, ToolKind,
    ToolStatus, Usage, Verify,
};
use reeve_core::operation::grant;
use tokio::sync::{Notify, mpsc};

use super::{Run, checkpoint, prompt, status};
use crate::basics::{new_id, now};
use crate::runtime::{self, Control, Launch, Report};

const SAVE_AFTER_KILL: Duration = Duration::from_secs(10);

/// What passes between the record and a running driver.
struct Relay<'a> {
    run: &'a Run<'a>,
    instance: InstanceId,
    steers: bool,
    controls: mpsc::UnboundedSender<Control>,
    /// Handed to the driver: in the opening prompt, or since.
    sent: HashSet<MessageId>,
    /// Open approvals, and the driver's name for each.
    asked: HashMap<ApprovalId, String>,
    halted: Option<Halt>,
    edited: &'a Notify,
}

impl Run<'_> {
    pub(super) async fn turn(&self) -> Result<()> {
        let (store, profile) = (&self.supervisor.store, self.profile()?);
        let runtime = runtime::named(&profile.spec.runtime)?;
        let launch = self.launch(&profile).await?;
        let instance = Instance {
            id: new_id(),
            profile: profile.name,
            profile_revision: profile.revision,
            runtime: profile.spec.runtime,
            runtime_version: None,
            account: None,
            status: InstanceStatus::Starting,
            usage: Usage::default(),
            session: launch.session.clone(),
            started_at: now(),
            ended_at: None,
        };
        let id = instance.id.clone();
        let started = self.conclude(|latest| {
            let running = (latest.status == Status::Queued).then(|| status(Status::Running));
            running.into_iter().chain([Event::InstanceStarted { instance }]).collect()
        })?;
        if started.instances.last().is_none_or(|last| last.id != id) {
            return Ok(());
        }
        self.supervisor.activities.set(self.id(), "Starting", &self.operation.profile);

        let ((controls, controlled), (reporter, reports)) = (mpsc::unbounded_channel(), mpsc::channel(64));
        let edited = Notify::new();
        let mut relay = Relay {
            run: self,
            instance: id.clone(),
            steers: runtime.capabilities().steer,
            controls,
            sent: self.operation.outbox.iter().map(|message| message.id.clone()).collect(),
            asked: HashMap::new(),
            halted: None,
            edited: &edited,
        };
        let work = relay.drive(runtime.run(launch, controlled, reporter), reports);
        let ended = store.effect(self.id(), Effect::Spawn { instance: id.clone() }, work, |()| Vec::new()).await;

        let halted = relay.halted.is_some();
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
            events.push(Event::InstanceEnded { instance: id, status });
            events
        })?;
        // However the turn ended, what it wrote is saved.
        let saved = self.save_unless_killed().await;
        if halted {
            return saved.map(drop);
        }
        match ended.and(saved)? {
            None => self.after_turn().await,
            Some(left_out) => Err(ApiError::new(ErrorCode::GitFailed, format!("Git cannot save part of the agent's work:\n{left_out}"))
                .hint("It is still in the worktree. Tell the agent with `reeve say`, or go on without it with `reeve verify`.")),
        }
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
            saved = checkpoint::take(self.supervisor, &self.repo, self.id()) => saved,
            gave_up = killed => gave_up,
        }
    }

    fn profile(&self) -> Result<Profile> {
        let Operation { profile: name, command, .. } = &self.operation;
        match command {
            None => self.supervisor.store.read(|tx| tx.profile(name)),
            Some(_) => {
                let spec = ProfileSpec {
                    runtime: runtime::COMMAND.into(),
                    command: command.clone(),
                    ..ProfileSpec::default()
                };
                Ok(Profile { name: name.clone(), spec, ..Profile::default() })
            }
        }
    }

    async fn launch(&self, profile: &Profile) -> Result<Launch> {
        let Self { supervisor, operation, repo, .. } = self;
        let last = operation.instances.last().filter(|last| last.runtime == profile.spec.runtime);
        let mut session = last.and_then(|last| last.session.clone());
        let never_came_up =
            |instance: &&Instance| instance.status == InstanceStatus::Failed && instance.runtime_version.is_none();
        if session.is_some() && operation.instances.iter().rev().take_while(never_came_up).count() >= 2 {
            let text =
                "The conversation could not be resumed twice, so the agent starts a new one in the same worktree.";
            supervisor.transcripts.notice(self.id(), Level::Warning, text);
            session = None;
        }
        let state = supervisor.folders.run(self.id()).join("state").join(&profile.spec.runtime);
        std::fs::create_dir_all(&state)?;
        Ok(Launch {
            workspace: operation.workspace.clone(),
            operation: operation.id.clone(),
            spec: ProfileSpec {
                instructions: prompt::instructions(&profile.spec.instructions),
                ..profile.spec.clone()
            },
            permissions: operation.permissions,
            prompt: prompt::opening(supervisor, operation, session.is_some()),
            session,
            sandbox: self.agent_sandbox().await?,
            checkout: repo.path.clone(),
            state,
            env: repo.env.clone(),
            terminals: supervisor.terminals.clone(),
        })
    }

    fn opening_delivered(&self, latest: &Operation) -> Vec<Event> {
        let opening = self.operation.outbox.iter().filter(|message| latest.outbox.contains(message));
        opening.map(|message| Event::MessageDelivered { message: message.id.clone() }).collect()
    }

    async fn after_turn(&self) -> Result<()> {
        // A policy that cannot be read is for the gate to report.
        let policy = self.supervisor.target_policy(&self.repo, &self.operation.target);
        let manual = policy.await.is_ok_and(|policy| policy.verify == Verify::Manual);
        let next = |latest: &Operation| match latest.change() {
            _ if latest.halting.is_some() || latest.status != Status::Running || !latest.outbox.is_empty() => {
                Vec::new()
            }
            Some(change) if change.checkpoints.is_empty() => vec![status(Status::Completed)],
            Some(change) if manual && change.verdict.is_none() && latest.round == 0 => vec![status(Status::Review)],
            _ => vec![status(Status::Verifying)],
        };
        self.supervisor.store.update(self.id(), next).map(drop)
    }
}

impl Relay<'_> {
    async fn drive(
        &mut self,
        driver: impl Future<Output = Result<()>>,
        mut reports: mpsc::Receiver<Report>,
    ) -> Result<()> {
        let Run { supervisor, repo, operation, woken } = self.run;
        let mut woken = woken.clone();
        woken.mark_changed();
        let mut driver = std::pin::pin!(driver);
        let mut measuring = std::pin::pin!(checkpoint::keep_measuring(supervisor, repo, operation, self.edited));
        loop {
            tokio::select! {
                ended = &mut driver => {
                    while let Ok(report) = reports.try_recv() {
                        self.record(report)?;
                    }
                    return ended;
                }
                Some(report) = reports.recv() => self.record(report)?,
                Ok(()) = woken.changed() => self.pass_on(&self.run.latest()?)?,
                never = &mut measuring => match never {},
            }
        }
    }

    /// Tells the driver what the record holds that it has not heard.
    fn pass_on(&mut self, latest: &Operation) -> Result<()> {
        let unsent: Vec<_> = latest.outbox.iter().filter(|message| !self.sent.contains(&message.id)).collect();
        let to_be_checked = !matches!(latest.status, Status::Running | Status::Blocked);
        let interrupting = unsent.iter().any(|message| message.interrupt);
        let halt = latest.halting.or(to_be_checked.then_some(Halt::Cancel)).or(interrupting.then_some(Halt::Interrupt));
        if let Some(halt) = halt.filter(|halt| Some(*halt) > self.halted) {
            self.halted = Some(halt);
            self.send(Control::Halt(halt));
        }
        if self.halted.is_some() {
            return Ok(());
        }
        let closed = self.asked.extract_if(|id, _| latest.approvals.iter().all(|open| open.id != *id));
        for (approval, request) in closed.collect::<Vec<_>>() {
            if let Some(answer) = self.run.supervisor.store.read(|tx| tx.answer(&approval))? {
                self.send(Control::Answer { request, answer });
            }
        }
        for message in unsent.into_iter().filter(|_| self.steers) {
            self.sent.insert(message.id.clone());
            let prompt = prompt::of(self.run.supervisor, &latest.id, std::slice::from_ref(message));
            self.send(Control::Say { message: message.id.clone(), prompt });
        }
        Ok(())
    }

    /// A driver that has ended needs no telling.
    fn send(&self, control: Control) {
        let _ = self.controls.send(control);
    }

    fn record(&mut self, report: Report) -> Result<()> {
        let (supervisor, id, instance) = (self.run.supervisor, self.run.id(), self.instance.clone());
        let events = match report {
            Report::Entry(entry) => {
                if let EntryBody::Tool { tool: ToolKind::Edit | ToolKind::Command, status: ToolStatus::Done, .. } =
                    entry
                {
                    self.edited.notify_one();
                }
                supervisor.activities.observe(id, &entry);
                supervisor.transcripts.append(id, entry);
                return Ok(());
            }
            Report::Ready { version, account } => {
                supervisor.activities.set(id, "Working", "");
                let mut events = self.run.opening_delivered(&self.run.latest()?);
                events.push(Event::InstanceReady { instance, version, account });
                events
            }
            Report::Progress { usage, session } => vec![Event::InstanceProgressed { instance, usage, session }],
            Report::Delivered { message } => vec![Event::MessageDelivered { message }],
            Report::Ask { request, subject, reason } => self.ask(request, subject, reason)?,
            Report::Withdrawn { request } => {
                let withdrawn = self.asked.extract_if(|_, asked| *asked == request);
                withdrawn.map(|(approval, _)| Event::ApprovalClosed { approval, answer: None, by: None }).collect()
            }
        };
        supervisor.store.update(id, |_| events).map(drop)
    }

    fn ask(&mut self, request: String, subject: Subject, reason: Option<String>) -> Result<Vec<Event>> {
        let latest = self.run.latest()?;
        if grant(&subject)
            .is_some_and(|grant| latest.permissions == Permissions::Auto || latest.grants.contains(&grant))
        {
            self.send(Control::Answer { request, answer: Answer::Allow });
            return Ok(Vec::new());
        }
        let instance = Some(self.instance.clone());
        let approval = Approval { id: new_id(), operation: latest.id, instance, subject, reason, opened_at: now() };
        self.asked.insert(approval.id.clone(), request);
        Ok(vec![Event::ApprovalOpened { approval }])
    }
}
