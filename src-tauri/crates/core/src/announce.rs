//! What webhooks are told, and how each service is told it.
//!
//! Invariant: only Reeve's own words stand where a service would read formatting or a mention.

use reeve_contracts::{Firing, Millis, Occasion, Operation, Status, Subject, WebhookFormat};
use serde_json::{Value, json};

/// Together, and with every letter escaped, they fit Slack's 3,000 characters and Discord's 2,000.
const MAX_NAME_CHARS: usize = 60;
const MAX_TITLE_CHARS: usize = 120;
const MAX_DETAIL_CHARS: usize = 300;
const DISCORD_SUPPRESS_EMBEDS: u32 = 1 << 2;

/// What a run's move from `before` to its present status is worth telling.
pub fn occasion(before: Status, run: &Operation) -> Option<Occasion> {
    // Its parent waits, fails or comes to review in its stead.
    if before == run.status || run.parent.is_some() || run.competing {
        return None;
    }
    match run.status {
        Status::Blocked => Some(Occasion::NeedsYou),
        // With no failure, a person has interrupted it.
        Status::Interrupted => run.failure.as_ref().map(|_| Occasion::NeedsYou),
        _ if run.purpose.is_some() => None,
        Status::Review => Some(Occasion::NeedsYou),
        Status::Landed => Some(Occasion::Landed),
        Status::Failed => Some(Occasion::Failed),
        _ => None,
    }
}

fn headline(run: &Operation) -> &'static str {
    match (run.status, run.approvals.first().map(|approval| &approval.subject)) {
        (Status::Landed, _) => "has landed",
        (Status::Failed, _) => "has failed",
        (Status::Review, _) => "is ready for review",
        (Status::Proposed, _) => "has news on its pull request",
        (Status::Interrupted, _) => "was interrupted",
        (_, Some(Subject::Question { .. })) => "has a question",
        (_, Some(Subject::Budget { .. })) => "was stopped at its budget",
        (_, Some(_)) => "asks for your approval",
        (_, None) => "waits for you",
    }
}

/// The body that tells of a run in the workspace with this name.
pub fn body(format: WebhookFormat, occasion: Occasion, run: &Operation, workspace: &str) -> Value {
    let own = format!("Reeve: run {} {}", run.id, headline(run));
    let objections = run.verdict.iter().flat_map(|verdict| &verdict.reasons).map(|reason| reason.title.as_str());
    let detail = match &run.failure {
        Some(failure) => failure.message.clone(),
        None if run.status == Status::Review => objections.collect::<Vec<_>>().join("; "),
        None => String::new(),
    };
    let (workspace, title, detail) =
        (line(workspace, MAX_NAME_CHARS), line(&run.title, MAX_TITLE_CHARS), line(&detail, MAX_DETAIL_CHARS));
    let quoted = format!("{workspace}: {title}\n{detail}");
    let about = json!({
        "id": run.id,
        "status": run.status,
        "title": title,
        "workspace": workspace,
        "target": run.target,
        "decision": run.verdict.as_ref().map(|verdict| verdict.decision),
        "commit": run.change().and_then(|change| change.landed.as_ref()),
        "detail": detail,
        "pull_request": run.pull().map(|pull| &pull.url),
    });
    let plain = json!({ "event": occasion, "at": run.status_at, "message": own, "operation": about });
    wrap(format, &own, quoted.trim_end(), plain)
}

/// The body that tells of a schedule whose run was refused, and so does not exist.
pub fn refusal_body(format: WebhookFormat, schedule: &str, firing: &Firing, workspace: &str) -> Value {
    let (own, detail) = ("Reeve: a scheduled run could not start", line(&firing.detail, MAX_DETAIL_CHARS));
    let quoted = format!("{}: {}\n{detail}", line(workspace, MAX_NAME_CHARS), line(schedule, MAX_TITLE_CHARS));
    let event = Occasion::Failed;
    let plain = json!({ "event": event, "at": firing.at, "message": own, "operation": null, "schedule": schedule, "detail": detail });
    wrap(format, own, &quoted, plain)
}

pub fn test_body(format: WebhookFormat, at: Millis) -> Value {
    let own = "Reeve: this is a test";
    wrap(format, own, "The webhook works.", json!({ "event": "test", "at": at, "message": own, "operation": null }))
}

fn wrap(format: WebhookFormat, own: &str, quoted: &str, plain: Value) -> Value {
    // Services that imitate these two read `@here` wherever it stands.
    let quoted = quoted.replace('@', "@\u{200b}");
    match format {
        WebhookFormat::Plain => plain,
        WebhookFormat::Slack => {
            let section = |text: &str| json!({ "type": "section", "text": { "type": "plain_text", "text": text, "emoji": false } });
            let escaped = quoted.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            json!({ "text": own, "blocks": [section(own), section(&escaped)], "unfurl_links": false, "unfurl_media": false })
        }
        WebhookFormat::Discord => json!({
            "content": format!("{own}\n```\n{}\n```", quoted.replace('`', "'")),
            "allowed_mentions": { "parse": [] },
            "flags": DISCORD_SUPPRESS_EMBEDS,
        }),
    }
}

/// One short line, with nothing in it that controls or reorders text.
fn line(text: &str, limit: usize) -> String {
    let acts = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let cut = text.chars().nth(limit).map(|_| '…');
    text.chars().take(limit).map(|c| if acts(c) { ' ' } else { c }).chain(cut).collect()
}
