//! A workspace's policy.
//!
//! Invariant: it is read from a commit of the target branch and from the user's private file, never from a
//! worktree, so a change cannot alter how it is judged.

use std::path::Path;
use std::time::Duration;

use reeve_contracts::{
    Access, ApiError, Check, CheckWhen, ErrorCode, EvidencePolicy, LandMode, Oid, Policy, Result, Risk, Verify,
};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::amounts::{AccessKeys, BudgetKeys, cumulative};
use super::pull_request::PullKeys;
use super::{MAX_BYTES, parse, read, word};
use crate::git::Repo;
use crate::slots::variables::{self, Table};

pub const PATH: &str = ".reeve/config.toml";
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_CHECKS: usize = 64;

/// One file's keys. Those that it leaves out keep the value from the file below.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    #[serde(deserialize_with = "commands")]
    setup: Option<Vec<String>>,
    #[serde(deserialize_with = "inner_paths")]
    copy: Option<Vec<String>>,
    preview: Option<String>,
    check: Option<Vec<CheckKeys>>,
    gate: GateKeys,
    #[serde(deserialize_with = "cumulative")]
    budget: BudgetKeys,
    #[serde(deserialize_with = "access")]
    setup_access: Option<Access>,
    #[serde(deserialize_with = "word")]
    land: Option<LandMode>,
    pull_request: PullKeys,
    #[serde(deserialize_with = "variables::parse")]
    env: Option<Table>,
    #[serde(deserialize_with = "commands")]
    teardown: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CheckKeys {
    name: Option<String>,
    #[serde(deserialize_with = "command")]
    run: String,
    junit: Option<String>,
    #[serde(default, deserialize_with = "duration")]
    timeout: Option<Duration>,
    #[serde(default)]
    read: Vec<String>,
    #[serde(default)]
    write: Vec<String>,
    network: Option<bool>,
    #[serde(default)]
    secrets: Vec<String>,
    #[serde(default, deserialize_with = "check_paths")]
    paths: Vec<String>,
    #[serde(default, deserialize_with = "word")]
    when: Option<CheckWhen>,
    lock: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GateKeys {
    auto_land: Option<bool>,
    #[serde(deserialize_with = "word")]
    max_risk: Option<Risk>,
    max_rounds: Option<u8>,
    #[serde(deserialize_with = "word")]
    verify: Option<Verify>,
    #[serde(deserialize_with = "patterns")]
    protected: Option<Vec<String>>,
    #[serde(deserialize_with = "patterns")]
    forbidden: Option<Vec<String>>,
    quarantine: Option<Vec<String>>,
    allow_secrets: Option<Vec<String>>,
    allow_override: Option<bool>,
    #[serde(deserialize_with = "fraction")]
    max_doubt: Option<f64>,
    follow_up: Option<bool>,
    cross_check: Option<bool>,
    warm: Option<bool>,
}

impl CheckKeys {
    fn access(&self) -> Result<Access> {
        let (read, write, secrets) = (self.read.clone(), self.write.clone(), self.secrets.clone());
        AccessKeys { read, write, network: self.network, secrets }.checked()
    }

    fn name(&self) -> &str {
        self.name.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or(&self.run)
    }
}

impl Layer {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let layer: Self = parse(name, bytes)?;
        let checks = layer.check.as_deref().unwrap_or_default();
        let invalid = |cause: String| ApiError::new(ErrorCode::InvalidConfig, format!("{name}: {cause}"));
        if checks.len() > MAX_CHECKS {
            return Err(invalid(format!("there are more than {MAX_CHECKS} checks")).hint("Join some in one script."));
        }
        for check in checks {
            check.access().map_err(|error| ApiError {
                hint: error.hint,
                ..invalid(format!("check {}: {}", check.name(), error.message))
            })?;
        }
        let mut names = std::collections::HashSet::new();
        match checks.iter().map(CheckKeys::name).find(|name| !names.insert(*name)) {
            Some(twice) => Err(invalid(format!("two checks are named {twice:?}")).hint("Give each a name of its own.")),
            None => Ok(layer),
        }
    }

    pub fn over(self, below: Policy) -> Policy {
        let check = |keys: CheckKeys| Check {
            name: keys.name().into(),
            access: keys.access().unwrap_or_default(),
            run: keys.run,
            junit: keys.junit.map(|path| path.trim().to_owned()).filter(|path| !path.is_empty()),
            timeout_ms: keys.timeout.unwrap_or(DEFAULT_TIMEOUT).as_millis() as u64,
            paths: keys.paths,
            when: keys.when.unwrap_or_default(),
            lock: keys.lock.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()),
        };
        Policy {
            setup: self.setup.unwrap_or(below.setup),
            copy: self.copy.unwrap_or(below.copy),
            preview: self.preview.or(below.preview).filter(|command| !command.trim().is_empty()),
            checks: self.check.map_or(below.checks, |checks| checks.into_iter().map(check).collect()),
            auto_land: self.gate.auto_land.unwrap_or(below.auto_land),
            max_risk: self.gate.max_risk.unwrap_or(below.max_risk),
            max_rounds: self.gate.max_rounds.map_or(below.max_rounds, u32::from),
            verify: self.gate.verify.unwrap_or(below.verify),
            protected: self.gate.protected.unwrap_or(below.protected),
            forbidden: self.gate.forbidden.unwrap_or(below.forbidden),
            budget: self.budget.over(below.budget),
            evidence: EvidencePolicy {
                quarantine: self.gate.quarantine.unwrap_or(below.evidence.quarantine),
                allow_secrets: self.gate.allow_secrets.unwrap_or(below.evidence.allow_secrets),
                allow_override: self.gate.allow_override.unwrap_or(below.evidence.allow_override),
                max_doubt: self.gate.max_doubt.unwrap_or(below.evidence.max_doubt),
                follow_up: self.gate.follow_up.unwrap_or(below.evidence.follow_up),
                cross_check: self.gate.cross_check.unwrap_or(below.evidence.cross_check),
                warm: self.gate.warm.unwrap_or(below.evidence.warm),
            },
            setup_access: self.setup_access.unwrap_or(below.setup_access),
            land: self.land.unwrap_or(below.land),
            pull_request: self.pull_request.over(below.pull_request),
            env: self.env.unwrap_or(below.env),
            teardown: self.teardown.unwrap_or(below.teardown),
        }
    }
}

/// What the repository says at a commit of the target. A clone must not be able to grant itself the user's keys.
pub(crate) async fn shared(repo: &Repo, target: &Oid) -> Result<Policy> {
    shared_text(repo, &repo.file(target, PATH, MAX_BYTES).await?.unwrap_or_default())
}

/// As [`shared`], if the file held this.
pub fn shared_text(repo: &Repo, text: &[u8]) -> Result<Policy> {
    let policy = Layer::parse(PATH, text)?.over(Policy::default());
    Ok(if repo.trusted { policy } else { untrusted(policy) })
}

/// Whether the repository's policy asks for more than the sandbox usually allows.
pub(crate) async fn asks_for_access(repo: &Repo, target: &Oid) -> Result<bool> {
    let policy = as_written(repo, target).await?;
    Ok(untrusted(policy.clone()) != policy)
}

fn untrusted(mut policy: Policy) -> Policy {
    for access in policy.checks.iter_mut().map(|check| &mut check.access).chain([&mut policy.setup_access]) {
        *access = Access { offline: access.offline, ..Access::default() };
    }
    policy.env.retain(|name, _| !variables::needs_trust(name));
    policy
}

async fn as_written(repo: &Repo, target: &Oid) -> Result<Policy> {
    let bytes = repo.file(target, PATH, MAX_BYTES).await?.unwrap_or_default();
    Ok(Layer::parse(PATH, &bytes)?.over(Policy::default()))
}

pub(crate) async fn load(repo: &Repo, target: &Oid, private: &Path) -> Result<Policy> {
    with_private(private, shared(repo, target).await?)
}

pub fn with_private(private: &Path, shared: Policy) -> Result<Policy> {
    Ok(Layer::parse(&private.to_string_lossy(), &read(private)?)?.over(shared))
}

pub fn private_text(private: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&read(private)?).into())
}

fn access<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Access>, D::Error> {
    let checked = AccessKeys::deserialize(deserializer)?.checked();
    checked
        .map(Some)
        .map_err(|error| D::Error::custom(format!("{}. {}", error.message, error.hint.unwrap_or_default())))
}

fn fraction<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(deserializer)? {
        fraction if (0.0..=1.0).contains(&fraction) => Ok(Some(fraction)),
        other => Err(D::Error::custom(format!("expected a number from 0 to 1, not {other}"))),
    }
}

/// An empty command would always pass.
fn command<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?.replace("\r\n", "\n");
    if text.trim().is_empty() { Err(D::Error::custom("`run` is empty")) } else { Ok(text) }
}

pub(super) fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let expected = r#"expected a duration from "1s" to "24h", such as "10m""#;
    let text = String::deserialize(deserializer).map_err(|_| D::Error::custom(expected))?;
    match humantime::parse_duration(&text.to_lowercase()) {
        Ok(time) if !time.is_zero() && time <= MAX_TIMEOUT => Ok(Some(time)),
        _ => Err(D::Error::custom(format!("{expected}, not {text:?}"))),
    }
}

/// A list of texts, or just one.
fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::String(only) => Ok(vec![only]),
        list => list.try_into().map_err(|_| D::Error::custom("expected a list of texts, each in quotes")),
    }
}

fn commands<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    Ok(Some(list(deserializer)?.iter().map(|command| command.replace("\r\n", "\n")).collect()))
}

fn patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?;
    well_formed(patterns.iter().map(String::as_str).collect()).map_err(D::Error::custom)?;
    Ok(Some(patterns))
}

fn check_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let paths: Vec<_> = list(deserializer)?.iter().map(|path| path.trim().to_owned()).collect();
    well_formed(paths.iter().map(|path| reeve_core::gate::due::pattern(path)).collect()).map_err(D::Error::custom)?;
    Ok(paths)
}

fn well_formed(patterns: Vec<&str>) -> Result<(), String> {
    // It would match nothing, and so protect nothing, without a word.
    if let Some(pattern) = patterns.iter().find(|pattern| pattern.contains('\\') || pattern.trim().is_empty()) {
        return Err(format!("{pattern:?} is not a path with `/` between its folders"));
    }
    reeve_core::risk::matcher(patterns).map(drop).map_err(|error| error.to_string())
}

fn inner_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    let paths = patterns(deserializer)?;
    let leaves = |path: &&String| path.starts_with(['/', '~']) || path.split('/').any(|part| part == "..");
    match paths.iter().flatten().find(leaves) {
        Some(path) => Err(D::Error::custom(format!("{path:?} is not a path inside the repository"))),
        None => Ok(paths),
    }
}
