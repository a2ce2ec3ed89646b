//! The Agent Client Protocol. Where agents differ, their manifests say so.

mod errors;
mod own;
mod servers;
mod tools;
mod usage;

use std::collections::{HashMap, VecDeque};

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1 as wire;
use reeve_contracts::{Answer, Capabilities, McpServer, MessageId, Subject};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::own::{Own, own_error};
use self::tools::Calls;
use self::usage::{Meter, Session};
use super::cli::{Cli, Failure};
use super::converse::Protocol;
use super::launch::ReportServer;
use super::manifest::Quirks;
use super::turn::{Turn, items, text};
use super::{Launch, Payer, Prompt, Report, denial};
use crate::basics::{digest, new_id, to_base64};
use crate::handoff::SERVER;

const PROMPT: &str = "session/prompt";
const MAX_REQUESTS: usize = 64;

/// What a manifest has settled for one instance.
pub struct Terms<'a> {
    pub cli: &'a Cli,
    pub quirks: &'a Quirks,
    pub can: Capabilities,
    pub server: Option<ReportServer>,
    /// The profile's.
    pub servers: Vec<McpServer>,
    /// Whether the instructions go into the prompt, having no other way there.
    pub instructs: bool,
    /// The model to choose through the protocol.
    pub model: Option<String>,
    /// The way to log in, should it ask.
    pub method: Option<String>,
    pub payer: Payer,
    /// Only for the built-in agent.
    pub own: Option<Own>,
}

pub struct Client<'a> {
    terms: Terms<'a>,
    launch: Launch,
    offers: wire::AgentCapabilities,
    session: Session,
    phase: Phase,
    interrupted: bool,
    /// The method of each request that awaits its reply.
    sent: HashMap<u64, &'static str>,
    numbered: u64,
    /// What has yet to be said, oldest first. Each is a person's message, or the reason for a denial.
    unsaid: VecDeque<(Prompt, Option<MessageId>)>,
    /// The JSON-RPC id and the options of each request that waits for a person. A question has none.
    requests: HashMap<String, (Value, Option<Vec<wire::PermissionOption>>)>,
    denied: bool,
    /// The entry that text is streaming to, and the agent's own id for that message.
    streaming: Option<(String, Option<wire::MessageId>)>,
    calls: Calls<'a>,
    meter: Meter<'a>,
}

#[derive(PartialEq, PartialOrd)]
enum Phase {
    /// Whatever it reports now is the replay of an earlier conversation.
    Starting,
    Prompted,
    /// The model has answered, so there is a conversation to come back to.
    Working,
}

impl<'a> Client<'a> {
    pub fn new(terms: Terms<'a>, launch: Launch) -> Self {
        let session: Session =
            launch.session.as_deref().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        Self {
            meter: Meter::new(terms.quirks, &session),
            calls: Calls::new(launch.sandbox.work(), terms.quirks),
            terms,
            launch,
            offers: wire::AgentCapabilities::default(),
            session,
            phase: Phase::Starting,
            interrupted: false,
            sent: HashMap::new(),
            numbered: 0,
            unsaid: VecDeque::new(),
            requests: HashMap::new(),
            denied: false,
            streaming: None,
        }
    }

    fn request(&mut self, method: &'static str, params: impl Serialize, turn: &mut Turn) {
        self.numbered += 1;
        self.sent.insert(self.numbered, method);
        let params = serde_json::to_value(params).unwrap_or_default();
        turn.send(json!({"jsonrpc": "2.0", "id": self.numbered, "method": method, "params": params}));
    }

    fn is_prompting(&self) -> bool {
        self.sent.values().any(|method| *method == PROMPT)
    }

    fn open_session(&mut self, turn: &mut Turn) {
        let server = |(program, args): &ReportServer| {
            wire::McpServer::Stdio(wire::McpServerStdio::new(SERVER, program).args(args.to_vec()))
        };
        let (mut servers, work) = (Vec::from_iter(self.terms.server.iter().map(server)), self.launch.sandbox.work());
        for server in &self.terms.servers {
            match servers::on_the_wire(server, &self.offers) {
                Some(server) => servers.push(server),
                None => turn.warn(&format!(
                    "{} takes no MCP server at a URL, so it lacks {}.",
                    self.terms.cli.label, server.name
                )),
            }
        }
        match self.session.id.clone() {
            id if id.is_empty() => {
                self.request("session/new", wire::NewSessionRequest::new(work).mcp_servers(servers), turn)
            }
            id => self.request("session/load", wire::LoadSessionRequest::new(id, work).mcp_servers(servers), turn),
        }
    }

    fn opened(&mut self, result: &Value, turn: &mut Turn) {
        let option = items(&result["configOptions"]).find(|option| option["category"] == "model");
        let current = option.map_or(&result["models"]["currentModelId"], |option| &option["currentValue"]).as_str();
        // The built-in agent's may be an alias.
        let asked_for = self.launch.spec.model.clone().filter(|_| self.terms.own.is_none());
        self.terms.payer.model = asked_for.or(current.map(String::from));
        let session = self.session.id.clone();
        match (self.terms.model.take().filter(|model| Some(model.as_str()) != current), option) {
            (None, _) => self.begin(turn),
            (Some(model), Some(option)) => {
                let params = json!({"sessionId": session, "configId": option["id"], "value": model});
                self.request("session/set_config_option", params, turn);
            }
            // As the protocol had it before it had options.
            (Some(model), None) => {
                self.request("session/set_model", json!({"sessionId": session, "modelId": model}), turn)
            }
        }
    }

    fn begin(&mut self, turn: &mut Turn) {
        (self.phase, turn.progressed) = (Phase::Prompted, true);
        let instructions = &self.launch.spec.instructions;
        let is_news = std::mem::replace(&mut self.session.instructed, digest(instructions)) != self.session.instructed;
        let preamble =
            (self.terms.instructs && is_news).then(|| format!("<instructions>\n{instructions}\n</instructions>\n\n"));
        let prompt = std::mem::replace(&mut self.launch.prompt, Prompt::plain(""));
        self.prompt(preamble, &prompt, turn);
    }

    fn prompt(&mut self, preamble: Option<String>, prompt: &Prompt, turn: &mut Turn) {
        let images = prompt.images().filter(|_| self.offers.prompt_capabilities.image).filter_map(|(path, kind)| {
            Some(wire::ContentBlock::Image(wire::ImageContent::new(to_base64(std::fs::read(path).ok()?), kind)))
        });
        // An agent takes such a beginning for one of its own commands, and may then do nothing at all.
        let preamble =
            preamble.or(prompt.text.trim_start().starts_with(['/', '$']).then(|| "The user says:\n\n".into()));
        let texts = preamble.into_iter().chain([prompt.text.clone()]);
        let blocks = texts.map(|text| wire::ContentBlock::Text(wire::TextContent::new(text))).chain(images).collect();
        self.request(PROMPT, wire::PromptRequest::new(self.session.id.clone(), blocks), turn);
    }

    /// An agent that cannot be steered would drop its turn for a new prompt, so what it is told waits for the end.
    fn speak(&mut self, turn: &mut Turn) {
        while self.phase == Phase::Working
            && !self.interrupted
            && (self.terms.can.steer || !self.is_prompting())
            && let Some((prompt, message)) = self.unsaid.pop_front()
        {
            self.prompt(None, &prompt, turn);
            message.into_iter().for_each(|message| turn.report(Report::Delivered { message }));
        }
    }

    /// An agent may forget a prompt that the model never answered. Until it has, the next instance must say it again.
    fn heard(&mut self, turn: &mut Turn) {
        if self.phase == Phase::Prompted {
            self.phase = Phase::Working;
            turn.ready(self.terms.payer.clone());
            self.progress(turn);
            self.speak(turn);
        }
    }

    fn progress(&self, turn: &mut Turn) {
        let session = Session { counted: self.meter.counted(), ..self.session.clone() };
        let session =
            serde_json::to_string(&session).ok().filter(|_| self.terms.can.resume && self.offers.load_session);
        turn.report(Report::Progress { usage: self.meter.spent(), session });
    }

    fn replied(&mut self, reply: &Value, turn: &mut Turn) {
        let Some(method) = reply["id"].as_u64().and_then(|id| self.sent.remove(&id)) else { return };
        let (cli, result) = (self.terms.cli, &reply["result"]);
        if reply["error"].is_object() {
            return self.refused(method, &reply["error"], turn);
        }
        match method {
            "initialize" => match wire::InitializeResponse::deserialize(result) {
                Ok(agent) if agent.protocol_version == ProtocolVersion::V1 => {
                    turn.version = Some(agent.agent_info.map_or("unknown".into(), |info| info.version));
                    self.offers = agent.agent_capabilities;
                    self.open_session(turn);
                }
                _ => {
                    let (label, version) = (cli.label, &result["protocolVersion"]);
                    turn.end(Err(cli.broken(format!("{label} speaks version {version} of ACP, and Reeve speaks 1"))));
                }
            },
            "authenticate" => self.open_session(turn),
            "session/new" if text(&result["sessionId"]).is_empty() => {
                turn.end(Err(cli.broken(format!("{} answered session/new with no sessionId", cli.label))));
            }
            "session/new" => {
                self.session.id = text(&result["sessionId"]).into();
                self.opened(result, turn);
            }
            "session/load" => self.opened(result, turn),
            PROMPT => self.stopped(result, turn),
            _ => self.begin(turn),
        }
    }

    fn refused(&mut self, method: &str, error: &Value, turn: &mut Turn) {
        if self.terms.own.is_some() {
            let (failure, refusal) = own_error(self.terms.cli, error);
            turn.reset = error["data"]["resetAt"].as_u64();
            return turn.fail_with(failure, refusal);
        }
        let (cli, (failure, cause)) = (self.terms.cli, errors::of_reply(self.terms.quirks, error));
        match (failure, self.terms.method.take()) {
            (Failure::Login, Some(id)) if self.phase == Phase::Starting => {
                self.request("authenticate", wire::AuthenticateRequest::new(id), turn);
            }
            (Failure::Other, _) if method.starts_with("session/set_") => {
                let model = self.launch.spec.model.as_deref().unwrap_or_default();
                let error = cli.error(failure, &format!("it cannot use the model {model}: {cause}"));
                turn.end(Err(error.hint("Choose another with `reeve profile edit PROFILE --model NAME`.")));
            }
            (Failure::Other, _) if method != PROMPT => {
                turn.end(Err(cli.broken(format!("{} refused {method}: {cause}", cli.label))));
            }
            _ => turn.fail(cli, failure, &cause),
        }
    }

    fn stopped(&mut self, result: &Value, turn: &mut Turn) {
        let reason = text(&result["stopReason"]);
        if reason != "cancelled" {
            self.heard(turn);
        }
        self.streaming = None;
        if self.phase == Phase::Working {
            self.meter.read_reply(&result["usage"], !self.is_prompting() && self.terms.own.is_none());
            self.progress(turn);
        }
        if self.is_prompting() {
            return;
        }
        let cause = match reason {
            "end_turn" if self.unsaid.is_empty() => {
                turn.report(Report::Finished);
                return turn.end(Ok(()));
            }
            _ if self.interrupted => return turn.end(Ok(())),
            "end_turn" => return self.speak(turn),
            // Some agents give up their turn on a denial.
            "cancelled" if std::mem::take(&mut self.denied) => {
                if self.unsaid.is_empty() {
                    self.unsaid.push_back((Prompt::plain(denial(None)), None));
                }
                return self.speak(turn);
            }
            "max_tokens" => "the model ran out of tokens".into(),
            "max_turn_requests" => "it reached its own limit of model calls, or found itself in a loop".into(),
            "refusal" => "the model refused to go on".into(),
            other => format!("it ended its turn unasked, as {other:?}"),
        };
        turn.fail(self.terms.cli, Failure::Other, &cause);
    }

    fn requested(&mut self, message: &Value, turn: &mut Turn) {
        let id = &message["id"];
        let refuse = |error: wire::Error| json!({"jsonrpc": "2.0", "id": id, "error": error});
        if message["method"] == "_reeve/ask" && self.terms.own.is_some() && self.requests.len() < MAX_REQUESTS {
            self.heard(turn);
            self.requests.insert(id.to_string(), (id.clone(), None));
            return turn.ask(id.to_string(), Subject::Question { questions: own::questions(&message["params"]) }, "");
        }
        // The agent reads, writes and runs for itself, inside the sandbox. The supervisor would do it outside.
        if message["method"] != "session/request_permission" {
            return turn.send(refuse(wire::Error::method_not_found()));
        }
        let Ok(request) = wire::RequestPermissionRequest::deserialize(&message["params"]) else {
            return turn.send(refuse(wire::Error::invalid_params()));
        };
        if self.interrupted || self.requests.len() >= MAX_REQUESTS {
            return turn.send(choice(id, &[], &[]));
        }
        self.heard(turn);
        self.streaming = None;
        let (subject, reason) = self.calls.asked(request.tool_call, turn);
        self.requests.insert(id.to_string(), (id.clone(), Some(request.options)));
        turn.ask_about(id.to_string(), subject, &reason, message["params"]["_meta"]["reeve"]["sensitive"] == true);
    }

    fn updated(&mut self, update: wire::SessionUpdate, turn: &mut Turn) {
        use wire::SessionUpdate as Update;
        match update {
            Update::AgentMessageChunk(chunk) => self.stream(chunk, Turn::say, turn),
            Update::AgentThoughtChunk(chunk) => {
                let (thought, quirks) = (tools::words(&chunk.content), self.terms.quirks);
                match quirks.retry_prefix.as_ref().is_some_and(|prefix| thought.starts_with(prefix)) {
                    true => turn.retrying(self.terms.cli, errors::of_words(quirks, &thought), &thought),
                    false => self.stream(chunk, Turn::think, turn),
                }
            }
            Update::ToolCall(call) => self.updated(Update::ToolCallUpdate(call.into()), turn),
            Update::ToolCallUpdate(update) => {
                self.heard(turn);
                self.streaming = None;
                self.calls.update(update, self.interrupted, turn);
            }
            Update::Plan(plan) => turn.report(tools::plan(&plan)),
            Update::UsageUpdate(update) => {
                if update.used > 0 {
                    self.heard(turn);
                }
                match &self.terms.own {
                    Some(own) => self.meter.read_call(own, &update),
                    None => self.meter.read_update(&update),
                }
                if self.phase == Phase::Working {
                    self.progress(turn);
                }
            }
            _ => {}
        }
    }

    fn stream(&mut self, chunk: wire::ContentChunk, write: fn(&mut Turn, &str, &str), turn: &mut Turn) {
        self.heard(turn);
        let going_on = self.streaming.take().filter(|(_, message)| *message == chunk.message_id);
        let (entry, _) = self.streaming.insert(going_on.unwrap_or_else(|| (new_id(), chunk.message_id)));
        write(turn, entry, &tools::words(&chunk.content));
    }
}

impl Protocol for Client<'_> {
    fn start(&mut self, turn: &mut Turn) {
        turn.lingers = !self.terms.quirks.exits_by_itself;
        let client = wire::Implementation::new("reeve", crate::VERSION);
        let mut request = wire::InitializeRequest::new(ProtocolVersion::V1).client_info(client);
        request.meta = self.terms.own.as_mut().map(|own| [("reeve".into(), own.told.take())].into_iter().collect());
        self.request("initialize", request, turn);
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) {
        match (message["method"].as_str(), message["id"].is_null()) {
            (Some("session/update"), true) if self.phase > Phase::Starting => {
                if let Ok(update) = wire::SessionUpdate::deserialize(&message["params"]["update"]) {
                    self.updated(update, turn);
                }
            }
            (Some("_reeve/notice"), true) => turn.warn(text(&message["params"]["message"])),
            (Some("_reeve/retry"), true) => {
                if let Some(own) = &self.terms.own {
                    own.retrying(self.terms.cli, &message["params"], turn);
                }
            }
            (Some(_), false) => self.requested(message, turn),
            (None, false) => self.replied(message, turn),
            (_, true) => {}
        }
    }

    fn say(&mut self, message: MessageId, prompt: &Prompt, turn: &mut Turn) {
        self.unsaid.push_back((prompt.clone(), Some(message)));
        self.speak(turn);
    }

    fn answer(&mut self, request: &str, answer: Answer, turn: &mut Turn) {
        use wire::PermissionOptionKind::{AllowAlways, AllowOnce, RejectAlways, RejectOnce};
        let Some((id, options)) = self.requests.remove(request) else { return };
        let Some(options) = options else {
            let answers = match answer {
                Answer::Reply { answers } => answers,
                Answer::Deny { reason } => reason.into_iter().collect(),
                _ => Vec::new(),
            };
            return turn.send(json!({"jsonrpc": "2.0", "id": id, "result": {"answers": answers}}));
        };
        // For this once, if that is offered: the supervisor remembers what is allowed for the run.
        let Answer::Deny { reason } = answer else {
            return turn.send(choice(&id, &options, &[AllowOnce, AllowAlways]));
        };
        self.denied = true;
        // The reply has no room for a reason.
        self.unsaid.extend(reason.map(|reason| (Prompt::plain(denial(Some(&reason))), None)));
        self.speak(turn);
        turn.send(choice(&id, &options, &[RejectOnce, RejectAlways]));
    }

    fn interrupt(&mut self, turn: &mut Turn) {
        self.interrupted = true;
        if !self.is_prompting() {
            return turn.end(Ok(()));
        }
        let params = wire::CancelNotification::new(self.session.id.clone());
        turn.send(json!({"jsonrpc": "2.0", "method": "session/cancel", "params": params}));
        self.requests.drain().for_each(|(_, (id, _))| turn.send(choice(&id, &[], &[])));
    }
}

/// The reply that picks the first of these kinds that is offered. Each agent has its own ids for them.
fn choice(id: &Value, options: &[wire::PermissionOption], kinds: &[wire::PermissionOptionKind]) -> Value {
    let option = kinds.iter().find_map(|kind| options.iter().find(|option| option.kind == *kind));
    let outcome = option.map_or(wire::RequestPermissionOutcome::Cancelled, |option| {
        wire::RequestPermissionOutcome::Selected(wire::SelectedPermissionOutcome::new(option.option_id.clone()))
    });
    json!({"jsonrpc": "2.0", "id": id, "result": wire::RequestPermissionResponse::new(outcome)})
}
