//! Commands about the supervisor itself.

use futures_util::future::join_all;
use reeve_contracts::commands::ListJournal;
use reeve_contracts::{Diagnosis, JournalEntry, PROTOCOL, Probe, Result, Settings, StatusReport};

use super::Caller;
use crate::config::settings;
use crate::supervisor::Supervisor;
use crate::{git, runtime, sandbox};

pub fn status(supervisor: &Supervisor) -> Result<StatusReport> {
    let (active, seq) = supervisor.store.read(|tx| Ok((tx.active_count()?, tx.seq()?)))?;
    Ok(StatusReport {
        pid: std::process::id(),
        version: crate::VERSION.into(),
        protocol: PROTOCOL,
        home: supervisor.folders.root.to_string_lossy().into(),
        started_at: supervisor.started_at,
        active,
        seq,
    })
}

pub async fn doctor(caller: &Caller) -> Diagnosis {
    let (folders, env) = (&caller.supervisor.folders, caller.env().await);
    let temp = folders.temp();
    let runtimes = join_all(runtime::all().iter().map(|runtime| runtime.discover(&env)));
    let (git, sandbox, runtimes) = tokio::join!(git::version(&env), sandbox::probe(&env, &temp), runtimes);
    let settings = caller.supervisor.reload_settings().map(|()| folders.settings().to_string_lossy().into());
    let caveat = match sandbox::scope::can_hide_abstract_sockets() {
        true => "",
        false => "; this kernel cannot keep agents from an X11 display (see docs/security.md)",
    };
    let probe = |name: &str, found: Result<String>| Probe {
        name: name.into(),
        problem: found.clone().err(),
        detail: found.unwrap_or_default(),
    };
    Diagnosis {
        home: folders.root.to_string_lossy().into(),
        log: folders.logs().to_string_lossy().into(),
        probes: vec![
            probe("git", git),
            probe("sandbox", sandbox.map(|support| support.version + caveat)),
            probe("settings", settings),
        ],
        runtimes,
    }
}

pub fn journal(supervisor: &Supervisor, params: ListJournal) -> Result<Vec<JournalEntry>> {
    supervisor.store.read(|tx| {
        let operation = params.operation.map(|id| tx.operation(&id)).transpose()?.map(|operation| operation.id);
        tx.journal_entries(params.after.unwrap_or(0), operation.as_ref())
    })
}

pub fn set_settings(supervisor: &Supervisor, wanted: Settings) -> Result<Settings> {
    let saved = settings::save(&supervisor.folders.settings(), wanted)?;
    supervisor.settings.send_replace(saved.clone());
    Ok(saved)
}
