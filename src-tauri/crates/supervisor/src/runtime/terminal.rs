//! Agents that run in a terminal, with their own interface. The program's exit ends the turn.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use reeve_contracts::{Capabilities, EntryBody, Halt, Result, RuntimeInfo, TerminalKind, Usage};
use tokio::time::{sleep, timeout};

use super::cli::Cli;
use super::command::exited;
use super::halt::{next_halt, unless_killed};
use super::launch::PromptFiles;
use super::{Controls, Launch, Report, Reports, Runtime};
use crate::basics::{new_id, tail};
use crate::process::{Env, GRACE, Spec};
use crate::terminal::{Ended, Open};

/// Linux allows one argument 128 KiB.
const MAX_ARGUMENT: usize = 100 << 10;
/// The codes of a program that a person ended, by closing its terminal or with Ctrl-C.
const ENDED_BY_A_PERSON: [i32; 2] = [129, 130];
const LOOK_FOR_SESSION: Duration = Duration::from_secs(1);

/// Of a vendor's own interface. It asks for permissions by itself, in the terminal.
pub const OWN_INTERFACE: Capabilities =
    Capabilities { steer: false, permissions: false, reports_tokens: false, terminal: true, ..super::CONVERSING };

/// Any interactive program, from the profile's command line.
pub struct AnyProgram;

#[async_trait]
impl Runtime for AnyProgram {
    fn name(&self) -> &'static str {
        "terminal"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { needs_command: true, terminal: true, ..Capabilities::default() }
    }

    async fn discover(&self, _: &Env) -> RuntimeInfo {
        super::always_ready(self, "Any program in a terminal")
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        let files = launch.write_prompt_files()?;
        let env = launch.env.clone().with("REEVE_OBJECTIVE", objective(&launch, &files));
        let spec = Spec::shell(launch.command()?, &launch.sandbox, &env);
        drive("Agent", spec, launch, controls, reports).await
    }
}

pub(crate) async fn drive(title: &str, spec: Spec, launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
    let ready = Report::Ready { version: None, payer: Default::default() };
    let failure = host(&launch, title, spec, ready, controls, &reports).await?;
    failure.map_or(Ok(()), |ended| Err(exited(ended.code, &ended.text)))
}

pub fn objective(launch: &Launch, files: &PromptFiles) -> String {
    argument(&launch.prompt.text, "Your task", &files.objective)
}

/// The text itself if it can be an argument, and otherwise directions to the file that holds it.
pub fn argument(text: &str, what: &str, file: &Path) -> String {
    if text.len() <= MAX_ARGUMENT && !text.contains('\0') {
        return text.into();
    }
    format!("{what} is in the file {}. Read all of it before you do anything else.", file.display())
}

/// Runs a vendor's own interface. `spec` has its prompt; `is_saved` says whether there is a conversation to continue.
pub(crate) async fn host_cli(
    cli: &Cli,
    launch: &Launch,
    spec: Spec,
    is_saved: impl Fn() -> bool,
    controls: Controls,
    reports: Reports,
) -> Result<()> {
    let ready = Report::Ready { version: cli.version(&launch.env).await.ok(), payer: Default::default() };
    // The run's private folder holds just this conversation, so a session need only say that there is one.
    let saved = || Report::Progress { usage: Usage::default(), session: Some("latest".into()) };
    let watching = async {
        while !is_saved() {
            sleep(LOOK_FOR_SESSION).await;
        }
        let _ = reports.send(saved()).await;
        std::future::pending().await
    };
    let failure = tokio::select! {
        hosted = host(launch, cli.label, spec, ready, controls, &reports) => hosted?,
        never = watching => never,
    };
    if is_saved() {
        let _ = reports.send(saved()).await;
    }
    match failure {
        Some(Ended { code, text }) => Err(cli.exited(Some(code), &tail(text.as_bytes(), 1000), &launch.env).await),
        None => Ok(()),
    }
}

/// Whether there is a `.jsonl` file this many folders down.
pub fn has_conversation(folder: &Path, depth: usize) -> bool {
    std::fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| match depth {
        0 => entry.path().extension().is_some_and(|kind| kind == "jsonl"),
        _ => entry.file_type().is_ok_and(|kind| kind.is_dir()) && has_conversation(&entry.path(), depth - 1),
    })
}

/// Runs the program until it ends or is halted, and keeps its last screen in the transcript. Gives how it ended,
/// if that was a failure.
async fn host(
    launch: &Launch,
    title: &str,
    spec: Spec,
    ready: Report,
    mut controls: Controls,
    reports: &Reports,
) -> Result<Option<Ended>> {
    let (terminals, workspace, operation) = (&launch.terminals, launch.workspace.clone(), launch.operation.clone());
    let (kind, title) = (TerminalKind::Agent, title.into());
    let open = Open { kind, workspace, operation: Some(operation), title, url: None, spec, cols: 100, rows: 30 };
    let id = terminals.open(open).await?.id;
    let (first, last) = (terminals.ended(&id)?, terminals.ended(&id)?);
    let mut ending = std::pin::pin!(first);
    let _ = reports.send(ready).await;

    let halt = tokio::select! {
        _ = &mut ending => None,
        halt = next_halt(&mut controls) => Some(halt),
    };
    // A person may close the terminal at any moment, so it need not be there for any of these.
    if let Some(halt) = halt {
        let _ = terminals.hang_up(&id);
        if halt == Halt::Kill || !unless_killed(timeout(GRACE * 2, ending), &mut controls).await {
            let _ = terminals.kill(&id);
        }
    }
    let ended = timeout(GRACE, last).await.ok().flatten();
    let _ = terminals.close(&id).await;
    if let Some(Ended { text, .. }) = ended.as_ref().filter(|ended| !ended.text.is_empty()) {
        let _ = reports.send(Report::Entry(EntryBody::Output { id: new_id(), text: format!("{text}\n") })).await;
    }
    Ok(ended.filter(|ended| halt.is_none() && ended.code != 0 && !ENDED_BY_A_PERSON.contains(&ended.code)))
}
