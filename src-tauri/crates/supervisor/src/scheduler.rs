//! The queue in front of the agents: a run takes a seat before its worktree is set up, and keeps it for its turn.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reeve_contracts::{OperationId, Scheduling, Wait};
use reeve_core::schedule::{Ticket, admit};
use tokio::sync::watch;

use crate::basics::lock;
use crate::process::tree;

/// By then an agent holds the memory that was set aside for it.
const SETTLED: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Scheduler {
    /// Each with when it was seated, if it was.
    tickets: Mutex<HashMap<OperationId, (Ticket, Option<Instant>)>>,
    /// Fires when a seat or a place in the queue is given up.
    pub changed: watch::Sender<()>,
}

/// A place in the queue, and then a seat. Dropping it gives either up.
pub struct Place<'a> {
    scheduler: &'a Scheduler,
    operation: OperationId,
}

impl Scheduler {
    pub fn join(&self, operation: &OperationId, ticket: Ticket) -> Place<'_> {
        lock(&self.tickets).insert(operation.clone(), (ticket, None));
        Place { scheduler: self, operation: operation.clone() }
    }
}

impl Place<'_> {
    /// Takes a seat if it is this run's turn, and else says why not.
    pub fn try_seat(&self, priority: i32, team: Option<(String, u32)>, limits: &Scheduling) -> Option<Wait> {
        let mut tickets = lock(&self.scheduler.tickets);
        let own = &mut tickets.get_mut(&self.operation)?.0;
        own.team = team;
        if std::mem::replace(&mut own.priority, priority) != priority {
            self.scheduler.changed.send_replace(());
        }
        let seated = |(ticket, at): &(Ticket, Option<Instant>)| {
            at.map(|at| Ticket { reserve: if at.elapsed() < SETTLED { ticket.reserve } else { 0 }, ..ticket.clone() })
        };
        let working: Vec<_> = tickets.values().filter_map(seated).collect();
        let (ids, waiting): (Vec<_>, Vec<_>) =
            tickets.iter().filter(|(_, (_, at))| at.is_none()).map(|(id, (ticket, _))| (id, ticket.clone())).unzip();
        let own = ids.iter().position(|id| **id == self.operation)?;
        let wait = admit(&waiting, &working, limits, tree::free_memory()).swap_remove(own);
        if wait.is_none() {
            tickets.get_mut(&self.operation)?.1 = Some(Instant::now());
        }
        wait
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        lock(&self.scheduler.tickets).remove(&self.operation);
        self.scheduler.changed.send_replace(());
    }
}
