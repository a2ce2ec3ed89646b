//! Gathering the limits that apply to a run, and reading the ledger against them.

use std::collections::BTreeMap;

use reeve_contracts::{
    ApiError, Approval, Budget, Cap, ErrorCode, Event, Gauge, Measure, Operation, Profile, Purpose, Result,
    RuntimeInfo, Scope, Subject,
};
use reeve_core::amounts::{is_valid, show};
use reeve_core::budget::{self, Terms, Totals};

use crate::basics::{new_id, now};
use crate::config::prices;
use crate::store::Tx;
use crate::supervisor::Supervisor;

/// What stays the same for as long as an instance runs. The settings and today's raises are read afresh each time.
#[derive(Clone, Copy)]
pub struct Standing {
    pub profile: Budget,
    pub workspace: Budget,
    pub subscription: bool,
}

impl Standing {
    pub fn caps(&self, supervisor: &Supervisor, tx: &Tx, operation: &Operation) -> Result<Vec<Cap>> {
        let Self { profile, workspace, subscription } = *self;
        let (settings, raised) = (supervisor.limits.borrow().budget, tx.raised_today(operation)?);
        let team = tx.team_of(operation)?.unwrap_or_default().budget;
        let terms = Terms { settings, profile, workspace, team, raised, subscription };
        let mut caps = budget::caps(operation, &terms);
        // A branch or a sub-task spends the budget of the run that it works for.
        if operation.parent.is_some() {
            let whole = budget::caps(&tx.root(operation)?, &terms);
            caps.retain(|cap| cap.scope != Scope::Run);
            caps.extend(whole.into_iter().filter(|cap| cap.scope == Scope::Run));
        }
        if let Some(parent) = delegator(tx, operation)? {
            caps.extend(budget::caps(&parent, &terms).into_iter().filter(|cap| cap.scope == Scope::Step));
        }
        Ok(caps)
    }

    pub fn gauges(&self, supervisor: &Supervisor, operation: &Operation) -> Result<Vec<Gauge>> {
        let caps = supervisor.store.read(|tx| self.caps(supervisor, tx, operation))?;
        read(supervisor, operation, &caps)
    }
}

/// The run that it is a sub-task of, whose step it shares a budget with.
fn delegator(tx: &Tx, operation: &Operation) -> Result<Option<Operation>> {
    let parent = operation.parent.as_ref().filter(|_| operation.purpose == Some(Purpose::Subtask));
    parent.map(|id| tx.operation(id)).transpose()
}

pub fn read(supervisor: &Supervisor, operation: &Operation, caps: &[Cap]) -> Result<Vec<Gauge>> {
    let totals = |tx: &Tx, scope| match scope {
        _ if caps.iter().all(|cap| cap.scope != scope) => Ok(Totals::default()),
        Scope::Run if budget::has_relatives(operation) => {
            let root = tx.root(operation)?;
            Ok(budget::sum(tx.descendants(&root)?.iter().chain([&root]).flat_map(|it| &it.instances)))
        }
        Scope::Step if budget::has_relatives(operation) => {
            let owner = delegator(tx, operation)?.map_or_else(|| tx.operation(&operation.id), Ok)?;
            let (began, subtasks) = (owner.visit().map_or(0, |visit| visit.started_at), tx.descendants(&owner)?);
            let own =
                owner.instances.iter().filter(|it| owner.visit().is_some_and(|visit| visit.instances.contains(&it.id)));
            Ok(budget::sum(own.chain(subtasks.iter().filter(|it| it.created_at >= began).flat_map(|it| &it.instances))))
        }
        Scope::Run | Scope::Step => Ok(Totals::default()),
        shared => tx.spent_today(operation, shared),
    };
    let scopes = [Scope::Step, Scope::Run, Scope::Workspace, Scope::Team, Scope::Day];
    let ledger: BTreeMap<_, _> =
        supervisor.store.read(|tx| scopes.into_iter().map(|scope| Ok((scope, totals(tx, scope)?))).collect())?;
    let held = operation.live_instance().map(|_| supervisor.loads.of(&operation.id)).unwrap_or_default();
    Ok(budget::gauges(operation, caps, |scope| ledger.get(&scope).copied().unwrap_or_default(), held, now()))
}

/// Blocks the run until a person raises the limit.
pub fn request(operation: &Operation, gauge: Gauge) -> Event {
    let (operation, subject) = (operation.id.clone(), Subject::Budget { gauge, proposed: budget::proposal(&gauge) });
    Event::ApprovalOpened { approval: Approval::new(new_id(), operation, subject, now()) }
}

pub fn validate(scope: Scope, mut limits: impl Iterator<Item = (Measure, f64)>) -> Result<()> {
    limits.try_for_each(|(measure, limit)| {
        let invalid = |message: String, hint: &str| Err(ApiError::new(ErrorCode::InvalidRequest, message).hint(hint));
        match is_valid(limit) {
            false => invalid(format!("{limit} cannot be a limit"), "Give an amount above zero."),
            true if scope != Scope::Instance && !budget::adds_up(measure) => {
                invalid(format!("Only an instance has a limit on {measure}"), "Set it on the profile.")
            }
            true => Ok(()),
        }
    })
}

/// Says which of a run's limits could not stop it, because nothing would measure them.
pub fn unmeasured(supervisor: &Supervisor, caps: &[Cap], profile: &Profile, runtime: &RuntimeInfo) -> Vec<String> {
    let (can, label) = (runtime.capabilities, &runtime.label);
    let defaults = budget::caps(&Operation::default(), &Terms::default());
    // That the limits which ship do not hold a plain command is not worth saying at each run.
    let lowest = |measure| {
        let caps = caps.iter().filter(|cap| cap.measure == measure && (can.reports_tokens || !defaults.contains(cap)));
        caps.map(|cap| cap.limit).reduce(f64::min).map(|limit| show(measure, limit))
    };
    let silent = |limit| {
        format!(
            "The limit of {limit} cannot be measured: this agent ({label}) reports no usage. A time limit would hold."
        )
    };
    let model = profile.spec.model.as_ref().or(runtime.model.as_ref());
    let unpriced = |limit| match model {
        Some(model) if prices::of(&supervisor.limits.borrow().prices, model).is_some() => None,
        model => Some(format!(
            "The limit of {limit} cannot be measured: {label} reports only tokens, and the price table lacks {}. \
             Add its price in the settings, or set a limit on tokens.",
            model.map_or("its model", String::as_str)
        )),
    };
    match (can.reports_cost, can.reports_tokens) {
        (true, true) => Vec::new(),
        (true, false) => {
            let uncounted = |limit| {
                format!("The limit of {limit} cannot be measured: {label} reports its cost, but not all its tokens.")
            };
            lowest(Measure::Tokens).map(uncounted).into_iter().collect()
        }
        (false, true) => lowest(Measure::Usd).and_then(unpriced).into_iter().collect(),
        (false, false) => [Measure::Usd, Measure::Tokens].into_iter().filter_map(lowest).map(silent).collect(),
    }
}
