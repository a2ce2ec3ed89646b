//! Accounts for every test, assertion and case that there was: kept, moved, restated, weakened or lost.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::assertions::{self, Objection, Renames};
use super::pairing::{MAX_CANDIDATES, Pairs};
use crate::change::Tally;
use crate::suite::assertion::{Assertion, Relation};
use crate::suite::{Case, Role, Unit};
use crate::{Report, among};

mod carriers;
mod units;

use carriers::Carriers;

/// A unit, and an assertion or case in it.
type Place = (usize, usize);

struct Comparison<'a> {
    old: &'a [Unit<'a>],
    new: &'a [Unit<'a>],
    renames: &'a Renames<'a>,
    pairs: Pairs,
    /// New assertions that already stand for an old one.
    claimed: HashSet<Place>,
    /// Old units, and the new ones that took over some of their work.
    heirs: Vec<(usize, usize)>,
    /// The words and literals of the new helpers, fixtures and tables.
    shared: HashSet<&'a str>,
    report: &'a mut Report,
}

pub fn inspect<'a>(old: &'a [Unit<'a>], new: &'a [Unit<'a>], renames: &'a Renames<'a>, report: &'a mut Report) {
    let shared =
        new.iter().filter(|unit| unit.role != Role::Test).flat_map(Unit::tokens).map(|token| &*token.text).collect();
    let pairs = Pairs::of(old, new);
    let heirs = pairs.next.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?))).collect();
    let mut comparison = Comparison { old, new, renames, pairs, claimed: HashSet::new(), heirs, shared, report };

    let live = |(index, unit): (usize, &'a Unit)| {
        let counts = |assertion: &Assertion| assertion.flow.dead.is_none() && assertion.rank > 0;
        (0..unit.assertions.len()).filter(move |at| counts(&unit.assertions[*at])).map(move |at| (index, at))
    };
    let mut open: Vec<Place> = old.iter().enumerate().flat_map(live).collect();
    open = comparison.match_by(open, true, |assertion| format!("{} {:?}", assertion.key(), assertion.flow.guards));
    open = comparison.match_by(open, true, Assertion::key);
    open = comparison.match_by(open, false, Assertion::key);
    let carriers = Carriers::of(old, new, &comparison.claimed);
    open = comparison.match_by(open, true, |assertion| format!("{}\0{}", assertion.subject, assertion.expected));
    open.retain(|place| !comparison.restated(*place));
    open.retain(|place| !comparison.carried(*place, &carriers));
    open = comparison.match_by(open, true, |assertion| assertion.subject.clone());
    open = comparison.match_by(open, false, |assertion| assertion.subject.clone());
    open.retain(|place| !comparison.implied(*place));
    let lost_cases = comparison.lost_cases(&carriers);
    comparison.conclude(&open, &lost_cases);
}

/// Whether a runner reaches the unit. A hunk cannot show who calls a helper, nor can one file.
fn runs(unit: &Unit) -> bool {
    !unit.idle || unit.tree.heading.is_some()
}

impl<'a> Comparison<'a> {
    /// Settles the assertions that have a counterpart with the same key, in their successor or else anywhere.
    fn match_by(&mut self, mut open: Vec<Place>, in_successor: bool, key: impl Fn(&Assertion) -> String) -> Vec<Place> {
        let mut waiting: HashMap<(Option<usize>, String), VecDeque<Place>> = HashMap::new();
        for (index, unit) in
            self.new.iter().enumerate().filter(|(_, unit)| !open.is_empty() && (in_successor || runs(unit)))
        {
            for (at, assertion) in
                unit.assertions.iter().enumerate().filter(|(at, _)| !self.claimed.contains(&(index, *at)))
            {
                waiting.entry((in_successor.then_some(index), key(assertion))).or_default().push_back((index, at));
            }
        }
        open.retain(|&(unit, at)| {
            let (old, successor) = (&self.old[unit].assertions[at], self.pairs.next[unit]);
            let wanted = (!in_successor || successor.is_some()).then(|| (successor.filter(|_| in_successor), key(old)));
            let Some(found) = wanted.and_then(|wanted| waiting.get_mut(&wanted)?.pop_front()) else { return true };
            self.settle((unit, at), found, self.objection(old, &self.new[found.0].assertions[found.1]));
            false
        });
        open
    }

    fn objection(&self, old: &Assertion, new: &Assertion) -> Option<Objection> {
        assertions::by_flow(old, new)
            .or_else(|| assertions::by_strength(old, new))
            .or_else(|| assertions::by_value(old, new, self.renames))
    }

    fn settle(&mut self, old: Place, new: Place, objection: Option<Objection>) {
        self.claimed.insert(new);
        self.heirs.push((old.0, new.0));
        let Some((rule, how)) = objection else { return };
        let (before, after) = (&self.old[old.0], &self.new[new.0]);
        let (was, is) = (before.assertions[old.1].at, after.assertions[new.1].at);
        let (was_code, is_code) = (before.tree.quote(was), after.tree.quote(is));
        let evidence = if was_code == is_code { is_code.into() } else { format!("{was_code} → {is_code}") };
        self.report.add(rule, after.path, after.line(is), format!("{}: an assertion {how}.", after.title()), &evidence);
    }

    /// The successor's assertions that stand for none yet, from about where the old one stood.
    fn unclaimed(&self, (unit, at): Place) -> Vec<(Place, &'a Assertion)> {
        let Some(successor) = self.pairs.next[unit] else { return Vec::new() };
        let all = self.new[successor].assertions.iter().enumerate().map(|(at, assertion)| ((successor, at), assertion));
        let near = all.skip(at.saturating_sub(4 * MAX_CANDIDATES)).take(8 * MAX_CANDIDATES);
        near.filter(|(place, _)| !self.claimed.contains(place)).take(MAX_CANDIDATES).collect()
    }

    /// The same inputs and calls in other words, as after a rename or with set-up moved to a fixture.
    fn restated(&mut self, place: Place) -> bool {
        let old = &self.old[place.0].assertions[place.1];
        let is_alike = |new: &Assertion| {
            let kept = |word: &Rc<str>, list: &[Rc<str>]| list.iter().take(256).any(|other| other == word);
            let is_shared = |word: &Rc<str>| self.shared.contains(&**word);
            let lost_call = old.calls.iter().take(64).filter(|call| !kept(call, &new.calls)).collect::<Vec<_>>();
            let moved_out = !lost_call.is_empty() && new.inputs.len() < old.inputs.len();
            let same_inputs = old.inputs == new.inputs
                || (moved_out && old.inputs.iter().take(64).all(|input| kept(input, &new.inputs) || is_shared(input)))
                || (new.calls.len() > old.calls.len()
                    && old.inputs.iter().take(64).all(|input| kept(input, &new.inputs)));
            // A variable that became a constant is no restatement.
            let is_live =
                !new.calls.is_empty() || new.subject.split(' ').any(|word| word.starts_with(char::is_alphabetic));
            let explained = |call: &&Rc<str>| {
                self.renames.retired(call) || is_shared(call) || among(call, "unwrap expect to_string clone into len")
            };
            same_inputs
                && is_live
                && new.arithmetic <= old.arithmetic
                && lost_call.iter().all(explained)
                && (old.subject == new.subject || assertions::by_value(old, new, self.renames).is_none())
        };
        let candidates = self.unclaimed(place).into_iter().filter(|(_, new)| is_alike(new));
        let judged = candidates
            .map(|(found, new)| (found, self.objection(old, new)))
            .min_by_key(|(_, objection)| objection.is_some());
        let Some((found, None)) = judged else { return false };
        self.settle(place, found, None);
        true
    }

    /// Its values went into a table's row, a helper's arguments or several assertions.
    fn carried(&mut self, (unit, at): Place, carriers: &Carriers) -> bool {
        let old = &self.old[unit].assertions[at];
        let is_outdone = |(_, new): &(Place, &Assertion)| new.subject == old.subject && old.relation != Relation::Other;
        if self.unclaimed((unit, at)).iter().any(is_outdone)
            && self.pairs.next[unit].is_some_and(|next| self.new[next].cases.is_empty())
        {
            return false;
        }
        let heir = carriers.of_assertion(&self.old[unit], old, self.pairs.next[unit], self.renames);
        self.heirs.extend(heir.map(|heir| (unit, heir)));
        heir.is_some()
    }

    /// Several vague claims can give way to one exact one.
    fn implied(&self, (unit, at): Place) -> bool {
        let old = &self.old[unit].assertions[at];
        let near = self.pairs.next[unit]
            .iter()
            .flat_map(|next| &self.new[*next].assertions)
            .skip(at.saturating_sub(MAX_CANDIDATES));
        near.take(2 * MAX_CANDIDATES)
            .any(|new| new.subject == old.subject && new.rank > old.rank && self.objection(old, new).is_none())
    }

    fn lost_cases(&mut self, carriers: &Carriers) -> Vec<Place> {
        let mut kept: Tally<&str> =
            self.new.iter().filter(|unit| runs(unit)).flat_map(|unit| &unit.cases).map(|case| &*case.key).collect();
        let mut lost = Vec::new();
        for (index, unit) in self.old.iter().enumerate() {
            let own: HashSet<&str> =
                self.pairs.next[index].iter().flat_map(|next| &self.new[*next].cases).map(|case| &*case.key).collect();
            let is_lost = |(_, case): &(usize, &'a Case)| {
                !(kept.take(&&*case.key) | own.contains(&*case.key)) && !carriers.has_case(case, self.renames)
            };
            lost.extend(unit.cases.iter().enumerate().filter(is_lost).map(|(at, _)| (index, at)));
        }
        lost
    }
}
