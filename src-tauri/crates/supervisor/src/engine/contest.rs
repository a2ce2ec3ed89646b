//! Best-of-N. Each entrant is a run of its own. When all have finished, this one takes over the best one's change,
//! conversation and transcript, and the others are archived.

use reeve_contracts::{ApiError, Chore, ErrorCode, Event, Halt, Level, Operation, OperationId, Result, Status};
use reeve_core::contest::{has_finished, rank};

use super::children::stop_all;
use super::{Run, status, wake};
use crate::supervisor::Supervisor;

fn entrants(supervisor: &Supervisor, operation: &Operation) -> Result<Vec<Operation>> {
    operation.entrants.iter().map(|entrant| supervisor.store.operation(&entrant.operation)).collect()
}

impl Run<'_> {
    pub(super) async fn contest(&self) -> Result<()> {
        let store = &self.supervisor.store;
        loop {
            let (latest, mut updates) = store.read_and_follow(|tx| tx.operation(self.id()))?;
            if latest.halting.is_some() || !latest.status.is_active() {
                return Ok(());
            }
            let mut all = entrants(self.supervisor, &latest)?;
            // One that was put away has no worktree to take over.
            all.iter_mut()
                .filter(|it| it.archived.is_some() && !it.status.is_active())
                .for_each(|it| (it.status, it.verdict) = (Status::Cancelled, None));
            let ranked = rank(&all);
            let chosen = latest
                .chosen
                .clone()
                .or(ranked.first().map(|best| best.operation.clone()).filter(|_| ranked.iter().all(has_finished)));
            let started = (latest.status == Status::Queued).then(|| status(Status::Running));
            let moved = (ranked != latest.entrants).then_some(Event::EntrantsRanked { entrants: ranked });
            store.update(self.id(), |now| {
                started.into_iter().chain(moved).filter(|_| now.halting.is_none()).collect()
            })?;
            if let Some(winner) = chosen {
                return self.adopt(&winner).await;
            }
            let _ = updates.recv().await;
        }
    }

    async fn adopt(&self, winner: &OperationId) -> Result<()> {
        let supervisor = self.supervisor;
        stop_entrants(supervisor, &self.operation, Halt::Cancel).await?;
        let (own, theirs) = (supervisor.folders.run(self.id()), supervisor.folders.run(winner));
        std::fs::create_dir_all(&own)?;
        // Each of these is skipped if a crash has left it done.
        for name in ["state", "scratch"].into_iter().filter(|name| theirs.join(name).exists()) {
            std::fs::rename(theirs.join(name), own.join(name))?;
        }
        let profile = supervisor.store.operation(winner)?.profile;
        supervisor.transcripts.notice(
            self.id(),
            Level::Info,
            format!("The change of {profile} is taken. Its transcript follows."),
        );
        supervisor.transcripts.take_over(self.id(), winner)?;

        let losers = supervisor.store.write(|tx| {
            let latest = tx.operation(self.id())?;
            let all =
                latest.entrants.iter().map(|entrant| tx.operation(&entrant.operation)).collect::<Result<Vec<_>>>()?;
            let (won, losers): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.id == *winner);
            let won = won
                .into_iter()
                .next()
                .ok_or_else(|| ApiError::new(ErrorCode::NotFound, "The chosen run is no entrant"))?;
            let taken = Event::WinnerChosen {
                winner: won.id.clone(),
                profile: won.profile.clone(),
                changes: [&won].into_iter().chain(&losers).flat_map(|it| it.changes.clone()).collect(),
                instances: losers.iter().chain([&won]).flat_map(|it| it.instances.clone()).collect(),
                handoffs: won.handoffs.clone(),
            };
            let next = match won.status {
                Status::Review => status(Status::Verifying),
                Status::Completed => status(Status::Completed),
                _ => Event::StatusChanged { status: Status::Failed, failure: won.failure.clone() },
            };

            // Its plan may have been approved, and its profile may be stricter than the first entrant's.
            let mode = (won.permissions != latest.permissions)
                .then_some(Event::PermissionsChanged { permissions: won.permissions });
            let events = [taken, Event::SlotChanged { slot: won.slot }].into_iter().chain(mode).chain([next]);
            tx.apply(latest, events.collect())?;
            tx.apply(won, vec![Event::CompetitionEnded { won: true }, Event::SlotChanged { slot: None }])?;
            for loser in &losers {
                let put_away = [Event::CompetitionEnded { won: false }, Event::ChoreWanted { chore: Chore::Archive }];
                tx.apply(loser.clone(), put_away.into())?;
            }
            Ok(losers)
        })?;
        losers.iter().for_each(|loser| wake(supervisor, &loser.id));
        Ok(())
    }
}

/// Returns when none of them is at work.
pub(crate) async fn stop_entrants(
    supervisor: &std::sync::Arc<Supervisor>,
    operation: &Operation,
    halt: Halt,
) -> Result<()> {
    let ids: Vec<_> = operation.entrants.iter().map(|entrant| entrant.operation.clone()).collect();
    stop_all(supervisor, &ids, halt, operation.halting > Some(Halt::Interrupt)).await
}
