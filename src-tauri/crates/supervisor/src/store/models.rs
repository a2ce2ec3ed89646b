//! What the journal keeps of local models. The list itself is a file, which the model server reads too.

use reeve_contracts::{Event, ModelsEvent, Record, Result};

use super::Tx;

impl Tx<'_> {
    pub fn note_models(&mut self, change: ModelsEvent) -> Result<()> {
        self.changed.push(Record::Models(change.clone()));
        self.journal(None, &Event::Models { change }).map(drop)
    }
}
