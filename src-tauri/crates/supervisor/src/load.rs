//! What each agent's processes hold. One look at the machine serves them all, and none is taken while none works.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reeve_contracts::OperationId;
use reeve_core::budget::Totals;

use crate::basics::lock;
use crate::process::roster;
use crate::process::tree::Census;

const FRESH: Duration = Duration::from_secs(2);
/// Until then a look is renewed in the background: it takes tens of milliseconds, and would hold up every request.
const USABLE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Loads(Arc<Mutex<Option<Look>>>);

struct Look {
    at: Instant,
    loads: HashMap<OperationId, Totals>,
    /// When the look that is to replace this one was begun.
    renewal: Option<Instant>,
}

impl Look {
    fn take() -> Self {
        Self { loads: weigh(), at: Instant::now(), renewal: None }
    }
}

impl Loads {
    pub fn of(&self, operation: &OperationId) -> Totals {
        let mut last = lock(&self.0);
        last.take_if(|look| look.at.elapsed() > USABLE);
        let look = last.get_or_insert_with(Look::take);
        if look.at.elapsed() > FRESH && look.renewal.is_none() {
            look.renewal = Some(Instant::now());
            let (shared, renewal) = (self.0.clone(), look.renewal);
            tokio::task::spawn_blocking(move || {
                let new = Look::take();
                if let Some(old) = lock(&shared).as_mut().filter(|old| old.renewal == renewal) {
                    *old = new;
                }
            });
        }
        look.loads.get(operation).copied().unwrap_or_default()
    }

    /// What its last instance held must not count against its next, also if a look under way has seen it.
    pub fn forget(&self, operation: &OperationId) {
        if let Some(look) = &mut *lock(&self.0) {
            look.loads.remove(operation);
            look.renewal = None;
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
