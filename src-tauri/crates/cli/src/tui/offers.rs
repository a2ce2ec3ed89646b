//! What a person can do with a run as it stands. The help line and the keys both come from here.

use futures_util::future::BoxFuture;
use reeve_contracts::commands::{
    AnswerApproval, ApproveOperation, Choose, Command, HaltOperation, Land, Pause, Resume, Say, VerifyOperation,
};
use reeve_contracts::{
    Answer, ApiError, Approval, ApprovalId, Decision, ErrorCode, Halt, Operation, Permissions, Question, Result,
    Status, Subject,
};
use reeve_core::amounts;

use crate::session::Session;
use crate::view::text::line;
use crate::view::{self, short};
use crate::{exit, prompt};

pub type Request = Box<dyn FnOnce(Session) -> BoxFuture<'static, Result<Operation>>>;
/// Is given what was typed. It is called again if the supervisor refuses.
pub type Submit = Box<dyn Fn(String) -> Result<Step>>;

pub enum Step {
    Send(Request),
    Confirm(String, Request),
    Type(String, Submit),
    Refuse(ApiError),
}

pub struct Offer {
    pub key: char,
    pub label: &'static str,
    /// It lets something happen, so it counts only once the person has had the request in front of them.
    pub grants: bool,
    pub step: Step,
}

fn offer(key: char, label: &'static str, step: Step) -> Offer {
    Offer { key, label, grants: false, step }
}

fn grant(key: char, label: &'static str, step: Step) -> Offer {
    Offer { grants: true, ..offer(key, label, step) }
}

fn call(command: impl Command<Reply = Operation> + Send + 'static) -> Request {
    Box::new(move |session| Box::pin(session.client.call(command)))
}

fn typed(label: impl Into<String>, submit: impl Fn(String) -> Result<Step> + 'static) -> Step {
    Step::Type(label.into(), Box::new(submit))
}

pub fn filled(text: String) -> Result<String> {
    match text.trim().is_empty() {
        true => Err(ApiError::new(ErrorCode::InvalidRequest, "Nothing is typed yet.").hint("Esc goes back.")),
        false => Ok(text),
    }
}

/// The oldest request of its agent or its factory. A landing is asked for by the run's status instead.
pub fn request(run: &Operation) -> Option<&Approval> {
    run.approvals.iter().find(|it| !matches!(it.subject, Subject::Landing { .. }))
}

/// The most pressing first.
pub fn of(run: &Operation) -> Vec<Offer> {
    let id = || run.id.clone();
    let mut offers = request(run).map(answers).unwrap_or_default();
    if run.status == Status::Review && run.archived.is_none() {
        offers.extend(review(run));
    }
    if !matches!(run.status, Status::Landed | Status::Landing) {
        let (operation, label) = (id(), if run.status == Status::Review { "send back" } else { "steer" });
        let say = move |text| {
            let text = filled(text)?;
            Ok(Step::Send(call(Say { operation: operation.clone(), text, attachments: None, interrupt: None })))
        };
        offers.push(offer('s', label, typed("Tell the agent", say)));
    }
    let halt = |halt| call(HaltOperation { operation: id(), halt });
    let resume = || Step::Send(call(Resume { operation: id(), fresh: None }));
    match run.status {
        Status::Queued | Status::Running | Status::Verifying | Status::Blocked => {
            offers.push(offer('i', "interrupt", Step::Send(halt(Halt::Interrupt))));
            offers.push(offer('p', "pause", Step::Send(call(Pause { operation: id() }))));
        }
        Status::Paused | Status::Interrupted => offers.insert(0, offer('r', "resume", resume())),
        Status::Failed | Status::Cancelled => offers.insert(0, offer('r', "retry", resume())),
        _ => {}
    }
    if !run.is_settled() && run.status != Status::Landing {
        offers.push(offer(
            'x',
            "cancel",
            Step::Confirm("Cancel this run? Its work is kept.".into(), halt(Halt::Cancel)),
        ));
    }
    offers
}

fn send(approval: &ApprovalId, answer: Answer) -> Request {
    call(AnswerApproval { approval: approval.clone(), answer })
}

fn answers(approval: &Approval) -> Vec<Offer> {
    let id = approval.id.clone();
    let give = |answer| Step::Send(send(&approval.id, answer));
    let deny = |label, prompt: &str| {
        let id = id.clone();
        let deny = move |text| Ok(Step::Send(send(&id, Answer::Deny { reason: filled(text).ok() })));
        offer('d', label, typed(prompt, deny))
    };
    let why = "Tell the agent why (optional)";
    match &approval.subject {
        Subject::Question { questions } => {
            vec![grant('y', "answer", reply(id.clone(), questions.clone(), Vec::new())), deny("decline", why)]
        }
        Subject::Budget { gauge, .. } => {
            let measure = gauge.cap.measure;
            let cancel = send(&id, Answer::Deny { reason: None });
            let raise =
                move |text: String| Ok(Step::Send(send(&id, Answer::Raise { limit: amounts::parse(measure, &text)? })));
            vec![
                grant('y', "raise", give(Answer::Allow)),
                grant('a', "another amount", typed(format!("Raise {} to", view::budget::name(gauge.cap)), raise)),
                offer('d', "deny", Step::Confirm("Leave the limit, and cancel this run?".into(), cancel)),
            ]
        }
        Subject::Handoff { .. } | Subject::Step { .. } => {
            vec![grant('y', "go on", give(Answer::Allow)), deny("send back", "Say what must change")]
        }
        Subject::Plan { .. } => {
            // With no reason, a denial would cancel the run.
            let revise = move |text| Ok(Step::Send(send(&id, Answer::Deny { reason: Some(filled(text)?) })));
            vec![
                grant('y', "approve", give(Answer::Allow)),
                grant('a', "approve, and ask as it goes", give(Answer::Proceed { permissions: Permissions::Smart })),
                offer('d', "revise", typed("What should change in the plan?", revise)),
            ]
        }
        subject if !approval.sensitive && reeve_core::operation::grant(subject).is_some() => vec![
            grant('y', "allow", give(Answer::Allow)),
            grant('a', "allow for the run", give(Answer::AllowForRun)),
            deny("deny", why),
        ],
        _ => vec![grant('y', "allow", give(Answer::Allow)), deny("deny", why)],
    }
}

/// Puts the questions one after another.
fn reply(id: ApprovalId, questions: Vec<Question>, answers: Vec<String>) -> Step {
    let Some(question) = questions.get(answers.len()).cloned() else {
        return Step::Send(send(&id, Answer::Reply { answers }));
    };
    let how = match (question.options.is_empty(), question.multiple) {
        (true, _) => "",
        (false, false) => " (a number, or your own words)",
        (false, true) => " (numbers such as 1,3, or your own words)",
    };
    let label = if questions.len() > 1 { line(&question.text) } else { "Your answer".into() };
    typed(format!("{label}{how}"), move |text| {
        let answers = answers.iter().cloned().chain([prompt::chosen(&question, filled(text)?)]).collect();
        Ok(reply(id.clone(), questions.clone(), answers))
    })
}

/// Each names the checkpoint that is on the screen, so it is refused if the change has become another.
fn review(run: &Operation) -> Vec<Offer> {
    let way = if run.upstream.is_some() { " by pull request" } else { "" };
    let (id, target) = (run.id.clone(), format!("{}{way}", line(&run.target)));
    if let Some(contest) = run.entrant_of.clone().filter(|_| run.competing) {
        let choose = call(Choose { operation: contest, entrant: id });
        return vec![offer('c', "choose", Step::Confirm("Take this entrant's change?".into(), choose))];
    }
    let verify = offer('v', "check", Step::Send(call(VerifyOperation { operation: id.clone() })));
    let Some(verdict) = run.verdict.as_ref().filter(|_| run.purpose.is_none()) else { return vec![verify] };
    let checkpoint = Some(verdict.checkpoint.clone());
    if exit::may_land(run) {
        let land =
            Step::Confirm(format!("Land it on {target}?"), call(Land { operation: id, checkpoint, draft: None }));
        return vec![offer('l', "land", land), verify];
    }
    let standing = format!("{}, risk {}", view::decision(verdict.decision), verdict.risk);
    let hint = format!("Read its replay, and then: `reeve promote {}`.", short(id.as_str()));
    let approve = move |override_reason, land| {
        call(ApproveOperation {
            operation: id.clone(),
            checkpoint: checkpoint.clone(),
            override_reason,
            promote: None,
            land,
            draft: None,
        })
    };
    match verdict.decision {
        Decision::Reject => {
            let label = format!("Why should it land on {target} although it was rejected? The receipt records this");
            let step = typed(label, move |text| Ok(Step::Send(approve(Some(filled(text)?), Some(true)))));
            vec![verify, offer('o', "override", step)]
        }
        Decision::SandboxOnly => {
            let error = ApiError::new(ErrorCode::NotApproved, "A change of risk L4 lands only by promotion.");
            vec![offer('l', "land", Step::Refuse(error.hint(hint))), verify]
        }
        _ => {
            let (land, consent) = (approve(None, Some(true)), approve(None, None));
            vec![
                offer(
                    'l',
                    "approve and land",
                    Step::Confirm(format!("Approve and land on {target} ({standing})?"), land),
                ),
                grant('y', "approve", Step::Confirm(format!("Approve this change ({standing})?"), consent)),
                verify,
            ]
        }
    }
}
