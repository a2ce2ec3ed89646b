//! The `--max-*` options, which `run`, `budget` and `profile` share.

use clap::Args;
use reeve_contracts::{Budget, Measure, Result};
use reeve_core::amounts;

/// An amount; or none, which an empty value or `none` asks for where the options have `CLEARS`.
#[derive(Clone, Copy)]
pub struct Limit(pub Option<f64>);

fn limit(measure: Measure, clears: bool) -> impl Fn(&str) -> Result<Limit> + Clone {
    move |text| match text.trim().to_lowercase().as_str() {
        "" | "none" if clears => Ok(Limit(None)),
        _ => Ok(Limit(Some(amounts::parse(measure, text)?))),
    }
}

#[derive(Args)]
pub struct Spending<const CLEARS: bool = false> {
    /// Stop the agent at this cost in US dollars, such as 5 or 0.50
    #[arg(long, value_name = "N", value_parser = limit(Measure::Usd, CLEARS))]
    max_usd: Option<Limit>,
    /// Stop it at this many tokens, such as 200k
    #[arg(long, value_name = "N", value_parser = limit(Measure::Tokens, CLEARS))]
    max_tokens: Option<Limit>,
    /// Stop it once it has worked this long, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = limit(Measure::Time, CLEARS))]
    max_time: Option<Limit>,
}

#[derive(Args)]
pub struct Footprint<const CLEARS: bool = false> {
    /// Stop it when its processes hold this much memory, such as 4GiB
    #[arg(long, value_name = "SIZE", value_parser = limit(Measure::Memory, CLEARS))]
    max_memory: Option<Limit>,
    /// Stop it when it has this many processes
    #[arg(long, value_name = "N", value_parser = limit(Measure::Processes, CLEARS))]
    max_processes: Option<Limit>,
}

impl<const CLEARS: bool> Spending<CLEARS> {
    pub fn given(&self) -> Vec<(Measure, Limit)> {
        given(&[(Measure::Usd, self.max_usd), (Measure::Tokens, self.max_tokens), (Measure::Time, self.max_time)])
    }
}

impl<const CLEARS: bool> Footprint<CLEARS> {
    pub fn given(&self) -> Vec<(Measure, Limit)> {
        given(&[(Measure::Memory, self.max_memory), (Measure::Processes, self.max_processes)])
    }
}

fn given(options: &[(Measure, Option<Limit>)]) -> Vec<(Measure, Limit)> {
    options.iter().filter_map(|(measure, limit)| Some((*measure, (*limit)?))).collect()
}

/// The budget with these limits in place of its own.
pub fn overlay(mut budget: Budget, given: impl IntoIterator<Item = (Measure, Limit)>) -> Budget {
    for (measure, Limit(limit)) in given {
        let whole = limit.map(|limit| limit as u64);
        match measure {
            Measure::Usd => budget.usd = limit,
            Measure::Tokens => budget.tokens = whole,
            Measure::Time => budget.time_ms = whole,
            Measure::Memory => budget.memory_bytes = whole,
            Measure::Processes => budget.processes = limit.map(|limit| limit as u32),
        }
    }
    budget
}
