//! What each mode lets a tool do, and asking a person for the rest.

use std::path::Path;

use reeve_verifiers::{command_patterns, is_ordinary_path};
use serde_json::{Value, json};

use super::{Use, catalog};
use crate::config::Mode;

const DENIED: &str = "The user denied this. Do not try it another way.";
const READ_ONLY: &str = "Plan mode is read-only, so this was not done. It ends when the user approves a plan.";

pub enum Need<'a> {
    Nothing,
    Change(&'a Path),
    Command(&'a str),
    /// Of this host. It changes nothing here, but can carry something away.
    Web(&'a str),
    /// One of an MCP server's, which may do anything.
    Tool,
}

impl Use<'_> {
    /// Returns once the call may go ahead. `sensitive` names a file that asks in every mode, and each time.
    pub(super) async fn permit(&self, need: Need<'_>, sensitive: Option<&str>) -> Result<(), String> {
        let session = self.session;
        let patterns = match need {
            Need::Nothing => Vec::new(),
            Need::Change(file) => {
                let verb = if self.call.name == "delete" { "deleting" } else { "editing" };
                // A hidden file is often one that some program obeys.
                let name = session.worktree.name(file);
                let scope =
                    if is_ordinary_path(&name) { session.worktree.name(&file.with_file_name("*")) } else { name };
                vec![format!("{verb} {scope}")]
            }
            Need::Command(command) => command_patterns(command).unwrap_or_else(|| vec![format!("command:{command}")]),
            Need::Web(host) => vec![format!("{} at {host}", self.call.name)],
            Need::Tool => vec![self.call.name.clone()],
        };
        let is_forbidden = || session.mode.get() == Mode::Plan && !matches!(need, Need::Nothing | Need::Web(_));
        if !is_forbidden() && (sensitive.is_some() || !patterns.is_empty() && session.mode.get() != Mode::Auto) {
            let mut granted = session.grants.lock().await;
            let remembers = session.mode.get() == Mode::Smart && sensitive.is_none();
            let wanted: Vec<_> = patterns.into_iter().filter(|it| !remembers || !granted.contains(it)).collect();
            if !remembers || !wanted.is_empty() {
                let always = format!("Always allow {}", wanted.join(", "));
                let mut options = vec![("allow", "Allow", "allow_once"), ("reject", "Deny", "reject_once")];
                if remembers {
                    options.insert(1, ("always", &always, "allow_always"));
                }
                match self.choose(&options, sensitive).await.as_str() {
                    "allow" => {}
                    "always" if remembers => granted.extend(wanted),
                    _ => return Err(DENIED.into()),
                }
            }
        }
        // The mode may have changed while a person thought it over.
        if is_forbidden() {
            return Err(READ_ONLY.into());
        }
        self.show_running();
        Ok(())
    }

    /// Each option is its id, its label and its kind. Gives the id that was chosen, or an empty one.
    pub(super) async fn choose(&self, options: &[(&str, &str, &str)], sensitive: Option<&str>) -> String {
        let mut call = catalog::describe(self.call, &self.session.worktree.root);
        if let Some(content) = self.ending.borrow().as_ref().and_then(|ending| ending.get("content")) {
            call["content"] = content.clone();
        }
        if let Some(file) = sensitive {
            call["rawInput"]["description"] = format!("{file} is a sensitive file: it may hold secrets.").into();
        }
        let options: Value =
            options.iter().map(|(id, name, kind)| json!({"optionId": id, "name": name, "kind": kind})).collect();
        let params =
            json!({"toolCall": call, "options": options, "_meta": {"reeve": {"sensitive": sensitive.is_some()}}});
        let answer = self.session.view.request("session/request_permission", params).await;
        answer["outcome"]["optionId"].as_str().unwrap_or_default().into()
    }

    /// Its name, if it is sensitive by the name that was given or by the file that this leads to.
    pub(super) fn sensitive<'a>(&self, given: &'a str, real: &Path) -> Option<&'a str> {
        let worktree = &self.session.worktree;
        (worktree.is_sensitive(given) || worktree.is_sensitive(real)).then_some(given)
    }
}
