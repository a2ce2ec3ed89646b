//! Landing: through the merge queue, or else by itself, checked again if anything has moved.

use reeve_contracts::{CheckStatus, Effect, ErrorCode, Event, Level, Result, Risk};
use reeve_core::landing::clearance;

use super::queue::queue_name;
use super::verify::Judged;
use super::{Run, checkpoint};
use crate::basics::lock;
use crate::gate::Case;
use crate::git::advance::target_moved;

/// Only commits from outside Reeve can move the target while it is this operation's turn.
pub(super) const MAX_ATTEMPTS: u32 = 5;

impl Run<'_> {
    pub(super) async fn land(&self) -> Result<()> {
        let (supervisor, queue) = (self.supervisor, queue_name(&self.operation));
        if self.operation.upstream.is_some() {
            return Box::pin(self.propose()).await;
        }
        supervisor.activities.set(self.id(), "Waiting to land on", &self.operation.target);
        if self.operation.stack.is_some() {
            lock(&supervisor.landing_alone).insert(self.id().clone());
            let unstacked = Box::pin(self.unstack()).await;
            lock(&supervisor.landing_alone).remove(self.id());
            // The next stretch of work lands it as any other.
            return unstacked;
        }
        // Whatever is wrong with it is found again, and said, when it is judged by itself.
        let Some(cleared) = self.unless_overtaken(async { Ok(self.cleared().await.ok().flatten()) }).await? else {
            return Ok(());
        };
        self.queue(&queue, cleared).await?;

        lock(&supervisor.landing_alone).insert(self.id().clone());
        let landed = self.land_alone(&queue).await;
        lock(&supervisor.landing_alone).remove(self.id());
        landed
    }

    /// Its verdict, if that lets it land as it is and would hold on any target where the checks pass.
    async fn cleared(&self) -> Result<Option<Judged>> {
        checkpoint::take(self.supervisor, &self.repo, self.id(), None).await?;
        let operation = self.latest()?;
        let case = Case::gather(self.supervisor, &self.repo, &operation).await?;
        let verdict = case.earlier_verdict().filter(|verdict| {
            let is_green =
                verdict.checks.iter().all(|check| check.status.is_clear() || check.status == CheckStatus::Flaky);
            // What governs agents must land on the text that it was replayed against.
            is_green && verdict.risk != Risk::L4 && operation.change().is_some_and(|change| clearance(change).is_ok())
        });
        Ok(verdict.map(|verdict| Judged {
            message: case.commit_message(verdict).into(),
            policy: case.site.policy.clone(),
            verdict: verdict.clone(),
            fresh: false,
        }))
    }

    async fn land_alone(&self, queue: &str) -> Result<()> {
        let wait = async { Ok(self.supervisor.landings.turn(queue).await) };
        let Some(_turn) = self.unless_overtaken(wait).await? else { return Ok(()) };

        for _ in 0..MAX_ATTEMPTS {
            let Some(judged) = self.judge_to_land().await? else { return Ok(()) };
            match self.commit(&judged).await {
                Err(error) if error.code == ErrorCode::RevisionConflict => continue,
                ended => return ended,
            }
        }
        Err(target_moved(&self.operation.target))
    }

    /// `None` unless it may land as it is now; it has then gone wherever its verdict sends it.
    pub(super) async fn judge_to_land(&self) -> Result<Option<Judged>> {
        let Some(judged) = self.unless_overtaken(self.judge()).await?.flatten() else { return Ok(None) };
        let latest = self.latest()?;
        if self.is_overtaken(&latest) {
            return Ok(None);
        }
        // Consent to one change is no wish to land another, even one that would need no consent.
        let saw = self.operation.change().and_then(|change| change.consent.as_ref()).map(|consent| &consent.checkpoint);
        let lapsed = !latest.land && saw.is_some_and(|saw| *saw != judged.verdict.checkpoint);
        if lapsed || latest.change().is_none_or(|change| clearance(change).ok() != Some(&judged.verdict)) {
            // The agent answers for what the target's moving has broken, and not for a person's own edits.
            let was_its_own =
                self.operation.verdict.as_ref().is_some_and(|earlier| earlier.checkpoint == judged.verdict.checkpoint);
            return self.hold_back(&judged, was_its_own || latest.land || judged.policy.auto_land).await.map(|()| None);
        }
        Ok(Some(judged))
    }

    /// Never cut short: once the user's files begin to move, the branch must follow.
    async fn commit(&self, judged: &Judged) -> Result<()> {
        let (target, onto) = (&self.operation.target, &judged.verdict.onto);
        self.supervisor.activities.set(self.id(), "Landing on", target);
        let commit = self.repo.user_commit(&judged.verdict.tree, &[onto], &judged.message).await?;
        self.repo.pin(self.id(), "landing", &commit).await?;

        let effect = Effect::Landing { onto: onto.clone(), commit: commit.clone(), head: None };
        let advance = async {
            self.repo.advance(target, onto, &commit).await?;
            self.supervisor.transcripts.notice(
                self.id(),
                Level::Info,
                format!("Landed on {target} as {}.", commit.short()),
            );
            Ok(())
        };
        self.supervisor
            .store
            .effect(self.id(), effect, advance, |()| vec![Event::Landed { commit: commit.clone() }])
            .await
    }
}
