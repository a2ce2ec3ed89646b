//! A person's decisions: answers, consent and landings.

use reeve_contracts::commands::{
    AnswerApproval, ApproveOperation, Choose, HaltOperation, Land, Say, SetCommitMessage, VerifyOperation,
};
use reeve_contracts::{Answer, ApiError, Approval, ErrorCode, Halt, Operation, Result, Status, Subject};

use super::wait;
use crate::args::Approve;
use crate::exit::Exit;
use crate::output;
use crate::progress::Transcript;
use crate::session::Session;
use crate::view::text::block;
use crate::view::{self, operation::brief};

/// What an id that a person typed stands for.
enum Named {
    /// An open approval; or one that is not, which the supervisor will explain.
    Approval(Option<Approval>),
    /// A run with no open approval.
    Operation(Box<Operation>),
}

async fn resolve(session: &Session, id: &str) -> Result<Named> {
    let snapshot = session.snapshot().await?;
    let mut open = snapshot.operations.into_iter().flat_map(|operation| operation.approvals);
    let (first, second) = (open.find(|it| it.id.0.starts_with(id)), open.find(|it| it.id.0.starts_with(id)));
    let ambiguous = |message: String| {
        Err(ApiError::new(ErrorCode::AmbiguousId, message).hint("Give an approval's id, as `reeve inbox` shows it."))
    };
    match session.operation(id).await {
        Err(error) if error.code != ErrorCode::NotFound => Err(error),
        Err(_) if second.is_some() => ambiguous(format!("Several approvals begin with {id}.")),
        Err(_) => Ok(Named::Approval(first)),
        Ok(_) if first.is_some() => ambiguous(format!("Both a run and an approval begin with {id}.")),
        Ok(operation) => match operation.approvals.as_slice() {
            [] => Ok(Named::Operation(Box::new(operation))),
            [approval] => Ok(Named::Approval(Some(approval.clone()))),
            several => ambiguous(format!("Run {id} has {} open approvals.", several.len())),
        },
    }
}

async fn send(session: &Session, id: &str, approval: Option<Approval>, answer: Answer) -> Result<Exit> {
    let approval = approval.map_or(id.into(), |approval| approval.id);
    session.print(&session.client.call(AnswerApproval { approval, answer }).await?, brief)
}

pub async fn approve(session: &Session, given: Approve) -> Result<Exit> {
    let Approve { id, override_reason, for_run, once, then, land } = given;
    if let Some(permissions) = then {
        return send(session, &id, None, Answer::Proceed { permissions }).await;
    }
    let (operation, checkpoint) = match resolve(session, &id).await? {
        Named::Operation(operation) => (operation.id, operation.verdict.map(|verdict| verdict.checkpoint)),
        Named::Approval(Some(Approval { operation, subject: Subject::Landing { checkpoint }, .. })) => {
            (operation, Some(checkpoint))
        }
        Named::Approval(Some(approval)) if land || override_reason.is_some() => {
            let message = format!("This is a request, not a change: {}", view::approval::summary(&approval.subject));
            return Err(ApiError::new(ErrorCode::WrongState, message).hint("Approve it without --land and --override."));
        }
        Named::Approval(approval) => {
            let remembers = for_run || (!once && approval.as_ref().is_some_and(|it| !it.patterns.is_empty()));
            return send(session, &id, approval, if remembers { Answer::AllowForRun } else { Answer::Allow }).await;
        }
    };
    let land = land.then_some(true);
    let consent = ApproveOperation { operation, checkpoint, override_reason, promote: None, land, draft: None };
    // If the consent sets off a landing, that is waited for.
    wait::finish_from_here(session, session.client.call(consent).await?).await
}

pub async fn reject(session: &Session, id: &str, reason: Option<String>) -> Result<Exit> {
    let operation = match resolve(session, id).await? {
        Named::Operation(operation) if operation.status == Status::Review => operation.id,
        Named::Operation(_) => return send(session, id, None, Answer::Deny { reason }).await,
        Named::Approval(approval) => return send(session, id, approval, Answer::Deny { reason }).await,
    };
    // A change that needs no approval is turned down just as one that does.
    let operation = match reason {
        Some(text) => session.client.call(Say { operation, text, attachments: None, interrupt: None }).await?,
        None => session.client.call(HaltOperation { operation, halt: Halt::Cancel }).await?,
    };
    session.print(&operation, brief)
}

pub async fn answer(session: &Session, id: &str, answers: Vec<String>) -> Result<Exit> {
    send(session, id, None, Answer::Reply { answers }).await
}

pub async fn verify(session: &Session, id: &str) -> Result<Exit> {
    wait::finish_from_here(session, session.client.call(VerifyOperation { operation: id.into() }).await?).await
}

pub async fn choose(session: &Session, id: &str, entrant: &str) -> Result<Exit> {
    let chosen = session.client.call(Choose { operation: id.into(), entrant: entrant.into() }).await?;
    wait::finish_from_here(session, chosen).await
}

pub async fn message(session: &Session, id: &str, text: Option<String>) -> Result<Exit> {
    if let Some(message) = text {
        return session.print(&session.client.call(SetCommitMessage { operation: id.into(), message }).await?, brief);
    }
    let operation = session.operation(id).await?;
    let message = operation.change().map_or("", |change| &change.message);
    session.print(&serde_json::json!({ "message": message }), |_| block(message.trim_end()))
}

pub async fn land(session: &Session, ids: &[String], message: Option<String>, draft: Option<bool>) -> Result<Exit> {
    if let [id] = ids {
        if let Some(message) = message {
            session.client.call(SetCommitMessage { operation: id.into(), message }).await?;
        }
        let operation = land_one(session, id, draft).await?;
        session.print(&operation, view::operation::outcome)?;
        return Ok(wait::landed(session, &operation));
    }
    if message.is_some() {
        let error = ApiError::new(ErrorCode::InvalidRequest, "--message is for one run only.");
        output::error(&error.hint("Set each run's message with `reeve message OP TEXT`."), session.json);
        return Ok(Exit::Usage);
    }
    let mut operations = session.operations(ids).await?;
    // All are asked for first, so that the queue has them together.
    let mut exit = session.each(&mut operations, |it| Land { operation: it.id.clone(), checkpoint: None, draft }).await;
    for operation in operations.iter_mut().filter(|it| it.status.is_moving() || it.chore.is_some()) {
        // The link may have dropped under the one before.
        let from = session.persist(async |session| Transcript::end(session, &operation.id).await).await?;
        *operation = wait::follow(session, operation.clone(), from).await?;
        exit = exit.and(wait::landed(session, operation));
        if Exit::of(operation) == Exit::Detached {
            break;
        }
    }
    session.print(&operations, |operations| view::sections(operations.iter().map(view::operation::outcome)))?;
    Ok(exit)
}

async fn land_one(session: &Session, id: &str, draft: Option<bool>) -> Result<Operation> {
    let from = Transcript::end(session, &id.into()).await?;
    wait::follow(session, session.client.call(Land { operation: id.into(), checkpoint: None, draft }).await?, from)
        .await
}
