//! The many ways to say what must hold, reduced to a few relations and ranked by how much they pin down.

use crate::among;
use crate::syntax::Language;
use crate::syntax::tokens::{self, Kind, Token};

pub const EXACT: u8 = 5;
const NEARLY: u8 = 4;
const PARTLY: u8 = 3;
const VAGUELY: u8 = 2;
const BARELY: u8 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Relation {
    Equal,
    Near,
    Above,
    Below,
    Has,
    Throws,
    /// One of several conditions.
    Either,
    /// A helper, or a matcher of unknown meaning.
    Other,
}

pub struct Claim<'a> {
    pub relation: Relation,
    pub negated: bool,
    pub rank: u8,
    pub subject: &'a [Token],
    pub expected: &'a [Token],
    /// What is expected where no code spells it, as with `assertNull`.
    pub implied: &'static str,
    pub tolerance: Option<f64>,
}

impl<'a> Claim<'a> {
    pub fn new(relation: Relation, rank: u8, subject: &'a [Token], expected: &'a [Token]) -> Self {
        let (subject, expected) = (tokens::bare(subject), tokens::bare(expected));
        Self { relation, negated: false, rank, subject, expected, implied: "", tolerance: None }
    }

    fn is(value: &'static str, rank: u8, subject: &'a [Token]) -> Self {
        Self { implied: value, ..Self::new(Relation::Equal, rank, subject, &[]) }
    }

    fn negate(mut self, negate: bool) -> Self {
        match (negate, self.relation, self.implied) {
            (false, ..) => {}
            (_, Relation::Equal, "true") => self.implied = "false",
            (_, Relation::Equal, "false") => self.implied = "true",
            (_, Relation::Above, _) => self.relation = Relation::Below,
            (_, Relation::Below, _) => self.relation = Relation::Above,
            _ => self.negated = !self.negated,
        }
        self
    }

    fn equal(language: Language, rank: u8, subject: &'a [Token], expected: &'a [Token]) -> Self {
        let is_approx = |side: &[Token]| side.iter().take(3).any(|token| token.is("approx"));
        let (subject, expected) = if is_approx(subject) { (expected, subject) } else { (subject, expected) };
        if is_approx(expected)
            && let Some(open) = expected.iter().position(|token| token.is("("))
            && let [value, options @ ..] = tokens::arguments(tokens::inside(expected, open)).as_slice()
        {
            return Self::near(subject, value, tolerance(options).unwrap_or(1e-6));
        }
        let is_wild = tokens::mentions(expected, "ANY anything any objectContaining arrayContaining stringContaining");
        // Only JavaScript has a common matcher that is looser than being true.
        let is_plain_truth =
            language != Language::JavaScript && matches!(expected, [only] if among(&only.text, "true false"));
        let rank = if is_plain_truth { VAGUELY } else { rank };
        Self::new(Relation::Equal, if is_wild { PARTLY } else { rank }, subject, expected)
    }

    fn near(subject: &'a [Token], expected: &'a [Token], tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..Self::new(Relation::Near, NEARLY, subject, expected) }
    }

    pub fn throws(subject: &'a [Token], expected: &'a [Token]) -> Self {
        let any = "Exception BaseException Throwable Error RuntimeException class";
        let has_type = expected.iter().any(|token| token.kind == Kind::Word && !among(&token.text, any));
        let has_message = expected.iter().any(|token| token.kind == Kind::Text);
        let several = expected
            .first()
            .is_some_and(|open| open.is("(") && tokens::arguments(tokens::inside(expected, 0)).len() > 1);
        let rank = VAGUELY + u8::from(has_type && !several) + u8::from(has_message);
        let start = tokens::outer(subject).find(|at| among(&subject[*at].text, "=> -> :"));
        let body = start.map_or(subject, |at| &subject[at + 1..]);
        let body = if body.first().is_some_and(|open| open.is("{")) { tokens::inside(body, 0) } else { body };
        Self::new(Relation::Throws, rank, body, expected)
    }
}

fn tolerance(options: &[&[Token]]) -> Option<f64> {
    let numbers = options.iter().flat_map(|option| option.iter()).filter(|token| token.kind == Kind::Number);
    numbers.filter_map(|token| token.text.parse().ok()).reduce(f64::max)
}

/// What a condition claims when it must come out as `holds`.
pub fn condition(language: Language, expression: &[Token], holds: bool, depth: u8) -> Vec<Claim<'_>> {
    let expression = tokens::bare(expression);
    let truth = || vec![Claim::is("true", VAGUELY, expression).negate(!holds)];
    if depth > 8 {
        return truth();
    }
    for (separators, needs_all) in [(["||", "or"], !holds), (["&&", "and"], holds)] {
        let parts = tokens::split(expression, &separators);
        if parts.len() > 1 && needs_all {
            return parts.into_iter().flat_map(|part| condition(language, part, holds, depth + 1)).collect();
        } else if parts.len() > 1 {
            let settled = parts.iter().any(|part| tokens::is_constant(part));
            return vec![
                Claim::new(Relation::Either, if settled { 0 } else { BARELY }, expression, &[]).negate(!holds),
            ];
        }
    }
    if let Some((_, rest)) = expression.split_first().filter(|(first, _)| first.is("not")) {
        return condition(language, rest, !holds, depth + 1);
    }
    if let Some(claim) = comparison(language, expression) {
        return vec![claim.negate(!holds)];
    }
    if let Some((_, rest)) = expression.split_first().filter(|(first, _)| first.is("!")) {
        return condition(language, rest, !holds, depth + 1);
    }
    predicate(language, expression).map_or_else(truth, |claim| vec![claim.negate(!holds)])
}

fn comparison(language: Language, expression: &[Token]) -> Option<Claim<'_>> {
    let find = |signs: &[&str]| tokens::outer(expression).find(|at| *at > 0 && signs.contains(&&*expression[*at].text));
    let at = find(&["==", "===", "!=", "!==", "is", "is not"])
        .or_else(|| find(&["in", "not in", "instanceof"]))
        .or_else(|| find(&["<", "<=", ">", ">="]).filter(|at| !expression[at - 1].is("::")))?;
    let (left, sign, right) = (&expression[..at], &*expression[at].text, &expression[at + 1..]);
    let bound = |relation| Claim::new(relation, if sign.len() == 1 { PARTLY } else { VAGUELY }, left, right);
    Some(match sign {
        "<" | "<=" => bound(Relation::Below),
        ">" | ">=" => bound(Relation::Above),
        "in" | "not in" => Claim::new(Relation::Has, PARTLY, right, left).negate(sign != "in"),
        "instanceof" => Claim::new(Relation::Other, VAGUELY, left, right),
        _ => {
            let coerces = language == Language::JavaScript && sign.len() == 2;
            Claim::equal(language, if coerces { NEARLY } else { EXACT }, left, right)
                .negate(sign.starts_with('!') || sign == "is not")
        }
    })
}

/// A condition that ends in a call of known meaning, such as `a.equals(b)`.
fn predicate(language: Language, expression: &[Token]) -> Option<Claim<'_>> {
    let open = tokens::outer(expression).last().filter(|at| *at > 0 && expression[*at].is("("))?;
    let mut operands = tokens::arguments(tokens::inside(expression, open));
    if operands.len() < 2 && open > 2 && expression[open - 2].is(".") {
        operands.insert(0, &expression[..open - 2]);
    }
    let known = "equals equal deepequal contains includes startswith endswith hasprefix hassuffix isclose isinstance isempty isnone issome";
    let name = expression[open - 1].text.to_lowercase().replace('_', "");
    match name.as_str() {
        "isnone" | "issome" => Some(Claim::is("null", EXACT, operands.first()?).negate(name == "issome")),
        "equals" | "equal" | "deepequal" => Some(Claim::equal(language, EXACT, operands.first()?, operands.get(1)?)),
        _ if among(&name, known) => matcher(language, &name, &operands)?.pop(),
        _ => None,
    }
}

/// What a matcher such as `assertEqual`, `toBeCloseTo` or `isNotNull` claims. The subject comes first.
pub fn matcher<'a>(language: Language, name: &str, operands: &[&'a [Token]]) -> Option<Vec<Claim<'a>>> {
    let lower = name.to_lowercase().replace('_', "");
    let mut name = lower.as_str();
    let mut negated = false;
    for prefix in ["debug", "prop", "assert", "to", "is", "does", "not", "be", "have", "has"] {
        if let Some(rest) = name.strip_prefix(prefix) {
            (name, negated) = (rest, negated || prefix == "not");
        }
    }
    let (subject, rest) = operands.split_first()?;
    let other = rest.first().copied().unwrap_or_default();
    let options = rest.get(1..).unwrap_or_default();
    let is = |names| among(name, names);
    let claim = if name.is_empty() && !lower.starts_with("assertis") && among(&lower, "assert debugassert propassert")
        || is("true ok truthy")
    {
        return Some(condition(language, subject, !negated, 0));
    } else if is("false falsy") {
        return Some(condition(language, subject, negated, 0));
    } else if is("almostequal closeto close indelta inepsilon approxeq allclose") {
        let by_places = is("almostequal closeto")
            && language != Language::Java
            && !options.iter().any(|option| tokens::mentions(option, "delta"));
        let default = if name == "closeto" { 2.0 } else { 7.0 };
        let given = tolerance(options);
        Claim::near(
            subject,
            other,
            if by_places { 10f64.powf(-given.unwrap_or(default)) } else { given.unwrap_or(1e-9) },
        )
    } else if name.is_empty()
        || is(
            "eq ne equal equals equalto same strictequal deepequal deepstrictequal eql exactly arrayequals listequal dictequal tupleequal setequal sequenceequal multilineequal iterableequals",
        )
    {
        let coerces = language == Language::JavaScript && among(&lower, "assertequal assertdeepequal");
        match options
            .first()
            .and_then(|delta| tokens::number(delta))
            .filter(|delta| language == Language::Java && *delta > 0.0)
        {
            Some(delta) => Claim::near(subject, other, delta),
            None => Claim::equal(language, if coerces { NEARLY } else { EXACT }, subject, other).negate(name == "ne"),
        }
    } else if is("none null nil noerror iferror undefined") {
        Claim::is("null", EXACT, subject)
    } else if is("defined") || (name == "error" && language == Language::Go) {
        Claim::is("null", EXACT, subject).negate(true)
    } else if is(
        "greater greaterthan above less lessthan below greaterequal greaterthanorequal greaterorequal greaterthanorequalto lessequal lessthanorequal lessorequal lessthanorequalto",
    ) {
        let relation = if name.starts_with(['g', 'a']) { Relation::Above } else { Relation::Below };
        Claim::new(relation, if name.contains("equal") { VAGUELY } else { PARTLY }, subject, other)
    } else if name == "in" {
        Claim::new(Relation::Has, PARTLY, other, subject)
    } else if is(
        "contain contains include includes match matches regex regexp matchobject startswith endswith prefix suffix property containequal subset",
    ) {
        Claim::new(Relation::Has, PARTLY, subject, other)
    } else if is("countequal elementsmatch containsexactlyinanyorder equaltoignoringcase") {
        Claim::new(Relation::Equal, NEARLY, subject, other)
    } else if is("instance instanceof type typeof called length size len empty") {
        Claim::new(Relation::Other, if is("empty") { NEARLY } else { VAGUELY }, subject, other)
    } else if is("throw throws throwerror rejects throwsasync throwsexactly panics reject") {
        Claim::throws(subject, other)
    } else {
        return None;
    };
    Some(vec![claim.negate(negated)])
}

/// `claims`, when `.not` comes before their matcher.
pub fn negated(claims: Vec<Claim<'_>>, negate: bool) -> Vec<Claim<'_>> {
    claims.into_iter().map(|claim| claim.negate(negate)).collect()
}
