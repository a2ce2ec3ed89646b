//! What waits for a person, as the tray and notifications put it.

use reeve_contracts::{Operation, Scope, Status, Subject};

use crate::view::View;

#[derive(Debug, Clone, PartialEq)]
pub struct Waiting {
    /// The same for as long as it is the same wait.
    pub key: String,
    pub since: u64,
    /// The run's title, made [`plain`].
    pub title: String,
    /// Reeve's own words.
    pub need: &'static str,
    pub view: View,
    /// A failure is announced, but the tray leaves it out: only the window knows when it has been dismissed.
    pub counted: bool,
}

/// The operation's entries in the command center's queue.
pub fn of(operation: &Operation) -> Vec<Waiting> {
    let run = View::Run { operation: operation.id.clone() };
    let counted = operation.status != Status::Failed;
    let entry =
        |key: String, since, need, view| Waiting { key, since, title: plain(&operation.title), need, view, counted };
    let whole =
        |need, view| vec![entry(format!("{} {}", operation.id, operation.status_at), operation.status_at, need, view)];
    match operation.status {
        Status::Proposed => {
            let Some(pull) = operation.pull().filter(|_| operation.has_feedback()) else { return Vec::new() };
            let need = match (pull.new_failures().next(), pull.new_comments().next()) {
                (Some(_), _) => "CI failed on its pull request",
                (None, Some(_)) => "Its pull request has comments",
                (None, None) => "Its pull request has conflicts",
            };
            let key = format!("{} {} {need}", operation.id, operation.status_at);
            vec![entry(key, operation.status_at, need, View::Review { operation: operation.id.clone() })]
        }
        _ if operation.archived.is_some() => Vec::new(),
        Status::Running if operation.approvals.is_empty() => {
            let silent = (operation.silent_since)
                .map(|since| entry(format!("{} silent {since}", operation.id), since, "Has gone quiet", run.clone()));
            let nearing = operation.nearing.iter().map(|gauge| {
                // The limit of a day or a workspace is one matter, however many runs it concerns.
                let (owner, need) = match gauge.cap.scope {
                    Scope::Day => (String::new(), "80% of today's budget is used"),
                    Scope::Workspace => (operation.workspace.to_string(), "80% of the workspace's budget is used"),
                    Scope::Team => (format!("{:?}", operation.team), "80% of the team's budget is used"),
                    Scope::Run | Scope::Step | Scope::Instance => {
                        (operation.id.to_string(), "Has used 80% of its budget")
                    }
                };
                entry(format!("{owner} {:?}", gauge.cap), operation.status_at, need, run.clone())
            });
            silent.into_iter().chain(nearing).collect()
        }
        // An entrant waits for its rivals, and its best-of-N run comes to review in its stead.
        Status::Review if operation.competing => Vec::new(),
        // So does the run that a branch or a sub-task works for.
        Status::Review | Status::Failed | Status::Interrupted if operation.purpose.is_some() => Vec::new(),
        Status::Review => whole("Ready for review", View::Review { operation: operation.id.clone() }),
        Status::Failed => whole("Failed", run),
        Status::Interrupted => whole("Interrupted", run),
        _ => (operation.approvals.iter())
            .filter_map(|approval| {
                let need = match approval.subject {
                    Subject::Command { .. } => "Asks to run a command",
                    Subject::Edit { .. } => "Asks to edit files",
                    Subject::Tool { .. } => "Asks to use a tool",
                    Subject::Question { .. } => "Has a question",
                    Subject::Budget { .. } => "Was stopped at its budget",
                    Subject::Handoff { .. } => "Has a handoff for you to approve",
                    Subject::Step { .. } => "Waits for your decision",
                    Subject::Plan { .. } => "Has a plan for you to approve",
                    Subject::Landing { .. } => return None,
                };
                Some(entry(approval.id.to_string(), approval.opened_at, need, run.clone()))
            })
            .collect(),
    }
}

/// One short line for the desktop to show, with nothing in it that controls or reorders text.
pub fn plain(text: &str) -> String {
    let hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().take(200).map(|c| if hidden(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}
