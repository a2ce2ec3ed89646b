//! Schedules and webhooks.

use reeve_contracts::commands::{
    AddWebhook, FireSchedule, ListSchedules, ListWebhooks, ListWorkspaces, PauseSchedule, RemoveSchedule,
    RemoveWebhook, SaveSchedule, StartCustomOperation, TestWebhook,
};
use reeve_contracts::{ApiError, DeliveryStatus, ErrorCode, Result, RunSchedule};
use serde_json::json;

use super::{run, secret};
use crate::args::{AddCron, CronCommand, Named, WebhookCommand};
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{bold, line};
use crate::view::{self, cron};

pub async fn dispatch(session: &Session, command: CronCommand) -> Result<Exit> {
    let client = &session.client;
    let schedule = match command {
        CronCommand::Add(arguments) => add(session, *arguments).await?,
        CronCommand::Show(Named { name }) => {
            client.call(ListSchedules {}).await?.into_iter().find(|it| it.name == name).ok_or_else(|| {
                ApiError::new(ErrorCode::NotFound, format!("There is no schedule named {name:?}"))
                    .hint("`reeve cron list` shows them.")
            })?
        }
        CronCommand::Pause(Named { name }) => client.call(PauseSchedule { name, paused: true }).await?,
        CronCommand::Resume(Named { name }) => client.call(PauseSchedule { name, paused: false }).await?,
        CronCommand::List => {
            let workspaces = client.call(ListWorkspaces {}).await?;
            return session.print(&client.call(ListSchedules {}).await?, |all| cron::list(all, &workspaces));
        }
        CronCommand::Run(Named { name }) => {
            return session.print(&client.call(FireSchedule { name }).await?, view::operation::brief);
        }
        CronCommand::Remove(Named { name }) => {
            client.call(RemoveSchedule { name: name.clone() }).await?;
            return removed(session, &name);
        }
    };
    let workspaces = client.call(ListWorkspaces {}).await?;
    session.print(&schedule, |it| cron::show(it, &workspaces))
}

async fn add(session: &Session, arguments: AddCron) -> Result<RunSchedule> {
    let AddCron { name, cron, time_zone, missed, overlap, replace, run } = arguments;
    let StartCustomOperation { run, command, checks } = run::request(async || Ok(session.clone()), run).await?.1;
    let save = SaveSchedule { name, cron, time_zone, run, command, checks, missed, overlap };
    let saved = if replace { session.client.call(save).await } else { session.client.call_at(save, 0).await };
    saved.map_err(|error| match error.code {
        ErrorCode::AlreadyExists => error.hint("Choose another name, or add --replace."),
        _ => error,
    })
}

fn removed(session: &Session, name: &str) -> Result<Exit> {
    session.print(&json!({ "name": name }), |_| format!("Removed {}.", bold(line(name))))
}

pub async fn webhook(session: &Session, command: WebhookCommand) -> Result<Exit> {
    let client = &session.client;
    match command {
        WebhookCommand::Add { name, url, format, on, here } => {
            let url = url.map_or_else(|| secret::value("URL"), Ok)?;
            let workspace = if here { Some(session.add_workspace().await?.id) } else { None };
            session.print(&client.call(AddWebhook { name, url, format, on, workspace }).await?, |it| {
                let added = format!("Added {}: {} messages to {}.", bold(line(&it.name)), it.format, line(&it.host));
                view::sections([added, view::next(&[(format!("webhook test {}", line(&it.name)), "send one now")])])
            })
        }
        WebhookCommand::List => {
            let workspaces = client.call(ListWorkspaces {}).await?;
            session.print(&client.call(ListWebhooks {}).await?, |all| cron::webhooks(all, &workspaces))
        }
        WebhookCommand::Test(Named { name }) => {
            let delivery = client.call(TestWebhook { name }).await?;
            session.print(&delivery, cron::delivery)?;
            Ok(if delivery.status == DeliveryStatus::Delivered { Exit::Done } else { Exit::Failed })
        }
        WebhookCommand::Remove(Named { name }) => {
            client.call(RemoveWebhook { name: name.clone() }).await?;
            removed(session, &name)
        }
    }
}
