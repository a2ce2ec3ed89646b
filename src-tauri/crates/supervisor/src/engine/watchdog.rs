//! Watching a working agent: its limits, and whether it still shows signs of work.

use std::time::Duration;

use reeve_contracts::{Cap, Event, Gauge, Level, Measure, Millis, Operation, Result, Status};
use reeve_core::budget::{describe, is_newly_near, is_reached, uncounted};

use crate::basics::now;
use crate::budget::{self, Standing};
use crate::supervisor::Supervisor;

pub const TICK: Duration = Duration::from_secs(1);
/// So much of an agent's time can be missing from the ledger after a crash.
const COUNT_EVERY: Millis = 60_000;

pub struct Watchdog<'a> {
    supervisor: &'a Supervisor,
    pub standing: Standing,
    caps: Vec<Cap>,
    heard_at: Millis,
}

impl<'a> Watchdog<'a> {
    pub fn new(supervisor: &'a Supervisor, standing: Standing, operation: &Operation) -> Result<Self> {
        supervisor.loads.forget(&operation.id);
        let caps = supervisor.store.read(|tx| standing.caps(supervisor, tx, operation))?;
        Ok(Self { supervisor, standing, caps, heard_at: now() })
    }

    pub fn heard(&mut self) {
        self.heard_at = now();
    }

    /// Warns of each limit that is near, and returns one that is reached.
    pub fn check_all(&mut self, operation: &mut Operation) -> Result<Option<Gauge>> {
        let supervisor = self.supervisor;
        self.caps = supervisor.store.read(|tx| self.standing.caps(supervisor, tx, operation))?;
        let gauges = budget::read(supervisor, operation, &self.caps)?;
        let near: Vec<_> =
            gauges.iter().filter(|gauge| is_newly_near(operation, gauge) && !is_reached(gauge)).collect();
        for gauge in near {
            *operation = supervisor.store.update(&operation.id, |_| vec![Event::BudgetNeared { gauge: *gauge }])?;
            supervisor.transcripts.notice(&operation.id, Level::Warning, format!("Near a limit: {}.", describe(gauge)));
        }
        Ok(gauges.into_iter().find(is_reached))
    }

    /// Looks at what grows with no word from the agent.
    pub fn tick(&mut self, operation: &mut Operation) -> Result<Option<Gauge>> {
        let (supervisor, id) = (self.supervisor, &operation.id.clone());
        let held = supervisor.loads.of(id);
        if held.processes > 0.0 {
            supervisor.activities.set_load(id, held.memory as u64, held.processes as u32);
        }
        // While it waits for a person it is not silent.
        let printed =
            if operation.status == Status::Running { supervisor.terminals.agent_printed_at(id) } else { Some(now()) };
        self.heard_at = self.heard_at.max(printed.unwrap_or(0));
        let silent_after = supervisor.limits.borrow().scheduler.silent_after_ms;
        let since = Some(self.heard_at).filter(|at| now().saturating_sub(*at) >= silent_after);
        if since != operation.silent_since {
            *operation = supervisor.store.update(id, |_| vec![Event::SilenceChanged { since }])?;
        }
        if let Some(live) = operation.live_instance().filter(|live| uncounted(live, now()) >= COUNT_EVERY) {
            let counted = Event::InstanceProgressed {
                instance: live.id.clone(),
                usage: live.usage,
                session: live.session.clone(),
            };
            *operation = supervisor.store.update(id, |_| vec![counted])?;
            let _ = supervisor.reload_settings();
            return self.check_all(operation);
        }
        let growing: Vec<_> =
            self.caps.iter().filter(|cap| !matches!(cap.measure, Measure::Usd | Measure::Tokens)).copied().collect();
        let gauges = budget::read(supervisor, operation, &growing)?;
        // The limits may have been raised since they were read.
        match gauges.iter().any(|gauge| is_reached(gauge) || is_newly_near(operation, gauge)) {
            true => self.check_all(operation),
            false => Ok(None),
        }
    }
}
