//! Secrets: kept in the system's keyring, given only to whom they are meant for, and masked in all that is stored.

pub mod keyring;
pub mod mask;

use reeve_contracts::{Access, ApiError, ErrorCode, Result};

use crate::process::Env;
use crate::runtime;
use crate::supervisor::Supervisor;

const ENDINGS: &[&str] = &[
    "ACCESS_KEY",
    "API_KEY",
    "APIKEY",
    "PASSPHRASE",
    "PASSWD",
    "PASSWORD",
    "PRIVATE_KEY",
    "SECRET",
    "SECRET_KEY",
    "TOKEN",
];

pub fn check_name(name: &str) -> Result<()> {
    let well_formed = name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
    if well_formed && (1..=128).contains(&name.len()) && !name.starts_with(|first: char| first.is_ascii_digit()) {
        return Ok(());
    }
    Err(ApiError::new(ErrorCode::InvalidRequest, format!("{name:?} cannot name a secret"))
        .hint("Name it as a variable, such as ANTHROPIC_API_KEY."))
}

/// Whether a variable's name says that it holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let ends_with =
        |ending: &&str| name.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'));
    ENDINGS.iter().any(ends_with) || is_model_key(&name)
}

pub fn is_model_key(name: &str) -> bool {
    runtime::all().iter().any(|runtime| runtime.credentials().contains(&name))
}

/// The variables that an agent's shell commands must not see.
pub fn withheld(env: &Env, access: &Access) -> Vec<String> {
    let secret = env.iter().filter(|(name, value)| is_secret_name(name) || mask::is_known(value));
    secret.map(|(name, _)| name.clone()).filter(|name| !access.secrets.contains(name)).collect()
}

/// Who an environment is for.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    /// It keeps what it inherits. With none of these variables set, its key comes from the keyring.
    Agent(&'a [&'a str]),
    /// It keeps inherited tokens, as package registries need them, but no key to a model.
    Setup,
    /// A check, a hook or a preview, which run the agent's code and keep none.
    Check,
}

/// The environment, with the secrets that the holder may not see taken out and those that it is granted put in.
pub(crate) async fn environment(
    supervisor: &Supervisor,
    env: &Env,
    holder: Holder<'_>,
    access: &Access,
) -> Result<Env> {
    let mut wanted = access.secrets.clone();
    if let Holder::Agent(keys) = holder
        && keys.iter().all(|key| env.get(key).is_none())
    {
        wanted.extend(keys.iter().map(|key| key.to_string()));
    }
    let saved = supervisor.store.read(|tx| tx.secrets())?;
    wanted.retain(|name| env.get(name).is_none() && saved.iter().any(|secret| secret.name == *name));
    // All of them are read, so that each can be masked. A locked keyring stops only what needs one.
    let names: Vec<_> = saved.into_iter().map(|secret| secret.name).collect();
    let values = supervisor.keyring.values(&names, !wanted.is_empty(), env).await?;

    let hidden = withheld(env, access);
    let env = env.clone().retain(|name, _| match holder {
        _ if !hidden.iter().any(|hidden| hidden == name) => true,
        Holder::Agent(_) => true,
        Holder::Setup => !is_model_key(name),
        Holder::Check => false,
    });
    wanted.into_iter().try_fold(env, |env, name| match values.get(&name) {
        Some(value) => Ok(env.with(&name, value)),
        None => {
            Err(ApiError::new(ErrorCode::KeyringUnavailable, format!("The keyring does not give the secret {name}"))
                .hint(format!("Unlock the keyring, or save it again with `reeve secret set {name}`.")))
        }
    })
}

/// What to grant, if a failure's output names a variable that was kept from it.
pub fn explain(output: &[u8], whole: &Env, given: &Env, whose: &str) -> Option<String> {
    let output = String::from_utf8_lossy(output);
    let (name, _) =
        whole.iter().find(|(name, value)| !value.is_empty() && given.get(name).is_none() && output.contains(*name))?;
    Some(format!("{name} is a secret, and was kept from it. To pass it on, give {whose} `secrets = [{name:?}]`."))
}
