//! Why a model call failed. The protocol has a code only for a missing login, so mostly the words must tell.

use serde_json::Value;

use crate::runtime::cli::Failure;
use crate::runtime::manifest::Quirks;
use crate::runtime::turn::text;

const AUTH_REQUIRED: i64 = -32000;
const CREDIT: &[&str] = &["402", "credit balance", "insufficient balance", "insufficient quota", "payment required"];
const LIMIT: &[&str] =
    &["429", "quota exceeded", "rate limit", "resource exhausted", "too many requests", "usage limit"];
const LOGIN: &[&str] = &[
    "401",
    "api key is missing",
    "api key not valid",
    "authentication",
    "incorrect api key",
    "invalid api key",
    "invalid x api key",
    "unauthorized",
];

/// With the error in words. Some agents give the HTTP status as the code.
pub fn of_reply(quirks: &Quirks, error: &Value) -> (Failure, String) {
    let (message, data) = (text(&error["message"]), &error["data"]);
    let details = [data, &data["details"], &data["message"]].into_iter().find_map(Value::as_str);
    let cause = details.map_or_else(|| message.into(), |details| format!("{message}: {details}"));
    let failure = match Failure::of_status(error["code"].as_u64()) {
        _ if error["code"] == AUTH_REQUIRED => Failure::Login,
        Failure::Other => of_words(quirks, &format!("{message} {data}")),
        failure => failure,
    };
    (failure, cause)
}

pub fn of_words(quirks: &Quirks, message: &str) -> Failure {
    let words = |text: &str| {
        let words: Vec<_> = text.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        format!(" {} ", words.join(" ").to_lowercase())
    };
    let message = words(message);
    let kinds = [
        (Failure::Credit, CREDIT, &quirks.credit_errors),
        (Failure::Limit, LIMIT, &quirks.limit_errors),
        (Failure::Login, LOGIN, &quirks.login_errors),
    ];
    let said = |phrase: &str| message.contains(&words(phrase));
    let own = kinds.iter().find(|(_, _, own)| own.iter().any(|phrase| said(phrase)));
    own.or_else(|| kinds.iter().find(|(_, usual, _)| usual.iter().any(|phrase| said(phrase))))
        .map_or(Failure::Other, |(failure, ..)| *failure)
}
