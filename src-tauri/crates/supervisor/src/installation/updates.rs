//! Asks the configured feed for a newer release. With no feed, Reeve asks nobody. It never installs anything.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::commands::installation::SetUpdates;
use reeve_contracts::{ApiError, Download, ErrorCode, InstallationEvent, Millis, Release, Result, Updates};
use semver::Version;
use serde::{Deserialize, Serialize};
use url::Url;

use super::release::{self, refused};
use super::{load, save};
use crate::VERSION;
use crate::basics::now;
use crate::receipt::public_key;
use crate::supervisor::Supervisor;

const DAY: Millis = 24 * 60 * 60 * 1000;
/// A timer does not count while a laptop sleeps, so the clock is read this often.
const LOOK_AT_CLOCK: Duration = Duration::from_secs(15 * 60);
const MAX_URL_BYTES: usize = 4096;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    feed: Option<String>,
    key: Option<String>,
    automatic: bool,
    checked_at: Option<Millis>,
    /// The newest that this key has vouched for. An older one is a replay, however well it is signed.
    newest: Option<Release>,
    problem: Option<ApiError>,
}

impl Kept {
    fn newest_version(&self) -> Option<Version> {
        self.newest.as_ref()?.version.parse().ok()
    }

    fn available(&self) -> Option<&Release> {
        self.newest.as_ref().filter(|_| self.feed.is_some() && self.newest_version() > VERSION.parse().ok())
    }

    fn shown(self) -> Updates {
        Updates {
            version: VERSION.into(),
            key_id: self.key.as_deref().and_then(|pem| public_key(pem).ok()).map(hex::encode),
            available: self.available().cloned(),
            feed: self.feed,
            automatic: self.automatic,
            checked_at: self.checked_at,
            problem: self.problem,
        }
    }
}

fn file(supervisor: &Supervisor) -> PathBuf {
    supervisor.folders.root.join("updates.json")
}

pub fn get(supervisor: &Supervisor) -> Result<Updates> {
    load(&file(supervisor)).map(Kept::shown)
}

fn address(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    // Any client may read the address.
    url.filter(|it| text.len() <= MAX_URL_BYTES && it.password().is_none()).ok_or_else(|| {
        ApiError::new(ErrorCode::InvalidRequest, "That is not a feed's address")
            .hint("Give the whole address of its release.json, from https:// on, with no password.")
    })
}

pub(crate) async fn set(supervisor: &Supervisor, SetUpdates { feed, key, automatic }: SetUpdates) -> Result<Updates> {
    let _turn = supervisor.updating.lock().await;
    let old: Kept = load(&file(supervisor))?;
    let feed = feed.as_deref().map(address).transpose()?.map(String::from);
    let key = key.or(old.key.clone());
    let signer = key.as_deref().map(public_key).transpose();
    let signer = signer.map_err(|error| error.hint("It is the release.pub that comes with a release."))?;
    if feed.is_some() && signer.is_none() {
        return Err(ApiError::new(ErrorCode::InvalidRequest, "A feed needs the key that signs its releases")
            .hint("It is the release.pub that comes with a release."));
    }
    let same_key = old.key.as_deref().and_then(|pem| public_key(pem).ok()) == signer;
    let (enabled, automatic) = (feed.is_some(), feed.is_some() && automatic.unwrap_or(old.automatic));
    let kept = match same_key && feed == old.feed {
        true => Kept { automatic, ..old },
        // Another feed may be another line of releases.
        false => Kept { feed, key, automatic, ..Kept::default() },
    };
    save(supervisor, &file(supervisor), &kept, InstallationEvent::UpdatesSet { enabled, automatic })?;
    Ok(kept.shown())
}

pub(crate) async fn check(supervisor: &Supervisor) -> Result<Updates> {
    let _turn = supervisor.updating.lock().await;
    ask(supervisor).await.map(|(_, kept)| kept.shown())
}

async fn ask(supervisor: &Supervisor) -> Result<(Url, Kept)> {
    let mut kept: Kept = load(&file(supervisor))?;
    let Some((feed, key)) = kept.feed.as_deref().zip(kept.key.as_deref()) else {
        return Err(ApiError::new(ErrorCode::WrongState, "Updates are off")
            .hint("`reeve update set --feed URL --key FILE` turns them on."));
    };
    let feed = address(feed)?;
    let found = release::manifest(&feed, public_key(key)?).await.and_then(|(version, release)| {
        match kept.newest_version().max(VERSION.parse().ok()).filter(|floor| version < *floor) {
            Some(floor) => Err(refused(format!("The feed offers {version}, which is older than {floor}"))),
            None => Ok(release),
        }
    });
    (kept.checked_at, kept.problem) = (Some(now()), found.clone().err());
    kept.newest = found.ok().or(kept.newest);
    let available = kept.available().map(|release| release.version.clone());
    save(supervisor, &file(supervisor), &kept, InstallationEvent::UpdatesChecked { available })?;
    kept.problem.clone().map_or(Ok((feed, kept)), Err)
}

pub(crate) async fn download(supervisor: &Supervisor, kind: Option<String>) -> Result<Download> {
    let _turn = supervisor.updating.lock().await;
    let (feed, kept) = ask(supervisor).await?;
    let release = kept
        .available()
        .ok_or_else(|| ApiError::new(ErrorCode::WrongState, format!("Reeve {VERSION} is the newest release")))?;
    let program = crate::internal::installed_at();
    let kind = kind.unwrap_or_else(|| installed_kind(&program).into());
    let platform = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
    let wanted = release.files.iter().find(|it| it.kind == kind && it.platform.as_ref() == Some(&platform));
    let wanted = wanted.ok_or_else(|| {
        ApiError::new(ErrorCode::NotFound, format!("Release {} has no {kind} file for {platform}", release.version))
            .hint("Name another kind, or build it from source.")
    })?;
    // Only the latest download is kept.
    let folder = supervisor.folders.root.join("updates");
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder)?;
    release::download(&feed, wanted, &folder).await?;
    let path = folder.join(&wanted.name).to_string_lossy().into_owned();
    let beside = program.parent().unwrap_or(&program).to_string_lossy();
    let words = match kind.as_str() {
        "deb" => vec!["sudo", "apt", "install", &path],
        "cli" => vec!["tar", "-xzf", &path, "-C", &beside, "--strip-components=2", "--wildcards", "*/bin/reeve"],
        "appimage" => vec!["chmod", "+x", &path],
        _ => vec!["open", &path],
    };
    Ok(Download { version: release.version.clone(), install: shell_words::join(words), path })
}

fn installed_kind(program: &std::path::Path) -> &'static str {
    if std::env::var_os("APPIMAGE").is_some() {
        "appimage"
    } else if program.to_string_lossy().contains(".app/Contents/") {
        "dmg"
    } else if program.starts_with("/usr/bin") {
        "deb"
    } else {
        "cli"
    }
}

pub(crate) async fn keep_checking(supervisor: Arc<Supervisor>) {
    loop {
        let is_due = |kept: Kept| kept.automatic && kept.checked_at.is_none_or(|at| now().abs_diff(at) >= DAY);
        if load(&file(&supervisor)).is_ok_and(is_due) {
            // The outcome is kept for whoever looks.
            let _ = Box::pin(check(&supervisor)).await;
        }
        tokio::time::sleep(LOOK_AT_CLOCK).await;
    }
}
