//! What validation promises the engine, for any graph. Seeded, so a failure repeats.

use std::collections::HashMap;

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reeve_contracts::*;

use super::{ALL_TOOLS, MAX_STEPS, validate};

fn id(place: usize) -> String {
    format!("s{place}")
}

fn factory(steps: Vec<FactoryStep>) -> Factory {
    Factory { name: "any".into(), steps, ..Factory::default() }
}

fn chain(length: usize) -> Factory {
    let step = |place| FactoryStep {
        id: id(place),
        kind: StepKind::Gate,
        on_success: (place + 1 < length).then(|| id(place + 1)),
        ..FactoryStep::default()
    };
    factory((0..length).map(step).collect())
}

/// Few steps and few edges, so that valid graphs are common.
fn graph() -> impl Strategy<Value = Factory> {
    (1..6usize).prop_flat_map(|size| {
        let to = move || (0..size).prop_map(id);
        let branches = weighted(0.25, prop::collection::vec(to(), 1..3));
        let edges = (weighted(0.4, to()), weighted(0.2, to()), weighted(0.4, (to(), 1..3u32)), branches);
        prop::collection::vec(edges, size).prop_map(|all| {
            let steps =
                all.into_iter().enumerate().map(|(place, (on_success, on_failure, looped, branches))| FactoryStep {
                    id: id(place),
                    kind: if branches.is_some() { StepKind::Parallel } else { StepKind::Gate },
                    branches: branches.unwrap_or_default(),
                    on_success,
                    on_failure,
                    on_loop: looped.map(|(to, max)| Loop { to, max }),
                    ..FactoryStep::default()
                });
            factory(steps.collect())
        })
    })
}

/// Takes steps as the engine does. Notes the path that each was taken on, and gives up after too many.
fn walk(
    factory: &Factory,
    start: &str,
    path: &str,
    succeeds: &mut dyn FnMut() -> bool,
    on: &mut HashMap<String, String>,
) {
    let (mut next, mut loops) = (Some(start.to_owned()), HashMap::new());
    for _ in 0..200 {
        let Some(at) = next else { return };
        let step = factory.step(&at).unwrap();
        assert_eq!(on.entry(at.clone()).or_insert(path.into()), path, "{at} is on two paths");
        for (index, branch) in step.branches.iter().enumerate() {
            assert_eq!(path, "main", "{at} is a parallel step in a branch");
            walk(factory, branch, &format!("{at}/{index}"), succeeds, on);
        }
        let taken = loops.entry(at).or_insert(0);
        next = match &step.on_loop {
            _ if succeeds() => step.on_success.clone(),
            Some(edge) if *taken < edge.max => {
                *taken += 1;
                Some(edge.to.clone())
            }
            _ => step.on_failure.clone(),
        };
    }
    unreachable!("the run does not end");
}

fn problems(factory: &Factory) -> Vec<Problem> {
    validate(factory, &[], &ALL_TOOLS)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        max_global_rejects: 100_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_run_of_a_valid_factory_ends_and_keeps_to_its_path(
        factory in graph(),
        outcomes in prop::collection::vec(any::<bool>(), 1..8),
    ) {
        prop_assume!(factory.steps.len() > 1 && problems(&factory).is_empty());
        let mut outcomes = outcomes.into_iter().cycle();
        walk(&factory, "s0", "main", &mut || outcomes.next().unwrap(), &mut HashMap::new());
    }

    #[test]
    fn a_cycle_that_is_named_exists_and_has_no_loop_in_it(factory in graph()) {
        for Problem { steps, .. } in problems(&factory).iter().filter(|it| it.kind == ProblemKind::UnboundedCycle) {
            for (from, to) in steps.iter().zip(steps.iter().cycle().skip(1)) {
                let from = factory.step(from).unwrap();
                prop_assert!(from.on_success.iter().chain(&from.on_failure).chain(&from.branches).any(|it| it == to));
            }
        }
    }

    #[test]
    fn an_edge_back_is_refused_unless_it_is_a_loop(length in 1..=MAX_STEPS, one: usize, other: usize) {
        let (to, from) = ((one % length).min(other % length), (one % length).max(other % length));
        let mut factory = chain(length);
        factory.steps[from].on_loop = Some(Loop { to: id(to), max: 3 });
        prop_assert_eq!(problems(&factory), []);

        factory.steps[from].on_failure = Some(id(to));
        let found = problems(&factory);
        prop_assert_eq!(found.iter().map(|it| it.kind).collect::<Vec<_>>(), [ProblemKind::UnboundedCycle]);
        prop_assert_eq!(&found[0].steps, &[from].into_iter().chain(to..from).map(id).collect::<Vec<_>>());
    }

    #[test]
    fn exactly_the_steps_beyond_a_cut_are_unreachable(length in 1..60usize, cut: usize) {
        let mut factory = chain(length);
        factory.steps[cut % length].on_success = None;
        let named: Vec<_> = problems(&factory).into_iter().map(|it| (it.kind, it.steps)).collect();
        let beyond = (cut % length + 1..length).map(|place| (ProblemKind::UnreachableStep, vec![id(place)]));
        prop_assert_eq!(named, beyond.collect::<Vec<_>>());
    }
}
