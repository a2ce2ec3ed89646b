//! Pull requests and issues.

use reeve_contracts::{CiCheck, CiStatus, Issue, Operation, PullRequest, PullState, Remark, RemarkKind};

use super::operation::{headline, steps};
use super::text::{block, bold, count, dim, fields, green, indent, line, red, table, yellow};
use super::{next, sections, short};

pub fn list(all: &[Issue], noun: &str, (command, purpose): (&str, &str)) -> String {
    if all.is_empty() {
        return format!("There is no open {noun}.");
    }
    let rows: Vec<_> = all.iter().map(|it| vec![bold(format!("#{}", it.number)), line(&it.title)]).collect();
    sections([table(&rows), next(&[(command.into(), purpose)])])
}

/// What there is to know of it in a few words.
pub fn remarks(operation: &Operation) -> Vec<String> {
    let Some((upstream, pull)) = operation.upstream.as_ref().zip(operation.pull()) else { return Vec::new() };
    if pull.state != PullState::Open {
        return vec![pull.state.to_string()];
    }
    let has = |status| pull.checks.iter().any(|check| check.status == status);
    let ci = [
        (CiStatus::Failed, red("CI failed")),
        (CiStatus::Pending, "CI running".into()),
        (CiStatus::Passed, green("CI passed")),
    ];
    let comments = pull.new_comments().count();
    let all = [
        pull.draft.then(|| "draft".into()),
        ci.into_iter().find(|(status, _)| has(*status)).map(|(_, words)| words),
        (comments > 0).then(|| yellow(count(comments, "new comment"))),
        pull.conflicts.then(|| yellow("conflicts")),
        is_behind(operation).then(|| yellow("others have pushed")),
        upstream.problem.as_ref().map(|_| yellow("not up to date")),
    ];
    all.into_iter().flatten().collect()
}

pub fn is_behind(operation: &Operation) -> bool {
    operation.upstream.as_ref().zip(operation.pull()).is_some_and(|(it, pull)| it.head.as_ref() != Some(&pull.head))
}

pub fn facts(operation: &Operation) -> [(&'static str, String); 3] {
    let problem = operation.upstream.as_ref().and_then(|it| it.problem.as_ref());
    let pull = operation.pull().map(|pull| {
        let state = [line(&pull.url)].into_iter().chain(remarks(operation)).collect::<Vec<_>>().join(", ");
        problem.iter().fold(state, |state, problem| format!("{state}\n{}", yellow(line(&problem.message))))
    });
    [
        ("issue", operation.issue.as_ref().map(|issue| line(&issue.url)).unwrap_or_default()),
        ("on top of", operation.stack.as_ref().map(|stack| short(stack.on.as_str())).unwrap_or_default()),
        ("pull request", pull.unwrap_or_default()),
    ]
}

fn tag(id: &str, sent: bool) -> String {
    dim(format!("{}{}", line(id), if sent { ", handled" } else { "" }))
}

fn check(CiCheck { id, name, status, summary, sent, .. }: &CiCheck) -> Vec<String> {
    let (status, tag) = match status {
        CiStatus::Passed => (green(status), String::new()),
        CiStatus::Failed => (red(status), tag(id, *sent)),
        _ => (dim(status), String::new()),
    };
    vec![status, line(name), line(summary.lines().next().unwrap_or_default()), tag]
}

fn comment(Remark { id, kind, author, member, text, path, line: number, sent, .. }: &Remark) -> String {
    let about = [
        Some(bold(line(author))),
        (!member).then(|| "(not a member)".into()),
        (*kind == RemarkKind::Approved).then(|| green("approves")),
        (*kind == RemarkKind::ChangesRequested).then(|| yellow("asks for changes")),
        path.as_ref().map(|path| format!("at {}{}", line(path), number.map(|it| format!(":{it}")).unwrap_or_default())),
        Some(tag(id, *sent)),
    ];
    let about: Vec<_> = about.into_iter().flatten().collect();
    format!("{}\n{}", about.join(" "), indent(&block(text), "  ")).trim_end().into()
}

pub fn full(operation: &Operation) -> String {
    let PullRequest { checks, comments, .. } = operation.pull().cloned().unwrap_or_default();
    let head = format!("{}\n{}", headline(operation), fields(&facts(operation)));
    let checks = table(&checks.iter().map(check).collect::<Vec<_>>());
    let parts = [head.trim_end().into(), checks].into_iter().chain(comments.iter().map(comment));
    sections(parts.chain([next(&steps(operation))]))
}
