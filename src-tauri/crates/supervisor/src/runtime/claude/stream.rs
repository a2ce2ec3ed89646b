//! Claude Code's stream-json protocol.

use std::collections::HashMap;

use reeve_contracts::{Answer, MessageId, Quota, ToolKind};
use serde_json::{Map, Value, json};

use super::usage::Meter;
use super::{payer, tools};
use crate::basics::{new_id, now, to_base64};
use crate::runtime::cli::{Cli, Failure};
use crate::runtime::converse::Protocol;
use crate::runtime::turn::{Turn, items, text};
use crate::runtime::{Launch, Payer, Prompt, Report, dead_server, denial};

pub struct Stream<'a> {
    cli: &'a Cli,
    launch: Launch,
    payer: Payer,
    phase: Phase,
    /// Messages that came before the prompt could be sent.
    held: Vec<Value>,
    /// Messages that it has not begun on, by the id that it knows them by.
    queued: HashMap<String, MessageId>,
    /// The input of each tool call that waits for a person.
    requests: HashMap<String, Value>,
    /// The id of the model's latest streamed reply, and the entry that its current block goes to.
    streamed: (String, String),
    meter: Meter,
    measuring: bool,
    /// Claude Code's name for the error that ends the turn.
    error: String,
}

#[derive(PartialEq)]
enum Phase {
    Starting,
    Prompted,
    Working,
    Interrupted,
}

impl<'a> Stream<'a> {
    pub fn new(cli: &'a Cli, launch: Launch) -> Self {
        Self {
            cli,
            held: vec![user_message(&launch.prompt).1],
            launch,
            payer: Payer::default(),
            phase: Phase::Starting,
            queued: HashMap::new(),
            requests: HashMap::new(),
            streamed: Default::default(),
            meter: Meter::default(),
            measuring: false,
            error: String::new(),
        }
    }

    fn progress(&self, turn: &mut Turn) {
        turn.report(Report::Progress { usage: self.meter.spent, session: self.launch.session.clone() });
    }

    /// Called once the model has been asked, since only then is there certainly a saved conversation to resume.
    fn note_session(&mut self, message: &Value, turn: &mut Turn) {
        let session = message["session_id"].as_str().map(String::from);
        if session.is_some() && session != self.launch.session {
            self.launch.session = session;
            self.progress(turn);
        }
    }

    fn replied(&mut self, reply: &Value, turn: &mut Turn) {
        let body = &reply["response"];
        match text(&reply["request_id"]) {
            "initialize" if reply["subtype"] == "error" => {
                turn.end(Err(self.cli.error(Failure::Other, text(&reply["error"]))));
            }
            "initialize" => self.payer = payer(&body["account"], &self.launch.env),
            "before" if self.phase == Phase::Starting => {
                self.meter.start(&body["session"], self.launch.session.is_some());
                self.phase = Phase::Prompted;
                self.held.drain(..).for_each(|message| turn.send(message));
            }
            "usage" => {
                // A version that refuses is not asked again.
                self.measuring = reply["subtype"] == "error";
                self.meter.read(&body["session"]);
                self.progress(turn);
            }
            _ => {}
        }
    }

    fn requested(&mut self, id: &str, request: &Value, turn: &mut Turn) {
        if request["subtype"] != "can_use_tool" {
            let refusal = json!({"subtype": "error", "request_id": id, "error": "Reeve does not serve this request"});
            return turn.send(json!({"type": "control_response", "response": refusal}));
        }
        let input = &request["input"];
        let subject = tools::subject(self.launch.sandbox.work(), text(&request["tool_name"]), input);
        turn.ask(id.into(), subject, text(&input["description"]));
        self.requests.insert(id.into(), input.clone());
    }

    fn system(&mut self, message: &Value, turn: &mut Turn) {
        match text(&message["subtype"]) {
            "init" if self.phase == Phase::Prompted => {
                self.phase = Phase::Working;
                for server in items(&message["mcp_servers"]).filter(|server| server["status"] == "failed") {
                    turn.warn(&dead_server(text(&server["name"])));
                }
                turn.version = message["claude_code_version"].as_str().map(String::from);
                turn.ready(Payer { model: message["model"].as_str().map(String::from), ..self.payer.clone() });
                self.progress(turn);
            }
            "api_retry" => {
                self.note_session(message, turn);
                let (status, error) = (message["error_status"].as_u64(), text(&message["error"]).replace('_', " "));
                let cause = status.map_or("no answer from the API".into(), |status| format!("HTTP {status}, {error}"));
                turn.reset = message["retry_delay_ms"].as_f64().map(|delay| now().saturating_add(delay as u64));
                turn.retrying(self.cli, Failure::of_status(status), &cause);
            }
            _ => {}
        }
    }

    fn stream_event(&mut self, message: &Value, turn: &mut Turn) {
        let (event, own) = (&message["event"], message["parent_tool_use_id"].is_null());
        match text(&event["type"]) {
            "message_start" if own => {
                self.streamed.0 = text(&event["message"]["id"]).into();
                self.note_session(message, turn);
            }
            "content_block_start" if own => self.streamed.1 = new_id(),
            "content_block_delta" if own => block(&self.streamed.1, &event["delta"], turn),
            "message_stop" => self.measure(turn),
            _ => {}
        }
    }

    fn measure(&mut self, turn: &mut Turn) {
        if !std::mem::replace(&mut self.measuring, true) {
            turn.send(usage_request("usage"));
        }
    }

    fn assistant(&mut self, message: &Value, turn: &mut Turn) {
        // Its text is Claude Code's own, and comes again in the result.
        if let Some(error) = message["error"].as_str() {
            self.note_session(message, turn);
            return self.error = error.into();
        }
        let own = message["parent_tool_use_id"].is_null();
        for content in items(&message["message"]["content"]) {
            if content["type"] == "tool_use" {
                let tool = tools::describe(self.launch.sandbox.work(), text(&content["name"]), &content["input"]);
                turn.begin_tool(text(&content["id"]), tool);
            } else if own && message["message"]["id"] != self.streamed.0 {
                block(&new_id::<String>(), content, turn);
            }
        }
    }

    fn tool_results(&mut self, message: &Value, turn: &mut Turn) {
        for result in items(&message["message"]["content"]).filter(|content| content["type"] == "tool_result") {
            let (id, failed) = (text(&result["tool_use_id"]), result["is_error"] == true);
            let Some(tool) = turn.tool(id) else { continue };
            let (mut output, mut exit_code) = tools::output(result);
            if !failed && let Some(edit) = tool.edits.first_mut() {
                edit.diff = tools::applied(&message["tool_use_result"]).unwrap_or_else(|| edit.diff.clone());
                output.clear();
            } else if !failed && tool.kind == ToolKind::Command {
                exit_code = Some(0);
            }
            turn.end_tool(id, failed, &output, exit_code);
        }
        // A sub-agent's model calls send no stream events.
        if !message["parent_tool_use_id"].is_null() {
            self.measure(turn);
        }
    }

    fn result(&mut self, result: &Value, turn: &mut Turn) {
        self.meter.read(result);
        self.progress(turn);
        // API failures have the subtype `success`; the flag is what counts.
        if result["is_error"] == true || result["subtype"] != "success" {
            let failure = match self.error.as_str() {
                "authentication_failed" => Failure::Login,
                "rate_limit" => Failure::Limit,
                "billing_error" => Failure::Credit,
                _ => Failure::of_status(result["api_error_status"].as_u64()),
            };
            let reasons = [&result["result"], &result["errors"][0], &result["subtype"]];
            turn.fail(self.cli, failure, reasons.into_iter().find_map(Value::as_str).unwrap_or_default());
        } else if self.queued.is_empty() || self.phase == Phase::Interrupted {
            // Otherwise a message came too late to join this turn, and gets one of its own.
            turn.reports.extend(self.queued.is_empty().then_some(Report::Finished));
            turn.end(Ok(()));
        }
    }
}

impl Protocol for Stream<'_> {
    fn start(&mut self, turn: &mut Turn) {
        let instructions = &self.launch.spec.instructions;
        turn.send(request("initialize", json!({"subtype": "initialize", "appendSystemPrompt": instructions})));
        turn.send(usage_request("before"));
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) {
        match text(&message["type"]) {
            "control_response" => self.replied(&message["response"], turn),
            "control_request" => self.requested(text(&message["request_id"]), &message["request"], turn),
            "control_cancel_request" => turn.withdraw(text(&message["request_id"])),
            "command_lifecycle" if message["state"] == "started" => {
                if let Some(message) = self.queued.remove(text(&message["command_uuid"])) {
                    turn.report(Report::Delivered { message });
                }
            }
            "system" => self.system(message, turn),
            "stream_event" => self.stream_event(message, turn),
            "assistant" => self.assistant(message, turn),
            "user" => self.tool_results(message, turn),
            "rate_limit_event" => quota(&message["rate_limit_info"], turn),
            "tool_progress" => turn.progressed = true,
            "result" => self.result(message, turn),
            _ => {}
        }
    }

    fn say(&mut self, message: MessageId, prompt: &Prompt, turn: &mut Turn) {
        let (id, said) = user_message(prompt);
        self.queued.insert(id, message);
        if self.phase == Phase::Starting { self.held.push(said) } else { turn.send(said) }
    }

    fn answer(&mut self, request: &str, answer: Answer, turn: &mut Turn) {
        let Some(mut input) = self.requests.remove(request) else { return };
        if let (Answer::Reply { answers }, true) = (&answer, input.is_object()) {
            let asked = items(&input["questions"]).map(|question| text(&question["question"]).to_owned());
            input["answers"] = asked.zip(answers.iter().map(|answer| json!(answer))).collect::<Map<_, _>>().into();
        }
        let response = match answer {
            Answer::Deny { reason } => json!({"behavior": "deny", "message": denial(reason.as_deref())}),
            _ => json!({"behavior": "allow", "updatedInput": input}),
        };
        let response = json!({"subtype": "success", "request_id": request, "response": response});
        turn.send(json!({"type": "control_response", "response": response}));
    }

    fn interrupt(&mut self, turn: &mut Turn) {
        match std::mem::replace(&mut self.phase, Phase::Interrupted) {
            Phase::Starting => turn.end(Ok(())),
            // What is queued stays in the outbox, for the next instance.
            _ => turn.send(request("interrupt", json!({"subtype": "interrupt", "cancel_queued": true}))),
        }
    }
}

/// Only a subscription has one.
fn quota(info: &Value, turn: &mut Turn) {
    let time = |seconds: &Value| seconds.as_u64().map(|seconds| seconds.saturating_mul(1000));
    turn.reset = time(&info["resetsAt"]).filter(|_| info["status"] == "rejected");
    let window = |(name, window): (&String, &Value)| {
        let window_name = name.replace("five_hour", "5 hours").replace("seven_day", "7 days").replace('_', " ");
        let used_percent = (window["utilization"].as_f64()? * 100.0).round();
        Some(Quota { window: window_name, used_percent, resets_at: time(&window["resetsAt"]) })
    };
    turn.report_quota(info["unifiedWindows"].as_object().into_iter().flatten().filter_map(window));
}

/// A whole block and a piece of one keep their text under the same names.
fn block(id: &str, content: &Value, turn: &mut Turn) {
    turn.say(id, text(&content["text"]));
    turn.think(id, text(&content["thinking"]));
}

fn request(id: &str, request: Value) -> Value {
    json!({"type": "control_request", "request_id": id, "request": request})
}

fn usage_request(id: &str) -> Value {
    request(id, json!({"subtype": "get_usage", "skip_behaviors": true}))
}

fn user_message(prompt: &Prompt) -> (String, Value) {
    let images = prompt.images().filter_map(|(path, media_type)| {
        let source = json!({"type": "base64", "media_type": media_type, "data": to_base64(std::fs::read(path).ok()?)});
        Some(json!({"type": "image", "source": source}))
    });
    let content: Vec<_> = images.chain([json!({"type": "text", "text": prompt.text})]).collect();
    let id = uuid::Uuid::new_v4().to_string();
    (id.clone(), json!({"type": "user", "uuid": id, "message": {"role": "user", "content": content}}))
}
