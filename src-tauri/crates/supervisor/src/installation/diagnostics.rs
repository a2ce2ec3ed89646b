//! A report that is safe to attach to a bug. It is made of what is listed here: versions, counts, codes, ids and
//! times. No text that a person, an agent or a repository wrote goes in, and no path.

use std::path::Path;

use reeve_contracts::commands::ListOperations;
use reeve_contracts::{ApiError, Diagnosis, Operation, PROTOCOL, Result};
use serde_json::{Value, json};
use sysinfo::System;

use crate::basics::now;
use crate::folders::Folders;
use crate::store;
use crate::supervisor::Supervisor;

const RUNS: u32 = 100;
const EVENTS: u64 = 500;
const LOG_LINES: usize = 500;

/// For when the supervisor does not start, with why it does not.
pub fn without_supervisor(home: &Path, problem: &ApiError) -> String {
    let mut report = machine(&Folders { root: home.into() });
    report["supervisor_problem"] = json!(problem.code);
    format!("{report:#}\n")
}

pub(crate) async fn of(supervisor: &Supervisor, diagnosis: Diagnosis) -> Result<String> {
    let mut report = machine(&supervisor.folders);
    report["started_at"] = json!(supervisor.started_at);
    let probes = diagnosis.probes.into_iter().map(|it| {
        let detail = ["git", "sandbox"].contains(&it.name.as_str()).then_some(it.detail);
        json!({"name": it.name, "detail": detail, "problem": it.problem.map(|problem| problem.code)})
    });
    report["probes"] = probes.collect();
    let runtimes = diagnosis.runtimes.into_iter();
    report["runtimes"] =
        runtimes.map(|it| json!({"name": it.name, "version": it.version, "readiness": it.readiness})).collect();

    let latest = ListOperations { limit: Some(RUNS), entrants: Some(true), ..ListOperations::default() };
    report["runs"] = supervisor.store.read(|tx| tx.operations(&latest))?.iter().map(run).collect();
    let events = supervisor.store.read(|tx| tx.journal_entries(tx.seq()?.saturating_sub(EVENTS), None))?;
    let events = events.into_iter().map(
        |it| json!({"seq": it.seq, "at": it.at, "operation": it.operation, "type": json!(it.event)["type"].take()}),
    );
    report["events"] = events.collect();
    let journal = supervisor.store.verify().await?;
    let damage: Vec<_> = journal.problems.iter().map(|it| json!({"kind": it.kind, "seq": it.seq})).collect();
    report["journal"] = json!({"intact": journal.intact, "events": journal.events, "problems": damage});
    Ok(format!("{report:#}\n"))
}

fn run(operation: &Operation) -> Value {
    json!({
        "id": operation.id,
        "status": operation.status,
        "status_at": operation.status_at,
        "failure": operation.failure.as_ref().map(|failure| failure.code),
        "instances": operation.instances.iter().map(|it| it.status).collect::<Vec<_>>(),
        "decision": operation.verdict.as_ref().map(|verdict| verdict.decision),
        "risk": operation.verdict.as_ref().map(|verdict| verdict.risk),
    })
}

fn machine(folders: &Folders) -> Value {
    json!({
        "reeve": crate::VERSION,
        "protocol": PROTOCOL,
        "written_at": now(),
        "system": System::long_os_version().ok(),
        "kernel": System::kernel_version().ok(),
        "architecture": std::env::consts::ARCH,
        "cores": std::thread::available_parallelism().ok(),
        "free_disk_bytes": folders.free_bytes(),
        "database_format": store::format_of(&folders.database()).ok(),
        "database_bytes": folders.database().metadata().ok().map(|it| it.len()),
        "log": log(folders),
    })
}

fn log(folders: &Folders) -> Vec<String> {
    let mut files: Vec<_> = std::fs::read_dir(folders.logs()).into_iter().flatten().flatten().collect();
    files.retain(|file| file.file_name().to_string_lossy().starts_with("supervisor."));
    files.sort_by_key(std::fs::DirEntry::file_name);
    let mut lines = Vec::new();
    for bytes in files.iter().rev().take(2).filter_map(|file| std::fs::read(file.path()).ok()) {
        let room = LOG_LINES - lines.len();
        lines.extend(String::from_utf8_lossy(&bytes).lines().rev().filter_map(own_words).take(room));
    }
    lines.reverse();
    lines
}

/// A line is `TIME LEVEL MODULE: what happened: the cause`. The cause may quote anything, and may go on for lines.
fn own_words(line: &str) -> Option<String> {
    let (head, rest) = line.split_once(": ")?;
    let [time, level, module] = head.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
    if time.parse::<jiff::Timestamp>().is_err() || !module.starts_with("reeve_") {
        return None;
    }
    let what = rest.split(": ").next().unwrap_or_default();
    // The one message with a name of the user's in it: a branch's.
    let what = if what.starts_with("a warm checkout of ") { "a warm checkout is ready" } else { what };
    // The place of a panic is in our source. Any other path is the user's, and may have spaces.
    let is_panic = what.starts_with("panicked at src-tauri/") || what.starts_with("panicked at contracts/");
    let words: Vec<_> = what.split(' ').take_while(|word| is_panic || !word.contains('/')).collect();
    Some(format!("{time} {level} {module}: {}", words.join(" ")))
}
