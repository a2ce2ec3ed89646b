//! Word of changes to providers, MCP servers and skills, which live in files.

use reeve_contracts::{EquipmentEvent, Event, Record, Result};

use super::Tx;

impl Tx<'_> {
    pub fn note_equipment(&mut self, change: EquipmentEvent) -> Result<()> {
        self.changed.push(Record::Equipment(change.clone()));
        self.journal(None, &Event::Equipment { change }).map(drop)
    }
}
