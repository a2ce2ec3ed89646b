//! The options of schedules and webhooks.

use clap::{Args, Subcommand};
use reeve_contracts::{Missed, Occasion, Overlap, WebhookFormat};

use super::{Run, word};

#[derive(Args)]
pub struct Named {
    /// Its name
    pub name: String,
}

#[derive(Subcommand)]
pub enum CronCommand {
    /// Start a run in this repository at set times; takes the options of `reeve run`
    Add(Box<AddCron>),
    /// List the schedules of every workspace
    List,
    /// Show a schedule, its next times and what became of the last ones
    Show(Named),
    /// Start a schedule's run now
    Run(Named),
    /// Start no more of its runs until it is resumed
    Pause(Named),
    /// Go on from its next time
    Resume(Named),
    /// Remove a schedule; its runs stay
    Remove(Named),
}

#[derive(Args)]
#[command(mut_args(|it| if ["after", "attach", "detach"].contains(&it.get_id().as_str()) { it.hide(true) } else { it }))]
pub struct AddCron {
    /// A name for the schedule
    pub name: String,
    /// Minute, hour, day, month and weekday, such as "0 9 * * MON-FRI"; or a word such as @daily
    pub cron: String,
    /// An IANA time zone, such as Europe/Lisbon [default: this machine's]
    #[arg(long, visible_alias = "tz", value_name = "ZONE")]
    pub time_zone: Option<String>,
    /// What to do about times that passed while Reeve was not running [default: run-once]
    #[arg(long, value_name = "run-once|skip", value_parser = dashed::<Missed>)]
    pub missed: Option<Missed>,
    /// What to do while the run before is still under way [default: skip]
    #[arg(long, value_name = "skip|allow", value_parser = word::<Overlap>)]
    pub overlap: Option<Overlap>,
    /// Replace the schedule of this name, keeping its history
    #[arg(long)]
    pub replace: bool,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Subcommand)]
pub enum WebhookCommand {
    /// Tell a URL when a run needs you, lands or fails
    Add {
        /// A name for the webhook
        name: String,
        /// Left out, it is asked for or read from stdin, which keeps it out of the shell's history
        url: Option<String>,
        /// How to word the messages [default: as the URL's host suggests]
        #[arg(long, value_name = "plain|slack|discord", value_parser = word::<WebhookFormat>)]
        format: Option<WebhookFormat>,
        /// What to tell it of [default: all]
        #[arg(long, value_name = "needs-you,landed,failed", value_delimiter = ',', value_parser = dashed::<Occasion>)]
        on: Option<Vec<Occasion>>,
        /// Only of this repository's runs
        #[arg(long)]
        here: bool,
    },
    /// List the webhooks, and how the last message to each went
    List,
    /// Send a test message
    Test(Named),
    /// Remove a webhook, and forget its URL
    Remove(Named),
}

fn dashed<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, serde::de::value::Error> {
    word(&text.replace('-', "_"))
}
