//! Any program as an agent: the prompt on stdin, and exit 0 for done.

use std::time::Duration;

use async_trait::async_trait;
use reeve_contracts::{ApiError, Capabilities, EntryBody, ErrorCode, Result, RuntimeInfo};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::halt::{next_halt, stop};
use super::pipes::Tail;
use super::{COMMAND, Controls, Launch, Report, Reports, Runtime};
use crate::basics::new_id;
use crate::process::{self, Env, GRACE, Pipes, Spec};

const CHUNK: usize = 64 << 10;
/// Lets a trickle of small writes gather into one entry.
const GATHER: Duration = Duration::from_millis(25);

pub struct Command;

#[async_trait]
impl Runtime for Command {
    fn name(&self) -> &'static str {
        COMMAND
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { needs_command: true, ..Capabilities::default() }
    }

    async fn discover(&self, _: &Env) -> RuntimeInfo {
        super::always_ready(self, "Command")
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        launch.write_prompt_files()?;
        drive(Spec::shell(launch.command()?, &launch.sandbox, &launch.env), launch, controls, reports).await
    }
}

pub(crate) async fn drive(spec: Spec, mut launch: Launch, mut controls: Controls, reports: Reports) -> Result<()> {
    let (mut child, Pipes { mut stdin, stdout, stderr }) = process::spawn(spec).await?;
    let _ = reports.send(Report::Ready { version: None, payer: Default::default() }).await;
    // A program need not read its input.
    let prompt = std::mem::take(&mut launch.prompt.text);
    tokio::spawn(async move { stdin.write_all(prompt.as_bytes()).await });

    let errors = Tail::default();
    let (texts, printed) = mpsc::channel(4);
    tokio::spawn(decode(stdout, texts.clone(), Tail::default()));
    tokio::spawn(decode(stderr, texts, errors.clone()));
    let mut transcribing = tokio::spawn(transcribe(printed, reports));

    let code = tokio::select! {
        code = child.wait() => code?,
        halt = next_halt(&mut controls) => {
            stop(&mut child, halt, &mut controls).await;
            0
        }
    };
    if timeout(GRACE, &mut transcribing).await.is_err() {
        transcribing.abort();
    }
    if code == 0 {
        return Ok(());
    }
    let (printed, error) = (errors.text(), exited(code, &errors.text()));
    Err(ApiError { hint: launch.sandbox.explain(printed.as_bytes(), &launch.env, "a profile").or(error.hint), ..error })
}

/// Why a profile's command line failed, with the last thing that it said.
pub fn exited(code: i32, printed: &str) -> ApiError {
    let last = printed.lines().last().map(|line| format!(": {line}")).unwrap_or_default();
    ApiError::new(ErrorCode::AgentFailed, format!("The command exited with code {code}{last}")).hint(match code {
        126 | 127 => "It runs in the worktree, inside the sandbox, where your checkout and /tmp are not visible.",
        _ => "Its edits are kept. Read its output, then resume the run or send it a message.",
    })
}

pub(super) async fn decode(mut pipe: impl AsyncRead + Unpin, texts: mpsc::Sender<String>, tail: Tail) {
    let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
    // Not filled with zeros, so that a quiet agent holds only the pages that it has printed into.
    let mut bytes = Vec::with_capacity(CHUNK);
    loop {
        bytes.clear();
        let read = pipe.read_buf(&mut bytes).await.unwrap_or(0);
        tail.push(&bytes);
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(read).unwrap_or(0));
        let _ = decoder.decode_to_string(&bytes, &mut text, read == 0);
        if texts.send(text).await.is_err() || read == 0 {
            return;
        }
        if read < CHUNK / 2 {
            sleep(GATHER).await;
        }
    }
}

/// Starts a new item now and then, between lines, so that no screen has to lay out one of unbounded size.
async fn transcribe(mut printed: mpsc::Receiver<String>, reports: Reports) {
    let (mut id, mut size) = (new_id::<String>(), 0);
    while let Some(text) = printed.recv().await {
        size += text.len();
        let cut = text.rfind('\n').filter(|_| size > CHUNK);
        let (ending, beginning) = text.split_at(cut.map_or(text.len(), |newline| newline + 1));
        let mut parts = vec![(id.clone(), ending)];
        if cut.is_some() {
            (id, size) = (new_id(), beginning.len());
            parts.push((id.clone(), beginning));
        }
        for (id, text) in parts.into_iter().filter(|(_, text)| !text.is_empty()) {
            let _ = reports.send(Report::Entry(EntryBody::Output { id, text: text.into() })).await;
        }
    }
}
