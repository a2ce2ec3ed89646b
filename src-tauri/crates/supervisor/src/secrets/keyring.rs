//! The system's keyring, reached through a process of its own: it then has the caller's desktop session, a
//! prompt that nobody answers can be ended, and the supervisor stays small.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use keyring::{Entry, Error};
use reeve_contracts::{ApiError, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::mask;
use crate::basics::{digest, tail};
use crate::internal;
use crate::process::{self, Env, Spec};

/// Long enough to type the keyring's password.
const TIMEOUT: Duration = Duration::from_secs(60);
/// After a failure, what could do without a secret does not bring the prompt up again.
const LEAVE_ALONE: Duration = Duration::from_secs(10 * 60);

type Values = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
enum Job {
    Get(Vec<String>),
    Set(String, String),
    Remove(String),
}

pub struct Keyring {
    /// Each data folder has secrets of its own.
    service: String,
    read: Mutex<(Values, Option<Instant>)>,
}

impl Keyring {
    pub fn of(data: &Path) -> Self {
        Self {
            service: format!("reeve-{}", &digest(data.as_os_str().as_encoded_bytes())[..12]),
            read: Mutex::default(),
        }
    }

    /// Those that it has. Unless they are `needed`, a failure gives what is known already.
    pub async fn values(&self, names: &[String], needed: bool, env: &Env) -> Result<Values> {
        let (known, tried) = &mut *self.read.lock().await;
        if names.iter().any(|name| !known.contains_key(name))
            && (needed || tried.is_none_or(|at| at.elapsed() > LEAVE_ALONE))
        {
            *tried = Some(Instant::now());
            match self.ask(Job::Get(names.into()), env).await {
                Ok(values) => known.extend(values.into_iter().inspect(|(name, value)| mask::learn(name, value))),
                Err(error) if needed => return Err(error),
                Err(error) => tracing::warn!("saved secrets cannot be masked: {error}"),
            }
        }
        Ok(known.clone())
    }

    pub async fn set(&self, name: &str, value: String, env: &Env) -> Result<()> {
        mask::learn(name, &value);
        self.ask(Job::Set(name.into(), value.clone()), env).await?;
        self.read.lock().await.0.insert(name.into(), value);
        Ok(())
    }

    pub async fn remove(&self, name: &str, env: &Env) -> Result<()> {
        self.ask(Job::Remove(name.into()), env).await?;
        self.read.lock().await.0.remove(name);
        Ok(())
    }

    /// Whether there is one. It unlocks nothing.
    pub async fn probe(&self, env: &Env) -> Result<()> {
        self.ask(Job::Get(Vec::new()), env).await.map(drop)
    }

    async fn ask(&self, job: Job, env: &Env) -> Result<Values> {
        let unavailable = |cause: String| {
            ApiError::new(ErrorCode::KeyringUnavailable, format!("The system's keyring cannot be used: {cause}")).hint(
                "Start or unlock a Secret Service, such as GNOME Keyring, or set the variable in your shell. \
                 Reeve never saves a secret in a file.",
            )
        };
        let spec = Spec::new(internal::program(), Path::new("/"), env).args([internal::WORD, "keyring", &self.service]);
        match process::output(spec, serde_json::to_vec(&job)?, TIMEOUT).await {
            Ok(output) if output.code == 0 => Ok(serde_json::from_slice(&output.stdout)?),
            Ok(output) => Err(unavailable(tail(&output.stderr, 500))),
            Err(_) => Err(unavailable("it did not answer within a minute".into())),
        }
    }
}

/// In the process of its own: one job from stdin, and the values that it read on stdout.
pub fn serve(service: &str) -> io::Result<i32> {
    // The first screen shows this, and the library's own words are about D-Bus.
    Entry::store_status().as_ref().map_err(|_| io::Error::other("none answers in this login session"))?;
    let (job, mut values) = (serde_json::from_reader(io::stdin())?, Values::new());
    let entry = |name: &str| Entry::new(service, name);
    let absent_is_fine = |error| if let Error::NoEntry = error { Ok(()) } else { Err(error) };
    let done = match job {
        Job::Set(name, value) => entry(&name).and_then(|entry| entry.set_password(&value)),
        Job::Remove(name) => entry(&name).and_then(|entry| entry.delete_credential()).or_else(absent_is_fine),
        Job::Get(names) => names.into_iter().try_for_each(|name| {
            entry(&name)?.get_password().map(|value| drop(values.insert(name, value))).or_else(absent_is_fine)
        }),
    };
    done.map_err(|error| io::Error::other(error.to_string()))?;
    println!("{}", serde_json::to_string(&values)?);
    Ok(0)
}
