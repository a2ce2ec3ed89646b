//! One conversation in one worktree, with all that its turns share.

pub mod jobs;
pub mod mcp;
pub mod prompt;
pub mod skills;
pub mod worktree;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use serde_json::{Value, json};

use self::jobs::Jobs;
use self::mcp::Servers;
use self::skills::Skill;
use self::worktree::Worktree;
use crate::client::View;
use crate::config::{Config, Mode};
use crate::conversation::{Conversation, Record};
use crate::error::{Error, Kind, Result};
use crate::keys::Environment;
use crate::provider::{Model, Models, Usage};

/// What all sessions share.
pub struct Agent {
    pub config: Config,
    pub models: Models,
    pub environment: Environment,
}

pub struct Session {
    pub agent: Rc<Agent>,
    pub view: View,
    pub worktree: Worktree,
    pub conversation: RefCell<Conversation>,
    pub mode: Cell<Mode>,
    /// An alias, a model, or empty for the first provider's.
    pub model: RefCell<String>,
    pub skills: Vec<Skill>,
    /// The repository's, read once, so that the prompt stays in the provider's cache.
    pub instructions: String,
    pub servers: Servers,
    pub jobs: Jobs,
    /// The patterns that `smart` has been granted. It is held while a person is asked, so that they get one
    /// question at a time, and each answer counts for the next.
    pub grants: tokio::sync::Mutex<HashSet<String>>,
    pub spent_in_turn: Cell<Usage>,
    spent: Cell<Usage>,
    /// The tokens in the conversation, and the window.
    fill: Cell<(u64, usize)>,
}

impl Session {
    /// `outputs` is a folder for what is too long to show the model.
    pub fn new(
        agent: Rc<Agent>,
        view: View,
        (root, outputs): (PathBuf, PathBuf),
        conversation: Conversation,
        servers: BTreeMap<String, Value>,
    ) -> Self {
        let config = &agent.config;
        let aliases = config.role.iter().map(String::as_str).chain(["default"]);
        let model = config.model.as_deref().or(aliases.filter_map(|name| agent.models.alias(name)).next());
        // A plan that was approved stays so.
        let mode = config.mode.filter(|mode| *mode != Mode::Plan).or(conversation.mode).or(config.mode);
        let mut worktree = Worktree { root, outputs, skills: Vec::new() };
        let skills = skills::find(&config.skills, &worktree, &view);
        worktree.skills = skills.iter().map(|skill| skill.folder.clone()).collect();
        Self {
            mode: Cell::new(mode.unwrap_or_default()),
            model: RefCell::new(model.unwrap_or_default().into()),
            instructions: prompt::of_repository(&worktree, &view),
            servers: Servers::new(config, servers, &worktree.root, &view),
            conversation: RefCell::new(conversation),
            jobs: Jobs::default(),
            grants: Default::default(),
            spent_in_turn: Cell::default(),
            spent: Cell::default(),
            fill: Cell::default(),
            skills,
            worktree,
            view,
            agent,
        }
    }

    pub fn record(&self, record: Record) -> Result<()> {
        save(&self.conversation, record)
    }

    pub fn set_mode(&self, mode: Mode) -> Result<()> {
        self.record(Record::Mode(mode))?;
        self.mode.set(mode);
        self.view.update("current_mode_update", json!({"currentModeId": mode}));
        Ok(())
    }

    pub fn show_steps(&self) {
        let conversation = self.conversation.borrow();
        let steps = conversation.steps.iter();
        let entries: Value =
            steps.map(|it| json!({"content": it.content, "status": it.status, "priority": "medium"})).collect();
        self.view.update("plan", json!({"entries": entries}));
    }

    /// Reports one model call. That of a sub-agent or a summary says nothing of how full the window is.
    pub fn spend(&self, model: &Model, call: Usage, is_main: bool) {
        for meter in [&self.spent, &self.spent_in_turn] {
            meter.update(|mut sum| {
                sum += call;
                sum
            });
        }
        if is_main || self.fill.get().0 == 0 {
            self.fill.set((call.tokens(), model.window.get()));
        }
        let ((used, size), total) = (self.fill.get(), self.spent.get());
        let exact = json!({"provider": model.provider.name(), "model": model.name, "call": call, "total": total});
        let mut update = json!({"used": used, "size": size, "_meta": {"reeve": exact}});
        if let Some(amount) = total.cost {
            update["cost"] = json!({"amount": amount, "currency": "USD"});
        }
        self.view.update("usage_update", update);
    }
}

pub fn save(conversation: &RefCell<Conversation>, record: Record) -> Result<()> {
    conversation.borrow_mut().record(record).map_err(|error| {
        Error::new(Kind::Other, format!("Cannot save the conversation: {error}."))
            .hint("Make room on the disk, and go on.")
    })
}
