//! Making the records true again at start, before any client is served.
//!
//! Every confined process died with the last supervisor, so whatever was working is interrupted. Only a
//! landing can have changed something that must not be repeated, and git is asked whether it did.

use reeve_contracts::{Effect, Event, Halt, InstanceStatus, Level, Oid, Operation, Outcome, Result, Status};

use crate::engine::supervisor_ended;
use crate::process::Env;
use crate::supervisor::Supervisor;

pub async fn reconcile(supervisor: &Supervisor) -> Result<()> {
    let store = &supervisor.store;
    for (id, operation, effect) in store.read(|tx| tx.open_effects())? {
        let record = store.operation(&operation)?;
        let landed = match effect {
            Effect::Landing { commit, .. } if has_landed(supervisor, &record, &commit).await => Some(commit),
            _ => None,
        };
        store.write(|tx| {
            tx.end_effect(&operation, id, if landed.is_some() { Outcome::Done } else { Outcome::Abandoned })?;
            tx.apply(record, landed.into_iter().map(|commit| Event::Landed { commit }).collect())
        })?;
    }
    for operation in store.read(|tx| tx.unended_operations())? {
        let working = operation.status.is_active();
        let status = match operation.halting {
            Some(Halt::Cancel | Halt::Kill) => Status::Cancelled,
            _ if working => Status::Interrupted,
            _ => continue,
        };
        tracing::info!(operation = %operation.id, "was {} when the supervisor ended", operation.status);
        let mut events = lose_instances(&operation);
        events.push(Event::StatusChanged { status, failure: (status == Status::Interrupted).then(supervisor_ended) });
        store.update(&operation.id, |_| events)?;
        supervisor.transcripts.notice(&operation.id, Level::Warning, supervisor_ended().message + ".");
    }
    Ok(())
}

/// If git cannot say, it counts as not landed: landing again would find nothing left to do.
async fn has_landed(supervisor: &Supervisor, operation: &Operation, commit: &Oid) -> bool {
    let ask = async {
        let repo =
            supervisor.repo(&supervisor.store.read(|tx| tx.workspace(&operation.workspace))?, Env::of_supervisor());
        repo.contains(&repo.target_tip(&operation.target).await?, commit).await
    };
    operation.status == Status::Landing && ask.await.unwrap_or(false)
}

pub fn lose_instances(operation: &Operation) -> Vec<Event> {
    let live = operation.instances.iter().filter(|instance| instance.status.is_live());
    live.map(|instance| Event::InstanceEnded { instance: instance.id.clone(), status: InstanceStatus::Lost }).collect()
}
