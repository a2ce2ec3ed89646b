//! The data folder as a whole: what a crash left, what takes up room, and whether the journal is whole.

use reeve_contracts::commands::{CleanDisk, GetDisk, GetRecovery, GetStatus, Resume, VerifyJournal};
use reeve_contracts::{DiskReport, JournalReport, Result, RunDisk, Status};

use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{bold, count, dim, fields, green, hanging, line, red, table, yellow};
use crate::view::{self, short, size};

const LARGEST_RUNS: usize = 15;

pub async fn recover(session: &Session, resume_all: bool) -> Result<Exit> {
    let mut report = session.client.call(GetRecovery {}).await?;
    let mut exit = Exit::Done;
    if resume_all {
        // The oldest first, as they were queued.
        let cut_off = report.operations.iter_mut().rev().filter(|it| it.status == Status::Interrupted);
        exit = session.each(cut_off, |it| Resume { operation: it.id.clone(), fresh: None }).await;
    }
    session.print(&report, |report| {
        let nothing = report.operations.is_empty().then(|| "No run waits to be recovered.".into());
        let notes = report.notes.iter().map(|note| yellow(hanging(note)));
        let waiting = report.operations.iter().filter(|it| it.status == Status::Interrupted).count();
        let all = (waiting > 1).then(|| view::next(&[("recover --resume-all".into(), "continue them all")]));
        view::sections(report.operations.iter().map(view::operation::brief).chain(nothing).chain(notes).chain(all))
    })?;
    Ok(exit)
}

pub async fn disk(session: &Session) -> Result<Exit> {
    session.print(&session.client.call(GetDisk {}).await?, usage)
}

fn usage(disk: &DiskReport) -> String {
    let parts = [
        ("runs", disk.runs_total),
        ("temporary", disk.temporary),
        ("database", disk.database),
        ("memory", disk.memory),
        ("backups", disk.backups),
        ("artifacts", disk.artifacts),
        ("logs", disk.logs),
    ];
    let total = format!("Reeve uses {}; {} is free.", bold(size(disk.total)), size(disk.free));
    let summary = format!("{total}\n{}", fields(&parts.map(|(name, bytes)| (name, size(bytes)))));
    if disk.runs.is_empty() {
        return summary;
    }
    let row = |it: &RunDisk| {
        let worktree = if it.archived { dim("archived") } else { size(it.worktree) };
        vec![bold(short(it.operation.as_str())), view::status(it.status), worktree, size(it.other), line(&it.title)]
    };
    let head = ["RUN", "STATUS", "WORKTREE", "OTHER", "OBJECTIVE"].map(dim).into();
    let rows: Vec<_> = [head].into_iter().chain(disk.runs.iter().take(LARGEST_RUNS).map(row)).collect();
    let more = (disk.runs.len() > LARGEST_RUNS).then(|| dim(format!("These are the {LARGEST_RUNS} largest.")));
    let next = view::next(&[
        ("clean".into(), "archive the runs that have landed or completed"),
        ("archive OP".into(), "archive any other; its work is kept"),
    ]);
    view::sections([summary, table(&rows), more.unwrap_or_default(), next])
}

pub async fn clean(session: &Session) -> Result<Exit> {
    session.print(&session.client.call(CleanDisk {}).await?, |cleanup| {
        let done = match cleanup.archived.len() {
            0 => "No run was archived.".into(),
            runs => format!("Archived {}. `reeve restore OP` brings one back.", count(runs, "run")),
        };
        [done].into_iter().chain(cleanup.kept.iter().map(|why| yellow(hanging(why)))).collect::<Vec<_>>().join("\n")
    })
}

pub async fn verify_journal(session: &Session) -> Result<Exit> {
    let report = session.client.call(VerifyJournal {}).await?;
    let data = session.client.call(GetStatus {}).await?.home;
    session.print(&report, |JournalReport { intact, events, head, problems }| {
        let events = count(*events as usize, "event");
        if *intact {
            return format!("{} The journal is intact: {events}.\n{}", green("✓"), fields(&[("head", line(head))]));
        }
        let problems: Vec<_> = problems.iter().map(|it| format!("{} {}", red("✗"), hanging(&it.message))).collect();
        let hint = view::hint(&format!("Earlier copies of the database are in {}/backups.", line(&data)));
        format!("{}\n{}\n{hint}", bold(format!("The journal of {events} is damaged.")), problems.join("\n"))
    })?;
    Ok(if report.intact { Exit::Done } else { Exit::Failed })
}
