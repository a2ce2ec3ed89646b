//! Lends the user's login to a run.
//!
//! The CLI gets a copy, because it saves a refreshed token by replacing the file. A refresh spends the old
//! token, so the two files are kept in step while it runs. An agent can write the copy too, so the user's file
//! takes only what looks like a refresh that was due, and what it held before is kept.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::basics::{digest, lock};
use crate::folders::{read_regular, write_atomically};
use crate::secrets::mask;

/// Each look is two calls of `stat`.
const INTERVAL: Duration = Duration::from_millis(50);
/// The CLIs refresh a token some minutes before it expires.
const DUE_WITHIN: Duration = Duration::from_secs(30 * 60);

pub struct Login {
    pub file: &'static str,
    /// Whether each of the file's fields is a login of its own, to one provider.
    pub each: bool,
    /// JSON pointers to what a refresh replaces: the secrets, and the rest.
    pub tokens: &'static [&'static str],
    pub dates: &'static [&'static str],
    pub expires: &'static (dyn Fn(&Value) -> Option<SystemTime> + Sync),
    /// Whose token it is, if that can be told.
    pub owner: fn(&Value) -> Option<String>,
}

/// Dropping it takes the login back, and leaves no copy behind.
pub struct Lent {
    pair: Pair,
    watching: tokio::task::JoinHandle<()>,
}

#[derive(Clone)]
struct Pair {
    login: &'static Login,
    users: PathBuf,
    copy: PathBuf,
    /// Holds the digest of what was lent, out of the agent's reach, so that a refresh outlasts a crash.
    record: PathBuf,
}

impl Login {
    pub fn lend(&'static self, users: &Path, private: &Path) -> io::Result<Lent> {
        let users = users.join(self.file);
        let users = users.canonicalize().unwrap_or(users);
        let pair = Pair { login: self, users, copy: private.join(self.file), record: private.with_extension("lent") };
        pair.reconcile()?;
        let watched = pair.clone();
        let watching = tokio::spawn(async move {
            let stamp =
                |path: &Path| path.metadata().ok().map(|found| (found.ino(), found.len(), found.modified().ok()));
            let mut seen = None;
            loop {
                tokio::time::sleep(INTERVAL).await;
                let now = Some([stamp(&watched.users), stamp(&watched.copy)]);
                if std::mem::replace(&mut seen, now) != now
                    && let Err(error) = watched.reconcile()
                {
                    tracing::warn!("could not keep {} in step: {error}", watched.users.display());
                }
            }
        });
        Ok(Lent { pair, watching })
    }

    fn with_new_tokens(&self, users: &str, copy: &str) -> Option<String> {
        let (before, copy): (Value, Value) = (serde_json::from_str(users).ok()?, serde_json::from_str(copy).ok()?);
        if !self.each {
            return self.renewed(&before, &copy).map(|after| after.to_string());
        }
        let renew =
            |(name, own): (&String, &Value)| (name.clone(), self.renewed(own, &copy[name]).unwrap_or(own.clone()));
        let after: Value = before.as_object()?.iter().map(renew).collect();
        (after != before).then(|| after.to_string())
    }

    /// The user's login with the copy's tokens, if its own were due and those are the same owner's and fresh.
    fn renewed(&self, before: &Value, copy: &Value) -> Option<Value> {
        let mut after = before.clone();
        for pointer in self.tokens.iter().chain(self.dates) {
            let Some(old) = after.pointer_mut(pointer).filter(|old| !old.is_null()) else { continue };
            let alike = |new: &&Value| std::mem::discriminant(*new) == std::mem::discriminant(old) && *new != "";
            *old = copy.pointer(pointer).filter(alike)?.clone();
        }
        let due = SystemTime::now() + DUE_WITHIN;
        let renewed = (self.expires)(before)? <= due && (self.expires)(&after)? > due;
        (renewed && (self.owner)(before) == (self.owner)(&after)).then_some(after)
    }
}

impl Pair {
    fn reconcile(&self) -> io::Result<()> {
        // Runs share the user's file.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _held = lock(&ONE_AT_A_TIME);
        let Some(mut users) = read_regular(&self.users) else { return Ok(()) };
        if std::fs::read_to_string(&self.record).is_ok_and(|lent| lent == digest(&users)) && self.copy.exists() {
            let copy = read_regular(&self.copy).unwrap_or_default();
            let Some(refreshed) = self.login.with_new_tokens(&users, &copy) else { return Ok(()) };
            write_atomically(&self.record.with_extension("replaced"), users.as_bytes())?;
            write_atomically(&self.users, refreshed.as_bytes())?;
            users = refreshed;
        }
        let login: Value = serde_json::from_str(&users).unwrap_or_default();
        let entries = login.as_object().filter(|_| self.login.each).into_iter().flat_map(|fields| fields.values());
        for login in entries.chain([&login]) {
            let tokens = self.login.tokens.iter().filter_map(|pointer| login.pointer(pointer)?.as_str());
            tokens.for_each(|token| mask::learn("LOGIN_TOKEN", token));
        }
        write_atomically(&self.copy, users.as_bytes())?;
        std::fs::write(&self.record, digest(&users))
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.watching.abort();
        match self.pair.reconcile() {
            Ok(()) => drop(std::fs::remove_file(&self.pair.copy)),
            // The copy may hold the only token that still works; the next launch tries again.
            Err(error) => tracing::warn!("could not return the login to {}: {error}", self.pair.users.display()),
        }
    }
}
