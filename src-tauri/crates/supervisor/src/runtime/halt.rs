//! Ending an agent's process when a person asks.

use reeve_contracts::Halt;

use super::{Control, Controls};
use crate::process::Child;

/// For a runtime that takes no other control. Safe to cancel.
pub(crate) async fn next_halt(controls: &mut Controls) -> Halt {
    loop {
        match controls.recv().await {
            Some(Control::Halt(halt)) => return halt,
            Some(_) => {}
            None => return Halt::Kill,
        }
    }
}

/// Waits for `gentle`, unless a kill comes first. Says whether it finished.
pub(crate) async fn unless_killed(gentle: impl Future, controls: &mut Controls) -> bool {
    tokio::select! {
        _ = gentle => true,
        () = async { while next_halt(controls).await != Halt::Kill {} } => false,
    }
}

pub(crate) async fn stop(child: &mut Child, halt: Halt, controls: &mut Controls) {
    if halt == Halt::Kill || !unless_killed(child.terminate(), controls).await {
        child.kill().await;
    }
}
