//! The runtime that plays a script. Its words are fixed; its edits and commands are real, and confined.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use reeve_contracts::{
    Answer, ApiError, Capabilities, EntryBody, ErrorCode, Level, Result, RuntimeInfo, Sender, Subject, ToolKind,
    ToolStatus, Usage,
};
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::scripts::{ALL, Script, Step};
use crate::basics::{new_id, tail};
use crate::handoff;
use crate::process::{self, Env, Spec};
use crate::runtime::edits::{between, read_within};
use crate::runtime::turn::Tool;
use crate::runtime::{Control, Controls, Launch, Payer, Report, Reports, Runtime, always_ready};

/// Slow enough to follow.
const WORD: Duration = Duration::from_millis(35);
const PAUSE: Duration = Duration::from_millis(600);
const COMMAND_LIMIT: Duration = Duration::from_secs(120);

const LABEL: &str = "This demo agent follows a script and uses no model. Its edits and commands are real.";
const CANNOT: &str = "I am a scripted demo agent, so I cannot read or act on messages. For that, start a run with \
                      a real agent; it can work in this repository too.";

pub struct Scripted;

#[async_trait]
impl Runtime for Scripted {
    fn name(&self) -> &'static str {
        "demo"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { steer: true, resume: true, permissions: true, reports_cost: true, ..Capabilities::default() }
    }

    async fn discover(&self, _: &Env) -> RuntimeInfo {
        always_ready(self, "Scripted demo agent")
    }

    async fn run(&self, launch: Launch, mut controls: Controls, reports: Reports) -> Result<()> {
        if launch.env.find("python3").is_none() {
            let error = ApiError::new(ErrorCode::RuntimeNotInstalled, "The demo's sample project needs Python 3");
            return Err(error.hint("Install it: `sudo apt install python3`."));
        }
        let (answers, answered) = mpsc::unbounded_channel();
        let player = Player { launch, reports };
        let listening = async {
            loop {
                match controls.recv().await {
                    Some(Control::Answer { answer, .. }) => drop(answers.send(answer)),
                    Some(Control::Say { message, .. }) => {
                        player.report(Report::Delivered { message }).await;
                        player.report(Report::Entry(said(new_id(), CANNOT.into()))).await;
                    }
                    Some(Control::Thawed) => {}
                    Some(Control::Halt(_)) | None => return,
                }
            }
        };
        tokio::select! {
            played = player.play(answered) => played,
            () = listening => Ok(()),
        }
    }
}

struct Player {
    launch: Launch,
    reports: Reports,
}

impl Player {
    /// The session is the script's number and that of its next step.
    async fn play(&self, mut answers: mpsc::UnboundedReceiver<Answer>) -> Result<()> {
        self.report(Report::Ready {
            version: None,
            payer: Payer { account: Some("None: it is scripted".into()), ..Payer::default() },
        })
        .await;
        let resumed = self.launch.session.as_deref().and_then(|session| serde_json::from_str(session).ok());
        let is_its = |it: &Script| {
            self.launch.prompt.text.contains(it.objective) && it.role == self.launch.env.get(handoff::ROLE)
        };
        let begun = ALL.iter().position(is_its);
        let (script, first): (usize, usize) = resumed.unwrap_or((begun.unwrap_or(ALL.len()), 0));
        let steps = ALL.get(script).and_then(|script| script.steps.get(first..)).unwrap_or_default();
        self.reached(script, first).await;
        if steps.is_empty() {
            self.stream(CANNOT, said).await;
            return self.hand_off(r#"{"outcome": "done", "summary": "My script has nothing more to add."}"#);
        }
        let text = if first == 0 { LABEL } else { "The script goes on from where it stopped, whatever it was told." };
        self.report(Report::Entry(EntryBody::Notice { level: Level::Info, text: text.into() })).await;

        for (step, next) in steps.iter().zip(first + 1..) {
            sleep(PAUSE).await;
            self.take(step, &mut answers).await?;
            self.reached(script, next).await;
            if matches!(step, Step::EndTurn | Step::HandOff(_)) {
                break;
            }
        }
        Ok(())
    }

    async fn take(&self, step: &Step, answers: &mut mpsc::UnboundedReceiver<Answer>) -> Result<()> {
        match *step {
            Step::Say(text) => self.stream(text, said).await,
            Step::Think(text) => self.stream(text, |id, text| EntryBody::Thinking { id, text }).await,
            Step::Read(path) => {
                let cat = Spec::confined("cat", &self.launch.sandbox, &self.launch.env).args([path]);
                self.call(Tool::new(ToolKind::Read, "Read", path), cat, "").await?;
            }
            Step::Edit { path, old, new } => self.edit(path, old, new).await?,
            Step::Passes(command) | Step::Fails(command) => {
                if self.shell(command).await? != matches!(step, Step::Passes(_)) {
                    return Err(off_script(format!("`{command}` did not end as the script expects")));
                }
            }
            Step::Ask { command, why, allowed, denied } => {
                let subject = Subject::Command { command: command.into(), cwd: None };
                self.report(Report::Ask { request: new_id(), subject, reason: Some(why.into()), sensitive: false })
                    .await;
                let refused = matches!(answers.recv().await, Some(Answer::Deny { .. }) | None);
                if !refused {
                    self.shell(command).await?;
                }
                self.stream(if refused { denied } else { allowed }, said).await;
            }
            Step::HandOff(report) => self.hand_off(report)?,
            Step::EndTurn => {}
        }
        Ok(())
    }

    /// Only a role must report.
    fn hand_off(&self, report: &str) -> Result<()> {
        let file = self.launch.env.get(handoff::ROLE).and(self.launch.env.get(handoff::VARIABLE));
        Ok(file.map_or(Ok(()), |file| crate::folders::write_atomically(file.as_ref(), report.as_bytes()))?)
    }

    async fn edit(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let before = read_within(self.launch.sandbox.work(), Path::new(path)).unwrap_or_default();
        // An interrupted turn may have got this far already.
        if before.contains(new) {
            return Ok(());
        }
        let after = before.replacen(old, new, 1);
        let write = Spec::shell(r#"cat > "$0""#, &self.launch.sandbox, &self.launch.env).args([path]);
        let tool = Tool::edit("Edit", vec![between(path.into(), &before, &after)]);
        if after == before || !self.call(tool, write, &after).await? {
            return Err(off_script(format!("{path} is not as the script expects")));
        }
        Ok(())
    }

    async fn shell(&self, command: &str) -> Result<bool> {
        let spec = Spec::shell(command, &self.launch.sandbox, &self.launch.env);
        self.call(Tool::new(ToolKind::Command, "Shell", command), spec, "").await
    }

    /// Says whether it succeeded. The call shows only once it is over, so a halt leaves none looking as if it ran.
    async fn call(&self, tool: Tool, spec: Spec, input: &str) -> Result<bool> {
        let output = process::output(spec, input.into(), COMMAND_LIMIT).await?;
        let status = if output.code == 0 { ToolStatus::Done } else { ToolStatus::Failed };
        let printed = tail(&[output.stdout, output.stderr].concat(), 8000);
        let code = (tool.kind == ToolKind::Command).then_some(output.code);
        self.report(tool.entry(&new_id::<String>(), status, &printed, code)).await;
        Ok(output.code == 0)
    }

    async fn stream(&self, text: &str, entry: fn(String, String) -> EntryBody) {
        let id: String = new_id();
        for word in text.split_inclusive(' ') {
            self.report(Report::Entry(entry(id.clone(), word.into()))).await;
            sleep(WORD).await;
        }
    }

    async fn reached(&self, script: usize, step: usize) {
        let usage = Usage { cost_usd: Some(0.0), ..Usage::default() };
        self.report(Report::Progress { usage, session: Some(format!("[{script},{step}]")) }).await;
    }

    async fn report(&self, report: Report) {
        let _ = self.reports.send(report).await;
    }
}

fn said(id: String, text: String) -> EntryBody {
    EntryBody::Message { id, from: Sender::Agent, text, attachments: Vec::new() }
}

fn off_script(message: String) -> ApiError {
    ApiError::new(ErrorCode::AgentFailed, message)
        .hint("A scripted agent cannot adapt to other edits. `reeve demo` starts afresh, in a new sample repository.")
}
