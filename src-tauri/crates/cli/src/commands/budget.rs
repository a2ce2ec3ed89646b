//! What agents may spend, and have spent.

use reeve_contracts::commands::{GetBudget, GetSpend, ListWorkspaces, RaiseBudget};
use reeve_contracts::{Cap, Measure, Operation, Result, Scope, Subject};
use reeve_core::budget::adds_up;

use crate::args::Raise;
use crate::exit::Exit;
use crate::session::Session;
use crate::view;

pub async fn budget(session: &Session, Raise { run, spending, footprint, scope }: Raise) -> Result<Exit> {
    let mut operation = session.operation(&run.id).await?;
    let mut caps: Vec<_> = [spending.given(), footprint.given()]
        .concat()
        .into_iter()
        .filter_map(|(measure, limit)| {
            let own = if adds_up(measure) { Scope::Run } else { Scope::Instance };
            Some(Cap { scope: scope.or(reached(&operation, measure)).unwrap_or(own), measure, limit: limit.0? })
        })
        .collect();
    // Raising the limit that it is blocked on sets it going, so the others are in place before.
    caps.sort_by_key(|cap| reached(&operation, cap.measure).is_some());
    for cap in caps {
        operation = session.client.call(RaiseBudget { operation: operation.id, cap }).await?;
    }
    session.print(&session.client.call(GetBudget { operation: operation.id.clone() }).await?, |gauges| {
        let gauges = if gauges.is_empty() { "No limit applies to it.".into() } else { view::budget::gauges(gauges) };
        // A limit that nothing measures would otherwise look unused.
        let warnings = operation.warnings.iter().map(|it| view::warning(it));
        let next = view::next(&view::operation::steps(&operation));
        view::sections([view::operation::headline(&operation), gauges].into_iter().chain(warnings).chain([next]))
    })
}

/// The scope of the limit that it is blocked on, if that is of this measure.
fn reached(operation: &Operation, measure: Measure) -> Option<Scope> {
    operation.approvals.iter().find_map(|approval| match approval.subject {
        Subject::Budget { gauge, .. } if gauge.cap.measure == measure => Some(gauge.cap.scope),
        _ => None,
    })
}

pub async fn spend(session: &Session, days: u32) -> Result<Exit> {
    let workspaces = session.client.call(ListWorkspaces {}).await?;
    session.print(&session.client.call(GetSpend { days: Some(days) }).await?, |it| view::spend::report(it, &workspaces))
}
