//! Adding, testing and removing webhooks. No command gives a URL back, not even in an error.

use reeve_contracts::commands::AddWebhook;
use reeve_contracts::{ApiError, Delivery, ErrorCode, Event, Occasion, Result, Webhook, WebhookFormat};
use reeve_core::announce;
use url::Url;

use super::invalid;
use super::profiles::check_name;
use crate::basics::now;
use crate::folders::write_atomically;
use crate::store::Mutation;
use crate::supervisor::Supervisor;
use crate::webhooks::{Attempt, send, url_file};

const MAX_WEBHOOKS: usize = 20;
const MAX_URL_BYTES: usize = 4096;

pub fn add(supervisor: &Supervisor, params: AddWebhook) -> Result<Webhook> {
    let AddWebhook { name, url, format, on, workspace } = params;
    // The name may be a URL that was put in the wrong place.
    check_name(&name, "webhook").map_err(|error| ApiError { message: "That cannot name a webhook".into(), ..error })?;
    let url =
        Url::parse(url.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https") && url.len() <= MAX_URL_BYTES);
    let (host, url) = url.and_then(|url| Some((url.host_str()?.to_owned(), url))).ok_or_else(|| {
        invalid("That is not a webhook's URL", "Give the whole address, from https:// on, of at most 4 KiB.")
    })?;
    let mut on = on.unwrap_or_else(|| vec![Occasion::NeedsYou, Occasion::Landed, Occasion::Failed]);
    on.sort();
    on.dedup();
    if on.is_empty() {
        return Err(invalid("The webhook would be told nothing", "Choose from needs_you, landed and failed."));
    }
    let webhook = Webhook { format: format.unwrap_or_else(|| format_at(&host)), name, host, on, workspace, last: None };
    supervisor.store.write(|tx| {
        webhook.workspace.iter().try_for_each(|id| tx.workspace(id).map(drop))?;
        if tx.webhook(&webhook.name).is_ok() {
            return Err(ApiError::new(
                ErrorCode::AlreadyExists,
                format!("There is already a webhook named {}", webhook.name),
            )
            .hint("Remove that one, or choose another name."));
        }
        if tx.webhooks()?.len() >= MAX_WEBHOOKS {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("There are {MAX_WEBHOOKS} webhooks already"))
                .hint("Remove one."));
        }
        // Only its owner can read it, and it means nothing until the record exists.
        let file = url_file(supervisor, &webhook.name);
        file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        write_atomically(&file, url.as_str().as_bytes())?;
        let event = Event::WebhookAdded { name: webhook.name.clone() };
        tx.save_webhook(webhook, &event)
    })
}

fn format_at(host: &str) -> WebhookFormat {
    let is_at = |domain: &str| host == domain || host.ends_with(&format!(".{domain}"));
    if is_at("slack.com") || is_at("slack-gov.com") {
        WebhookFormat::Slack
    } else if is_at("discord.com") || is_at("discordapp.com") {
        WebhookFormat::Discord
    } else {
        WebhookFormat::Plain
    }
}

pub(crate) async fn test(supervisor: &Supervisor, name: &str) -> Result<Delivery> {
    let format = supervisor.store.read(|tx| tx.webhook(name))?.format;
    let Attempt { status, detail, .. } = send(supervisor, name, &announce::test_body(format, now())).await;
    let delivery = Delivery { occasion: None, operation: None, status, attempts: 1, detail, at: now() };
    supervisor.store.write(|tx| tx.record_delivery(name, delivery.clone())).map(|()| delivery)
}

pub fn remove(supervisor: &Supervisor, mutation: &Mutation, name: &str) -> Result<()> {
    supervisor.store.mutate(mutation, |tx| {
        tx.webhook(name)?;
        // The secret goes first: a record without it says so, and a file without a record would stay for ever.
        match std::fs::remove_file(url_file(supervisor, name)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
            _ => tx.remove_webhook(name),
        }
    })
}
