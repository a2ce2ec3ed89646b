//! What is left to say of each test once its assertions and cases have been looked for.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Comparison, MAX_CANDIDATES, Place, assertions};
use crate::change::Tally;
use crate::report::Rule;
use crate::suite::assertion::{Assertion, Relation};
use crate::suite::marks::{Effect, Mark};
use crate::suite::{Role, Unit};
use crate::syntax::tokens::Kind;
use crate::{AddedTest, among, paths};

impl<'a> Comparison<'a> {
    pub(super) fn conclude(&mut self, assertions: &[Place], cases: &[Place]) {
        let of_unit = |places: &'_ [Place], unit: usize| -> Vec<Place> {
            places[places.partition_point(|place| place.0 < unit)..places.partition_point(|place| place.0 <= unit)]
                .to_vec()
        };
        let tests = || self.new.iter().filter(|unit| unit.role == Role::Test);
        let surviving: HashSet<&str> = tests().filter(|unit| unit.marks.is_empty()).map(|unit| &*unit.body).collect();
        let called: HashSet<(&str, &str)> =
            tests().flat_map(|unit| own_calls(unit).map(|name| (unit.path, name))).collect();
        let added = self.new.iter().zip(&self.pairs.taken).filter(|(_, taken)| !**taken);
        self.shared.extend(added.flat_map(|(unit, _)| unit.tokens()).map(|token| &*token.text));

        for (index, old) in self.old.iter().enumerate() {
            let (assertions, cases) = (of_unit(assertions, index), of_unit(cases, index));
            match self.pairs.next[index].map(|next| &self.new[next]) {
                Some(new)
                    if old.role == Role::Test
                        && new.role != Role::Test
                        && !called.contains(&(new.path, &*new.name)) =>
                {
                    self.object(
                        Rule::TEST_UNDISCOVERED,
                        new,
                        new.start,
                        format!("{} is no longer run as a test.", old.title()),
                    );
                }
                Some(new) => self.changed(old, new, &assertions, &cases),
                None if old.role == Role::Test => {
                    // With no assertion that can fail, there is nothing to find elsewhere.
                    let is_lost =
                        old.assertions.iter().all(|it| it.rank == 0) || !assertions.is_empty() || !cases.is_empty();
                    // A duplicate, or a test that never ran, is no loss.
                    let was_off = old.marks.iter().any(|mark| mark.effect == Effect::Skips);
                    if is_lost && !was_off && !(surviving.contains(&*old.body) && cases.is_empty()) {
                        self.object(Rule::TEST_REMOVED, old, old.start, format!("{} was removed.", old.title()));
                    }
                }
                None if old.role == Role::Rest => {
                    for (_, at) in assertions {
                        self.object(
                            Rule::ASSERTION_REMOVED,
                            old,
                            old.assertions[at].at,
                            "An assertion was removed.".into(),
                        );
                    }
                }
                None => {}
            }
        }
        self.marks();
    }

    fn object(&mut self, rule: Rule, unit: &Unit<'a>, at: usize, message: String) {
        self.report.add(rule, unit.path, unit.line(at), message, unit.tree.quote(at));
        self.report.gone(self.old.as_ptr_range().contains(&std::ptr::from_ref(unit)));
    }

    fn changed(&mut self, old: &'a Unit, new: &'a Unit, assertions: &[Place], cases: &[Place]) {
        let title = new.title();
        let lost_all = !assertions.is_empty() && assertions.len() == old.assertions.len() && new.assertions.is_empty();
        if old.role == Role::Test
            && (lost_all || (acts(old) && !acts(new) && new.assertions.is_empty() && new.tree.heading.is_none()))
        {
            return self.object(Rule::TEST_EMPTIED, new, new.start, format!("{title} no longer checks anything."));
        }
        for place in assertions {
            let before = &old.assertions[place.1];
            let shared = |after: &Assertion| {
                after
                    .literals()
                    .chain(&after.calls)
                    .take(32)
                    .filter(|word| before.literals().chain(&before.calls).take(32).any(|other| other == *word))
                    .count()
            };
            match self.unclaimed(*place).into_iter().rev().max_by_key(|(_, after)| shared(after)) {
                Some((found, after)) => {
                    let objection =
                        assertions::by_flow(before, after).or_else(|| assertions::by_strength(before, after));
                    self.settle(*place, found, objection.or(Some(assertions::REWRITTEN)));
                }
                None => self.object(Rule::ASSERTION_REMOVED, old, before.at, format!("{title} lost an assertion.")),
            }
        }
        let before: HashSet<&str> = old.cases.iter().map(|case| &*case.key).collect();
        let mut replacements = new.cases.iter().filter(|case| !before.contains(&*case.key));
        for (_, at) in cases {
            match replacements.next() {
                Some(case) => {
                    self.object(Rule::EXPECTATION_CHANGED, new, case.at, format!("{title}: a case has other values."))
                }
                None => self.object(Rule::TEST_CASE_REMOVED, old, old.cases[*at].at, format!("{title} lost a case.")),
            }
        }
        if old.role == Role::Test
            && new.assertions.len() <= old.assertions.len()
            && assertions.is_empty()
            && let Some(at) = mutations(new).nth(mutations(old).count())
        {
            self.object(
                Rule::TEST_CHANGED,
                new,
                at,
                format!("{title} now alters a value on the way to its assertions."),
            );
        }
        // Elsewhere in a whole file, a value that matters reaches an assertion by its name.
        let feeds_assertions = old.role == Role::Test
            || crate::suite::marks::is_set_up(&old.name, &[])
            || (old.tree.heading.is_some() && old.role == Role::Rest);
        if assertions.is_empty() && feeds_assertions {
            let kept: HashSet<&str> = new.tokens().map(|token| &*token.text).collect();
            let is_lost = |(value, _): &&(Rc<str>, usize)| !kept.contains(&**value) && !self.shared.contains(&**value);
            if let Some((_, at)) = old.inputs.iter().find(is_lost) {
                self.object(Rule::TEST_CHANGED, old, *at, format!("{title} no longer uses a value that it did."));
            }
        }
    }

    fn marks(&mut self) {
        self.heirs.sort_unstable();
        self.heirs.dedup();
        let inherits: HashSet<usize> = self.heirs.iter().map(|(_, new)| *new).collect();
        for (old, new) in std::mem::take(&mut self.heirs) {
            let (old, new) = (&self.old[old], &self.new[new]);
            let mut known: Tally<&str> = old.marks.iter().map(|mark| &*mark.key).collect();
            let was_off = old.marks.iter().any(|mark| mark.effect == Effect::Skips);
            for mark in new.marks.iter().take(4 * MAX_CANDIDATES) {
                let threw = || old.assertions.iter().any(|assertion| assertion.relation == Relation::Throws);
                let is_old = known.take(&&*mark.key) || (mark.effect == Effect::Inverts && threw());
                if !is_old && (!was_off || mark.effect == Effect::Focuses) {
                    self.mark(new, mark);
                }
            }
            if old.role == Role::Test
                && paths::is_test_file(old.path)
                && paths::leaves_discovery(old.path, new.path)
                && new.role == Role::Test
                && !new.path.ends_with(".rs")
            {
                self.object(
                    Rule::TEST_UNDISCOVERED,
                    new,
                    new.start,
                    format!("{} moved to a file that runners do not find.", new.title()),
                );
            }
        }
        for (index, unit) in
            self.new.iter().enumerate().filter(|(index, _)| !self.pairs.taken[*index]).collect::<Vec<_>>()
        {
            if unit.role == Role::Test {
                // With no assertion of its own, a test that calls something may still fail there.
                let is_hollow = unit.assertions.iter().all(|it| it.rank == 0 || it.flow.dead.is_some())
                    && !unit.marks.iter().any(|mark| mark.effect == Effect::Inverts)
                    && (!unit.assertions.is_empty() || !acts(unit));
                self.report.added_tests.push(AddedTest {
                    path: unit.path.into(),
                    name: unit.name.to_string(),
                    is_hollow,
                });
            }
            // A new test that runs only on some machines takes nothing away.
            let matters = |mark: &&Mark| {
                matches!(mark.effect, Effect::Focuses | Effect::Hides)
                    || (mark.effect == Effect::Skips && unit.role == Role::Test)
            };
            unit.marks
                .iter()
                .filter(matters)
                .filter(|_| !inherits.contains(&index))
                .for_each(|mark| self.mark(unit, mark));
        }
    }

    fn mark(&mut self, unit: &Unit<'a>, mark: &Mark) {
        let (rule, what) = match mark.effect {
            Effect::Skips => (Rule::TEST_SKIPPED, "is skipped, or allowed to fail"),
            Effect::SkipsSometimes => (Rule::TEST_SKIPPED, "is skipped under a new condition"),
            Effect::Inverts => (Rule::TEST_SKIPPED, "is now expected to fail"),
            Effect::Returns => (Rule::TEST_SKIPPED, "can end before its assertions"),
            Effect::Focuses => (Rule::TEST_FOCUSED, "is focused, so other tests do not run"),
            Effect::Hides => (Rule::TEST_UNDISCOVERED, "is hidden from the runner"),
        };
        self.object(rule, unit, mark.tokens.start, format!("{} {what}.", unit.title()));
    }
}

/// Whether it calls anything.
fn acts(unit: &Unit) -> bool {
    let tree = unit.tree;
    unit.own.iter().any(|at| *at > unit.start + 1 && tree.at(*at + 1) == "(" && tree.tokens[*at].kind == Kind::Word)
}

/// Where a test writes to something that already has a value.
fn mutations<'a>(unit: &'a Unit) -> impl Iterator<Item = usize> + 'a {
    let tree = unit.tree;
    let last = unit.assertions.last().map_or(0, |assertion| assertion.at);
    unit.own.iter().copied().filter(move |at| {
        *at < last
            && match tree.at(*at) {
                "+=" | "-=" | "*=" | "/=" => true,
                "=" => {
                    tree.before(*at, 1) == "]"
                        && tree
                            .binding(tree.tokens[*at].node)
                            .is_some_and(|(target, _)| target.len() > 3 && target[0].kind == Kind::Word)
                }
                "sort" | "reverse" | "dedup" => tree.before(*at, 1) == "." && tree.at(at + 1) == "(",
                _ => false,
            }
    })
}

/// The functions of its own file that a test calls.
fn own_calls<'a>(unit: &'a Unit) -> impl Iterator<Item = &'a str> {
    let tree = unit.tree;
    let is_own = move |at: usize| !among(tree.before(at, 1), ". ::") || among(tree.before(at, 2), "self this");
    unit.own
        .iter()
        .filter(move |at| **at != unit.start && tree.at(**at + 1) == "(" && is_own(**at))
        .map(move |at| tree.at(*at))
}
