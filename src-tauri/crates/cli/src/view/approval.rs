use reeve_contracts::{Approval, Subject};
use reeve_core::amounts;
use reeve_core::budget::describe;

use super::text::{block, bold, count, dim, indent, line, yellow};
use super::{budget, flow, patch, short};

/// What is asked, in one line.
pub fn summary(subject: &Subject) -> String {
    match subject {
        Subject::Command { command, .. } => format!("run {}", line(command)),
        Subject::Edit { files } => match files.as_slice() {
            [file] => format!("edit {}", line(&file.path)),
            _ => format!("edit {}", count(files.len(), "file")),
        },
        Subject::Tool { name, .. } => format!("use {}", line(name)),
        Subject::Question { questions } => questions.iter().map(|it| line(&it.text)).collect::<Vec<_>>().join(" "),
        Subject::Landing { .. } => "land the change".into(),
        Subject::Handoff { handoff } => {
            format!("the handoff from {}", line(handoff.role.as_ref().unwrap_or(&handoff.from)))
        }
        Subject::Step { step, .. } => format!("go on past step {}", line(step)),
        Subject::Plan { .. } => "carry out its plan".into(),
        Subject::Budget { gauge, proposed } => {
            format!("raise {} to {}", budget::name(gauge.cap), amounts::show(gauge.cap.measure, *proposed))
        }
    }
}

/// Exactly what will happen, with nothing cut or hidden.
pub fn details(approval: &Approval) -> String {
    let mut body = Vec::new();
    let heading = match &approval.subject {
        Subject::Command { command, cwd } => {
            body.push(bold(block(command)));
            body.extend(cwd.iter().map(|cwd| dim(format!("in {}", line(cwd)))));
            "The agent asks to run a command".into()
        }
        Subject::Edit { files } => {
            body.extend(files.iter().flat_map(|file| [bold(line(&file.path)), patch(&file.diff)]));
            format!("The agent asks to edit {}", count(files.len(), "file"))
        }
        Subject::Tool { name, input } => {
            body.push(block(input));
            format!("The agent asks to use {}", line(name))
        }
        Subject::Question { questions } => {
            for question in questions {
                body.push(bold(block(&question.text)));
                body.extend(question.options.iter().zip(1..).map(|(option, n)| format!("  {n}. {}", line(option))));
            }
            "The agent asks".into()
        }
        Subject::Landing { .. } => "The change needs your approval".into(),
        Subject::Handoff { handoff } => {
            body.push(flow::handoff(handoff));
            "A handoff needs your approval".into()
        }
        Subject::Step { step, prompt } => {
            body.push(bold(block(prompt)));
            format!("Step {} is yours", line(step))
        }
        Subject::Plan { text } => {
            body.push(block(text));
            "The agent has a plan, and has changed nothing".into()
        }
        Subject::Budget { gauge, proposed } => {
            body.push(bold(format!("It has used {}.", describe(gauge))));
            body.push(format!("Its work is kept. Approving allows {}.", amounts::show(gauge.cap.measure, *proposed)));
            format!("The agent was stopped at {}", budget::name(gauge.cap))
        }
    };
    body.extend(approval.reason.iter().map(|reason| dim(format!("Its reason: {}", line(reason)))));
    body.extend(approval.patterns.iter().map(|pattern| dim(format!("To be remembered: {}", line(pattern)))));
    format!("{}\n{}", yellow(format!("? {heading}")), indent(&body.join("\n"), "    "))
}

/// The commands that answer it.
pub fn steps(approval: &Approval) -> Vec<(String, &'static str)> {
    let id = short(approval.id.as_str());
    match &approval.subject {
        Subject::Question { questions } => {
            vec![(format!("answer {id}{}", " TEXT".repeat(questions.len())), "answer it")]
        }
        Subject::Budget { gauge, .. } => {
            let run = short(approval.operation.as_str());
            vec![
                (format!("approve {id}"), "raise the limit and go on"),
                (format!("budget {run} {}", budget::flag(gauge.cap.measure)), "raise it to another amount"),
                (format!("verify {run}"), "check the work as it is"),
                (format!("reject {id}"), "cancel the run"),
            ]
        }
        Subject::Handoff { .. } | Subject::Step { .. } => vec![
            (format!("handoffs {}", short(approval.operation.as_str())), "read the handoffs so far"),
            (format!("approve {id}"), "go on"),
            (format!("reject {id} --reason TEXT"), "send the work back"),
        ],
        Subject::Plan { .. } => vec![
            (format!("approve {id}"), "carry it out; with --then ask or --then smart it asks as it goes"),
            (format!("reject {id} --reason TEXT"), "have it revise the plan"),
        ],
        _ if approval.sensitive => {
            vec![(format!("approve {id}"), "allow it once"), (format!("reject {id} --reason TEXT"), "deny it")]
        }
        _ if !approval.patterns.is_empty() => vec![
            (format!("approve {id}"), "allow it and remember that; --once remembers nothing"),
            (format!("reject {id} --reason TEXT"), "deny it"),
        ],
        _ => vec![
            (format!("approve {id}"), "allow it once; --for-run allows it from now on"),
            (format!("reject {id} --reason TEXT"), "deny it"),
        ],
    }
}
