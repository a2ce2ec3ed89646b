//! A system notification when something begins to need a person, taken back when it no longer does.

use std::collections::HashMap;

use tauri::AppHandle;
use tauri_plugin_notification::NotificationExt;

use crate::view::View;
use crate::waiting::Waiting;
use crate::windows;

/// More than this many at once become one notification.
const MAX_AT_ONCE: usize = 3;

pub struct Notifications {
    app: AppHandle,
    /// By key, what waits and the notification that says so. `None` until the first update.
    known: Option<HashMap<String, Option<i32>>>,
    last_id: i32,
}

impl Notifications {
    pub fn new(app: &AppHandle) -> Self {
        let clicked = app.clone();
        let _ = app.notification().on_action(move |action| {
            let view = action.notification().and_then(|shown| shown.extra().get("view").cloned());
            if let (Some(Ok(view)), "tap") = (view.map(serde_json::from_value), action.action_id()) {
                windows::raise(&clicked, Some(view));
            }
        });
        Self { app: app.clone(), known: None, last_id: 0 }
    }

    pub fn update(&mut self, queue: &[Waiting], enabled: bool) {
        // What was waiting before the app opened is on the screen already.
        let enabled = enabled && self.known.is_some();
        let mut before = self.known.take().unwrap_or_default();
        let fresh = queue.iter().filter(|wait| enabled && !before.contains_key(&wait.key)).count();
        if fresh > MAX_AT_ONCE {
            self.show(&format!("{fresh} more things need you"), "Open the command center", &View::Main);
        }
        let singly = enabled && fresh <= MAX_AT_ONCE;
        let known = queue.iter().map(|wait| {
            let shown = before.remove(&wait.key);
            (wait.key.clone(), shown.unwrap_or_else(|| singly.then(|| self.show(&wait.title, wait.need, &wait.view))))
        });
        self.known = Some(known.collect());
        let over: Vec<_> = before.into_values().flatten().collect();
        if !over.is_empty() {
            let app = self.app.clone();
            tokio::task::spawn_blocking(move || app.notification().remove_active(over));
        }
    }

    /// Takes them all back, for a machine on which nothing is news yet.
    pub fn start_over(&mut self) {
        self.update(&[], false);
        self.known = None;
    }

    /// Desktops read markup in a body but not in a title, so only the title may hold outside text.
    fn show(&mut self, title: &str, body: &'static str, view: &View) -> i32 {
        self.last_id = self.last_id.wrapping_add(1);
        let notification = self.app.notification().builder().id(self.last_id).icon("reeve");
        // A desktop need not have a notification service.
        let _ = notification.title(title).body(body).extra("view", view).show();
        self.last_id
    }
}
