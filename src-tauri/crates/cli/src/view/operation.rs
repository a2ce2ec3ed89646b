use reeve_contracts::{Activity, Archive, Chore, Decision, Operation, Pool, Status, Subject, Usage, Wait};

use super::text::{block, bold, count, dim, fields, green, line, red, yellow};
use super::{
    age, approval, budget, check, decision, flow, hint, next, pull, sections, short, size, stat, status, time_to,
};
use crate::exit;

pub fn headline(operation: &Operation) -> String {
    format!("{}  {}  {}", bold(short(operation.id.as_str())), status(operation.status), line(&operation.title))
}

/// Its state in a line, and what to do next.
pub fn brief(operation: &Operation) -> String {
    let head = format!("{}\n{}", headline(operation), fields(&circumstances(operation)));
    sections([head.trim_end().into(), next(&steps(operation))])
}

/// How it turned out, for someone who has watched it.
pub fn outcome(operation: &Operation) -> String {
    describe(operation, &[])
}

pub fn full(operation: &Operation) -> String {
    let objective = operation.objective.trim();
    let mut shown: String = objective.chars().take(1_000).collect();
    if shown.len() < objective.len() {
        shown.push('…');
    }
    let instance = operation.instances.last();
    let about = instance.iter().flat_map(|it| [&it.runtime_version, &it.account]).flatten();
    let agent: Vec<_> = [operation.command.as_ref().unwrap_or(&operation.profile)].into_iter().chain(about).collect();
    let slot = operation.slot.zip(operation.ports).map(|(slot, it)| format!("{slot}, ports {}-{}", it.first, it.last));
    describe(
        operation,
        &[
            ("objective", if objective == operation.title { String::new() } else { block(&shown) }),
            ("agent", agent.into_iter().map(|it| line(it)).collect::<Vec<_>>().join(", ")),
            ("started", format!("{} ago", age(operation.created_at))),
            ("branch", format!("{} → {}", line(&operation.branch), line(&operation.target))),
            ("worktree", if operation.archived.is_some() { String::new() } else { line(&operation.worktree) }),
            ("slot", slot.unwrap_or_default()),
            ("budget", budget::limits(operation.budget)),
            ("priority", if operation.priority == 0 { String::new() } else { operation.priority.to_string() }),
            ("warning", lines(operation.warnings.iter().map(|it| yellow(line(it))))),
        ],
    )
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}

/// What its status does not say.
fn circumstances(operation: &Operation) -> [(&'static str, String); 4] {
    let recovered = operation.recovered.iter().flat_map(|it| {
        let cut = format!("it was {} when the supervisor ended", it.was);
        [cut].into_iter().chain(it.found.iter().map(|fact| line(fact)))
    });
    [
        ("queue", waiting(operation).unwrap_or_default()),
        ("watch", lines(alerts(operation).iter().map(yellow))),
        ("recovered", lines(recovered)),
        ("archived", operation.archived.as_ref().map(archived).unwrap_or_default()),
    ]
}

fn archived(archive: &Archive) -> String {
    let files = count(archive.saved_files as usize, "file");
    let saved =
        format!("{} ago; {files} existed only in its worktree ({} saved)", age(archive.at), size(archive.saved_bytes));
    let dropped = archive.dropped.iter().map(|folder| format!("dropped {}, which can be made again", line(folder)));
    lines([saved].into_iter().chain(dropped))
}

/// Why it is not starting.
pub fn waiting(operation: &Operation) -> Option<String> {
    Some(match operation.waiting.as_ref()? {
        Wait::After { operation: below } if operation.stack.is_some() => {
            format!("Waiting for the change of {}", short(below.as_str()))
        }
        Wait::After { operation } => format!("Waiting for {} to land", short(operation.as_str())),
        Wait::Slot { limit, of } => {
            let pool = match of {
                Pool::All => "",
                Pool::Workspace => " in this workspace",
                Pool::Runtime => " on this runtime",
                Pool::Team => " in its team",
            };
            format!("Waiting for its turn: at most {} at once{pool}", count(*limit as usize, "agent"))
        }
        Wait::Memory => "Waiting for free memory".into(),
        Wait::Account { until } => format!("Waiting for its account's limit, which resets in {}", time_to(*until)),
    })
}

/// What a person may want to act on before the run stops by itself.
fn alerts(operation: &Operation) -> Vec<String> {
    if !operation.status.is_moving() {
        return Vec::new();
    }
    let silent = operation.silent_since.map(|since| format!("silent for {}", age(since)));
    silent.into_iter().chain(operation.nearing.iter().map(|it| format!("near {}", budget::name(it.cap)))).collect()
}

fn describe(operation: &Operation, more: &[(&str, String)]) -> String {
    let change = operation.change().cloned().unwrap_or_default();
    let checks = operation.verdict.as_ref().map_or(&change.checks, |verdict| &verdict.checks);
    let consent = change.consent.map(|consent| match consent.override_reason {
        Some(reason) => format!("overriding the rejection: {}", line(&reason)),
        None => format!("{} ago, from {}", age(consent.at), line(&consent.by)),
    });
    let landed = change.landed.map(|commit| format!("{} on {}", commit.short(), line(&operation.target)));
    let left_out = change.checkpoints.last().into_iter().flat_map(|it| &it.left_out);
    let facts = [
        ("factory", operation.flow.as_ref().map(|flow| line(&flow.factory)).unwrap_or_default()),
        ("team", line(operation.team.as_deref().unwrap_or_default())),
        ("steps", flow::visits(operation)),
        ("parts", flow::children(operation)),
        ("part of", operation.parent.as_ref().map(|parent| short(parent.as_str()).to_string()).unwrap_or_default()),
        ("change", if change.stat.files == 0 { String::new() } else { stat(change.stat) }),
        ("left out", lines(left_out.map(|path| yellow(format!("{} is too large for a checkpoint", line(path)))))),
        ("checks", lines(checks.iter().flat_map(|it| [check(it)].into_iter().chain(it.hint.as_deref().map(hint))))),
        ("verdict", operation.verdict.as_ref().map(super::verdict::brief).unwrap_or_default()),
        ("entrants", super::verdict::entrants(operation)),
        ("forecast", super::verdict::clashes(operation)),
        ("approved", consent.unwrap_or_default()),
        ("landed", landed.unwrap_or_default()),
        ("usage", usage(operation.usage)),
    ];
    let evidence = operation.verdict.as_ref().map(super::verdict::evidence).unwrap_or_default();
    let all = [more, &facts, &pull::facts(operation), &evidence, &circumstances(operation)].concat();
    let head = format!("{}\n{}", headline(operation), fields(&all));
    let asked = operation.approvals.iter().filter(|it| !matches!(it.subject, Subject::Landing { .. }));
    let nothing = (operation.status == Status::Completed).then(|| "The agent finished and changed nothing.".into());
    let failures = operation.failure.iter().chain(&operation.chore_failure).map(super::error);
    let parts = [head.trim_end().into()].into_iter().chain(nothing).chain(failures);
    sections(parts.chain(asked.map(approval::details)).chain([next(&steps(operation))]))
}

fn usage(usage: Usage) -> String {
    if usage.input_tokens + usage.output_tokens == 0 {
        return String::new();
    }
    let cost = match (usage.cost_usd, usage.estimated_usd) {
        (Some(cost), _) => format!("${cost:.3}"),
        (None, Some(estimate)) => format!("~${estimate:.3} by the price table"),
        (None, None) => "cost unknown".into(),
    };
    format!("{} tokens in, {} out, {cost}", usage.input_tokens, usage.output_tokens)
}

/// What it is doing this moment. Alerts come first, since a narrow terminal cuts the end.
pub fn doing(operation: &Operation, activity: Option<&Activity>) -> String {
    let chore = operation.chore.map(|chore| match chore {
        Chore::Save => "Saving its work".into(),
        Chore::Rewind { checkpoint } => format!("Rewinding to checkpoint {checkpoint}"),
        Chore::Archive => "Archiving".into(),
        Chore::Restore => "Restoring the worktree".into(),
        Chore::Sync => "Syncing".into(),
    });
    let now = chore.or_else(|| waiting(operation)).unwrap_or_else(|| working(operation, activity));
    alerts(operation).iter().map(|alert| format!("[{alert}] ")).chain([now]).collect()
}

fn working(operation: &Operation, activity: Option<&Activity>) -> String {
    let running = operation.change().and_then(|it| super::verdict::under_way(&it.checks));
    match (operation.status, running, activity.filter(|it| !it.verb.is_empty())) {
        (Status::Verifying | Status::Landing, Some(doing), _) => doing,
        (Status::Verifying, ..) => "Checking".into(),
        (Status::Landing, ..) if operation.upstream.is_none() => format!("Landing on {}", line(&operation.target)),
        (_, _, Some(activity)) => {
            let changed = activity.stat.filter(|it| it.files > 0).map(|it| format!("  ({})", stat(it)));
            let text = format!("{} {}{}", line(&activity.verb), line(&activity.object), changed.unwrap_or_default());
            console::strip_ansi_codes(&text).into_owned()
        }
        (Status::Queued, ..) => "Preparing the worktree".into(),
        _ => "Working".into(),
    }
}

/// Its status; or, in review, where it stands.
pub fn standing(operation: &Operation) -> String {
    match (operation.status, exit::decision(operation)) {
        (Status::Review, _) if exit::landing_failed(operation) => red("could not land"),
        (Status::Review, _) if exit::may_land(operation) => green("ready to land"),
        (Status::Review, Some(it)) => decision(it),
        (Status::Review, None) => yellow("not checked"),
        (Status::Proposed, _) => {
            format!("{} #{}", status(Status::Proposed), operation.pull().map_or(0, |it| it.number))
        }
        (other, _) => status(other),
    }
}

/// As [`standing`], with whatever else fits in a column.
pub fn state(operation: &Operation) -> String {
    let remarks = operation.waiting.iter().map(|wait| match wait {
        Wait::After { operation } => format!("after {}", short(operation.as_str())),
        Wait::Slot { .. } => "waits its turn".into(),
        Wait::Memory => "waits for memory".into(),
        Wait::Account { until } => format!("limit resets in {}", time_to(*until)),
    });
    let stopped = operation.approvals.iter().any(|it| matches!(it.subject, Subject::Budget { .. }));
    let remarks = remarks
        .chain(
            operation.visit().filter(|_| operation.status.is_active()).map(|visit| format!("at {}", line(&visit.step))),
        )
        .chain(pull::remarks(operation).into_iter().filter(|_| operation.status == Status::Proposed))
        .chain(stopped.then(|| "at its limit".into()))
        .chain(operation.clashes.first().map(|it| yellow(format!("clashes with {}", short(it.operation.as_str())))))
        .chain(alerts(operation).iter().map(yellow).collect::<Vec<_>>())
        .chain(operation.archived.as_ref().map(|_| dim("archived")));
    let prefix = if operation.status == Status::Review { "review: " } else { "" };
    [format!("{prefix}{}", standing(operation))].into_iter().chain(remarks).collect::<Vec<_>>().join(", ")
}

pub fn steps(operation: &Operation) -> Vec<(String, &'static str)> {
    let id = short(operation.id.as_str());
    let step = |verb: &str, rest: &str, purpose| (format!("{verb} {id}{rest}"), purpose);
    let read = step("diff", "", "read the change");
    let landing = match operation.pull() {
        Some(_) => "push it to its pull request",
        None if operation.upstream.is_some() => "push it, and open a pull request",
        None => "land it",
    };
    let send_back = step("say", " TEXT", "send it back to the agent");
    let conflicts = operation.verdict.iter().flat_map(|it| &it.reasons).any(|reason| reason.key == "merge_conflict");
    match operation.status {
        Status::Queued if matches!(operation.waiting, Some(Wait::Account { .. })) => vec![
            step("wait", "", "follow it"),
            step("hand", " PROFILE", "have another agent go on"),
            step("schedule", " --now", "start it without waiting"),
        ],
        Status::Queued if matches!(operation.waiting, Some(Wait::After { .. })) && operation.stack.is_none() => {
            vec![step("wait", "", "follow it"), step("schedule", " --now", "start it without waiting")]
        }
        Status::Queued | Status::Running | Status::Verifying | Status::Landing => vec![step("wait", "", "follow it")],
        Status::Blocked if operation.is_undecided() => {
            vec![("inbox".into(), "an entrant needs you"), step("choose", " ENTRANT", "take one that has finished")]
        }
        Status::Blocked if operation.approvals.is_empty() => {
            vec![("inbox".into(), "a branch needs you"), step("resume", "", "continue the branches that have stopped")]
        }
        _ if operation.purpose.is_some() && matches!(operation.status, Status::Review | Status::Completed) => {
            vec![read]
        }
        Status::Blocked => operation.approvals.iter().flat_map(approval::steps).collect(),
        Status::Paused => vec![step("resume", "", "let it go on")],
        Status::Proposed => {
            let conflicts = operation.pull().is_some_and(|pull| pull.conflicts);
            let has_news = operation.pull().is_some_and(|it| it.new_failures().count() + it.new_comments().count() > 0);
            let all = [
                Some(step("pr show", "", "read its CI and comments")),
                has_news.then(|| step("pr send", "", "give them to the agent")),
                (conflicts || pull::is_behind(operation)).then(|| step("sync", "", "bring in what others have pushed")),
                Some(step("wait", " --merged", "wait until GitHub merges it")),
            ];
            all.into_iter().flatten().collect()
        }
        _ if operation.archived.is_some() => vec![step("restore", "", "bring its worktree back")],
        Status::Landed => Vec::new(),
        Status::Completed => vec![step("logs", "", "read what it said"), step("say", " TEXT", "put it back to work")],
        Status::Failed => vec![step("logs", "", "see what happened"), step("retry", "", "try again in its worktree")],
        Status::Cancelled => vec![step("retry", "", "try again; its work is kept")],
        Status::Interrupted if operation.recovered.is_some() => vec![
            step("resume", "", "continue where it stopped"),
            step("retry", " --fresh", "start a new conversation in its worktree"),
            step("archive", "", "keep its work and free the disk"),
        ],
        Status::Interrupted => vec![step("resume", "", "continue where it stopped")],
        Status::Review => match exit::decision(operation) {
            _ if exit::may_land(operation) => vec![read, step("land", "", landing), send_back],
            None => vec![read, step("verify", "", "run the checks"), send_back],
            Some(Decision::Reject) if conflicts => vec![
                step("attach", " --shell", "in its worktree, commit and merge the target by hand"),
                step("verify", "", "then check it again"),
            ],
            Some(Decision::Reject) => vec![
                step("checks", "", "read the checks' output"),
                send_back,
                step("approve", " --override REASON", "accept it anyway"),
            ],
            Some(Decision::SandboxOnly) => vec![read, step("promote", "", "consent to a change of risk L4"), send_back],
            Some(_) => vec![
                read,
                step("approve", if operation.land { "" } else { " --land" }, "approve and land it"),
                send_back,
            ],
        },
    }
}
