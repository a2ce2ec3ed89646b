//! The shell's own view of the supervisor, from which the tray, notifications and the windows' appearance follow.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use reeve_contracts::commands::FollowState;
use reeve_contracts::{Operation, OperationId, Record, Result, Settings, Terminal, TerminalId, Update, WorkspaceId};
use tauri::{AppHandle, Manager};
use tokio::time::{Instant, sleep_until};

use crate::machines::Machines;
use crate::notifications::Notifications;
use crate::supervisor::Supervisor;
use crate::view::View;
use crate::waiting::{self, Waiting};
use crate::{tray, windows};

/// A wait that is over within this time disturbs nobody, and a burst is reported once.
const SETTLE: Duration = Duration::from_millis(300);

pub async fn watch(app: AppHandle) {
    let mut machine = app.state::<Machines>().follow();
    let mut attention = Attention {
        notifications: Notifications::new(&app),
        app,
        notify: false,
        runs: HashMap::new(),
        terminals: HashSet::new(),
    };
    loop {
        let supervisor = machine.borrow_and_update().clone();
        tokio::select! {
            biased;
            Ok(()) = machine.changed() => attention.notifications.start_over(),
            // The windows say why it failed, and start the supervisor again.
            _ = attention.follow(&supervisor) => {}
        }
        tray::show(&attention.app, attention.app.state::<Machines>().current().host().cloned(), None);
    }
}

struct Attention {
    app: AppHandle,
    notifications: Notifications,
    notify: bool,
    /// Only those that wait.
    runs: HashMap<OperationId, (WorkspaceId, Vec<Waiting>)>,
    terminals: HashSet<TerminalId>,
}

impl Attention {
    async fn follow(&mut self, supervisor: &Supervisor) -> Result<()> {
        let mut updates = supervisor.observe().await?.stream(FollowState {});
        let (mut due, mut shown) = (None, None);
        loop {
            tokio::select! {
                update = updates.next() => {
                    let Some(update) = update? else { return Ok(()) };
                    self.apply(update);
                    due.get_or_insert_with(|| Instant::now() + SETTLE);
                }
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                    due = None;
                    let mut queue: Vec<_> = self.runs.values().flat_map(|(_, waits)| waits.clone()).collect();
                    queue.sort_by(|a, b| (a.since, &a.key).cmp(&(b.since, &b.key)));
                    // Runs that share a limit wait under one key.
                    let mut keys = HashSet::new();
                    queue.retain(|wait| keys.insert(wait.key.clone()));
                    if shown.as_ref() != Some(&queue) {
                        let counted = queue.iter().filter(|wait| wait.counted).cloned().collect();
                        tray::show(&self.app, supervisor.host().cloned(), Some(counted));
                        self.notifications.update(&queue, self.notify);
                        shown = Some(queue);
                    }
                }
            }
        }
    }

    fn apply(&mut self, update: Update) {
        match update {
            Update::Snapshot(snapshot) => {
                self.runs.clear();
                snapshot.operations.iter().for_each(|operation| self.note(operation));
                self.set_settings(&snapshot.settings);
                self.set_terminals(snapshot.terminals, true);
            }
            Update::Changed { records, .. } => {
                for record in records {
                    match record {
                        Record::Operation(operation) => self.note(&operation),
                        Record::WorkspaceRemoved(removed) => self.runs.retain(|_, (home, _)| *home != removed),
                        _ => {}
                    }
                }
            }
            Update::Settings { settings } => self.set_settings(&settings),
            Update::Terminals { terminals } => self.set_terminals(terminals, false),
            Update::Activity { .. } => {}
        }
    }

    fn note(&mut self, operation: &Operation) {
        match waiting::of(operation) {
            waits if waits.is_empty() => self.runs.remove(&operation.id),
            waits => self.runs.insert(operation.id.clone(), (operation.workspace.clone(), waits)),
        };
    }

    fn set_settings(&mut self, settings: &Settings) {
        self.notify = settings.notifications;
        windows::set_appearance(&self.app, settings.into());
    }

    /// A terminal's window goes when the terminal does. Between snapshots, one never heard of may just be new.
    fn set_terminals(&mut self, terminals: Vec<Terminal>, snapshot: bool) {
        let before = std::mem::replace(&mut self.terminals, terminals.into_iter().map(|each| each.id).collect());
        windows::close_all(&self.app, |view| {
            matches!(view, View::Terminal { terminal }
                if !self.terminals.contains(terminal) && (snapshot || before.contains(terminal)))
        });
    }
}
