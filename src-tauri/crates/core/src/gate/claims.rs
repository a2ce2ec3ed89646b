//! What the agent says that it changed, ran and passed, beside what was measured.
//!
//! Invariant: a claim can add an objection and can remove none.

use std::collections::BTreeSet;

use reeve_contracts::{CheckKind, CheckRun, CheckStatus, Claim, HandoffOutcome, HandoffReport, Support, Verification};

use super::{Evidence, some_of};

/// A report, and what the supervisor knows that bears on it.
#[derive(Default)]
pub struct Testimony {
    pub report: Option<HandoffReport>,
    /// Why a report could not be read.
    pub unreadable: Option<String>,
    /// The worktree has changed since.
    pub stale: bool,
    /// Cited paths that are neither in the tree nor in the worktree.
    pub missing_files: BTreeSet<String>,
    /// Cited programs that are not on the agent's `PATH`.
    pub missing_programs: BTreeSet<String>,
    /// The tools that its runtime saw it use. `None` if the runtime sees none.
    pub tools: Option<BTreeSet<String>>,
    /// Its shell commands, oldest first, each with whether it succeeded.
    pub commands: Vec<(String, bool)>,
}

/// The program that a command line begins with. `None` for prose.
pub fn program(command: &str) -> Option<&str> {
    let first = command.split_whitespace().find(|word| !word.contains('='))?;
    let is_plain =
        first.bytes().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || b"-_.".contains(&letter));
    (is_plain && !["cd", "export", "for", "if", "source", "."].contains(&first)).then_some(first)
}

pub fn claims(evidence: &Evidence) -> Vec<Claim> {
    use Support::*;
    let (testimony, Some(report)) = (evidence.testimony, &evidence.testimony.report) else { return Vec::new() };
    let claim = |claimed: String, (support, measured): (Support, String)| Claim { claimed, measured, support };
    let checks: Vec<_> = evidence.checks.iter().filter(|check| check.kind == CheckKind::Check).collect();
    let mut claims = Vec::new();

    if report.outcome == HandoffOutcome::Done {
        let measured = match checks.iter().find(|check| !check.status.is_clear()) {
            Some(check) if check.status == CheckStatus::Failed => (Contradicted, format!("Check {} fails", check.name)),
            Some(check) => (Unsupported, format!("Check {} has no clear pass", check.name)),
            None if checks.iter().all(|check| check.status.is_passed_over()) => {
                (Unsupported, "No check was run".into())
            }
            None if checks.iter().any(|check| check.status.is_passed_over()) => {
                (Supported, "Every check that was run passes".into())
            }
            None => (Supported, "Every check passes".into()),
        };
        claims.push(claim("The work is done".into(), measured));
    }
    for verification in &report.verifications {
        let what = if verification.command.is_empty() {
            verification.tool.clone().unwrap_or_default()
        } else {
            verification.command.clone()
        };
        claims.push(claim(
            format!("{what} {}", if verification.passed { "passed" } else { "failed" }),
            verify(verification, &checks, testimony),
        ));
    }

    let touched: BTreeSet<_> = evidence.files.iter().flat_map(|file| file.paths()).collect();
    let covers =
        |cited: &str, path: &str| path.strip_prefix(cited).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    if !report.changed.is_empty() {
        let untouched: Vec<_> = report
            .changed
            .iter()
            .map(String::as_str)
            .filter(|cited| !touched.iter().any(|path| covers(cited, path)))
            .collect();
        let is_told = |file: &&crate::risk::Touched| {
            file.paths().any(|path| report.changed.iter().any(|cited| covers(cited, path)))
        };
        let untold: Vec<_> =
            evidence.files.iter().filter(|file| !is_told(file)).map(|file| file.path.as_str()).collect();
        let measured = match (untouched.is_empty(), untold.is_empty()) {
            (false, _) if !testimony.stale => {
                (Contradicted, format!("Not changed: {}", some_of(untouched.into_iter())))
            }
            (_, false) => (Unsupported, format!("Also changed: {}", some_of(untold.into_iter()))),
            _ => (Supported, "The diff has just these".into()),
        };
        claims.push(claim(format!("Changed {}", some_of(report.changed.iter().map(String::as_str))), measured));
    }
    for path in &report.artifacts {
        let measured = match () {
            _ if path.starts_with('/') || path.split('/').any(|part| part == "..") => {
                (Unsupported, "It is outside the worktree, which was not granted")
            }
            _ if testimony.missing_files.contains(path) && !touched.contains(path.as_str()) => {
                (Contradicted, "There is no such file")
            }
            _ => (Supported, "It exists"),
        };
        claims.push(claim(format!("Cites {path}"), (measured.0, measured.1.into())));
    }
    claims
}

fn verify(verification: &Verification, checks: &[&CheckRun], testimony: &Testimony) -> (Support, String) {
    use Support::*;
    let Verification { command, tool, passed } = verification;
    let against = |measured: bool| {
        if measured == *passed {
            Supported
        } else if *passed {
            Contradicted
        } else {
            Unsupported
        }
    };
    if let Some((tool, used)) = tool.as_ref().zip(testimony.tools.as_ref()) {
        let is_used = used.iter().any(|name| name.to_lowercase().ends_with(&tool.to_lowercase()));
        if !is_used && !testimony.commands.iter().any(|(line, _)| line.contains(tool.as_str())) {
            return (Contradicted, format!("It used no tool named {tool}"));
        }
    }
    let alike = |one: &str, other: &str| one.split_whitespace().eq(other.split_whitespace());
    if let Some(check) = checks.iter().find(|check| alike(&check.name, command) || alike(&check.run, command)) {
        return match check.status {
            CheckStatus::Passed => (against(true), format!("Check {} passes", check.name)),
            CheckStatus::Failed | CheckStatus::FailingOnTarget => {
                (against(false), format!("Check {} fails", check.name))
            }
            _ => (Unsupported, format!("Check {} has no clear result", check.name)),
        };
    }
    let ran = testimony.commands.iter().rev().find(|(line, _)| !command.is_empty() && line.contains(command.as_str()));
    match (ran, program(command)) {
        (Some((line, false)), _) if *passed && alike(line, command) => {
            (Contradicted, "It failed when the agent last ran it".into())
        }
        (Some(_), _) => (Unsupported, "The agent ran it, and Reeve did not".into()),
        (None, Some(program)) if testimony.missing_programs.contains(program) && command.contains(" -") => {
            (Contradicted, format!("There is no program {program}"))
        }
        (None, Some(program)) if testimony.missing_programs.contains(program) => {
            (Unsupported, format!("There is no program {program}"))
        }
        (None, _) if testimony.tools.is_some() && !command.is_empty() => {
            (Unsupported, "No such command is in the transcript".into())
        }
        (None, _) => (Unsupported, "It is not one of the checks".into()),
    }
}
