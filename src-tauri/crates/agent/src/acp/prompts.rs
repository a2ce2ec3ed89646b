//! Prompts and turns. A prompt that comes during a turn joins it, and they are answered together.

use std::cell::RefCell;
use std::rc::Rc;

use agent_client_protocol_schema::v1 as wire;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::conversation::{Content, Image, Record};
use crate::error::Result;
use crate::session::Session;
use crate::turn;

pub struct Prompts {
    pub session: Session,
    current: RefCell<Option<Rc<Turn>>>,
    /// A turn waits here until the one that was cancelled has gone.
    running: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Turn {
    /// The ids of the requests that it answers.
    prompts: RefCell<Vec<Value>>,
    over: CancellationToken,
}

impl Prompts {
    /// Its MCP servers start now, while the user is still typing.
    pub fn new(session: Session) -> Rc<Self> {
        let this = Rc::new(Self { session, current: RefCell::default(), running: Default::default() });
        let starting = this.clone();
        tokio::task::spawn_local(async move {
            let session = &starting.session;
            session.servers.tools(&session.agent.environment, &session.view).await;
        });
        this
    }

    pub fn take(self: Rc<Self>, id: &Value, params: &Value) -> Result<()> {
        self.session.record(Record::Said(content(super::parse(params)?)))?;
        let going_on = self.current.take().filter(|turn| !turn.over.is_cancelled());
        let turn = going_on.unwrap_or_else(|| {
            let turn = Rc::<Turn>::default();
            tokio::task::spawn_local(self.clone().run(turn.clone()));
            turn
        });
        turn.prompts.borrow_mut().push(id.clone());
        self.current.replace(Some(turn));
        Ok(())
    }

    async fn run(self: Rc<Self>, turn: Rc<Turn>) {
        let (session, _alone) = (&self.session, self.running.lock().await);
        let outcome = tokio::select! {
            biased;
            () = turn.over.cancelled() => Ok("cancelled"),
            outcome = Box::pin(turn::run(session)) => outcome,
        };
        turn.over.cancel();
        let spent = session.spent_in_turn.take();
        let mut usage = json!(spent);
        usage["totalTokens"] = spent.tokens().into();
        let outcome = outcome.map(|reason| json!({"stopReason": reason, "usage": usage}));
        turn.prompts.take().iter().for_each(|id| session.view.client.reply(id, &outcome));
    }

    pub fn cancel(&self) {
        self.current.take().inspect(|turn| turn.over.cancel());
    }

    pub async fn close(&self) {
        self.cancel();
        self.session.jobs.stop_all();
        let _alone = self.running.lock().await;
        self.session.servers.close().await;
    }
}

fn content(request: wire::PromptRequest) -> Content {
    let (mut texts, mut images) = (Vec::new(), Vec::new());
    for block in request.prompt {
        match block {
            wire::ContentBlock::Text(block) => texts.push(block.text),
            wire::ContentBlock::Image(image) => images.push(Image { mime: image.mime_type, base64: image.data }),
            wire::ContentBlock::ResourceLink(link) => texts.push(format!("[{}]({})", link.name, link.uri)),
            wire::ContentBlock::Resource(wire::EmbeddedResource {
                resource: wire::EmbeddedResourceResource::TextResourceContents(file),
                ..
            }) => texts.push(format!("<attached uri={:?}>\n{}\n</attached>", file.uri, file.text)),
            _ => texts.push("[An attachment that is neither text nor an image is left out.]".into()),
        }
    }
    Content { text: texts.join("\n"), images, failed: false }
}
