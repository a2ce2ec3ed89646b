//! The rules about edges: every run ends, and each step belongs to one path.

use std::collections::{BTreeSet, HashMap};

use reeve_contracts::ProblemKind::{Branch, UnboundedCycle, UnknownStep, UnreachableStep};
use reeve_contracts::{Factory, FactoryStep, Problem, StepKind};

use super::{MAX_BRANCHES, of_step, quoted};

const LOOP: &str = "on_loop";
const BRANCHES: &str = "branches";

/// Steps are known by their place in the list.
struct Graph<'a> {
    steps: &'a [FactoryStep],
    /// For each step, the field of each edge and where it leads.
    edges: Vec<Vec<(&'static str, usize)>>,
}

pub fn check(factory: &Factory) -> Vec<Problem> {
    let (steps, mut problems) = (factory.steps.as_slice(), Vec::new());
    let places: HashMap<_, _> = steps.iter().enumerate().map(|(place, step)| (&step.id, place)).collect();
    // With an id used twice, nobody can say where an edge leads.
    if steps.is_empty() || places.len() < steps.len() {
        return problems;
    }
    let mut graph = Graph { steps, edges: vec![Vec::new(); steps.len()] };
    for (step, edges) in steps.iter().zip(&mut graph.edges) {
        for (field, to) in edges_of(step) {
            match places.get(to) {
                Some(place) => edges.push((field, *place)),
                None => problems.push(of_step(
                    step,
                    UnknownStep,
                    field,
                    &format!("leads to the unknown step {}", quoted(to)),
                )),
            }
        }
    }
    let reached = graph.reach(0, true);
    for (_, step) in steps.iter().enumerate().filter(|(place, _)| !reached.contains(place)) {
        let fact = format!("is unreachable: no edges lead to it from the first step, {}", quoted(&steps[0].id));
        problems.push(of_step(step, UnreachableStep, "id", &fact));
    }
    let mut done = vec![false; steps.len()];
    (0..steps.len()).for_each(|start| graph.find_cycles(start, &mut Vec::new(), &mut done, &mut problems));
    problems.extend(graph.check_branches());
    problems
}

fn edges_of(step: &FactoryStep) -> impl Iterator<Item = (&'static str, &String)> {
    let single = [
        ("on_success", step.on_success.as_ref()),
        (LOOP, step.on_loop.as_ref().map(|edge| &edge.to)),
        ("on_failure", step.on_failure.as_ref()),
    ];
    // More are a problem already, and each could close a cycle of every step.
    let branches = step
        .branches
        .iter()
        .take(MAX_BRANCHES + 1)
        .filter(|_| step.kind == StepKind::Parallel)
        .map(|to| (BRANCHES, to));
    single.into_iter().filter_map(|(field, to)| Some((field, to?))).chain(branches)
}

impl Graph<'_> {
    fn reach(&self, start: usize, into_branches: bool) -> BTreeSet<usize> {
        let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(place) = open.pop() {
            if reached.insert(place) {
                let taken = self.edges[place].iter().filter(|(field, _)| into_branches || *field != BRANCHES);
                open.extend(taken.map(|(_, to)| to));
            }
        }
        reached
    }

    /// Depth first, and so no deeper than there are steps. Each edge back into `path` closes a cycle.
    fn find_cycles(&self, place: usize, path: &mut Vec<usize>, done: &mut [bool], problems: &mut Vec<Problem>) {
        if done[place] {
            return;
        }
        path.push(place);
        for (field, to) in self.edges[place].iter().filter(|(field, _)| *field != LOOP) {
            let Some(start) = path.iter().position(|on_path| on_path == to) else {
                self.find_cycles(*to, path, done, problems);
                continue;
            };
            let mut steps: Vec<_> = path[start..].iter().map(|place| self.steps[*place].id.clone()).collect();
            let round: Vec<_> = steps.iter().chain(steps.first()).map(|id| quoted(id)).collect();
            let fact = format!(
                "closes an unbounded cycle: {}. Only a `loop`, which has a `max`, may lead back",
                round.join(" → ")
            );
            steps.rotate_right(1);
            problems.push(Problem { steps, ..of_step(&self.steps[place], UnboundedCycle, field, &fact) });
        }
        path.pop();
        done[place] = true;
    }

    fn check_branches(&self) -> Vec<Problem> {
        let (main, mut taken, mut problems) = (self.reach(0, false), BTreeSet::new(), Vec::new());
        for parallel in &main {
            for (_, first) in self.edges[*parallel].iter().filter(|(field, _)| *field == BRANCHES) {
                let own = self.reach(*first, false);
                let nested = own.iter().find(|place| self.steps[**place].kind == StepKind::Parallel);
                let fault = (own.intersection(&main).next().map(|place| (place, "which is on the main path")))
                    .or(own.intersection(&taken).next().map(|place| (place, "which another branch has too")))
                    .or(nested.map(|place| (place, "which is a parallel step too")));
                if let Some((place, why)) = fault {
                    let (first, id) = (quoted(&self.steps[*first].id), &self.steps[*place].id);
                    let fact = format!("has the branch {first}, which takes in step {}, {why}", quoted(id));
                    let mut problem = of_step(&self.steps[*parallel], Branch, BRANCHES, &fact);
                    problem.steps.push(id.clone());
                    problems.push(problem);
                }
                taken.extend(own);
            }
        }
        problems
    }
}
