//! An ACP client of `reeve acp`.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, mpsc};

use crate::harness::*;

/// The scripted model server.
pub fn server(path: &str) -> String {
    format!("{}{path}", std::env::var("ANTHROPIC_BASE_URL").unwrap())
}

/// Settings with one provider. `model` must be the test's own, since it is how its requests are found.
pub fn settings(kind: &str, model: &str, mode: &str) -> Value {
    let url = server(if kind == "anthropic" { "" } else { "/v1" });
    json!({"providers": [{"name": "main", "kind": kind, "url": url, "key": "right", "model": model}], "mode": mode})
}

/// What the model server was sent for this model.
pub fn requests(model: &str) -> Vec<Value> {
    let log = std::fs::read(std::env::var("MODEL_LOG").unwrap()).unwrap_or_default();
    let (log, field) = (String::from_utf8_lossy(&log), format!("{{\"model\":\"{model}\""));
    log.lines().filter(|line| line.starts_with(&field)).filter_map(|line| serde_json::from_str(line).ok()).collect()
}

pub fn call(tool: &str, args: Value) -> Value {
    json!({"tool": tool, "args": args})
}

pub fn script(steps: Value) -> String {
    format!("<steps>{steps}</steps>")
}

/// What the schema finds wrong. One validator serves all tests: it takes a second to start.
pub fn problems(traffic: &[(&str, Value)]) -> Value {
    static VALIDATOR: LazyLock<Mutex<(Helper, ChildStdin, BufReader<ChildStdout>)>> = LazyLock::new(|| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/agents/validate-acp.mjs");
        let mut node =
            Helper(Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let (stdin, stdout) = (node.0.stdin.take().unwrap(), node.0.stdout.take().unwrap());
        Mutex::new((node, stdin, BufReader::new(stdout)))
    });
    let (mut validator, mut line) = (VALIDATOR.lock().unwrap(), String::new());
    validator.1.write_all(format!("{}\n", json!(traffic)).as_bytes()).unwrap();
    validator.2.read_line(&mut line).unwrap();
    serde_json::from_str(&line).expect("the validator runs after tests/agents/install")
}

pub struct Editor {
    pub agent: Helper,
    pub session: Value,
    /// The ids of the options that it chooses, in turn. With none left, a request waits.
    pub choices: VecDeque<&'static str>,
    cwd: PathBuf,
    lines: mpsc::Receiver<String>,
    traffic: Vec<(&'static str, Value)>,
    /// Where in the traffic the latest turn began.
    turn: usize,
}

impl Editor {
    /// It has only these variables of a provider's, and has sent nothing.
    pub fn spawn(repo: &Repo, variables: &[(&str, &str)]) -> Self {
        let mut command = repo.reeve(&["acp"]).command;
        command.env_remove("ANTHROPIC_API_KEY").env_remove("ANTHROPIC_BASE_URL").env_remove("OPENAI_API_KEY");
        command.envs(variables.iter().copied()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut agent = Helper(command.spawn().unwrap());
        let ((sender, lines), stdout) = (mpsc::channel(), BufReader::new(agent.0.stdout.take().unwrap()));
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let (session, choices, cwd) = (Value::Null, VecDeque::new(), repo.path.clone());
        Self { agent, session, choices, cwd, lines, traffic: Vec::new(), turn: 0 }
    }

    /// With settings it is taken for the supervisor.
    pub fn initialized(mut self, settings: &Value) -> Self {
        let can = json!({"elicitation": {"form": {}}});
        self.result(
            "initialize",
            json!({"protocolVersion": 1, "clientCapabilities": can, "_meta": {"reeve": settings}}),
        );
        self
    }

    pub fn opened(mut self, servers: Value) -> Self {
        self.session = self.result("session/new", json!({"cwd": self.cwd, "mcpServers": servers}))["sessionId"].take();
        self
    }

    pub fn open(repo: &Repo, settings: &Value) -> Self {
        Self::spawn(repo, &[]).initialized(settings).opened(json!([]))
    }

    /// The whole reply.
    pub fn load(&mut self, session: &Value) -> Value {
        self.session = session.clone();
        self.request("session/load", json!({"sessionId": session, "cwd": self.cwd, "mcpServers": []}))
    }

    pub fn write(&mut self, line: &str) {
        self.agent.0.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(&message.to_string());
        self.traffic.push(("client", message));
    }

    pub fn begin(&mut self, method: &str, params: Value) -> usize {
        let id = self.traffic.len();
        self.send(json!({"id": id, "method": method, "params": params}));
        id
    }

    /// The first message of this turn of which it holds.
    #[track_caller]
    pub fn until(&mut self, holds: impl Fn(&Value) -> bool) -> Value {
        let mut found = self.heard().find(|message| holds(message)).cloned();
        while found.is_none() {
            let line = self.lines.recv_timeout(*LIMIT).expect("the agent has more to say");
            let message: Value = serde_json::from_str(&line).unwrap();
            self.traffic.push(("agent", message.clone()));
            if message["method"] == "session/request_permission"
                && let Some(choice) = self.choices.pop_front()
            {
                self.send(
                    json!({"id": message["id"], "result": {"outcome": {"outcome": "selected", "optionId": choice}}}),
                );
            }
            found = Some(message).filter(&holds);
        }
        found.unwrap()
    }

    #[track_caller]
    pub fn reply(&mut self, id: usize) -> Value {
        self.until(|message| message["id"] == id && message["method"].is_null())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.reply(id)
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let reply = self.request(method, params);
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    /// A prompt that joins the turn.
    pub fn steer(&mut self, text: &str) -> usize {
        self.begin("session/prompt", json!({"sessionId": self.session, "prompt": [{"type": "text", "text": text}]}))
    }

    pub fn start(&mut self, text: &str) -> usize {
        self.turn = self.traffic.len();
        self.steer(text)
    }

    /// The whole reply to a new turn.
    #[track_caller]
    pub fn prompt(&mut self, text: &str) -> Value {
        let id = self.start(text);
        self.reply(id)
    }

    /// Plays a turn to its end, and gives what each tool call returned.
    #[track_caller]
    pub fn play(&mut self, steps: Value) -> Vec<String> {
        let reply = self.prompt(&script(steps));
        assert_eq!(reply["result"]["stopReason"], "end_turn", "{reply}");
        self.results()
    }

    pub fn cancel(&mut self) {
        self.send(json!({"method": "session/cancel", "params": {"sessionId": self.session}}));
    }

    fn heard(&self) -> impl Iterator<Item = &Value> {
        self.traffic[self.turn..].iter().filter(|(sender, _)| *sender == "agent").map(|(_, message)| message)
    }

    /// The parameters of what the agent has sent with this method, in this turn.
    pub fn sent(&self, method: &str) -> Vec<Value> {
        self.heard().filter(|message| message["method"] == method).map(|message| message["params"].clone()).collect()
    }

    pub fn updates(&self, kind: &str) -> Vec<Value> {
        let all = self.sent("session/update").into_iter().map(|mut params| params["update"].take());
        all.filter(|update| update["sessionUpdate"] == kind).collect()
    }

    pub fn said(&self, kind: &str) -> String {
        self.updates(kind).iter().map(|chunk| text(&chunk["content"]["text"])).collect()
    }

    /// In the order of the calls, each as `STATUS: TEXT`.
    pub fn results(&self) -> Vec<String> {
        let updates = self.updates("tool_call_update");
        let result = |call: &Value| {
            let last = updates.iter().rfind(|update| update["toolCallId"] == call["toolCallId"]).unwrap();
            format!("{}: {}", text(&last["status"]), last["content"][0]["content"]["text"].as_str().unwrap_or("diff"))
        };
        self.updates("tool_call").iter().map(result).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(problems(&self.traffic), json!([]));
        }
    }
}

/// Each result has its part in it.
#[track_caller]
pub fn assert_each(results: &[String], parts: &[&str]) {
    assert_eq!(results.len(), parts.len(), "{results:#?}");
    results.iter().zip(parts).for_each(|(result, part)| assert_contains(result, part));
}
