//! Fetching files from a Hugging Face hub. Nothing gets its name in the cache before its checksum is right.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Result};
use reqwest::header::{CONTENT_RANGE, RANGE};
use reqwest::{Client, RequestBuilder, Response, StatusCode, redirect};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::{cache, invalid};
use crate::basics::blocking;
use crate::folders::read_regular;
use crate::process::Env;
use crate::webhooks::{cause, http};

const PATIENCE: Duration = Duration::from_secs(60);
/// In a row, with nothing gained.
const ATTEMPTS: u32 = 3;

pub struct Hub {
    endpoint: String,
    token: Option<String>,
    /// Stays on the hub, whose redirect to the storage says what the file is.
    asking: Client,
    fetching: Client,
}

/// A file on the hub's main branch.
pub struct Remote {
    url: String,
    pub file: String,
    pub commit: String,
    /// SHA-256, or for a small file git's id of it.
    pub hash: String,
    pub bytes: u64,
}

impl Hub {
    pub fn of(env: &Env) -> Result<Self> {
        let endpoint = env.get("HF_ENDPOINT").unwrap_or("https://huggingface.co").trim_end_matches('/').to_owned();
        let saved = || read_regular(&cache::home(env)?.join("token"));
        let token = env.get("HF_TOKEN").map(String::from).or_else(saved).map(|token| token.trim().to_owned());
        let on_the_hub = redirect::Policy::custom(|attempt| {
            let same = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
            if same && attempt.previous().len() < 10 { attempt.follow() } else { attempt.stop() }
        });
        let client = |policy| http().redirect(policy).read_timeout(PATIENCE).build().map_err(unreachable);
        Ok(Self { endpoint, token, asking: client(on_the_hub)?, fetching: client(redirect::Policy::default())? })
    }

    async fn send(&self, request: RequestBuilder, what: &str) -> Result<Response> {
        let request = self.token.iter().fold(request, RequestBuilder::bearer_auth);
        let response = request.send().await.map_err(unreachable)?;
        match response.status().as_u16() {
            ..=399 => Ok(response),
            status @ (401 | 403 | 404) => {
                Err(ApiError::new(ErrorCode::NotFound, format!("The hub does not give {what} (HTTP {status})"))
                    .hint("Check the name. For a private or gated model, accept its terms and set HF_TOKEN."))
            }
            status => Err(interrupted(format!("it answered HTTP {status}"))),
        }
    }

    pub async fn files(&self, repository: &str) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Entry {
            path: String,
        }
        let url = format!("{}/api/models/{repository}/tree/main?recursive=true", self.endpoint);
        let response = self.send(self.fetching.get(url), repository).await?;
        Ok(response.json::<Vec<Entry>>().await.map_err(unreachable)?.into_iter().map(|entry| entry.path).collect())
    }

    pub async fn describe(&self, repository: &str, file: &str) -> Result<Remote> {
        let url = format!("{}/{repository}/resolve/main/{file}", self.endpoint);
        let response = self.send(self.asking.head(&url), &format!("{repository}/{file}")).await?;
        let header = |names: &[&str]| names.iter().find_map(|name| response.headers().get(*name)?.to_str().ok());
        let hash = |names: &[&str]| {
            let value = header(names)?.trim_start_matches("W/").trim_matches('"').to_ascii_lowercase();
            (matches!(value.len(), 40 | 64) && hex::decode(&value).is_ok()).then_some(value)
        };
        let bytes = header(&["x-linked-size", "content-length"]).and_then(|size| size.parse().ok());
        match (hash(&["x-repo-commit"]), hash(&["x-linked-etag", "etag"]), bytes) {
            (Some(commit), Some(hash), Some(bytes)) => Ok(Remote { url, file: file.into(), commit, hash, bytes }),
            _ => Err(invalid(
                format!("The hub gave no commit, checksum or size for {file}"),
                "Check that HF_ENDPOINT names a Hugging Face hub or a mirror of one.",
            )),
        }
    }

    /// Brings `partial` up to the whole file, and tells `advance` how much of it is there.
    pub async fn fetch(&self, remote: &Remote, partial: &Path, advance: impl Fn(u64)) -> Result<()> {
        let mut file = File::options().create(true).append(true).open(partial)?;
        let (mut failures, mut most) = (0, file.metadata()?.len());
        let free = rustix::fs::statvfs(partial).map_or(u64::MAX, |it| it.f_bavail.saturating_mul(it.f_frsize));
        if remote.bytes.saturating_sub(most) > free {
            let message = format!("{} needs {} MB, and {} MB are free", remote.file, remote.bytes >> 20, free >> 20);
            return Err(ApiError::new(ErrorCode::Storage, message).hint("Make room, or set HF_HOME to another disk."));
        }
        loop {
            match self.append(remote, &mut file, &advance).await {
                Err(error) if error.code == ErrorCode::Unavailable => {
                    let there = file.metadata()?.len();
                    failures = if there > most { 0 } else { failures + 1 };
                    most = most.max(there);
                    if failures == ATTEMPTS {
                        return Err(error);
                    }
                    tokio::time::sleep(Duration::from_secs(failures.into())).await;
                }
                ended => return ended,
            }
        }
    }

    async fn append(&self, remote: &Remote, file: &mut File, advance: &impl Fn(u64)) -> Result<()> {
        let mut there = file.metadata()?.len();
        advance(there);
        if there >= remote.bytes {
            return Ok(());
        }
        let request = self.fetching.get(&remote.url).header(RANGE, format!("bytes={there}-"));
        let mut response = self.send(request, &remote.file).await?;
        if response.status() != StatusCode::PARTIAL_CONTENT || !response.headers().contains_key(CONTENT_RANGE) {
            file.set_len(0)?;
            there = 0;
        }
        while there < remote.bytes {
            let chunk = response.chunk().await.map_err(unreachable)?;
            let chunk = chunk.ok_or_else(|| interrupted("the file ended early".into()))?;
            file.write_all(&chunk)?;
            there += chunk.len() as u64;
            advance(there);
        }
        Ok(())
    }
}

/// Gives a finished download its name, or deletes it if it is not what the hub promised.
pub(crate) async fn verify(remote: &Remote, partial: &Path, blob: &Path) -> Result<()> {
    let (path, is_sha256) = (partial.to_owned(), remote.hash.len() == 64);
    // This goes on after a cancel, when the file is no longer locked, so it changes nothing.
    let checksum = blocking(move || {
        let mut file = File::open(&path)?;
        file.sync_all()?;
        if !is_sha256 {
            return Ok(git2::Oid::hash_file(git2::ObjectType::Blob, &path).map_err(std::io::Error::other)?.to_string());
        }
        let mut digest = Sha256::new();
        std::io::copy(&mut file, &mut digest)?;
        Ok(hex::encode(digest.finalize()))
    });
    if checksum.await? != remote.hash {
        fs::remove_file(partial)?;
        return Err(ApiError::new(ErrorCode::CorruptArtifact, format!("{} does not match its checksum", remote.file))
            .hint("The download was deleted. Pull it again."));
    }
    Ok(fs::rename(partial, blob)?)
}

fn unreachable(error: reqwest::Error) -> ApiError {
    interrupted(cause(error))
}

fn interrupted(cause: String) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, format!("Could not fetch from the model hub: {cause}"))
        .hint("Check the network and HF_ENDPOINT, then pull again: it continues where it stopped.")
}
