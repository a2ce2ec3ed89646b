//! Runtimes, and the manifests that add them.

use std::path::Path;

use reeve_contracts::commands::{AddRuntime, CheckRuntime, ListRuntimes, RemoveRuntime};
use reeve_contracts::{Conformance, Proof, ProofStatus, Readiness, Result, Runtime};

use crate::args::RuntimeCommand;
use crate::exit::Exit;
use crate::session::{Session, ended_early};
use crate::view::text::{block, bold, count, cyan, dim, green, indent, line, red, table, yellow};
use crate::{input, output, view};

pub async fn dispatch(session: &Session, command: RuntimeCommand) -> Result<Exit> {
    match command {
        RuntimeCommand::List => session.print(&session.client.call(ListRuntimes {}).await?, |all| {
            let rows = table(&all.runtimes.iter().map(row).collect::<Vec<_>>());
            view::sections([rows].into_iter().chain(all.problems.iter().map(view::error)))
        }),
        RuntimeCommand::Add { manifest, force } => {
            let (file, text) = (manifest.to_string_lossy().into(), input::text(&manifest)?);
            session.print(&session.client.call(AddRuntime { file, text, replace: Some(force) }).await?, |it| {
                let name = line(&it.info.name);
                let fix = it.info.fix.as_ref().map(|fix| view::warning(&format!("It is not ready. {fix}")));
                let steps = [
                    (format!("runtime check {name}"), "test it against its manifest"),
                    (format!("run OBJECTIVE --agent {name}"), "put it to work"),
                ];
                view::sections([format!("Added {}.", bold(&name)), fix.unwrap_or_default(), view::next(&steps)])
            })
        }
        RuntimeCommand::Remove { name } => {
            let text = session.client.call(RemoveRuntime { name: name.clone() }).await?;
            let removed = serde_json::json!({ "name": name, "text": text });
            session.print(&removed, |_| format!("Removed {}.", bold(line(&name))))
        }
        RuntimeCommand::Check { manifest, model } => check(session, &manifest, model).await,
    }
}

fn row(Runtime { info, manifest, .. }: &Runtime) -> Vec<String> {
    let state = match info.readiness {
        Readiness::Ready => green("ready"),
        Readiness::NotInstalled => dim("not installed"),
        Readiness::NotLoggedIn => yellow("not logged in"),
        Readiness::Broken => red("does not start"),
    };
    let can = info.capabilities;
    let abilities = [
        (can.steer, "steer"),
        (can.resume, "resume"),
        (can.permissions, "permissions"),
        (can.reports_tokens, "tokens"),
        (can.reports_cost, "cost"),
        (can.terminal, "terminal"),
    ];
    let abilities: Vec<_> = abilities.iter().filter(|(has, _)| *has).map(|(_, word)| *word).collect();
    let label = line(format!("{} {}", info.label, info.version.as_deref().unwrap_or_default()).trim_end());
    vec![bold(line(&info.name)), label, state, dim(abilities.join(", ")), dim(line(manifest.as_deref().unwrap_or("")))]
}

async fn check(session: &Session, manifest: &Path, model: Option<String>) -> Result<Exit> {
    let file = manifest.to_string_lossy().into_owned();
    let is_name = !manifest.is_file() && file != "-" && !file.contains(['/', '.']);
    let text = (!is_name).then(|| input::text(manifest)).transpose()?;
    let mut checking = session.stream(CheckRuntime { file, text, model }).await?;
    while let Some(results) = checking.next().await? {
        results.checks.last().filter(|_| !session.json).inspect(|check| output::print(&describe(check)));
        if let Some(passed) = results.passed {
            session.print(&results, summarize)?;
            return Ok(if passed { Exit::Done } else { Exit::Failed });
        }
    }
    Err(ended_early())
}

fn describe(Proof { name, status, message, hint }: &Proof) -> String {
    let (mark, message) = match status {
        ProofStatus::Passed => (green("✓"), dim(line(message))),
        ProofStatus::Skipped => (dim("-"), dim(format!("skipped: {}", line(message)))),
        ProofStatus::Failed => (red("✗"), line(message)),
    };
    let hint = hint.as_ref().map(|hint| format!("\n{}", indent(&cyan(block(hint)), &" ".repeat(20))));
    format!("{mark} {:16}  {message}{}", line(name), hint.unwrap_or_default())
}

fn summarize(results: &Conformance) -> String {
    let name = bold(line(&results.runtime));
    match results.checks.iter().filter(|check| check.status == ProofStatus::Failed).count() {
        0 => format!("\n{name} conforms to its manifest."),
        failed => format!("\n{name} failed {}.", count(failed, "check")),
    }
}
