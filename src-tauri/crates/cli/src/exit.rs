use reeve_contracts::{Decision, ErrorCode, Operation, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    NeedsYou = 3,
    /// As a shell reports SIGINT.
    Detached = 130,
    /// As a shell reports SIGPIPE.
    PipeClosed = 141,
}

impl Exit {
    /// How a run that was waited for turned out. One that still moves was left by Ctrl-C.
    pub fn of(operation: &Operation) -> Self {
        match operation.status {
            Status::Queued | Status::Running | Status::Verifying | Status::Landing => Self::Detached,
            Status::Proposed if operation.has_feedback() => Self::NeedsYou,
            Status::Landed | Status::Completed | Status::Proposed => Self::Done,
            Status::Failed | Status::Cancelled => Self::Failed,
            Status::Blocked | Status::Paused | Status::Interrupted => Self::NeedsYou,
            Status::Review if landing_failed(operation) => Self::Failed,
            Status::Review if may_land(operation) => Self::Done,
            Status::Review if decision(operation) == Some(Decision::Reject) => Self::Failed,
            Status::Review => Self::NeedsYou,
        }
    }

    pub fn of_decision(decision: Decision) -> Self {
        match decision {
            Decision::Commit => Self::Done,
            Decision::Reject => Self::Failed,
            _ => Self::NeedsYou,
        }
    }

    /// The outcome of several runs: a failure outweighs a wait, which outweighs success.
    pub fn and(self, other: Self) -> Self {
        if self == Self::Done || other == Self::Failed { other } else { self }
    }
}

pub fn decision(operation: &Operation) -> Option<Decision> {
    operation.verdict.as_ref().map(|verdict| verdict.decision)
}

/// Whether its verdict or a person's consent allows a landing.
pub fn may_land(operation: &Operation) -> bool {
    let consent = operation.change().is_some_and(|change| change.consent.is_some());
    decision(operation).is_some_and(|decision| decision == Decision::Commit || consent)
}

pub fn landing_failed(operation: &Operation) -> bool {
    operation.failure.as_ref().is_some_and(|failure| match failure.code {
        ErrorCode::LandingBlocked | ErrorCode::PullClosed => true,
        // It explains an approval that has lapsed.
        ErrorCode::ChangeDiffers => false,
        _ => may_land(operation),
    })
}
