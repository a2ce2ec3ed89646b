//! The commands of the gateway, updates and diagnostics.

use reeve_contracts::Result;
use reeve_contracts::commands::installation::{self as commands, Call};
use serde_json::Value;

use super::profiles::check_name;
use super::{Caller, system};
use crate::installation::{diagnostics, gateway, updates};

pub(super) async fn handle(caller: &Caller, call: Call) -> Result<Value> {
    let supervisor = &*caller.supervisor;
    serve! { call;
        GetGateway(_) => gateway::get(supervisor).await?,
        SetGateway(params) => gateway::set(supervisor, params).await?,
        IssueToken(params) => {
            check_name(&params.name, "token")?;
            gateway::issue(supervisor, params).await?
        },
        RevokeToken(params) => gateway::revoke(supervisor, params.name).await?,
        IdentifyToken(params) => gateway::identify(supervisor, &params.secret)?,
        GetUpdates(_) => updates::get(supervisor)?,
        SetUpdates(params) => updates::set(supervisor, params).await?,
        CheckUpdates(_) => Box::pin(updates::check(supervisor)).await?,
        DownloadUpdate(params) => Box::pin(updates::download(supervisor, params.kind)).await?,
        GetDiagnostics(_) => diagnostics::of(supervisor, Box::pin(system::doctor(caller)).await).await?,
        ;
    }
}
