//! What a schedule does once its time has come.

use reeve_contracts::{FiringOutcome, Millis, Missed, Overlap};

/// A time that is served later than this counts as missed.
pub const GRACE: Millis = 2 * 60 * 1000;

/// The times of a schedule that have come and have not been served.
#[derive(Debug, Clone, Copy)]
pub struct Due {
    pub first: Millis,
    pub last: Millis,
}

impl Due {
    /// Whether any of them was missed.
    pub fn is_behind(self, now: Millis) -> bool {
        self.first < self.last || is_late(self.last, now)
    }
}

fn is_late(time: Millis, now: Millis) -> bool {
    now.saturating_sub(time) > GRACE
}

/// What to record, oldest first. `busy` says that an earlier run is still under way.
pub fn serve(due: Due, now: Millis, missed: Missed, overlap: Overlap, busy: bool) -> Vec<(Millis, FiringOutcome)> {
    let outcome = if busy && overlap == Overlap::Skip { FiringOutcome::Overlapped } else { FiringOutcome::Started };
    match missed {
        Missed::Skip if is_late(due.last, now) => vec![(due.first, FiringOutcome::Missed)],
        Missed::Skip if due.first < due.last => vec![(due.first, FiringOutcome::Missed), (due.last, outcome)],
        _ => vec![(due.last, outcome)],
    }
}
