//! What a queued operation waits for: the run that it follows, its account, and a seat.

use std::path::Path;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Event, Operation, Purpose, Result, Status, Wait};
use reeve_core::schedule::Ticket;
use tokio::time::sleep;

use super::turn::Agent;
use super::{Run, status, wake};
use crate::basics::now;
use crate::scheduler::Place;

/// About what Claude Code or Codex holds once it works.
const AGENT_MEMORY: u64 = 200 << 20;
/// Free memory, the settings file and the wall clock change without a word.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

/// Whether it will not land unless a person takes it up again.
pub fn has_given_up(operation: &Operation) -> bool {
    operation.is_settled() && !matches!(operation.status, Status::Landed | Status::Completed)
}

impl<'a> Run<'a> {
    /// Returns with a seat, if an agent needs one.
    pub(super) async fn admit(&self, agent: Option<&Agent>) -> Result<Option<Place<'a>>> {
        let supervisor = self.supervisor;
        let (mut woken, mut changed, mut place) = (self.woken.clone(), supervisor.scheduler.changed.subscribe(), None);
        loop {
            let _ = supervisor.reload_settings();
            let latest = self.latest()?;
            let parked = agent.map(|agent| self.parking(agent)).transpose()?.flatten();
            // A sub-task has the seat of the agent that waits for it.
            let seated = agent.filter(|_| latest.purpose != Some(Purpose::Subtask));
            let wait = match (self.predecessor(&latest).await?.or(parked), seated) {
                // Out of the queue, so that it keeps no other from a seat.
                (Some(wait), _) => {
                    place = None;
                    wait
                }
                (None, None) => return Ok(None),
                (None, Some(agent)) => {
                    let team = supervisor.store.read(|tx| tx.team_of(&latest))?;
                    let team = team.and_then(|team| Some((team.name, team.max_parallel?)));
                    let joined =
                        place.take().unwrap_or_else(|| supervisor.scheduler.join(self.id(), self.ticket(agent)));
                    let limits = supervisor.limits.borrow().scheduler.clone();
                    let Some(wait) = joined.try_seat(latest.priority, team, &limits) else {
                        self.conclude(|latest| {
                            latest.waiting.iter().map(|_| Event::WaitChanged { waiting: None }).collect()
                        })?;
                        return Ok(Some(joined));
                    };
                    place = Some(joined);
                    wait
                }
            };
            self.conclude(|latest| match latest.status {
                Status::Queued if latest.waiting.as_ref() == Some(&wait) => Vec::new(),
                Status::Queued => vec![Event::WaitChanged { waiting: Some(wait) }],
                _ => vec![status(Status::Queued), Event::WaitChanged { waiting: Some(wait) }],
            })?;
            if self.operation.status != Status::Queued {
                // It has overtaken itself, and starts over from the queue.
                wake(supervisor, self.id());
            }
            tokio::select! {
                _ = woken.changed() => {}
                _ = changed.changed() => {}
                () = sleep(LOOK_AGAIN) => {}
            }
        }
    }

    fn ticket(&self, agent: &Agent) -> Ticket {
        let Operation { workspace, priority, created_at, .. } = self.operation.clone();
        let reserve = agent.runtime.cli().map_or(0, |_| AGENT_MEMORY);
        Ticket { workspace, runtime: agent.runtime.name().into(), priority, created_at, reserve, team: None }
    }

    fn parking(&self, agent: &Agent) -> Result<Option<Wait>> {
        let until = self.supervisor.store.read(|tx| tx.account(&agent.account))?.parked_until;
        Ok(until.filter(|until| *until > now()).map(|until| Wait::Account { until }))
    }

    async fn predecessor(&self, latest: &Operation) -> Result<Option<Wait>> {
        let unbegun =
            latest.change().filter(|change| change.prepared.is_none() && !Path::new(&change.worktree).exists());
        let below = latest.stack.as_ref().map(|stack| &stack.on);
        let Some((after, change)) = below.or(latest.after.as_ref()).zip(unbegun) else { return Ok(None) };
        let before = self.supervisor.store.operation(after)?;
        if below.is_some() {
            return self.take_footing(latest, before).await;
        }
        if has_given_up(&before) {
            return Err(ApiError::new(
                ErrorCode::WrongState,
                format!("Run {after}, which this one follows, ended without landing"),
            )
            .hint(format!(
                "`reeve resume {}` starts this one without it, or waits again if that one is back at work.",
                self.id()
            )));
        }
        if !matches!(before.status, Status::Landed | Status::Completed) {
            return Ok(Some(Wait::After { operation: before.id }));
        }
        let mut tip = self.repo.target_tip(&latest.target).await?;
        if let Some(merged) = before.pull().and_then(|pull| pull.merged_as.as_ref())
            && !self.repo.contains(&tip, merged).await?
        {
            tip = self.repo.fresh_tip(&latest.target).await?;
        }
        // A base that the target never had was chosen on purpose.
        if tip != change.base && change.fork.is_none() && self.repo.contains(&tip, &change.base).await? {
            self.conclude(|_| vec![Event::BaseMoved { base: tip }])?;
        }
        Ok(None)
    }
}
