//! What holds of the state machines, the ledger and the scheduler for any input. Seeded, so a failure repeats.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use reeve_contracts::*;

use crate::amounts;
use crate::budget::{self, Terms, Totals};
use crate::operation::{apply, budget_request, can_become};
use crate::schedule::{Ticket, admit};

const STATUSES: [Status; 13] = {
    use Status::*;
    [
        Queued,
        Running,
        Blocked,
        Verifying,
        Review,
        Landing,
        Landed,
        Completed,
        Failed,
        Cancelled,
        Interrupted,
        Paused,
        Proposed,
    ]
};
const MEASURES: [Measure; 5] = [Measure::Usd, Measure::Tokens, Measure::Time, Measure::Memory, Measure::Processes];

fn usage() -> impl Strategy<Value = Usage> {
    (0..9000u64, 0..900u64, proptest::option::of(0..5000u32)).prop_map(|(input_tokens, output_tokens, cents)| Usage {
        input_tokens,
        output_tokens,
        cost_usd: cents.map(|cents| f64::from(cents) / 100.0),
        ..Usage::default()
    })
}

/// The instance that an event names is filled in when it is played.
fn event() -> impl Strategy<Value = Event> {
    let instance = InstanceId::default;
    let asked = |instance, subject| Event::ApprovalOpened {
        approval: Approval { instance, ..Approval::new("a".into(), "o".into(), subject, 0) },
    };
    let gauge = Gauge { cap: Cap { scope: Scope::Run, measure: Measure::Usd, limit: 1.0 }, used: 1.0 };
    let ends = [InstanceStatus::Completed, InstanceStatus::Failed, InstanceStatus::Cancelled, InstanceStatus::Lost];
    let plain = vec![
        Event::InstanceStarted { instance: Instance::default() },
        Event::InstanceReady { instance: instance(), version: None, account: None, model: None, subscription: false },
        asked(Some(instance()), Subject::Command { command: "ls".into(), cwd: None }),
        asked(None, Subject::Budget { gauge, proposed: 2.0 }),
        Event::ApprovalClosed { approval: "a".into(), answer: Some(Answer::Allow), by: None },
        Event::HaltRequested { halt: Halt::Cancel },
        Event::Landed { commit: "c".into() },
        Event::Archived { archive: Archive::default() },
        Event::Restored,
    ];
    prop_oneof![
        3 => select(plain),
        3 => select(STATUSES.to_vec()).prop_map(|status| Event::StatusChanged { status, failure: None }),
        3 => usage().prop_map(move |usage| Event::InstanceProgressed { instance: instance(), usage, session: None }),
        1 => select(ends.to_vec()).prop_map(move |status| Event::InstanceEnded { instance: instance(), status }),
    ]
}

/// Plays what the fold accepts, as the store does, and shows each step to `look`.
fn play(events: Vec<(Event, Millis)>, mut look: impl FnMut(&Operation, &Event, &Operation)) -> (Operation, Millis) {
    let (mut operation, mut now) = (Operation { changes: vec![Change::default()], ..Operation::default() }, 0);
    for (mut event, gap) in events {
        now += gap;
        let last = operation.instances.last().map(|instance| instance.id.clone()).unwrap_or_default();
        match &mut event {
            Event::InstanceStarted { instance } => instance.id = operation.instances.len().to_string().into(),
            Event::InstanceReady { instance, .. }
            | Event::InstanceProgressed { instance, .. }
            | Event::InstanceEnded { instance, .. }
            | Event::ApprovalOpened { approval: Approval { instance: Some(instance), .. } } => *instance = last,
            _ => {}
        }
        let mut next = operation.clone();
        if apply(&mut next, &event, now).is_ok() {
            look(&operation, &event, &next);
            operation = next;
        }
    }
    (operation, now)
}

fn events() -> impl Strategy<Value = Vec<(Event, Millis)>> {
    proptest::collection::vec((event(), 0..90_000u64), 0..60)
}

fn tickets() -> impl Strategy<Value = Vec<Ticket>> {
    let ticket = (0..3u8, 0..2u8, -2..3i32, 0..50u64, select(vec![0, 300])).prop_map(
        |(workspace, runtime, priority, created_at, reserve)| Ticket {
            team: None,
            workspace: workspace.to_string().into(),
            runtime: runtime.to_string(),
            priority,
            created_at,
            reserve,
        },
    );
    proptest::collection::vec(ticket, 0..14)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_order_of_events_breaks_a_run(events in events()) {
        play(events, |before, event, after| {
            assert!(after.instances.iter().filter(|instance| instance.status.is_live()).count() <= 1);
            assert!(after.archived.is_none() || after.live_instance().is_none());
            assert!(before.status != Status::Landed || (after.status, after.change()) == (before.status, before.change()));
            if after.status == Status::Landed && before.status != Status::Landed {
                assert!(before.status == Status::Landing && matches!(event, Event::Landed { .. }));
            }
            for (old, new) in before.instances.iter().zip(&after.instances).filter(|(old, _)| !old.status.is_live()) {
                assert_eq!(old, new, "an instance that has ended changed");
            }
            assert!(after.status != Status::Blocked || !after.approvals.is_empty());
            assert!(budget_request(after).is_none() || !matches!(after.status, Status::Queued | Status::Running));
            let frozen = after.live_instance().map(|instance| instance.status == InstanceStatus::Paused);
            assert!(frozen.is_none_or(|frozen| frozen == (after.status == Status::Paused)));
        });
    }

    #[test]
    fn the_ledger_counts_all_spend_exactly_once(events in events()) {
        let mut ledger = Totals::default();
        let (operation, elapsed) = play(events, |before, event, after| {
            let Some(instance) = after.instances.last() else { return };
            let entry = budget::entry(before.instances.last(), instance);
            ledger = Totals { usd: ledger.usd + entry.usd, tokens: ledger.tokens + entry.tokens, time: ledger.time + entry.time, ..ledger };
            let waited = before.live_instance().is_some_and(|it| matches!(it.status, InstanceStatus::Blocked | InstanceStatus::Paused));
            assert!(entry.time >= 0.0 && !(waited && entry.time > 0.0));
            if let Event::InstanceProgressed { .. } = event {
                let mut again = after.clone();
                apply(&mut again, event, 0).unwrap();
                assert_eq!(budget::entry(Some(instance), again.instances.last().unwrap()), Totals::default());
            }
        });
        let Usage { input_tokens, output_tokens, cost_usd, .. } = operation.usage;
        prop_assert_eq!(ledger.tokens, (input_tokens + output_tokens) as f64);
        prop_assert!(cost_usd.is_none_or(|cost| (cost - ledger.usd).abs() < 1e-6));
        prop_assert!(ledger.time <= elapsed as f64);
        let unknown = |it: &Instance| it.usage.input_tokens > 0 && it.usage.cost_usd.is_none();
        prop_assert!(!operation.instances.iter().any(unknown) || cost_usd.is_none());
    }

    #[test]
    fn the_proposed_limit_lets_the_run_go_on(limit in 0.001..1e9f64, times in 1.0..50f64, measure in select(MEASURES.to_vec())) {
        let gauge = Gauge { cap: Cap { scope: Scope::Run, measure, limit }, used: limit * times };
        let mut operation = Operation::default();
        let cap = Cap { limit: budget::proposal(&gauge), ..gauge.cap };
        apply(&mut operation, &Event::BudgetRaised { cap }, 0).unwrap();
        prop_assert!(budget::caps(&operation, &Terms::default()).contains(&cap));
        prop_assert!(budget::is_reached(&gauge) && gauge.used < cap.limit);
    }

    #[test]
    fn the_scheduler_keeps_every_limit_and_the_order(waiting in tickets(), max in 1..8u32, each in 1..5u32, free in 0..3000u64) {
        let limits = Scheduling {
            max_agents: max,
            max_per_workspace: Some(each),
            max_per_runtime: [("0".into(), 2)].into(),
            min_free_memory_bytes: 500,
            ..Scheduling::default()
        };
        let waits = admit(&waiting, &[], &limits, free);
        let pick = |started: bool| -> Vec<_> { waiting.iter().zip(&waits).filter(|(_, wait)| wait.is_none() == started).map(|(it, _)| it.clone()).collect() };
        let (started, held) = (pick(true), pick(false));
        prop_assert!(started.len() <= max as usize && started.is_empty() == waiting.is_empty());
        prop_assert!(started.iter().filter(|it| it.runtime == "0").count() <= 2);
        prop_assert!(started.len() <= 1 || started.iter().map(|it| it.reserve).sum::<u64>() + 500 <= free);
        for ticket in &started {
            prop_assert!(started.iter().filter(|it| it.workspace == ticket.workspace).count() <= each as usize);
            let alike = |it: &&Ticket| (&it.workspace, &it.runtime) == (&ticket.workspace, &ticket.runtime);
            prop_assert!(held.iter().filter(alike).all(|it| it.priority <= ticket.priority));
        }
    }

    #[test]
    fn any_text_is_an_amount_or_an_error(text in "[0-9kmhGiBe$ ,._-]{0,8}|\\PC{0,12}", measure in select(MEASURES.to_vec())) {
        prop_assert!(amounts::parse(measure, &text).ok().is_none_or(amounts::is_valid));
    }
}

#[test]
fn every_status_but_landed_has_a_way_on() {
    for from in STATUSES {
        assert_eq!(STATUSES.iter().any(|to| can_become(from, *to)), from != Status::Landed, "{from}");
    }
}

#[test]
fn amounts_read_as_people_type_them() {
    use Measure::*;
    let good = [
        (Usd, "$5", 5.0),
        (Usd, " 0.50 USD", 0.5),
        (Usd, "1,000", 1000.0),
        (Tokens, "1.5M", 1.5e6),
        (Tokens, "200 k", 2e5),
        (Time, "10 Min", 6e5),
        (Time, "1h 30m", 5.4e6),
        (Memory, "4 GiB", 4294967296.0),
    ];
    for (measure, text, amount) in good {
        assert_eq!(amounts::parse(measure, text), Ok(amount), "{text}");
    }
    for (measure, text) in
        [(Usd, "2,50"), (Usd, "0,500"), (Usd, "-1"), (Usd, "nan"), (Tokens, "1.5"), (Time, "10"), (Memory, "4")]
    {
        assert!(amounts::parse(measure, text).is_err(), "{text}");
    }
}
