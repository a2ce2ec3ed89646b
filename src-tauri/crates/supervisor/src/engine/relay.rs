//! What passes between an operation's record and its running driver.

use std::collections::{HashMap, HashSet};

use reeve_contracts::{
    Answer, Approval, ApprovalId, EntryBody, Event, Gauge, Halt, InstanceId, Measure, MessageId, Millis, Operation,
    Price, Result, Status, Subject, ToolKind, ToolStatus,
};
use reeve_core::budget::with_estimate;
use tokio::sync::{Notify, mpsc};
use tokio::time::{MissedTickBehavior, interval};

use super::permit::{LastWords, Ruling, rule};
use super::scribe::Scribe;
use super::turn::Agent;
use super::watchdog::{TICK, Watchdog};
use super::{Run, checkpoint, prompt};
use crate::basics::{lock, new_id, now};
use crate::budget::Standing;
use crate::config::prices;
use crate::crash;
use crate::process::{roster, tree};
use crate::runtime::{Control, Launch, Payer, Report};

/// What is known of a turn's end, beyond what the driver returns.
#[derive(Default)]
pub struct Ending {
    /// A person asked for it.
    pub halted: Option<Halt>,
    /// It was stopped at this limit.
    pub over: Option<Gauge>,
    /// The agent had nothing more to do.
    pub finished: bool,
    /// The provider refused the account, perhaps saying until when.
    pub limited: Option<Option<Millis>>,
    /// The plan that the agent asked to have approved.
    pub plan: Option<String>,
    pub last_words: LastWords,
}

pub struct Relay<'a> {
    run: &'a Run<'a>,
    agent: &'a Agent,
    instance: InstanceId,
    latest: Operation,
    controls: mpsc::UnboundedSender<Control>,
    /// Handed to the driver: in the opening prompt, or since.
    sent: HashSet<MessageId>,
    /// Open approvals, and the driver's name for each.
    asked: HashMap<ApprovalId, String>,
    ending: &'a mut Ending,
    paused: bool,
    frozen: Option<u32>,
    price: Option<Price>,
    watchdog: Watchdog<'a>,
    scribe: Scribe<'a>,
}

impl<'a> Relay<'a> {
    /// Runs the instance that `started` ends with.
    pub async fn drive(
        run: &'a Run<'a>,
        agent: &'a Agent,
        standing: Standing,
        launch: Launch,
        started: Operation,
        ending: &'a mut Ending,
    ) -> Result<()> {
        let Run { supervisor, repo, operation, woken } = run;
        let ((controls, controlled), (reporter, mut reports)) = (mpsc::unbounded_channel(), mpsc::channel(64));
        let mut relay = Self {
            run,
            agent,
            instance: started.live_instance().map(|instance| instance.id.clone()).unwrap_or_default(),
            controls,
            sent: operation.outbox.iter().map(|message| message.id.clone()).collect(),
            asked: HashMap::new(),
            ending,
            paused: false,
            frozen: None,
            price: None,
            watchdog: Watchdog::new(supervisor, standing, &started)?,
            scribe: Scribe::new(supervisor, &launch),
            latest: started,
        };
        let (mut woken, edited, mut ticks) = (woken.clone(), Notify::new(), interval(TICK));
        woken.mark_changed();
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        ticks.reset();
        let mut driver = agent.runtime.run(launch, controlled, reporter);
        let mut measuring = Box::pin(checkpoint::keep_measuring(supervisor, repo, operation, &edited));
        loop {
            tokio::select! {
                // A driver that is paused is not even polled, so that none of its own limits runs out.
                ended = &mut driver, if !relay.paused => {
                    while let Ok(report) = reports.try_recv() {
                        relay.record(report, &edited)?;
                    }
                    return ended;
                }
                Some(report) = reports.recv() => {
                    let spent = matches!(report, Report::Progress { .. });
                    relay.record(report, &edited)?;
                    if spent {
                        let over = relay.watchdog.check_all(&mut relay.latest)?;
                        relay.stop_at(over);
                    }
                }
                Ok(()) = woken.changed() => relay.pass_on()?,
                _ = ticks.tick() => {
                    relay.hold(relay.paused);
                    let over = relay.watchdog.tick(&mut relay.latest)?;
                    relay.stop_at(over);
                }
                never = &mut measuring => match never {},
            }
        }
    }

    fn stop_at(&mut self, over: Option<Gauge>) {
        if let Some(gauge) = over.filter(|_| self.ending.over.is_none() && !self.paused) {
            self.ending.over = Some(gauge);
            let runaway = matches!(gauge.cap.measure, Measure::Memory | Measure::Processes);
            self.send(Control::Halt(if runaway { Halt::Kill } else { Halt::Interrupt }));
        }
    }

    /// Freezes or thaws the agent's processes. Called again while paused, it catches one that was still starting.
    fn hold(&mut self, paused: bool) {
        let (supervisor, id) = (self.run.supervisor, self.run.id());
        if paused && self.frozen.is_none() {
            self.frozen = roster::agent_of(id).inspect(|root| tree::freeze(*root));
            lock(&supervisor.frozen).insert(id.clone());
        } else if !paused && self.paused {
            self.frozen.take().filter(|root| roster::agent_of(id) == Some(*root)).inspect(|root| tree::thaw(*root));
            lock(&supervisor.frozen).remove(id);
            self.send(Control::Thawed);
        }
        self.paused = paused;
    }

    /// Tells the driver what the record holds that it has not heard.
    fn pass_on(&mut self) -> Result<()> {
        self.latest = self.run.latest()?;
        let latest = &self.latest.clone();
        self.hold(latest.status == Status::Paused && latest.halting.is_none());
        let over = self.watchdog.check_all(&mut self.latest)?;
        self.stop_at(over);

        let unsent: Vec<_> = latest.outbox.iter().filter(|message| !self.sent.contains(&message.id)).collect();
        let to_be_checked = !matches!(latest.status, Status::Running | Status::Blocked | Status::Paused);
        let interrupting = unsent.iter().any(|message| message.interrupt);
        let halt = latest.halting.or(to_be_checked.then_some(Halt::Cancel)).or(interrupting.then_some(Halt::Interrupt));
        if let Some(halt) = halt.filter(|halt| Some(*halt) > self.ending.halted) {
            self.ending.halted = Some(halt);
            self.send(Control::Halt(halt));
        }
        if self.ending.halted.is_some() {
            return Ok(());
        }
        let closed = self.asked.extract_if(|id, _| latest.approvals.iter().all(|open| open.id != *id));
        for (approval, request) in closed.collect::<Vec<_>>() {
            if let Some(answer) = self.run.supervisor.store.read(|tx| tx.answer(&approval))? {
                self.send(Control::Answer { request, answer });
            }
        }
        for message in unsent.into_iter().filter(|_| self.agent.runtime.capabilities().steer) {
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

    fn record(&mut self, report: Report, edited: &Notify) -> Result<()> {
        let (supervisor, id, instance) = (self.run.supervisor, self.run.id(), self.instance.clone());
        self.watchdog.heard();
        let events = match report {
            Report::Entry(mut entry) => {
                // The call that presented the plan was cut off by Reeve, and has not failed.
                if self.ending.plan.is_some()
                    && let EntryBody::Tool {
                        tool: ToolKind::Other,
                        status: status @ ToolStatus::Failed,
                        summary,
                        output,
                        ..
                    } = &mut entry
                {
                    (*status, *summary, *output) = (ToolStatus::Done, "Presented its plan".into(), None);
                }
                if let EntryBody::Tool { tool: ToolKind::Edit | ToolKind::Command, status: ToolStatus::Done, .. } =
                    entry
                {
                    edited.notify_one();
                }
                self.ending.last_words.hear(&entry);
                self.scribe.write(entry);
                return Ok(());
            }
            Report::Ready { version, payer } => self.ready(version, payer)?,
            Report::Progress { usage, session } => {
                let usage = if usage.estimated_usd.is_some() { usage } else { with_estimate(usage, self.price) };
                vec![Event::InstanceProgressed { instance, usage, session }]
            }
            Report::Quota(quota) => {
                return supervisor
                    .store
                    .write(|tx| tx.edit_account(&self.agent.account, |it| (it.quota, it.seen_at) = (quota, now())));
            }
            Report::Limited { reset } => {
                self.ending.limited = Some(reset);
                return Ok(());
            }
            Report::Finished => {
                self.ending.finished = true;
                return Ok(());
            }
            Report::Delivered { message } => vec![Event::MessageDelivered { message }],
            Report::Ask { request, subject, reason, sensitive } => self.ask(request, subject, reason, sensitive)?,
            Report::Withdrawn { request } => {
                let withdrawn = self.asked.extract_if(|_, asked| *asked == request);
                withdrawn.map(|(approval, _)| Event::ApprovalClosed { approval, answer: None, by: None }).collect()
            }
        };
        self.latest = supervisor.store.update(id, |_| events)?;
        Ok(())
    }

    fn ready(&mut self, version: Option<String>, payer: Payer) -> Result<Vec<Event>> {
        let (supervisor, Payer { account, subscription, model }) = (self.run.supervisor, payer);
        crash::point("spawn", "running");
        supervisor.activities.set(self.run.id(), "Working", "");
        self.price = model.as_ref().and_then(|model| prices::of(&supervisor.limits.borrow().prices, model));
        if account.is_some() {
            supervisor.note_account(self.agent, account.as_deref(), subscription)?;
            self.watchdog.standing.subscription = subscription;
        }
        let (instance, subscription) = (self.instance.clone(), self.watchdog.standing.subscription);
        let mut events = self.run.opening_delivered(&self.run.latest()?);
        events.push(Event::InstanceReady { instance, version, account, model, subscription });
        Ok(events)
    }

    fn ask(
        &mut self,
        request: String,
        subject: Subject,
        reason: Option<String>,
        sensitive: bool,
    ) -> Result<Vec<Event>> {
        let latest = self.run.latest()?;
        let patterns = match rule(&latest, &subject) {
            Ruling::Ask(_) | Ruling::Answer(Answer::Allow) if sensitive => Vec::new(),
            Ruling::Ask(patterns) => patterns,
            Ruling::Answer(answer) => {
                self.send(Control::Answer { request, answer });
                return Ok(Vec::new());
            }
            // Only a new process can have a worktree that takes writes, so the person is asked between two turns.
            Ruling::Plan(plan) => {
                self.ending.plan = Some(plan);
                self.send(Control::Halt(Halt::Interrupt));
                return Ok(Vec::new());
            }
        };
        let (id, instance) = (new_id(), Some(self.instance.clone()));
        let approval =
            Approval { id, operation: latest.id, instance, subject, reason, opened_at: now(), patterns, sensitive };
        self.asked.insert(approval.id.clone(), request);
        Ok(vec![Event::ApprovalOpened { approval }])
    }
}

impl Drop for Relay<'_> {
    fn drop(&mut self) {
        lock(&self.run.supervisor.frozen).remove(self.run.id());
    }
}
