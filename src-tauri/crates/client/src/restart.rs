//! Replaces a running supervisor with the installed one. Of the old one it needs only `status` and `stop`.

use std::collections::HashSet;
use std::time::Duration;

use reeve_contracts::commands::{GetOperation, GetStatus, ListJournal, Resume, Stop};
use reeve_contracts::{ApiError, ErrorCode, Event, OperationId, Restarted, Result, Status};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Client;
use crate::client::PATIENCE;

const LOOK_AGAIN: Duration = Duration::from_millis(500);

/// As little of a snapshot as will do, since another release wrote it.
#[derive(Deserialize)]
struct Glance {
    operations: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    id: OperationId,
    status: Status,
    waiting: Option<IgnoredAny>,
}

impl Run {
    /// A run in the queue may be behind one that waits for a person.
    fn is_working(&self) -> bool {
        self.status.is_moving() && !(self.status == Status::Queued && self.waiting.is_some())
    }
}

impl Client {
    /// Whether the supervisor is of an earlier release than this program.
    pub fn is_outdated(&self) -> bool {
        let versions = [self.welcome().version.as_str(), env!("CARGO_PKG_VERSION")].map(semver::Version::parse);
        matches!(versions, [Ok(theirs), Ok(ours)] if theirs < ours)
    }

    /// How many runs move by themselves. One that waits for a person could wait for ever, and does not count.
    pub async fn working(&self) -> Result<usize> {
        match self.glance().await {
            Some(runs) => Ok(runs.iter().filter(|run| run.is_working()).count()),
            None => Ok(self.call(GetStatus {}).await?.active as usize),
        }
    }

    /// Returns when no run moves.
    pub async fn idle(&self) -> Result<()> {
        while self.working().await? > 0 {
            tokio::time::sleep(LOOK_AGAIN).await;
        }
        Ok(())
    }

    /// Stops the supervisor at once, connects to its successor, and resumes the runs that this interrupted.
    /// Needs `read`, `control` and `admin`.
    pub async fn restart(self, successor: impl Future<Output = Result<Self>>) -> Result<Restarted> {
        let runs = self.glance().await.unwrap_or_default().into_iter();
        let paused: HashSet<_> = runs.filter(|run| run.status == Status::Paused).map(|run| run.id).collect();
        let before = self.call(GetStatus {}).await?;
        self.stop().await?;
        let next = successor.await?;
        let to = next.welcome().version.clone();
        let mut restarted = Restarted { from: before.version, to, resumed: Vec::new(), left: Vec::new() };
        let mut runs = Vec::new();
        for operation in next.interrupted_after(before.seq).await? {
            runs.push(next.call(GetOperation { operation }).await?);
        }
        // They stopped in any order, and go back into the queue as they first came.
        runs.sort_by_key(|run| run.created_at);
        for run in runs {
            // A run's entrants and branches resume with it.
            if run.status != Status::Interrupted || run.competing || run.parent.is_some() || paused.contains(&run.id) {
                continue;
            }
            match next.call(Resume { operation: run.id.clone(), fresh: None }).await {
                Ok(run) => restarted.resumed.push(run.id),
                Err(error) => restarted.left.push(ApiError { message: format!("{}: {error}", run.id), ..error }),
            }
        }
        Ok(restarted)
    }

    /// Returns when the supervisor has closed the connection.
    pub async fn stop(&self) -> Result<()> {
        let stopping = async {
            match self.call(Stop {}).await {
                Err(error) if ![ErrorCode::Unavailable, ErrorCode::Unreachable].contains(&error.code) => {
                    return Err(error);
                }
                _ => self.closed().await,
            }
            Ok(())
        };
        tokio::time::timeout(PATIENCE, stopping).await.map_err(|_| {
            let message = format!("The supervisor has not stopped after {} seconds.", PATIENCE.as_secs());
            let hint = format!("`kill -9 {}` ends it and its agents.", self.welcome().pid);
            ApiError::new(ErrorCode::LimitReached, message).hint(hint)
        })?
    }

    /// `None` if the supervisor speaks another protocol.
    async fn glance(&self) -> Option<Vec<Run>> {
        let snapshot = self.stream_raw("state.follow", serde_json::json!({})).next().await.ok()??;
        serde_json::from_value::<Glance>(snapshot).ok().map(|glance| glance.operations)
    }

    async fn interrupted_after(&self, mut seq: u64) -> Result<Vec<OperationId>> {
        let mut interrupted = Vec::new();
        loop {
            let page = self.call(ListJournal { after: Some(seq), operation: None }).await?;
            let Some(last) = page.last() else { return Ok(interrupted) };
            seq = last.seq;
            for entry in page {
                if matches!(entry.event, Event::StatusChanged { status: Status::Interrupted, .. }) {
                    interrupted.extend(entry.operation.filter(|id| !interrupted.contains(id)));
                }
            }
        }
    }
}
