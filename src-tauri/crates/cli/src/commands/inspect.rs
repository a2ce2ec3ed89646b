//! Prints what one run has done.

use std::io::IsTerminal;

use reeve_contracts::commands::{GetArtifact, GetPatch, ListDiff};
use reeve_contracts::{ChangedFile, CheckRun, Result, TranscriptPage};
use serde::Serialize;

use crate::exit::Exit;
use crate::live::Live;
use crate::progress::Transcript;
use crate::session::Session;
use crate::view::text::{dim, indent, line, printed, table};
use crate::view::transcript::Printer;
use crate::{input, output, view};

pub async fn show(session: &Session, id: &str) -> Result<Exit> {
    session.print(&session.operation(id).await?, view::operation::full)
}

pub async fn diff(session: &Session, id: &str) -> Result<Exit> {
    let data = session.client.call(GetPatch { operation: id.into() }).await?.data;
    let patch = input::decode(&data)?;
    if session.json {
        output::json(&serde_json::json!({ "patch": String::from_utf8_lossy(&patch), "base64": data }))?;
    } else if !std::io::stdout().is_terminal() {
        output::bytes(&patch);
    } else if patch.is_empty() {
        output::note("Nothing has changed.");
    } else {
        output::print(&view::patch(&String::from_utf8_lossy(&patch)));
    }
    Ok(Exit::Done)
}

pub async fn stat(session: &Session, id: &str) -> Result<Exit> {
    let row = |file: &ChangedFile| {
        let size = if file.binary { "binary".into() } else { view::lines_changed(file.added, file.removed) };
        let old = file.old_path.as_ref().map(|old| format!("{} → ", line(old))).unwrap_or_default();
        vec![dim(file.risk), file.status.to_string(), size, old + &line(&file.path)]
    };
    let diff = session.client.call(ListDiff { operation: id.into(), since: None }).await?;
    session.print(&diff, |diff| {
        view::sections([table(&diff.files.iter().map(row).collect::<Vec<_>>()), view::stat(diff.stat)])
    })
}

pub async fn logs(session: &Session, id: &str, follow: bool) -> Result<Exit> {
    let operation = session.operation(id).await?;
    let (mut printer, mut shown) = (Printer::default(), 0);
    let print_the_rest = async |session: &Session| {
        let mut transcript = Transcript::follow(session, &operation.id, shown).await?;
        let mut show = |page: TranscriptPage| {
            shown = page.end;
            if session.json {
                return page.entries.iter().try_for_each(output::json);
            }
            print_lines(&printer.push(page.entries));
            Ok(())
        };
        if follow {
            let mut live = Live::follow(session, vec![operation.clone()]);
            while live.look(|state| state.operations.iter().any(|it| it.status.is_active())) {
                tokio::select! {
                    changed = live.changed() => changed?,
                    page = transcript.next() => show(page?)?,
                }
            }
        }
        let end = Transcript::end(session, &operation.id).await?;
        while let Some(page) = transcript.next_before(end).await? {
            show(page)?;
        }
        Ok(Exit::Done)
    };
    let exit = session.persist(print_the_rest).await;
    print_lines(&printer.flush());
    exit
}

fn print_lines(lines: &[String]) {
    if !lines.is_empty() {
        output::print(&lines.join("\n"));
    }
}

#[derive(Serialize)]
pub struct CheckOutput {
    #[serde(flatten)]
    pub check: CheckRun,
    /// Null until it has ended.
    pub output: Option<String>,
}

impl CheckOutput {
    pub async fn fetch(session: &Session, check: CheckRun) -> Result<Self> {
        let Some(artifact) = check.log.clone() else { return Ok(Self { check, output: None }) };
        let log = input::decode(&session.client.call(GetArtifact { artifact }).await?.data)?;
        Ok(Self { check, output: Some(String::from_utf8_lossy(&log).into_owned()) })
    }

    pub fn printed(&self) -> String {
        printed(self.output.as_deref().unwrap_or_default())
    }
}

pub async fn checks(session: &Session, id: &str) -> Result<Exit> {
    let operation = session.operation(id).await?;
    let mut checks = Vec::new();
    for check in operation.change().into_iter().flat_map(|change| change.checks.clone()) {
        checks.push(CheckOutput::fetch(session, check).await?);
    }
    let render = |it: &CheckOutput| {
        let body = format!("{}\n{}", dim(format!("$ {}", line(&it.check.run))), it.printed());
        let hint = it.check.hint.as_ref().map(|hint| format!("\n{}", view::hint(hint))).unwrap_or_default();
        format!("{}\n{}", view::check(&it.check), indent(&(body + &hint), "  "))
    };
    session.print(&checks, |checks| match checks.as_slice() {
        [] => "No checks have run. `reeve init` finds this repository's checks.".into(),
        checks => view::sections(checks.iter().map(render)),
    })
}

pub async fn handoffs(session: &Session, id: &str) -> Result<Exit> {
    session.print(&session.operation(id).await?.handoffs, |all| match all.is_empty() {
        true => "Nothing has been handed off.".into(),
        false => view::sections(all.iter().map(view::flow::handoff)),
    })
}
