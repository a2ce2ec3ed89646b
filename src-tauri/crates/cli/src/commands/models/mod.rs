//! Local models.

mod serve;

use indicatif::{ProgressBar, ProgressStyle};
use reeve_client::Machine;
use reeve_contracts::commands::models::{AddModel, CancelPull, FollowModels, ListModels, PullModel, RemoveModel};
use reeve_contracts::{
    ApiError, DownloadState, ErrorCode, LocalModel, ModelKind, ModelList, ModelPull, OfferedModel, Result,
};

use crate::args::{ModelCommand, ModelsCommands};
use crate::exit::Exit;
use crate::session::{Session, ended_early};
use crate::view::text::{bold, dim, line, table};
use crate::{input, view};

pub async fn dispatch(machine: Machine, json: bool, ModelsCommands::Model(command): ModelsCommands) -> Result<Exit> {
    let session = || Session::start(machine.clone(), json);
    match command {
        ModelCommand::Serve(arguments) => {
            serve::serve(crate::session::only_here(&machine, "model serve")?, json, arguments).await
        }
        ModelCommand::Inspect { file } => serve::inspect(&file, json),
        ModelCommand::Pull { source, name, detach } => {
            pull(&session().await?, PullModel { source, name }, detach).await
        }
        ModelCommand::List => {
            let session = session().await?;
            session.print(&session.client.call(ListModels {}).await?, list)
        }
        ModelCommand::Cancel { name } => {
            let session = session().await?;
            session.print(&session.client.call(CancelPull { name }).await?, |pull| table(&[pull_row(pull)]))
        }
        ModelCommand::Add { file, name, context } => {
            let (session, path) = (session().await?, input::absolute(file)?);
            session.print(&session.client.call(AddModel { path, name, context }).await?, ready)
        }
        ModelCommand::Remove { name } => {
            let session = session().await?;
            session.client.call(RemoveModel { name: name.clone() }).await?;
            session.print(&serde_json::json!({ "name": name }), |_| format!("Removed {}.", bold(line(&name))))
        }
    }
}

async fn pull(session: &Session, request: PullModel, detach: bool) -> Result<Exit> {
    let started = session.client.call(request).await?;
    let name = started.name.clone();
    if detach {
        return session.print(&started, |_| format!("Downloading {}. `reeve model list` shows how far.", bold(&name)));
    }
    session.note(&format!("Pulling {}. Ctrl-C stops it, and pulling again continues.", bold(&name)));
    let style = ProgressStyle::with_template("{bar:30.cyan/dim} {bytes} of {total_bytes}, {eta} left {msg}");
    let bar = if session.json { ProgressBar::hidden() } else { ProgressBar::new(0) };
    bar.set_style(style.unwrap_or(ProgressStyle::default_bar()));
    let ended = tokio::select! {
        ended = follow(session, &name, &bar) => ended,
        _ = tokio::signal::ctrl_c() => session.client.call(CancelPull { name: name.clone() }).await.and(Err(stopped(&name))),
    };
    bar.finish_and_clear();
    session.print(&ended?, ready)
}

async fn follow(session: &Session, name: &str, bar: &ProgressBar) -> Result<LocalModel> {
    let mut lists = session.stream(FollowModels {}).await?;
    loop {
        let ModelList { models, pulls, .. } = lists.next().await?.ok_or_else(ended_early)?;
        let pull = pulls.into_iter().find(|pull| pull.name == name).ok_or_else(|| stopped(name))?;
        match pull.state {
            DownloadState::Done => return models.into_iter().find(|it| it.name == name).ok_or_else(|| stopped(name)),
            DownloadState::Cancelled | DownloadState::Failed => {
                return Err(pull.error.unwrap_or_else(|| stopped(name)));
            }
            DownloadState::Downloading => bar.set_message(""),
            DownloadState::Verifying => bar.set_message("(verifying)"),
        }
        bar.set_length(pull.total_bytes);
        bar.set_position(pull.done_bytes);
    }
}

fn stopped(name: &str) -> ApiError {
    ApiError::new(ErrorCode::WrongState, format!("The download of {name} was stopped"))
        .hint("Pull it again to continue.")
}

fn ready(model: &LocalModel) -> String {
    let next = match model.kind {
        ModelKind::Chat => {
            let run = format!("run --agent builtin --model local/{} \"…\"", model.name);
            view::next(&[(run, "put it to work")])
        }
        _ => String::new(),
    };
    view::sections([format!("{} is ready: {}.", bold(&model.name), facts(model)), next])
}

fn facts(model: &LocalModel) -> String {
    let LocalModel { architecture, quantization, context, .. } = model;
    line(&format!("{architecture}, {quantization}, {}, {context} tokens of context", view::size(model.bytes)))
}

fn pull_row(pull: &ModelPull) -> Vec<String> {
    let progress = format!("{} of {}", view::size(pull.done_bytes), view::size(pull.total_bytes));
    vec![bold(&pull.name), pull.state.to_string(), pull.error.as_ref().map_or(progress, |error| line(&error.message))]
}

fn list(list: &ModelList) -> String {
    let installed = |model: &LocalModel| {
        let facts = if model.missing { format!("missing: {}", line(&model.path)) } else { facts(model) };
        vec![bold(&model.name), model.kind.to_string(), facts]
    };
    let offered = |offer: &OfferedModel| {
        let advice = if offer.recommended { "Recommended for this machine. " } else { "" };
        let needs = format!("{} of memory", view::size(offer.memory_bytes));
        vec![bold(&offer.name), view::size(offer.bytes), dim(needs), format!("{advice}{}", offer.summary)]
    };
    let section = |title: &str, rows: Vec<Vec<String>>| match rows.is_empty() {
        true => String::new(),
        false => format!("{}\n{}", dim(title), table(&rows)),
    };
    view::sections([
        if list.models.is_empty() { "No models yet.".into() } else { String::new() },
        section("Installed", list.models.iter().map(installed).collect()),
        section("Downloads", list.pulls.iter().filter(|it| it.state != DownloadState::Done).map(pull_row).collect()),
        section("For `reeve model pull`", list.offered.iter().filter(|it| !it.installed).map(offered).collect()),
    ])
}
