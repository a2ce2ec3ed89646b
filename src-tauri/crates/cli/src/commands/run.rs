//! Starts, steers and stops runs.

use std::path::PathBuf;

use reeve_contracts::commands::{
    HaltOperation, HandOver, Pause, PutArtifact, Resume, RetryStep, RunSpec, Say, Schedule, StartCustomOperation,
};
use reeve_contracts::{Attachment, Budget, Halt, Member, Result};

use super::wait;
use crate::args::{Run, overlay};
use crate::exit::Exit;
use crate::input;
use crate::session::Session;
use crate::view::text::{bold, dim, line};
use crate::view::{self, operation::brief};

const MAX_ATTACHMENT_BYTES: usize = 10 << 20;

/// Reads its files before it connects, so that a bad one starts nothing.
pub async fn request(
    connect: impl AsyncFnOnce() -> Result<Session>,
    arguments: Run,
) -> Result<(Session, StartCustomOperation)> {
    let objective = match &arguments.file {
        Some(path) => input::text(path)?,
        None => {
            arguments.objective.or(arguments.command.clone().filter(|_| arguments.issue.is_none())).unwrap_or_default()
        }
    };
    let files = read_all(&arguments.attach)?;
    let session = connect().await?;
    let continues = arguments.branch.is_some() || arguments.pr.is_some();
    let run = RunSpec {
        workspace: session.add_workspace().await?.id,
        objective,
        profile: arguments.agent.first().cloned(),
        model: arguments.model,
        rivals: arguments.agent.get(1..).map(Vec::from),
        criteria: Some(arguments.accept),
        scope: Some(arguments.scope),
        base: arguments.base.filter(|base| base != "HEAD").or_else(|| current_branch().filter(|_| !continues)),
        issue: arguments.issue,
        branch: arguments.branch,
        pull: arguments.pr,
        include_dirty: arguments.include_dirty.then_some(true),
        on: arguments.on.map(Into::into),
        draft: arguments.draft.then_some(true),
        target: arguments.target,
        permissions: arguments.permissions,
        land: arguments.land.then_some(true),
        attachments: upload(&session, files).await?,
        budget: Some(overlay(Budget::default(), arguments.spending.given())),
        priority: arguments.priority,
        after: arguments.after.map(Into::into),
        factory: arguments.factory,
        team: arguments.team,
        cast: Some(
            arguments.role.into_iter().map(|(role, profile)| Member { role, profile, approve: false }).collect(),
        ),
    };
    Ok((session, StartCustomOperation { run, command: arguments.command, checks: Some(arguments.check) }))
}

pub async fn run(connect: impl AsyncFnOnce() -> Result<Session>, arguments: Run) -> Result<Exit> {
    let detach = arguments.detach;
    let (session, start) = request(connect, arguments).await?;
    let operation = session.client.call(start).await?;
    operation.warnings.iter().for_each(|warning| session.note(&view::warning(warning)));
    if detach {
        return session.print(&operation, brief);
    }
    let place = format!("on {} → {}. Ctrl-C leaves it running.", line(&operation.branch), line(&operation.target));
    session.note(&format!("Started {} {}", bold(view::short(operation.id.as_str())), dim(place)));
    wait::finish(&session, operation, 0).await
}

/// Of the worktree that the caller is in, which need not be the workspace's main one; or its commit, if detached.
pub fn current_branch() -> Option<String> {
    let name = input::rev_parse(&["--symbolic-full-name", "HEAD"])?;
    name.strip_prefix("refs/heads/").map(String::from).or_else(|| input::rev_parse(&["HEAD"]))
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    paths.iter().map(|path| Ok((name(path), input::read(path, MAX_ATTACHMENT_BYTES)?))).collect()
}

async fn upload(session: &Session, files: Vec<(String, Vec<u8>)>) -> Result<Option<Vec<Attachment>>> {
    let mut attachments = Vec::new();
    for (name, bytes) in files {
        let artifact = session.client.call(PutArtifact { data: input::encode(&bytes) }).await?;
        attachments.push(Attachment { artifact, name });
    }
    Ok(Some(attachments))
}

pub async fn say(session: &Session, id: &str, text: String, interrupt: bool, attach: &[PathBuf]) -> Result<Exit> {
    let attachments = upload(session, read_all(attach)?).await?;
    let say = Say { operation: id.into(), text, attachments, interrupt: Some(interrupt) };
    session.print(&session.client.call(say).await?, brief)
}

pub async fn halt(session: &Session, id: &str, halt: Halt) -> Result<Exit> {
    session.print(&session.client.call(HaltOperation { operation: id.into(), halt }).await?, brief)
}

pub async fn pause(session: &Session, id: &str) -> Result<Exit> {
    session.print(&session.client.call(Pause { operation: id.into() }).await?, brief)
}

pub async fn resume(session: &Session, id: &str, fresh: bool) -> Result<Exit> {
    session.print(&session.client.call(Resume { operation: id.into(), fresh: fresh.then_some(true) }).await?, brief)
}

pub async fn retry_step(session: &Session, id: &str, step: String) -> Result<Exit> {
    session.print(&session.client.call(RetryStep { operation: id.into(), step }).await?, brief)
}

pub async fn hand(session: &Session, id: &str, profile: String, note: Option<String>) -> Result<Exit> {
    session.print(&session.client.call(HandOver { operation: id.into(), profile, note }).await?, brief)
}

pub async fn schedule(session: &Session, id: &str, priority: Option<i32>, now: bool) -> Result<Exit> {
    let schedule = Schedule { operation: id.into(), priority, now: now.then_some(true) };
    session.print(&session.client.call(schedule).await?, brief)
}
