//! The agent's side of the Agent Client Protocol: JSON-RPC, one message a line.

mod prompts;
mod providers;
mod sessions;

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use self::prompts::Prompts;
use crate::Defaults;
use crate::client::Client;
use crate::config::{Config, Mode};
use crate::error::{Error, Kind, Result};
use crate::keys::Environment;
use crate::provider::Models;
use crate::session::Agent;
use crate::text::string;

const MAX_MESSAGE: u64 = 64 << 20;

#[derive(Default)]
struct Server {
    client: Rc<Client>,
    agent: Option<Rc<Agent>>,
    sessions: HashMap<String, Rc<Prompts>>,
}

pub async fn serve(defaults: impl AsyncFn() -> std::result::Result<Defaults, String>) {
    let (mut server, mut lines) = (Server::default(), lines_of_stdin());
    while let Some(line) = lines.recv().await {
        let message = match serde_json::from_slice(&line) {
            Ok(message @ Value::Object(_)) => message,
            _ if line.trim_ascii().is_empty() => continue,
            _ => {
                let error = Error::new(Kind::Unreadable, "A line is not one JSON object of at most 64 MiB.");
                server.client.reply(&Value::Null, &Err(error));
                continue;
            }
        };
        drop(line);
        let (id, params) = (&message["id"], &message["params"]);
        let outcome = match message["method"].as_str() {
            None => {
                server.client.answered(&message);
                continue;
            }
            Some("initialize") => server.initialize(params, &defaults).await.map(Some),
            Some(method) => server.handle(method, id, params),
        };
        if let Some(outcome) = outcome.transpose().filter(|_| !id.is_null()) {
            server.client.reply(id, &outcome);
        }
    }
    futures_util::future::join_all(server.sessions.values().map(|open| open.close())).await;
}

/// On a thread of its own, so that the client can write even while the agent waits to.
fn lines_of_stdin() -> mpsc::Receiver<Vec<u8>> {
    let (sender, lines) = mpsc::channel(16);
    std::thread::spawn(move || {
        let (mut stdin, mut line) = (std::io::stdin().lock(), Vec::new());
        while let Ok(count @ 1..) = stdin.by_ref().take(MAX_MESSAGE).read_until(b'\n', &mut line) {
            if count as u64 == MAX_MESSAGE && !line.ends_with(b"\n") {
                let _ = stdin.skip_until(b'\n');
            }
            if sender.blocking_send(std::mem::take(&mut line)).is_err() {
                break;
            }
        }
    });
    lines
}

impl Server {
    async fn initialize(
        &mut self,
        params: &Value,
        defaults: &impl AsyncFn() -> std::result::Result<Defaults, String>,
    ) -> Result<Value> {
        if self.agent.is_some() {
            return Err(Error::new(Kind::BadParams, "The agent is initialized already."));
        }
        let given = &params["_meta"]["reeve"];
        self.client.supervises.set(!given.is_null());
        self.client.shows_forms.set(params["clientCapabilities"]["elicitation"]["form"].is_object());
        let defaults = match given {
            Value::Null => defaults().await.map_err(|cause| Error::new(Kind::Config, cause))?,
            _ if given["state"].is_null() => defaults().await.unwrap_or_default(),
            _ => Defaults::default(),
        };
        let mut config = Config::read(given, &defaults.settings)?;
        let (models, environment) = (Models::new(&config)?, Environment::without_keys(&config));
        if config.state.is_none() {
            config.state = defaults.state.inspect(|state| sessions::forget_old(state.clone()));
        }
        self.agent = Some(Rc::new(Agent { config, models, environment }));
        Ok(json!({
            "protocolVersion": 1,
            "agentInfo": {"name": "reeve", "title": "Reeve", "version": crate::VERSION},
            "agentCapabilities": {
                "loadSession": true,
                "promptCapabilities": {"image": true, "embeddedContext": true},
                "mcpCapabilities": {"http": true},
                "sessionCapabilities": {"close": {}},
            },
            "authMethods": [],
        }))
    }

    /// Nothing if the reply comes later. It never waits, so messages take effect in the order that they came in.
    fn handle(&mut self, method: &str, id: &Value, params: &Value) -> Result<Option<Value>> {
        let agent = self.agent.clone().ok_or_else(|| Error::new(Kind::BadParams, "Send initialize first."))?;
        let session = string(&params["sessionId"]);
        let open = self.sessions.get(session).cloned();
        let open = open.ok_or_else(|| Error::new(Kind::NoSession, format!("No session {session:?} is open.")));
        Ok(Some(match method {
            "session/new" | "session/load" => {
                let known = (method == "session/load").then_some(session);
                let open = match open {
                    Ok(open) if known.is_some() => sessions::replay(&open.session).map(|()| open)?,
                    _ => Prompts::new(sessions::open(agent, &self.client, known, params)?),
                };
                let mut described = sessions::describe(&open.session);
                if known.is_none() {
                    described["sessionId"] = open.session.view.session.as_str().into();
                }
                self.sessions.insert(open.session.view.session.clone(), open);
                described
            }
            "session/prompt" => return open?.take(id, params).map(|()| None),
            "session/cancel" => {
                open?.cancel();
                json!({})
            }
            "session/close" => {
                let open = open?;
                self.sessions.remove(session);
                return self.later(id, async move {
                    open.close().await;
                    Ok(json!({}))
                });
            }
            "session/set_mode" => {
                open?.session.set_mode(Mode::named(string(&params["modeId"]))?)?;
                json!({})
            }
            "session/set_config_option" => sessions::set_option(&open?.session, params)?,
            "_reeve/models" => return self.later(id, providers::models(agent, params.clone())),
            "_reeve/test" => return self.later(id, providers::test(agent, params.clone())),
            _ => return Err(Error::new(Kind::NoMethod, format!("There is no method {method:?}."))),
        }))
    }

    fn later(&self, id: &Value, work: impl Future<Output = Result<Value>> + 'static) -> Result<Option<Value>> {
        let (client, id) = (self.client.clone(), id.clone());
        tokio::task::spawn_local(async move { client.reply(&id, &work.await) });
        Ok(None)
    }
}

fn parse<T: DeserializeOwned>(params: &Value) -> Result<T> {
    T::deserialize(params).map_err(|error| Error::new(Kind::BadParams, format!("The parameters are invalid: {error}.")))
}
