//! Writing down what an agent says and does.

use std::collections::HashSet;

use reeve_contracts::{EntryBody, Level, OperationId, Permissions, ToolKind, ToolStatus};

use crate::process::Env;
use crate::runtime::Launch;
use crate::runtime::turn::streamed;
use crate::sandbox::Sandbox;
use crate::secrets::mask::Pieces;
use crate::supervisor::Supervisor;

const MAX_EXPLANATIONS: usize = 5;

pub struct Scribe<'a> {
    supervisor: &'a Supervisor,
    operation: OperationId,
    sandbox: Sandbox,
    env: Env,
    explained: HashSet<String>,
    /// No grant would open what plan mode closes.
    plans: bool,
    /// The item that text is streaming to, with its text taken out, and the end of that text if it may begin a secret.
    open: Option<(EntryBody, Pieces)>,
}

impl<'a> Scribe<'a> {
    pub fn new(supervisor: &'a Supervisor, launch: &Launch) -> Self {
        let (operation, sandbox, env) = (launch.operation.clone(), launch.sandbox.clone(), launch.env.clone());
        Self {
            supervisor,
            operation,
            sandbox,
            env,
            explained: HashSet::new(),
            plans: launch.permissions == Permissions::Plan,
            open: None,
        }
    }

    pub fn write(&mut self, mut entry: EntryBody) {
        self.supervisor.activities.observe(&self.operation, &entry);
        let piece = streamed(&mut entry).map(|(_, text)| std::mem::take(text));
        if self.open.as_ref().is_some_and(|(item, _)| *item != entry) {
            self.close();
        }
        if let Some(piece) = piece {
            let text = self.open.get_or_insert_with(|| (entry.clone(), Pieces::default())).1.push(&piece);
            return self.append_text(entry, text);
        }
        let explanation = match &entry {
            EntryBody::Tool {
                tool: ToolKind::Command | ToolKind::Edit,
                status: ToolStatus::Failed,
                output: Some(output),
                ..
            } if !self.plans => self.sandbox.explain(output.as_bytes(), &self.env, "the agent's profile"),
            _ => None,
        };
        self.supervisor.transcripts.append(&self.operation, entry);
        if let Some(text) =
            explanation.filter(|text| self.explained.len() < MAX_EXPLANATIONS && self.explained.insert(text.clone()))
        {
            self.supervisor.transcripts.notice(&self.operation, Level::Info, text);
        }
    }

    fn close(&mut self) {
        if let Some((item, mut pieces)) = self.open.take() {
            self.append_text(item, pieces.finish());
        }
    }

    fn append_text(&self, mut item: EntryBody, text: String) {
        if let Some((_, own)) = streamed(&mut item).filter(|_| !text.is_empty()) {
            *own = text;
            self.supervisor.transcripts.append(&self.operation, item);
        }
    }
}

impl Drop for Scribe<'_> {
    fn drop(&mut self) {
        self.close();
    }
}
