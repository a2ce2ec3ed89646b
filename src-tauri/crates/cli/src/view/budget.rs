use reeve_contracts::{Budget, Cap, Gauge, Measure, Scope};
use reeve_core::{amounts, budget};

use super::text::{dim, green, red, table, yellow};

const METER: usize = 20;

/// Such as "the run's money limit".
pub fn name(cap: Cap) -> String {
    let whose = match cap.scope {
        Scope::Instance => "the instance's",
        Scope::Run => "the run's",
        Scope::Workspace => "the workspace's daily",
        Scope::Day => "the day's",
        Scope::Step => "the step's",
        Scope::Team => "the team's daily",
    };
    let what = match cap.measure {
        Measure::Usd => "money",
        Measure::Tokens => "token",
        Measure::Time => "time",
        Measure::Memory => "memory",
        Measure::Processes => "process",
    };
    format!("{whose} {what} limit")
}

/// The option that sets it.
pub fn flag(measure: Measure) -> &'static str {
    match measure {
        Measure::Usd => "--max-usd N",
        Measure::Tokens => "--max-tokens N",
        Measure::Time => "--max-time DURATION",
        Measure::Memory => "--max-memory SIZE",
        Measure::Processes => "--max-processes N",
    }
}

pub fn limits(limits: Budget) -> String {
    budget::limits(limits).map(|(measure, limit)| amounts::show(measure, limit)).collect::<Vec<_>>().join(", ")
}

/// A bar and a percentage, for a share of 1.
pub fn meter(share: f64) -> String {
    let filled = ((share * METER as f64).round() as usize).min(METER);
    let paint = if share >= 1.0 {
        red
    } else if share >= 0.8 {
        yellow
    } else {
        green
    };
    format!("{}{} {:>3.0}%", paint("█".repeat(filled)), dim("░".repeat(METER - filled)), (share * 100.0).floor())
}

pub fn gauges(gauges: &[Gauge]) -> String {
    let row = |gauge: &Gauge| vec![format!("  {}", meter(gauge.used / gauge.cap.limit)), budget::describe(gauge)];
    table(&gauges.iter().map(row).collect::<Vec<_>>())
}
