//! Factories, their versions, imports and drafts. All of their text may be a stranger's.

use reeve_contracts::{
    DraftStatus, Factory, FactoryDraft, FactoryFile, FactorySource, FactoryStep, FactorySummary, FactoryVersion,
    FileDiff, ImportPreview, Join, LineKind, Problem, Role, SignerTrust, StepKind, Tool,
};
use reeve_core::naming;

use super::text::{block, bold, count, dim, fields, green, indent, line, red, table, yellow};
use super::{age, budget, next, patch, sections, short};

fn with_head(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    table(&[head.iter().map(dim).collect()].into_iter().chain(rows).collect::<Vec<_>>())
}

fn source(summary: &FactorySummary) -> String {
    match summary.source {
        FactorySource::Library if summary.version > 0 => format!("library, version {}", summary.version),
        other => other.to_string(),
    }
}

pub fn list(factories: &[FactorySummary]) -> String {
    let row = |it: &FactorySummary| {
        let about = match it.problems.len() {
            _ if it.shadowed => dim("shadowed by the one above"),
            0 => line(&it.description),
            problems => red(count(problems, "problem")),
        };
        let name = if it.shadowed { dim(line(&it.name)) } else { bold(line(&it.name)) };
        vec![name, source(it), it.steps.to_string(), about]
    };
    with_head(&["NAME", "SOURCE", "STEPS", "DESCRIPTION"], factories.iter().map(row))
}

/// As compilers print them, so that an editor can go to the line.
pub fn problems(file: &str, problems: &[Problem]) -> String {
    let one = |problem: &Problem| {
        let place = problem.line.map_or(format!("{file}:"), |number| format!("{file}:{number}:"));
        format!("{} {}", red(line(&place)), line(&problem.message))
    };
    problems.iter().map(one).collect::<Vec<_>>().join("\n")
}

fn tools(tools: &[Tool]) -> String {
    let named = tools.iter().map(Tool::to_string);
    (!tools.contains(&Tool::Edit)).then(|| "read-only".into()).into_iter().chain(named).collect::<Vec<_>>().join(", ")
}

fn role(role: &Role) -> String {
    let player = match (&role.profile, &role.other_vendor_than) {
        (Some(profile), _) => format!("profile {profile}"),
        (_, Some(other)) => format!("another vendor than {other}"),
        _ => "any profile".into(),
    };
    line(&format!("{}; {player}", tools(&role.tools)))
}

fn step(step: &FactoryStep) -> String {
    let what = match step.kind {
        StepKind::Agent => step.role.clone().unwrap_or_default(),
        StepKind::Command => format!("$ {}", step.run.as_deref().unwrap_or_default()),
        StepKind::Parallel if step.for_each_task => format!("{} for each task", step.branches.join(", ")),
        StepKind::Parallel => format!("in parallel {}", step.branches.join(", ")),
        other => other.to_string(),
    };
    let facts = [
        step.tools.as_deref().map(tools),
        step.approve.then(|| "a person approves".into()),
        step.expect_failure.then(|| "must fail".into()),
        step.quorum.map(|quorum| format!("{quorum} must succeed")),
        (step.join == Join::First).then(|| "the first to succeed counts".into()),
        Some(budget::limits(step.budget)).filter(|limits| !limits.is_empty()),
        Some(format!("then {}", step.on_success.as_deref().unwrap_or("ends"))),
        step.on_loop.as_ref().map(|edge| format!("loops to {} up to {}", edge.to, count(edge.max as usize, "time"))),
        step.on_failure.as_ref().map(|to| format!("on failure {to}")),
    ];
    format!("{}  {}", line(&what), dim(line(&facts.into_iter().flatten().collect::<Vec<_>>().join("; "))))
}

/// Nothing is cut to fit the screen, since a person decides by it.
fn part(title: &str, rows: impl Iterator<Item = (String, String)>) -> String {
    let (labels, values): (Vec<_>, Vec<_>) = rows.map(|(label, value)| (line(&label), value)).unzip();
    let rows: Vec<_> = labels.iter().map(String::as_str).zip(values).collect();
    format!("{}\n{}", bold(title), if rows.is_empty() { dim("  none") } else { fields(&rows) })
}

fn roles(factory: &Factory) -> String {
    part("Roles", factory.roles.iter().map(|it| (it.name.clone(), role(it))))
}

fn steps(factory: &Factory) -> String {
    part("Steps", factory.steps.iter().map(|it| (it.id.clone(), step(it))))
}

pub fn show(FactoryFile { summary, factory, .. }: &FactoryFile) -> String {
    let path = summary.path.as_deref();
    let facts =
        [("about", line(&summary.description)), ("source", source(summary)), ("file", line(path.unwrap_or("")))];
    let head = format!("{}\n{}", bold(line(&summary.name)), fields(&facts));
    let graph = factory.iter().flat_map(|factory| [roles(factory), steps(factory)]);
    sections([head].into_iter().chain(graph).chain([problems(path.unwrap_or(&summary.name), &summary.problems)]))
}

pub fn saved(FactoryFile { summary, .. }: &FactoryFile) -> String {
    let (name, path) = (line(&summary.name), line(summary.path.as_deref().unwrap_or_default()));
    let after = match summary.problems.as_slice() {
        [] => next(&[(format!("run --factory {name} \"...\""), "put it to work")]),
        found => problems(&path, found),
    };
    format!("Saved {} as version {}, in {path}.\n{after}", bold(name), summary.version)
}

pub fn history(versions: &[FactoryVersion]) -> String {
    if versions.is_empty() {
        return "It has no versions in your library. A repository's factories are versioned by git.".into();
    }
    let row = |it: &FactoryVersion| {
        let note = it.note.clone().or(it.signer.as_ref().map(|key| format!("Signed by {key}"))).unwrap_or_default();
        let (parent, origin) = (it.parent.map(|it| it.to_string()), it.origin.to_string().replace('_', " "));
        vec![bold(it.version), parent.unwrap_or_default(), age(it.at), origin, line(&note)]
    };
    with_head(&["VERSION", "FROM", "AGE", "ORIGIN", "NOTE"], versions.iter().map(row))
}

pub fn diff(diff: &FileDiff) -> String {
    let FileDiff::Text { hunks } = diff else { return "They cannot be compared as text.".into() };
    let mut lines = Vec::new();
    for hunk in hunks {
        lines.push(hunk.header.trim_end().to_owned());
        lines.extend(hunk.lines.iter().map(|it| match it.kind {
            LineKind::Context => format!(" {}", it.text),
            LineKind::Added => format!("+{}", it.text),
            LineKind::Removed => format!("-{}", it.text),
        }));
    }
    if lines.is_empty() { "They are the same.".into() } else { patch(&lines.join("\n")) }
}

/// What matters most comes last, beside the question, where no long text can push it off the screen.
pub fn preview(preview: &ImportPreview, full: bool) -> String {
    let signer = match preview.signer {
        SignerTrust::Own => green("you: it has this data folder's key"),
        SignerTrust::Known => green("known: you have imported from this key before"),
        SignerTrust::Unknown => yellow("unknown: anyone can make a key, so compare it with the sender's"),
    };
    let replaces = preview.replaces.as_ref().map(|it| yellow(line(&format!("{} ({})", it.name, source(it)))));
    let trust = [
        ("signer", signer),
        ("key", line(&preview.keyid)),
        ("saved as", line(&preview.name)),
        ("replaces", replaces.unwrap_or("any repository's factory of this name, and nothing else".into())),
        ("digest", line(&preview.digest)),
    ];
    sections([
        if full { indent(&toml(&preview.text), "│ ") } else { dim("`--full` also shows what its agents are told.") },
        format!("{}\n  {}", bold(line(&preview.name)), line(&preview.factory.description)),
        steps(&preview.factory),
        part("Command lines", preview.commands.iter().map(|it| (it.step.clone(), line(&it.run)))),
        roles(&preview.factory),
        problems(&preview.name, &preview.problems),
        format!("{}\n{}", bold("Intact, as it was signed"), fields(&trust)),
    ])
}

pub fn toml(text: &str) -> String {
    block(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end())
}

pub fn drafts(drafts: &[FactoryDraft]) -> String {
    if drafts.is_empty() {
        return format!("There are no drafts.\n{}", next(&[("factory describe \"...\"".into(), "have one written")]));
    }
    let row = |it: &FactoryDraft| {
        vec![
            bold(short(it.operation.as_str())),
            it.status.to_string(),
            age(it.at),
            line(&naming::title(&it.description)),
        ]
    };
    with_head(&["ID", "STATUS", "AGE", "DESCRIPTION"], drafts.iter().map(row))
}

pub fn draft(draft: &FactoryDraft) -> String {
    let id = short(draft.operation.as_str());
    let (fact, steps) = match draft.status {
        DraftStatus::Writing => (
            "The draft is not written yet.".into(),
            [
                (format!("show {id}"), "what its agent does or waits for"),
                (format!("factory draft {id}"), "wait for it"),
            ],
        ),
        DraftStatus::Ready => (
            green("The draft is valid. It cannot run until you save it."),
            [
                (format!("factory save --draft {id}"), "put it in your library"),
                (format!("factory discard {id}"), "drop it"),
            ],
        ),
        DraftStatus::Invalid => (
            red(format!("The draft is not valid after {}.", count(draft.attempts as usize, "attempt"))),
            [
                (format!("factory save FILE --draft {id}"), "save it once mended"),
                (format!("factory discard {id}"), "drop it"),
            ],
        ),
        DraftStatus::Failed => (
            draft.failure.as_ref().map(super::error).unwrap_or_default(),
            [(format!("logs {id}"), "what its agent said"), (format!("factory discard {id}"), "drop it")],
        ),
    };
    sections([toml(&draft.text), problems("draft", &draft.problems), format!("{fact}\n{}", next(&steps))])
}
