//! Schedules: the commands, and the task that starts their runs.
//!
//! Invariant: a run is admitted in the transaction that moves its schedule past that time, so no time fires twice.

use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::commands::{PauseSchedule, PreviewSchedule, RunSpec, SaveSchedule};
use reeve_contracts::{
    ApiError, ErrorCode, Event, Firing, FiringOutcome, Millis, Occasion, Operation, OperationId, Record, Result,
    RunSchedule, SchedulePreview, Status,
};
use reeve_core::announce;
use reeve_core::timetable::{self, Due};

use super::profiles::check_name;
use super::start::{Custom, Prepared, prepare};
use super::{Caller, invalid, workspaces};
use crate::basics::{digest_json, now};
use crate::crash;
use crate::cron::Times;
use crate::store::{Mutation, Tx};
use crate::supervisor::Supervisor;

const MAX_SCHEDULES: usize = 100;
const MAX_FIRINGS: usize = 50;
/// After this many runs in a row that nobody has dealt with, or refusals, a schedule pauses itself.
const MAX_UNATTENDED: usize = 10;
/// A timer stands still while the machine sleeps, so the clock is read again this often.
const MAX_SLEEP: Millis = 60_000;
const AFTER_FAULT: Duration = Duration::from_secs(10);
const CLIENT: &str = "schedule";

pub fn preview(PreviewSchedule { cron, time_zone }: PreviewSchedule) -> Result<SchedulePreview> {
    let times = Times::parse(&cron, time_zone.as_deref())?;
    match times.after(now()) {
        next if next.is_empty() => Err(invalid(format!("{cron:?} never comes"), "Check its day and its month.")),
        next => Ok(SchedulePreview { description: times.describe(), time_zone: times.zone(), next }),
    }
}

pub async fn save(caller: &Caller, mutation: &Mutation, params: SaveSchedule) -> Result<RunSchedule> {
    let SaveSchedule { name, cron, time_zone, run, command, checks, missed, overlap } = params;
    check_name(&name, "schedule")?;
    if run.after.is_some() || run.attachments.as_ref().is_some_and(|files| !files.is_empty()) {
        return Err(invalid("A scheduled run follows no other and has no attachments", "Leave them out."));
    }
    let SchedulePreview { description, time_zone, .. } = preview(PreviewSchedule { cron: cron.clone(), time_zone })?;
    // What happens to be checked out at night must not decide where a run lands.
    let base = run.base.clone().or(workspaces::open(caller, &run.workspace).await?.current_branch().await?);
    let mut schedule = RunSchedule {
        name,
        revision: 0,
        cron: cron.trim().into(),
        description,
        time_zone,
        run: RunSpec { base, ..run },
        command,
        checks: checks.unwrap_or_default(),
        missed: missed.unwrap_or_default(),
        overlap: overlap.unwrap_or_default(),
        paused: false,
        next: Vec::new(),
        firings: Vec::new(),
    };
    // With the environment that its runs will have, so that what would be refused then is refused now.
    prepare_run(&Caller::own(&caller.supervisor, CLIENT), &schedule).await?;
    caller.supervisor.store.mutate(mutation, |tx| {
        let name = schedule.name.clone();
        match tx.schedule(&name) {
            Ok(_) if mutation.revision == Some(0) => {
                return Err(ApiError::new(
                    ErrorCode::AlreadyExists,
                    format!("There is already a schedule named {name}"),
                )
                .hint("Replace that one, or choose another name."));
            }
            Ok(earlier) => {
                (schedule.revision, schedule.paused, schedule.firings) =
                    (earlier.revision, earlier.paused, earlier.firings)
            }
            Err(_) if tx.schedules()?.len() >= MAX_SCHEDULES => {
                return Err(ApiError::new(
                    ErrorCode::LimitReached,
                    format!("There are {MAX_SCHEDULES} schedules already"),
                )
                .hint("Remove one."));
            }
            Err(_) => {}
        }
        mutation.expect_revision(schedule.revision, &format!("Schedule {name}"))?;
        schedule.next = upcoming(&schedule)?;
        let digest = digest_json(&(&schedule.cron, &schedule.time_zone, &schedule.run))?;
        tx.save_schedule(schedule, &[Event::ScheduleSaved { name, digest }])
    })
}

fn times(schedule: &RunSchedule) -> Result<Times> {
    Times::parse(&schedule.cron, Some(&schedule.time_zone))
}

fn upcoming(schedule: &RunSchedule) -> Result<Vec<Millis>> {
    Ok(if schedule.paused { Vec::new() } else { times(schedule)?.after(now()) })
}

fn expected(tx: &Tx, mutation: &Mutation, name: &str) -> Result<RunSchedule> {
    let schedule = tx.schedule(name)?;
    mutation.expect_revision(schedule.revision, &format!("Schedule {name}")).map(|()| schedule)
}

pub fn pause(supervisor: &Supervisor, mutation: &Mutation, params: PauseSchedule) -> Result<RunSchedule> {
    let PauseSchedule { name, paused } = params;
    supervisor.store.mutate(mutation, |tx| {
        let mut schedule = expected(tx, mutation, &name)?;
        if std::mem::replace(&mut schedule.paused, paused) == paused {
            return Ok(schedule);
        }
        schedule.next = upcoming(&schedule)?;
        tx.save_schedule(schedule, &[Event::SchedulePaused { name, paused }])
    })
}

pub fn remove(supervisor: &Supervisor, mutation: &Mutation, name: &str) -> Result<()> {
    supervisor.store.mutate(mutation, |tx| expected(tx, mutation, name).and_then(|_| tx.remove_schedule(name)))
}

pub async fn run_now(caller: &Caller, mutation: &Mutation, name: &str) -> Result<Operation> {
    let (store, own) = (&caller.supervisor.store, Caller::own(&caller.supervisor, CLIENT));
    let mut prepared = prepare_run(&own, &store.read(|tx| expected(tx, mutation, name))?).await?;
    let operation = store.mutate(mutation, |tx| {
        let (schedule, operation) = (tx.schedule(name)?, prepared.admit(tx)?);
        let (outcome, started) = (FiringOutcome::Started, Some(operation.id.clone()));
        let firing = Firing { due: None, at: now(), outcome, operation: started, detail: String::new() };
        record(tx, schedule, vec![firing]).map(|()| operation)
    })?;
    prepared.launch(&own);
    Ok(operation)
}

async fn prepare_run(own: &Caller, schedule: &RunSchedule) -> Result<Prepared> {
    if own.supervisor.store.read(|tx| tx.workspaces())?.iter().all(|listed| listed.id != schedule.run.workspace) {
        return Err(ApiError::new(ErrorCode::NotFound, "The schedule's workspace has been removed")
            .hint("Add it again with `reeve workspace add`, or remove the schedule."));
    }
    let custom = Custom { command: schedule.command.clone(), checks: schedule.checks.clone(), ..Custom::default() };
    Box::pin(prepare(own, schedule.run.clone(), custom)).await
}

fn record(tx: &mut Tx, mut schedule: RunSchedule, firings: Vec<Firing>) -> Result<()> {
    let fired = |firing: &Firing| Event::ScheduleFired { name: schedule.name.clone(), firing: firing.clone() };
    let events: Vec<_> = firings.iter().map(fired).collect();
    for refused in firings.iter().filter(|firing| firing.outcome == FiringOutcome::Failed) {
        let body = |format, workspace: &str| announce::refusal_body(format, &schedule.name, refused, workspace);
        tx.post(Occasion::Failed, &schedule.run.workspace, None, body)?;
    }
    schedule.firings.splice(..0, firings.into_iter().rev());
    while schedule.firings.len() > MAX_FIRINGS {
        // The runs of a frequent schedule must not be forgotten for the times that it skipped.
        let skipped = schedule.firings.iter().rposition(|firing| firing.outcome == FiringOutcome::Overlapped);
        schedule.firings.remove(skipped.filter(|at| *at >= MAX_FIRINGS / 2).unwrap_or(MAX_FIRINGS));
    }
    let last = schedule.firings.get(..MAX_UNATTENDED);
    if last.is_some_and(|last| last.iter().all(|firing| firing.outcome == FiringOutcome::Failed)) {
        (schedule.paused, schedule.next) = (true, Vec::new());
    }
    tx.save_schedule(schedule, &events).map(drop)
}

/// With no schedule to wait for, it sets no timer.
pub async fn keep_time(supervisor: Arc<Supervisor>) {
    let own = Caller::own(&supervisor, CLIENT);
    while let Some(passed) = supervisor.stopping.run_until_cancelled(Box::pin(pass(&own))).await {
        if let Err(error) = passed {
            tracing::warn!("could not serve the schedules: {error}");
            tokio::time::sleep(AFTER_FAULT).await;
        }
    }
}

/// Serves what is due, or else waits until something may be.
async fn pass(own: &Caller) -> Result<()> {
    let ((schedules, mut changes), began) = (own.supervisor.store.read_and_watch(|tx| tx.schedules())?, now());
    let soonest = schedules.iter().filter_map(|schedule| schedule.next.first().copied()).min();
    for schedule in schedules {
        if let Some(first) = schedule.next.first().copied().filter(|first| *first <= began) {
            serve(own, schedule, first, began).await?;
        }
    }
    let comes = async {
        let Some(soonest) = soonest else { return std::future::pending().await };
        while let left @ 1.. = soonest.saturating_sub(now()) {
            tokio::time::sleep(Duration::from_millis(left.min(MAX_SLEEP))).await;
        }
    };
    tokio::select! {
        () = changes.include(|record| matches!(record, Record::Schedule(_) | Record::ScheduleRemoved(_))) => {}
        () = comes => {}
    }
    Ok(())
}

fn under_way(tx: &Tx, schedule: &RunSchedule) -> Option<OperationId> {
    let mut runs = schedule.firings.iter().filter_map(|firing| firing.operation.clone());
    runs.find(|id| tx.operation(id).is_ok_and(|run| run.status.is_active()))
}

fn has_piled_up(tx: &Tx, schedule: &RunSchedule) -> bool {
    let started = schedule.firings.iter().filter(|firing| firing.outcome == FiringOutcome::Started);
    let runs = started.take(MAX_UNATTENDED).filter_map(|firing| tx.operation(firing.operation.as_ref()?).ok());
    let is_open = |run: &Operation| run.archived.is_none() && (run.status == Status::Failed || !run.status.is_ended());
    runs.filter(is_open).count() == MAX_UNATTENDED
}

async fn serve(own: &Caller, mut schedule: RunSchedule, first: Millis, now: Millis) -> Result<()> {
    let (store, times) = (&own.supervisor.store, times(&schedule));
    let due = Due { first, last: times.as_ref().ok().and_then(|times| times.last_by(now)).unwrap_or(first).max(first) };
    let (busy, piled_up) = store.read(|tx| Ok((under_way(tx, &schedule), has_piled_up(tx, &schedule))))?;
    let served = timetable::serve(due, now, schedule.missed, schedule.overlap, busy.is_some());
    let makes_up = served.len() == 1 && due.is_behind(now);
    let mut prepared = match &times {
        _ if served.iter().all(|(_, outcome)| *outcome != FiringOutcome::Started) => None,
        Ok(_) if piled_up => {
            let message = format!(
                "The schedule is paused: its last {MAX_UNATTENDED} runs wait to be landed, rejected or archived"
            );
            Some(Err(ApiError::new(ErrorCode::LimitReached, message)))
        }
        Ok(_) => Some(prepare_run(own, &schedule).await),
        Err(error) => Some(Err(error.clone())),
    };
    // A time zone that the system no longer knows stops this schedule, and no other.
    schedule.paused = times.is_err() || (piled_up && prepared.is_some());
    schedule.next = times.iter().filter(|_| !schedule.paused).flat_map(|times| times.after(now)).collect();

    let commit = |tx: &mut Tx, run: Option<Result<&mut Prepared>>| {
        // It was edited, paused or removed meanwhile, and the next pass looks again.
        if !tx.schedule(&schedule.name).is_ok_and(|latest| latest.revision == schedule.revision) {
            return Ok(false);
        }
        let run = match run {
            Some(Ok(prepared)) => Some(Ok(prepared.admit(tx)?.id)),
            Some(Err(error)) => Some(Err(error)),
            None => None,
        };
        let firing = |&(time, outcome): &(Millis, FiringOutcome)| {
            let (outcome, operation, detail) = match (outcome, &run) {
                (FiringOutcome::Missed, _) => {
                    (outcome, None, "The supervisor was not running, or the machine was asleep.".into())
                }
                (_, None) => (outcome, busy.clone(), "The run before it was still under way.".into()),
                (_, Some(Err(error))) => (FiringOutcome::Failed, None, error.message.clone()),
                (_, Some(Ok(id))) if makes_up => (outcome, Some(id.clone()), "It makes up for what was missed.".into()),
                (_, Some(Ok(id))) => (outcome, Some(id.clone()), String::new()),
            };
            Firing { due: Some(time), at: now, outcome, operation, detail }
        };
        record(tx, schedule.clone(), served.iter().map(firing).collect()).map(|()| true)
    };
    crash::point("schedule", "due");
    let run = prepared.as_mut().map(|prepared| prepared.as_mut().map_err(|error| error.clone()));
    match (store.write(|tx| commit(tx, run)), prepared) {
        (Ok(true), Some(Ok(prepared))) => {
            crash::point("schedule", "intended");
            prepared.launch(own);
        }
        // It was not admitted, and nothing of it is left.
        (Err(error), _) => drop(store.write(|tx| commit(tx, Some(Err(error))))?),
        _ => {}
    }
    Ok(())
}
