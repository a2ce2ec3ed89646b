//! Reading and writing schedules.

use reeve_contracts::{ApiError, ErrorCode, Event, Record, Result, RunSchedule};

use super::Tx;
use crate::secrets::mask;

impl Tx<'_> {
    pub fn schedules(&self) -> Result<Vec<RunSchedule>> {
        self.bodies("SELECT body FROM schedules ORDER BY name", ())
    }

    pub fn schedule(&self, name: &str) -> Result<RunSchedule> {
        self.bodies("SELECT body FROM schedules WHERE name = ?", [name])?.pop().ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("There is no schedule named {name:?}"))
                .hint("`reeve cron list` shows them.")
        })
    }

    /// Gives it the next revision.
    pub fn save_schedule(&mut self, schedule: RunSchedule, events: &[Event]) -> Result<RunSchedule> {
        let schedule = mask::record(RunSchedule { revision: schedule.revision + 1, ..schedule });
        let row = (&schedule.name, serde_json::to_string(&schedule)?);
        self.execute("INSERT OR REPLACE INTO schedules VALUES (?, ?)", row)?;
        events.iter().try_for_each(|event| self.journal(None, event).map(drop))?;
        self.changed.push(Record::Schedule(Box::new(schedule.clone())));
        Ok(schedule)
    }

    pub fn remove_schedule(&mut self, name: &str) -> Result<()> {
        self.execute("DELETE FROM schedules WHERE name = ?", [name])?;
        self.changed.push(Record::ScheduleRemoved(name.into()));
        self.journal(None, &Event::ScheduleRemoved { name: name.into() }).map(drop)
    }
}
