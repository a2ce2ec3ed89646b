//! Serving one instance's agent tools, for as long as its turn lasts. They let it read, ask, delegate and
//! propose, and decide nothing.

use std::convert::Infallible;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use reeve_contracts::{
    Answer, ApiError, Approval, ErrorCode, Event, Halt, InstanceId, MemoryMode, Permissions, Purpose, Question, Result,
    Subject, Tool,
};
use reeve_core::handoff::{self, MAX_BYTES};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::children::{stop_all, unended};
use super::flow::At;
use super::turn::Agent;
use super::{Run, brief, wake};
use crate::basics::{new_id, now};
use crate::mcp::{ASK, Call, EXPLORING, PROPOSE, Reply, SOCKET, SUBTASK};
use crate::memory::agent::View;

const MAX_CALLS: usize = 16;
const MAX_QUESTIONS: usize = 50;
const MAX_OPTIONS: usize = 10;
const MAX_QUESTION_BYTES: usize = 8 << 10;
const PAGE_BYTES: usize = 48 << 10;
const PATIENCE: Duration = Duration::from_secs(30);

pub fn listen(folder: &Path) -> Result<UnixListener> {
    // A socket's address holds about 100 bytes, so on Linux it goes through the open folder.
    let open = std::fs::File::open(folder)?;
    let short = format!("/proc/self/fd/{}", open.as_raw_fd());
    Ok(UnixListener::bind(if cfg!(target_os = "linux") { Path::new(&short) } else { folder }.join(SOCKET))?)
}

pub(super) struct Tools<'a> {
    run: &'a Run<'a>,
    instance: &'a InstanceId,
    withheld: Vec<&'static str>,
    /// A sub-task takes the seat of the agent that waits for it, so there is one at a time.
    delegating: Mutex<()>,
    asked: AtomicUsize,
}

fn refused(message: impl Into<String>) -> ApiError {
    ApiError::new(ErrorCode::Forbidden, message)
}

impl<'a> Tools<'a> {
    pub fn new(run: &'a Run<'a>, agent: &Agent, instance: &'a InstanceId) -> Result<Self> {
        let granted = run.granted()?;
        let lacks = |tool| granted.as_ref().is_some_and(|granted| !granted.contains(&tool));
        let delegates =
            agent.profile.spec.subtasks && !lacks(Tool::Subtask) && run.operation.purpose != Some(Purpose::Subtask);
        let mut withheld = Vec::from_iter(lacks(Tool::Ask).then_some(ASK));
        // A sub-task's change would be merged into a worktree that must not change yet.
        withheld.extend((!delegates || run.operation.permissions == Permissions::Plan).then_some(SUBTASK));
        // A role that may not ask reaches nothing outside its run.
        let memory = if lacks(Tool::Ask) { MemoryMode::Off } else { run.memory_mode(agent)? };
        withheld.extend(EXPLORING.into_iter().filter(|_| memory == MemoryMode::Off));
        withheld.extend((memory != MemoryMode::Write).then_some(PROPOSE));
        Ok(Self { run, instance, withheld, delegating: Mutex::default(), asked: AtomicUsize::new(0) })
    }

    pub async fn serve(&self, listener: UnixListener) -> Infallible {
        let mut calls = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = listener.accept(), if calls.len() < MAX_CALLS => match accepted {
                    Ok((socket, _)) => calls.push(Box::pin(self.attend(socket))),
                    Err(_) => sleep(Duration::from_secs(1)).await,
                },
                Some(_) = calls.next() => {}
            }
        }
    }

    async fn attend(&self, socket: UnixStream) -> std::io::Result<()> {
        let ((reader, mut writer), mut line) = (socket.into_split(), Vec::new());
        let mut reader = BufReader::new(reader.take(2 * MAX_BYTES as u64));
        timeout(PATIENCE, reader.read_until(b'\n', &mut line)).await??;
        let given_up = async { drop(reader.read_u8().await) };
        let reply: Reply = match serde_json::from_slice(&line) {
            Ok(call) => self.answer(call, given_up).await.map_err(|error| error.message),
            Err(error) => Err(format!("The call is too long or malformed: {error}")),
        };
        timeout(PATIENCE, writer.write_all(&serde_json::to_vec(&reply)?)).await?
    }

    async fn answer(&self, call: Call, given_up: impl Future<Output = ()>) -> Result<String> {
        let (run, require) = (self.run, |name| match self.withheld.contains(&name) {
            true => Err(refused(format!("You were not granted {name}"))),
            false => Ok(()),
        });
        let (memory, [search, read, explore]) = (View { supervisor: run.supervisor, run: &run.operation }, EXPLORING);
        match call {
            Call::SearchMemory { query, limit } => {
                require(search)?;
                Box::pin(memory.search(&query, limit)).await
            }
            Call::ReadMemory { name, from_line } => {
                require(read)?;
                Box::pin(memory.read(name, from_line)).await
            }
            Call::ExploreCode { question, subject } => {
                require(explore)?;
                Box::pin(memory.explore(question, subject)).await
            }
            Call::ProposeMemory(proposal) => {
                require(PROPOSE)?;
                Box::pin(memory.propose(proposal, &run.operation.profile)).await
            }
            Call::Withheld => Ok(self.withheld.join(" ")),
            Call::SubmitHandoff(_) if run.operation.flow.is_none() => Ok(String::new()),
            Call::SubmitHandoff(report) => {
                let report = handoff::parse(&report.to_string(), &run.operation.worktree).map_err(refused)?;
                let factory = run.factory()?;
                let Some(at) = At::of(&factory, &run.operation) else { return Ok(String::new()) };
                run.problem_with(at, &report).await?.map_or(Ok(String::new()), |problem| Err(refused(problem)))
            }
            Call::ReadHandoffs {} => Ok(match run.earlier_handoffs()?.as_slice() {
                [] => "There are none.".into(),
                all => all[all.len().saturating_sub(20)..].iter().map(brief::handoff).collect::<Vec<_>>().join("\n\n"),
            }),
            Call::ReadArtifact { path, offset } => self.read_artifact(&path, offset),
            Call::AskOperator { question, options } => {
                require(ASK)?;
                self.ask(Question { text: question, options, multiple: false }, given_up).await
            }
            Call::StartSubtask { objective } => {
                require(SUBTASK)?;
                let _seat = self.delegating.lock().await;
                tokio::select! {
                    account = Box::pin(run.run_subtask(objective)) => account,
                    () = given_up => run.drop_subtasks().await.map(|()| String::new()),
                }
            }
        }
    }

    fn read_artifact(&self, path: &str, offset: usize) -> Result<String> {
        let handoffs = self.run.earlier_handoffs()?;
        let file = handoffs.iter().rev().flat_map(|handoff| &handoff.files).find(|file| file.name == path);
        let file = file.ok_or_else(|| refused(format!("No handoff of this run has a text file {path:?}")))?;
        let bytes = self.run.supervisor.artifacts.get(&file.artifact)?;
        let text = String::from_utf8_lossy(&bytes);
        let (start, end) =
            (text.floor_char_boundary(offset), text.floor_char_boundary(offset.saturating_add(PAGE_BYTES)));
        let more = (end < text.len()).then(|| format!("\n\n[There is more: read on from offset {end}.]"));
        Ok(format!("{}{}", &text[start..end], more.unwrap_or_default()))
    }

    async fn ask(&self, question: Question, given_up: impl Future<Output = ()>) -> Result<String> {
        let bytes = question.text.len() + question.options.iter().map(String::len).sum::<usize>();
        if question.text.trim().is_empty() || bytes > MAX_QUESTION_BYTES || question.options.len() > MAX_OPTIONS {
            return Err(refused(format!("Ask in at most 8 KiB, with up to {MAX_OPTIONS} options")));
        }
        if self.asked.fetch_add(1, Ordering::Relaxed) >= MAX_QUESTIONS {
            return Err(refused(format!("An agent asks at most {MAX_QUESTIONS} questions in one turn")));
        }
        let (supervisor, operation) = (self.run.supervisor, self.run.id());
        let approval = Approval {
            id: new_id(),
            operation: operation.clone(),
            instance: Some(self.instance.clone()),
            subject: Subject::Question { questions: vec![question] },
            reason: None,
            opened_at: now(),
            patterns: Vec::new(),
            sensitive: false,
        };
        let id = approval.id.clone();
        supervisor.store.update(operation, |_| vec![Event::ApprovalOpened { approval }])?;
        // The watchdog must know that it waits, and is not silent.
        wake(supervisor, operation);
        let answered = async {
            loop {
                let (answer, mut updates) = supervisor.store.read_and_follow(|tx| tx.answer(&id))?;
                match answer {
                    Some(Answer::Reply { answers }) => return Ok(answers.join("\n")),
                    Some(Answer::Deny { reason: Some(reason) }) => {
                        return Ok(format!("The operator declined: {reason}"));
                    }
                    Some(_) => return Ok("The operator declined to answer. Use your own judgement.".into()),
                    None => drop(updates.recv().await),
                }
            }
        };
        tokio::select! {
            answer = answered => answer,
            () = given_up => {
                let withdrawn = Event::ApprovalClosed { approval: id.clone(), answer: None, by: None };
                supervisor.store.update(operation, |_| vec![withdrawn])?;
                wake(supervisor, operation);
                Ok(String::new())
            }
        }
    }
}

impl Run<'_> {
    /// What its factory lets it do. `None` outside a factory. A sub-task has no more than its parent.
    pub(super) fn granted(&self) -> Result<Option<Vec<Tool>>> {
        let parent = self.operation.parent.as_ref().filter(|_| self.operation.purpose == Some(Purpose::Subtask));
        let parent = parent.map(|id| self.supervisor.store.operation(id)).transpose()?;
        Ok(parent.as_ref().unwrap_or(&self.operation).visit().map(|visit| visit.tools.clone()))
    }

    /// Nobody waits for them any more.
    pub(super) async fn drop_subtasks(&self) -> Result<()> {
        stop_all(self.supervisor, &unended(&self.latest()?, Some(Purpose::Subtask)), Halt::Cancel, true).await
    }
}
