//! What the journal keeps of the gateway and of updates. Their settings are files, which a rollback leaves alone.

use reeve_contracts::{Event, InstallationEvent, Record, Result};

use super::Tx;

impl Tx<'_> {
    pub fn note_installation(&mut self, change: InstallationEvent) -> Result<()> {
        self.changed.push(Record::Installation(change.clone()));
        self.journal(None, &Event::Installation { change }).map(drop)
    }
}
