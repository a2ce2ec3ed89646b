//! Any outcomes, on any factory whose cycles are loops.

use proptest::prelude::*;
use reeve_contracts::{Edge, Factory, FactoryStep, Flow, Loop, Operation, StepKind};

use crate::flow;
use crate::operation::apply;

type Edges = (Option<usize>, Option<usize>, Option<(usize, u32)>);

/// Success and failure lead forwards, and loops anywhere.
fn factories() -> impl Strategy<Value = Factory> {
    let edges = (prop::option::of(1..4usize), prop::option::of(1..4usize), prop::option::of((0..8usize, 1..4u32)));
    prop::collection::vec(edges, 1..8).prop_map(|edges| {
        let count = edges.len();
        let step = |(index, (success, failure, looping)): (usize, Edges)| {
            let ahead = |by: Option<usize>| by.map(|by| index + by).filter(|to| *to < count).map(|to| to.to_string());
            FactoryStep {
                id: index.to_string(),
                kind: StepKind::Command,
                on_success: ahead(success),
                on_failure: ahead(failure),
                on_loop: looping.map(|(to, max)| Loop { to: (to % count).to_string(), max }),
                ..FactoryStep::default()
            }
        };
        Factory { steps: edges.into_iter().enumerate().map(step).collect(), ..Factory::default() }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn every_run_ends_one_step_at_a_time_and_within_its_loops(factory in factories(), luck: Vec<bool>) {
        let mut operation = Operation { flow: Some(Flow::default()), ..Operation::default() };
        let first = flow::begin(&factory, &Flow::default(), &factory.steps[0], Edge::Start);
        apply(&mut operation, &first, 0).unwrap();
        let mut luck = luck.into_iter();
        while operation.visit().is_some() {
            prop_assert!(apply(&mut operation.clone(), &first, 0).is_err(), "two steps were under way at once");
            for event in flow::advance(&factory, operation.flow.as_ref().unwrap(), luck.next().unwrap_or(false), true, "") {
                apply(&mut operation, &event, 0).unwrap();
            }
        }
        let flow = operation.flow.unwrap();
        let loops: u32 = factory.steps.iter().flat_map(|step| &step.on_loop).map(|it| it.max).sum();
        prop_assert!(flow.visits.len() <= factory.steps.len() * (loops as usize + 1));
        prop_assert_eq!(flow.outcome, flow.visits.last().unwrap().outcome);
        for step in &factory.steps {
            prop_assert!(flow::loops_taken(&flow, &step.id) <= step.on_loop.as_ref().map_or(0, |it| it.max));
        }
    }
}
