//! Rewinding, archiving and restoring. Each replies when it is done, with its failure if it has one.

use reeve_contracts::{Chore, Event, Halt, Operation, OperationId, Result, Status};
use reeve_core::operation::wrong_state;

use super::Caller;
use super::operations::change;
use crate::engine::{self, checkpoint};
use crate::store::Mutation;

pub(crate) async fn request(caller: &Caller, mutation: &Mutation, id: &OperationId, chore: Chore) -> Result<Operation> {
    let asked = change(caller, mutation, id, |_, operation| {
        let change = operation.change().filter(|change| change.prepared.is_some());
        match (chore, change) {
            (Chore::Restore, _) if operation.archived.is_none() => {
                return Err(wrong_state(operation, "be restored: it is not archived"));
            }
            (Chore::Archive, _) if operation.status == Status::Landing => {
                return Err(wrong_state(operation, "be archived yet"));
            }
            (Chore::Rewind { .. }, None) => return Err(wrong_state(operation, "be rewound: it has no worktree yet")),
            (Chore::Rewind { .. }, _) if matches!(operation.status, Status::Landing | Status::Landed) => {
                return Err(wrong_state(operation, "be rewound"));
            }
            (Chore::Rewind { checkpoint: number @ 1.. }, Some(change))
                if change.checkpoints.iter().all(|it| it.number != number) =>
            {
                return Err(checkpoint::not_found(change, number));
            }
            _ => {}
        }
        // A rewind overtakes the checks by itself, and they start again on what it leaves.
        let rechecks = operation.status == Status::Verifying && matches!(chore, Chore::Rewind { .. });
        let stop = operation.status.is_active() && chore != Chore::Restore && !rechecks;
        let halt = stop.then_some(Event::HaltRequested { halt: Halt::Interrupt });
        Ok(halt.into_iter().chain([Event::ChoreWanted { chore }]).collect())
    })?;
    engine::chore_done(&caller.supervisor, &asked.id).await
}
