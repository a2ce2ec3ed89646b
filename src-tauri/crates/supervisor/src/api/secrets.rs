//! Saving and removing secrets. No command gives a value back.

use reeve_contracts::commands::SetSecret;
use reeve_contracts::{ApiError, ErrorCode, Result, Secret};

use super::{Caller, invalid};
use crate::secrets::check_name;

const MAX_VALUE_BYTES: usize = 64 << 10;
const MAX_SECRETS: usize = 200;

pub(crate) async fn set(caller: &Caller, SetSecret { name, value }: SetSecret) -> Result<Secret> {
    let supervisor = &caller.supervisor;
    check_name(&name)?;
    if value.trim().is_empty() || value.len() > MAX_VALUE_BYTES || value.contains('\0') {
        return Err(invalid("That cannot be a secret", "Give some text, of at most 64 KiB."));
    }
    if supervisor.store.read(|tx| tx.secrets())?.iter().filter(|secret| secret.name != name).count() >= MAX_SECRETS {
        return Err(ApiError::new(ErrorCode::LimitReached, format!("There are {MAX_SECRETS} secrets already"))
            .hint("Remove one."));
    }
    supervisor.keyring.set(&name, value, &caller.env().await).await?;
    supervisor.store.write(|tx| tx.save_secret(name))
}

pub(crate) async fn remove(caller: &Caller, name: String) -> Result<()> {
    let supervisor = &caller.supervisor;
    if supervisor.store.read(|tx| tx.secrets())?.iter().all(|secret| secret.name != name) {
        return Err(ApiError::new(ErrorCode::NotFound, format!("There is no secret named {name:?}"))
            .hint("`reeve secret list` shows them."));
    }
    supervisor.keyring.remove(&name, &caller.env().await).await?;
    supervisor.store.write(|tx| tx.remove_secret(name))
}
