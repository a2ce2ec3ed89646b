//! What becomes of a handoff in a factory: it is validated, perhaps approved, and then ends its step.

use std::path::{Component, Path, PathBuf};

use reeve_contracts::{
    Answer, Attachment, Event, Handoff, HandoffOutcome, HandoffReport, HandoffStatus, Message, Question, Result,
    Sender, StepKind, StepOutcome, Subject, Tool,
};
use reeve_core::flow::{MAX_BRANCHES, MAX_RETURNS};
use reeve_core::gate::some_of;
use reeve_core::handoff::alike;

use super::Run;
use super::flow::{At, ask};
use crate::basics::new_id;
use crate::handoff;
use crate::runtime::edits::read_within;
use crate::secrets::mask;

const MAX_FILES: usize = 20;
const MAX_CRITERIA: usize = 32;

fn returned(from: Sender, text: String, invalid: bool) -> Event {
    Event::StepReturned {
        message: Message { id: new_id(), from, text, attachments: Vec::new(), interrupt: false },
        invalid,
    }
}

fn rejected(handoff: &Handoff, problem: String) -> Event {
    Event::HandoffResolved {
        handoff: Handoff { status: HandoffStatus::Rejected, problem: Some(problem), to: None, ..handoff.clone() },
    }
}

/// The summary, and what it says is in the way.
pub(super) fn gist(report: &HandoffReport) -> String {
    report.blockers.iter().fold(report.summary.clone(), |text, blocker| format!("{text}\n- {blocker}"))
}

impl Run<'_> {
    /// The step's agent has finished its turn.
    pub(super) async fn take_handoff(&self, at: At<'_>) -> Result<()> {
        let resolved = self.operation.handoffs.iter().find(|it| Some(&it.id) == at.visit.handoff.as_ref());
        if let Some(blocked) = resolved.and_then(|handoff| handoff.report.as_ref()) {
            return self.proceed(self.unblock(at, blocked));
        }
        let last = self.operation.change().and_then(|change| change.checkpoints.last());
        if self.operation.unconfined
            && !at.visit.tools.contains(&Tool::Edit)
            && last.is_some_and(|last| last.number != at.visit.checkpoint)
        {
            let detail = "Its role is read-only, and with no sandbox to hold it, the worktree was changed.";
            // No edge is taken, since any might carry what nobody has reviewed on to a landing.
            return self.proceed(vec![Event::VisitEnded { outcome: StepOutcome::Failure, detail: detail.into() }]);
        }
        let instance = self.operation.instances.last().cloned().unwrap_or_default();
        let missing = || handoff::of(&instance, Err("there was none".into()));
        let mut handoff = at.visit.submitted.clone().unwrap_or_else(missing);
        let events = match (&at.visit.answer, handoff.report.clone()) {
            (Some(Answer::Deny { reason: Some(reason) }), _) => {
                let text = format!(
                    "The operator has sent your handoff back:\n\n{reason}\n\nAct on that, then hand off again."
                );
                vec![
                    rejected(&handoff, format!("the operator sent it back: {reason}")),
                    returned(Sender::Person, text, false),
                ]
            }
            (Some(Answer::Deny { reason: None }), _) => {
                let refused = rejected(&handoff, "the operator refused it".into());
                [vec![refused], at.fail(false, "The operator refused its handoff.")].concat()
            }
            (Some(_), Some(report)) => accept(at, handoff, &report),
            (_, None) => send_back(at, &handoff, handoff.problem.clone().unwrap_or_default()),
            (None, Some(report)) => match self.problem_with(at, &report).await? {
                Some(problem) => send_back(at, &handoff, problem),
                None => {
                    handoff.files = self.keep_files(&report)?;
                    let member = at.flow.cast.iter().find(|member| Some(&member.role) == at.visit.role.as_ref());
                    let needs_person = at.step.approve || member.is_some_and(|member| member.approve);
                    match needs_person && report.outcome != HandoffOutcome::Blocked {
                        true => vec![
                            Event::HandoffSubmitted { handoff: handoff.clone() },
                            ask(&self.operation, Subject::Handoff { handoff: handoff.into() }),
                        ],
                        false => accept(at, handoff, &report),
                    }
                }
            },
        };
        self.proceed(events)
    }

    /// An agent that is blocked, with no edge to take, asks the operator.
    fn unblock(&self, at: At<'_>, report: &HandoffReport) -> Vec<Event> {
        match &at.visit.answer {
            Some(Answer::Reply { answers }) => vec![returned(Sender::Person, answers.join("\n\n"), false)],
            Some(_) => at.fail(false, &gist(report)),
            None => {
                let text = format!("I cannot go on. {}", gist(report));
                let questions = vec![Question { text, options: Vec::new(), multiple: false }];
                vec![ask(&self.operation, Subject::Question { questions })]
            }
        }
    }

    /// The folder that a cited path is in, and the path from there: the worktree, or the folder of the handoff file.
    fn place_of(&self, cited: &str) -> Option<(PathBuf, PathBuf)> {
        let (cited, reports) = (Path::new(cited), self.handoff_file().parent()?.to_owned());
        let (folder, path) = match cited.strip_prefix(&reports) {
            Ok(path) => (reports.clone(), path),
            Err(_) => (PathBuf::from(&self.operation.worktree), cited),
        };
        path.components().all(|part| matches!(part, Component::Normal(_))).then(|| (folder, path.to_owned()))
    }

    /// Why the report does not hold against the world, in words that say what to mend.
    pub(super) async fn problem_with(&self, at: At<'_>, report: &HandoffReport) -> Result<Option<String>> {
        let mut problems = Vec::new();
        let exists = |cited: &&String| {
            self.place_of(cited).is_some_and(|(folder, path)| folder.join(path).symlink_metadata().is_ok())
        };
        let missing: Vec<_> = report.artifacts.iter().filter(|cited| !exists(cited)).map(String::as_str).collect();
        if !missing.is_empty() {
            problems.push(format!("these `artifacts` are no files of the worktree: {}", some_of(missing.into_iter())));
        }

        let policy = self.supervisor.target_policy(&self.repo, &self.operation.target).await?;
        let checks = policy.checks.iter().map(|check| (&check.name, &check.run));
        let checks = checks.chain(self.operation.extra_checks.iter().map(|run| (run, run)));
        let known: Vec<_> =
            checks.chain(at.factory.steps.iter().filter_map(|it| Some((&it.id, it.run.as_ref()?)))).collect();
        for cited in &report.verifications {
            let named = known.iter().find(|(name, run)| alike(name, &cited.command) || alike(run, &cited.command));
            let Some((name, _)) = named else {
                let those =
                    if known.is_empty() { "none".into() } else { some_of(known.iter().map(|(name, _)| name.as_str())) };
                problems.push(format!(
                    "`verifications` may cite only what Reeve runs ({those}), and not {:?}; tell of that in `summary`",
                    cited.command
                ));
                continue;
            };
            let last =
                at.flow.visits.iter().rev().find(|visit| visit.kind == StepKind::Command && visit.step == **name);
            let is_current = |visit: &&reeve_contracts::Visit| {
                !at.visit.tools.contains(&Tool::Edit) && visit.checkpoint == at.visit.checkpoint
            };
            let inverted = at.factory.step(name).is_some_and(|step| step.expect_failure);
            if cited.passed
                && last.filter(is_current).is_some_and(|it| (it.outcome == Some(StepOutcome::Failure)) != inverted)
            {
                problems.push(format!("it says that {name} passed, and Reeve saw it fail"));
            }
        }

        if report.tasks.len() > MAX_BRANCHES {
            problems.push(format!("it has more than {MAX_BRANCHES} `tasks`"));
        }
        if at.step.sets_criteria && report.criteria.len() > MAX_CRITERIA {
            problems.push(format!("it has more than {MAX_CRITERIA} `criteria`"));
        }
        problems.truncate(5);
        Ok((!problems.is_empty()).then(|| problems.join("; ")))
    }

    /// Later steps may change the files, and the handoff must not change with them.
    fn keep_files(&self, report: &HandoffReport) -> Result<Vec<Attachment>> {
        let read = |cited: &String| self.place_of(cited).and_then(|(folder, path)| read_within(&folder, &path));
        let texts = report.artifacts.iter().filter_map(|cited| Some((cited.clone(), read(cited)?))).take(MAX_FILES);
        let keep = |(name, text): (String, String)| {
            Ok(Attachment { artifact: self.supervisor.artifacts.put(&mask::bytes(text.into_bytes()))?, name })
        };
        texts.map(keep).collect()
    }
}

fn send_back(at: At<'_>, handoff: &Handoff, problem: String) -> Vec<Event> {
    let next = match at.visit.returned < MAX_RETURNS {
        true => {
            let text = format!(
                "Your handoff was not accepted: {problem}. Your work in the worktree is kept. Hand off again, with the \
                 {} tool or by writing JSON to the file ${}.",
                handoff::TOOL,
                handoff::VARIABLE
            );
            vec![returned(Sender::Reeve, text, true)]
        }
        false => at.fail(false, &format!("Its agent gave no valid handoff in {} tries: {problem}.", MAX_RETURNS + 1)),
    };
    [vec![rejected(handoff, problem)], next].concat()
}

fn accept(at: At<'_>, handoff: Handoff, report: &HandoffReport) -> Vec<Event> {
    let sets = at.step.sets_criteria && report.outcome == HandoffOutcome::Done;
    let criteria = sets.then(|| Event::CriteriaSet { criteria: report.criteria.clone() });
    let next = match report.outcome {
        HandoffOutcome::Done => at.succeed(""),
        HandoffOutcome::ChangesRequested => at.fail(true, &gist(report)),
        HandoffOutcome::Blocked if at.step.on_failure.is_some() => at.fail(false, &gist(report)),
        HandoffOutcome::Blocked => Vec::new(),
    };
    let to = next.iter().find_map(|event| match event {
        Event::VisitBegan { visit } => visit.profile.clone(),
        _ => None,
    });
    [Event::HandoffResolved { handoff: Handoff { to, ..handoff } }].into_iter().chain(criteria).chain(next).collect()
}
