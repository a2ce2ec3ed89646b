//! A vendor's command-line program: finding it, and putting its failures into words.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Readiness, Result, RuntimeInfo};

use super::Runtime;
use super::private::Layout;
use crate::basics::{digest, tail};
use crate::process::{self, Env, Output, Spec};

pub const PROBE_LIMIT: Duration = Duration::from_secs(20);

pub struct Cli {
    pub program: &'static str,
    pub label: &'static str,
    /// On npm, if it is there.
    pub package: &'static str,
    pub version_args: &'static [&'static str],
    /// What to do about a missing or refused login.
    pub login_hint: &'static str,
    pub layouts: &'static [Layout],
    /// The variables that hold its key.
    pub credentials: &'static [&'static str],
    /// What a repository can hold that would make it run something.
    pub repository_files: &'static [&'static str],
    /// The addresses that it must reach even when its profile is offline.
    pub endpoints: &'static (dyn Fn(&Env) -> Vec<String> + Sync),
}

/// Who pays.
#[derive(Default, Clone)]
pub struct Payer {
    pub account: Option<String>,
    pub subscription: bool,
    pub model: Option<String>,
}

/// Why a model call failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    Login,
    /// Waiting ends it.
    Limit,
    /// It needs a person.
    Credit,
    Other,
}

impl Failure {
    pub fn of_status(status: Option<u64>) -> Self {
        match status {
            Some(401) => Self::Login,
            Some(402) => Self::Credit,
            Some(429) => Self::Limit,
            _ => Self::Other,
        }
    }
}

impl Cli {
    fn find(&self, env: &Env) -> Option<PathBuf> {
        let in_home = self.program.strip_prefix("~/").zip(env.home()).map(|(rest, home)| home.join(rest));
        env.find(in_home.unwrap_or_else(|| self.program.into()))
    }

    /// Those that exist.
    pub fn login_files(&self, env: &Env) -> Vec<PathBuf> {
        self.layouts.iter().flat_map(|layout| layout.login_files(env)).collect()
    }

    pub fn locate(&self, env: &Env) -> Result<PathBuf> {
        let missing = |message| ApiError::new(ErrorCode::RuntimeNotInstalled, message);
        let program = self.find(env).ok_or_else(|| {
            let place = if self.program.contains('/') { "" } else { " on PATH" };
            let hint = match self.package {
                "" => format!("Install `{}`, or correct `program` in its manifest.", self.program),
                package => format!("Install it with `npm install -g {package}`."),
            };
            missing(format!("{} is not installed: there is no `{}`{place}", self.label, self.program)).hint(hint)
        })?;
        match interpreter(&program).filter(|name| env.find(name).is_none()) {
            None => Ok(program),
            Some(name) => Err(missing(format!("{} needs `{name}`, which is not on PATH", program.display()))
                .hint(format!("Install `{name}`, or add its folder to PATH in your shell's profile."))),
        }
    }

    /// The same for all runs that one login or key pays for. It gives away neither.
    pub fn account_id(&self, env: &Env) -> String {
        let keys: Vec<_> = self.credentials.iter().map(|name| env.get(name)).collect();
        let folder = self.layouts.first().and_then(|layout| layout.users(env).ok());
        digest(format!("{} {keys:?} {folder:?} {:?}", self.program, (self.endpoints)(env)))[..12].into()
    }

    /// For a short look at the program, away from any repository.
    pub fn probe_spec(&self, args: &[&str], env: &Env) -> Result<Spec> {
        Ok(Spec::new(self.locate(env)?, Path::new("/"), env).args(args))
    }

    pub async fn probe(&self, args: &[&str], env: &Env) -> Result<Output> {
        process::output(self.probe_spec(args, env)?, Vec::new(), PROBE_LIMIT).await
    }

    pub async fn version(&self, env: &Env) -> Result<String> {
        let (mut env, mut stand_ins) = (env.clone(), Vec::new());
        for layout in self.layouts.iter().filter(|layout| !layout.variable.is_empty()) {
            let (standing_in, stand_in) = layout.stand_in(&env)?;
            env = standing_in;
            stand_ins.push(stand_in);
        }
        let output = self.probe(self.version_args, &env).await?;
        let printed = tail(&output.stdout, 200);
        let number = printed
            .split_whitespace()
            .map(|word| word.trim_start_matches('v'))
            .find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let (program, args) = (self.program, self.version_args.join(" "));
        number
            .filter(|_| output.code == 0)
            .map(String::from)
            .ok_or_else(|| self.broken(format!("`{program} {args}` failed: {}", tail(&output.stderr, 500))))
    }

    /// `payer` has no account if nobody is logged in.
    pub async fn discover(
        &self,
        runtime: &dyn Runtime,
        env: &Env,
        payer: impl Future<Output = Result<Payer>>,
    ) -> RuntimeInfo {
        let (version, payer) = tokio::join!(self.version(env), payer);
        self.describe(runtime, &self.label_as(runtime), env, version.map(Some), payer)
    }

    pub fn label_as(&self, runtime: &dyn Runtime) -> String {
        format!("{}{}", self.label, if runtime.capabilities().terminal { " in a terminal" } else { "" })
    }

    pub fn describe(
        &self,
        runtime: &dyn Runtime,
        label: &str,
        env: &Env,
        version: Result<Option<String>>,
        payer: Result<Payer>,
    ) -> RuntimeInfo {
        let info = RuntimeInfo { version: version.clone().ok().flatten(), ..super::always_ready(runtime, label) };
        let (readiness, fix) = match version.and(payer) {
            Ok(Payer { account: account @ Some(_), subscription, model }) => {
                return RuntimeInfo { account, subscription, model, ..info };
            }
            Ok(_) => (Readiness::NotLoggedIn, self.login_hint.into()),
            Err(ApiError { hint, .. }) if self.find(env).is_none() => {
                (Readiness::NotInstalled, hint.unwrap_or_default())
            }
            Err(ApiError { message, hint, .. }) => {
                (Readiness::Broken, format!("{message}. {}", hint.unwrap_or_default()).trim().into())
            }
        };
        RuntimeInfo { readiness, fix: Some(fix), ..info }
    }

    pub fn error(&self, failure: Failure, message: &str) -> ApiError {
        let (code, what, hint) = match failure {
            Failure::Login => (ErrorCode::NotLoggedIn, "is not logged in", self.login_hint),
            Failure::Limit | Failure::Credit => (
                ErrorCode::RateLimited,
                "has reached a limit of its account",
                "Resume the run once the limit has reset, or the account has credit again.",
            ),
            Failure::Other => {
                (ErrorCode::AgentFailed, "failed", "Its edits are kept. Resume the run, or send it a message.")
            }
        };
        ApiError::new(code, format!("{} {what}: {}", self.label, tail(message.as_bytes(), 2000))).hint(hint)
    }

    /// It ended by itself before its turn did, perhaps on a flag that a new version has dropped.
    pub async fn exited(&self, code: Option<i32>, printed: &str, env: &Env) -> ApiError {
        let version = if self.version_args.is_empty() { None } else { self.version(env).await.ok() };
        let version = version.unwrap_or_else(|| "(version unknown)".into());
        let code = code.map(|code| format!(" with code {code}")).unwrap_or_default();
        let printed = if printed.is_empty() { "it gave no reason" } else { printed };
        self.broken(format!("{} {version} exited{code} before it finished: {printed}", self.label))
    }

    pub fn broken(&self, message: String) -> ApiError {
        ApiError::new(ErrorCode::AgentFailed, message).hint(format!(
            "Check that `{}` works in a terminal. If it does, this version may need a newer Reeve.",
            self.program
        ))
    }
}

/// What a script's first line says must run it.
fn interpreter(program: &Path) -> Option<String> {
    let mut start = Vec::new();
    std::fs::File::open(program).ok()?.take(256).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let mut words = start.lines().next()?.split_whitespace();
    words.find(|word| !word.ends_with("/env") && !word.starts_with('-') && !word.contains('=')).map(String::from)
}

/// An address's host alone, since the rest may hold a secret.
pub fn host_of(url: &str) -> &str {
    let authority = url.split_once("://").map_or(url, |(_, rest)| rest).split(['/', '?']).next().unwrap_or_default();
    authority.rsplit('@').next().unwrap_or_default()
}
