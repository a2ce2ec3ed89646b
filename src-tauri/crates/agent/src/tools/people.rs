//! The tools that speak to a person: the step plan, a plan to approve, and a question.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Outcome, Use, catalog};
use crate::config::Mode;
use crate::conversation::{Record, Step};
use crate::text::{items, string};

#[derive(Deserialize)]
struct Steps {
    steps: Vec<Step>,
}

pub fn steps(tool: &Use<'_>) -> Outcome {
    tool.session.record(Record::Steps(tool.arguments::<Steps>()?.steps)).map_err(|error| error.message)?;
    tool.session.show_steps();
    Ok("The steps are updated.".to_owned().into())
}

#[derive(Deserialize)]
struct Plan {
    plan: String,
}

pub async fn submit_plan(tool: &Use<'_>) -> Outcome {
    let (Plan { plan }, session) = (tool.arguments()?, tool.session);
    if session.mode.get() != Mode::Plan {
        return Ok("No approval is needed any more. Carry the plan out.".to_owned().into());
    }
    tool.show_at_end("content", catalog::words(&plan));
    // Before it is answered: the supervisor gives no answer, but goes on in a new process with another mode.
    session.record(Record::Plan(plan)).map_err(|error| error.message)?;
    let options = [
        ("ask", "Approve, and ask before each change", "allow_once"),
        ("auto", "Approve, and go on unasked", "allow_always"),
        ("reject", "Keep planning", "reject_once"),
    ];
    let mode = match tool.choose(&options, None).await.as_str() {
        "ask" => Mode::Ask,
        "auto" => Mode::Auto,
        _ => return Err("The user did not approve the plan. Revise it if they said how; otherwise ask them.".into()),
    };
    session.set_mode(mode).map_err(|error| error.message)?;
    Ok("The user approved the plan. Carry it out now.".to_owned().into())
}

#[derive(Deserialize)]
struct Question {
    question: String,
    options: Option<Vec<String>>,
    multiple: Option<bool>,
}

pub async fn ask(tool: &Use<'_>) -> Outcome {
    let (Question { question, options, multiple }, view) = (tool.arguments()?, &tool.session.view);
    let (options, id) = (options.unwrap_or_default(), &tool.call.id);
    let answer: Value = if view.client.supervises.get() {
        let questions = json!([{"text": question, "options": options, "multiple": multiple == Some(true)}]);
        let reply = view.request("_reeve/ask", json!({"toolCallId": id, "questions": questions})).await;
        items(&reply["answers"]).first().cloned().unwrap_or_default()
    } else if view.client.shows_forms.get() {
        // Any other answer will do too, so the options are only named.
        let field = json!({"type": "string", "title": "Answer", "description": options.join(" | ")});
        let schema = json!({"type": "object", "properties": {"answer": field}, "required": ["answer"]});
        let params = json!({"toolCallId": id, "mode": "form", "message": question, "requestedSchema": schema});
        view.request("elicitation/create", params).await["content"]["answer"].clone()
    } else {
        return Err("This editor cannot show a question. Ask it in your reply, and end your turn.".into());
    };
    match string(&answer) {
        "" => Err("The user gave no answer. Use your own judgement, and say what you assumed.".into()),
        answer => Ok(format!("The user answered: {answer}").into()),
    }
}
