//! Adding models to the registry, and removing them.

use std::path::Path;
use std::time::Duration;

use reeve_contracts::commands::models::AddModel;
use reeve_contracts::{ApiError, ErrorCode, LocalModel, ModelKind, ModelsEvent, Result};
use serde::Deserialize;

use super::cache::{self, Cache};
use super::offered::{ENCODER_FILES, ENCODER_WEIGHTS, OFFERS};
use super::registry::Registry;
use super::{invalid, server};
use crate::basics::{lock, tail};
use crate::process::{self, Env};
use crate::supervisor::Supervisor;

const MAX_MODELS: usize = 200;
const MAX_NAME: usize = 80;
const MIN_CONTEXT: u32 = 64;
const INSPECTION: Duration = Duration::from_secs(120);

/// What `reeve model inspect` prints.
#[derive(Deserialize)]
struct Inspected {
    architecture: String,
    quantization: String,
    trained_context: u32,
    context: u32,
    bytes: u64,
}

fn is_name_char(it: char) -> bool {
    it.is_ascii_alphanumeric() || "._-".contains(it)
}

pub fn name_from(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gguf").trim_end_matches("-gguf").replace(|it| !is_name_char(it), "-");
    name.trim_matches(['-', '.', '_']).chars().take(MAX_NAME).collect()
}

/// A chat model may take a name that is free, or that it has already.
pub fn check_name(supervisor: &Supervisor, name: &str, is_same: impl Fn(&LocalModel) -> bool) -> Result<()> {
    let reserved = OFFERS.iter().any(|offer| offer.name == name && offer.kind != ModelKind::Chat);
    let well_formed = name.starts_with(|it: char| it.is_ascii_alphanumeric()) && name.chars().all(is_name_char);
    if reserved || !well_formed || name.len() > MAX_NAME {
        return Err(invalid(
            format!("{name:?} cannot be a chat model's name"),
            "Give --name up to 80 letters, digits, dots, dashes and underscores, other than embeddings and reranker.",
        ));
    }
    let models = supervisor.models.all();
    if models.iter().any(|model| model.name == name && !model.missing && !is_same(model)) {
        return Err(ApiError::new(ErrorCode::AlreadyExists, format!("Another model is named {name}"))
            .hint(format!("Choose a name with --name, or first run `reeve model remove {name}`.")));
    }
    if models.iter().filter(|model| model.name != name).count() >= MAX_MODELS {
        return Err(
            ApiError::new(ErrorCode::LimitReached, format!("There are {MAX_MODELS} models")).hint("Remove one.")
        );
    }
    Ok(())
}

/// In a child, so that a malformed file cannot harm the supervisor.
async fn look_into(supervisor: &Supervisor, path: &Path) -> Result<Inspected> {
    #[derive(Deserialize)]
    struct Failure {
        error: ApiError,
    }
    let root = &supervisor.folders.root;
    let output = process::output(server::command(root, root, "inspect").args([path]), Vec::new(), INSPECTION).await?;
    if output.code == 0 {
        return Ok(serde_json::from_slice(&output.stdout)?);
    }
    let crashed = || format!("Could not read {}: {}", path.display(), tail(&output.stderr, 400));
    let last_line = output.stderr.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    Err(serde_json::from_slice::<Failure>(last_line)
        .map_or_else(|_| ApiError::new(ErrorCode::Internal, crashed()), |failure| failure.error))
}

fn chat(name: &str, path: &Path, found: Inspected) -> LocalModel {
    let Inspected { architecture, quantization, context, bytes, .. } = found;
    let (name, kind, path) = (name.into(), ModelKind::Chat, path.display().to_string());
    LocalModel {
        name,
        kind,
        path,
        source: None,
        bytes,
        architecture,
        quantization,
        context,
        downloaded: false,
        missing: false,
    }
}

pub(crate) async fn inspect(supervisor: &Supervisor, path: &Path, name: &str) -> Result<LocalModel> {
    Ok(chat(name, path, look_into(supervisor, path).await?))
}

pub fn encoder(name: &str, kind: ModelKind, repository: &str, folder: &Path) -> LocalModel {
    let sizes = ENCODER_FILES.map(|file| folder.join(file).metadata().ok().map(|about| about.len()));
    LocalModel {
        name: name.into(),
        kind,
        path: folder.display().to_string(),
        source: Some(repository.into()),
        bytes: sizes.iter().flatten().sum(),
        architecture: "bert".into(),
        quantization: "F32".into(),
        context: if kind == ModelKind::Embeddings { 256 } else { 512 },
        downloaded: false,
        missing: sizes.contains(&None),
    }
}

pub(crate) async fn add(supervisor: &Supervisor, AddModel { path, name, context }: AddModel) -> Result<LocalModel> {
    let file = Path::new(&path);
    if !file.is_absolute() {
        return Err(invalid(format!("{path:?} is not an absolute path"), "Give the whole path of a GGUF file."));
    }
    let found = look_into(supervisor, file).await?;
    let name = name.unwrap_or_else(|| name_from(file));
    check_name(supervisor, &name, |model| model.path == path)?;
    if context.is_some_and(|tokens| !(MIN_CONTEXT..=found.trained_context).contains(&tokens)) {
        let message = format!("This model's context can be {MIN_CONTEXT} to {} tokens", found.trained_context);
        return Err(invalid(message, "Give --context a number in that range, or leave it out."));
    }
    register(supervisor, chat(&name, file, Inspected { context: context.unwrap_or(found.context), ..found }))
}

pub fn register(supervisor: &Supervisor, mut model: LocalModel) -> Result<LocalModel> {
    if let Some(known) = supervisor.models.all().into_iter().find(|known| known.path == model.path) {
        model.downloaded |= known.downloaded;
        model.source = model.source.or(known.source);
    }
    let event = ModelsEvent::Added { name: model.name.clone(), source: model.source.clone() };
    change(supervisor, event, |registry| {
        registry.models.retain(|other| other.name != model.name);
        registry.declined.retain(|kind| *kind != model.kind);
        registry.models.push(model.clone());
        registry.models.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    })?;
    Ok(model)
}

/// Installs the embedding model and the reranker if the user's cache has them. It fetches nothing.
pub fn adopt_cached(supervisor: &Supervisor, env: &Env) -> Result<()> {
    let Ok(cache) = Cache::of(env) else { return Ok(()) };
    for offer in OFFERS.iter().filter(|offer| offer.kind != ModelKind::Chat) {
        let declined = lock(&supervisor.models.registry).declined.contains(&offer.kind);
        let found = cache.snapshot(offer.source).map(|folder| encoder(offer.name, offer.kind, offer.source, &folder));
        if let Some(model) = found.filter(|it| !it.missing && !declined && supervisor.models.id(it.kind).is_none()) {
            register(supervisor, model)?;
        }
    }
    Ok(())
}

pub fn remove(supervisor: &Supervisor, name: &str) -> Result<()> {
    let was_pulled = supervisor.models.pulls.forget(name)?;
    let (named, others): (Vec<_>, Vec<_>) = supervisor.models.all().into_iter().partition(|model| model.name == name);
    let Some(model) = named.first() else {
        let unknown = ApiError::new(ErrorCode::NotFound, format!("There is no model named {name:?}"));
        return if was_pulled { Ok(()) } else { Err(unknown.hint("`reeve model list` shows them.")) };
    };
    change(supervisor, ModelsEvent::Removed { name: name.into() }, |registry| {
        registry.models.retain(|model| model.name != name);
        registry.declined.extend((model.kind != ModelKind::Chat).then_some(model.kind));
    })?;
    match model.kind {
        _ if !model.downloaded => Ok(()),
        ModelKind::Chat => delete_unless_used(Path::new(&model.path), &others),
        // Its small files stay: they may have been the user's, beside weights of another format.
        _ => cache::delete(&Path::new(&model.path).join(ENCODER_WEIGHTS)),
    }
}

/// Many links can lead to one blob.
fn delete_unless_used(path: &Path, models: &[LocalModel]) -> Result<()> {
    let blob = path.canonicalize().ok();
    let is_used = blob.is_some() && models.iter().any(|model| Path::new(&model.path).canonicalize().ok() == blob);
    if is_used { Ok(()) } else { cache::delete(path) }
}

fn change(supervisor: &Supervisor, change: ModelsEvent, edit: impl FnOnce(&mut Registry)) -> Result<()> {
    let models = &supervisor.models;
    // Inside the transaction, so that whoever hears of the change finds it made.
    supervisor.store.write(|tx| {
        tx.note_models(change)?;
        let mut registry = lock(&models.registry);
        let mut edited = registry.clone();
        edit(&mut edited);
        edited.save(&models.root).map(|()| *registry = edited)
    })?;
    models.changed.send_replace(());
    Ok(())
}
