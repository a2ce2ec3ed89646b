//! Checking the journal: every digest, every link of the chain, and its end against the head outside it.

use std::collections::HashSet;

use reeve_contracts::{Damage, Event, JournalProblem, JournalReport, Result};
use rusqlite::{Connection, Row};

use super::journal::{Head, Link};
use super::storage;
use crate::basics::digest;

const MAX_PROBLEMS: usize = 100;
/// Telling moved entries from edited ones tries each against all the others.
const MAX_COMPARED: usize = 24;

/// An entry that does not check out where it is.
struct Suspect {
    link: Link,
    hash: String,
    previous: String,
    /// The digest of the event that it holds now.
    content: String,
}

fn read(row: &Row) -> rusqlite::Result<(Link, String, String)> {
    let text = |column| {
        Ok::<_, rusqlite::Error>(
            String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned(),
        )
    };
    let (seq, at) = (row.get::<_, i64>(0)? as u64, row.get::<_, i64>(1)? as u64);
    let operation = Some(text(2)?).filter(|id| !id.is_empty());
    Ok((Link { seq, at, operation, privacy: text(3)?, digest: text(4)? }, text(5)?, text(6)?))
}

/// `head` must have been read before the connection reads anything.
pub fn verify(connection: &Connection, head: Option<Head>) -> Result<JournalReport> {
    let mut report = JournalReport { intact: true, events: 0, head: String::new(), problems: Vec::new() };
    let file = connection.query_row("PRAGMA quick_check(1)", (), |row| row.get::<_, String>(0));
    let file = file.unwrap_or_else(|error| error.to_string());
    if file != "ok" {
        note(&mut report, Damage::Corrupt, 0, format!("The database file is damaged: {file}"));
    }
    match walk(connection, head, &mut report) {
        Err(error) if file == "ok" => Err(storage(error)),
        _ => {
            report.problems.sort_by_key(|problem| problem.seq);
            Ok(report)
        }
    }
}

fn note(report: &mut JournalReport, kind: Damage, seq: u64, message: String) {
    report.intact = false;
    if report.problems.len() < MAX_PROBLEMS {
        report.problems.push(JournalProblem { kind, seq, message });
    }
}

fn span(first: u64, last: u64) -> String {
    if first >= last { format!("Event {first} was") } else { format!("Events {first} to {last} were") }
}

fn walk(connection: &Connection, head: Option<Head>, report: &mut JournalReport) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare("SELECT seq, at, operation, privacy, digest, hash, event FROM journal ORDER BY seq")?;
    let (mut last, mut suspects, mut at_head) = (0, Vec::new(), None);
    for row in statement.query_map((), read)? {
        let (link, hash, event) = row?;
        let (seq, content) = (link.seq, digest(&event));
        let follows = seq == last + 1;
        if !follows {
            note(report, Damage::Removed, last + 1, format!("{} removed", span(last + 1, seq.saturating_sub(1))));
        }
        if head.as_ref().is_some_and(|head| head.seq == seq) {
            at_head = Some(hash.clone());
        }
        if event.ends_with(r#""type":"tail_lost"}"#) {
            match serde_json::from_str(&event) {
                Ok(Event::TailLost { seq: 0, .. }) => {
                    note(report, Damage::NoHead, seq, format!("The journal's head was missing before event {seq}"))
                }
                Ok(Event::TailLost { seq: lost, .. }) => {
                    note(
                        report,
                        Damage::CutTail,
                        seq,
                        format!("The tail was cut or replaced before event {seq}: it had reached event {lost}"),
                    );
                }
                _ => {}
            }
        }
        let previous = std::mem::replace(&mut report.head, hash.clone());
        if (content != link.digest || (follows && link.hash(&previous) != hash)) && suspects.len() < MAX_PROBLEMS {
            suspects.push(Suspect { link, hash, previous, content });
        }
        (last, report.events) = (seq, report.events + 1);
    }
    name(&suspects, report);
    match head {
        None => {
            note(report, Damage::NoHead, last, "The journal's head is missing, so a cut tail could not show".into())
        }
        Some(head) if head.seq > last => {
            note(report, Damage::CutTail, last + 1, format!("{} cut from the tail", span(last + 1, head.seq)))
        }
        Some(head) if at_head.is_some_and(|hash| hash != head.hash) && suspects.is_empty() => {
            note(
                report,
                Damage::Edited,
                head.seq,
                format!("The journal up to event {} was rewritten: it no longer matches its head", head.seq),
            );
        }
        Some(_) => {}
    }
    Ok(())
}

/// Says of each suspect whether it was moved or edited. One that fails only because of its neighbour is innocent.
fn name(suspects: &[Suspect], report: &mut JournalReport) {
    let compared = &suspects[..suspects.len().min(MAX_COMPARED)];
    let neighbours = compared.iter().flat_map(|it| [it.previous.clone(), it.hash.clone(), it.link.hash(&it.previous)]);
    let neighbours: HashSet<_> = neighbours.collect();
    let gaps = report.problems.iter().filter(|problem| problem.kind == Damage::Removed).map(|problem| problem.seq);
    let places: Vec<_> = compared.iter().map(|it| it.link.seq).chain(gaps.take(MAX_COMPARED)).collect();
    for suspect in suspects {
        let seq = suspect.link.seq;
        let fits = |seq: &u64| {
            neighbours.iter().any(|previous| Link { seq: *seq, ..suspect.link.clone() }.hash(previous) == suspect.hash)
        };
        let origin = match suspect.content == suspect.link.digest {
            true if fits(&seq) => continue,
            true => places.iter().copied().find(fits),
            false => None,
        };
        // Or it was just the content that changed places.
        let holds = |other: &&Suspect| {
            other.link.seq != seq
                && Link { digest: suspect.content.clone(), ..other.link.clone() }.hash(&other.previous) == other.hash
        };
        match origin.or(compared.iter().find(holds).map(|other| other.link.seq)) {
            Some(origin) => note(
                report,
                Damage::Reordered,
                seq,
                format!("Events were reordered: {seq} was written as event {origin}"),
            ),
            None => note(report, Damage::Edited, seq, format!("Event {seq} was edited")),
        }
    }
}
