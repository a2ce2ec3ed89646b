//! The times that a cron expression names in a time zone.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Year};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use reeve_contracts::{ApiError, ErrorCode, Millis, Result};

const MAX_BYTES: usize = 256;
const SHOWN: usize = 5;
const HINT: &str = "Give minute, hour, day, month and weekday, such as \"0 9 * * MON-FRI\", or a word such as @daily.";

pub struct Times {
    cron: Cron,
    zone: TimeZone,
}

impl Times {
    /// In the machine's time zone unless one is named.
    pub fn parse(cron: &str, zone: Option<&str>) -> Result<Self> {
        let invalid = |message: String| ApiError::new(ErrorCode::InvalidRequest, message);
        if cron.len() > MAX_BYTES {
            return Err(invalid(format!("A cron expression has at most {MAX_BYTES} bytes")).hint(HINT));
        }
        // So that `30 2,14 * * *` runs twice on every day, whatever the clocks do.
        let parser = CronParser::builder().year(Year::Disallowed).fixed_time_rule(FixedTimeRule::NoWildcard).build();
        let cron = parser
            .parse(cron)
            .map_err(|error| invalid(format!("{cron:?} is not a cron expression: {error}")).hint(HINT))?;
        let found = zone.map_or_else(TimeZone::try_system, |name| TimeZone::get(name.trim()));
        let zone = found.ok().filter(|found| found.iana_name().is_some()).ok_or_else(|| {
            invalid(zone.map_or("This machine's time zone has no name".into(), |name| {
                format!("There is no time zone {name:?}")
            }))
            .hint("Give one from the IANA database, such as Europe/Lisbon or UTC.")
        })?;
        Ok(Self { cron, zone })
    }

    pub fn zone(&self) -> String {
        self.zone.iana_name().unwrap_or_default().into()
    }

    pub fn describe(&self) -> String {
        self.cron.describe()
    }

    /// To the second, as cron counts.
    fn at(&self, time: Millis) -> Option<ZonedDateTime> {
        Some(Timestamp::from_second((time / 1000) as i64).ok()?.to_zoned_datetime(self.zone.clone()))
    }

    /// The next few. Empty if it never fires again.
    pub fn after(&self, time: Millis) -> Vec<Millis> {
        self.at(time).into_iter().flat_map(|from| self.cron.iter_after(from)).take(SHOWN).map(millis).collect()
    }

    /// The last that is not after `time`.
    pub fn last_by(&self, time: Millis) -> Option<Millis> {
        self.cron.find_previous_occurrence(&self.at(time)?, true).ok().map(millis)
    }
}

/// As the clocks of that time zone show it.
pub fn local_time(time: Millis, zone: &str) -> String {
    let zone = TimeZone::get(zone).unwrap_or(TimeZone::UTC);
    let time = Timestamp::from_millisecond(time as i64).unwrap_or(Timestamp::MAX).to_zoned_datetime(zone);
    time.strftime(if time.second() == 0 { "%a %F %H:%M %Z" } else { "%a %F %T %Z" }).to_string()
}

fn millis(time: ZonedDateTime) -> Millis {
    time.timestamp().as_millisecond().max(0) as Millis
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(cron: &str, after: &str) -> Vec<String> {
        let times = Times::parse(cron, Some("America/New_York")).unwrap();
        let found = times.after(after.parse::<Timestamp>().unwrap().as_millisecond() as Millis);
        // What is served as the last time that has come is the time that was shown.
        assert!(found.iter().all(|time| times.last_by(time + 500) == Some(*time)));
        found.iter().take(3).map(|time| times.at(*time).unwrap().strftime("%d %H:%M %Z").to_string()).collect()
    }

    #[test]
    fn a_time_of_day_fires_once_on_the_days_when_clocks_change() {
        assert_eq!(next("30 2 * * *", "2026-03-07T00:00Z"), ["07 02:30 EST", "08 03:00 EDT", "09 02:30 EDT"]);
        assert_eq!(next("30 1,14 * * *", "2026-11-01T00:00Z"), ["01 01:30 EDT", "01 14:30 EST", "02 01:30 EST"]);
    }

    #[test]
    fn an_interval_keeps_its_pace_when_clocks_change() {
        assert_eq!(next("30 * * * *", "2026-03-08T06:00Z"), ["08 01:30 EST", "08 03:30 EDT", "08 04:30 EDT"]);
        assert_eq!(next("30 * * * *", "2026-11-01T05:00Z"), ["01 01:30 EDT", "01 01:30 EST", "01 02:30 EST"]);
    }
}
