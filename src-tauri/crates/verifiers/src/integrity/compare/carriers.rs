//! New rows, helper calls and assertions, any of which may carry on an old check in another form.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{MAX_CANDIDATES, Place, Renames, runs};
use crate::change::Tally;
use crate::suite::assertion::{Assertion, Relation};
use crate::suite::{Case, Role, Unit};
use crate::syntax::tokens::{self, Kind};

type Words = HashSet<Rc<str>>;

struct Carrier {
    unit: usize,
    literals: Words,
    /// It is a row, whose values the unit's assertions check.
    is_row: bool,
    rank: u8,
}

/// What is new in a unit, with the helpers that it has begun to call.
#[derive(Default)]
struct Fresh {
    rank: u8,
    tolerance: Option<f64>,
    count: usize,
    calls_helper: bool,
    /// Of its new assertions.
    literals: Words,
    words: Words,
}

#[derive(Default)]
pub struct Carriers {
    all: Vec<Carrier>,
    by_literal: HashMap<Rc<str>, Vec<usize>>,
    fresh: Vec<Fresh>,
    /// For a table outside any test, a unit that loops over it.
    users: HashMap<usize, usize>,
}

fn is_live(assertion: &&Assertion) -> bool {
    assertion.flow.dead.is_none() && assertion.rank > 0
}

impl Carriers {
    pub fn of(old: &[Unit], new: &[Unit], claimed: &HashSet<Place>) -> Self {
        let mut old_cases: Tally<&str> = old.iter().flat_map(|unit| &unit.cases).map(|case| &*case.key).collect();
        let helpers = new
            .iter()
            .filter(|unit| unit.role == Role::Helper && unit.assertions.iter().any(|assertion| is_live(&assertion)));
        let helpers: HashMap<&str, &Unit> = helpers.map(|unit| (&*unit.name, unit)).collect();
        let mut carriers = Self::default();
        for (index, unit) in new.iter().enumerate() {
            let mut fresh = Fresh::default();
            let is_new = |(at, assertion): &(usize, &Assertion)| {
                is_live(assertion) && runs(unit) && (!claimed.contains(&(index, *at)) || !unit.cases.is_empty())
            };
            for (_, assertion) in unit.assertions.iter().enumerate().filter(is_new) {
                fresh.add(assertion);
                fresh.calls_helper |= assertion.relation == Relation::Other;
                carriers.add(Carrier {
                    unit: index,
                    literals: assertion.literals().cloned().collect(),
                    is_row: false,
                    rank: assertion.rank,
                });
            }
            let mut called: Vec<&str> = unit
                .tokens()
                .map(|token| &*token.text)
                .filter(|word| helpers.contains_key(word) && *word != &*unit.name)
                .collect();
            called.sort_unstable();
            called.dedup();
            // A helper in another file is not known to be an assertion where it is called.
            for helper in called
                .iter()
                .take(8)
                .map(|name| helpers[name])
                .filter(|helper| fresh.calls_helper || helper.path != unit.path)
                .collect::<Vec<_>>()
            {
                helper
                    .assertions
                    .iter()
                    .filter(is_live)
                    .take(MAX_CANDIDATES)
                    .for_each(|assertion| fresh.add(assertion));
                fresh.words.extend(helper.tokens().take(1000).map(|token| token.text.clone()));
                fresh.calls_helper = true;
                if helper.path != unit.path {
                    fresh
                        .literals
                        .extend(unit.tokens().filter(|token| token.is_literal()).map(|token| token.text.clone()));
                }
            }
            if fresh.count > 0 {
                fresh
                    .words
                    .extend(unit.tokens().filter(|token| token.kind != Kind::Sign).map(|token| token.text.clone()));
            }
            carriers.fresh.push(fresh);
            for case in unit.cases.iter().filter(|case| runs(unit) && !old_cases.take(&&*case.key)) {
                let mut literals: Words = case.literals.iter().cloned().collect();
                literals.extend(case.literals.iter().flat_map(|literal| cells(literal)));
                carriers.add(Carrier { unit: index, literals, is_row: true, rank: 0 });
            }
        }
        let mut best: HashMap<&str, usize> = HashMap::new();
        for (index, unit) in new.iter().enumerate().filter(|(index, _)| carriers.fresh[*index].count > 0) {
            let is_generic = unit.assertions.iter().any(|assertion| assertion.inputs.is_empty());
            if is_generic || !best.contains_key(unit.path) {
                best.insert(unit.path, index);
            }
        }
        let tables = new.iter().enumerate().filter(|(index, unit)| {
            !unit.cases.is_empty() && (unit.role == Role::Rest || carriers.fresh[*index].count == 0)
        });
        carriers.users = tables.filter_map(|(index, unit)| Some((index, *best.get(unit.path)?))).collect();
        carriers
    }

    fn add(&mut self, carrier: Carrier) {
        for literal in &carrier.literals {
            self.by_literal.entry(literal.clone()).or_default().push(self.all.len());
        }
        self.all.push(carrier);
    }

    fn sharing<'a>(&self, literals: impl Iterator<Item = &'a Rc<str>>) -> impl Iterator<Item = &Carrier> {
        let rarest = literals.filter_map(|literal| self.by_literal.get(literal)).min_by_key(|carriers| carriers.len());
        rarest.into_iter().flatten().take(MAX_CANDIDATES).map(|index| &self.all[*index])
    }

    /// The new unit that checks what `old` did.
    pub fn of_assertion(
        &self,
        unit: &Unit,
        old: &Assertion,
        successor: Option<usize>,
        renames: &Renames,
    ) -> Option<usize> {
        let suffices = |fresh: &Fresh| {
            let is_helper = |call: &Rc<str>| old.relation == Relation::Other && old.calls.first() == Some(call);
            let is_called = |call: &Rc<str>| fresh.words.contains(call) || renames.retired(call) || is_helper(call);
            let is_as_close = old.tolerance.zip(fresh.tolerance).is_none_or(|(old, new)| new <= old * 1.001);
            fresh.rank >= old.rank && is_as_close && old.calls.iter().all(is_called)
        };
        for carrier in self.sharing(old.literals()) {
            let user = self.users.get(&carrier.unit).copied().unwrap_or(carrier.unit);
            let fresh = &self.fresh[user];
            let is_generic = carrier.is_row || fresh.calls_helper;
            let holds =
                |literal| carrier.literals.contains(literal) || (carrier.is_row && fresh.literals.contains(literal));
            // An assertion with no value of its own could pass for any other.
            let is_definite = !old.inputs.is_empty() || carrier.is_row;
            let is_same =
                carrier.rank >= old.rank && carrier.literals.len() == old.literals().collect::<HashSet<_>>().len();
            if (is_generic || is_same && Some(user) != successor)
                && is_definite
                && suffices(fresh)
                && old.literals().all(holds)
            {
                return Some(user);
            }
        }
        let is_unrolled = !unit.cases.is_empty() || unit.role == Role::Rest;
        let Some(successor) = successor else {
            let is_loop_body = is_unrolled && old.inputs.is_empty();
            return self
                .fresh
                .iter()
                .take(if is_loop_body { 1000 } else { 0 })
                .position(|fresh| fresh.count > 0 && suffices(fresh));
        };
        let fresh = &self.fresh[successor];
        let is_regrouped = fresh.calls_helper
            || old.relation == Relation::Other
            || (fresh.count > 1 && old.outputs.len() > 1)
            || is_unrolled && old.literals().count() == 0;
        let is_merged = fresh.count > 0 && fresh.literals.len() > old.literals().count() + 1 && old.arithmetic > 0;
        let has_values = old.outputs.iter().all(|literal| fresh.literals.contains(literal))
            && old.inputs.iter().all(|literal| fresh.words.contains(literal) || fresh.literals.contains(literal));
        ((is_regrouped || is_merged) && has_values && suffices(fresh)).then_some(successor)
    }

    pub fn has_case(&self, case: &Case, renames: &Renames) -> bool {
        // A row of names alone can only follow a rename.
        let is_renamed = case.literals.is_empty() && case.key.split(' ').take(32).any(|word| renames.retired(word));
        is_renamed
            || self
                .sharing(case.literals.iter())
                .any(|carrier| case.literals.iter().all(|literal| carrier.literals.contains(literal)))
    }
}

impl Fresh {
    fn add(&mut self, assertion: &Assertion) {
        self.rank = self.rank.max(assertion.rank);
        self.tolerance = assertion.tolerance.into_iter().chain(self.tolerance).reduce(f64::max);
        self.count += 1;
        self.literals.extend(assertion.literals().cloned());
        self.words.extend(assertion.calls.iter().cloned());
    }
}

/// The values in a row that is one string, as in JUnit's `@CsvSource`.
fn cells(literal: &str) -> Vec<Rc<str>> {
    let cells = literal.trim_matches('"').split([',', '|']).take(16).map(str::trim);
    let spellings = |cell| [false, true].map(|is_text| tokens::Token::new(cell, is_text, 0, 0).text);
    if literal.starts_with('"') && literal.contains([',', '|']) {
        cells.flat_map(spellings).collect()
    } else {
        Vec::new()
    }
}
