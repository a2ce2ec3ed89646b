//! Who has which slot. A run keeps one until it is archived, and the gate leases one for each checkout.
//!
//! Invariant: no two hold the same slot, in any workspace, and one that set-up may have used goes to nobody else
//! until `teardown` has been run for it. That debt is stored first, so it outlasts a crash.

pub mod variables;

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use reeve_contracts::{ApiError, ErrorCode, Event, OperationId, Result, WorkspaceId};
use reeve_core::slot::{MAX_SLOTS, ports};
use tokio::net::TcpSocket;

use crate::basics::lock;
use crate::supervisor::Supervisor;

/// Those that are leased. Every choice of a slot is made under this lock.
#[derive(Default)]
pub struct Slots(Mutex<HashSet<u32>>);

pub struct Lease {
    pub slot: u32,
    owes_teardown: AtomicBool,
    supervisor: Arc<Supervisor>,
}

/// The run's slot, which it is given now if it has none.
pub fn of_run(supervisor: &Supervisor, id: &OperationId) -> Result<u32> {
    let leased = lock(&supervisor.slots.0);
    if let Some(slot) = supervisor.store.operation(id)?.slot {
        return Ok(slot);
    }
    let slot = lowest_free(supervisor, &leased)?;
    supervisor.store.update(id, |_| vec![Event::SlotChanged { slot: Some(slot) }]).map(|_| slot)
}

fn lowest_free(supervisor: &Supervisor, leased: &HashSet<u32>) -> Result<u32> {
    let taken = supervisor.store.read(|tx| tx.taken_slots())?;
    let is_free = |slot: &u32| taken.binary_search(slot).is_err() && !leased.contains(slot) && !is_served(*slot);
    (1..=MAX_SLOTS).find(is_free).ok_or_else(|| {
        ApiError::new(ErrorCode::LimitReached, format!("All {MAX_SLOTS} slots are taken"))
            .hint("A run keeps its slot until it is archived. Put old ones away with `reeve archive`.")
    })
}

/// Whether some program listens on one of its ports. Binding without listening keeps no server from starting.
fn is_served(slot: u32) -> bool {
    let bind = |port| {
        let socket = TcpSocket::new_v4()?;
        socket.set_reuseaddr(true)?;
        socket.bind((Ipv4Addr::LOCALHOST, port).into())
    };
    let ports = ports(slot);
    (ports.first..=ports.last).any(|port| bind(port).is_err_and(|error| error.kind() == std::io::ErrorKind::AddrInUse))
}

impl Lease {
    pub fn take(supervisor: &Arc<Supervisor>, workspace: &WorkspaceId, has_teardown: bool) -> Result<Self> {
        let mut leased = lock(&supervisor.slots.0);
        let slot = lowest_free(supervisor, &leased)?;
        if has_teardown {
            supervisor.store.write(|tx| tx.owe_teardown(slot, workspace))?;
        }
        leased.insert(slot);
        Ok(Self { slot, owes_teardown: has_teardown.into(), supervisor: supervisor.clone() })
    }

    /// The workspace's slots that a crash, or a teardown that failed, has left to nobody.
    pub fn abandoned(supervisor: &Arc<Supervisor>, workspace: &WorkspaceId) -> Result<Vec<Self>> {
        let mut leased = lock(&supervisor.slots.0);
        let owed = supervisor.store.read(|tx| tx.owed_teardowns(workspace))?;
        let lease = |slot| Self { slot, owes_teardown: true.into(), supervisor: supervisor.clone() };
        Ok(owed.into_iter().filter(|slot| leased.insert(*slot)).map(lease).collect())
    }

    pub fn owes_teardown(&self) -> bool {
        self.owes_teardown.load(Ordering::Relaxed)
    }

    /// Lets the slot go to another when this is dropped.
    pub fn settle(&self) -> Result<()> {
        self.owes_teardown.store(false, Ordering::Relaxed);
        self.supervisor.store.write(|tx| tx.free_slot(self.slot))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.supervisor.slots.0).remove(&self.slot);
    }
}
