//! Narrates the demo's runs to their end. With nobody at the terminal, it decides in their place and says so.

use std::collections::HashMap;

use reeve_contracts::commands::{AnswerApproval, ApproveOperation, GetPatch, Land, StartDemo};
use reeve_contracts::{Answer, Approval, Decision, Operation, OperationId, Result, Status, Subject, Verdict};

use crate::exit::{self, Exit};
use crate::input;
use crate::live::Live;
use crate::progress::Progress;
use crate::prompt::Prompt;
use crate::session::Session;
use crate::view::text::{bold, count, dim, green, indent, line, red, table, yellow};
use crate::view::{self, short};

pub async fn demo(session: &Session) -> Result<Exit> {
    let demo = session.client.call(StartDemo {}).await?;
    let path = line(&demo.workspace.path);
    session.note(&view::sections([
        format!(
            "{} are about to work on a sample repository.\nTheir words are scripted. The bugs, worktrees, sandbox, checks and landings are real.",
            bold(count(demo.operations.len(), "scripted agent"))
        ),
        overview(&demo.operations) + "\n",
    ]));
    let mut narrator = Narrator {
        session,
        live: Live::follow(session, demo.operations),
        progress: Progress::new(session),
        prompt: Prompt::possible(session).then(Prompt::default),
        told: HashMap::new(),
        offered: Vec::new(),
    };
    tokio::select! {
        outcome = narrator.narrate() => outcome?,
        Ok(()) = tokio::signal::ctrl_c() => {}
    }
    narrator.progress.clear();
    let operations = narrator.live.look(|state| state.operations.clone());
    session.note("");
    session.print(&operations, |operations| {
        let landed = operations.iter().filter(|it| it.status == Status::Landed).count();
        let first = operations.first().map(|it| short(it.id.as_str())).unwrap_or_default();
        let mut steps = vec![
            (format!("logs {first}"), "read what an agent did"),
            ("doctor".into(), "see which real agents are ready"),
            ("init".into(), "in a repository of yours, find its checks"),
            ("run OBJECTIVE".into(), "put a real agent to work there"),
        ];
        if operations.iter().any(|it| !it.status.is_ended()) {
            steps.insert(0, ("inbox --all".into(), "see what still waits for you"));
        }
        let result = format!("{landed} of {} landed in {path}", count(operations.len(), "change"));
        view::sections([bold(result), overview(operations), view::next(&steps)])
    })?;
    // Turning a change down is no failure of the demo's.
    let exits = operations.iter().map(Exit::of).filter(|exit| narrator.prompt.is_none() || *exit != Exit::NeedsYou);
    Ok(exits.fold(Exit::Done, Exit::and))
}

fn overview(operations: &[Operation]) -> String {
    let row =
        |it: &Operation| vec![format!("  {}", bold(short(it.id.as_str()))), view::status(it.status), line(&it.title)];
    table(&operations.iter().map(row).collect::<Vec<_>>())
}

struct Narrator<'a> {
    session: &'a Session,
    live: Live,
    progress: Progress,
    prompt: Option<Prompt>,
    /// The last thing said about each run.
    told: HashMap<OperationId, String>,
    /// The runs whose landing has been put to the person, and the approvals that they left for later.
    offered: Vec<String>,
}

impl Narrator<'_> {
    async fn narrate(&mut self) -> Result<()> {
        loop {
            let operations = self.live.look(|state| state.operations.clone());
            operations.iter().for_each(|operation| self.tell(operation));
            let fresh = |id: &str| !self.offered.iter().any(|offered| offered == id);
            let blocked = operations.iter().filter(|it| it.status == Status::Blocked);
            let asked = blocked.flat_map(|it| &it.approvals).find(|it| fresh(it.id.as_str()));
            let moving = operations.iter().filter(|it| it.status.is_moving()).count();
            let reviewed = operations.iter().find(|it| it.status == Status::Review && fresh(it.id.as_str()));
            if let Some(approval) = asked {
                self.answer(approval).await?;
            } else if moving > 0 {
                self.progress.now(format!("{} at work", count(moving, "run")));
                self.live.changed().await?;
            } else if let Some(operation) = reviewed {
                self.review(operation).await?;
            } else {
                return Ok(());
            }
        }
    }

    fn tell(&mut self, operation: &Operation) {
        let change = operation.change().cloned().unwrap_or_default();
        let target = line(&operation.target);
        let news = match operation.status {
            Status::Queued => return,
            Status::Running if operation.round > 0 => format!("{}; the agent is repairing it", red("a check failed")),
            Status::Running => "working in its own worktree".into(),
            Status::Blocked => yellow("needs you"),
            Status::Landing => format!("landing; checked again if {target} has moved"),
            Status::Verifying => format!("{}; checking it on {target}", view::stat(change.stat)),
            Status::Landed => {
                format!("{} on {target} as {}", green("landed"), change.landed.unwrap_or_default().short())
            }
            _ => {
                let why = operation.failure.as_ref().map(|it| format!("\n{}", view::error(it))).unwrap_or_default();
                view::operation::standing(operation) + &why
            }
        };
        if self.told.insert(operation.id.clone(), news.clone()).as_ref() != Some(&news) {
            let title = line(&operation.title);
            let title = console::pad_str(&title, 32, console::Alignment::Left, Some("…"));
            self.progress.lines(&[format!("{}  {news}", dim(title))]);
        }
    }

    async fn answer(&mut self, approval: &Approval) -> Result<()> {
        self.progress.clear();
        if let Some(prompt) = &mut self.prompt {
            if !prompt.settle(self.session, &mut self.live, approval).await? {
                self.offered.push(approval.id.to_string());
            }
            self.session.note("");
            return Ok(());
        }
        let (answer, deed) = match &approval.subject {
            Subject::Question { questions } => {
                let answers = questions.iter().map(|it| it.options.first().cloned().unwrap_or("You decide.".into()));
                (Answer::Reply { answers: answers.collect() }, "gives the first answer")
            }
            _ => (Answer::Allow, "allows it"),
        };
        self.session.note(&format!("\n{}\n{}\n", view::approval::details(approval), on_your_behalf(deed)));
        self.live.offer(self.session.client.call(AnswerApproval { approval: approval.id.clone(), answer }).await?);
        Ok(())
    }

    async fn review(&mut self, operation: &Operation) -> Result<()> {
        self.offered.push(operation.id.to_string());
        let may_land = exit::may_land(operation);
        let approvable = |it: &&Verdict| !matches!(it.decision, Decision::Reject | Decision::SandboxOnly);
        let Some(verdict) = operation.verdict.as_ref().filter(approvable) else { return Ok(()) };
        self.progress.clear();
        let (client, id) = (&self.session.client, operation.id.clone());
        let patch = input::decode(&client.call(GetPatch { operation: id.clone() }).await?.data)?;
        let mut evidence = vec![view::patch(&String::from_utf8_lossy(&patch)), String::new()];
        evidence.extend(verdict.checks.iter().map(view::check).chain([view::verdict::brief(verdict)]));
        self.session.note(&format!(
            "\n{}\n{}",
            view::operation::headline(operation),
            indent(&evidence.join("\n"), "    ")
        ));
        let (question, deed) =
            if may_land { ("Land it?", "lands it") } else { ("Approve and land it?", "approves and lands it") };
        match &mut self.prompt {
            Some(prompt) => {
                if !prompt.confirm(question, may_land).await {
                    return Ok(());
                }
            }
            None => self.session.note(&on_your_behalf(deed)),
        }
        let checkpoint = Some(verdict.checkpoint.clone());
        self.live.offer(if may_land {
            client.call(Land { operation: id, checkpoint, draft: None }).await?
        } else {
            let land = Some(true);
            client
                .call(ApproveOperation {
                    operation: id,
                    checkpoint,
                    override_reason: None,
                    promote: None,
                    land,
                    draft: None,
                })
                .await?
        });
        Ok(())
    }
}

fn on_your_behalf(deed: &str) -> String {
    dim(format!("Nobody is at the terminal, so the demo {deed} on your behalf."))
}
