//! Codex's app-server protocol.

use std::collections::{HashMap, HashSet};

use reeve_contracts::{Answer, MessageId, Subject};
use serde_json::{Map, Value, json};

use super::items::{describe, failure, output, questions, quota, script};
use super::usage::{Meter, Session};
use super::{NO_SANDBOX, approval_policy, initialize, mcp_server, payer, projects, request};
use crate::basics::new_id;
use crate::runtime::cli::{Cli, Failure};
use crate::runtime::converse::Protocol;
use crate::runtime::edits::relative;
use crate::runtime::turn::{Turn, items, text};
use crate::runtime::{Launch, Payer, Prompt, Report, dead_server, denial};

pub struct Server<'a> {
    cli: &'a Cli,
    launch: Launch,
    payer: Payer,
    thread: Option<String>,
    phase: Phase,
    interrupted: bool,
    /// What has been said to it that it has not taken in yet, oldest first.
    unheard: Vec<Said>,
    requests: HashMap<String, Request>,
    /// Items whose text has come in pieces.
    streamed: HashSet<String>,
    meter: Meter,
}

#[derive(PartialEq)]
enum Phase {
    Starting,
    /// In the turn with this id.
    Working(String),
    /// Its turn is over, but a question of its own still waits for a person.
    Idle,
}

struct Said {
    id: String,
    input: Vec<Value>,
    source: Source,
    sent: bool,
}

enum Source {
    Launch,
    Message(MessageId),
    /// The answer to a question, or the reason for a denial.
    Answer,
}

enum Request {
    /// Codex waits for the reply to this message.
    Waiting(Value),
    /// Codex works on, and expects the answers to these as a message.
    Aside(Vec<String>),
}

impl<'a> Server<'a> {
    pub fn new(cli: &'a Cli, launch: Launch) -> Self {
        let session = launch.session.as_deref().and_then(|session| serde_json::from_str::<Session>(session).ok());
        Self {
            cli,
            payer: Payer::default(),
            meter: session.as_ref().map(Meter::resuming).unwrap_or_default(),
            thread: session.map(|session| session.thread),
            phase: Phase::Starting,
            interrupted: false,
            unheard: vec![said(&launch.prompt, Source::Launch)],
            requests: HashMap::new(),
            streamed: HashSet::new(),
            launch,
        }
    }

    fn progress(&self, turn: &mut Turn) {
        let session = self.thread.as_ref().and_then(|thread| self.meter.session(thread));
        turn.report(Report::Progress { usage: self.meter.spent(), session });
    }

    /// A resumed thread has forgotten all of these.
    fn open_thread(&self) -> Value {
        let mut params = json!({
            "cwd": self.launch.sandbox.work().to_string_lossy(),
            "model": self.launch.spec.model,
            "developerInstructions": self.launch.spec.instructions,
            "sandbox": NO_SANDBOX,
            "approvalPolicy": approval_policy(self.launch.permissions),
            "approvalsReviewer": "user",
            "config": {"projects": projects(&self.launch)},
        });
        for server in &self.launch.kit.servers {
            params["config"][format!("mcp_servers.{}", server.name)] = mcp_server(server, self.launch.permissions);
        }
        let Some(thread) = &self.thread else { return request("thread/start", params) };
        params["threadId"] = json!(thread);
        params["excludeTurns"] = json!(true);
        request("thread/resume", params)
    }

    /// Passes on what is unheard: into the running turn, or else as a new one.
    fn speak(&mut self, turn: &mut Turn) {
        for said in self.unheard.iter_mut().filter(|said| !said.sent) {
            let mut params = json!({"threadId": self.thread, "clientUserMessageId": said.id, "input": said.input});
            match &self.phase {
                Phase::Starting => return,
                Phase::Working(id) => {
                    params["expectedTurnId"] = json!(id);
                    turn.send(request("turn/steer", params));
                }
                Phase::Idle => {
                    self.phase = Phase::Starting;
                    turn.send(request("turn/start", params));
                }
            }
            said.sent = true;
        }
    }

    fn tell(&mut self, prompt: &Prompt, source: Source, turn: &mut Turn) {
        self.unheard.push(said(prompt, source));
        self.speak(turn);
    }

    fn replied(&mut self, reply: &Value, turn: &mut Turn) {
        let result = &reply["result"];
        match text(&reply["id"]) {
            // A steer that missed its turn is said again when that turn ends.
            "turn/steer" | "turn/interrupt" => {}
            _ if reply["error"].is_object() => {
                let version = turn.version.as_deref().unwrap_or_default();
                let (method, error) = (text(&reply["id"]), text(&reply["error"]["message"]));
                turn.end(Err(self.cli.broken(format!("{} {version} refused {method}: {error}", self.cli.label))));
            }
            "initialize" => {
                turn.version = text(&result["userAgent"]).split(['/', ' ']).nth(1).map(String::from);
                turn.send(json!({"method": "initialized"}));
                turn.send(request("account/read", json!({})));
            }
            "account/read" => {
                self.payer = payer(result);
                match self.payer.account {
                    Some(_) => turn.send(self.open_thread()),
                    None => turn.end(Err(self.cli.error(Failure::Login, "it has no account or key"))),
                }
            }
            "thread/start" | "thread/resume" => {
                self.payer.model = result["model"].as_str().map(String::from);
                self.thread = result["thread"]["id"].as_str().map(String::from);
                self.phase = Phase::Idle;
                self.speak(turn);
            }
            _ => {}
        }
    }

    fn requested(&mut self, message: &Value, turn: &mut Turn) {
        let (method, params) = (text(&message["method"]), &message["params"]);
        let edits = turn.tool(text(&params["itemId"])).map(|tool| tool.edits.clone()).unwrap_or_default();
        let subject = match method {
            "item/commandExecution/requestApproval" if params["kind"].as_str().is_none_or(|kind| kind == "command") => {
                let cwd = relative(self.launch.sandbox.work(), text(&params["cwd"]));
                let command = script(text(&params["command"]));
                Subject::Command { command, cwd: Some(cwd).filter(|cwd| !cwd.is_empty()) }
            }
            "item/fileChange/requestApproval" if !edits.is_empty() => Subject::Edit { files: edits },
            "item/tool/requestUserInput" => Subject::Question { questions: questions(&params["questions"]) },
            "mcpServer/elicitation/request" => {
                Subject::Tool { name: text(&params["serverName"]).into(), input: format!("{params:#}") }
            }
            _ if method.ends_with("/requestApproval") => {
                Subject::Tool { name: method.split('/').nth(1).unwrap_or(method).into(), input: format!("{params:#}") }
            }
            _ => {
                let error = json!({"code": -32601, "message": "Reeve does not serve this request"});
                return turn.send(json!({"id": message["id"], "error": error}));
            }
        };
        self.requests.insert(message["id"].to_string(), Request::Waiting(message.clone()));
        turn.ask(message["id"].to_string(), subject, text(&params["reason"]));
    }

    fn notified(&mut self, method: &str, params: &Value, turn: &mut Turn) {
        // Sub-agents have threads of their own. Their tools and tokens count; their words and turns do not.
        let own = params["threadId"].as_str() == self.thread.as_deref();
        let (item, streaming) = (&params["item"], text(&params["itemId"]));
        match method {
            "item/started" | "item/completed" => {
                if let Some(tool) = describe(self.launch.sandbox.work(), item) {
                    let id = text(&item["id"]);
                    match turn.tool(id) {
                        Some(begun) => *begun = tool,
                        None => turn.begin_tool(id, tool),
                    }
                    if method == "item/completed" {
                        let failed = item["status"].as_str().is_some_and(|status| status != "completed");
                        let code = item["exitCode"].as_i64().and_then(|code| code.try_into().ok());
                        turn.end_tool(id, failed, &output(item), code);
                    }
                } else if own && method == "item/completed" {
                    self.completed(item, turn);
                }
            }
            "item/commandExecution/outputDelta" => turn.progressed = true,
            "thread/tokenUsage/updated" => {
                self.meter.read(text(&params["threadId"]), &params["tokenUsage"]);
                self.progress(turn);
            }
            "account/rateLimits/updated" => {
                let limits = &params["rateLimits"];
                turn.reset = quota(limits).filter(|it| it.used_percent >= 100.0).filter_map(|it| it.resets_at).max();
                turn.report_quota(quota(limits));
            }
            "serverRequest/resolved" => turn.withdraw(&params["requestId"].to_string()),
            "mcpServer/startupStatus/updated" if params["status"] == "failed" => {
                turn.warn(&dead_server(text(&params["name"])))
            }
            _ if !own => {}
            "item/agentMessage/delta" => {
                self.streamed.insert(streaming.into());
                turn.say(streaming, text(&params["delta"]));
            }
            "item/reasoning/summaryPartAdded" if self.streamed.contains(streaming) => turn.think(streaming, "\n\n"),
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                self.streamed.insert(streaming.into());
                turn.think(streaming, text(&params["delta"]));
            }
            "error" if params["willRetry"] == true => {
                let (failure, cause) = failure(&params["error"]);
                turn.retrying(self.cli, failure, cause);
            }
            "turn/started" => {
                self.phase = Phase::Working(text(&params["turn"]["id"]).into());
                self.speak(turn);
            }
            "turn/completed" => self.turn_ended(&params["turn"], turn),
            _ => {}
        }
    }

    fn completed(&mut self, item: &Value, turn: &mut Turn) {
        let id = text(&item["id"]);
        let streamed = self.streamed.remove(id);
        match text(&item["type"]) {
            "userMessage" => {
                let Some(index) = self.unheard.iter().position(|said| item["clientId"] == said.id) else { return };
                match self.unheard.remove(index).source {
                    Source::Launch => {
                        turn.ready(self.payer.clone());
                        self.progress(turn);
                    }
                    Source::Message(message) => turn.report(Report::Delivered { message }),
                    Source::Answer => {}
                }
            }
            "agentMessage" if item["questions"][0].is_object() => {
                let questions = questions(&item["questions"]);
                let texts = questions.iter().map(|question| question.text.clone()).collect();
                self.requests.insert(id.into(), Request::Aside(texts));
                turn.ask(id.into(), Subject::Question { questions }, "");
            }
            _ if streamed => {}
            "agentMessage" | "plan" => turn.say(id, text(&item["text"])),
            "reasoning" => turn.think(id, &items(&item["summary"]).map(text).collect::<Vec<_>>().join("\n\n")),
            _ => {}
        }
    }

    fn turn_ended(&mut self, ended: &Value, turn: &mut Turn) {
        self.phase = Phase::Idle;
        if self.interrupted {
            turn.reports
                .extend((ended["status"] == "completed" && self.unheard.is_empty()).then_some(Report::Finished));
            return turn.end(Ok(()));
        }
        if ended["status"] == "failed" {
            let (failure, cause) = failure(&ended["error"]);
            return turn.fail(self.cli, failure, cause);
        }
        // The prompt is never said twice, even to a version that does not confirm it.
        self.unheard.retain(|said| !matches!(said.source, Source::Launch));
        self.unheard.iter_mut().for_each(|said| said.sent = false);
        self.speak(turn);
        if self.unheard.is_empty() && !self.requests.values().any(|request| matches!(request, Request::Aside(_))) {
            turn.report(Report::Finished);
            turn.end(Ok(()));
        }
    }
}

impl Protocol for Server<'_> {
    fn start(&mut self, turn: &mut Turn) {
        turn.send(initialize());
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) {
        match (message["method"].as_str(), message["id"].is_null()) {
            (Some(method), true) => self.notified(method, &message["params"], turn),
            (Some(_), false) => self.requested(message, turn),
            (None, false) => self.replied(message, turn),
            (None, true) => {}
        }
    }

    fn say(&mut self, message: MessageId, prompt: &Prompt, turn: &mut Turn) {
        self.tell(prompt, Source::Message(message), turn);
    }

    fn answer(&mut self, request: &str, answer: Answer, turn: &mut Turn) {
        match (self.requests.remove(request), answer) {
            (Some(Request::Waiting(message)), answer) => {
                // Its replies have no room for a reason. Said first, it reaches the model with the refusal.
                if let Answer::Deny { reason: Some(reason) } = &answer {
                    self.tell(&Prompt::plain(denial(Some(reason))), Source::Answer, turn);
                }
                turn.send(json!({"id": message["id"], "result": reply(&message, &answer)}));
            }
            (Some(Request::Aside(questions)), Answer::Reply { answers }) => {
                let pairs = questions.iter().zip(answers).map(|(question, answer)| format!("> {question}\n{answer}"));
                self.tell(&Prompt::plain(pairs.collect::<Vec<_>>().join("\n\n")), Source::Answer, turn);
            }
            (Some(Request::Aside(_)), answer) => {
                let reason = if let Answer::Deny { reason } = answer { reason } else { None };
                let text = reason.unwrap_or_else(|| "I will not answer that. Use your own judgement.".into());
                self.tell(&Prompt::plain(text), Source::Answer, turn);
            }
            (None, _) => {}
        }
    }

    fn interrupt(&mut self, turn: &mut Turn) {
        self.interrupted = true;
        match &self.phase {
            Phase::Working(id) => turn.send(request("turn/interrupt", json!({"threadId": self.thread, "turnId": id}))),
            _ => turn.end(Ok(())),
        }
    }
}

fn said(prompt: &Prompt, source: Source) -> Said {
    let images = prompt.images().map(|(path, _)| json!({"type": "localImage", "path": path.to_string_lossy()}));
    let input = images.chain([json!({"type": "text", "text": prompt.text})]).collect();
    Said { id: new_id(), input, source, sent: false }
}

/// Always for this once: the supervisor remembers what is allowed for the run.
fn reply(request: &Value, answer: &Answer) -> Value {
    let (params, denied) = (&request["params"], matches!(answer, Answer::Deny { .. }));
    let decision = if denied { "decline" } else { "accept" };
    match text(&request["method"]) {
        "item/tool/requestUserInput" => {
            let answers = if let Answer::Reply { answers } = answer { answers.as_slice() } else { &[] };
            let ids = items(&params["questions"]).map(|question| text(&question["id"]).to_owned());
            json!({"answers": ids.zip(answers.iter().map(|answer| json!({"answers": [answer]}))).collect::<Map<_, _>>()})
        }
        "mcpServer/elicitation/request" => json!({"action": decision, "content": {}}),
        "item/permissions/requestApproval" if denied => json!({"permissions": {}, "scope": "turn"}),
        "item/permissions/requestApproval" => json!({"permissions": params["permissions"], "scope": "turn"}),
        _ => json!({"decision": decision}),
    }
}
