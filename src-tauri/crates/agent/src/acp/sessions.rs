//! Opening a session, new or from its file, and its settings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Client, View};
use crate::config::Mode;
use crate::conversation::{Call, Conversation, Record};
use crate::error::{Error, Kind, Result};
use crate::session::{Agent, Session};
use crate::text::{items, string};
use crate::tools::catalog;

const FOLDER: &str = "sessions";
const FILE: &str = "conversation.jsonl";
const KEPT: Duration = Duration::from_secs(90 * 24 * 3600);
const MODES: [(Mode, &str, &str); 4] = [
    (Mode::Ask, "Ask", "Asks before each edit, command and request"),
    (Mode::Smart, "Smart", "Asks, and can remember an answer by its pattern"),
    (Mode::Plan, "Plan", "Only reads, until you approve its plan"),
    (Mode::Auto, "Auto", "Asks only about sensitive files"),
];

/// `known` is the id of a conversation to come back to.
pub fn open(agent: Rc<Agent>, client: &Rc<Client>, known: Option<&str>, params: &Value) -> Result<Session> {
    agent.models.label("")?;
    let cwd = Path::new(string(&params["cwd"]));
    let root = cwd.canonicalize().ok().filter(|root| cwd.is_absolute() && root.is_dir());
    let root = root.ok_or_else(|| Error::new(Kind::BadParams, format!("{cwd:?} is no absolute path of a folder.")))?;
    let view = View { client: client.clone(), session: known.map_or_else(crate::new_id, String::from) };
    let state = agent.config.state.as_ref();
    let state = state.ok_or_else(|| Error::new(Kind::Config, "There is no folder to keep conversations in."))?;
    let folder = state.join(FOLDER).join(&view.session);
    if let Some(id) = known.filter(|id| uuid::Uuid::try_parse(id).is_err() || !folder.join(FILE).exists()) {
        return Err(Error::new(Kind::NoSession, format!("There is no conversation {id:?}.")).hint("Start a new one."));
    }
    let outputs = folder.join("outputs");
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&outputs).and_then(|()| outputs.canonicalize());
    let outputs = made.map_err(|error| unusable(&folder, &error))?;
    let mut replay = Replay::new(&view, &root);
    let conversation = Conversation::open(&folder.join(FILE), |record| replay.show(record));
    let conversation = conversation.map_err(|error| unusable(&folder, &error))?;
    drop(replay);
    let servers = items(&params["mcpServers"]).iter().map(server).collect();
    let session = Session::new(agent, view, (root, outputs), conversation, servers);
    if !session.conversation.borrow().steps.is_empty() {
        session.show_steps();
    }
    Ok(session)
}

/// For a client that loads a session which is open already.
pub fn replay(session: &Session) -> Result<()> {
    let (file, mut replay) =
        (session.worktree.outputs.with_file_name(FILE), Replay::new(&session.view, &session.worktree.root));
    let text = fs::read(&file).map_err(|error| unusable(&file, &error))?;
    serde_json::Deserializer::from_slice(&text)
        .into_iter()
        .map_while(std::result::Result::ok)
        .for_each(|it| replay.show(&it));
    Ok(())
}

fn unusable(path: &Path, error: &std::io::Error) -> Error {
    Error::new(Kind::Other, format!("Cannot open the conversation in {}: {error}.", path.display()))
}

/// From ACP's form to the usual one.
fn server(given: &Value) -> (String, Value) {
    let table = |pairs: &Value| -> BTreeMap<String, String> {
        items(pairs).iter().map(|pair| (string(&pair["name"]).into(), string(&pair["value"]).into())).collect()
    };
    let spec = json!({
        "type": string(&given["type"]), "command": given["command"], "args": items(&given["args"]),
        "env": table(&given["env"]), "url": given["url"], "headers": table(&given["headers"]),
    });
    (string(&given["name"]).into(), spec)
}

/// Shows a stored conversation as it was first shown. When it is dropped, calls that never returned are failed.
struct Replay<'a> {
    view: &'a View,
    root: &'a Path,
    open: BTreeSet<String>,
}

impl<'a> Replay<'a> {
    fn new(view: &'a View, root: &'a Path) -> Self {
        Self { view, root, open: BTreeSet::new() }
    }

    fn show(&mut self, record: &Record) {
        let view = self.view;
        match record {
            Record::Said(content) => view.chunk("user_message_chunk", &crate::new_id(), &content.text),
            Record::Replied(reply) => {
                view.chunk("agent_thought_chunk", &crate::new_id(), &reply.thinking);
                view.chunk("agent_message_chunk", &crate::new_id(), &reply.text);
                for call in &reply.calls {
                    view.update("tool_call", catalog::describe(call, self.root));
                    self.open.insert(call.id.clone());
                }
            }
            Record::Returned { call, result } if self.open.remove(call) => {
                view.update("tool_call_update", catalog::ended(call, result, json!({})));
            }
            _ => {}
        }
    }
}

impl Drop for Replay<'_> {
    fn drop(&mut self) {
        for id in &self.open {
            self.view.update("tool_call_update", catalog::ended(id, Call::default().result(), json!({})));
        }
    }
}

/// Modes are given twice: an editor that knows options ignores `modes`.
pub fn describe(session: &Session) -> Value {
    let modes = MODES.map(|(id, name, description)| json!({"id": id, "name": name, "description": description}));
    json!({"modes": {"currentModeId": session.mode.get(), "availableModes": modes}, "configOptions": options(session)})
}

fn options(session: &Session) -> Value {
    let select = |id: &str, name: &str, current: Value, options: Value| json!({"id": id, "name": name, "category": id, "type": "select", "currentValue": current, "options": options});
    let models = &session.agent.models;
    let current = models.label(&session.model.borrow()).unwrap_or_default();
    let choices: BTreeSet<_> = models.choices().chain([current.clone()]).collect();
    let modes = MODES.iter().map(|(mode, name, about)| json!({"value": mode, "name": name, "description": about}));
    json!([
        select("mode", "Mode", json!(session.mode.get()), modes.collect()),
        select("model", "Model", current.into(), choices.iter().map(|it| json!({"value": it, "name": it})).collect()),
    ])
}

pub fn set_option(session: &Session, params: &Value) -> Result<Value> {
    let value = string(&params["value"]);
    match string(&params["configId"]) {
        "mode" => session.set_mode(Mode::named(value)?)?,
        "model" => _ = session.model.replace(value.into()),
        other => return Err(Error::new(Kind::BadParams, format!("There is no option {other:?}."))),
    }
    Ok(json!({"configOptions": options(session)}))
}

/// Of editors' conversations. The supervisor keeps those of its runs for as long as the run.
pub fn forget_old(state: PathBuf) {
    tokio::task::spawn_blocking(move || {
        for folder in state.join(FOLDER).read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            let age = folder.join(FILE).metadata().ok().and_then(|about| about.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > KEPT) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    });
}
