//! The library of factories.

mod describe;
mod edit;
mod exchange;

use std::path::Path;

use reeve_contracts::commands::{
    DiffFactory, DiscardDraft, GetFactory, GetFactoryHistory, ListDrafts, ListFactories, RemoveFactory,
    RollBackFactory, SaveFactory, ValidateFactory,
};
use reeve_contracts::{ApiError, ErrorCode, FactoryFile, FactorySource, Result, Tool, Validation, WorkspaceId};

use crate::args::FactoryCommand;
use crate::exit::Exit;
use crate::input;
use crate::session::Session;
use crate::view::library as view;
use crate::view::text::{bold, green, line};

pub async fn dispatch(session: &Session, command: FactoryCommand) -> Result<Exit> {
    let client = &session.client;
    match command {
        FactoryCommand::List => session
            .print(&client.call(ListFactories { workspace: workspace(session).await? }).await?, |it| view::list(it)),
        FactoryCommand::Show { name, version, source, toml } => {
            let file = client.call(GetFactory { name, version, source, workspace: workspace(session).await? }).await?;
            session.print(&file, |file| if toml { view::toml(&file.text) } else { view::show(file) })
        }
        FactoryCommand::Validate { what, allow } => validate(session, &what, allow).await,
        FactoryCommand::Create { name, from } => create(session, name, &from).await,
        FactoryCommand::Edit { name } => edit::edit(session, &name).await,
        FactoryCommand::Save { file, draft, name, note } => save(session, file.as_deref(), draft, name, note).await,
        FactoryCommand::Remove { name } => {
            let last = client.call(GetFactoryHistory { name: name.clone() }).await?.into_iter().next();
            client.call(RemoveFactory { name: name.clone() }).await?;
            let back = crate::view::next(&[(format!("factory rollback {}", line(&name)), "bring it back")]);
            session.print(&last, |_| format!("Removed {}.\n{back}", bold(line(&name))))
        }
        FactoryCommand::History { name } => {
            let versions = client.call(GetFactoryHistory { name: name.clone() }).await?;
            if versions.is_empty() {
                get(session, &name).await?;
            }
            session.print(&versions, |it| view::history(it))
        }
        FactoryCommand::Diff { name, from, to } => {
            session.print(&client.call(DiffFactory { name, from, to }).await?, view::diff)
        }
        FactoryCommand::Rollback { name, version } => roll_back(session, name, version).await,
        FactoryCommand::Export { name, version, output } => exchange::export(session, name, version, output).await,
        FactoryCommand::Import(arguments) => exchange::import(session, arguments).await,
        FactoryCommand::Describe(arguments) => describe::describe(session, arguments).await,
        FactoryCommand::Drafts => session.print(&client.call(ListDrafts {}).await?, |it| view::drafts(it)),
        FactoryCommand::Draft { id } => describe::follow(session, id.into()).await,
        FactoryCommand::Discard { id } => {
            session.print(&client.call(DiscardDraft { draft: id.into() }).await?, |()| "Discarded.".into())
        }
    }
}

/// The current repository, if it has factories. The library is there outside any.
async fn workspace(session: &Session) -> Result<Option<WorkspaceId>> {
    let is_there = crate::elsewhere::Elsewhere::get().is_some_and(|it| it.folder().is_ok());
    if !is_there && input::rev_parse(&["--verify", "--quiet", "HEAD:.reeve/factories"]).is_none() {
        return Ok(None);
    }
    Ok(Some(session.add_workspace().await?.id))
}

async fn get(session: &Session, name: &str) -> Result<FactoryFile> {
    let workspace = workspace(session).await?;
    session.client.call(GetFactory { name: name.into(), workspace, ..GetFactory::default() }).await
}

/// What a factory that gives no name is called.
fn stem(path: &Path) -> Option<String> {
    path.file_stem().map(|stem| stem.to_string_lossy().into()).filter(|stem| stem != "-")
}

async fn validate(session: &Session, what: &str, allowed: Option<Vec<Tool>>) -> Result<Exit> {
    let path = Path::new(what);
    let (label, name, text) = if what == "-" || what.contains(['/', '.']) || path.is_file() {
        (what.into(), stem(path), input::text(path)?)
    } else {
        let FactoryFile { summary, factory, text } = get(session, what).await?;
        let label = summary.path.unwrap_or(summary.name.clone());
        if factory.is_none() {
            return report(session, &label, &Validation { factory, problems: summary.problems });
        }
        (label, Some(summary.name), text)
    };
    report(
        session,
        &label,
        &session.client.call(ValidateFactory { factory: None, text: Some(text), name, allowed }).await?,
    )
}

fn report(session: &Session, label: &str, validation: &Validation) -> Result<Exit> {
    if validation.problems.is_empty() {
        return session.print(validation, |_| format!("{} {} is valid.", green("✓"), line(label)));
    }
    session.print(validation, |it| view::problems(label, &it.problems)).map(|_| Exit::Failed)
}

async fn create(session: &Session, name: String, from: &str) -> Result<Exit> {
    if let Ok(FactoryFile { summary, .. }) = get(session, &name).await
        && (summary.source != FactorySource::Repository || !name.eq_ignore_ascii_case(from))
    {
        return Err(ApiError::new(ErrorCode::AlreadyExists, format!("There is already a factory named {name}."))
            .hint(format!("Change it with `reeve factory edit {name}`.")));
    }
    let FactoryFile { summary, text, .. } = get(session, from).await?;
    let note = Some(format!("Copied from {}", summary.name));
    let save = SaveFactory { name: Some(name), text: Some(text), note, ..SaveFactory::default() };
    session.print(&session.client.call_at(save, 0).await?, view::saved)
}

async fn save(
    session: &Session,
    file: Option<&Path>,
    draft: Option<String>,
    mut name: Option<String>,
    note: Option<String>,
) -> Result<Exit> {
    let text = file.map(input::text).transpose()?;
    if let (None, Some(stem)) = (&name, file.and_then(stem)) {
        let read = ValidateFactory { text: text.clone(), name: Some(stem), ..ValidateFactory::default() };
        name = session.client.call(read).await?.factory.map(|factory| factory.name);
    }
    let save = SaveFactory { name, factory: None, text, note, draft: draft.map(Into::into) };
    // An agent chose a draft's name, so that replaces nothing.
    let saved = if file.is_none() { session.client.call_at(save, 0).await } else { session.client.call(save).await };
    session.print(&saved?, view::saved)
}

async fn roll_back(session: &Session, name: String, version: Option<u64>) -> Result<Exit> {
    let version = match version {
        Some(version) => version,
        None => {
            let is_there = get(session, &name).await.is_ok_and(|it| it.summary.source == FactorySource::Library);
            let versions = session.client.call(GetFactoryHistory { name: name.clone() }).await?;
            versions.get(usize::from(is_there)).map(|it| it.version).ok_or_else(|| {
                ApiError::new(ErrorCode::NotFound, format!("Your library has no earlier version of {name}."))
                    .hint(format!("`reeve factory history {name}` lists its versions."))
            })?
        }
    };
    session.print(&session.client.call(RollBackFactory { name, version }).await?, view::saved)
}
