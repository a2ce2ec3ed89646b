//! Budgets: which limits apply to a run, how much of each is used, and what goes into the ledger.

use reeve_contracts::{
    Budget, Budgets, Cap, Gauge, Instance, InstanceStatus, Measure, Millis, Operation, Price, Scope, Usage,
};

use crate::amounts::show;

const WARN_AT: f64 = 0.8;
/// A working instance is counted every minute, so a longer gap is a machine that slept.
const LONGEST_GAP: Millis = 2 * 60 * 1000;

/// The limits that come from outside the run.
#[derive(Default, Clone)]
pub struct Terms {
    pub settings: Budgets,
    pub profile: Budget,
    pub workspace: Budget,
    pub team: Budget,
    /// Today's, of the workspace, the team and the day.
    pub raised: Vec<Cap>,
    /// The account that pays is a subscription, so only a money limit of the run's or the profile's own applies.
    pub subscription: bool,
}

/// An amount of each measure. What is unknown is left out.
#[derive(Default, Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    pub usd: f64,
    pub tokens: f64,
    pub time: f64,
    pub memory: f64,
    pub processes: f64,
}

impl Totals {
    fn of(self, measure: Measure) -> f64 {
        match measure {
            Measure::Usd => self.usd,
            Measure::Tokens => self.tokens,
            Measure::Time => self.time,
            Measure::Memory => self.memory,
            Measure::Processes => self.processes,
        }
    }
}

pub fn limits(budget: Budget) -> impl Iterator<Item = (Measure, f64)> {
    [
        (Measure::Usd, budget.usd),
        (Measure::Tokens, budget.tokens.map(|tokens| tokens as f64)),
        (Measure::Time, budget.time_ms.map(|time| time as f64)),
        (Measure::Memory, budget.memory_bytes.map(|bytes| bytes as f64)),
        (Measure::Processes, budget.processes.map(f64::from)),
    ]
    .into_iter()
    .filter_map(|(measure, limit)| Some((measure, limit?)))
}

/// Memory and processes are what an instance holds at one moment; the others add up.
pub fn adds_up(measure: Measure) -> bool {
    !matches!(measure, Measure::Memory | Measure::Processes)
}

pub fn is_shared(scope: Scope) -> bool {
    matches!(scope, Scope::Workspace | Scope::Day | Scope::Team)
}

/// Takes the place of any cap on the same thing.
pub fn replace(caps: &mut Vec<Cap>, cap: Cap) {
    caps.retain(|other| (other.scope, other.measure) != (cap.scope, cap.measure));
    caps.push(cap);
}

pub fn caps(operation: &Operation, terms: &Terms) -> Vec<Cap> {
    let of = |scope, budget| limits(budget).map(move |(measure, limit)| Cap { scope, measure, limit });
    let Budgets { instance, run, day } = terms.settings;
    let general = [
        (Scope::Instance, instance),
        (Scope::Run, run),
        (Scope::Workspace, terms.workspace),
        (Scope::Team, terms.team),
        (Scope::Day, day),
    ];
    let general = general.into_iter().flat_map(|(scope, budget)| of(scope, budget)).chain(terms.raised.iter().copied());
    let own = of(Scope::Instance, terms.profile).chain(of(Scope::Run, operation.budget));
    let step = operation.visit().filter(|visit| visit.role.is_some()).map(|visit| visit.budget).unwrap_or_default();
    let own = own.chain(of(Scope::Step, step));
    let mut caps = Vec::new();
    (general.filter(|cap| !(terms.subscription && cap.measure == Measure::Usd)))
        .chain(own.chain(operation.raised.iter().copied()))
        .for_each(|cap| replace(&mut caps, cap));
    caps.sort_by_key(|cap| (cap.scope, cap.measure));
    caps
}

/// `ledger` gives today's totals of a shared scope, and those of a run or a step that has several parts. `held` is what the
/// live instance's processes hold.
pub fn gauges(
    operation: &Operation,
    caps: &[Cap],
    ledger: impl Fn(Scope) -> Totals,
    held: Totals,
    now: Millis,
) -> Vec<Gauge> {
    let live = operation.live_instance();
    let uncounted = live.map_or(0, |instance| uncounted(instance, now)) as f64;
    let gauge = |cap: &Cap| {
        let counted: f64 = match cap.scope {
            _ if !adds_up(cap.measure) => held.of(cap.measure),
            Scope::Instance => sum(live.into_iter()).of(cap.measure),
            Scope::Run if !has_relatives(operation) => sum(operation.instances.iter()).of(cap.measure),
            Scope::Step if !has_relatives(operation) => {
                let ids = operation.visit().map_or(&[][..], |visit| &visit.instances);
                sum(operation.instances.iter().filter(|instance| ids.contains(&instance.id))).of(cap.measure)
            }
            shared => ledger(shared).of(cap.measure),
        };
        Gauge { cap: *cap, used: counted + if cap.measure == Measure::Time { uncounted } else { 0.0 } }
    };
    caps.iter().map(gauge).collect()
}

pub fn has_relatives(operation: &Operation) -> bool {
    operation.parent.is_some() || !operation.children.is_empty()
}

pub fn is_reached(gauge: &Gauge) -> bool {
    gauge.used >= gauge.cap.limit
}

/// Whether a warning is due: once for each limit.
pub fn is_newly_near(operation: &Operation, gauge: &Gauge) -> bool {
    gauge.used >= gauge.cap.limit * WARN_AT && operation.nearing.iter().all(|warned| warned.cap != gauge.cap)
}

/// As much again, on top of what is used.
pub fn proposal(gauge: &Gauge) -> f64 {
    gauge.cap.limit * ((gauge.used / gauge.cap.limit).floor().max(1.0) + 1.0)
}

/// Such as "$4.10 of the run's $5.00".
pub fn describe(gauge: &Gauge) -> String {
    let Cap { scope, measure, limit } = gauge.cap;
    let whose = match scope {
        Scope::Instance => "the instance's",
        Scope::Run => "the run's",
        Scope::Workspace => "the workspace's daily",
        Scope::Day => "the day's",
        Scope::Step => "the step's",
        Scope::Team => "the team's daily",
    };
    format!("{} of {whose} {}", show(measure, gauge.used), show(measure, limit))
}

pub fn cost(usage: Usage) -> Option<f64> {
    usage.cost_usd.or(usage.estimated_usd)
}

pub fn spent(instance: &Instance) -> Totals {
    let Usage { input_tokens, output_tokens, .. } = instance.usage;
    Totals {
        usd: cost(instance.usage).unwrap_or(0.0),
        tokens: input_tokens as f64 + output_tokens as f64,
        time: instance.worked_ms as f64,
        ..Totals::default()
    }
}

pub fn sum<'a>(instances: impl Iterator<Item = &'a Instance>) -> Totals {
    instances.map(spent).fold(Totals::default(), |sum, it| Totals {
        usd: sum.usd + it.usd,
        tokens: sum.tokens + it.tokens,
        time: sum.time + it.time,
        ..sum
    })
}

/// What the ledger gains when an instance goes from one state to the next. Reports are totals, so a repeat adds nothing.
pub fn entry(before: Option<&Instance>, after: &Instance) -> Totals {
    let (before, after) = (before.filter(|it| it.id == after.id).map(spent).unwrap_or_default(), spent(after));
    Totals {
        usd: after.usd - before.usd,
        tokens: after.tokens - before.tokens,
        time: after.time - before.time,
        ..after
    }
}

/// Time that it has worked since it was last counted.
pub fn uncounted(instance: &Instance, now: Millis) -> Millis {
    let working = matches!(instance.status, InstanceStatus::Starting | InstanceStatus::Running);
    instance.counted_at.filter(|_| working).map_or(0, |then| now.saturating_sub(then).min(LONGEST_GAP))
}

/// Prices tokens that came with no cost.
pub fn with_estimate(usage: Usage, price: Option<Price>) -> Usage {
    let fresh = usage.input_tokens.saturating_sub(usage.cached_tokens) as f64;
    let estimate = |price: Price| {
        (fresh * price.input + usage.cached_tokens as f64 * price.cached + usage.output_tokens as f64 * price.output)
            / 1e6
    };
    Usage {
        estimated_usd: price.filter(|_| usage.cost_usd.is_none() && usage != Usage::default()).map(estimate),
        ..usage
    }
}

/// One instance that spent an unknown amount makes the whole cost unknown.
pub fn total(instances: &[Instance]) -> Usage {
    let usages: Vec<_> = instances.iter().map(|it| it.usage).filter(|usage| *usage != Usage::default()).collect();
    let count = |part: fn(&Usage) -> u64| usages.iter().map(part).fold(0, u64::saturating_add);
    let money = |part: fn(Usage) -> Option<f64>| {
        usages.iter().copied().map(part).sum::<Option<f64>>().filter(|_| !usages.is_empty())
    };
    let cost_usd = money(|usage| usage.cost_usd);
    Usage {
        input_tokens: count(|usage| usage.input_tokens),
        cached_tokens: count(|usage| usage.cached_tokens),
        output_tokens: count(|usage| usage.output_tokens),
        cost_usd,
        estimated_usd: money(cost).filter(|_| cost_usd.is_none()),
    }
}
