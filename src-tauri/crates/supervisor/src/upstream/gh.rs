//! Requests to GitHub's REST API, made by `gh api`, so that Reeve never holds the user's login.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Millis, Result};
use serde_json::Value;

use crate::basics::{lock, now, tail};
use crate::git::Repo;
use crate::git::remote::Link;
use crate::process::{self, Output, Spec};
use crate::supervisor::Supervisor;

const TIMEOUT: Duration = Duration::from_secs(60);
const PAGE: usize = 100;
const MAX_PAGES: u32 = 10;
const MAX_CACHED_BYTES: usize = 16 << 20;
/// GitHub asks for a minute where it names no time, and its own limits last an hour.
const LIMITED_MS: std::ops::RangeInclusive<Millis> = 60_000..=3_600_000;
/// `gh help exit-codes`.
const NEEDS_LOGIN: i32 = 4;

#[derive(Default)]
pub struct Memory {
    /// By host and path.
    cache: Mutex<HashMap<String, Cached>>,
    /// By host: when its rate limit ends.
    limited: Mutex<HashMap<String, Millis>>,
}

#[derive(Clone)]
struct Cached {
    etag: String,
    body: Vec<u8>,
    version: Option<String>,
}

struct Reply {
    status: u16,
    /// By name, in lower case.
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

impl Reply {
    fn parse(stdout: &[u8]) -> Option<Self> {
        let mut lines = stdout.split_inclusive(|byte| *byte == b'\n');
        let status =
            str::from_utf8(lines.next()?).ok()?.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
        let head = lines.by_ref().map(String::from_utf8_lossy).take_while(|line| !line.trim().is_empty());
        let header = |line: &str| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into()));
        let headers = head.filter_map(|line| header(&line)).collect();
        Some(Self { status, headers, body: lines.flatten().copied().collect() })
    }

    fn number(&self, header: &str) -> Option<u64> {
        self.headers.get(header)?.parse().ok()
    }

    /// What GitHub says is wrong.
    fn complaint(&self) -> String {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let details = body["errors"].as_array().into_iter().flatten().map(|error| match error["message"].as_str() {
            Some(message) => message.into(),
            None => error.to_string(),
        });
        let all: Vec<_> = body["message"].as_str().map(String::from).into_iter().chain(details).collect();
        all.join(": ").chars().take(500).collect()
    }

    /// For how long no more should be asked.
    fn pause_ms(&self) -> Option<Millis> {
        let reset = self.number("x-ratelimit-reset").filter(|_| self.number("x-ratelimit-remaining") == Some(0));
        let named = (self.number("retry-after").map(|seconds| seconds.saturating_mul(1000)))
            .or(reset.map(|seconds| seconds.saturating_mul(1000).saturating_sub(now())));
        let is_limit = self.status == 429 || (self.status == 403 && self.complaint().contains("rate limit"));
        named.or(is_limit.then_some(*LIMITED_MS.start())).map(|pause| pause.min(*LIMITED_MS.end()))
    }
}

/// One repository. Paths are relative to it.
pub struct GitHub<'a> {
    memory: &'a Memory,
    pub(super) link: &'a Link,
}

impl<'a> GitHub<'a> {
    pub fn of(supervisor: &'a Supervisor, repo: &'a Repo) -> Result<Self> {
        Ok(Self { memory: &supervisor.upstream, link: repo.link()? })
    }

    pub fn require_gh(&self) -> Result<()> {
        self.link.env.find("gh").map(drop).ok_or_else(|| {
            ApiError::new(ErrorCode::RuntimeNotInstalled, "GitHub's command line, gh, is not installed")
                .hint("No work was lost. Install it from https://cli.github.com, run `gh auth login`, and try again.")
        })
    }

    /// What is left of a rate limit. Only polling waits for it: a person may try whenever they like.
    pub(super) fn pause(&self) -> Duration {
        let until = lock(&self.memory.limited).get(&self.link.remote.host).copied().unwrap_or(0);
        Duration::from_millis(until.saturating_sub(now()))
    }

    async fn request(&self, method: &str, path: &str, etag: Option<&str>, body: Option<&Value>) -> Result<Reply> {
        self.require_gh()?;
        let Link { remote, env } = self.link;
        let env = env.clone().without(&["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"]);
        let env = env.with("GH_PROMPT_DISABLED", "1").with("GH_NO_UPDATE_NOTIFIER", "1").with("NO_COLOR", "1");
        let spec = Spec::new("gh", Path::new("/"), &env)
            .args(["api", "--hostname", &remote.host, "--include", "--method", method])
            .args([&format!("repos/{}/{path}", remote.repository), "--header", "Accept: application/vnd.github+json"])
            .args(etag.map(|etag| format!("--header=If-None-Match: {etag}")))
            .args(body.map(|_| "--input=-"));
        let output = process::output(spec, body.map(Value::to_string).unwrap_or_default().into(), TIMEOUT).await;
        let output = output.map_err(|error| self.unreachable(&error.message))?;
        // gh fails on any status from 300 on, and prints the reply all the same.
        let reply = Reply::parse(&output.stdout).ok_or_else(|| self.silence(&output))?;
        if let Some(pause) = reply.pause_ms() {
            lock(&self.memory.limited).insert(remote.host.clone(), now() + pause);
        }
        if matches!(reply.status, 200..300 | 304) { Ok(reply) } else { Err(self.refusal(&reply, path)) }
    }

    fn unreachable(&self, cause: &str) -> ApiError {
        ApiError::new(ErrorCode::Unreachable, format!("Could not reach {}: {cause}", self.link.remote.host))
            .hint("No work was lost. Check the network, then try again.")
    }

    fn logged_out(&self) -> ApiError {
        let host = &self.link.remote.host;
        ApiError::new(ErrorCode::NotLoggedIn, format!("gh is not logged in to {host}"))
            .hint(format!("No work was lost. Run `gh auth login --hostname {host}`, then try again."))
    }

    fn silence(&self, output: &Output) -> ApiError {
        if output.code == NEEDS_LOGIN { self.logged_out() } else { self.unreachable(&tail(&output.stderr, 500)) }
    }

    fn refusal(&self, reply: &Reply, path: &str) -> ApiError {
        let (repository, said) = (&self.link.remote.repository, format!("HTTP {} {}", reply.status, reply.complaint()));
        match (reply.status, reply.pause_ms()) {
            (401, _) => self.logged_out(),
            (403 | 429, Some(pause)) => {
                let until =
                    humantime::format_rfc3339_seconds(std::time::UNIX_EPOCH + Duration::from_millis(now() + pause));
                ApiError::new(ErrorCode::RateLimited, "GitHub's rate limit has been reached")
                    .hint(format!("No work was lost. Try again after {until}."))
            }
            (404 | 410, _) => {
                let what = path.split('?').next().unwrap_or(path);
                ApiError::new(ErrorCode::NotFound, format!("GitHub has no {repository}/{what}"))
                    .hint("Check the number, and that the account in `gh auth status` can see the repository.")
            }
            (500.., _) => self.unreachable(&said),
            _ => ApiError::new(ErrorCode::UpstreamFailed, format!("GitHub refused a request for {repository}: {said}"))
                .hint("No work was lost. Mend what it names, then try again."),
        }
    }

    fn json(&self, body: &[u8]) -> Result<Value> {
        serde_json::from_slice(body).map_err(|error| self.unreachable(&format!("its reply is not JSON: {error}")))
    }

    /// With its ETag. A reply of 304 costs nothing of the rate limit, and what was last read under the same `version`
    /// is not asked for at all.
    pub(super) async fn get(&self, path: &str, version: Option<&str>) -> Result<(Value, String)> {
        let key = format!("{}/{}/{path}", self.link.remote.host, self.link.remote.repository);
        let known = lock(&self.memory.cache).get(&key).cloned();
        if let Some(known) = known.as_ref().filter(|known| version.is_some() && known.version.as_deref() == version) {
            return Ok((self.json(&known.body)?, known.etag.clone()));
        }
        let mut reply = self.request("GET", path, known.as_ref().map(|known| known.etag.as_str()), None).await?;
        let (etag, body) = match known.filter(|_| reply.status == 304) {
            Some(known) => (known.etag, known.body),
            None => (reply.headers.remove("etag").unwrap_or_default(), reply.body),
        };
        let (value, mut cache) = (self.json(&body)?, lock(&self.memory.cache));
        if cache.values().map(|it| it.body.len()).sum::<usize>() > MAX_CACHED_BYTES {
            cache.clear();
        }
        if !etag.is_empty() {
            cache.insert(key, Cached { etag: etag.clone(), body, version: version.map(String::from) });
        }
        Ok((value, etag))
    }

    /// The items of a list: the reply itself, or its `field`.
    pub(super) async fn list(&self, path: &str, field: Option<&str>, version: Option<&str>) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            let (reply, _) = self.get(&format!("{path}?per_page={PAGE}&page={page}"), version).await?;
            let items = field.map_or(&reply, |field| &reply[field]).as_array().map_or(&[][..], Vec::as_slice);
            all.extend_from_slice(items);
            if items.len() < PAGE {
                break;
            }
        }
        Ok(all)
    }

    pub(super) async fn send(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        self.json(&self.request(method, path, None, Some(&body)).await?.body)
    }

    pub(super) async fn download(&self, path: &str) -> Result<Vec<u8>> {
        Ok(self.request("GET", path, None, None).await?.body)
    }
}
