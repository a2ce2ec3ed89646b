//! The library of factories: reading, saving, versions, export and import.

use reeve_contracts::commands::{
    DiffFactory, ExportFactory, GetFactory, ImportFactory, InspectImport, RollBackFactory, SaveFactory, ValidateFactory,
};
use reeve_contracts::{
    ApiError, DraftStatus, ErrorCode, ExportedFactory, Factory, FactoryFile, FactorySummary, FactoryVersion, FileDiff,
    ImportPreview, Result, Validation, VersionOrigin, WorkspaceId,
};
use reeve_core::factory::{ALL_TOOLS, MAX_ROLES, MAX_STEPS};

use super::{Caller, invalid, workspaces};
use crate::git::{Repo, diff};
use crate::library::{self, New, Target, exchange, normal, require_valid, versions};
use crate::store::{Mutation, Tx};
use crate::supervisor::Supervisor;

const MAX_LISTED_VERSIONS: u32 = 1000;

/// A workspace's repository, with its checked-out branch.
struct Checkout(Option<(Repo, String)>);

impl Checkout {
    async fn of(caller: &Caller, workspace: Option<&WorkspaceId>) -> Result<Self> {
        let Some(workspace) = workspace else { return Ok(Self(None)) };
        let repo = workspaces::open(caller, workspace).await?;
        let Some(branch) = repo.current_branch().await? else { return Ok(Self(None)) };
        Ok(Self(repo.branch_tip(&branch).await?.map(|_| (repo, branch))))
    }

    fn target(&self) -> Target<'_> {
        self.0.as_ref().map(|(repo, branch)| (repo, branch.as_str()))
    }
}

pub(crate) async fn list(caller: &Caller, workspace: Option<&WorkspaceId>) -> Result<Vec<FactorySummary>> {
    library::list(&caller.supervisor, Checkout::of(caller, workspace).await?.target()).await
}

pub(crate) async fn get(
    caller: &Caller,
    GetFactory { name, workspace, source, version }: GetFactory,
) -> Result<FactoryFile> {
    let supervisor = &caller.supervisor;
    if let Some(version) = version.filter(|version| *version > 0) {
        let name = noticed(supervisor, &name)?;
        return supervisor.store.read(|tx| versions::at(supervisor, tx, &name, version));
    }
    library::get_from(supervisor, &name, Checkout::of(caller, workspace.as_ref()).await?.target(), source).await
}

/// Makes a version of what was changed by hand, which then stays even if the request is refused. Gives the name.
fn noticed(supervisor: &Supervisor, name: &str) -> Result<String> {
    let name = normal(name);
    supervisor.store.write(|tx| versions::notice(supervisor, tx, Some(&name)))?;
    Ok(name)
}

fn one_form() -> ApiError {
    invalid("The request needs either `factory` or `text`", "Give exactly one.")
}

pub fn validate(supervisor: &Supervisor, params: ValidateFactory) -> Result<Validation> {
    let (profiles, allowed) = (supervisor.store.read(|tx| tx.profiles())?, params.allowed.unwrap_or(ALL_TOOLS.into()));
    match (params.factory, params.text) {
        (Some(factory), None) => {
            let problems = reeve_core::factory::validate(&factory, &profiles, &allowed);
            Ok(Validation { factory: Some(factory), problems })
        }
        (None, Some(text)) => {
            Ok(library::check(params.name.as_deref().unwrap_or("unnamed"), &text, &profiles, &allowed))
        }
        _ => Err(one_form()),
    }
}

pub fn render(factory: &Factory, base: &str) -> Result<String> {
    if factory.steps.len() > MAX_STEPS
        || factory.roles.len() > MAX_ROLES
        || base.len() as u64 > crate::config::MAX_BYTES
    {
        return Err(invalid("The factory is too large", "It can have 256 steps and 32 roles, in 256 KiB."));
    }
    Ok(library::render(factory, base))
}

pub fn save(supervisor: &Supervisor, mutation: &Mutation, params: SaveFactory) -> Result<FactoryFile> {
    let SaveFactory { name, factory, mut text, note, draft } = params;
    let draft = draft.map(|id| supervisor.store.read(|tx| tx.factory_draft(&id))).transpose()?;
    if let Some(draft) = &draft {
        let as_it_is = factory.is_none() && text.is_none();
        if draft.status == DraftStatus::Writing || (as_it_is && draft.status != DraftStatus::Ready) {
            return Err(ApiError::new(ErrorCode::WrongState, format!("The draft is {}, not ready", draft.status))
                .hint(format!("`reeve factory draft {}` says more.", draft.operation)));
        }
        text = text.or(as_it_is.then(|| draft.text.clone()));
    }
    let name = match (name, &factory, &text) {
        (Some(name), ..) => name,
        (_, Some(factory), _) => factory.name.clone(),
        (.., text) => library::parse("", text.as_deref().unwrap_or_default()).map(|it| it.name).unwrap_or_default(),
    };
    let (name, profiles) = (noticed(supervisor, &name)?, supervisor.store.read(|tx| tx.profiles())?);
    supervisor.store.mutate(mutation, |tx| {
        let text = match (factory, text) {
            (Some(factory), None) => {
                // The comments are those of what it was made from, which has another name if this is a copy.
                let base = match &draft {
                    Some(draft) => Some(draft.text.clone()),
                    None => versions::replaced(supervisor, tx, &normal(&factory.name))?.and_then(|it| it.text.ok()),
                };
                let factory = Factory { name: name.clone(), ..factory };
                let problems = reeve_core::factory::validate(&factory, &profiles, &ALL_TOOLS);
                let factory = require_valid("The factory", Validation { factory: Some(factory), problems })?;
                library::render(&factory, &base.unwrap_or_default())
            }
            (None, Some(text)) => library::rename(&text, &name),
            _ => return Err(one_form()),
        };
        require_valid("The factory", library::check(&name, &text, &profiles, &ALL_TOOLS))?;
        let mut new = New { name, text, note, ..New::default() };
        if let Some(draft) = draft {
            tx.remove_factory_draft(&draft.operation)?;
            new.origin = VersionOrigin::Described;
            new.note = new.note.or(Some(reeve_core::naming::title(&draft.description)));
        }
        commit(supervisor, tx, mutation, new)
    })
}

fn commit(supervisor: &Supervisor, tx: &mut Tx, mutation: &Mutation, new: New) -> Result<FactoryFile> {
    let current = versions::current(supervisor, tx, &new.name)?;
    if current.is_some() && mutation.revision == Some(0) {
        return Err(ApiError::new(ErrorCode::AlreadyExists, format!("The library has a factory named {}", new.name))
            .hint("Choose another name, or edit that one."));
    }
    mutation.expect_revision(current.map_or(0, |it| it.version), &format!("Factory {}", new.name))?;
    let saved = library::save(supervisor, tx, new)?;
    versions::at(supervisor, tx, &saved.name, saved.version)
}

pub fn remove(supervisor: &Supervisor, mutation: &Mutation, name: &str) -> Result<()> {
    let name = noticed(supervisor, name)?;
    supervisor.store.mutate(mutation, |tx| {
        let kept = versions::current(supervisor, tx, &name)?.ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("The library has no factory named {name:?}"))
                .hint("A shipped factory cannot be removed, and a repository's is removed with git.")
        })?;
        mutation.expect_revision(kept.version, &format!("Factory {name}"))?;
        versions::remove(tx, kept)
    })
}

pub fn history(supervisor: &Supervisor, name: &str) -> Result<Vec<FactoryVersion>> {
    let name = noticed(supervisor, name)?;
    supervisor.store.read(|tx| tx.factory_versions(&name, MAX_LISTED_VERSIONS))
}

pub fn compare(supervisor: &Supervisor, DiffFactory { name, from, to }: DiffFactory) -> Result<FileDiff> {
    let name = noticed(supervisor, &name)?;
    let (old, new) = supervisor.store.read(|tx| {
        let newest = tx.factory_versions(&name, 1)?.pop().map_or(1, |it| it.version);
        let (version, new) = tx.factory_version(&name, to.unwrap_or(newest))?;
        let old = from.or(version.parent).map(|from| tx.factory_version(&name, from)).transpose()?;
        Ok((old.map(|(_, text)| text).unwrap_or_default(), new))
    })?;
    let binary = FileDiff::Binary { old_bytes: old.len() as u64, new_bytes: new.len() as u64 };
    Ok(diff::hunks(old.as_bytes(), new.as_bytes(), 3, usize::MAX)?.map_or(binary, |hunks| FileDiff::Text { hunks }))
}

pub fn roll_back(supervisor: &Supervisor, mutation: &Mutation, params: RollBackFactory) -> Result<FactoryFile> {
    let name = noticed(supervisor, &params.name)?;
    supervisor.store.mutate(mutation, |tx| {
        let (_, text) = tx.factory_version(&name, params.version)?;
        let new = New { name, text, origin: VersionOrigin::RolledBack, parent: Some(params.version), ..New::default() };
        commit(supervisor, tx, mutation, new)
    })
}

pub(crate) async fn export(
    caller: &Caller,
    ExportFactory { name, workspace, version }: ExportFactory,
) -> Result<ExportedFactory> {
    exchange::export(&caller.supervisor, get(caller, GetFactory { name, workspace, version, source: None }).await?)
}

pub fn inspect(supervisor: &Supervisor, params: InspectImport) -> Result<ImportPreview> {
    supervisor.store.write(|tx| exchange::inspect(supervisor, tx, &params.data, params.name.as_deref()))
}

pub fn import(supervisor: &Supervisor, mutation: &Mutation, params: ImportFactory) -> Result<FactoryFile> {
    supervisor.store.mutate(mutation, |tx| {
        let ImportPreview { digest, name, text, keyid, .. } =
            exchange::inspect(supervisor, tx, &params.data, params.name.as_deref())?;
        if digest != params.digest {
            let message = "The file, its name or what it replaces is not as in the preview that was confirmed";
            return Err(ApiError::new(ErrorCode::ChangeDiffers, message).hint("Look at it again."));
        }
        let new = New { name, text, origin: VersionOrigin::Imported, signer: Some(keyid), ..New::default() };
        commit(supervisor, tx, mutation, new)
    })
}
