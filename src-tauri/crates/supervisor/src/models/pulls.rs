//! Downloads: what a source names, and the task that brings it into the cache and installs it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reeve_contracts::commands::models::PullModel;
use reeve_contracts::{ApiError, DownloadState, ErrorCode, LocalModel, ModelKind, ModelPull, Result};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::cache::Cache;
use super::hub::{self, Hub};
use super::offered::{self, ENCODER_FILES, OFFERS};
use super::{install, invalid};
use crate::process::Env;
use crate::supervisor::Supervisor;

const MAX_ACTIVE: usize = 4;
const MAX_REMEMBERED: usize = 64;
const USUAL_QUANTIZATIONS: [&str; 2] = ["Q4_K_M", "Q8_0"];

#[derive(Default)]
pub struct Pulls(watch::Sender<BTreeMap<String, Pull>>);

pub struct Pull {
    shown: ModelPull,
    cancel: CancellationToken,
    partial: Option<PathBuf>,
}

impl Pull {
    fn is_active(&self) -> bool {
        matches!(self.shown.state, DownloadState::Downloading | DownloadState::Verifying)
    }
}

impl Pulls {
    pub fn list(&self) -> Vec<ModelPull> {
        self.0.borrow().values().map(|pull| pull.shown.clone()).collect()
    }

    pub fn changes(&self) -> watch::Receiver<BTreeMap<String, Pull>> {
        self.0.subscribe()
    }

    fn update(&self, name: &str, change: impl FnOnce(&mut Pull)) {
        self.0.send_if_modified(|pulls| pulls.get_mut(name).map(change).is_some());
    }

    /// Forgets a download that has stopped, and deletes what it left. False if there is none.
    pub fn forget(&self, name: &str) -> Result<bool> {
        if self.0.borrow().get(name).is_some_and(Pull::is_active) {
            return Err(ApiError::new(ErrorCode::WrongState, format!("{name} is being downloaded"))
                .hint(format!("Stop that first: `reeve model cancel {name}`.")));
        }
        let mut forgotten = None;
        self.0.send_modify(|pulls| forgotten = pulls.remove(name));
        Ok(forgotten.map(|pull| pull.partial.map(fs::remove_file)).is_some())
    }
}

struct Source {
    kind: ModelKind,
    repository: String,
    /// A GGUF file's path, or a part of its name.
    file: Option<String>,
}

fn is_safe_path(path: &str) -> bool {
    let allowed = |it: char| it.is_ascii_alphanumeric() || "._-+".contains(it);
    path.split('/').all(|part| !part.is_empty() && !part.starts_with('.') && part.chars().all(allowed))
}

/// A model's files in the cache. Its weights are the last.
struct Found {
    snapshot: PathBuf,
    files: Vec<String>,
    /// This pull fetched the weights. Otherwise they are the user's, and must never be deleted.
    downloaded: bool,
}

impl Source {
    /// With the name that it suggests.
    fn parse(given: &str) -> Result<(Self, String)> {
        let offer = OFFERS.iter().find(|offer| offer.name == given);
        let text = offer.map_or(given.trim_end_matches("?download=true"), |offer| offer.source);
        let text = text.trim_start_matches("https://").trim_start_matches("huggingface.co/");
        let text = text.trim_start_matches("hf.co/").replacen("/resolve/main/", "/", 1).replacen("/blob/main/", "/", 1);
        let path = text.replacen(':', "/", 1);
        let mut parts = path.splitn(3, '/');
        let (Some(owner), Some(repository), true) = (parts.next(), parts.next(), is_safe_path(&path)) else {
            return Err(invalid(
                format!("{given:?} names no model"),
                "Give a name from `reeve model list`, OWNER/REPOSITORY[:QUANTIZATION] or OWNER/REPOSITORY/FILE.gguf.",
            ));
        };
        let file = parts.next();
        let named = file.filter(|file| file.ends_with(".gguf")).unwrap_or(repository);
        let name = offer.map_or_else(|| install::name_from(Path::new(named)), |offer| offer.name.into());
        let kind = offer.map_or(ModelKind::Chat, |offer| offer.kind);
        Ok((Self { kind, repository: format!("{owner}/{repository}"), file: file.map(String::from) }, name))
    }

    /// The one GGUF file among these that is meant.
    fn choose(&self, files: &[String], or_the_only: bool) -> Option<String> {
        let whole = |file: &&String| file.ends_with(".gguf") && !file.contains("-of-0") && is_safe_path(file);
        let files: Vec<&String> = files.iter().filter(whole).collect();
        let named = |part: &str| {
            let ending = format!("{}.gguf", part.to_lowercase());
            let fits = |file: &&String| {
                *file == part
                    || file.to_lowercase().strip_suffix(&ending).is_some_and(|it| it.ends_with(['-', '.', '_']))
            };
            files.iter().copied().find(fits)
        };
        let only = files.first().copied().filter(|_| or_the_only && files.len() == 1);
        self.file.as_deref().map_or_else(|| USUAL_QUANTIZATIONS.into_iter().find_map(named).or(only), named).cloned()
    }

    /// If the cache has all of its files.
    fn cached(&self, cache: &Cache) -> Option<Found> {
        let snapshot = cache.snapshot(&self.repository)?;
        let files = match self.kind {
            ModelKind::Chat => {
                let entries = walkdir::WalkDir::new(&snapshot).into_iter().flatten();
                let name = |entry: walkdir::DirEntry| Some(entry.path().strip_prefix(&snapshot).ok()?.to_str()?.into());
                vec![self.choose(&entries.filter_map(name).collect::<Vec<_>>(), false)?]
            }
            _ => ENCODER_FILES.map(String::from).into(),
        };
        files.iter().all(|file| snapshot.join(file).is_file()).then_some(Found { snapshot, files, downloaded: false })
    }

    async fn files(&self, hub: &Hub) -> Result<Vec<String>> {
        match &self.file {
            _ if self.kind != ModelKind::Chat => Ok(ENCODER_FILES.map(String::from).into()),
            Some(file) if file.ends_with(".gguf") => Ok(vec![file.clone()]),
            _ => {
                let mut files = hub.files(&self.repository).await?;
                files.retain(|file| file.ends_with(".gguf"));
                self.choose(&files, true).map(|file| vec![file]).ok_or_else(|| {
                    let hint = match files.is_empty() {
                        true => "It has none at all. The name of a repository that has usually ends in -GGUF.".into(),
                        false => format!("Name one as {}/FILE: {}", self.repository, files.join(", ")),
                    };
                    ApiError::new(ErrorCode::NotFound, format!("{} has no such GGUF file", self.repository)).hint(hint)
                })
            }
        }
    }
}

pub fn pull(supervisor: &Arc<Supervisor>, env: Env, PullModel { source, name }: PullModel) -> Result<ModelPull> {
    let given = source.unwrap_or_else(|| offered::recommended(offered::machine_memory()).name.into());
    let (source, suggested) = Source::parse(&given)?;
    let name = name.filter(|_| source.kind == ModelKind::Chat).unwrap_or(suggested);
    let is_this = |model: &LocalModel| {
        let file = model.source.as_ref().and_then(|it| it.strip_prefix(&format!("{}/", source.repository)));
        file.is_some_and(|file| source.choose(&[file.into()], true).is_some())
    };
    if source.kind == ModelKind::Chat {
        install::check_name(supervisor, &name, is_this)?;
    }
    let (cache, cancel) = (Cache::of(&env)?, supervisor.stopping.child_token());
    let state = DownloadState::Downloading;
    let shown = ModelPull { name: name.clone(), source: given, state, done_bytes: 0, total_bytes: 0, error: None };
    let mut instead = None;
    supervisor.models.pulls.0.send_modify(|pulls| {
        let busy = |message: String| Err(ApiError::new(ErrorCode::LimitReached, message).hint("Wait, or cancel it."));
        instead = match pulls.get(&name).filter(|pull| pull.is_active()) {
            Some(pull) if pull.shown.source == shown.source => Some(Ok(pull.shown.clone())),
            Some(pull) => Some(busy(format!("{} is being downloaded as {name}", pull.shown.source))),
            None if pulls.values().filter(|pull| pull.is_active()).count() >= MAX_ACTIVE => {
                Some(busy(format!("{MAX_ACTIVE} downloads are under way")))
            }
            None => {
                if pulls.len() >= MAX_REMEMBERED {
                    pulls.retain(|_, pull| pull.is_active());
                }
                pulls.insert(name.clone(), Pull { shown: shown.clone(), cancel: cancel.clone(), partial: None });
                None
            }
        }
    });
    if let Some(reply) = instead {
        return reply;
    }
    let supervisor = supervisor.clone();
    tokio::spawn(async move {
        let ended = cancel.run_until_cancelled(Box::pin(obtain(&supervisor, &env, &cache, &source, &name))).await;
        supervisor.models.pulls.update(&name, |pull| {
            (pull.shown.state, pull.shown.error) = match ended {
                Some(Ok(())) => (DownloadState::Done, None),
                Some(Err(error)) => (DownloadState::Failed, Some(error)),
                None => (DownloadState::Cancelled, None),
            }
        });
    });
    Ok(shown)
}

/// Returns when the download has stopped.
pub(crate) async fn cancel(supervisor: &Supervisor, name: &str) -> Result<ModelPull> {
    let mut changes = supervisor.models.pulls.changes();
    changes.borrow().get(name).inspect(|pull| pull.cancel.cancel());
    let stopped = changes.wait_for(|all| !all.get(name).is_some_and(|it| it.is_active() && it.cancel.is_cancelled()));
    stopped.await.ok().and_then(|pulls| Some(pulls.get(name)?.shown.clone())).ok_or_else(|| {
        ApiError::new(ErrorCode::NotFound, format!("There is no download named {name:?}"))
            .hint("`reeve model list` shows them.")
    })
}

async fn obtain(supervisor: &Supervisor, env: &Env, cache: &Cache, source: &Source, name: &str) -> Result<()> {
    let Found { snapshot, files, downloaded } = match source.cached(cache) {
        Some(found) => found,
        None => download(&supervisor.models.pulls, &Hub::of(env)?, cache, source, name).await?,
    };
    let model = match (source.kind, files.first()) {
        (ModelKind::Chat, Some(file)) => {
            let path = snapshot.join(file);
            let inspected = install::inspect(supervisor, &path, name).await;
            if inspected.as_ref().is_err_and(|error| downloaded && error.code == ErrorCode::InvalidRequest) {
                super::cache::delete(&path)?;
            }
            LocalModel { source: Some(format!("{}/{file}", source.repository)), ..inspected? }
        }
        (kind, _) => install::encoder(name, kind, &source.repository, &snapshot),
    };
    install::register(supervisor, LocalModel { downloaded, ..model }).map(drop)
}

async fn download(pulls: &Pulls, hub: &Hub, cache: &Cache, source: &Source, name: &str) -> Result<Found> {
    let (repository, files) = (&source.repository, source.files(hub).await?);
    let mut remotes = Vec::new();
    for file in &files {
        remotes.push(hub.describe(repository, file).await?);
    }
    let total = remotes.iter().fold(0, |sum, remote| remote.bytes.saturating_add(sum));
    let (mut before, mut snapshot, mut downloaded) = (0, PathBuf::new(), false);
    for remote in &remotes {
        let (blob, lock) = (cache.blob(repository, &remote.hash), cache.lock(repository, &remote.hash));
        let partial = blob.with_extension("incomplete");
        [&blob, &lock].iter().filter_map(|file| file.parent()).try_for_each(fs::create_dir_all).map_err(|error| {
            ApiError::new(ErrorCode::Storage, format!("Cannot write to {}: {error}", cache.root.display()))
                .hint("Set HF_HOME to a folder that you can write to.")
        })?;
        // Another program may be fetching the same file.
        let lock = File::create(lock)?;
        while matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
        let show = |state, there: u64| {
            pulls.update(name, |pull| {
                pull.partial = Some(partial.clone());
                (pull.shown.state, pull.shown.done_bytes, pull.shown.total_bytes) = (state, before + there, total);
            });
        };
        downloaded = !blob.is_file();
        if downloaded {
            hub.fetch(remote, &partial, |there| show(DownloadState::Downloading, there)).await?;
            show(DownloadState::Verifying, remote.bytes);
            hub::verify(remote, &partial, &blob).await?;
        }
        snapshot = cache.link(repository, &remote.commit, &remote.file, &remote.hash)?;
        before += remote.bytes;
    }
    Ok(Found { snapshot, files, downloaded })
}
