//! How one assertion stands to another.

use super::Parsed;
use crate::among;
use crate::change::Tally;
use crate::report::Rule;
use crate::suite::assertion::{Assertion, Relation};
use crate::syntax::tokens::Kind;

/// The words of the changed source, to tell a test that follows a rename from one that tests something else.
pub struct Renames<'a> {
    old: Tally<&'a str>,
    new: Tally<&'a str>,
}

impl<'a> Renames<'a> {
    pub(super) fn of(old: &'a [Parsed], new: &'a [Parsed]) -> Self {
        let words = |side: &'a [Parsed]| {
            let source = side.iter().flat_map(|parsed| parsed.tree.tokens.iter().zip(&parsed.is_test));
            source
                .filter(|(token, is_test)| !**is_test && token.kind == Kind::Word)
                .map(|(token, _)| &*token.text)
                .collect()
        };
        Self { old: words(old), new: words(new) }
    }

    pub fn retired(&self, name: &str) -> bool {
        self.new.count(&name) < self.old.count(&name)
    }

    pub fn introduced(&self, name: &str) -> bool {
        self.new.count(&name) > self.old.count(&name)
    }
}

/// A rule, and what completes "An assertion ...".
pub type Objection = (Rule, &'static str);

pub const REWRITTEN: Objection = (Rule::TEST_CHANGED, "now checks something else");
const OTHER_VALUE: Objection = (Rule::EXPECTATION_CHANGED, "expects another value");

/// Whether `new` runs whenever `old` did.
pub fn by_flow(old: &Assertion, new: &Assertion) -> Option<Objection> {
    match new.flow.dead {
        Some(why) => Some((Rule::ASSERTION_DISABLED, why)),
        None if new.flow.guards.len() > old.flow.guards.len() => {
            Some((Rule::ASSERTION_DISABLED, "now runs only under a condition"))
        }
        None => None,
    }
}

/// Whether `new` pins down as much as `old`, whatever it is about.
pub fn by_strength(old: &Assertion, new: &Assertion) -> Option<Objection> {
    let loosened = |how| Some((Rule::ASSERTION_LOOSENED, how));
    let blurring = "round abs floor ceil trunc int bool Boolean sorted sort set Set lower upper toLowerCase toUpperCase \
                    to_lowercase ToLower Round Abs strip trim TrimSpace toFixed len type any min max replace unwrap_or";
    let blurs = |assertion: &Assertion| assertion.calls.iter().filter(|call| among(call, blurring)).count();
    if new.rank == 0 {
        loosened("can no longer fail")
    } else if new.rank < old.rank {
        loosened("accepts more than it did")
    } else if old.tolerance.zip(new.tolerance).is_some_and(|(old, new)| new > old * 1.001) {
        loosened("has a wider tolerance")
    } else if blurs(new) > blurs(old)
        && new.rank == old.rank
        && old.calls.iter().take(64).all(|call| new.calls.contains(call))
    {
        loosened("blurs the value before it compares")
    } else {
        None
    }
}

/// Whether `new` expects what `old` did of the same subject.
pub fn by_value(old: &Assertion, new: &Assertion, renames: &Renames) -> Option<Objection> {
    let bounds =
        old.expected.replace(' ', "").parse::<f64>().ok().zip(new.expected.replace(' ', "").parse::<f64>().ok());
    if old.relation == new.relation
        && let (Relation::Above | Relation::Below, Some((before, after))) = (old.relation, bounds)
    {
        let is_wider = if old.relation == Relation::Above { after < before } else { after > before };
        return is_wider.then_some((Rule::ASSERTION_LOOSENED, "has a wider bound"));
    }
    if let (Relation::Equal, Some((bound, value))) = (new.relation, bounds)
        && ((old.relation == Relation::Above && value < bound) || (old.relation == Relation::Below && value > bound))
    {
        return Some(OTHER_VALUE);
    }
    let is_truth = |assertion: &Assertion| among(&assertion.expected, "true false");
    let flipped = old.negated != new.negated && old.expected == new.expected;
    if flipped
        || (old.relation == Relation::Throws) != (new.relation == Relation::Throws)
        || (is_truth(old) && is_truth(new) && old.expected != new.expected)
    {
        return Some(OTHER_VALUE);
    }
    if new.rank > old.rank && (old.rank <= 2 || old.relation != Relation::Near && old.relation != Relation::Equal) {
        // It was vague and is now definite. What was to be contained must still be there.
        let is_kept = |part: &std::rc::Rc<str>| {
            new.expected.contains(part.trim_matches('"')) || part.contains(['\\', '^', '*', '$'])
        };
        return (old.relation == Relation::Has && !old.negated && !old.outputs.iter().take(16).all(is_kept))
            .then_some(OTHER_VALUE);
    }
    let same_kind = old.negated == new.negated
        && (old.relation == new.relation
            || new.rank > old.rank
            || [old.relation, new.relation].contains(&Relation::Other));
    // Names in an expected value matter when they are all there is, as with an enum's variants.
    let names = |assertion: &Assertion| -> Vec<String> {
        let is_error = assertion.relation == Relation::Throws;
        let code = assertion.expected.split('"').next().unwrap_or_default();
        let last = code
            .rsplit(' ')
            .find(|word| word.starts_with(if is_error { char::is_uppercase } else { char::is_alphabetic }));
        last.filter(|word| (is_error || assertion.outputs.is_empty()) && word.starts_with(char::is_uppercase))
            .map(String::from)
            .into_iter()
            .collect()
    };
    let same_names = names(old).iter().all(|name| {
        new.expected.contains(name) || renames.retired(name) && !names(new).iter().any(|name| !renames.introduced(name))
    });
    let is_computed = old.outputs.is_empty()
        && !new.outputs.is_empty()
        && names(old).is_empty()
        && (old.expected.is_empty() || !new.expected.contains(&old.expected));
    (!(same_kind && same_names && (old.outputs == new.outputs || is_computed))).then_some(OTHER_VALUE)
}
