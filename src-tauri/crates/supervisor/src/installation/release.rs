//! Fetches a release's signed manifest and its files, and believes nothing that the key does not vouch for.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use ed25519_dalek::VerifyingKey;
use reeve_contracts::{ApiError, ErrorCode, Release, ReleaseFile, Result};
use reqwest::Response;
use semver::Version;
use sha2::{Digest, Sha256};
use url::Url;

use crate::basics::blocking;
use crate::receipt::unseal;
use crate::webhooks::{cause, http};

const PAYLOAD_TYPE: &str = "application/vnd.reeve.release+json";
const MAX_MANIFEST_BYTES: u64 = 1 << 20;
const MAX_FILE_BYTES: u64 = 2 << 30;
const SILENCE: Duration = Duration::from_secs(30);
const MANIFEST_TIME: Duration = Duration::from_secs(60);
const FILE_TIME: Duration = Duration::from_secs(60 * 60);

pub fn refused(why: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::UpdateRefused, format!("The update is refused. {why}"))
        .hint("Nothing was installed. Check the feed's address and its key with whoever publishes it.")
}

fn unreachable(url: &Url, why: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::Unreachable, format!("Could not fetch from {}: {why}", url.host_str().unwrap_or_default()))
        .hint("Check the feed's address, and the network.")
}

pub(crate) async fn manifest(feed: &Url, key: VerifyingKey) -> Result<(Version, Release)> {
    let mut bytes = Vec::new();
    if copy(feed, MANIFEST_TIME, MAX_MANIFEST_BYTES, |chunk| bytes.write_all(chunk)).await? > MAX_MANIFEST_BYTES {
        return Err(refused("Its manifest is larger than 1 MiB"));
    }
    let (signer, payload_type, payload) = unseal(&bytes, Some(key)).map_err(refused)?;
    if signer != key {
        return Err(refused("It is signed by another key than the configured one"));
    }
    let release: Option<Release> = serde_json::from_slice(&payload).ok().filter(|_| payload_type == PAYLOAD_TYPE);
    release
        .and_then(|release| Some((release.version.parse().ok()?, release)))
        .ok_or_else(|| refused("It is signed, but is no release manifest"))
}

/// The file gets its name only once all of it has been checked.
pub(crate) async fn download(feed: &Url, file: &ReleaseFile, folder: &Path) -> Result<()> {
    let is_plain = file.name.chars().all(|it| it.is_ascii_alphanumeric() || "._+~-".contains(it));
    let url = feed.join(&file.name).ok().filter(|_| is_plain && file.name.starts_with(char::is_alphanumeric));
    let url = url.ok_or_else(|| refused(format!("{:?} is no plain file name", file.name)))?;
    if file.size > MAX_FILE_BYTES {
        return Err(refused(format!("{} is larger than 2 GiB", file.name)));
    }
    let (mut partial, mut hash) = (tempfile::NamedTempFile::new_in(folder)?, Sha256::new());
    let keep = |chunk: &[u8]| {
        hash.update(chunk);
        partial.write_all(chunk)
    };
    if copy(&url, FILE_TIME, file.size, keep).await? != file.size || hex::encode(hash.finalize()) != file.sha256 {
        return Err(refused(format!("{} is not the file that its manifest describes", file.name)));
    }
    partial.as_file().sync_all()?;
    partial.persist(folder.join(&file.name)).map_err(std::io::Error::from)?;
    Ok(())
}

/// Gives the number of bytes, and stops once that is past the limit.
async fn copy(
    url: &Url,
    time: Duration,
    limit: u64,
    mut keep: impl FnMut(&[u8]) -> std::io::Result<()>,
) -> Result<u64> {
    // Building one reads the system's certificates.
    let client =
        blocking(move || Ok(http().connect_timeout(SILENCE).read_timeout(SILENCE).timeout(time).build())).await?;
    let failed = |error| unreachable(url, cause(error));
    let sent = client.map_err(failed)?.get(url.clone()).send().await;
    let mut response = sent.and_then(Response::error_for_status).map_err(failed)?;
    let mut size = 0;
    while size <= limit
        && let Some(chunk) = response.chunk().await.map_err(failed)?
    {
        size += chunk.len() as u64;
        keep(&chunk)?;
    }
    Ok(size)
}
