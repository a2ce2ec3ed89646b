//! Landing: one operation at a time on each target, checked again if anything has moved.

use reeve_contracts::{Effect, ErrorCode, Event, Level, Result};
use reeve_core::landing::clearance;

use super::Run;
use super::verify::Judged;
use crate::git::advance::target_moved;

/// Only commits from outside Reeve can move the target while it is this operation's turn.
const MAX_ATTEMPTS: u32 = 5;

impl Run<'_> {
    pub(super) async fn land(&self) -> Result<()> {
        let (target, queue) =
            (&self.operation.target, format!("{} {}", self.operation.workspace, self.operation.target));
        self.supervisor.activities.set(self.id(), "Waiting to land on", target);
        let wait = async { Ok(self.supervisor.landings.turn(&queue).await) };
        let Some(_turn) = self.unless_overtaken(wait).await? else { return Ok(()) };

        for _ in 0..MAX_ATTEMPTS {
            let Some(judged) = self.unless_overtaken(self.judge()).await?.flatten() else { return Ok(()) };
            let latest = self.latest()?;
            if self.is_overtaken(&latest) {
                return Ok(());
            }
            // Consent to one change is no wish to land another, even one that would need no consent.
            let lapsed = !latest.land
                && self.operation.change().is_some_and(|change| {
                    change.consent.as_ref().is_some_and(|consent| consent.checkpoint != judged.verdict.checkpoint)
                });
            if lapsed || latest.change().is_none_or(|change| clearance(change).ok() != Some(&judged.verdict)) {
                // A person who asked to land the change that they read has not asked for a repaired one.
                return self.hold_back(&judged, latest.land || judged.policy.auto_land);
            }
            match self.commit(&judged).await {
                Err(error) if error.code == ErrorCode::RevisionConflict => continue,
                ended => return ended,
            }
        }
        Err(target_moved(target))
    }

    /// Never cut short: once the user's files begin to move, the branch must follow.
    async fn commit(&self, judged: &Judged) -> Result<()> {
        let (target, onto) = (&self.operation.target, &judged.verdict.onto);
        self.supervisor.activities.set(self.id(), "Landing on", target);
        let commit = self.repo.user_commit(&judged.verdict.tree, onto, &judged.message).await?;
        self.repo.pin(self.id(), "landing", &commit).await?;

        let effect = Effect::Landing { onto: onto.clone(), commit: commit.clone() };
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
            .await?;

        Ok(())
    }
}
