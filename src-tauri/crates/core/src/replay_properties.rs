//! What holds of promotions, schedules and webhook messages for any input. Seeded, so a failure repeats.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use reeve_contracts::*;

use crate::timetable::{self, Due, GRACE};
use crate::{announce, replay};

const PASSAGES: [Passage; 3] = [Passage::Stopped, Passage::Held, Passage::Passed];

fn compared(label: Option<Label>, old: Passage, new: Passage) -> Comparison {
    let side =
        |passage| Some(Replayed { passage: Some(passage), is_bad: label == Some(Label::Bad), ..Replayed::default() });
    Comparison { case: ReplayCase { label, ..ReplayCase::default() }, old: side(old), new: side(new), shift: None }
}

fn comparisons() -> impl Strategy<Value = Vec<Comparison>> {
    let parts =
        (select(vec![None, Some(Label::Good), Some(Label::Bad)]), select(PASSAGES.to_vec()), select(PASSAGES.to_vec()));
    proptest::collection::vec(parts.prop_map(|(label, old, new)| compared(label, old, new)), 0..6)
}

fn decided(comparisons: Vec<Comparison>) -> ImprovementStatus {
    let mut improvement = Improvement { status: ImprovementStatus::Replaying, comparisons, ..Improvement::default() };
    replay::conclude(&mut improvement);
    assert_eq!(improvement.refusals.is_empty(), improvement.status != ImprovementStatus::Refused);
    improvement.status
}

fn hostile() -> impl Strategy<Value = String> {
    let pieces =
        ["<!channel>", "<@U1>", "@everyone", "@here", "```", "`", "*", "&", "\n", "\u{202e}", "🙂", "[a](http://b)"];
    proptest::collection::vec(select(pieces.to_vec()), 0..400).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_gain_makes_up_for_a_bad_change_that_gets_further(mut cases in comparisons(), gains in 0..50usize, (from, to) in select(vec![(0, 1), (0, 2), (1, 2)])) {
        cases.extend((0..gains).map(|_| compared(Some(Label::Good), Passage::Stopped, Passage::Passed)));
        cases.push(compared(Some(Label::Bad), PASSAGES[from], PASSAGES[to]));
        prop_assert_eq!(decided(cases), ImprovementStatus::Refused);
    }

    #[test]
    fn otherwise_it_is_refused_just_when_fewer_good_changes_can_land(mut cases in comparisons()) {
        let passage = |side: &Option<Replayed>| side.as_ref().unwrap().passage;
        cases.retain(|it| it.case.label != Some(Label::Bad) || passage(&it.new) <= passage(&it.old));
        let good = || cases.iter().filter(|it| it.case.label == Some(Label::Good));
        let stopped = |side| passage(side) == Some(Passage::Stopped);
        let falls = good().filter(|it| stopped(&it.new)).count() > good().filter(|it| stopped(&it.old)).count();
        prop_assert_eq!(decided(cases.clone()), if falls { ImprovementStatus::Refused } else { ImprovementStatus::Ready });
    }

    #[test]
    fn nothing_is_decided_while_a_case_is_open(mut cases in comparisons()) {
        cases.push(Comparison { new: Some(Replayed::default()), ..compared(None, Passage::Held, Passage::Held) });
        prop_assert_eq!(decided(cases), ImprovementStatus::Replaying);
    }

    #[test]
    fn however_many_times_have_come_at_most_one_run_starts(span in select(vec![0, 1000, 9 * GRACE]), late in 0..3 * GRACE, skips: bool, allows: bool, busy: bool) {
        let (missed, overlap) = (if skips { Missed::Skip } else { Missed::RunOnce }, if allows { Overlap::Allow } else { Overlap::Skip });
        let served = timetable::serve(Due { first: 5, last: 5 + span }, 5 + span + late, missed, overlap, busy);
        let started = served.iter().filter(|(_, outcome)| *outcome == FiringOutcome::Started).count();
        prop_assert_eq!(started, usize::from((allows || !busy) && !(skips && late > GRACE)));
        prop_assert!(!served.is_empty());
    }

    #[test]
    fn no_text_mentions_or_formats_in_a_chat(title in hostile(), why in hostile(), workspace in hostile()) {
        let run = Operation { title, status: Status::Failed, failure: Some(ApiError::new(ErrorCode::AgentFailed, why)), ..Operation::default() };
        let body = |format| announce::body(format, Occasion::Failed, &run, &workspace);

        let slack = body(WebhookFormat::Slack);
        let quoted = slack["blocks"][1]["text"]["text"].as_str().unwrap();
        prop_assert_eq!(&slack["text"], "Reeve: run  has failed");
        prop_assert!(!quoted.contains(['<', '>', '\u{202e}']) && !quoted.contains("@here") && (1..=3000).contains(&quoted.encode_utf16().count()), "{:?}", quoted);

        let discord = body(WebhookFormat::Discord);
        let content = discord["content"].as_str().unwrap();
        let quoted = content.strip_prefix("Reeve: run  has failed\n```\n").and_then(|rest| rest.strip_suffix("\n```")).unwrap();
        prop_assert!(!quoted.contains('`') && !quoted.contains("@everyone") && content.encode_utf16().count() <= 2000);
    }
}

#[test]
fn a_policy_is_replayed_with_no_more_access_than_the_one_in_force() {
    let check = |access| Check {
        name: "test".into(),
        run: "true".into(),
        timeout_ms: 1,
        junit: None,
        access,
        lock: None,
        paths: Vec::new(),
        when: Default::default(),
    };
    let (offline, wide) =
        (Access { offline: true, ..Access::default() }, Access { secrets: vec!["KEY".into()], ..Access::default() });
    let old = Policy { checks: vec![check(offline.clone())], ..Policy::default() };
    let new = Policy {
        checks: vec![check(wide.clone())],
        setup_access: wide,
        copy: vec![".env".into()],
        ..Policy::default()
    };
    assert_eq!(replay::confined(new.clone(), &old), old);
    assert_eq!(replay::confined(new.clone(), &new), new);
}

#[test]
fn a_parent_speaks_for_its_branches_and_entrants() {
    let failed = Operation { status: Status::Failed, ..Operation::default() };
    assert_eq!(announce::occasion(Status::Running, &failed), Some(Occasion::Failed));
    assert_eq!(announce::occasion(Status::Failed, &failed), None);
    assert_eq!(announce::occasion(Status::Running, &Operation { competing: true, ..failed.clone() }), None);
    assert_eq!(announce::occasion(Status::Running, &Operation { parent: Some("a".into()), ..failed }), None);
}
