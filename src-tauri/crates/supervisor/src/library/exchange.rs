//! Factories as signed files, to pass between people.

use reeve_contracts::{
    ApiError, ErrorCode, ExportedFactory, FactoryFile, ImportPreview, ProblemKind, Result, SignerTrust, StepCommand,
    Validation,
};
use reeve_core::factory::ALL_TOOLS;
use serde::{Deserialize, Serialize};

use super::{check, normal, rename, require_valid, versions};
use crate::basics::digest_json;
use crate::receipt::{own_keyid, seal, unseal};
use crate::store::Tx;
use crate::supervisor::Supervisor;

const PAYLOAD_TYPE: &str = "application/vnd.reeve.factory+json";
const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
struct Payload {
    name: String,
    text: String,
}

/// A profile that one machine lacks is no fault of the factory.
fn require_portable(what: &str, mut validation: Validation) -> Result<reeve_contracts::Factory> {
    validation.problems.retain(|problem| problem.kind != ProblemKind::UnknownProfile);
    require_valid(what, validation)
}

pub fn export(supervisor: &Supervisor, FactoryFile { summary, factory, text }: FactoryFile) -> Result<ExportedFactory> {
    let (name, data) = (summary.name, &supervisor.folders.root);
    require_portable(&format!("Factory {name}"), Validation { factory, problems: summary.problems })?;
    let file_name = format!("{name}.factory.json");
    let (envelope, _) = seal(data, PAYLOAD_TYPE, &Payload { name, text })?;
    Ok(ExportedFactory { file_name, data: serde_json::to_string(&envelope)? + "\n", keyid: own_keyid(data)? })
}

/// Refuses a file that is not as it was signed, or that could run on no machine.
pub fn inspect(supervisor: &Supervisor, tx: &mut Tx, data: &str, name: Option<&str>) -> Result<ImportPreview> {
    let refuse = |cause: String| {
        ApiError::new(ErrorCode::InvalidRequest, format!("The file cannot be imported. {cause}"))
            .hint("Ask for it again, as `reeve factory export` writes it. For plain TOML, use `reeve factory save`.")
    };
    if data.len() > MAX_FILE_BYTES {
        return Err(ApiError { code: ErrorCode::TooLarge, ..refuse("It is larger than 1 MiB".into()) });
    }
    let (key, payload_type, payload) = unseal(data.as_bytes(), None).map_err(refuse)?;
    let payload = serde_json::from_slice::<Payload>(&payload).ok().filter(|_| payload_type == PAYLOAD_TYPE);
    let payload = payload.ok_or_else(|| refuse("It is signed, but is no factory".into()))?;

    let (name, keyid, profiles) = (normal(name.unwrap_or(&payload.name)), hex::encode(key), tx.profiles()?);
    let text = rename(&payload.text, &name);
    let validation = check(&name, &text, &profiles, &ALL_TOOLS);
    let (problems, factory) = (validation.problems.clone(), require_portable("The signed factory", validation)?);
    let signer = if keyid == own_keyid(&supervisor.folders.root)? {
        SignerTrust::Own
    } else if tx.has_imported_from(&keyid)? {
        SignerTrust::Known
    } else {
        SignerTrust::Unknown
    };
    let commands =
        factory.steps.iter().filter_map(|it| Some(StepCommand { step: it.id.clone(), run: it.run.clone()? }));
    let replaces = versions::replaced(supervisor, tx, &name)?.map(|kept| kept.read(&profiles).summary);
    let digest = digest_json(&(&name, &text, &keyid, replaces.as_ref().map(|it| &it.digest)))?;
    Ok(ImportPreview { digest, name, keyid, signer, commands: commands.collect(), factory, text, replaces, problems })
}
