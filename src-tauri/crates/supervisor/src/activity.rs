//! What each operation is doing this moment. It changes too often to journal, and means nothing after a restart.

use std::collections::HashMap;

use reeve_contracts::{Activity, DiffStat, EntryBody, OperationId, Sender, ToolKind, ToolStatus};
use tokio::sync::watch;

const MAX_CHARS: usize = 160;

#[derive(Default)]
pub struct Board {
    pub version: u64,
    entries: HashMap<OperationId, (u64, Activity)>,
}

impl Board {
    pub fn since(&self, version: u64) -> Vec<Activity> {
        self.entries.values().filter(|(changed, _)| *changed > version).map(|(_, activity)| activity.clone()).collect()
    }
}

#[derive(Default)]
pub struct Activities(watch::Sender<Board>);

impl Activities {
    pub fn watch(&self) -> watch::Receiver<Board> {
        self.0.subscribe()
    }

    pub fn set(&self, operation: &OperationId, verb: &str, object: &str) {
        let object = crate::secrets::mask::text(object);
        let object = object.lines().next().unwrap_or_default().chars().take(MAX_CHARS).collect();
        self.edit(operation, |activity| (activity.verb, activity.object) = (verb.into(), object));
    }

    pub fn set_stat(&self, operation: &OperationId, stat: DiffStat) {
        self.edit(operation, |activity| activity.stat = Some(stat));
    }

    /// Rounded, so that it changes seldom.
    pub fn set_load(&self, operation: &OperationId, memory: u64, processes: u32) {
        const STEP: u64 = 16 << 20;
        let rounded = (memory + STEP / 2) / STEP * STEP;
        self.edit(operation, |activity| (activity.memory_bytes, activity.processes) = (Some(rounded), Some(processes)));
    }

    pub fn observe(&self, operation: &OperationId, entry: &EntryBody) {
        match entry {
            EntryBody::Tool { tool, name, summary, status: ToolStatus::Running, .. } => match tool {
                ToolKind::Command => self.set(operation, "Running", summary),
                ToolKind::Edit => self.set(operation, "Editing", summary),
                ToolKind::Read => self.set(operation, "Reading", summary),
                ToolKind::Other => self.set(operation, "Using", name),
            },
            EntryBody::Tool { .. } | EntryBody::Thinking { .. } => self.set(operation, "Thinking", ""),
            EntryBody::Message { from: Sender::Agent, .. } => self.set(operation, "Writing", ""),
            _ => {}
        }
    }

    pub fn clear(&self, operation: &OperationId) {
        self.0.send_modify(|board| drop(board.entries.remove(operation)));
    }

    fn edit(&self, operation: &OperationId, change: impl FnOnce(&mut Activity)) {
        self.0.send_if_modified(|board| {
            let blank = || (0, Activity { operation: operation.clone(), ..Activity::default() });
            let (changed, activity) = board.entries.entry(operation.clone()).or_insert_with(blank);
            let before = activity.clone();
            change(activity);
            if *activity != before {
                board.version += 1;
                *changed = board.version;
            }
            *activity != before
        });
    }
}
