use reeve_contracts::commands::installation::{CheckUpdates, DownloadUpdate, GetUpdates, SetUpdates};
use reeve_contracts::{Download, Result, Updates};

use crate::args::UpdateCommand;
use crate::exit::Exit;
use crate::input;
use crate::progress::Progress;
use crate::session::Session;
use crate::view::text::{bold, cyan, fields, green, line};
use crate::view::{self, age};

pub async fn dispatch(session: &Session, command: Option<UpdateCommand>) -> Result<Exit> {
    let client = &session.client;
    let updates = match command.unwrap_or(UpdateCommand::Status) {
        UpdateCommand::Status => client.call(GetUpdates {}).await?,
        UpdateCommand::Set { feed, key, daily } => {
            let key = key.as_deref().map(input::text).transpose()?;
            client.call(SetUpdates { feed: Some(feed), key, automatic: Some(daily) }).await?
        }
        UpdateCommand::Off => client.call(SetUpdates { feed: None, key: None, automatic: None }).await?,
        UpdateCommand::Check => client.call(CheckUpdates {}).await?,
        UpdateCommand::Download { kind } => {
            let mut progress = Progress::new(session);
            progress.now("Downloading".into());
            let download = client.call(DownloadUpdate { kind }).await?;
            progress.clear();
            return session.print(&download, |download| downloaded(session, download));
        }
    };
    session.print(&updates, describe)
}

fn downloaded(session: &Session, download: &Download) -> String {
    let (version, place) = (line(&download.version), session.machine.host.as_ref().map(|host| format!(", on {host}")));
    view::sections([
        format!(
            "{} Reeve {version} matches its signed manifest. To install it{}:",
            green("✓"),
            place.unwrap_or_default()
        ),
        format!("  {}\n  {}", cyan(line(&download.install)), cyan("reeve restart")),
    ])
}

fn describe(updates: &Updates) -> String {
    let version = line(&updates.version);
    let Some(feed) = &updates.feed else {
        let next = view::next(&[("update set --feed URL --key FILE".into(), "turn them on")]);
        return view::sections([format!("This is Reeve {version}. Updates are off, so it asks nobody."), next]);
    };
    let (fact, next) = match (&updates.available, updates.checked_at.filter(|_| updates.problem.is_none())) {
        (Some(release), _) => (
            format!("Reeve {} is available; this is {version}.", bold(line(&release.version))),
            view::next(&[("update download".into(), "fetch and verify it")]),
        ),
        (None, Some(_)) => (format!("Reeve {version} is the newest release."), String::new()),
        (None, None) => (format!("This is Reeve {version}."), view::next(&[("update check".into(), "ask the feed")])),
    };
    let facts = fields(&[
        ("feed", line(feed)),
        ("key", line(updates.key_id.as_deref().unwrap_or_default())),
        ("checks", if updates.automatic { "once a day" } else { "when you ask" }.into()),
        ("last check", updates.checked_at.map_or("never".into(), |at| format!("{} ago", age(at)))),
    ]);
    view::sections([format!("{fact}\n{facts}"), updates.problem.as_ref().map(view::error).unwrap_or_default(), next])
}
