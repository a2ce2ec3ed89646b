//! Finds what became of each test, whichever file it is in now.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use crate::suite::{Role, Unit};

/// How many candidates are weighed for one test or assertion. More would make the search quadratic.
pub const MAX_CANDIDATES: usize = 48;

pub struct Pairs {
    /// For each old unit, its successor.
    pub next: Vec<Option<usize>>,
    /// For each new unit, whether it succeeds one.
    pub taken: Vec<bool>,
}

impl Pairs {
    pub fn of<'a>(old: &'a [Unit<'a>], new: &'a [Unit<'a>]) -> Self {
        let mut pairs = Self { next: vec![None; old.len()], taken: vec![false; new.len()] };
        let named = |unit: &Unit| unit.role != Role::Rest;
        pairs.by(old, new, |unit| named(unit).then_some((unit.path, &unit.scope, &unit.name, &unit.body)));
        pairs.by(old, new, |unit| named(unit).then_some((unit.role, &unit.name, &unit.body)));
        pairs.by(old, new, |unit| Some((unit.role, unit.path, &unit.scope, &unit.name)));
        pairs.by(old, new, |unit| named(unit).then_some((unit.role, unit.path, &unit.body)));
        pairs.by(old, new, |unit| (unit.body.len() > 8).then_some((unit.role, &unit.body)));
        pairs.by(old, new, |unit| named(unit).then_some((unit.role, &unit.name)));
        pairs.by(old, new, |unit| named(unit).then_some((unit.path, &unit.name)));
        pairs.by(old, new, |unit| (named(unit) && !unit.body.is_empty()).then_some(&unit.body));
        pairs.by_likeness(old, new);
        pairs
    }

    fn by<'a, K: Hash + Eq>(
        &mut self,
        old: &'a [Unit<'a>],
        new: &'a [Unit<'a>],
        key: impl Fn(&'a Unit<'a>) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, key) in
            (0..new.len()).filter(|index| !self.taken[*index]).filter_map(|index| Some((index, key(&new[index])?)))
        {
            waiting.entry(key).or_default().push_back(index);
        }
        for (unit, next) in old.iter().zip(&mut self.next).filter(|(_, next)| next.is_none()) {
            *next = key(unit).and_then(|key| waiting.get_mut(&key)?.pop_front());
            next.iter().for_each(|index| self.taken[*index] = true);
        }
    }

    /// Tests that were both renamed and edited.
    fn by_likeness(&mut self, old: &[Unit], new: &[Unit]) {
        fn words<'a>(unit: &'a Unit) -> HashSet<&'a str> {
            unit.tokens()
                .filter(|token| token.kind != crate::syntax::tokens::Kind::Sign)
                .take(400)
                .map(|token| &*token.text)
                .collect()
        }
        let mut by_clue: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut new_words = HashMap::new();
        for (index, unit) in
            new.iter().enumerate().filter(|(index, unit)| !self.taken[*index] && unit.role == Role::Test)
        {
            for clue in clues(unit) {
                by_clue.entry(clue).or_default().push(index);
            }
            new_words.insert(index, words(unit));
        }
        let mut scored = Vec::new();
        for (index, unit) in
            old.iter().enumerate().filter(|(index, unit)| self.next[*index].is_none() && unit.role == Role::Test)
        {
            let own = words(unit);
            for candidate in clues(unit).filter_map(|clue| by_clue.get(clue)).flatten().take(MAX_CANDIDATES) {
                let other = &new_words[candidate];
                let likeness = 200 * own.intersection(other).count() / (own.len() + other.len()).max(1);
                scored.extend((likeness >= 60).then_some((std::cmp::Reverse(likeness), index, *candidate)));
            }
        }
        scored.sort_unstable();
        for (_, index, candidate) in scored {
            if self.next[index].is_none() && !self.taken[candidate] {
                (self.next[index], self.taken[candidate]) = (Some(candidate), true);
            }
        }
    }
}

fn clues<'a>(unit: &'a Unit) -> impl Iterator<Item = &'a str> {
    unit.assertions.iter().take(8).map(|assertion| assertion.subject.as_str()).chain([unit.path])
}
