//! What each agent's processes hold. One look at the machine serves them all, and none is taken while none works.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reeve_contracts::OperationId;
use reeve_core::budget::Totals;

use crate::basics::lock;
use crate::process::roster;
use crate::process::tree::Census;

const FRESH: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Loads(Mutex<Option<(Instant, HashMap<OperationId, Totals>)>>);

impl Loads {
    pub fn of(&self, operation: &OperationId) -> Totals {
        let mut last = lock(&self.0);
        last.take_if(|(at, _)| at.elapsed() > FRESH);
        last.get_or_insert_with(|| (Instant::now(), weigh())).1.get(operation).copied().unwrap_or_default()
    }

    /// What its last instance held must not count against its next.
    pub fn forget(&self, operation: &OperationId) {
        if let Some((_, loads)) = &mut *lock(&self.0) {
            loads.remove(operation);
        }
    }
}

fn weigh() -> HashMap<OperationId, Totals> {
    let census = Census::weighed();
    let load = |member: roster::Member| {
        let pids = census.tree(member.pid, member.wrapping.depth());
        Some((
            member.agent_of?,
            Totals { memory: census.memory(&pids) as f64, processes: pids.len() as f64, ..Totals::default() },
        ))
    };
    roster::members().into_iter().filter_map(load).collect()
}
