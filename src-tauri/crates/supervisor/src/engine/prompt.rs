//! What an agent is told.

use std::path::PathBuf;

use reeve_contracts::{
    ApiError, Attachment, CheckStatus, EntryBody, ErrorCode, Message, Operation, OperationId, Purpose, Result, Sender,
    Verdict,
};

use reeve_core::gate::{CRITERION_OPEN, FAILURE_UNMENDED, MERGE_CONFLICT, is_for_the_agent};

use crate::basics::{new_id, tail};
use crate::runtime::Prompt;
use crate::sandbox::Sandbox;
use crate::secrets::mask;
use crate::supervisor::Supervisor;

/// The id of the message that carries the objective.
pub const OBJECTIVE: &str = "objective";
const MAX_ATTACHMENTS: usize = 20;
const LOG_BYTES: usize = 6000;

const SURROUNDINGS: &str = "You are working in a git worktree of your own, inside a sandbox, supervised by Reeve. \
    Git's metadata is read-only: `git status`, `diff` and `log` work, while `add`, `commit`, `restore`, `stash` and \
    `checkout` fail. Do not try to commit or to work around this. Just edit files: when your turn ends, Reeve saves \
    them, runs the project's checks on the merged result and makes the commit. Background processes end with your turn.";

const UNCONFINED: &str = "You are working in a git worktree of your own, supervised by Reeve. Stay inside it, and do not \
    commit, stash or change branches. Just edit files: when your turn ends, Reeve saves them, runs the project's \
    checks on the merged result and makes the commit. Background processes end with your turn.";

const PORTS: &str = "Other agents share this machine. Start any server on $REEVE_PORT, or on the nine ports after it.";

const CRITERIA: &str = "The change must meet these acceptance criteria. Reeve counts one as met when a test passes whose \
    name says it, so add such a test for each, in the criterion's own words:";

/// The objective itself reaches the agent byte for byte, so what else the run asks for goes here.
pub fn instructions(own: &str, sandbox: &Sandbox, operation: &Operation) -> String {
    let list = |head: &str, items: &[String]| items.first().map(|_| format!("{head}\n- {}", items.join("\n- ")));
    let parts =
        [own.into(), if sandbox.confines() { SURROUNDINGS } else { UNCONFINED }.to_owned(), PORTS.into()].into_iter();
    let parts =
        parts.chain(list(CRITERIA, &operation.criteria)).chain(list("Change only these paths:", &operation.scope));
    parts.collect::<Vec<_>>().join("\n\n").trim_start().into()
}

/// For a new instance: the waiting messages, after the objective if the agent has no memory of that.
pub fn opening(supervisor: &Supervisor, operation: &Operation, remembers: bool) -> Prompt {
    let mut prompt = of(supervisor, &operation.id, &operation.outbox);
    if !remembers && operation.outbox.iter().all(|message| message.id.as_str() != OBJECTIVE) {
        let gap = if prompt.text.is_empty() { "" } else { "\n\n" };
        // An agent wrote a sub-task's, and must not get a secret by naming it.
        let by_agent = operation.purpose == Some(Purpose::Subtask);
        let objective = if by_agent { operation.objective.clone() } else { mask::undo(&operation.objective) };
        prompt.text = format!("{objective}{gap}{}", prompt.text);
    } else if operation.outbox.is_empty() {
        prompt.text = "You were stopped part-way. Look at the state of the worktree, and continue.".into();
    }
    let last = operation.change().and_then(|change| change.checkpoints.last());
    let began = operation.instances.last().map_or(0, |instance| instance.started_at);
    if remembers && last.is_some_and(|last| last.rewound_to.is_some() && last.at > began) {
        prompt.text += "\n\nThe user has rewound the worktree to an earlier state, so some of your edits are gone. Read files afresh.";
    }
    prompt
}

/// For the first instance at a factory's step.
pub fn after_brief(supervisor: &Supervisor, operation: &Operation, text: String, attached: &[Attachment]) -> Prompt {
    let brief =
        Message { id: "brief".into(), from: Sender::Reeve, text, attachments: attached.into(), interrupt: false };
    of(supervisor, &operation.id, &[vec![brief], operation.outbox.clone()].concat())
}

pub fn of(supervisor: &Supervisor, operation: &OperationId, messages: &[Message]) -> Prompt {
    let attached = messages.iter().flat_map(|message| &message.attachments);
    let attachments: Vec<_> = attached.map(|attachment| attachment_path(supervisor, operation, attachment)).collect();
    let texts =
        messages.iter().map(|it| if it.id.as_str() == OBJECTIVE { mask::undo(&it.text) } else { it.text.clone() });
    let paths = attachments.iter().map(|path| format!("Attached file: {}", path.display()));
    Prompt { text: texts.chain(paths).collect::<Vec<_>>().join("\n\n"), attachments }
}

/// Asks the agent to mend what the gate found.
pub fn repair(supervisor: &Supervisor, operation: &Operation, verdict: &Verdict) -> String {
    let mut text =
        format!("Reeve merged your change with {} and checked the result. It cannot land yet:\n", operation.target);
    let conflicts = verdict.findings.iter().filter(|it| it.rule == MERGE_CONFLICT).filter_map(|it| it.path.as_deref());
    if let files @ [_, ..] = conflicts.collect::<Vec<_>>().as_slice() {
        return conflict(&operation.target, files);
    }
    for reason in verdict.reasons.iter().filter(|reason| is_for_the_agent(reason)) {
        text += &format!("\n- {}: {}", reason.title, reason.detail);
    }
    let unmended: Vec<_> = verdict.findings.iter().filter(|it| it.rule == FAILURE_UNMENDED).collect();
    for finding in &unmended {
        text += &format!(
            "\n- {} It fails without your change too: if it is no part of your work, leave it.",
            finding.message
        );
    }
    if verdict.reasons.iter().any(|reason| reason.key.starts_with(CRITERION_OPEN)) {
        text += "\n\nFor each such criterion, add a test whose name says it, and which fails without your change.";
    }
    let is_shown = |status| {
        matches!(status, CheckStatus::Failed | CheckStatus::TimedOut)
            || (status == CheckStatus::FailingOnTarget && !unmended.is_empty())
    };
    for check in verdict.checks.iter().filter(|check| is_shown(check.status)) {
        let log = check.log.as_ref().and_then(|log| supervisor.artifacts.get(log).ok()).unwrap_or_default();
        if !log.trim_ascii().is_empty() {
            text += &format!("\n\nThe end of the output of {}:\n\n{}", check.name, fenced(&tail(&log, LOG_BYTES)));
        }
    }
    text + "\n\nFix the cause. Do not weaken, skip or remove a test or a check to get past it."
}

pub fn from_reeve(text: String) -> Message {
    Message { id: new_id(), from: Sender::Reeve, text, attachments: Vec::new(), interrupt: false }
}

/// Asks the agent to resolve what merging `from` has left in its worktree.
pub fn conflict(from: &str, files: &[&str]) -> String {
    format!(
        "{from} has moved, and conflicts with your change. Reeve has merged it into your worktree. Resolve the conflict \
         markers in these files, keeping what both sides meant. Yours is the side below `=======`.\n\n- {}",
        files.join("\n- ")
    )
}

/// A Markdown code block that nothing inside it can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

pub fn record_message(supervisor: &Supervisor, operation: &OperationId, message: &Message) {
    let Message { id, from, text, attachments, .. } = message.clone();
    supervisor.transcripts.append(operation, EntryBody::Message { id: id.0, from, text, attachments });
}

fn attachment_path(supervisor: &Supervisor, operation: &OperationId, attachment: &Attachment) -> PathBuf {
    let folder: String = attachment.artifact.as_str().chars().take(8).collect();
    supervisor.folders.run(operation).join("attachments").join(folder).join(&attachment.name)
}

/// Puts them where the operation's agent can read them.
pub fn store_attachments(supervisor: &Supervisor, operation: &OperationId, attachments: &[Attachment]) -> Result<()> {
    if attachments.len() > MAX_ATTACHMENTS {
        return Err(ApiError::new(
            ErrorCode::LimitReached,
            format!("A message takes at most {MAX_ATTACHMENTS} attachments"),
        )
        .hint("Send the others in a second message."));
    }
    for attachment in attachments {
        let name = &attachment.name;
        if ["", ".", ".."].contains(&name.as_str())
            || name.len() > 255
            || name.contains(|letter: char| letter == '/' || letter.is_control())
        {
            return Err(ApiError::new(ErrorCode::InvalidRequest, format!("{name:?} is not a file name"))
                .hint("Leave out the folder."));
        }
        let (content, path) =
            (supervisor.artifacts.get(&attachment.artifact)?, attachment_path(supervisor, operation, attachment));
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        std::fs::write(path, content)?;
    }
    Ok(())
}
