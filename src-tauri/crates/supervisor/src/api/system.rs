//! Commands about the supervisor itself.

use reeve_contracts::commands::ListJournal;
use reeve_contracts::{Diagnosis, JournalEntry, PROTOCOL, Probe, RecoveryReport, Result, Settings, StatusReport};

use super::Caller;
use crate::basics::lock;
use crate::config::settings;
use crate::supervisor::Supervisor;
use crate::{git, sandbox};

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

pub(crate) async fn doctor(caller: &Caller) -> Diagnosis {
    let (folders, env) = (&caller.supervisor.folders, caller.env().await);
    let temp = folders.temp();
    let runtimes = super::runtimes::discover(caller);
    let (git, sandbox, keyring, runtimes) =
        tokio::join!(git::version(&env), sandbox::probe(&env, &temp), caller.supervisor.keyring.probe(&env), runtimes);
    let unconfined = |error: reeve_contracts::ApiError| {
        let fix = error.hint.clone().unwrap_or_default();
        error.hint(format!("{fix} Until then, agents and checks run unconfined, and agents ask before they act."))
    };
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
    let broken = super::runtimes::broken().into_iter().take(1).map(|problem| probe("manifest", Err(problem)));
    Diagnosis {
        home: folders.root.to_string_lossy().into(),
        log: folders.logs().to_string_lossy().into(),
        probes: [
            probe("git", git),
            probe("sandbox", sandbox.map(|support| support.describe().to_owned() + caveat).map_err(unconfined)),
            probe("settings", settings),
            probe("keyring", keyring.map(|()| "available".into())),
        ]
        .into_iter()
        .chain(broken)
        .collect(),
        runtimes,
    }
}

pub fn recovery(supervisor: &Supervisor) -> Result<RecoveryReport> {
    let mut operations = supervisor.store.read(|tx| tx.unended_operations())?;
    operations.retain(|operation| operation.recovered.is_some());
    Ok(RecoveryReport { operations, notes: lock(&supervisor.recovery_notes).clone() })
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
