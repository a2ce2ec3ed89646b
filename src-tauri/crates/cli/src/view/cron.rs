//! Schedules and webhooks.

use reeve_contracts::{
    Delivery, DeliveryStatus, Firing, FiringOutcome, Missed, Overlap, RunSchedule, Webhook, Workspace,
};
use reeve_core::naming;
use reeve_supervisor::local_time;

use super::text::{bold, cyan, dim, fields, green, indent, line, red, table, yellow};
use super::{age, budget, sections, short, time_to, workspace};

const FIRINGS_SHOWN: usize = 10;

fn outcome(firing: &Firing) -> String {
    match firing.outcome {
        FiringOutcome::Started => green("started"),
        FiringOutcome::Missed => yellow("missed"),
        FiringOutcome::Overlapped => yellow("skipped"),
        FiringOutcome::Failed => red("failed"),
    }
}

pub fn list(schedules: &[RunSchedule], workspaces: &[Workspace]) -> String {
    if schedules.is_empty() {
        return "No schedules yet. `reeve cron add NAME CRON OBJECTIVE` makes one.".into();
    }
    let row = |it: &RunSchedule| {
        vec![
            bold(line(&it.name)),
            workspace(workspaces, &it.run.workspace),
            line(&format!("{} {}", it.cron, it.time_zone)),
            it.next.first().map_or_else(|| yellow("paused"), |next| format!("in {}", time_to(*next))),
            it.firings.first().map(|last| format!("{} {} ago", outcome(last), age(last.at))).unwrap_or_default(),
            dim(line(&naming::title(&it.run.objective))),
        ]
    };
    table(&schedules.iter().map(row).collect::<Vec<_>>())
}

pub fn show(schedule: &RunSchedule, workspaces: &[Workspace]) -> String {
    let RunSchedule { name, cron, description, time_zone, run, .. } = schedule;
    let next = schedule
        .next
        .iter()
        .map(|time| format!("{}  {}", local_time(*time, time_zone), dim(format!("in {}", time_to(*time)))));
    let missed = match schedule.missed {
        Missed::RunOnce => "one run makes up for them",
        Missed::Skip => "skipped",
    };
    let overlap = match schedule.overlap {
        Overlap::Skip => "skipped while the run before is under way",
        Overlap::Allow => "allowed",
    };
    let word = |text: &Option<String>| line(text.as_deref().unwrap_or_default());
    let facts = fields(&[
        ("when", format!("{} {}", line(description), dim(line(&format!("({cron}, {time_zone})"))))),
        (
            "where",
            format!("{}, on {}", workspace(workspaces, &run.workspace), word(&run.target.clone().or(run.base.clone()))),
        ),
        ("agent", word(&run.profile.clone().or(schedule.command.clone()))),
        ("factory", word(&run.factory)),
        ("team", word(&run.team)),
        ("limits", budget::limits(run.budget.unwrap_or_default())),
        ("lands", if run.land == Some(true) { "as soon as its verdict allows".into() } else { String::new() }),
        ("missed", missed.into()),
        ("overlap", overlap.into()),
        ("next", if schedule.paused { yellow("paused") } else { next.collect::<Vec<_>>().join("\n") }),
    ]);
    let row = |it: &Firing| {
        let why = if it.due.is_none() { "By hand." } else { &it.detail };
        let run = it.operation.as_ref().map(|id| short(id.as_str())).unwrap_or_default();
        vec![local_time(it.due.unwrap_or(it.at), time_zone), outcome(it), run, dim(line(why))]
    };
    let history = table(&schedule.firings.iter().take(FIRINGS_SHOWN).map(row).collect::<Vec<_>>());
    sections([format!("{}  {}", bold(line(name)), line(&naming::title(&run.objective))), facts, indent(&history, "  ")])
}

pub fn webhooks(webhooks: &[Webhook], workspaces: &[Workspace]) -> String {
    if webhooks.is_empty() {
        return "No webhooks yet. `reeve webhook add NAME` makes one.".into();
    }
    let row = |it: &Webhook| {
        vec![
            bold(line(&it.name)),
            it.format.to_string(),
            line(&it.host),
            it.on.iter().map(|occasion| occasion.to_string().replace('_', "-")).collect::<Vec<_>>().join(","),
            it.workspace.as_ref().map_or("everywhere".into(), |id| workspace(workspaces, id)),
            it.last
                .as_ref()
                .map_or(dim("nothing sent yet"), |last| format!("{} ago: {}", age(last.at), delivery(last))),
        ]
    };
    table(&webhooks.iter().map(row).collect::<Vec<_>>())
}

pub fn delivery(delivery: &Delivery) -> String {
    let paint = match delivery.status {
        DeliveryStatus::Sending => cyan,
        DeliveryStatus::Delivered => green,
        DeliveryStatus::Failed => red,
        DeliveryStatus::Unknown => yellow,
    };
    format!("{} {}", paint(delivery.status), dim(line(&delivery.detail)))
}
