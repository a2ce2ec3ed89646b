//! What takes months: terms that run out, and runs that pile up. The time is handed in.

#![allow(clippy::unwrap_used)]

use reeve_contracts::{
    CheckRun, CheckStatus, FailureKind, MemoryPage, Millis, Operation, PageAuthor, PageKind, Provenance, Status,
    TestFailure, TestSummary, Verdict,
};
use reeve_memory::gate::Ruling;
use reeve_memory::{DAY, Memory, Query, TERM, search};

/// Noon on a Wednesday, so that it is the same week in every time zone.
const START: Millis = 1_767_787_200_000;

fn found(memory: &mut Memory, text: &str, now: Millis) -> Vec<String> {
    let hits = search(&mut [memory], &Query { text, vector: None, limit: 10, now }).unwrap();
    hits.into_iter().filter_map(|hit| hit.page).collect()
}

#[test]
fn an_agents_page_expires_unless_it_is_confirmed_or_pinned() {
    let mut memory = Memory::draft(&[]).unwrap();
    let page = |name: &str| MemoryPage {
        name: name.into(),
        title: name.into(),
        body: "heron\n".into(),
        provenance: Provenance { author: PageAuthor::Agent, ..Provenance::default() },
        ..MemoryPage::default()
    };
    let knowledge = &memory.knowledge;
    let commit = |name: &str, ruling: Ruling, now| {
        knowledge.accept(&knowledge.propose("Run", page(name), &ruling, now).unwrap().id, false, now).unwrap();
    };
    for name in ["confirmed", "forgotten", "pinned"] {
        commit(name, Ruling::Admit, START);
    }
    commit("again", Ruling::Duplicate("confirmed".into()), START + 30 * DAY);
    knowledge.save("Pin", MemoryPage { pinned: true, ..page("pinned") }, START).unwrap();

    assert_eq!(found(&mut memory, "heron", START + TERM - 1), ["confirmed", "forgotten", "pinned"]);
    assert_eq!(found(&mut memory, "heron", START + TERM), ["confirmed", "pinned"]);
    assert_eq!(found(&mut memory, "heron", START + 2 * TERM), ["pinned"]);
    assert_eq!(memory.knowledge.foremost_pages(START + 2 * TERM, 10).unwrap().len(), 1);
    assert!(memory.knowledge.existing_page("forgotten", START + TERM).unwrap().expired);
}

#[test]
fn runs_roll_up_within_a_size_and_a_flaky_test_is_counted() {
    let knowledge = Memory::draft(&[]).unwrap().knowledge;
    let failures = vec![TestFailure { name: "test_coin".into(), kind: FailureKind::Flaky, message: String::new() }];
    let tests = Some(TestSummary { passed: 1, failed: 0, skipped: 0, failures });
    let check = CheckRun { status: CheckStatus::Flaky, tests, ..CheckRun::default() };
    let run = |number: u64, status_at| Operation {
        id: format!("{number:012}").into(),
        title: format!("Mend the net, part {number}"),
        status: Status::Landed,
        status_at,
        verdict: (number < 3).then(|| Verdict { checks: vec![check.clone()], ..Verdict::default() }),
        ..Operation::default()
    };
    let runs: Vec<_> = (0..200).map(|number| run(number, START + number / 100 * DAY)).collect();
    knowledge.record_runs(&runs, |_| None, START + DAY).unwrap();

    let summaries = |now| {
        let pages = knowledge.pages(now).unwrap().into_iter();
        pages.filter(|page| page.kind == PageKind::Summary).collect::<Vec<_>>()
    };
    let [first, second, week] = <[_; 3]>::try_from(summaries(START)).unwrap();
    for (page, count) in [(first, 100), (second, 100), (week, 200)] {
        assert!(page.body.starts_with(&format!("{count} landed")) && page.body.ends_with(" more\n"), "{}", page.body);
        assert!(page.body.len() <= 4096);
    }
    let flaky = knowledge.existing_page("flaky-tests", START).unwrap().body;
    assert!(flaky.contains("`test_coin` failed, and passed on another try (runs: 3)"), "{flaky}");

    // The days have gone by then, and their week has not.
    knowledge.record_runs(&[run(200, START + 40 * DAY)], |_| None, START + 40 * DAY).unwrap();
    assert_eq!(summaries(START + 40 * DAY).len(), 3);
}
