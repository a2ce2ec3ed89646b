//! The other end of the pipe: what the agent tells it and asks of it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::Write;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::error::{Error, Result};

#[derive(Default)]
pub struct Client {
    /// It is Reeve's supervisor, which knows the `_reeve/` methods.
    pub supervises: Cell<bool>,
    pub shows_forms: Cell<bool>,
    numbered: Cell<u64>,
    open: RefCell<HashMap<u64, oneshot::Sender<Value>>>,
}

impl Client {
    /// Blocks while the client does not read, so that nothing piles up here.
    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // If the client has gone, stdin is about to say so.
        let _ = std::io::stdout().write_all(format!("{message}\n").as_bytes());
    }

    pub fn reply(&self, id: &Value, outcome: &Result<Value>) {
        self.send(match outcome {
            Ok(result) => json!({"id": id, "result": result}),
            Err(error) => json!({"id": id, "error": error.to_json(self.supervises.get())}),
        });
    }

    pub fn answered(&self, message: &Value) {
        if let Some(asker) = message["id"].as_u64().and_then(|id| self.open.borrow_mut().remove(&id)) {
            let _ = asker.send(message["result"].clone());
        }
    }
}

/// The client's view of one session.
#[derive(Clone)]
pub struct View {
    pub client: Rc<Client>,
    pub session: String,
}

impl View {
    fn notify(&self, method: &str, mut params: Value) {
        params["sessionId"] = self.session.as_str().into();
        self.client.send(json!({"method": method, "params": params}));
    }

    /// The result, or null if the client answers with an error.
    pub async fn request(&self, method: &str, mut params: Value) -> Value {
        let (client, (asker, answer)) = (&self.client, oneshot::channel());
        let id = client.numbered.replace(client.numbered.get() + 1);
        client.open.borrow_mut().retain(|_, asker| !asker.is_closed());
        client.open.borrow_mut().insert(id, asker);
        params["sessionId"] = self.session.as_str().into();
        client.send(json!({"id": id, "method": method, "params": params}));
        answer.await.unwrap_or_default()
    }

    pub fn update(&self, kind: &str, mut fields: Value) {
        fields["sessionUpdate"] = kind.into();
        self.notify("session/update", json!({"update": fields}));
    }

    pub fn chunk(&self, kind: &str, message: &str, text: &str) {
        if !text.is_empty() {
            self.update(kind, json!({"messageId": message, "content": {"type": "text", "text": text}}));
        }
    }

    pub fn notice(&self, message: &str) {
        self.aside("_reeve/notice", json!({"message": message}), message);
    }

    /// `next` says what happens after the wait.
    pub fn retry(&self, error: &Error, wait: Duration, next: &str) {
        let message = format!("{} {next}", error.message);
        let params = json!({"kind": error.kind, "message": message, "waitMs": wait.as_millis() as u64});
        self.aside("_reeve/retry", params, &message);
    }

    fn aside(&self, method: &str, params: Value, message: &str) {
        match self.client.supervises.get() {
            true => self.notify(method, params),
            false => self.chunk("agent_thought_chunk", &crate::new_id(), &format!("{message}\n")),
        }
    }
}
