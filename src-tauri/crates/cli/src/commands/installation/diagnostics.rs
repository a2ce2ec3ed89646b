use std::io::Write;
use std::path::PathBuf;

use reeve_client::Machine;
use reeve_contracts::commands::installation::GetDiagnostics;
use reeve_contracts::{ApiError, ErrorCode, Result};

use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{bold, line};
use crate::{output, view};

pub async fn bundle(machine: Machine, json: bool, file: Option<PathBuf>) -> Result<Exit> {
    let asked = async { Session::reach(machine.clone(), json).await?.client.call(GetDiagnostics {}).await };
    let report = match asked.await {
        // That it does not start is the likeliest reason for a report.
        Err(problem) if machine.host.is_none() => {
            reeve_supervisor::diagnose_without_supervisor(machine.home.path(), &problem)
        }
        report => report?,
    };
    let file = file.unwrap_or_else(|| format!("reeve-diagnostics-{}.json", view::now() / 1000).into());
    if file.as_os_str() == "-" {
        output::bytes(report.as_bytes());
        return Ok(Exit::Done);
    }
    std::fs::File::create_new(&file).and_then(|mut it| it.write_all(report.as_bytes())).map_err(|error| {
        ApiError::new(ErrorCode::Storage, format!("Cannot write {}: {error}", file.display()))
            .hint("Name a file that does not exist yet.")
    })?;
    let path = file.to_string_lossy();
    match json {
        true => output::json(&serde_json::json!({ "path": path }))?,
        false => output::print(&format!(
            "Wrote {}: versions, states and error codes, with no secrets, prompts, paths or source.",
            bold(line(&path))
        )),
    }
    Ok(Exit::Done)
}
