//! Shows a run's receipt, and verifies one with no supervisor and no network.

use std::path::Path;

use reeve_client::Home;
use reeve_contracts::commands::GetReceipt;
use reeve_contracts::{ApiError, ErrorCode, ReceiptCheck, ReceiptStatus, Result};
use reeve_supervisor::{PUBLIC_KEY_FILE, verify_receipt};

use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{block, fields, green, line, red, yellow};
use crate::{input, output, view};

const MAX_RECEIPT_BYTES: usize = 16 << 20;
const MAX_KEY_BYTES: usize = 1 << 20;

pub async fn show(session: &Session, id: &str) -> Result<Exit> {
    let receipt = session.client.call(GetReceipt { operation: id.into() }).await?;
    session.print(&receipt.envelope, |_| block(receipt.markdown.trim_end()))
}

pub fn key(home: &Home, json: bool) -> Result<Exit> {
    let key = std::fs::read_to_string(home.path().join(PUBLIC_KEY_FILE)).map_err(|_| {
        ApiError::new(ErrorCode::NotFound, "There is no key yet.")
            .hint("It is made with the first receipt: `reeve receipt show OP`.")
    })?;
    if json {
        output::json(&serde_json::json!({ "public_key": key }))?
    } else {
        output::print(&block(key.trim_end()))
    }
    Ok(Exit::Done)
}

pub fn verify(home: &Home, file: &Path, key: Option<&Path>, json: bool) -> Result<Exit> {
    let own = home.path().join(PUBLIC_KEY_FILE);
    let read =
        |path: &Path, limit| input::read(path, limit).map_err(|error| error.hint("Check that this is the right file."));
    let trusted = key.or(own.exists().then_some(&own)).map(|path| read(path, MAX_KEY_BYTES)).transpose()?;
    let checked =
        verify_receipt(&read(file, MAX_RECEIPT_BYTES)?, trusted.as_deref().map(String::from_utf8_lossy).as_deref())?;
    if json {
        output::json(&checked)?
    } else {
        output::print(&describe(&checked))
    }
    Ok(match checked.status {
        ReceiptStatus::Verified => Exit::Done,
        ReceiptStatus::Invalid => Exit::Failed,
        ReceiptStatus::UnknownSigner => Exit::NeedsYou,
    })
}

fn describe(checked: &ReceiptCheck) -> String {
    let word = match checked.status {
        ReceiptStatus::Verified => green("Verified."),
        ReceiptStatus::Invalid => red("Invalid."),
        ReceiptStatus::UnknownSigner => yellow("Unknown signer."),
    };
    let facts = checked.attested.as_ref().map(|it| {
        fields(&[
            ("run", line(it.operation.as_str())),
            ("verdict", format!("{}, risk {}", view::decision(it.verdict.decision), it.verdict.risk)),
            ("tree", line(it.verdict.tree.as_str())),
            (
                "landed",
                it.landed.as_ref().map(|commit| line(&format!("on {} as {commit}", it.target))).unwrap_or_default(),
            ),
            ("key", checked.keyid.clone().unwrap_or_default()),
        ])
    });
    let trust = (checked.status == ReceiptStatus::UnknownSigner)
        .then(|| view::hint("Get the signer's `reeve receipt key`, and give it with `--key`."));
    view::sections([format!("{word} {}.", line(&checked.message))].into_iter().chain(facts).chain(trust))
}
