//! Drives a CLI that speaks JSON lines through one turn. Each vendor supplies only a [`Protocol`].

use std::time::Duration;

use reeve_contracts::{Answer, ApiError, EntryBody, ErrorCode, Halt, Level, MessageId, Result};
use serde_json::Value;
use tokio::time::{Instant, sleep_until, timeout};

use super::cli::Cli;
use super::halt::{stop, unless_killed};
use super::pipes::{Tail, read_messages, write_messages};
use super::turn::Turn;
use super::{Control, Controls, Prompt, Report, Reports};
use crate::process::{self, GRACE, Pipes, Spec};

const STARTING: Duration = Duration::from_secs(2 * 60);
/// While no person is being waited for.
const SILENCE: Duration = Duration::from_secs(30 * 60);
/// How long streamed text gathers before it is reported.
const GATHER: Duration = Duration::from_millis(50);

pub const UNHEEDED: &str = "The agent did not end its turn when asked, so its processes were stopped.";

pub trait Protocol: Send {
    fn start(&mut self, turn: &mut Turn);
    /// Whatever it does not know, it passes over.
    fn receive(&mut self, message: &Value, turn: &mut Turn);
    fn say(&mut self, message: MessageId, prompt: &Prompt, turn: &mut Turn);
    /// Called once for a request, and only while that is open.
    fn answer(&mut self, request: &str, answer: Answer, turn: &mut Turn);
    /// Asks the CLI to end the turn, which lets it save the conversation and report its usage.
    fn interrupt(&mut self, turn: &mut Turn);
}

pub(crate) async fn converse(
    cli: &Cli,
    spec: Spec,
    mut protocol: impl Protocol,
    mut controls: Controls,
    reports: Reports,
) -> Result<()> {
    let env = spec.env.clone();
    let (mut child, Pipes { stdin, stdout, stderr }) = process::spawn(spec).await?;
    let (outgoing, mut incoming) = (write_messages(stdin), read_messages(stdout));
    let errors = Tail::default();
    let draining = tokio::spawn(errors.clone().drain(stderr));

    let mut turn = Turn::default();
    protocol.start(&mut turn);
    let mut halt = None;
    let mut limit = STARTING;
    let mut deadline = Instant::now() + limit;
    let mut reported = Instant::now();
    while turn.outcome.is_none() && halt != Some(Halt::Kill) {
        if std::mem::take(&mut turn.progressed) && halt.is_none() {
            limit = SILENCE;
            deadline = Instant::now() + limit;
        }
        turn.outgoing.drain(..).for_each(|message| drop(outgoing.send(message)));
        if !turn.reports.is_empty() && (!turn.only_streams() || reported.elapsed() >= GATHER) {
            flush(&mut turn, &reports).await;
            reported = Instant::now();
        }
        tokio::select! {
            message = incoming.recv() => match message {
                Some(message) => protocol.receive(&message, &mut turn),
                None => break,
            },
            control = controls.recv() => match control.unwrap_or(Control::Halt(Halt::Kill)) {
                Control::Halt(asked) => {
                    if halt.replace(asked).is_none() {
                        protocol.interrupt(&mut turn);
                        deadline = Instant::now() + GRACE;
                    }
                }
                _ if halt.is_some() => {}
                Control::Thawed => turn.progressed = true,
                Control::Say { message, prompt } => protocol.say(message, &prompt, &mut turn),
                Control::Answer { request, answer } => {
                    if turn.asked.remove(&request) {
                        turn.progressed = true;
                        protocol.answer(&request, answer, &mut turn);
                    }
                }
            },
            () = sleep_until(reported + GATHER), if !turn.reports.is_empty() => {}
            () = sleep_until(deadline), if !turn.waits() || halt.is_some() => {
                // Word of a pause may be waiting.
                if controls.is_empty() {
                    let notice = EntryBody::Notice { level: Level::Warning, text: UNHEEDED.into() };
                    turn.reports.extend(halt.map(|_| Report::Entry(notice)));
                    turn.end(Err(silent(cli, limit)));
                }
            }
        }
    }
    flush(&mut turn, &reports).await;

    // A CLI that has finished its turn exits at the end of its input, having saved the conversation.
    drop(outgoing);
    tokio::spawn(async move { while incoming.recv().await.is_some() {} });
    let leaves = halt.is_none() && !turn.lingers && !matches!(turn.outcome, Some(Err(_)));
    let killed = leaves && !unless_killed(timeout(GRACE, child.wait()), &mut controls).await;
    stop(&mut child, if killed { Halt::Kill } else { halt.unwrap_or(Halt::Cancel) }, &mut controls).await;
    let _ = timeout(GRACE, draining).await;
    turn.close();
    flush(&mut turn, &reports).await;

    match turn.outcome {
        _ if halt.is_some() => Ok(()),
        Some(outcome) => outcome,
        None => {
            let code = timeout(GRACE, child.wait()).await.ok().and_then(Result::ok);
            Err(cli.exited(code, &errors.text(), &env).await)
        }
    }
}

async fn flush(turn: &mut Turn, reports: &Reports) {
    for report in turn.reports.drain(..) {
        let _ = reports.send(report).await;
    }
}

fn silent(cli: &Cli, limit: Duration) -> ApiError {
    let message = format!("{} made no progress for {}", cli.label, humantime::format_duration(limit));
    ApiError::new(ErrorCode::AgentFailed, message).hint("Check that it can reach its model, then resume the run.")
}
