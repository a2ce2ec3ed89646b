//! Local models.

use std::sync::Arc;

use reeve_contracts::Result;

use crate::supervisor::Supervisor;

#[derive(Default)]
pub struct Models {}

/// Takes up what the last supervisor left, and starts what runs in the background.
pub fn start(supervisor: &Arc<Supervisor>) -> Result<()> {
    Ok(())
}
